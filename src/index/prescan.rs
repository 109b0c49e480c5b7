//! One pass over all C++ files.
//!
//! The headers go first, for their macros. Those tell which calls in the other files matter.

use super::bloom::BloomFilter;
use super::macros::{MacroTable, Scan, ScannedDefine};
use super::prescanned::{Prescan, Prescanned};
use super::probes::{Probe, each_probe};
use super::sources::{CalleeFilter, Sources};
use super::store::Index;
use super::turns::map_all;
use crate::dialect::cpp::{identifier_callees, may_join_names};
use crate::model::FileId;
use crate::source::{Language, contains_word};
use rustc_hash::FxHashSet;

/// One file, as the pass saw it.
struct Scanning {
    kept: Prescanned,
    scan: Scan,
    passed_over: Vec<Probe>,
    has_expanded_macro: bool,
}

/// What a file reaches, once the macros of all headers are known.
struct Reached {
    /// The included files that the expander may read in place.
    lists: Vec<(FileId, BloomFilter)>,
    /// The words by which it and those name a macro.
    capitals: Vec<Probe>,
}

fn distinct(mut words: Vec<Probe>) -> Vec<Probe> {
    words.dedup();
    words.sort_unstable();
    words.dedup();
    words.to_vec()
}

impl Scanning {
    fn new(file: FileId, text: &str, callees: &CalleeFilter) -> Scanning {
        let scan = Scan::of(text, callees.rules);
        let sources = Sources::of(text, &scan.defines, callees);
        let kept = Prescanned {
            file,
            filter: BloomFilter::new(&sources.words),
            capitals: distinct(sources.capitals),
            lists: Vec::new(),
            pastes: scan.defines.iter().flat_map(|define| define.pastes.clone()).collect(),
            joins_names: may_join_names(text),
        };
        let passed_over = distinct(sources.passed_over);
        let has_expanded_macro = sources.has_expanded_macro;
        Scanning { kept, scan, passed_over, has_expanded_macro }
    }

    /// Its macros. It keeps them too, if an included list may call them.
    fn defines_for_table(&mut self) -> Vec<ScannedDefine> {
        let Scan { defines, includes } = &mut self.scan;
        if includes.is_empty() { std::mem::take(defines) } else { defines.clone() }
    }

    /// Whether a header was seen otherwise than it would be now that the `expanded` macros are known.
    fn is_outdated(&self, expanded: &FxHashSet<Probe>) -> bool {
        let may_differ = !self.passed_over.is_empty() || !self.scan.includes.is_empty();
        let mut named = self.passed_over.iter().chain(&self.kept.capitals);
        may_differ && named.any(|word| expanded.contains(word))
    }
}

impl Index {
    /// Opens every C++ file once. That fills the table of macros too.
    pub(super) fn prescan(&self) -> &Prescan {
        self.prescan_with(|_, _| ())
    }

    /// As [`Index::prescan`]. If this is what opens the files, `also` sees each text.
    pub(super) fn prescan_with(&self, also: impl Fn(FileId, &str) + Sync) -> &Prescan {
        self.prescan.get_or_init(|| {
            let _span = tracing::info_span!("prescan").entered();
            let rules = self.project.rules();
            let named = &identifier_callees(rules);
            let none = &FxHashSet::default();
            let is_cpp = |file| self.language(file) == Language::Cpp;
            let see_header = |file, text: &str| {
                also(file, text);
                Some(Scanning::new(file, text, &CalleeFilter { rules, named, expanded: none }))
            };
            let mut all =
                self.each_wording("headers", |f| is_cpp(f) && self.is_header(f), see_header);
            let macros = self.macros.get_or_init(|| {
                MacroTable::new(all.iter_mut().map(|it| (it.kept.file, it.defines_for_table())))
            });

            let callees = CalleeFilter { rules, named, expanded: macros.expanded() };
            let outdated = all.extract_if(.., |header| header.is_outdated(callees.expanded));
            let again: FxHashSet<FileId> = outdated.map(|header| header.kept.file).collect();
            let see = |file, text: &str| {
                if !again.contains(&file) {
                    also(file, text);
                }
                Some(Scanning::new(file, text, &callees))
            };
            let is_left = |file| is_cpp(file) && (!self.is_header(file) || again.contains(&file));
            tracing::debug!(headers = again.len(), "again");
            all.extend(self.each_wording("prescan", is_left, see));
            let reached = map_all(&all, |seen| self.reached_by(seen, macros));
            let join = |(seen, Reached { lists, capitals }): (Scanning, _)| Prescanned {
                lists,
                capitals,
                ..seen.kept
            };
            Prescan::new(all.into_iter().zip(reached).map(join).collect())
        })
    }

    fn reached_by(&self, seen: &Scanning, macros: &MacroTable) -> Reached {
        let Scan { defines, includes } = &seen.scan;
        let mut callees = FxHashSet::default();
        if seen.has_expanded_macro && !includes.is_empty() {
            callees = macros.expanded_among(defines, self.project.rules());
        }
        let mut lists = Vec::new();
        let mut capitals = seen.kept.capitals.clone();
        for path in includes.iter().filter(|_| !callees.is_empty()) {
            let Some(file) = self.tree.find_include(seen.kept.file, path) else { continue };
            let source = self.text(file);
            if callees.iter().any(|name| contains_word(source.text.as_bytes(), name)) {
                let mut words = Vec::new();
                each_probe(&source.text, |word| words.push(word));
                lists.push((file, BloomFilter::new(&words)));
                capitals.extend(distinct(words));
            }
        }
        capitals.retain(|word| macros.spelled_by(*word).next().is_some());
        Reached { lists, capitals }
    }
}
