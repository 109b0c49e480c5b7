//! The names that PyTorch's generator makes, and those that its tables only spell.

use super::topic::Topic;
use crate::catalog::Catalog;
use crate::dialect::torch::{self as names, DERIVATIVES};
use crate::index::Index;
use crate::model::{Binding, FileId, Form, Qualified, Role, Site};
use crate::sema::{Located, Sema, torch};
use crate::source::{Language, Span, word_around};

/// The operator that a tool prints as `aten.add.out` or `AddBackward0`.
pub fn printed(sema: &Sema, text: &str) -> Option<Topic> {
    if let Some(derivative) = sema.exports.derivative_of_node(text) {
        return Some(Topic { key: derivative.key.clone(), site: Some(derivative) });
    }
    let (key, overload) = torch::parse_printed(text)?;
    let first = sema.exports.overloads(&key, overload.as_ref()).into_iter().next()?;
    let site = overload.map(|_| Site { role: Role::Reference, ..first.clone() });
    Some(Topic { key: first.key, site })
}

/// Whether a cursor may be on such a name, though its file has no fact there.
pub fn may_be_at(language: Language, text: &str, offset: u32) -> bool {
    let word = word_around(text.as_bytes(), offset as usize);
    let is_member = text[..word.start as usize].ends_with(['.', '>'])
        && text[word.end as usize..].starts_with('(');
    match language {
        Language::Yaml => word.width() > 0,
        Language::Cpp if is_member => text.contains(names::TENSOR),
        _ => {
            word.of(text).starts_with("structured_")
                || word.of(text).trim_end_matches(char::is_numeric).ends_with("Backward")
                || text[..word.start as usize].ends_with("_ops::")
        }
    }
}

fn used_at(entry: Site, file: FileId, span: Span) -> Site {
    Site { overload: entry.overload, ..Site::new(entry.key, Role::Reference, file, span) }
}

/// The uses of operators under a cursor: `at::mm`, `x.mm(y)`, `at::_ops::mm`, `structured_mm_out_cuda`,
/// `MmBackward0`, and in a table `structured_delegate: mm.out` or `self: grad.mm(other)`.
pub fn operators_at(index: &Index, sema: &Sema, file: FileId, offset: u32) -> Vec<Site> {
    let exports = &sema.exports;
    if !exports.has_operator_tables() {
        return Vec::new();
    }
    let calls = &index.facts(file).calls;
    let mut here = calls.ids().filter(|id| calls[*id].span.contains(offset));
    if let Some(site) = here.find_map(|call| exports.generated_use(file, call)) {
        return vec![site];
    }
    let source = index.source(file);
    let span = word_around(source.text.as_bytes(), offset as usize);
    let (before, word) = (&source.text[..span.start as usize], span.of(&source.text));
    let mut entries = Vec::from_iter(exports.derivative_of_node(word));
    if let Some(rest) = word.strip_prefix("structured_") {
        entries.extend(exports.entries_listing(rest));
        entries.extend(exports.overload_joined_as(rest).filter(|_| entries.is_empty()));
    } else if before.ends_with("_ops::") {
        entries.extend(exports.overload_joined_as(word));
    } else if before.trim_end().ends_with("structured_delegate:") {
        let written = source.text[span.start as usize..].split_whitespace().next().unwrap_or(word);
        entries.extend(exports.overload_joined_as(&written.replace('.', "_")));
    } else if index.tree().file(file).name == DERIVATIVES
        && source.text[span.end as usize..].starts_with('(')
    {
        let called = if before.ends_with('.') {
            exports.method_called(word, None)
        } else {
            exports.operator_called(&Qualified::new(word, names::CALLER_SCOPE))
        };
        entries.extend(called);
    }
    entries.into_iter().map(|entry| used_at(entry, file, span)).collect()
}

/// The functions that a name under a cursor stands for: a kernel in a table's `dispatch`, a helper in the
/// formula of a derivative, or those that a dispatch stub holds.
pub fn functions_at<'a>(
    index: &Index,
    sema: &Sema<'a>,
    file: FileId,
    offset: u32,
) -> Vec<Located<'a>> {
    let source = index.source(file);
    let span = word_around(source.text.as_bytes(), offset as usize);
    let word = span.of(&source.text);
    if index.language(file) == Language::Cpp {
        return sema.graph().held_by_stub(word);
    }
    if index.language(file) != Language::Yaml {
        return Vec::new();
    }
    if index.tree().file(file).name == DERIVATIVES {
        let mut helpers = sema.graph().functions_named(&Qualified::new(word, ""));
        helpers.retain(|it| {
            it.callable.form == Form::Function && source.text[span.end as usize..].starts_with('(')
        });
        return sema.cpp.closest(file, helpers, |it| it.file);
    }
    let entries = index.facts(file).facts.iter().filter(|fact| fact.place.span.start <= offset);
    let Some(entry) =
        entries.rev().find(|fact| fact.definition().is_some_and(|it| !it.is_secondary))
    else {
        return Vec::new();
    };
    let is_meant = |binding: &&Binding| binding.function().is_some_and(|it| it.name() == word);
    let sites = sema.exports.sites_of(file, entry);
    let (Some(site), Some(binding)) = (sites.first(), entry.bindings().iter().find(is_meant))
    else {
        return Vec::new();
    };
    let mut found = sema.exports.code_named_by(site, binding);
    if found.iter().any(Located::has_body) {
        found.retain(Located::has_body);
    }
    found
}
