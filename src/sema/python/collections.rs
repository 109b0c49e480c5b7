//! Strings, tuples and dictionaries, as far as it takes to join, unpack and loop over them.

use super::native::NativeRef;
use super::text::Text;
use super::value::{Alternative, Lazy, Value};
use super::{Evaluator, protocols, typed};
use crate::source::limits::{self, Limit};
use rustc_hash::FxHashSet;
use std::rc::Rc;

/// `a + b`, of lists or of strings.
pub fn sum(ev: &Evaluator, operands: &[Value]) -> Value {
    let alternatives = operands.iter().flat_map(Value::alternatives);
    let lists = alternatives.filter_map(|operand| match operand {
        Alternative::Sequence(items) | Alternative::Bag(items) => Some(items),
        _ => None,
    });
    let mut lists = lists.peekable();
    if lists.peek().is_none() {
        return concatenation(operands);
    }
    // A list that grows in one branch is met once with and once without its new items.
    let mut seen = FxHashSet::default();
    let mut items = lists.flat_map(|items| items.iter()).filter(|item| seen.insert(*item));
    let kept = items.by_ref().take(limits::LIST_ITEMS).cloned().collect();
    if items.next().is_some() {
        ev.meet(Limit::ListItems);
    }
    Alternative::Bag(kept).into()
}

/// Strings end to end. Each operand may be several, and what is no known string is a hole.
fn concatenation(operands: &[Value]) -> Value {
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
pub fn element(ev: &Evaluator, iterable: &Alternative) -> Value {
    match iterable {
        Alternative::Sequence(items) | Alternative::Bag(items) => {
            Value::join(items.iter().map(|item| ev.force(item)))
        }
        Alternative::Native { refs, .. } => held_by(ev, refs).map(|held| element(ev, held)),
        Alternative::Dict(items) => Value::join(keys(items).map(|key| ev.force(key))),
        Alternative::None => Value::default(),
        other => protocols::element(ev, other),
    }
}

/// What a native field or constant holds, if it is no further native name.
fn held_by(ev: &Evaluator, refs: &[NativeRef]) -> Value {
    typed::held_by(ev, refs).filter(|it| !matches!(it, Alternative::Native { .. })).or_unknown()
}

/// `items[2]`, or the third name in `a, b, c = items`.
pub fn item(ev: &Evaluator, items: &Alternative, number: usize) -> Value {
    match items {
        Alternative::Sequence(items) => {
            items.get(number).map_or(Value::unknown(), |item| ev.force(item))
        }
        Alternative::Native { refs, .. } => held_by(ev, refs).map(|held| item(ev, held, number)),
        other => subscript(ev, other, &|| Alternative::Number.into()),
    }
}

/// `items[index]`
pub fn subscript(ev: &Evaluator, items: &Alternative, index: &dyn Fn() -> Value) -> Value {
    if let Alternative::Library(_) = items {
        let symbol = |name: String| ev.attribute(&items.clone().into(), &name);
        return Value::join(index().texts().filter_map(Text::whole).map(symbol));
    }
    let items = match items {
        Alternative::Dict(items) => items,
        Alternative::Native { refs, .. } => {
            return held_by(ev, refs).map(|it| subscript(ev, it, index));
        }
        Alternative::Instance(..) | Alternative::Object(_) => {
            return protocols::item(ev, items, index);
        }
        // `blur[grid]` is called as the kernel is.
        Alternative::Function(closure) if ev.callable(closure.function).is_python_device_code() => {
            return items.clone().into();
        }
        other => return element(ev, other),
    };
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

/// A dictionary's `get`, `keys`, `values` or `items`.
pub fn dictionary_method(items: &Rc<[Lazy]>, name: &str) -> Value {
    if name == "get" {
        return Alternative::Getter(items.clone()).into();
    }
    let pair = |pair: &[Lazy]| Lazy::Ready(Alternative::Sequence(pair.into()).into());
    let view: Rc<[Lazy]> = match name {
        "keys" => keys(items).cloned().collect(),
        "values" => values(items).cloned().collect(),
        "items" => items.chunks(2).map(pair).collect(),
        _ => return Value::plain(),
    };
    Alternative::Returning(Rc::new(Alternative::Sequence(view).into())).into()
}
