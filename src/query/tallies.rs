//! The counts behind one file's lenses. They outlast an edit, and a count that is interrupted goes on where it was.

use super::locations::arrange;
use super::sweep::map_with_sema;
use crate::catalog::Catalog;
use crate::index::{Index, IndexIdentity, locked};
use crate::model::{Certainty, FileId, Key, Kind, Role, Site};
use crate::sema::Sema;
use crate::sema::resolve::{KeyNumber, MentionSearch, Mentions, OtherName};
use crate::source::{Family, Span, counted, words};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::{Arc, Mutex};

#[derive(PartialEq)]
pub struct Tally {
    pub title: String,
    /// All that the title counts.
    pub(super) places: Vec<(FileId, Span)>,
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

/// As little of a site as a count needs, since there may be hundreds of thousands.
struct PythonUse {
    file: FileId,
    span: Span,
    certainty: Certainty,
}

/// One search of Python for many keys, and how far it has come.
struct Count {
    search: MentionSearch,
    progress: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    /// The keys that no edit has touched since the search began, each with its uses so far.
    uses: FxHashMap<KeyNumber, Vec<PythonUse>>,
    /// The files of this round that are done, and the names that they have given.
    visited: FxHashSet<FileId>,
    other_names: Vec<OtherName>,
}

impl Progress {
    fn add(&mut self, file: FileId, found: Mentions) {
        for (key, Site { role, span, certainty, .. }) in found.sites {
            if let Some(uses) = self.uses.get_mut(&key).filter(|_| role == Role::Reference) {
                uses.push(PythonUse { file, span, certainty });
            }
        }
        self.other_names.extend(found.other_names);
        self.visited.insert(file);
    }
}

impl Count {
    fn new(index: &Index, keys: &[&Key]) -> Count {
        let spellings =
            map_with_sema(index, keys, None, |sema, key| sema.resolver.spellings_of(key));
        let uses = (0..keys.len()).map(|number| (number, Vec::new())).collect();
        Count {
            search: MentionSearch::new(index, spellings),
            progress: Mutex::new(Progress { uses, ..Progress::default() }),
        }
    }

    fn is_over(&self) -> bool {
        self.search.files().is_empty() || locked(&self.progress).uses.is_empty()
    }

    /// Visits the files that are left of this round, and starts the next.
    fn end_round(&mut self, index: &Index) {
        let mut files = self.search.files().to_vec();
        files.retain(|file| !locked(&self.progress).visited.contains(file));
        map_with_sema(index, &files, None, |sema, &file| {
            let found = sema.resolver.mentions_in(file, &self.search);
            locked(&self.progress).add(file, found);
        });
        let mut progress = locked(&self.progress);
        self.search.go_on(index, &progress.other_names);
        progress.visited.clear();
        progress.other_names.clear();
    }
}

/// What has been counted for one file.
#[derive(Default)]
pub struct Tallies {
    counted: Mutex<FxHashMap<Counted, Arc<Tally>>>,
    under_way: Option<Count>,
    /// The index whose numbers for files they have.
    index: Option<IndexIdentity>,
    /// The paths of the files that have been edited since.
    edited: FxHashSet<String>,
}

impl Tallies {
    pub fn note_edit(&mut self, path: &str) {
        self.edited.insert(path.to_owned());
    }

    /// The tally of each definition. Only those are counted that are not known.
    pub(super) fn of(&mut self, index: &Index, definitions: &[Site]) -> Vec<Arc<Tally>> {
        self.catch_up(index);
        self.finish_count(index);
        // The overloads of an operator share a count.
        let mut seen: FxHashSet<Counted> = locked(&self.counted).keys().cloned().collect();
        let missing = definitions.iter().filter(|it| seen.insert(Counted::of(it)));
        let (kernels, others): (Vec<&Site>, Vec<&Site>) =
            missing.partition(|it| it.key.kind == Kind::Kernel);

        map_with_sema(index, &kernels, None, |sema, kernel| {
            let tally = Arc::new(launches(index, sema, kernel));
            locked(&self.counted).insert(Counted::of(kernel), tally);
        });
        let keys = Vec::from_iter(others.iter().map(|it| &it.key));
        self.under_way = Some(Count::new(index, &keys));
        self.finish_count(index);
        let counted = locked(&self.counted);
        definitions.iter().map(|it| counted[&Counted::of(it)].clone()).collect()
    }

    fn finish_count(&mut self, index: &Index) {
        while let Some(count) = self.under_way.as_mut().filter(|count| !count.is_over()) {
            count.end_round(index);
        }
        let Some(Count { search, progress }) = self.under_way.take() else { return };
        for (number, uses) in locked(&progress).uses.drain() {
            let key = search.key(number);
            let tally = Arc::new(python_uses(index, key, &uses));
            locked(&self.counted).insert(Counted { key: key.clone(), kernel: None }, tally);
        }
    }

    /// Drops what the edits may have changed.
    fn catch_up(&mut self, index: &Index) {
        let mut counted = locked(&self.counted);
        if self.index.replace(index.identity) != Some(index.identity) {
            counted.clear();
            self.under_way = None;
        }
        for file in self.edited.drain().filter_map(|path| index.find(&path)) {
            let source = index.source(file);
            let spelled: FxHashSet<&str> = words(&source.text).collect();
            let is_named = |key: &Key| {
                let may_be_counted =
                    key.kind == Kind::Kernel || index.language(file).is_in(Family::Python);
                may_be_counted && spelled.contains(Key::last_name(&key.name))
            };
            counted.retain(|it, tally| {
                !is_named(&it.key) && tally.places.iter().all(|(place, _)| *place != file)
            });
            if let Some(Count { search, progress }) = &self.under_way {
                locked(progress).uses.retain(|number, uses| {
                    !is_named(search.key(*number)) && uses.iter().all(|it| it.file != file)
                });
            }
        }
    }
}

/// Keeps one site for each place, and no guess where there is better.
fn keep_distinct(sites: &mut Vec<Site>) {
    sites.sort_by_key(|site| (site.file, site.span, site.is_guess()));
    sites.dedup_by_key(|site| (site.file, site.span));
}

fn places(index: &Index, mut sites: Vec<Site>) -> Vec<(FileId, Span)> {
    arrange(index, &mut sites);
    sites.iter().map(|site| (site.file, site.span)).collect()
}

/// As in `2 launches, 1 other mention`.
fn launches(index: &Index, sema: &Sema, kernel: &Site) -> Tally {
    let mut mentions = sema.resolver.references(&kernel.key, Some(kernel));
    mentions.retain(|site| site.role == Role::Reference);
    keep_distinct(&mut mentions);
    let is_launch = |site: &&Site| index.facts(site.file).is_launch_at(site.span);
    let launches = mentions.iter().filter(is_launch).count();
    let mut title = counted(launches, "launch");
    if mentions.len() > launches {
        title += &format!(", {}", counted(mentions.len() - launches, "other mention"));
    }
    Tally { title, places: places(index, mentions) }
}

/// As in `3 Python uses, 1 more by name`.
fn python_uses(index: &Index, key: &Key, uses: &[PythonUse]) -> Tally {
    let site = |it: &PythonUse| {
        Site::new(key.clone(), Role::Reference, it.file, it.span).at_most(it.certainty)
    };
    let mut sites = Vec::from_iter(uses.iter().map(site));
    keep_distinct(&mut sites);
    let guesses = sites.iter().filter(|site| site.is_guess()).count();
    let mut title = counted(sites.len() - guesses, "Python use");
    if guesses > 0 {
        title += &format!(", {guesses} more by name");
    }
    Tally { title, places: places(index, sites) }
}
