//! The bang operators. One that is not here, or that is given the unknown, gives nothing.

use super::evaluator::Evaluator;
use super::value::{Lazy, Named, Origin, Scope, Value};
use crate::model::tablegen::{Expr, Operator};
use std::cmp::Ordering;

fn truth<'a>(is_true: bool) -> Value<'a> {
    Value::Integer(is_true.into())
}

fn is_true(value: Value) -> Option<bool> {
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

impl<'a> Evaluator<'a> {
    pub fn operate(&self, operator: &'a Operator, scope: Scope<'a>) -> Option<Value<'a>> {
        let name = self.name(&scope, operator.name);
        let value = |expr| self.value(expr, scope);
        // These do not evaluate all their arguments, or not only once.
        match (name, &operator.arguments[..]) {
            ("if", [condition, then, otherwise]) => {
                Some(value(if is_true(value(condition))? { then } else { otherwise }))
            }
            ("cond", pairs) => {
                for pair in pairs.chunks_exact(2) {
                    if is_true(value(&pair[0]))? {
                        return Some(value(&pair[1]));
                    }
                }
                None
            }
            ("foreach", [variable, list, body]) => {
                let items = value(list).list()?.iter();
                self.list(items.map(|item| self.value(body, self.with(scope, variable, *item))))
            }
            ("filter", [variable, list, test]) => {
                let mut kept = Vec::new();
                for &item in value(list).list()? {
                    if is_true(self.value(test, self.with(scope, variable, item)))? {
                        kept.push(item);
                    }
                }
                self.list(kept.into_iter())
            }
            ("foldl", [start, list, sum, variable, body]) => {
                let add = |so_far, item: &Value<'a>| {
                    self.value(body, self.with(self.with(scope, sum, so_far), variable, *item))
                };
                Some(value(list).list()?.iter().fold(value(start), add))
            }
            ("cast", [given]) => self.cast(self.name(&scope, operator.class?), value(given), scope),
            ("isa", [given]) => {
                let record = value(given).record()?;
                let class = self.name(&scope, operator.class?);
                let is_known = !matches!(record.origin, Origin::Outside);
                is_known.then(|| truth(self.is_a(record, class)))
            }
            (_, arguments) => {
                let values: Vec<Value> = arguments.iter().map(value).collect();
                count(name, &values)
                    .or_else(|| self.make_text(name, &values))
                    .or_else(|| self.make_sequence(name, &values))
            }
        }
    }

    /// The scope of an operator's body, in which `variable` has a value.
    fn with(&self, mut scope: Scope<'a>, variable: &Expr, value: Value<'a>) -> Scope<'a> {
        if let Expr::Name(name) = variable {
            let name = self.name(&scope, *name);
            self.bind(&mut scope, name, Lazy::Known(value));
        }
        scope
    }

    /// `!cast<string>(record)` is its name, and `!cast<Class>("name")` that record.
    fn cast(&self, class: &str, value: Value<'a>, scope: Scope<'a>) -> Option<Value<'a>> {
        match (class, value) {
            ("string" | "code", _) => self.as_text(value).map(Value::Text),
            (_, Value::Text(name)) => self.global(name, scope),
            _ => Some(value),
        }
    }

    fn make_text(&self, name: &str, values: &[Value<'a>]) -> Option<Value<'a>> {
        let text = match (name, values) {
            ("strconcat", _) => values.iter().map(|value| value.text()).collect::<Option<_>>()?,
            ("tolower", [Value::Text(text)]) => text.to_ascii_lowercase(),
            ("toupper", [Value::Text(text)]) => text.to_ascii_uppercase(),
            ("subst", [Value::Text(old), Value::Text(new), Value::Text(text)]) => {
                self.affords_text(text.matches(old).count() * new.len())?;
                text.replace(old, new)
            }
            ("substr", [Value::Text(text), Value::Integer(start), length @ ..]) => {
                let rest = text.get(usize::try_from(*start).ok()?..)?;
                let length = length.first().map_or(Some(i64::MAX), |length| length.integer())?;
                rest.get(..usize::try_from(length).ok()?.min(rest.len()))?.to_owned()
            }
            ("interleave", [Value::List(items), Value::Text(separator)]) => {
                let texts: Vec<&str> =
                    items.iter().map(|item| self.as_text(*item)).collect::<Option<_>>()?;
                self.affords_text(texts.iter().map(|text| text.len() + separator.len()).sum())?;
                texts.join(separator)
            }
            _ => return None,
        };
        self.new_text(&text)
    }

    /// The operators that make a list or a dag, or take one apart.
    fn make_sequence(&self, name: &str, values: &[Value<'a>]) -> Option<Value<'a>> {
        match (name, values) {
            ("listconcat", _) => self.joined_lists(values),
            ("head", [Value::List(items)]) => items.first().copied(),
            ("tail", [Value::List(items)]) => items.get(1..).map(Value::List),
            ("listsplat", [item, Value::Integer(count)]) => self.list((0..*count).map(|_| *item)),
            ("range", [Value::Integer(end)]) => self.list((0..*end).map(Value::Integer)),
            ("range", [Value::Integer(start), Value::Integer(end)]) => {
                self.list((*start..*end).map(Value::Integer))
            }
            ("range", [Value::List(items)]) => {
                self.list((0..items.len() as i64).map(Value::Integer))
            }
            ("con", [Value::Dag(first), rest @ ..]) => {
                let mut items = first.to_vec();
                for other in rest {
                    let arguments = &other.dag()?[1..];
                    self.spend(arguments.len()).then(|| items.extend(arguments))?;
                }
                Some(Value::Dag(self.arena.alloc_slice_copy(&items)))
            }
            ("dag", [operator, Value::List(arguments), Value::List(names)]) => {
                let mut items = vec![Named { name: None, value: *operator }];
                for (value, name) in arguments.iter().zip(*names) {
                    items.push(Named { name: name.text(), value: *value });
                }
                Some(Value::Dag(self.arena.alloc_slice_copy(&items)))
            }
            _ => None,
        }
    }
}
