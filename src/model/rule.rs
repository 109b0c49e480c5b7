//! Dialects as data. The built-in rules and those in `.ffinav.toml` have this one form, which
//! `docs/configuration.md` describes.

use super::{Certainty, Kind, Presence, Role};
use crate::source::Language;
use crate::source::spelling::is_name;
use serde::Deserialize;
use serde::de::{self, Deserializer};

/// One string or a list of strings.
#[derive(Clone, Debug, Default)]
pub struct Strings(pub Vec<String>);

impl std::ops::Deref for Strings {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

impl<'de> Deserialize<'de> for Strings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Strings, D::Error> {
        struct Visitor;
        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Strings;

            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str("a string or a list of strings")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Strings, E> {
                Ok(Strings(vec![text.to_owned()]))
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, list: A) -> Result<Strings, A::Error> {
                Vec::deserialize(de::value::SeqAccessDeserializer::new(list)).map(Strings)
            }
        }
        deserializer.deserialize_any(Visitor)
    }
}

/// What a matched call does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    #[default]
    Definition,
    Reference,
    /// Gives an operator a kernel.
    Implementation,
    /// Returns an object whose methods register under the namespace that the argument names.
    Namespace,
    /// Makes the keys under a prefix attributes of a Python module.
    Export,
    /// Returns a shared library whose attributes are C functions or, with the kind `method`, an
    /// object whose attributes are the dialect's methods.
    Library,
    /// Returns the Python module that the argument names.
    Import,
    /// Defines the C++ function that the argument names, as a macro of a library may.
    Function,
    /// Adds the Python function that it decorates to the operators that it is given, which are no strings.
    Part,
}

/// The argument that holds the bound function.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "a position or a keyword")]
pub enum Binds {
    Position(usize),
    Keyword(String),
}

/// Where a rule's dispatch key is.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "a name, or a keyword and a position")]
pub enum Backend {
    Fixed(String),
    Argument(Flag),
}

/// An optional Python argument.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Flag {
    pub keyword: String,
    pub position: usize,
}

/// How an argument spells the name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NameForm {
    #[default]
    String,
    Identifier,
    /// A C++ class that stands for its type key.
    Class,
    /// A Python dictionary with the names as its keys.
    DictKeys,
    /// An operator's schema, or its name alone: `ns::op.overload(Tensor x) -> Tensor`.
    Schema,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    #[serde(default = "custom")]
    pub dialect: String,
    pub language: Language,
    /// Macros, functions, methods or decorators, with as much qualification as must be written.
    #[serde(default)]
    pub call: Strings,
    /// C++ variables whose initialiser is the name.
    #[serde(default)]
    pub assign: Strings,
    /// C++ functions that compare their first parameter with names, as in `name == "run"`.
    #[serde(default)]
    pub compares: Strings,
    /// C++ methods that do nothing but return the name, for the class that they are in.
    #[serde(default)]
    pub returns: Strings,
    /// The C++ builder, or the Python call with the role `namespace`, that `call` is a method of.
    pub on: Option<String>,
    /// The Python argument that holds the result of a call with the role `namespace`.
    pub within: Option<usize>,
    #[serde(default)]
    pub role: Effect,
    #[serde(default = "function")]
    pub kind: Kind,
    #[serde(default)]
    pub argument: usize,
    /// Python keywords that may pass the argument instead.
    #[serde(default)]
    pub keyword: Strings,
    /// A C++ call in the argument, whose own first argument is the name.
    pub inside: Option<String>,
    #[serde(default)]
    pub name: NameForm,
    #[serde(default)]
    pub prefix: String,
    pub binds: Option<Binds>,
    /// For an operator's kernel: the argument that holds the dispatch key, or the key itself. In C++
    /// it is the method in the name's argument that takes the key.
    pub backend: Option<Backend>,
    /// What the function that it adds is to an operator, for `impl --all`.
    pub part: Option<String>,
    /// Chained methods that add their second argument to an operator, as the part that their first names.
    #[serde(default)]
    pub parts: Strings,
    /// Chained methods whose first argument is the bound function.
    #[serde(default)]
    pub body: Strings,
    /// Chained methods that mark the main registration among several.
    #[serde(default)]
    pub describes: Strings,
    /// The name is a member of the class that the builder is instantiated with.
    #[serde(default)]
    pub member: bool,
    /// A name may be registered several times, as for each version or platform.
    #[serde(default)]
    pub repeats: bool,
    /// Python has the name in snake case.
    #[serde(default)]
    pub snake_case: bool,
    /// A look-up gives null for a missing key, so a caller that tests the result tolerates that.
    #[serde(default)]
    pub nullable: bool,
    /// The key's table is one of many, and nothing shows which: a match is marked `by_name`.
    #[serde(default)]
    pub guess: bool,
    /// The argument need not be a key: it counts only where something defines it.
    #[serde(default)]
    pub loose: bool,
    /// For an export: the argument that names the module to fill.
    pub module: Option<usize>,
    /// For an export: starts of the namespace that are not part of the keys.
    #[serde(default)]
    pub strip: Strings,
    /// For an export: the namespace that stands for the keys with no prefix.
    pub bare: Option<String>,
    /// The `path:line` of a project's own rule.
    #[serde(skip)]
    pub place: String,
}

pub(super) fn custom() -> String {
    "custom".to_owned()
}

fn function() -> Kind {
    Kind::Function
}

impl Rule {
    /// The role of the sites that it makes, if it makes any.
    pub fn site_role(&self) -> Option<Role> {
        match self.role {
            Effect::Definition => Some(Role::Definition),
            Effect::Reference => Some(Role::Reference),
            Effect::Implementation => Some(Role::Implementation),
            Effect::Namespace
            | Effect::Export
            | Effect::Library
            | Effect::Import
            | Effect::Function
            | Effect::Part => None,
        }
    }

    /// Whether a project's settings have it.
    pub fn is_own(&self) -> bool {
        !self.place.is_empty()
    }

    /// The position of the argument `binds`, if the rule gives one.
    pub fn bound_position(&self) -> Option<usize> {
        if let Some(Binds::Position(position)) = self.binds { Some(position) } else { None }
    }

    pub fn presence(&self) -> Presence {
        if self.guess || self.loose { Presence::Possible } else { Presence::Required }
    }

    pub fn certainty(&self) -> Certainty {
        if self.guess { Certainty::Guessed } else { Certainty::Certain }
    }

    /// Whether `path`, a name with its qualifiers, is one of the rule's calls.
    pub fn matches(&self, path: &str) -> bool {
        self.call.iter().any(|call| ends_with_names(path, call))
    }

    /// Every name that the rule looks for.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.call.iter().chain(self.assign.iter()).chain(self.compares.iter()).chain(&*self.returns)
    }

    /// Why the rule is malformed, if it is.
    pub fn mistake(&self) -> Option<String> {
        if let Some(name) = self.names().find(|name| !is_name(name)) {
            return Some(format!(
                "`{name}` is not a name; write it without parentheses or wildcards"
            ));
        }
        let needs_python = (self.site_role().is_none() && self.role != Effect::Function)
            || self.within.is_some()
            || matches!(self.name, NameForm::DictKeys | NameForm::Schema);
        let needs_cpp = !self.assign.is_empty()
            || self.inside.is_some()
            || self.role == Effect::Function
            || !self.compares.is_empty()
            || !self.returns.is_empty()
            || matches!(self.name, NameForm::Class | NameForm::Identifier);
        let mistake = match self.language {
            _ if self.names().next().is_none() => "a rule needs `call` or `assign`",
            _ if self.role == Effect::Part && self.part.is_none() => "the role `part` needs `part`",
            _ if self.snake_case && self.call.is_empty() => "`snake_case` needs `call`",
            Language::Cpp if needs_python => {
                "exports, libraries, namespaces, `schema` and `dict_keys` need `language = \"python\"`"
            }
            Language::Python if needs_cpp => {
                "`assign`, `compares`, `returns`, `inside`, `function`, `class` and `identifier` need `language = \"cpp\"`"
            }
            Language::Cpp | Language::Python => return None,
            _ => "a rule's `language` is \"cpp\" or \"python\"",
        };
        Some(mistake.to_owned())
    }
}

/// Whether `path` ends with the whole names of `ending`: `a.op.get` does with `op.get`, and
/// `a.top.get` does not.
pub(super) fn ends_with_names(path: &str, ending: &str) -> bool {
    path.strip_suffix(ending).is_some_and(|rest| rest.is_empty() || rest.ends_with(['.', ':']))
}

/// A Python module whose attributes are keys, though no call says so.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModuleRule {
    #[serde(default = "custom")]
    pub dialect: String,
    /// How the module's dotted name ends.
    pub path: Strings,
    #[serde(default)]
    pub prefix: String,
    #[serde(default = "function")]
    pub kind: Kind,
    /// The attributes are namespaces, and theirs are the keys, joined by this text.
    pub separator: Option<String>,
    /// Only operators that their table puts in this Python module; `*` is the module's own name.
    pub group: Option<String>,
    /// An extension module or class whose attributes this one has as well. If it is empty, the
    /// attributes are such modules.
    pub extension: Option<String>,
    /// The module has other attributes too.
    #[serde(default)]
    pub loose: bool,
}

impl ModuleRule {
    /// Whether its attributes are namespaces or modules, which Python code makes on demand.
    pub fn holds_namespaces(&self) -> bool {
        self.separator.is_some() || self.extension.as_deref() == Some("")
    }

    pub fn matches(&self, dotted: &str) -> bool {
        let last = &dotted[dotted.rfind('.').map_or(0, |dot| dot + 1)..];
        self.path.iter().any(|path| match path.split_once('*') {
            // `gen_*_ops`
            Some((start, end)) => last.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
            None => ends_with_names(dotted, path),
        })
    }

    /// The group that an operator must be in, to be an attribute of the module of this last name.
    pub fn group_in(&self, module: &str) -> Option<String> {
        let group = self.group.as_deref()?;
        Some(if group == "*" { module.trim_start_matches('_') } else { group }.to_owned())
    }
}
