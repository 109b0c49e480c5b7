//! All rules in force, and the customs of the built-in dialects that are no calls.

use super::{Effect, Flag, KernelRule, Key, Kind, ModuleRule, Object, Rule, Strings, Table};
use crate::source::Language;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

/// A framework that copied another's mechanism, and is told apart by its namespace or package.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fork {
    pub dialect: String,
    pub of: String,
    pub names: Strings,
    /// A kind that it registers in a table of its own, so that one tree may have both.
    pub keeps: Option<Kind>,
}

/// A look-up that is written as a dictionary's is: `module["run"]`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Subscript {
    pub dialect: String,
    pub kind: Kind,
    /// How the names of such receivers end, in lower case.
    pub receivers: Strings,
}

/// Names that are customs, and no part of any language. `rules.toml` explains each.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Conventions {
    pub tolerates: Flag,
    pub overrides: Flag,
    pub binds: String,
    pub attribute_namers: Strings,
    pub path_namers: Strings,
    pub string_wrappers: Strings,
    pub handle_wrappers: Strings,
    pub table_adders: Strings,
    pub assertions: Strings,
    pub neutral_macros: Strings,
    pub expects_errors: Strings,
    pub foreign_packages: Strings,
    pub returns_self: FxHashMap<String, Strings>,
    pub separate_programs: Strings,
    pub entered: FxHashMap<String, String>,
    pub runtime_prefixes: Strings,
    pub wrapping_backends: Strings,
    pub kernel_methods: Strings,
    pub deferred_methods: Strings,
    pub running_verbs: Strings,
    pub layer_containers: Strings,
    pub libraries: Libraries,
    pub symbol_readers: Strings,
    pub generated_library: GeneratedLibrary,
    pub generated_api: GeneratedApi,
    pub typed: FxHashMap<String, Object>,
    pub function_wrappers: Strings,
    pub fake_guards: Strings,
    pub appliers: Strings,
    pub windows_loaders: Strings,
    pub option_parsers: Strings,
    pub system_libraries: Strings,
    pub table_owners: FxHashMap<String, String>,
}

/// How a module is built that holds a C library, and which attribute that library is.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GeneratedLibrary {
    pub builder: String,
    pub attribute: String,
}

/// The GPU libraries, whose calls are the leaves of a trace.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Libraries {
    pub prefixes: Strings,
    pub namespaces: Strings,
    pub packages: Strings,
    pub frameworks: Strings,
    pub operators: Strings,
    pub chore_verbs: Strings,
    pub chores: Strings,
    pub blind_launches: Strings,
}

/// A module that a build generates for the keys of a dialect.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GeneratedApi {
    pub module: String,
    pub dialect: String,
}

/// The rules of one file.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct RuleSet {
    pub rule: Vec<Rule>,
    pub module: Vec<ModuleRule>,
    pub kernel: Vec<KernelRule>,
    pub fork: Vec<Fork>,
    pub subscript: Vec<Subscript>,
    pub conventions: Option<Conventions>,
}

/// All rules in force, by the last name of what they match.
#[derive(Debug)]
pub struct Rules {
    pub calls: Vec<Rule>,
    pub modules: Vec<ModuleRule>,
    pub kernels: Vec<KernelRule>,
    pub subscripts: Vec<Subscript>,
    pub conventions: Conventions,
    forks: Vec<Fork>,
    /// The last names of the calls that launch or wrap a kernel.
    launchers: FxHashSet<String>,
    by_name: FxHashMap<String, Vec<usize>>,
    /// Whether some rule has a name of each [`shape`]. Every word of every file is looked up, and
    /// this spares most of them the hash.
    has_shape: Vec<bool>,
}

const SHAPES: usize = 4096;

fn shape(name: &str) -> usize {
    let bytes = name.as_bytes();
    let (Some(first), Some(last)) = (bytes.first(), bytes.last()) else { return 0 };
    (usize::from(*first) * 67 + usize::from(*last) * 523 + bytes.len() * 7) % SHAPES
}

impl Rules {
    /// Where two rules match one call, the earlier wins.
    pub fn new(sets: impl IntoIterator<Item = RuleSet>) -> Rules {
        let mut all = RuleSet::default();
        for set in sets {
            all.rule.extend(set.rule);
            all.module.extend(set.module);
            all.kernel.extend(set.kernel);
            all.fork.extend(set.fork);
            all.subscript.extend(set.subscript);
            all.conventions = all.conventions.or(set.conventions);
        }
        let mut by_name = FxHashMap::<String, Vec<usize>>::default();
        let mut has_shape = vec![false; SHAPES];
        for (number, rule) in all.rule.iter().enumerate().filter(|(_, it)| it.role != Effect::Part)
        {
            for name in rule.names().chain(&rule.on).map(|name| Key::last_name(name)) {
                has_shape[shape(name)] = true;
                let numbers = by_name.entry(name.to_owned()).or_default();
                if numbers.last() != Some(&number) {
                    numbers.push(number);
                }
            }
        }
        let launchers =
            all.kernel.iter().flat_map(|rule| rule.launch.iter().chain(rule.wrapper.iter()));
        let launchers = launchers.map(|name| Key::last_name(name).to_owned()).collect();
        Rules {
            calls: all.rule,
            modules: all.module,
            kernels: all.kernel,
            launchers,
            subscripts: all.subscript,
            conventions: all.conventions.unwrap_or_default(),
            forks: all.fork,
            by_name,
            has_shape,
        }
    }

    /// The rules that mention `name`.
    #[inline]
    pub fn named(&self, language: Language, name: &str) -> impl Iterator<Item = &Rule> + use<'_> {
        let numbers = if self.has_shape[shape(name)] { self.by_name.get(name) } else { None };
        let rules =
            numbers.map_or(&[][..], Vec::as_slice).iter().map(|&number| &self.calls[number]);
        rules.filter(move |rule| rule.language == language)
    }

    /// The rules for a Python callee of this dotted name that need no receiver.
    pub fn for_callee<'r, 'p>(
        &'r self,
        path: &'p str,
    ) -> impl Iterator<Item = &'r Rule> + use<'r, 'p> {
        let named = self.named(Language::Python, Key::last_name(path));
        named.filter(move |rule| rule.on.is_none() && rule.matches(path))
    }

    /// The rule by which a Python call of this last name adds a part to an operator.
    pub fn of_part(&self, name: &str) -> Option<&Rule> {
        self.calls.iter().find(|rule| {
            rule.part.is_some() && rule.call.iter().any(|it| Key::last_name(it) == name)
        })
    }

    /// Whether a call of this last name may launch or wrap a kernel.
    pub fn may_launch(&self, name: &str) -> bool {
        self.launchers.contains(name)
    }

    /// The rules for the kernels of a dialect that is written in Python.
    pub fn of_kernels<'r>(&'r self, dialect: &'r str) -> impl Iterator<Item = &'r KernelRule> {
        self.kernels.iter().filter(move |rule| rule.dialect == dialect)
    }

    /// `dialect`, or its fork if one of `names` is the fork's namespace or package.
    pub fn dialect_in<'a, 'n>(
        &'a self,
        dialect: &'a str,
        names: impl Iterator<Item = &'n str>,
    ) -> &'a str {
        for name in names {
            let is_meant =
                |fork: &&Fork| fork.of == dialect && fork.names.iter().any(|it| it == name);
            if let Some(fork) = self.forks.iter().find(is_meant) {
                return &fork.dialect;
            }
            if name == dialect {
                break;
            }
        }
        dialect
    }

    /// Whether a dotted path starts in a package that no workspace builds as an extension.
    pub fn is_foreign(&self, dotted: &str) -> bool {
        let first = dotted.split('.').next().unwrap_or(dotted);
        self.conventions.foreign_packages.iter().any(|package| package == first)
    }

    /// Whether a function is named as those of a GPU runtime are: `hipMalloc`, but not `hip_copy`.
    pub fn is_runtime_function(&self, name: &str) -> bool {
        let mut rests =
            self.conventions.runtime_prefixes.iter().filter_map(|word| name.strip_prefix(word));
        rests.any(|rest| rest.starts_with(char::is_uppercase))
    }

    /// Whether a dispatch key's kernels only prepare the call of another.
    pub fn is_wrapping(&self, backend: &str) -> bool {
        let parts = &self.conventions.wrapping_backends;
        // `AutogradCUDA` starts with a word, and `Metal` does not.
        let starts = |key: &str, word: &String| {
            key.strip_prefix(word).is_some_and(|rest| !rest.starts_with(char::is_lowercase))
        };
        backend.split(", ").all(|key| parts.iter().any(|word| starts(key, word)))
    }

    /// Whether a dialect keeps no registry of its own, so that a project's rule with it may name
    /// whatever native code exports: a C function, or a function of an extension.
    pub fn reaches_exports(&self, dialect: &str) -> bool {
        let mut rules = self.calls.iter().filter(|rule| rule.dialect == dialect);
        rules.clone().any(|rule| rule.is_own())
            && !rules.any(|rule| !rule.is_own() && rule.role == Effect::Definition)
    }

    /// Whether Python spells the keys of this one's dialect and kind in snake case.
    pub fn is_respelled(&self, key: &Key) -> bool {
        self.calls
            .iter()
            .any(|rule| rule.snake_case && rule.kind == key.kind && rule.dialect == key.dialect)
    }

    /// The table of a key that a rule makes. An operator in a namespace is the dispatcher's.
    pub fn table_of(&self, name: &str, dialect: &str, kind: Kind) -> Table {
        let has_namespace = name.contains(Table::Dispatcher.separator());
        if kind == Kind::Operator && has_namespace {
            Table::Dispatcher
        } else if kind == Kind::Kernel {
            Table::Device
        } else if kind == Kind::Pass {
            Table::Mlir
        } else {
            self.registry(dialect, kind)
        }
    }

    /// The registry in which a dialect keeps its keys of one kind.
    pub fn registry(&self, dialect: &str, kind: Kind) -> Table {
        let keeps = |fork: &Fork| fork.dialect == dialect && fork.keeps == Some(kind);
        self.forks.iter().position(keeps).map_or(Table::SHARED, |n| Table::Registry(n as u8 + 1))
    }
}
