//! `duplicate-key`: two registrations that would collide at load.

use crate::document::{Finding, Severity};
use crate::index::Index;
use crate::link::Catalog;
use crate::model::{Kind, Site, Space};
use crate::query::locations::place;
use crate::workspace::paths;
use rustc_hash::FxHashMap;

/// Earlier registrations that one is compared with.
const COMPARED: usize = 64;

/// Directories whose files are each a program of their own, or are built for one platform only.
const APART: [&str; 16] = [
    "test",
    "tests",
    "apps",
    "examples",
    "tutorials",
    "gallery",
    "docs",
    "3rdparty",
    "third_party",
    "android",
    "ios",
    "hexagon",
    "simulator",
    "wasm",
    "windows",
    "posix",
];

/// The directory whose files are loaded together, as far as paths can tell: the top one below the root.
/// A file with a `main`, or a Python file in no package, is a program of its own.
fn program(index: &Index, site: &Site) -> Option<String> {
    let (path, tree) = (index.tree().path(site.file), index.tree());
    let root = index
        .project
        .workspace
        .roots
        .iter()
        .find(|root| paths::below(&root.path, &path).is_some())?;
    let mut parts = paths::below(&root.path, &path)?.split('/');
    let is_script = match path.ends_with(".py") {
        true => tree.find_in(tree.file(site.file).directory, "__init__.py").is_none(),
        false => {
            index.facts(site.file).functions.iter().any(|function| function.path.written == "main")
        }
    };
    let is_apart = is_script || parts.clone().any(|part| APART.contains(&part));
    let top = parts.next().filter(|_| parts.next().is_some()).unwrap_or("");
    (!is_apart).then(|| paths::join(&root.path, top))
}

fn collide(index: &Index, first: &Site, second: &Site) -> bool {
    let branch = |site: &Site| site.fact().map_or(0, |fact| fact.branch);
    match first.file == second.file {
        true => {
            first.span != second.span
                && (branch(first) == branch(second) || branch(first) == 0 || branch(second) == 0)
        }
        false => {
            branch(first) == 0
                && branch(second) == 0
                && program(index, first).is_some_and(|own| Some(own) == program(index, second))
        }
    }
}

pub fn duplicates(index: &Index, definitions: &[Site]) -> Vec<(Site, Finding)> {
    let is_exclusive = |site: &&Site| {
        site.key.space == Space::Registry
            && matches!(site.key.kind, Kind::Function | Kind::Config)
            && site.fact().is_some_and(|fact| !fact.overrides)
    };
    let (mut earlier, mut findings) = (FxHashMap::<_, Vec<&Site>>::default(), Vec::new());
    for site in definitions.iter().filter(is_exclusive) {
        let others = earlier.entry((&site.key.text, site.key.kind)).or_default();
        if let Some(first) = others.iter().take(COMPARED).find(|first| collide(index, first, site))
        {
            for (own, other) in [(site, *first), (*first, site)] {
                let message = format!(
                    "the {} {} is also registered at {}",
                    own.key.kind,
                    own.key.text,
                    place(index, other)
                );
                findings
                    .push((own.clone(), Finding::new(Severity::Error, "duplicate-key", message)));
            }
        }
        others.push(site);
    }
    findings
}
