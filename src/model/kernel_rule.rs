//! The rules for kernels that are written in Python: what marks one, and what launches it.

use super::rule::{Strings, custom, ends_with_names};
use super::{Key, NameId};
use crate::source::Span;
use crate::source::spelling::is_name;
use bincode::{Decode, Encode};
use serde::Deserialize;

/// A `[[kernel]]` table. Calling a kernel launches it, and so does calling `kernel[grid]`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KernelRule {
    #[serde(default = "custom")]
    pub dialect: String,
    /// A word that the file has to have, where other libraries have decorators of the same names.
    pub package: Option<String>,
    /// The decorators of kernels.
    #[serde(default)]
    pub decorator: Strings,
    /// Those decorators mark device functions too, and only its users show which a function is.
    #[serde(default)]
    pub shared: bool,
    /// They mark a function only if it has a `with` statement that calls this name.
    pub with: Option<String>,
    /// The decorators of device functions.
    #[serde(default)]
    pub device: Strings,
    /// Calls that run a function or an object among their arguments, now or when their result is called.
    #[serde(default)]
    pub launch: Strings,
    /// Calls whose result is launched just as their first argument is.
    #[serde(default)]
    pub wrapper: Strings,
    /// Keywords that a launch takes beside the kernel's parameters. With some, launches are checked.
    #[serde(default)]
    pub options: Strings,
    /// Decorators that give a value to each parameter which a dictionary in their arguments names.
    #[serde(default)]
    pub tuner: Strings,
}

/// What the other decorators of a kernel do to its parameters.
#[derive(Debug, Default, Encode, Decode)]
pub struct Tuning {
    /// The parameters that they give a value.
    pub supplied: Vec<NameId>,
    /// They may give others a value too, as with `configs=make_configs()`.
    pub supplies_more: bool,
    /// One of them is no tuner, and may change the parameters in any way.
    pub is_opaque: bool,
    /// The strings in `key=["rows", "columns"]`, inside their quotes.
    pub keys: Vec<(NameId, Span)>,
}

impl Strings {
    /// The one of them that one of some dotted names ends with.
    pub fn ending_of(&self, names: &[String]) -> Option<&String> {
        self.iter().find(|ending| names.iter().any(|dotted| ends_with_names(dotted, ending)))
    }
}

impl KernelRule {
    pub fn marks(&self) -> impl Iterator<Item = &String> {
        self.decorator.iter().chain(self.device.iter())
    }

    /// The words by which the files with one of its decorators are found: `tilelang.macro` for `T.macro`.
    pub fn sign_of(&self, decorator: &str) -> String {
        match &self.package {
            Some(package) => format!("{package}.{}", Key::last_name(decorator)),
            None => decorator.to_owned(),
        }
    }

    /// Why the rule is malformed, if it is.
    pub fn mistake(&self) -> Option<String> {
        let calls = self.launch.iter().chain(self.wrapper.iter()).chain(self.tuner.iter());
        let mut names = self.marks().chain(calls).chain(&self.package).chain(&self.with);
        if let Some(name) = names.find(|name| !is_name(name)) {
            return Some(format!(
                "`{name}` is not a name; write it without `@`, parentheses or wildcards"
            ));
        }
        if self.marks().next().is_none() && self.launch.is_empty() && self.wrapper.is_empty() {
            return Some(
                "a kernel's rule needs `decorator`, `device`, `launch` or `wrapper`".to_owned(),
            );
        }
        None
    }
}
