//! Whether a cursor can be on a key at all, judged from its own file.
//!
//! Each `gd` that falls back to a language server pays for this, so it never walks the tree.

use super::context::Query;
use super::open::Open;
use crate::model::Facts;
use crate::source::{Language, Span, is_macro_like, word_around};
use crate::syntax::cpp::{NoHeaders, is_keyword, lex};
use crate::syntax::{Token, TokenKind};

/// The token under a cursor in C++, and what surrounds it. Comments have none.
pub struct Around<'a> {
    pub token: Token<'a>,
    pub before: [&'a str; 2],
    pub next: &'a str,
    /// The outermost call around it, or at it, of what is spelled like a macro.
    pub macro_call: Option<&'a str>,
    /// The same word stands earlier in the function, after a type.
    pub is_variable: bool,
}

fn is_type(token: Option<Token>) -> bool {
    let introduces = |word: &str| {
        matches!(word, "define" | "class" | "struct" | "enum" | "using" | "return" | "namespace")
    };
    token.is_some_and(|token| {
        (token.is_word() && !introduces(token.text)) || matches!(token.text, "*" | "&" | ">")
    })
}

pub fn around(text: &str, offset: u32) -> Option<Around<'_>> {
    let word = word_around(text.as_bytes(), offset as usize).of(text);
    let (mut tokens, mut before, mut calls) =
        (lex(text).map(|(token, _)| token), [None::<Token>; 2], Vec::new());
    let mut is_variable = false;
    loop {
        let mut token = tokens.next()?;
        if token.span.start > offset {
            // White space counts as punctuation, since it may lie in a macro's call.
            let gap = Span { start: before[0]?.span.end, end: token.span.start };
            token = gap
                .of(text)
                .trim()
                .is_empty()
                .then(|| Token::new(TokenKind::Punctuation, " ", gap, false))?;
        }
        let previous = before[0].map_or("", |previous| previous.text);
        match token.text {
            "(" => calls.push(previous),
            ")" if !token.span.contains(offset) => {
                is_variable |= previous == word && is_type(before[1]);
                calls.pop();
            }
            "}" if text[..token.span.start as usize].ends_with('\n') => is_variable = false,
            "=" | ";" | "," | ":" | "[" if previous == word => is_variable |= is_type(before[1]),
            _ => {}
        }
        if token.span.contains(offset) {
            let macro_call = calls
                .into_iter()
                .chain([token.text])
                .find(|name| is_macro_like(name) && !name.starts_with('"'));
            let before = before.map(|token| token.map_or("", |token| token.text));
            return Some(Around {
                token,
                before,
                next: tokens.next().map_or("", |next| next.text),
                macro_call,
                is_variable,
            });
        }
        before = [Some(token), before[0]];
    }
}

fn is_on_something(facts: &Facts, offset: u32) -> bool {
    facts.facts.iter().any(|fact| fact.is_at(offset) || fact.extent.contains(offset))
        || facts.python.uses.iter().any(|used| used.span.contains(offset))
}

/// Whether a cursor is on a line of comment or on a keyword, which shows without parsing.
fn is_python_filler(text: &str, offset: u32) -> bool {
    let offset = text.floor_char_boundary(offset as usize) as u32;
    let line = text[..offset as usize].rsplit('\n').next().unwrap_or("");
    let word = word_around(text.as_bytes(), offset as usize).of(text);
    let is_reserved = matches!(
        word,
        "def"
            | "class"
            | "import"
            | "from"
            | "return"
            | "if"
            | "elif"
            | "else"
            | "for"
            | "while"
            | "with"
            | "try"
            | "except"
    );
    let line_start = &text[offset as usize - line.len()..];
    line_start.trim_start_matches([' ', '\t']).starts_with('#')
        || (is_reserved && !line.contains(['"', '\'', '.']))
}

/// False only if no other file can give the cursor a meaning.
pub fn may_be_on_key(query: &mut Query, file: &Open, offset: u32) -> bool {
    let (Some(language), text) = (file.language, &file.source.text) else { return false };
    let project = query.project.clone();
    let read = || crate::dialect::read(&file.path, language, text, project.rules(), &NoHeaders);
    if language == Language::Cpp {
        let Some(around) = around(text, offset) else { return false };
        let is_name = around.token.is_word() && !is_keyword(around.token.text);
        let is_called = is_name
            && matches!(around.next, "(" | "<" | "<<<")
            && !matches!(around.before[0], "." | "->");
        let is_argument = matches!(around.before[0], "(" | ",") && matches!(around.next, "," | ")");
        let in_macro = around.macro_call.is_some()
            && (is_argument || !is_keyword(around.token.text))
            && !around.is_variable;
        let is_on_name = |facts: &Facts| {
            is_on_something(facts, offset)
                || facts.launches.iter().any(|launch| launch.span.contains(offset))
                || facts.calls.iter().any(|(_, start)| *start == around.token.span.start)
        };
        let may_be_piece = around.token.kind == TokenKind::Text
            || (is_name && matches!(around.next, "," | ")" | ";"))
            || around.macro_call.is_some();
        return is_called
            || in_macro
            || query.has_complete_index()
            || (may_be_piece && is_on_name(&read()));
    }
    if language == Language::Python && is_python_filler(text, offset) {
        return false;
    }
    if query.has_complete_index() {
        return true;
    }
    let facts = query.facts.get_or_insert_with(read);
    facts.refusal.is_some()
        || is_on_something(facts, offset)
        || facts.records.iter().any(|record| record.span.contains(offset))
}

/// Where the names on a line start.
pub fn names_on(line: Span, text: &str) -> Vec<u32> {
    let bytes = line.of(text).as_bytes();
    let starts = (0..bytes.len()).filter(|&at| {
        crate::source::is_word_byte(bytes[at])
            && (at == 0 || !crate::source::is_word_byte(bytes[at - 1]))
    });
    starts.take(200).map(|at| line.start + at as u32).collect()
}
