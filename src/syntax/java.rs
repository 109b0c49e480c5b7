//! The `native` methods of a Java file. Its tokens are near enough to those of C++.

use super::cpp::lex;
use super::{Code, Token};
use crate::source::Span;
use std::ops::Range;

pub struct NativeMethod {
    /// With its package, as the JVM writes it: `org.kiln.Oven$Door`.
    pub class: String,
    pub name: String,
    pub span: Span,
    /// From `native` to the end of the parameters.
    pub head: String,
    /// The types of the parameters, as the JVM writes them: `I[Ljava/lang/String;`.
    pub descriptor: String,
}

struct Reader<'a> {
    code: &'a Code<'a>,
    package: String,
    /// The classes that the file imports or has, each as the JVM writes it.
    classes: Vec<String>,
    /// Each method's class, and its token `native`.
    found: Vec<(String, usize)>,
}

pub fn native_methods(text: &str) -> Result<Vec<NativeMethod>, String> {
    let code = &Code::new(lex(text).map(|(token, _)| token).collect::<Vec<Token>>())?;
    let dotted = |keyword: usize| {
        let rest = code.tokens[keyword + 1..].iter().take_while(|token| token.text != ";");
        rest.map(|token| token.text).collect::<String>()
    };
    let after =
        |keyword| code.level(0..code.end()).filter(move |at| code.is(*at, keyword)).map(dotted);
    let package = after("package").next().map_or(String::new(), |package| package + ".");
    let classes = after("import").map(|path| binary_name(&path)).collect();
    let mut reader = Reader { code, package: package.clone(), classes, found: Vec::new() };
    reader.read_body(0..code.end(), &package);
    Ok(reader.found.iter().filter_map(|(class, keyword)| reader.method(class, *keyword)).collect())
}

/// `org.kiln.Oven$Door` for `org.kiln.Oven.Door`. By custom, only a class has a capital.
fn binary_name(dotted: &str) -> String {
    let mut name = String::new();
    let mut is_in_class = false;
    for part in dotted.split('.') {
        if !name.is_empty() {
            name.push(if is_in_class { '$' } else { '.' });
        }
        name.push_str(part);
        is_in_class |= part.starts_with(char::is_uppercase);
    }
    name
}

impl Reader<'_> {
    /// `prefix` is what the name of a class in these tokens starts with.
    fn read_body(&mut self, tokens: Range<usize>, prefix: &str) {
        let code = self.code;
        for at in code.level(tokens.clone()) {
            let declares = matches!(code.text(at), "class" | "interface" | "enum" | "record")
                && code.before(at, 1) != ".";
            if code.is(at, "native") {
                self.found.push((prefix.trim_end_matches('$').to_owned(), at));
            } else if declares
                && let Some(name) = code.word(at + 1)
                && let Some(open) =
                    code.level(at..tokens.end).find(|it| matches!(code.text(*it), "{" | ";"))
            {
                let class = [prefix, name].concat();
                self.read_body(code.inside(open), &format!("{class}$"));
                self.classes.push(class);
            }
        }
    }

    fn method(&self, class: &str, keyword: usize) -> Option<NativeMethod> {
        let code = self.code;
        // An annotation may have brackets too.
        let head = code.level(keyword..code.end()).take_while(|at| !code.is(*at, ";"));
        let open = head.filter(|at| code.is(*at, "(")).last()?;
        Some(NativeMethod {
            class: class.to_owned(),
            name: code.word(open - 1)?.to_owned(),
            span: code.tokens[open - 1].span,
            head: code.render(keyword..code.next(open)),
            descriptor: code.arguments(open).into_iter().map(|it| self.descriptor(it)).collect(),
        })
    }

    /// `[J` for `final long[] handles`.
    fn descriptor(&self, parameter: Range<usize>) -> String {
        let code = self.code;
        let dimensions = code
            .level(parameter.clone())
            .filter(|at| matches!(code.text(*at), "[" | "..."))
            .count();
        let is_type = |at: &usize| {
            code.word(*at).is_some_and(|word| word != "final") && code.before(*at, 1) != "@"
        };
        let mut at = code.level(parameter.clone()).find(is_type).unwrap_or(parameter.start);
        let mut written = code.text(at).to_owned();
        while code.is(at + 1, ".") {
            at += 2;
            written = format!("{written}.{}", code.text(at));
        }
        let element = match written.as_str() {
            "boolean" => "Z".to_owned(),
            "long" => "J".to_owned(),
            "byte" | "char" | "short" | "int" | "float" | "double" => written[..1].to_uppercase(),
            class => format!("L{};", self.class_named(class).replace('.', "/")),
        };
        "[".repeat(dimensions) + &element
    }

    fn class_named(&self, written: &str) -> String {
        #[rustfmt::skip]
        const BUILT_IN: [&str; 10] =
            ["Object", "String", "Class", "Integer", "Long", "Double", "Float", "Boolean", "Runnable", "Throwable"];
        let first = written.split('.').next().unwrap_or(written);
        let is_it = |known: &&String| known.rsplit(['.', '$']).next() == Some(first);
        match self.classes.iter().find(is_it) {
            Some(known) => format!("{known}{}", written[first.len()..].replace('.', "$")),
            None if first.starts_with(char::is_lowercase) => binary_name(written),
            None if BUILT_IN.contains(&written) => format!("java.lang.{written}"),
            // A type parameter is erased.
            None if written.len() == 1 => "java.lang.Object".to_owned(),
            None => binary_name(&[&self.package, written].concat()),
        }
    }
}
