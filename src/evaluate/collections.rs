//! Strings, tuples and dictionaries, as far as it takes to join, unpack and loop over them.

use super::state::Evaluate;
use super::text::Text;
use super::value::{Alternative, Lazy, Value};
use crate::source::limits;
use std::rc::Rc;

/// Strings end to end. Each operand may be several, and what is no known string is a hole.
pub fn concatenation(operands: impl Iterator<Item = Value>) -> Value {
    let mut texts = vec![None::<Text>];
    for operand in operands {
        let mut endings: Vec<Text> = operand.texts().cloned().collect();
        let is_vague =
            |other: &Alternative| !matches!(other, Alternative::Text(_) | Alternative::None);
        if operand.alternatives().iter().any(is_vague) {
            endings.push(Text::hole());
        }
        let extended = |start: &Option<Text>| {
            let join = |end: &Text| {
                Some(start.as_ref().map_or(end.clone(), |start| start.followed_by(end)))
            };
            endings.iter().map(join).collect::<Vec<_>>()
        };
        texts = texts.iter().flat_map(extended).take(limits::ALTERNATIVES).collect();
    }
    let value =
        |text: Text| if text.is_hole() { Value::unknown() } else { Alternative::Text(text).into() };
    Value::join(texts.into_iter().flatten().map(value))
}

fn keys(items: &[Lazy]) -> impl Iterator<Item = &Lazy> {
    items.iter().step_by(2)
}

fn values(items: &[Lazy]) -> impl Iterator<Item = &Lazy> {
    items.iter().skip(1).step_by(2)
}

/// Any item that a loop gives. A loop over a dictionary gives its keys.
pub fn element<'a>(ev: &impl Evaluate<'a>, iterable: &Alternative) -> Value {
    match iterable {
        Alternative::Sequence(items) => Value::join(items.iter().map(|item| ev.force(item))),
        Alternative::Dict(items) => Value::join(keys(items).map(|key| ev.force(key))),
        Alternative::None => Value::default(),
        _ => Value::unknown(),
    }
}

/// `items[2]`, or the third name in `a, b, c = items`.
pub fn item<'a>(ev: &impl Evaluate<'a>, items: &Alternative, number: usize) -> Value {
    match items {
        Alternative::Sequence(items) => {
            items.get(number).map_or(Value::unknown(), |item| ev.force(item))
        }
        other => subscript(ev, other, Value::unknown),
    }
}

/// `items[index]`
pub fn subscript<'a>(
    ev: &impl Evaluate<'a>,
    items: &Alternative,
    index: impl Fn() -> Value,
) -> Value {
    let Alternative::Dict(items) = items else { return element(ev, items) };
    let known = |value: &Value| {
        let whole = |other: &Alternative| {
            if let Alternative::Text(text) = other { text.whole() } else { None }
        };
        value.alternatives().iter().map(whole).collect::<Option<Vec<String>>>()
    };
    let wanted = known(&index());
    let may_match = |key: &Lazy| {
        let Some(wanted) = &wanted else { return true };
        known(&ev.force(key)).is_none_or(|keys| keys.iter().any(|key| wanted.contains(key)))
    };
    let matching = keys(items).zip(values(items)).filter(|(key, _)| may_match(key));
    let found = Value::join(matching.map(|(_, value)| ev.force(value)));
    // Other code may have added the key.
    if found.alternatives().is_empty() { Value::unknown() } else { found }
}

/// A dictionary's `keys`, `values` or `items`.
pub fn dictionary_method(items: &Rc<[Lazy]>, name: &str) -> Value {
    let pair = |pair: &[Lazy]| Lazy::Ready(Alternative::Sequence(pair.into()).into());
    let view: Rc<[Lazy]> = match name {
        "keys" => keys(items).cloned().collect(),
        "values" => values(items).cloned().collect(),
        "items" => items.chunks(2).map(pair).collect(),
        _ => return Value::plain(),
    };
    Alternative::Returning(Alternative::Sequence(view).into()).into()
}
