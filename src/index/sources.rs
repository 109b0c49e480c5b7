//! The words of a C++ file that can go into a name, as far as the file alone shows.
//!
//! A name that is no identifier of the code comes from the heads of strings, and from what macros
//! are given or hold. Any word in capitals may be a macro. Together that is about a fifth of a
//! file's words, so a pass can afford to keep them.

use super::macros::Scanned;
use super::sketch::{Probe, each_capital_start, each_probe, word_end};
use crate::source::{find_word, is_macro_like, is_word_byte, spelling};
use crate::syntax::cpp::lex;
use std::ops::Range;

/// How often a file's bytes may be passed over in the search for closing parentheses.
const EFFORT: usize = 8;
/// Names in lower case that are each searched for. Past either limit, all words count.
const MOST_CALLEES: usize = 64;

/// Gives `visit` those words. `defines` are the file's own macros, and `callees` are other calls
/// whose arguments are names.
pub fn each_source(
    text: &str,
    defines: &[Scanned],
    callees: &[&str],
    mut visit: impl FnMut(Probe),
) {
    each_string_head(text, &mut visit);
    let bytes = text.as_bytes();
    let mut call_ends = Vec::new();
    each_capital_start(bytes, |start| {
        if start == 0 || !is_word_byte(bytes[start - 1]) {
            let end = word_end(bytes, start);
            if !bytes[start..end].iter().any(u8::is_ascii_lowercase) {
                visit(Probe::at(bytes, start, end));
                call_ends.push(end);
            }
        }
    });
    for define in defines {
        define.words.iter().copied().for_each(&mut visit);
    }
    let own = defines.iter().map(|define| &*define.name).filter(|name| !is_macro_like(name));
    let mut others: Vec<&str> = own.chain(callees.iter().copied()).collect();
    others.sort_unstable();
    others.dedup();
    if others.len() > MOST_CALLEES {
        return each_probe(text, visit);
    }
    for name in others {
        call_ends.extend(find_word(bytes, name).map(|start| start + name.len()));
    }
    call_ends.sort_unstable();

    // A call inside another is passed over, unless that one took it for a comment or a literal: the
    // outer call may itself stand in one, and so be misread.
    let (mut read, mut effort) = (Arguments::default(), 0);
    for start in call_ends {
        if start < read.end && !read.is_unread(start) {
            continue;
        }
        let arguments = Arguments::after(text, start);
        if arguments.end > read.end.max(start) {
            each_probe(&text[read.end.max(start)..arguments.end], &mut visit);
        }
        effort += arguments.passed.max(arguments.end - start);
        if effort > EFFORT * text.len() {
            return each_probe(text, visit);
        }
        if arguments.end > read.end {
            read = arguments;
        }
    }
}

/// Gives `a` and `b` for `"a.b(c)"`, and for a raw string of that text. A closing quote is taken
/// for an opening one too, which does no harm.
pub fn each_string_head<'t>(text: &'t str, mut visit: impl FnMut(Probe)) {
    let mut add = |rest: &'t str| {
        let head = spelling::head(rest);
        each_probe(head, &mut visit);
        &rest.trim_ascii_start()[head.len()..]
    };
    for quote in memchr::memchr_iter(b'"', text.as_bytes()) {
        let mut rest = add(&text[quote + 1..]);
        if text[..quote].ends_with('R') {
            add(rest.strip_prefix('(').unwrap_or(""));
        }
        // An escape, or a line that is continued. An escaped quote has its own turn.
        while let [b'\\', escaped, ..] = rest.as_bytes()
            && *escaped != b'"'
            && let Some(after) = rest.get(2..)
        {
            rest = add(after);
        }
    }
}

/// The lists in parentheses after a name, as in `(a, ")")(b)`.
#[derive(Default)]
struct Arguments {
    end: usize,
    /// The bytes that were looked at.
    passed: usize,
    /// The literals and comments in them that have a parenthesis or a line break.
    unread: Vec<Range<usize>>,
}

impl Arguments {
    fn is_unread(&self, offset: usize) -> bool {
        let number = self.unread.partition_point(|range| range.end <= offset);
        self.unread.get(number).is_some_and(|range| range.contains(&offset))
    }

    /// Literals and comments are left to the lexer.
    fn after(text: &str, start: usize) -> Arguments {
        let bytes = text.as_bytes();
        let (mut at, mut end, mut depth, mut unread) = (start, start, 0, Vec::new());
        loop {
            let is_stop = |byte: &u8| match depth {
                0 => !matches!(byte, b' ' | b'\t'..=b'\r' | b'\\'),
                _ => matches!(byte, b'(' | b')' | b'"' | b'\'' | b'/'),
            };
            let Some(distance) = bytes[at..].iter().position(is_stop) else { break };
            at += distance;
            let next = match bytes[at..] {
                [b'/', b'/' | b'*', ..] => token_at(text, at).map_or(text.len(), |t| t.start),
                [b'(', ..] => {
                    depth += 1;
                    at + 1
                }
                _ if depth == 0 => break,
                [b')', ..] => {
                    depth -= 1;
                    end = at + 1;
                    end
                }
                // The quote in `1'000` starts no literal.
                [quote @ (b'"' | b'\''), ..]
                    if quote == b'"' || !bytes[at - 1].is_ascii_digit() =>
                {
                    let is_raw = quote == b'"' && bytes[at - 1] == b'R';
                    token_at(text, at - usize::from(is_raw)).map_or(text.len(), |token| token.end)
                }
                _ => at + 1,
            };
            if next > at + 1 && memchr::memchr2(b'(', b'\n', &bytes[at..next]).is_some() {
                unread.push(at..next);
            }
            at = next;
        }
        Arguments { end: if depth > 0 { text.len() } else { end }, passed: at - start, unread }
    }
}

/// The first token at or after an offset.
fn token_at(text: &str, offset: usize) -> Option<Range<usize>> {
    let (token, _) = lex(&text[offset..]).next()?;
    Some(offset + token.span.start as usize..offset + token.span.end as usize)
}
