//! `torch.library`: operators that Python defines and implements.

use super::{Decorated, written_name};
use crate::dialect::python::Reader;
use crate::dialect::torch;
use crate::model::python::{Node, NodeId};
use crate::model::{Fact, Handle, Role, Root};
use ruff_python_ast::{Expr, ExprCall};

impl<'a> Reader<'a> {
    /// The namespace of the `Library` that a name is bound to.
    fn namespace(&self, library: &Expr) -> Option<Handle> {
        let Node::Operators(name) =
            self.get(self.scopes.look_up(&library.as_name_expr()?.id)?.0.node)
        else {
            return None;
        };
        Some(Handle::of(Root::Named(self.facts.python.name(name).to_owned())))
    }

    /// Reads a call of `torch.library` or of a `Library`'s method, and gives its value.
    pub(super) fn library_call(
        &mut self,
        call: &'a ExprCall,
        callee: NodeId,
        decorated: Option<&Decorated<'a>>,
    ) -> Option<NodeId> {
        let name = self.facts.python.last_name(callee).unwrap_or(written_name(&call.func));
        let role = match name {
            "define" | "custom_op" | "triton_op" => Role::Definition,
            "impl" | "register_kernel" => Role::Implementation,
            "register_fake" | "impl_abstract" | "register_autograd" | "register_vmap" => {
                Role::Reference
            }
            "Library" | "_scoped_library" if self.dotted(callee).contains("library.") => {
                let namespace = self.literal(call.arguments.args.first()?)?.text;
                let namespace = self.name(namespace);
                return Some(self.node(Node::Operators(namespace)));
            }
            _ => return None,
        };
        let arguments = &call.arguments.args[..];
        let receiver =
            call.func.as_attribute_expr().and_then(|method| self.namespace(&method.value));
        let (library, arguments) = match (receiver, self.namespace(arguments.first()?)) {
            (Some(library), _) => (library, arguments),
            _ if !self.dotted(callee).contains("library.") => return None,
            (None, Some(library)) => (library, &arguments[1..]),
            (None, None) => (Handle::of(Root::Unknown), arguments),
        };
        let schema = self.literal(arguments.first()?)?;
        let fact =
            torch::operator(&schema.text, role, schema.span, schema.span != schema.whole, library)?;
        let bindings = arguments
            .get(1)
            .and_then(|function| self.function_named(function))
            .into_iter()
            .collect();
        self.add(Fact { bindings, ..fact }, decorated);
        Some(NodeId::UNKNOWN)
    }
}
