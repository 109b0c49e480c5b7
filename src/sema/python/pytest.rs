//! What pytest gives to the parameters of a test or a fixture.
//!
//! ```python
//! @pytest.fixture                     # here, in the test's class, or in a `conftest.py` above
//! def vessel(): yield _kiln.Pot()
//!
//! @pytest.mark.parametrize("make, size", [(_kiln.Pot, 3)])
//! def test_it(vessel, make, size): ...
//! ```

use super::callers::name_of;
use super::classes::{self, Through};
use super::matching::{arguments, find};
use super::value::{Alternative, Expression, Given, Lazy, PyDef, Value};
use super::{Evaluator, collections, members, seeds};
use crate::model::python::{Node, NodeId};
use crate::model::{CallId, FileId};
use crate::workspace::paths;

pub fn argument(ev: &Evaluator, function: PyDef, number: usize) -> Option<Value> {
    let callable = ev.callable(function);
    if !callable.name().starts_with("test") && !is_fixture(ev, function) {
        return None;
    }
    let name = callable.signature.parameters().get(number)?.name.of(&callable.signature.text);
    if name == "request" {
        return request(ev, function);
    }
    parametrized_values(ev, function, name).or_else(|| fixture_value(ev, function, name))
}

/// The calls that make a function's decorators, or that apply them where they take no arguments,
/// and whose callees have a last name.
fn decorators_named(
    ev: &Evaluator,
    file: FileId,
    applied: impl Iterator<Item = CallId>,
    name: &str,
) -> Vec<CallId> {
    let facts = ev.facts(file);
    let calls = applied.map(|call| seeds::decorator_maker(&facts.python, call).unwrap_or(call));
    calls.filter(|call| name_of(facts, facts.python.calls[*call].callee) == Some(name)).collect()
}

fn applied_to(ev: &Evaluator, function: PyDef) -> impl Iterator<Item = CallId> + use<> {
    ev.module(function.file)
        .function(function.id)
        .map_or(0..0, |it| it.decorators.clone())
        .map(CallId)
}

fn is_fixture(ev: &Evaluator, function: PyDef) -> bool {
    !decorators_named(ev, function.file, applied_to(ev, function), "fixture").is_empty()
}

/// The `request` of a fixture under `@pytest.fixture(params=[…])`, whose `param` is one of those.
fn request(ev: &Evaluator, fixture: PyDef) -> Option<Value> {
    let call = *decorators_named(ev, fixture.file, applied_to(ev, fixture), "fixture").first()?;
    let given = arguments(ev, Expression::new(fixture.file, NodeId::UNKNOWN), call);
    let rows = ev.force(find(&given, None, &["params".to_owned()])?);
    let param =
        Given::Keyword("param".into(), Lazy::Ready(rows.map(|rows| column_of(ev, rows, 0, 1))));
    Some(Alternative::Fields([param].into()).into())
}

/// The values that `parametrize`, on a test or on its class, lists for a name.
fn parametrized_values(ev: &Evaluator, test: PyDef, name: &str) -> Option<Value> {
    let module = ev.module(test.file);
    let class = module.class_of(test.id).and_then(|class| module.class(class));
    let applied =
        applied_to(ev, test).chain(class.into_iter().flat_map(|it| it.decorators.iter().copied()));
    decorators_named(ev, test.file, applied, "parametrize").into_iter().find_map(|call| {
        let [names, rows, others @ ..] = module.calls.arguments(call) else { return None };
        let names = names_in(ev, &ev.evaluate(test.file, names.value));
        let column = names.iter().position(|it| it == name)?;
        // With `indirect=True`, the values go to a fixture of that name.
        if others.iter().any(|argument| argument.value == NodeId::TRUE) {
            return None;
        }
        Some(
            ev.evaluate(test.file, rows.value).map(|rows| column_of(ev, rows, column, names.len())),
        )
    })
}

/// The names in `"make, size"` or `("make", "size")`.
fn names_in(ev: &Evaluator, argument: &Value) -> Vec<String> {
    let strings = argument.map(|it| match it {
        Alternative::Sequence(_) => collections::element(ev, it),
        _ => it.clone().into(),
    });
    let joined = strings.texts().filter_map(|text| text.whole()).collect::<Vec<_>>().join(",");
    joined.split(',').map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()).collect()
}

fn column_of(ev: &Evaluator, rows: &Alternative, column: usize, columns: usize) -> Value {
    let (Alternative::Sequence(rows) | Alternative::Bag(rows)) = rows else {
        return Value::default();
    };
    Value::join(rows.iter().map(
        |row| match row.expression().and_then(|at| in_param(ev, at, column)) {
            Some(value) => value,
            None if columns == 1 => ev.force(row),
            None => ev.force(row).map(|row| collections::item(ev, row, column)),
        },
    ))
}

/// A value in the row `pytest.param(_kiln.Pot, 3, id="small")`.
fn in_param(ev: &Evaluator, row: Expression, column: usize) -> Option<Value> {
    let facts = ev.facts(row.file);
    let Node::Call(call) = facts.python.node(row.node) else { return None };
    let is_param = name_of(facts, facts.python.calls[call].callee) == Some("param");
    let argument = facts.python.calls.arguments(call).get(column).filter(|_| is_param)?;
    Some(ev.value(row.with(argument.value)))
}

/// What the nearest fixture of a name returns or yields. A fixture may ask for one that it overrides.
fn fixture_value(ev: &Evaluator, user: PyDef, name: &str) -> Option<Value> {
    let tree = ev.catalog.tree();
    let class = ev.module(user.file).class_of(user.id).map(|id| PyDef { id, ..user });
    let in_class = class.map(|class| classes::member(ev, class, Through::Class, name));
    let above = paths::ancestors(&tree.directory_of(user.file).path);
    let shared = above.filter_map(|directory| tree.find(&paths::join(directory, "conftest.py")));
    let in_modules =
        [user.file].into_iter().chain(shared).map(|it| members::find_definition(ev, it, name));
    let fixture = in_class.into_iter().chain(in_modules.flatten()).find_map(|value| {
        value.definitions().find(|found| *found != user && is_fixture(ev, *found))
    })?;

    let body = ev.module(fixture.file).function(fixture.id)?;
    let result = ev.evaluate(fixture.file, body.returns);
    Some(if body.is_generator {
        result.map(|items| collections::element(ev, items))
    } else {
        result
    })
}
