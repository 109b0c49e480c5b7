//! The macro expander. It rescans as GCC does: a stack of pending tokens, in which a marker shows
//! where an expansion ends and its macro may be used again.

use super::directive::{Directive, Lines};
use super::unit::Step;
use super::{Define, Headers, Marks, Unit, lex, reach};
use crate::source::{Span, contains_word, is_macro_like, limits};
use crate::syntax::{Code, Token, TokenKind};
use bumpalo::Bump;
use rustc_hash::FxHashMap;
use std::rc::Rc;

mod substitute;

pub struct Options<'o> {
    pub headers: &'o dyn Headers,
    /// Whether a word before the token `next` is a [`Marks::TRIGGER`].
    pub is_trigger: &'o dyn Fn(&str, &str) -> bool,
    /// Which definition to take of a macro that has several.
    pub variant: usize,
    pub appetite: Appetite,
}

/// Which macros are expanded.
#[derive(Clone, Copy, PartialEq)]
pub enum Appetite {
    /// Those that lead to a trigger, and all in a trigger's arguments.
    Triggers,
    /// Those whose body is an expression or a type, as the sizes of things are.
    Expressions,
    Everything,
}

#[derive(Clone)]
struct Macro<'a> {
    define: Rc<Define<'a>>,
    header: Option<&'a str>,
    ordinal: u32,
    /// Another `#if` branch gives it another body.
    is_ambiguous: bool,
}

/// Tokens yet to be read, the next one last.
type Pending<'a> = Vec<Token<'a>>;

struct Expander<'a, 'o> {
    text: &'a str,
    arena: &'a Bump,
    options: &'o Options<'o>,
    directives: Vec<Directive<'a>>,
    /// The file's own macros; an empty list after `#undef`.
    own: FxHashMap<&'a str, Vec<Macro<'a>>>,
    foreign: FxHashMap<&'a str, Vec<Macro<'a>>>,
    has_lowercase_macro: bool,
    ordinals: FxHashMap<&'a str, u32>,
    /// What each macro reaches, until the next `#define`.
    marks: FxHashMap<&'a str, Option<Marks>>,
    active: Vec<&'a str>,
    depth: usize,
    produced: usize,
    unit: Unit<'a>,
}

/// Reads `text`, or names the limit that it exceeds.
pub fn preprocess<'a>(
    text: &'a str,
    arena: &'a Bump,
    options: &Options,
) -> Result<Unit<'a>, String> {
    let Lines { mut tokens, directives, branches, .. } = Lines::read(text)?;
    let unit = Unit { branches, ..Unit::default() };
    let (own, foreign, ordinals, marks) = Default::default();
    let active = Vec::new();
    let mut expander = Expander {
        text,
        arena,
        options,
        directives,
        own,
        foreign,
        ordinals,
        marks,
        active,
        has_lowercase_macro: false,
        depth: 0,
        produced: 0,
        unit,
    };
    tokens.reverse();
    let code = Code::new(expander.run(tokens, options.appetite == Appetite::Everything))?;
    Ok(Unit { code, ..expander.unit })
}

#[inline]
fn peek<'a>(pending: &Pending<'a>) -> &'a str {
    if let Some(next) = pending.last().filter(|next| next.kind != TokenKind::Marker) {
        return next.text;
    }
    let mut ahead = pending.iter().rev().take(limits::MACRO_DEPTH + 1);
    ahead.find(|token| token.kind != TokenKind::Marker).map_or("", |token| token.text)
}

impl<'a> Expander<'a, '_> {
    fn run(&mut self, mut pending: Pending<'a>, everything: bool) -> Vec<Token<'a>> {
        let mut output = Vec::with_capacity(pending.len());
        // Parentheses open since a trigger. Any macro there may be part of a name.
        let mut in_trigger: Option<i32> = None;
        while let Some(mut token) = self.take(&mut pending) {
            if !token.is_word() {
                in_trigger = in_trigger.and_then(|open| match token.text {
                    "(" => Some(open + 1),
                    ")" => Some(open - 1).filter(|open| *open > 0),
                    ";" | "{" | "[" | "}" => None,
                    _ => Some(open),
                });
            } else if (self.options.is_trigger)(token.text, peek(&pending)) {
                in_trigger = in_trigger.or(Some(0));
            } else if let Some(marks) = self.marks_of(token.text).filter(|_| !token.frozen) {
                let forced = everything || in_trigger.is_some();
                token.frozen = self.active.contains(&token.text);
                let wanted = match self.options.appetite {
                    Appetite::Expressions => self
                        .definition(token.text)
                        .is_some_and(|called| called.define.is_expression()),
                    _ => forced || marks.has(Marks::TRIGGER) || self.is_given_a_trigger(&pending),
                };
                if wanted && !token.frozen && self.expand(token, &mut pending, forced) {
                    continue;
                }
                if marks != Marks::NONE {
                    self.unit.qualifiers.insert(token.text, marks);
                }
            }
            output.push(token);
        }
        output
    }

    /// The next token, after obeying the markers before it.
    #[inline]
    fn take(&mut self, pending: &mut Pending<'a>) -> Option<Token<'a>> {
        loop {
            match pending.pop()? {
                Token { kind: TokenKind::Marker, text: "#", step, .. } => {
                    self.obey(step as usize, pending)
                }
                Token { kind: TokenKind::Marker, .. } => drop(self.active.pop()),
                token => return Some(token),
            }
        }
    }

    fn obey(&mut self, directive: usize, pending: &mut Pending<'a>) {
        match self.directives[directive] {
            Directive::Define(ref define) => {
                let name = define.name.text;
                let ordinal =
                    *self.ordinals.entry(name).and_modify(|count| *count += 1).or_insert(0);
                self.has_lowercase_macro |= !is_macro_like(name);
                let variants = self.own.entry(name).or_default();
                variants.retain(|earlier| !earlier.define.branches.starts_with(&define.branches));
                variants.truncate(limits::MACRO_VARIANTS - 1);
                variants.push(Macro {
                    define: define.clone(),
                    header: None,
                    ordinal,
                    is_ambiguous: false,
                });
                self.unit.defines.push(define.clone());
                self.marks = FxHashMap::default();
            }
            Directive::Undefine(name) => {
                self.own.insert(name, Vec::new());
                self.marks = FxHashMap::default();
            }
            Directive::Include(written) => {
                self.unit.includes.push(written);
                self.include_list(written, pending);
            }
        }
    }

    /// Reads an included file in place if it calls a macro that was defined just before: an X-macro list.
    fn include_list(&mut self, written: &str, pending: &mut Pending<'a>) {
        let recent: Vec<&str> =
            self.unit.defines.iter().rev().take(16).map(|define| define.name.text).collect();
        let mut leads_to_trigger =
            |name: &&'a str| self.marks_of(name).is_some_and(|marks| marks.has(Marks::TRIGGER));
        let callees: Vec<&str> = recent.into_iter().filter(|name| leads_to_trigger(name)).collect();
        if callees.is_empty() || self.unit.sources.len() == usize::from(u8::MAX) {
            return;
        }
        self.unit.is_volatile = true;
        let Some((path, text)) = self.options.headers.include(written) else { return };
        if callees.iter().any(|name| contains_word(text.as_bytes(), name))
            && self.charge(text.len() / 4)
        {
            self.unit.sources.push(path);
            let source = self.unit.sources.len() as u8;
            let tokens = Lines::read(self.arena.alloc_str(&text))
                .map(|lines| lines.tokens)
                .unwrap_or_default();
            let list = Code::new(tokens).unwrap_or_default();
            // A list may serve several macros, each under an `#ifdef`.
            let is_undefined = |at: usize| {
                let name = list.text(at);
                list.is(at + 1, "(")
                    && is_macro_like(name)
                    && self.own.get(name).is_none_or(Vec::is_empty)
            };
            let is_skipped = |at: usize| {
                list.is_kind(at, TokenKind::Marker)
                    || is_undefined(at)
                    || at.checked_sub(1).is_some_and(is_undefined)
            };
            let kept: Vec<usize> = list
                .level(0..list.end())
                .filter(|&at| !is_skipped(at))
                .flat_map(|at| at..list.next(at))
                .collect();
            let code = kept
                .into_iter()
                .rev()
                .map(|at| list.tokens[at])
                .filter(|token| token.kind != TokenKind::Marker);
            pending.extend(code.map(|token| Token { source, ..token }));
        }
    }

    /// What `name` reaches, if it is a macro.
    fn marks_of(&mut self, name: &'a str) -> Option<Marks> {
        if !(is_macro_like(name) || (self.has_lowercase_macro && self.own.contains_key(name))) {
            return None;
        }
        if let Some(known) = self.marks.get(name) {
            return *known;
        }
        let marks = match self.own.get(name) {
            None => self.options.headers.marks(name),
            Some(variants) if variants.is_empty() => None,
            Some(_) => {
                let visited = std::cell::Cell::new(0);
                let texts = |name: &str| {
                    self.own
                        .get(name)
                        .into_iter()
                        .flatten()
                        .map(|own| own.define.span.of(self.text))
                };
                let marks = reach(name, texts, |word, next| {
                    visited.set(visited.get() + 1);
                    match word {
                        _ if (self.options.is_trigger)(word, next) => Marks::TRIGGER,
                        _ if is_macro_like(word) && !self.own.contains_key(word) => {
                            self.options.headers.marks(word).unwrap_or_default()
                        }
                        _ => Marks::of_qualifier(word, next),
                    }
                });
                self.charge(visited.get() / 8).then_some(marks)
            }
        };
        self.marks.insert(name, marks);
        marks
    }

    /// Whether a whole argument of the call ahead leads to a trigger, as in `FOR_EACH_TYPE(REGISTER)`.
    fn is_given_a_trigger(&mut self, pending: &Pending<'a>) -> bool {
        let mut ahead = pending
            .iter()
            .rev()
            .take(64)
            .take_while(|token| !matches!(token.text, ")" | "{" | ";"))
            .peekable();
        let mut previous = ahead.next_if(|open| open.text == "(").map(|open| open.text);
        while let Some((before, token)) = previous.zip(ahead.next()) {
            let is_whole = token.is_word()
                && matches!(before, "(" | ",")
                && ahead.peek().is_none_or(|next| next.text == ",");
            let is_trigger =
                is_whole && is_macro_like(token.text) && (self.options.is_trigger)(token.text, "(");
            if is_trigger
                || (is_whole
                    && self.marks_of(token.text).is_some_and(|marks| marks.has(Marks::TRIGGER)))
            {
                return true;
            }
            previous = Some(token.text);
        }
        false
    }

    fn definition(&mut self, name: &'a str) -> Option<Macro<'a>> {
        let (arena, headers, includes) = (self.arena, self.options.headers, &self.unit.includes);
        let load = || {
            let read = |found: super::HeaderMacro| {
                let line: Vec<Token> =
                    lex(arena.alloc_str(&found.text)).map(|(token, _)| token).collect();
                let header = Some(&*arena.alloc_str(&found.header));
                Some(Macro {
                    define: Rc::new(Define::new(&line, Vec::new())?),
                    header,
                    ordinal: found.ordinal,
                    is_ambiguous: false,
                })
            };
            headers
                .macros(name, includes)
                .into_iter()
                .filter_map(read)
                .take(limits::MACRO_VARIANTS)
                .collect()
        };
        let variants = match self.own.get(name) {
            Some(variants) => variants,
            None => self.foreign.entry(name).or_insert_with(load),
        };
        self.unit.variants = self.unit.variants.max(variants.len());
        let chosen = variants.get(self.options.variant).or(variants.last())?;
        let body = |called: &Macro<'a>| {
            called.define.body.iter().map(|token| token.text).collect::<Vec<_>>()
        };
        Some(Macro {
            is_ambiguous: variants.len() > 1
                && variants.iter().any(|other| body(other) != body(chosen)),
            ..chosen.clone()
        })
    }

    /// Counts work against the limit, and tells whether there is room for it.
    fn charge(&mut self, tokens: usize) -> bool {
        self.produced += tokens;
        if self.produced > limits::MACRO_TOKENS && self.unit.refusal.is_none() {
            self.unit.refusal =
                Some(format!("expands macros beyond the limit of {} tokens", limits::MACRO_TOKENS));
        }
        self.unit.refusal.is_none()
    }

    /// Replaces the call that starts with `name`, unless it is no call or a limit forbids it.
    fn expand(&mut self, name: Token<'a>, pending: &mut Pending<'a>, forced: bool) -> bool {
        if self.active.len() + self.depth >= limits::MACRO_DEPTH {
            self.unit.refusal =
                Some(format!("nests macros beyond the limit of {}", limits::MACRO_DEPTH));
        }
        // Each name that a call makes carries the chain of calls, so depth costs too.
        let Some(called) =
            self.charge(1 + self.active.len()).then(|| self.definition(name.text)).flatten()
        else {
            return false;
        };
        let (arguments, last) = match &called.define.parameters {
            None => (Vec::new(), name),
            Some(_) if peek(pending) == "(" && self.is_closed(pending) => {
                self.arguments(&called.define, pending)
            }
            Some(_) => return false,
        };
        let (call, extent, source) = match self.unit.steps.get((name.step as usize).wrapping_sub(1))
        {
            Some(outer) => (outer.call, outer.extent, outer.source),
            None => (
                name.span,
                if last.exact { name.span.join(last.span) } else { name.span },
                name.source,
            ),
        };
        let (header, ordinal) = (called.header, called.ordinal);
        self.unit.steps.push(Step {
            name: name.text,
            header,
            ordinal,
            is_ambiguous: called.is_ambiguous,
            parent: name.step,
            call,
            extent,
            source,
        });
        let mut replacement =
            self.substitute(&called.define, &arguments, self.unit.steps.len() as u32, forced);
        if let Some(first) = replacement.first_mut() {
            first.spaced = name.spaced;
        }
        self.active.push(name.text);
        pending.push(Token::new(TokenKind::Marker, "", Span::default(), false));
        pending.extend(replacement.into_iter().rev());
        true
    }

    /// A half-typed call must not swallow the rest of the file.
    fn is_closed(&mut self, pending: &Pending<'a>) -> bool {
        let mut depth = 0;
        let length = pending.iter().rev().position(|token| {
            depth += i32::from(token.text == "(") - i32::from(token.text == ")");
            depth == 0 && token.text == ")"
        });
        self.charge(length.unwrap_or(pending.len() / 8)) && length.is_some()
    }

    /// The arguments of the call ahead, and its closing parenthesis.
    fn arguments(
        &mut self,
        define: &Define,
        pending: &mut Pending<'a>,
    ) -> (Vec<Vec<Token<'a>>>, Token<'a>) {
        let most =
            define.parameters.as_ref().filter(|_| define.variadic).map_or(usize::MAX, Vec::len);
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
        let mut last = Token::new(TokenKind::Punctuation, ")", Span::default(), false);
        self.take(pending);
        while let Some(mut token) = self.take(pending) {
            depth += i32::from(token.text == "(") - i32::from(token.text == ")");
            token.frozen |= token.is_word() && self.active.contains(&token.text);
            if depth < 0 {
                last = token;
                break;
            } else if depth == 0 && token.text == "," && arguments.len() + 1 < most {
                arguments.push(std::mem::take(&mut current));
            } else {
                current.push(token);
            }
        }
        arguments.push(current);
        (arguments, last)
    }
}
