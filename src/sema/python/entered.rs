//! The Python functions that a call runs.

use super::Evaluator;
use super::calls::initialiser;
use super::value::{Alternative, Expression, PyDef, Value};
use crate::model::python::Node;
use crate::model::{CallId, FileId};

fn functions(value: &Value) -> Vec<PyDef> {
    let function = |alternative: &Alternative| match alternative {
        Alternative::Function(closure) => Some(closure.function),
        _ => None,
    };
    value.alternatives().iter().filter_map(function).collect()
}

/// A method of an object or a class or, where a library's base class has that, the method which it
/// runs: `forward` for `Blur.apply` and for a module's `__call__`.
fn method(ev: &Evaluator, owner: &Alternative, name: &str) -> Vec<PyDef> {
    let named = |name: &str| functions(&ev.attribute(&owner.clone().into(), name));
    let direct = named(name);
    let entered = ev.rules.conventions.entered.get(name);
    match entered {
        Some(entered) if direct.is_empty() => named(entered),
        _ => direct,
    }
}

fn of_value(ev: &Evaluator, callee: &Value) -> Vec<PyDef> {
    let mut found = functions(callee);
    for alternative in callee.alternatives() {
        match alternative {
            Alternative::Class(class) => {
                found.extend(initialiser(ev, *class).map(|it| it.function))
            }
            Alternative::Instance(..) => found.extend(method(ev, alternative, "__call__")),
            Alternative::Spelled(_, callee_value) => {
                found.extend(functions(&ev.value(*callee_value)))
            }
            _ => {}
        }
    }
    found
}

pub fn by_call(ev: &Evaluator, file: FileId, call: CallId) -> Vec<PyDef> {
    let facts = ev.facts(file);
    let mut callee = facts.python.calls[call].callee;
    let mut found = of_value(ev, &ev.value(Expression::new(file, callee)));
    // `blur = Blur.apply`
    while let Node::Renamed(inner) = facts.python.node(callee) {
        callee = inner;
    }
    if let Node::Attribute(base, name) = facts.python.node(callee)
        && found.is_empty()
    {
        for owner in ev.value(Expression::new(file, base)).alternatives() {
            if let Alternative::Class(_) = owner {
                found.extend(method(ev, owner, &facts.names[name]));
            }
        }
    }
    found
}
