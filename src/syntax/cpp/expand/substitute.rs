//! Putting arguments into a macro's body: `#`, `##` and `__VA_OPT__`.

use super::{Appetite, Expander};
use crate::source::{Span, is_macro_like};
use crate::syntax::cpp::{Define, lex};
use crate::syntax::{Token, TokenKind};

impl<'a> Expander<'a, '_> {
    pub(super) fn substitute(
        &mut self,
        define: &Define<'a>,
        arguments: &[Vec<Token<'a>>],
        step: u32,
        forced: bool,
    ) -> Vec<Token<'a>> {
        let parameters = define.parameters.as_deref().unwrap_or(&[]);
        let number_of = |token: &Token| parameters.iter().position(|name| *name == token.text);
        let argument = |number: usize| arguments.get(number).map_or(&[][..], Vec::as_slice);
        let is_rest = |number: usize| define.variadic && number + 1 == parameters.len();
        let body = without_options(
            &define.body,
            define.variadic && !argument(parameters.len() - 1).is_empty(),
        );
        let mut expanded: Vec<Option<Vec<Token>>> = vec![None; parameters.len()];
        let (mut output, mut at) = (Vec::<Token>::new(), 0);
        // Whether the next piece is pasted on, and whether there is a piece to paste it to.
        let (mut pasting, mut has_left) = (false, false);
        while at < body.len() && self.charge(1) {
            let token = body[at];
            let made = Token { span: Span::default(), exact: false, step, ..token };
            at += 1;
            if token.text == "##" {
                pasting = true;
                continue;
            }
            let stringified = body.get(at).and_then(number_of).filter(|_| token.text == "#");
            let mut piece = match (stringified, number_of(&token)) {
                (Some(number), _) => {
                    at += 1;
                    vec![self.stringify(argument(number), made)]
                }
                (None, Some(number))
                    if pasting
                        && is_rest(number)
                        && output.last().is_some_and(|comma| comma.text == ",") =>
                {
                    pasting = false;
                    if argument(number).is_empty() {
                        output.pop();
                    }
                    argument(number).to_vec()
                }
                (None, Some(number))
                    if pasting || body.get(at).is_some_and(|next| next.text == "##") =>
                {
                    argument(number).to_vec()
                }
                (None, Some(number)) => expanded[number]
                    .get_or_insert_with(|| self.expand_argument(argument(number), forced))
                    .clone(),
                (None, None) => vec![made],
            };
            self.charge(piece.len());
            piece.iter_mut().filter(|inner| inner.step == 0).for_each(|inner| inner.step = step);
            if let Some(first) = piece.first_mut() {
                first.spaced = token.spaced;
            }
            let joins = std::mem::take(&mut pasting) && has_left;
            has_left = joins || !piece.is_empty();
            if let Some((left, right)) = output.last_mut().zip(piece.first()).filter(|_| joins)
                && let Some(pasted) = self.paste(*left, *right, step)
            {
                *left = pasted;
                piece.remove(0);
            }
            output.extend(piece);
        }
        output
    }

    /// A short argument is expanded in full, since an inner macro may stringify it. A block of code is not.
    fn expand_argument(&mut self, argument: &[Token<'a>], forced: bool) -> Vec<Token<'a>> {
        let is_code = argument.iter().any(|token| matches!(token.text, "{" | ";"));
        self.depth += 1;
        let expanded = self.run(
            argument.iter().rev().copied().collect(),
            self.options.appetite == Appetite::Everything || forced || !is_code,
        );
        self.depth -= 1;
        expanded
    }

    fn stringify(&mut self, argument: &[Token<'a>], made: Token<'a>) -> Token<'a> {
        let mut text = String::from('"');
        for (number, token) in argument.iter().enumerate() {
            if number > 0 && token.spaced {
                text.push(' ');
            }
            match token.kind {
                TokenKind::Text | TokenKind::Character => {
                    text.push_str(&token.text.replace('\\', "\\\\").replace('"', "\\\""))
                }
                _ => text.push_str(token.text),
            }
        }
        text.push('"');
        self.charge(text.len() / 4);
        let (span, source) = origin(argument);
        Token { text: self.arena.alloc_str(&text), kind: TokenKind::Text, span, source, ..made }
    }

    /// The one token that both spell together, if they do.
    fn paste(&mut self, left: Token<'a>, right: Token<'a>, step: u32) -> Option<Token<'a>> {
        let text = &*self.arena.alloc_str(&[left.text, right.text].concat());
        self.charge(text.len() / 4);
        let (token, _) = lex(text).next().filter(|(token, _)| token.text == text)?;
        self.unit.is_volatile |= is_macro_like(text);
        let (span, source) = origin(&[left, right]);
        Some(Token { span, source, step, exact: false, spaced: left.spaced, ..token })
    }
}

/// The text that tokens were taken from.
fn origin(tokens: &[Token]) -> (Span, u8) {
    let spelled = tokens
        .iter()
        .filter(|token| token.span.width() > 0)
        .map(|token| (token.span, token.source));
    spelled
        .reduce(|(a, source), (b, other)| (if source == other { a.join(b) } else { a }, source))
        .unwrap_or_default()
}

/// The body with each `__VA_OPT__(…)` replaced by its contents, or by nothing.
fn without_options<'a>(body: &[Token<'a>], keep: bool) -> Vec<Token<'a>> {
    let (mut tokens, mut depth) = (Vec::with_capacity(body.len()), None);
    for token in body {
        match (depth, token.text) {
            (None, "__VA_OPT__") => depth = Some(0),
            (None, _) => tokens.push(*token),
            (Some(0), _) => depth = Some(1),
            (Some(1), ")") => depth = None,
            (Some(open), text) => {
                depth = Some(open + usize::from(text == "(") - usize::from(text == ")"));
                tokens.extend(Some(*token).filter(|_| keep));
            }
        }
    }
    tokens
}
