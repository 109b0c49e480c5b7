//! URIs, ranges and kinds, as LSP spells them.

use super::params;
use crate::model::Kind;
use crate::query::Range;
use crate::source::Position;
use crate::workspace::{paths, platform};
use gen_lsp_types::{self as lsp, CompletionItemKind, SymbolKind, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The real path of a URI such as `file:///a%20b.py`, `file://localhost/a.py` or `file:/a.py`.
/// Spaces and accents that the client did not escape stand for themselves.
pub fn path(uri: &Uri) -> Option<String> {
    let mut encoded = uri.0.strip_prefix("file:")?;
    if let Some(host_and_path) = encoded.strip_prefix("//") {
        encoded = &host_and_path[host_and_path.find('/')?..];
    }
    let decoded = percent_decode_str(encoded).decode_utf8().ok()?;
    paths::resolve(platform::path_from_uri(&decoded)).ok()
}

pub fn uri(path: &str) -> Uri {
    // A path on Windows starts with its drive.
    let slash = if path.starts_with('/') { "" } else { "/" };
    Uri(format!("file://{slash}{}", utf8_percent_encode(path, ESCAPED)))
}

pub fn folders(folders: &[params::Folder]) -> Vec<String> {
    folders.iter().filter_map(|folder| path(folder.uri.as_ref()?)).collect()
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

pub fn symbol_kind(kind: Kind) -> SymbolKind {
    match kind {
        Kind::Module | Kind::Dialect => SymbolKind::Module,
        Kind::Type | Kind::Attribute | Kind::Pass => SymbolKind::Class,
        Kind::Enum => SymbolKind::Enum,
        Kind::Interface => SymbolKind::Interface,
        Kind::Method => SymbolKind::Method,
        Kind::Field => SymbolKind::Field,
        Kind::Config => SymbolKind::Property,
        Kind::Constant => SymbolKind::Constant,
        Kind::Operator | Kind::Operation => SymbolKind::Operator,
        Kind::Function | Kind::Kernel | Kind::DeviceFunction | Kind::Api => SymbolKind::Function,
        _ => SymbolKind::Variable,
    }
}

pub fn completion_kind(kind: Kind) -> CompletionItemKind {
    match symbol_kind(kind) {
        SymbolKind::Module => CompletionItemKind::Module,
        SymbolKind::Class => CompletionItemKind::Class,
        SymbolKind::Method => CompletionItemKind::Method,
        SymbolKind::Field => CompletionItemKind::Field,
        SymbolKind::Property => CompletionItemKind::Property,
        SymbolKind::Constant => CompletionItemKind::Constant,
        SymbolKind::Operator => CompletionItemKind::Operator,
        SymbolKind::Function => CompletionItemKind::Function,
        _ => CompletionItemKind::Variable,
    }
}
