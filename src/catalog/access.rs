//! The seam between what facts mean and how they are found.

use crate::model::{Facts, FileId, Kind, Needle, Rules, Term};
use crate::records::Declarations;
use crate::workspace::Tree;

pub trait Catalog: Sync {
    fn tree(&self) -> &Tree;
    fn rules(&self) -> &Rules;
    fn facts(&self, file: FileId) -> &Facts;

    /// What all TableGen files declare. A class may compute any name, so no search can choose among
    /// them.
    fn declarations(&self) -> &Declarations;

    /// Those of one kind, and perhaps others.
    fn declarations_of(&self, kind: Kind) -> &Declarations;

    /// The files whose facts answer one of the needles, in the order of their paths.
    fn mentioning(&self, needles: &[Needle]) -> Vec<FileId>;

    /// At least the files that answer a needle, in the order of their numbers, and without reading
    /// any. It differs between catalogs, so it may only rule files out.
    fn may_mention(&self, needle: &Needle) -> Vec<FileId>;

    /// Reads files in parallel, ahead of their use.
    fn read_all(&self, files: &[FileId]);

    /// Announces needles, so that one search can serve them all.
    fn expect(&self, needles: &[Needle]);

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
