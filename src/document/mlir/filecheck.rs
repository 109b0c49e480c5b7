//! FileCheck's lines in a test, and their variables: `%[[SUM:.+]]` binds one, and `%[[SUM]]` uses it.

use crate::source::{Span, word_around};
use memchr::memmem;

/// A line such as `// CHECK-NEXT: pix.blur`.
struct Directive<'t> {
    /// The `CHECK`, which says to which run it belongs.
    prefix: &'t str,
    pattern: Span,
}

pub fn line_around(text: &str, offset: u32) -> Span {
    let (before, after) = text.as_bytes().split_at((offset as usize).min(text.len()));
    let start = memchr::memrchr(b'\n', before).map_or(0, |end| end + 1);
    Span::new(start, before.len() + memchr::memchr(b'\n', after).unwrap_or(after.len()))
}

fn directive_in(text: &str, line: Span) -> Option<Directive<'_>> {
    const SUFFIXES: [&str; 7] = ["-NEXT", "-SAME", "-DAG", "-NOT", "-LABEL", "-EMPTY", "-COUNT-"];
    let comment = line.of(text).trim_start();
    let (name, pattern) =
        comment.strip_prefix("//").or(comment.strip_prefix('#'))?.trim_start().split_once(':')?;
    let is_prefix = name.bytes().all(|it| matches!(it, b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'_'));
    let end = SUFFIXES.iter().find_map(|suffix| name.find(suffix));
    // `// TODO: …` is a comment, unless the test has made that a prefix.
    let is_announced = || text.lines().any(|it| it.contains("check-prefix") && it.contains(name));
    let is_directive = is_prefix
        && !name.is_empty()
        && (end.is_some() || name.starts_with("CHECK") || is_announced());
    let pattern = Span { start: line.end - pattern.len() as u32, end: line.end };
    is_directive.then(|| Directive { prefix: &name[..end.unwrap_or(name.len())], pattern })
}

/// What a line says that a tool must print: FileCheck's pattern, or the message in
/// `// expected-error {{'pix.blur' op needs a radius}}`.
pub fn pattern_in(text: &str, line: Span) -> Option<Span> {
    if let Some(directive) = directive_in(text, line) {
        return Some(directive.pattern);
    }
    let (_, expected) = line.of(text).split_once("// expected-")?;
    let (_, message) = expected.split_once("{{")?;
    Some(Span { start: line.end - message.len() as u32, end: line.end })
}

pub fn is_in_pattern(text: &str, offset: u32) -> bool {
    pattern_in(text, line_around(text, offset)).is_some_and(|pattern| pattern.contains(offset))
}

/// A variable's name where it stands.
#[derive(Clone, Copy)]
struct Mention<'t> {
    span: Span,
    prefix: &'t str,
    binds: bool,
}

fn mention_at(text: &str, offset: usize) -> Option<Mention<'_>> {
    let span = word_around(text.as_bytes(), offset);
    let before = &text[..span.start as usize];
    let after = &text[span.end as usize..];
    let is_opened = before.trim_end_matches(['$', '#']).ends_with("[[");
    if span.width() == 0 || !is_opened || !(after.starts_with("]]") || after.starts_with(':')) {
        return None;
    }
    let Directive { prefix, .. } = directive_in(text, line_around(text, span.start))?;
    Some(Mention { span, prefix, binds: after.starts_with(':') })
}

pub struct Variable {
    pub at_cursor: Span,
    pub binding: Span,
    pub uses: Vec<Span>,
}

/// The variable under a cursor. A use means the latest binding before it, under its own prefix if there is one.
pub fn variable_at(text: &str, offset: u32) -> Option<Variable> {
    let own = mention_at(text, offset as usize)?;
    let name = own.span.of(text);
    let found = memmem::find_iter(text.as_bytes(), name).filter_map(|at| mention_at(text, at));
    let all: Vec<Mention> = found.filter(|it| it.span.of(text) == name).collect();
    let binding_of = |used: &Mention| {
        let mut earlier =
            all.iter().rev().filter(|it| it.binds && it.span.start <= used.span.start);
        earlier
            .clone()
            .find(|it| it.prefix == used.prefix)
            .or_else(|| earlier.next())
            .map(|it| it.span)
    };
    let binding = binding_of(&own)?;
    let uses = all.iter().filter(|it| !it.binds && binding_of(it) == Some(binding));
    Some(Variable { at_cursor: own.span, binding, uses: uses.map(|it| it.span).collect() })
}
