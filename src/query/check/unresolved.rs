//! `unresolved-key`: a use whose key nothing defines.

use crate::document::{Finding, Severity};
use crate::index::Index;
use crate::link::Catalog;
use crate::model::{FileId, Key, Kind, Presence, Role, Site, Space};
use crate::query::list::for_each_file;
use crate::query::suggest::nearest;
use rustc_hash::{FxHashMap, FxHashSet};

/// Missing keys that get suggestions. Each is compared with every definition.
const MOST_SUGGESTED: usize = 500;

/// The part of a key that says which library provides it.
fn family(key: &Key) -> (Space, &str, &str) {
    let length = match key.space {
        Space::Library => key.text.floor_char_boundary(2),
        _ => key.text.len() - Key::last_name(&key.text).len(),
    };
    (key.space, if key.kind == Kind::Operator { &key.dialect } else { "" }, &key.text[..length])
}

/// Whether a definition shows that its family's library is in the workspace. A project may override
/// one function of a library that it only uses, and a test may make up its own.
fn founds_family(index: &Index, site: &Site) -> bool {
    let is_override =
        site.key.kind == Kind::Function && site.fact().is_some_and(|fact| fact.overrides);
    !is_override && !index.project.workspace.is_test(index.tree().directory_of(site.file))
}

pub fn unresolved(index: &Index, files: &[FileId], definitions: &[Site]) -> Vec<(Site, Finding)> {
    let missing = for_each_file(index, files, |linker, file| {
        let mut uses = [
            linker.fact_sites_in(file, |role| role == Role::Reference),
            linker.required_uses(file),
        ]
        .concat();
        uses.retain(|site| {
            matches!(site.presence, Presence::Required | Presence::Tolerated)
                && linker.definitions(&site.key).is_empty()
        });
        // A file that probes for a key once may use it freely afterwards.
        let probed: FxHashSet<String> = uses
            .iter()
            .filter(|site| site.presence == Presence::Tolerated)
            .map(|site| site.key.text.clone())
            .collect();
        uses.iter_mut()
            .filter(|site| probed.contains(&site.key.text))
            .for_each(|site| site.presence = Presence::Tolerated);
        uses
    });
    let all = if missing.is_empty() { Vec::new() } else { index.files() };
    let assigned: FxHashSet<String> =
        for_each_file(index, &all, |linker, file| linker.assigned_keys(file)).into_iter().collect();
    let open_prefixes: Vec<&String> =
        all.iter().flat_map(|file| &index.facts(*file).open_prefixes).collect();
    let maybe_assigned: Vec<&String> =
        all.iter().flat_map(|file| &index.facts(*file).python.maybe_assigned).collect();
    let families: FxHashSet<_> = definitions
        .iter()
        .filter(|site| founds_family(index, site))
        .map(|site| family(&site.key))
        .collect();
    let mut suggestions = FxHashMap::default();
    let finding = |site: Site| {
        let key = &site.key;
        let is_made_at_run_time = assigned.contains(&key.text)
            || maybe_assigned.iter().any(|name| {
                key.text.strip_suffix(name.as_str()).is_some_and(|rest| rest.ends_with(['.', '_']))
            })
            || open_prefixes.iter().any(|prefix| key.text.starts_with(prefix.as_str()));
        if is_made_at_run_time
            || (site.presence == Presence::Required && !families.contains(&family(key)))
        {
            return None;
        }
        let alike = || {
            definitions
                .iter()
                .filter(|other| other.key.space == key.space && other.key.kind == key.kind)
                .map(|other| other.key.text.as_str())
        };
        let has_room = suggestions.len() < MOST_SUGGESTED;
        let suggest = || if has_room { nearest(&key.text, alike()) } else { Vec::new() };
        let suggestions: Vec<String> =
            suggestions.entry(key.clone()).or_insert_with(suggest).clone();
        let hint = if suggestions.is_empty() {
            String::new()
        } else {
            format!("; did you mean {}?", suggestions.join(" or "))
        };
        // PyTorch's interpreter and code generator add operators that no file declares.
        let is_sure = site.presence == Presence::Required && !key.text.contains("::");
        let message =
            format!("nothing in the workspace defines the {} {}{hint}", key.kind, key.text);
        Some((
            site,
            Finding {
                suggestions,
                ..Finding::new(
                    if is_sure { Severity::Error } else { Severity::Warning },
                    "unresolved-key",
                    message,
                )
            },
        ))
    };
    missing.into_iter().filter_map(finding).collect()
}
