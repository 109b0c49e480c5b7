//! The special methods behind `object[index]`, `for`, `with` and the operators.
//!
//! They lead far into a framework's code, and mostly to native results. So all but `with` wait for
//! [`Stage::Types`].

use super::native::{self, AskedOf};
use super::value::{Alternative, Expression, Given, Lazy, Value};
use super::{Evaluator, Stage, collections, typed};
use crate::model::python::{NodeId, Operator};

fn is_object(alternative: &Alternative) -> bool {
    matches!(alternative, Alternative::Instance(..) | Alternative::Object(_))
}

pub fn may_be_object(value: &Value) -> bool {
    let may_hold_one =
        |it: &Alternative| matches!(it, Alternative::Native { .. } | Alternative::Outside(_));
    value.alternatives().iter().any(|it| is_object(it) || may_hold_one(it))
}

/// What a special method of a Python or native object gives. Nothing, if that is not known.
fn call(ev: &Evaluator, object: &Alternative, name: &str, argument: Option<Lazy>) -> Option<Value> {
    let arguments = Vec::from_iter(argument.map(Given::Position));
    let result = match object {
        Alternative::Instance(class, _) => {
            ev.call(class.file, &ev.attribute(&object.clone().into(), name), &arguments)
        }
        Alternative::Object(class) => typed::result(
            ev,
            &native::members(ev.rules, class, name, AskedOf::Instance),
            &arguments,
        ),
        _ => return None,
    };
    // Such a method often has several ways, as for a slice and a number. If one is unknown, what the
    // others give must not speak against a guess.
    let is_partly_known = result.alternatives().contains(&Alternative::Unknown);
    let result =
        result.filter(|it| !is_partly_known || is_object(it) || *it == Alternative::Unknown);
    (!result.is_vague()).then_some(result)
}

/// What is given by an object whose special method is not known.
fn unknown_of(object: &Alternative) -> Value {
    match object {
        Alternative::Object(class) if let Some(path) = class[0].as_path() => {
            Alternative::Outside(path.clone().into()).into()
        }
        Alternative::Outside(_) => object.clone().into(),
        _ => Value::unknown(),
    }
}

fn as_container(ev: &Evaluator, object: &Alternative) -> Option<Value> {
    let Alternative::Object(class) = object else { return None };
    Some(typed::as_container(ev, class)).filter(|container| !container.is_empty())
}

/// `object(…)`, for a native object.
pub fn call_object(ev: &Evaluator, object: &Alternative) -> Value {
    call(ev, object, "__call__", None).unwrap_or_else(|| unknown_of(object))
}

/// `object[index]`
pub fn item(ev: &Evaluator, object: &Alternative, index: &dyn Fn() -> Value) -> Value {
    if let Some(container) = as_container(ev, object) {
        return container.map(|it| collections::subscript(ev, it, index));
    }
    let item = || call(ev, object, "__getitem__", Some(Lazy::Ready(index())));
    let is_known = is_object(object) && ev.has_reached(Stage::Types);
    is_known.then(item).flatten().unwrap_or_else(|| unknown_of(object))
}

/// Any item that a loop over an object gives.
pub fn element(ev: &Evaluator, object: &Alternative) -> Value {
    if !is_object(object) || !ev.has_reached(Stage::Types) {
        return unknown_of(object);
    }
    if let Some(container) = as_container(ev, object) {
        return container.map(|it| collections::element(ev, it));
    }
    let next = |iterator: &Alternative| match iterator {
        _ if let Some(container) = as_container(ev, iterator) => {
            container.map(|it| collections::element(ev, it))
        }
        _ if is_object(iterator) => {
            call(ev, iterator, "__next__", None).unwrap_or_else(Value::unknown)
        }
        // A generator, or the container that a native iterator runs over.
        Alternative::Bag(_) | Alternative::Sequence(_) => collections::element(ev, iterator),
        _ => Value::unknown(),
    };
    match call(ev, object, "__iter__", None).map(|iterator| iterator.map(next)) {
        Some(element) if !element.is_vague() => element,
        // A native sequence gives the same items by number.
        _ if matches!(object, Alternative::Object(_)) => {
            item(ev, object, &|| Alternative::Number.into())
        }
        _ => Value::unknown(),
    }
}

/// What `with manager as x` binds.
pub fn enter_manager(ev: &Evaluator, manager: &Alternative) -> Value {
    match manager {
        // What `@contextmanager` makes of a generator.
        Alternative::Bag(_) => collections::element(ev, manager),
        Alternative::Namespace(_) => manager.clone().into(),
        Alternative::Native { refs, .. } => {
            typed::held_by(ev, refs).filter(is_object).map(|it| enter_manager(ev, it))
        }
        _ => call(ev, manager, "__enter__", None).unwrap_or_else(|| unknown_of(manager)),
    }
    .or_unknown()
}

/// `left * right`, or `-left` if there is nothing on the right.
pub fn operation(ev: &Evaluator, operator: Operator, left: Expression, right: Expression) -> Value {
    if !ev.has_reached(Stage::Types) {
        return Value::unknown();
    }
    let right = (right.node != NodeId::NOTHING).then(|| ev.value(right));
    apply_operator(ev, operator, &ev.value(left), right.as_ref())
}

/// `left + right`, where `sum` is what they give as strings or lists.
pub fn add_objects(ev: &Evaluator, sum: Value, left: &Value, right: &Value) -> Value {
    if !sum.is_vague() || !ev.has_reached(Stage::Types) {
        return sum;
    }
    apply_operator(ev, Operator::Add, left, Some(right))
}

fn apply_operator(
    ev: &Evaluator,
    operator: Operator,
    left: &Value,
    right: Option<&Value>,
) -> Value {
    let on = |object: &Value, prefix: &str, other: Option<&Value>| {
        let name = format!("__{prefix}{}__", operator.word());
        let objects = object.contents().map(|it| match it {
            Alternative::Native { refs, .. } => typed::held_by(ev, refs),
            _ => it.clone().into(),
        });
        objects.map(|it| {
            call(ev, it, &name, other.cloned().map(Lazy::Ready)).unwrap_or_else(Value::unknown)
        })
    };
    match right {
        // `2 * vector`
        Some(right) if left.alternatives() == [Alternative::Plain] => on(right, "r", Some(left)),
        _ => on(left, "", right),
    }
    .or_unknown()
}
