//! The seam between what facts mean and how they are found.

use crate::model::{BuildTarget, Facts, FileId, Kind, Needle, Rules, Term};
use crate::records::Declarations;
use crate::source::Language;
use crate::workspace::Tree;

/// Files that are read at a time, in a search that may end with the first.
const FILES_AT_ONCE: usize = 4;

pub type StatedTargets = Vec<(FileId, BuildTarget)>;

pub trait Catalog: Sync {
    fn tree(&self) -> &Tree;
    fn rules(&self) -> &Rules;
    fn facts(&self, file: FileId) -> &Facts;

    /// What all TableGen files declare. A class may compute any name, so no search can choose among
    /// them.
    fn declarations(&self) -> &Declarations;

    /// Those of one kind, and perhaps others.
    fn declarations_of(&self, kind: Kind) -> &Declarations;

    /// What the build files that are not Python build, each with its file. `evaluate` finds that out, once.
    fn stated_targets(&self, evaluate: fn(&dyn Catalog) -> StatedTargets) -> &StatedTargets;

    /// The files whose facts answer one of the needles, in the order of their paths.
    fn mentioning(&self, needles: &[Needle]) -> Vec<FileId>;

    /// At least the files that answer a needle, in the order of their numbers, and without reading
    /// any. It differs between catalogs, so it may only rule files out.
    fn may_mention(&self, needle: &Needle) -> Vec<FileId>;

    /// The same among a few Python files, which spares the search of all others.
    fn may_mention_among(&self, files: &[FileId], needle: &Needle) -> Vec<FileId>;

    /// Reads files in parallel, ahead of their use.
    fn read_all(&self, files: &[FileId]);

    /// Announces needles, so that one search can serve them all.
    fn expect(&self, needles: &[Needle]);

    /// Announces so many needles that reading every file takes less than searching for them.
    fn expect_everything(&self);

    /// Whether a file is a test, by its name or its directory.
    fn is_test(&self, file: FileId) -> bool;

    /// Whether needles cost a search. That may decide the order of questions, but no answer.
    fn has_to_search(&self) -> bool;

    /// Whether this needle costs no search, or none any more.
    fn is_at_hand(&self, needle: &Needle) -> bool;

    /// Says that a row has been read of a table which was made from this catalog.
    fn note_row(&self, term: Term);

    /// Warns that a limit kept a part of a file from being understood. `reason` follows its path.
    fn note_limit(&self, file: FileId, reason: &str);

    /// The files that a C++ file includes, directly or not.
    fn included(&self, file: FileId) -> Vec<FileId>;
}

impl<'a> dyn Catalog + 'a {
    pub fn language(&self, file: FileId) -> Language {
        self.tree().file(file).language
    }

    pub fn file_name(&self, file: FileId) -> &str {
        &self.tree().file(file).name
    }

    /// The facts of each file that answers a needle.
    pub fn search(&'a self, needle: Needle) -> impl Iterator<Item = (FileId, &'a Facts)> {
        self.mentioning(&[needle]).into_iter().map(move |file| (file, self.facts(file)))
    }

    /// At least the files that answer one of some needles, without reading any.
    pub fn candidates(&self, needles: &[Needle]) -> Vec<FileId> {
        self.expect(needles);
        let mut files: Vec<FileId> = needles.iter().flat_map(|it| self.may_mention(it)).collect();
        files.sort_unstable();
        files.dedup();
        files
    }

    /// The facts of some files, read a few at a time.
    pub fn read_lazily(&'a self, files: Vec<FileId>) -> impl Iterator<Item = (FileId, &'a Facts)> {
        (0..files.len()).map(move |number| {
            if number % FILES_AT_ONCE == 0 {
                self.read_all(&files[number..files.len().min(number + FILES_AT_ONCE)]);
            }
            (files[number], self.facts(files[number]))
        })
    }
}
