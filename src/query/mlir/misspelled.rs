//! `unknown-pass` and `unknown-pass-option`: a flag in a test's command that is nearly a known one.
//!
//! A tool has flags and passes from elsewhere too, so each is only a warning.

use crate::catalog::Catalog;
use crate::document::mlir::{flags_given, must_fail, options_given};
use crate::document::{Finding, Severity};
use crate::index::Index;
use crate::model::{FileId, Kind};
use crate::records::PassOption;
use crate::sema::Sema;
use crate::source::spelling::is_misspelling;
use crate::source::{Language, Span, contains_word};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::sync::OnceLock;

/// A flag or an option that nothing declares, and the one that is much like it.
pub struct NearMiss {
    pub span: Span,
    pub written: String,
    meant: String,
    /// The pass that it is given to, if it is an option.
    pass: Option<String>,
}

impl NearMiss {
    pub fn finding(self) -> Finding {
        let NearMiss { written, meant, pass, .. } = self;
        let (code, lack) = match pass {
            Some(pass) => (
                "unknown-pass-option",
                format!("the pass {pass} is not seen to have the option {written}"),
            ),
            None => ("unknown-pass", format!("nothing is seen to define the pass {written}")),
        };
        let message = format!("{lack}; did you mean {meant}?");
        Finding { suggestions: vec![meant], ..Finding::new(Severity::Warning, code, message) }
    }
}

/// The passes of a workspace, and their options.
pub struct KnownPasses {
    flags: BTreeSet<String>,
    options: FxHashMap<String, Vec<String>>,
}

impl KnownPasses {
    fn new(index: &Index) -> KnownPasses {
        let declarations = index.declarations();
        let passes = declarations.all().iter().filter(|it| it.kind == Kind::Pass);
        let mut flags: BTreeSet<String> = passes.map(|it| it.name.clone()).collect();
        flags.extend(registered_by_hand(index));
        let mut options = FxHashMap::<String, Vec<String>>::default();
        for option in index.library().pass_options() {
            if let Some(pass) = declarations.at(option.pass).find(|it| option.is_of(it)) {
                let PassOption { flag, .. } = option;
                options.entry(pass.name.clone()).or_default().push(flag);
            }
        }
        KnownPasses { flags, options }
    }
}

fn registered_by_hand(index: &Index) -> Vec<String> {
    let rules = index.rules().calls.iter().filter(|rule| rule.kind == Kind::Pass);
    let signs: Vec<&String> =
        rules.flat_map(|rule| rule.call.iter().chain(rule.returns.iter())).collect();
    let has_sign = |file, text: &str| {
        signs.iter().any(|sign| contains_word(text.as_bytes(), sign)).then_some(file)
    };
    let files = index.each_text("passes", |file| index.language(file) == Language::Cpp, has_sign);
    index.read_all(&files);
    let sema = Sema::new(index);
    let defined = files.into_iter().flat_map(|file| sema.resolver.definitions_in(file));
    defined.filter(|site| site.key.kind == Kind::Pass).map(|site| site.key.name).collect()
}

/// The flags that every tool on MLIR has.
fn is_of_driver(flag: &str) -> bool {
    flag.starts_with("mlir-")
        || matches!(
            flag,
            "split-input-file"
                | "verify-diagnostics"
                | "allow-unregistered-dialect"
                | "pass-pipeline"
        )
}

/// The near misses in each of some texts.
pub fn near_misses(index: &Index, texts: &[&str]) -> Vec<Vec<NearMiss>> {
    let known = OnceLock::new();
    let in_text = |text: &&str| {
        let mut found = Vec::new();
        if must_fail(text) {
            return found;
        }
        let known = || known.get_or_init(|| KnownPasses::new(index));
        for flag in flags_given(text).into_iter().filter(|it| !is_of_driver(&it.name)) {
            if !known().flags.contains(&flag.name)
                && let Some(meant) = known().flags.iter().find(|it| is_misspelling(&flag.name, it))
            {
                found.push(NearMiss {
                    span: flag.span,
                    written: flag.name,
                    meant: meant.clone(),
                    pass: None,
                });
            }
        }
        for given in options_given(text).into_iter().filter(|it| !is_of_driver(it.pass)) {
            let written = given.span.of(text).to_owned();
            if let Some(options) = known().options.get(given.pass)
                && !options.contains(&written)
                && let Some(meant) = options.iter().find(|it| is_misspelling(&written, it))
            {
                let pass = Some(given.pass.to_owned());
                found.push(NearMiss { span: given.span, written, meant: meant.clone(), pass });
            }
        }
        found
    };
    let mut all: Vec<Vec<NearMiss>> = texts.iter().map(in_text).collect();
    let stated =
        stated_in_strings(index, all.iter().flatten().map(|it| it.written.clone()).collect());
    for misses in &mut all {
        misses.retain(|it| !stated.contains(&it.written));
    }
    all
}

/// Those of some names that C++ has as a whole string, as it has the flag of a `cl::opt`.
fn stated_in_strings(index: &Index, names: BTreeSet<String>) -> Vec<String> {
    if names.is_empty() {
        return Vec::new();
    }
    let read = |_: FileId, text: &str| {
        let stated = names.iter().filter(|name| text.contains(&format!("\"{name}\"")));
        Some(stated.cloned().collect::<Vec<String>>())
    };
    index.each_text("flags", |file| index.language(file) == Language::Cpp, read).concat()
}
