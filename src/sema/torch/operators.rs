//! An operator's schemas, and the kernels that are registered for it.

use crate::dialect::torch::{DERIVATIVES, META_BACKEND, TAGS, is_placeholder};
use crate::model::{Binding, FileId, Key, Kind, Passing, Role, Signature, Site, Table};
use crate::sema::exports::{Exports, Sides};
use crate::source::Language;
use std::rc::Rc;

impl Exports<'_> {
    pub fn has_operator_tables(&self) -> bool {
        !self.operator_tables().is_empty()
    }

    /// Whether a table has a definition. Its generator adds overloads that no file shows.
    pub fn is_listed(&self, definition: &Site) -> bool {
        self.catalog.language(definition.file) == Language::Yaml
    }

    /// Whether Python defines an operator in a namespace that is not known, so that only its name
    /// ties it to any other site.
    pub fn may_be_namesake(&self, definition: &Site) -> bool {
        definition.key.is_operator()
            && Key::owner_name(&definition.key.name) == Key::OPEN
            && self.catalog.language(definition.file) == Language::Python
    }

    /// The files that list operators, such as `native_functions.yaml`.
    pub fn operator_tables(&self) -> &[FileId] {
        let tree = self.catalog.tree();
        let is_table = |file: &FileId| {
            tree.file(*file).language == Language::Yaml
                && ![DERIVATIVES, TAGS].contains(&&*tree.file(*file).name)
        };
        self.operators.tables.get_or_init(|| {
            let mut files: Vec<FileId> = tree.live().filter(is_table).collect();
            files.sort_unstable_by_key(|file| tree.order(*file));
            files
        })
    }

    /// The operators of a name that those files list.
    pub fn listed_operators(&self, name: &str) -> Vec<Site> {
        let mut found = Vec::new();
        for &file in self.operator_tables() {
            let facts = self.fact_names.find(
                file,
                &self.catalog.facts(file).facts,
                |fact| &fact.name,
                name,
            );
            found.extend(facts.into_iter().map(|fact| (file, fact.clone())));
        }
        if found.iter().any(|(_, it)| it.definition().is_some_and(|it| !it.is_secondary)) {
            found.retain(|(_, it)| it.definition().is_some_and(|it| !it.is_secondary));
        }
        self.sites_of_all(&found)
    }

    /// The definitions of one overload of an operator, or of all.
    pub fn overloads(&self, key: &Key, overload: Option<&String>) -> Vec<Site> {
        let chosen = |all: Rc<[Site]>| -> Vec<Site> {
            let fits = |site: &&Site| overload.is_none() || overload == site.overload.as_ref();
            all.iter().filter(fits).cloned().collect()
        };
        let mut found = chosen(self.definitions(key));
        // What a table generates stands at the entry of another overload or operator.
        let is_written = |site: &Site| {
            !self.is_listed(site) || !site.definition().is_some_and(|it| it.is_secondary)
        };
        if found.iter().any(is_written) {
            found.retain(is_written);
        }
        if found.is_empty() { chosen(self.every_definition(key)) } else { found }
    }

    /// The operator that a key means among those whose namespace nothing states: `*::silu` or `*_ops::silu`,
    /// for `_C_ops::silu`.
    pub fn open_operator(&self, key: &Key) -> Option<Key> {
        let (namespace, name) = key.name.split_once(Table::Dispatcher.separator())?;
        let fits = |site: &&Site| {
            let open = site.key.name.strip_prefix(Key::OPEN).and_then(|rest| rest.split_once("::"));
            open.is_some_and(|(suffix, _)| !suffix.is_empty() && namespace.ends_with(suffix))
        };
        if let Some(site) = self.exports_named(name).iter().find(fits) {
            return Some(site.key.clone());
        }
        let open = Key { name: format!("{}::{name}", Key::OPEN), ..key.clone() };
        self.is_defined(&open).then_some(open)
    }

    /// The places that give an operator, or one of its overloads, a kernel.
    pub fn kernel_registrations(&self, key: &Key, overload: Option<&String>) -> Vec<Site> {
        let sides = if key.is_operator() { Sides::Both } else { Sides::Native };
        self.kernels_on(sides, key, overload)
    }

    fn kernels_on(&self, sides: Sides, key: &Key, overload: Option<&String>) -> Vec<Site> {
        if key.kind != Kind::Operator {
            return Vec::new();
        }
        let mut kernels = self.fact_sites(key, sides, |role| role == Role::Implementation);
        kernels.retain(|kernel| overload.is_none() || overload == kernel.overload.as_ref());
        kernels
    }

    /// The places that name a backend of an operator, or give it a fake. The definitions that it
    /// delegates to are among them.
    pub fn backend_registrations(&self, key: &Key, overload: Option<&String>) -> Vec<Site> {
        let mut sites = self.fact_sites(key, Sides::Both, |role| role != Role::Definition);
        sites.extend(self.sites_resolving_to(key, Sides::Both));
        sites.retain(|site| overload.is_none() || overload == site.overload.as_ref());
        for definition in self.overloads(key, overload) {
            for binding in definition.fact().into_iter().flat_map(|fact| fact.bindings()) {
                if let Binding::Operator { key: name, overload } = binding {
                    sites.extend(
                        self.overloads(&Key { name: name.clone(), ..key.clone() }, Some(overload)),
                    );
                }
            }
        }
        sites
    }

    /// The C++ kernel that only computes an operator's shapes, as a fake would.
    pub fn meta_kernel(&self, site: &Site) -> Option<Site> {
        let mut kernels =
            self.kernels_on(Sides::Native, &site.key, site.overload.as_ref()).into_iter();
        kernels.find(|kernel| {
            self.catalog.language(kernel.file) == Language::Cpp
                && kernel.fact().and_then(|fact| fact.backend()) == Some(META_BACKEND)
        })
    }

    /// The schemas of the overload that a site means, each with its definition.
    pub fn schemas(&self, site: &Site) -> Vec<(Site, Signature)> {
        let mut all = Vec::new();
        for definition in
            self.definitions(&site.key).iter().filter(|it| it.overload == site.overload)
        {
            let signature = definition.definition().and_then(|it| it.signature.as_ref());
            match signature.filter(|it| it.returns.width() > 0 && !it.has(Passing::OtherPositions))
            {
                Some(signature) => all.push((definition.clone(), signature.clone())),
                None => return Vec::new(),
            }
        }
        // Where several builds have a schema, a file that has its own means that.
        if all.iter().any(|(it, _)| it.file == site.file) {
            all.retain(|(it, _)| it.file == site.file);
        }
        all
    }

    /// Whether two schemas of one operator are never in one build, which takes each overload once.
    pub fn are_rival_schemas(one: &Site, other: &Site) -> bool {
        let schema = one.definition().and_then(|it| it.signature.as_ref());
        one.overload == other.overload && !schema.is_some_and(is_placeholder)
    }
}
