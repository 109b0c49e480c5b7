//! Constant expressions. Whatever is not certain has no value.
//!
//! Numbers, types and extents need each other: `sizeof(T)` is a number, an array's size needs its
//! length, and `block.x` is a number from a `dim3` that is made of numbers. So the [`Evaluator`]
//! of numbers lends itself to `layout` and `dimensions`, and all three share its steps.

use super::arithmetic::{self, LOOSEST, precedence};
use super::declarations::Declaration;
use super::dimensions::{AXES, Dimensions};
use super::file::File;
use super::layout::Layout;
use super::numbers::{Numbers, agreed};
use super::program::Program;
use super::specifiers::Specifiers;
use super::types::{Type, TypeKind};
use crate::source::limits;
use crate::syntax::TokenKind;
use std::ops::Range;

/// Steps that one evaluation may take.
const STEPS: usize = limits::NESTING * 2;

/// `value`, if `target` is an integer that holds it unchanged.
fn converted(value: i64, target: Type) -> Option<i64> {
    if target.sort != TypeKind::Integer {
        return None;
    }
    let bits_without_sign = target.bytes.min(4) * 8 - 1;
    (value < 1 << bits_without_sign).then_some(value)
}

/// One evaluation. Make a new one for each question, since its steps run out.
pub struct Evaluator<'p, 'a> {
    program: &'p Program<'a>,
    steps_left: usize,
}

impl<'p, 'a> Numbers<'p, 'a> for Evaluator<'p, 'a> {
    fn program(&self) -> &'p Program<'a> {
        self.program
    }

    fn step(&mut self) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        Some(())
    }

    fn number(&mut self, file: &'p File<'a>, tokens: Range<usize>) -> Option<i64> {
        let code = file.code();
        if !file.is_one_branch(tokens.clone()) {
            return None;
        }
        let mut rest = tokens.clone();
        let value = self.binary(file, &mut rest, LOOSEST)?;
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
        self.number(file, if value != 0 { choices.start..colon } else { colon + 1..choices.end })
    }
}

impl<'p, 'a> Evaluator<'p, 'a> {
    pub fn new(program: &'p Program<'a>) -> Evaluator<'p, 'a> {
        Evaluator { program, steps_left: STEPS }
    }

    pub fn layout(&mut self) -> Layout<'_, 'p, 'a> {
        Layout::with(self)
    }

    pub fn dimensions(&mut self) -> Dimensions<'_, 'p, 'a> {
        Dimensions::with(self)
    }

    /// Takes operands from `rest` for as long as the operators between them have at least the
    /// precedence `least`.
    fn binary(&mut self, file: &'p File<'a>, rest: &mut Range<usize>, least: usize) -> Option<i64> {
        let code = file.code();
        let mut value = self.operand(file, rest)?;
        while rest.start < rest.end {
            // `>>` is two tokens, since it may also close two templates.
            let is_shift = code.is(rest.start, ">") && code.is(rest.start + 1, ">");
            let (operator, tokens) = if is_shift { (">>", 2) } else { (code.text(rest.start), 1) };
            let Some(level) = precedence(operator).filter(|level| *level >= least) else { break };
            rest.start += tokens;
            value = arithmetic::apply(operator, value, self.binary(file, rest, level + 1)?)?;
        }
        Some(value)
    }

    /// Takes one operand from `rest`.
    fn operand(&mut self, file: &'p File<'a>, rest: &mut Range<usize>) -> Option<i64> {
        self.step()?;
        let code = file.code();
        let start = rest.start;
        if start >= rest.end || file.unit.is_ambiguous(start) {
            return None;
        }
        rest.start = code.next(start);
        match code.text(start) {
            "+" => self.operand(file, rest),
            "{" => self.number(file, code.inside(start)),
            "(" => {
                // As in `(int)n`: no operator follows the parentheses.
                let next = code.text(rest.start);
                let is_cast = rest.start < rest.end && precedence(next).is_none() && next != "?";
                if !is_cast {
                    // The comma operator makes `(32, 64)` 64.
                    return self.number(file, code.arguments(start).pop()?);
                }
                let value = self.operand(file, rest)?;
                converted(value, self.layout().type_of(file, code.inside(start))?)
            }
            text if code.is_kind(start, TokenKind::Number) => arithmetic::literal(text),
            _ => self.named_operand(file, start, rest),
        }
    }

    /// Takes the operand that starts with a name at `start`: `max<int>(a, b)`, `block.x` or
    /// `config::TILE`.
    fn named_operand(
        &mut self,
        file: &'p File<'a>,
        start: usize,
        rest: &mut Range<usize>,
    ) -> Option<i64> {
        let code = file.code();
        let last = code.path_end(start)?;
        // A `<` after the name opens template arguments only if a call follows them.
        let after_angles = code.after_angles(last + 1);
        let next = if code.is(after_angles, "(") { after_angles } else { last + 1 };
        if next < rest.end && matches!(code.text(next), "(" | "{") {
            rest.start = code.next(next);
            return self.call(file, start..last + 1, next);
        }
        if code.is(next, ".") {
            let axis = AXES.iter().position(|axis| code.is(next + 1, axis))?;
            rest.start = next + 2;
            return self.dimensions().extent_of_variable(file, last, axis);
        }
        rest.start = next;
        self.named_number(file, last)
    }

    /// The value that all declarations of the name which ends at `last` give it there.
    fn named_number(&mut self, file: &'p File<'a>, last: usize) -> Option<i64> {
        self.step()?;
        let found = self.program.meant_at(file, last)?;
        agreed(found.iter().map(|it| self.declared_value(it.file, &it.declaration, last)))
    }

    /// The value of a call of `name`, whose arguments start with the bracket `open`.
    fn call(&mut self, file: &'p File<'a>, name: Range<usize>, open: usize) -> Option<i64> {
        let code = file.code();
        let target_type = match code.before(name.end, 1) {
            "sizeof" => {
                return arithmetic::in_range(self.layout().type_of(file, code.inside(open))?.bytes);
            }
            "alignof" => return self.layout().type_of(file, code.inside(open))?.alignment,
            "min" => return self.arguments(file, open)?.into_iter().min(),
            "max" => return self.arguments(file, open)?.into_iter().max(),
            // The tokens between the angles.
            "static_cast" => name.end + 1..open - 1,
            // Any other call has a value only as a conversion, such as `int(n)`.
            _ => name,
        };
        let value = self.number(file, code.inside(open))?;
        converted(value, self.layout().type_of(file, target_type)?)
    }

    fn arguments(&mut self, file: &'p File<'a>, open: usize) -> Option<Vec<i64>> {
        let arguments = file.code().arguments(open);
        arguments.into_iter().map(|argument| self.number(file, argument)).collect()
    }

    /// The value of a constant, or the one that a variable has at the token `used`.
    fn declared_value(
        &mut self,
        file: &'p File<'a>,
        declaration: &Declaration,
        used: usize,
    ) -> Option<i64> {
        let code = file.code();
        if declaration.is_import(code) {
            return self.named_number(file, declaration.name);
        }
        if declaration.is_enumerator(code) {
            return self.number(file, declaration.initialiser(code)?);
        }
        let setting = self.history(file, declaration, used)?.setting(&[])?;
        let value = self.number(file, setting.value)?;
        if Specifiers::read(file, declaration.specifiers.clone())?.is_auto() {
            return Some(value);
        }
        converted(value, self.layout().element_type(file, declaration)?)
    }
}
