//! MLIR's keys: their records, and the names that the generated Python modules have for them.

use super::{Exports, Sides};
use crate::model::python::{Body, Node};
use crate::model::{Key, Kind, Lookup, Qualified, Role, Site, Table};
use crate::records::Declared;
use crate::sema::python::{NativePath, NativeRef, PyDef, Value};
use crate::sema::{Candidate, Evidence, keep_best};

/// The names that a dialect's modules have for a record.
fn python_names(declared: &Declared) -> Vec<String> {
    let class = &declared.cpp_names[0];
    match (declared.kind, declared.python_builder()) {
        (_, Some(builder)) => vec![class.clone(), format!("{class}Adaptor"), builder],
        // The classes of types and attributes are bound by hand, under the names that C++ has.
        (Kind::Enum | Kind::Type | Kind::Attribute, _) => vec![class.clone()],
        _ => Vec::new(),
    }
}

/// The `pix` of a module such as `_pix_ops_gen` or `mlir.dialects.pix`. `outer` is its package.
fn dialect_stem<'m>(module: &'m str, outer: &str) -> Option<&'m str> {
    const ENDINGS: [&str; 4] = ["_ops_gen", "_enum_gen", "_gen_ops", "_gen_enums"];
    match ENDINGS.iter().find_map(|ending| module.strip_suffix(ending)) {
        Some(stem) => Some(stem.trim_start_matches('_')),
        None => (outer == "dialects").then_some(module),
    }
}

/// How surely a module with this stem is generated from a record. Only the build says so, but it
/// is named after the dialect as a rule, or else has that as one of its words: `_loop_transform`.
fn fit(stem: &str, declared: &Declared) -> Option<Evidence> {
    let namespace = declared.namespace.as_deref().map(Qualified::name_in);
    let names = || [declared.dialect.as_deref(), namespace].into_iter().flatten();
    let is_part = |name: &str| format!("_{stem}_").contains(&format!("_{}_", name.to_lowercase()));
    if names().any(|name| name.eq_ignore_ascii_case(stem)) {
        Some(Evidence::Route)
    } else {
        names().any(is_part).then_some(Evidence::GeneratedModule)
    }
}

impl Exports<'_> {
    /// The records of a key. A pass without one may be registered by hand.
    pub fn mlir_definitions(&self, key: &Key, sides: Sides) -> Vec<Site> {
        let records = self.catalog.declarations_of(key.kind).of_key(key);
        if records.is_empty() && key.kind == Kind::Pass {
            return self.fact_sites(key, sides, |role| role == Role::Definition);
        }
        records.into_iter().map(Declared::site).collect()
    }

    /// The records that someone means by a name: by a key with or without its `!` or `#`, or else
    /// by the name of the record or of its C++ class.
    pub fn records_spelled(&self, name: &str) -> Vec<Site> {
        let declarations = self.catalog.declarations();
        let mut found: Vec<&Declared> = declarations.named(name).collect();
        if found.is_empty() {
            found.extend(declarations.named(&format!("!{name}")));
            found.extend(declarations.named(&format!("#{name}")));
        }
        if found.is_empty() {
            let is_so_called = |declared: &&Declared| {
                let class = Qualified::new(
                    &declared.cpp_names[0],
                    declared.namespace.as_deref().unwrap_or(""),
                );
                let is_class =
                    || Lookup::from(&Qualified::new(name, "")).affinity(&class).is_some();
                declared.record == name || (name.ends_with(&declared.cpp_names[0]) && is_class())
            };
            found.extend(declarations.all().iter().filter(is_so_called));
        }
        found.into_iter().map(Declared::site).collect()
    }

    pub fn python_names_of(&self, key: &Key) -> Vec<String> {
        if key.table() != Table::Mlir {
            return Vec::new();
        }
        self.catalog.declarations().of_key(key).into_iter().take(1).flat_map(python_names).collect()
    }

    /// The records behind the classes that extend generated ones under the same name, as in
    /// `class BlurOp(_pix_ops_gen.BlurOp)`.
    pub fn extended_records(&self, value: &Value) -> Vec<Candidate> {
        let mut found = Vec::new();
        for PyDef { file, id } in value.definitions() {
            let facts = self.catalog.facts(file);
            let Body::Class(class) = &facts.python.bodies[id.0 as usize] else { continue };
            for base in &class.bases {
                let name = facts.callable(id).name();
                let value = match facts.python.node(*base) {
                    Node::Global(written) if facts.names[written] == *name => {
                        self.python.star_imported(file, name)
                    }
                    _ => self.python.evaluate(file, *base),
                };
                for native in value.native_refs() {
                    if let NativeRef::Path(path) = native
                        && Key::last_name(&path.dotted) == name
                    {
                        found.extend(self.in_generated_dialect(path));
                    }
                }
            }
        }
        found
    }

    /// The record behind a path such as `pkg._pix_ops_gen.BlurOp`.
    pub fn in_generated_dialect(&self, path: &NativePath) -> Vec<Candidate> {
        let mut parts = path.dotted.rsplit('.');
        let (Some(name), Some(module)) = (parts.next(), parts.next()) else { return Vec::new() };
        let Some(stem) = dialect_stem(module, parts.next().unwrap_or_default()) else {
            return Vec::new();
        };
        let declarations = self.catalog.declarations();
        let named = declarations.with_cpp_name(name).chain(declarations.with_builder(name));
        let mut found = Vec::new();
        for declared in named.filter(|it| python_names(it).iter().any(|known| known == name)) {
            found.extend(
                fit(stem, declared).map(|evidence| Candidate::new(declared.key(), evidence)),
            );
        }
        keep_best(&mut found, Candidate::certainty);
        found
    }
}
