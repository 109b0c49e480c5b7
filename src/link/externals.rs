//! What a name in a `cdef extern` block is in C or C++.

use super::callees::{Located, best};
use super::linker::Linker;
use crate::model::{FileId, Form, Linkage, Qualified, Tag};

impl<'a> Linker<'a> {
    /// The workspace's headers that a block in `from` names. One with no header, as after
    /// `from *`, relies on those of the other blocks in its module.
    pub fn external_headers(&self, from: FileId, header: Option<&String>) -> Vec<FileId> {
        let tree = self.catalog.tree();
        if let Some(header) = header {
            return Vec::from_iter(tree.find_include(from, header));
        }
        let mut headers = Vec::new();
        for (main, _) in self.evaluator.compiled_into(from) {
            for &part in self.evaluator.parts(main).iter() {
                let written = self.catalog.facts(part).python.headers.iter();
                headers.extend(written.filter_map(|header| tree.find_include(part, header)));
            }
        }
        headers
    }

    /// The declarations and bodies that those headers have for a name, in any `#if` branch, and the
    /// bodies of those declarations elsewhere.
    pub(super) fn external(
        &self,
        from: FileId,
        name: &Qualified,
        header: Option<&String>,
    ) -> Vec<Located<'a>> {
        let headers = self.external_headers(from, header);
        if headers.is_empty() {
            // A header that is not in the workspace belongs to a library that is not either.
            let mut all = if header.is_some() {
                Vec::new()
            } else {
                self.callables(Tag::Callable.of(name.name()))
            };
            all.retain(|found| found.callable.linkage == Linkage::C);
            return all;
        }
        let visible = |tags: &[Tag]| {
            let mut files: Vec<FileId> = tags
                .iter()
                .flat_map(|tag| self.catalog.may_mention(&tag.of(name.name())))
                .collect();
            files.retain(|file| headers.iter().any(|header| self.sees(*header, *file)));
            files.sort_unstable_by_key(|file| self.catalog.tree().order(*file));
            files.dedup();
            self.catalog.read_all(&files);
            let all = files.into_iter().flat_map(|file| self.callables_in(file, name.name()));
            let is_meant = |found: &Located| {
                let is_member = found.callable.linkage == Linkage::Member;
                found.callable.tag().is_some_and(|tag| tags.contains(&tag))
                    && matches!(found.callable.form, Form::Function | Form::Class)
                    && (!is_member || name.qualifier().is_some())
            };
            best(name, all.filter(is_meant))
        };
        let mut heads = visible(&[Tag::Callable]);
        if heads.is_empty() {
            heads = visible(&[Tag::Made]);
        }
        let (mut found, prototypes): (Vec<Located>, Vec<Located>) =
            heads.into_iter().partition(|head| head.callable.has_body());
        let mut elsewhere = self.bodies_of(&prototypes);
        elsewhere.retain(|body| !found.contains(body));
        // A body in the `#else` of its own prototype only stands in where the real one is not built.
        if !elsewhere.is_empty() {
            found.retain(|body| !prototypes.iter().any(|head| head.file == body.file));
        }
        found.extend(elsewhere);
        [found, prototypes].concat()
    }
}
