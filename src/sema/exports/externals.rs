//! What a name in a `cdef extern` block is in C or C++.

use super::Exports;
use crate::model::{Callable, FileId, Linkage, Qualified, Tag};
use crate::sema::Located;
use crate::sema::cpp::{Reach, Reference};

impl<'a> Exports<'a> {
    /// The workspace's headers that a block in `from` names. One with no header, as after
    /// `from *`, relies on those of the other blocks in its module.
    pub fn external_headers(&self, from: FileId, header: Option<&String>) -> Vec<FileId> {
        let tree = self.catalog.tree();
        if let Some(header) = header {
            return Vec::from_iter(tree.find_include(from, header));
        }
        let mut headers = Vec::new();
        for (main, _) in self.python.compiled_into(from) {
            for &part in self.python.parts(main).iter() {
                let written = self.catalog.facts(part).python.headers.iter();
                headers.extend(written.filter_map(|header| tree.find_include(part, header)));
            }
        }
        headers
    }

    /// The bodies and the declarations that those headers have for a name, in any `#if` branch.
    pub fn external_code(
        &self,
        from: FileId,
        name: &Qualified,
        header: Option<&String>,
    ) -> Vec<Located<'a>> {
        let headers = self.external_headers(from, header);
        if !headers.is_empty() {
            let admits = |callable: &Callable| callable.is_function() || callable.is_class();
            let reference = Reference::new(from, 0, name, admits);
            return self.cpp.resolve(reference.reaching(Reach::Headers(&headers))).all();
        }
        // A header that is not in the workspace belongs to a library that is not either.
        if header.is_some() {
            return Vec::new();
        }
        let mut all = self.cpp.callables(Tag::Callable.of(name.name()));
        all.retain(|found| found.callable.linkage == Linkage::C);
        all
    }
}
