//! The sites in one file, and the ones under a cursor.

use super::{Effort, Occasion, Resolver};
use crate::model::python::Use;
use crate::model::{
    CallForm, CallId, Callable, Certainty, Fact, FileId, Key, Kind, Linkage, Needle, Presence,
    Processor, Role, Site, Table, Tag,
};
use crate::records::Declared;
use crate::sema::exports::{Exports, FileFact, variable_site};
use crate::sema::python::{NativeRef, SharedLibrary, Value};
use crate::sema::{Candidate, Evaluated, Located, Resolution, Stage};
use crate::source::{Family, Language, Span};
use crate::workspace::paths;
use std::rc::Rc;
use std::sync::Arc;

/// The facts that a cursor means: those whose name it is on, else those of the call around it.
fn under(mut facts: Vec<FileFact>, offset: u32) -> Vec<FileFact> {
    let is_on_name = |(_, fact): &FileFact| fact.place.piece_at(offset).is_some();
    if facts.iter().any(is_on_name) {
        facts.retain(is_on_name);
    } else {
        facts.retain(|(_, fact)| fact.place.extent.contains(offset));
    }
    facts
}

impl Resolver<'_> {
    /// The facts that reading a file gives, and those that evaluating it or its calls of helpers adds.
    fn facts_with(&self, file: FileId, evaluated: Vec<Arc<Fact>>) -> Vec<FileFact> {
        let read = self.catalog.facts(file).facts.iter().cloned();
        self.with_instances(file, read.chain(evaluated))
    }

    /// At least those of them that are at an offset.
    fn facts_at(&self, file: FileId, offset: u32) -> Vec<FileFact> {
        let read =
            self.catalog.facts(file).facts_around(Span { start: offset, end: offset }).cloned();
        self.with_instances(file, read.chain(self.python(Stage::Source).facts_at(file, offset)))
    }

    fn with_instances(
        &self,
        file: FileId,
        facts: impl Iterator<Item = Arc<Fact>>,
    ) -> Vec<FileFact> {
        let mut all: Vec<FileFact> = facts.map(|fact| (file, fact)).collect();
        all.extend(self.exports.instances_in(file));
        Exports::drop_superseded(&mut all);
        all
    }

    /// The facts of a file's calls.
    fn evaluated_in(&self, file: FileId) -> Rc<[Arc<Fact>]> {
        self.evaluated.get(&file, || self.python(Stage::Source).facts_in(file).into())
    }

    /// Announces what checking a file will ask about its keys, so that one search serves all.
    pub fn expect_keys_of(&self, file: FileId) {
        if !self.catalog.has_to_search() {
            return;
        }
        let facts = self.facts_with(file, self.evaluated_in(file).to_vec());
        let mut keys: Vec<Key> =
            self.exports.sites_of_all(&facts).into_iter().map(|it| it.key).collect();
        for used in &self.catalog.facts(file).python.uses {
            let value = self.python(Stage::Source).evaluate(file, used.node);
            keys.extend(
                value.spelled_keys().filter(|it| it.group.is_none()).map(|it| it.key.clone()),
            );
        }
        self.exports.expect_definitions(&keys);
    }

    /// The sites of a file's own facts in one role.
    pub fn fact_sites_in(&self, file: FileId, role: Role) -> Vec<Site> {
        let mut facts = self.facts_with(file, self.evaluated_in(file).to_vec());
        facts.retain(|(_, fact)| fact.role() == role);
        self.exports
            .sites_of_all(&facts)
            .into_iter()
            .flat_map(|site| self.exports.resolve_site_keys(site))
            .collect()
    }

    /// Whether a file may have C functions or kernels.
    fn has_functions_as_keys(&self, file: FileId) -> bool {
        let is_key = |it: &Callable| it.linkage == Linkage::C || it.processor != Processor::Host;
        let facts = self.catalog.facts(file);
        self.catalog.language(file) == Language::Cpp
            || facts.callables.iter().any(is_key)
            || !facts.variables.is_empty()
    }

    /// The definitions that reading a file gives.
    pub fn definitions_in(&self, file: FileId) -> Vec<Site> {
        let mut sites = self.fact_sites_in(file, Role::Definition);
        if self.has_functions_as_keys(file) {
            let callables = self.catalog.facts(file).callables.iter();
            let bodies: Vec<Located> = callables
                .filter(|callable| callable.has_body())
                .map(|callable| Located { file, callable })
                .collect();
            let global = bodies
                .iter()
                .filter(|found| found.may_be_c() && self.catalog.language(file) == Language::Cpp);
            let needles: Vec<Needle> =
                global.map(|f| Tag::Callable.of(f.callable.name())).collect();
            self.catalog.expect(&needles);
            sites.extend(bodies.iter().filter_map(Located::jvm_site));
            sites.extend(bodies.into_iter().filter_map(|found| self.exports.function_site(found)));
        }
        if self.catalog.language(file).is_in(Family::Records) {
            sites.extend(self.catalog.declarations().in_file(file).map(Declared::site));
        }
        sites
    }

    /// The definitions that evaluating the workspace's Python gives.
    pub fn evaluated_definitions(&self, evaluated: &Evaluated) -> Vec<Site> {
        let mut facts: Vec<FileFact> = evaluated.definitions.values().flatten().cloned().collect();
        facts.sort_by_key(|(file, fact)| (*file, fact.place.span));
        let kernels = self.exports.all_device_code_in_python();
        self.exports.sites_of_all(&facts).into_iter().chain(kernels).collect()
    }

    /// The sites under a cursor.
    pub fn sites_at(&self, file: FileId, offset: u32) -> Vec<Site> {
        let mut facts = self.facts_at(file, offset);
        facts.retain(|(_, fact)| fact.place.included.is_none());
        let sites = self.exports.sites_of_all(&under(facts, offset)).into_iter();
        let mut sites: Vec<Site> =
            sites.flat_map(|site| self.exports.resolve_site_keys(site)).collect();
        // A site that is only possible needs a definition.
        sites.retain(|site| site.presence.names_key() || self.exports.is_defined(&site.key));
        if !sites.is_empty() {
            return sites;
        }

        let facts = self.catalog.facts(file);
        for used in facts.python.uses.iter().filter(|used| used.span.contains(offset)) {
            sites.extend(self.use_sites(file, used, None));
            for code in self.exports.device_code_used(file, used) {
                sites.push(Site::new(
                    self.exports.site_of_code(code).key,
                    Role::Reference,
                    file,
                    used.span,
                ));
            }
        }
        for piece in facts
            .calls
            .all()
            .iter()
            .filter(|it| it.form == CallForm::NamePiece && it.span.contains(offset))
        {
            for kernel in self.exports.kernels_named_at(file, piece.span) {
                sites.push(
                    Site::new(kernel.site().key, Role::Reference, file, piece.span)
                        .at_most(Certainty::Guessed),
                );
            }
        }
        if sites.is_empty() {
            sites = self.module_sites(file, offset);
            sites.extend(self.lost_registration(file, offset));
        }
        if sites.is_empty() {
            // The quotes count too.
            let is_here = |span: Span, _: &str| span.start <= offset + 1 && offset <= span.end;
            sites = self.string_sites(file, None, is_here);
        }
        for constant in facts.constants.iter().filter(|it| it.extent.contains(offset)) {
            sites.extend(self.constant_sites(file, constant));
        }
        if self.has_functions_as_keys(file) {
            let declared = facts.callables.iter().filter(|callable| callable.span.contains(offset));
            for code in declared.map(|callable| Located { file, callable }) {
                let method = code.jvm_site().filter(|it| !self.exports.jvm_partners(it).is_empty());
                sites.extend(method.or_else(|| self.exports.function_site(code)));
            }
            let mut calls = facts.calls.all().iter().filter(|call| call.span.contains(offset));
            if sites.is_empty() {
                sites.extend(calls.find_map(|call| self.exports.call_site(file, call)));
            }
            let variables =
                facts.variables.iter().filter(|it| it.span.contains(offset) && sites.is_empty());
            sites.extend(
                variables.map(|variable| variable_site(file, variable)).collect::<Vec<_>>(),
            );
        }
        sites
    }

    /// The extension modules that the name under a cursor imports.
    fn module_sites(&self, file: FileId, offset: u32) -> Vec<Site> {
        let mut sites = Vec::new();
        for &(span, node) in
            self.catalog.facts(file).python.imports.iter().filter(|it| it.0.contains(offset))
        {
            let value = self.python(Stage::Source).evaluate(file, node);
            let paths = value.native_refs().filter_map(NativeRef::as_path);
            for path in paths.filter(|path| !path.is_foreign(self.catalog.rules())) {
                let modules = self.exports.imported_modules(file, path).into_iter();
                sites.extend(modules.map(|it| Site::new(it.key, Role::Reference, file, span)));
            }
        }
        sites
    }

    /// The type key that the class under a cursor probably has, where its decorator comes from a module that its
    /// own package lacks: `kiln.Pot` for `@register_pottery class Pot` in the package `kiln`.
    fn lost_registration(&self, file: FileId, offset: u32) -> Option<Site> {
        let facts =
            (self.catalog.language(file) == Language::Python).then(|| self.catalog.facts(file))?;
        let class = facts
            .callables
            .iter()
            .find(|it| it.is_class() && (it.span.start..=it.span.end).contains(&offset))?;
        let decorators = &facts.python.class(facts.id_of(class))?.decorators;
        let is_lost = |call: &CallId| {
            let value = self.python(Stage::Source).evaluate(file, facts.python.calls[*call].callee);
            let mut paths = value.native_refs().filter_map(NativeRef::as_path);
            paths.any(|path| path.package.is_some() && path.name().starts_with("register"))
        };
        decorators.iter().find(|call| is_lost(call))?;
        let package = paths::file_name(&self.catalog.tree().directory_of(file).path);
        let mut keys =
            self.exports.keys_spelled(&format!("{package}.{}", class.name())).into_iter();
        let key = keys.find(|key| key.kind == Kind::Type && key.table().is_registry())?;
        Some(Site::new(key, Role::Reference, file, class.span).at_most(Certainty::Guessed))
    }

    /// The sites in a file that others include as a list of names. Their facts are the includers'.
    pub fn list_entries(&self, file: FileId) -> Vec<Site> {
        let tree = self.catalog.tree();
        let path = Some(tree.path(file));
        let mut entries = Vec::new();
        for (includer, facts) in self.catalog.search(Tag::List.of(&tree.file(file).name)) {
            let listed = facts.facts.iter().filter(|fact| fact.place.included == path);
            entries.extend(listed.map(|fact| (includer, fact.clone())));
        }
        self.exports.sites_of_all(&entries)
    }

    /// The sites of these names that some macro's body spells, each at the macro's call.
    pub fn spelled_in_defines(&self, names: &[String]) -> Vec<Site> {
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        let mut facts = self.exports.facts_tagged(Tag::Fact, &names);
        facts.retain(|(_, fact)| fact.place.in_define.is_some());
        let mut sites = self.exports.sites_of_all(&facts);
        sites.retain(|site| site.presence.names_key() || self.exports.is_defined(&site.key));
        sites
    }

    /// The keys that the name under a cursor would have, defined or not, and that name's span.
    pub fn spelled_at(&self, file: FileId, offset: u32) -> Option<(Vec<Candidate>, Span)> {
        let facts = self.facts_at(file, offset);
        let is_here =
            |fact: &Fact| fact.role() == Role::Reference && fact.place.span.contains(offset);
        if let Some((_, fact)) = facts.iter().find(|(_, fact)| is_here(fact)) {
            let keys = self
                .exports
                .sites_of(file, fact)
                .into_iter()
                .map(|site| Candidate::spelled(site.key, site.presence));
            return Some((keys.collect(), fact.place.span));
        }
        let facts = self.catalog.facts(file);
        let used = facts.python.uses.iter().find(|used| used.span.contains(offset))?;
        let value = self.python(Stage::Types).evaluate(file, used.node);
        let resolution =
            self.resolve_value(Occasion::of_use(file, facts, used), &value, Effort::Proof);
        let spelled =
            resolution.spelled_but_unfound().flat_map(|native| self.exports.spelled_keys(native));
        Some((spelled.collect(), used.span))
    }

    /// The sites of a use. With `wanted`, those of keys in other tables may be left out.
    pub fn use_sites(&self, file: FileId, used: &Use, wanted: Option<Table>) -> Vec<Site> {
        let at = Occasion { wanted, ..Occasion::of_use(file, self.catalog.facts(file), used) };
        let role = if used.declares { Role::Declaration } else { Role::Reference };
        self.sites_for(at, &self.resolve(at, used.node, Effort::Best), role, used.presence)
    }

    /// The sites of a use on the way of a trace, which asks about every call.
    pub fn traced_sites(&self, file: FileId, used: &Use) -> Vec<Site> {
        let at =
            Occasion { is_quiet: true, ..Occasion::of_use(file, self.catalog.facts(file), used) };
        let role = if used.declares { Role::Declaration } else { Role::Reference };
        self.sites_for(at, &self.resolve(at, used.node, Effort::Best), role, used.presence)
    }

    /// The sites of a value that a name has in one call of its function.
    pub fn value_sites(&self, file: FileId, span: Span, value: &Value) -> Vec<Site> {
        let at = Occasion::at(file, span, "");
        self.sites_for(at, &self.look_up(file, value), Role::Reference, Presence::Required)
    }

    /// Those of [`Resolver::use_sites`] that are no guess.
    pub fn proven_sites(&self, file: FileId, used: &Use) -> Vec<Site> {
        let at = Occasion::of_use(file, self.catalog.facts(file), used);
        let role = if used.declares { Role::Declaration } else { Role::Reference };
        let mut sites =
            self.sites_for(at, &self.resolve(at, used.node, Effort::Proof), role, used.presence);
        sites.retain(|site| !site.is_guess());
        sites
    }

    /// The sites that a name makes: one for each target, or for the key that it needs and lacks.
    /// `presence` is the name's own.
    pub(super) fn sites_for(
        &self,
        at: Occasion,
        resolution: &Resolution,
        role: Role,
        presence: Presence,
    ) -> Vec<Site> {
        let site = |target: &Candidate| {
            let path = || self.catalog.tree().path(at.file);
            tracing::debug!(key = target.key.name, evidence = ?target.evidence, file = path(), offset = at.span.start, "use");
            Site {
                certainty: target.certainty(),
                presence: if target.presence == Presence::Required {
                    presence
                } else {
                    target.presence
                },
                overload: target.overload.clone(),
                ..Site::new(target.key.clone(), role, at.file, at.span)
            }
        };
        resolution.targets.iter().chain(resolution.missing_key()).map(site).collect()
    }

    /// The uses in a file that need a key to exist, each with the library that it asks. Those that
    /// are only possible cannot be broken.
    pub fn required_uses(&self, file: FileId) -> Vec<(Site, Option<SharedLibrary>)> {
        let mut sites = Vec::new();
        let facts = self.catalog.facts(file);
        // An annotated variable may be given its value elsewhere. A function's head is an entry.
        let is_function = |used: &Use| facts.callables_at(used.span).next().is_some();
        for used in facts.python.uses.iter().filter(|used| !used.declares || is_function(used)) {
            let library = || {
                let value = self.python(Stage::Source).evaluate(file, used.node);
                Some(
                    value
                        .spelled_keys()
                        .find(|it| it.presence == Presence::Required)?
                        .library
                        .clone(),
                )
            };
            if let Some(library) = self.sift(file, used.node, library) {
                let found = self.use_sites(file, used, None).into_iter();
                sites.extend(found.map(|site| (site, library.clone())));
            }
        }
        sites
    }

    /// The keys that a file may use, but for those that a string merely equals.
    pub fn used_keys(&self, file: FileId) -> Vec<Key> {
        let module = &self.catalog.facts(file).python;
        let uses = module.uses.iter().filter(|used| !used.declares);
        let mut sites: Vec<Site> = uses.flat_map(|used| self.use_sites(file, used, None)).collect();
        sites.extend(self.fact_sites_in(file, Role::Reference));
        sites.extend(self.attribute_sites(file, None, |_| true));
        sites.into_iter().map(|site| site.key).collect()
    }
}
