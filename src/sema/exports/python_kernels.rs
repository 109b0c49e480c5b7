//! Kernels and device functions in Python files, and their uses.

use super::Exports;
use crate::model::python::Use;
use crate::model::{Callable, FileId, Key, Kind, Linkage, Needle, Processor, Site, Tag};
use crate::sema::Located;
use crate::sema::python::PyDef;
use crate::source::Span;
use crate::source::spelling::KERNEL_MARK;

impl<'a> Exports<'a> {
    /// The device code of a name in Python, and in its strings.
    pub fn device_code_in_python(&self, name: &str) -> Vec<Located<'a>> {
        let files = self.catalog.mentioning(&[Tag::Kernel.of(name)]).into_iter();
        let named = files.flat_map(|file| self.cpp.callables_in(file, name));
        named.filter(|code| code.callable.processor != Processor::Host).collect()
    }

    /// The sites of all of it.
    pub fn all_device_code_in_python(&self) -> Vec<Site> {
        let mut needles = vec![Tag::Kernel.of(KERNEL_MARK)];
        for rule in &self.catalog.rules().kernels {
            needles.extend(rule.marks().map(|it| Tag::KernelSign.of(&rule.sign_of(it))));
        }
        let all = self.device_code_answering(&needles);
        let undecided = all.iter().filter(|it| self.may_be_device_function(**it));
        self.catalog
            .expect(&undecided.map(|it| Tag::Use.of(it.callable.name())).collect::<Vec<_>>());
        all.into_iter().map(|code| self.site_of_code(code)).collect()
    }

    fn device_code_answering(&self, needles: &[Needle]) -> Vec<Located<'a>> {
        let mut found = Vec::new();
        for file in self.catalog.mentioning(needles) {
            let callables = self.catalog.facts(file).callables.iter();
            found.extend(
                callables
                    .filter(|it| it.processor != Processor::Host)
                    .map(|callable| Located { file, callable }),
            );
        }
        found
    }

    /// The device code that a name in Python stands for.
    pub fn device_code_used(&self, file: FileId, used: &Use) -> Vec<Located<'a>> {
        let value = self.python.evaluate(file, used.node);
        let code = value.definitions().map(|it| Located {
            file: it.file,
            callable: self.catalog.facts(it.file).callable(it.id),
        });
        code.filter(|it| it.callable.is_python_device_code()).collect()
    }

    fn uses_in(&self, file: FileId, code: Located<'a>) -> impl Iterator<Item = (FileId, &'a Use)> {
        let facts = self.catalog.facts(file);
        let name_of = |used: &Use| &facts.names[used.name];
        let named = self.use_names.find(file, &facts.python.uses, name_of, code.callable.name());
        named
            .into_iter()
            .filter(move |used| self.device_code_used(file, used).contains(&code))
            .map(move |used| (file, used))
    }

    /// The names that stand for a kernel or a device function, with those in imports.
    pub fn uses_of_device_code(&self, code: Located<'a>) -> Vec<(FileId, &'a Use)> {
        // Many a method is called `kernel`, and many a nested function `main`.
        let files = match code.callable.outer {
            Some(_) => vec![code.file],
            None => self.catalog.mentioning(&[Tag::Use.of(code.callable.name())]),
        };
        files
            .into_iter()
            .flat_map(|file| self.uses_in(file, code))
            .chain(self.uses_in_bases(code))
            .collect()
    }

    /// Where a kernel that is a method is named by the bases of its class, as in `self.kernel[grid](x)`.
    fn uses_in_bases(&self, code: Located<'a>) -> Vec<(FileId, &'a Use)> {
        let facts = self.catalog.facts(code.file);
        let class = facts.callables_around(code.callable.extent).find(|it| it.is_class());
        let Some(class) = class.filter(|_| code.callable.linkage == Linkage::Member) else {
            return Vec::new();
        };
        let mut found = Vec::new();
        for base in self
            .python
            .lineage(PyDef { file: code.file, id: facts.id_of(class) })
            .into_iter()
            .skip(1)
        {
            let facts = self.catalog.facts(base.file);
            let is_of_self = |used: &&Use| {
                facts.names.is(used.name, code.callable.name())
                    && used.receiver.is_some_and(|it| matches!(&facts.names[it], "self" | "cls"))
                    && facts.callable(base.id).extent.covers(used.span)
            };
            found.extend(facts.python.uses.iter().filter(is_of_self).map(|used| (base.file, used)));
        }
        found
    }

    /// The device code that a place in Python is in.
    pub fn device_code_around(&self, file: FileId, span: Span) -> Option<Located<'a>> {
        let is_around = |it: &&Callable| {
            it.is_python_device_code() && it.body.is_some_and(|body| body.covers(span))
        };
        let callable = self.catalog.facts(file).callables_around(span).find(is_around)?;
        Some(Located { file, callable })
    }

    fn is_on_host(&self, file: FileId, used: &Use) -> bool {
        !used.is_import() && self.device_code_around(file, used.span).is_none()
    }

    /// Whether a function's decorator and its own file leave open if it is a kernel.
    fn may_be_device_function(&self, code: Located<'a>) -> bool {
        code.callable.is_kernel()
            && self
                .catalog
                .rules()
                .of_kernels(code.callable.device_dialect())
                .any(|rule| rule.shared)
            && !self.uses_in(code.file, code).any(|(file, used)| self.is_on_host(file, used))
    }

    /// The site of a function's own name. What only device code uses is no kernel, whatever marks it.
    pub fn site_of_code(&self, code: Located<'a>) -> Site {
        let site = code.site();
        if !self.may_be_device_function(code) {
            return site;
        }
        let mut uses = self.uses_of_device_code(code);
        uses.retain(|(_, used)| !used.is_import());
        if uses.is_empty() || uses.iter().any(|(file, used)| self.is_on_host(*file, used)) {
            return site;
        }
        Site { key: Key { kind: Kind::DeviceFunction, ..site.key }, ..site }
    }
}
