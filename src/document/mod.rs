//! What is local to a file: SSA values, shared variables, block sizes, builtins.
//!
//! Such a subject is a [`Local`], and is answered without a search. A document also has
//! [`Finding`]s of its own.

pub mod gpu;
pub mod markdown;
pub mod mlir;

use crate::model::Kind;
use crate::source::Span;
use serde::Serialize;
use std::collections::BTreeMap;

pub struct Local {
    pub name: String,
    pub kind: Kind,
    pub dialect: &'static str,
    /// The name under the cursor.
    pub span: Span,
    pub definitions: Vec<Span>,
    pub references: Vec<Span>,
    pub hover: Hover,
}

/// A description for people, and the same for scripts.
#[derive(Clone, Default, Serialize)]
pub struct Hover {
    pub markdown: String,
    pub facts: BTreeMap<&'static str, Detail>,
}

#[derive(Clone, Serialize)]
#[serde(untagged)]
pub enum Detail {
    Text(String),
    Number(u64),
    Flag(bool),
    List(Vec<String>),
}

impl Hover {
    pub fn new(kind: impl ToString) -> Hover {
        Hover::default().text("kind", Some(kind))
    }

    /// Adds a fact, if it is known.
    pub fn fact(mut self, name: &'static str, value: Option<Detail>) -> Hover {
        self.facts.extend(value.map(|value| (name, value)));
        self
    }

    pub fn text(self, name: &'static str, value: Option<impl ToString>) -> Hover {
        self.fact(name, value.map(|value| Detail::Text(value.to_string())))
    }

    pub fn number(self, name: &'static str, value: Option<impl Into<u64>>) -> Hover {
        self.fact(name, value.map(|value| Detail::Number(value.into())))
    }

    /// Adds a paragraph of Markdown, unless it is empty.
    pub fn say(mut self, paragraph: impl AsRef<str>) -> Hover {
        if !self.markdown.is_empty() && !paragraph.as_ref().is_empty() {
            self.markdown.push_str("\n\n");
        }
        self.markdown.push_str(paragraph.as_ref());
        self
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Serialize)]
pub struct Finding {
    pub severity: Severity,
    pub code: &'static str,
    pub message: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub suggestions: Vec<String>,
}

impl Finding {
    pub fn new(severity: Severity, code: &'static str, message: String) -> Finding {
        Finding { severity, code, message, suggestions: Vec::new() }
    }
}
