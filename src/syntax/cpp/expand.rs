//! The macro expander. It rescans as GCC does: a stack of pending tokens, in which a marker shows
//! where an expansion ends and its macro may be used again.

use super::directive::{Directive, Lines};
use super::known::{Macro, MacrosInForce};
use super::substitute::{Host, Substitution};
use super::unit::MacroCall;
use super::{Define, Headers, Marks, NoHeaders, Unit, is_findable_paste};
use crate::source::{Span, contains_word, is_macro_like, limits};
use crate::syntax::{Code, Token, TokenKind};
use bumpalo::Bump;
use std::rc::Rc;

/// The latest `#define`s that an included list may call.
const RECENT_DEFINES: usize = 16;
const PART_TOKENS: usize = 1 << 19;

pub struct Preprocessing<'o> {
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
    /// Those that the sizes of things rest on: expressions, types, attributes, and the declarations
    /// of shared variables.
    Expressions,
    Everything,
}

/// Tokens yet to be read, the next one last.
type Unread<'a> = Vec<Token<'a>>;

struct Expander<'a, 'o> {
    arena: &'a Bump,
    options: &'o Preprocessing<'o>,
    directives: Vec<Directive<'a>>,
    known: MacrosInForce<'a, 'o>,
    /// The macros that are being expanded.
    active: Vec<&'a str>,
    /// Arguments that are being expanded.
    depth: usize,
    /// The call being substituted may be part of a name, so every macro in it is expanded.
    is_in_name: bool,
    /// Blocks that expanded macros have opened, and none has closed yet.
    open_blocks: i32,
    produced: usize,
    unit: Unit<'a>,
}

/// Reads `text`, or names the limit that it exceeds.
pub fn preprocess<'a>(
    text: &'a str,
    arena: &'a Bump,
    options: &Preprocessing,
) -> Result<Unit<'a>, String> {
    let Lines { tokens, directives, branches, labels, .. } = Lines::read(text)?;
    let mut expander = Expander {
        arena,
        options,
        directives,
        known: MacrosInForce::new(text, arena, options.headers, options.is_trigger),
        active: Vec::new(),
        depth: 0,
        is_in_name: false,
        open_blocks: 0,
        produced: 0,
        unit: Unit { branches, labels, ..Unit::default() },
    };
    let code = Code::new(expander.run_in_parts(tokens))?;
    Ok(Unit { code, ..expander.unit })
}

/// The length of the first part of some tokens. It ends with a `;` outside all parentheses.
fn part_length(tokens: &[Token]) -> usize {
    let mut depth = 0;
    let ends_part = |(at, token): (usize, &Token)| {
        depth += i64::from(token.text == "(") - i64::from(token.text == ")");
        at >= PART_TOKENS && depth == 0 && token.text == ";"
    };
    tokens.iter().enumerate().position(ends_part).map_or(tokens.len(), |end| end + 1)
}

#[inline]
fn peek<'a>(pending: &Unread<'a>) -> &'a str {
    if let Some(next) = pending.last().filter(|next| next.kind != TokenKind::Marker) {
        return next.text;
    }
    let mut ahead = pending.iter().rev().take(limits::MACRO_DEPTH + 1);
    ahead.find(|token| token.kind != TokenKind::Marker).map_or("", |token| token.text)
}

/// The parentheses that are open since a trigger, after one more token. A lambda or the end of the
/// statement ends the stretch in which a name can stand.
#[inline]
pub fn open_after(open: u32, token: &str) -> Option<u32> {
    match token {
        "(" => Some(open + 1),
        ")" if open > 1 => Some(open - 1),
        ")" | ";" | "{" | "[" | "}" => None,
        _ => Some(open),
    }
}

impl<'a> Expander<'a, '_> {
    /// A file of millions of tokens is expanded in parts, so that they are not all held twice.
    fn run_in_parts(&mut self, mut tokens: Vec<Token<'a>>) -> Vec<Token<'a>> {
        if tokens.len() < PART_TOKENS {
            tokens.reverse();
            return self.run(tokens, self.options.appetite);
        }
        let mut done = 0;
        while done < tokens.len() {
            let part = done..done + part_length(&tokens[done..]);
            let pending = tokens[part.clone()].iter().rev().copied().collect();
            let expanded = self.run(pending, self.options.appetite);
            done += expanded.len();
            tokens.splice(part, expanded);
        }
        tokens
    }

    fn run(&mut self, mut pending: Unread<'a>, appetite: Appetite) -> Vec<Token<'a>> {
        let mut output = Vec::with_capacity(pending.len());
        // Parentheses open since a trigger. Any macro there may be part of a name.
        let mut in_trigger: Option<u32> = None;
        while let Some(mut token) = self.take(&mut pending) {
            if !token.is_word() {
                in_trigger = in_trigger.and_then(|open| open_after(open, token.text));
            } else if (self.options.is_trigger)(token.text, peek(&pending)) {
                in_trigger = in_trigger.or(Some(0));
            } else if !token.frozen
                && let Some(marks) = self.marks(token.text)
            {
                // `table[PLATFORM "name"]`
                let starts_key = output.last().is_some_and(|last: &Token| last.text == "[")
                    && peek(&pending).starts_with('"')
                    && is_macro_like(token.text);
                let is_forced =
                    appetite == Appetite::Everything || in_trigger.is_some() || starts_key;
                token.frozen = self.active.contains(&token.text);
                if !token.frozen && self.is_wanted(&token, marks, is_forced, &pending) {
                    let outer = std::mem::replace(&mut self.is_in_name, is_forced);
                    let is_expanded = self.expand(token, &mut pending);
                    self.is_in_name = outer;
                    if is_expanded {
                        self.open_blocks =
                            (self.open_blocks + self.brace_balance(token.text)).max(0);
                        continue;
                    }
                }
                if marks != Marks::NONE {
                    Rc::make_mut(&mut self.unit.qualifiers).insert(token.text, marks);
                }
            }
            output.push(token);
        }
        output
    }

    fn is_wanted(
        &mut self,
        name: &Token<'a>,
        marks: Marks,
        is_forced: bool,
        pending: &Unread<'a>,
    ) -> bool {
        if self.options.appetite == Appetite::Expressions {
            return self.bears_on_sizes(name.text, marks);
        }
        // `DEFINE_ENTRY(blur, (int n))` may expand to `extern "C" int blur(int n)`.
        let may_define = marks.has(Marks::EXTERN_C.with(Marks::CODE)) && peek(pending) == "(";
        // Once `TABLE_BEGIN(…)` has opened a function, `TABLE_END()` has to close it.
        let closes_block = self.open_blocks > 0 && self.brace_balance(name.text) < 0;
        is_forced
            || closes_block
            || marks.has(Marks::TRIGGER)
            || may_define
            || self.is_given_a_prototype(pending)
            || self.is_given_a_trigger(pending)
    }

    /// How many more braces a macro's body opens than it closes.
    fn brace_balance(&mut self, name: &'a str) -> i32 {
        let step = |token: &Token| i32::from(token.text == "{") - i32::from(token.text == "}");
        let last = self.known.variants(name, &self.unit.includes).last();
        last.map_or(0, |it| it.define.body.iter().map(step).sum())
    }

    fn bears_on_sizes(&mut self, name: &'a str, marks: Marks) -> bool {
        // `#define KERNEL __global__` stays, since its marks hold what any `#if` branch says.
        let is_qualifier = marks.has(Marks::ON_DEVICE);
        let is_wanted = |variant: &Macro| {
            let Define { parameters, body, .. } = &*variant.define;
            // `#define TILE(type, name) __shared__ type name[64];`
            let declares_shared = marks.has(Marks::SHARED)
                && parameters.is_some()
                && !body.iter().any(|token| token.text == "{");
            declares_shared || (!is_qualifier && variant.define.is_expression())
        };
        self.known.variants(name, &self.unit.includes).iter().all(is_wanted)
    }

    /// Whether the call ahead starts with an export macro: `DEPRECATED(API int f(void), "use g")`.
    fn is_given_a_prototype(&mut self, pending: &Unread<'a>) -> bool {
        let [.., second, first, open] = pending[..] else { return false };
        let exports = |marks: Marks| marks.has(Marks::EXPORT.with(Marks::EXTERN_C));
        open.text == "(" && second.is_word() && self.marks(first.text).is_some_and(exports)
    }

    #[inline]
    fn marks(&mut self, name: &'a str) -> Option<Marks> {
        // Past the limit, not even the search for marks goes on.
        if self.unit.refusal.is_some() && self.known.is_own(name) {
            return None;
        }
        let marks = self.known.marks(name)?;
        let work = std::mem::take(&mut self.known.work);
        self.charge(work / 8);
        Some(marks)
    }

    /// The next token, after obeying the markers before it.
    #[inline]
    fn take(&mut self, pending: &mut Unread<'a>) -> Option<Token<'a>> {
        loop {
            match pending.pop()? {
                Token { kind: TokenKind::Marker, text: "#", step, .. } => {
                    self.obey(step as usize, pending);
                }
                Token { kind: TokenKind::Marker, .. } => drop(self.active.pop()),
                token => return Some(token),
            }
        }
    }

    fn obey(&mut self, directive: usize, pending: &mut Unread<'a>) {
        match self.directives[directive] {
            Directive::Define(ref define) => {
                self.known.define(define);
                self.unit.defines.push(define.clone());
            }
            Directive::Undefine(name) => self.known.undefine(name),
            Directive::PushMacro(name) => self.known.push(name),
            Directive::PopMacro(name) => self.known.pop(name),
            Directive::Include(written) => {
                self.unit.includes.push(written);
                self.include_list(written, pending);
            }
        }
    }

    /// Reads an included file in place if it calls a macro that was defined just before:
    ///
    /// ```c
    /// #define PER_ARCH(x) .value(#x, Arch::x)
    /// #include "archs.inc"
    /// ```
    fn include_list(&mut self, written: &str, pending: &mut Unread<'a>) {
        let recent = self.unit.defines.iter().rev().take(RECENT_DEFINES);
        let mut callees: Vec<&str> = recent.map(|define| define.name.text).collect();
        callees.retain(|name| self.marks(name).is_some_and(|marks| marks.has(Marks::TRIGGER)));
        if callees.is_empty() || self.unit.sources.len() == usize::from(u8::MAX) {
            return;
        }
        self.unit.is_volatile = true;
        let Some((path, text)) = self.options.headers.include(written) else { return };
        let is_list = callees.iter().any(|name| contains_word(text.as_bytes(), name));
        if !is_list || !self.charge(text.len() / 4) {
            return;
        }
        self.unit.sources.push(path);
        let source = self.unit.sources.len() as u8;
        let tokens = Lines::read(self.arena.alloc_str(&text)).map(|lines| lines.tokens);
        let list = Code::new(tokens.unwrap_or_default()).unwrap_or_default();
        // A list may serve several macros, each under an `#ifdef`. Calls of the others are left
        // out.
        let calls_another = |at: usize| {
            let name = list.text(at);
            list.is(at + 1, "(") && is_macro_like(name) && !self.known.is_own(name)
        };
        let mut kept = Vec::new();
        for at in list.level(0..list.end()) {
            if !calls_another(at) && !at.checked_sub(1).is_some_and(calls_another) {
                kept.extend(list.slice(at..list.next(at)));
            }
        }
        let code = kept.into_iter().rev().filter(|token: &Token| token.kind != TokenKind::Marker);
        pending.extend(code.map(|token| Token { source, ..token }));
    }

    /// Whether a whole argument of the call ahead leads to a name, as in `FOR_EACH(REGISTER)`.
    fn is_given_a_trigger(&mut self, pending: &Unread<'a>) -> bool {
        let ahead = pending.iter().rev().take(64);
        let mut ahead = ahead.take_while(|token| !matches!(token.text, ")" | "{" | ";")).peekable();
        let Some(mut before) = ahead.next_if(|open| open.text == "(") else { return false };
        while let Some(token) = ahead.next() {
            let is_whole = token.is_word()
                && matches!(before.text, "(" | ",")
                && ahead.peek().is_none_or(|next| next.text == ",");
            if is_whole {
                let is_trigger =
                    is_macro_like(token.text) && (self.options.is_trigger)(token.text, "(");
                if is_trigger || self.known.leads_to_names(token.text) {
                    return true;
                }
            }
            before = token;
        }
        false
    }

    fn definition(&mut self, name: &'a str) -> Option<Macro<'a>> {
        let variants = self.known.variants(name, &self.unit.includes);
        self.unit.variants = self.unit.variants.max(variants.len());
        variants.get(self.options.variant).or(variants.last()).cloned()
    }

    /// Whether another `#if` branch gives the macro another body, or none, at a call. Only sizes
    /// depend on that.
    fn is_ambiguous(&mut self, called: &Macro<'a>, call: Span) -> bool {
        if self.options.appetite != Appetite::Expressions {
            return false;
        }
        let Macro { define: called, header, .. } = called;
        let texts = |define: &Define<'a>| define.body.iter().map(|t| t.text).collect::<Vec<_>>();
        let variants = self.known.variants(called.name.text, &self.unit.includes);
        if variants.len() == 1 {
            return header.is_none() && self.unit.is_skippable(called.span.start, call.start);
        }
        variants.iter().any(|other| texts(&other.define) != texts(called))
    }

    /// Replaces the call that starts with `name`, unless it is no call or a limit forbids it.
    fn expand(&mut self, name: Token<'a>, pending: &mut Unread<'a>) -> bool {
        if self.active.len() + self.depth >= limits::MACRO_DEPTH {
            self.unit.refusal =
                Some(format!("nests macros beyond the limit of {}", limits::MACRO_DEPTH));
        }
        // Each name that a call makes carries the chain of calls, so depth costs too.
        if !self.charge(1 + self.active.len()) {
            return false;
        }
        let Some(called) = self.definition(name.text) else { return false };
        let (arguments, last) = match &called.define.parameters {
            None => (Vec::new(), name),
            Some(_) if peek(pending) == "(" && self.is_closed(pending) => {
                self.arguments(&called.define, pending)
            }
            Some(_) => return false,
        };
        let (call, extent, source) = match self.unit.step(name.step) {
            Some(outer) => (outer.call, outer.extent, outer.source),
            None if last.exact => (name.span, name.span.join(last.span), name.source),
            None => (name.span, name.span, name.source),
        };
        let is_ambiguous = self.is_ambiguous(&called, call);
        self.unit.steps.push(MacroCall {
            define: called.define.clone(),
            header: called.header,
            ordinal: called.ordinal,
            is_ambiguous,
            parent: name.step,
            call,
            extent,
            source,
        });
        let step = self.unit.steps.len() as u32;
        let mut replacement = Substitution::new(self, &called.define, &arguments, step).run();
        if let Some(first) = replacement.first_mut() {
            first.spaced = name.spaced;
        }
        self.active.push(name.text);
        pending.push(Token::new(TokenKind::Marker, "", Span::default(), false));
        pending.extend(replacement.into_iter().rev());
        true
    }

    /// A half-typed call must not swallow the rest of the file.
    fn is_closed(&mut self, pending: &Unread<'a>) -> bool {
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
        pending: &mut Unread<'a>,
    ) -> (Vec<Vec<Token<'a>>>, Token<'a>) {
        let most = match &define.parameters {
            Some(parameters) if define.variadic => parameters.len(),
            _ => usize::MAX,
        };
        let mut arguments = Vec::new();
        let mut current = Vec::new();
        let mut depth = 0;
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

impl<'a> Host<'a> for Expander<'a, '_> {
    fn charge(&mut self, tokens: usize) -> bool {
        self.produced += tokens;
        if self.produced > limits::MACRO_TOKENS && self.unit.refusal.is_none() {
            let limit = limits::MACRO_TOKENS;
            self.unit.refusal = Some(format!("expands macros beyond the limit of {limit} tokens"));
        }
        self.unit.refusal.is_none()
    }

    /// A short argument is expanded in full, since an inner macro may stringify it. A block of
    /// code is not.
    fn expand_argument(&mut self, argument: &[Token<'a>]) -> Vec<Token<'a>> {
        let is_code = argument.iter().any(|token| matches!(token.text, "{" | ";"));
        let appetite =
            if is_code && !self.is_in_name { self.options.appetite } else { Appetite::Everything };
        self.depth += 1;
        let expanded = self.run(argument.iter().rev().copied().collect(), appetite);
        self.depth -= 1;
        expanded
    }

    fn keep(&mut self, text: &str) -> &'a str {
        self.charge(text.len() / 4);
        self.arena.alloc_str(text)
    }

    fn note_quoted(&mut self, made: &'a str, word: Token<'a>) {
        self.unit.quoted.insert(made.as_ptr(), word);
    }

    fn admit(&mut self, left: &Token, right: &Token, pasted: &str) -> bool {
        self.unit.is_volatile |= is_macro_like(pasted);
        self.options.appetite != Appetite::Triggers || is_findable_paste(left, right)
    }
}

/// A file's own tokens, without dead code and with no other file's macros.
pub fn unexpanded<'a>(text: &'a str, arena: &'a Bump) -> Result<Unit<'a>, String> {
    let is_trigger = &|_: &str, _: &str| false;
    let options =
        Preprocessing { headers: &NoHeaders, is_trigger, variant: 0, appetite: Appetite::Triggers };
    preprocess(text, arena, &options)
}
