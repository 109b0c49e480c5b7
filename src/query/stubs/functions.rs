//! A function or a method, with its overloads.

use super::annotation::Annotation;
use super::conversions::Way;
use super::describe::{Describer, Scope, class_variable, doc_of, form_of};
use super::items::{Item, Overload, Parameter, Receiver};
use super::written;
use crate::model::{MemberForm, Passing, Site};
use crate::sema::exports::Prototype;
use crate::sema::ty::Ty;

/// Makes a special method agree with what Python asks of it.
pub fn fit_to_protocol(scope: Scope, name: &str, overload: &mut Overload) {
    let Some(class) = scope.class else { return };
    let is_special = name.starts_with("__")
        && name.ends_with("__")
        && !matches!(name, "__new__" | "__init__" | "__cinit__" | "__call__");
    // These libraries put a special method into a slot, which takes no keywords.
    if is_special && matches!(scope.extension.dialect.as_str(), "pyo3" | "cython") {
        for parameter in
            overload.parameters.iter_mut().filter(|it| it.passing == Passing::PositionOrKeyword)
        {
            parameter.passing = Passing::Position;
        }
    }
    if matches!(name, "__repr__" | "__str__" | "__hash__" | "__len__" | "__iter__" | "__next__")
        && overload.parameters == Parameter::any()
    {
        overload.parameters.clear();
    }
    if matches!(name, "__eq__" | "__ne__" | "__lt__" | "__le__" | "__gt__" | "__ge__")
        && overload.parameters == Parameter::any()
    {
        let [other, _] = Parameter::any();
        overload.parameters =
            vec![Parameter { name: "other".to_owned(), passing: Passing::Position, ..other }];
    }
    let required = match name {
        "__init__" => return overload.result = Annotation::none(),
        "__new__" => return overload.result = class.clone().into(),
        "__repr__" | "__str__" => "str",
        "__len__" | "__hash__" | "__index__" | "__int__" => "int",
        "__bool__" | "__contains__" => "bool",
        "__float__" => "float",
        _ => "",
    };
    if !required.is_empty() && overload.result.is_incomplete() {
        overload.result = Annotation::of(required);
    }
    // Any two objects can be compared.
    if let ("__eq__" | "__ne__", [other]) = (name, &mut overload.parameters[..]) {
        other.annotation = Annotation::of("object");
    }
}

impl Describer<'_, '_> {
    pub fn function(&self, scope: Scope, name: &str, sites: &[Site]) -> Item {
        let receivers: Vec<Option<Receiver>> =
            sites.iter().map(|site| self.receiver(scope, name, site)).collect();
        let Some(receiver) =
            receivers[0].filter(|_| receivers.iter().all(|it| *it == receivers[0]))
        else {
            return Item::Variable {
                annotation: class_variable(Annotation::incomplete()),
                doc: doc_of(sites),
            };
        };
        let mut overloads: Vec<Overload> = Vec::new();
        for site in sites {
            let mut overload = self.overload(scope, name, site, sites.len());
            fit_to_protocol(scope, name, &mut overload);
            overload.doc = site.definition().and_then(|it| it.doc.clone());
            // `const` and the branches of an `#if` make overloads that Python cannot tell apart.
            match overloads.iter_mut().find(|it| it.parameters == overload.parameters) {
                Some(same) if same.result != overload.result => {
                    same.result = Annotation::incomplete()
                }
                Some(_) => {}
                None => overloads.push(overload),
            }
        }
        Item::Function(receiver, overloads)
    }

    /// Nothing, if it is not known whether a method is static.
    fn receiver(&self, scope: Scope, name: &str, site: &Site) -> Option<Receiver> {
        Some(match form_of(site) {
            _ if scope.class.is_none() => Receiver::Nothing,
            _ if name == "__new__" => Receiver::Class,
            _ if site.key.dialect == "swig" && !name.starts_with("__") => {
                self.wrapped_receiver(site)?
            }
            MemberForm::Static => Receiver::Nothing,
            MemberForm::ClassMethod => Receiver::Class,
            _ => Receiver::Instance,
        })
    }

    /// What one of so many `overloads` takes and gives.
    pub fn overload(&self, scope: Scope, name: &str, site: &Site, overloads: usize) -> Overload {
        let native = self.native_overload(scope, name, site, overloads);
        let Some(mut stated) = self.stated_in_python(scope, site) else { return native };
        // The statement may have names that only its project's own stubs define.
        if stated.parameters.len() == native.parameters.len() {
            for (parameter, other) in stated.parameters.iter_mut().zip(native.parameters) {
                if parameter.annotation.is_incomplete() {
                    parameter.annotation = if parameter.default.as_deref() == Some("None") {
                        other.annotation.or_none()
                    } else {
                        other.annotation
                    };
                }
            }
        }
        if stated.result.is_incomplete() {
            stated.result = native.result;
        }
        stated
    }

    fn native_overload(&self, scope: Scope, name: &str, site: &Site, overloads: usize) -> Overload {
        if site.key.dialect == "swig" {
            return self.wrapped_overload(site, overloads);
        }
        let converter = self.converter(site);
        let Some(prototype) = self.sema.exports.prototype(site) else {
            return Overload::unknown(converter.of_results(&self.sema.exports.gives(site)));
        };
        let parameters = Parameter::all_of(&prototype.signature, |number| {
            self.parameter(scope, site, &prototype, number)
        });
        let mut result = converter.of_results(&prototype.results);
        // The product of two vectors may be a number.
        let is_with_itself =
            site.definition().and_then(|it| it.appearance().parameter_types.as_deref())
                == Some(&["Self".to_owned()]);
        if form_of(site) == MemberForm::Operator
            && is_with_itself
            && matches!(name, "__mul__" | "__truediv__" | "__sub__")
        {
            result = Annotation::incomplete();
        }
        // The end of an iteration is `None` in Rust.
        if let ("pyo3", "__next__", Annotation::Union(members)) =
            (site.key.dialect.as_str(), name, &result)
        {
            result =
                Annotation::union(members.iter().filter(|it| **it != Annotation::none()).cloned());
        }
        Overload { parameters, result, doc: None }
    }

    /// What `nb::sig` says, or the start of a docstring for CPython.
    fn stated_in_python(&self, scope: Scope, site: &Site) -> Option<Overload> {
        let definition = site.definition().filter(|it| it.appearance().is_signature_python)?;
        let mut signature = definition.signature.clone().filter(|it| it.parameters.is_some())?;
        let first = signature.parameters().first().map(|it| it.name.of(&signature.text));
        if scope.class.is_some() && matches!(first, Some("self" | "cls")) {
            signature = signature.without_receiver();
        }
        Some(written::overload(&signature, &|name| self.class_named(scope, name)))
    }

    pub fn class_named(&self, scope: Scope, written: &str) -> Option<Annotation> {
        Some(self.layout.class_written(scope.module, written)?.clone().into())
    }

    fn parameter(
        &self,
        scope: Scope,
        site: &Site,
        prototype: &Prototype,
        number: usize,
    ) -> Annotation {
        let Prototype { signature, types, is_pointer, .. } = prototype;
        let parameter = &signature.parameters()[number];
        // `#[pyo3(signature = (heat: "int"))]`
        let stated = parameter.stated_type.of(&signature.text);
        if site.key.dialect == "pyo3" && !stated.is_empty() {
            return written::annotation(stated, &|name| self.class_named(scope, name));
        }
        if matches!(parameter.passing, Passing::OtherPositions | Passing::OtherKeywords) {
            return Annotation::of("object");
        }
        let ty = types.get(number).unwrap_or(&Ty::Unknown);
        let annotation = self.converter(site).of(ty, Way::In);
        let name = parameter.name.of(&signature.text);
        let is_marked = site
            .definition()
            .is_some_and(|it| it.appearance().nullable.iter().any(|it| it == name));
        // pybind11 gives a null pointer for `None`, and nanobind only if it is told to.
        let takes_null = site.key.dialect == "pybind11"
            && is_pointer.get(number) == Some(&true)
            && ty.class_name().is_some();
        if is_marked || takes_null { annotation.or_none() } else { annotation }
    }
}
