//! CMake's variables, each a list, and their expansion.

use crate::model::{SourceFilter, SourcePattern};
use crate::source::limits;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use std::rc::Rc;

/// Bytes in an item that may be a name or a path.
const MOST_BYTES: usize = 1024;

/// An item of a list. One that is a glob keeps what has been taken out of it.
#[derive(Clone, Default)]
pub struct Item {
    /// Lists are copied far more often than they are changed.
    pub text: SmolStr,
    pub filters: Vec<SourceFilter>,
}

impl From<String> for Item {
    fn from(text: String) -> Item {
        Item { text: text.into(), filters: Vec::new() }
    }
}

impl Item {
    pub fn unknown() -> Item {
        Item::from(SourcePattern::HOLE.to_string())
    }

    pub fn is_known(&self) -> bool {
        !self.text.contains(SourcePattern::HOLE)
    }

    pub fn with_text(&self, text: impl Into<SmolStr>) -> Item {
        Item { text: text.into(), filters: self.filters.clone() }
    }

    /// The same item, with text before and after it.
    pub fn between(&self, before: &str, after: &str) -> Item {
        if before.is_empty() && after.is_empty() {
            return self.clone();
        }
        self.with_text([before, &self.text, after].concat())
    }
}

/// The scopes of the directories and functions that are being run, the innermost last.
pub struct Variables {
    scopes: Vec<FxHashMap<String, Rc<[Item]>>>,
    /// A list has reached the limit.
    pub is_cut: bool,
}

impl Variables {
    pub fn new() -> Variables {
        Variables { scopes: vec![FxHashMap::default()], is_cut: false }
    }

    pub fn enter(&mut self) {
        self.scopes.push(FxHashMap::default());
    }

    pub fn leave(&mut self) {
        self.scopes.pop();
    }

    pub fn get(&self, name: &str) -> Option<Rc<[Item]>> {
        self.scopes.iter().rev().find_map(|scope| scope.get(name)).cloned()
    }

    pub fn list(&self, name: &str) -> Vec<Item> {
        self.get(name).map(|items| items.to_vec()).unwrap_or_default()
    }

    pub fn set(&mut self, name: &str, items: Vec<Item>) {
        self.set_in(self.scopes.len() - 1, name, items);
    }

    pub fn set_text(&mut self, name: &str, text: &str) {
        self.set(name, vec![Item::from(text.to_owned())]);
    }

    pub fn set_in_parent(&mut self, name: &str, items: Vec<Item>) {
        self.set_in(self.scopes.len().saturating_sub(2), name, items);
    }

    pub fn set_in_cache(&mut self, name: &str, items: Vec<Item>) {
        self.set_in(0, name, items);
    }

    fn set_in(&mut self, scope: usize, name: &str, mut items: Vec<Item>) {
        self.is_cut |= items.len() > limits::LIST_ITEMS;
        items.truncate(limits::LIST_ITEMS);
        self.scopes[scope].insert(name.to_owned(), items.into());
    }

    /// The items that an argument stands for: `${DIRECTORY}/a.cu`, or all those of `${SOURCES}`.
    pub fn expand(&self, argument: &str) -> Vec<Item> {
        self.expand_within(argument, limits::ALIASES)
    }

    fn expand_within(&self, argument: &str, nesting: usize) -> Vec<Item> {
        let mut items = vec![Item::default()];
        let mut rest = argument;
        while let Some((before, after)) = rest.split_once("${")
            && let Some(end) = closing_brace(after)
        {
            // `${${name}_SOURCES}`
            let name =
                nesting.checked_sub(1).and_then(|it| self.expand_within(&after[..end], it).pop());
            let values = name
                .and_then(|name| self.get(&name.text))
                .unwrap_or_else(|| [Item::unknown()].into());
            let values = if values.is_empty() { [Item::default()].into() } else { values };
            let mut joined = Vec::with_capacity(values.len());
            for (start, value) in
                items.iter().flat_map(|start| values.iter().map(move |it| (start, it)))
            {
                if joined.len() == limits::LIST_ITEMS {
                    break;
                }
                joined.push(value.between(&[&start.text, before].concat(), ""));
            }
            items = joined;
            items.retain(|item| item.text.len() <= MOST_BYTES);
            rest = &after[end + 1..];
        }
        let mut all = Vec::new();
        for item in items {
            let item = item.between("", rest);
            if item.text.contains(';') {
                let parts = item.text.split(';').filter(|part| !part.is_empty());
                all.extend(parts.map(|part| item.with_text(part)));
            } else if !item.text.is_empty() || argument.is_empty() {
                // Only `""` itself is an empty item.
                all.push(item);
            }
        }
        all
    }
}

/// The brace that closes a `${` before `text`.
fn closing_brace(text: &str) -> Option<usize> {
    let mut depth = 1;
    text.bytes().position(|byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth == 0
    })
}
