//! The callables of a name: in one file, in the headers that it includes, or anywhere.

use super::{Cpp, Located};
use crate::model::{CallId, Callable, CallableId, FileId, Form, Linkage, Needle, Tag, Writing};
use crate::source::Language;
use crate::source::declarations::Sought;
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// A file's callables of one name, by each class and namespace in their paths.
pub(super) type ByQualifier<'a> = FxHashMap<&'a str, Vec<&'a Callable>>;

/// What stands directly in a callable.
#[derive(Clone, Default)]
pub struct Contents {
    pub calls: Vec<CallId>,
    pub lambdas: Vec<CallableId>,
}

fn needles(name: &str) -> [Needle; 2] {
    [Tag::Callable.of(name), Tag::Macro.of(name)]
}

impl<'a> Cpp<'a> {
    pub fn callables_in(&self, file: FileId, name: &str) -> Vec<Located<'a>> {
        let callables = &self.catalog.facts(file).callables;
        let named = self.callable_names.find(file, callables, Callable::name, name);
        let written = named.into_iter().filter(|callable| callable.writing != Writing::Copy);
        written.map(|callable| Located { file, callable }).collect()
    }

    /// Those of [`Cpp::callables_in`] that have a class or a namespace in their paths. A
    /// generated file may have thousands of methods of one name.
    pub(super) fn callables_under(
        &self,
        file: FileId,
        name: &str,
        outer: Option<&str>,
    ) -> Vec<Located<'a>> {
        let Some(outer) = outer else { return self.callables_in(file, name) };
        let table = self.by_qualifier.get(&(file, name.to_owned()), || {
            let mut table = FxHashMap::<&str, Vec<&Callable>>::default();
            for Located { callable, .. } in self.callables_in(file, name) {
                for part in FxHashSet::from_iter(callable.path.parts()) {
                    table.entry(part).or_default().push(callable);
                }
            }
            Rc::new(table)
        });
        table.get(outer).into_iter().flatten().map(|&callable| Located { file, callable }).collect()
    }

    /// The C++ functions, classes and tables that a needle names, whether or not a macro makes them.
    pub fn callables(&self, needle: Needle) -> Vec<Located<'a>> {
        let made = self.callables_answering(Needle { tag: Tag::Made, ..needle.clone() });
        [self.callables_answering(needle), made].concat()
    }

    /// The C++ callables that answer just this needle.
    pub fn callables_answering(&self, mut needle: Needle) -> Vec<Located<'a>> {
        needle.sought = needle.sought.max(Sought::Code);
        let find = || {
            let mut all = Vec::new();
            for file in self.catalog.mentioning(std::slice::from_ref(&needle)) {
                all.extend(self.callables_under(file, &needle.name, needle.beside.as_deref()));
            }
            // Of Rust, other languages see only what has C linkage.
            let is_seen = |found: &Located| {
                self.catalog.language(found.file) == Language::Cpp
                    || found.callable.linkage == Linkage::C
            };
            all.retain(|found| {
                found.callable.tag() == Some(needle.tag)
                    && found.callable.is(needle.sought)
                    && is_seen(found)
            });
            all.into()
        };
        self.answering.get(&needle, find).to_vec()
    }

    /// The callables that a needle names. Those that macros make take longer to find, and are left
    /// out where a function's body is written out.
    pub fn written_or_made(&self, needle: Needle) -> Vec<Located<'a>> {
        let written = self.callables_answering(needle.clone());
        let is_enough = |found: &Located| {
            (found.callable.form == Form::Function && found.has_body())
                || found.callable.linkage == Linkage::Member
        };
        if written.iter().any(is_enough) { written } else { self.callables(needle) }
    }

    /// The headers of `from` that may declare a name. No other file need be read for most names.
    pub(super) fn declaring_headers(&self, from: FileId, needle: Needle) -> Rc<[FileId]> {
        self.declaring.get(&(from, needle.clone()), || {
            let mut files = self.catalog.candidates(&[needle]);
            files.retain(|file| *file != from && self.sees(from, *file));
            files.sort_unstable_by_key(|file| self.catalog.tree().order(*file));
            files.into()
        })
    }

    /// Reads, in parallel, what [`Cpp::visible`] will need for some names, each in a file.
    pub fn expect_visible(&self, names: &[(FileId, &str)]) {
        let all: Vec<Needle> = names.iter().flat_map(|(_, name)| needles(name)).collect();
        self.catalog.expect(&all);
        let mut files = Vec::new();
        for (from, name) in names {
            for needle in needles(name) {
                files.extend(self.declaring_headers(*from, needle).iter());
            }
        }
        files.sort_unstable();
        files.dedup();
        self.catalog.read_all(&files);
    }

    /// The callables of a name in a file, and those that its headers plainly declare. With `outer`,
    /// only those that have that class or namespace in their paths.
    pub fn visible(&self, from: FileId, name: &str, outer: Option<&str>) -> Vec<Located<'a>> {
        self.visible_as(Tag::Callable, from, name, outer)
    }

    /// The macros of a name in a file and in its headers.
    pub fn visible_macros(&self, from: FileId, name: &str) -> Vec<Located<'a>> {
        let mut all = self.visible_as(Tag::Macro, from, name, None);
        all.retain(|found| found.callable.form == Form::Macro);
        all
    }

    fn visible_as(
        &self,
        tag: Tag,
        from: FileId,
        name: &str,
        outer: Option<&str>,
    ) -> Vec<Located<'a>> {
        let mut all = self.callables_under(from, name, outer);
        let headers = self.declaring_headers(from, tag.of(name));
        self.catalog.read_all(&headers);
        for &header in headers.iter() {
            let found = self.callables_under(header, name, outer);
            if found.iter().any(|it| it.callable.writing == Writing::Plain) {
                all.extend(found);
            }
        }
        all
    }

    /// Each of a file's callables' own calls and lambdas.
    pub fn contents_of(&self, file: FileId) -> Rc<[Contents]> {
        self.contents.get(&file, || {
            let facts = self.catalog.facts(file);
            let mut all = vec![Contents::default(); facts.callables.len()];
            for id in facts.calls.ids() {
                if let Some(caller) = facts.calls[id].caller {
                    all[caller.0 as usize].calls.push(id);
                }
            }
            for lambda in facts.callables.iter().filter(|callable| callable.form == Form::Lambda) {
                if let Some(outer) = lambda.outer {
                    all[outer.0 as usize].lambdas.push(facts.id_of(lambda));
                }
            }
            all.into()
        })
    }
}
