//! The reader of each language.

use super::build::{cmake, declarative, maturin};
use super::{cpp, jni, python, rust, structured, swig, torch};
use crate::model::{Fact, Facts, RuleSet, Rules, Term};
use crate::source::{Language, limits};
use crate::syntax::cpp::Headers;
use crate::syntax::{tablegen, tempita};
use std::sync::Arc;

/// The built-in rules, after a project's own.
pub fn rules(of_project: impl IntoIterator<Item = RuleSet>) -> Rules {
    let built_in =
        toml::from_str(include_str!("rules.toml")).expect("the built-in rules are well formed");
    Rules::new(of_project.into_iter().chain([built_in]))
}

/// Reads one file. `headers` is asked only for C++ and SWIG.
pub fn read(
    path: &str,
    language: Language,
    text: &str,
    rules: &Rules,
    headers: &dyn Headers,
) -> Facts {
    if !language.naming().admits(text) {
        return Facts::default();
    }
    let facts = match language {
        Language::Cpp => cpp::read(cpp::Input { path, text, rules, headers }),
        Language::Python => python::read(path, text, rules),
        Language::Cython => python::read_cython(path, text, rules),
        Language::CythonTemplate => tempita::expand(text).and_then(|made| {
            let mut facts = python::read_cython(path, &made.text, rules)?;
            facts.move_spans(|span| made.origin(span));
            Ok(facts)
        }),
        Language::Rust => rust::read(path, text, rules),
        Language::Swig => swig::read(path, text, rules, headers),
        Language::Java => jni::read_java(text),
        Language::Yaml => Ok(torch::read_table(path, text)),
        Language::TableGen => {
            tablegen::read(text).map(|records| Facts { records, ..Facts::default() })
        }
        Language::Structured => Ok(Facts { records: structured::read(text), ..Facts::default() }),
        // It defines nothing for other files, and is read as a document when asked about.
        Language::Mlir => Ok(Facts::default()),
        Language::CMake => Ok(cmake::read(text)),
        Language::Meson | Language::Bazel => declarative::read(text),
        Language::Toml => {
            Ok(Facts { targets: Vec::from_iter(maturin::target(text)), ..Facts::default() })
        }
    };
    facts.map_or_else(Facts::refused, without_long_keys)
}

/// What came of reading a C++ file for the sake of some keys.
pub enum Reading {
    Whole(Box<Facts>),
    /// It has none of them, so its code was left unread. These are the sorted terms of what it says of keys.
    Keys(Vec<Term>),
}

/// Reads a C++ file, but not all of it unless one of its terms is `wanted`, or it meets a limit.
pub fn read_for_keys(input: cpp::Input, wanted: &[Term]) -> Reading {
    let mut unwanted = None;
    let facts = cpp::read_if(input, |facts| {
        let terms = facts.terms(Language::Cpp);
        let meets_limit = facts.refusal.is_some() || facts.facts.iter().any(is_long);
        if !meets_limit && !Term::is_any_among(wanted, &terms) {
            unwanted = Some(terms);
        }
        unwanted.is_none()
    });
    match unwanted {
        Some(terms) => Reading::Keys(terms),
        None => Reading::Whole(Box::new(facts.map_or_else(Facts::refused, without_long_keys))),
    }
}

fn is_long(fact: &Arc<Fact>) -> bool {
    fact.name.len() > limits::KEY_BYTES
}

fn without_long_keys(mut facts: Facts) -> Facts {
    // The nodes of Cython refer to their facts by number, so those stay.
    if facts.python.nodes.is_empty() && facts.facts.iter().any(is_long) {
        if facts.facts.iter().any(|fact| is_long(fact) && fact.definition().is_some()) {
            facts.refusal.get_or_insert_with(limits::too_long_key);
        }
        facts.facts.retain(|fact| !is_long(fact));
    }
    facts
}
