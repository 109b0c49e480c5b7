//! Attributes that code assigns to an object other than its own `self`.

use super::budget::Question;
use super::evaluator::Evaluator;
use super::matching::arguments;
use super::value::{Alternative, Closure, Expression, FrameId, PyDef, Value};
use crate::model::python::{Node, NodeId};
use crate::model::{CallId, FileId};

/// What a file assigns to an attribute of the objects that `is_meant`.
fn assigned(
    ev: &Evaluator,
    file: FileId,
    frame: Option<FrameId>,
    name: &str,
    is_meant: impl Fn(&Alternative) -> bool,
) -> Option<Value> {
    let facts = ev.facts(file);
    let value = |node| ev.value(Expression { file, node, frame });
    let given = facts.python.stores.iter().filter(|(target, _)| match facts.python.node(*target) {
        Node::Attribute(object, it) => {
            facts.names.is(it, name) && value(object).alternatives().iter().any(&is_meant)
        }
        _ => false,
    });
    Some(Value::join(given.map(|(_, given)| value(*given).renamed()))).filter(|it| !it.is_empty())
}

/// What `self.state.pot = Pot()` gives to the `pot` of a class in the same file.
pub fn on_instance(ev: &Evaluator, class: PyDef, name: &str) -> Option<Value> {
    let is_instance =
        |it: &Alternative| matches!(it, Alternative::Instance(other, _) if *other == class);
    let find = || assigned(ev, class.file, None, name, is_instance);
    ev.once(Question::Member(class, format!("{name}=").into()), find)?
}

/// What a function's outermost decorator assigns to the wrapper that it returns, as in
/// `wrapper.native = native`.
pub fn on_wrapper(ev: &Evaluator, function: PyDef, name: &str) -> Option<Value> {
    let module = ev.module(function.file);
    let call = CallId(module.function(function.id)?.decorators.clone().last()?);
    let at = Expression::new(function.file, NodeId::UNKNOWN);
    let find = || {
        let decorator = ev.value(at.with(module.calls[call].callee));
        decorator.definitions().next()?;
        let result = ev.call(function.file, &decorator, &arguments(ev, at, call));
        let wrappers = result.filter(|it| matches!(it, Alternative::Function(_)));
        let [Alternative::Function(Closure { function: wrapper, outer, .. })] =
            wrappers.alternatives()
        else {
            return None;
        };
        let is_wrapper =
            |it: &Alternative| matches!(it, Alternative::Function(it) if it.function == *wrapper);
        assigned(ev, wrapper.file, *outer, name, is_wrapper)
    };
    ev.once(Question::Member(function, name.into()), find)?
}
