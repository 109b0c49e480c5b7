//! The answer to `initialize`.

use super::abilities::Abilities;
use super::session::Annotations;
use crate::source::ColumnUnit;
use gen_lsp_types::{self as lsp, PositionEncodingKind};

/// What a column counts, by LSP's name and by ours.
pub struct Encoding {
    name: PositionEncodingKind,
    pub unit: ColumnUnit,
}

impl Encoding {
    /// The first of the client's encodings that is known, or else the one that all clients have.
    pub fn choose(offered: &[PositionEncodingKind]) -> Encoding {
        for name in offered {
            let unit = match name {
                PositionEncodingKind::UTF8 => ColumnUnit::Byte,
                PositionEncodingKind::UTF16 => ColumnUnit::Utf16,
                PositionEncodingKind::UTF32 => ColumnUnit::Char,
                PositionEncodingKind::Custom(_) => continue,
            };
            return Encoding { name: name.clone(), unit };
        }
        Encoding { name: PositionEncodingKind::UTF16, unit: ColumnUnit::Utf16 }
    }
}

pub fn announce(
    encoding: Encoding,
    annotations: Annotations,
    abilities: &Abilities,
) -> lsp::InitializeResult {
    let sync = lsp::TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(lsp::TextDocumentSyncKind::Incremental),
        save: Some(true.into()),
        ..Default::default()
    };
    let completion = lsp::CompletionOptions {
        trigger_characters: Some(vec![".".to_owned(), "\"".to_owned()]),
        ..Default::default()
    };
    let signature_help = lsp::SignatureHelpOptions {
        trigger_characters: Some(vec!["(".to_owned(), ",".to_owned()]),
        ..Default::default()
    };
    let rename = lsp::RenameOptions { prepare_provider: Some(true), ..Default::default() };
    let quick_fixes = lsp::CodeActionOptions {
        code_action_kinds: Some(vec![lsp::CodeActionKind::QuickFix]),
        ..Default::default()
    };
    let workspace = lsp::WorkspaceOptions {
        workspace_folders: Some(lsp::WorkspaceFoldersServerCapabilities {
            supported: Some(true),
            change_notifications: Some(true.into()),
        }),
        ..Default::default()
    };
    lsp::InitializeResult {
        server_info: Some(lsp::ServerInfo {
            name: "ffinav".to_owned(),
            version: Some(env!("CARGO_PKG_VERSION").to_owned()),
        }),
        capabilities: lsp::ServerCapabilities {
            position_encoding: Some(encoding.name),
            text_document_sync: Some(sync.into()),
            definition_provider: Some(true.into()),
            references_provider: Some(true.into()),
            implementation_provider: Some(true.into()),
            hover_provider: Some(true.into()),
            call_hierarchy_provider: Some(true.into()),
            document_symbol_provider: Some(true.into()),
            workspace_symbol_provider: Some(true.into()),
            signature_help_provider: Some(signature_help),
            rename_provider: Some(if abilities.prepares_rename {
                rename.into()
            } else {
                true.into()
            }),
            code_action_provider: abilities.takes_actions.then(|| quick_fixes.into()),
            completion_provider: Some(completion),
            inlay_hint_provider: annotations.inlay_hints.then(|| true.into()),
            document_highlight_provider: annotations.document_highlights.then(|| true.into()),
            code_lens_provider: annotations.code_lens.then(lsp::CodeLensOptions::default),
            workspace: Some(workspace),
            ..Default::default()
        },
    }
}
