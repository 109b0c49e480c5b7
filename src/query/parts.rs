//! `impl --all`: everything that is registered for an operator, each with what it is to that.

use super::implementation::implementation;
use super::locations::{arrange, site_location};
use super::request::Request;
use super::response::Location;
use super::topic::Topic;
use crate::dialect::torch::{DERIVATIVE_PART, FAKE_BACKEND, KERNEL_PART, SHAPE_PART};
use crate::index::Index;
use crate::model::{Binding, Certainty, FileId, Key, Role, Site};
use crate::sema::{Located, Sema};
use crate::source::Span;

/// Some code, and what it is to an operator: `kernel`, `derivative`, `FInferType`.
pub struct Part {
    pub name: String,
    pub site: Site,
}

/// The parts of an operator other than its kernels.
pub fn beside_kernels(index: &Index, sema: &Sema, topic: &Topic) -> Vec<Part> {
    let key = &topic.key;
    let overload = topic
        .site
        .as_ref()
        .filter(|it| it.role != Role::Definition)
        .and_then(|it| it.overload.as_ref());
    let is_meant = |site: &Site| {
        overload.is_none() || site.overload.is_none() || site.overload.as_ref() == overload
    };
    let at = |file: FileId, span: Span| Site::new(key.clone(), Role::Implementation, file, span);
    let of_code = |code: Located| at(code.file, code.callable.span);
    let mut parts = Vec::new();
    let mut add = |name: &str, site: Site| parts.push(Part { name: name.to_owned(), site });

    for (code, _) in sema.exports.shape_functions(key) {
        add(SHAPE_PART, of_code(code));
    }
    for definition in sema.exports.every_definition(key).iter() {
        for (name, binding) in definition.definition().into_iter().flat_map(|it| &it.parts) {
            match binding {
                Binding::At { span, .. } => add(name, at(definition.file, *span)),
                _ => sema
                    .exports
                    .code_named_by(definition, binding)
                    .into_iter()
                    .filter(Located::has_body)
                    .for_each(|it| add(name, of_code(it))),
            }
        }
    }
    let mut uses = sema.resolver.uses_in_python_and_tables(key);
    uses.retain(is_meant);
    arrange(index, &mut uses);
    for used in uses {
        let fact = used.fact();
        match (fact.and_then(|it| it.backend()), fact.and_then(|it| it.added())) {
            (Some(DERIVATIVE_PART), _) => {
                add(DERIVATIVE_PART, Site { role: Role::Implementation, ..used.clone() })
            }
            (Some(FAKE_BACKEND), Some(Binding::At { file, span, .. })) => {
                add(SHAPE_PART, at(file.unwrap_or(used.file), *span))
            }
            _ => sema
                .resolver
                .parts_added_at(used.file, used.span)
                .into_iter()
                .for_each(|(name, code)| add(name, of_code(code))),
        }
    }
    for (name, code) in sema
        .resolver
        .parts_named_after(Key::last_name(&key.name))
        .into_iter()
        .filter(|_| key.is_operator())
    {
        add(name, of_code(code).at_most(Certainty::Guessed));
    }
    let mut distinct: Vec<Part> = Vec::new();
    for part in parts {
        if !distinct.iter().any(|it| {
            (it.site.file, it.site.span, &it.name) == (part.site.file, part.site.span, &part.name)
        }) {
            distinct.push(part);
        }
    }
    distinct.sort_by(|a, b| a.name.cmp(&b.name));
    distinct
}

pub fn located(index: &Index, sema: &Sema, request: &Request, topics: &[Topic]) -> Vec<Location> {
    let mut results = Vec::new();
    for topic in topics {
        let mut kernels = implementation(index, sema, topic);
        kernels.retain(|site| site.role != Role::Definition);
        arrange(index, &mut kernels);
        let kernels = kernels.into_iter().map(|site| Part { name: KERNEL_PART.to_owned(), site });
        for Part { name, site } in kernels.chain(beside_kernels(index, sema, topic)) {
            results.push(Location { part: Some(name), ..site_location(index, request, site) });
        }
    }
    results
}
