//! A file that a request names, with its text.

use crate::index::Overlay;
use crate::model::{Code, Failure};
use crate::source::{Language, Source, limits};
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
        Overlay { path: self.path.clone(), source: self.source.clone(), is_unsaved: false }
    }

    /// The overlay for a file whose text came from elsewhere.
    pub fn unsaved(&self) -> Overlay {
        Overlay { is_unsaved: true, ..self.saved() }
    }
}

/// Opens the file at a path as the user wrote it. Without an `unsaved` text, the disk is read.
pub fn open(written: &str, unsaved: Option<&str>) -> Result<Open, Failure> {
    let path = paths::resolve(written)?;
    let language = Language::of(&path);
    let limit = language.map_or(limits::FILE_BYTES, Language::size_limit);
    let text = match unsaved {
        Some(text) if text.len() > limit => {
            let message = format!("{path} {}", limits::too_large(limit));
            return Err(Failure::new(Code::LimitExceeded, message));
        }
        Some(text) => text.to_owned(),
        None => read_source(&path, limit).map_err(|error| error.failure(written))?,
    };
    Ok(Open { path, source: Arc::new(Source::new(text)), language })
}
