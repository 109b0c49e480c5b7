//! The forms in which code reaches a function that it does not name.

use super::arguments::callable;
use super::reader::Reader;
use crate::source::{is_macro_like, is_word_byte};
use crate::syntax::cpp::is_keyword;
use crate::syntax::{Code, TokenKind};
use std::ops::Range;

/// Tokens from a string to the kernel that it names an instance of.
const LONGEST_INSTANCE: usize = 24;

/// Whether a table is named as one of functions is: `FWD_FUNCS`, `kernel_registry`.
pub fn may_be_registry(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ["func", "regist", "launchers", "kernels", "dispatch", "handlers", "kernel_map", "kernel_table"]
        .iter()
        .any(|word| name.contains(word))
}

/// The arguments of `static Registrar<float> entry("blur", blur);` or of
/// `static bool done = register_kernel("blur", blur);`, where the class or the function is at `at`.
pub fn registered_at(code: &Code, at: usize) -> Option<Vec<Range<usize>>> {
    let word = code.word(at).filter(|word| word.contains("egist") && !is_macro_like(word))?;
    let after = code.after_angles(at + 1);
    let is_result = code.before(code.path_start(at), 1) == "=";
    let is_variable = code.word(after).is_some() && word.starts_with(char::is_uppercase);
    let open = after + usize::from(is_variable);
    let is_call = matches!(code.text(open), "(" | "{") && code.is(code.next(open), ";");
    let is_declaration = matches!(code.before(at, 1), "class" | "struct");
    if !is_call || is_declaration || !(is_result || is_variable) {
        return None;
    }
    let functions = code.arguments(open).into_iter().filter_map(|it| callable(code, it));
    let names = functions.filter(|last| code.word(*last).is_some());
    Some(names.map(|last| code.path_start(last)..last + 1).collect())
}

/// The class in `make_shared<Blur>(x)`, where that function is at `at`.
pub fn constructed_at(code: &Code, at: usize) -> Option<usize> {
    let is_maker = matches!(code.text(at), "make_shared" | "make_unique") && code.is(at + 1, "<");
    code.path_end(at + 2)
        .filter(|class| is_maker && code.text(*class).starts_with(char::is_uppercase))
}

/// Whether the local variable at `at` is called as a statement, and holds what is known only at run time.
/// So it is with `auto run = find(name); run(x);`, and not with a lambda or a parameter.
pub fn is_indirect_call(reader: &Reader, at: usize) -> bool {
    let code = reader.code;
    let is_statement = matches!(code.before(at, 1), ";" | "{" | "}" | ")" | "else" | "return");
    if !is_statement || !code.is(code.next(at + 1), ";") {
        return false;
    }
    let Some(value) = reader.initialiser(at) else { return false };
    let is_looked_up =
        code.level(value.clone()).any(|at| matches!(code.text(at), "(" | "[" | "->" | "."));
    is_looked_up && !code.is(value.start, "[")
}

/// The bytes of a string's token that may be a piece of a kernel's name: `blur_` in `"blur_%s"`.
pub fn name_piece(token: &str) -> Option<Range<usize>> {
    let inside = token.strip_prefix('"')?;
    let length = inside.bytes().take_while(|byte| is_word_byte(*byte)).count();
    (length > 0 && inside[length..].starts_with(['"', '%', '{'])).then_some(1..1 + length)
}

/// In Metal, the kernel that the string at `at` starts a name for: `blur` in
/// `[[host_name("blur_" #type)]] kernel void blur<T>(…)` and in `INSTANTIATE("blur_" #type, blur, T)`.
pub fn instance_named_at(code: &Code, at: usize) -> Option<usize> {
    if code.before(at, 1) != "(" || !code.is_kind(at, TokenKind::Text) {
        return None;
    }
    if code.before(at, 2) != "host_name" {
        let second = code.arguments(at - 1).into_iter().nth(1)?;
        return code.word(second.start).map(|_| second.start);
    }
    let is_name = |at: &usize| {
        code.word(*at).is_some_and(|word| !is_keyword(word))
            && matches!(code.text(at + 1), "<" | "(")
            && code.before(*at, 1) != "["
    };
    (code.next(at - 1)..code.end()).take(LONGEST_INSTANCE).find(is_name)
}
