//! The parameters that Python passes to a Rust function.

use super::reader::Reader;
use crate::source::is_word_byte;
use crate::syntax::Code;
use crate::syntax::python::Stated;
use crate::syntax::rust::Item;
use std::ops::Range;

/// An entry of `signature = (a, /, b = true, *rest, c: "int" = 1, **options)`.
fn entry(code: &Code, range: Range<usize>) -> Stated {
    let find = |text: &str| code.level(range.clone()).find(|at| code.is(*at, text));
    let default = find("=").map(|equals| match code.render(equals + 1..range.end).as_str() {
        "true" => "True".to_owned(),
        "false" => "False".to_owned(),
        other => other.to_owned(),
    });
    let name = range.start..find(":").or(find("=")).unwrap_or(range.end);
    Stated {
        name: code.slice(name).iter().map(|token| token.text).collect(),
        stated_type: find(":").and_then(|colon| code.string(colon + 1..colon + 2)),
        default,
    }
}

impl Reader<'_> {
    /// Those of `signature = (…)`, or else the function's own. The first `receivers` of those are
    /// the instance, class or module, and PyO3 also fills in each `Python<'_>`.
    pub(super) fn parameters(
        &self,
        item: &Item,
        attribute: &'static str,
        receivers: usize,
    ) -> Option<Vec<Stated>> {
        let code = self.code;
        if let Some(option) = self.option(item, attribute, "signature") {
            let entries: Vec<Stated> =
                code.arguments(option + 2).into_iter().map(|range| entry(code, range)).collect();
            let is_understood = |it: &Stated| {
                it.name == "/" || it.name.trim_start_matches('*').bytes().all(is_word_byte)
            };
            return entries.iter().all(is_understood).then_some(entries);
        }
        // Older versions give defaults in `#[args(b = "1")]` or in `#[pyfunction(b = "1")]`.
        let written = code.arguments(code.after_angles(item.keyword + 2));
        let mut parameters = Vec::new();
        for range in written.into_iter().skip(receivers) {
            let colon = code.level(range.clone()).find(|at| code.is(*at, ":"))?;
            let name = code.before(colon, 1);
            if self.has(item, "args")
                || (name != "name" && self.option(item, attribute, name).is_some())
            {
                return None;
            }
            // `#[pyo3(from_py_with = f)]` only converts an argument. Any other attribute, such as
            // `#[cfg(…)]`, may take the parameter away.
            let has = |word: &str| code.has(range.start..colon, word);
            if has("cancel_handle") {
                continue;
            }
            if has("#") && (has("cfg") || !(has("from_py_with") || has("allow"))) {
                return None;
            }
            if !code.path_end(colon + 1).is_some_and(|last| code.is(last, "Python")) {
                let is_option =
                    code.path_end(colon + 1).is_some_and(|last| code.is(last, "Option"));
                let default = is_option.then(|| "None".to_owned());
                parameters.push(Stated { name: name.to_owned(), stated_type: None, default });
            }
        }
        // Before version 0.24, the last parameters may be left out if they are options.
        let required = parameters.iter().rposition(|it| it.default.is_none()).unwrap_or(0);
        parameters[..required].iter_mut().for_each(|it| it.default = None);
        Some(parameters)
    }
}
