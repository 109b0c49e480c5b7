//! The containers in which an object keeps others, as a model keeps its layers.

use super::reader::{Reader, written_name};
use crate::model::python::{Node, NodeId};
use crate::model::{Argument, CallableId, NameId, Placement};
use ruff_python_ast::ExprCall;

impl Reader<'_> {
    /// The class and the name of `self.name`.
    pub fn class_of_field(&self, node: NodeId) -> Option<(CallableId, NameId)> {
        let Node::Attribute(base, name) = self.graph.get(node) else { return None };
        Some((self.class_of_receiver(base)?, name))
    }

    /// Notes that a container gets what a call has made, if it is a field: `self.layers[name] = Layer()`.
    pub fn add_to_field(&mut self, container: NodeId, item: NodeId) {
        if let Some((class, name)) = self.class_of_field(container)
            && matches!(self.graph.get(item), Node::Call(_) | Node::Either(_))
        {
            let items = self.collection(Node::Bag, &[item]);
            // A field that only a base class makes must not be hidden.
            if let Some(class) = self.class_mut(class)
                && class.stores.iter().any(|(it, _)| *it == name)
            {
                class.stores.push((name, items));
            }
        }
    }

    /// What the result of `nn.ModuleList(layers)` or `nn.Sequential(first, second)` holds. It also notes
    /// what `self.layers.append(Layer())` adds.
    pub fn held_layers(
        &mut self,
        call: &ExprCall,
        callee: NodeId,
        arguments: &[Argument<NodeId>],
    ) -> Option<NodeId> {
        let name = written_name(&call.func);
        if matches!(name, "append" | "insert" | "add_module")
            && let Node::Attribute(container, _) = self.graph.get(callee)
        {
            self.add_to_field(container, arguments.last()?.value);
        }
        if !self.rules.conventions.layer_containers.iter().any(|it| it == name) {
            return None;
        }
        if let [only] = arguments {
            return Some(only.value).filter(|it| !it.is_fixed());
        }
        let mut layers = Vec::new();
        for argument in arguments {
            let is_spread = argument.position == Placement::Spread;
            layers.push(if is_spread { self.element(argument.value) } else { argument.value });
        }
        Some(self.collection(Node::Bag, &layers)).filter(|it| !it.is_fixed())
    }
}
