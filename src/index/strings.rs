//! The words at the heads of a C++ file's strings, found without lexing it.

use super::probes::{Probe, each_word_of_any_text, is_between_dots};
use crate::source::spelling;

/// Visits the words in the heads of all strings of a text.
pub fn each_string_head(text: &str, mut visit: impl FnMut(Probe)) {
    for quote in opening_quotes(text) {
        each_word_in_head(text, quote, &mut visit);
    }
}

/// The offsets of the quotes that may start a name. Some closing quotes are among them, which does no harm.
pub fn opening_quotes(text: &str) -> impl Iterator<Item = usize> {
    memchr::memchr_iter(b'"', text.as_bytes()).filter(|quote| {
        // Most closing quotes are like this.
        let is_closing = matches!(text.as_bytes()[quote + 1..], [b',' | b')', ..]);
        !is_closing && !starts_include(&text[..*quote])
    })
}

/// Gives `a` and `b` for the `"a.b(c)"` whose quote is at an offset, and for a raw string of that text.
#[inline]
pub fn each_word_in_head(text: &str, quote: usize, mut visit: impl FnMut(Probe)) {
    let mut rest = visit_head(&text[quote + 1..], &mut visit);
    if text[..quote].ends_with('R') {
        visit_head(rest.strip_prefix('(').unwrap_or(""), &mut visit);
    }
    // An escape, or a line that is continued. An escaped quote has its own turn.
    while let [b'\\', escaped, ..] = rest.as_bytes()
        && *escaped != b'"'
        && let Some(after) = rest.get(2..)
    {
        rest = visit_head(after, &mut visit);
    }
}

/// Whether a string is the path in `#include "utils.h"`, given the text `before` its quote.
#[inline]
fn starts_include(before: &str) -> bool {
    before.ends_with("\n#include ")
}

/// Visits the words of a text's head, each marked by what follows it, and gives the rest.
#[inline]
fn visit_head<'t>(text: &'t str, visit: &mut impl FnMut(Probe)) -> &'t str {
    let text = text.trim_ascii_start();
    let (head, after) = text.split_at(spelling::head(text).len());
    each_word_of_any_text(head.as_bytes(), |start, end| {
        let word = Probe::at(text.as_bytes(), start, end);
        visit(if end == head.len() {
            as_followed(word, after)
        } else if is_between_dots(head.as_bytes(), start, end) {
            word.between_dots()
        } else {
            word.closed()
        });
    });
    after
}

/// The word that ends the head of a string, marked by what comes `after` it.
fn as_followed(word: Probe, after: &str) -> Probe {
    let ends_expression =
        |rest: &[u8]| matches!(rest.trim_ascii_start(), [b',' | b')' | b';' | b'}' | b']', ..]);
    match after.as_bytes() {
        _ if spelling::goes_on_as_sentence(after) => word.in_sentence(),
        [b'"', rest @ ..] if ends_expression(rest) => word.closed(),
        [b' ' | b'(' | b',' | b'[' | b'{', ..] => word.closed(),
        _ => word,
    }
}
