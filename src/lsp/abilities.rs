//! What the editor can show, and the nearest thing where it lacks a kind or Markdown.

use super::params::{Capabilities, KindSupport};
use crate::model::Kind;
use gen_lsp_types::{CompletionItemKind, MarkupContent, MarkupKind, SymbolKind};
use pulldown_cmark::{Event, Parser, Tag, TagEnd};

/// The kinds of the protocol's first version, which a client knows if it lists none.
const FIRST_KINDS: std::ops::RangeInclusive<u32> = 1..=18;

/// The numbers of the kinds that a client knows in one sort of answer.
#[derive(Default)]
pub struct Kinds(Option<Vec<u32>>);

impl Kinds {
    fn of(support: KindSupport) -> Kinds {
        Kinds(support.value_set)
    }

    fn has(&self, kind: impl Into<u32>) -> bool {
        let number = kind.into();
        match &self.0 {
            Some(listed) => listed.contains(&number),
            None => FIRST_KINDS.contains(&number),
        }
    }

    pub fn symbol(&self, kind: Kind) -> SymbolKind {
        let choices = [best_symbol_kind(kind), SymbolKind::Function, SymbolKind::Variable];
        choices.into_iter().find(|choice| self.has(*choice)).unwrap_or(choices[0])
    }

    pub fn completion(&self, kind: Kind) -> Option<CompletionItemKind> {
        use CompletionItemKind as Item;
        let choices: &[Item] = match best_symbol_kind(kind) {
            SymbolKind::Module => &[Item::Module],
            SymbolKind::Class => &[Item::Class],
            SymbolKind::Method => &[Item::Method],
            SymbolKind::Field => &[Item::Field],
            SymbolKind::Property => &[Item::Property],
            SymbolKind::Constant => &[Item::Constant, Item::Variable],
            SymbolKind::Operator => &[Item::Operator, Item::Function],
            SymbolKind::Function => &[Item::Function],
            _ => &[Item::Variable],
        };
        choices.iter().copied().find(|choice| self.has(*choice))
    }
}

fn best_symbol_kind(kind: Kind) -> SymbolKind {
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
        Kind::Function
        | Kind::Kernel
        | Kind::DeviceFunction
        | Kind::Api
        | Kind::Library
        | Kind::Gap => SymbolKind::Function,
        _ => SymbolKind::Variable,
    }
}

#[derive(Default)]
pub struct Abilities {
    /// These also hold for the call hierarchy, which has no list of its own.
    pub document_symbols: Kinds,
    pub workspace_symbols: Kinds,
    pub completions: Kinds,
    pub prepares_rename: bool,
    /// It takes a code action with its edit, and not only a command.
    pub takes_actions: bool,
    /// It takes an edit with the version of its document.
    pub takes_versions: bool,
    /// It asks for lenses again when it is told to.
    pub refreshes_lenses: bool,
    wants_plain_hover: bool,
}

impl Abilities {
    pub fn of(capabilities: Capabilities) -> Abilities {
        let document = capabilities.text_document;
        // The client's favourite comes first. One that names none gets Markdown.
        let mut formats = document.hover.content_format.iter().map(String::as_str);
        let favourite = formats.find(|format| matches!(*format, "plaintext" | "markdown"));
        Abilities {
            prepares_rename: document.rename.prepare_support,
            takes_actions: document.code_action.code_action_literal_support.is_some(),
            takes_versions: capabilities.workspace.workspace_edit.document_changes,
            refreshes_lenses: capabilities.workspace.code_lens.refresh_support,
            wants_plain_hover: favourite == Some("plaintext"),
            document_symbols: Kinds::of(document.document_symbol.symbol_kind),
            workspace_symbols: Kinds::of(capabilities.workspace.symbol.symbol_kind),
            completions: Kinds::of(document.completion.completion_item_kind),
        }
    }

    pub fn hover(&self, markdown: String) -> MarkupContent {
        if self.wants_plain_hover {
            return MarkupContent { kind: MarkupKind::PlainText, value: plain_text(&markdown) };
        }
        MarkupContent { kind: MarkupKind::Markdown, value: markdown }
    }
}

/// The text of Markdown, without its fences and backticks.
fn plain_text(markdown: &str) -> String {
    let mut text = String::new();
    for event in Parser::new(markdown) {
        match event {
            Event::Text(piece) | Event::Code(piece) | Event::InlineHtml(piece) => text += &piece,
            Event::Start(Tag::Item) => text += "- ",
            Event::End(TagEnd::Paragraph) => text += "\n\n",
            Event::Rule => text += "---\n\n",
            Event::SoftBreak | Event::End(TagEnd::Item | TagEnd::List(_) | TagEnd::CodeBlock) => {
                text += "\n";
            }
            _ => {}
        }
    }
    text.trim_end().to_owned()
}
