//! Text to tokens, without the branches that the preprocessor drops.

use crate::source::{Span, words};
use logos::{Lexer, Logos};
use memchr::{memchr, memchr2, memmem};
use rustc_hash::FxHashMap;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"\s+")]
pub enum Lexeme {
    #[token("//", line_comment)]
    #[token("/*", block_comment)]
    Comment,
    /// It may start with digits, as `2D` does.
    #[regex(r"[0-9]*[A-Za-z_][A-Za-z0-9_]*")]
    Word,
    #[regex(r"[-+]?[0-9]+|0x[0-9A-Fa-f]+|0b[01]+", priority = 10)]
    Number,
    #[regex(r#""([^"\\\n]|\\[^\n])*""#)]
    Text,
    #[token("[{", code_block)]
    Code,
    /// `$name`, in a dag.
    #[regex(r"\$[A-Za-z_][A-Za-z0-9_]*")]
    Variable,
    #[regex(r"![A-Za-z][A-Za-z0-9]*")]
    Operator,
    #[regex(r"\.\.\.|[-+\[\]{}()<>:;,.=?#]")]
    Punctuation,
    Invalid,
    End,
}

fn line_comment(lexer: &mut Lexer<Lexeme>) {
    let rest = lexer.remainder().as_bytes();
    lexer.bump(memchr(b'\n', rest).unwrap_or(rest.len()));
}

/// Comments nest: `/* a /* b */ c */` is one.
fn block_comment(lexer: &mut Lexer<Lexeme>) -> bool {
    let rest = lexer.remainder().as_bytes();
    let mut at = 0;
    let mut depth = 1;
    while depth > 0 {
        let Some(found) = memchr2(b'*', b'/', &rest[at..]) else {
            lexer.bump(rest.len());
            return false;
        };
        at += found;
        match rest[at..] {
            [b'/', b'*', ..] => (at, depth) = (at + 2, depth + 1),
            [b'*', b'/', ..] => (at, depth) = (at + 2, depth - 1),
            _ => at += 1,
        }
    }
    lexer.bump(at);
    true
}

fn code_block(lexer: &mut Lexer<Lexeme>) -> bool {
    let rest = lexer.remainder().as_bytes();
    let end = memmem::find(rest, b"}]");
    lexer.bump(end.map_or(rest.len(), |end| end + 2));
    end.is_some()
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Lexeme,
    pub text: &'a str,
    pub span: Span,
}

/// Which branches count. A flag that the file does not define is up to the build, so both of its
/// branches do.
struct Conditions<'a> {
    /// The flags whose state is known.
    flags: FxHashMap<&'a str, bool>,
    /// For each open `#ifdef`, whether its present branch is taken, if that is known.
    open: Vec<Option<bool>>,
    /// How many of those are not.
    dropping: usize,
}

impl<'a> Conditions<'a> {
    /// A test of TableGen itself makes variants with flags, as in `// RUN: … -DERROR1 %s`. Those
    /// flags are not set.
    fn new(text: &'a str) -> Conditions<'a> {
        let passed = memmem::find_iter(text.as_bytes(), " -D")
            .filter_map(|at| words(&text[at + 3..]).next());
        let flags = passed.map(|flag| (flag, false)).collect();
        Conditions { flags, open: Vec::new(), dropping: 0 }
    }

    fn enter(&mut self, is_taken: Option<bool>) {
        self.open.push(is_taken);
        self.dropping += usize::from(is_taken == Some(false));
    }

    /// Tells what was known of the branch that ends.
    fn leave(&mut self) -> Option<bool> {
        let was_taken = self.open.pop().flatten();
        self.dropping -= usize::from(was_taken == Some(false));
        was_taken
    }

    /// Obeys what follows a `#` that starts its line, such as `ifndef GUARD`. Gives its length, or
    /// nothing if it is no directive: a line may also go on with the paste operator.
    fn obey(&mut self, rest: &'a str) -> Option<usize> {
        let line = rest.lines().next()?;
        let mut words = words(line);
        let directive = words.next().filter(|first| line.starts_with(first))?;
        let name = words.next().unwrap_or_default();
        match directive {
            "ifdef" => self.enter(self.flags.get(name).copied()),
            "ifndef" => self.enter(self.flags.get(name).map(|is_set| !is_set)),
            "else" => {
                let was_taken = self.leave();
                self.enter(was_taken.map(|was_taken| !was_taken));
            }
            "endif" => _ = self.leave(),
            "define" if self.dropping == 0 => _ = self.flags.insert(name, true),
            "define" => {}
            _ => return None,
        }
        Some(line.find("/*").unwrap_or(line.len()))
    }
}

/// The tokens of a file. The last is [`Lexeme::End`].
pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut lexer = Lexeme::lexer(text);
    let mut conditions = Conditions::new(text);
    let mut tokens = Vec::new();

    while let Some(kind) = lexer.next() {
        let kind = kind.unwrap_or(Lexeme::Invalid);
        let range = lexer.span();
        let token = Token {
            kind,
            text: text.get(range.clone()).unwrap_or("?"),
            span: Span::new(range.start, range.end),
        };
        if token.text == "#"
            && starts_line(&text[..range.start])
            && let Some(length) = conditions.obey(lexer.remainder())
        {
            lexer.bump(length);
        } else if kind != Lexeme::Comment && conditions.dropping == 0 {
            tokens.push(token);
        }
    }
    tokens.push(Token { kind: Lexeme::End, text: "", span: Span::new(text.len(), text.len()) });
    tokens
}

fn starts_line(before: &str) -> bool {
    let before = before.trim_end_matches([' ', '\t']);
    before.is_empty() || before.ends_with('\n')
}
