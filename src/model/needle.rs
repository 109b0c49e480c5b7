//! How the linker asks for files.
//!
//! A needle names something that a file's facts may hold. An index that has read every file looks
//! up the needle's [`Term`]; one that has not searches for text that such a file must contain.

use super::{Facts, Linkage, Role};
use crate::source::{Language, Languages};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Needle {
    /// A fact of this name, or a string constant of this value.
    Fact(String),
    /// A C++ function of this name; with a class, only in files that spell it too.
    Function { name: String, class: Option<String> },
    /// The type key of this C++ class.
    Class(String),
    /// A call, launch, link or constant of this name in native code.
    Symbol(String),
    /// A Python name or attribute.
    Use(String),
    /// A method that Python code defines.
    Method(String),
    /// An export into another module than the one that makes it.
    Export,
    /// Any definition in Python.
    Definition,
    /// An included list whose entries call this macro.
    List(String),
    /// Any TableGen record.
    Record,
    /// An MLIR operation.
    Operation(String),
}

/// A needle's hash. A collision only costs the reading of one more file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Term(pub u32);

pub fn name_hash(name: &str) -> u64 {
    xxh3_64(name.as_bytes())
}

#[derive(Clone, Copy)]
enum Tag {
    Fact,
    Function,
    Class,
    Symbol,
    Use,
    Method,
    Export,
    Definition,
    List,
    Record,
    Operation,
}

impl Tag {
    fn term(self, name: &str) -> Term {
        self.of_hash(name_hash(name))
    }

    fn of_hash(self, hash: u64) -> Term {
        Term(xxh3_64_with_seed(&hash.to_le_bytes(), self as u64) as u32)
    }
}

impl Needle {
    fn parts(&self) -> (Tag, &str, &'static [Language]) {
        use Language::{Cpp, Mlir, Python, Rust, TableGen, Yaml};
        match self {
            Needle::Fact(name) => (Tag::Fact, name, &[Cpp, Python, Rust, Yaml]),
            Needle::Function { name, .. } => (Tag::Function, name, &[Cpp]),
            Needle::Class(name) => (Tag::Class, name, &[Cpp, Rust]),
            Needle::Symbol(name) => (Tag::Symbol, name, &[Cpp, Rust]),
            Needle::Use(name) => (Tag::Use, name, &[Python]),
            Needle::Method(name) => (Tag::Method, name, &[Python]),
            Needle::Export => (Tag::Export, "", &[Python]),
            Needle::Definition => (Tag::Definition, "", &[Python]),
            Needle::List(name) => (Tag::List, name, &[Cpp]),
            Needle::Record => (Tag::Record, "", &[TableGen]),
            Needle::Operation(name) => (Tag::Operation, name, &[Mlir]),
        }
    }

    pub fn text(&self) -> &str {
        self.parts().1
    }

    pub fn languages(&self) -> Languages {
        Languages::of(self.parts().2)
    }

    pub fn term(&self) -> Term {
        let (tag, name, _) = self.parts();
        tag.term(name)
    }
}

impl Facts {
    /// The terms of all needles that this file answers, sorted.
    pub fn terms(&self, language: Language) -> Vec<Term> {
        let mut terms = Vec::new();
        for fact in &self.facts {
            terms.push(Tag::Fact.term(&fact.name));
            terms.extend(
                (language == Language::Python && fact.role == Role::Definition)
                    .then(|| Tag::Definition.term("")),
            );
            terms.extend(fact.classes.first().map(|class| Tag::Class.term(class.name())));
            terms.extend(
                fact.included
                    .as_ref()
                    .and(fact.expansion.first())
                    .map(|call| Tag::List.term(&call.name)),
            );
        }
        for function in &self.functions {
            match language {
                Language::Cpp => terms.push(Tag::Function.term(function.path.name())),
                Language::Python if function.linkage == Linkage::Member => {
                    terms.push(Tag::Method.term(function.path.name()));
                }
                _ => {}
            }
        }
        for constant in &self.constants {
            terms.extend([Tag::Fact.term(&constant.value), Tag::Symbol.term(constant.path.name())]);
        }
        terms.extend(self.calls.iter().map(|(hash, _)| Tag::Symbol.of_hash(*hash)));
        terms.extend(self.launches.iter().map(|launch| Tag::Symbol.term(launch.kernel.name())));
        terms.extend(self.links.iter().map(|link| Tag::Symbol.term(link.symbol.name())));
        let module = &self.python;
        let mut seen = vec![false; module.nodes.len()];
        for node in module.uses.iter().map(|used| used.node).chain(module.assigned.iter().copied())
        {
            if !std::mem::replace(&mut seen[node.0 as usize], true) {
                terms.extend(module.last_name(node).map(|name| Tag::Use.term(name)));
            }
        }
        terms.extend(
            module
                .exports
                .iter()
                .filter(|export| export.module.is_some())
                .map(|_| Tag::Export.term("")),
        );
        terms.extend(self.operations.iter().map(|name| Tag::Operation.term(name)));
        terms.extend(self.records.first().map(|_| Tag::Record.term("")));
        terms.sort_unstable();
        terms.dedup();
        terms
    }
}
