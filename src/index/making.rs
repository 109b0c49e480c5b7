//! The C++ files whose strings and macros could make a name that their code does not spell.
//!
//! The prescan's filters rule out most files. The others are opened again, for their [`Vocabulary`].

use super::pieces::Pieces;
use super::prescanned::FileSet;
use super::probes::Probe;
use super::store::Index;
use super::turns::map_all;
use super::vocabulary::Vocabulary;
use crate::dialect::cpp::{ENTRY_WORDS, implying_words};
use crate::model::{FileId, Needle, Tag};

/// The texts of which a file must be able to make one, to answer a needle about keys.
fn texts_for(needle: &Needle) -> Vec<&str> {
    let name = needle.name.as_str();
    match needle.tag {
        Tag::List | Tag::Callable | Tag::Macro | Tag::Affix | Tag::Entry | Tag::Made => Vec::new(),
        Tag::Fact => {
            [name].into_iter().chain(implying_words(name).map(|word| word as &str)).collect()
        }
        _ => vec![name],
    }
}

impl Index {
    /// Those of some C++ files with a needle's word in their code that can answer it.
    pub(super) fn able_to_answer(&self, needle: &Needle, files: Vec<FileId>) -> Vec<FileId> {
        let is_able: fn(&Vocabulary) -> bool = match needle.tag {
            // `init` implies `__init__` only to a binding library.
            Tag::Fact | Tag::NameSource => Vocabulary::may_have_handles,
            Tag::Class | Tag::Alias => Vocabulary::may_register,
            _ => return files,
        };
        let able = map_all(&files, |file| is_able(self.vocabulary(*file)).then_some(*file));
        able.into_iter().flatten().collect()
    }

    /// For each needle, those of some prescanned files whose strings and macros could make its name. The files are in order.
    pub(super) fn files_making(&self, needles: &[&Needle], files: &[FileId]) -> Vec<Vec<FileId>> {
        let texts: Vec<Vec<&str>> = needles.iter().map(|needle| texts_for(needle)).collect();
        let mut covering = self.files_covering(&texts.concat(), files).into_iter();
        let making = |(needle, texts): (&&Needle, &Vec<&str>)| {
            let covering = covering.by_ref().take(texts.len()).flatten().collect();
            self.making_one(needle, files, covering)
        };
        needles.iter().zip(&texts).map(making).collect()
    }

    /// `covering` are the files that can make one of the needle's [texts](texts_for).
    fn making_one(
        &self,
        needle: &Needle,
        files: &[FileId],
        mut covering: Vec<FileId>,
    ) -> Vec<FileId> {
        let prescan = self.prescan();
        let is_asked = |file: &FileId| files.binary_search(file).is_ok();
        match needle.tag {
            Tag::List => {
                let named =
                    prescan.lists.iter().filter(|it| self.tree.file(it.list).name == needle.name);
                named.map(|it| it.includer).filter(is_asked).collect()
            }
            Tag::Affix => {
                let whole = Probe::of(&needle.name);
                let joining =
                    Vec::from_iter(prescan.joining_names.iter().copied().filter(is_asked));
                prescan.having(&[whole, whole.closed()], &joining, self.macro_table())
            }
            Tag::Entry => {
                // The other words are too common in macros to tell anything.
                let macros = ENTRY_WORDS.iter().filter(|word| !word.starts_with("module"));
                // A file's own words are searched for, which a filter would only blur.
                prescan.borrowing(
                    &Vec::from_iter(macros.map(|word| Probe::of(word))),
                    files,
                    self.macro_table(),
                )
            }
            Tag::Made => self.making_function(&needle.name, files),
            // A binding's macro may join a name that does not look like a function's.
            Tag::Bound => {
                covering.retain(|file| self.vocabulary(*file).may_register());
                [covering, self.making_function(&needle.name, files)].concat()
            }
            Tag::NameSource => self.able_to_answer(needle, covering),
            _ => covering,
        }
    }

    /// The files whose macros could give a function this name. Many names are asked for, and few
    /// are made, so a name is taken apart only for the files that reach a macro which joins such.
    pub(super) fn making_function(&self, name: &str, files: &[FileId]) -> Vec<FileId> {
        let prescan = self.prescan();
        let macros = self.macro_table();
        let pasting = prescan.pastes.iter().filter(|(_, paste)| paste.may_make(name));
        let mut joining: FileSet = pasting.map(|(file, _)| *file).collect();
        for joiner in macros.joining(name) {
            joining.add_all(&prescan.users(joiner.name(), macros));
        }
        let (joining, others): (Vec<FileId>, Vec<FileId>) =
            files.iter().partition(|file| joining.contains(**file));

        let whole = Probe::of(name);
        let has_whole = |file: &FileId| {
            (prescan.has_lists(*file) || self.vocabulary(*file).has(whole)).then_some(*file)
        };
        let mut found = self.files_covering(&[name], &joining).concat();
        found.extend(
            map_all(&prescan.having(&[whole], &others, macros), has_whole).into_iter().flatten(),
        );
        found
    }

    /// For each text, the files that have all its pieces.
    fn files_covering(&self, texts: &[&str], files: &[FileId]) -> Vec<Vec<FileId>> {
        let prescan = self.prescan();
        let macros = self.macro_table();
        let having = |forms: &[Probe], among: &[FileId]| prescan.having(forms, among, macros);
        let mut found = map_all(texts, |text| Pieces::new(text).covered_in(files, having));

        let mut unknown = found.concat();
        unknown.retain(|file| {
            !prescan.has_lists(*file) && self.entry(*file).vocabulary.get().is_none()
        });
        unknown.sort_unstable();
        unknown.dedup();
        map_all(&unknown, |file| _ = self.vocabulary(*file));
        for (text, files) in texts.iter().zip(&mut found) {
            files.retain(|file| prescan.has_lists(*file) || self.vocabulary(*file).can_make(text));
        }
        found
    }

    fn vocabulary(&self, file: FileId) -> &Vocabulary {
        let macros = self.macro_table();
        let of_text = |_, text: &str| Some(Vocabulary::of(text, self.project.rules(), macros));
        // A file that cannot be opened is left to the reader, which says why.
        let read = || self.with_wording(file, None, of_text).unwrap_or(Vocabulary::Whole);
        self.entry(file).vocabulary.get_or_init(read)
    }
}
