//! Where operations, regions and blocks begin and end.

use super::lexer::{Lexeme, Token, Tokens};
use super::names::{Names, Reach};
use super::{Block, Focus, Ir, Meaning, NONE, Operation, guess};
use crate::source::{Span, limits};
use header::Header;

mod header;

/// An open region.
struct Frame<'a> {
    brace: Span,
    block: u32,
    /// The brackets that are open in its current operation.
    brackets: Vec<Token<'a>>,
    current: Option<Header<'a>>,
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    /// The last token, and the one before it.
    previous: [Token<'a>; 2],
    indent: u32,
    frames: Vec<Frame<'a>>,
    names: Names<'a>,
    results: Vec<(Span, u32)>,
    /// The first problem of this part of the file, and whether the part says that it has errors.
    part: (usize, bool),
}

/// Reads `text`, or names the limit that it exceeds. With a `focus`, only what it says of one name is complete.
pub fn read(text: &str, focus: Option<&Focus>) -> Result<Ir, String> {
    let (tokens, names) = (Tokens::new(text, 0), Names::new(text));
    let mut parser = Parser {
        tokens,
        previous: [Token::NOTHING; 2],
        indent: 0,
        frames: Vec::new(),
        names,
        results: Vec::new(),
        part: (0, false),
    };
    parser.open_frame(Span::default(), NONE, Reach::Isolated);
    loop {
        let token = parser.tokens.take_any();
        parser.indent = token.indent.unwrap_or(parser.indent);
        match token.kind {
            Lexeme::End => break,
            Lexeme::Comment => parser.comment(token),
            _ if focus.is_some_and(|focus| parser.skips_lines(focus, token)) => {}
            _ if parser.starts_something(token) => {}
            _ => {
                parser.continue_with(token);
                parser.previous = [token, parser.previous[0]];
            }
        }
        if parser.frames.len() > limits::NESTING || parser.frame().brackets.len() > limits::NESTING
        {
            return Err(limits::too_deep());
        }
    }
    parser.end_part();
    parser.names.ir.problems.sort_by_key(|problem| problem.span);
    Ok(parser.names.ir)
}

impl<'a> Parser<'a> {
    fn frame(&mut self) -> &mut Frame<'a> {
        self.frames.last_mut().expect("the file's frame is always open")
    }

    fn open_frame(&mut self, brace: Span, parent: u32, reach: Reach) {
        let block = self.names.ir.blocks.len() as u32;
        self.names.ir.blocks.push(Block {
            label: Span::default(),
            parent,
            region: block,
            index: 0,
        });
        self.frames.push(Frame { brace, block, brackets: Vec::new(), current: None });
        self.names.open(reach);
    }

    fn close_frame(&mut self) {
        self.end_operation();
        let block = self.frames.pop().map_or(NONE, |frame| frame.block);
        if let Some(header) = self.frames.last_mut().and_then(|frame| frame.current.as_mut()) {
            let entry = self.names.ir.blocks[block as usize].region;
            header.bind_missing(&mut self.names, entry);
        }
        self.names.close();
    }

    fn unclosed(&mut self, span: Span) {
        self.names.problem(
            span,
            "unbalanced-bracket",
            format!("this `{}` is never closed", span.of(self.names.text)),
        );
    }

    fn abandon_frame(&mut self) {
        let brace = self.frame().brace;
        self.unclosed(brace);
        self.close_frame();
    }

    fn end_part(&mut self) {
        while self.frames.len() > 1 {
            self.abandon_frame();
        }
        self.close_frame();
        self.names.end_part();
        if self.part.1 {
            self.names.ir.problems.truncate(self.part.0);
        }
        self.part = (self.names.ir.problems.len(), false);
    }

    fn comment(&mut self, comment: Token) {
        self.part.1 |= comment.text.contains("expected-error");
        if comment.text.trim_end() == "// -----"
            && self.frames.len() == 1
            && self.frame().brackets.is_empty()
        {
            self.end_part();
            self.open_frame(Span::default(), NONE, Reach::Isolated);
            self.previous = [Token::NOTHING; 2];
        }
    }

    /// Passes over the whole operations that start with `token` and do not matter to `focus`.
    fn skips_lines(&mut self, focus: &Focus, token: Token<'a>) -> bool {
        let Some(line) = token.indent.map(|indent| (token.span.start - indent) as usize) else {
            return false;
        };
        let frame = &self.frames[self.frames.len() - 1];
        let is_inside = !frame.brackets.is_empty()
            || frame.current.as_ref().is_some_and(|header| header.angles > 0);
        let next =
            if is_inside || guess::wants_more(self.previous[0]) { line } else { focus.skip(line) };
        if next > line {
            self.end_operation();
            (self.tokens, self.previous) =
                (Tokens::new(self.names.text, next as u32), [Token::NOTHING; 2]);
        }
        next > line
    }

    fn end_operation(&mut self) {
        while let Some(bracket) = self.frame().brackets.pop() {
            self.unclosed(bracket.span);
        }
        if let Some(header) = self.frame().current.take() {
            header.finish(&mut self.names, self.previous[0].span.end);
        }
    }

    /// Starts an operation, a block or an alias at `token`, if one starts there. Inside a bracket only
    /// what is unmistakable does, and then the bracket was left open.
    fn starts_something(&mut self, token: Token<'a>) -> bool {
        let (previous, is_outermost) = (self.previous[0], self.frames.len() == 1);
        let frame = &self.frames[self.frames.len() - 1];
        let (is_first, is_nested) = (frame.current.is_none(), !frame.brackets.is_empty());
        let begins_line = is_first || token.indent.is_some();
        let indent = frame.current.as_ref().map_or(0, |header| header.indent);
        let is_inside = is_nested || frame.current.as_ref().is_some_and(|header| header.angles > 0);
        let is_free = !is_inside && !guess::wants_more(previous);
        match token.kind {
            Lexeme::Value
                if (begins_line && previous.kind != Lexeme::Value)
                    || is_free
                    || token.indent.is_some() =>
            {
                let mut ahead = self.tokens.clone();
                let may_start = matches!(ahead.peek_byte(), b'=' | b':' | b',')
                    && (previous.text != ","
                        || self.previous[1].kind != Lexeme::Value
                        || (token.indent.is_some_and(|own| own <= indent)
                            && ahead.peek_byte() != b','));
                let Some(name) = may_start
                    .then(|| guess::results(token, &mut ahead, &mut self.results))
                    .flatten()
                else {
                    return false;
                };
                let is_short_name =
                    begins_line && is_free && !matches!(name.text, "min" | "max" | "affine_map");
                if !guess::is_plain_name(name, &ahead) && !is_short_name {
                    return false;
                }
                self.tokens = ahead;
                self.start_operation(token, name);
            }
            Lexeme::Word | Lexeme::Text
                if begins_line
                    || (is_free && token.kind == Lexeme::Text && previous.kind != Lexeme::Word) =>
            {
                let starts = match guess::is_plain_name(token, &self.tokens) {
                    true => {
                        is_first
                            || is_free
                            || (token.indent <= Some(indent) && self.tokens.peek_byte() != b'}')
                    }
                    false if token.kind == Lexeme::Text => {
                        begins_line && is_free && self.tokens.peek_byte() == b'('
                    }
                    false => {
                        is_first
                            || (is_free && guess::starts_operation(token, &self.tokens, indent))
                    }
                };
                if !starts {
                    return false;
                }
                self.results.clear();
                self.start_operation(token, token);
            }
            Lexeme::Label
                if begins_line
                    && (is_free || token.indent < Some(indent))
                    && guess::starts_block(self.tokens.clone()) =>
            {
                self.start_block(token);
            }
            Lexeme::Alias
                if is_outermost && (begins_line || is_free) && self.tokens.peek().text == "=" =>
            {
                self.results.clear();
                self.start_operation(token, token);
                let entity = self.names.add(
                    token.span,
                    Meaning::Alias { operation: self.names.ir.operations.len() as u32 - 1 },
                );
                self.names.define(entity);
            }
            _ => return false,
        }
        true
    }

    fn start_operation(&mut self, first: Token<'a>, name: Token<'a>) {
        self.end_operation();
        let outer =
            self.frames.len().checked_sub(2).and_then(|outer| self.frames[outer].current.as_ref());
        if outer.is_some_and(|outer| {
            outer.is_function
                && outer.name == name.text
                && self.indent <= outer.indent
                && first.indent.is_some()
        }) {
            // Functions do not nest, so the one before lacks its closing brace.
            self.abandon_frame();
            self.end_operation();
        }
        let (operation, block) = (self.names.ir.operations.len() as u32, self.frame().block);
        self.names.ir.operations.push(Operation {
            name: name.inner(),
            extent: first.span,
            block,
            location: NONE,
            result_types: NONE,
        });
        let (entity, mut total) = (self.names.ir.entities.len() as u32, 0u32);
        for &(span, count) in &self.results {
            self.names.add(span, Meaning::Results { operation, first: total, count });
            total = total.saturating_add(count);
        }
        self.check_string(name);
        let header =
            Header::new(operation, name, self.indent, entity..entity + self.results.len() as u32);
        self.frame().current = Some(header);
        self.previous = [name, Token::NOTHING];
    }

    fn start_block(&mut self, label: Token<'a>) {
        let is_entry = self.frame().current.is_none() && self.previous[0].text == "{";
        self.end_operation();
        let mut block = self.frame().block;
        let blocks = &mut self.names.ir.blocks;
        if !is_entry {
            let before = &blocks[block as usize];
            blocks.push(Block { index: before.index + 1, ..*before });
            block = blocks.len() as u32 - 1;
        }
        blocks[block as usize].label = label.span;
        let operation = blocks[block as usize].parent;
        self.frame().block = block;
        let entity = self.names.add(label.span, Meaning::Block(block));
        self.names.define(entity);
        if self.tokens.take().text == "(" {
            let (mut index, mut ahead) = (0, self.tokens.clone());
            for token in ahead.group() {
                if token.kind == Lexeme::Value {
                    let entity = self.names.add(
                        token.span,
                        Meaning::Argument { operation, block, index, is_typed: true },
                    );
                    self.names.define(entity);
                    index += 1;
                } else if token.kind == Lexeme::Alias {
                    self.alias(token, operation);
                }
            }
            self.tokens = ahead;
            self.tokens.take();
        }
        self.previous = [label, Token::NOTHING];
    }

    fn alias(&mut self, token: Token, operation: u32) {
        let is_dialect =
            token.text.contains('.') || self.names.text[token.span.end as usize..].starts_with('<');
        if !is_dialect {
            let mention = self.names.note(token.span, operation);
            // A dialect's own attribute or type may hold any text.
            if self.previous[0].text == "<" && self.previous[1].kind == Lexeme::Alias {
                self.names.doubt(mention);
            }
            self.names.resolve(mention);
        }
    }

    fn check_string(&mut self, token: Token) {
        if token.kind == Lexeme::Text && !token.is_terminated() {
            self.names.problem(
                token.span,
                "unterminated-string",
                "this string does not end on its line".to_owned(),
            );
        }
    }

    fn continue_with(&mut self, token: Token<'a>) {
        self.check_string(token);
        let last = self.frames.len() - 1;
        let Frame { current, brackets, .. } = &mut self.frames[last];
        let operation = current.as_ref().map_or(NONE, |header| header.operation);
        let is_function =
            current.as_ref().is_some_and(|header| header.is_function && brackets.is_empty());
        match token.text {
            "{" if guess::opens_region(
                self.tokens.clone(),
                self.previous[0],
                is_function,
                brackets.is_empty() && current.as_ref().is_some_and(Header::has_binders),
            ) =>
            {
                return self.open_region(token, operation);
            }
            ")" | "]" | "}" => return self.close_bracket(token),
            _ => {}
        }
        if let Some(header) = current {
            header.take(&mut self.names, token, self.previous, brackets, &self.tokens);
        }
        match token.text {
            "(" | "[" | "{" => brackets.push(token),
            _ if token.kind == Lexeme::Alias => self.alias(token, operation),
            _ => {}
        }
    }

    fn open_region(&mut self, brace: Token, operation: u32) {
        let (last, block) = (self.frames.len() - 1, self.names.ir.blocks.len() as u32);
        let header = self.frames[last].current.as_mut();
        let (reach, arguments) = header.map_or((Reach::Unknown, Vec::new()), |header| {
            header.enter_region(&mut self.names, block)
        });
        self.open_frame(brace.span, operation, reach);
        // An entry block with a label names its arguments itself, whatever the header calls them.
        let mut ahead = self.tokens.clone();
        if ahead.take().kind != Lexeme::Label || ahead.peek_byte() != b'(' {
            arguments.into_iter().for_each(|entity| self.names.define(entity));
        }
    }

    fn close_bracket(&mut self, closer: Token<'a>) {
        let opener = match closer.text {
            ")" => "(",
            "]" => "[",
            _ => "{",
        };
        match self.frame().brackets.iter().rposition(|open| open.text == opener) {
            Some(depth) => {
                for inner in self.frame().brackets.split_off(depth + 1) {
                    self.unclosed(inner.span);
                }
                self.frame().brackets.pop();
            }
            None if opener == "{" && self.frames.len() > 1 => self.close_frame(),
            None => self.names.problem(
                closer.span,
                "unbalanced-bracket",
                format!("this `{}` closes nothing", closer.text),
            ),
        }
    }
}
