//! Attributes that a call names by a string, as `getattr` and the tools for mocking do.

use super::reader::Reader;
use crate::model::python::{Node, NodeId, TextLiteral};
use crate::model::{Argument, Presence, Strings};
use crate::source::{Span, is_word_byte};
use ruff_python_ast::ExprCall;

impl Reader<'_> {
    /// The string that an argument is, if it is written in the call itself.
    fn literal(&self, argument: &Argument<NodeId>) -> Option<TextLiteral> {
        let Node::Text(text) = self.graph.get(argument.value) else { return None };
        Some(self.graph.module.text(text)).filter(|text| argument.span.covers(text.span))
    }

    /// The attribute that the first two arguments name, as in `getattr(base, "name")`.
    pub fn attribute_in_string(
        &mut self,
        call: &ExprCall,
        arguments: &[Argument<NodeId>],
    ) -> Option<NodeId> {
        let [base, name, ..] = arguments else { return None };
        let text = self.literal(name)?;
        let attribute = self.graph.text_of(text.value).to_owned();
        let node = self.attribute(base.value, &attribute);
        if text.is_spelled {
            self.note_member(node, text.span, call.arguments.args.first()?);
        }
        Some(node)
    }

    /// Notes the attribute that `patch.object(base, "name")` or `patch("pkg.base.name")` replaces.
    /// It need not exist, since the call may create it.
    pub fn note_patched(&mut self, call: &ExprCall, arguments: &[Argument<NodeId>]) {
        let Some(first) = arguments.first() else { return };
        let written = self.written(&*call.func);
        let conventions = &self.rules.conventions;
        let is_among = |names: &Strings| {
            let before = |name: &String| written.strip_suffix(name.as_str());
            names.iter().filter_map(before).any(|rest| rest.is_empty() || rest.ends_with('.'))
        };
        let known = self.graph.module.uses.len();
        match self.literal(first) {
            Some(path) if is_among(&conventions.path_namers) => self.attribute_in_path(path),
            None if call.func.is_attribute_expr() && is_among(&conventions.attribute_namers) => {
                self.attribute_in_string(call, arguments);
            }
            _ => {}
        }
        for used in &mut self.graph.module.uses[known..] {
            used.presence = Presence::Possible;
        }
    }

    fn attribute_in_path(&mut self, text: TextLiteral) {
        let path = text.span.of(self.text);
        let is_name = |part: &str| !part.is_empty() && part.bytes().all(is_word_byte);
        let Some((top, rest)) = path.split_once('.') else { return };
        if !path.split('.').all(is_name) {
            return;
        }
        let mut node = self.module(0, top);
        let mut last = top;
        for name in rest.split('.') {
            (node, last) = (self.attribute(node, name), name);
        }
        self.note(node, Span { start: text.span.end - last.len() as u32, end: text.span.end });
    }
}
