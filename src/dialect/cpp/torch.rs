//! `torch::Library`: operators that C++ defines and implements, and the classes beside them.

use super::arguments::Method;
use super::pybind::{BindingLibrary, left_to_build};
use super::reader::Reader;
use super::values::{Flavor, HandleValue};
use crate::dialect::torch::operator;
use crate::model::{
    Binding, Detail, GapCause, Handle, HandleRoot, Object, OpenName, Role, Spelling, Table,
};
use crate::syntax::cpp::Head;
use crate::syntax::{Code, TokenKind};
use std::ops::Range;

fn is_entry_point(word: &str) -> bool {
    word.strip_prefix("STABLE_").unwrap_or(word).starts_with("TORCH_LIBRARY")
}

#[rustfmt::skip]
pub fn is_trigger(word: &str) -> bool {
    is_stub_registration(word) || matches!(word,
        "impl" | "RegisterOperators" | "TORCH_LIBRARY" | "TORCH_LIBRARY_FRAGMENT"
        | "TORCH_LIBRARY_IMPL" | "TORCH_SELECTIVE_NAME" | "TORCH_SELECTIVE_SCHEMA" | "TORCH_FN")
}

/// `REGISTER_DISPATCH(add_stub, &add_kernel)` and its kin for each processor.
pub fn is_stub_registration(word: &str) -> bool {
    word.ends_with("_DISPATCH") && word.trim_start_matches("ALSO_").starts_with("REGISTER_")
}

/// The processor that such a registration in a file is for.
pub fn stub_backend<'w>(word: &'w str, path: &str) -> &'w str {
    let stated = word.trim_start_matches("ALSO_").trim_start_matches("REGISTER_");
    match (stated.strip_suffix("_DISPATCH"), path.rsplit('.').next()) {
        (Some(processor), _) if !processor.contains("AVX512") => processor,
        (_, Some("cu" | "cuh")) => "CUDA",
        (_, Some("hip")) => "HIP",
        (_, Some("mm")) => "MPS",
        _ => "CPU",
    }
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
pub fn entry_point(code: &Code, head: &Head) -> Option<(usize, HandleValue)> {
    if !is_entry_point(code.text(head.name)) {
        return None;
    }
    let [name, .., variable] = &code.arguments(head.open)[..] else { return None };
    let name = code.tokens.get(name.start)?;
    let root = match name.text {
        // A fallback for all namespaces.
        "_" => HandleRoot::Unknown,
        text => left_to_build(name).unwrap_or_else(|| HandleRoot::Named(text.to_owned())),
    };
    Some((variable.start, HandleValue::new(root, Flavor::Operators)))
}

/// The library that the call of the name at `last` makes.
pub fn construct(reader: &mut Reader, last: usize, open: usize) -> Option<HandleValue> {
    match reader.code.text(last) {
        "MAKE_TORCH_LIBRARY" | "MAKE_TORCH_LIBRARY_IMPL" => {
            let namespace = reader.code.text(open + 1).to_owned();
            Some(HandleValue::new(HandleRoot::Named(namespace), Flavor::Operators))
        }
        // `Library library(Library::FRAGMENT, "namespace", …)`
        "Library" => {
            let namespace = reader.code.string(reader.code.arguments(open).get(1)?.clone())?;
            Some(HandleValue::new(HandleRoot::Named(namespace), Flavor::Operators))
        }
        // `torch::class_<T>("namespace", "Name")`. Boost's takes a name and a docstring.
        "class_"
            if matches!(reader.qualified(last).qualifier(), None | Some("torch" | "jit"))
                && reader.code.tokens.iter().any(|it| it.text == "torch") =>
        {
            let [namespace, name, ..] = &reader.code.arguments(open)[..] else { return None };
            let owner = Handle::of(HandleRoot::Named(reader.code.string(namespace.clone())?));
            BindingLibrary::Torch.class(reader, last, &owner, name.clone(), Vec::new())
        }
        // `RegisterOperators("ns::op", f)` is its own first call.
        "RegisterOperators" => {
            let library = HandleValue::new(HandleRoot::Unknown, Flavor::Operators);
            register(reader, &library, Role::Definition, open);
            Some(library)
        }
        _ => None,
    }
}

/// Reads a call on a library, and gives what it returns.
pub fn method(reader: &mut Reader, library: HandleValue, method: Method) -> Option<HandleValue> {
    match reader.code.text(method.name) {
        "class_" => {
            let name = reader.code.arguments(method.open).into_iter().next()?;
            return BindingLibrary::Torch.class(
                reader,
                method.name,
                &library.handle,
                name,
                Vec::new(),
            );
        }
        "def" | "op" => register(reader, &library, Role::Definition, method.open),
        "impl" | "impl_UNBOXED" => register(reader, &library, Role::Implementation, method.open),
        "fallback" | "set_python_module" | "impl_abstract_pystub" | "reset" => {}
        _ => reader.note_gap(&library, method.name, GapCause::UnknownMethod),
    }
    Some(library)
}

/// The function in `torch::dispatch(kCPU, f)`, or the argument itself.
fn kernel(code: &Code, argument: Range<usize>) -> Range<usize> {
    let wrapper = code.path_end(argument.start).filter(|&last| code.is(last, "dispatch"));
    wrapper.and_then(|last| code.arguments(last + 1).pop()).unwrap_or(argument)
}

/// Notes a schema whose name is computed, or is left to a template as in `"blur_{{ kind }}(…)"`.
fn note_unknown(reader: &mut Reader, library: &HandleValue, role: Role, schema: Range<usize>) {
    if role != Role::Definition {
        return;
    }
    let start = reader.code.string(schema.start..schema.start + 1).unwrap_or_default();
    if start.starts_with(['{', '$', '@']) {
        reader.add_gap(
            OpenName::Generated(library.handle.clone()),
            schema.start,
            GapCause::ComputedName,
        );
    } else {
        reader.note_computed(&library.handle, Table::Dispatcher, schema.start);
    }
}

fn register(reader: &mut Reader, library: &HandleValue, role: Role, open: usize) {
    let code = reader.code;
    let arguments = code.arguments(open);
    let Some(first) = arguments.first() else { return };
    let mut range = reader.bare(first.clone());
    // `op(options().schema("…").kernel(…))`
    let is_schema = |at: &usize| code.is(*at, "schema") && code.is_kind(at + 2, TokenKind::Text);
    if let Some(schema) = range.clone().find(is_schema) {
        range = code.inside(schema + 1);
    }
    let Some(schema) = code.string(range.clone()) else {
        return note_unknown(reader, library, role, range);
    };

    let mut place = reader.unit.place(range.clone());
    // A long schema is split over several literals, and the first one holds the name.
    if place.span.start == code.tokens[range.start].inner_span().start
        && code.text(range.start).contains('(')
    {
        place.spelling = Spelling::Literal;
    }
    // `impl("f", kCPU, f)` has its function last, and `def("f", f, tags)` second.
    let function = if role == Role::Definition { arguments.get(1) } else { arguments[1..].last() };
    let bound = function.and_then(|function| reader.binding(kernel(code, function.clone())));
    let is_tag = |binding: &Binding| matches!(binding, Binding::Named(name) if name.qualifier() == Some("Tag"));
    let bound = bound.filter(|binding| !is_tag(binding));
    let handle = library.handle.clone();
    let Some(mut fact) = operator(&schema, role, place, handle, Vec::from_iter(bound)) else {
        return note_unknown(reader, library, role, range);
    };
    let typed = function.map(|it| reader.typed(it.clone(), Object::None)).unwrap_or_default();
    match &mut fact.detail {
        Detail::Implementation(kernel) => {
            kernel.backend = backend(reader, open);
            kernel.calling = typed;
        }
        // Without a schema, `def("f", f)` takes it from the function.
        Detail::Definition(definition)
            if !schema.contains('(') || !definition.bindings.is_empty() =>
        {
            definition.calling = typed;
        }
        _ => {}
    }
    reader.add(fact);
}

/// The dispatch key of the `impl(…)` that opens at `open`: in `impl("f", kCUDA, f)`, in
/// `impl("f", dispatch(DispatchKey::CUDA, f))`, or in the `TORCH_LIBRARY_IMPL` around it.
fn backend(reader: &Reader, open: usize) -> Option<String> {
    let code = reader.code;
    let arguments = code.arguments(open);
    let key = match &arguments[..] {
        [_, key, _] => key.clone(),
        [_, last] if kernel(code, last.clone()) != *last => {
            code.arguments(code.path_end(last.start)? + 1).into_iter().next()?
        }
        _ => {
            let head = reader.outline.head_at(open)?;
            let is_library = is_entry_point(code.text(head.name));
            let [_, key, _] = &code.arguments(head.open)[..] else { return None };
            is_library.then(|| key.clone())?
        }
    };
    let name = code.word(key.end - 1)?;
    let is_prefixed = |rest: &&str| rest.starts_with(char::is_uppercase);
    Some(name.strip_prefix('k').filter(is_prefixed).unwrap_or(name).to_owned())
}
