//! The lines that are no part of a profile.

use super::frames::pattern;
use super::{Content, Frame, Item, Printed, SourcePlace, Symbol};
use crate::source::limits;
use regex::Regex;
use rustc_hash::FxHashSet;
use std::sync::LazyLock;

/// Among more lines of text than this, only those that speak of a failure are taken for messages.
const FEW_LINES: usize = 8;

/// What a launcher, pytest or a CI service puts before each line.
static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?:[-0-9]{10}T[0-9:.]+Z |\[rank[0-9]+\]: ?|\([^ ()]+ pid=[0-9]+\) |E  +)+")
});

fn speaks_of_failure(line: &str) -> bool {
    let line = line.to_lowercase();
    ["error", "exception", "fail", "warning", "panic", "assert", "fatal", "what():"]
        .iter()
        .any(|word| line.contains(word))
}

#[derive(Default)]
pub struct Log {
    items: Vec<Item>,
    /// Each text once, with whether it is likely to be an error's.
    texts: Vec<(Item, bool)>,
    seen: FxHashSet<String>,
    /// The indentation of a Python frame on the line before, below which its source is echoed.
    frame_indent: Option<usize>,
    follows_panic: bool,
    is_cut: bool,
}

impl Log {
    pub fn add(&mut self, number: u32, line: &str) {
        let plain = anstream::adapter::strip_str(line).to_string();
        let indented = PREFIX.replace(&plain, "");
        let line = indented.trim();
        let indent = indented.len() - indented.trim_start().len();
        let is_echo = self.frame_indent.take().is_some_and(|above| indent > above);
        let follows_panic =
            std::mem::replace(&mut self.follows_panic, line.contains(" panicked at "));
        if let Some(frame) = Frame::of_python(line) {
            self.frame_indent = Some(indent);
            self.push(number, Content::Frame(frame));
        } else if let Some(frame) = Frame::of_native(line) {
            self.push(number, Content::Frame(frame));
        } else if let Some(Item {
            content: Content::Frame(Frame { place: place @ None, .. }),
            line: above,
        }) = self.items.last_mut()
            && *above + 1 == number
            && line.starts_with("at ")
        {
            // Rust and TVM give a frame's place a line of its own.
            *place = SourcePlace::within(line);
        } else if !is_echo && !line.starts_with("Traceback (") && line.contains(char::is_alphabetic)
        {
            self.add_text(number, line, follows_panic);
        }
    }

    fn add_text(&mut self, number: u32, line: &str, follows_panic: bool) {
        let is_failure = follows_panic || speaks_of_failure(line);
        let words = line.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
        let mut names: Vec<&str> = words.filter(|word| Symbol::is_mangled(word)).collect();
        if names.is_empty() && Symbol::fills(line) {
            names.push(line);
        }
        for name in &names {
            if self.items.len() < limits::PRINTED_ITEMS && self.seen.insert((*name).to_owned()) {
                self.push(number, Content::Name((*name).to_owned(), None));
            }
        }
        let has_room = self.texts.len() <= FEW_LINES
            || (is_failure && self.texts.len() < limits::PRINTED_ITEMS);
        if names.is_empty() && has_room && self.seen.insert(line.to_owned()) {
            self.texts.push((
                Item { line: number, content: Content::Message(line.to_owned()) },
                is_failure,
            ));
        }
    }

    fn push(&mut self, line: u32, content: Content) {
        if self.items.len() < limits::PRINTED_ITEMS {
            self.items.push(Item { line, content });
        }
        self.is_cut |= self.items.len() == limits::PRINTED_ITEMS;
    }

    /// Adds its items to those of a profile, if there is one. That has titles and notes around it.
    pub fn finish(mut self, printed: &mut Printed) {
        if self.texts.len() > FEW_LINES || !printed.items.is_empty() {
            self.texts.retain(|(_, is_failure)| *is_failure);
        }
        if self.is_cut || self.texts.len() > limits::PRINTED_MESSAGES {
            let (items, messages) = (limits::PRINTED_ITEMS, limits::PRINTED_MESSAGES);
            printed.warnings.push(format!("the input is read only to the limit of {items} frames and names, and {messages} messages"));
        }
        self.items
            .extend(self.texts.into_iter().take(limits::PRINTED_MESSAGES).map(|(item, _)| item));
        self.items.sort_by_key(|item| item.line);
        printed.items.extend(self.items);
    }
}
