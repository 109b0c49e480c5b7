//! The words that introduce a name. The expander and the search both ask here.

use super::{cpython, pybind, torch};
use crate::model::{NameForm, Rules};
use crate::source::Language;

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

/// Whether a trigger's name is a bare word, and so in no string: `NNVM_REGISTER_OP(relu)`.
pub fn takes_identifier(rules: &Rules, word: &str) -> bool {
    rules.named(Language::Cpp, word).any(|rule| rule.name == NameForm::Identifier)
}

/// The words that give a fact this name without spelling it, as `py::init` gives `__init__`.
pub fn implying_words(name: &str) -> impl Iterator<Item = &'static str> {
    let implied = pybind::IMPLIED_NAMES.iter().filter(move |(_, implied)| *implied == name);
    implied.map(|(word, _)| *word)
}
