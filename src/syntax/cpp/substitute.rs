//! Putting arguments into a macro's body: `#`, `##` and `__VA_OPT__`.

use super::{Define, lex};
use crate::source::Span;
use crate::syntax::{Token, TokenKind};

/// What a substitution needs of the expander that runs it.
pub(super) trait Host<'a> {
    /// Counts work against the limit, and tells whether there is room for it.
    fn charge(&mut self, tokens: usize) -> bool;
    fn expand_argument(&mut self, argument: &[Token<'a>]) -> Vec<Token<'a>>;
    /// Keeps the text of a token that no file spells.
    fn keep(&mut self, text: &str) -> &'a str;
    /// Hears that the string `made` quotes one word of a macro's body.
    fn note_quoted(&mut self, made: &'a str, word: Token<'a>);
    /// Hears of a pasted token, and tells whether it may be expanded as a macro.
    fn admit(&mut self, left: &Token, right: &Token, pasted: &str) -> bool;
}

/// One call of a macro.
pub(super) struct Substitution<'a, 's, H> {
    host: &'s mut H,
    define: &'s Define<'a>,
    arguments: &'s [Vec<Token<'a>>],
    /// Each argument after its own expansion, once that was needed.
    expanded: Vec<Option<Vec<Token<'a>>>>,
    step: u32,
}

impl<'a, 's, H: Host<'a>> Substitution<'a, 's, H> {
    pub fn new(
        host: &'s mut H,
        define: &'s Define<'a>,
        arguments: &'s [Vec<Token<'a>>],
        step: u32,
    ) -> Self {
        let expanded = vec![None; define.parameters.as_ref().map_or(0, Vec::len)];
        Substitution { host, define, arguments, expanded, step }
    }

    fn parameter(&self, token: &Token) -> Option<usize> {
        self.define.parameters.as_ref()?.iter().position(|name| *name == token.text)
    }

    /// The number of `__VA_ARGS__`.
    fn rest(&self) -> Option<usize> {
        if self.define.variadic { self.expanded.len().checked_sub(1) } else { None }
    }

    fn written(&self, number: usize) -> &'s [Token<'a>] {
        self.arguments.get(number).map_or(&[], Vec::as_slice)
    }

    fn expanded(&mut self, number: usize) -> Vec<Token<'a>> {
        let written = self.written(number);
        self.expanded[number].get_or_insert_with(|| self.host.expand_argument(written)).clone()
    }

    /// The body with each `__VA_OPT__(…)` replaced by its contents, or by nothing if the last
    /// arguments expand to nothing.
    fn body(&mut self) -> Vec<Token<'a>> {
        let body = &self.define.body;
        if !body.iter().any(|token| token.text == "__VA_OPT__") {
            return body.clone();
        }
        let has_rest = self.rest().is_some_and(|rest| !self.expanded(rest).is_empty());
        let mut tokens = Vec::with_capacity(body.len());
        let mut depth = None;
        for token in body {
            match (depth, token.text) {
                (None, "__VA_OPT__") => depth = Some(0),
                (None, _) => tokens.push(*token),
                (Some(0), _) => depth = Some(1),
                (Some(1), ")") => depth = None,
                (Some(open), text) => {
                    depth = Some(open + usize::from(text == "(") - usize::from(text == ")"));
                    if has_rest {
                        tokens.push(*token);
                    }
                }
            }
        }
        tokens
    }

    pub fn run(mut self) -> Vec<Token<'a>> {
        let body = self.body();
        let mut output = Vec::<Token>::new();
        let mut at = 0;
        // Whether the next piece is pasted on, and whether there is a piece to paste it to.
        let mut is_pasting = false;
        let mut has_left = false;
        while at < body.len() && self.host.charge(1) {
            let token = body[at];
            at += 1;
            if token.text == "##" {
                is_pasting = true;
                continue;
            }
            let next = body.get(at);
            let made = Token { span: Span::default(), exact: false, step: self.step, ..token };
            let mut piece = match self.parameter(&token) {
                // `#name`
                None if token.text == "#"
                    && let Some(number) = next.and_then(|next| self.parameter(next)) =>
                {
                    at += 1;
                    vec![self.stringify(self.written(number), made)]
                }
                None => vec![made],
                // `, ## __VA_ARGS__` pastes nothing, but drops the comma before no arguments.
                Some(number)
                    if is_pasting
                        && Some(number) == self.rest()
                        && output.last().is_some_and(|comma| comma.text == ",") =>
                {
                    is_pasting = false;
                    if self.written(number).is_empty() {
                        output.pop();
                    }
                    self.written(number).to_vec()
                }
                // The operands of `##` are not expanded first.
                Some(number) if is_pasting || next.is_some_and(|next| next.text == "##") => {
                    self.written(number).to_vec()
                }
                Some(number) => self.expanded(number),
            };
            self.host.charge(piece.len());
            for inner in piece.iter_mut().filter(|inner| inner.step == 0) {
                inner.step = self.step;
            }
            if let Some(first) = piece.first_mut() {
                first.spaced = token.spaced;
            }
            let joins = std::mem::take(&mut is_pasting) && has_left;
            has_left = joins || !piece.is_empty();
            if joins
                && let (Some(left), Some(right)) = (output.last_mut(), piece.first())
                && let Some(pasted) = self.paste(*left, *right)
            {
                *left = pasted;
                piece.remove(0);
            }
            output.extend(piece);
        }
        output
    }

    fn stringify(&mut self, argument: &[Token<'a>], made: Token<'a>) -> Token<'a> {
        let mut text = String::from('"');
        for (number, token) in argument.iter().enumerate() {
            if number > 0 && token.spaced {
                text.push(' ');
            }
            if matches!(token.kind, TokenKind::Text | TokenKind::Character) {
                text.push_str(&token.text.replace('\\', "\\\\").replace('"', "\\\""));
            } else {
                text.push_str(token.text);
            }
        }
        text.push('"');
        let (span, source) = origin(argument);
        let text = self.host.keep(&text);
        if let [word] = argument
            && span.width() == 0
        {
            self.host.note_quoted(text, *word);
        }
        Token { text, kind: TokenKind::Text, span, source, ..made }
    }

    /// The one token that both spell together, if they do.
    fn paste(&mut self, left: Token<'a>, right: Token<'a>) -> Option<Token<'a>> {
        let text = self.host.keep(&[left.text, right.text].concat());
        let (token, _) = lex(text).next().filter(|(token, _)| token.text == text)?;
        let frozen = !self.host.admit(&left, &right, text);
        let (span, source) = origin(&[left, right]);
        let step = self.step;
        let spaced = left.spaced;
        Some(Token { span, source, step, exact: false, spaced, frozen, ..token })
    }
}

/// The text that tokens were taken from, and the file that holds it.
fn origin(tokens: &[Token]) -> (Span, u8) {
    let mut spelled = tokens.iter().filter(|token| token.span.width() > 0);
    let Some(first) = spelled.next() else { return (Span::default(), 0) };
    let same_file = spelled.filter(|token| token.source == first.source);
    (same_file.fold(first.span, |span, token| span.join(token.span)), first.source)
}
