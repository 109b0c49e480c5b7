//! The other C++ files, as one file sees them.

use super::entry::Lexed;
use super::macros::{MacroTable, Scan};
use super::reads::{self, Aggregate};
use super::store::{Index, Purpose};
use crate::model::{Expansion, FileId};
use crate::source::Language;
use crate::syntax::cpp::{self, HeaderMacro, Headers, Marks};
use crate::syntax::swig;
use crate::workspace::paths;
use rustc_hash::FxHashSet;
use std::cell::Cell;

pub struct FileHeaders<'a> {
    index: &'a Index,
    file: FileId,
    followed_includes: Cell<bool>,
    /// Only macros of included headers count.
    is_strict: bool,
}

impl Index {
    pub fn headers(&self, file: FileId) -> FileHeaders<'_> {
        FileHeaders { index: self, file, followed_includes: Cell::new(false), is_strict: false }
    }

    pub(super) fn macro_table(&self) -> &MacroTable {
        reads::note_shared(Aggregate::Directives);
        // Whoever reads one file of a partial index goes on to search the others.
        if self.purpose == Purpose::Search && self.macros.get().is_none() {
            self.prescan();
        }
        self.scanned_macros()
    }

    /// The table of macros, without a prescan.
    pub(super) fn scanned_macros(&self) -> &MacroTable {
        let scan =
            |file: FileId, text: &str| Some((file, Scan::of(text, self.project.rules()).defines));
        self.macros
            .get_or_init(|| MacroTable::new(self.each_text("macros", |f| self.is_header(f), scan)))
    }

    /// The files in `pending` and all that they include.
    pub(super) fn include_closure(&self, mut pending: Vec<FileId>) -> Vec<FileId> {
        let mut seen = FxHashSet::default();
        let mut all = Vec::new();
        while let Some(file) = pending.pop() {
            if seen.insert(file) {
                if self.is_header(file) {
                    reads::note_shared(Aggregate::Directives);
                } else {
                    reads::note_file(file, reads::TEXT);
                }
                let direct = || {
                    let source = self.text(file);
                    let mut written: Vec<&str> = cpp::scan_includes(&source.text).collect();
                    if self.language(file) == Language::Swig {
                        written.extend(swig::scan_includes(&source.text));
                    }
                    written
                        .into_iter()
                        .filter_map(|path| self.tree.find_include(file, path))
                        .collect()
                };
                pending.extend(self.entry(file).includes.get_or_init(direct));
                all.push(file);
            }
        }
        all
    }

    fn lexed(&self, file: FileId) -> &Lexed {
        reads::note_file(file, reads::TEXT);
        self.entry(file).lexed.get_or_init(|| {
            let source = self.text(file);
            let mut lexed = Box::<Lexed>::default();
            for define in cpp::definitions(&source.text) {
                let text = define.span.of(&source.text).to_owned();
                lexed
                    .entry(define.name.text.to_owned())
                    .or_default()
                    .push((define.span.start, text));
            }
            lexed
        })
    }

    /// Where a file has the name of one of its `#define`s.
    pub fn define_place(&self, reader: FileId, step: &Expansion) -> Option<(FileId, u32)> {
        let file = match &step.header {
            Some(header) => self.find(header)?,
            None => reader,
        };
        Some((file, self.lexed(file).get(&step.name)?.get(step.ordinal as usize)?.0))
    }
}

impl FileHeaders<'_> {
    /// For computing numbers, where a macro that merely has the right name would be a guess.
    pub fn strict(self) -> Self {
        FileHeaders { is_strict: true, ..self }
    }

    pub fn followed_includes(&self) -> bool {
        self.followed_includes.get()
    }

    /// Keeps the headers that the file includes or, if it includes none, the nearest.
    fn choose(&self, headers: &mut Vec<FileId>, includes: &[&str]) {
        let tree = &self.index.tree;
        self.followed_includes.set(true);
        let direct = includes.iter().filter_map(|written| tree.find_include(self.file, written));
        let included = self.index.include_closure(direct.collect());
        if self.is_strict || headers.iter().any(|header| included.contains(header)) {
            return headers.retain(|header| included.contains(header));
        }
        let directory = &tree.directory_of(self.file).path;
        let closeness =
            |header: &FileId| paths::closeness(directory, &tree.directory_of(*header).path);
        let best = headers.iter().map(closeness).max();
        headers.retain(|header| Some(closeness(header)) == best);
    }
}

impl Headers for FileHeaders<'_> {
    fn marks(&self, name: &str) -> Option<Marks> {
        self.index.macro_table().marks(name, self.index.project.rules())
    }

    fn macros(&self, name: &str, includes: &[&str]) -> Vec<HeaderMacro> {
        let index = self.index;
        let tree = &self.index.tree;
        let definers = index.macro_table().definers(name).iter().map(|(header, _)| *header);
        let mut headers: Vec<FileId> = definers.filter(|header| *header != self.file).collect();
        // A header's definitions stand together.
        headers.dedup();
        if headers.len() > 1 || (self.is_strict && !headers.is_empty()) {
            self.choose(&mut headers, includes);
        }
        headers.sort_unstable_by_key(|header| tree.order(*header));
        let mut found = Vec::new();
        for header in headers {
            let texts = index.lexed(header).get(name).into_iter().flatten();
            for ((_, text), ordinal) in texts.zip(0..) {
                found.push(HeaderMacro { header: tree.path(header), ordinal, text: text.clone() });
            }
        }
        found
    }

    fn include(&self, written: &str) -> Option<(String, String)> {
        if !Language::is_header(written) {
            return None;
        }
        let file = self.index.tree.find_include(self.file, written)?;
        Some((self.index.tree.path(file), self.index.text(file).text.clone()))
    }

    fn include_from(&self, includer: &str, written: &str) -> Option<(String, String)> {
        let tree = &self.index.tree;
        let file = tree.find_include(tree.find(includer).unwrap_or(self.file), written)?;
        Some((tree.path(file), self.index.text(file).text.clone()))
    }
}
