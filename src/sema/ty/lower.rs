//! From the text of a type to a [`Ty`].

use super::names::{instantiate, scalar_named, scalar_of_words};
use super::{NamedType, Scalar, Syntax, Ty, WrittenAt};
use crate::model::Qualified;
use crate::source::spelling::plain_type;
use crate::source::{is_macro_like, limits};

/// The type that `text` states in a scope. It may have what stands before a function's name, as in
/// `extern "C" API const char*`.
pub fn lower(text: &str, scope: &str, place: WrittenAt) -> Ty {
    Parser { rest: text, scope, place, depth: 0 }.ty()
}

struct Parser<'t> {
    rest: &'t str,
    scope: &'t str,
    place: WrittenAt,
    depth: usize,
}

#[rustfmt::skip]
fn is_specifier(word: &str) -> bool {
    word.starts_with("__") || matches!(word,
        "const" | "volatile" | "extern" | "static" | "inline" | "virtual" | "constexpr" | "mutable"
        | "friend" | "explicit" | "typename" | "struct" | "class" | "enum" | "noexcept" | "override"
        | "final" | "restrict" | "mut" | "dyn" | "impl")
}

impl<'t> Parser<'t> {
    /// Passes over `symbol`, if it is next.
    fn take(&mut self, symbol: char) -> bool {
        let after = self.rest.trim_start().strip_prefix(symbol);
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    /// Passes over the rest of a bracket that was opened.
    fn close(&mut self, open: char, close: char) {
        let mut depth = 1;
        let is_last = |character: char| {
            depth += i32::from(character == open) - i32::from(character == close);
            depth == 0
        };
        self.rest = self.rest.split_once(is_last).map_or("", |(_, after)| after);
    }

    /// Takes a name with its qualifiers, if one is next.
    fn path(&mut self) -> Option<&'t str> {
        let rest = self.rest.trim_start();
        let is_outside = |it: char| it != '_' && it != ':' && !it.is_alphanumeric();
        let (path, after) = rest.split_at(rest.find(is_outside).unwrap_or(rest.len()));
        self.rest = after;
        (!path.is_empty()).then_some(path)
    }

    /// The types up to a closing bracket. A lifetime is none.
    fn list(&mut self, open: char, close: char) -> Vec<Ty> {
        let mut types = Vec::new();
        while !self.rest.trim_start().starts_with(close) {
            if self.take('\'') {
                self.path();
            } else {
                types.push(self.ty());
            }
            if !self.take(',') {
                break;
            }
        }
        self.close(open, close);
        types
    }

    fn ty(&mut self) -> Ty {
        if self.depth > limits::NESTING {
            self.rest = "";
            return Ty::Unknown;
        }
        self.depth += 1;
        let ty = match self.place.syntax {
            Syntax::Cpp => self.cpp(),
            Syntax::Rust => self.rust(),
            Syntax::Schema => self.schema(),
        };
        self.depth -= 1;
        ty
    }

    fn named(&self, path: &str, arguments: Vec<Ty>) -> Ty {
        let name = Qualified::name_in(path);
        if arguments.is_empty()
            && let Some(scalar) = scalar_named(name)
        {
            return Ty::Scalar(scalar);
        }
        match name {
            "void" | "monostate" | "none" => Ty::Nothing,
            _ if name.starts_with(char::is_numeric) => Ty::Unknown,
            "auto" | "decltype" => Ty::Unknown,
            "object" | "handle" | "PyObject" | "PyAny" => Ty::Any,
            _ => instantiate(self.place.syntax, name, arguments).unwrap_or_else(|| {
                Ty::Class(NamedType {
                    name: Qualified::new(path, self.scope),
                    arguments: String::new(),
                    place: self.place,
                })
            }),
        }
    }

    /// `static API const std::vector<Book*>&`, `unsigned long`
    fn cpp(&mut self) -> Ty {
        let mut words: Vec<&str> = Vec::new();
        let mut instance = None;
        let mut pointers = 0;
        loop {
            if self.take('*') || self.take('&') {
                pointers += 1;
            } else if self.take('"') {
                self.rest = self.rest.split_once('"').map_or("", |(_, after)| after);
            } else if self.take('[') {
                self.close('[', ']');
            } else if self.take('(') {
                // The arguments of an attribute, or the parameters of a function's type.
                self.close('(', ')');
                words.pop_if(|word| is_macro_like(word));
            } else if let Some(path) = self.path() {
                if path == "std::function" && self.take('<') {
                    instance = Some(self.function());
                } else if self.take('<') {
                    let before = self.rest;
                    let arguments = self.list('<', '>');
                    let mut ty = self.named(path, arguments);
                    if let Ty::Class(class) = &mut ty
                        && class.name.written == path
                    {
                        let written = &before[..before.len() - self.rest.len()];
                        class.arguments = plain_type(written.strip_suffix('>').unwrap_or(written));
                    }
                    instance = Some(ty);
                } else if path.starts_with("::") && instance.is_some() {
                    // `std::vector<Book>::iterator`
                    instance = Some(Ty::Unknown);
                } else if !is_specifier(path) && pointers == 0 {
                    words.push(path);
                }
            } else {
                break;
            }
        }
        // `API` in `API int` or in `int WINAPI`, but not `DWORD` alone.
        if words.iter().any(|word| !is_macro_like(word)) {
            words.retain(|word| !is_macro_like(word));
        }
        let ty = match (instance, scalar_of_words(&words), &words[..]) {
            (Some(instance), ..) => instance,
            (_, Some(scalar), _) => Ty::Scalar(scalar),
            // `long double`
            (_, _, [] | [.., "long", _]) => Ty::Unknown,
            (_, _, [.., last]) => self.named(last, Vec::new()),
        };
        if pointers > 0 { Ty::Pointer(Box::new(ty)) } else { ty }
    }

    /// `bool(const Book&, int)>`
    fn function(&mut self) -> Ty {
        let before = self.rest;
        self.close('<', '>');
        let inside = &before[..before.len() - self.rest.len()];
        let Some((result, parameters)) = inside.split_once('(') else { return Ty::Unknown };
        let mut taken = Parser { rest: parameters, ..*self }.list('(', ')');
        taken.retain(|it| *it != Ty::Nothing);
        Ty::Function(taken, Box::new(Parser { rest: result, ..*self }.ty()))
    }

    /// `PyResult<(Bound<'py, Book>, &'a [Page])>`
    fn rust(&mut self) -> Ty {
        if self.take('&') || self.take('*') {
            if self.take('\'') {
                self.path();
            }
            return Ty::Pointer(Box::new(self.ty()));
        }
        if self.take('(') {
            return self.tuple();
        }
        if self.take('[') {
            let item = self.ty();
            self.close('[', ']');
            return Ty::list(item);
        }
        let Some(path) = self.path() else { return Ty::Unknown };
        // `mut Book`, or `Item = Book` in `impl Iterator<Item = Book>`.
        if is_specifier(path) || self.take('=') {
            return self.ty();
        }
        let arguments = if self.take('<') { self.list('<', '>') } else { Vec::new() };
        self.named(path, arguments)
    }

    fn tuple(&mut self) -> Ty {
        let items = self.list('(', ')');
        if items.is_empty() { Ty::Nothing } else { Ty::Tuple(items) }
    }

    /// `Tensor(a!)?[] outputs`
    fn schema(&mut self) -> Ty {
        if self.take('(') {
            return match self.tuple() {
                Ty::Tuple(mut items) if items.len() == 1 => items.remove(0),
                other => other,
            };
        }
        let mut ty = match self.path() {
            None => return Ty::Unknown,
            // A schema's numbers are as wide as Python's.
            Some("int" | "SymInt") => Ty::Scalar(Scalar::Integer(8)),
            Some("float") => Ty::Scalar(Scalar::Real(8)),
            Some(path) => self.named(path, Vec::new()),
        };
        for _ in 0..limits::NESTING {
            if self.take('(') {
                self.close('(', ')');
            } else if self.take('?') {
                ty = Ty::Optional(Box::new(ty));
            } else if self.take('[') {
                self.close('[', ']');
                ty = Ty::list(ty);
            } else {
                break;
            }
        }
        self.path();
        ty
    }
}
