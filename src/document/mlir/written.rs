//! The names of passes, operations, types and attributes that stand in text: in `RUN:` lines, in
//! strings, and after a `!` or a `#`.

use super::commands::{command_in, commands};
use super::filecheck::{line_around, pattern_in};
use crate::model::Kind;
use crate::source::{Language, Span, is_word_byte};
use crate::syntax::mlir::{Lexeme, Tokens};
use crate::syntax::{TokenKind, cpp, python};
use memchr::memmem;

/// A text that is a key if something declares one of that name.
pub struct WrittenName {
    pub name: String,
    pub kind: Kind,
    pub span: Span,
    /// Nothing around it shows that it is meant as one.
    pub is_guess: bool,
}

/// Whether a source file shows any sign of using MLIR.
pub fn uses_mlir(text: &str) -> bool {
    ["mlir", "MLIR", "PassManager", "builtin.module(", ".h.inc\"", ".cpp.inc\""]
        .iter()
        .any(|sign| memmem::find(text.as_bytes(), sign.as_bytes()).is_some())
}

/// The candidates that touch `wanted`, which is a cursor or the place of a word.
pub fn candidates(language: Language, text: &str, wanted: &[Span]) -> Vec<WrittenName> {
    let touches = |span: Span| wanted.iter().any(|it| it.start < span.end && span.start < it.end);
    let mut lines: Vec<Span> = wanted.iter().map(|span| line_around(text, span.start)).collect();
    lines.dedup();

    let mut found = Vec::new();
    let mut strings = Vec::new();
    for line in lines {
        if let Some(command) = command_in(text, line) {
            in_command(text, command, &mut found);
        } else if let Some(pattern) = pattern_in(text, line) {
            in_pattern(text, pattern, &mut found);
        } else if language == Language::Mlir {
            in_ir(text, line, &mut found, &mut strings);
        }
    }
    if language == Language::Python && uses_mlir(text) {
        strings = python::strings(text);
    } else if language == Language::Cpp && uses_mlir(text) {
        let literals = cpp::lex(text).filter(|(token, _)| token.kind == TokenKind::Text);
        strings.extend(literals.map(|(token, _)| token.inner_span()));
    }
    for string in strings.into_iter().filter(|string| touches(*string)) {
        in_string(language, text, string, &mut found);
    }
    found.retain(|candidate| touches(candidate.span));
    found
}

/// The words in all commands of a file that may name a pass.
pub fn flags_given(text: &str) -> Vec<WrittenName> {
    let mut found = Vec::new();
    for command in commands(text) {
        in_command(text, command, &mut found);
    }
    found.retain(|name| name.kind == Kind::Pass);
    found
}

/// A run of the characters of names, in a command or a pipeline.
struct Word<'t> {
    text: &'t str,
    span: Span,
    /// The text on both sides, without the white space next to the word.
    before: &'t str,
    after: &'t str,
    starts_line: bool,
    is_in_braces: bool,
}

impl Word<'_> {
    /// As in `a(name, name{…})`. The text may be one line or one piece of a pipeline.
    fn is_listed(&self) -> bool {
        let is_opened = self.before.is_empty()
            || self.before.ends_with(['(', ','])
            || self.before.trim_end_matches(['"', '\'', '=']).ends_with("pipeline");
        let is_closed =
            self.after.is_empty() || self.after.starts_with([',', ')', '{', '"', '\'', '\\']);
        is_opened && is_closed && self.text.starts_with(char::is_alphanumeric)
    }

    /// As in `builtin.module(`: the operation that the passes in the parentheses run on.
    fn is_anchor(&self) -> bool {
        self.after.starts_with('(') && (self.text.contains('.') || self.text == "any")
    }

    /// As in `%b = pix.blur %a`, or `pix.show %b` at the start of a line.
    fn is_statement(&self) -> bool {
        let line = self.before.rsplit('\n').next().unwrap_or_default().trim_start();
        let has_results =
            line.starts_with('%') && line.trim_end_matches(['"', '\\', ' ']).ends_with('=');
        self.text.contains('.')
            && (has_results || (self.starts_line && self.after.starts_with(['%', '@'])))
    }

    /// Without the dashes of a flag.
    fn candidate(&self, kind: Kind, is_guess: bool) -> WrittenName {
        let name = self.text.trim_start_matches('-');
        let span = Span { start: self.span.end - name.len() as u32, end: self.span.end };
        WrittenName { name: name.to_owned(), kind, span, is_guess }
    }
}

/// The words of a stretch, but for those in braces, which are a pass's options.
fn words(text: &str, stretch: Span) -> Vec<Word<'_>> {
    let mut words = all_words(text, stretch);
    words.retain(|word| !word.is_in_braces);
    words
}

fn all_words(text: &str, stretch: Span) -> Vec<Word<'_>> {
    let written = stretch.of(text);
    let is_in_name = |byte: &u8| is_word_byte(*byte) || matches!(byte, b'-' | b'.');
    let mut words = Vec::new();
    let mut at = 0;
    let mut braces = 0_usize;
    while let Some(byte) = written.as_bytes().get(at) {
        let end = at + written.as_bytes()[at..].iter().take_while(|byte| is_in_name(byte)).count();
        match byte {
            b'{' => braces += 1,
            b'}' => braces = braces.saturating_sub(1),
            _ if end > at => words.push(Word {
                starts_line: written[..at].trim_end_matches([' ', '\t']).ends_with('\n'),
                is_in_braces: braces > 0,
                text: &written[at..end],
                span: Span::new(stretch.start as usize + at, stretch.start as usize + end),
                before: written[..at].trim_end(),
                after: written[end..].trim_start(),
            }),
            _ => {}
        }
        at = end.max(at + 1);
    }
    words
}

/// `pix-opt %s --blur -pass-pipeline='builtin.module(cse)' | FileCheck %s`
fn in_command(text: &str, command: Span, found: &mut Vec<WrittenName>) {
    /// LLVM's own tools have an `-inline` and an `-sccp` too.
    const OTHER_TOOLS: [&str; 6] = ["FileCheck", "opt", "llc", "lli", "clang", "grep"];
    let mut is_other_tool = false;
    for word in words(text, command) {
        let starts_command = word.before.is_empty() || word.before.ends_with(['|', '&', ';']);
        if starts_command && !word.text.starts_with('-') {
            is_other_tool = OTHER_TOOLS.contains(&word.text);
        }
        if is_other_tool {
            continue;
        }
        if word.is_anchor() {
            found.push(word.candidate(Kind::Operation, false));
        } else if word.text.starts_with('-') || word.is_listed() {
            found.push(word.candidate(Kind::Pass, false));
        }
    }
}

/// `%[[A:.+]] = pix.blur %{{.*}} : !pix.image`
fn in_pattern(text: &str, pattern: Span, found: &mut Vec<WrittenName>) {
    // In `{pix.hidden = 1}`, it is the name of an attribute.
    let is_name = |word: &Word| word.text.contains('.') && !word.after.starts_with('=');
    for word in all_words(text, pattern).into_iter().filter(is_name) {
        let with_sigil = Span { start: word.span.start - 1, ..word.span };
        let (kind, span) = match text.as_bytes()[with_sigil.start as usize] {
            b'!' => (Kind::Type, with_sigil),
            b'#' => (Kind::Attribute, with_sigil),
            b'@' | b'%' => continue,
            _ => (Kind::Operation, word.span),
        };
        found.push(WrittenName { name: span.of(text).to_owned(), kind, span, is_guess: false });
    }
}

/// `"builtin.module(blur, cse)"`, a piece of that, `"--blur"`, `"pix.blur"`, or IR such as `"%b = pix.blur %a"`.
fn in_string(language: Language, text: &str, string: Span, found: &mut Vec<WrittenName>) {
    let line = line_around(text, string.start);
    let lead = Span { start: line.start, end: string.start }.of(text);
    let mut is_pipeline = lead.contains("apply_registered_pass");
    for word in all_words(text, string) {
        let is_whole = word.span == string;
        if word.is_statement() {
            found.push(word.candidate(Kind::Operation, false));
        } else if word.is_in_braces {
            continue;
        } else if word.is_anchor() {
            is_pipeline = true;
            found.push(word.candidate(Kind::Operation, false));
        } else if is_whole && word.text.contains('.') {
            found.push(word.candidate(Kind::Operation, language != Language::Mlir));
        } else if word.is_listed() || word.text.starts_with('-') {
            found.push(word.candidate(Kind::Pass, !is_pipeline));
        }
    }
}

/// `!pix.image<…>`, `#pix.mode<…>` and `#pix<mode …>`. The line's strings go to `strings`.
fn in_ir(text: &str, line: Span, found: &mut Vec<WrittenName>, strings: &mut Vec<Span>) {
    let mut tokens = Tokens::flat(text, line);
    loop {
        let token = tokens.take();
        let kind = if token.text.starts_with('!') { Kind::Type } else { Kind::Attribute };
        let mut add = |name, span| found.push(WrittenName { name, kind, span, is_guess: false });
        match token.kind {
            Lexeme::End => return,
            // The name of an operation in the generic form is no mere string.
            Lexeme::Text if tokens.peek_byte() != b'(' => strings.push(token.inner()),
            Lexeme::Alias if token.text.contains('.') => add(token.text.to_owned(), token.span),
            Lexeme::Alias => {
                let mut ahead = tokens.clone();
                let opener = ahead.take();
                let mnemonic = ahead.take();
                if opener.text == "<" && mnemonic.kind == Lexeme::Word {
                    add(
                        format!("{}.{}", token.text, mnemonic.text),
                        token.span.join(mnemonic.span),
                    );
                }
            }
            _ => {}
        }
    }
}
