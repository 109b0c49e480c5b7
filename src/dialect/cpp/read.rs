//! Reading a file once for each definition of its macros.

use super::calls::Recorded;
use super::cpython::returned_names;
use super::reader::Reader;
use super::{
    callables, calls, capsules, constants, handles, is_trigger, natives, registry, tables,
};
use crate::dialect::jit;
use crate::model::{
    Callable, CallableId, Directives, Fact, Facts, Field, Interner, Linkage, Rules, UsingEffect,
    name_hash,
};
use crate::source::declarations::{Sought, registers};
use crate::source::{Span, is_macro_like, limits};
use crate::syntax::cpp::{self, Appetite, Headers, Outline, Preprocessing, Scanned, Unit};
use crate::syntax::{Token, TokenKind};
use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};

/// What one reading starts from.
#[derive(Clone, Copy)]
pub struct Input<'i> {
    pub path: &'i str,
    pub text: &'i str,
    pub rules: &'i Rules,
    pub headers: &'i dyn Headers,
}

pub fn read(input: Input) -> Result<Facts, String> {
    read_if(input, |_| true)
}

/// Reads what a file says of keys. Its functions and calls take longer than that, and are read only if the
/// facts so far are wanted.
pub fn read_if(input: Input, is_wanted: impl FnOnce(&Facts) -> bool) -> Result<Facts, String> {
    with_keys_read(input, 0, |reader| {
        add_other_variants(input, reader)?;
        if is_wanted(&reader.facts) {
            read_code(reader);
        }
        Ok(std::mem::take(&mut reader.facts))
    })?
}

/// A macro with several definitions makes several sets of names, so the file is read once for each.
fn add_other_variants(input: Input, first: &mut Reader) -> Result<(), String> {
    let facts = &mut first.facts;
    let identity = |fact: &Fact| (fact.place.span, name_hash(&fact.name), fact.kind, fact.role());
    let mut count = first.unit.variants;
    let mut number = 1;
    while number < count.min(limits::MACRO_VARIANTS) {
        with_keys_read(input, number, |other| {
            let known: FxHashSet<_> = facts.facts.iter().map(|fact| identity(fact)).collect();
            let new = other.facts.facts.drain(..).filter(|fact| !known.contains(&identity(fact)));
            facts.facts.extend(new);
            facts.is_volatile |= other.facts.is_volatile;
            count = count.max(other.unit.variants);
        })?;
        number += 1;
    }
    if count > limits::MACRO_VARIANTS && !facts.facts.is_empty() {
        let limit = limits::MACRO_VARIANTS;
        facts
            .refusal
            .get_or_insert(format!("calls a macro beyond the limit of {limit} definitions"));
    }
    Ok(())
}

/// Reads the keys of one variant, and hands its reader to `go_on`.
fn with_keys_read<T>(
    input: Input,
    variant: usize,
    go_on: impl FnOnce(&mut Reader) -> T,
) -> Result<T, String> {
    let Input { path, text, rules, headers } = input;
    let arena = Bump::new();
    let is_trigger = |word: &str, next: &str| is_trigger(rules, word, next);
    let options =
        Preprocessing { headers, is_trigger: &is_trigger, variant, appetite: Appetite::Triggers };
    let unit = cpp::preprocess(text, &arena, &options)?;
    let outline = Outline::new(&unit.code);
    let mut reader = Reader::new(path, text, rules, &unit, &outline);
    reader.facts.is_volatile = unit.is_volatile;
    reader.facts.refusal.clone_from(&unit.refusal);
    constants::read(&mut reader);
    registry::read(&mut reader);
    capsules::read(&mut reader);
    natives::read(&mut reader);
    returned_names::read(&mut reader);
    handles::read(&mut reader);
    Ok(go_on(&mut reader))
}

/// Records the callables and the calls: those of the file's code, and those in its macros.
fn read_code(reader: &mut Reader) {
    let unit = reader.unit;
    let mut recorded = Recorded::default();
    reader.facts.labels.clone_from(&unit.labels);
    constants::read_variables(reader);
    let callers = callables::read(reader, None);
    read_fields(reader, &callers.classes, &mut recorded.names);
    reader.facts.usings = cpp::usings(reader.text, unit, reader.outline);
    // An index has the file's classes as callables.
    reader.facts.usings.retain(|using| !matches!(using.effect, UsingEffect::Hides(_)));
    reader.facts.usings.shrink_to_fit();
    recorded.note_device_functions(&reader.facts);
    calls::read(reader, &callers, None, &mut recorded);
    for define in &unit.defines {
        let is_name = |token: &Token| token.is_word() && !cpp::is_keyword(token.text);
        if !define.body.iter().any(is_name) {
            continue;
        }
        let Some(body) = unit.of_define(define) else { continue };
        within(reader, &body, |inner| {
            let macro_id = inner.add_callable(callables::of_define(inner, define));
            let callers = callables::read(inner, Some(macro_id));
            let count = recorded.calls.all().len();
            calls::read(inner, &callers, Some(macro_id), &mut recorded);
            let is_last = macro_id.0 as usize + 1 == inner.facts.callables.len();
            if is_last && recorded.calls.all().len() == count {
                inner.facts.callables.pop();
            }
        });
    }
    // What fills a slot shows in the macro's call, and is lost in its expansion.
    for call in unit.expanded_calls(reader.text, |name| registers(name.as_bytes())) {
        within(reader, &call, |inner| {
            if !tables::read(inner).is_empty() {
                let callers = callables::read(inner, None);
                calls::read(inner, &callers, None, &mut recorded);
            }
        });
    }
    read_kernels_in_strings(reader);
    reader.facts.callables.shrink_to_fit();
    recorded.calls.shrink_to_fit();
    reader.facts.calls = recorded.calls;
    reader.facts.names = recorded.names.finish();
}

/// Records the kernels in the file's raw strings, which it compiles at run time. Only it can mean them.
fn read_kernels_in_strings(reader: &mut Reader) {
    let is_source = |it: &&Token| {
        it.kind == TokenKind::Text && it.exact && it.source == 0 && it.text.starts_with('R')
    };
    for token in reader.code.tokens.iter().filter(is_source) {
        for kernel in jit::kernels_in(reader.text, token.span) {
            let Span { start, end } = kernel.span;
            if Sought::Body.finds(reader.text.as_bytes(), start as usize, end as usize) {
                reader.add_callable(Callable { linkage: Linkage::Internal, ..kernel });
            }
        }
    }
}

/// Records the fields of some classes, each given with the number of its scope.
fn read_fields(reader: &mut Reader, classes: &[(CallableId, usize)], names: &mut Interner) {
    for &(class, scope) in classes {
        let scope = &reader.outline.scopes[scope];
        for field in cpp::layout::plain_fields(reader.code, reader.outline, scope) {
            if let Some(stated) = &field.stated_type {
                let name = names.intern(&field.name);
                reader.facts.fields.push(Field { class, name, stated_type: names.intern(stated) });
            }
        }
    }
    reader.facts.fields.shrink_to_fit();
}

/// Reads a piece of a file as code of its own, into the file's facts.
fn within(reader: &mut Reader, unit: &Unit, read: impl FnOnce(&mut Reader)) {
    let outline = Outline::new(&unit.code);
    let mut inner = Reader::new(reader.path, reader.text, reader.rules, unit, &outline);
    inner.facts = std::mem::take(&mut reader.facts);
    read(&mut inner);
    reader.facts = inner.facts;
}

pub fn fingerprints(text: &str) -> Directives {
    let includes = cpp::scan_includes(text).map(name_hash).collect();
    Directives { defines: of_defines(text), includes }
}

/// A hash for each `#define` of a header, as scanned and as lexed: an edit around a definition may
/// put it into a comment or under `#if 0`.
fn of_defines(text: &str) -> Vec<(String, u64)> {
    let mut all = Vec::new();
    for directive in cpp::scan_from_first_define(text) {
        if let Scanned::Define(line) = directive
            && is_macro_like(line[0].text)
        {
            all.push((line[0].text.to_owned(), name_hash(&cpp::render(&line))));
        }
    }
    if all.is_empty() {
        return all;
    }
    let mut counts = FxHashMap::default();
    for define in cpp::definitions(text) {
        let ordinal = counts.entry(define.name.text).and_modify(|count| *count += 1).or_insert(1);
        let hash = name_hash(define.span.of(text)).wrapping_add(*ordinal);
        all.push((define.name.text.to_owned(), hash));
    }
    all
}
