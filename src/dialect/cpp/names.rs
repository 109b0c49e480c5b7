//! Evaluating an expression that gives a name: `(prefix + "Grid").c_str()`.

use super::reader::Reader;
use super::triggers::may_join_names;
use crate::model::helpers::{Helper, NamePart, NamePattern, TypeArgument, placeholder};
use crate::model::{Qualified, Spelling};
use crate::source::limits;
use crate::source::spelling::plain_type;
use crate::syntax::cpp::{Head, is_keyword};
use crate::syntax::{Code, TokenKind};
use std::ops::Range;

/// The evaluation of the names and types of one definition or call.
pub struct Names<'n, 'a> {
    reader: &'n Reader<'a>,
    code: &'a Code<'a>,
    /// Whose parameters the values so far have.
    pub helper: Option<Helper>,
    /// Variables and operands that may still be looked into.
    steps: usize,
}

/// A function's own name, as a call finds it.
pub fn symbol_of(reader: &Reader, head: &Head) -> Qualified {
    Qualified::new(reader.code.path(head.name), &reader.outline.scopes[head.scope].path)
}

/// The number of the parameter that a token declares, in the list that starts at `open`.
fn parameter_number(code: &Code, open: usize, declaration: usize) -> Option<u8> {
    let names = Head::parameter_names(code, open);
    names.iter().position(|it| *it == Some(declaration)).map(|number| number as u8)
}

/// The function or lambda of which a token declares a parameter, and that one's number.
pub fn parameter_at(reader: &Reader, declaration: usize) -> Option<(Helper, u8)> {
    let code = reader.code;
    let lambdas = &reader.locals().lambdas;
    let before = lambdas[..lambdas.partition_point(|it| it.start < declaration)].last();
    if let Some(lambda) = before
        && let Some(number) = lambda.open.and_then(|open| parameter_number(code, open, declaration))
    {
        return Some((Helper::Lambda(reader.unit.offset(lambda.start)), number));
    }
    let head = reader.outline.head_at(declaration)?;
    let number = parameter_number(code, head.open, declaration)?;
    Some((Helper::Function(symbol_of(reader, head)), number))
}

impl<'n, 'a> Names<'n, 'a> {
    pub fn new(reader: &'n Reader<'a>) -> Names<'n, 'a> {
        Names { reader, code: reader.code, helper: None, steps: limits::LINK_DEPTH }
    }

    /// Notes that a value has a parameter of `helper`. It cannot have those of two.
    fn rest_on(&mut self, helper: Helper) -> Option<()> {
        (*self.helper.get_or_insert_with(|| helper.clone()) == helper).then_some(())
    }

    /// `range` without what only converts a string: `name` in `std::string(name).c_str()`.
    fn unconverted(&self, mut range: Range<usize>) -> Range<usize> {
        loop {
            range = self.reader.bare(range);
            match self.code.slice(range.clone()) {
                [_, .., dot, method, open, _]
                    if (dot.text, open.text) == (".", "(")
                        && matches!(method.text, "c_str" | "data") =>
                {
                    range.end -= 4
                }
                // `"Grid"s`
                [text, suffix]
                    if text.kind == TokenKind::Text && matches!(suffix.text, "s" | "sv") =>
                {
                    range.end -= 1
                }
                _ => return range,
            }
        }
    }

    fn part(&self, part: NamePart, tokens: Range<usize>) -> Vec<NamePattern> {
        let mut place = self.reader.unit.place(tokens);
        if !matches!(part, NamePart::Text(_)) {
            place.spelling = Spelling::Alias;
        }
        vec![NamePattern { parts: vec![part], place }]
    }

    /// Each string that an expression may give. Nothing, if any part of it is not understood.
    pub fn of(&mut self, range: Range<usize>) -> Option<Vec<NamePattern>> {
        let code = self.code;
        self.steps = self.steps.checked_sub(1)?;
        let range = self.unconverted(range);
        if let Some(text) = code.string(range.clone()) {
            return Some(self.part(NamePart::Text(text), range));
        }
        if let Some(plus) = code.level(range.clone()).find(|at| code.is(*at, "+")) {
            // No search would find it in another file.
            if !*self.reader.joins_names.get_or_init(|| may_join_names(self.reader.text)) {
                return None;
            }
            return Some(joined(&self.of(range.start..plus)?, &self.of(plus + 1..range.end)?));
        }
        match self.reader.local(range.start) {
            Some(declaration) => self.of_variable(declaration, range),
            None => self.of_table_entry(range.clone()).or_else(|| self.of_constant(range)),
        }
    }

    /// `name`, or `entry.name` in a loop.
    fn of_variable(&mut self, declaration: usize, range: Range<usize>) -> Option<Vec<NamePattern>> {
        let code = self.code;
        if code.is(declaration + 1, ":") {
            let column = match code.text(range.start + 2) {
                "second" if range.len() == 3 => Some(1),
                "first" if range.len() == 3 => Some(0),
                _ => None,
            };
            let is_member = range.len() == 3 && code.is(range.start + 1, ".");
            return (range.len() == 1 || is_member)
                .then(|| self.of_table(declaration + 2, column))?;
        }
        if range.len() > 1 {
            return self.of_table_entry(range);
        }
        // `name += "Gpu";`
        let is_changed = |at: usize| {
            code.is(at, code.text(declaration))
                && (matches!(code.text(at + 1), "=" | "+=") || code.is(at + 2, "append"))
        };
        if (declaration + 1..range.start).any(is_changed) {
            return None;
        }
        if let Some((helper, number)) = parameter_at(self.reader, declaration) {
            self.rest_on(helper)?;
            return Some(self.part(NamePart::Parameter(number), range));
        }
        match code.text(declaration + 1) {
            "(" | "{" => self.of(code.inside(declaration + 1)),
            _ => self.of(self.reader.initialiser(range.start)?),
        }
    }

    /// `names[i]`, `table[i].name`, or the `name` of `for (auto [name, value] : table)`.
    fn of_table_entry(&mut self, range: Range<usize>) -> Option<Vec<NamePattern>> {
        let code = self.code;
        if code.is(range.start + 1, "[") {
            return self.of_table(range.start, None);
        }
        let head = self.reader.outline.head_at(range.start).filter(|_| range.len() == 1)?;
        let is_unpacking = |open: &usize| {
            code.is(*open, "[")
                && matches!(code.before(*open, 1), "auto" | "&" | "&&")
                && code.is(code.next(*open), ":")
        };
        (head.open..range.start)
            .rev()
            .filter(is_unpacking)
            .find_map(|open| {
                let mut variables = code.arguments(open).into_iter();
                let column = variables.position(|it| code.is(it.start, code.text(range.start)))?;
                Some((code.next(open) + 1, column))
            })
            .and_then(|(table, column)| self.of_table(table, Some(column)))
    }

    /// The opening brace of the list that starts at a token, or that the variable there is given.
    pub fn list_of(&self, at: usize) -> Option<usize> {
        let code = self.code;
        if code.is(at, "{") {
            return Some(at);
        }
        let is_outside = |other: &usize| {
            code.is(*other, code.text(at)) && self.reader.outline.head_at(*other).is_none()
        };
        let declaration = self.reader.local(at).or_else(|| (0..at).find(is_outside))?;
        let after = code.level(declaration + 1..code.end());
        after.take(3).find(|it| code.is(*it, "{"))
    }

    /// The names in a table: a column of its rows, or else the only string of each.
    fn of_table(&mut self, table: usize, column: Option<usize>) -> Option<Vec<NamePattern>> {
        let code = self.code;
        let mut rows = code.arguments(self.list_of(table)?);
        // `std::array` has two pairs of braces.
        if let [only] = &rows[..]
            && code.is(only.start, "{")
            && code.is(only.start + 1, "{")
        {
            rows = code.arguments(only.start);
        }
        let mut names = Vec::new();
        for row in rows.into_iter().filter(|row| !row.is_empty()) {
            let cells = if code.is(row.start, "{") { code.arguments(row.start) } else { vec![row] };
            let mut texts = cells.iter().filter(|cell| code.string((*cell).clone()).is_some());
            let cell = match column {
                Some(column) => cells.get(column)?,
                // A table may end with a row of nulls.
                None => match (texts.next(), texts.next()) {
                    (Some(only), None) => only,
                    (None, _) => continue,
                    _ => return None,
                },
            };
            names.extend(self.part(NamePart::Text(code.string(cell.clone())?), cell.clone()));
        }
        Some(names)
    }

    /// `kName`, `T::name`, `Traits<T>::name` or `label<T>()`.
    fn of_constant(&mut self, range: Range<usize>) -> Option<Vec<NamePattern>> {
        let code = self.code;
        let last = code.path_end(range.start).filter(|last| !is_keyword(code.text(*last)))?;
        let after = code.after_angles(last + 1);
        let is_call = code.is(after, "(") && code.is(after + 1, ")");
        if after + if is_call { 2 } else { 0 } != range.end {
            return None;
        }
        let class = match (range.start..after).find(|at| code.is(*at, "<")) {
            Some(angle) => Some(self.type_argument(angle + 1..code.after_angles(angle) - 1)),
            None if last > range.start && self.type_parameter(range.start).is_some() => {
                Some(self.type_argument(range.start..range.start + 1))
            }
            None => None,
        };
        Some(self.part(NamePart::Constant { path: self.reader.qualified(last), class }, range))
    }

    /// The number of a word among the template parameters of the function around it.
    fn type_parameter(&self, word: usize) -> Option<u8> {
        let code = self.code;
        let head = self.reader.outline.head_at(word)?;
        let angle = (head.start..head.name).find(|at| code.is(*at, "template"))? + 1;
        let declares = |parameter: &Range<usize>| {
            let end = code.level(parameter.clone()).find(|at| code.is(*at, "="));
            code.is(end.unwrap_or(parameter.end) - 1, code.text(word))
        };
        let parameters = code.split(angle + 1..code.after_angles(angle) - 1);
        parameters.iter().position(declares).map(|number| number as u8)
    }

    /// A type as text, with a placeholder for each template parameter of the function around it.
    pub fn spelled_type(&self, range: Range<usize>) -> String {
        let word = |at: usize| match self.type_parameter(at) {
            Some(number) => placeholder(number.into()),
            None => self.code.text(at).to_owned(),
        };
        let words: Vec<String> = range.map(word).collect();
        plain_type(&words.join(" ").replace(" :: ", "::"))
    }

    pub fn type_argument(&mut self, range: Range<usize>) -> TypeArgument {
        let Some(last) = self.code.path_end(range.start) else { return TypeArgument::Unknown };
        let head = self.reader.outline.head_at(last);
        match self.type_parameter(last).filter(|_| range.len() == 1).zip(head) {
            Some((number, head)) => self
                .rest_on(Helper::Function(symbol_of(self.reader, head)))
                .map_or(TypeArgument::Unknown, |()| TypeArgument::Parameter(number)),
            None if is_keyword(self.code.text(last)) => TypeArgument::Unknown,
            None => TypeArgument::Named(self.reader.class_at(last)),
        }
    }
}

/// Each of `starts` before each of `ends`.
fn joined(starts: &[NamePattern], ends: &[NamePattern]) -> Vec<NamePattern> {
    let join = |start: &NamePattern, end: &NamePattern| {
        let has_text = start.parts.iter().any(|part| matches!(part, NamePart::Text(_)));
        let mut place = if has_text { start.place.clone() } else { end.place.clone() };
        place.spelling = Spelling::Piece;
        NamePattern { parts: [&start.parts[..], &end.parts].concat(), place }
    };
    let all = starts.iter().flat_map(|start| ends.iter().map(move |end| join(start, end)));
    all.take(limits::LIST_ITEMS).collect()
}
