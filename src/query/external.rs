//! From a declaration in a `cdef extern` block to C or C++.

use super::headers::look_into;
use crate::catalog::Catalog;
use crate::index::Index;
use crate::model::{Binding, Qualified, Role, Site};
use crate::sema::Sema;
use crate::sema::exports::Target;
use crate::syntax::cpp;

/// The bodies and declarations of what a site declares; nothing if it is no external declaration.
pub fn counterparts(index: &Index, sema: &Sema, site: &Site) -> Vec<Site> {
    let bindings = site.fact().map_or(&[][..], |fact| fact.bindings());
    let [Binding::External { name, header }] = bindings else { return Vec::new() };
    let mut found = Vec::new();
    for target in sema.exports.targets(site) {
        if let Target::Named(code) = target {
            let role = if code.callable.has_body() { Role::Definition } else { Role::Declaration };
            found.push(Site::new(site.key.clone(), role, code.file, code.callable.span));
        }
    }
    if found.is_empty() { constants(index, sema, site, name, header.as_ref()) } else { found }
}

/// An index keeps no macros, enumerators, fields or type names, so the headers are read for them.
fn constants(
    index: &Index,
    sema: &Sema,
    site: &Site,
    name: &Qualified,
    header: Option<&String>,
) -> Vec<Site> {
    let headers = sema.exports.external_headers(site.file, header);
    let mut found = Vec::new();
    for file in headers.into_iter().flat_map(|header| index.included(header)) {
        let spans = look_into(index, file, name.name(), |unit| {
            cpp::declarations(unit, name.qualifier(), name.name())
        });
        found.extend(
            spans.into_iter().map(|span| Site::new(site.key.clone(), Role::Definition, file, span)),
        );
    }
    found
}
