//! Every file that has a word, in whatever language, and the word's occurrences in it.

use crate::catalog::Catalog;
use crate::index::{Index, map_all};
use crate::model::FileId;
use crate::query::open::Open;
use crate::source::{Language, Source, contains_word, limits};
use crate::syntax::occurrences::{Occurrence, occurrences};
use crate::workspace::{Purview, Unreadable, may_hold_text, paths, read_source, walk};
use std::sync::Arc;

/// A source file of the index.
pub struct Mentioning {
    pub file: FileId,
    pub old: Vec<Occurrence>,
    /// Only Python's names can capture each other, so other languages have none here.
    pub new: Vec<Occurrence>,
}

/// The source files that have the old name, or the new one. They are in the order of their numbers.
pub fn in_sources(index: &Index, old: &str, new: &str) -> Vec<Mentioning> {
    let read = |file: FileId, text: &str| {
        let language = index.language(file);
        let is_python = language == Language::Python || language.is_cython();
        let old = occurrences(Some(language), text, old);
        let new = if is_python { occurrences(Some(language), text, new) } else { Vec::new() };
        (!old.is_empty() || !new.is_empty()).then_some(Mentioning { file, old, new })
    };
    let mut all = index.each_text("rename", |_| true, read);
    all.sort_unstable_by_key(|it| it.file);
    all
}

/// The files that have a word, and that are not in the index: notebooks, scripts, documents, and what
/// the settings exclude.
#[derive(Default)]
pub struct Others {
    pub files: Vec<Open>,
    /// What could not be searched.
    pub warnings: Vec<String>,
}

pub fn in_others(index: &Index, word: &str) -> Others {
    let listing = walk(&index.project.workspace, Purview::AllFiles);
    let mut all = Vec::new();
    for listed in &listing.directories {
        let names = listed.files.iter().map(|(name, _)| name).chain(&listed.others);
        all.extend(names.map(|name| paths::join(&listed.path, name)));
    }
    all.retain(|path| index.find(path).is_none_or(|file| !index.tree().file(file).is_live()));
    all.sort_unstable();

    let read = |path: &String| -> Result<Option<String>, Unreadable> {
        if !may_hold_text(path, word)? {
            return Ok(None);
        }
        let text = read_source(path, limits::FILE_BYTES)?;
        Ok(contains_word(text.as_bytes(), word).then_some(text))
    };
    let mut others = Others { files: Vec::new(), warnings: listing.warnings };
    for (text, path) in map_all(&all, read).into_iter().zip(all) {
        match text {
            Ok(Some(text)) => {
                others.files.push(Open {
                    path,
                    source: Arc::new(Source::new(text)),
                    language: None,
                });
            }
            Ok(None) | Err(Unreadable::Binary) => {}
            Err(error) if error.is_missing() => {}
            Err(error) => others.warnings.push(format!("{path} {}", error.reason())),
        }
    }
    others
}
