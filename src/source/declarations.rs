//! Where C++ text may declare a name, judged from the bytes around the name.
//!
//! A function is called in many more files than declare it, and reading a file costs a hundred
//! times as much as searching it. The reader keeps only the declarations that pass this test, so
//! the search loses none of them.

use super::is_word_byte;
use super::spelling::follows_keyword;

/// Bytes that are searched for the end of a list of parameters.
const LONGEST_LIST: usize = 4096;

/// The declarations of a name that a question is about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sought {
    #[default]
    Any,
    /// All but aliases.
    Code,
    /// Functions that have a body.
    Body,
    Class,
}

impl Sought {
    /// Whether a search takes the word from `start` to `end` for such a declaration.
    pub fn finds(self, text: &[u8], start: usize, end: usize) -> bool {
        may_declare(text, start, end) && self.may_be_at(text, start, end)
    }

    fn may_be_at(self, text: &[u8], start: usize, end: usize) -> bool {
        let after = text[end..].trim_ascii_start();
        match (self, after) {
            (Sought::Any, _) => true,
            _ if is_in_line_comment(text, start) => false,
            // `operator=` and `operator()` go on with their symbols.
            _ if &text[start..end] == b"operator" => true,
            // `typedef int name;` and `using name = int;`
            (_, [b';', ..]) => false,
            (_, [b'=', ..]) if follows_keyword(text, start, &["using", "namespace"]) => false,
            (Sought::Class, [b'(' | b'=' | b'[', ..]) => false,
            (Sought::Body, [b'=' | b'{' | b'[' | b':', ..]) => false,
            (_, [b'(', ..]) => match after_head(after) {
                // `int (*name(void))(int) {`
                [b')', rest @ ..] if rest.trim_ascii_start().starts_with(b"(") => true,
                [b';' | b',' | b')', ..] => self != Sought::Body,
                rest => !starts_with_operator(rest),
            },
            _ => true,
        }
    }
}

/// Whether `//` stands before an offset on its line, and surely starts a comment.
fn is_in_line_comment(text: &[u8], at: usize) -> bool {
    let near = &text[at.saturating_sub(LONGEST_LIST)..at];
    let Some(newline) = memchr::memrchr(b'\n', near) else { return false };
    let has = |part: &[u8]| memchr::memmem::find(&near[newline..], part).is_some();
    has(b"//") && !has(b"\"") && !has(b"*/")
}

/// What follows the list that `text` starts with, and a method's qualifiers: `;` for `(int n) const override;`.
/// Nothing, if the list's end cannot be told.
fn after_head(text: &[u8]) -> &[u8] {
    let mut depth = 0;
    for at in 0..text.len().min(LONGEST_LIST) {
        match text[at..] {
            [b'(', ..] => depth += 1,
            [b')', ..] if depth > 1 => depth -= 1,
            [b')', ..] => {
                let mut rest = text[at + 1..].trim_ascii_start();
                for word in ["const", "noexcept", "override", "final", "= 0"] {
                    rest = rest.strip_prefix(word.as_bytes()).unwrap_or(rest).trim_ascii_start();
                }
                return rest;
            }
            // A comment, a literal or a directive may hold a parenthesis.
            [b'/', b'/' | b'*', ..] | [b'"' | b'\'' | b'#', ..] => break,
            _ => {}
        }
    }
    &[]
}

/// Whether a text goes on as an expression does, and no declaration: the `+ 1` of `2 * exp(x) + 1`.
fn starts_with_operator(text: &[u8]) -> bool {
    match text {
        [b'-', b'>', ..] | [b'/', b'/' | b'*', ..] => false,
        [first, ..] => b"+-*/<>?|^!%.]".contains(first),
        [] => false,
    }
}

/// What stands before a name and its qualifiers.
enum Before<'t> {
    /// The end of a type, or something that may hide one.
    Type,
    /// The end of another declaration or statement.
    Nothing,
    /// An opening parenthesis, after this word.
    Parenthesis(&'t [u8]),
    Other,
}

fn last_word(text: &[u8]) -> &[u8] {
    &text[text.len() - text.iter().rev().take_while(|byte| is_word_byte(**byte)).count()..]
}

/// The code that ends a text, without blanks and lines of comment. Nothing, where a comment or a
/// directive makes that unsure.
fn code_before(mut text: &[u8]) -> Option<&[u8]> {
    loop {
        let code = text.trim_ascii_end();
        if !text[code.len()..].contains(&b'\n') {
            return Some(code);
        }
        let start = memchr::memrchr(b'\n', code).map_or(0, |at| at + 1);
        let line = code[start..].trim_ascii_start();
        // In a macro's body, a line ends with a backslash.
        if !line.starts_with(b"#")
            && let [spliced @ .., b'\\'] = code
            && !line.contains(&b'/')
        {
            text = spliced;
            continue;
        }
        if !line.starts_with(b"//") {
            let is_plain = !line.starts_with(b"#")
                && !memchr::memchr_iter(b'/', line).any(|at| line[at..].starts_with(b"//"));
            return is_plain.then_some(code);
        }
        text = &code[..start];
    }
}

fn before(mut text: &[u8]) -> Before<'_> {
    loop {
        let Some(code) = code_before(text) else { return Before::Type };
        return match code {
            // `Class::name`
            [outer @ .., b':', b':'] if !last_word(outer).is_empty() => {
                text = &outer[..outer.len() - last_word(outer).len()];
                continue;
            }
            [.., b':', b':'] => Before::Type,
            [] | [.., b';' | b'{' | b'}' | b':'] => Before::Nothing,
            [.., b'-', b'>'] => Before::Other,
            [.., b'>' | b'*' | b'&' | b')' | b']' | b'"' | b'/' | b'\\' | b'~'] => Before::Type,
            [callee @ .., b'('] => Before::Parenthesis(last_word(callee.trim_ascii_end())),
            _ => match last_word(code) {
                b"" | b"return" | b"else" | b"new" | b"throw" | b"case" => Before::Other,
                b"define" | b"namespace" => Before::Other,
                // `tensor->template data<float>()`
                _ if code.ends_with(b".template") || code.ends_with(b"->template") => Before::Other,
                _ => Before::Type,
            },
        };
    }
}

/// Whether a body may follow the list that `text` starts with: `(int n) : size(n) {`.
fn leads_to_body(text: &[u8]) -> bool {
    let text = &text[..text.len().min(LONGEST_LIST)];
    let mut depth = 0;
    for at in memchr::memchr2_iter(b'(', b')', text) {
        depth += if text[at] == b'(' { 1 } else { -1 };
        if depth == 0 {
            let next = text[at + 1..].trim_ascii_start().first();
            return !matches!(next, Some(b';' | b',' | b')' | b'.' | b'}' | b'<'));
        }
    }
    true
}

/// Whether the template arguments that `text` starts with surely end the name of a type that is only used:
/// `<int>& rows`, `<int> rows`, `<int>::iterator`. A specialisation goes on with `(`, `{`, `:` or `final`.
fn ends_used_type(text: &[u8]) -> bool {
    let mut angles = 0;
    let mut parentheses = 0;
    for (at, &byte) in text.iter().enumerate().take(LONGEST_LIST) {
        match byte {
            b'(' => parentheses += 1,
            b')' if parentheses > 0 => parentheses -= 1,
            b'<' => angles += 1,
            b'>' if angles > 1 => angles -= 1,
            b'>' if parentheses == 0 => {
                return match text[at + 1..].trim_ascii_start() {
                    [b'&' | b'*' | b',' | b')' | b'>', ..] | [b':', b':', ..] => true,
                    // A word in capitals may be a macro.
                    rest => {
                        let mut word = rest.iter().take_while(|byte| is_word_byte(**byte));
                        word.any(u8::is_ascii_lowercase) && !rest.starts_with(b"final")
                    }
                };
            }
            b':' | b',' | b'*' | b'&' => {}
            _ if is_word_byte(byte) || byte.is_ascii_whitespace() => {}
            // In an expression, `>` may be an operator.
            _ => return false,
        }
    }
    false
}

/// What a byte says of the word that it follows.
mod next {
    /// As the `(` of `run(`.
    pub const OPENS: u8 = 1;
    /// As the `,` of `REGISTER(run, …)`.
    pub const ENDS_ARGUMENT: u8 = 2;
    pub const SPACE: u8 = 4;
    /// The same bit as [`SPACE`], for the byte after a space: all that starts no word, and the `f`
    /// of `final`.
    pub const AFTER_SPACE: u8 = SPACE << 4;
    /// The same bit as [`ENDS_ARGUMENT`], for the byte before the word.
    pub const STARTS_ARGUMENT: u8 = ENDS_ARGUMENT << 4;

    pub const TABLE: [u8; 256] = {
        let mut table = [0; 256];
        let mut byte = 0;
        while byte < 256 {
            table[byte] = match byte as u8 {
                b'(' => OPENS | AFTER_SPACE | STARTS_ARGUMENT,
                b'\n' | b'\r' | b'\t' | b'\x0c' => OPENS | AFTER_SPACE | STARTS_ARGUMENT,
                b'<' | b'{' | b'[' | b'/' | b'\\' | b'#' | b':' | b'=' => OPENS | AFTER_SPACE,
                b',' | b')' => ENDS_ARGUMENT | AFTER_SPACE,
                b' ' => SPACE | AFTER_SPACE | STARTS_ARGUMENT,
                b'f' => AFTER_SPACE,
                _ => 0,
            };
            byte += 1;
        }
        table
    };
}

/// The first half of [`may_declare`], which looks only at the bytes beside a word and lets `define`
/// and `typedef` pass too. Every word of a tree may be asked, in no order that a processor could predict, so
/// this has no branches.
#[inline(always)]
pub fn is_promising(text: &[u8], start: usize, end: usize) -> bool {
    let byte = |at: usize| text.get(at).copied().unwrap_or(0);
    let class = |at: usize| next::TABLE[usize::from(byte(at))];
    let previous = byte(start.wrapping_sub(1));
    let before = start.wrapping_sub(2);
    let is_later_argument = (previous == b' ') & (byte(before) == b',');
    let argument = class(start.wrapping_sub(1)) & next::STARTS_ARGUMENT;
    let allowed = (argument * u8::from(!is_later_argument)) | (class(end + 1) & next::AFTER_SPACE);
    let is_followed = class(end) & (next::OPENS | allowed >> 4) != 0;
    let is_in_expression = matches!(previous, b'.' | b'<' | b'[' | b'!');
    let is_like = |word: &str| (end - start == word.len()) & (byte(start) == word.as_bytes()[0]);
    (is_followed & !is_in_expression) | is_like("operator") | is_like("define") | is_like("typedef")
}

/// Whether the word from `start` to `end` may be the name in the declaration of a function, a
/// class, a table or an alias.
#[inline]
pub fn may_declare(text: &[u8], start: usize, end: usize) -> bool {
    (is_promising(text, start, end) && is_in_declaration(text, start, end))
        || ends_typedef(text, start, end)
}

/// Whether a word is the name that a `typedef` not far before it declares.
fn ends_typedef(text: &[u8], start: usize, end: usize) -> bool {
    const KEYWORD: &[u8] = b"typedef";
    if !matches!(text.get(end), Some(b';' | b')')) {
        return false;
    }
    let from = start.saturating_sub(LONGEST_LIST);
    let keyword = memchr::memmem::rfind(&text[from..start], KEYWORD);
    keyword.and_then(|at| typedef_name(text, from + at + KEYWORD.len())) == Some((start, end))
}

/// The start and the end of the name in `typedef Box<int> name;`, `typedef enum {…} name;` or
/// `typedef void (*name)(int);`, whose keyword ends at `after`.
pub fn typedef_name(text: &[u8], after: usize) -> Option<(usize, usize)> {
    let rest = &text[after..text.len().min(after + LONGEST_LIST)];
    let mut end = memchr::memchr2(b';', b'{', rest)?;
    if rest[end] == b'{' {
        end += memchr::memchr(b'}', &rest[end..])?;
        end += memchr::memchr(b';', &rest[end..])?;
    } else if let Some(pointer) = memchr::memmem::find(&rest[..end], b"(*") {
        end = pointer + memchr::memchr(b')', &rest[pointer..])?;
    }
    Some((after + end - last_word(&rest[..end]).len(), after + end))
}

/// The second half of [`may_declare`], for a word that [`is_promising`].
pub fn is_in_declaration(text: &[u8], start: usize, end: usize) -> bool {
    let after = text[end..].trim_ascii_start();
    if &text[start..end] == b"operator" {
        return true;
    }
    let is_first_argument = || matches!(text[..start].trim_ascii_end(), [.., b'(']);
    match after {
        [b':', b':', ..] => return false,
        _ if matches!(&text[start..end], b"if" | b"for" | b"while" | b"sizeof") => return false,
        [b'<', ..] if ends_used_type(after) => return false,
        // A division, or a directory in `#include <gpu/cuda/blur.h>`.
        [b'/', next, ..] if !matches!(next, b'/' | b'*') => return false,
        [b'(' | b'<' | b'{' | b'[' | b'/' | b'\\' | b'#' | b':', ..] => {}
        [b'=', value @ ..] if value.trim_ascii_start().starts_with(b"{") => {}
        [b'=', ..] if follows_keyword(text, start, &["using", "namespace"]) => return true,
        [b',' | b')', ..] if is_first_argument() => {}
        _ if after.starts_with(b"final") => {}
        _ => return false,
    }
    match (before(&text[..start]), after) {
        (Before::Type, [b',' | b')', ..]) => false,
        // `void run(`, `struct Box<int>`, `class Box : Base`, `Entry table[] = {`
        (Before::Type, _) => true,
        // A constructor.
        (Before::Nothing, [b'(', ..]) => leads_to_body(after),
        // `FUNCTION(name)(int n)`
        (Before::Parenthesis(_), [b')', rest @ ..]) => {
            matches!(rest.trim_ascii_start(), [b'(' | b'/' | b'\\', ..])
        }
        // `FUNC2(name, overload)(int n)`
        (Before::Parenthesis(callee), [b',', ..]) => {
            registers(callee) || callee.ends_with(b"FUNC2")
        }
        _ => false,
    }
}

/// Whether a macro's name says that it files a function under the name in its first argument, as
/// `REGISTER_BACKEND(blur, CUDA, blur_cuda)` does.
pub fn registers(name: &[u8]) -> bool {
    name.split(|byte| *byte == b'_').any(|word| word == b"REGISTER")
}
