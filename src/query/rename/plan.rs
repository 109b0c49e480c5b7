//! Which keys are renamed, and all their edits.

use super::edits::{Editor, Verdict};
use crate::catalog::Catalog;
use crate::index::Index;
use crate::model::python::find_sorted;
use crate::model::{Failure, FailureCode, Key, Kind, Role, Site, Table};
use crate::query::locations::{arrange, place, site_location};
use crate::query::references::references;
use crate::query::request::{Request, bad_request};
use crate::query::response::{Location, Response};
use crate::query::topic::Topic;
use crate::sema::Sema;
use crate::source::limits;
use crate::syntax::{cpp, python};

/// Fails unless the request has a new name that every language can spell.
pub fn check_name(request: &Request) -> Result<(), Failure> {
    let name = request.new_name.as_ref().ok_or_else(|| bad_request("`rename` needs `new_name`"))?;
    let is_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let reason = if name.contains(['.', ':']) {
        "give only the key's last name"
    } else if !is_word || name.is_empty() || name.starts_with(|c: char| c.is_ascii_digit()) {
        "a name has ASCII letters, digits and `_`, and starts with no digit"
    } else if name.len() > limits::KEY_BYTES {
        "it is too long"
    } else if python::is_keyword(name) {
        "it is a keyword of Python"
    } else {
        return Ok(());
    };
    Err(Failure::new(
        FailureCode::CannotRename,
        format!("`{name}` cannot be a key's name: {reason}"),
    ))
}

/// Why some topics cannot get a new name, whatever their sites are.
fn obstacle(index: &Index, sema: &Sema, topics: &[Topic], new: &str) -> Option<String> {
    let key = &topics[0].key;
    let old = Key::last_name(&key.name);
    if let Some(other) = topics.iter().find(|it| it.key.name != key.name) {
        return Some(format!(
            "this name stands for both {} and {}; give one with --key",
            key.name, other.key.name
        ));
    }
    if let Some(other) = topics.iter().find(|it| {
        it.key.table() != key.table() || !it.key.table().has_modules() && it.key.kind != key.kind
    }) {
        return Some(format!(
            "{} is both a {} and a {}; put the cursor on one, or give --kind",
            key.name, key.kind, other.key.kind
        ));
    }
    if topics.iter().any(Topic::is_guess) {
        return Some(format!(
            "this name matches {} by name only; start from its definition",
            key.name
        ));
    }
    let is_top_module = key.kind == Kind::Module && key.name == old;
    if matches!(key.table(), Table::Mlir | Table::Constant)
        || is_top_module
        || old.starts_with("__")
    {
        return Some(format!(
            "the {} {} has a name that its language or its build gives it",
            key.kind, key.name
        ));
    }
    if matches!(key.table(), Table::Library | Table::Device) && cpp::is_keyword(new) {
        return Some(format!("`{new}` is a keyword of C++"));
    }
    if !sema.exports.is_defined(key) {
        return Some(format!("nothing in the workspace defines {}", key.name));
    }
    let name = [&key.name[..key.name.len() - old.len()], new].concat();
    topics.iter().find_map(|topic| {
        let taken = sema.exports.every_definition(&Key { name: name.clone(), ..topic.key.clone() });
        Some(format!("{name} is taken, at {}", place(index, taken.first()?)))
    })
}

/// Whether an edit binds the new name in a Python module that has it already, as an import does.
fn hides_a_global(index: &Index, site: &Site, old: &str, new: &str) -> bool {
    let facts = index.facts(site.file);
    let has = |name: &str| find_sorted(&facts.python.globals, &facts.names, name).next();
    let binds_it =
        |node| facts.python.uses.iter().any(|used| used.span == site.span && used.node == node);
    has(new).is_some() && has(old).is_some_and(binds_it)
}

fn plan(
    index: &Index,
    sema: &Sema,
    request: &Request,
    topics: &[Topic],
) -> Result<Response, String> {
    let new = request.new_name.as_deref().unwrap_or("");
    if let Some(reason) = obstacle(index, sema, topics, new) {
        return Err(reason);
    }
    let editor = Editor { index, sema, topics, old: Key::last_name(&topics[0].key.name), new };
    let mut sites: Vec<Site> =
        topics.iter().flat_map(|topic| references(index, sema, topic)).collect();
    sites.extend(topics.iter().flat_map(|topic| sema.resolver.generated_entries(&topic.key)));
    arrange(index, &mut sites);

    let mut verdicts: Vec<(Site, Verdict)> =
        sites.iter().map(|site| (site.clone(), editor.verdict(site))).collect();
    verdicts.extend(editor.beyond(&sites));
    let mut response = Response::default();
    for (site, verdict) in verdicts {
        match verdict {
            Verdict::Leave => {}
            Verdict::Skip(reason) if site.role == Role::Definition => {
                return Err(format!(
                    "{} cannot be renamed at {}: {reason}",
                    site.key.name,
                    place(index, &site)
                ));
            }
            Verdict::Skip(reason) => {
                response
                    .skipped
                    .push(Location { reason: Some(reason), ..site_location(index, request, site) });
            }
            Verdict::Change(_) if hides_a_global(index, &site, editor.old, new) => {
                return Err(format!(
                    "`{new}` is taken in the module that imports the key at {}",
                    place(index, &site)
                ));
            }
            Verdict::Change(edits) => {
                for edit in edits {
                    let at = Site { file: edit.file, span: edit.span, ..site.clone() };
                    response.results.push(Location {
                        new_text: Some(edit.text),
                        ..site_location(index, request, at)
                    });
                }
            }
        }
    }

    for list in [&mut response.results, &mut response.skipped] {
        list.sort_by(|a, b| (&a.path, a.span).cmp(&(&b.path, b.span)));
        list.dedup_by(|a, b| (&a.path, a.span) == (&b.path, b.span));
    }
    // The string of a constant is edited for the sites that name it, and is a guess by itself.
    let Response { results, skipped, .. } = &mut response;
    skipped
        .retain(|it| !results.iter().any(|edit| edit.path == it.path && it.span.covers(edit.span)));
    Ok(response)
}

pub fn rename(index: &Index, sema: &Sema, request: &Request, topics: &[Topic]) -> Response {
    if topics.is_empty() {
        return Response::default();
    }
    plan(index, sema, request, topics)
        .unwrap_or_else(|reason| Response { refusal: Some(reason), ..Response::default() })
}
