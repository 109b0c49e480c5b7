//! `signature-mismatch` inside C++: a binding's names against its function, and a bound prototype
//! against its definition.

use super::fault::Fault;
use crate::model::{Calling, Object, Passing, Role, Signature, Site};
use crate::sema::cpp::{KnownHead, is_same_function};
use crate::sema::exports::passed_to;
use crate::sema::{Located, Sema};
use crate::source::{counted, words};
use crate::syntax::python::Stated;

/// Whether Python's name for a parameter is C++'s, as `key` is `key_`.
fn is_same_name(python: &str, native: &str) -> bool {
    python.trim_matches('_').eq_ignore_ascii_case(native.trim_matches('_'))
}

/// How the names of a binding differ from the parameters of its function.
fn difference(named: &Signature, stated: &[Stated]) -> Option<String> {
    let names: Vec<&str> = named.parameters().iter().map(|it| it.name.of(&named.text)).collect();
    let plain = stated.iter().filter(|it| !it.name.starts_with('*')).count();
    if names.len() != plain && names.len() != stated.len() {
        return Some(format!(
            "names {}, and its function has {plain}",
            counted(names.len(), "parameter")
        ));
    }
    if names.len() != stated.len() {
        return None;
    }
    // A name that stands at another parameter's place gives that one its value.
    for (number, name) in names.iter().enumerate() {
        let is_meant = |other: &Stated| is_same_name(name, &other.name);
        let Some(meant) = stated.iter().position(is_meant).filter(|_| !is_meant(&stated[number]))
        else {
            continue;
        };
        // One short name, or one of equal types, may have been given anew.
        let is_swapped = is_same_name(names[meant], &stated[number].name);
        let is_telling = name.len() > 2 && stated[meant].stated_type != stated[number].stated_type;
        if is_swapped || (is_telling && !is_same_name(names[meant], &stated[meant].name)) {
            let place = number + 1;
            let other = meant + 1;
            return Some(format!(
                "names `{name}` as parameter {place}, and its function has it as parameter {other}"
            ));
        }
    }
    None
}

/// How `nb::sig` differs from the parameters that Python can really pass.
fn stated_difference(stated: &Signature, real: &Signature) -> Option<String> {
    let is_pack =
        |it: &Signature| it.has(Passing::OtherPositions) || it.has(Passing::OtherKeywords);
    if stated.parameters.is_none() || is_pack(stated) || is_pack(real) {
        return None;
    }
    let ours = stated.parameters();
    let theirs = real.parameters();
    if ours.len() != theirs.len() {
        return Some(format!(
            "states {} in its signature, and takes {}",
            counted(ours.len(), "parameter"),
            theirs.len()
        ));
    }
    ours.iter().zip(theirs).find_map(|(ours, theirs)| {
        let name = ours.name.of(&stated.text);
        let other = theirs.name.of(&real.text);
        let differs = ours.takes_keyword() && theirs.takes_keyword() && name != other;
        differs.then(|| {
            format!("states the keyword `{name}` in its signature, where it takes `{other}`")
        })
    })
}

fn names_fault(sema: &Sema, site: &Site) -> Option<Fault> {
    let definition = site.definition()?;
    let Calling::Typed { object, named, .. } = &definition.calling else { return None };
    let signature = definition.signature.as_ref().filter(|_| site.key.table().has_modules())?;
    let object = sema.exports.object_of(site, *object)?;
    let heads = sema.exports.bound_heads(site)?;
    let fault = |difference: &String, &KnownHead { code, .. }: &KnownHead| {
        let message = format!("the binding of {} {difference}", site.key.name);
        Fault::mismatch(site.clone(), message).noting_code(code).noting_bodies(sema, site)
    };

    if let Some(named) = named {
        // A prototype's names mean nothing, so those of its body count too.
        let is_body = |code: &Located| {
            let count = code.callable.signature.parameters().len();
            code.callable.has_body()
                && heads.iter().any(|it| {
                    !it.code.callable.has_body() && it.signature().parameters().len() == count
                })
        };
        let bodies = sema.exports.named_targets(site).into_iter().filter(is_body);
        let bodies = bodies.map(|code| KnownHead { code, ..heads[0] });
        let all: Option<Vec<String>> = heads
            .iter()
            .copied()
            .chain(bodies)
            .map(|head| difference(named, &passed_to(&head, object)))
            .collect();
        if let Some([first, ..]) = all.as_deref() {
            return Some(fault(first, &heads[0]));
        }
    }
    if named.as_deref() == Some(signature) {
        return None;
    }
    let stated =
        if object == Object::Receiver { signature.without_receiver() } else { signature.clone() };
    let interfaces = sema.exports.interfaces(site)?;
    let all: Option<Vec<String>> =
        interfaces.iter().map(|it| stated_difference(&stated, &it.signature)).collect();
    Some(fault(all?.first()?, &heads[0]))
}

/// A prototype that no body matches links, in a shared library, and fails when that is loaded.
fn prototype_fault(sema: &Sema, site: &Site) -> Option<Fault> {
    if !matches!(site.fact()?.calling(), Calling::Typed { .. }) {
        return None;
    }
    let mut prototypes = sema.exports.bound_heads(site)?;
    prototypes.retain(|head| !head.code.callable.has_body());
    let first = prototypes.first()?.code;
    // A template's body may be anywhere, and a pure virtual method needs none.
    let needs_no_body = |head: &KnownHead| {
        let text = &head.signature().text;
        text.starts_with("template") || words(text).any(|word| word == "virtual")
    };
    if prototypes.iter().any(needs_no_body) {
        return None;
    }
    let (mut targets, declared): (Vec<Located>, Vec<Located>) =
        sema.exports.named_targets(site).into_iter().partition(Located::has_body);
    // A body that has a prototype of its own is another overload.
    targets.retain(|body| !declared.iter().any(|it| is_same_function(it.callable, body.callable)));
    let bodies: Vec<KnownHead> =
        targets.into_iter().map(|code| sema.cpp.head(code)).collect::<Option<_>>()?;
    let count = |head: &KnownHead| head.signature().parameters().len();
    let body = bodies.first()?;
    if prototypes.iter().any(|head| sema.cpp.has_body(head.code)) {
        return None;
    }

    let declared = counted(count(&prototypes[0]), "parameter");
    let name = first.callable.name();
    let message = format!(
        "the prototype of `{name}`, which {} binds, has {declared}, and its definition {}",
        site.key.name,
        count(body)
    );
    let at = Site::new(site.key.clone(), Role::Declaration, first.file, first.callable.span);
    let fault = Fault::mismatch(at, message).noting_code(body.code);
    Some(fault.noting(site, "it is bound here"))
}

/// The faults of a binding in C++. They may stand in other files.
pub fn binding_faults(sema: &Sema, site: &Site) -> impl Iterator<Item = Fault> {
    names_fault(sema, site)
        .into_iter()
        .chain(prototype_fault(sema, site))
        .flat_map(Fault::at_each_side)
}
