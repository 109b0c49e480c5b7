//! `unresolved-key` and `stale-stub`: a name that an extension module or a native class lacks.

use super::fault::{Fault, is_meant_to_fail};
use super::gaps::Gaps;
use super::known::Suggester;
use super::missing::Verdict;
use super::near_miss;
use super::stubs::has_nearer_namesake;
use super::unresolved::tolerate_probed;
use crate::catalog::Catalog;
use crate::index::Index;
use crate::model::{FileId, Home, Key, Kind, Role, Site, Table};
use crate::sema::Sema;
use crate::sema::exports::ExportTable;
use crate::sema::resolve::{Absent, Asked, DeclaredModules};
use crate::source::Language;

pub fn absent_in(
    index: &Index,
    sema: &Sema,
    modules: DeclaredModules,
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
    /// A definition in an owner, if that is in the workspace.
    fn witness(&self, owner: &Asked) -> Option<&'j Site> {
        let mut namesakes = self.definitions.named(Key::last_name(owner.name()));
        let itself = namesakes.find(|it| it.key.name == owner.name());
        let member = self.definitions.members(owner.name(), Table::Extension).next();
        if let Asked::Keys(_) | Asked::Open(_) = owner { itself.or(member) } else { member }
    }

    /// Whether a module or a class, leaving its bases aside, may have a name.
    fn of_holder(&self, holder: &str, name: &str) -> Verdict<'j> {
        let key = Key::new(format!("{holder}.{name}"), Kind::Function, Table::Extension, "");
        let forwards = |it: &Site| Key::owner_name(&it.key.name) == holder;
        if self.gaps.sema.exports.has_stray(&key) {
            Verdict::Explained
        } else if let Some(place) = self.gaps.place_making(&key) {
            Verdict::Open(Some(place))
        } else if self.definitions.named("__getattr__").any(forwards) {
            Verdict::Open(None)
        } else {
            Verdict::Missing
        }
    }

    fn of_owner(&self, owner: &Asked, site: &Site) -> Verdict<'j> {
        let name = Key::last_name(&site.key.name);
        match owner {
            Asked::Cython(_) => Verdict::Missing,
            Asked::Module { name: module, imported: Some(path) }
                if !self.is_built_as(module, path) =>
            {
                Verdict::Explained
            }
            Asked::Module { name: module, .. } => self.of_holder(module, name),
            Asked::Open(_) if self.may_be_derived(name, site) => Verdict::Explained,
            Asked::Open(class) => self.of_holder(&class.name, name).or(Verdict::Open(None)),
            Asked::Keys(keys) => {
                let is_on_object = keys[0].kind == Kind::Type && site.role == Role::Reference;
                if is_on_object && self.may_be_derived(name, site) {
                    return Verdict::Explained;
                }
                keys.iter()
                    .map(|key| self.of_holder(&key.name, name))
                    .fold(Verdict::Missing, Verdict::or)
            }
        }
    }

    fn verdict(&self, absent: &Absent, witness: &Site) -> Verdict<'j> {
        let Absent { site, owners } = absent;
        let name = Key::last_name(&site.key.name);
        let verdict = owners
            .iter()
            .map(|owner| self.of_owner(owner, site))
            .fold(Verdict::Missing, Verdict::or);
        let is_of_other = site.role == Role::Declaration
            && has_nearer_namesake(&self.gaps.sema, self.index, site, witness);
        let is_reported = match verdict {
            Verdict::Explained => false,
            Verdict::Open(gap) => {
                near_miss::warning(site, "", self.definitions, self.gaps, gap).is_some()
            }
            Verdict::Missing => true,
        };
        // These take searches, so they are asked last.
        if !is_reported
            || is_of_other
            || self.gaps.stores(name)
            || (site.role == Role::Reference && self.gaps.is_only_in_stub(name))
            || self.gaps.is_in_unread_file(name)
        {
            return Verdict::Explained;
        }
        verdict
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
    for absent in absent {
        let witnesses: Option<Vec<&Site>> =
            absent.owners.iter().map(|owner| judge.witness(owner)).collect();
        let Some(&[witness, ..]) = witnesses.as_deref() else { continue };
        let verdict = judge.verdict(&absent, witness);
        let Absent { mut site, owners } = absent;
        let is_class = match &owners[0] {
            Asked::Keys(keys) => keys[0].kind == Kind::Type,
            other => matches!(other, Asked::Open(_)),
        };
        site.key.dialect.clone_from(&witness.key.dialect);
        if is_class {
            site.key.kind = Kind::Method;
        }
        let sort = if is_class { "class" } else { "module" };
        let name = Key::last_name(&site.key.name);
        let message = format!("the native {sort} {} has no attribute `{name}`", owners[0].name());
        let code = if site.role == Role::Declaration { "stale-stub" } else { "unresolved-key" };
        match verdict {
            Verdict::Missing => faults.push(suggester.fault(site, code, message, witness)),
            Verdict::Open(gap) => {
                faults.extend(near_miss::warning(&site, code, definitions, gaps, gap))
            }
            Verdict::Explained => {}
        }
    }
    faults
}
