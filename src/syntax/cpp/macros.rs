//! Which macros there are, and which of them matter.
//!
//! Expanding every macro would cost more than all else together, and bury the names that dialects
//! know. So the caller gives [`Marks`] to the words that it cares for, and a macro has the marks of
//! all words that its expansion can reach.

use super::Template;
use super::lexer::lex;
use crate::source::limits;
use crate::syntax::{Token, TokenKind};
use rustc_hash::FxHashSet;

/// A set of flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Marks(pub u16);

impl Marks {
    pub const NONE: Marks = Marks(0);
    /// Its arguments may hold a name. It is not expanded, and the macros that reach it are.
    pub const TRIGGER: Marks = Marks(1);
    pub const KERNEL: Marks = Marks(2);
    pub const DEVICE: Marks = Marks(4);
    pub const HOST: Marks = Marks(8);
    pub const EXTERN_C: Marks = Marks(16);
    pub const EXPORT: Marks = Marks(32);
    pub const STATIC: Marks = Marks(64);
    pub const SHARED: Marks = Marks(128);
    /// It defines a function, or puts the name of one together.
    pub const CODE: Marks = Marks(256);
    /// The qualifiers of HIP and CUDA.
    pub const ON_DEVICE: Marks =
        Marks(Marks::KERNEL.0 | Marks::DEVICE.0 | Marks::HOST.0 | Marks::SHARED.0);
    /// A call of a macro that has one of these may be expanded.
    pub const EXPANDED: Marks = Marks(Marks::TRIGGER.0 | Marks::EXTERN_C.0 | Marks::CODE.0);

    pub fn has(self, other: Marks) -> bool {
        self.0 & other.0 != 0
    }

    pub fn with(self, other: Marks) -> Marks {
        Marks(self.0 | other.0)
    }

    /// The marks that the language itself gives to `word` before the token `next`.
    pub fn of_qualifier(word: &str, next: &str) -> Marks {
        match word {
            "__global__" => Marks::KERNEL,
            "__device__" => Marks::DEVICE,
            "__host__" => Marks::HOST,
            "__shared__" => Marks::SHARED,
            "static" => Marks::STATIC,
            "extern" if next == "\"C\"" => Marks::EXTERN_C,
            "dllexport" | "visibility" => Marks::EXPORT,
            _ => Marks::NONE,
        }
    }
}

/// A `#define` in another file.
pub struct HeaderMacro {
    pub header: String,
    /// Which `#define` of that name in the header.
    pub ordinal: u32,
    /// From the name to the end of the body.
    pub text: String,
}

/// What a file may ask about the other files.
pub trait Headers {
    /// The marks that a macro of this name reaches, if any header defines one.
    fn marks(&self, name: &str) -> Option<Marks>;
    /// The definitions that may be in force, given the file's `#include` lines so far.
    fn macros(&self, name: &str, includes: &[&str]) -> Vec<HeaderMacro>;
    /// The path and text of an included file.
    fn include(&self, written: &str) -> Option<(String, String)>;

    /// The same for a file of any kind, which the file with the path `includer` names.
    fn include_from(&self, _includer: &str, _written: &str) -> Option<(String, String)> {
        None
    }
}

/// For reading a file by itself.
pub struct NoHeaders;

impl Headers for NoHeaders {
    fn marks(&self, _: &str) -> Option<Marks> {
        None
    }

    fn macros(&self, _: &str, _: &[&str]) -> Vec<HeaderMacro> {
        Vec::new()
    }

    fn include(&self, _: &str) -> Option<(String, String)> {
        None
    }
}

/// The words by which a file can name a macro: the name itself, and the pieces that it may be
/// pasted from. `REG_FLOAT2` also has `REG_`, `_FLOAT2` and `REG_FLOAT`.
pub fn spellings(name: &str) -> impl Iterator<Item = &str> {
    let pieces = name.match_indices('_').flat_map(|(at, _)| [&name[..=at], &name[at..]]);
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    [name]
        .into_iter()
        .chain(pieces.chain([stem]).filter(move |piece| piece.len() > 1 && *piece != name))
}

/// Whether one of two tokens is among the [`spellings`] of what they make together. Only then is
/// that expanded as a macro, because no search could tell which files use it otherwise.
pub fn is_findable_paste(left: &Token, right: &Token) -> bool {
    let is_whole = |token: &Token| !token.frozen && token.text.len() > 1;
    let is_numbered = right.kind == TokenKind::Number && !left.text.ends_with(char::is_numeric);
    (is_whole(left) && (left.text.ends_with('_') || is_numbered))
        || (is_whole(right) && right.text.starts_with('_'))
}

/// Each word of `text`, with the token after it.
pub fn words(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut tokens = lex(text).map(|(token, _)| token).peekable();
    std::iter::from_fn(move || {
        let word = tokens.find(|token| token.is_word())?;
        Some((word.text, tokens.peek().map_or("", |next| next.text)))
    })
}

/// The marks of all words that the macro `name` can expand to. `texts` gives a macro's definitions
/// and `marks` a word's own marks.
pub fn reach<'t, I: Iterator<Item = &'t str>>(
    name: &'t str,
    texts: impl Fn(&str) -> I,
    marks: impl Fn(&str, &str) -> Marks,
) -> Marks {
    let mut found = Marks::NONE;
    let mut seen = FxHashSet::from_iter([name]);
    let mut pending = vec![(name, 0)];
    while let Some((name, depth)) = pending.pop() {
        for text in texts(name) {
            found = found.with(marks_in(text, |word, next| {
                let of_word = marks(word, next);
                let is_open = !of_word.has(Marks::TRIGGER) && depth <= limits::MACRO_DEPTH;
                if is_open && texts(word).next().is_some() && seen.insert(word) {
                    pending.push((word, depth + 1));
                }
                of_word
            }));
        }
    }
    found
}

/// The marks of one definition, where `marks` gives those of a word before the next token.
pub fn marks_in<'t>(text: &'t str, marks: impl FnMut(&'t str, &str) -> Marks) -> Marks {
    let line: Vec<Token> = lex(text).map(|(token, _)| token).collect();
    marks_of(&line, marks)
}

/// As [`marks_in`], for the tokens after `#define`.
pub fn marks_of<'t>(line: &[Token<'t>], mut marks: impl FnMut(&'t str, &str) -> Marks) -> Marks {
    let writes_code = Template::new(line).is_some_and(|template| template.writes_code());
    let mut found = if writes_code { Marks::CODE } else { Marks::NONE };
    // `#define VISIT(field) visit(#field, &Oven::field);` hands a name to whatever binds it.
    let names_member =
        |it: &[Token]| [it[0].text, it[1].text, it[3].text, it[4].text] == ["(", "#", ",", "&"];
    if line.windows(5).any(names_member) {
        found = found.with(Marks::TRIGGER);
    }
    for (at, word) in line.iter().enumerate().skip(1).filter(|(_, token)| token.is_word()) {
        found = found.with(marks(word.text, line.get(at + 1).map_or("", |next| next.text)));
    }
    found
}
