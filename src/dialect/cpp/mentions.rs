//! Names that are not called, and may yet be those of functions.

use crate::source::spelling::{is_distinctive, is_name};
use crate::source::{is_macro_like, is_word_byte};
use crate::syntax::Code;
use crate::syntax::cpp::is_keyword;
use std::ops::Range;

/// Whether the name that ends at `last` is used as a table: `table[n]`, `table.find(key)`, `table.insert(entry)`.
pub fn is_looked_into(code: &Code, last: usize) -> bool {
    let after = code.after_angles(last + 1);
    let is_of_table = matches!(code.text(after + 1), "at" | "find" | "insert" | "emplace");
    code.is(after, "[") || (code.is(after, ".") && is_of_table)
}

/// Whether the name that ends at `last` stands as a value: `auto k = f<8>;`, `g(&f, x)`,
/// `{"f", f}`, `big ? f : g` or `table[n]`. A macro may also stand as a statement.
pub fn is_mention(code: &Code, last: usize) -> bool {
    let word = code.text(last);
    let after = code.after_angles(last + 1);
    let next = code.text(after);
    let is_looked_into = is_looked_into(code, last);
    let ends_value = matches!(next, ";" | "," | ")" | "}" | ":" | ">");
    let is_macro = is_macro_like(word);
    if !(ends_value || is_looked_into || is_macro) || matches!(next, "(" | "::") || is_keyword(word)
    {
        return false;
    }
    let start = code.path_start(last);
    if code.is(start, "std") {
        return false;
    }
    let before = code.before(start, 1 + usize::from(code.before(start, 1) == "::"));
    match before {
        "." | "->" => false,
        ";" | "}" => is_macro || is_looked_into,
        // In `vector<Tensor>` it is a type, and in `run<f<8>>` it may be a function.
        "<" => after > last + 1,
        "," if next == ">" => after > last + 1,
        "=" | "(" | "," | "{" | "?" | ":" | ")" | "&" | "*" | "return" | "else" => true,
        _ => false,
    }
}

/// The names in a string that have template arguments, as bytes of its token: `a::blur` in
/// `"a::blur<{}>"`, and `blur_rows` in `"auto f = &blur_rows<8>;"`.
pub fn templates_in_string(token: &str) -> impl Iterator<Item = Range<usize>> {
    token.match_indices('<').filter_map(|(end, _)| {
        let is_in_name = |byte: &u8| is_word_byte(*byte) || *byte == b':';
        let start = end - token[..end].bytes().rev().take_while(is_in_name).count();
        let name = &token[start..end];
        let is_telling =
            (name.contains("::") && !name.starts_with("std::")) || is_distinctive(name);
        let is_alone = token[..start].ends_with(['"', '&']);
        (is_alone && is_name(name) && is_telling).then_some(start..end)
    })
}

/// The string in a call that finds a function by its name.
pub fn name_in_string(code: &Code, callee: usize) -> Option<usize> {
    let argument = match code.text(callee) {
        "cuModuleGetFunction"
        | "hipModuleGetFunction"
        | "cuLibraryGetKernel"
        | "cudaLibraryGetKernel"
        | "hipLibraryGetKernel" => 2,
        "dlsym" | "GetProcAddress" => 1,
        _ => return None,
    };
    let range = code.arguments(callee + 1).into_iter().nth(argument)?;
    (range.len() == 1 && code.string(range.clone()).is_some()).then_some(range.start)
}
