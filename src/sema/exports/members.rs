//! The members of a native module or class, with those of its bases.

use super::Exports;
use super::results::class_of;
use crate::model::{Definition, Key, Kind, Origin, Qualified, Site, Table, Tag};
use crate::sema::python::{Candidate, NativeRef};
use crate::source::limits;

/// Why an owner may have members that no fact shows.
#[derive(Clone, Debug, PartialEq)]
pub enum OwnerGap {
    /// Its binding lets it have any attribute, or does not say which C++ class it is.
    OpenClass,
    /// It has a base of this name that is not in the workspace.
    UnknownBase(String),
    /// Its bases go on beyond the limit.
    TooDeep,
}

/// A module, or a class and then its bases.
#[derive(Default)]
pub struct Lineage {
    pub classes: Vec<Key>,
    pub gaps: Vec<OwnerGap>,
}

/// Whether a base is one of Python's exceptions, as PyO3 names them: `PyValueError`.
fn is_exception(base: &str) -> bool {
    base.starts_with("Py") && (base.ends_with("Error") || base.ends_with("Exception"))
}

impl Exports<'_> {
    pub fn lineage(&self, owner: &Key) -> Lineage {
        let mut lineage = Lineage { classes: vec![owner.clone()], gaps: Vec::new() };
        for number in 0..limits::LINK_DEPTH {
            if number == lineage.classes.len() {
                return lineage;
            }
            self.add_bases(&mut lineage, number, Gaps::Wanted);
        }
        lineage.gaps.push(OwnerGap::TooDeep);
        lineage
    }

    /// A class, and then only the bases that it states itself.
    pub fn direct_bases(&self, class: &Key) -> Lineage {
        let mut lineage = Lineage { classes: vec![class.clone()], gaps: Vec::new() };
        self.add_bases(&mut lineage, 0, Gaps::Wanted);
        lineage
    }

    /// The member of a name that an owner has, or else the nearest of its bases.
    pub fn member(&self, owner: &Candidate, name: &str) -> Option<Candidate> {
        let mut lineage = Lineage { classes: vec![owner.key.clone()], gaps: Vec::new() };
        for number in 0..limits::LINK_DEPTH {
            let class = lineage.classes.get(number)?;
            let member = Key { name: format!("{}.{name}", class.name), ..class.clone() };
            if let Some(site) = self.definitions(&member).first() {
                let key = Key { container: member.container, ..site.key.clone() };
                return Some(Candidate::new(key, owner.evidence));
            }
            // The bases take a search, which a name that no class has is not worth.
            if !self.is_attribute(name) {
                break;
            }
            self.add_bases(&mut lineage, number, Gaps::Ignored);
        }
        None
    }

    /// The members of a name that the classes derived from a reference's owner have. A binding library gives
    /// Python the class that an object really has, and a function may state only its base.
    pub fn derived_members(&self, native: &NativeRef) -> Vec<Site> {
        if !native.is_member() {
            return Vec::new();
        }
        let mut found = self.exports_named(native.name()).to_vec();
        found.retain(|it| {
            it.key.table() == Table::Extension && matches!(it.key.kind, Kind::Method | Kind::Field)
        });
        if found.is_empty() {
            return found;
        }
        let bases = self.owners_of(native);
        let is_below_base = |class: &Key| bases.iter().any(|base| self.derives(class, &base.key));
        found.retain(|site| {
            let owner = class_of(&site.key);
            !bases.is_empty()
                && (is_below_base(&owner) || self.heirs(&owner).iter().any(is_below_base))
        });
        // An override adds nothing to what it overrides.
        let owners: Vec<Key> = found.iter().map(|site| class_of(&site.key)).collect();
        found.retain(|site| {
            let owner = class_of(&site.key);
            owners.iter().all(|other| other.same(&owner) || !self.derives(&owner, other))
        });
        found
    }

    fn derives(&self, class: &Key, base: &Key) -> bool {
        self.lineage(class).classes.iter().any(|it| it.same(base))
    }

    /// The classes that are bound in the same file as a class, and have it as one of several bases.
    fn heirs(&self, class: &Key) -> Vec<Key> {
        let mut heirs = Vec::new();
        for Origin { reader, fact } in
            self.definitions(class).iter().filter_map(|it| it.origin.as_ref())
        {
            let is_heir = |it: &Definition| {
                it.classes.len() > 2
                    && it.classes[1..]
                        .iter()
                        .any(|base| Some(base.name()) == fact.class().map(Qualified::name))
            };
            for other in self
                .catalog
                .facts(*reader)
                .facts
                .iter()
                .filter(|it| it.definition().is_some_and(is_heir))
            {
                heirs.extend(self.sites_of(*reader, other).into_iter().map(|site| site.key));
            }
        }
        heirs
    }

    /// Adds the bases of the class of a number.
    fn add_bases(&self, lineage: &mut Lineage, number: usize, gaps: Gaps) {
        for site in self.definitions(&lineage.classes[number]).iter() {
            let Some(definition) = site.definition() else { continue };
            if definition.is_open || (site.key.kind == Kind::Type && definition.classes.is_empty())
            {
                lineage.gaps.push(OwnerGap::OpenClass);
            }
            for (number, base) in definition.classes.iter().enumerate().skip(1) {
                let arguments = definition.instantiations.get(number).map_or("", String::as_str);
                let lookup = self.cpp.lookup(site.file, site.span.start, base);
                let keys = self.class_keys(site.file, &lookup, arguments, |fact| {
                    fact.table == Table::Extension
                });
                // A class of the workspace with no key is a trampoline, and no base in Python.
                let is_local = || !self.cpp.callables(Tag::Callable.of(base.name())).is_empty();
                if gaps == Gaps::Wanted
                    && keys.is_empty()
                    && !is_exception(base.name())
                    && !is_local()
                {
                    lineage.gaps.push(OwnerGap::UnknownBase(base.name().to_owned()));
                }
                for key in keys {
                    if !lineage.classes.contains(&key) {
                        lineage.classes.push(key);
                    }
                }
            }
        }
    }
}

/// Whether to find out what is missing from a lineage, which takes a search of its own.
#[derive(Clone, Copy, PartialEq)]
enum Gaps {
    Wanted,
    Ignored,
}
