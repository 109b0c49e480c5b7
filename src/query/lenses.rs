//! Code lenses: how often Python uses each of a file's registrations, and how often each of its
//! kernels is launched.

use super::context::Query;
use super::list::defined_in;
use super::locations::{arrange, site_location};
use super::request::Request;
use super::response::{Location, Range};
use super::sweep::map_with_sema;
use crate::catalog::Catalog;
use crate::index::{Index, locked};
use crate::model::{Key, Kind, Role, Site};
use crate::sema::Sema;
use crate::source::{Family, Language, Span, counted, words};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::{Arc, Mutex};

pub struct Lens {
    pub definition: Location,
    pub tally: Arc<Tally>,
}

#[derive(PartialEq)]
pub struct Tally {
    pub title: String,
    /// The path and the range of all that the title counts.
    pub places: Vec<(String, Range)>,
}

/// What a lens counts the uses of.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Counted {
    key: Key,
    /// Kernels share names, so each is known by its place.
    kernel: Option<Span>,
}

impl Counted {
    fn of(definition: &Site) -> Counted {
        let kernel = (definition.key.kind == Kind::Kernel).then_some(definition.span);
        Counted { key: definition.key.clone(), kernel }
    }
}

/// What has been counted for one file. It outlasts an edit, and a count that is interrupted.
#[derive(Default)]
pub struct Tallies(Mutex<FxHashMap<Counted, Arc<Tally>>>);

impl Tallies {
    /// Drops what the edit of a file may have changed.
    pub fn forget_edited(&mut self, path: &str, language: Language, text: &str) {
        let mut all = locked(&self.0);
        if all.is_empty() {
            return;
        }
        let spelled: FxHashSet<&str> = words(text).collect();
        all.retain(|counted, tally| {
            let may_be_counted = counted.kernel.is_some() || language.is_in(Family::Python);
            let is_named = may_be_counted && spelled.contains(Key::last_name(&counted.key.name));
            !is_named && tally.places.iter().all(|(place, _)| place != path)
        });
    }
}

/// The lenses of the request's file. Only those are counted that are not `known`.
pub fn count(query: &mut Query, known: &Tallies) -> Vec<Lens> {
    let request = query.request;
    let Some(file) = query.file.clone() else { return Vec::new() };
    // Cython's functions are Python's own, and an MLIR file registers nothing.
    if file.language.is_none_or(|it| it == Language::Mlir || it.is_cython()) {
        return Vec::new();
    }
    let Some((index, id)) = query.indexed(&file) else { return Vec::new() };
    let mut definitions = defined_in(index, &Sema::new(index), &file, id);
    definitions.retain(has_lens);

    // The overloads of an operator share a count.
    let mut seen: FxHashSet<Counted> = locked(&known.0).keys().cloned().collect();
    let missing: Vec<&Site> =
        definitions.iter().filter(|it| seen.insert(Counted::of(it))).collect();
    map_with_sema(index, &missing, |sema, definition| {
        let tally = Arc::new(tally(index, sema, request, definition));
        locked(&known.0).insert(Counted::of(definition), tally);
    });
    let tallies = locked(&known.0);
    let lens = |site: Site| Lens {
        tally: tallies[&Counted::of(&site)].clone(),
        definition: site_location(index, request, site),
    };
    definitions.into_iter().map(lens).collect()
}

fn tally(index: &Index, sema: &Sema, request: &Request, definition: &Site) -> Tally {
    let mut uses = sema.resolver.references(&definition.key, Some(definition));
    uses.retain(|site| site.role == Role::Reference);
    uses.sort_by_key(|site| (site.file, site.span, site.is_guess()));
    uses.dedup_by_key(|site| (site.file, site.span));
    let title = if definition.key.kind == Kind::Kernel {
        count_launches(index, &uses)
    } else {
        uses.retain(|site| index.language(site.file).is_in(Family::Python));
        count_python_uses(&uses)
    };
    arrange(index, &mut uses);
    let place = |site: &Site| {
        (
            index.tree().path(site.file),
            Range::new(&index.source(site.file), site.span, request.unit),
        )
    };
    Tally { title, places: uses.iter().map(place).collect() }
}

fn has_lens(site: &Site) -> bool {
    let is_counted = site.key.kind == Kind::Kernel || site.key.table().holds_facts();
    is_counted && site.role == Role::Definition && site.key.kind != Kind::Module
}

/// As in `2 launches, 1 other mention`.
fn count_launches(index: &Index, mentions: &[Site]) -> String {
    let is_launch = |site: &&Site| index.facts(site.file).is_launch_at(site.span);
    let launches = mentions.iter().filter(is_launch).count();
    let title = counted(launches, "launch");
    match mentions.len() - launches {
        0 => title,
        others => format!("{title}, {}", counted(others, "other mention")),
    }
}

/// As in `3 Python uses, 1 more by name`.
fn count_python_uses(uses: &[Site]) -> String {
    let guesses = uses.iter().filter(|site| site.is_guess()).count();
    let title = counted(uses.len() - guesses, "Python use");
    if guesses == 0 { title } else { format!("{title}, {guesses} more by name") }
}
