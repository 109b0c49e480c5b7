//! The Python modules that are filled from a registry, as by TVM's `_init_api("ir", __name__)`.

use super::annotation::{Annotation, Symbol};
use super::describe::{Describer, Scope};
use super::items::{Module, is_identifier};
use super::layout::{Entry, Extension};
use crate::catalog::Catalog;
use crate::model::{Binding, FileId, Kind, Site};
use crate::sema::python::Fill;
use crate::sema::ty::NamedType;
use crate::source::Language;
use rustc_hash::FxHashMap;

impl Describer<'_, '_> {
    /// Notes the Python class of each native one, which have one type key.
    pub fn learn_objects(&mut self, definitions: &[Site]) {
        let types = || {
            definitions
                .iter()
                .filter(|it| it.key.kind == Kind::Type && it.key.table().is_registry())
        };
        let mut in_python = FxHashMap::default();
        for site in types().filter(|it| {
            self.index.language(it.file) == Language::Python && !self.index.is_test(it.file)
        }) {
            let Some([Binding::At { span, .. }]) = site.fact().map(|it| it.bindings()) else {
                continue;
            };
            let mut callables = self.index.facts(site.file).callables_at(*span);
            if let Some(class) = callables.find(|it| it.is_class() && it.outer.is_none()) {
                let module = self.sema.python().module_name(site.file).to_string();
                in_python.insert(&site.key.name, Symbol { module, path: class.name().to_owned() });
            }
        }
        for site in types().filter(|it| self.index.language(it.file) == Language::Cpp) {
            // Functions take the reference `Span`, and the key is that of `SpanNode` or `SpanObj`.
            let class = site.fact().and_then(|it| it.class()).map_or("", |it| it.name());
            let Some(reference) = class.strip_suffix("Node").or(class.strip_suffix("Obj")) else {
                continue;
            };
            let symbol = in_python
                .get(&site.key.name)
                .filter(|it| it.module.split('.').all(is_identifier))
                .cloned();
            // Of two classes with one name, neither is known to be meant.
            let known = self.objects.entry(reference.to_owned()).or_insert(symbol.clone());
            if *known != symbol {
                *known = None;
            }
        }
    }

    pub fn object_class(&self, class: &NamedType) -> Option<Annotation> {
        Some(self.objects.get(class.name.name())?.clone()?.into())
    }

    /// The module in a file that some calls fill.
    pub fn filled(
        &self,
        dotted: &str,
        file: FileId,
        fills: &[Fill],
        definitions: &[Site],
    ) -> Module {
        let mut entry = Entry::default();
        let mut is_open = false;
        for fill in fills {
            let is_taken = |it: &&Site| {
                it.key.kind == fill.kind
                    && it.key.table() == self.index.rules().registry(&fill.dialect, fill.kind)
            };
            for site in definitions
                .iter()
                .filter(|it| it.key.name.starts_with(&fill.prefix))
                .filter(is_taken)
            {
                entry
                    .members
                    .entry(site.key.name[fill.prefix.len()..].to_owned())
                    .or_default()
                    .sites
                    .push(site.clone());
            }
            let overlaps =
                |prefix: &str| fill.prefix.starts_with(prefix) || prefix.starts_with(&fill.prefix);
            is_open |= self
                .gaps
                .iter()
                .any(|it| it.table.is_none() && it.kind == Some(fill.kind) && overlaps(&it.prefix));
        }
        let extension =
            Extension { key: String::new(), file, dialect: fills[0].dialect.clone(), entry };
        let scope = Scope { extension: &extension, module: dotted, class: None, is_enum: false };
        Module { doc: None, items: self.items(scope, &extension.entry), is_open }
    }
}
