//! The bang operators that only compute with their arguments' values. One that is not here, or that
//! is given the unknown, gives nothing.

use super::budget::Budget;
use super::value::{Named, Value};
use std::cmp::Ordering;

pub fn truth<'a>(is_true: bool) -> Value<'a> {
    Value::Integer(is_true.into())
}

pub fn is_true(value: Value) -> Option<bool> {
    Some(value.integer()? != 0)
}

fn compare<'a>(left: Value<'a>, right: Value<'a>) -> Option<Ordering> {
    match (left, right) {
        (Value::Integer(left), Value::Integer(right)) => Some(left.cmp(&right)),
        (Value::Text(left), Value::Text(right)) => Some(left.cmp(right)),
        (Value::Record(left), Value::Record(right)) if !left.name.is_empty() => {
            Some(left.name.cmp(right.name))
        }
        _ => None,
    }
}

fn size(value: Value) -> Option<usize> {
    match value {
        Value::Text(text) => Some(text.len()),
        Value::List(items) => Some(items.len()),
        Value::Dag(items) => Some(items.len() - 1),
        _ => None,
    }
}

fn arithmetic(name: &str, left: i64, right: i64) -> Option<i64> {
    match name {
        "add" => left.checked_add(right),
        "sub" => left.checked_sub(right),
        "mul" => left.checked_mul(right),
        "div" => left.checked_div(right),
        "and" => Some(left & right),
        "or" => Some(left | right),
        "xor" => Some(left ^ right),
        "shl" => left.checked_shl(right.try_into().ok()?),
        "sra" => left.checked_shr(right.try_into().ok()?),
        _ => None,
    }
}

/// The operators that make a number.
fn count<'a>(name: &str, values: &[Value<'a>]) -> Option<Value<'a>> {
    Some(match (name, values) {
        ("eq", &[left, right]) => truth(compare(left, right)?.is_eq()),
        ("ne", &[left, right]) => truth(compare(left, right)?.is_ne()),
        ("lt", &[left, right]) => truth(compare(left, right)?.is_lt()),
        ("le", &[left, right]) => truth(compare(left, right)?.is_le()),
        ("gt", &[left, right]) => truth(compare(left, right)?.is_gt()),
        ("ge", &[left, right]) => truth(compare(left, right)?.is_ge()),
        ("not", &[value]) => truth(!is_true(value)?),
        ("empty", &[value]) => truth(size(value)? == 0),
        ("size", &[value]) => Value::Integer(size(value)? as i64),
        ("find", &[Value::Text(text), Value::Text(part)]) => {
            Value::Integer(text.find(part).map_or(-1, |at| at as i64))
        }
        (_, [Value::Integer(first), rest @ ..]) if !rest.is_empty() => {
            let combine = |left, right: &Value| arithmetic(name, left, right.integer()?);
            Value::Integer(rest.iter().try_fold(*first, combine)?)
        }
        _ => return None,
    })
}

pub fn apply<'a>(budget: &Budget<'a>, name: &str, values: &[Value<'a>]) -> Option<Value<'a>> {
    count(name, values)
        .or_else(|| make_text(budget, name, values))
        .or_else(|| make_sequence(budget, name, values))
}

fn make_text<'a>(budget: &Budget<'a>, name: &str, values: &[Value<'a>]) -> Option<Value<'a>> {
    let text = match (name, values) {
        ("strconcat", _) => values.iter().map(|value| value.text()).collect::<Option<_>>()?,
        ("tolower", [Value::Text(text)]) => text.to_ascii_lowercase(),
        ("toupper", [Value::Text(text)]) => text.to_ascii_uppercase(),
        ("subst", [Value::Text(old), Value::Text(new), Value::Text(text)]) => {
            budget.affords_text(text.matches(old).count() * new.len())?;
            text.replace(old, new)
        }
        ("substr", [Value::Text(text), Value::Integer(start), length @ ..]) => {
            let rest = text.get(usize::try_from(*start).ok()?..)?;
            let length = length.first().map_or(Some(i64::MAX), |length| length.integer())?;
            rest.get(..usize::try_from(length).ok()?.min(rest.len()))?.to_owned()
        }
        ("interleave", [Value::List(items), Value::Text(separator)]) => {
            let texts: Vec<&str> =
                items.iter().map(|item| budget.as_text(*item)).collect::<Option<_>>()?;
            budget.affords_text(texts.iter().map(|text| text.len() + separator.len()).sum())?;
            texts.join(separator)
        }
        _ => return None,
    };
    budget.new_text(&text)
}

/// The operators that make a list or a dag, or take one apart.
fn make_sequence<'a>(budget: &Budget<'a>, name: &str, values: &[Value<'a>]) -> Option<Value<'a>> {
    match (name, values) {
        ("listconcat", _) => budget.joined_lists(values),
        ("head", [Value::List(items)]) => items.first().copied(),
        ("tail", [Value::List(items)]) => items.get(1..).map(Value::List),
        ("listsplat", [item, Value::Integer(count)]) => budget.list((0..*count).map(|_| *item)),
        ("range", [Value::Integer(end)]) => budget.list((0..*end).map(Value::Integer)),
        ("range", [Value::Integer(start), Value::Integer(end)]) => {
            budget.list((*start..*end).map(Value::Integer))
        }
        ("range", [Value::List(items)]) => budget.list((0..items.len() as i64).map(Value::Integer)),
        ("con", [Value::Dag(first), rest @ ..]) => {
            let mut items = first.to_vec();
            for other in rest {
                let arguments = &other.dag()?[1..];
                budget.spend(arguments.len()).then(|| items.extend(arguments))?;
            }
            Some(Value::Dag(budget.arena.alloc_slice_copy(&items)))
        }
        ("dag", [operator, Value::List(arguments), Value::List(names)]) => {
            let mut items = vec![Named { name: None, value: *operator }];
            for (value, name) in arguments.iter().zip(*names) {
                items.push(Named { name: name.text(), value: *value });
            }
            Some(Value::Dag(budget.arena.alloc_slice_copy(&items)))
        }
        _ => None,
    }
}
