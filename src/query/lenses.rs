//! Code lenses: how often Python uses each of a file's registrations, and how often each of its
//! kernels is launched.

use super::context::Query;
use super::list::defined_in;
use super::locations::{arrange, site_location};
use super::response::{Location, Range};
use super::sweep::map_with_sema;
use crate::catalog::Catalog;
use crate::index::{Index, IndexIdentity, locked};
use crate::model::{FileId, Key, Kind, Role, Site};
use crate::sema::Sema;
use crate::source::{Family, Language, Span, counted, words};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::{Arc, Mutex};

/// The lenses of one file list no more places than this together.
const MOST_PLACES: usize = 10_000;

pub struct Lens {
    pub definition: Location,
    pub tally: Arc<Tally>,
    /// The path and the range of all that it counts, unless its file's lenses count too many.
    pub places: Vec<(String, Range)>,
}

#[derive(PartialEq)]
pub struct Tally {
    pub title: String,
    /// All that the title counts.
    places: Vec<(FileId, Span)>,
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
pub struct Tallies {
    counted: Mutex<FxHashMap<Counted, Arc<Tally>>>,
    /// The index whose numbers for files they have.
    index: Option<IndexIdentity>,
    /// The paths of the files that have been edited since.
    edited: FxHashSet<String>,
}

impl Tallies {
    pub fn note_edit(&mut self, path: &str) {
        self.edited.insert(path.to_owned());
    }

    /// Drops what the edits may have changed.
    fn catch_up(&mut self, index: &Index) {
        let mut counted = locked(&self.counted);
        if self.index.replace(index.identity) != Some(index.identity) {
            counted.clear();
        }
        for file in self.edited.drain().filter_map(|path| index.find(&path)) {
            let source = index.source(file);
            let spelled: FxHashSet<&str> = words(&source.text).collect();
            counted.retain(|it, tally| {
                let may_be_counted =
                    it.kernel.is_some() || index.language(file).is_in(Family::Python);
                let is_named = may_be_counted && spelled.contains(Key::last_name(&it.key.name));
                !is_named && tally.places.iter().all(|(place, _)| *place != file)
            });
        }
    }
}

/// The lenses of the request's file. Only those are counted that are not `known`.
pub fn count(query: &mut Query, known: &mut Tallies) -> Vec<Lens> {
    let request = query.request;
    let Some(file) = query.file.clone() else { return Vec::new() };
    // Cython's functions are Python's own, and an MLIR file registers nothing.
    if file.language.is_none_or(|it| it == Language::Mlir || it.is_cython()) {
        return Vec::new();
    }
    let Some((index, id)) = query.indexed(&file) else { return Vec::new() };
    known.catch_up(index);
    let mut definitions = defined_in(index, &Sema::new(index), &file, id);
    definitions.retain(has_lens);

    // The overloads of an operator share a count.
    let mut seen: FxHashSet<Counted> = locked(&known.counted).keys().cloned().collect();
    let missing: Vec<&Site> =
        definitions.iter().filter(|it| seen.insert(Counted::of(it))).collect();
    map_with_sema(index, &missing, None, |sema, definition| {
        let tally = Arc::new(tally(index, sema, definition));
        locked(&known.counted).insert(Counted::of(definition), tally);
    });
    let tallies = locked(&known.counted);
    let tally_of = |site: &Site| &tallies[&Counted::of(site)];
    let is_listed =
        definitions.iter().map(|it| tally_of(it).places.len()).sum::<usize>() <= MOST_PLACES;
    let place = |&(file, span): &(FileId, Span)| {
        (index.tree().path(file), Range::new(&index.source(file), span, request.unit))
    };
    let lens = |site: Site| Lens {
        tally: tally_of(&site).clone(),
        places: if is_listed {
            tally_of(&site).places.iter().map(place).collect()
        } else {
            Vec::new()
        },
        definition: site_location(index, request, site),
    };
    definitions.into_iter().map(lens).collect()
}

fn tally(index: &Index, sema: &Sema, definition: &Site) -> Tally {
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
    Tally { title, places: uses.iter().map(|site| (site.file, site.span)).collect() }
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
