//! What Python itself defines under a name, and so may explain it better than native code does.

use super::linker::{Linker, Namesakes};
use crate::model::{Callable, Facts, FileId, Linkage, Needle, Tag};
use crate::source::Span;

/// Files that are read at a time, in a search that may end with the first.
const FILES_AT_ONCE: usize = 4;

fn definitions<'f>(facts: &'f Facts, name: &str) -> impl Iterator<Item = &'f Callable> {
    facts.callables.iter().filter(move |own| own.has_body() && own.name() == name)
}

impl<'a> Linker<'a> {
    /// The files that may answer some needles, read a few at a time.
    pub(super) fn lazily(
        &self,
        needles: &[Needle],
    ) -> impl Iterator<Item = (FileId, &'a Facts)> + use<'a> {
        let catalog = self.catalog;
        catalog.expect(needles);
        let mut files: Vec<FileId> = needles.iter().flat_map(|n| catalog.may_mention(n)).collect();
        files.sort_unstable();
        files.dedup();
        (0..files.len()).map(move |number| {
            if number % FILES_AT_ONCE == 0 {
                catalog.read_all(&files[number..files.len().min(number + FILES_AT_ONCE)]);
            }
            (files[number], catalog.facts(files[number]))
        })
    }

    /// Whether some Python module has a function or a class of this name.
    pub fn is_python_global(&self, name: &str) -> bool {
        let is_global = |own: &Callable| own.linkage != Linkage::Member && own.outer.is_none();
        let mut files = self.lazily(&[Tag::Definition.of(name)]);
        files.any(|(_, facts)| definitions(facts, name).any(is_global))
    }

    /// Whether a Python class has a member of this name. A method that only hands the call on does
    /// not count for the use inside it: `def heat(self): self._handle.heat()`.
    pub fn is_python_member(&self, name: &str, file: FileId, used_at: Span) -> bool {
        match self.namesakes.get(name, || self.members_named(name)) {
            Namesakes::None => false,
            Namesakes::Method(own, extent) => own != file || !extent.covers(used_at),
            Namesakes::Others => true,
        }
    }

    fn members_named(&self, name: &str) -> Namesakes {
        let mut found = Namesakes::None;
        for (file, facts) in self.lazily(&[Tag::Definition.of(name), Tag::Attribute.of(name)]) {
            if facts.python.attributes.iter().any(|own| &facts.names[*own] == name) {
                return Namesakes::Others;
            }
            for method in definitions(facts, name).filter(|own| own.linkage == Linkage::Member) {
                if found != Namesakes::None {
                    return Namesakes::Others;
                }
                found = Namesakes::Method(file, method.extent);
            }
        }
        found
    }
}
