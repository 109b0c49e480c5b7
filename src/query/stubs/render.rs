//! The text of a stub. Ruff's formatter lays it out.

use super::annotation::{Annotation, Symbol};
use super::items::{Class, Item, Items, Module, Overload, Receiver};
use crate::model::Passing;
use crate::source::is_obeyed;
use ruff_python_ast::PySourceType;
use ruff_python_formatter::{PyFormatOptions, format_module_source};
use std::collections::{BTreeMap, BTreeSet};

/// Native overloads may overlap, and a native class need not agree with its base. Nor need NumPy be installed.
const DIRECTIVES: &str = "\
# mypy: disable-error-code=\"assignment, import-not-found, import-untyped, misc, overload-cannot-match, overload-overlap, override\"
# pyright: reportIncompatibleMethodOverride=false, reportOverlappingOverload=false
";
const METACLASS: &str = "_Metaclass";

struct Writer<'w> {
    /// The name by which Python imports the module, and that of the extension that it is in.
    module: &'w str,
    extension: &'w str,
    /// The items of the module, and of each class around the place that is being written.
    scopes: Vec<&'w Items>,
    /// The module that each bare name is imported from.
    imported: BTreeMap<String, String>,
    /// The modules that are imported whole, because an item hides a name of theirs.
    aliased: BTreeSet<String>,
    text: String,
}

fn alias_of(module: &str) -> String {
    format!("_{}", module.replace('.', "_"))
}

/// A text without the indentation that all its later lines share, as Python shows a docstring.
fn dedented(doc: &str) -> Vec<&str> {
    let indentation = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let shared =
        doc.lines().skip(1).filter(|it| !it.trim().is_empty()).map(indentation).min().unwrap_or(0);
    let lines = doc.lines().enumerate().map(|(number, line)| match number {
        0 => line.trim(),
        _ => line[indentation(line).min(shared)..].trim_end(),
    });
    let mut lines: Vec<&str> = lines.skip_while(|it| it.is_empty()).collect();
    while lines.pop_if(|it| it.is_empty()).is_some() {}
    lines
}

/// A line as it stands in a docstring, which nothing in it can end, and which a terminal does not obey.
fn escaped(line: &str) -> String {
    let mut text = String::new();
    for character in line.replace('\\', "\\\\").replace(r#"""""#, r#"\"\"\""#).chars() {
        if is_obeyed(character) {
            text.push_str(&format!("\\u{:04x}", u32::from(character)));
        } else {
            text.push(character);
        }
    }
    text
}

/// Whether some class among some items has the metaclass.
fn needs_metaclass(items: &Items) -> bool {
    items.values().any(|item| match item {
        Item::Class(class) => class.has_metaclass || needs_metaclass(&class.items),
        Item::Submodule(module) => needs_metaclass(&module.items),
        _ => false,
    })
}

impl<'w> Writer<'w> {
    fn line(&mut self, text: &str) {
        self.text.extend(std::iter::repeat_n("    ", self.scopes.len() - 1));
        self.text.extend([text, "\n"]);
    }

    /// How a symbol is written here, given the names that items hide.
    fn symbol(&mut self, Symbol { module, path }: &Symbol) -> String {
        let first = path.split('.').next().unwrap_or(path);
        let is_own = module == self.module;
        let is_hidden =
            self.scopes[usize::from(is_own)..].iter().any(|items| items.contains_key(first));
        if is_own && !is_hidden {
            return path.clone();
        }
        if !is_hidden
            && self.imported.entry(first.to_owned()).or_insert_with(|| module.clone()) == module
        {
            return path.clone();
        }
        self.aliased.insert(module.clone());
        format!("{}.{path}", alias_of(module))
    }

    fn annotations(&mut self, all: &[Annotation], separator: &str) -> String {
        all.iter().map(|it| self.annotation(it)).collect::<Vec<_>>().join(separator)
    }

    fn annotation(&mut self, annotation: &Annotation) -> String {
        match annotation {
            Annotation::Named(symbol, arguments) if arguments.is_empty() => self.symbol(symbol),
            Annotation::Named(symbol, arguments) => {
                format!("{}[{}]", self.symbol(symbol), self.annotations(arguments, ", "))
            }
            Annotation::Union(members) => self.annotations(members, " | "),
            Annotation::List(members) => format!("[{}]", self.annotations(members, ", ")),
            Annotation::Constant(text) => text.clone(),
        }
    }

    fn decorator(&mut self, dotted: &str) {
        let name = self.symbol(&Symbol::of(dotted));
        self.line(&format!("@{name}"));
    }

    /// Writes a docstring, so many levels further in. Tells whether there is one.
    fn doc(&mut self, doc: Option<&str>, levels: usize) -> bool {
        let lines = dedented(doc.unwrap_or_default());
        let margin = format!("\n{}", "    ".repeat(self.scopes.len() - 1 + levels));
        let mut text = lines.iter().map(|line| escaped(line)).collect::<Vec<_>>().join(&margin);
        if lines.len() > 1 {
            text.push_str(&margin);
        } else if text.ends_with('"') {
            text.push(' ');
        }
        if !lines.is_empty() {
            self.line(&format!("{}\"\"\"{text}\"\"\"", "    ".repeat(levels)));
        }
        !lines.is_empty()
    }

    fn definition(&mut self, head: &str, doc: Option<&str>) {
        self.line(&format!("{head}:"));
        if !self.doc(doc, 1) {
            self.line("    ...");
        }
    }

    /// `self, heat: int, /, *, glaze: str = ...`
    fn parameters(&mut self, receiver: Receiver, overload: &Overload) -> String {
        let first = match receiver {
            Receiver::Nothing => None,
            Receiver::Instance => Some("self"),
            Receiver::Class => Some("cls"),
        };
        let is_taken = |name: &str| overload.parameters.iter().any(|it| it.name == name);
        let mut all = Vec::from_iter(
            first.map(|name| if is_taken(name) { format!("{name}__") } else { name.to_owned() }),
        );
        let mut before = Passing::PositionOrKeyword;
        for parameter in &overload.parameters {
            if before == Passing::Position && parameter.passing != Passing::Position {
                all.push("/".to_owned());
            }
            if parameter.passing == Passing::Keyword
                && !matches!(before, Passing::Keyword | Passing::OtherPositions)
            {
                all.push("*".to_owned());
            }
            let stars = match parameter.passing {
                Passing::OtherPositions => "*",
                Passing::OtherKeywords => "**",
                _ => "",
            };
            let default =
                parameter.default.as_ref().map(|it| format!(" = {it}")).unwrap_or_default();
            all.push(format!(
                "{stars}{}: {}{default}",
                parameter.name,
                self.annotation(&parameter.annotation)
            ));
            before = parameter.passing;
        }
        if before == Passing::Position {
            all.push("/".to_owned());
        }
        all.join(", ")
    }

    fn function(&mut self, name: &str, receiver: Receiver, overloads: &[Overload]) {
        for overload in overloads {
            if overloads.len() > 1 {
                self.decorator("typing.overload");
            }
            match receiver {
                Receiver::Nothing if self.scopes.len() > 1 => self.decorator("staticmethod"),
                Receiver::Class if name != "__new__" => self.decorator("classmethod"),
                _ => {}
            }
            let result = if name == "__new__" {
                &Annotation::of("typing_extensions.Self")
            } else {
                &overload.result
            };
            let head = format!(
                "def {name}({}) -> {}",
                self.parameters(receiver, overload),
                self.annotation(result)
            );
            self.definition(&head, overload.doc.as_deref());
        }
    }

    fn class(&mut self, name: &str, class: &'w Class) {
        let mut bases: Vec<String> = class.bases.iter().map(|it| self.annotation(it)).collect();
        if class.has_metaclass {
            let metaclass =
                Symbol { module: self.extension.to_owned(), path: METACLASS.to_owned() };
            bases.push(format!("metaclass={}", self.symbol(&metaclass)));
        }
        if class.is_final {
            self.decorator("typing.final");
        }
        self.line(&format!("class {name}({}):", bases.join(", ")));
        self.scopes.push(&class.items);
        if !self.doc(class.doc.as_deref(), 0) && class.items.is_empty() && !class.is_open {
            self.line("...");
        }
        self.items(&class.items, class.is_open);
        self.scopes.pop();
    }

    fn item(&mut self, name: &str, item: &'w Item) {
        match item {
            Item::Function(receiver, overloads) => self.function(name, *receiver, overloads),
            Item::Property { getter, setter, doc } => {
                self.decorator("property");
                let head = format!("def {name}(self) -> {}", self.annotation(getter));
                self.definition(&head, doc.as_deref());
                if let Some(setter) = setter {
                    self.line(&format!("@{name}.setter"));
                    let head =
                        format!("def {name}(self, value: {}, /) -> None", self.annotation(setter));
                    self.definition(&head, None);
                }
            }
            Item::Variable { annotation, doc } => {
                let annotation = self.annotation(annotation);
                self.line(&format!("{name}: {annotation}"));
                self.doc(doc.as_deref(), 0);
            }
            Item::Enumerator { doc } => {
                self.line(&format!("{name} = ..."));
                self.doc(doc.as_deref(), 0);
            }
            Item::Class(class) => self.class(name, class),
            Item::Submodule(_) => self.line(&format!("from . import {name} as {name}")),
        }
    }

    fn items(&mut self, items: &'w Items, is_open: bool) {
        let rank = |item: &Item| match item {
            Item::Submodule(_) => 0,
            Item::Variable { .. } | Item::Enumerator { .. } => 1,
            Item::Class(_) => 2,
            Item::Property { .. } | Item::Function(..) => 3,
        };
        let mut ordered = Vec::from_iter(items);
        ordered.sort_by_key(|(name, item)| {
            (rank(item), !matches!(name.as_str(), "__new__" | "__init__"))
        });
        for (name, item) in ordered {
            self.item(name, item);
        }
        if is_open && !items.contains_key("__getattr__") {
            let receiver = if self.scopes.len() > 1 { "self, " } else { "" };
            if self.scopes.len() > 1 {
                self.decorator("typing.type_check_only");
            }
            let (text, unknown) =
                (self.symbol(&Symbol::of("str")), self.annotation(&Annotation::incomplete()));
            self.line(&format!("def __getattr__({receiver}name: {text}) -> {unknown}: ..."));
        }
    }

    fn imports(&self) -> String {
        let mut by_module = BTreeMap::<&str, Vec<&str>>::new();
        for (name, module) in self.imported.iter().filter(|(_, module)| *module != "builtins") {
            by_module.entry(module).or_default().push(name);
        }
        let whole =
            self.aliased.iter().map(|module| format!("import {module} as {}\n", alias_of(module)));
        whole
            .chain(
                by_module
                    .iter()
                    .map(|(module, names)| format!("from {module} import {}\n", names.join(", "))),
            )
            .collect()
    }
}

/// The stub of the module `dotted`, which is the module `extension` or a submodule of it.
pub fn render(dotted: &str, extension: &str, module: &Module) -> Result<String, String> {
    let mut writer = Writer {
        module: dotted,
        extension,
        scopes: vec![&module.items],
        imported: BTreeMap::new(),
        aliased: BTreeSet::new(),
        text: String::new(),
    };
    writer.doc(module.doc.as_deref(), 0);
    let doc = std::mem::take(&mut writer.text);
    if dotted == extension && needs_metaclass(&module.items) {
        writer.decorator("typing.type_check_only");
        let base = writer.symbol(&Symbol::of("type"));
        writer.line(&format!("class {METACLASS}({base}): ..."));
    }
    writer.items(&module.items, module.is_open);
    let text = format!("{DIRECTIVES}{doc}\n{}\n{}", writer.imports(), writer.text);
    let formatted =
        format_module_source(&text, PyFormatOptions::from_source_type(PySourceType::Stub));
    formatted.map(|it| it.into_code()).map_err(|error| error.to_string())
}
