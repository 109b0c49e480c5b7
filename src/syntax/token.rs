//! Tokens with matched brackets: the shallow structure that C++ and Rust share.

use crate::source::{Span, limits};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    Number,
    Text,
    Character,
    Punctuation,
    /// Stands for a directive, or for the end of an expansion, inside the preprocessor.
    Marker,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    pub kind: TokenKind,
    /// Where the file spells it, or the macro argument that it was made from; else empty.
    pub span: Span,
    /// The macro call that it came through, counted from 1.
    pub step: u32,
    /// The included file that `span` points into, counted from 1.
    pub source: u8,
    /// `span` holds exactly `text`.
    pub exact: bool,
    /// White space comes before it.
    pub spaced: bool,
    /// It names a macro but may no longer be expanded.
    pub frozen: bool,
}

impl<'a> Token<'a> {
    pub fn new(kind: TokenKind, text: &'a str, span: Span, spaced: bool) -> Token<'a> {
        Token { text, kind, span, step: 0, source: 0, exact: true, spaced, frozen: false }
    }

    #[inline]
    pub fn is_word(&self) -> bool {
        self.kind == TokenKind::Word
    }

    /// The part of a string literal between its delimiters.
    fn inner(&self) -> Range<usize> {
        let text = self.text;
        let start = text.find('"').map_or(0, |quote| quote + 1);
        let end = text.rfind('"').filter(|&end| end >= start).unwrap_or(text.len());
        let raw = text[..start].ends_with("R\"").then(|| text[start..end].find('(')).flatten();
        match raw.map(|delimiter| start + delimiter + 1..end.saturating_sub(delimiter + 1)) {
            Some(inner) if text.get(inner.clone()).is_some() => inner,
            _ => start..end,
        }
    }

    pub fn inner_span(&self) -> Span {
        let inner = self.inner();
        let start = self.span.start as usize;
        if self.kind == TokenKind::Text && self.exact {
            Span::new(start + inner.start, start + inner.end)
        } else {
            self.span
        }
    }

    /// A string literal's value. No name holds a byte such as `\x93`, so those stay as written.
    pub fn value(&self) -> String {
        let inner = &self.text[self.inner()];
        if !inner.contains('\\')
            || self.text.split('"').next().is_some_and(|prefix| prefix.contains(['R', 'r']))
        {
            return inner.to_owned();
        }
        let mut value = String::new();
        let mut characters = inner.chars().filter(|c| *c != '\r');
        while let Some(character) = characters.next() {
            match (character == '\\').then(|| characters.next()) {
                None => value.push(character),
                Some(Some('n')) => value.push('\n'),
                Some(Some('t')) => value.push('\t'),
                Some(Some('\n') | None) => {}
                Some(Some(quoted @ ('\\' | '"' | '\''))) => value.push(quoted),
                Some(Some(other)) => value.extend(['\\', other]),
            }
        }
        value
    }
}

/// Tokens as one line of text.
pub struct Rendered {
    pub text: String,
    first: usize,
    spans: Vec<Span>,
}

impl Rendered {
    /// Where the line has these tokens; an empty span if it does not.
    pub fn span(&self, tokens: Range<usize>) -> Span {
        let range = tokens.start.wrapping_sub(self.first)..tokens.end.wrapping_sub(self.first);
        match self.spans.get(range) {
            Some(spans @ [first, ..]) => first.join(spans[spans.len() - 1]),
            _ => Span::default(),
        }
    }
}

/// Tokens whose brackets are matched. Every index may be out of range, and then matches nothing.
#[derive(Default)]
pub struct Code<'a> {
    pub tokens: Vec<Token<'a>>,
    partners: Vec<u32>,
}

impl<'a> Code<'a> {
    /// Half-typed code is repaired: a `}` ends whatever was opened since its `{`, and a `;` or the
    /// start of a namespace ends the parentheses that cannot hold one.
    pub fn new(tokens: Vec<Token<'a>>) -> Result<Code<'a>, String> {
        let mut partners: Vec<u32> = (0..tokens.len() as u32).collect();
        let mut open: Vec<usize> = Vec::new();
        let mut unclosed = Vec::new();
        for (at, token) in
            tokens.iter().enumerate().filter(|(_, token)| token.kind == TokenKind::Punctuation)
        {
            let opener = match token.text {
                "(" | "[" | "{" if open.len() == limits::NESTING => return Err(limits::too_deep()),
                "(" | "[" | "{" => {
                    open.push(at);
                    continue;
                }
                ")" => "(",
                "]" => "[",
                "}" => "{",
                _ => continue,
            };
            let stop = open
                .iter()
                .rposition(|&other| tokens[other].text == opener || tokens[other].text == "{");
            if let Some(depth) = stop.filter(|&depth| tokens[open[depth]].text == opener) {
                unclosed.extend(open.drain(depth + 1..).map(|inner| (inner, at)));
                open.truncate(depth + 1);
                let start = open.remove(depth);
                (partners[start], partners[at]) = (at as u32, start as u32);
            }
        }
        unclosed.extend(open.into_iter().map(|inner| (inner, tokens.len())));
        unclosed.sort_unstable_by(|a, b| b.cmp(a));
        for (start, limit) in unclosed {
            // An open parenthesis lasts for its statement, and an open brace for as long as it can.
            let mut end = if tokens[start].text == "{" { limit } else { start + 1 };
            while end < limit && tokens[end].text != ";" {
                end = end.max(partners[end] as usize) + 1;
            }
            partners[start] = end.min(limit) as u32 - 1;
        }
        Ok(Code { tokens, partners })
    }

    #[inline]
    pub fn end(&self) -> usize {
        self.tokens.len()
    }

    #[inline]
    pub fn text(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| token.text)
    }

    /// The text `distance` tokens before `at`.
    #[inline]
    pub fn before(&self, at: usize, distance: usize) -> &'a str {
        self.text(at.wrapping_sub(distance))
    }

    #[inline]
    pub fn is(&self, at: usize, text: &str) -> bool {
        self.text(at) == text
    }

    #[inline]
    pub fn is_kind(&self, at: usize, kind: TokenKind) -> bool {
        self.tokens.get(at).is_some_and(|token| token.kind == kind)
    }

    #[inline]
    pub fn word(&self, at: usize) -> Option<&'a str> {
        self.tokens.get(at).filter(|token| token.is_word()).map(|token| token.text)
    }

    /// The other bracket of a pair; for any other token, the token itself.
    #[inline]
    pub fn partner(&self, at: usize) -> usize {
        self.partners.get(at).map_or(at, |&partner| partner as usize)
    }

    /// The token after this one, or after the group that it opens.
    #[inline]
    pub fn next(&self, at: usize) -> usize {
        self.partner(at).max(at) + 1
    }

    /// The tokens between a bracket and its partner.
    pub fn inside(&self, open: usize) -> Range<usize> {
        let close = self.partner(open).max(open);
        open + 1..if self.partner(close) == open && close > open {
            close
        } else {
            (close + 1).min(self.end())
        }
    }

    /// The tokens of `range` that are in no bracket of their own.
    pub fn level(&self, range: Range<usize>) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(range.start), |&at| Some(self.next(at)))
            .take_while(move |&at| at < range.end)
    }

    /// The token after the template arguments that start at `at`; `at` itself if there are none.
    #[inline]
    pub fn after_angles(&self, at: usize) -> usize {
        if self.is(at, "<") { self.close_angles(at) } else { at }
    }

    fn close_angles(&self, at: usize) -> usize {
        let mut depth = 0;
        for inner in self.level(at..self.end()).take(400) {
            match self.text(inner) {
                "<" => depth += 1,
                ">" if depth == 1 => return inner + 1,
                ">" => depth -= 1,
                "{" if self.before(inner, 2) == "::" => {}
                // `arg("a") = n < 3, arg("b") = n > 2` compares.
                "=" if matches!(self.before(inner, 1), ")" | "_a") => break,
                ";" | ")" | "]" | "}" | "{" | "<<<" => break,
                _ => {}
            }
        }
        at
    }

    /// The token before the template arguments that end at `at`; `at` itself if there are none.
    pub fn before_angles(&self, at: usize) -> usize {
        let mut depth = 0;
        let mut inner = at;
        for _ in 0..if self.is(at, ">") { 400 } else { 0 } {
            match self.text(inner) {
                ">" => depth += 1,
                "<" if depth == 1 => return inner.wrapping_sub(1),
                "<" => depth -= 1,
                ")" | "]" => inner = self.partner(inner).min(inner),
                "" | ";" | "(" | "[" | "}" | "{" => break,
                _ => {}
            }
            inner = inner.wrapping_sub(1);
        }
        at
    }

    /// `range`, split at the commas that are outside brackets and template arguments.
    pub fn split(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let mut parts = Vec::new();
        let mut start = range.start;
        let mut at = range.start;
        while at < range.end {
            if self.is(at, ",") {
                parts.push(start..at);
                start = at + 1;
            }
            // Rust writes `Map::<A, B>::new()`.
            let after = if self.is_kind(at, TokenKind::Word) || self.is(at, "::") {
                self.after_angles(at + 1)
            } else {
                self.next(at)
            };
            at = if after <= range.end { after } else { self.next(at) };
        }
        if start < range.end {
            parts.push(start..range.end);
        }
        parts
    }

    pub fn arguments(&self, open: usize) -> Vec<Range<usize>> {
        self.split(self.inside(open))
    }

    /// The first token of the name `a::b<T>::c` whose last word is at `last`.
    pub fn path_start(&self, last: usize) -> usize {
        let mut start = last;
        while last - start < limits::NESTING {
            // `a<T>::template b<U>`
            let colons = start.wrapping_sub(1 + usize::from(self.before(start, 1) == "template"));
            if !self.is(colons, "::") {
                break;
            }
            let outer = self.before_angles(colons.wrapping_sub(1));
            if self
                .word(outer)
                .is_none_or(|word| matches!(word, "return" | "void" | "const" | "else"))
            {
                break;
            }
            start = outer;
        }
        start
    }

    /// The last word of the name `a::b<T>::c` that starts at `start`.
    pub fn path_end(&self, start: usize) -> Option<usize> {
        let mut last = start + usize::from(self.is(start, "::"));
        self.word(last)?;
        loop {
            let after = self.after_angles(last + 1);
            let next = after + 1 + usize::from(self.is(after + 1, "template"));
            if !self.is(after, "::") || self.word(next).is_none() {
                return Some(last);
            }
            last = next;
        }
    }

    /// The name whose last word is at `last`, without template arguments.
    pub fn path(&self, last: usize) -> String {
        let mut path = String::new();
        let mut at = self.path_start(last);
        while at < last {
            path.extend([self.text(at), "::"]);
            at = self.after_angles(at + 1) + 1;
            at += usize::from(self.is(at, "template"));
        }
        path + self.text(last)
    }

    pub fn slice(&self, range: Range<usize>) -> &[Token<'a>] {
        self.tokens.get(range).unwrap_or(&[])
    }

    pub fn has(&self, range: Range<usize>, text: &str) -> bool {
        self.slice(range).iter().any(|token| token.text == text)
    }

    /// The tokens as one line of text.
    pub fn render(&self, range: Range<usize>) -> String {
        self.rendered(range).text
    }

    /// As [`Code::render`], with the place of each token in the line.
    pub fn rendered(&self, range: Range<usize>) -> Rendered {
        let first = range.start;
        let tokens = self.slice(range);
        let mut text = String::with_capacity(tokens.iter().map(|t| t.text.len() + 1).sum());
        let mut spans = Vec::with_capacity(tokens.len());
        for token in tokens {
            if token.spaced && !text.is_empty() && !text.ends_with('(') && token.text != ")" {
                text.push(' ');
            }
            spans.push(Span::new(text.len(), text.len() + token.text.len()));
            text.push_str(token.text);
        }
        Rendered { text, first, spans }
    }

    /// The value of adjacent string literals that fill `range`.
    pub fn string(&self, range: Range<usize>) -> Option<String> {
        let tokens = self.slice(range);
        let all_text =
            !tokens.is_empty() && tokens.iter().all(|token| token.kind == TokenKind::Text);
        all_text.then(|| tokens.iter().map(Token::value).collect())
    }
}

/// The comment that ends on the line above the one that holds `offset`, without its markers.
pub fn comment_above(text: &str, offset: u32) -> Option<String> {
    let before = text.get(..offset as usize)?;
    let above = &before[..before.rfind('\n')?];
    // Rust's attributes stand between an item and its comment.
    let is_attribute = |line: &&str| line.starts_with("#[") && line.ends_with(']');
    let mut lines = above.rsplit('\n').map(str::trim).skip_while(is_attribute).peekable();
    let mut comment: Vec<&str> = Vec::new();
    if lines.peek()?.ends_with("*/") {
        for line in lines {
            comment.push(line);
            if line.contains("/*") {
                break;
            }
        }
        comment.last().filter(|first| first.starts_with("/*"))?;
    } else {
        comment.extend(lines.take_while(|line| line.starts_with("//")));
    }
    let bare = comment.iter().rev().map(|line| {
        let line = line.trim_end_matches("*/").trim_start_matches(['/', '*', '!']).trim_end();
        let line = line.strip_prefix(' ').unwrap_or(line);
        line.strip_prefix("\\brief ").or(line.strip_prefix("@brief ")).unwrap_or(line)
    });
    Some(bare.collect::<Vec<_>>().join("\n").trim().to_owned())
        .filter(|comment| !comment.is_empty())
}
