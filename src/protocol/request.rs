//! A request's JSON. Unknown fields are ignored, so that a newer client can talk to this version.

use crate::model::{Failure, FailureCode, Kind};
use crate::query::{Buffer, Direction, Input, Op, Request, TraceOptions};
use crate::source::{ColumnUnit, keep_columns};
use serde::Deserialize;
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

/// A string that may hold bytes that are not UTF-8, or half a surrogate pair.
struct LenientText(String);

impl<'de> Deserialize<'de> for LenientText {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<LenientText, D::Error> {
        struct Bytes;
        impl Visitor<'_> for Bytes {
            type Value = LenientText;

            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str("a string")
            }

            fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<LenientText, E> {
                Ok(LenientText(keep_columns(bytes)))
            }
        }
        deserializer.deserialize_bytes(Bytes)
    }
}

/// Unsaved files, as in `{"a.py": "text"}`.
struct Buffers(Vec<Buffer>);

impl<'de> Deserialize<'de> for Buffers {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Buffers, D::Error> {
        struct Entries;
        impl<'de> Visitor<'de> for Entries {
            type Value = Buffers;

            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str("an object of paths and texts")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Buffers, A::Error> {
                let mut buffers = Vec::new();
                while let Some((LenientText(path), LenientText(text))) = map.next_entry()? {
                    buffers.push(Buffer { path, text, language: None });
                }
                Ok(Buffers(buffers))
            }

            /// Lua cannot tell an empty object from an empty array.
            fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Buffers, A::Error> {
                match list.next_element::<de::IgnoredAny>()? {
                    None => Ok(Buffers(Vec::new())),
                    Some(_) => Err(de::Error::invalid_type(de::Unexpected::Seq, &self)),
                }
            }
        }
        deserializer.deserialize_any(Entries)
    }
}

#[derive(Deserialize)]
struct RawRequest {
    op: String,
    file: Option<String>,
    line: Option<u32>,
    column: Option<u32>,
    column_unit: Option<ColumnUnit>,
    key: Option<String>,
    kind: Option<Kind>,
    new_name: Option<String>,
    pattern: Option<String>,
    case_sensitive: Option<bool>,
    suggest: Option<bool>,
    paths: Option<Vec<String>>,
    modules: Option<Vec<String>>,
    text: Option<LenientText>,
    buffers: Option<Buffers>,
    roots: Option<Vec<String>>,
    workspace_of: Option<String>,
    came_from: Option<String>,
    unused: Option<bool>,
    baseline: Option<String>,
    input: Option<LenientText>,
    input_file: Option<String>,
    direction: Option<Direction>,
    all: Option<bool>,
    depth: Option<u32>,
    backend: Option<String>,
}

/// serde would also fill a struct from an array, as in `["list"]`.
fn is_object(bytes: &[u8]) -> bool {
    bytes.trim_ascii_start().starts_with(b"{")
}

/// A request's `id` as it was written, on one line.
pub fn id(bytes: &[u8]) -> Option<Box<RawValue>> {
    #[derive(Deserialize)]
    struct Identified {
        #[serde(deserialize_with = "Deserialize::deserialize")]
        id: Box<RawValue>,
    }
    if !is_object(bytes) {
        return None;
    }
    let written = serde_json::from_slice::<Identified>(bytes).ok()?.id;
    RawValue::from_string(written.get().replace(['\n', '\r'], "")).ok()
}

/// `defaults` holds what the command line says for all requests.
pub fn parse(bytes: &[u8], defaults: &Request) -> Result<Request, Failure> {
    let malformed = |cause: String| {
        Failure::new(FailureCode::BadRequest, format!("malformed request: {cause}"))
    };
    if !is_object(bytes) {
        return Err(malformed("it is not a JSON object".to_owned()));
    }
    let written: RawRequest =
        serde_json::from_slice(bytes).map_err(|error| malformed(error.to_string()))?;
    let op = match written.op.as_str() {
        "definition" => Op::Definition,
        "references" => Op::References,
        "implementation" => Op::Implementation,
        "hover" => Op::Hover,
        "trace" => Op::Trace,
        "list" => Op::List,
        "symbols" => Op::Symbols,
        "check" => Op::Check,
        "rename" => Op::Rename,
        "locate" => Op::Locate,
        "affected" => Op::Affected,
        "stubs" => Op::Stubs,
        other => {
            let known = "definition, references, implementation, hover, trace, list, symbols, check, rename, locate, affected and stubs";
            return Err(Failure::new(
                FailureCode::UnknownOp,
                format!("unknown op {other:?}; there are {known}"),
            ));
        }
    };
    let roots = match written.roots {
        Some(roots) if !roots.is_empty() => roots,
        _ => defaults.roots.clone(),
    };
    Ok(Request {
        op,
        file: written.file,
        line: written.line,
        column: written.column,
        unit: written.column_unit.unwrap_or(defaults.unit),
        key: written.key,
        kind: written.kind,
        new_name: written.new_name,
        pattern: written.pattern,
        is_case_sensitive: written.case_sensitive.unwrap_or(false),
        suggests: written.suggest.unwrap_or(false),
        paths: written.paths.unwrap_or_default(),
        modules: written.modules.unwrap_or_default(),
        text: written.text.map(|text| text.0),
        buffers: written.buffers.map(|buffers| buffers.0).unwrap_or_default(),
        roots,
        start: written.workspace_of,
        came_from: written.came_from,
        unused: written.unused.unwrap_or(false),
        baseline: written.baseline,
        input: match (written.input, written.input_file) {
            (Some(text), _) => Input::Text(text.0),
            (None, Some(path)) => Input::File(path),
            (None, None) => Input::Absent,
        },
        all_parts: written.all.unwrap_or(false),
        trace: TraceOptions {
            direction: written.direction.unwrap_or_default(),
            all: written.all.unwrap_or(false),
            depth: written.depth,
            backend: written.backend,
            lists_leaves: false,
        },
        ..Request::default()
    })
}
