//! Keys that are native functions: the C ABI, kernels and device functions.

use super::Linker;
use crate::model::{
    FileId, Function, Key, Kind, Linkage, Needle, Processor, Qualified, Role, Site, Space,
    name_hash,
};
use crate::source::{Language, Span};

/// A function, and its file.
#[derive(Clone, Copy)]
pub struct Located<'a> {
    pub file: FileId,
    pub function: &'a Function,
}

impl Located<'_> {
    fn key(&self) -> Key {
        let name = self.function.path.name();
        match self.function.processor {
            Processor::Host => Key::new(name, Kind::Function, Space::Library, "c"),
            Processor::Kernel => Key::new(name, Kind::Kernel, Space::Gpu, "gpu"),
            Processor::Device | Processor::HostAndDevice => {
                Key::new(name, Kind::DeviceFunction, Space::Gpu, "gpu")
            }
        }
    }

    pub fn site(&self) -> Site {
        Site::new(
            self.key(),
            if self.function.has_body { Role::Definition } else { Role::Declaration },
            self.file,
            self.function.span,
        )
    }

    /// Whether it may be the body of a prototype with C linkage.
    fn may_be_c(&self) -> bool {
        let Function { path, linkage, processor, .. } = self.function;
        *processor == Processor::Host
            && (*linkage == Linkage::C
                || (*linkage == Linkage::External && path.full() == path.name()))
    }
}

impl<'a> Linker<'a> {
    fn functions_in(&self, file: FileId, name: &str) -> Vec<Located<'a>> {
        let named = self.function_names.find(
            file,
            &self.catalog.facts(file).functions,
            |function| function.path.name(),
            name,
        );
        named.into_iter().map(|function| Located { file, function }).collect()
    }

    pub(super) fn functions(&self, name: &str, class: Option<&str>) -> Vec<Located<'a>> {
        let needle = Needle::Function { name: name.to_owned(), class: class.map(str::to_owned) };
        let all = self.search(needle).flat_map(|(file, _)| self.functions_in(file, name));
        let is_in_class = |path: &Qualified| {
            class.is_none_or(|class| path.full().split("::").any(|part| part == class))
        };
        let is_cpp = |file: FileId| self.catalog.tree().file(file).language == Language::Cpp;
        all.filter(|found| is_in_class(&found.function.path) && is_cpp(found.file)).collect()
    }

    pub(super) fn c_function(&self, name: &str) -> Vec<Site> {
        let mut all = self.functions(name, None);
        all.retain(Located::may_be_c);
        let is_exported = all.iter().any(|found| found.function.linkage == Linkage::C);
        all.iter().filter(|_| is_exported).map(Located::site).collect()
    }

    pub(super) fn device_code(&self, name: &str) -> Vec<Located<'a>> {
        self.functions(name, None)
            .into_iter()
            .filter(|found| found.function.processor != Processor::Host)
            .collect()
    }

    /// The site of a function's own name, if it is a key.
    pub fn function_site(&self, found: Located) -> Option<Site> {
        let is_key = found.function.processor != Processor::Host
            || found.function.linkage == Linkage::C
            || (found.may_be_c() && !self.definitions(&found.key()).is_empty());
        is_key.then(|| found.site())
    }

    /// The device code that `name` means in `file`: what the file defines, else what it includes. A
    /// prototype leads on to its body.
    pub fn device_function(
        &self,
        file: FileId,
        name: &Qualified,
        is_launch: bool,
    ) -> Vec<Located<'a>> {
        let fits = |found: &Located| match found.function.processor {
            Processor::Host => false,
            processor => (processor == Processor::Kernel) == is_launch,
        };
        let best = |mut all: Vec<Located<'a>>| {
            all.retain(|found| {
                is_launch
                    || found.function.linkage != Linkage::Member
                    || name.affinity(&found.function.path) >= Some(Qualified::IN_SCOPE)
                    || name.qualifier().is_some()
            });
            name.best(all, |found| &found.function.path)
        };
        let own = best(self.functions_in(file, name.name()).into_iter().filter(fits).collect());
        if own.iter().any(|found| found.function.has_body) {
            return own;
        }
        let all: Vec<Located> =
            self.functions(name.name(), None).into_iter().filter(fits).collect();
        let mut visible =
            best(all.iter().copied().filter(|found| self.sees(file, found.file)).collect());
        if !visible.iter().any(|found| found.function.has_body) {
            let is_body = |found: &Located| match visible.first() {
                Some(prototype) => {
                    prototype.function.path.full() == found.function.path.full()
                        && found.function.linkage != Linkage::Internal
                }
                None => is_launch && name.affinity(&found.function.path).is_some(),
            };
            let mut bodies: Vec<Located> =
                all.into_iter().filter(|found| found.function.has_body && is_body(found)).collect();
            if !visible.is_empty() {
                bodies = self.nearest(file, bodies, |found| found.file);
            } else if bodies.iter().any(|found| {
                found.file != bodies[0].file
                    || !Language::is_header(&self.catalog.tree().file(found.file).name)
            }) {
                // Without a prototype, only a header that the build may add to the file can hold it.
                bodies.clear();
            }
            visible.extend(bodies);
        }
        visible
    }

    /// The device code that a launch, call or declaration means.
    pub fn device_targets(&self, site: &Site) -> Vec<Located<'a>> {
        let facts = self.catalog.facts(site.file);
        let declared = facts
            .functions
            .iter()
            .find(|function| function.span == site.span)
            .map(|function| &function.path);
        let launched = facts
            .launches
            .iter()
            .find(|launch| launch.span == site.span)
            .map(|launch| &launch.kernel);
        let called = || {
            let caller = facts.functions.iter().find(|function| {
                function.extent.contains(site.span.start) && function.linkage != Linkage::Class
            });
            Qualified::new(
                &site.key.text,
                caller.map(|function| function.path.full()).unwrap_or_default(),
            )
        };
        self.device_function(
            site.file,
            &declared.or(launched).cloned().unwrap_or_else(called),
            site.key.kind == Kind::Kernel,
        )
    }

    /// The launches or calls of a key's name in C++, whatever they resolve to.
    pub(super) fn callers(&self, key: &Key) -> Vec<Site> {
        let (hash, mut sites) = (name_hash(&key.text), Vec::new());
        for (file, facts) in self.search(Needle::Symbol(key.text.clone())) {
            let site = |span: Span| Site::new(key.clone(), Role::Reference, file, span);
            if key.kind == Kind::Kernel {
                sites.extend(
                    facts
                        .launches
                        .iter()
                        .filter(|launch| launch.kernel.name() == key.text)
                        .map(|launch| site(launch.span)),
                );
            } else if key.space == Space::Gpu || !self.has_own(file, &key.text) {
                let calls = facts.calls.iter().filter(|(called, _)| *called == hash);
                sites.extend(
                    calls.map(|&(_, start)| {
                        site(Span { start, end: start + key.text.len() as u32 })
                    }),
                );
            }
        }
        sites
    }

    /// Whether a file has a function of this name that hides the C one.
    pub(super) fn has_own(&self, file: FileId, name: &str) -> bool {
        self.functions_in(file, name).iter().any(|found| !found.may_be_c())
    }
}
