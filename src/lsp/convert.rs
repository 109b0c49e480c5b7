//! URIs, ranges and kinds, as LSP spells them.

use crate::model::Kind;
use crate::query::Range;
use crate::source::Position;
use crate::workspace::{paths, platform};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The real path of a `file:` URI.
pub fn path(uri: &Value) -> Option<String> {
    let rest = uri.as_str()?.strip_prefix("file:")?;
    let encoded = rest
        .strip_prefix("//")
        .map_or(Some(rest), |after| after.find('/').map(|slash| &after[slash..]))?;
    paths::resolve(platform::path_from_uri(&percent_decode_str(encoded).decode_utf8().ok()?)).ok()
}

pub fn uri(path: &str) -> String {
    format!(
        "file://{}{}",
        if path.starts_with('/') { "" } else { "/" },
        utf8_percent_encode(path, ESCAPED)
    )
}

pub fn folders(list: &Value) -> Vec<String> {
    list.as_array().into_iter().flatten().filter_map(|folder| path(&folder["uri"])).collect()
}

pub fn position(position: &Value) -> Option<Position> {
    let from_one = |name: &str| {
        Some(u32::try_from(position[name].as_u64()?).unwrap_or(u32::MAX).saturating_add(1))
    };
    Some(Position { line: from_one("line")?, column: from_one("character")? })
}

pub fn range(range: Range) -> Value {
    json!({
        "start": {"line": range.line - 1, "character": range.column - 1},
        "end": {"line": range.end_line - 1, "character": range.end_column - 1},
    })
}

/// LSP's numbers for a kind, as a symbol and as a completion.
pub fn kinds(kind: Kind) -> (u8, u8) {
    match kind {
        Kind::Module => (2, 9),
        Kind::Type => (5, 7),
        Kind::Method => (6, 2),
        Kind::Field => (8, 5),
        Kind::Config => (7, 10),
        Kind::Constant => (14, 21),
        Kind::Operator | Kind::Operation => (25, 24),
        Kind::Function | Kind::Kernel | Kind::DeviceFunction | Kind::Api => (12, 3),
        _ => (13, 6),
    }
}
