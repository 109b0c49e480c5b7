//! What a Cython module shows to Python.

use super::annotation::Annotation;
use super::describe::{Describer, Scope};
use super::functions::fit_to_protocol;
use super::items::{Class, Item, Overload, Receiver};
use super::written;
use crate::catalog::Catalog;
use crate::model::python::{self, Body, Function};
use crate::model::{Binding, Callable, Calling, FileId, Kind, Signature, Site};
use crate::sema::ty::{Scalar, scalar_named};
use crate::source::contains_word;

/// Python's type for one of C's.
fn of_c(name: &str) -> Option<Annotation> {
    let python = match (name, scalar_named(name)) {
        ("void", _) => return Some(Annotation::none()),
        ("bint", _) => "bool",
        ("unicode", _) => "str",
        ("Py_ssize_t" | "unsigned", _) | (_, Some(Scalar::Integer(2..))) => "int",
        (_, Some(Scalar::Real(_))) => "float",
        _ => return None,
    };
    Some(Annotation::of(python))
}

/// The head that a definition has in its own file.
fn head_of(site: &Site) -> Option<&Signature> {
    if let [Binding::At { signature, .. }] = site.fact()?.bindings() {
        Some(signature)
    } else {
        None
    }
}

impl Describer<'_, '_> {
    /// Whether code may give the module of a main file names that its text does not show.
    pub fn has_unseen_globals(&self, main: FileId) -> bool {
        let is_open = |file: &FileId| {
            let module = &self.index.facts(*file).python;
            // Whether the members of a `cpdef enum` are the module's too depends on Cython's version.
            module.is_open
                || !module.stars.is_empty()
                || self.index.text(*file).text.contains("cpdef enum")
        };
        self.sema.python().parts(main).iter().any(is_open)
    }

    fn body_of(&self, site: &Site) -> Option<(&Callable, &Body)> {
        let facts = self.index.facts(site.file);
        let callable = facts.callables_at(site.span).next()?;
        Some((callable, facts.python.bodies.get(facts.id_of(callable).0 as usize)?))
    }

    pub fn compiled_doc(&self, site: &Site) -> Option<String> {
        let doc = match self.body_of(site)?.1 {
            Body::Function(function) => function.doc,
            Body::Class(class) => class.doc,
        };
        (doc.width() > 0).then(|| doc.of(&self.index.source(site.file).text).to_owned())
    }

    fn compiled_type(&self, scope: Scope, name: &str) -> Option<Annotation> {
        of_c(name).or_else(|| self.class_named(scope, name))
    }

    /// Those in `class Pot(Vessel, Exception)`.
    pub fn add_compiled_bases(&self, scope: Scope, site: &Site, class: &mut Class) {
        let Some((callable, Body::Class(body))) = self.body_of(site) else {
            return class.is_open = true;
        };
        let listed = callable
            .signature
            .text
            .split_once('(')
            .map_or("", |(_, rest)| rest.trim_end_matches(')'));
        for base in listed.split(',').map(str::trim).filter(|it| !matches!(*it, "" | "object")) {
            let own = scope.class.map(|it| it.clone().into());
            match self.class_named(scope, base).or_else(|| written::exception(base)) {
                Some(known) if Some(&known) != own.as_ref() => class.bases.push(known),
                _ => class.is_open = true,
            }
        }
        // A decorator such as `dataclass` adds members.
        class.is_open |= !body.decorators.is_empty();
    }

    pub fn compiled_item(&self, scope: Scope, name: &str, sites: &[Site]) -> Item {
        let Some(site) = sites.first() else { return Item::unknown(None) };
        let doc = self.compiled_doc(site);
        let names = &|name: &str| self.compiled_type(scope, name);
        let Some((callable, Body::Function(function))) = self.body_of(site) else {
            // `cdef public double heat` has the head `heat: double`.
            let stated = head_of(site)
                .and_then(|it| it.text.split_once(':'))
                .filter(|_| site.key.kind == Kind::Field);
            return Item::Variable {
                annotation: written::annotation(stated.map_or("", |(_, it)| it), names),
                doc,
            };
        };
        let head = &callable.signature;
        let (receiver, signature) = match function.receiver {
            python::Receiver::Property => {
                let getter = written::annotation(head.returns.of(&head.text), names);
                return Item::Property {
                    getter,
                    setter: (sites.len() > 1).then(Annotation::incomplete),
                    doc,
                };
            }
            _ if sites.len() > 1 || self.is_changed_by_decorator(site, function) => {
                return Item::unknown(doc);
            }
            python::Receiver::Instance => (Receiver::Instance, head.without_receiver()),
            python::Receiver::Class => (Receiver::Class, head.without_receiver()),
            python::Receiver::None | python::Receiver::Context => (Receiver::Nothing, head.clone()),
        };
        let mut overload = Overload { doc, ..written::overload(&signature, names) };
        self.allow_none(site, callable, &mut overload);
        if head.text.starts_with("async") {
            overload.result = Annotation::incomplete();
        }
        fit_to_protocol(scope, name, &mut overload);
        Item::Function(receiver, vec![overload])
    }

    /// Whether a function has a decorator that is neither Python's for a method nor one of Cython's directives.
    fn is_changed_by_decorator(&self, site: &Site, function: &Function) -> bool {
        let is_known = matches!(site.fact().map(|it| it.calling()), Some(Calling::Python(_)));
        !is_known && !function.decorators.is_empty()
    }

    /// A parameter that is declared as in C, `Pot pot`, also takes `None`, unless it is a number or `not None`.
    fn allow_none(&self, site: &Site, callable: &Callable, overload: &mut Overload) {
        let source = self.index.source(site.file);
        let end = callable.body.map_or(callable.extent.end, |it| it.start);
        let head = source.text.get(callable.span.end as usize..end as usize).unwrap_or_default();
        let numbers = ["int", "float", "bool"].map(Annotation::of);
        for parameter in
            overload.parameters.iter_mut().filter(|it| !numbers.contains(&it.annotation))
        {
            let is_strict = |piece: &str| {
                contains_word(piece.as_bytes(), &parameter.name)
                    && (piece.contains("not None")
                        || piece.contains(&format!("{}:", parameter.name)))
            };
            if !head.split(',').any(is_strict) {
                parameter.annotation = parameter.annotation.clone().or_none();
            }
        }
    }
}
