//! Annotations that the source writes in Python's syntax, as `nb::sig` and Cython do.
//!
//! Nothing says what their names mean. One that is neither Python's own nor a bound class is not known.

use super::annotation::{Annotation, Symbol};
use super::items::{Overload, Parameter};
use crate::model::Signature;
use crate::source::limits;
use ruff_python_ast::{Expr, Operator};
use ruff_text_size::Ranged;

/// What a dotted name means beyond Python's library.
pub type Names<'n> = &'n dyn Fn(&str) -> Option<Annotation>;

/// How many arguments a type takes.
#[derive(Clone, Copy)]
enum Arity {
    Exactly(usize),
    Any,
}

/// A type of Python's library or NumPy, by any of its customary spellings.
#[rustfmt::skip]
fn standard(dotted: &str) -> Option<(String, Arity)> {
    let (module, name) = dotted.rsplit_once('.').unwrap_or(("", dotted));
    let with = |module: &str, name: &str, arity| Some((format!("{module}.{name}"), arity));
    let (none, one, two) = (Arity::Exactly(0), Arity::Exactly(1), Arity::Exactly(2));
    match (module, name) {
        ("np" | "numpy", "ndarray") => with("numpy", name, none),
        ("pathlib", "Path") => with(module, name, none),
        ("os", "PathLike") => with(module, name, one),
        ("torch", "Tensor") => with(module, name, none),
        ("" | "builtins" | "typing" | "typing_extensions" | "collections.abc", _) => match name {
            "int" | "float" | "complex" | "bool" | "str" | "bytes" | "bytearray" | "object" | "slice"
            | "memoryview" | "range" => with("builtins", name, none),
            "list" | "List" | "set" | "Set" | "frozenset" | "FrozenSet" | "type" | "Type" => {
                with("builtins", &name.to_lowercase(), one)
            }
            "dict" | "Dict" => with("builtins", "dict", two),
            "tuple" | "Tuple" => with("builtins", "tuple", Arity::Any),
            "Sequence" | "Iterable" | "Iterator" | "Collection" => with("collections.abc", name, one),
            "Mapping" | "Callable" => with("collections.abc", name, two),
            "Any" | "SupportsInt" | "SupportsFloat" | "SupportsIndex" => with("typing", name, none),
            _ => None,
        },
        _ => None,
    }
}

/// One of Python's exceptions or warnings, by its name.
#[rustfmt::skip]
pub fn exception(name: &str) -> Option<Annotation> {
    let is_known = matches!(name, "Exception" | "BaseException" | "Warning" | "StopIteration")
        || name.strip_suffix("Error").is_some_and(|it| matches!(it,
            "Arithmetic" | "Assertion" | "Attribute" | "Buffer" | "EOF" | "FileNotFound" | "IO" | "Import"
            | "Index" | "Key" | "Lookup" | "Memory" | "Name" | "NotImplemented" | "OS" | "Overflow"
            | "Runtime" | "Syntax" | "System" | "Timeout" | "Type" | "Value" | "ZeroDivision"))
        || matches!(name, "DeprecationWarning" | "RuntimeWarning" | "UserWarning");
    is_known.then(|| Annotation::of(name))
}

struct Reader<'r> {
    text: &'r str,
    names: Names<'r>,
}

impl Reader<'_> {
    fn source(&self, expression: &Expr) -> &str {
        &self.text[expression.range()]
    }

    fn read(&self, expression: &Expr, depth: usize) -> Option<Annotation> {
        let depth = depth.checked_sub(1)?;
        let inner = |it: &Expr| self.read(it, depth).unwrap_or_else(Annotation::incomplete);
        match expression {
            Expr::NoneLiteral(_) => Some(Annotation::none()),
            Expr::StringLiteral(quoted) => Some(annotation(quoted.value.to_str(), self.names)),
            Expr::BinOp(either) if either.op == Operator::BitOr => {
                Some(Annotation::union([inner(&either.left), inner(&either.right)]))
            }
            Expr::Name(_) | Expr::Attribute(_) => {
                let dotted = self.source(expression);
                (self.names)(dotted).or_else(|| Some(Annotation::of(&standard(dotted)?.0)))
            }
            Expr::Subscript(generic) => {
                let given = match &*generic.slice {
                    Expr::Tuple(tuple) => &tuple.elts[..],
                    one => std::slice::from_ref(one),
                };
                self.generic(self.source(&generic.value), given, &inner)
            }
            _ => None,
        }
    }

    /// `Optional[int]`, `Callable[[int], None]`, `tuple[int, ...]`
    fn generic(
        &self,
        dotted: &str,
        given: &[Expr],
        inner: &dyn Fn(&Expr) -> Annotation,
    ) -> Option<Annotation> {
        let mut arguments: Vec<Annotation> = given.iter().map(inner).collect();
        match (dotted.strip_prefix("typing.").unwrap_or(dotted), given) {
            ("Union", _) => return Some(Annotation::union(arguments)),
            ("Optional", [_]) => return Some(arguments.pop()?.or_none()),
            ("Annotated", [_, ..]) => return Some(arguments.swap_remove(0)),
            ("Literal", [_, ..]) if given.iter().all(|it| self.is_plain_literal(it)) => {
                let values =
                    given.iter().map(|it| Annotation::Constant(self.source(it).to_owned()));
                return Some(Annotation::generic("typing.Literal", values.collect()));
            }
            _ => {}
        }
        let (name, arity) = standard(dotted)?;
        let symbol = Symbol::of(&name);
        match (symbol.path.as_str(), given) {
            ("Callable", [Expr::List(list), _]) => {
                arguments[0] = Annotation::List(list.iter().map(inner).collect())
            }
            ("Callable", [_, _]) => arguments[0] = Annotation::ellipsis(),
            ("tuple", [_, Expr::EllipsisLiteral(_)]) => arguments[1] = Annotation::ellipsis(),
            _ => {}
        }
        match arity {
            // Cython's `int[:]` is no `int`.
            Arity::Exactly(0) if symbol.module == "builtins" => None,
            Arity::Exactly(count) if count != arguments.len() => Some(symbol.into()),
            _ => Some(Annotation::Named(symbol, arguments)),
        }
    }

    fn is_plain_literal(&self, value: &Expr) -> bool {
        let is_printable = self.source(value).bytes().all(|it| matches!(it, b' '..=b'~'));
        is_printable && matches!(value, Expr::StringLiteral(_) | Expr::BooleanLiteral(_))
            || self.source(value).parse::<i64>().is_ok()
    }
}

/// What the text of an annotation says.
pub fn annotation(text: &str, names: Names) -> Annotation {
    // A longer one may be nested too deeply to parse.
    const LONGEST: usize = 1024;
    let text = &format!("({text})");
    let parsed =
        (text.len() <= LONGEST).then(|| ruff_python_parser::parse_expression(text).ok()).flatten();
    let read = parsed.and_then(|it| Reader { text, names }.read(it.expr(), limits::NESTING));
    read.unwrap_or_else(Annotation::incomplete)
}

/// What a signature in Python says.
pub fn overload(signature: &Signature, names: Names) -> Overload {
    let stated = |number: usize| {
        annotation(signature.parameters()[number].stated_type.of(&signature.text), names)
    };
    let result = annotation(signature.returns.of(&signature.text), names);
    Overload { parameters: Parameter::all_of(signature, stated), result, doc: None }
}
