//! Finding a needle's files by their text, in one pass over the tree for all needles at hand.

use super::macros::{self, MacroTable};
use super::patterns::{Hit, Pattern};
use super::{Index, locked};
use crate::dialect::cpp::is_trigger;
use crate::model::{FileId, Needle};
use crate::source::{self, Language, contains_word, is_macro_like};
use crate::syntax::cpp::Marks;
use crate::workspace::platform::OpenDirectory;
use crate::workspace::{Literals, Unreadable};
use grep_searcher::Searcher;
use rayon::prelude::*;
use std::cell::RefCell;
use std::sync::Mutex;
use std::sync::atomic::Ordering;

const LANGUAGES: [Language; 6] = [
    Language::Cpp,
    Language::Python,
    Language::Rust,
    Language::Yaml,
    Language::Mlir,
    Language::TableGen,
];

thread_local! {
    /// One buffer and one searcher for each thread, so that a pass allocates nothing for a file.
    static TOOLS: RefCell<(Vec<u8>, Searcher)> = RefCell::new((Vec::new(), Literals::searcher()));
}

/// The patterns that apply to one language, by their numbers, and the literals of them all.
struct Group(Vec<usize>, Literals);

impl Group {
    fn new(patterns: &[Pattern], needles: &[Needle], language: Language) -> Option<Group> {
        let numbers: Vec<usize> = (0..needles.len())
            .filter(|&number| needles[number].languages().has(language))
            .collect();
        let mut literals: Vec<String> =
            numbers.iter().flat_map(|&number| patterns[number].literals(language)).collect();
        literals.retain(|literal| !literal.is_empty() && !literal.contains('\n'));
        literals.sort_unstable();
        literals.dedup();
        (!literals.is_empty()).then(|| Group(numbers, Literals::new(&literals)))
    }

    fn hits(
        &self,
        patterns: &[Pattern],
        searcher: &mut Searcher,
        language: Language,
        text: &[u8],
    ) -> Vec<(usize, Hit)> {
        let (mut hits, mut open) = (Vec::new(), self.0.clone());
        self.1.each(searcher, text, |at| {
            open.retain(|&number| {
                let Some(hit) = patterns[number].test(language, text, at) else { return true };
                // So many different calls are cheaper to read than to tell apart.
                let hit = if hits.len() > 64 { Hit::Sure } else { hit };
                let stays_open = hit != Hit::Sure;
                hits.extend(Some((number, hit)).filter(|hit| !hits.contains(hit)));
                stays_open
            });
            !open.is_empty()
        });
        hits
    }
}

fn is_stringifier(define: &str) -> bool {
    define.replace("##", "").contains('#') && !define.contains(['{', ';', '<'])
}

/// Whether a macro hands its other arguments to one that it is given, as an X-macro does.
fn calls_a_parameter(define: &str) -> bool {
    let Some((head, body)) = define.split_once(')') else { return false };
    crate::syntax::cpp::words(body)
        .any(|(word, next)| next == "(" && contains_word(head.as_bytes(), word))
}

impl Index {
    /// Gives `visit` the bytes of each wanted file, in parallel, and collects what it returns.
    pub(super) fn each_text<T: Send>(
        &self,
        wanted: &(impl Fn(FileId) -> bool + Sync),
        visit: impl Fn(&mut Searcher, FileId, &[u8]) -> Option<T> + Sync,
    ) -> Vec<T> {
        let in_directory = |directory: &crate::workspace::Directory| {
            let mut files = directory
                .files
                .iter()
                .copied()
                .filter(|file| self.tree.file(*file).is_live() && wanted(*file))
                .peekable();
            let open = files.peek().and_then(|_| OpenDirectory::new(&directory.path).ok());
            TOOLS.with_borrow_mut(|(buffer, searcher)| {
                let found = files
                    .filter_map(|file| {
                        self.with_bytes(file, open.as_ref(), buffer, |text| {
                            visit(searcher, file, text)
                        })
                    })
                    .collect::<Vec<T>>();
                if buffer.len() > 4 << 20 {
                    *buffer = Vec::new();
                }
                found
            })
        };
        // A worker that waited for others could be handed a job that waits for its own result.
        match rayon::current_thread_index() {
            Some(_) => self.tree.directories.iter().flat_map(in_directory).collect(),
            None => self
                .tree
                .directories
                .par_iter()
                .with_max_len(4)
                .flat_map_iter(in_directory)
                .collect(),
        }
    }

    fn with_bytes<T>(
        &self,
        file: FileId,
        directory: Option<&OpenDirectory>,
        buffer: &mut Vec<u8>,
        visit: impl FnOnce(&[u8]) -> Option<T>,
    ) -> Option<T> {
        if let Some(source) = self.buffers.get(&file) {
            return visit(source.text.as_bytes());
        }
        let entry = self.tree.file(file);
        let opened = directory?.open(&entry.name).map_err(Unreadable::Io);
        match opened
            .and_then(|opened| Unreadable::read_into(opened, entry.language.size_limit(), buffer))
        {
            Ok(bytes) if self.needs_decoding(bytes) => {
                visit(source::decode(bytes.to_vec()).as_bytes())
            }
            Ok(bytes) => visit(bytes),
            Err(error) => {
                if !error.is_missing() {
                    self.skip(file, &error.reason());
                }
                None
            }
        }
    }

    /// ASCII is the same in UTF-8 and Latin-1, so the check for Latin-1 waits for a needle that is not.
    fn needs_decoding(&self, bytes: &[u8]) -> bool {
        let ends_lines_with_cr = bytes.iter().take(256).find(|byte| matches!(byte, b'\r' | b'\n'))
            == Some(&b'\r')
            && !bytes.contains(&b'\n');
        source::is_utf16(bytes)
            || ends_lines_with_cr
            || (self.seeks_accents.load(Ordering::Relaxed) && std::str::from_utf8(bytes).is_err())
    }

    /// Searches for those needles that have not been searched for yet.
    pub(super) fn search_new(&self, needles: &[Needle]) {
        let mut new: Vec<Needle> = Vec::new();
        for needle in needles {
            if !locked(&self.searched).contains_key(needle) && !new.contains(needle) {
                new.push(needle.clone());
            }
        }
        if !new.is_empty() {
            let found = self.search(&new, None);
            locked(&self.searched).extend(new.into_iter().zip(found));
        }
    }

    /// The files for each needle, among all or `only` some.
    pub(super) fn search(&self, needles: &[Needle], only: Option<&[FileId]>) -> Vec<Vec<FileId>> {
        let patterns: Vec<Pattern> =
            needles.iter().map(|needle| Pattern::new(needle, self.project.rules())).collect();
        self.seeks_accents
            .fetch_or(needles.iter().any(|needle| !needle.text().is_ascii()), Ordering::Relaxed);
        let is_present =
            |language: Language| self.tree.files.iter().any(|file| file.language == language);
        let groups = LANGUAGES.map(|language| {
            is_present(language).then(|| Group::new(&patterns, needles, language)).flatten()
        });
        let cpp = groups[Language::Cpp as usize].as_ref();
        // The first pass over the headers fills the table of macros on its way.
        let scanned = (only.is_none() && cpp.is_some() && self.macros.get().is_none())
            .then(|| Mutex::new(Vec::new()));
        let wanted = |file: FileId| {
            groups[self.tree.file(file).language as usize].is_some()
                && only.is_none_or(|only| only.contains(&file))
        };
        let hits = self.each_text(&wanted, |searcher, file, text| {
            let entry = self.tree.file(file);
            if let Some(scanned) = scanned.as_ref().filter(|_| Language::is_header(&entry.name)) {
                let defines = macros::scan(file, text);
                locked(scanned).push(defines);
            }
            let mut hits = groups[entry.language as usize].as_ref()?.hits(
                &patterns,
                searcher,
                entry.language,
                text,
            );
            hits.retain_mut(|(_, hit)| self.weigh(hit, text));
            (!hits.is_empty()).then(|| (file, hits, memchr::memchr(b'{', text).is_none()))
        });
        if let Some(scanned) = scanned {
            self.macros.get_or_init(|| MacroTable::new(std::mem::take(&mut *locked(&scanned))));
        }
        self.passes.fetch_add(usize::from(only.is_none()), Ordering::Relaxed);
        let mut found = vec![Vec::new(); needles.len()];
        let mut further = Vec::new();
        for (file, hits, has_no_code) in &hits {
            let is_header = only.is_none() && Language::is_header(&self.tree.file(*file).name);
            for (number, hit) in hits {
                // In an X-macro list, it is the includer that says what the call makes.
                if let Hit::Argument(callee) = hit
                    && is_header
                    && (*has_no_code || self.macro_table().definers(callee).is_empty())
                {
                    further.push((*number, Needle::List(callee.clone())));
                }
                match hit {
                    Hit::Argument(callee) if only.is_none() && !self.makes_names(callee) => {}
                    Hit::Argument(callee) if is_header => {
                        found[*number].extend(
                            self.macro_table()
                                .definers(callee)
                                .iter()
                                .map(|(definer, _)| *definer)
                                .chain([*file]),
                        );
                    }
                    _ => found[*number].push(*file),
                }
            }
        }
        if let Some(cpp) = cpp.filter(|_| only.is_none()) {
            further.extend(self.carriers(
                cpp,
                &patterns,
                needles,
                &hits.iter().map(|(file, ..)| *file).collect::<Vec<_>>(),
            ));
        }
        self.search_new(&further.iter().map(|(_, needle)| needle.clone()).collect::<Vec<_>>());
        let searched = locked(&self.searched);
        further.iter().for_each(|(number, needle)| {
            found[*number].extend(searched.get(needle).into_iter().flatten())
        });
        found
    }

    /// Settles what the file alone can settle about an argument, and tells whether to keep the hit.
    fn weigh(&self, hit: &mut Hit, text: &[u8]) -> bool {
        let Hit::Argument(callee) = hit else { return true };
        let defines = || memchr::memmem::find_iter(text, "define").map(|at| &text[at + 6..]);
        let names_it = |rest: &[u8]| {
            let head = rest.split(|byte| matches!(byte, b')' | b'\n')).next().unwrap_or(rest);
            contains_word(head, callee)
        };
        if !callee.is_empty()
            && (is_trigger(self.project.rules(), callee, "(") || defines().any(names_it))
        {
            *hit = Hit::Sure;
            return true;
        }
        is_macro_like(callee)
    }

    fn makes_names(&self, name: &str) -> bool {
        let table = self.macro_table();
        table.marks(name, self.project.rules()).is_some_and(|marks| marks.has(Marks::TRIGGER))
            || table
                .definers(name)
                .iter()
                .any(|(_, text)| is_stringifier(text) || calls_a_parameter(text))
    }

    /// The macros that carry a piece of a name from a header into other files, as needles for their callers.
    fn carriers(
        &self,
        group: &Group,
        patterns: &[Pattern],
        needles: &[Needle],
        headers: &[FileId],
    ) -> Vec<(usize, Needle)> {
        let (table, mut searcher, mut carriers) =
            (self.macro_table(), Literals::searcher(), Vec::new());
        for (name, _, text) in table.all().filter(|(_, file, _)| headers.contains(file)) {
            for (number, hit) in group.hits(patterns, &mut searcher, Language::Cpp, text.as_bytes())
            {
                let head = text.split(')').next().unwrap_or(text);
                let carries = match &hit {
                    Hit::Sure => {
                        self.makes_names(name)
                            || (text.contains('"') && !text.contains(['{', ';', '<']))
                    }
                    Hit::Argument(callee) => {
                        callee != name
                            && (is_trigger(self.project.rules(), callee, "(")
                                || self.makes_names(callee)
                                || contains_word(head.as_bytes(), callee)
                                    && text[name.len()..].starts_with('('))
                    }
                };
                carriers.extend(Some((number, name.to_owned())).filter(|_| {
                    carries && matches!(needles[number], Needle::Fact(_) | Needle::Class(_))
                }));
            }
        }
        let callers = |number: usize| {
            let names = table.with_users(
                carriers.iter().filter(|(other, _)| *other == number).map(|(_, name)| name.clone()),
            );
            names.into_iter().map(move |name| (number, Needle::Symbol(name)))
        };
        (0..needles.len()).flat_map(callers).collect()
    }
}
