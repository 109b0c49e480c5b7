//! What `hover` gives, and how it is put together.

use serde::Serialize;
use std::collections::BTreeMap;

/// A description for people, and the same for scripts.
#[derive(Clone, Default, Serialize)]
pub struct Hover {
    pub markdown: String,
    pub facts: BTreeMap<&'static str, HoverValue>,
}

#[derive(Clone, Serialize)]
#[serde(untagged)]
pub enum HoverValue {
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
    pub fn fact(mut self, name: &'static str, value: Option<HoverValue>) -> Hover {
        if let Some(value) = value {
            self.facts.insert(name, value);
        }
        self
    }

    pub fn text(self, name: &'static str, value: Option<impl ToString>) -> Hover {
        self.fact(name, value.map(|value| HoverValue::Text(value.to_string())))
    }

    pub fn number(self, name: &'static str, value: Option<impl Into<u64>>) -> Hover {
        self.fact(name, value.map(|value| HoverValue::Number(value.into())))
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
