//! Syntax to facts. A dialect reads one file and does no I/O.
//!
//! Most of what the frameworks do is data, in `rules.toml`; [`cpp`] and `python` apply those rules.
//! What data cannot say is code: handles of pybind11 and `TORCH_LIBRARY`, method tables, kernel
//! launches, PyO3's attributes and PyTorch's table of operators.

pub mod cpp;
mod pyo3;
mod python;
mod torch;

use crate::model::{Facts, RuleSet, Rules};
use crate::source::{Language, contains_word, limits};
use crate::syntax::{self, cpp::Headers, mlir};

/// The built-in rules, after a project's own.
pub fn rules(own: impl IntoIterator<Item = RuleSet>) -> Rules {
    let built_in =
        toml::from_str(include_str!("rules.toml")).expect("the built-in rules are well formed");
    Rules::new(own.into_iter().chain([built_in]))
}

/// Whether a Rust file can have facts.
pub fn may_use_pyo3(text: &[u8]) -> bool {
    contains_word(text, "pyo3")
        || ["#[py", "PyModule"]
            .iter()
            .any(|mark| memchr::memmem::find(text, mark.as_bytes()).is_some())
}

/// Whether a class's decorator that no rule knows may wrap one. Following every decorator to its
/// function would make a list of all definitions parse most Python files.
pub fn may_register(decorator: &str) -> bool {
    let name = decorator.split('(').next().unwrap_or(decorator).to_lowercase();
    ["reg", "object", "node", "ffi"].iter().any(|part| name.contains(part))
}

/// Reads one file. `headers` is asked only for C++.
pub fn read(
    path: &str,
    language: Language,
    text: &str,
    rules: &Rules,
    headers: &dyn Headers,
) -> Facts {
    let facts = match language {
        Language::Cpp => cpp::read(path, text, rules, headers),
        Language::Python => python::read(path, text, rules),
        Language::Rust if may_use_pyo3(text.as_bytes()) => pyo3::read(path, text),
        Language::Rust => Ok(Facts::default()),
        Language::Yaml => Ok(torch::read_table(text)),
        Language::TableGen => {
            syntax::tablegen::read(text).map(|records| Facts { records, ..Facts::default() })
        }
        Language::Mlir => mlir::read(text, None)
            .map(|ir| Facts { operations: operation_names(&ir, text), ..Facts::default() }),
    };
    facts.unwrap_or_else(Facts::refused)
}

fn operation_names(ir: &mlir::Ir, text: &str) -> Vec<String> {
    let mut seen = rustc_hash::FxHashSet::default();
    let names = ir.operations.iter().map(|operation| operation.name.of(text));
    names.filter(|name| seen.insert(*name)).map(str::to_owned).collect()
}

/// Whether a string can be a key.
fn is_key(text: &str) -> bool {
    !text.is_empty() && text.len() <= limits::KEY_BYTES && !text.contains('\n')
}
