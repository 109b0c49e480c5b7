//! SWIG's preprocessor. Unlike a compiler's, it follows `%include` and not `#include`, and has macros
//! of several lines: `%define VECTOR(T) %template(T ## Vector) std::vector<T>; %enddef`.

use super::conditions::{holds, is_predefined};
use super::{Name, written_path};
use crate::source::{Language, Span, limits};
use crate::syntax::cpp::{Headers, lex};
use crate::syntax::{Token, TokenKind};
use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// An interface with all that it includes. `%name` is one word, and `%{ … %}` is one marker.
#[derive(Default)]
pub struct Expanded<'a> {
    pub tokens: Vec<Token<'a>>,
    /// The macros that stand for a number or a string.
    pub constants: Vec<Name>,
    pub included: Vec<(u32, String)>,
    /// Where the words start that are in a later branch of an undecided `#if`.
    alternatives: FxHashSet<u32>,
}

impl Expanded<'_> {
    pub fn name(&self, token: &Token, position: usize) -> Name {
        Name {
            text: if token.kind == TokenKind::Text { token.value() } else { token.text.to_owned() },
            span: token.inner_span(),
            is_spelled: token.exact,
            position,
            is_alternative: self.alternatives.contains(&token.span.start),
        }
    }
}

#[derive(Clone, Copy)]
struct Lexeme<'a> {
    token: Token<'a>,
    starts_line: bool,
}

struct Macro<'a> {
    parameters: Option<Vec<&'a str>>,
    body: Vec<Lexeme<'a>>,
    /// No undecided `#if` is around it.
    is_sure: bool,
}

/// An `#if` that is open.
struct Conditional {
    is_read: bool,
    /// An earlier branch, or this one, surely holds.
    is_settled: bool,
    /// So many of its branches, up to this one, may hold.
    possible: usize,
    /// The number of this branch's first token.
    start: usize,
}

struct Preprocessor<'a> {
    arena: &'a Bump,
    headers: &'a dyn Headers,
    out: Expanded<'a>,
    macros: FxHashMap<&'a str, Rc<Macro<'a>>>,
    /// The macros that are being expanded, and the files that are being read.
    open_macros: Vec<&'a str>,
    open_files: Vec<String>,
    seen: FxHashSet<String>,
    conditionals: Vec<Conditional>,
    /// Where the spans of the next file start.
    next_start: u32,
    made_tokens: usize,
}

pub fn preprocess<'a>(
    path: &str,
    text: &'a str,
    headers: &'a dyn Headers,
    arena: &'a Bump,
) -> Result<Expanded<'a>, String> {
    let mut preprocessor = Preprocessor {
        arena,
        headers,
        out: Expanded::default(),
        macros: FxHashMap::default(),
        open_macros: Vec::new(),
        open_files: Vec::new(),
        seen: FxHashSet::default(),
        conditionals: Vec::new(),
        next_start: 0,
        made_tokens: 0,
    };
    preprocessor.read_file(path.to_owned(), text)?;
    Ok(preprocessor.out)
}

/// The lexemes of a text whose spans start at `start`. The code of `%inline %{ … %}` is among them.
fn lexemes(text: &str, start: u32) -> Vec<Lexeme<'_>> {
    let mut all: Vec<Lexeme> = Vec::new();
    let mut from = 0;
    'restart: while from < text.len() {
        let rest = &text[from..];
        let offset = from;
        for (mut token, starts_line) in lex(rest) {
            let at = offset + token.span.start as usize;
            token.span = Span::new(start as usize + at, start as usize + at + token.text.len());
            if text[at..].starts_with("%}") {
                from = at + 2;
                continue 'restart;
            }
            if text[at..].starts_with("%{") {
                from = at + 2;
                if all.pop_if(|last| last.token.text == "%inline").is_none() {
                    let end = text[from..].find("%}").map_or(text.len(), |end| from + end);
                    let span = Span::new(start as usize + from, start as usize + end);
                    let token = Token::new(TokenKind::Marker, &text[from..end], span, true);
                    all.push(Lexeme { token, starts_line });
                    from = end;
                }
                continue 'restart;
            }
            // In `count %size`, the sign is an operator.
            let follows_operand = |all: &[Lexeme]| {
                matches!(all, [.., before, sign] if !sign.starts_line && before.token.text.starts_with(char::is_alphanumeric))
                    && !matches!(token.text, "enddef" | "template" | "rename" | "ignore")
            };
            if token.is_word()
                && !token.spaced
                && !follows_operand(&all)
                && let Some(sign) = all.last_mut().filter(|last| last.token.text == "%")
            {
                sign.token.text = &text[at - 1..at + token.text.len()];
                sign.token.kind = TokenKind::Word;
                sign.token.span.end = token.span.end;
                continue;
            }
            all.push(Lexeme { token, starts_line });
        }
        break;
    }
    all
}

/// The number of lexemes up to the end of the first one's line.
fn line_length(lexemes: &[Lexeme]) -> usize {
    lexemes.iter().skip(1).position(|it| it.starts_line).map_or(lexemes.len(), |rest| rest + 1)
}

/// The arguments in the brackets that `lexemes` start with, and the length of those.
fn arguments<'l, 'a>(lexemes: &'l [Lexeme<'a>]) -> Option<(Vec<&'l [Lexeme<'a>]>, usize)> {
    lexemes.first().filter(|first| first.token.text == "(")?;
    let mut all = Vec::new();
    let mut depth = 0;
    let mut start = 1;
    for (at, lexeme) in lexemes.iter().enumerate() {
        depth += i32::from(lexeme.token.text == "(") - i32::from(lexeme.token.text == ")");
        if depth == 0 || (depth == 1 && lexeme.token.text == ",") {
            all.push(&lexemes[start..at]);
            start = at + 1;
        }
        if depth == 0 {
            return Some((all, at + 1));
        }
    }
    None
}

impl<'a> Preprocessor<'a> {
    fn read_file(&mut self, path: String, text: &'a str) -> Result<(), String> {
        let start = self.next_start;
        let too_large = || limits::too_large(u32::MAX as usize);
        self.next_start = start.checked_add(text.len() as u32 + 1).ok_or_else(too_large)?;
        if start > 0 {
            self.out.included.push((start, path.clone()));
        }
        self.seen.insert(path.clone());
        self.open_files.push(path);
        let depth = self.conditionals.len();
        self.run(&lexemes(text, start))?;
        self.conditionals.truncate(depth);
        self.open_files.pop();
        Ok(())
    }

    fn is_reading(&self) -> bool {
        self.conditionals.iter().all(|it| it.is_read)
    }

    fn is_in_alternative(&self) -> bool {
        self.conditionals.iter().any(|it| it.possible > 1)
    }

    fn run(&mut self, mut rest: &[Lexeme<'a>]) -> Result<(), String> {
        if self.open_files.len() + self.open_macros.len() > limits::MACRO_DEPTH {
            return Err(format!(
                "nests macros and files beyond the limit of {}",
                limits::MACRO_DEPTH
            ));
        }
        while let Some(first) = rest.first() {
            let taken = match first.token.text {
                "#" if first.starts_line => {
                    let line = &rest[..line_length(rest)];
                    self.directive(&line[1..]);
                    line.len()
                }
                _ if !self.is_reading() => 1,
                "%define" => {
                    let end = rest.iter().position(|it| it.token.text == "%enddef");
                    self.define(&rest[1..end.unwrap_or(rest.len())]);
                    end.map_or(rest.len(), |end| end + 1)
                }
                "%include" | "%import" => {
                    let line = &rest[..line_length(rest)];
                    self.include(line)?;
                    line.len()
                }
                _ => match self.expand(rest)? {
                    Some(length) => length,
                    None => {
                        self.emit(first.token);
                        1
                    }
                },
            };
            rest = &rest[taken..];
        }
        Ok(())
    }

    fn emit(&mut self, token: Token<'a>) {
        if token.is_word() && self.is_in_alternative() {
            self.out.alternatives.insert(token.span.start);
        }
        self.out.tokens.push(token);
    }

    /// An imported interface is another module's, and gives this one only its macros.
    fn include(&mut self, line: &[Lexeme<'a>]) -> Result<(), String> {
        let written: String = line[1..].iter().map(|it| it.token.text).collect();
        let includer = self.open_files.last().map_or("", String::as_str);
        let is_import = line[0].token.text == "%import";
        let found = written_path(&written)
            .filter(|path| !is_import || Language::of(path) == Some(Language::Swig))
            .and_then(|path| self.headers.include_from(includer, path));
        let Some((path, text)) = found.filter(|(path, _)| !self.seen.contains(path)) else {
            return Ok(());
        };
        let tokens = self.out.tokens.len();
        let constants = self.out.constants.len();
        self.read_file(path, self.arena.alloc_str(&text))?;
        if is_import {
            self.out.tokens.truncate(tokens);
            self.out.constants.truncate(constants);
        }
        Ok(())
    }

    /// A line that starts with `#`.
    fn directive(&mut self, line: &[Lexeme<'a>]) {
        let Some((keyword, rest)) = line.split_first() else { return };
        let name = rest.first().map_or("", |it| it.token.text);
        let is_defined = |name: &str| match self.macros.get(name) {
            Some(known) => known.is_sure.then_some(true),
            None => is_predefined(name),
        };
        let condition = || holds(&Vec::from_iter(rest.iter().map(|it| it.token)), &is_defined);
        let (opens, holds) = match keyword.token.text {
            "if" => (true, condition()),
            "ifdef" => (true, is_defined(name)),
            "ifndef" => (true, is_defined(name).map(|is_defined| !is_defined)),
            "elif" => (false, condition()),
            "else" => (false, Some(true)),
            "endif" => {
                self.end_branch();
                self.conditionals.pop();
                return;
            }
            "define" if self.is_reading() => return self.define(rest),
            "undef" if self.is_reading() => {
                self.macros.remove(name);
                return;
            }
            _ => return,
        };
        if opens {
            self.conditionals.push(Conditional {
                is_read: false,
                is_settled: false,
                possible: 0,
                start: 0,
            });
        }
        self.end_branch();
        if let Some(conditional) = self.conditionals.last_mut() {
            conditional.is_read = !conditional.is_settled && holds != Some(false);
            conditional.is_settled |= holds == Some(true);
            conditional.possible += usize::from(conditional.is_read);
            conditional.start = self.out.tokens.len();
        }
    }

    /// Drops a later branch that opens or closes a brace, since the first has done that too.
    fn end_branch(&mut self) {
        if let Some(branch) = self.conditionals.last().filter(|it| it.is_read && it.possible > 1) {
            let tokens = self.out.tokens.get(branch.start..).unwrap_or_default();
            let count = |brace| tokens.iter().filter(|token| token.text == brace).count();
            if count("{") != count("}") {
                self.out.tokens.truncate(branch.start);
            }
        }
    }

    /// `NAME(a, b) body`, or `NAME body`.
    fn define(&mut self, definition: &[Lexeme<'a>]) {
        let Some((name, mut body)) = definition.split_first() else { return };
        let mut parameters = None;
        if let Some((listed, length)) = arguments(body).filter(|_| !body[0].token.spaced) {
            parameters =
                Some(listed.iter().filter_map(|it| Some(it.first()?.token.text)).collect());
            body = &body[length..];
        }
        // `#define DEPTH (1 << 4)`, `#define NAME "kiln"`
        let is_literal = |it: &Lexeme| matches!(it.token.kind, TokenKind::Number | TokenKind::Text);
        let is_value = |it: &Lexeme| !it.token.is_word() || self.macros.contains_key(it.token.text);
        if parameters.is_none() && body.iter().any(is_literal) && body.iter().all(is_value) {
            let constant = self.out.name(&name.token, self.out.tokens.len());
            self.out.constants.push(Name { is_alternative: self.is_in_alternative(), ..constant });
        }
        if !self.is_in_alternative() || !self.macros.contains_key(name.token.text) {
            let is_sure = self.conditionals.iter().all(|it| it.is_settled && it.possible == 1);
            let defined = Macro { parameters, body: body.to_vec(), is_sure };
            self.macros.insert(name.token.text, Rc::new(defined));
        }
    }

    /// Expands the macro that `lexemes` start with, and gives the length of its call.
    fn expand(&mut self, lexemes: &[Lexeme<'a>]) -> Result<Option<usize>, String> {
        let name = lexemes[0].token.text;
        let Some(called) = self.macros.get(name).filter(|_| !self.open_macros.contains(&name))
        else {
            return Ok(None);
        };
        let (given, length) = match (&called.parameters, arguments(&lexemes[1..])) {
            (None, _) => (Vec::new(), 0),
            (Some(_), Some(found)) => found,
            (Some(_), None) => return Ok(None),
        };
        let made = self.substitute(called, &given);
        self.made_tokens += made.len() + 1;
        if self.made_tokens > limits::MACRO_TOKENS {
            return Err(format!(
                "expands macros beyond the limit of {} tokens",
                limits::MACRO_TOKENS
            ));
        }
        self.open_macros.push(name);
        self.run(&made)?;
        self.open_macros.pop();
        Ok(Some(length + 1))
    }

    fn substitute(&self, called: &Macro<'a>, given: &[&[Lexeme<'a>]]) -> Vec<Lexeme<'a>> {
        let parameters = called.parameters.as_deref().unwrap_or_default();
        let mut made: Vec<Lexeme> = Vec::new();
        let mut pastes = false;
        // SWIG quotes a parameter with `#name`, or with backticks around it.
        for lexeme in called.body.iter().filter(|it| it.token.text != "`") {
            if lexeme.token.text == "##" {
                pastes = true;
                continue;
            }
            let number = parameters.iter().position(|it| *it == lexeme.token.text);
            let mut pieces = match number {
                Some(number) => {
                    made.pop_if(|last| last.token.text == "#" && !last.starts_line);
                    given.get(number).copied().unwrap_or_default()
                }
                None => std::slice::from_ref(lexeme),
            };
            if std::mem::take(&mut pastes)
                && let (Some(left), Some((right, others))) = (made.last_mut(), pieces.split_first())
                && left.token.is_word()
                && right.token.kind != TokenKind::Punctuation
            {
                left.token.text =
                    self.arena.alloc_str(&[left.token.text, right.token.text].concat());
                left.token.exact = false;
                // The name stands where its caller has written a part of it.
                if number.is_some() {
                    left.token.span = right.token.span;
                }
                pieces = others;
            }
            let starts_line = |at: usize| at == 0 && lexeme.starts_line;
            made.extend(
                pieces
                    .iter()
                    .enumerate()
                    .map(|(at, it)| Lexeme { starts_line: starts_line(at), ..*it }),
            );
        }
        made
    }
}
