//! The values in a template.

use std::rc::Rc;

#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    Unknown,
    None,
    Bool(bool),
    Number(i64),
    Text(Rc<str>),
    /// A list, tuple or set.
    List(Rc<Vec<Datum>>),
    Dict(Rc<[(Datum, Datum)]>),
}

impl Datum {
    pub fn text(text: &str) -> Datum {
        Datum::Text(text.into())
    }

    pub fn list(items: impl IntoIterator<Item = Datum>) -> Datum {
        Datum::List(Rc::new(items.into_iter().collect()))
    }

    pub fn truth(&self) -> Option<bool> {
        match self {
            Datum::Unknown => None,
            Datum::None => Some(false),
            Datum::Bool(truth) => Some(*truth),
            Datum::Number(number) => Some(*number != 0),
            Datum::Text(text) => Some(!text.is_empty()),
            Datum::List(items) => Some(!items.is_empty()),
            Datum::Dict(pairs) => Some(!pairs.is_empty()),
        }
    }

    /// What a loop over it gives. A loop over something unknown runs once.
    pub fn items(&self) -> Vec<Datum> {
        match self {
            Datum::List(items) => items.to_vec(),
            Datum::Dict(pairs) => pairs.iter().map(|(key, _)| key.clone()).collect(),
            _ => vec![Datum::Unknown],
        }
    }

    /// What a template prints for it.
    pub fn shown(&self) -> Option<String> {
        match self {
            Datum::None => Some(String::new()),
            Datum::Bool(truth) => Some(if *truth { "True" } else { "False" }.to_owned()),
            Datum::Number(number) => Some(number.to_string()),
            Datum::Text(text) => Some(text.to_string()),
            Datum::Unknown | Datum::List(_) | Datum::Dict(_) => None,
        }
    }

    /// A measure of the work that copying or comparing it takes, which stops at `most`.
    pub fn weight(&self, most: usize) -> usize {
        let mut sum = 1;
        let mut add = |part: &Datum| sum += if sum < most { part.weight(most - sum) } else { 0 };
        match self {
            Datum::Text(text) => return 1 + text.len() / 16,
            Datum::List(items) => items.iter().for_each(add),
            Datum::Dict(pairs) => {
                pairs.iter().flat_map(|(key, item)| [key, item]).for_each(&mut add)
            }
            _ => {}
        }
        sum
    }

    /// `self[index]`
    pub fn item(&self, index: &Datum) -> Option<Datum> {
        match (self, index) {
            (Datum::List(items), Datum::Number(number)) => {
                let number = if *number < 0 { number + items.len() as i64 } else { *number };
                items.get(usize::try_from(number).ok()?).cloned()
            }
            (Datum::Dict(pairs), _) => Some(pairs.iter().find(|(key, _)| key == index)?.1.clone()),
            _ => None,
        }
    }

    /// `self[start:end]`
    pub fn slice(&self, start: &Datum, end: &Datum) -> Option<Datum> {
        let range = |length: usize| {
            let place = |bound: &Datum, default: usize| match *bound {
                Datum::None => Some(default),
                Datum::Number(number @ 0..) => Some(length.min(number as usize)),
                Datum::Number(number) => {
                    Some(length.saturating_sub(number.unsigned_abs() as usize))
                }
                _ => None,
            };
            Some(place(start, 0)?..place(end, length)?)
        };
        match self {
            Datum::Text(text) => text.get(range(text.len())?).map(Datum::text),
            Datum::List(items) => Some(Datum::list(items.get(range(items.len())?)?.to_vec())),
            _ => None,
        }
    }

    /// `self + other`
    pub fn plus(&self, other: &Datum) -> Option<Datum> {
        match (self, other) {
            (Datum::Number(left), Datum::Number(right)) => {
                left.checked_add(*right).map(Datum::Number)
            }
            (Datum::Text(left), Datum::Text(right)) => Some(Datum::text(&format!("{left}{right}"))),
            (Datum::List(left), Datum::List(right)) => {
                Some(Datum::list(left.iter().chain(right.iter()).cloned()))
            }
            _ => None,
        }
    }

    /// `other in self`
    pub fn contains(&self, other: &Datum) -> Option<bool> {
        match (self, other) {
            (Datum::Text(whole), Datum::Text(part)) => Some(whole.contains(&**part)),
            (Datum::List(_) | Datum::Dict(_), _) => Some(self.items().contains(other)),
            _ => None,
        }
    }

    /// `self.name(arguments)`, for the methods that change nothing.
    pub fn method(&self, name: &str, arguments: &[Datum]) -> Option<Datum> {
        let capitalised = |word: &str| {
            let (first, rest) = word.split_at(word.chars().next().map_or(0, char::len_utf8));
            first.to_uppercase() + &rest.to_lowercase()
        };
        Some(match (self, name, arguments) {
            (Datum::Text(text), "lower", []) => Datum::text(&text.to_lowercase()),
            (Datum::Text(text), "upper", []) => Datum::text(&text.to_uppercase()),
            (Datum::Text(text), "capitalize", []) => Datum::text(&capitalised(text)),
            (Datum::Text(text), "title", []) => {
                let words = text.split_inclusive(|c: char| !c.is_alphabetic());
                Datum::text(&words.map(capitalised).collect::<String>())
            }
            (Datum::Text(text), "startswith", [Datum::Text(start)]) => {
                Datum::Bool(text.starts_with(&**start))
            }
            (Datum::Text(text), "endswith", [Datum::Text(end)]) => {
                Datum::Bool(text.ends_with(&**end))
            }
            (Datum::Text(text), "split", []) => {
                Datum::list(text.split_whitespace().map(Datum::text))
            }
            (Datum::Dict(_), "keys", []) => Datum::list(self.items()),
            (Datum::Dict(pairs), "values", []) => {
                Datum::list(pairs.iter().map(|(_, item)| item.clone()))
            }
            (Datum::Dict(pairs), "items", []) => Datum::list(
                pairs.iter().map(|(key, item)| Datum::list([key.clone(), item.clone()])),
            ),
            _ => return None,
        })
    }
}
