//! An operator's schema against its C++ kernels and its fake.

use super::fault::Fault;
use crate::catalog::Catalog;
use crate::index::Index;
use crate::model::{Binding, Calling, FileId, Role, Site};
use crate::sema::cpp::KnownHead;
use crate::sema::{Sema, torch};

/// The fault of a C++ kernel that fits no schema of its operator.
fn kernel_fault(sema: &Sema, site: &Site) -> Option<Fault> {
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
    for head in heads {
        for (definition, schema) in &schemas {
            let difference = torch::kernel_difference(&head, schema)?;
            first.get_or_insert((head, definition, schema, difference));
        }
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
    let schemas = sema.exports.schemas(site);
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
pub fn kernel_faults(sema: &Sema, site: &Site) -> Vec<Fault> {
    let mut faults = Vec::new();
    if site.key.is_operator() {
        faults.extend(kernel_fault(sema, site).into_iter().flat_map(Fault::at_each_side));
        if site.role == Role::Implementation {
            faults.extend(overload_fault(sema, site));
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
