//! Whether a token starts an operation, a block or an alias, or only continues an operation.
//!
//! Custom syntax may go on over any number of lines, so the evidence is how the token is spelled,
//! how it is indented, and whether the operation before it could end here. Inside a bracket only
//! what is unmistakable starts something, and then the bracket was left open.

use super::guess::{self, ResultGroup};
use super::lexer::{Behind, Lexeme, Token, Tokens};

/// A token, and what surrounds it.
pub struct PossibleStart<'p, 'a> {
    pub token: Token<'a>,
    pub behind: &'p Behind<'a>,
    pub ahead: &'p Tokens<'a>,
    /// No operation has started in the block yet.
    pub is_first: bool,
    /// The operation before could end here: no bracket is open, and no `,` or the like asks for
    /// more.
    pub is_free: bool,
    /// How far the operation before is indented; 0 if there is none.
    pub indent: u32,
}

impl<'a> PossibleStart<'_, 'a> {
    /// Whether it stands where operations mostly do: first on its line, or first in its block.
    fn leads(&self) -> bool {
        self.is_first || self.token.indent.is_some()
    }

    /// Whether it is first on a line that is indented no further than the operation before. The
    /// lines that continue an operation are indented further, as a rule.
    fn is_flush(&self) -> bool {
        self.token.indent.is_some_and(|it| it <= self.indent)
    }

    /// For a value: whether it may be the `%a` of `%a = …`, `%a:2 = …` or `%a, %b = …`. This rules
    /// out nearly every operand without lexing ahead.
    fn may_be_result(&self) -> bool {
        let opens_block = self.is_first && self.behind.last.kind != Lexeme::Value;
        if !(self.is_free || self.token.indent.is_some() || opens_block) {
            return false;
        }
        let next = self.ahead.peek_byte();
        // After `%x,` a value continues the list, unless the list was left unfinished on the line
        // above. Following the list from each of its values would take quadratic time.
        if self.behind.is_value_and_comma() {
            return self.is_flush() && matches!(next, b'=' | b':');
        }
        matches!(next, b'=' | b':' | b',')
    }

    /// For a value: the name of the operation that it starts, as in `%a, %b = name`, and the tokens
    /// after that name. The results go to `results`.
    pub fn operation_with_results(
        &self,
        results: &mut Vec<ResultGroup>,
    ) -> Option<(Token<'a>, Tokens<'a>)> {
        if !self.may_be_result() {
            return None;
        }
        let mut rest = self.ahead.clone();
        let name = guess::results(self.token, &mut rest, results)?;
        // `%r = call @f()` has no dialect. Nor has a loop's bound, as in `%i = max #map(%a)`.
        let is_bound = matches!(name.text, "min" | "max" | "affine_map");
        // In `a.match %v = tensor<4xf32>`, a type follows an operand.
        let is_short_name = self.is_free && !is_bound && !guess::starts_type(name);
        (is_short_name || guess::is_plain_name(name, &rest)).then_some((name, rest))
    }

    /// For a word: whether it names an operation without results, as in `memref.store …` or
    /// `return`.
    pub fn is_custom_name(&self) -> bool {
        if self.is_first {
            return true;
        }
        // Operations may share a line.
        if self.token.indent.is_none() {
            return self.is_free
                && (guess::is_plain_name(self.token, self.ahead)
                    || guess::is_common_short_name(self.token.text));
        }
        if guess::is_plain_name(self.token, self.ahead) {
            return self.admits_plain_name();
        }
        self.is_free && self.is_short_name()
    }

    /// For a string: whether it names an operation without results, as in `"test.op"(…)`.
    pub fn is_generic_name(&self) -> bool {
        // Operations may share a line, but a string after a keyword belongs to the keyword.
        let may_share_line = self.is_free && self.behind.last.kind != Lexeme::Word;
        if !self.leads() && !may_share_line {
            return false;
        }
        if guess::is_plain_name(self.token, self.ahead) {
            return self.admits_plain_name();
        }
        self.leads() && self.is_free && self.ahead.peek_byte() == b'('
    }

    /// Whether a name with a dialect starts an operation here. On a flush line it does so even
    /// where the operation before is unfinished, unless it ends a dictionary, as in `a.flag}`.
    fn admits_plain_name(&self) -> bool {
        self.is_first || self.is_free || (self.is_flush() && self.ahead.peek_byte() != b'}')
    }

    /// Whether a word without a dialect, first on its line, starts an operation and is no clause of
    /// the one before, such as `else {` or `outs(%a)`.
    fn is_short_name(&self) -> bool {
        match self.token.text {
            name if guess::is_common_short_name(name) => true,
            "func" | "yield" => true,
            "attributes" | "else" | "do" | "to" | "step" | "into" | "from" | "case" | "default"
            | "cond" | "init" | "loc" => false,
            _ => {
                self.is_flush()
                    && !matches!(self.ahead.peek_byte(), b'(' | b'<' | b'=' | b'[' | b'{')
            }
        }
    }

    /// For a label: whether it starts a block, as in `^bb1(%a: i32):`, and is no successor.
    pub fn is_block_label(&self) -> bool {
        let is_in_place = match self.token.indent {
            // Labels stand further left than operations, which shows even after an unfinished one.
            Some(indent) => self.is_free || indent < self.indent,
            None => self.is_first || self.is_free,
        };
        is_in_place && guess::starts_block(self.ahead.clone())
    }

    /// For an alias at the top of the file: whether it is being defined, as in `#map = …`.
    pub fn is_alias_definition(&self) -> bool {
        (self.leads() || self.is_free) && self.ahead.peek().text == "="
    }
}
