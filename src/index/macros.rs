//! The macros of all headers.
//!
//! With no build there is no include path, and following includes would read most headers anyway.
//! So a macro is found by its name, and includes only choose among several headers that define it.

use super::Index;
use crate::dialect::cpp::is_trigger;
use crate::model::{FileId, Rules};
use crate::source::{Language, contains_word, is_macro_like};
use crate::syntax::cpp::{self, HeaderMacro, Headers, Marks};
use crate::workspace::paths;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::Cell;
use std::sync::OnceLock;

/// What looks like one header's `#define`s, each from its name on.
pub type Scanned = (FileId, Vec<String>);

pub fn scan(file: FileId, text: &[u8]) -> Scanned {
    let squeezed = |(_, line)| {
        let text = String::from_utf8_lossy(line);
        // Half of a long macro is the padding before its backslashes.
        let mut lines: String = text
            .split('\n')
            .flat_map(|line| [line.trim().strip_suffix('\\').unwrap_or(line).trim(), "\n"])
            .collect();
        lines.pop();
        lines.shrink_to_fit();
        lines
    };
    (file, cpp::scan_defines(text).map(squeezed).collect())
}

#[derive(Default)]
struct Named {
    /// They may stand in comments or dead code.
    scanned: Vec<(FileId, String)>,
    marks: OnceLock<Marks>,
}

/// The offset and text of each of a file's live `#define`s, by name.
pub type Lexed = FxHashMap<String, Vec<(u32, String)>>;

#[derive(Default)]
pub struct MacroTable {
    by_name: FxHashMap<String, Named>,
}

impl MacroTable {
    pub fn new(headers: Vec<Scanned>) -> MacroTable {
        let mut table = MacroTable::default();
        for (file, defines) in headers {
            for text in defines {
                let name = crate::source::word_around(text.as_bytes(), 0).of(&text).to_owned();
                table.by_name.entry(name).or_default().scanned.push((file, text));
            }
        }
        table
    }

    /// Each header that defines `name`, with the definition's text.
    pub fn definers(&self, name: &str) -> &[(FileId, String)] {
        self.by_name.get(name).map_or(&[], |named| &named.scanned)
    }

    pub fn all(&self) -> impl Iterator<Item = (&str, FileId, &str)> {
        self.by_name.iter().flat_map(|(name, named)| {
            named.scanned.iter().map(move |(file, text)| (name.as_str(), *file, text.as_str()))
        })
    }

    pub fn marks(&self, name: &str, rules: &Rules) -> Option<Marks> {
        let (name, named) = self.by_name.get_key_value(name)?;
        let texts = |name: &str| {
            if is_macro_like(name) { self.definers(name) } else { &[] }
                .iter()
                .map(|(_, text)| text.as_str())
        };
        let own = |word: &str, next: &str| {
            if is_trigger(rules, word, next) {
                Marks::TRIGGER
            } else {
                Marks::of_qualifier(word, next)
            }
        };
        Some(*named.marks.get_or_init(|| cpp::reach(name, texts, own)))
    }

    /// `names`, and the macros that use one of them, directly or not.
    pub fn with_users(&self, names: impl IntoIterator<Item = String>) -> Vec<String> {
        let mut seen: FxHashSet<String> = names.into_iter().collect();
        let mut level: Vec<String> = seen.iter().cloned().collect();
        while !level.is_empty() {
            let uses = |text: &str| match &level[..] {
                few if few.len() < 8 => few.iter().any(|name| {
                    text.contains(name.as_str()) && contains_word(text.as_bytes(), name)
                }),
                _ => cpp::words(text).any(|(word, _)| seen.contains(word)),
            };
            level = self
                .all()
                .filter(|(name, _, text)| !seen.contains(*name) && uses(text))
                .map(|(name, ..)| name.to_owned())
                .collect();
            seen.extend(level.iter().cloned());
        }
        seen.into_iter().collect()
    }
}

/// The other files, as one file sees them.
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
        self.macros.get_or_init(|| {
            let is_header = |file: FileId| Language::is_header(&self.tree.file(file).name);
            MacroTable::new(self.each_text(&is_header, |_, file, text| Some(scan(file, text))))
        })
    }

    fn lexed(&self, file: FileId) -> &Lexed {
        self.entry(file).lexed.get_or_init(|| {
            let (source, mut lexed) = (self.text(file), Box::<Lexed>::default());
            for define in cpp::definitions(&source.text) {
                lexed
                    .entry(define.name.text.to_owned())
                    .or_default()
                    .push((define.span.start, define.span.of(&source.text).to_owned()));
            }
            lexed
        })
    }

    /// Where a file has the name of one of its `#define`s.
    pub fn define_offset(&self, file: FileId, name: &str, ordinal: u32) -> Option<u32> {
        Some(self.lexed(file).get(name)?.get(ordinal as usize)?.0)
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
}

impl Headers for FileHeaders<'_> {
    fn marks(&self, name: &str) -> Option<Marks> {
        self.index.macro_table().marks(name, self.index.project.rules())
    }

    fn macros(&self, name: &str, includes: &[&str]) -> Vec<HeaderMacro> {
        let (index, tree) = (self.index, &self.index.tree);
        let mut headers: Vec<FileId> = index
            .macro_table()
            .definers(name)
            .iter()
            .map(|(header, _)| *header)
            .filter(|header| *header != self.file)
            .collect();
        headers.sort_unstable_by_key(|header| tree.order(*header));
        headers.dedup();
        if headers.len() > usize::from(!self.is_strict) {
            self.followed_includes.set(true);
            let included = index.include_closure(
                includes
                    .iter()
                    .filter_map(|written| tree.find_include(self.file, written))
                    .collect(),
            );
            let rank = |header: &FileId| match included.contains(header) {
                true => usize::MAX,
                false => paths::closeness(
                    &tree.directory_of(self.file).path,
                    &tree.directory_of(*header).path,
                ),
            };
            let best =
                if self.is_strict { Some(usize::MAX) } else { headers.iter().map(rank).max() };
            headers.retain(|header| Some(rank(header)) == best);
        }
        let in_header = |header: FileId| {
            let texts = index.lexed(header).get(name).cloned().unwrap_or_default();
            texts.into_iter().zip(0..).map(move |((_, text), ordinal)| HeaderMacro {
                header: tree.path(header),
                ordinal,
                text,
            })
        };
        headers.into_iter().flat_map(in_header).collect()
    }

    fn include(&self, written: &str) -> Option<(String, String)> {
        let file = self
            .index
            .tree
            .find_include(self.file, written)
            .filter(|_| Language::is_header(written))?;
        Some((self.index.tree.path(file), self.index.text(file).text.clone()))
    }
}
