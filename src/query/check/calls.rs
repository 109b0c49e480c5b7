//! `argument-count` and `unknown-keyword`: a call that the native side would refuse.

use super::fault::Fault;
use crate::catalog::Catalog;
use crate::index::Index;
use crate::model::python::{Module, Node};
use crate::model::{CallId, FileId, Key, Kind, Misfit, Passed, Role, Signature, Site, Table};
use crate::query::overloads::{Build, builds, called_definitions};
use crate::query::suggest::nearest;
use crate::sema::exports::Interface;
use crate::sema::resolve::Crossing;
use crate::sema::{Candidate, Sema, torch};
use crate::source::counted;

/// A crossing, with what it may reach.
struct CheckedCall<'c> {
    crossing: &'c Crossing,
    builds: Vec<(&'c Key, Build)>,
}

impl CheckedCall<'_> {
    fn fits(&self, key: &Key, build: &Build) -> bool {
        let passed = &self.crossing.passed;
        let mut readings = vec![passed.clone()];
        // `Oven.heat(oven, 900)`
        if self.crossing.may_pass_object && key.kind == Kind::Method && passed.positions > 0 {
            readings.push(Passed { positions: passed.positions - 1, ..passed.clone() });
        }
        build.iter().any(|it| readings.iter().any(|passed| it.signature.misfit(passed).is_none()))
    }
}

/// Whether the overloads of a key are all in the workspace's text.
fn is_known_whole(sema: &Sema, candidate: &Candidate, sites: &[Site]) -> bool {
    // `torch.add` has a parser of its own, and the generator behind a table adds overloads.
    let is_listed = |site: &Site| sema.exports.is_listed(site);
    let is_generated =
        candidate.group.is_some() || (candidate.overload.is_none() && sites.iter().any(is_listed));
    let is_stated = candidate.key.table() != Table::Extension
        || candidate.is_guess()
        || !sites.iter().any(|site| sema.exports.has_stray(&site.key));
    let is_namesake = sites.iter().any(|site| sema.exports.may_be_namesake(site));
    !is_generated && !is_namesake && is_stated && candidate.key.table() != Table::Cython
}

/// Whether the code around a call may know which of several classes its object has: the call is made
/// only under some test, or the object is held by another that this code has set up.
fn may_know_class(module: &Module, crossing: &Crossing) -> bool {
    let is_helper = |call: &CallId| {
        module.calls.arguments(*call).iter().any(|it| it.span.covers(crossing.span))
    };
    let Some(call) = crossing.call.or_else(|| module.calls.ids().find(is_helper)) else {
        return true;
    };
    // `kiln.oven.light()`, unlike `self.oven.light()`
    let is_held = matches!(module.node(module.calls[call].callee), Node::Attribute(object, _)
        if matches!(module.node(object), Node::Attribute(holder, _)
            if !matches!(module.node(holder), Node::Parameter(_, 0))));
    is_held || module.context(call).is_in_branch
}

fn find_builds<'c>(
    index: &Index,
    sema: &Sema,
    file: FileId,
    crossing: &'c Crossing,
) -> Option<CheckedCall<'c>> {
    // Keys of one name stand in for each other. Of guesses and of other keys, any one may be meant.
    let first = Key::last_name(&crossing.keys[0].key.name);
    // The branch that chose an object's class may be the one that chooses this call.
    let class = |it: &Candidate| {
        (it.key.kind == Kind::Method)
            .then(|| Key::last_name(Key::owner_name(&it.key.name)).to_owned())
    };
    let is_any_meant = crossing.keys.iter().any(|it| {
        it.is_guess()
            || Key::last_name(&it.key.name) != first
            || (class(it) != class(&crossing.keys[0])
                && may_know_class(&index.facts(file).python, crossing))
    });
    let mut all = Vec::new();
    for candidate in &crossing.keys {
        let sites = called_definitions(sema, &candidate.key, candidate.overload.as_ref());
        let found = is_known_whole(sema, candidate, &sites).then(|| builds(index, sema, &sites));
        match found.flatten() {
            Some(found) => all.extend(found.into_iter().map(|build| (&candidate.key, build))),
            None if is_any_meant => return None,
            None => {}
        }
    }
    if is_any_meant {
        all = vec![(&crossing.keys[0].key, all.into_iter().flat_map(|(_, build)| build).collect())];
    }
    Some(CheckedCall { crossing, builds: all })
}

/// Whether the object of a call may be of a derived class that has a method of its own for it.
fn may_be_overridden(index: &Index, sema: &Sema, call: &CheckedCall, method: &Key) -> bool {
    let owner = Key::owner_name(&method.name);
    let name = Key::last_name(&method.name);
    let has_owner =
        |class: &Key| sema.exports.lineage(class).classes.iter().any(|it| it.name == owner);
    let is_fitting_override = |site: &Site| {
        let class = Key::owner_name(&site.key.name).to_owned();
        let found = || builds(index, sema, std::slice::from_ref(site));
        class != owner
            && has_owner(&Key { name: class, kind: Kind::Type, ..site.key.clone() })
            && found().is_none_or(|all| all.iter().any(|build| call.fits(&site.key, build)))
    };
    let is_owner_or_derived = |base: &String| {
        let classes = sema.exports.exports_named(base);
        base == Key::last_name(owner)
            || classes.iter().any(|it| it.key.kind == Kind::Type && has_owner(&it.key))
    };
    sema.exports.exports_named(name).iter().any(is_fitting_override)
        || sema.python().bases_of_classes_with(name).iter().any(is_owner_or_derived)
}

pub fn describe(
    key: &Key,
    signature: &Signature,
    passed: &Passed,
    misfit: &Misfit,
) -> (&'static str, String) {
    let name = &key.name;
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
                numbers.iter().map(|it| format!("`{}`", name_of(*it))).collect();
            ("argument-count", format!("{name} gets no value for {}", names.join(", ")))
        }
        Misfit::Twice(keyword) => {
            ("argument-count", format!("{name} gets `{keyword}` by position and by keyword"))
        }
        Misfit::UnknownKeyword(keyword) => {
            let known = signature.parameters().iter().filter(|it| it.takes_keyword());
            let known: Vec<&str> = known.map(|it| it.name.of(&signature.text)).collect();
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
    let closest = build.iter().min_by_key(|it| it.signature.parameters().len().abs_diff(given))?;
    let (code, mut message) =
        describe(key, &closest.signature, passed, &closest.signature.misfit(passed)?);
    let mut others: Vec<&Interface> = Vec::new();
    for interface in [closest].into_iter().chain(build) {
        if !others.iter().any(|other| {
            other.signature.parameters().len() == interface.signature.parameters().len()
                && other.signature.line() == interface.signature.line()
        }) {
            others.push(interface);
        }
    }
    if others.len() > 1 {
        message.push_str(", and no other overload fits");
    }
    let fault =
        Fault::error(Site::new(key.clone(), Role::Reference, file, crossing.span), code, message);
    let note = |fault: Fault, it: &Interface| fault.noting(&it.site, it.signature.line());
    Some(others.into_iter().fold(fault, note))
}

pub fn calls(index: &Index, sema: &Sema, file: FileId, crossings: &[Crossing]) -> Vec<Fault> {
    // A `.pyx` file may be a template for Jinja, in which `{{a}}_b` is one argument.
    if index.language(file).is_cython() && index.text(file).text.contains("{% ") {
        return Vec::new();
    }
    let calls: Vec<CheckedCall> =
        crossings.iter().filter_map(|it| find_builds(index, sema, file, it)).collect();
    let mut faults = Vec::new();
    for call in &calls {
        let Some((key, build)) = call.builds.iter().find(|(key, build)| !call.fits(key, build))
        else {
            continue;
        };
        // A file that has a call for each build chooses between them.
        let fits_another = call.crossing.has_others
            || call.builds.iter().any(|(key, build)| call.fits(key, build));
        let serves_it = |other: &CheckedCall| {
            other.builds.iter().any(|(it, _)| it.name == key.name) && other.fits(key, build)
        };
        if (fits_another && calls.iter().any(serves_it)) || sema.resolver.is_replaced(key, file) {
            continue;
        }
        if key.kind == Kind::Method && may_be_overridden(index, sema, call, key) {
            continue;
        }
        let mut found = fault(file, call.crossing, key, build);
        // A port to another platform is often behind, and Python may know never to make the call there.
        if let Some((main, build)) = call.builds.first()
            && main.name == key.name
            && call.fits(main, build)
        {
            found = found.map(Fault::into_warning);
        }
        if !(key.is_operator()
            && build.iter().any(|it| torch::spreads_list(&it.signature, &call.crossing.passed)))
        {
            faults.extend(found);
        } else if !call.crossing.call.is_some_and(|it| torch::is_scripted(index.facts(file), it)) {
            // Any function may be scripted from elsewhere.
            faults.extend(found.map(Fault::into_warning));
        }
    }
    faults
}
