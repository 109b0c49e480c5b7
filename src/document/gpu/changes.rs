//! What one mention of a variable does to it.

use super::file::{File, REACH};
use super::types;
use crate::dialect::cpp::launch_at;
use crate::syntax::TokenKind;
use crate::syntax::cpp::is_keyword;
use std::ops::Range;

#[derive(Clone, PartialEq)]
pub enum Assignment {
    /// The tokens of the value. There are none for a default, as in `dim3 block;`.
    Sets(Range<usize>),
    /// As with `+=` or `++`.
    Alters,
    /// It is handed to a function, which may take a reference.
    MayAlter,
    /// A reference, a pointer or a lambda can change it from here on.
    Shares,
}

/// A variable's name with the fields after it, as in `config.blockDim.x`.
pub struct FieldPath<'f, 'a> {
    file: &'f File<'a>,
    pub fields: Vec<&'a str>,
    /// With any parentheses of its own, as a macro puts them.
    tokens: Range<usize>,
}

impl<'f, 'a> FieldPath<'f, 'a> {
    pub fn at(file: &'f File<'a>, name: usize) -> FieldPath<'f, 'a> {
        let code = file.code();
        let mut fields = Vec::new();
        let mut tokens = name..name + 1;
        loop {
            let open = tokens.start.wrapping_sub(1);
            if code.is(tokens.end, ".") {
                fields.push(code.text(tokens.end + 1));
                tokens.end += 2;
            } else if code.is(open, "(") && code.is(tokens.end, ")") && callee(file, open).is_none()
            {
                tokens = open..tokens.end + 1;
            } else {
                return FieldPath { file, fields, tokens };
            }
        }
    }

    /// The expression that changes the variable, and how. Nothing, if it is only read.
    pub fn change(&self) -> Option<(Range<usize>, Assignment)> {
        let file = self.file;
        let code = self.file.code();
        let Range { start, end } = self.tokens;
        if is_assignment(file, end) {
            return Some(self.assignment());
        }
        // `++n`, and `input >> n`
        let before = code.before(start, 1);
        if matches!(before, "++" | "--") || (before == ">" && code.before(start, 2) == ">") {
            return Some((self.statement(), Assignment::Alters));
        }
        // `(is_wide ? block.x : block.y) = 8`
        let open = file.bracket_around(start)?;
        if code.is(open, "(") && is_assignment(file, code.next(open)) {
            return Some((self.statement(), Assignment::Alters));
        }
        if self.has_address_taken() {
            return match file.brackets_around(start).find_map(|open| real_call(file, open)) {
                Some(call) if code.is(open, "(") => self.handed_to(call),
                _ => Some((self.statement(), Assignment::Shares)),
            };
        }
        let is_whole = matches!(before, "(" | "{" | "," | "=")
            && matches!(code.text(end), ")" | "}" | "," | ";");
        if !is_whole {
            return None;
        }
        if self.binds_reference() {
            return Some((self.statement(), Assignment::Shares));
        }
        if before == "=" {
            return None;
        }
        let call = real_call(file, open)?;
        if self.is_axis_in_arithmetic(&call) { None } else { self.handed_to(call) }
    }

    fn assignment(&self) -> (Range<usize>, Assignment) {
        let code = self.file.code();
        let statement = self.statement();
        let operator = self.tokens.end;
        let is_one_value = code.is(operator, "=") && code.split(operator..statement.end).len() == 1;
        let effect = if is_one_value {
            Assignment::Sets(operator + 1..statement.end)
        } else {
            Assignment::Alters
        };
        (self.tokens.start..statement.end, effect)
    }

    /// The statement around the mention, or the part of it that is in the same brackets.
    fn statement(&self) -> Range<usize> {
        let code = self.file.code();
        let Range { start, end } = self.tokens;
        let is_end = |at: &usize| matches!(code.text(*at), ";" | ")" | "}");
        let statement_end = code.level(end..code.end()).take(REACH).find(is_end).unwrap_or(end);
        self.file.earlier_in_statement(start).last().unwrap_or(start)..statement_end
    }

    /// As in `f(&n)`, and unlike `mask & n`.
    fn has_address_taken(&self) -> bool {
        let code = self.file.code();
        let left = self.tokens.start.wrapping_sub(2);
        let is_binary = code.word(left).is_some()
            || code.is_kind(left, TokenKind::Number)
            || code.is(left, "]")
            || (code.is(left, ")") && callee(self.file, code.partner(left)).is_some());
        code.before(self.tokens.start, 1) == "&" && !is_binary
    }

    /// As in `int& other = n`, `auto&& other{n}` or `auto& [x, y, z] = block`.
    fn binds_reference(&self) -> bool {
        let code = self.file.code();
        let declarator = code.partner(self.tokens.start.wrapping_sub(2));
        code.before(self.tokens.start, 1) != "," && matches!(code.before(declarator, 1), "&" | "&&")
    }

    /// As in `dim3 grid(divide(n, block.x))`. A function whose result goes into a size hardly takes
    /// one extent by reference.
    fn is_axis_in_arithmetic(&self, call: &Range<usize>) -> bool {
        let file = self.file;
        let code = self.file.code();
        let is_operand = matches!(code.before(call.start, 1), "=" | "+" | "-" | "*" | "/" | "<<<");
        let outer = file.bracket_around(call.start).and_then(|open| callee(file, open));
        let is_size = outer.is_some_and(|name| takes_values(file, name));
        matches!(self.fields.last(), Some(&("x" | "y" | "z"))) && (is_operand || is_size)
    }

    fn handed_to(&self, call: Range<usize>) -> Option<(Range<usize>, Assignment)> {
        let open = self.file.code().partner(call.end - 1);
        if takes_values(self.file, callee(self.file, open)?) {
            return None;
        }
        Some((call, Assignment::MayAlter))
    }
}

/// As for `=`, `+=`, `>>=` and `++`.
fn is_assignment(file: &File, at: usize) -> bool {
    let code = file.code();
    match code.text(at) {
        "==" | "!=" | "<=" | ">=" => false,
        "++" | "--" => true,
        // A shift is lexed apart from its `=`.
        "<<" | ">" => {
            let spelled: String =
                code.slice(at..code.end().min(at + 3)).iter().map(|token| token.text).collect();
            spelled.starts_with("<<=") || spelled.starts_with(">>=")
        }
        operator => code.is_kind(at, TokenKind::Punctuation) && operator.ends_with('='),
    }
}

/// The last token of what is called or constructed with the bracket `open`, before any template
/// arguments. For a launch, it is the last `>` of `>>>`.
fn callee(file: &File, open: usize) -> Option<usize> {
    let code = file.code();
    let last = open.checked_sub(1)?;
    if code.is(open, "(") && (0..3).all(|distance| code.before(last, distance) == ">") {
        return Some(last);
    }
    let name = code.before_angles(last);
    let is_name = code.word(name).is_some_and(|word| !is_keyword(word));
    let is_callee = match code.text(open) {
        "(" => is_name || code.is(name, "]"),
        "{" => is_name,
        _ => false,
    };
    is_callee.then_some(name)
}

/// The call whose arguments start with `open`. A cast is none.
fn real_call(file: &File, open: usize) -> Option<Range<usize>> {
    let code = file.code();
    Some(code.path_start(callee(file, open)?)..code.next(open))
}

/// Whether a callee is known to change no argument: a kernel, a launch, `int64_t(n)`, `dim3(n)`
/// or `dim3 block(n)`.
fn takes_values(file: &File, callee: usize) -> bool {
    let code = file.code();
    let declared_type = code.before(callee, 1);
    matches!(code.text(callee), ">" | "dim3" | "min" | "max" | "printf")
        || types::reserved(code.text(callee)).is_some()
        || declared_type == "dim3"
        || declared_type.ends_with("LaunchConfig_t")
        || launch_at(code, callee).is_some()
}
