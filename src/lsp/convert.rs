//! URIs, languages and ranges, as LSP spells them.

use super::params;
use crate::query::Range;
use crate::source::{Language, Position};
use crate::workspace::{paths, platform};
use gen_lsp_types::{self as lsp, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// A file or folder that the editor names.
#[derive(Clone, PartialEq)]
pub struct FilePath {
    /// As the editor spells it, which may be through a symbolic link.
    pub written: String,
    pub real: String,
}

impl FilePath {
    pub fn new(written: &str) -> Option<FilePath> {
        let real = paths::resolve(written).ok()?;
        let absolute = platform::path_text(&std::path::absolute(written).ok()?)?;
        Some(FilePath { written: absolute.trim_end_matches('/').to_owned(), real })
    }
}

/// The path of a URI such as `file:///a%20b.py`, `file://localhost/a.py` or `file:/a.py`. Spaces
/// and accents that the client did not escape stand for themselves.
pub fn path(uri: &Uri) -> Option<FilePath> {
    let mut encoded = uri.0.strip_prefix("file:")?;
    if let Some(host_and_path) = encoded.strip_prefix("//") {
        encoded = &host_and_path[host_and_path.find('/')?..];
    }
    let decoded = percent_decode_str(encoded).decode_utf8().ok()?;
    FilePath::new(platform::path_from_uri(&decoded))
}

pub fn uri(path: &str) -> Uri {
    // A path on Windows starts with its drive.
    let slash = if path.starts_with('/') { "" } else { "/" };
    Uri(format!("file://{slash}{}", utf8_percent_encode(path, ESCAPED)))
}

pub fn folders(folders: &[params::Folder]) -> Vec<FilePath> {
    folders.iter().filter_map(|folder| path(folder.uri.as_ref()?)).collect()
}

/// The language of a `languageId`, as the specification and the common editors write them.
pub fn language(id: &str) -> Option<Language> {
    match id {
        "python" => Some(Language::Python),
        "cython" | "pyrex" => Some(Language::Cython),
        "c" | "cpp" | "cuda" | "cuda-cpp" | "hip" | "metal" | "objcpp" | "objective-cpp" => {
            Some(Language::Cpp)
        }
        "rust" => Some(Language::Rust),
        "swig" => Some(Language::Swig),
        "java" => Some(Language::Java),
        "mlir" => Some(Language::Mlir),
        "tablegen" => Some(Language::TableGen),
        _ => None,
    }
}

pub fn position(position: params::Position) -> Position {
    let from_one = |number: u64| u32::try_from(number).unwrap_or(u32::MAX).saturating_add(1);
    Position { line: from_one(position.line), column: from_one(position.character) }
}

pub fn range(range: Range) -> lsp::Range {
    lsp::Range {
        start: lsp::Position { line: range.line - 1, character: range.column - 1 },
        end: lsp::Position { line: range.end_line - 1, character: range.end_column - 1 },
    }
}
