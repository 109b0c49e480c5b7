//! The bang operators that only compute with their arguments' values. One that is not here, or that
//! is given the unknown, gives nothing.

use super::budget::Budget;
use super::value::{DagArgument, RecordValue};
use std::cmp::Ordering;

pub fn truth<'a>(is_true: bool) -> RecordValue<'a> {
    RecordValue::Integer(is_true.into())
}

pub fn is_true(value: RecordValue) -> Option<bool> {
    Some(value.integer()? != 0)
}

fn compare<'a>(left: RecordValue<'a>, right: RecordValue<'a>) -> Option<Ordering> {
    match (left, right) {
        (RecordValue::Integer(left), RecordValue::Integer(right)) => Some(left.cmp(&right)),
        (RecordValue::Text(left), RecordValue::Text(right)) => Some(left.cmp(right)),
        (RecordValue::Record(left), RecordValue::Record(right)) if !left.name.is_empty() => {
            Some(left.name.cmp(right.name))
        }
        _ => None,
    }
}

fn size(value: RecordValue) -> Option<usize> {
    match value {
        RecordValue::Text(text) => Some(text.len()),
        RecordValue::List(items) => Some(items.len()),
        RecordValue::Dag(items) => Some(items.len() - 1),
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
fn count<'a>(name: &str, values: &[RecordValue<'a>]) -> Option<RecordValue<'a>> {
    Some(match (name, values) {
        ("eq", &[left, right]) => truth(compare(left, right)?.is_eq()),
        ("ne", &[left, right]) => truth(compare(left, right)?.is_ne()),
        ("lt", &[left, right]) => truth(compare(left, right)?.is_lt()),
        ("le", &[left, right]) => truth(compare(left, right)?.is_le()),
        ("gt", &[left, right]) => truth(compare(left, right)?.is_gt()),
        ("ge", &[left, right]) => truth(compare(left, right)?.is_ge()),
        ("not", &[value]) => truth(!is_true(value)?),
        ("empty", &[value]) => truth(size(value)? == 0),
        ("size", &[value]) => RecordValue::Integer(size(value)? as i64),
        ("find", &[RecordValue::Text(text), RecordValue::Text(part)]) => {
            RecordValue::Integer(text.find(part).map_or(-1, |at| at as i64))
        }
        (_, [RecordValue::Integer(first), rest @ ..]) if !rest.is_empty() => {
            let combine = |left, right: &RecordValue| arithmetic(name, left, right.integer()?);
            RecordValue::Integer(rest.iter().try_fold(*first, combine)?)
        }
        _ => return None,
    })
}

pub fn apply<'a>(
    budget: &Budget<'a>,
    name: &str,
    values: &[RecordValue<'a>],
) -> Option<RecordValue<'a>> {
    count(name, values)
        .or_else(|| make_text(budget, name, values))
        .or_else(|| make_sequence(budget, name, values))
}

fn make_text<'a>(
    budget: &Budget<'a>,
    name: &str,
    values: &[RecordValue<'a>],
) -> Option<RecordValue<'a>> {
    let text = match (name, values) {
        ("strconcat", _) => values.iter().map(|value| value.text()).collect::<Option<_>>()?,
        ("tolower", [RecordValue::Text(text)]) => text.to_ascii_lowercase(),
        ("toupper", [RecordValue::Text(text)]) => text.to_ascii_uppercase(),
        ("subst", [RecordValue::Text(old), RecordValue::Text(new), RecordValue::Text(text)]) => {
            budget.affords_text(text.matches(old).count() * new.len())?;
            text.replace(old, new)
        }
        ("substr", [RecordValue::Text(text), RecordValue::Integer(start), length @ ..]) => {
            let rest = text.get(usize::try_from(*start).ok()?..)?;
            let length = length.first().map_or(Some(i64::MAX), |length| length.integer())?;
            rest.get(..usize::try_from(length).ok()?.min(rest.len()))?.to_owned()
        }
        ("interleave", [RecordValue::List(items), RecordValue::Text(separator)]) => {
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
fn make_sequence<'a>(
    budget: &Budget<'a>,
    name: &str,
    values: &[RecordValue<'a>],
) -> Option<RecordValue<'a>> {
    match (name, values) {
        ("listconcat", _) => budget.joined_lists(values),
        ("head", [RecordValue::List(items)]) => items.first().copied(),
        ("tail", [RecordValue::List(items)]) => items.get(1..).map(RecordValue::List),
        ("listsplat", [item, RecordValue::Integer(count)]) => {
            budget.list((0..*count).map(|_| *item))
        }
        ("range", [RecordValue::Integer(end)]) => budget.list((0..*end).map(RecordValue::Integer)),
        ("range", [RecordValue::Integer(start), RecordValue::Integer(end)]) => {
            budget.list((*start..*end).map(RecordValue::Integer))
        }
        ("range", [RecordValue::List(items)]) => {
            budget.list((0..items.len() as i64).map(RecordValue::Integer))
        }
        ("con", [RecordValue::Dag(first), rest @ ..]) => {
            let mut items = first.to_vec();
            for other in rest {
                let arguments = &other.dag()?[1..];
                budget.spend(arguments.len()).then(|| items.extend(arguments))?;
            }
            Some(RecordValue::Dag(budget.arena.alloc_slice_copy(&items)))
        }
        ("dag", [operator, RecordValue::List(arguments), RecordValue::List(names)]) => {
            let mut items = vec![DagArgument { name: None, spot: None, value: *operator }];
            for (value, name) in arguments.iter().zip(*names) {
                items.push(DagArgument { name: name.text(), spot: None, value: *value });
            }
            Some(RecordValue::Dag(budget.arena.alloc_slice_copy(&items)))
        }
        _ => None,
    }
}
