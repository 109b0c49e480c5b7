//! What Python itself defines under a name, and so may explain it better than native code does.

use super::Evaluator;
use super::ancestors::{self, Ancestor};
use super::value::PyDef;
use crate::model::python::find_sorted;
use crate::model::{Callable, CallableId, Facts, FileId, Linkage, Needle, Tag};
use crate::source::Span;

/// The members of one name that the workspace's Python classes have.
#[derive(Clone, Copy, PartialEq)]
pub enum Namesakes {
    None,
    /// One method, with its extent.
    Method(FileId, Span),
    Others,
}

fn definitions<'f>(facts: &'f Facts, name: &str) -> impl Iterator<Item = &'f Callable> {
    facts.callables.iter().filter(move |callable| callable.has_body() && callable.name() == name)
}

impl Evaluator<'_> {
    /// What finds the namesakes of a name.
    pub fn namesake_needles(name: &str) -> [Needle; 2] {
        [Tag::Definition.of(name), Tag::Attribute.of(name)]
    }

    /// Whether some Python module has a function or a class of this name.
    pub fn has_global_named(&self, name: &str) -> bool {
        let is_global = |it: &Callable| it.linkage != Linkage::Member && it.outer.is_none();
        let mut files =
            self.catalog.read_lazily(self.catalog.candidates(&[Tag::Definition.of(name)]));
        files.any(|(_, facts)| definitions(facts, name).any(is_global))
    }

    /// Whether a Python class has a member of this name. A method that only hands the call on does
    /// not count for a use inside it: `def heat(self): self._handle.heat()`.
    pub fn has_member_named(&self, name: &str, used_at: Option<(FileId, Span)>) -> bool {
        match self.tables.namesakes.get(name, || self.members_named(name)) {
            Namesakes::None => false,
            Namesakes::Method(file, extent) => {
                used_at.is_none_or(|(user, span)| user != file || !extent.covers(span))
            }
            Namesakes::Others => true,
        }
    }

    /// The names of the bases of each class that has a method of this name, its own or a mixin's.
    pub fn bases_of_classes_with(&self, method: &str) -> Vec<String> {
        let mut names = Vec::new();
        // In Cython, a method is a fact.
        let candidates =
            self.catalog.candidates(&[Tag::Definition.of(method), Tag::Fact.of(method)]);
        for (file, facts) in self.catalog.read_lazily(candidates) {
            let ids = (0..facts.python.bodies.len() as u32).map(CallableId);
            let is_class = |id: &CallableId| facts.python.class(*id).is_some();
            for class in ids.filter(is_class).map(|id| PyDef { file, id }) {
                let defines = |owner: &PyDef| {
                    let facts = self.facts(owner.file);
                    let members = facts.python.class(owner.id).map_or(&[][..], |it| &it.members);
                    find_sorted(members, &facts.names, method).next().is_some()
                };
                let ancestors = ancestors::of(self, class);
                let is_before = |it: &&Ancestor| !matches!(it, Ancestor::Class(it) if defines(it));
                for hidden in ancestors.iter().skip_while(is_before).skip(1) {
                    match hidden {
                        Ancestor::Class(base) => names.push(self.callable(*base).name().to_owned()),
                        Ancestor::Other(base) => {
                            names.extend(base.native_refs().map(|it| it.name().to_owned()))
                        }
                    }
                }
            }
        }
        names
    }

    fn members_named(&self, name: &str) -> Namesakes {
        let mut found = Namesakes::None;
        let candidates = self.catalog.candidates(&Evaluator::namesake_needles(name));
        for (file, facts) in self.catalog.read_lazily(candidates) {
            if facts.python.attributes.iter().any(|it| facts.names.is(*it, name)) {
                return Namesakes::Others;
            }
            for method in definitions(facts, name).filter(|it| it.linkage == Linkage::Member) {
                if found != Namesakes::None {
                    return Namesakes::Others;
                }
                found = Namesakes::Method(file, method.extent);
            }
        }
        found
    }
}
