//! What a stub says, before it is text.

use super::annotation::Annotation;
use crate::model::{Passing, Signature};
use crate::source::spelling::is_name;
use crate::syntax::python::is_keyword;
use std::collections::BTreeMap;

pub type Items = BTreeMap<String, Item>;

#[derive(Default)]
pub struct Module {
    pub doc: Option<String>,
    pub items: Items,
    /// It may have further names.
    pub is_open: bool,
}

pub enum Item {
    Function(Receiver, Vec<Overload>),
    Property {
        getter: Annotation,
        setter: Option<Annotation>,
        doc: Option<String>,
    },
    Variable {
        annotation: Annotation,
        doc: Option<String>,
    },
    /// A member of an `enum.Enum`.
    Enumerator {
        doc: Option<String>,
    },
    Class(Class),
    Submodule(Module),
}

/// What a function is given before its parameters.
#[derive(Clone, Copy, PartialEq)]
pub enum Receiver {
    Nothing,
    Instance,
    Class,
}

#[derive(Default)]
pub struct Class {
    pub bases: Vec<Annotation>,
    /// It has its binding library's metaclass, which no module shows.
    pub has_metaclass: bool,
    pub is_final: bool,
    pub doc: Option<String>,
    pub items: Items,
    pub is_open: bool,
}

#[derive(Clone, PartialEq)]
pub struct Overload {
    pub parameters: Vec<Parameter>,
    pub result: Annotation,
    pub doc: Option<String>,
}

#[derive(Clone, PartialEq)]
pub struct Parameter {
    pub name: String,
    pub passing: Passing,
    pub annotation: Annotation,
    /// In Python's syntax.
    pub default: Option<String>,
}

/// Whether Python's syntax can write a name.
pub fn is_identifier(name: &str) -> bool {
    let is_in_word = |it: char| {
        it == '_' || it.is_ascii_alphanumeric() || (!it.is_ascii() && it.is_alphabetic())
    };
    is_name(name) && name.chars().all(is_in_word) && !is_keyword(name)
}

/// A default as Python writes it, if it is a plain literal: `1.5` for `1.5f`. Else it is `...`.
fn default_value(written: &str) -> String {
    let number = written.replace(' ', "");
    let digits = number.strip_prefix('-').unwrap_or(&number);
    let is_octal = digits.len() > 1 && digits.starts_with('0') && !digits.contains('.');
    let real = number.strip_suffix('f').filter(|it| it.contains(['.', 'e'])).unwrap_or(&number);
    let is_number = digits.starts_with(|it: char| it.is_ascii_digit())
        && !is_octal
        && real.parse::<f64>().is_ok();
    let inside = |quote: char| written.strip_prefix(quote)?.strip_suffix(quote);
    let is_plain =
        |text: &&str| text.chars().all(|it| matches!(it, ' '..='~') && !matches!(it, '"' | '\\'));
    match inside('"').or(inside('\'')).filter(is_plain) {
        Some(text) => format!("\"{text}\""),
        None if is_number => real.to_owned(),
        None if matches!(written, "None" | "True" | "False") => written.to_owned(),
        None => "...".to_owned(),
    }
}

impl Item {
    /// Something of which only the name is known.
    pub fn unknown(doc: Option<String>) -> Item {
        Item::Variable { annotation: Annotation::incomplete(), doc }
    }
}

impl Parameter {
    /// `*args` and `**kwargs`, which take anything.
    pub fn any() -> [Parameter; 2] {
        let pack = |name: &str, passing| Parameter {
            name: name.to_owned(),
            passing,
            annotation: Annotation::incomplete(),
            default: None,
        };
        [pack("args", Passing::OtherPositions), pack("kwargs", Passing::OtherKeywords)]
    }

    /// The parameters of a signature, each with the annotation for its number.
    pub fn all_of(
        signature: &Signature,
        mut annotation: impl FnMut(usize) -> Annotation,
    ) -> Vec<Parameter> {
        let mut all: Vec<Parameter> = Vec::new();
        for (number, stated) in signature.parameters().iter().enumerate() {
            let mut name = stated.name.of(&signature.text).to_owned();
            let is_free = |name: &str| is_identifier(name) && all.iter().all(|it| it.name != name);
            if !stated.takes_keyword() && !is_free(&name) {
                name = format!("arg{number}_");
            }
            // A keyword such as `from` cannot be written, so nothing is said from there on.
            if !is_free(&name) {
                all.retain(|it| {
                    it.passing != Passing::OtherPositions && it.passing != Passing::Keyword
                });
                all.retain(|it| !matches!(it.name.as_str(), "args" | "kwargs"));
                all.extend(Parameter::any());
                break;
            }
            let mut default = Some(stated.default.of(&signature.text))
                .filter(|it| !it.is_empty())
                .map(default_value);
            let mut annotation = annotation(number);
            if default.as_deref() == Some("None") {
                annotation = annotation.or_none();
            }
            // pybind11 lets a required parameter follow an optional one, and Python's syntax does not.
            if default.is_none()
                && stated.is_positional()
                && all.iter().any(|it| it.default.is_some())
            {
                default = Some("...".to_owned());
            }
            all.push(Parameter { name, passing: stated.passing, annotation, default });
        }
        all
    }
}

impl Overload {
    /// One whose parameters are not known.
    pub fn unknown(result: Annotation) -> Overload {
        Overload { parameters: Parameter::any().into(), result, doc: None }
    }
}
