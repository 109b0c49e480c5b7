//! Where operations, regions and blocks begin and end.

use super::guess::{self, Expectation, ResultGroup};
use super::header::{OperationHead, RegionArguments};
use super::ir::{Block, Ir, NONE, NameTarget, Operation};
use super::lexer::{Behind, Lexeme, Token, Tokens};
use super::names::{Isolation, NameResolver};
use super::skim::Focus;
use super::starts::PossibleStart;
use super::symbols::SymbolScope;
use crate::source::{Span, limits};
use rustc_hash::FxHashSet;

const UNBALANCED: &str = "unbalanced-bracket";

/// An open region. The file itself counts as one.
struct OpenRegion<'a> {
    brace: Span,
    block: u32,
    /// The brackets that are open in its current operation.
    brackets: Vec<Token<'a>>,
    current: Option<OperationHead<'a>>,
}

impl OpenRegion<'_> {
    /// Whether the current operation could end after the token `last`.
    fn may_end_after(&self, last: Token) -> bool {
        let is_in_angles = self.current.as_ref().is_some_and(|header| header.angles > 0);
        self.brackets.is_empty() && !is_in_angles && !guess::wants_more(last)
    }

    /// How likely a region is at this point of the current operation.
    fn expectation(&self) -> Expectation {
        match &self.current {
            Some(header) if self.brackets.is_empty() => header.expectation(),
            _ => Expectation::Nothing,
        }
    }
}

/// The text between two `// -----` lines. MLIR's tests are split there, and each part is read as a
/// file of its own.
#[derive(Default)]
struct Section {
    start: u32,
    /// The number of problems in the parts before.
    first_problem: usize,
    /// It has an `expected-error` comment, so its problems are meant.
    expects_errors: bool,
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    behind: Behind<'a>,
    /// Of the current line.
    indent: u32,
    frames: Vec<OpenRegion<'a>>,
    names: NameResolver<'a>,
    /// The results of the operation that is about to start. One buffer serves all operations.
    results: Vec<ResultGroup>,
    part: Section,
    /// Whether a `RUN:` line has the file split, once that has been asked.
    is_split: Option<bool>,
}

/// Reads `text`, or names the limit that it exceeds. With a `focus`, only what it says of one name
/// is complete.
///
/// Layout means nothing to MLIR, but it is the best evidence of what was meant, above all in a text
/// that is being edited. If it leads to problems, it may have misled: the text is then read as one
/// line, and that reading holds if its brackets balance and it has fewer.
pub fn read(text: &str, focus: Option<&Focus>) -> Result<Ir, String> {
    let by_layout = read_tokens(text, Tokens::new(text, 0), focus)?;
    let is_balanced = |it: &Ir| it.problems.iter().all(|problem| problem.code != UNBALANCED);
    // The lines that are passed over balance. Any other problem may only come from missing them.
    if focus.is_some() {
        return if is_balanced(&by_layout) { Ok(by_layout) } else { read(text, None) };
    }
    if by_layout.problems.is_empty() {
        return Ok(by_layout);
    }
    let is_better = |it: &Ir| it.problems.len() < by_layout.problems.len() && is_balanced(it);
    let as_one_line = read_tokens(text, Tokens::without_layout(text), None);
    Ok(as_one_line.ok().filter(is_better).unwrap_or(by_layout))
}

fn read_tokens<'a>(text: &'a str, tokens: Tokens<'a>, focus: Option<&Focus>) -> Result<Ir, String> {
    let mut parser = Parser {
        tokens,
        behind: Behind::NOTHING,
        indent: 0,
        frames: Vec::new(),
        names: NameResolver::new(text),
        results: Vec::new(),
        part: Section::default(),
        is_split: None,
    };
    parser.start_part(0);
    loop {
        let token = parser.tokens.take_any();
        parser.indent = token.indent.unwrap_or(parser.indent);
        match token.kind {
            Lexeme::End => break,
            Lexeme::Comment => parser.comment(token),
            _ => parser.take(token, focus),
        }
        if parser.frames.len() > limits::NESTING || parser.frame().brackets.len() > limits::NESTING
        {
            return Err(limits::too_deep());
        }
    }
    parser.end_part(text.len() as u32);
    parser.names.ir.problems.sort_by_key(|problem| problem.span);
    Ok(parser.names.ir)
}

impl<'a> Parser<'a> {
    fn frame(&mut self) -> &mut OpenRegion<'a> {
        self.frames.last_mut().expect("the file's frame is always open")
    }

    fn is_outermost(&self) -> bool {
        self.frames.len() == 1
    }

    fn take(&mut self, token: Token<'a>, focus: Option<&Focus>) {
        if let Some(focus) = focus
            && self.try_skip_lines(focus, token)
        {
            return;
        }
        if !self.try_start(token) {
            self.continue_with(token);
            self.behind.push(token);
        }
    }

    fn start_part(&mut self, start: u32) {
        let first_problem = self.names.ir.problems.len();
        self.part = Section { start, first_problem, expects_errors: false };
        self.behind = Behind::NOTHING;
        self.open_frame(Span::default(), NONE, Isolation::Isolated);
    }

    fn end_part(&mut self, end: u32) {
        while !self.is_outermost() {
            self.abandon_frame();
        }
        let known = self.names.ir.problems.len();
        self.close_frame();
        // In a file that is not split, an earlier part may define the alias.
        if self.part.start > 0 && self.names.ir.problems.len() > known && !self.is_split() {
            let text = self.names.text;
            let ir = &self.names.ir;
            let earlier =
                ir.entities.iter().filter(|it| matches!(it.meaning, NameTarget::Alias { .. }));
            let aliases: FxHashSet<&str> = earlier.map(|it| it.span.of(text)).collect();
            let mut late = self.names.ir.problems.split_off(known);
            late.retain(|it| !aliases.contains(it.span.of(text)) || it.code != "undefined-alias");
            self.names.ir.problems.extend(late);
        }
        self.names.symbols.end_part(&mut self.names.ir);
        if self.part.expects_errors {
            self.names.ir.problems.truncate(self.part.first_problem);
            self.names.ir.failing_parts.push(Span { start: self.part.start, end });
        }
    }

    fn comment(&mut self, comment: Token) {
        self.part.expects_errors |= comment.text.contains("expected-error");
        let is_divider = comment.text.starts_with("// -----") && self.is_divider(comment.text);
        if is_divider && self.is_outermost() && self.frame().brackets.is_empty() {
            self.end_part(comment.span.start);
            self.start_part(comment.span.end);
        }
    }

    /// A tool that is told to split a file does so at any line that starts as a divider does.
    fn is_divider(&mut self, comment: &str) -> bool {
        comment.trim_end() == "// -----" || self.is_split()
    }

    fn is_split(&mut self) -> bool {
        *self.is_split.get_or_insert_with(|| self.names.text.contains("split-input"))
    }

    fn open_frame(&mut self, brace: Span, parent: u32, reach: Isolation) {
        let blocks = &mut self.names.ir.blocks;
        let block = blocks.len() as u32;
        blocks.push(Block { label: Span::default(), parent, region: block, index: 0 });
        self.frames.push(OpenRegion { brace, block, brackets: Vec::new(), current: None });
        self.names.open(reach);
    }

    fn close_frame(&mut self) {
        self.end_operation();
        let block = self.frame().block;
        self.frames.pop();
        if let Some(OpenRegion { current: Some(holder), .. }) = self.frames.last_mut() {
            let entry = self.names.ir.blocks[block as usize].region;
            holder.bind_missing(&mut self.names, entry);
        }
        self.names.close();
    }

    /// Closes a region that lacks its closing brace.
    fn abandon_frame(&mut self) {
        let brace = self.frame().brace;
        self.report_unclosed(brace);
        self.close_frame();
    }

    fn report_unclosed(&mut self, bracket: Span) {
        self.report_unbalanced(bracket, "is never closed");
    }

    /// Custom syntax may write an interval as `[0, 1)`.
    fn report_unbalanced(&mut self, bracket: Span, fault: &str) {
        let text = self.names.text;
        self.names.ir.add_problem(
            bracket,
            UNBALANCED,
            format!("this `{}` {fault}", bracket.of(text)),
        );
        let at = bracket.start as usize;
        let is_bracket = |byte: &u8| {
            b"()[]{}
"
            .contains(byte)
        };
        let before = text.as_bytes()[..at].iter().rev().copied().find(is_bracket);
        let after = text.as_bytes()[at + 1..].iter().copied().find(is_bracket);
        let is_interval = matches!(
            (before, text.as_bytes()[at], after),
            (Some(b'['), b')', _)
                | (Some(b'('), b']', _)
                | (_, b'[', Some(b')'))
                | (_, b'(', Some(b']'))
        );
        let is_custom =
            self.frame().current.as_ref().is_some_and(|it| !guess::has_known_syntax(it.name));
        if is_custom && is_interval {
            self.names.ir.doubt_problem();
        }
    }

    /// Passes over the whole operations that start with `token` and do not matter to `focus`. Tells
    /// whether there were any.
    fn try_skip_lines(&mut self, focus: &Focus, token: Token<'a>) -> bool {
        let Some(indent) = token.indent else { return false };
        let last = self.behind.last;
        if !self.frame().may_end_after(last) {
            return false;
        }
        let line = (token.span.start - indent) as usize;
        let next = focus.skip(line);
        if next == line {
            return false;
        }
        self.end_operation();
        self.tokens = Tokens::new(self.names.text, next as u32);
        self.behind = Behind::NOTHING;
        true
    }

    /// Starts an operation, a block or an alias at `token`. Tells whether one starts there.
    fn try_start(&mut self, token: Token<'a>) -> bool {
        // Half of all tokens end here.
        if matches!(
            token.kind,
            Lexeme::Punctuation | Lexeme::Number | Lexeme::Symbol | Lexeme::Body
        ) {
            return false;
        }
        let frame = &self.frames[self.frames.len() - 1];
        let candidate = PossibleStart {
            token,
            behind: &self.behind,
            ahead: &self.tokens,
            is_first: frame.current.is_none(),
            is_free: frame.may_end_after(self.behind.last),
            indent: frame.current.as_ref().map_or(0, |header| header.indent),
        };
        match token.kind {
            Lexeme::Value => {
                let Some((name, rest)) = candidate.operation_with_results(&mut self.results) else {
                    return false;
                };
                self.tokens = rest;
                self.start_operation(token, name);
            }
            Lexeme::Word if candidate.is_custom_name() => self.start_without_results(token),
            Lexeme::Text if candidate.is_generic_name() => self.start_without_results(token),
            Lexeme::Label if candidate.is_block_label() => self.start_block(token),
            Lexeme::Alias if self.is_outermost() && candidate.is_alias_definition() => {
                self.start_alias(token);
            }
            _ => return false,
        }
        true
    }

    fn start_without_results(&mut self, name: Token<'a>) {
        self.results.clear();
        self.start_operation(name, name);
    }

    fn start_alias(&mut self, alias: Token<'a>) {
        self.start_without_results(alias);
        let operation = self.names.ir.operations.len() as u32 - 1;
        let entity = self.names.ir.add_entity(alias.span, NameTarget::Alias { operation });
        self.names.define(entity);
    }

    /// Starts the operation that has `self.results`, and whose text begins with `first`.
    fn start_operation(&mut self, first: Token<'a>, name: Token<'a>) {
        let is_guessed = guess::may_be_keyword(name.text)
            || (first.indent.is_none() && self.frame().current.is_some());
        self.end_operation_before(Some(name.text));
        if self.is_next_function(first, name) {
            self.abandon_frame();
            self.end_operation();
        }
        let block = self.frame().block;
        let ir = &mut self.names.ir;
        let operation = ir.operations.len() as u32;
        ir.operations.push(Operation {
            name: name.inner(),
            extent: first.span,
            block,
            location: NONE,
            result_types: NONE,
        });
        let first_entity = ir.entities.len() as u32;
        let mut total = 0u32;
        for &ResultGroup { span, count } in &self.results {
            ir.add_entity(span, NameTarget::Results { operation, first: total, count });
            total = total.saturating_add(count);
        }
        let results = first_entity..ir.entities.len() as u32;

        // `a.b %x = c.d` on one line may be one operation.
        if is_guessed {
            self.names.guessed.extend(results.clone());
        }
        self.check_string(name);
        self.frame().current = Some(OperationHead::new(operation, name, self.indent, results));
        self.behind = Behind::only(name);
    }

    /// Whether a `func.func` starts a line inside another, and is indented no further. Functions do
    /// not nest, so the one before lacks its closing brace.
    fn is_next_function(&self, first: Token, name: Token) -> bool {
        let [.., OpenRegion { current: Some(holder), .. }, _] = &self.frames[..] else {
            return false;
        };
        let is_flush = first.indent.is_some() && self.indent <= holder.indent;
        holder.is_function && holder.name == name.text && is_flush
    }

    fn end_operation(&mut self) {
        self.end_operation_before(None);
    }

    fn end_operation_before(&mut self, next: Option<&str>) {
        while let Some(bracket) = self.frame().brackets.pop() {
            self.report_unclosed(bracket.span);
        }
        if let Some(header) = self.frame().current.take() {
            header.finish(&mut self.names, self.behind.last.span.end, next);
        }
    }

    fn start_block(&mut self, label: Token<'a>) {
        // A label right after the brace names the entry block, which the frame has made already.
        let is_entry = self.frame().current.is_none() && self.behind.last.text == "{";
        self.end_operation();
        let mut block = self.frame().block;
        let blocks = &mut self.names.ir.blocks;
        if !is_entry {
            let before = &blocks[block as usize];
            blocks.push(Block { index: before.index + 1, ..*before });
            block = blocks.len() as u32 - 1;
        }
        blocks[block as usize].label = label.span;
        self.frame().block = block;
        let entity = self.names.ir.add_entity(label.span, NameTarget::Block(block));
        self.names.define(entity);

        // Either `:` follows, or arguments and then `:`.
        if self.tokens.take().text == "(" {
            self.block_arguments(block);
            self.tokens.take();
        }
        self.behind = Behind::only(label);
    }

    /// Reads the `%a: i32, %b: !alias)` after a label's parenthesis.
    fn block_arguments(&mut self, block: u32) {
        let operation = self.names.ir.blocks[block as usize].parent;
        let mut index = 0;
        let mut ahead = self.tokens.clone();
        for token in ahead.group() {
            if token.kind == Lexeme::Value {
                let meaning = NameTarget::Argument { operation, block, index, is_typed: true };
                let entity = self.names.ir.add_entity(token.span, meaning);
                self.names.define(entity);
                index += 1;
            } else if token.kind == Lexeme::Alias {
                self.use_alias(token, operation);
            } else if token.kind == Lexeme::Body {
                self.use_body(token, operation);
            }
        }
        self.tokens = ahead;
    }

    fn use_alias(&mut self, token: Token, operation: u32) {
        if let Some(mention) = self.mention_alias(token, operation) {
            self.names.resolve(mention);
        }
    }

    /// `!llvm.ptr` and `#gpu<…>` are spelled like aliases, but are a dialect's own.
    fn mention_alias(&mut self, token: Token, operation: u32) -> Option<u32> {
        let after = &self.names.text[token.span.end as usize..];
        let is_alias = !token.text.contains('.') && !after.starts_with('<');
        is_alias.then(|| self.names.ir.add_mention(token.span, operation))
    }

    /// A body may hold any text, so what looks like an alias or a symbol in it need not be one.
    fn use_body(&mut self, body: Token, operation: u32) {
        if !body.text.contains(['#', '!', '@']) {
            return;
        }
        let mut tokens = Tokens::flat(self.names.text, body.span);
        let mut lookup = SymbolScope::Outwards;
        loop {
            let token = tokens.take();
            match token.kind {
                Lexeme::End => return,
                Lexeme::Alias if let Some(mention) = self.mention_alias(token, operation) => {
                    self.names.doubt(mention);
                    self.names.resolve(mention);
                }
                Lexeme::Symbol => {
                    let mention = self.names.ir.add_mention(token.span, operation);
                    self.names.symbols.mention(mention, lookup);
                }
                _ => {}
            }
            lookup = if token.text == "::" { SymbolScope::Nested } else { SymbolScope::Outwards };
        }
    }

    fn check_string(&mut self, token: Token) {
        if token.kind == Lexeme::Text && !token.is_terminated() {
            let message = "this string does not end on its line".to_owned();
            self.names.ir.add_problem(token.span, "unterminated-string", message);
        }
    }

    /// Takes a token that belongs to the current operation.
    fn continue_with(&mut self, token: Token<'a>) {
        self.check_string(token);
        let innermost = self.frames.len() - 1;
        let frame = &mut self.frames[innermost];
        let operation = frame.current.as_ref().map_or(NONE, |header| header.operation);
        if token.text == "{"
            && guess::opens_region(self.tokens.clone(), self.behind.last, frame.expectation())
        {
            self.open_region(token, operation);
            return;
        }
        if matches!(token.text, ")" | "]" | "}") {
            self.close_bracket(token);
            return;
        }
        if let Some(header) = &mut frame.current {
            header.take(&mut self.names, token, &self.behind, &frame.brackets, &self.tokens);
        }
        if matches!(token.text, "(" | "[" | "{") {
            frame.brackets.push(token);
        } else if token.kind == Lexeme::Alias {
            self.use_alias(token, operation);
        } else if token.kind == Lexeme::Body {
            self.use_body(token, operation);
        }
    }

    fn open_region(&mut self, brace: Token, operation: u32) {
        let innermost = self.frames.len() - 1;
        let entry = self.names.ir.blocks.len() as u32;
        let (reach, arguments) = match &mut self.frames[innermost].current {
            Some(header) => (header.reach(), header.enter_region(&mut self.names, entry)),
            None => (Isolation::Unknown, RegionArguments::default()),
        };
        self.open_frame(brace.span, operation, reach);

        // An entry block with a label names its arguments itself, whatever the header calls them.
        let mut ahead = self.tokens.clone();
        let has_own_arguments = ahead.take().kind == Lexeme::Label && ahead.peek_byte() == b'(';
        if !has_own_arguments {
            arguments.earlier.into_iter().for_each(|entity| self.names.lend(entity));
            arguments.of_operation.into_iter().for_each(|entity| self.names.define(entity));
        }
    }

    fn close_bracket(&mut self, closer: Token<'a>) {
        let opener = match closer.text {
            ")" => "(",
            "]" => "[",
            _ => "{",
        };
        if let Some(depth) = self.frame().brackets.iter().rposition(|open| open.text == opener) {
            for inner in self.frame().brackets.split_off(depth + 1) {
                self.report_unclosed(inner.span);
            }
            self.frame().brackets.pop();
        } else if opener == "{" && !self.is_outermost() {
            self.close_frame();
        } else {
            self.report_unbalanced(closer.span, "closes nothing");
        }
    }
}
