//! `torch::Library`: operators that C++ defines and implements, and the classes beside them.

use super::arguments::Method;
use super::pybind::{Library, left_to_build};
use super::reader::Reader;
use super::values::{Flavor, Value};
use crate::dialect::torch::operator;
use crate::model::{Handle, Role, Root, Spelling};
use crate::syntax::cpp::Head;
use crate::syntax::{Code, TokenKind};
use std::ops::Range;

fn is_entry_point(word: &str) -> bool {
    word.strip_prefix("STABLE_").unwrap_or(word).starts_with("TORCH_LIBRARY")
}

#[rustfmt::skip]
pub fn is_trigger(word: &str) -> bool {
    matches!(word,
        "impl" | "RegisterOperators" | "TORCH_LIBRARY" | "TORCH_LIBRARY_FRAGMENT"
        | "TORCH_LIBRARY_IMPL" | "TORCH_SELECTIVE_NAME" | "TORCH_SELECTIVE_SCHEMA" | "TORCH_FN")
}

/// Whether a word shows that its file may have a library.
pub fn is_telling(word: &str) -> bool {
    matches!(word, "Library" | "RegisterOperators" | "class_") || is_entry_point(word)
}

/// What a parameter is whose type has this word.
pub fn flavor(word: &str) -> Option<Flavor> {
    (word == "Library").then_some(Flavor::Operators)
}

/// `TORCH_META_FUNC(add)(…)` computes a shape. It is not the kernel `add`.
pub fn names_shape_function(naming_macro: &str) -> bool {
    naming_macro.contains("META")
}

/// The variable and the library of `TORCH_LIBRARY_IMPL(namespace, CPU, m) {`.
pub fn entry_point(code: &Code, head: &Head) -> Option<(usize, Value)> {
    if !is_entry_point(code.text(head.name)) {
        return None;
    }
    let [name, .., variable] = &code.arguments(head.open)[..] else { return None };
    let name = code.tokens.get(name.start)?;
    let root = match name.text {
        // A fallback for all namespaces.
        "_" => Root::Unknown,
        text => left_to_build(name).unwrap_or_else(|| Root::Named(text.to_owned())),
    };
    Some((variable.start, Value::new(root, Flavor::Operators)))
}

/// The library that the call of the name at `last` makes.
pub fn construct(reader: &mut Reader, last: usize, open: usize) -> Option<Value> {
    match reader.code.text(last) {
        "MAKE_TORCH_LIBRARY" | "MAKE_TORCH_LIBRARY_IMPL" => {
            let namespace = reader.code.text(open + 1).to_owned();
            Some(Value::new(Root::Named(namespace), Flavor::Operators))
        }
        // `torch::class_<T>("namespace", "Name")`
        "class_" => {
            let [namespace, name, ..] = &reader.code.arguments(open)[..] else { return None };
            let owner = Handle::of(Root::Named(reader.code.string(namespace.clone())?));
            Library::Torch.class(reader, last, &owner, name.clone())
        }
        // `RegisterOperators("ns::op", f)` is its own first call.
        "RegisterOperators" => {
            let library = Value::new(Root::Unknown, Flavor::Operators);
            register(reader, &library, Role::Definition, open);
            Some(library)
        }
        _ => None,
    }
}

/// Reads a call on a library, and gives what it returns.
pub fn method(reader: &mut Reader, library: Value, method: Method) -> Option<Value> {
    match reader.code.text(method.name) {
        "class_" => {
            let name = reader.code.arguments(method.open).into_iter().next()?;
            return Library::Torch.class(reader, method.name, &library.handle, name);
        }
        "def" | "op" => register(reader, &library, Role::Definition, method.open),
        "impl" | "impl_UNBOXED" => register(reader, &library, Role::Implementation, method.open),
        _ => {}
    }
    Some(library)
}

/// The function in `torch::dispatch(kCPU, f)`, or the argument itself.
fn kernel(code: &Code, argument: Range<usize>) -> Range<usize> {
    let wrapper = code.path_end(argument.start).filter(|&last| code.is(last, "dispatch"));
    wrapper.and_then(|last| code.arguments(last + 1).pop()).unwrap_or(argument)
}

fn register(reader: &mut Reader, library: &Value, role: Role, open: usize) {
    let code = reader.code;
    let arguments = code.arguments(open);
    let Some(first) = arguments.first() else { return };
    let mut range = reader.bare(first.clone());
    // `op(options().schema("…").kernel(…))`
    let is_schema = |at: &usize| code.is(*at, "schema") && code.is_kind(at + 2, TokenKind::Text);
    if let Some(schema) = range.clone().find(is_schema) {
        range = code.inside(schema + 1);
    }
    let Some(schema) = code.string(range.clone()) else { return };
    let mut place = reader.unit.place(range.clone());
    // A long schema is split over several literals, and the first one holds the name.
    if place.span.start == code.tokens[range.start].inner_span().start
        && code.text(range.start).contains('(')
    {
        place.spelling = Spelling::Literal;
    }
    let bound = arguments[1..].last().and_then(|last| reader.binding(kernel(code, last.clone())));
    if let Some(fact) =
        operator(&schema, role, place, library.handle.clone(), Vec::from_iter(bound))
    {
        reader.add(fact);
    }
}
