//! `unresolved-key` and `stale-stub`: a name that an extension module or a native class lacks.

use super::fault::{Fault, is_meant_to_fail};
use super::gaps::Gaps;
use super::known::Suggester;
use super::unresolved::tolerate_probed;
use crate::catalog::Catalog;
use crate::index::Index;
use crate::model::{FileId, Home, Key, Kind, Role, Site, Table};
use crate::sema::Sema;
use crate::sema::exports::ExportTable;
use crate::sema::resolve::{Absent, Asked};
use crate::source::Language;
use std::collections::BTreeSet;

pub fn absent_in(
    index: &Index,
    sema: &Sema,
    modules: &BTreeSet<String>,
    file: FileId,
) -> Vec<Absent> {
    let is_stub = Language::is_stub(&index.tree().file(file).name);
    let facts = index.facts(file);
    let mut all = Vec::new();
    for used in &facts.python.uses {
        // A private name in a stub may be a helper of its own.
        if used.declares && (!is_stub || facts.names[used.name].starts_with('_')) {
            continue;
        }
        // An annotation in a stub names what another entry declares.
        if used.declares || !is_stub {
            all.extend(sema.resolver.absent(file, used, modules));
        }
    }
    all.retain(|absent| !is_meant_to_fail(index, &absent.site));
    tolerate_probed(all.iter_mut().map(|absent| &mut absent.site));
    all
}

struct MemberJudge<'j> {
    index: &'j Index,
    definitions: &'j ExportTable,
    gaps: &'j Gaps<'j>,
}

impl<'j> MemberJudge<'j> {
    /// A definition in an owner, if that is in the workspace and surely lacks the name at `site`.
    fn witness(&self, owner: &Asked, site: &Site) -> Option<&'j Site> {
        let name = Key::last_name(&site.key.name);
        let may_have = |owner: &str| {
            let key = Key::new(format!("{owner}.{name}"), Kind::Function, Table::Extension, "");
            let forwards = |it: &Site| Key::owner_name(&it.key.name) == owner;
            self.gaps.may_register(&key)
                || self.gaps.sema.exports.has_stray(&key)
                || self.definitions.named("__getattr__").any(forwards)
        };
        let mut namesakes = self.definitions.named(Key::last_name(owner.name()));
        let itself = namesakes.find(|it| it.key.name == owner.name());
        let member = self.definitions.members(owner.name(), Table::Extension).next();
        let witness = if let Asked::Keys(_) = owner { itself.or(member)? } else { member? };
        let is_open = match owner {
            Asked::Cython(_) => false,
            Asked::Module { name, imported } => {
                imported.as_ref().is_some_and(|path| !self.is_built_as(name, path))
                    || may_have(name)
            }
            Asked::Keys(keys) => {
                keys.iter().any(|key| may_have(&key.name))
                    || (keys[0].kind == Kind::Type
                        && site.role == Role::Reference
                        && self.may_be_derived(name, site))
            }
        };
        (!is_open && !self.gaps.stores(name)).then_some(witness)
    }

    /// Whether a module is imported by a path such as `kiln.lib._C`: a build file says so, or its
    /// sources are in a directory `kiln`.
    fn is_built_as(&self, module: &str, path: &str) -> bool {
        let package = path.split('.').next().unwrap_or(path);
        self.definitions.members(module, Table::Extension).any(|site| {
            let directory = &self.index.tree().directory_of(site.file).path;
            site.home == Home::Built(path.to_owned())
                || directory.split('/').any(|name| name == package)
        })
    }

    /// An object may be of a derived class, native or Python's, that has the name.
    fn may_be_derived(&self, name: &str, site: &Site) -> bool {
        let is_in_derived = |member: &Site| {
            let class = Key::owner_name(&member.key.name);
            let mut classes = self.definitions.named(Key::last_name(class));
            classes.any(|it| {
                it.key.name == class && it.definition().is_some_and(|it| it.classes.len() > 1)
            })
        };
        self.definitions.named(name).any(is_in_derived)
            || self.gaps.sema.python().has_member_named(name, Some((site.file, site.span)))
    }
}

pub fn members<'j>(
    index: &'j Index,
    absent: Vec<Absent>,
    definitions: &'j ExportTable,
    gaps: &'j Gaps<'j>,
) -> Vec<Fault> {
    let judge = MemberJudge { index, definitions, gaps };
    let mut suggester = Suggester::new(definitions);
    let mut faults = Vec::new();
    for Absent { mut site, owners } in absent {
        let witnesses: Option<Vec<&Site>> =
            owners.iter().map(|owner| judge.witness(owner, &site)).collect();
        let Some(&[witness, ..]) = witnesses.as_deref() else { continue };
        let is_class = matches!(&owners[0], Asked::Keys(keys) if keys[0].kind == Kind::Type);
        site.key.dialect.clone_from(&witness.key.dialect);
        if is_class {
            site.key.kind = Kind::Method;
        }
        let sort = if is_class { "class" } else { "module" };
        let name = Key::last_name(&site.key.name);
        let message = format!("the native {sort} {} has no attribute `{name}`", owners[0].name());
        let code = if site.role == Role::Declaration { "stale-stub" } else { "unresolved-key" };
        faults.push(suggester.fault(site, code, message, witness));
    }
    faults
}
