//! `unresolved-key`: a use whose key nothing defines.

use super::fault::Fault;
use crate::catalog::Catalog;
use crate::document::{Finding, Severity};
use crate::index::Index;
use crate::link::{Linker, RunTimeKeys};
use crate::model::{FileId, Key, Kind, OpenName, Presence, Role, Site, Table};
use crate::query::suggest::nearest;
use crate::query::sweep::for_each_file;
use crate::source::spelling::is_seam;
use rustc_hash::{FxHashMap, FxHashSet};

/// Missing keys that get suggestions. Each is compared with every definition.
const MOST_SUGGESTED: usize = 500;

/// The part of a key that says which library provides it.
#[derive(PartialEq, Eq, Hash)]
struct Family<'k> {
    table: Table,
    /// Only operators are told apart by their dialect.
    dialect: Option<&'k str>,
    /// `shape.` for `shape.Area`.
    prefix: &'k str,
}

impl Family<'_> {
    fn of(key: &Key) -> Family<'_> {
        let prefix = match key.table() {
            Table::Library => first_word(&key.name),
            _ => &key.name[..key.name.len() - Key::last_name(&key.name).len()],
        };
        let dialect = (key.kind == Kind::Operator).then_some(key.dialect.as_str());
        Family { table: key.table(), dialect, prefix }
    }
}

/// C has no namespaces, so a library starts its names with a word of its own: `ink` in `ink_mix`
/// and in `inkMix`, `INK` in `INKMix`.
fn first_word(name: &str) -> &str {
    let bytes = name.as_bytes();
    let is_capital_of_next_word = |at: usize| {
        bytes[at].is_ascii_uppercase() && bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase)
    };
    let start = name.len() - name.trim_start_matches('_').len();
    let mut inner = start + 1..name.len();
    &name
        [..inner.find(|&at| is_seam(name, at) || is_capital_of_next_word(at)).unwrap_or(name.len())]
}

/// Whether a definition shows that its family's library is in the workspace. A project may override
/// one function of a library that it only uses, and a test may make up its own.
fn founds_family(index: &Index, site: &Site) -> bool {
    let is_override =
        site.key.kind == Kind::Function && site.definition().is_some_and(|own| own.overrides);
    !is_override && !index.project.workspace.is_test(index.tree().directory_of(site.file))
}

/// Whether some file makes a key at run time.
fn is_made_at_run_time(key: &Key, all: &[RunTimeKeys]) -> bool {
    let is_open = |open: &OpenName| open.kind == key.kind && key.name.starts_with(&open.prefix);
    let is_last_name = |name: &String| {
        key.name.strip_suffix(name.as_str()).is_some_and(|prefix| prefix.ends_with(['.', '_']))
    };
    all.iter().any(|keys| {
        keys.assigned.contains(&key.name)
            || keys.open.iter().any(is_open)
            || keys.attributes.iter().any(is_last_name)
    })
}

/// A file's uses of keys that have no definition.
fn missing_in(linker: &Linker, file: FileId) -> Vec<Site> {
    let mut uses = linker.fact_sites_in(file, Role::Reference);
    uses.extend(linker.required_uses(file));
    uses.retain(|site| site.presence.is_certain() && !linker.is_defined(&site.key));
    // A file that probes for a key once may use it freely afterwards.
    let probed: FxHashSet<String> = uses
        .iter()
        .filter(|site| site.presence == Presence::Tolerated)
        .map(|site| site.key.name.clone())
        .collect();
    for site in &mut uses {
        if probed.contains(&site.key.name) {
            site.presence = Presence::Tolerated;
        }
    }
    uses
}

/// The defined keys of the same sort that are spelled most like a missing one.
fn suggest(missing: &Key, definitions: &[Site]) -> Vec<String> {
    let keys = definitions.iter().map(|site| &site.key);
    let alike = keys.filter(|key| key.table() == missing.table() && key.kind == missing.kind);
    nearest(&missing.name, alike.map(|key| key.name.as_str()))
}

fn finding(site: &Site, suggestions: Vec<String>) -> Finding {
    let key = &site.key;
    let mut message = format!("nothing in the workspace defines the {} {}", key.kind, key.name);
    if !suggestions.is_empty() {
        message.push_str(&format!("; did you mean {}?", suggestions.join(" or ")));
    }
    // PyTorch's interpreter and code generator add operators that no file declares.
    let is_sure = site.presence == Presence::Required && key.table() != Table::Dispatcher;
    let severity = if is_sure { Severity::Error } else { Severity::Warning };
    Finding { suggestions, ..Finding::new(severity, "unresolved-key", message) }
}

pub fn unresolved(index: &Index, files: &[FileId], definitions: &[Site]) -> Vec<Fault> {
    let missing = for_each_file(index, files, missing_in);
    if missing.is_empty() {
        return Vec::new();
    }
    let mut run_time_keys =
        for_each_file(index, &index.files(), |linker, file| vec![linker.run_time_keys(file)]);
    run_time_keys.retain(|keys| keys.assigned.len() + keys.attributes.len() + keys.open.len() > 0);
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
        if is_from_elsewhere || is_made_at_run_time(key, &run_time_keys) {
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
