//! Reading one Rust file.

use super::{code, pyo3, registry, symbols};
use crate::model::{Facts, Rules};
use crate::source::spelling;
use crate::syntax::{macro_rules, rust};

/// Whether a macro with this word in its body may give Python or C a name.
fn defines_names(word: &str) -> bool {
    matches!(
        word,
        "pyclass"
            | "pymethods"
            | "pyfunction"
            | "pymodule"
            | "wrap_pyfunction"
            | "add_class"
            | "no_mangle"
    )
}

pub fn read(path: &str, text: &str, rules: &Rules) -> Result<Facts, String> {
    let code = macro_rules::expand(rust::read(text)?, defines_names)?;
    // The module `shapes` is in `shapes.rs` or in `shapes/mod.rs`.
    let scope = path.trim_end_matches(".rs").trim_end_matches("/mod").rsplit('/').next();
    let scope = scope.unwrap_or("");
    let mut facts = code::read(&code, scope);
    symbols::read(&code, &mut facts);
    registry::read(&code, scope, rules, &mut facts);
    Ok(pyo3::read(text, &code, scope, facts))
}

/// Whether the facts of a file with this text may have a name. `rename_all` gives any word another form, and
/// neither `__eq__` nor the `_0` of a tuple is spelled.
pub fn may_name(text: &str, name: &str) -> bool {
    let has = |part: &str| memchr::memmem::find(text.as_bytes(), part.as_bytes()).is_some();
    name.starts_with('_') || spelling::last_word(name).is_none_or(has) || has("rename_all")
}
