//! `argument-count` and `unknown-keyword`: a call that the native side would refuse.

use super::fault::{Fault, counted};
use super::known::Definitions;
use crate::catalog::Catalog;
use crate::evaluate::Candidate;
use crate::index::Index;
use crate::link::{Crossing, Interface, Linker};
use crate::model::{FileId, Key, Kind, Misfit, Passed, Presence, Role, Site, Table};
use crate::query::suggest::nearest;
use crate::source::Language;

/// Definitions of one key that are compared with each other.
const MOST_DEFINITIONS: usize = 64;

/// The overloads that one build has under a name. A call must fit one of them.
pub type Build = Vec<Interface>;

/// The definitions that a call of a key runs: for a class, its constructors.
pub fn called(linker: &Linker, candidate: &Candidate) -> Vec<Site> {
    let key = &candidate.key;
    // What a field holds is called, and not its getter. `__new__` is given its class.
    if key.kind == Kind::Field || Key::last_name(&key.name) == "__new__" {
        return Vec::new();
    }
    if key.kind != Kind::Type {
        let mut sites = linker.definitions(key).to_vec();
        sites.retain(|site| candidate.overload.is_none() || candidate.overload == site.overload);
        // A `.pxd` file only announces a function. A C prototype counts.
        sites.retain(|site| site.role == Role::Definition || key.table() == Table::Library);
        return sites;
    }
    let is_open = |site: &Site| site.definition().is_none_or(|own| own.is_open);
    if key.table() != Table::Extension || linker.definitions(key).iter().any(is_open) {
        return Vec::new();
    }
    let member = |name: &str| Key { name: format!("{}.{name}", key.name), ..key.clone() };
    let mut sites = [member("__init__"), member("__new__")]
        .map(|own| linker.definitions(&own).to_vec())
        .concat();
    sites.retain(|site| site.role == Role::Definition);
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
    // A schema with no parameter only keeps the name for a build that lacks the operator.
    let is_placeholder = |site: &Site| {
        site.definition()
            .and_then(|own| own.signature.as_ref())
            .is_some_and(|own| own.text.ends_with("() -> ()"))
    };
    let (own, theirs) = (one.key.container.module, other.key.container.module);
    let is_apart = match one.key.table() {
        Table::Dispatcher => one.overload == other.overload && !is_placeholder(one),
        Table::Extension => own.is_some() && theirs.is_some() && own != theirs,
        _ => false,
    };
    is_apart && is_built(one) && is_built(other)
}

/// What each build takes under the name of some definitions. Nothing, if that is not known of all.
pub fn builds(index: &Index, linker: &Linker, sites: &[Site]) -> Option<Vec<Build>> {
    if sites.is_empty() || sites.len() > MOST_DEFINITIONS {
        return None;
    }
    let interfaces: Vec<Build> =
        sites.iter().map(|site| linker.interfaces(site)).collect::<Option<_>>()?;
    let beside = |site: &Site| -> Vec<usize> {
        (0..sites.len()).filter(|other| !are_rivals(index, site, &sites[*other])).collect()
    };
    let mut groups: Vec<Vec<usize>> = sites.iter().map(beside).collect();
    groups.sort_unstable();
    groups.dedup();
    let build =
        |group: Vec<usize>| group.into_iter().flat_map(|own| interfaces[own].clone()).collect();
    Some(groups.into_iter().map(build).collect())
}

/// A crossing, with what it may reach.
struct Call<'c> {
    crossing: &'c Crossing,
    builds: Vec<(&'c Key, Build)>,
}

impl Call<'_> {
    fn fits(&self, key: &Key, build: &Build) -> bool {
        let passed = &self.crossing.passed;
        let mut readings = vec![passed.clone()];
        // `Oven.heat(oven, 900)`
        if self.crossing.may_pass_object
            && key.kind == Kind::Method
            && key.table() == Table::Extension
            && passed.positions > 0
        {
            readings.push(Passed { positions: passed.positions - 1, ..passed.clone() });
        }
        build.iter().any(|own| readings.iter().any(|passed| own.signature.misfit(passed).is_none()))
    }
}

/// Whether the overloads of a key are all in the workspace's text.
fn is_known_whole(
    index: &Index,
    definitions: &Definitions,
    candidate: &Candidate,
    sites: &[Site],
) -> bool {
    // `torch.add` has a parser of its own, and the generator behind a table adds overloads.
    let is_listed = |site: &Site| index.language(site.file) == Language::Yaml;
    let is_generated =
        candidate.group.is_some() || (candidate.overload.is_none() && sites.iter().any(is_listed));
    let is_stated = candidate.key.table() != Table::Extension
        || candidate.presence == Presence::Guessed
        || !sites.iter().any(|site| definitions.has_stray(&site.key));
    !is_generated && is_stated && candidate.key.table() != Table::Cython
}

fn reached<'c>(
    index: &Index,
    linker: &Linker,
    definitions: &Definitions,
    crossing: &'c Crossing,
) -> Option<Call<'c>> {
    // Keys of one name stand in for each other. Of guesses and of other keys, any one may be meant.
    let first = Key::last_name(&crossing.keys[0].key.name);
    let is_any_meant = crossing
        .keys
        .iter()
        .any(|own| own.presence == Presence::Guessed || Key::last_name(&own.key.name) != first);
    let mut all = Vec::new();
    for candidate in &crossing.keys {
        let sites = called(linker, candidate);
        let found = is_known_whole(index, definitions, candidate, &sites)
            .then(|| builds(index, linker, &sites));
        match found.flatten() {
            Some(found) => all.extend(found.into_iter().map(|build| (&candidate.key, build))),
            None if is_any_meant => return None,
            None => {}
        }
    }
    if is_any_meant {
        all = vec![(&crossing.keys[0].key, all.into_iter().flat_map(|(_, build)| build).collect())];
    }
    Some(Call { crossing, builds: all })
}

fn describe(
    key: &Key,
    interface: &Interface,
    passed: &Passed,
    misfit: &Misfit,
) -> (&'static str, String) {
    let (signature, name) = (&interface.signature, &key.name);
    let name_of = |number: usize| signature.parameters()[number].name.of(&signature.text);
    match misfit {
        Misfit::TooMany { most } => {
            let takes = counted(*most, "argument");
            (
                "argument-count",
                format!("{name} takes at most {takes} by position, and gets {}", passed.positions),
            )
        }
        Misfit::Missing(numbers) => {
            let names: Vec<String> =
                numbers.iter().map(|own| format!("`{}`", name_of(*own))).collect();
            ("argument-count", format!("{name} gets no value for {}", names.join(", ")))
        }
        Misfit::Twice(keyword) => {
            ("argument-count", format!("{name} gets `{keyword}` by position and by keyword"))
        }
        Misfit::UnknownKeyword(keyword) => {
            let known = signature.parameters().iter().filter(|own| own.takes_keyword());
            let known: Vec<&str> = known.map(|own| own.name.of(&signature.text)).collect();
            let hint = match nearest(keyword, known.iter().copied()).first() {
                Some(other) => format!("; did you mean `{other}`?"),
                None if known.is_empty() => "; it takes its arguments by position".to_owned(),
                None => String::new(),
            };
            ("unknown-keyword", format!("{name} has no keyword `{keyword}`{hint}"))
        }
    }
}

fn fault(file: FileId, crossing: &Crossing, key: &Key, build: &Build) -> Option<Fault> {
    let passed = &crossing.passed;
    let given = passed.positions + passed.keywords.len();
    let closest =
        build.iter().min_by_key(|own| own.signature.parameters().len().abs_diff(given))?;
    let (code, mut message) = describe(key, closest, passed, &closest.signature.misfit(passed)?);
    let mut others: Vec<&Interface> = Vec::new();
    for interface in [closest].into_iter().chain(build) {
        if !others.iter().any(|own| {
            own.signature.parameters().len() == interface.signature.parameters().len()
                && own.signature.line() == interface.signature.line()
        }) {
            others.push(interface);
        }
    }
    if others.len() > 1 {
        message.push_str(", and no other overload fits");
    }
    let fault =
        Fault::error(Site::new(key.clone(), Role::Reference, file, crossing.span), code, message);
    let note =
        |fault: Fault, own: &Interface| fault.noting(own.file, own.span, own.signature.line());
    Some(others.into_iter().fold(fault, note))
}

pub fn calls(
    index: &Index,
    linker: &Linker,
    definitions: &Definitions,
    file: FileId,
    crossings: &[Crossing],
) -> Vec<Fault> {
    let calls: Vec<Call> =
        crossings.iter().filter_map(|own| reached(index, linker, definitions, own)).collect();
    let mut faults = Vec::new();
    for call in &calls {
        let Some((key, build)) = call.builds.iter().find(|(key, build)| !call.fits(key, build))
        else {
            continue;
        };
        // A file that has a call for each build chooses between them.
        let fits_another = call.crossing.has_others
            || call.builds.iter().any(|(key, build)| call.fits(key, build));
        let serves_it = |other: &Call| {
            other.builds.iter().any(|(own, _)| own.name == key.name) && other.fits(key, build)
        };
        if !(fits_another && calls.iter().any(serves_it)) {
            faults.extend(fault(file, call.crossing, key, build));
        }
    }
    faults
}
