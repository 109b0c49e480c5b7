//! Where C++ text may declare a name, judged from the bytes around the name.
//!
//! A function is called in many more files than declare it, and reading a file costs a hundred
//! times as much as searching it. The reader keeps only the declarations that pass this test, so
//! the search loses none of them.

use super::is_word_byte;

/// Bytes that are searched for the end of a list of parameters.
const LONGEST_LIST: usize = 4096;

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
                b"" | b"return" | b"else" | b"new" | b"throw" | b"case" | b"define" => {
                    Before::Other
                }
                _ => Before::Type,
            },
        };
    }
}

/// Whether a body may follow the list that `text` starts with: `(int n) : size(n) {`.
fn leads_to_body(text: &[u8]) -> bool {
    let (text, mut depth) = (&text[..text.len().min(LONGEST_LIST)], 0);
    for at in memchr::memchr2_iter(b'(', b')', text) {
        depth += if text[at] == b'(' { 1 } else { -1 };
        if depth == 0 {
            let next = text[at + 1..].trim_ascii_start().first();
            return !matches!(next, Some(b';' | b',' | b')' | b'.' | b'}' | b'<'));
        }
    }
    true
}

/// Whether the word from `start` to `end` may be the name in the declaration of a function, a
/// class or a table.
#[inline]
pub fn may_declare(text: &[u8], start: usize, end: usize) -> bool {
    // Every word of a tree may be asked, and most are ruled out by the bytes beside them.
    let previous = text.get(start.wrapping_sub(1));
    let is_ruled_out = match text[end..] {
        _ if end - start == "operator".len() && text[start] == b'o' => false,
        _ if matches!(previous, Some(b'.' | b'<' | b'[' | b'!')) => true,
        [b';' | b'.' | b'>' | b']' | b'-' | b'*' | b'&' | b'+', ..] => true,
        [b',' | b')', ..] => previous == Some(&b' ') && text[..start].ends_with(b", "),
        [b' ', next, ..] => is_word_byte(next) && next != b'f',
        _ => false,
    };
    !is_ruled_out && is_in_declaration(text, start, end)
}

fn is_in_declaration(text: &[u8], start: usize, end: usize) -> bool {
    let after = text[end..].trim_ascii_start();
    if &text[start..end] == b"operator" {
        return true;
    }
    let is_first_argument = || matches!(text[..start].trim_ascii_end(), [.., b'(']);
    match after {
        [b':', b':', ..] => return false,
        [b'(' | b'<' | b'{' | b'[' | b'/' | b'\\' | b'#' | b':', ..] => {}
        [b'=', value @ ..] if value.trim_ascii_start().starts_with(b"{") => {}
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
        (Before::Parenthesis(callee), [b',', ..]) => registers(callee),
        _ => false,
    }
}

/// Whether a macro's name says that it files a function under the name in its first argument, as
/// `REGISTER_BACKEND(blur, CUDA, blur_cuda)` does.
pub fn registers(name: &[u8]) -> bool {
    name.split(|byte| *byte == b'_').any(|word| word == b"REGISTER")
}
