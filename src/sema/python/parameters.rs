//! What a parameter holds: in one call of its function, or in any.

use super::budget::Question;
use super::callers::ParameterOf;
use super::value::{Alternative, Expression, PyDef, Value};
use super::{Evaluator, Stage, callers, pytest};
use crate::model::CallableId;
use crate::model::python::{Node, NodeId};

/// What the call gives a parameter; nothing if no call is known.
pub fn argument_in_frame(
    ev: &Evaluator,
    at: Expression,
    function: CallableId,
    number: usize,
) -> Option<Value> {
    let definition = PyDef { file: at.file, id: function };
    let id = ev.frames.find(at.frame, definition)?;
    let frame = ev.frames.get(id);
    let parameter = ev.module(at.file).function(function)?.parameters.get(number)?;
    match &frame.arguments[number] {
        // The `self` of an `__init__` is the instance that this very call makes.
        Some(object) if number == 0 && ev.callable(definition).name() == "__init__" => {
            Some(ev.force(object).map(|object| match object {
                Alternative::Instance(class, None) => {
                    Alternative::Instance(*class, Some(id)).into()
                }
                other => other.clone().into(),
            }))
        }
        Some(argument) => Some(ev.force_argument(id, argument).renamed()),
        None if frame.is_open || parameter.default == NodeId::NOTHING => None,
        None => Some(
            ev.value(Expression { node: parameter.default, frame: frame.outer, ..at }).renamed(),
        ),
    }
}

pub fn value(ev: &Evaluator, at: Expression, function: CallableId, number: usize) -> Value {
    let module = ev.module(at.file);
    let Some(parameter) = module.function(function).and_then(|it| it.parameters.get(number)) else {
        return Value::unknown();
    };
    let own_class = module.class_of(function).filter(|_| number == 0);
    let stated = || match (own_class, module.node(parameter.stated)) {
        // `self` is never of a class that is merely registered on its own.
        (Some(id), Node::Instance(_)) => {
            let own = PyDef { file: at.file, id };
            Alternative::Instance(ev.frames.derived_class(at.frame, own).unwrap_or(own), None)
                .into()
        }
        _ => ev.evaluate(at.file, parameter.stated),
    };
    if let Some(given) = argument_in_frame(ev, at, function, number) {
        // The annotation explains what the caller leaves unknown.
        let is_new = |stated: &Alternative| {
            let is_same = |it: &Alternative| matches!((it, stated), (Alternative::Instance(one, _), Alternative::Instance(other, _)) if one == other);
            !given.alternatives().iter().any(is_same)
        };
        return given.map(|given| match given {
            Alternative::Unknown => stated().filter(is_new).or_unknown(),
            known => known.clone().into(),
        });
    }
    let default = ev.evaluate(at.file, parameter.default).renamed();
    if own_class.is_some() {
        return Value::join([stated(), default]);
    }
    let class = module
        .class_of(function)
        .and_then(|id| ev.frames.derived_class(at.frame, PyDef { file: at.file, id }));
    let taker =
        ParameterOf { function: PyDef { file: at.file, id: function }, parameter: number, class };
    Value::join([stated(), default, from_callers(ev, taker)])
}

/// What callers give a parameter, as far as it tells what the parameter's attributes are.
fn from_callers(ev: &Evaluator, taker: ParameterOf) -> Value {
    let ParameterOf { function, parameter: number, .. } = taker;
    let has_others =
        callers::may_be_called_elsewhere(ev, function) && ev.has_reached(Stage::Workspace);
    if !ev.has_reached(Stage::Callers) {
        return Value::default();
    }
    let all = || {
        let from_pytest = pytest::argument(ev, function, number).unwrap_or_default();
        // A fixture is often a factory, and `parametrize` lists names for `getattr`.
        let factories =
            from_pytest.filter(|it| matches!(it, Alternative::Function(_) | Alternative::Text(_)));
        let mut values = vec![from_pytest];
        values.extend(callers::arguments_in_file(ev, taker).iter().map(|given| ev.force(given)));
        if has_others {
            // The callers of those callers are not searched for, or the search would have no end.
            let nearby = ev.at(Stage::Callers);
            values
                .extend(callers::arguments_elsewhere(ev, taker).iter().map(|it| nearby.force(it)));
        }
        Value::join(
            values.iter().map(|value| value.filter(is_telling).renamed()).chain([factories]),
        )
    };
    ev.once(Question::Callers(function, number), all).unwrap_or_default()
}

fn is_telling(given: &Alternative) -> bool {
    match given {
        Alternative::Instance(..) | Alternative::Class(_) | Alternative::Fields(_) => true,
        Alternative::Sequence(_) | Alternative::Bag(_) | Alternative::Dict(_) => true,
        // These speak against a guess.
        Alternative::Plain | Alternative::Outside(_) => true,
        _ => given.may_lead_out(),
    }
}
