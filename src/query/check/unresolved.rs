//! `unresolved-key`: a use whose key nothing defines.

use super::fault::Fault;
use crate::document::{Finding, Severity};
use crate::index::Index;
use crate::link::{Catalog, Linker};
use crate::model::{FileId, Key, Kind, Presence, Role, Site, Space};
use crate::query::suggest::nearest;
use crate::query::sweep::for_each_file;
use rustc_hash::{FxHashMap, FxHashSet};

/// Missing keys that get suggestions. Each is compared with every definition.
const MOST_SUGGESTED: usize = 500;

/// The part of a key that says which library provides it.
#[derive(PartialEq, Eq, Hash)]
struct Family<'k> {
    space: Space,
    /// Only operators are told apart by their dialect.
    dialect: Option<&'k str>,
    /// `shape.` for `shape.Area`. A C function has no prefix, so its first two letters stand in.
    prefix: &'k str,
}

impl Family<'_> {
    fn of(key: &Key) -> Family<'_> {
        let length = match key.space {
            Space::Library => key.text.floor_char_boundary(2),
            _ => key.text.len() - Key::last_name(&key.text).len(),
        };
        let dialect = (key.kind == Kind::Operator).then_some(key.dialect.as_str());
        Family { space: key.space, dialect, prefix: &key.text[..length] }
    }
}

/// Whether a definition shows that its family's library is in the workspace. A project may override
/// one function of a library that it only uses, and a test may make up its own.
fn founds_family(index: &Index, site: &Site) -> bool {
    let is_override =
        site.key.kind == Kind::Function && site.fact().is_some_and(|fact| fact.overrides);
    !is_override && !index.project.workspace.is_test(index.tree().directory_of(site.file))
}

/// What the workspace shows of keys that come to be only at run time.
struct RunTimeKeys<'i> {
    /// Keys whose attribute Python code assigns.
    assigned: FxHashSet<String>,
    /// Names that a decorator may give to `setattr`.
    maybe_assigned: Vec<&'i String>,
    /// The starts of keys that are registered with a computed end.
    open_prefixes: Vec<&'i String>,
}

impl RunTimeKeys<'_> {
    fn of(index: &Index) -> RunTimeKeys<'_> {
        let files = index.files();
        let assigned = for_each_file(index, &files, |linker, file| linker.assigned_keys(file));
        let facts = || files.iter().map(|file| index.facts(*file));
        RunTimeKeys {
            assigned: assigned.into_iter().collect(),
            maybe_assigned: facts().flat_map(|facts| &facts.python.maybe_assigned).collect(),
            open_prefixes: facts().flat_map(|facts| &facts.open_prefixes).collect(),
        }
    }

    fn may_include(&self, key: &str) -> bool {
        let is_last_name =
            |name: &str| key.strip_suffix(name).is_some_and(|prefix| prefix.ends_with(['.', '_']));
        self.assigned.contains(key)
            || self.maybe_assigned.iter().any(|name| is_last_name(name))
            || self.open_prefixes.iter().any(|prefix| key.starts_with(prefix.as_str()))
    }
}

/// A file's uses of keys that have no definition.
fn missing_in(linker: &Linker, file: FileId) -> Vec<Site> {
    let mut uses = linker.fact_sites_in(file, |role| role == Role::Reference);
    uses.extend(linker.required_uses(file));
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
    for site in &mut uses {
        if probed.contains(&site.key.text) {
            site.presence = Presence::Tolerated;
        }
    }
    uses
}

/// The defined keys of the same sort that are spelled most like a missing one.
fn suggest(missing: &Key, definitions: &[Site]) -> Vec<String> {
    let keys = definitions.iter().map(|site| &site.key);
    let alike = keys.filter(|key| key.space == missing.space && key.kind == missing.kind);
    nearest(&missing.text, alike.map(|key| key.text.as_str()))
}

fn finding(site: &Site, suggestions: Vec<String>) -> Finding {
    let key = &site.key;
    let mut message = format!("nothing in the workspace defines the {} {}", key.kind, key.text);
    if !suggestions.is_empty() {
        message.push_str(&format!("; did you mean {}?", suggestions.join(" or ")));
    }
    // PyTorch's interpreter and code generator add operators that no file declares.
    let is_sure = site.presence == Presence::Required && !key.text.contains("::");
    let severity = if is_sure { Severity::Error } else { Severity::Warning };
    Finding { suggestions, ..Finding::new(severity, "unresolved-key", message) }
}

pub fn unresolved(index: &Index, files: &[FileId], definitions: &[Site]) -> Vec<Fault> {
    let missing = for_each_file(index, files, missing_in);
    if missing.is_empty() {
        return Vec::new();
    }
    let run_time_keys = RunTimeKeys::of(index);
    let families: FxHashSet<Family> = definitions
        .iter()
        .filter(|site| founds_family(index, site))
        .map(|site| Family::of(&site.key))
        .collect();

    let mut suggested: FxHashMap<Key, Vec<String>> = FxHashMap::default();
    let mut faults = Vec::new();
    for site in missing {
        let key = &site.key;
        let is_from_elsewhere =
            site.presence == Presence::Required && !families.contains(&Family::of(key));
        if is_from_elsewhere || run_time_keys.may_include(&key.text) {
            continue;
        }
        if !suggested.contains_key(key) && suggested.len() < MOST_SUGGESTED {
            suggested.insert(key.clone(), suggest(key, definitions));
        }
        let finding = finding(&site, suggested.get(key).cloned().unwrap_or_default());
        faults.push(Fault { site, finding });
    }
    faults
}
