//! An operator's schema against its C++ kernels and its fake.

use super::fault::Fault;
use crate::catalog::Catalog;
use crate::index::Index;
use crate::model::{Binding, Calling, Fact, FileId, Role, Site};
use crate::sema::cpp::KnownHead;
use crate::sema::{Sema, torch};
use crate::source::Span;

/// The fault of a C++ kernel that fits no schema of its operator.
fn kernel_fault(index: &Index, sema: &Sema, site: &Site) -> Option<Fault> {
    if !matches!(site.fact()?.calling(), Calling::Typed { .. }) {
        return None;
    }
    let schemas = sema.exports.schemas(site);
    let mut first = None;
    if schemas.is_empty() || schemas.iter().any(|(it, _)| sema.exports.may_be_namesake(it)) {
        return None;
    }
    let heads = sema.exports.bound_heads(site)?;
    // A kernel has no object, so a method of its name is a namesake.
    if heads.iter().any(|head| head.has_this) {
        return None;
    }
    let fits = |head: &KnownHead| {
        schemas.iter().any(|(_, schema)| torch::registered_difference(head, schema).is_none())
    };
    // An overload that fits is the one that is meant, unless no build has both.
    let is_rival = |one: &KnownHead, other: &KnownHead| {
        let (one, other) = (one.code, other.code);
        one.file == other.file
            && one.has_body()
            && other.has_body()
            && index
                .facts(one.file)
                .exclude_each_other(one.callable.span.start, other.callable.span.start)
    };
    for head in
        heads.iter().filter(|head| heads.iter().all(|other| !fits(other) || is_rival(head, other)))
    {
        let (definition, schema) = &schemas[0];
        first = first
            .or(torch::registered_difference(head, schema)
                .map(|it| (*head, definition, schema, it)));
    }
    if first.is_none()
        && let ([head], [(definition, schema)]) = (&heads[..], &schemas[..])
    {
        let name = torch::unmarked_output(head, schema)?;
        let message = format!(
            "{} returns nothing and marks no tensor with `!`, so a compiler may drop it; its kernel may write to `{name}`",
            site.key.name
        );
        return Some(Fault::error(definition.clone(), "unmarked-mutation", message).into_warning());
    }
    let (KnownHead { code, .. }, definition, schema, difference) = first?;
    let message = format!("the kernel of {} {difference}", site.key.name);
    let at = Site::new(site.key.clone(), Role::Implementation, code.file, code.callable.span);
    let fault = Fault::mismatch(at, message).noting(definition, schema.line());
    Some(fault.noting_bodies(sema, site).noting(site, "it is registered here"))
}

fn fake_faults(index: &Index, sema: &Sema, site: &Site) -> Vec<Fault> {
    let mut faults = Vec::new();
    let names = &index.facts(site.file).names;
    let is_guarded =
        || index.rules().conventions.fake_guards.iter().any(|name| names.find(name).is_some());
    if let Some(meta) = sema.exports.meta_kernel(site)
        && !is_guarded()
    {
        let message = format!(
            "{} has a Meta kernel, which a fake replaces; older PyTorch refuses that",
            site.key.name
        );
        let fault = Fault::error(site.clone(), "duplicate-key", message).into_warning();
        faults.push(fault.noting(&meta, "the Meta kernel is registered here"));
    }

    let Some(Binding::At { file, span, signature }) = site.fact().and_then(|fact| fact.added())
    else {
        return faults;
    };
    let mut schemas = sema.exports.schemas(site);
    // `custom_op` makes the schema from its function, and hands a fake every argument.
    if let [definition] = &sema.exports.definitions(&site.key)[..]
        && matches!(definition.fact().map(Fact::calling), Some(Calling::Python(_)))
        && let Some([Binding::At { signature: own, .. }]) = definition.fact().map(Fact::bindings)
    {
        let mut stated = own.clone();
        stated.parameters.iter_mut().flatten().for_each(|it| it.default = Span::default());
        schemas = vec![(definition.clone(), stated)];
    }
    let misfits: Option<Vec<String>> =
        schemas.iter().map(|(_, it)| torch::fake_misfit(signature, it)).collect();
    if let Some([first, ..]) = misfits.as_deref() {
        let at = Site::new(site.key.clone(), Role::Reference, file.unwrap_or(site.file), *span);
        let (definition, schema) = &schemas[0];
        let fault = Fault::mismatch(at, format!("the fake of {} {first}", site.key.name));
        faults.push(fault.noting(definition, schema.line()));
    }
    faults
}

/// A kernel for an overload that its operator does not have.
fn overload_fault(sema: &Sema, site: &Site) -> Option<Fault> {
    let may_be_it = |it: &Site| it.overload == site.overload || sema.exports.is_listed(it);
    if sema.exports.definitions(&site.key).iter().any(may_be_it) {
        return None;
    }
    let definitions = sema.exports.every_definition(&site.key);
    let first = definitions.first().filter(|_| !definitions.iter().any(may_be_it))?;
    let overload = site.overload.as_deref().filter(|it| !it.is_empty()).unwrap_or("default");
    let message = format!("no schema declares the overload `{overload}` of {}", site.key.name);
    let fault = Fault::error(site.clone(), "orphan-implementation", message);
    Some(fault.noting(first, "another overload is defined here"))
}

/// The faults of what C++ registers for an operator. They may stand in other files.
pub fn kernel_faults(index: &Index, sema: &Sema, site: &Site) -> Vec<Fault> {
    let mut faults = Vec::new();
    if site.key.is_operator() {
        faults.extend(kernel_fault(index, sema, site).into_iter().flat_map(Fault::at_each_side));
        if site.role == Role::Implementation {
            faults.extend(overload_fault(sema, site));
        }
        // A template's holes are filled before it is compiled.
        let schema = site
            .definition()
            .and_then(|it| it.signature.as_ref())
            .filter(|it| !it.text.contains(['{', '$', '@']));
        if let Some(cause) = schema.and_then(torch::malformation) {
            faults.push(Fault::error(
                site.clone(),
                "malformed-schema",
                format!("the schema of {} {cause}", site.key.name),
            ));
        }
    }
    faults
}

pub fn fakes_in(index: &Index, sema: &Sema, file: FileId) -> Vec<Fault> {
    let mut sites = sema.resolver.fact_sites_in(file, Role::Reference);
    sites.retain(|site| {
        !site.is_guess() && site.fact().is_some_and(|fact| fact.backend().is_some())
    });
    sites.iter().flat_map(|site| fake_faults(index, sema, site)).collect()
}
