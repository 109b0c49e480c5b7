//! What the server reads of each message's parameters.
//!
//! The protocol's own types for whole messages refuse one that lacks any required field, even a
//! field that this server never looks at, such as a document's `version` or a folder's `name`.
//! Small clients leave those out, and Lua writes `[]` for an empty object. So these types hold only
//! what is used. A request that lacks one of those parts is refused; an optional part that has the
//! wrong form counts as not given.

use crate::model::{Failure, FailureCode};
use gen_lsp_types::{PositionEncodingKind, ReferenceContext, TextDocumentIdentifier, Uri};
use lsp_server::RequestId;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// `params` as a `T`, or what they lack.
pub fn require<T: DeserializeOwned>(params: Value) -> Result<T, Failure> {
    serde_json::from_value(params).map_err(|error| {
        Failure::new(FailureCode::BadRequest, format!("invalid parameters: {error}"))
    })
}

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
    #[serde(deserialize_with = "lenient")]
    pub root_path: Option<String>,
    #[serde(deserialize_with = "lenient")]
    pub process_id: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Capabilities {
    #[serde(deserialize_with = "lenient")]
    pub general: GeneralCapabilities,
    #[serde(deserialize_with = "lenient")]
    pub text_document: DocumentCapabilities,
    #[serde(deserialize_with = "lenient")]
    pub workspace: WorkspaceCapabilities,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DocumentCapabilities {
    #[serde(deserialize_with = "lenient")]
    pub hover: HoverCapabilities,
    #[serde(deserialize_with = "lenient")]
    pub document_symbol: SymbolCapabilities,
    #[serde(deserialize_with = "lenient")]
    pub completion: CompletionCapabilities,
    #[serde(deserialize_with = "lenient")]
    pub rename: RenameCapabilities,
    #[serde(deserialize_with = "lenient")]
    pub code_action: CodeActionCapabilities,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RenameCapabilities {
    pub prepare_support: bool,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CodeActionCapabilities {
    pub code_action_literal_support: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EditCapabilities {
    pub document_changes: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WorkspaceCapabilities {
    #[serde(deserialize_with = "lenient")]
    pub symbol: SymbolCapabilities,
    #[serde(deserialize_with = "lenient")]
    pub workspace_edit: EditCapabilities,
    #[serde(deserialize_with = "lenient")]
    pub code_lens: LensCapabilities,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LensCapabilities {
    pub refresh_support: bool,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HoverCapabilities {
    pub content_format: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SymbolCapabilities {
    pub symbol_kind: KindSupport,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CompletionCapabilities {
    pub completion_item_kind: KindSupport,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct KindSupport {
    pub value_set: Option<Vec<u32>>,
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
    pub beside_clangd: bool,
    #[serde(deserialize_with = "lenient")]
    pub roots: Vec<String>,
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
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DocumentEvent {
    pub text_document: Document,
    #[serde(default, deserialize_with = "lenient")]
    pub content_changes: Vec<Change>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Document {
    pub uri: Uri,
    /// Only `didOpen` has this and the language.
    #[serde(default, deserialize_with = "lenient")]
    pub text: String,
    #[serde(default, deserialize_with = "lenient")]
    pub language_id: String,
    #[serde(default, deserialize_with = "lenient")]
    pub version: Option<i32>,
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

/// For a request about a whole document.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Whole {
    pub text_document: TextDocumentIdentifier,
}

/// For a request about a place in a document.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cursor {
    pub text_document: TextDocumentIdentifier,
    pub position: Position,
    #[serde(default, deserialize_with = "lenient")]
    pub context: Option<ReferenceContext>,
}

/// For code actions and inlay hints.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Selection {
    pub text_document: TextDocumentIdentifier,
    pub range: Range,
    #[serde(default, deserialize_with = "lenient")]
    pub context: ActionContext,
}

#[derive(Default, Deserialize)]
pub struct ActionContext {
    /// The kinds of code action that are wanted, if not all are.
    pub only: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Rename {
    #[serde(flatten)]
    pub cursor: Cursor,
    pub new_name: String,
}

/// For the incoming and the outgoing calls of a call hierarchy.
#[derive(Deserialize)]
pub struct Calls {
    pub item: Item,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    pub name: String,
    pub detail: Option<String>,
    pub uri: Uri,
    pub selection_range: Range,
}

#[derive(Deserialize)]
pub struct SymbolQuery {
    pub query: String,
}

#[derive(Deserialize)]
pub struct Cancel {
    pub id: RequestId,
}
