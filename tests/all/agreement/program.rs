//! Making a program's files from a form.

use super::chance::Chance;
use super::forms::Form;
use super::layout;
use std::collections::BTreeMap;

const PREFIXES: [&str; 3] = ["geo", "relax", "k2"];
const NAMES: [&str; 7] = ["area", "Area", "get_area", "asin", "_OpAdd", "conv2d", "q"];
const MACRO_NAMES: [&str; 3] = ["REG", "GEO_DEFINE_OP", "EXPORT2"];

const DECLARATIONS: &str = "int $a ( int x ) ;\nint $b ( int y ) ;";
const DEFINITIONS: &str = "int $a ( int x ) { return x ; }\nint $b ( int y ) { return y ; }";

pub struct Program {
    /// Each file's text, by its path.
    pub files: BTreeMap<&'static str, String>,
    pub keys: Vec<String>,
}

struct Names {
    prefix: &'static str,
    a: &'static str,
    b: &'static str,
    macro_name: &'static str,
}

impl Names {
    fn choose(chance: &mut Chance) -> Names {
        let pair = chance.sample(NAMES.to_vec(), 2);
        Names {
            prefix: chance.pick(&PREFIXES),
            a: pair[0],
            b: pair[1],
            macro_name: chance.pick(&MACRO_NAMES),
        }
    }

    fn fill(&self, template: &str) -> String {
        let marks = [("$p", self.prefix), ("$a", self.a), ("$b", self.b), ("$M", self.macro_name)];
        marks.iter().fold(template.to_owned(), |text, (mark, name)| text.replace(mark, name))
    }
}

/// A string whose value is `text`, whole or cut in two at any place.
fn cpp_string(chance: &mut Chance, text: &str) -> String {
    let (start, end) = text.split_at(chance.below(text.len()));
    match chance.below(5) {
        0 => format!(r#""{start}" "{end}""#),
        1 => format!(r#"R"({text})""#),
        2 => format!(r#"R"x({start})x" "{end}""#),
        _ => format!(r#""{text}""#),
    }
}

fn python_string(chance: &mut Chance, text: &str) -> String {
    let (start, end) = text.split_at(chance.below(text.len()));
    match chance.below(6) {
        0 => format!(r#""{start}" '{end}'"#),
        1 => format!(r#""{start}" + "{end}""#),
        2 => format!(r#"f"{start}" "{end}""#),
        3 => format!("r'''{text}'''"),
        _ => format!(r#""{text}""#),
    }
}

fn write_file(chance: &mut Chance, names: &Names, path: &str, template: &str) -> String {
    let is_python = path.starts_with("pkg/");
    let spell = if is_python { python_string } else { cpp_string };
    let mut text = names.fill(template);
    for (mark, value) in [("$key", names.fill("$p.$a")), ("$name", names.fill("$a"))] {
        while text.contains(mark) {
            text = text.replacen(mark, &spell(chance, &value), 1);
        }
    }
    if is_python { layout::python(chance, &text) } else { layout::cpp(chance, &text) }
}

impl Program {
    pub fn new(chance: &mut Chance, form: &Form) -> Program {
        let mut templates = vec![
            ("include/functions.h", DECLARATIONS),
            ("src/functions.cc", DEFINITIONS),
            ("pkg/__init__.py", ""),
            ("pkg/_ffi_api.py", r#"_init_api ( "$p" , __name__ )"#),
            ("pkg/use.py", form.python),
        ];
        templates.extend(form.files);
        // The macros are in the same file, in a header, or in a header that another includes.
        let preamble = match chance.below(3) {
            0 => form.macros,
            1 => {
                templates.push(("src/macros.h", form.macros));
                r#"# include "macros.h""#
            }
            _ => {
                templates.push(("include/deep/macros.h", form.macros));
                templates.push(("src/all.h", "# include <deep/macros.h>"));
                r#"# include "all.h""#
            }
        };
        let main = format!("{preamble}\n{}", form.cpp);
        templates.push(("src/main.cc", &main));

        let names = Names::choose(chance);
        let mut files = BTreeMap::new();
        for (path, template) in templates {
            files.insert(path, write_file(chance, &names, path, template));
        }
        Program { files, keys: form.keys.iter().map(|key| names.fill(key)).collect() }
    }

    /// In the form that `Project::new` takes.
    pub fn fixture(&self) -> String {
        self.files.iter().map(|(path, text)| format!("//- {path}\n{text}")).collect()
    }
}
