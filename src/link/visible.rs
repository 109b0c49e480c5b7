//! The declarations that a function can see, and the bodies that belong to them.

use super::callees::Located;
use super::linker::Linker;
use crate::model::{Callable, FileId, Form, Linkage, Needle, Tag, Writing};
use crate::workspace::paths;

/// Whether two heads are in one scope. A `using namespace`, or a macro that opens a namespace, may
/// hide the start of either path.
pub(super) fn is_same_path(one: &Callable, other: &Callable) -> bool {
    let (own, theirs): (Vec<&str>, Vec<&str>) =
        (one.path.parts().collect(), other.path.parts().collect());
    own.ends_with(&theirs) || theirs.ends_with(&own)
}

/// Whether two heads are those of one function.
pub(super) fn is_same_function(one: &Callable, other: &Callable) -> bool {
    is_same_path(one, other)
        && one.signature.parameters().len() == other.signature.parameters().len()
}

fn needles(name: &str) -> [Needle; 2] {
    [Tag::Callable.of(name), Tag::Macro.of(name)]
}

impl<'a> Linker<'a> {
    /// The headers of `from` that may declare a name. No other file need be read for most names.
    fn declaring_headers(&self, from: FileId, name: &str) -> Vec<FileId> {
        let mut files: Vec<FileId> =
            needles(name).iter().flat_map(|needle| self.catalog.may_mention(needle)).collect();
        files.retain(|file| *file != from && self.sees(from, *file));
        files.sort_unstable_by_key(|file| self.catalog.tree().order(*file));
        files.dedup();
        files
    }

    /// Reads, in parallel, what [`Linker::visible`] will need for some names, each in a file.
    pub(super) fn expect_visible(&self, names: &[(FileId, &'a str)]) {
        let needles: Vec<Needle> = names.iter().flat_map(|(_, name)| needles(name)).collect();
        self.catalog.expect(&needles);
        let new = names.iter().filter(|name| self.visible.known(*name).is_none());
        let mut files: Vec<FileId> =
            new.flat_map(|(from, name)| self.declaring_headers(*from, name)).collect();
        files.sort_unstable();
        files.dedup();
        self.catalog.read_all(&files);
    }

    /// The callables of a name in a file, and those that its headers plainly declare.
    pub(super) fn visible(&self, from: FileId, name: &'a str) -> Vec<Located<'a>> {
        let all = self.visible.get(&(from, name), || {
            let mut all = self.callables_in(from, name);
            for header in self.declaring_headers(from, name) {
                let found = self.callables_in(header, name);
                if found.iter().any(|own| own.callable.writing == Writing::Plain) {
                    all.extend(found);
                }
            }
            all.into_iter().map(|found| (found.file, found.callable)).collect()
        });
        all.iter().map(|&(file, callable)| Located { file, callable }).collect()
    }

    /// The callables that a needle names. Those that macros make take longer to find, and are left
    /// out where a function's body is written out.
    pub(super) fn with_body(&self, needle: Needle) -> Vec<Located<'a>> {
        let plain = self.answering(needle.clone());
        let is_body =
            |found: &Located| found.callable.form == Form::Function && found.callable.has_body();
        let is_member = |found: &Located| found.callable.linkage == Linkage::Member;
        if plain.iter().any(|found| is_body(found) || is_member(found)) {
            plain
        } else {
            self.callables(needle)
        }
    }

    /// Those of `all` whose directories share the longest path with that of `from`. Backends lie side
    /// by side, and other programs further off.
    pub(super) fn closest(&self, from: FileId, mut all: Vec<Located<'a>>) -> Vec<Located<'a>> {
        let path = |file| &self.catalog.tree().directory_of(file).path;
        let closeness = |found: &Located| paths::closeness(path(from), path(found.file));
        let best = all.iter().map(closeness).max();
        all.retain(|found| Some(closeness(found)) == best);
        all
    }

    /// The bodies of some heads: their own, those in other files for a prototype, and a template's
    /// specialisations.
    pub(super) fn bodies_of(&self, heads: &[Located<'a>]) -> Vec<Located<'a>> {
        let mut bodies: Vec<Located> =
            heads.iter().copied().filter(|head| head.callable.has_body()).collect();
        let own = bodies.clone();
        for head in heads.iter().filter(|head| head.callable.form == Form::Function) {
            let is_same = |other: &Located| is_same_function(head.callable, other.callable);
            let is_defined = own.iter().any(is_same);
            let is_template = head.callable.signature.text.starts_with("template");
            if is_defined && !(is_template && self.is_header(head.file)) {
                continue;
            }
            let mut others = self.with_body(needle_beside_class(head.callable));
            others.retain(|other| {
                let Callable { form, linkage, signature, .. } = other.callable;
                let is_specialised = || signature.text.replace(' ', "").starts_with("template<>");
                *form == Form::Function
                    && other.callable.has_body()
                    && is_same(other)
                    && (*linkage != Linkage::Internal || self.sees(other.file, head.file))
                    && (!is_defined || (is_specialised() && self.sees(other.file, head.file)))
            });
            if others.iter().any(|other| self.implements(other.file, head.file)) {
                others.retain(|other| self.implements(other.file, head.file));
            }
            for other in self.closest(head.file, others) {
                if !bodies.contains(&other) {
                    bodies.push(other);
                }
            }
        }
        bodies
    }
}

/// A method's name is common, and the files that have its class too are few.
pub(super) fn needle_beside_class(function: &Callable) -> Needle {
    let scope = function.inner_scope();
    let class = (function.linkage == Linkage::Member).then(|| scope.rsplit("::").next()).flatten();
    Needle { beside: class.map(str::to_owned), ..Tag::Callable.of(function.name()) }
}
