//! Facts from C++ tokens.

mod binding;
mod extension;
mod handles;
mod launch;
mod registry;
mod symbols;

pub use launch::{LaunchCall, launch_at};
pub use symbols::processor;

use crate::model::{Fact, Facts, Kind, Qualified, Role, Rules, name_hash};
use crate::source::Language;
use crate::syntax::Code;
use crate::syntax::cpp::{self, Appetite, Headers, Options, Outline, Place, Unit};
use bumpalo::Bump;
use std::sync::Arc;
use xxhash_rust::xxh3::xxh3_64;

struct Reader<'a> {
    path: &'a str,
    rules: &'a Rules,
    unit: &'a Unit<'a>,
    code: &'a Code<'a>,
    outline: &'a Outline,
    facts: Facts,
}

/// Whether `word`, before the token `next`, may introduce a name.
pub fn is_trigger(rules: &Rules, word: &str, next: &str) -> bool {
    match next {
        "(" | "<" => rules.named(Language::Cpp, word).next().is_some() || handles::is_trigger(word),
        "=" => rules.named(Language::Cpp, word).any(|rule| !rule.assign.is_empty()),
        _ => word.starts_with("METH_"),
    }
}

/// Preprocesses a file as the dialects see it.
pub fn unit<'a>(
    text: &'a str,
    arena: &'a Bump,
    rules: &Rules,
    headers: &dyn Headers,
    variant: usize,
) -> Result<Unit<'a>, String> {
    let is_trigger = |word: &str, next: &str| is_trigger(rules, word, next);
    cpp::preprocess(
        text,
        arena,
        &Options { headers, is_trigger: &is_trigger, variant, appetite: Appetite::Triggers },
    )
}

/// A macro with several definitions makes several sets of names, so the file is read once for each.
pub fn read(path: &str, text: &str, rules: &Rules, headers: &dyn Headers) -> Result<Facts, String> {
    let (mut facts, mut variants) = read_variant(path, text, rules, headers, 0)?;
    let mut variant = 1;
    while variant < variants {
        let (other, count) = read_variant(path, text, rules, headers, variant)?;
        let identity = |fact: &Fact| (fact.span, name_hash(&fact.name), fact.kind, fact.role);
        let known: rustc_hash::FxHashSet<_> =
            facts.facts.iter().map(|fact| identity(fact)).collect();
        facts.facts.extend(other.facts.into_iter().filter(|fact| !known.contains(&identity(fact))));
        facts.is_volatile |= other.is_volatile;
        (variant, variants) = (variant + 1, variants.max(count));
    }
    Ok(facts)
}

/// A hash for each `#define` of a header, as scanned and as lexed: an edit around a definition may put
/// it into a comment or under `#if 0`.
pub fn fingerprints(text: &str) -> Vec<(String, u64)> {
    let scanned =
        cpp::scan_defines(text.as_bytes()).map(|(name, line)| (name.to_owned(), xxh3_64(line)));
    let mut all: Vec<(String, u64)> = scanned.collect();
    if !all.is_empty() {
        let mut counts = rustc_hash::FxHashMap::default();
        for define in cpp::definitions(text) {
            let ordinal =
                counts.entry(define.name.text).and_modify(|count| *count += 1).or_insert(1);
            all.push((
                define.name.text.to_owned(),
                name_hash(define.span.of(text)).wrapping_add(*ordinal),
            ));
        }
    }
    all
}

fn read_variant(
    path: &str,
    text: &str,
    rules: &Rules,
    headers: &dyn Headers,
    variant: usize,
) -> Result<(Facts, usize), String> {
    let arena = Bump::new();
    let unit = unit(text, &arena, rules, headers, variant)?;
    let outline = Outline::new(&unit.code);
    let facts =
        Facts { is_volatile: unit.is_volatile, refusal: unit.refusal.clone(), ..Facts::default() };
    let mut reader =
        Reader { path, rules, unit: &unit, code: &unit.code, outline: &outline, facts };
    reader.read_symbols();
    reader.read_registries();
    handles::read(&mut reader);
    Ok((reader.facts, unit.variants))
}

fn placed(fact: Fact, place: Place) -> Fact {
    let Place { span, pieces, extent, included, expansion, branch } = place;
    Fact { span, pieces, extent, included, expansion, branch, ..fact }
}

impl Reader<'_> {
    /// The name that ends at `last`, as it would be looked up there.
    fn qualified(&self, last: usize) -> Qualified {
        Qualified::new(self.code.path(last), self.outline.path_at(self.code, last))
    }

    /// A fact for the name that `tokens` spell.
    fn fact(
        &self,
        name: String,
        role: Role,
        kind: Kind,
        dialect: &str,
        tokens: std::ops::Range<usize>,
    ) -> Fact {
        let libraries = self.unit.includes.iter().filter_map(|path| Some(path.split_once('/')?.0));
        let dialect = self.rules.dialect_in(
            dialect,
            self.outline.scope_at(tokens.start).path.split(':').chain(libraries),
        );
        placed(Fact::new(name, role, kind, dialect, Default::default()), self.unit.place(tokens))
    }

    fn add(&mut self, fact: Fact) {
        if super::is_key(&fact.name) {
            self.facts.facts.push(Arc::new(fact));
        }
    }
}
