//! The words that introduce a name. The expander and the search both ask here.

use super::{cpython, natives, pybind, torch};
use crate::model::{Key, NameForm, Rules};
use crate::source::spelling::is_seam;
use crate::source::{Language, find_word, is_macro_like};
use crate::syntax::cpp::lex;
use crate::syntax::{Token, TokenKind};

/// Whether `word`, before the token `next`, may introduce a name.
#[inline]
pub fn is_trigger(rules: &Rules, word: &str, next: &str) -> bool {
    match next {
        "(" | "<" => {
            rules.named(Language::Cpp, word).next().is_some()
                || pybind::is_trigger(word)
                || torch::is_trigger(word)
                || cpython::is_trigger(word)
                || natives::is_trigger(word)
                || (next == "<" && is_like_helper(word))
        }
        "=" => {
            word == "tp_base"
                || rules.named(Language::Cpp, word).any(|rule| !rule.assign.is_empty())
        }
        _ => cpython::is_method_flag(word),
    }
}

/// Whether a template is named as binding helpers are by custom, so that a macro around its call is
/// expanded: `#define GRID(T) bind_grid<T>(m, #T)`.
fn is_like_helper(word: &str) -> bool {
    let starts_with = |verb: &&str| {
        word.len() > verb.len()
            && word.as_bytes()[..verb.len()].eq_ignore_ascii_case(verb.as_bytes())
            && is_seam(word, verb.len())
    };
    ["bind", "declare", "define", "export", "expose", "wrap"].iter().any(starts_with)
}

/// Whether a call that is no trigger may be given a registration's function: `.set_body(f)`.
pub fn binds_in_chain(rules: &Rules, word: &str) -> bool {
    rules.conventions.typed.contains_key(word) || matches!(word, "op" | "impl_UNBOXED")
}

/// A file that declares an extension module has one of these words, itself or through a macro.
pub const ENTRY_WORDS: [&str; 7] = [
    "PYBIND11_MODULE",
    "PYBIND11_EMBEDDED_MODULE",
    "NB_MODULE",
    "PyModuleDef",
    "create_extension_module",
    "module",
    "module_",
];

/// Whether a word shows that its file may hand modules or libraries around. Any string of such a
/// file may be a name.
#[inline]
pub fn shows_handles(word: &str) -> bool {
    word == "module_" || torch::is_telling(word) || cpython::is_telling(word)
}

/// Whether a word may be, or be joined to, one by which `BindingLibrary::of` knows a library.
#[inline]
fn may_name_library(word: &str) -> bool {
    matches!(word, "py" | "nb" | "nanobind" | "NB_MODULE")
        || word.starts_with("pybind")
        || word.starts_with("PYBIND11")
}

/// Whether a word, in code, may make the reader follow handles through its file.
#[inline]
pub fn may_show_handles(word: &str) -> bool {
    may_name_library(word) || shows_handles(word)
}

/// Whether a text has such a word outside comments and strings, or includes a header of a library.
pub fn has_sign_of_handles(text: &str) -> bool {
    let mut is_in_include = false;
    lex(text).any(|(token, starts_line)| {
        is_in_include =
            !starts_line && (is_in_include || matches!(token.text, "include" | "import"));
        (token.is_word() && may_show_handles(token.text))
            || (is_in_include && mentions_library(token.text))
    })
}

/// Whether a macro's body has such a word, or hands a name to a visitor: `visit(#field, &Oven::field)`.
pub fn may_bring_handles(body: &[Token]) -> bool {
    let visits = |it: &[Token]| {
        it[3].text == "&"
            && it[2].text == ","
            && (it[0].text == "#" || it[1].kind == TokenKind::Text)
    };
    body.iter().any(|token| token.is_word() && may_show_handles(token.text))
        || body.windows(4).any(visits)
}

/// Whether the name of a binding library is a part of some text, as it is of `"core/pybind_utils.h"`.
pub fn mentions_library(text: &str) -> bool {
    text.contains("pybind") || text.contains("nanobind")
}

/// Whether a text may use pybind11 or nanobind, as `BindingLibrary::of` would find.
fn may_show_library(text: &str) -> bool {
    // `setup.py` is no namespace.
    let has_word =
        |word: &&str| find_word(text.as_bytes(), word).any(|at| !text[..at].ends_with('.'));
    mentions_library(text)
        || ["PYBIND11", "NB_MODULE"].iter().any(|part| text.contains(part))
        || ["py", "nb"].iter().any(has_word)
}

/// Whether a text may put the names of its bindings together, as in `prefix + "Grid"`. Only then does a
/// search ask it for their pieces.
pub fn may_join_names(text: &str) -> bool {
    let bytes = text.as_bytes();
    let has = |part: &str| memchr::memmem::find(bytes, part.as_bytes()).is_some();
    let is_beside_plus = |quote: usize| {
        let before = &bytes[..quote];
        let after = &bytes[quote + 1..];
        let after = after.strip_prefix(b")").or(after.strip_prefix(b"s")).unwrap_or(after);
        after.trim_ascii_start().starts_with(b"+")
            || before
                .strip_suffix(b"std::string(")
                .unwrap_or(before)
                .trim_ascii_end()
                .ends_with(b"+")
    };
    memchr::memchr_iter(b'"', bytes).any(is_beside_plus)
        && (has("py::") || has("nb::") || has("bind"))
        && may_show_library(text)
}

/// The code that ends the text `before` a string, and whether a comment or a directive may hide its last token.
fn code_before(before: &str) -> (&str, bool) {
    let code = before.trim_ascii_end();
    if !before[code.len()..].contains('\n') {
        return (code, false);
    }
    let line = &code[code.rfind('\n').map_or(0, |newline| newline + 1)..];
    (line, line.contains(['/', '#']))
}

/// Whether a string may be a name though no trigger is near, given the text `before` its quote: in
/// `k = "a"`, `k{"a"}`, `k == "a"`, `table["a"]` and `return "a"`, and after a comment or a prefix.
pub fn may_stand_alone(before: &str) -> bool {
    let (code, is_hidden) = code_before(before);
    let line = || &code[code.rfind('\n').map_or(0, |newline| newline + 1)..];
    // `return std::make_pair("a", "b")`
    is_hidden
        || !code.ends_with(['(', ',', '<'])
        || line().trim_ascii_start().starts_with("return std::make_pair(")
}

/// The value of the string whose quote is at an offset, if nothing can be joined to it: `a::b` for `k = "a::b";`.
pub fn whole_string_at(text: &str, quote: usize) -> Option<&str> {
    let (code, is_hidden) = code_before(&text[..quote]);
    if is_hidden || !(code.ends_with(['=', '{', '[', '?', ':']) || code.ends_with(" return")) {
        return None;
    }
    let rest = &text[quote + 1..];
    let (value, after) = rest.split_at(memchr::memchr3(b'"', b'\\', b'\n', rest.as_bytes())?);
    let is_ended =
        after.strip_prefix('"')?.trim_ascii_start().starts_with([',', ')', ';', '}', ']', ':']);
    is_ended.then_some(value)
}

/// Whether a call takes a macro's name for a key, so that its arguments count and are not expanded.
pub fn quotes_macro(word: &str) -> bool {
    matches!(word, "PyModule_AddIntMacro" | "PyModule_AddStringMacro")
}

/// The triggers that take a bare word for a name, as `REGISTER_OP(relu)` does, and yet are not
/// spelled as macros.
pub fn identifier_callees(rules: &Rules) -> Vec<&str> {
    let ruled = rules.calls.iter().filter(|rule| rule.name == NameForm::Identifier);
    let names = ruled.flat_map(|rule| rule.names()).map(|name| Key::last_name(name));
    names.filter(|name| !is_macro_like(name)).collect()
}
