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
        Ty::List(_, item) => element_of(item)?,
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

/// A type that the dispatcher takes for no parameter, with the one that it wants.
fn refused_type(ty: &Ty) -> Option<&'static str> {
    match ty {
        Ty::Scalar(Scalar::Real(4)) => Some("double"),
        Ty::Scalar(Scalar::Integer(2 | 4)) => Some("int64_t"),
        Ty::Optional(inner) => refused_type(inner),
        _ => None,
    }
}

/// How a kernel that is registered with its C++ type differs from a schema. Beside what holds for any kernel,
/// the dispatcher demands its own types, and as many results.
pub fn registered_difference(kernel: &KnownHead, schema: &Signature) -> Option<String> {
    let signature = kernel.signature();
    if let Some(difference) = kernel_difference(kernel, schema) {
        return Some(difference);
    }
    if signature.parameters().len() != schema.parameters().len() {
        return None;
    }
    for (taken, expected) in signature.parameters().iter().zip(schema.parameters()) {
        let stated = taken.stated_type.of(&signature.text);
        if let Some(wanted) = refused_type(&lower(stated, "", kernel.place())) {
            return Some(format!(
                "takes `{}` as `{stated}`, and the dispatcher takes only `{wanted}`",
                expected.name.of(&schema.text)
            ));
        }
    }
    let promised = schema.returns.of(&schema.text).trim_start_matches(['-', '>', ' ']);
    match lower(signature.returns.of(&signature.text), "", kernel.place()) {
        Ty::Nothing if promised != "()" && !signature.text.contains("Stack") => {
            Some(format!("returns nothing, and its schema `{promised}`"))
        }
        ty if promised == "()" && ty.class_name() == Some(TENSOR) => {
            Some("returns a tensor, and its schema nothing".to_owned())
        }
        _ => None,
    }
}

/// The tensor that a kernel probably writes to, where its schema has no result and marks no parameter.
pub fn unmarked_output<'s>(kernel: &KnownHead, schema: &'s Signature) -> Option<&'s str> {
    let signature = kernel.signature();
    if !schema.text.trim_end().ends_with("()") || schema.text.contains('!') {
        return None;
    }
    let is_written = |it: &Parameter| {
        let stated = it.stated_type.of(&signature.text);
        stated.contains(TENSOR) && stated.contains('&') && !stated.contains("const")
    };
    let (_, expected) = signature
        .parameters()
        .iter()
        .zip(schema.parameters())
        .find(|(taken, _)| is_written(taken))?;
    Some(expected.name.of(&schema.text))
}

/// Why a schema does not parse, if it does not.
pub fn malformation(schema: &Signature) -> Option<String> {
    let after = &schema.text[schema.text.rfind("->").map_or(schema.text.len(), |at| at + 2)..];
    if after.trim().is_empty() {
        return Some("has no `->` and result".to_owned());
    }
    let is_whole =
        |it: &&Parameter| it.passing == Passing::OtherPositions || it.stated_type.width() > 0;
    let lone = schema.parameters().iter().find(|it| !is_whole(it))?;
    Some(format!(
        "has only `{}` for a parameter, which needs a type and a name",
        lone.name.of(&schema.text)
    ))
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
    // The dispatcher leaves out the last arguments where they equal their defaults.
    let required = schema.parameters()[..passed.positions]
        .iter()
        .rposition(Parameter::is_required)
        .map_or(0, |at| at + 1);
    if fake.misfit(&passed).is_none()
        && let Some(Misfit::Missing(numbers)) =
            fake.misfit(&Passed { positions: required, ..passed.clone() })
    {
        return Some(format!(
            "has no default for `{}`, which the dispatcher leaves out where it has the schema's",
            fake.parameters()[numbers[0]].name.of(&fake.text)
        ));
    }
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
