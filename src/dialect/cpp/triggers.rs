//! The words that introduce a name. The expander and the search both ask here.

use super::{cpython, pybind, torch};
use crate::model::{Key, NameForm, Rules};
use crate::source::{Language, is_macro_like};

/// Whether `word`, before the token `next`, may introduce a name.
#[inline]
pub fn is_trigger(rules: &Rules, word: &str, next: &str) -> bool {
    match next {
        "(" | "<" => {
            rules.named(Language::Cpp, word).next().is_some()
                || pybind::is_trigger(word)
                || torch::is_trigger(word)
                || cpython::is_trigger(word)
        }
        "=" => rules.named(Language::Cpp, word).any(|rule| !rule.assign.is_empty()),
        _ => cpython::is_method_flag(word),
    }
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
