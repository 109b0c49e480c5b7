//! What a registration returns, where that stands for its key in later calls:
//!
//! ```python
//! @custom_op("kiln::fire")
//! def fire(x): ...
//! fire.register_kernel("cuda", f)     # read as custom_op.register_kernel("kiln::fire", "cuda", f)
//! register_kernel(fire, "cuda", f)    # read as register_kernel("kiln::fire", "cuda", f)
//! ```

use super::graph::ModuleBuilder;
use crate::model::python::{Node, NodeId};
use crate::model::{Argument, Effect, Key, NameForm, Placement, Rules};
use crate::source::Span;

/// The last name of the rule that registered a value, and the name that it was given.
fn registration(graph: &ModuleBuilder, rules: &Rules, value: NodeId) -> Option<(String, NodeId)> {
    let module = &graph.module;
    let maker = match module.node(value) {
        Node::Call(call) => call,
        _ => module.decorators(value).find_map(|call| {
            match module.node(module.calls[call].callee) {
                Node::Call(maker) => Some(maker),
                _ => None,
            }
        })?,
    };
    let Node::Spelled { path, .. } = module.node(module.calls[maker].callee) else { return None };
    let path = graph.text_of(path);
    let rule = rules
        .for_callee(path)
        .find(|rule| rule.role == Effect::Definition && rule.name == NameForm::Schema)?;
    let name = module.calls.arguments(maker).get(rule.argument)?;
    Some((Key::last_name(path).to_owned(), name.value))
}

/// Gives a call the key's name in place of such a value, and returns the callee that takes it.
/// `span` is the place of the callee's last name.
pub fn with_name(
    graph: &mut ModuleBuilder,
    rules: &Rules,
    callee: NodeId,
    span: Span,
    arguments: &mut Vec<Argument<NodeId>>,
) -> NodeId {
    match graph.get(callee) {
        Node::Attribute(receiver, method)
            if let Some((maker, name)) = registration(graph, rules, receiver) =>
        {
            let path = [&maker, ".", graph.text_of(method)].concat();
            if rules.for_callee(&path).next().is_some() {
                arguments.insert(0, Argument { value: name, span, position: Placement::Next });
                let path = graph.name(&path);
                return graph.node(Node::Spelled { path, value: callee });
            }
        }
        Node::Spelled { path, .. } if let Some(first) = arguments.first() => {
            let takes_schema =
                rules.for_callee(graph.text_of(path)).any(|rule| rule.name == NameForm::Schema);
            if takes_schema && let Some((_, name)) = registration(graph, rules, first.value) {
                arguments[0].value = name;
            }
        }
        _ => {}
    }
    callee
}
