//! What the text of a name has to do with the text of a file.
//!
//! The readers and the search both take these few notions from here, and so cannot disagree on
//! them. None of them parses a language.

use super::{is_word_byte, word_around, words};

/// Whether a byte can stand in the head of a string.
fn is_head_byte(byte: u8) -> bool {
    is_word_byte(byte) || !(byte.is_ascii_whitespace() || b"\"'\\(){}[],%".contains(&byte))
}

/// The start of a string, where a name would be: `ns::op.out` in `" ns::op.out(Tensor x)"`.
pub fn head(text: &str) -> &str {
    let text = text.trim_ascii_start();
    &text[..text.bytes().take_while(|byte| is_head_byte(*byte)).count()]
}

/// Whether what follows the head of a string is a blank and a word.
pub fn goes_on_as_sentence(after: &str) -> bool {
    matches!(after.as_bytes(), [b' ', next, ..] if is_word_byte(*next))
}

/// The word by which a name is searched for: `Span` in `ir.Span`.
pub fn last_word(name: &str) -> Option<&str> {
    words(head(name)).next_back()
}

/// Whether the word at `at` may lie in the head of a string literal, or of the part of one that
/// follows a placeholder. It is true for each `b` in `"a.b"`, `f"{a}b"`, `"%s.b"` and `R"x( b)x"`.
///
/// An opening quote is not told from a closing one, so it may say yes in error. It says no to a word in a sentence.
pub fn may_lead_string(text: &[u8], at: usize) -> bool {
    /// The longest delimiter of a raw string in C++.
    const DELIMITER: usize = 16;
    if is_prose(text, at) {
        return false;
    }
    let in_head = text[..at].iter().rev().take_while(|byte| is_head_byte(**byte)).count();
    match text[..at - in_head].trim_ascii_end() {
        [.., b'"' | b'\'' | b'}' | b'%'] => true,
        // An escape, such as `\n`, or a line that is continued.
        [.., b'\\'] | [.., b'\\', _] => true,
        [opener @ .., b'('] => {
            let delimiter = opener.iter().rev().take(DELIMITER).take_while(|b| is_head_byte(**b));
            opener[..opener.len() - delimiter.count()].ends_with(b"R\"")
        }
        _ => false,
    }
}

/// Whether the word at `at` stands in a sentence of Python, and so starts no name: the `Get` of `"""Get the size."""`,
/// and the `and` of `f"{a} and {b}"`. So does that of `x == "a" and y`, which only seems to follow an opening quote.
pub fn is_prose(text: &[u8], at: usize) -> bool {
    let [b' ', next, ..] = text[word_around(text, at).end as usize..] else { return false };
    match text[..at] {
        [.., b'"', b'"', b'"'] => is_word_byte(next),
        // `" blur (Tensor x)"` is a schema.
        [.., last] => last.is_ascii_whitespace() && next != b'(',
        [] => false,
    }
}

/// Whether the word at `at` directly follows one of `keywords`, as `f` does in `def  f`.
pub fn follows_keyword(text: &[u8], at: usize, keywords: &[&str]) -> bool {
    let blanks = text[..at].iter().rev().take_while(|b| b.is_ascii_whitespace() || **b == b'\\');
    let before = &text[..at - blanks.count()];
    keywords.iter().any(|keyword| before.ends_with(keyword.as_bytes()))
}

/// Whether a word of Python stands as in `name(`, and is not being defined.
pub fn is_called(text: &[u8], start: usize, end: usize) -> bool {
    text.get(end) == Some(&b'(') && !text[..start].ends_with(b"def ")
}

/// Whether the word at `at` is written as a Python attribute that gets a value: after a dot or
/// first on its line, and before `=` or `:`.
pub fn is_given_value(text: &[u8], at: usize) -> bool {
    let is_blank = |byte: &&u8| matches!(byte, b' ' | b'\t');
    let before = text[..at].iter().rev().find(|byte| !is_blank(byte));
    let mut after = text[at..].iter().skip_while(|byte| is_word_byte(**byte)).skip_while(is_blank);
    matches!(before, Some(b'.' | b'\n' | b'\r'))
        && matches!(after.next(), Some(b'=' | b':'))
        && after.next() != Some(&b'=')
}

/// Whether a text is words with dots or double colons between them.
pub fn is_name(text: &str) -> bool {
    let is_word = |part: &str| !part.is_empty() && part.bytes().all(is_word_byte);
    text.split("::").flat_map(|part| part.split('.')).all(is_word)
}

/// Whether a name is unlikely to be chosen twice: it has several words, as `get_scene` and
/// `GetScene` have, and is not short.
pub fn is_distinctive(name: &str) -> bool {
    let name = name.trim_matches('_');
    let starts_word = |at: &usize| {
        let bytes = name.as_bytes();
        let at = *at;
        bytes[at].is_ascii_alphabetic() && is_seam(name, at)
    };
    name.len() >= 7 && (1..name.len()).any(|at| starts_word(&at))
}

/// Whether a word divides at `at` to the eye: beside an underscore, between letters and digits, or
/// before a capital. `max_Pool2d` divides into `max`, `_`, `Pool`, `2` and `d`.
pub fn is_seam(word: &str, at: usize) -> bool {
    let bytes = word.as_bytes();
    if at == 0 || at >= bytes.len() {
        return true;
    }
    let left = bytes[at - 1];
    let right = bytes[at];
    let class = |byte: u8| (is_word_byte(byte), byte == b'_', byte.is_ascii_digit());
    class(left) != class(right)
        || left == b'_'
        || (right.is_ascii_uppercase() && !left.is_ascii_uppercase())
}

/// Whether `length` bytes can be cut into pieces that `has` accepts, each by its start and end.
pub fn is_covered(length: usize, mut has: impl FnMut(usize, usize) -> bool) -> bool {
    if has(0, length) {
        return true;
    }
    // Most attempts fail at the first piece, and so never allocate.
    let mut reached: Vec<usize> = (1..length).filter(|&end| has(0, end)).collect();
    let mut next = 0;
    while let Some(&start) = reached.get(next) {
        if has(start, length) {
            return true;
        }
        for end in start + 1..length {
            if !reached.contains(&end) && has(start, end) {
                reached.push(end);
            }
        }
        next += 1;
    }
    false
}

/// A name as TensorFlow's generator gives it to Python: `conv2d_backprop` for `Conv2DBackprop`, and
/// `addons_blur` for `Addons>Blur`.
pub fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for (at, letter) in name.char_indices() {
        let before = &name[..at];
        let after = &name[at + letter.len_utf8()..];
        let starts_word = letter.is_uppercase()
            && before.ends_with(char::is_alphanumeric)
            && (before.ends_with(char::is_lowercase) || after.starts_with(char::is_lowercase));
        if starts_word {
            snake.push('_');
        }
        snake.push(if letter == '>' { '_' } else { letter.to_ascii_lowercase() });
    }
    snake
}

/// What marks a kernel in source text that a Python string holds.
pub const KERNEL_MARK: &str = "__global__";
/// Bytes from that mark to the kernel's name.
pub const KERNEL_HEAD: usize = 256;

/// Whether the word at `at` may be a decorator: it is on the line of one, is called, or is imported under
/// another name.
pub fn may_decorate(text: &[u8], at: usize) -> bool {
    let line = memchr::memrchr2(b'\n', b'\r', &text[..at]).map_or(0, |end| end + 1);
    let after = text[word_around(text, at).end as usize..].trim_ascii_start();
    text[line..at].trim_ascii_start().starts_with(b"@")
        || after.starts_with(b"(")
        || after.starts_with(b"as ")
}

/// Whether the word at `at` is that mark, or stands soon after it.
pub fn may_name_kernel(text: &[u8], at: usize) -> bool {
    let near = &text[at.saturating_sub(KERNEL_HEAD)..text.len().min(at + KERNEL_MARK.len())];
    memchr::memmem::find(near, KERNEL_MARK.as_bytes()).is_some()
}

/// Whether a name is another with a slip of the hand: `silu_and_mull` for `silu_and_mul`. Names that
/// differ in a number or in a `_` at one end, as `gemm_fp4` and `add_` do, are made so on purpose. So
/// are those that differ in their capitals.
pub fn is_misspelling(written: &str, meant: &str) -> bool {
    let most = match written.len() {
        0..5 => return false,
        5..16 => 1,
        _ => 2,
    };
    let letters = |name: &str| name.trim_matches('_').replace(|it: char| it.is_ascii_digit(), "");
    written.len().abs_diff(meant.len()) <= most
        && strsim::osa_distance(written, meant) <= most
        && !letters(written).eq_ignore_ascii_case(&letters(meant))
}

/// Whether `target` names the module `dotted`, whose outer packages it may leave out: `_C` for `kiln._C`.
pub fn names_module(dotted: &str, target: &str) -> bool {
    dotted.strip_suffix(target).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

/// A type without what does not tell it from others: `complex<float>` for `const std::complex< float >`.
pub fn plain_type(text: &str) -> String {
    let mut plain = String::new();
    for piece in text.split_inclusive(|it: char| it != '_' && it != ':' && !it.is_alphanumeric()) {
        let piece = piece.rsplit("::").next().unwrap_or(piece).trim();
        if !matches!(piece, "const" | "typename" | "struct") {
            plain.push_str(piece);
        }
    }
    plain
}

/// `text` with each of some whole `words` replaced by the text of the same number.
pub fn with_words_replaced(
    text: &str,
    words: &[impl AsRef<str>],
    by: &[impl AsRef<str>],
) -> String {
    let is_outside = |it: char| it != '_' && it != '$' && !it.is_alphanumeric();
    let mut made = String::new();
    for piece in text.split_inclusive(is_outside) {
        let word = piece.trim_end_matches(is_outside);
        let replacement = words.iter().zip(by).find(|(it, _)| it.as_ref() == word);
        made.push_str(replacement.map_or(word, |(_, by)| by.as_ref()));
        made.push_str(&piece[word.len()..]);
    }
    made
}

/// Whether a function is named as one that finds a kernel by its name: `newFunctionWithName`,
/// `get_kernel`, `loadPipeline`.
pub fn asks_by_name(word: &str) -> bool {
    if word.starts_with("newFunction") {
        return true;
    }
    if !word.contains("ernel") && !word.contains("ipeline") {
        return false;
    }
    let snake = snake_case(word);
    let has = |words: &[&str]| snake.split('_').any(|it| words.contains(&it));
    has(&["get", "load", "find", "compile"])
        && has(&["kernel", "pipeline"])
        && !has(&["size", "name", "sizes", "count"])
}
