//! The index as the semantic layer sees it.

use super::postings::Postings;
use super::reads::{self, Aggregate};
use super::spelled::spells;
use super::store::Index;
use super::threads::locked;
use crate::catalog::{Catalog, StatedTargets};
use crate::model::{Facts, FileId, Kind, Needle, Rules, Tag, Term};
use crate::records::{Declarations, RecordFiles};
use crate::source::{Family, limits};
use crate::workspace::Tree;

impl Index {
    /// Every file that has records.
    pub fn library(&self) -> RecordFiles<'_> {
        let is_wanted = |file: &FileId| self.language(*file).is_in(Family::Records);
        let mut files: Vec<FileId> = self.tree.live().filter(is_wanted).collect();
        files.sort_unstable_by_key(|file| self.tree.order(*file));
        self.read_files(&files);
        RecordFiles::new(
            &self.tree,
            files.into_iter().map(|file| (file, &self.facts_of(file).records)),
        )
    }

    fn warn_if_partial<'d>(&self, declarations: &'d Declarations) -> &'d Declarations {
        reads::note_shared(Aggregate::Records);
        if declarations.is_partial {
            let limit = limits::RECORD_STEPS;
            let warning = format!("the TableGen files take more than the limit of {limit} steps");
            self.warn(None, warning);
        }
        declarations
    }

    fn postings_for(&self, needle: &Needle) -> Option<&Postings> {
        if self.postings.is_some() {
            return self.postings.as_ref();
        }
        let family = needle.tag.family();
        match family {
            Family::Native | Family::Build => {
                if self.native.get().is_none() && self.is_searched_enough(family) {
                    self.native_files();
                }
                self.native.get()
            }
            Family::Python => {
                if self.evaluated.get().is_none() && self.is_searched_enough(family) {
                    self.read_python();
                }
                self.evaluated.get()
            }
            Family::Records | Family::Jvm => None,
        }
    }

    /// The files that have a needle's term, unless no postings can say.
    fn posted_files(&self, needle: &Needle) -> Option<Vec<FileId>> {
        let postings = self.postings_for(needle)?;
        let mut files = postings.find(needle.term())?;
        reads::note_term(needle.term(), || reads::hash_of(&files));
        files.retain(|file| self.tree.file(*file).is_live());
        tracing::trace!(%needle, files = files.len(), "posted");
        Some(files)
    }

    /// The files that postings have no facts of, but that a search would find. Reading one gives a warning.
    fn refused_for(&self, needle: &Needle) -> Vec<FileId> {
        let may_answer = |file: &FileId| {
            let is_noted = || locked(&self.skipped).contains_key(&Some(*file));
            needle.tag.is_in(self.language(*file)) && !is_noted() && {
                let source = self.source(*file);
                source.text.is_empty() || spells(needle, &source.text, self.rules())
            }
        };
        let refused = self.postings_for(needle).map_or(&[][..], |postings| &postings.refused);
        refused.iter().copied().filter(may_answer).collect()
    }

    /// The native files that a limit or an error has kept from being read whole.
    pub fn refused_files(&self) -> Vec<FileId> {
        let mut files = self.native_files();
        files.retain(|file| self.entry(*file).version.get().is_some_and(|it| it.is_refused));
        files
    }

    fn searched_files(&self, needle: &Needle) -> Vec<FileId> {
        self.search_new(&[needle]);
        locked(&self.searched).get(needle).cloned().unwrap_or_default()
    }
}

impl Catalog for Index {
    fn tree(&self) -> &Tree {
        &self.tree
    }

    fn rules(&self) -> &Rules {
        self.project.rules()
    }

    fn facts(&self, file: FileId) -> &Facts {
        self.give_way();
        self.facts_of(file)
    }

    fn declarations(&self) -> &Declarations {
        self.warn_if_partial(self.records.get_or_init(|| self.library().declarations()))
    }

    fn declarations_of(&self, kind: Kind) -> &Declarations {
        if kind == Kind::Pass && self.records.get().is_none() {
            self.warn_if_partial(self.pass_records.get_or_init(|| self.library().passes()))
        } else {
            self.declarations()
        }
    }

    fn stated_targets(&self, evaluate: fn(&dyn Catalog) -> StatedTargets) -> &StatedTargets {
        // Whoever asks later has read these files too.
        self.mentioning(&[Tag::Target.of("")]);
        let (targets, warnings) = self.targets.get_or_init(|| {
            let targets = evaluate(self);
            let is_of_build = |file: &Option<FileId>| {
                file.is_some_and(|it| self.language(it).is_in(Family::Build))
            };
            let mut warnings = locked(&self.skipped).clone();
            warnings.retain(|file, _| is_of_build(file));
            (targets, warnings)
        });
        for (file, texts) in warnings {
            texts.iter().for_each(|text| self.warn(*file, text.clone()));
        }
        targets
    }

    fn mentioning(&self, needles: &[Needle]) -> Vec<FileId> {
        let mut files = Vec::new();
        let mut unposted = Vec::new();
        for needle in needles {
            match self.posted_files(needle) {
                Some(posted) => {
                    files.extend(posted);
                    self.read_files(&self.refused_for(needle));
                }
                None => unposted.push(needle),
            }
        }
        self.read_files(&files);
        if !unposted.is_empty() {
            self.search_new(&unposted);
            let mut candidates: Vec<FileId> =
                unposted.iter().flat_map(|n| self.searched_files(n)).collect();
            candidates.sort_unstable();
            candidates.dedup();
            files.extend(self.read_answering(candidates, &unposted));
        }
        files.sort_unstable_by_key(|file| self.tree.order(*file));
        files.dedup();
        files
    }

    fn may_mention(&self, needle: &Needle) -> Vec<FileId> {
        let mut files = match self.posted_files(needle) {
            Some(posted) => [posted, self.refused_for(needle)].concat(),
            None => self.searched_files(needle),
        };
        files.sort_unstable();
        files.dedup();
        files
    }

    fn may_mention_among(&self, files: &[FileId], needle: &Needle) -> Vec<FileId> {
        let mut found = files.to_vec();
        if self.is_at_hand(needle) {
            let all = self.may_mention(needle);
            found.retain(|file| all.binary_search(file).is_ok());
        } else {
            found.retain(|file| spells(needle, &self.source(*file).text, self.rules()));
        }
        found
    }

    fn read_all(&self, files: &[FileId]) {
        self.read_files(files);
    }

    fn expect(&self, needles: &[Needle]) {
        let unposted: Vec<&Needle> =
            needles.iter().filter(|needle| self.postings_for(needle).is_none()).collect();
        if !unposted.is_empty() {
            self.search_new(&unposted);
        }
    }

    fn expect_everything(&self) {
        self.native_files();
        self.read_python();
    }

    fn is_test(&self, file: FileId) -> bool {
        let name = &self.tree.file(file).name;
        let stem = name.split('.').next().unwrap_or(name);
        stem.starts_with("test_")
            || stem.ends_with("_test")
            || self.project.workspace.is_test(self.tree.directory_of(file))
    }

    fn has_to_search(&self) -> bool {
        !self.is_complete()
    }

    fn note_row(&self, term: Term) {
        reads::note_term(term, u32::default);
    }

    fn is_at_hand(&self, needle: &Needle) -> bool {
        self.postings_for(needle).is_some() || locked(&self.searched).contains_key(needle)
    }

    fn note_limit(&self, file: FileId, reason: &str) {
        self.skip(file, reason);
    }

    fn included(&self, file: FileId) -> Vec<FileId> {
        if self.language(file).has_cpp_code() {
            self.include_closure(vec![file])
        } else {
            Vec::new()
        }
    }
}
