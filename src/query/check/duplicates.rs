//! `duplicate-key`: two registrations that would collide at load.

use super::fault::Fault;
use crate::catalog::Catalog;
use crate::index::Index;
use crate::model::{Kind, Site};
use crate::query::locations::place;
use crate::sema::Sema;
use crate::workspace::paths;
use rustc_hash::FxHashSet;

/// Earlier registrations that one is compared with.
const COMPARED: usize = 64;

/// Whether a file is a program of its own: it has a `main`, or is Python and in no package.
fn is_script(index: &Index, site: &Site, path: &str) -> bool {
    if path.ends_with(".py") {
        let tree = index.tree();
        return tree.find_in(tree.file(site.file).directory, "__init__.py").is_none();
    }
    index.facts(site.file).callables.iter().any(|function| function.path.written == "main")
}

/// The directory whose files are loaded together with a site's, as far as paths can tell: the top
/// one below the root. Nothing, if the file stands apart.
fn program(index: &Index, site: &Site) -> Option<String> {
    let path = index.tree().path(site.file);
    let roots = &index.project.workspace.roots;
    let root = roots.iter().find(|root| paths::below(&root.path, &path).is_some())?;
    let relative = paths::below(&root.path, &path)?;
    let apart = &index.rules().conventions.separate_programs;
    let stands_apart = relative.split('/').any(|part| apart.iter().any(|name| name == part));
    if stands_apart || is_script(index, site, &path) {
        return None;
    }
    let top = relative.split_once('/').map_or("", |(top, _)| top);
    Some(paths::join(&root.path, top))
}

/// The `#if` branch that a site stands in, if any. Only those of one file can be compared.
fn branch(site: &Site) -> Option<u32> {
    site.fact().map(|fact| fact.place.branch).filter(|branch| *branch != 0)
}

fn collide(index: &Index, first: &Site, second: &Site) -> bool {
    if first.file == second.file {
        let may_exclude_each_other = match (branch(first), branch(second)) {
            (Some(one), Some(other)) => one != other,
            _ => false,
        };
        return first.span != second.span && !may_exclude_each_other;
    }
    if branch(first).is_some() || branch(second).is_some() {
        return false;
    }
    let first_program = program(index, first);
    first_program.is_some() && first_program == program(index, second)
}

/// Whether a registration fails if its key is already taken.
fn is_exclusive(site: &Site) -> bool {
    site.key.table().is_registry()
        && matches!(site.key.kind, Kind::Function | Kind::Config)
        && site.definition().is_some_and(|it| !it.overrides)
}

fn fault(index: &Index, site: &Site, other: &Site) -> Fault {
    let key = &site.key;
    let message =
        format!("the {} {} is also registered at {}", key.kind, key.name, place(index, other));
    Fault::error(site.clone(), "duplicate-key", message).noting(other, "the other registration")
}

/// The collisions of the keys that some sites define. They stand at the other sites too.
pub fn duplicates(index: &Index, sema: &Sema, sites: &[Site]) -> Vec<Fault> {
    let exclusive = sites.iter().filter(|site| is_exclusive(site));
    let mut faults = Vec::new();
    let mut seen = FxHashSet::default();
    for key in exclusive.map(|site| &site.key).filter(|key| seen.insert((&key.name, key.kind))) {
        let definitions = sema.exports.every_definition(key);
        let mut all: Vec<&Site> = definitions.iter().filter(|site| is_exclusive(site)).collect();
        all.sort_by_key(|site| index.tree().order(site.file));
        for (number, site) in all.iter().enumerate() {
            let mut earlier = all[..number.min(COMPARED)].iter();
            if let Some(rival) = earlier.find(|other| collide(index, other, site)) {
                faults.push(fault(index, site, rival));
                faults.push(fault(index, rival, site));
            }
        }
    }
    faults
}
