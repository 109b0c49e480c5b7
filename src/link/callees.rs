//! Which function or class a name means in native code.
//!
//! Registrations, launches, device calls and calls of C functions all ask here.

use super::linker::Linker;
use crate::model::{
    Callable, FileId, Form, Linkage, Lookup, Needle, Processor, Qualified, Tag, Writing,
};
use crate::source::Language;
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// A callable, and its file.
#[derive(Clone, Copy)]
pub struct Located<'a> {
    pub file: FileId,
    pub callable: &'a Callable,
}

impl PartialEq for Located<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.callable, other.callable)
    }
}

impl Eq for Located<'_> {}

impl std::hash::Hash for Located<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.callable, state);
    }
}

/// What the place of a name allows it to be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sort {
    Function,
    Class,
    Kernel,
    DeviceFunction,
}

impl Sort {
    fn admits(self, callable: &Callable) -> bool {
        match (self, callable.form) {
            (Sort::Class, Form::Class) | (Sort::Function, Form::Function) => true,
            (Sort::Kernel, Form::Function) => callable.processor == Processor::Kernel,
            (Sort::DeviceFunction, Form::Function) => {
                matches!(callable.processor, Processor::Device | Processor::HostAndDevice)
            }
            _ => false,
        }
    }
}

/// Whether the name before the last `::` is a class, as far as its spelling tells.
fn is_in_class(name: &Qualified) -> bool {
    name.qualifier().is_some_and(|class| class.starts_with(char::is_uppercase))
}

fn has_body(found: &Located) -> bool {
    found.callable.has_body()
}

pub(super) fn best<'a>(
    name: &Qualified,
    all: impl IntoIterator<Item = Located<'a>>,
) -> Vec<Located<'a>> {
    name.best(all, |found| &found.callable.path)
}

/// What the search for a name's callables asks for first.
pub(super) fn needle_for(name: &Qualified) -> Needle {
    Needle { beside: name.qualifier().map(str::to_owned), ..Tag::Callable.of(name.name()) }
}

impl<'a> Linker<'a> {
    pub(super) fn callables_in(&self, file: FileId, name: &str) -> Vec<Located<'a>> {
        let callables = &self.catalog.facts(file).callables;
        let named = self.callable_names.find(file, callables, Callable::name, name);
        let written = named.into_iter().filter(|callable| callable.writing != Writing::Copy);
        written.map(|callable| Located { file, callable }).collect()
    }

    /// Those of [`Linker::callables_in`] that have a class or a namespace in their paths. A
    /// generated file may have thousands of methods of one name.
    fn callables_under(&self, file: FileId, name: &str, outer: Option<&str>) -> Vec<Located<'a>> {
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
    pub(super) fn callables(&self, needle: Needle) -> Vec<Located<'a>> {
        let made = self.answering(Needle { tag: Tag::Made, ..needle.clone() });
        [self.answering(needle), made].concat()
    }

    /// The C++ callables that answer just this needle.
    pub(super) fn answering(&self, needle: Needle) -> Vec<Located<'a>> {
        let all = self.answering.get(&needle, || {
            let files = self.catalog.mentioning(std::slice::from_ref(&needle));
            let mut all: Vec<Located> = files
                .into_iter()
                .flat_map(|file| self.callables_under(file, &needle.name, needle.beside.as_deref()))
                .collect();
            // Of Rust, other languages see only what has C linkage.
            let is_seen = |found: &Located| {
                self.language(found.file) == Language::Cpp || found.callable.linkage == Linkage::C
            };
            all.retain(|found| found.callable.tag() == Some(needle.tag) && is_seen(found));
            all.into_iter().map(|found| (found.file, found.callable)).collect()
        });
        all.iter().map(|&(file, callable)| Located { file, callable }).collect()
    }

    /// The bodies, and then the declarations, of what `name` means in `from`.
    pub fn resolve_callee(
        &self,
        from: FileId,
        name: &Qualified,
        sort: Sort,
        lookup: Lookup,
    ) -> Vec<Located<'a>> {
        let (mut bodies, mut declarations): (Vec<Located>, Vec<Located>) =
            self.candidates(from, name, sort, lookup).into_iter().partition(has_body);
        // Equal names in other files are other functions. The body lies near its declaration.
        if declarations.len() > 1 && declarations.iter().any(|found| self.sees(from, found.file)) {
            let others: Vec<Located>;
            (declarations, others) =
                declarations.into_iter().partition(|d| self.sees(from, d.file));
            let belongs = |body: &Located, all: &[Located]| {
                all.iter().any(|declaration| self.implements(body.file, declaration.file))
            };
            if bodies.len() > 1 && bodies.iter().any(|body| belongs(body, &declarations)) {
                bodies.retain(|body| belongs(body, &declarations) || !belongs(body, &others));
            }
        }
        let declarations = self.nearest(from, declarations, |found| found.file);
        let are_all_meant = match lookup {
            Lookup::Scope => true,
            Lookup::Included => bodies.iter().all(|body| self.sees(from, body.file)),
            Lookup::Nearby => false,
        };
        if !are_all_meant {
            let is_own = bodies.iter().any(|body| body.file == from);
            let anchor = match declarations.first() {
                Some(declaration) if !is_own => declaration.file,
                _ => from,
            };
            bodies = self.nearest(anchor, bodies, |body| body.file);
        }
        tracing::debug!(name = name.written, ?sort, ?lookup, bodies = bodies.len(), "callee");
        [bodies, declarations].concat()
    }

    /// Whether a file belongs to a header: it is named like it, as `a.cu` is like `a.h`, or
    /// includes it.
    pub(super) fn implements(&self, file: FileId, header: FileId) -> bool {
        let stem = |file: FileId| self.catalog.tree().file(file).name.split('.').next();
        stem(file) == stem(header) || self.sees(file, header)
    }

    /// What answers a name best by the rules of scope, in whichever files.
    pub(super) fn candidates(
        &self,
        from: FileId,
        name: &Qualified,
        sort: Sort,
        lookup: Lookup,
    ) -> Vec<Located<'a>> {
        let reachable = |mut all: Vec<Located<'a>>| {
            all.retain(|found| {
                sort.admits(found.callable) && self.may_mean(from, name, lookup, found)
            });
            all
        };
        // What the file keeps to itself needs no search.
        let outer = name.qualifier().filter(|outer| !outer.is_empty());
        let own = best(name, reachable(self.callables_under(from, name.name(), outer)));
        let is_private = |found: &Located| {
            found.callable.linkage == Linkage::Internal && name.reaches(&found.callable.path)
        };
        if own.iter().any(has_body) && (lookup == Lookup::Included || own.iter().all(is_private)) {
            return own;
        }

        let all = reachable(self.callables(needle_for(name)));
        let is_visible =
            |found: &Located| lookup != Lookup::Included || self.sees(from, found.file);
        let mut found = best(name, all.iter().copied().filter(is_visible));
        if found.is_empty() && sort == Sort::Kernel {
            found = self.undeclared_kernels(from, best(name, all.iter().copied()));
        }
        // The `rt` of `rt::gpu::count` may be an alias of a namespace.
        if found.is_empty()
            && lookup == Lookup::Nearby
            && let Some((_, inner)) =
                name.written.split_once("::").filter(|(_, inner)| inner.contains("::"))
        {
            found = best(&Qualified::new(inner, &name.scope), all.iter().copied());
        }
        if found.is_empty() && lookup == Lookup::Nearby && name.qualifier().is_some() {
            let unqualified = reachable(self.callables(Tag::Callable.of(name.name())));
            found = self.without_qualifier(from, name, unqualified);
        }
        if !found.iter().any(has_body) {
            let bodies: Vec<Located> = all.into_iter().filter(|b| completes(b, &found)).collect();
            found.extend(bodies);
        }
        found
    }

    /// Whether anything but its name's path allows `name` to mean `found`.
    pub(super) fn may_mean(
        &self,
        from: FileId,
        name: &Qualified,
        lookup: Lookup,
        found: &Located,
    ) -> bool {
        let Callable { path, linkage, .. } = found.callable;
        let is_hidden = *linkage == Linkage::Internal
            && !self.is_header(found.file)
            && !self.sees(from, found.file)
            && !self.is_in_includer(from, found);
        if is_hidden {
            return false;
        }
        // From outside its class, a member has to be qualified.
        let is_member = *linkage == Linkage::Member || is_in_class(path);
        name.reaches(path)
            || (lookup != Lookup::Scope && (!is_member || name.qualifier().is_some()))
    }

    /// Whether `from` is a header, and the file that has `found` includes it.
    fn is_in_includer(&self, from: FileId, found: &Located) -> bool {
        self.is_header(from) && self.sees(found.file, from)
    }

    /// Without a prototype, a kernel can only be in a file that includes the header which names it,
    /// or in a header that the build adds to the file.
    fn undeclared_kernels(&self, from: FileId, mut all: Vec<Located<'a>>) -> Vec<Located<'a>> {
        all.retain(has_body);
        if all.iter().any(|found| self.is_in_includer(from, found)) {
            all.retain(|found| self.is_in_includer(from, found));
            return all;
        }
        let is_one =
            all.iter().all(|found| found.file == all[0].file && self.is_header(found.file));
        if is_one { all } else { Vec::new() }
    }

    /// The qualifier may be an alias of a namespace, or a class that inherits the member. Then one
    /// function must stand out among those that the file can see.
    fn without_qualifier(
        &self,
        from: FileId,
        name: &Qualified,
        mut all: Vec<Located<'a>>,
    ) -> Vec<Located<'a>> {
        let wants_member = is_in_class(name);
        let is_seen = |found: &&Located| {
            (found.callable.linkage == Linkage::Member) == wants_member
                && found.callable.path.qualifier().is_none()
                && self.sees(from, found.file)
        };
        let paths: Vec<String> =
            all.iter().filter(is_seen).map(|f| f.callable.path.full()).collect();
        let Some(shortest) = paths.iter().min_by_key(|path| path.len()) else { return Vec::new() };
        let namespace = shortest.trim_end_matches(name.name());
        let yields =
            |other: &String| other == shortest || (!wants_member && other.starts_with(namespace));
        if !paths.iter().all(yields) {
            return Vec::new();
        }
        all.retain(|found| found.callable.path.full() == *shortest);
        all
    }
}

/// Whether `body` belongs to one of the declarations. After a `using namespace`, it may stand
/// outside their namespace.
fn completes(body: &Located, declarations: &[Located]) -> bool {
    if !has_body(body) || body.callable.linkage == Linkage::Internal {
        return false;
    }
    let own: Vec<&str> = body.callable.path.parts().collect();
    declarations.iter().any(|found| found.callable.path.parts().collect::<Vec<_>>().ends_with(&own))
}
