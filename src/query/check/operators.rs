//! An operator's schema against its C++ kernels and its fake.

use super::fault::Fault;
use crate::catalog::Catalog;
use crate::index::Index;
use crate::link::{Head, Linker};
use crate::model::{
    Binding, Calling, FileId, Misfit, Parameter, Passed, Passing, Role, Signature, Site, Table,
};
use crate::source::{Language, counted, words};

/// What a type is made of, as far as a schema and C++ must agree on it.
#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Tensor,
    Integer,
    Real,
    Truth,
    Text,
}

/// The sort of `Tensor(a!)?` or `const std::optional<at::Tensor>&`, and so on for the others.
fn sort_of(stated: &str) -> Option<Sort> {
    words(stated).find_map(|word| match word {
        "Tensor" | "TensorList" => Some(Sort::Tensor),
        "int" | "int64_t" | "SymInt" | "IntArrayRef" | "SymIntArrayRef" => Some(Sort::Integer),
        "float" | "double" => Some(Sort::Real),
        "bool" => Some(Sort::Truth),
        "str" | "string" | "string_view" => Some(Sort::Text),
        _ => None,
    })
}

/// The schemas of the overload that a site means, each with its definition.
fn schemas(linker: &Linker, site: &Site) -> Vec<(Site, Signature)> {
    let mut all = Vec::new();
    for definition in
        linker.definitions(&site.key).iter().filter(|own| own.overload == site.overload)
    {
        let signature = definition.definition().and_then(|own| own.signature.as_ref());
        match signature.filter(|own| own.returns.width() > 0 && !own.has(Passing::OtherPositions)) {
            Some(signature) => all.push((definition.clone(), signature.clone())),
            None => return Vec::new(),
        }
    }
    // Where several builds have a schema, a file that has its own means that.
    if all.iter().any(|(own, _)| own.file == site.file) {
        all.retain(|(own, _)| own.file == site.file);
    }
    all
}

/// How a kernel differs from a schema.
fn difference(kernel: &Head, schema: &Signature) -> Option<String> {
    let signature = kernel.signature();
    let stated = |parameter: &Parameter| parameter.stated_type.of(&signature.text);
    let mut own = signature.parameters();
    if own.first().is_some_and(|first| stated(first).contains("DispatchKeySet")) {
        own = &own[1..];
    }
    // A boxed kernel takes a stack, and `TensorOptions` stands for four parameters.
    let is_packed = |own: &Parameter| {
        ["Stack", "StableIValue", "TensorOptions"].iter().any(|word| stated(own).contains(word))
    };
    if own.iter().any(is_packed) || signature.has(Passing::OtherPositions) {
        return None;
    }

    let expected = schema.parameters();
    if own.len() != expected.len() {
        return Some(format!(
            "takes {}, and its schema has {}",
            counted(own.len(), "parameter"),
            expected.len()
        ));
    }
    own.iter().zip(expected).find_map(|(own, theirs)| {
        let (name, other) = (theirs.name.of(&schema.text), theirs.stated_type.of(&schema.text));
        let differs = sort_of(stated(own))? != sort_of(other)?;
        differs.then(|| format!("takes `{name}` as `{}`, and its schema as `{other}`", stated(own)))
    })
}

/// The fault of a C++ kernel that fits no schema of its operator.
fn kernel_fault(linker: &Linker, site: &Site) -> Option<Fault> {
    if !matches!(site.fact()?.calling(), Calling::Typed { .. }) {
        return None;
    }
    let (schemas, mut first) = (schemas(linker, site), None);
    if schemas.is_empty() {
        return None;
    }
    let heads = linker.heads(site)?;
    // A kernel has no object, so a method of its name is a namesake.
    if heads.iter().any(|head| head.has_this) {
        return None;
    }
    for head in heads {
        for (definition, schema) in &schemas {
            let difference = difference(&head, schema)?;
            first.get_or_insert((head, definition, schema, difference));
        }
    }
    let (Head { code, .. }, definition, schema, difference) = first?;
    let message = format!("the kernel of {} {difference}", site.key.name);
    let at = Site::new(site.key.clone(), Role::Implementation, code.file, code.callable.span);
    let fault = Fault::mismatch(at, message).noting(definition, schema.line());
    Some(fault.noting(site, "it is registered here"))
}

/// How a fake fails to take what the dispatcher passes: each argument by position, but for those
/// that the schema makes keywords.
fn misfit(fake: &Signature, schema: &Signature) -> Option<String> {
    let keywords = schema.parameters().iter().filter(|own| own.passing == Passing::Keyword);
    let keywords = keywords.map(|own| own.name.of(&schema.text).to_owned()).collect();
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

fn fake_faults(index: &Index, linker: &Linker, site: &Site) -> Vec<Fault> {
    let mut faults = Vec::new();
    let kernels = linker.native_kernels(&site.key, site.overload.as_ref());
    let is_meta = |own: &&Site| {
        index.language(own.file) == Language::Cpp
            && own.fact().and_then(|fact| fact.backend()) == Some("Meta")
    };
    let names = &index.facts(site.file).names;
    let is_guarded =
        || index.rules().conventions.fake_guards.iter().any(|name| names.find(name).is_some());
    if let Some(meta) = kernels.iter().find(is_meta)
        && !is_guarded()
    {
        let message = format!("{} has a Meta kernel, so it takes no fake", site.key.name);
        let fault = Fault::error(site.clone(), "duplicate-key", message);
        faults.push(fault.noting(meta, "the Meta kernel is registered here"));
    }

    let Some(Binding::At { file, span, signature }) = site.fact().and_then(|fact| fact.added())
    else {
        return faults;
    };
    let schemas = schemas(linker, site);
    let misfits: Option<Vec<String>> =
        schemas.iter().map(|(_, own)| misfit(signature, own)).collect();
    if let Some([first, ..]) = misfits.as_deref() {
        let at = Site::new(site.key.clone(), Role::Reference, file.unwrap_or(site.file), *span);
        let (definition, schema) = &schemas[0];
        let fault = Fault::mismatch(at, format!("the fake of {} {first}", site.key.name));
        faults.push(fault.noting(definition, schema.line()));
    }
    faults
}

/// A kernel for an overload that its operator does not have.
fn overload_fault(index: &Index, linker: &Linker, site: &Site) -> Option<Fault> {
    let may_be_it =
        |own: &Site| own.overload == site.overload || index.language(own.file) == Language::Yaml;
    if linker.definitions(&site.key).iter().any(may_be_it) {
        return None;
    }
    let definitions = linker.every_definition(&site.key);
    let first = definitions.first().filter(|_| !definitions.iter().any(may_be_it))?;
    let overload = site.overload.as_deref().filter(|own| !own.is_empty()).unwrap_or("default");
    let message = format!("no schema declares the overload `{overload}` of {}", site.key.name);
    let fault = Fault::error(site.clone(), "orphan-implementation", message);
    Some(fault.noting(first, "another overload is defined here"))
}

/// The faults of what C++ registers for an operator. They may stand in other files.
pub fn kernel_faults(index: &Index, linker: &Linker, site: &Site) -> Vec<Fault> {
    let mut faults = Vec::new();
    if site.key.table() == Table::Dispatcher {
        faults.extend(kernel_fault(linker, site));
        if site.role == Role::Implementation {
            faults.extend(overload_fault(index, linker, site));
        }
    }
    faults
}

pub fn fakes_in(index: &Index, linker: &Linker, file: FileId) -> Vec<Fault> {
    let mut sites = linker.fact_sites_in(file, Role::Reference);
    sites.retain(|site| !site.by_name && site.fact().is_some_and(|fact| fact.backend().is_some()));
    sites.iter().flat_map(|site| fake_faults(index, linker, site)).collect()
}
