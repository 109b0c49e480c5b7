//! From a declaration in a `cdef extern` block to C or C++.

use crate::catalog::Catalog;
use crate::index::Index;
use crate::link::{Linker, Target};
use crate::model::{Binding, Qualified, Role, Site};
use crate::source::contains_word;
use crate::syntax::cpp::{self, Appetite, NoHeaders, Options};
use bumpalo::Bump;

/// The bodies and declarations of what a site declares; nothing if it is no external declaration.
pub fn counterparts(index: &Index, linker: &Linker, site: &Site) -> Vec<Site> {
    let bindings = site.fact().map_or(&[][..], |fact| fact.bindings());
    let [Binding::External { name, header }] = bindings else { return Vec::new() };
    let mut found = Vec::new();
    for target in linker.targets(site) {
        if let Target::Named(code) = target {
            let role = if code.callable.has_body() { Role::Definition } else { Role::Declaration };
            found.push(Site::new(site.key.clone(), role, code.file, code.callable.span));
        }
    }
    if found.is_empty() { constants(index, linker, site, name, header.as_ref()) } else { found }
}

/// An index keeps no macros, enumerators, fields or type names, so the headers are read for them.
fn constants(
    index: &Index,
    linker: &Linker,
    site: &Site,
    name: &Qualified,
    header: Option<&String>,
) -> Vec<Site> {
    let headers = linker.external_headers(site.file, header);
    let mut found = Vec::new();
    for file in headers.into_iter().flat_map(|header| index.included(header)) {
        let (source, arena) = (index.source(file), Bump::new());
        let options = Options {
            headers: &NoHeaders,
            is_trigger: &|_, _| false,
            variant: 0,
            appetite: Appetite::Triggers,
        };
        if contains_word(source.text.as_bytes(), name.name())
            && let Ok(unit) = cpp::preprocess(&source.text, &arena, &options)
        {
            let spans = cpp::declarations(&unit, name.qualifier(), name.name()).into_iter();
            found.extend(
                spans.map(|span| Site::new(site.key.clone(), Role::Definition, file, span)),
            );
        }
    }
    found
}
