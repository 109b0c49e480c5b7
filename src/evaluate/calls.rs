//! What a call gives.

use super::collections::subscript;
use super::frames::Frame;
use super::leads::{self, Path};
use super::libraries;
use super::matching::{find, name_argument, namespaces, rules_of};
use super::members::imported;
use super::state::{Evaluate, Question};
use super::value::{Alternative, Closure, Definition, Expression, FrameId, Given, Lazy, Value};
use crate::dialect::ctype_made_by;
use crate::model::{Effect, FileId, Kind, Rule};

/// The frame for a call of a function.
pub fn frame<'a>(ev: &impl Evaluate<'a>, closure: &Closure, arguments: &[Given]) -> FrameId {
    let (state, given) = (ev.state(), [&closure.bound[..], arguments].concat());
    let signature = &state.callable(closure.function).signature;
    state.frames.add(Frame::new(closure.function, closure.outer, signature, &given))
}

/// The `__init__` of a class, bound to a new instance.
pub fn initialiser<'a>(ev: &impl Evaluate<'a>, class: Definition) -> Option<Closure> {
    let method = ev.attribute(&Alternative::Instance(class, None).into(), "__init__");
    method.alternatives().iter().find_map(|method| match method {
        Alternative::Function(closure) => Some(closure.clone()),
        _ => None,
    })
}

/// What a rule with the role `library` returns.
pub fn library<'a>(ev: &impl Evaluate<'a>, rule: &Rule, arguments: &[Given]) -> Value {
    match rule.kind {
        Kind::Method | Kind::Operator => Alternative::Exports(rule.dialect.as_str().into()).into(),
        _ => libraries::loaded(ev, rule, arguments),
    }
}

/// `from` is the file that makes the call.
pub fn result<'a>(
    ev: &impl Evaluate<'a>,
    from: FileId,
    callee: &Alternative,
    arguments: &[Given],
) -> Value {
    for rule in rules_of(ev.state(), callee) {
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
        Alternative::Function(closure) => returned(ev, closure, arguments),
        Alternative::Class(class) => {
            let has_arguments = !arguments.is_empty();
            let method = if has_arguments { initialiser(ev, *class) } else { None };
            Alternative::Instance(*class, method.map(|method| frame(ev, &method, arguments))).into()
        }
        Alternative::Instance(..) => {
            let method = ev.attribute(&callee.clone().into(), "__call__");
            method.map(|method| match method {
                Alternative::Function(closure) => returned(ev, closure, arguments),
                _ => Value::unknown(),
            })
        }
        Alternative::Getter(items) => {
            let key = || find(arguments, Some(0), &[]).map_or_else(Value::unknown, |k| ev.force(k));
            subscript(ev, &Alternative::Dict(items.clone()), key).renamed()
        }
        Alternative::Returning(value) => value.clone(),
        Alternative::Standard(name) => standard(ev, from, name, arguments),
        Alternative::Native { leads, .. } => {
            Value::native(leads::beyond(leads, Path::CALL)).renamed()
        }
        Alternative::None => Value::default(),
        _ => Value::unknown(),
    }
}

fn returned<'a>(ev: &impl Evaluate<'a>, closure: &Closure, arguments: &[Given]) -> Value {
    let (state, Definition { file, id }) = (ev.state(), closure.function);
    let Some(function) = state.module(file).function(id) else { return Value::unknown() };
    let frame = frame(ev, closure, arguments);
    let value =
        || ev.value(Expression { file, node: function.returns, frame: Some(frame) }).renamed();
    let once = || state.once(Question::Result(closure.function), value).unwrap_or_default();
    state.step(&state.results, frame, once).unwrap_or_else(Value::unknown)
}

/// The join of what `step` makes of each whole string that `names` may be.
fn by_name(names: Option<Value>, step: impl Fn(&str) -> Value) -> Value {
    names.unwrap_or_else(Value::unknown).map(|name| match name {
        Alternative::Text(text) if let Some(name) = text.whole() => step(&name),
        _ => Value::unknown(),
    })
}

/// The module of a name such as `pkg._C` or `._C`.
fn import<'a>(ev: &impl Evaluate<'a>, from: FileId, names: Option<Value>) -> Value {
    let module = |written: &str| {
        let path = written.trim_start_matches('.');
        imported(ev.state().modules.import(from, written.len() - path.len(), path))
    };
    by_name(names, module).renamed()
}

/// The builtins that name an attribute or a module by a string, and those that keep arguments.
fn standard<'a>(ev: &impl Evaluate<'a>, from: FileId, name: &str, arguments: &[Given]) -> Value {
    let argument = |number: usize| find(arguments, Some(number), &[]).map(|given| ev.force(given));
    match name {
        "getattr" => {
            let base = argument(0).unwrap_or_else(Value::unknown);
            let receiver = find(arguments, Some(0), &[]).and_then(Lazy::expression);
            by_name(argument(1), |name| ev.attribute(&base, name).asked_of(receiver)).renamed()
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
