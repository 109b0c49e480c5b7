//! Where a C++ statement starts, told from the bytes before a word, without lexing the file.

/// Comment lines that are passed over on the way back.
const MOST_COMMENT_LINES: usize = 32;
/// How far back the start of a line, or of a statement, is looked for.
const REACH: usize = 1024;

/// The start of the line that `at` is on, if that is near and continues no other line.
fn line_start(text: &[u8], at: usize) -> Option<usize> {
    let from = at.saturating_sub(REACH);
    let Some(newline) = memchr::memrchr(b'\n', &text[from..at]).map(|found| from + found) else {
        return (from == 0).then_some(0);
    };
    let mut before = text[..newline].iter().rev();
    let last = before.find(|byte| !matches!(byte, b' ' | b'\t' | b'\r'));
    (last != Some(&b'\\')).then_some(newline + 1)
}

/// Whether a line may have a comment or a directive, and so is not all code.
fn may_hold_other(line: &[u8]) -> bool {
    memchr::memchr2(b'/', b'#', line).is_some()
}

/// Whether the token before `at` is surely a `;`, a `{` or a `}`, outside any directive. It is for
/// each `B` in `a(); B(x)` and in `{ ⏎ // why ⏎ B(x)`, and not in `f( // a; ⏎ B(x))`.
pub fn starts_statement(text: &[u8], at: usize) -> bool {
    let mut end = at;
    for _ in 0..MOST_COMMENT_LINES {
        let Some(start) = line_start(text, end) else { return false };
        match text[start..end].trim_ascii() {
            // A comment that holds `*/` may end one that started further up.
            [b'/', b'/', rest @ ..] if end < at && !rest.contains(&b'*') => {}
            [] => {}
            line @ [.., last] => {
                return matches!(last, b';' | b'{' | b'}') && !may_hold_other(line);
            }
        }
        let Some(before) = start.checked_sub(1) else { return false };
        end = before;
    }
    false
}

/// At least the part of a statement that stands before `at`. Nothing, if its start is not near.
pub fn statement_before(text: &[u8], at: usize) -> Option<&[u8]> {
    let from = at.saturating_sub(REACH);
    let mut ends = memchr::memrchr3_iter(b';', b'{', b'}', &text[from..at]).map(|end| from + end);
    let ends_line = |end: &usize| matches!(text[end + 1], b'\r' | b'\n');
    match ends.find(|end| ends_line(end) && starts_statement(text, end + 1)) {
        Some(end) => Some(&text[end..at]),
        None => (from == 0).then_some(&text[..at]),
    }
}
