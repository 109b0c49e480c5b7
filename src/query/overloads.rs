//! The overloads that a call of a key may run, in each build.

use crate::catalog::Catalog;
use crate::index::Index;
use crate::model::{Key, Kind, Role, Site, Table};
use crate::sema::exports::Interface;
use crate::sema::{Exports, Sema};
use crate::source::Language;

/// Definitions of one key that are compared with each other.
const MOST_DEFINITIONS: usize = 64;

/// The overloads that one build has under a name. A call must fit one of them.
pub type Build = Vec<Interface>;

/// The definitions that a call of a key runs: for a class, its constructors.
pub fn called_definitions(sema: &Sema, key: &Key, overload: Option<&String>) -> Vec<Site> {
    // What a field holds is called, and not its getter. `__new__` is given its class.
    if key.kind == Kind::Field || Key::last_name(&key.name) == "__new__" {
        return Vec::new();
    }
    if key.kind != Kind::Type {
        let mut sites = sema.exports.definitions(key).to_vec();
        sites.retain(|site| overload.is_none() || overload == site.overload.as_ref());
        // A `.pxd` file only announces a function. A C prototype counts.
        sites.retain(|site| site.role == Role::Definition || key.table() == Table::Library);
        return sites;
    }
    let is_open = |site: &Site| site.definition().is_none_or(|it| it.is_open || it.is_enumeration);
    if key.table() != Table::Extension || sema.exports.definitions(key).iter().any(is_open) {
        return Vec::new();
    }
    let member = |name: &str| Key { name: format!("{}.{name}", key.name), ..key.clone() };
    let mut sites = [member("__init__"), member("__new__")]
        .map(|it| sema.exports.definitions(&it).to_vec())
        .concat();
    sites.retain(|site| site.role == Role::Definition);
    // Cython's `__cinit__` gets the same arguments, but ignores them if it takes only `self`.
    if sites.is_empty() {
        sites = sema.exports.definitions(&member("__cinit__")).to_vec();
        let takes_some = |it: Interface| !it.signature.parameters().is_empty();
        sites.retain(|site| sema.exports.interfaces(site).into_iter().flatten().any(takes_some));
    }
    sites
}

/// Whether two definitions of a key are never in one build, and so are no overloads.
fn are_rivals(index: &Index, one: &Site, other: &Site) -> bool {
    if one.file == other.file && one.span == other.span {
        return false;
    }
    if one.file == other.file
        && index.facts(one.file).exclude_each_other(one.span.start, other.span.start)
    {
        return one.overload == other.overload;
    }
    // Tests and Python code make up keys of one name again and again.
    let is_built = |site: &Site| {
        index.language(site.file) != Language::Python
            && !index.project.workspace.is_test(index.tree().directory_of(site.file))
    };
    let ours = one.key.container.module;
    let theirs = other.key.container.module;
    let is_apart = match one.key.table() {
        Table::Dispatcher => Exports::are_rival_schemas(one, other),
        Table::Extension => ours.is_some() && theirs.is_some() && ours != theirs,
        _ => false,
    };
    is_apart && is_built(one) && is_built(other)
}

/// What each build takes under the name of some definitions. Nothing, if that is not known of all.
pub fn builds(index: &Index, sema: &Sema, sites: &[Site]) -> Option<Vec<Build>> {
    if sites.is_empty() || sites.len() > MOST_DEFINITIONS {
        return None;
    }
    let interfaces: Vec<Build> =
        sites.iter().map(|site| sema.exports.interfaces(site)).collect::<Option<_>>()?;
    let beside = |site: &Site| -> Vec<usize> {
        (0..sites.len()).filter(|other| !are_rivals(index, site, &sites[*other])).collect()
    };
    let mut groups: Vec<Vec<usize>> = sites.iter().map(beside).collect();
    groups.sort_unstable();
    groups.dedup();
    let build =
        |group: Vec<usize>| group.into_iter().flat_map(|it| interfaces[it].clone()).collect();
    Some(groups.into_iter().map(build).collect())
}
