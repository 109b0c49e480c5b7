//! Constant expressions. Whatever is not certain has no value.

use super::Document;
use super::declarations::{Declaration, REACH};
use crate::model::Qualified;
use crate::source::limits;
use crate::syntax::TokenKind;
use std::ops::Range;

/// The one value that all of several have.
pub(super) fn agreed<T: PartialEq>(mut values: impl Iterator<Item = Option<T>>) -> Option<T> {
    let first = values.next()??;
    values.all(|other| other.as_ref() == Some(&first)).then_some(first)
}

fn literal(text: &str) -> Option<i64> {
    let digits = text.replace('\'', "").to_lowercase();
    let digits = digits.trim_end_matches(['u', 'l', 'z']);
    match digits.split_at_checked(2) {
        Some(("0x", rest)) => i64::from_str_radix(rest, 16),
        Some(("0b", rest)) => i64::from_str_radix(rest, 2),
        _ => i64::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }),
    }
    .ok()
}

fn precedence(operator: &str) -> Option<usize> {
    let levels: [&[&str]; 10] = [
        &["||"],
        &["&&"],
        &["|"],
        &["^"],
        &["&"],
        &["==", "!="],
        &["<", ">", "<=", ">="],
        &["<<", ">>"],
        &["+", "-"],
        &["*", "/", "%"],
    ];
    levels.iter().position(|level| level.contains(&operator)).map(|level| level + 1)
}

/// Signed and unsigned arithmetic agree only between 0 and 2³¹, so nothing outside has a value.
fn apply(operator: &str, a: i64, b: i64) -> Option<i64> {
    let value = match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a.checked_div(b)?,
        "%" => a.checked_rem(b)?,
        "<<" if b < 32 => a << b,
        ">>" if b < 32 => a >> b,
        "&" => a & b,
        "|" => a | b,
        "^" => a ^ b,
        "&&" => i64::from(a != 0 && b != 0),
        "||" => i64::from(a != 0 || b != 0),
        "==" | "!=" => i64::from((a == b) == (operator == "==")),
        "<" | ">=" => i64::from((a < b) == (operator == "<")),
        ">" | "<=" => i64::from((a > b) == (operator == ">")),
        _ => return None,
    };
    in_range(value)
}

fn in_range(value: i64) -> Option<i64> {
    (0..=i64::from(i32::MAX)).contains(&value).then_some(value)
}

impl Document<'_> {
    pub(super) fn spend(&self) -> Option<()> {
        self.fuel.get().checked_sub(1).map(|rest| self.fuel.set(rest))
    }

    /// Runs one evaluation with a fresh allowance. Constants may define each other in a circle.
    pub(super) fn evaluated<T>(&self, evaluate: impl FnOnce() -> Option<T>) -> Option<T> {
        self.fuel.set(limits::NESTING * 2);
        evaluate()
    }

    /// If this file declares the name outside its functions: its value, where that is certain.
    pub fn constant(&self, written: &str) -> Option<Option<i64>> {
        let declarations = self.outer_declarations(&Qualified::new(written, ""));
        (!declarations.is_empty()).then(|| {
            self.evaluated(|| {
                agreed(declarations.iter().map(|declaration| self.integer(declaration)))
            })
        })
    }

    pub(super) fn number(&self, tokens: Range<usize>) -> Option<i64> {
        let (code, mut at) = (self.code(), tokens.start);
        let value = self.binary(&mut at, tokens.end, 1)?;
        if code.is(at, "?") && at < tokens.end {
            let colon = code
                .level(at + 1..tokens.end)
                .find(|&next| matches!(code.text(next), ":" | "?"))
                .filter(|&next| code.is(next, ":"))?;
            return self.number(if value != 0 { at + 1..colon } else { colon + 1..tokens.end });
        }
        (at == tokens.end).then_some(value)
    }

    fn binary(&self, at: &mut usize, end: usize, least: usize) -> Option<i64> {
        let (code, mut value) = (self.code(), self.operand(at, end)?);
        while *at < end {
            let is_shift = code.is(*at, ">") && code.is(*at + 1, ">");
            let operator = if is_shift { ">>" } else { code.text(*at) };
            let Some(level) = precedence(operator).filter(|level| *level >= least) else { break };
            *at += 1 + usize::from(is_shift);
            value = apply(operator, value, self.binary(at, end, level + 1)?)?;
        }
        Some(value)
    }

    /// `value` as an integer of the type that `tokens` name.
    fn converted(&self, value: i64, tokens: Range<usize>) -> Option<i64> {
        let words: Vec<&str> =
            self.type_words(tokens.clone()).into_iter().map(|at| self.code().text(at)).collect();
        let is_integer = |word: &&str| {
            matches!(
                *word,
                "unsigned" | "signed" | "char" | "short" | "int" | "long" | "uint" | "size_t"
            ) || word.contains("int") && word.ends_with("_t")
        };
        match words[..] {
            ["auto"] | ["{"] => Some(value),
            _ if words.iter().all(is_integer) => {
                (value < 1 << (self.size_of(tokens)?.min(4) * 8 - 1)).then_some(value)
            }
            _ => None,
        }
    }

    fn operand(&self, at: &mut usize, end: usize) -> Option<i64> {
        let (code, start) = (self.code(), *at);
        self.spend().filter(|()| start < end && !self.unit.is_ambiguous(start))?;
        *at = code.next(start);
        match code.text(start) {
            "+" => self.operand(at, end),
            "(" if *at < end && precedence(code.text(*at)).is_none() && !code.is(*at, "?") => {
                self.converted(self.operand(at, end)?, code.inside(start))
            }
            "(" => self.number(code.inside(start)),
            text if code.is_kind(start, TokenKind::Number) => in_range(literal(text)?),
            _ => {
                let last = code.path_end(start)?;
                let open = Some(code.after_angles(last + 1))
                    .filter(|&open| code.is(open, "("))
                    .unwrap_or(last + 1);
                if open < end && matches!(code.text(open), "(" | "{") {
                    *at = code.next(open);
                    return self.call(start..last + 1, open);
                }
                let axis = ["x", "y", "z"]
                    .iter()
                    .position(|axis| code.is(open, ".") && code.is(open + 1, axis));
                *at = open + axis.map_or(0, |_| 2);
                match (axis, self.declarations(last)) {
                    (Some(axis), _) => Some(self.dimensions(start..open)?[axis]),
                    (None, found) if found.is_empty() => (self.constants)(&code.path(last)),
                    (None, found) => {
                        agreed(found.iter().map(|declaration| self.integer(declaration)))
                    }
                }
            }
        }
    }

    fn call(&self, name: Range<usize>, open: usize) -> Option<i64> {
        let code = self.code();
        let values = || {
            code.arguments(open)
                .into_iter()
                .map(|argument| self.number(argument))
                .collect::<Option<Vec<_>>>()
        };
        match code.before(name.end, 1) {
            "sizeof" => self.size_of(code.inside(open)),
            "static_cast" => {
                self.converted(self.number(code.inside(open))?, name.end + 1..open - 1)
            }
            "min" => values()?.into_iter().min(),
            "max" => values()?.into_iter().max(),
            _ => self.converted(self.number(code.inside(open))?, name),
        }
    }

    /// What follows `=`, or stands in the brackets after the name.
    fn initialiser(&self, declaration: &Declaration) -> Option<Range<usize>> {
        let (code, next) = (self.code(), declaration.name + 1);
        let is_parameter = matches!(code.before(declaration.specifiers.start, 1), "(" | "," | "<");
        match code.text(next) {
            _ if is_parameter && !code.is(declaration.specifiers.start, "{") => None,
            "=" if code.is(next + 1, "{") => Some(code.inside(next + 1)),
            "=" => Some(next + 1..self.statement_end(declaration.name)),
            "(" | "{" => Some(code.inside(next)),
            _ => None,
        }
    }

    fn integer(&self, declaration: &Declaration) -> Option<i64> {
        let is_constant = ["const", "constexpr", "{"]
            .iter()
            .any(|word| self.code().has(declaration.specifiers.clone(), word));
        let value = self.number(self.initialiser(declaration).filter(|_| is_constant)?)?;
        self.converted(value, declaration.specifiers.clone())
    }

    /// The three extents of a `dim3`, or of a number that converts to one.
    pub(super) fn dimensions(&self, tokens: Range<usize>) -> Option<[i64; 3]> {
        let (code, start) = (self.code(), tokens.start);
        self.spend().filter(|()| !self.unit.is_ambiguous(start))?;
        let open = start + usize::from(code.is(start, "dim3"));
        let list = match code.split(tokens.clone()) {
            _ if code.next(open) == tokens.end && matches!(code.text(open), "(" | "{") => {
                return self.dimensions(code.inside(open));
            }
            list if list.len() > 1 => list,
            _ => {
                let variables = code
                    .path_end(start)
                    .filter(|last| last + 1 == tokens.end)
                    .map(|last| self.declarations(last))
                    .unwrap_or_default();
                let is_dim3 = |declaration: &Declaration| {
                    code.has(declaration.specifiers.clone(), "dim3")
                        || code.is(declaration.name + 2, "dim3")
                };
                if variables.iter().any(is_dim3) {
                    return agreed(variables.iter().map(|declaration| {
                        self.dimensions(
                            self.initialiser(declaration)
                                .filter(|_| !self.is_modified(declaration))?,
                        )
                    }));
                }
                vec![tokens]
            }
        };
        let extent =
            |axis: usize| list.get(axis).map_or(Some(1), |extent| self.number(extent.clone()));
        Some([extent(0)?, extent(1)?, extent(2)?])
    }

    /// Whether a variable is assigned, or handed to a function that could take it by reference.
    fn is_modified(&self, declaration: &Declaration) -> bool {
        let code = self.code();
        if ["const", "constexpr"].iter().any(|word| code.has(declaration.specifiers.clone(), word))
        {
            return false;
        }
        let end = self.outline.head_at(declaration.name).map_or(code.end(), |head| head.end);
        if end - declaration.name > REACH {
            return true;
        }
        let launches: Vec<Range<usize>> = (declaration.name..end)
            .filter_map(|at| crate::dialect::cpp::launch_at(code, at))
            .map(|launch| launch.tokens)
            .collect();
        (declaration.name + 1..end)
            .filter(|&at| code.is(at, code.text(declaration.name)) && self.declared(at).is_none())
            .any(|at| {
                let after = code.text(if code.is(at + 1, ".") { at + 3 } else { at + 1 });
                let is_assigned = after.ends_with('=')
                    && !matches!(after, "==" | "!=" | "<=" | ">=")
                    || matches!(after, "++" | "--");
                let is_handed_on = !code.is(at + 1, ".")
                    && launches[..launches.partition_point(|launch| launch.start <= at)]
                        .last()
                        .is_none_or(|launch| !launch.contains(&at));
                is_assigned || is_handed_on || matches!(code.before(at, 1), "++" | "--" | "&")
            })
    }
}
