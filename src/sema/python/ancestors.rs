//! The bases of a Python class, and the native classes that stand to it as bases or subclasses do.

use super::budget::Question;
use super::callers::calls_named;
use super::calls::frame;
use super::matching::arguments;
use super::value::{Alternative, Expression, PyDef, Value};
use super::{Evaluator, seeds, typed};
use crate::model::python::{Node, NodeId};
use crate::model::{CallId, Callable, CallableId, Facts, FileId, Form, SETATTR};
use crate::source::{Language, limits};
use std::rc::Rc;

/// One of a class's bases, in the order in which Python looks through them.
#[derive(Clone, PartialEq)]
pub enum Ancestor {
    Class(PyDef),
    /// A base that no Python code defines.
    Other(Value),
}

/// A class and its bases, by C3 linearisation: with `A(B, C)` and `B(D)` it is `A, B, D, C`.
pub fn of(ev: &Evaluator, class: PyDef) -> Rc<[Ancestor]> {
    let linearise = || {
        let bases = ev.module(class.file).class(class.id).map_or(&[][..], |body| &body.bases);
        let mut lists: Vec<Vec<Ancestor>> = Vec::new();
        for base in bases {
            for alternative in
                ev.value(Expression::new(class.file, *base)).contents().alternatives()
            {
                match alternative {
                    Alternative::Class(base) => lists.push(of(ev, *base).to_vec()),
                    Alternative::Native { .. } | Alternative::Unknown => {
                        lists.push(vec![Ancestor::Other(alternative.clone().into())]);
                    }
                    _ => {}
                }
            }
        }
        lists.push(lists.iter().filter_map(|list| list.first().cloned()).collect());
        let mut order = merge_orders(Ancestor::Class(class), lists);
        if order.len() > limits::LINK_DEPTH {
            ev.catalog.note_limit(class.file, &limits::too_far());
        }
        order.splice(1..1, declaration(ev, class).map(Ancestor::Class));
        order.extend(extended_by(ev, class).map(Ancestor::Other));
        order.into()
    };
    let once = || ev.once(Question::Ancestors(class), linearise).unwrap_or_default();
    ev.step(|memos| &memos.ancestors, class, once).unwrap_or_default()
}

/// The class in a `.pxd` file that has the fields of a `cdef class`.
fn declaration(ev: &Evaluator, class: PyDef) -> Option<PyDef> {
    let tree = ev.catalog.tree();
    if !tree.file(class.file).language.is_cython() {
        return None;
    }
    let parts = ev.cython.parts(*ev.cython.mains(class.file).first()?);
    let is_header =
        |file: &FileId| *file != class.file && Language::is_cython_header(&tree.file(*file).name);
    let file = parts.iter().copied().find(is_header)?;
    let is_same = |it: &Callable| it.form == Form::Class && it.name() == ev.callable(class).name();
    let number = ev.facts(file).callables.iter().position(is_same)?;
    Some(PyDef { file, id: CallableId(number as u32) })
}

/// Takes, again and again, the first head that is in no list's tail. Python refuses bases that
/// leave none; here the first head is taken all the same.
fn merge_orders(class: Ancestor, mut lists: Vec<Vec<Ancestor>>) -> Vec<Ancestor> {
    let mut order = vec![class];
    while order.len() <= limits::LINK_DEPTH {
        lists.retain(|list| !list.is_empty());
        let mut heads = lists.iter().map(|list| &list[0]);
        let is_free = |head: &&Ancestor| lists.iter().all(|list| !list[1..].contains(head));
        let Some(next) = heads.clone().find(is_free).or(heads.next()).cloned() else { break };
        lists.iter_mut().for_each(|list| list.retain(|other| *other != next));
        order.push(next);
    }
    order
}

/// The native class onto which a decorator copies the methods of a class, so that their `self` is native:
///
/// ```python
/// def extends(native):
///     def apply(cls):
///         for name, member in vars(cls).items():
///             setattr(native, name, member)
///     return apply
///
/// @extends(_kiln.Pot)
/// class MorePot: ...
/// ```
fn extended_by(ev: &Evaluator, class: PyDef) -> Option<Value> {
    let module = ev.module(class.file);
    let at = Expression::new(class.file, NodeId::UNKNOWN);
    let decorators = &module.class(class.id)?.decorators;
    decorators.iter().filter_map(|call| seeds::decorator_maker(module, *call)).find_map(|maker| {
        module.last_name(module.calls.arguments(maker).first()?.value)?;
        let callee = ev.value(at.with(module.calls[maker].callee));
        let [Alternative::Function(decorator)] = callee.alternatives() else { return None };
        let number =
            parameter_given_attributes(ev.facts(decorator.function.file), decorator.function.id)?;
        let given = ev.frames.get(frame(ev, decorator, &arguments(ev, at, maker)));
        let target = ev.force(given.arguments.get(number)?.as_ref()?);
        matches!(target.alternatives(), [Alternative::Native { .. }]).then_some(target)
    })
}

/// The number of the parameter that a function, or one in it, hands to `setattr` as the object.
fn parameter_given_attributes(facts: &Facts, function: CallableId) -> Option<usize> {
    let module = &facts.python;
    module.function(function)?.calls.clone().map(CallId).find_map(|call| {
        let Node::Standard(callee) = module.node(module.calls[call].callee) else { return None };
        match module.node(module.calls.arguments(call).first()?.value) {
            Node::Parameter(owner, number)
                if owner == function && facts.names.is(callee, SETATTR) =>
            {
                Some(number.into())
            }
            _ => None,
        }
    })
}

/// Instances of the native classes that an abstract class's file registers on it, as in
/// `Vessel.register(_kiln.Pot)`.
pub fn registered_on(ev: &Evaluator, class: PyDef) -> Value {
    let module = ev.module(class.file);
    let find = || {
        let mut instances = Vec::new();
        for call in calls_named(ev, class.file, "register") {
            if let Node::Attribute(receiver, _) = module.node(module.calls[call].callee)
                && let [given] = module.calls.arguments(call)
                && ev.evaluate(class.file, receiver).definitions().eq([class])
            {
                let refs =
                    Vec::from_iter(ev.evaluate(class.file, given.value).native_refs().cloned());
                instances.push(typed::instance(&refs).filter(|it| *it != Alternative::Unknown));
            }
        }
        Value::join(instances)
    };
    // A class that has a `register` of its own keeps some registry, and is no base of its entries.
    let members = module.class(class.id).map_or(&[][..], |body| &body.members);
    if members.iter().any(|(name, _)| ev.facts(class.file).names.is(*name, "register")) {
        return Value::default();
    }
    ev.step(|memos| &memos.registered, class, find).unwrap_or_default()
}
