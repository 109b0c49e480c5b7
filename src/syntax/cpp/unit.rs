//! A preprocessed file, and the way from its tokens back to its text.

use super::{Define, Marks, Outline, lex};
use crate::model::{Expansion, InDefine, Label, Place, Spelling};
use crate::source::{Span, is_macro_like};
use crate::syntax::{Code, Token, TokenKind};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;
use std::rc::Rc;

/// One macro call.
pub(super) struct MacroCall<'a> {
    pub define: Rc<Define<'a>>,
    pub header: Option<&'a str>,
    pub ordinal: u32,
    pub is_ambiguous: bool,
    /// The call that produced this one.
    pub parent: u32,
    /// The macro's name at the outermost call, that whole call, and the file that they are in.
    pub call: Span,
    pub extent: Span,
    pub source: u8,
}

impl MacroCall<'_> {
    fn expansion(&self) -> Expansion {
        Expansion {
            name: self.define.name.text.to_owned(),
            header: self.header.map(str::to_owned),
            ordinal: self.ordinal,
        }
    }

    /// Where the macro's body has a token, counted from the macro's name. A token that was pasted
    /// or quoted has its text elsewhere, and so is not found.
    fn span_in_body(&self, token: &Token) -> Option<Span> {
        let Define { body, name, .. } = &*self.define;
        let number = body.binary_search_by_key(&token.text.as_ptr(), |it| it.text.as_ptr()).ok()?;
        let Span { start, end } = body[number].inner_span();
        Some(Span { start: start - name.span.start, end: end - name.span.start })
    }
}

#[derive(Default)]
pub struct Unit<'a> {
    pub code: Code<'a>,
    pub includes: Vec<&'a str>,
    pub defines: Vec<Rc<Define<'a>>>,
    /// The conditions of the `#if` branches.
    pub labels: Vec<Label>,
    /// The most definitions that any expanded macro has.
    pub variants: usize,
    /// The tokens depend on headers in a way that the file's own words do not show.
    pub is_volatile: bool,
    /// Why some macro was left unexpanded.
    pub refusal: Option<String>,
    pub(super) steps: Vec<MacroCall<'a>>,
    /// The word in a macro's body that a string quotes, by the address of the string's text.
    pub(super) quoted: FxHashMap<*const u8, Token<'a>>,
    pub(super) sources: Vec<String>,
    pub(super) branches: Vec<(u32, u32)>,
    pub(super) qualifiers: Rc<FxHashMap<&'a str, Marks>>,
}

impl<'a> Unit<'a> {
    pub(super) fn step(&self, number: u32) -> Option<&MacroCall<'a>> {
        self.steps.get((number as usize).checked_sub(1)?)
    }

    /// The file's macros that none of its code was seen to call. A header's macro may.
    pub fn uncalled_defines(&self) -> Vec<&Define<'a>> {
        let called: FxHashSet<&str> = self.steps.iter().map(|it| it.define.name.text).collect();
        let uncalled = self.defines.iter().filter(|it| !called.contains(it.name.text));
        uncalled.map(|it| &**it).collect()
    }

    /// The body of one of the file's macros, as code of its own. What depends on an argument is
    /// not [spelled](Unit::is_spelled). Unless it defines functions, it is put in a block.
    pub fn of_define(&self, define: &Define<'a>) -> Option<Unit<'a>> {
        let mut tokens: Vec<Token> = Vec::with_capacity(define.body.len() + 2);
        let mut body = define.body.iter();
        while let Some(token) = body.next() {
            if token.text == "##"
                && let Some(left) = tokens.last_mut().filter(|left| left.is_word())
            {
                left.exact = false;
                body.next();
                continue;
            }
            let is_parameter = define.parameters.iter().flatten().any(|name| *name == token.text);
            tokens.push(Token { exact: !is_parameter, ..*token });
        }
        let brace = |text| Token::new(TokenKind::Punctuation, text, define.name.span, true);
        let block = [&[brace("{")], &tokens[..], &[brace("}")]].concat();
        let qualifiers = self.qualifiers.clone();
        let mut unit = Unit { code: Code::new(tokens).ok()?, qualifiers, ..Unit::default() };
        if !unit.has_functions() {
            unit.code = Code::new(block).ok()?;
        }
        Some(unit)
    }

    /// The calls in `text` that were expanded and whose macros are wanted, each as it is written.
    pub fn expanded_calls(&self, text: &'a str, is_wanted: impl Fn(&str) -> bool) -> Vec<Unit<'a>> {
        let as_written = |step: &MacroCall| {
            let moved = |(token, _): (Token<'a>, bool)| {
                let start = token.span.start + step.extent.start;
                let end = token.span.end + step.extent.start;
                Token { span: Span { start, end }, ..token }
            };
            let code = Code::new(lex(step.extent.of(text)).map(moved).collect()).ok()?;
            Some(Unit { code, ..Unit::default() })
        };
        let outermost = self.steps.iter().filter(|step| step.parent == 0 && step.source == 0);
        outermost.filter(|step| is_wanted(step.define.name.text)).filter_map(as_written).collect()
    }

    /// Whether a macro's body is made of declarations. In statements, `dim3 grid(n);` looks like one.
    fn has_functions(&self) -> bool {
        let code = &self.code;
        Outline::new(code).heads.iter().any(|head| {
            let is_typed =
                code.path_start(head.name) > head.start && !is_macro_like(code.text(head.name));
            let is_declared = || {
                code.is(head.start, "template")
                    || self.qualifiers(head.start..head.name).has(Marks::KERNEL)
            };
            is_typed && (head.body.is_some() || is_declared())
        })
    }

    /// The macro call that made a token, unless a file spells it.
    fn maker(&self, token: &Token) -> Option<&MacroCall<'a>> {
        if token.exact { None } else { self.step(token.step) }
    }

    /// Where a token stands in the text: itself, or the outermost macro call that made it.
    pub fn span(&self, at: usize) -> Span {
        let Some(token) = self.code.tokens.get(at) else { return Span::default() };
        self.maker(token).map_or(token.span, |step| step.call)
    }

    /// The offset at which a token's names are looked up. A `#define` may follow the last token.
    pub fn offset(&self, at: usize) -> u32 {
        if at < self.code.end() { self.span(at).start } else { u32::MAX - 1 }
    }

    /// The text that the tokens came from.
    pub fn extent(&self, range: Range<usize>) -> Span {
        let whole = |token: &Token| self.maker(token).map_or(token.span, |step| step.extent);
        let tokens = self.code.slice(range);
        match (tokens.first(), tokens.last()) {
            (Some(first), Some(last)) => whole(first).join(whole(last)),
            _ => Span::default(),
        }
    }

    /// Whether a token came through a macro that differs between `#if` branches.
    pub fn is_ambiguous(&self, at: usize) -> bool {
        let step = self.code.tokens.get(at).and_then(|token| self.step(token.step));
        std::iter::successors(step, |step| self.step(step.parent)).any(|step| step.is_ambiguous)
    }

    /// Where the calls of such macros start, in order. One that expands to nothing leaves no token.
    pub fn ambiguous_calls(&self) -> Vec<u32> {
        let ambiguous = self.steps.iter().filter(|step| step.is_ambiguous);
        let mut starts: Vec<u32> = ambiguous.map(|step| step.call.start).collect();
        starts.sort_unstable();
        starts
    }

    /// Whether the file itself spells the token.
    pub fn is_spelled(&self, at: usize) -> bool {
        self.code.tokens.get(at).is_some_and(|token| token.exact && token.source == 0)
    }

    /// Whether [`Unit::span`] gives a place in the file itself.
    pub fn is_in_file(&self, at: usize) -> bool {
        let token = &self.code.tokens[at];
        self.maker(token).map_or(token.source, |step| step.source) == 0
    }

    /// Whether a macro's body spells the token whole.
    pub fn is_from_body(&self, at: usize) -> bool {
        let token = &self.code.tokens[at];
        self.maker(token).is_some_and(|step| step.span_in_body(token).is_some())
    }

    /// Whether a word is a macro's argument, or was joined in a way that one of the macros shows.
    pub fn is_traceable(&self, at: usize) -> bool {
        let token = &self.code.tokens[at];
        let steps = || std::iter::successors(self.step(token.step), |step| self.step(step.parent));
        let joins = |step: &MacroCall| step.define.pastes.iter().any(|it| it.may_make(token.text));
        token.step != 0 && (token.exact || steps().any(joins))
    }

    /// The place of the name that `range` spells: its text if the file has it whole, else the
    /// outermost macro call.
    pub fn place(&self, range: Range<usize>) -> Place {
        let before = self.code.tokens.get(range.start.wrapping_sub(1));
        let tokens = self.code.slice(range);
        let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else {
            return Place::default();
        };
        // Two literals that a macro puts side by side, as in `JOIN("a", "b")`, are made too.
        let joined = tokens.get(1).filter(|token| token.step != 0);
        let made = tokens.iter().find(|token| !token.exact).or(joined);
        // A macro that is handed a whole call, as in `CHECK(Get("key"))`, has no part in the name.
        let is_handed_on = made.is_none()
            && before.is_some_and(|before| before.exact && before.step == first.step);
        let step = if is_handed_on { None } else { self.step(made.unwrap_or(first).step) };
        let mut place = Place { expansion: self.expansion(step), ..Place::default() };
        let source = match step {
            Some(step) if made.is_some() => {
                let is_piece = |t: &&Token| t.span.width() > 0 && t.source == step.source;
                place.pieces = tokens.iter().filter(is_piece).map(|token| token.span).collect();
                place.span = step.call;
                place.spelling = Spelling::Piece;
                place.in_define = self.in_define(tokens).map(Box::new);
                step.source
            }
            _ => {
                place.pieces = vec![first.span.join(last.span)];
                place.span = first.inner_span().join(last.inner_span());
                if tokens.len() > 1 {
                    place.spelling = Spelling::Piece;
                }
                first.source
            }
        };
        place.extent = match step {
            Some(step) if step.source == source => step.extent,
            _ => place.span,
        };
        match source.checked_sub(1) {
            Some(number) => place.included = Some(self.sources[number as usize].clone()),
            None => place.branch = self.branch_at(place.span.start),
        }
        place
    }

    /// Where one macro's body spells all of `tokens`, as `#define BIND m.def("f", f)` does `"f"`.
    /// A word counts too that a list such as `#define ALL(X) X(f)` hands on to be quoted.
    fn in_define(&self, tokens: &[Token<'a>]) -> Option<InDefine> {
        let first = tokens.first()?;
        let first =
            self.quoted.get(&first.text.as_ptr()).filter(|_| tokens.len() == 1).unwrap_or(first);
        let step = self.maker(first)?;
        let mut span = step.span_in_body(first)?;
        for token in &tokens[1..] {
            if token.exact || token.step != first.step {
                return None;
            }
            span = span.join(step.span_in_body(token)?);
        }
        Some(InDefine { define: step.expansion(), span })
    }

    /// The macro calls that led to `step`, the outermost first.
    fn expansion(&self, step: Option<&MacroCall<'a>>) -> Vec<Expansion> {
        let steps = std::iter::successors(step, |step| self.step(step.parent));
        let mut chain: Vec<Expansion> = steps.map(MacroCall::expansion).collect();
        chain.reverse();
        chain
    }

    /// Whether an `#if` branch holds the offset `inner`, but not `other`. A header's guard is none.
    pub fn is_skippable(&self, inner: u32, other: u32) -> bool {
        self.labels.iter().any(|label| label.span.contains(inner) && !label.span.contains(other))
    }

    /// The number of the innermost `#if` branch around an offset; 0 outside any.
    pub fn branch_at(&self, offset: u32) -> u32 {
        let earlier = self.branches.partition_point(|(from, _)| *from <= offset);
        earlier.checked_sub(1).map_or(0, |last| self.branches[last].1)
    }

    /// The qualifiers that the tokens hold, themselves or through macros that were not expanded.
    pub fn qualifiers(&self, range: Range<usize>) -> Marks {
        let code = &self.code;
        let mut marks = Marks::NONE;
        for at in code.level(range) {
            let Some(word) = code.word(at) else { continue };
            marks = marks.with(self.qualifiers.get(word).copied().unwrap_or_default());
            marks = marks.with(Marks::of_qualifier(word, code.text(at + 1)));
            // `__attribute__((visibility("default")))`
            let has = |name: &&str| code.has(code.inside(at + 1), name);
            if matches!(word, "__attribute__" | "__declspec")
                && ["visibility", "dllexport"].iter().any(has)
            {
                marks = marks.with(Marks::EXPORT);
            }
        }
        marks
    }
}
