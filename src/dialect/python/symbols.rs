//! The ways of ctypes and cffi to name a library or one of its symbols, beside an attribute.

use super::reader::{Reader, written_name};
use crate::model::python::{Node, NodeId};
use crate::model::{Argument, Presence};
use crate::source::is_word_byte;
use ruff_python_ast::{Expr, ExprCall};

impl Reader<'_> {
    /// Notes that a string may name a symbol, as in `library["name"]`, and gives that item.
    pub fn note_symbol(&mut self, library: NodeId, name: NodeId) -> Option<NodeId> {
        let Node::Text(text) = self.graph.get(name) else { return None };
        let text = self.graph.module.text(text);
        let is_name = text.is_spelled && self.graph.text_of(text.value).bytes().all(is_word_byte);
        if !is_name
            || library == NodeId::UNKNOWN
            || self.graph.is_plain(library)
            || matches!(self.graph.get(library), Node::Dict(_))
        {
            return None;
        }
        let item = self.graph.node(Node::Subscript(library, name));
        self.note(item, text.span)?.presence = Presence::Possible;
        Some(item)
    }

    /// The symbol of `c_int.in_dll(library, "name")`, or of `prototype(("name", library))`.
    pub fn symbol_in_call(
        &mut self,
        call: &ExprCall,
        arguments: &[Argument<NodeId>],
    ) -> Option<NodeId> {
        let readers = &self.rules.conventions.symbol_readers;
        match (&call.arguments.args[..], arguments) {
            ([_, Expr::StringLiteral(_)], [library, name])
                if readers.iter().any(|it| it == written_name(&call.func)) =>
            {
                self.note_symbol(library.value, name.value);
                None
            }
            ([Expr::Tuple(pair), ..], [first, ..])
                if pair.elts.first().is_some_and(Expr::is_string_literal_expr) =>
            {
                let Node::Sequence(items) = self.graph.get(first.value) else { return None };
                let &[name, library] = self.graph.module.list(items) else { return None };
                let function = self.note_symbol(library, name)?;
                for setting in ["restype", "argtypes"] {
                    let attribute = self.attribute(function, setting);
                    self.graph.module.assigned.push(attribute);
                }
                // A second argument gives names and defaults to the parameters, and takes outputs away.
                (arguments.len() == 1).then_some(function)
            }
            _ => None,
        }
    }
}
