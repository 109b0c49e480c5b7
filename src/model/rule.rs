//! Dialects as data. The built-in rules and those in `.ffinav.toml` have this one form, which
//! `docs/configuration.md` describes.

use super::{Kind, Presence, Role};
use crate::source::Language;
use rustc_hash::FxHashMap;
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
    /// Makes the keys under a prefix attributes of a Python module.
    Export,
    /// Returns a shared library whose attributes are C functions.
    Library,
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
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    #[serde(default = "custom")]
    pub dialect: String,
    pub language: Language,
    /// Macros, functions, methods or decorators, each with as much qualification as must be written.
    #[serde(default)]
    pub call: Strings,
    /// C++ variables whose initialiser is the name.
    #[serde(default)]
    pub assign: Strings,
    /// The C++ builder that `call` must be a method of.
    pub on: Option<String>,
    #[serde(default)]
    pub role: Effect,
    #[serde(default = "function")]
    pub kind: Kind,
    #[serde(default)]
    pub argument: usize,
    /// Python keywords that may pass the argument instead.
    #[serde(default)]
    pub keyword: Strings,
    #[serde(default)]
    pub name: NameForm,
    #[serde(default)]
    pub prefix: String,
    /// The argument that holds the bound function.
    pub binds: Option<usize>,
    /// Chained methods whose first argument is the bound function.
    #[serde(default)]
    pub body: Strings,
    /// Chained methods that mark the main registration among several.
    #[serde(default)]
    pub describes: Strings,
    /// The name is a member of the class that the builder is instantiated with.
    #[serde(default)]
    pub member: bool,
    /// A look-up gives null for a missing key, so a caller that tests the result tolerates absence.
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
}

fn custom() -> String {
    "custom".to_owned()
}

fn function() -> Kind {
    Kind::Function
}

impl Rule {
    pub fn site_role(&self) -> Role {
        if self.role == Effect::Definition { Role::Definition } else { Role::Reference }
    }

    pub fn presence(&self) -> Presence {
        match (self.guess, self.loose) {
            (true, _) => Presence::Guessed,
            (_, true) => Presence::Possible,
            _ => Presence::Required,
        }
    }

    /// Whether `path`, a name with its qualifiers, is one of the rule's calls.
    pub fn matches(&self, path: &str) -> bool {
        self.call.iter().any(|call| {
            path.strip_suffix(call)
                .is_some_and(|rest| rest.is_empty() || rest.ends_with(['.', ':']))
        })
    }

    /// Why the rule can never match, if so.
    pub fn mistake(&self) -> Option<String> {
        let is_name = |name: &String| {
            name.split("::")
                .flat_map(|part| part.split('.'))
                .all(|part| !part.is_empty() && part.bytes().all(crate::source::is_word_byte))
        };
        let python_only = matches!(self.role, Effect::Export | Effect::Library)
            || self.name == NameForm::DictKeys;
        let cpp_only = self.on.is_some()
            || !self.assign.is_empty()
            || matches!(self.name, NameForm::Class | NameForm::Identifier);
        if let Some(name) = self.call.iter().chain(self.assign.iter()).find(|name| !is_name(name)) {
            return Some(format!(
                "`{name}` is not a name; write it without parentheses or wildcards"
            ));
        }
        let mistake = match self.language {
            _ if self.call.is_empty() && self.assign.is_empty() => {
                "a rule needs `call` or `assign`"
            }
            Language::Cpp if python_only => {
                "exports, libraries and `dict_keys` need `language = \"python\"`"
            }
            Language::Python if cpp_only => {
                "`on`, `assign`, `class` and `identifier` need `language = \"cpp\"`"
            }
            Language::Cpp | Language::Python => return None,
            _ => "a rule's `language` is \"cpp\" or \"python\"",
        };
        Some(mistake.to_owned())
    }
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
    /// Only operators that `native_functions.yaml` puts in this Python module; `*` is the module's own name.
    pub group: Option<String>,
    /// An extension module or class whose attributes this one has as well.
    pub extension: Option<String>,
    /// The module has other attributes too.
    #[serde(default)]
    pub loose: bool,
}

impl ModuleRule {
    pub fn matches(&self, dotted: &str) -> bool {
        self.path.iter().any(|path| {
            dotted.strip_suffix(path).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        })
    }
}

/// A framework that copied another's mechanism, and is told apart by its namespace or package.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fork {
    pub dialect: String,
    pub of: String,
    pub names: Strings,
}

/// The rules of one file.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct RuleSet {
    pub rule: Vec<Rule>,
    pub module: Vec<ModuleRule>,
    pub fork: Vec<Fork>,
}

/// All rules in force, by the last name of what they match.
#[derive(Debug, Default)]
pub struct Rules {
    pub set: RuleSet,
    by_name: [FxHashMap<String, Vec<usize>>; 2],
    /// For each [`sketch`] of a name, whether some rule has it. Every word of every file is looked up, and this spares most the hash.
    sketches: Vec<bool>,
}

fn sketch(name: &str) -> usize {
    let bytes = name.as_bytes();
    bytes.first().zip(bytes.last()).map_or(0, |(first, last)| {
        (usize::from(*first) * 67 + usize::from(*last) * 523 + bytes.len() * 7) % SKETCHES
    })
}

const SKETCHES: usize = 4096;

impl Rules {
    /// Where two rules match one call, the earlier wins.
    pub fn new(sets: impl IntoIterator<Item = RuleSet>) -> Rules {
        let mut rules = Rules { sketches: vec![false; SKETCHES], ..Rules::default() };
        for set in sets {
            rules.set.rule.extend(set.rule);
            rules.set.module.extend(set.module);
            rules.set.fork.extend(set.fork);
        }
        for (number, rule) in rules.set.rule.iter().enumerate() {
            let names = &mut rules.by_name[usize::from(rule.language == Language::Python)];
            for name in rule.call.iter().chain(rule.assign.iter()).chain(&rule.on) {
                rules.sketches[sketch(super::Key::last_name(name))] = true;
                let numbers = names.entry(super::Key::last_name(name).to_owned()).or_default();
                if numbers.last() != Some(&number) {
                    numbers.push(number);
                }
            }
        }
        rules
    }

    /// The rules that mention `name`.
    #[inline]
    pub fn named(&self, language: Language, name: &str) -> impl Iterator<Item = &Rule> {
        let numbers = self.sketches[sketch(name)]
            .then(|| self.by_name[usize::from(language == Language::Python)].get(name));
        numbers
            .flatten()
            .map_or(&[][..], Vec::as_slice)
            .iter()
            .map(|&number| &self.set.rule[number])
    }

    /// The last names of the Python calls that have this effect.
    pub fn python_calls(&self, effect: Effect) -> impl Iterator<Item = &str> {
        let rules = self
            .set
            .rule
            .iter()
            .filter(move |rule| rule.language == Language::Python && rule.role == effect);
        rules.flat_map(|rule| rule.call.iter()).map(|name| super::Key::last_name(name))
    }

    /// `dialect`, or its fork if one of `names` is the fork's namespace or package.
    pub fn dialect_in<'a, 'n>(
        &'a self,
        dialect: &'a str,
        mut names: impl Iterator<Item = &'n str>,
    ) -> &'a str {
        let forks = || self.set.fork.iter().filter(|fork| fork.of == dialect);
        let known = |name: &str| {
            let fork = forks().find(|fork| fork.names.iter().any(|known| known == name));
            fork.map(|fork| fork.dialect.as_str()).or((name == dialect).then_some(dialect))
        };
        names.find_map(known).unwrap_or(dialect)
    }
}
