//! What the server reads of each message's parameters.
//!
//! The protocol's own types for whole messages refuse one that lacks any required field, even a
//! field that this server never looks at, such as a document's `version` or a folder's `name`.
//! Small clients leave those out, and Lua writes `[]` for an empty object. So these types hold only
//! what is used, and a part that is absent or has the wrong form counts as not given.

use gen_lsp_types::{PositionEncodingKind, ReferenceContext, TextDocumentIdentifier, Uri};
use lsp_server::RequestId;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// `params` as a `T`, or the default if they have another form.
pub fn read<T: DeserializeOwned + Default>(params: Value) -> T {
    serde_json::from_value(params).unwrap_or_default()
}

/// Reads a field so that a mistake in it does not spoil the rest of the message.
fn lenient<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(
    field: D,
) -> Result<T, D::Error> {
    Value::deserialize(field).map(read)
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Initialize {
    #[serde(deserialize_with = "lenient")]
    pub capabilities: Capabilities,
    #[serde(deserialize_with = "lenient")]
    pub initialization_options: Options,
    #[serde(deserialize_with = "lenient")]
    pub workspace_folders: Vec<Folder>,
    #[serde(deserialize_with = "lenient")]
    pub root_uri: Option<Uri>,
}

#[derive(Default, Deserialize)]
pub struct Capabilities {
    pub general: GeneralCapabilities,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GeneralCapabilities {
    /// The client's favourite comes first.
    pub position_encodings: Vec<PositionEncodingKind>,
}

/// This server's own settings, which `docs/lsp.md` lists.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Options {
    #[serde(deserialize_with = "lenient")]
    pub by_name: bool,
    #[serde(deserialize_with = "lenient")]
    pub diagnostics: Option<bool>,
    #[serde(deserialize_with = "lenient")]
    pub inlay_hints: Option<bool>,
    #[serde(deserialize_with = "lenient")]
    pub document_highlights: Option<bool>,
    #[serde(deserialize_with = "lenient")]
    pub code_lens: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Folder {
    #[serde(deserialize_with = "lenient")]
    pub uri: Option<Uri>,
}

#[derive(Default, Deserialize)]
pub struct DidChangeFolders {
    pub event: FolderChanges,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct FolderChanges {
    #[serde(deserialize_with = "lenient")]
    pub added: Vec<Folder>,
    #[serde(deserialize_with = "lenient")]
    pub removed: Vec<Folder>,
}

/// Both count from 0. They are wider than the protocol's numbers, because a client may write its
/// own largest integer for "the end".
#[derive(Clone, Copy, Deserialize)]
pub struct Position {
    pub line: u64,
    pub character: u64,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Range {
    pub start: Position,
    pub end: Position,
}

/// For `didOpen`, `didChange` and `didClose`.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DocumentEvent {
    pub text_document: Option<Document>,
    #[serde(default, deserialize_with = "lenient")]
    pub content_changes: Vec<Change>,
}

#[derive(Deserialize)]
pub struct Document {
    pub uri: Uri,
    /// Only `didOpen` has it.
    #[serde(default, deserialize_with = "lenient")]
    pub text: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Change {
    /// Without it, the whole text is replaced.
    #[serde(deserialize_with = "lenient")]
    pub range: Option<Range>,
    #[serde(deserialize_with = "lenient")]
    pub text: String,
}

/// For every request about a document, or about a place in one.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Cursor {
    pub text_document: Option<TextDocumentIdentifier>,
    #[serde(deserialize_with = "lenient")]
    pub position: Option<Position>,
    #[serde(deserialize_with = "lenient")]
    pub context: Option<ReferenceContext>,
    /// For a code action or inlay hints, in place of the position.
    #[serde(deserialize_with = "lenient")]
    pub range: Option<Range>,
    #[serde(deserialize_with = "lenient")]
    pub new_name: Option<String>,
}

/// For the incoming and the outgoing calls of a call hierarchy.
#[derive(Default, Deserialize)]
pub struct Calls {
    pub item: Option<Item>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    pub name: String,
    pub uri: Uri,
    pub selection_range: Range,
}

#[derive(Default, Deserialize)]
pub struct SymbolQuery {
    pub query: String,
}

#[derive(Deserialize)]
pub struct Cancel {
    pub id: RequestId,
}
