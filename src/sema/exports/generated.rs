//! Python modules that a build generates, and whose names follow from native ones.

use super::{Exports, candidates};
use crate::model::{GeneratedApi, Key, Kind, Table, Tag};
use crate::sema::python::NativePath;
use crate::sema::{Candidate, Evidence};
use crate::source::spelling::snake_case;

impl Exports<'_> {
    /// The keys that Python spells as `key` is: `MirrorTiles` for `mirror_tiles`. An underscore keeps
    /// such a name apart from a builtin, as in `_max`.
    pub fn respelled_keys(&self, key: &Key) -> Vec<Candidate> {
        let rules = self.catalog.rules().calls.iter();
        let respelling = rules.filter(|rule| rule.snake_case && rule.dialect == key.dialect);
        let wanted = key.name.trim_start_matches('_');
        let mut found = Vec::new();
        for (file, facts) in
            respelling.flat_map(|rule| self.catalog.search(Tag::Fact.of(&rule.call[0])))
        {
            for fact in facts.facts.iter().filter(|fact| fact.dialect == key.dialect) {
                if fact.definition().is_some()
                    && snake_case(&fact.name).trim_start_matches('_') == wanted
                {
                    found.extend(
                        self.sites_of(file, fact)
                            .into_iter()
                            .map(|site| Candidate::new(site.key, Evidence::Route)),
                    );
                }
            }
        }
        found
    }

    /// The key `lex.native.version` for `lex.native._ffi_api.version`, where the build generates that module.
    pub fn in_generated_api(&self, path: &NativePath) -> Vec<Candidate> {
        let rules = self.catalog.rules();
        let GeneratedApi { module, dialect } = &rules.conventions.generated_api;
        if path.package.is_none()
            || !path.native_part().split('.').any(|part| part == module)
            || path.name() == module
        {
            return Vec::new();
        }
        let name =
            path.dotted.split('.').filter(|part| part != module).collect::<Vec<_>>().join(".");
        let defined =
            |kind| self.definitions(&Key::new(&name, kind, rules.registry(dialect, kind), dialect));
        let mut found =
            [Kind::Function, Kind::Type, Kind::Method, Kind::Field].into_iter().map(defined);
        candidates(found.find(|it| !it.is_empty()).unwrap_or_default().iter(), Evidence::Route)
    }

    /// The C function for `module.lib.name`, where cffi builds that module. It is a guess unless some
    /// file builds a module of that name.
    pub fn in_generated_library(&self, path: &NativePath) -> Vec<Candidate> {
        let rules = self.catalog.rules();
        let customs = &rules.conventions.generated_library;
        let [name, attribute, module] =
            path.native_part().rsplit('.').take(3).collect::<Vec<_>>()[..]
        else {
            return Vec::new();
        };
        if attribute != customs.attribute || path.is_foreign(rules) {
            return Vec::new();
        }
        let definitions = self.definitions(&Key::new(name, Kind::Function, Table::Library, "c"));
        let Some(first) = definitions.first() else { return Vec::new() };
        let is_built = self.catalog.search(Tag::Use.of(&customs.builder)).any(|(_, facts)| {
            facts.python.texts.iter().any(|text| Key::last_name(&facts.names[text.value]) == module)
        });
        vec![Candidate::new(
            first.key.clone(),
            if is_built { Evidence::Route } else { Evidence::GeneratedModule },
        )]
    }
}
