//! `stale-stub`: a stand-in that native code has no function for.
//!
//! Nothing states that a decorator binds. The evidence is that it does so for most of the
//! functions that it is given.

use super::fault::Fault;
use super::gaps::Gaps;
use crate::catalog::Catalog;
use crate::index::Index;
use crate::model::python::Node;
use crate::model::{FileId, Key, Kind, Role, Site, Table, Tag};
use crate::query::suggest::nearest;
use crate::query::sweep::for_each_file;
use crate::sema::Sema;
use crate::sema::exports::ExportTable;
use crate::sema::python::{Ground, NativeRef, callee_name};
use bincode::{Decode, Encode};
use rustc_hash::FxHashMap;

/// A decorator binds if this many of its stand-ins have a native function for each that has none.
const BOUND_FOR_EACH_MISSING: usize = 2;

#[derive(Encode, Decode)]
pub struct StandIn {
    /// The last name of the innermost decorator.
    decorator: String,
    /// Its key is the native function, or else has only the likeliest name.
    site: Site,
    is_bound: bool,
}

impl StandIn {
    pub fn is_bound(&self) -> bool {
        self.is_bound
    }
}

pub fn stand_ins_in(index: &Index, sema: &Sema, file: FileId) -> Vec<StandIn> {
    let facts = index.facts(file);
    let mut all = Vec::new();
    let module = &facts.python;
    for used in
        module.uses.iter().filter(|used| used.declares && module.stand_in(used.node).is_some())
    {
        let value = sema.python().evaluate(file, used.node);
        let is_open = |native: &NativeRef| matches!(native, NativeRef::Guess(guess) if guess.ground == Ground::StandIn);
        let Some(call) =
            module.decorators(used.node).last().filter(|_| value.native_refs().any(is_open))
        else {
            continue;
        };
        let decorator = match module.node(module.calls[call].callee) {
            Node::Call(maker) => module.calls[maker].callee,
            _ => module.calls[call].callee,
        };
        let Some(decorator) = callee_name(facts, decorator).map(str::to_owned) else { continue };
        let bound = sema.resolver.use_sites(file, used, None).into_iter().next();
        let is_bound = bound.is_some();
        let key = Key::new(&facts.names[used.name], Kind::Function, Table::Extension, "python");
        let site = bound.unwrap_or_else(|| Site::new(key, Role::Declaration, file, used.span));
        all.push(StandIn { decorator, site, is_bound });
    }
    all
}

/// What became of the stand-ins of one decorator.
#[derive(Default, Encode, Decode)]
struct Tally {
    bound: Vec<Site>,
    missing: usize,
}

impl Tally {
    fn of(index: &Index, decorator: &str) -> Tally {
        let files = index.mentioning(&[Tag::Use.of(decorator), Tag::Definition.of(decorator)]);
        let all = for_each_file(index, &files, None, |sema, file| stand_ins_in(index, sema, file));
        let mut tally = Tally::default();
        for stand_in in all.into_iter().filter(|it| it.decorator == decorator) {
            if stand_in.is_bound {
                tally.bound.push(stand_in.site);
            } else {
                tally.missing += 1;
            }
        }
        tally
    }
}

pub fn stand_ins(
    index: &Index,
    missing: Vec<StandIn>,
    definitions: &ExportTable,
    gaps: &Gaps,
) -> Vec<Fault> {
    let mut tallies = FxHashMap::default();
    for StandIn { decorator, .. } in &missing {
        let count = || Tally::of(index, decorator);
        let recall = || gaps.recall(&format!("stand-ins of {decorator}"), count);
        tallies.entry(decorator.clone()).or_insert_with(recall);
    }

    let mut faults = Vec::new();
    for StandIn { decorator, site, .. } in missing {
        let Some(tally) = tallies.get(&decorator) else { continue };
        if tally.bound.len() < tally.missing.max(1) * BOUND_FOR_EACH_MISSING
            || gaps.place_making(&site.key).is_some()
        {
            continue;
        }
        let name = &site.key.name;
        let exports =
            definitions.all.iter().filter(|it| it.key.table() == tally.bound[0].key.table());
        let suggestions = nearest(name, exports.map(|it| Key::last_name(&it.key.name)));
        let mut message =
            format!("`{decorator}` binds native functions, but none is exported for `{name}`");
        let other = suggestions.first().and_then(|name| definitions.named(name).next());
        if let Some(first) = suggestions.first() {
            message.push_str(&format!("; did you mean {first}?"));
        }
        let mut fault = Fault::error(site, "stale-stub", message);
        fault.finding.suggestions = suggestions;
        faults.push(match other {
            Some(other) => fault.noting(other, format!("{} is defined here", other.key.name)),
            None => fault.noting(&tally.bound[0], "it binds this function"),
        });
    }
    faults
}
