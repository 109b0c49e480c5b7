//! A file that a request names, with its text.

use super::request::Buffer;
use crate::index::Overlay;
use crate::model::{Failure, FailureCode};
use crate::source::{Language, Source, limits, with_line_feeds};
use crate::workspace::{paths, read_source};
use std::sync::Arc;

#[derive(Clone)]
pub struct Open {
    pub path: String,
    pub source: Arc<Source>,
    pub language: Option<Language>,
}

impl Open {
    /// The overlay for a file whose text was read from the disk.
    pub fn saved(&self) -> Overlay {
        let Open { path, source, language } = self.clone();
        Overlay { path, source, language, is_unsaved: false }
    }

    /// The overlay for a file whose text came from elsewhere.
    pub fn unsaved(&self) -> Overlay {
        Overlay { is_unsaved: true, ..self.saved() }
    }
}

impl From<&Overlay> for Open {
    fn from(overlay: &Overlay) -> Open {
        let Overlay { path, source, language, .. } = overlay.clone();
        Open { path, source, language }
    }
}

fn size_limit(language: Option<Language>) -> usize {
    language.map_or(limits::FILE_BYTES, Language::size_limit)
}

/// Reads the file at a path as the user wrote it.
pub fn open(written: &str) -> Result<Open, Failure> {
    let path = paths::resolve(written)?;
    let language = Language::of(&path);
    let text = read_source(&path, size_limit(language)).map_err(|error| error.failure(written))?;
    Ok(Open { path, source: Arc::new(Source::new(text)), language })
}

/// Takes an editor's text for a file, which need not exist.
pub fn open_buffer(buffer: Buffer) -> Result<Open, Failure> {
    let path = paths::resolve(&buffer.path)?;
    let language = Language::of(&path).or(buffer.language);
    let limit = size_limit(language);
    if buffer.text.len() > limit {
        let message = format!("{path} {}", limits::too_large(limit));
        return Err(Failure::new(FailureCode::LimitExceeded, message));
    }
    let text = with_line_feeds(buffer.text.into()).into_owned();
    Ok(Open { path, source: Arc::new(Source::new(text)), language })
}
