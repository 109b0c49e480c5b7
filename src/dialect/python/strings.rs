//! String literals, and the templates among them.

use super::reader::{Reader, span};
use crate::model::python::{Node, NodeId, TextLiteral};
use crate::source::{Span, find_word, is_word_at, spelling, words};
use ruff_python_ast::{ExprBytesLiteral, ExprStringLiteral, StringLiteral};

/// A longer string is source code or data. The longest schema that we know of has 1,500 bytes.
const MOST_BYTES: usize = 4096;

/// How a template marks its placeholders.
#[derive(Clone, Copy)]
pub enum Style {
    /// `"a.%s" % x`
    Percent,
    /// `"a.{}".format(x)`
    Braces,
}

impl Style {
    /// Where the first placeholder starts and ends.
    fn placeholder(self, template: &str) -> Option<(usize, usize)> {
        let (opener, is_closer): (char, fn(char) -> bool) = match self {
            Style::Percent => ('%', |c| c.is_ascii_alphabetic() || c == '%'),
            Style::Braces => ('{', |c| c == '}'),
        };
        let start = template.find(opener)?;
        Some((start, start + 2 + template[start + 1..].find(is_closer)?))
    }
}

impl Reader<'_> {
    /// The node for `value`, which the file writes at `place`.
    pub fn text(&mut self, value: &str, place: Span) -> NodeId {
        if value.len() > MOST_BYTES {
            return NodeId::PLAIN;
        }
        let is_spelled = self.spells(spelling::head(value), place);
        let value = self.graph.name(value);
        self.graph.text(TextLiteral { value, span: place, is_spelled, is_whole: false })
    }

    /// Whether a search would find each word of `head` at `place`.
    fn spells(&self, head: &str, place: Span) -> bool {
        let bytes = self.text.as_bytes();
        let start = place.start as usize;
        let written = place.of(self.text);
        if written.starts_with(head) && matches!(bytes[..start], [.., b'"' | b'\'' | b'}']) {
            return is_word_at(bytes, start, start + head.len())
                && !spelling::is_prose(bytes, start);
        }
        // In `"%s_a"`, the piece `_a` is no word of the file.
        let is_found = |word: &str| {
            let is_leading = |at: usize| {
                is_word_at(bytes, at, at + word.len()) && spelling::may_lead_string(bytes, at)
            };
            find_word(written.as_bytes(), word).any(|at| is_leading(start + at))
        };
        words(head).all(is_found)
    }

    fn part(&mut self, part: &StringLiteral) -> NodeId {
        self.text(&part.value, span(&part.content_range()))
    }

    /// `"a"` or `"a" "b"`
    pub fn string(&mut self, literal: &ExprStringLiteral) -> NodeId {
        if let Some(only) = literal.as_single_part_string() {
            let node = self.part(only);
            if let Node::Text(id) = self.graph.get(node) {
                self.graph.module.texts[id.0 as usize].is_whole = true;
            }
            return node;
        }
        let parts: Vec<NodeId> = literal.value.iter().map(|part| self.part(part)).collect();
        self.graph.list(Node::Concat, &parts)
    }

    /// `b"name"`, as a C API takes a name. Any other bytes are data.
    pub fn bytes(&mut self, literal: &ExprBytesLiteral) -> NodeId {
        let Some(only) = literal.as_single_part_bytestring() else { return NodeId::PLAIN };
        let place = span(&only.content_range());
        let written = place.of(self.text);
        if spelling::is_name(written) { self.text(written, place) } else { NodeId::PLAIN }
    }

    /// A template with `values` in its placeholders, in order. A placeholder with a name, a number
    /// or a format is filled with something unknown.
    pub fn filled(&mut self, template: NodeId, style: Style, values: &[NodeId]) -> NodeId {
        let Node::Text(id) = self.graph.get(template) else { return NodeId::UNKNOWN };
        self.graph.module.texts[id.0 as usize].is_whole = false;
        let text = self.graph.module.text(id);
        let template = self.graph.text_of(text.value).to_owned();
        // With escapes, offsets in the value are not those in the file.
        let is_verbatim = text.span.of(self.text) == template;
        let place = |start: usize, end: usize| match is_verbatim {
            true => Span::new(text.span.start as usize + start, text.span.start as usize + end),
            false => text.span,
        };
        let mut parts = Vec::new();
        let mut values = values.iter();
        let mut done = 0;
        while let Some((start, end)) = style.placeholder(&template[done..]) {
            let start = done + start;
            let end = done + end;
            if start > done {
                parts.push(self.text(&template[done..start], place(done, start)));
            }
            let value = values.next().copied().unwrap_or(NodeId::UNKNOWN);
            parts.push(if matches!(&template[start..end], "%s" | "{}") {
                value
            } else {
                NodeId::UNKNOWN
            });
            done = end;
        }
        if done < template.len() {
            parts.push(self.text(&template[done..], place(done, template.len())));
        }
        self.formatted(parts)
    }

    /// The string that formatting makes of some parts. Two with no text would look like `a + b`.
    pub fn formatted(&mut self, mut parts: Vec<NodeId>) -> NodeId {
        if parts.len() == 2 && !parts.iter().any(|part| self.is_string(*part)) {
            parts.push(self.constant(""));
        }
        self.graph.list(Node::Concat, &parts)
    }

    pub fn is_string(&self, node: NodeId) -> bool {
        matches!(self.graph.get(node), Node::Text(_) | Node::Concat(_))
    }

    /// Whether a value is an item of a literal, or of a literal's item.
    fn is_from_literal(&self, node: NodeId) -> bool {
        match self.graph.get(node) {
            Node::Renamed(inner) => self.is_from_literal(inner),
            Node::Item(items, _) | Node::Element(items) => {
                self.graph.is_literal(items) || self.is_from_literal(items)
            }
            _ => false,
        }
    }

    /// Whether a value is the `__name__` of something.
    pub fn is_own_name(&self, node: NodeId) -> bool {
        match self.graph.get(node) {
            Node::Renamed(inner) => self.is_own_name(inner),
            Node::Attribute(_, name) => self.graph.text_of(name) == "__name__",
            _ => false,
        }
    }

    /// A string that the file implies, and does not write.
    pub fn constant(&mut self, value: &str) -> NodeId {
        let value = self.graph.name(value);
        self.graph.text(TextLiteral {
            value,
            span: Span::default(),
            is_spelled: false,
            is_whole: false,
        })
    }

    /// `os.path.join(a, "b")` or `a / "b"`. Without a string among its parts it is of no interest.
    pub fn path(&mut self, parts: &[NodeId]) -> Option<NodeId> {
        if !parts.iter().any(|part| self.is_string(*part) || self.is_from_literal(*part)) {
            return None;
        }
        let slash = self.constant("/");
        let separated: Vec<NodeId> = parts.iter().flat_map(|part| [slash, *part]).skip(1).collect();
        Some(self.graph.list(Node::Concat, &separated))
    }

    /// `left + right`, if that may be a string or a list.
    pub fn sum(&mut self, left: NodeId, right: NodeId) -> Option<NodeId> {
        let is_number = |node: NodeId| node == NodeId::PLAIN;
        let says_nothing =
            |node: NodeId| matches!(self.graph.get(node), Node::Unknown | Node::Call(_));
        let is_arithmetic =
            is_number(left) || is_number(right) || (says_nothing(left) && says_nothing(right));
        if is_arithmetic && !self.graph.is_literal(left) && !self.graph.is_literal(right) {
            return None;
        }
        Some(self.graph.list(Node::Concat, &[left, right]))
    }
}
