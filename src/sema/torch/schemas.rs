//! Comparing an operator's schema with the functions that implement it.

use crate::dialect::torch::TENSOR;
use crate::model::{CallId, Facts, Misfit, Parameter, Passed, Passing, Signature};
use crate::sema::cpp::KnownHead;
use crate::sema::python::callee_name;
use crate::sema::ty::{Scalar, Syntax, Ty, WrittenAt, lower};
use crate::source::counted;

/// What a type is made of, as far as a schema and C++ must agree on it.
#[derive(Clone, Copy, PartialEq)]
enum Element {
    Tensor,
    Integer,
    Real,
    Truth,
    Text,
}

/// The element of `Tensor(a!)?` or `const std::optional<at::Tensor>&`, and so on for the others.
fn element_of(ty: &Ty) -> Option<Element> {
    Some(match ty.pointee() {
        Ty::List(item) => element_of(item)?,
        Ty::Scalar(Scalar::Integer(4 | 8)) => Element::Integer,
        Ty::Scalar(Scalar::Real(_)) => Element::Real,
        Ty::Scalar(Scalar::Truth) => Element::Truth,
        Ty::Scalar(Scalar::Text) => Element::Text,
        other => match other.class_name()? {
            TENSOR | "TensorList" => Element::Tensor,
            "SymInt" | "IntArrayRef" | "SymIntArrayRef" => Element::Integer,
            _ => return None,
        },
    })
}

/// How a kernel differs from a schema.
pub fn kernel_difference(kernel: &KnownHead, schema: &Signature) -> Option<String> {
    let signature = kernel.signature();
    let stated = |parameter: &Parameter| parameter.stated_type.of(&signature.text);
    let mut taken = signature.parameters();
    if taken.first().is_some_and(|first| stated(first).contains("DispatchKeySet")) {
        taken = &taken[1..];
    }
    // A boxed kernel takes a stack, and `TensorOptions` stands for four parameters.
    let is_packed = |parameter: &Parameter| {
        ["Stack", "StableIValue", "TensorOptions"]
            .iter()
            .any(|word| stated(parameter).contains(word))
    };
    if taken.iter().any(is_packed) || signature.has(Passing::OtherPositions) {
        return None;
    }

    let expected = schema.parameters();
    if taken.len() != expected.len() {
        let count = counted(taken.len(), "parameter");
        return Some(format!("takes {count}, and its schema has {}", expected.len()));
    }
    let element =
        |text, syntax| element_of(&lower(text, "", WrittenAt { syntax, ..kernel.place() }));
    taken.iter().zip(expected).find_map(|(taken, expected)| {
        let name = expected.name.of(&schema.text);
        let in_kernel = stated(taken);
        let in_schema = expected.stated_type.of(&schema.text);
        let differs = element(in_kernel, Syntax::Cpp)? != element(in_schema, Syntax::Schema)?;
        differs.then(|| format!("takes `{name}` as `{in_kernel}`, and its schema as `{in_schema}`"))
    })
}

/// How a fake fails to take what the dispatcher passes: each argument by position, but for those
/// that the schema makes keywords.
pub fn fake_misfit(fake: &Signature, schema: &Signature) -> Option<String> {
    let keywords = schema.parameters().iter().filter(|it| it.passing == Passing::Keyword);
    let keywords = keywords.map(|it| it.name.of(&schema.text).to_owned()).collect();
    let passed = Passed { positions: schema.positions(), keywords, ..Passed::default() };
    Some(match fake.misfit(&passed)? {
        Misfit::UnknownKeyword(name) => format!("lacks the schema's keyword `{name}`"),
        _ => format!(
            "takes {}, and its schema has {}",
            counted(fake.parameters().len(), "parameter"),
            schema.parameters().len()
        ),
    })
}

/// Whether a call fits a schema as TorchScript reads it, which takes `fold(x, 2, 3)` for
/// `fold(x, [2, 3])` if the last parameter is a list.
pub fn spreads_list(schema: &Signature, passed: &Passed) -> bool {
    let positions = schema.positions();
    let last = schema.parameters()[..positions].last();
    passed.positions > positions
        && last.is_some_and(|it| it.stated_type.of(&schema.text).ends_with("[]"))
        && schema.misfit(&Passed { positions, ..passed.clone() }).is_none()
}

/// Whether a call is in a function under `@torch.jit.script`.
pub fn is_scripted(facts: &Facts, call: CallId) -> bool {
    let module = &facts.python;
    let function = module.calls[call].caller.and_then(|it| module.function(it));
    let decorators = function.into_iter().flat_map(|it| it.decorators.clone());
    let mut names = decorators.filter_map(|it| callee_name(facts, module.calls[CallId(it)].callee));
    names.any(|name| name.starts_with("script"))
}
