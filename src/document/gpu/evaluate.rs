//! Constant expressions. Whatever is not certain has no value.
//!
//! Numbers, sizes and extents need each other: `sizeof(T)` is a number, a cast needs its type's
//! size, and `block.x` is a number from a `dim3` that is made of numbers. So one [`Evaluator`] has
//! all three.

use super::arithmetic::{self, LOOSEST, precedence};
use super::declarations::{self, Declaration};
use super::dimensions::{self, Extents, Form};
use super::file::File;
use super::types::{self, POINTER_BYTES};
use crate::source::limits;
use crate::syntax::TokenKind;
use std::ops::Range;

/// Steps that one evaluation may take. Constants may define each other in a circle.
const STEPS: usize = limits::NESTING * 2;

/// The one value that all of several have.
pub fn agreed<T: PartialEq>(mut values: impl Iterator<Item = Option<T>>) -> Option<T> {
    let first = values.next()??;
    values.all(|other| other.as_ref() == Some(&first)).then_some(first)
}

/// One evaluation. Make a new one for each question, since its steps run out.
pub struct Evaluator<'f, 'a> {
    file: &'f File<'a>,
    steps_left: usize,
}

impl<'f, 'a> Evaluator<'f, 'a> {
    pub fn new(file: &'f File<'a>) -> Evaluator<'f, 'a> {
        Evaluator { file, steps_left: STEPS }
    }

    /// Takes a step, unless none is left.
    fn step(&mut self) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        Some(())
    }

    /// The value of an expression that fills `tokens`.
    pub fn number(&mut self, tokens: Range<usize>) -> Option<i64> {
        let code = self.file.code();
        let mut rest = tokens.clone();
        let value = self.binary(&mut rest, LOOSEST)?;
        if rest.start == tokens.end {
            return Some(value);
        }
        if rest.is_empty() || !code.is(rest.start, "?") {
            return None;
        }
        // `value ? a : b`, unless `a` is another such choice.
        let choices = rest.start + 1..tokens.end;
        let colon = code.level(choices.clone()).find(|&at| matches!(code.text(at), ":" | "?"))?;
        if !code.is(colon, ":") {
            return None;
        }
        self.number(if value != 0 { choices.start..colon } else { colon + 1..choices.end })
    }

    /// Takes operands from `rest` for as long as the operators between them have at least the
    /// precedence `least`.
    fn binary(&mut self, rest: &mut Range<usize>, least: usize) -> Option<i64> {
        let code = self.file.code();
        let mut value = self.operand(rest)?;
        while rest.start < rest.end {
            // `>>` is two tokens, since it may also close two templates.
            let is_shift = code.is(rest.start, ">") && code.is(rest.start + 1, ">");
            let (operator, tokens) = if is_shift { (">>", 2) } else { (code.text(rest.start), 1) };
            let Some(level) = precedence(operator).filter(|level| *level >= least) else { break };
            rest.start += tokens;
            value = arithmetic::apply(operator, value, self.binary(rest, level + 1)?)?;
        }
        Some(value)
    }

    /// Takes one operand from `rest`.
    fn operand(&mut self, rest: &mut Range<usize>) -> Option<i64> {
        self.step()?;
        let code = self.file.code();
        let start = rest.start;
        if start >= rest.end || self.file.unit.is_ambiguous(start) {
            return None;
        }
        rest.start = code.next(start);
        match code.text(start) {
            "+" => self.operand(rest),
            "(" => {
                // As in `(int)n`: no operator follows the parentheses.
                let next = code.text(rest.start);
                let is_cast = rest.start < rest.end && precedence(next).is_none() && next != "?";
                if !is_cast {
                    return self.number(code.inside(start));
                }
                let value = self.operand(rest)?;
                self.converted(value, code.inside(start))
            }
            text if code.is_kind(start, TokenKind::Number) => arithmetic::literal(text),
            _ => self.named_operand(start, rest),
        }
    }

    /// Takes the operand that starts with a name at `start`: `max<int>(a, b)`, `block.x` or
    /// `config::TILE`.
    fn named_operand(&mut self, start: usize, rest: &mut Range<usize>) -> Option<i64> {
        let code = self.file.code();
        let last = code.path_end(start)?;
        // A `<` after the name opens template arguments only if a call follows them.
        let after_angles = code.after_angles(last + 1);
        let next = if code.is(after_angles, "(") { after_angles } else { last + 1 };
        if next < rest.end && matches!(code.text(next), "(" | "{") {
            rest.start = code.next(next);
            return self.call(start..last + 1, next);
        }
        if code.is(next, ".")
            && let Some(axis) = ["x", "y", "z"].iter().position(|axis| code.is(next + 1, axis))
        {
            rest.start = next + 2;
            return Some(self.extents(start..next)?[axis]);
        }
        rest.start = next;
        let found = declarations::meant_at(self.file, last);
        if found.is_empty() {
            return (self.file.constants)(&code.path(last));
        }
        self.constant(&found)
    }

    /// The value of a call of `name`, whose arguments start with the bracket `open`.
    fn call(&mut self, name: Range<usize>, open: usize) -> Option<i64> {
        let code = self.file.code();
        let target_type = match code.before(name.end, 1) {
            "sizeof" => return self.size_of(code.inside(open)),
            "min" => return self.arguments(open)?.into_iter().min(),
            "max" => return self.arguments(open)?.into_iter().max(),
            // The tokens between the angles.
            "static_cast" => name.end + 1..open - 1,
            // Any other call has a value only as a conversion, such as `int(n)`.
            _ => name,
        };
        let value = self.number(code.inside(open))?;
        self.converted(value, target_type)
    }

    fn arguments(&mut self, open: usize) -> Option<Vec<i64>> {
        let arguments = self.file.code().arguments(open);
        arguments.into_iter().map(|argument| self.number(argument)).collect()
    }

    /// The value that all declarations of a name give it.
    pub fn constant(&mut self, declarations: &[Declaration]) -> Option<i64> {
        agreed(declarations.iter().map(|declaration| self.declared_value(declaration)))
    }

    fn declared_value(&mut self, declaration: &Declaration) -> Option<i64> {
        let code = self.file.code();
        let is_enumerator = declaration.has(code, "{");
        if !declaration.is_const(code) && !is_enumerator {
            return None;
        }
        let value = self.number(declaration.initialiser(code)?)?;
        self.converted(value, declaration.specifiers.clone())
    }

    /// `value`, if the type that `tokens` name is an integer that holds it unchanged.
    fn converted(&mut self, value: i64, tokens: Range<usize>) -> Option<i64> {
        let code = self.file.code();
        let words = types::words(self.file, tokens.clone());
        let words: Vec<&str> = words.into_iter().map(|at| code.text(at)).collect();
        // A brace stands for the type of an enumerator.
        if matches!(words[..], ["auto"] | ["{"]) {
            return Some(value);
        }
        if !words.iter().all(|word| types::is_integer(word)) {
            return None;
        }
        let bits_without_sign = self.size_of(tokens)?.min(4) * 8 - 1;
        (value < 1 << bits_without_sign).then_some(value)
    }

    /// The size of the type that `tokens` name.
    pub fn size_of(&mut self, tokens: Range<usize>) -> Option<i64> {
        self.step()?;
        let code = self.file.code();
        let words = types::words(self.file, tokens);
        if words.iter().any(|&at| self.file.unit.is_ambiguous(at)) {
            return None;
        }
        let texts: Vec<&str> = words.iter().map(|&at| code.text(at)).collect();
        match texts[..] {
            [.., "*"] => Some(POINTER_BYTES),
            [name] if !matches!(name, "unsigned" | "signed") => {
                types::named_size(name).or_else(|| self.size_of_alias(words[0]))
            }
            _ => types::keyword_size(&texts),
        }
    }

    /// The size behind `using T = …;` or `typedef … T;`.
    fn size_of_alias(&mut self, name: usize) -> Option<i64> {
        let code = self.file.code();
        let found = declarations::meant_at(self.file, name);
        agreed(found.iter().map(|alias| match code.text(alias.specifiers.start) {
            "using" => self.size_of(alias.name + 2..alias.end(code)),
            "typedef" if code.is(alias.name + 1, ";") => {
                self.size_of(alias.specifiers.start + 1..alias.name)
            }
            _ => None,
        }))
    }

    /// The extents of a `dim3`, or of a number that converts to one.
    pub fn extents(&mut self, tokens: Range<usize>) -> Option<Extents> {
        self.step()?;
        let file = self.file;
        if file.unit.is_ambiguous(tokens.start) {
            return None;
        }
        match dimensions::form(file, tokens) {
            Form::Bracketed(inside) => self.extents(inside),
            Form::Variable(found) => agreed(found.iter().map(|declaration| {
                self.extents(dimensions::lasting_initialiser(file, declaration)?)
            })),
            Form::Numbers(numbers) => {
                let mut extents = [1; 3];
                for (extent, number) in extents.iter_mut().zip(numbers) {
                    *extent = self.number(number)?;
                }
                Some(extents)
            }
        }
    }
}
