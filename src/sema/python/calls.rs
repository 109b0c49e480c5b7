//! What a call gives.

use super::Evaluator;
use super::attributes::attribute;
use super::budget::Question;
use super::classes::{self, Through};
use super::collections::subscript;
use super::frames::Frame;
use super::matching::{find, name_argument, namespaces, rules_of};
use super::members::import_value;
use super::value::{Alternative, Closure, Expression, FrameId, Given, Lazy, PyDef, Value};
use super::{ancestors, libraries, protocols, typed};
use crate::dialect::ctype_made_by;
use crate::model::{Effect, FileId, Kind, Rule};
use crate::source::limits::{self, Limit};

/// The frame for a call of a function.
pub fn frame(ev: &Evaluator, closure: &Closure, arguments: &[Given]) -> FrameId {
    let given = [&closure.bound[..], arguments].concat();
    let signature = &ev.callable(closure.function).signature;
    ev.frames.add(Frame::new(closure.function, closure.outer, signature, &given))
}

/// The `__init__` of a class, bound to a new instance.
pub fn initialiser(ev: &Evaluator, class: PyDef) -> Option<Closure> {
    let method = ev.attribute(&Alternative::Instance(class, None).into(), "__init__");
    method.alternatives().iter().find_map(|method| match method {
        Alternative::Function(closure) => Some(closure.clone()),
        _ => None,
    })
}

/// What a rule with the role `library` returns.
pub fn library(ev: &Evaluator, rule: &Rule, arguments: &[Given]) -> Value {
    match rule.kind {
        Kind::Method | Kind::Operator => Alternative::Loaded(rule.dialect.as_str().into()).into(),
        _ => libraries::load_library(ev, rule, arguments),
    }
}

/// `from` is the file that makes the call.
pub fn result(ev: &Evaluator, from: FileId, callee: &Alternative, arguments: &[Given]) -> Value {
    for rule in rules_of(ev, callee) {
        match rule.role {
            Effect::Import => return import(ev, from, name_argument(ev, rule, arguments)),
            Effect::Library => return library(ev, rule, arguments),
            Effect::Namespace => return namespaces(ev, rule, arguments),
            // A class that takes a key is still a class.
            _ if matches!(callee, Alternative::Class(_)) => {}
            _ => return Value::unknown(),
        }
    }
    match callee {
        Alternative::Function(closure) => call_function(ev, closure, arguments),
        Alternative::Class(class) => construct_instance(ev, *class, arguments),
        Alternative::Instance(..) => {
            let method = ev.attribute(&callee.clone().into(), "__call__");
            method.map(|method| match method {
                Alternative::Function(closure) => call_function(ev, closure, arguments),
                _ => Value::unknown(),
            })
        }
        Alternative::Getter(items) => {
            let key = || find(arguments, Some(0), &[]).map_or_else(Value::unknown, |k| ev.force(k));
            subscript(ev, &Alternative::Dict(items.clone()), &key).renamed()
        }
        Alternative::Returning(value) => Value::clone(value),
        Alternative::Standard(name) => standard(ev, from, name, arguments),
        Alternative::Native { refs, .. } => typed::result(ev, refs, arguments),
        Alternative::Object(_) | Alternative::Outside(_) => protocols::call_object(ev, callee),
        Alternative::None => Value::default(),
        _ => Value::unknown(),
    }
}

/// What calling a Python class gives: an instance, unless its `__new__` returns something else.
fn construct_instance(ev: &Evaluator, class: PyDef, arguments: &[Given]) -> Value {
    let method = if arguments.is_empty() { None } else { initialiser(ev, class) };
    let instance = Alternative::Instance(class, method.map(|method| frame(ev, &method, arguments)));
    let maker = classes::member(ev, class, Through::Class, "__new__");
    let [Alternative::Function(maker)] = maker.alternatives() else { return instance.into() };
    let given =
        [&[Given::Position(Lazy::Ready(Alternative::Class(class).into()))], arguments].concat();
    call_function(ev, maker, &given).or_unknown().map(|made| match made {
        Alternative::Instance(other, _) if *other != class => made.clone().into(),
        Alternative::Object(_) => made.clone().into(),
        // `super().__new__(cls)`, or what a cache holds.
        _ => instance.clone().into(),
    })
}

/// A value that an annotation or `isinstance` says is of a class.
pub fn instance_of(ev: &Evaluator, class: &Alternative) -> Value {
    let rules = rules_of(ev, class).into_iter().filter(|rule| rule.role == Effect::Library);
    let libraries = rules.map(|rule| library(ev, rule, &[]));
    let instance = match class {
        Alternative::Class(class) => Value::join([
            Alternative::Instance(*class, None).into(),
            ancestors::registered_on(ev, *class),
        ]),
        Alternative::Spelled(_, value) => ev.value(*value).map(|class| instance_of(ev, class)),
        Alternative::Native { refs, .. } => typed::instance(refs),
        Alternative::Plain | Alternative::Standard(_) => Value::plain(),
        _ => Value::unknown(),
    };
    Value::join(libraries.chain([instance]))
}

fn call_function(ev: &Evaluator, closure: &Closure, arguments: &[Given]) -> Value {
    let PyDef { file, id } = closure.function;
    let Some(function) = ev.module(file).function(id) else { return Value::unknown() };
    let frame = frame(ev, closure, arguments);
    // A list's items are evaluated after its function has returned, so the question below is not enough.
    if ev.frames.callers(frame).any(|caller| caller.function == closure.function) {
        return Value::default();
    }
    let is_deep = ev.frames.callers(frame).nth(limits::NESTED_CALLS - 1).is_some();
    let frame = if is_deep {
        ev.meet(Limit::NestedCalls);
        self::frame(ev, &Closure { bound: [].into(), ..closure.clone() }, &[Given::Unknown])
    } else {
        frame
    };
    let value =
        || ev.value(Expression { file, node: function.returns, frame: Some(frame) }).renamed();
    let once =
        || ev.once_in(Some(frame), Question::Result(closure.function), value).unwrap_or_default();
    ev.step(|memos| &memos.results, frame, once).unwrap_or_else(Value::unknown)
}

/// The join of what `step` makes of each whole string that `names` may be.
fn by_name(names: Option<Value>, step: impl Fn(&str) -> Value) -> Value {
    names.unwrap_or_else(Value::unknown).map(|name| match name {
        Alternative::Text(text) if let Some(name) = text.whole() => step(&name),
        _ => Value::unknown(),
    })
}

/// The module of a name such as `pkg._C` or `._C`.
fn import(ev: &Evaluator, from: FileId, names: Option<Value>) -> Value {
    let module = |written: &str| {
        let path = written.trim_start_matches('.');
        import_value(ev.modules.import(from, written.len() - path.len(), path))
    };
    by_name(names, module).renamed()
}

/// The builtins that name an attribute or a module by a string, and those that keep arguments.
fn standard(ev: &Evaluator, from: FileId, name: &str, arguments: &[Given]) -> Value {
    let argument = |number: usize| find(arguments, Some(number), &[]).map(|given| ev.force(given));
    match name {
        "getattr" => {
            let base = argument(0).unwrap_or_else(Value::unknown);
            let receiver = find(arguments, Some(0), &[]).and_then(Lazy::expression);
            by_name(argument(1), |name| attribute(ev, &base, name, receiver)).renamed()
        }
        "importlib.import_module" | "__import__" => import(ev, from, argument(0)),
        "types.SimpleNamespace" => Alternative::Fields(arguments.into()).into(),
        "functools.partial" => {
            argument(0).unwrap_or_else(Value::unknown).map(|function| match function {
                Alternative::Function(closure) => {
                    let bound =
                        [&closure.bound[..], arguments.get(1..).unwrap_or(&[])].concat().into();
                    Alternative::Function(Closure { bound, ..closure.clone() }).into()
                }
                // With keywords alone, the positions of the other arguments stay as they are.
                // What the function is given in the end is not known, though.
                other if find(arguments, Some(1), &[]).is_none() => {
                    Value::join([Value::from(other.clone()).renamed(), Value::unknown()])
                }
                _ => Value::unknown(),
            })
        }
        _ if let Some(made) = ctype_made_by(name) => Alternative::Standard(made.into()).into(),
        _ => Value::plain(),
    }
}
