//! The functions that SWIG wraps.
//!
//! A typemap may make one argument of several parameters, or a result of one. So a function's parameters are
//! stated only if each is a value or a wrapped class that no typemap names.

use super::annotation::Annotation;
use super::conversions::Way;
use super::describe::Describer;
use super::items::{Overload, Parameter, Receiver};
use crate::catalog::Catalog;
use crate::index::Index;
use crate::model::{Passing, Site};
use crate::sema::Located;
use crate::sema::cpp::KnownHead;
use crate::sema::ty::{self, Scalar, Ty};
use crate::source::{Language, words};
use rustc_hash::FxHashSet;

/// The words in the heads of typemaps.
#[derive(Default)]
pub struct Typemaps {
    of_parameters: FxHashSet<String>,
    of_results: FxHashSet<String>,
}

impl Typemaps {
    /// `%typemap(in) (float* values, int count) {`, `%apply int* OUTPUT { int* heat };`
    pub fn of(index: &Index) -> Typemaps {
        let mut typemaps = Typemaps::default();
        for file in index.tree().live().filter(|it| index.language(*it) == Language::Swig) {
            for line in index.text(file).text.lines().map(str::trim_start) {
                if line.starts_with("%typemap(out") {
                    typemaps.of_results.extend(words(line).map(str::to_owned));
                } else if line.starts_with("%typemap") || line.starts_with("%apply") {
                    typemaps.of_parameters.extend(words(line).map(str::to_owned));
                }
            }
        }
        typemaps
    }
}

/// Whether SWIG converts a type as it does by default, given the words of the typemaps.
fn is_plain(ty: &Ty, stated: &str, mapped: &FxHashSet<String>) -> bool {
    let is_text = matches!(ty.pointee(), Ty::Scalar(Scalar::Text | Scalar::Character));
    match ty.pointee() {
        Ty::Class(class) => !mapped.contains(class.name.name()),
        Ty::Scalar(_) | Ty::Nothing if is_text => {
            stated.contains("const") || !stated.contains(['*', '&'])
        }
        Ty::Scalar(_) | Ty::Nothing => !stated.contains(['*', '&', '[']),
        _ => false,
    }
}

impl<'a> Describer<'_, 'a> {
    /// The declaration that a site stands at.
    fn wrapped_head(&self, site: &Site) -> Option<KnownHead<'a>> {
        let is_here = |it: &Located| (it.file, it.callable.span) == (site.file, site.span);
        self.sema.cpp.head(self.sema.exports.named_targets(site).into_iter().find(is_here)?)
    }

    pub fn wrapped_receiver(&self, site: &Site) -> Option<Receiver> {
        Some(if self.wrapped_head(site)?.has_this { Receiver::Instance } else { Receiver::Nothing })
    }

    pub fn wrapped_overload(&self, site: &Site, overloads: usize) -> Overload {
        let unknown = Overload::unknown(Annotation::incomplete());
        let Some(head) = self.wrapped_head(site) else { return unknown };
        let signature = head.signature();
        let scope = head.code.callable.inner_scope();
        let converter = self.converter(site);
        let mut annotations = Vec::new();
        for parameter in signature.parameters() {
            let stated = parameter.stated_type.of(&signature.text);
            let ty = ty::lower(stated, &scope, head.place());
            let is_named = self.typemaps.of_parameters.contains(parameter.name.of(&signature.text));
            if is_named || !is_plain(&ty, stated, &self.typemaps.of_parameters) {
                return unknown;
            }
            let annotation = converter.of(&ty, Way::In);
            // An alias may hide a pointer that a typemap takes away.
            if annotation.is_incomplete() {
                return unknown;
            }
            annotations.push(if stated.contains('*') { annotation.or_none() } else { annotation });
        }
        let mut parameters = Parameter::all_of(signature, |number| annotations[number].clone());
        // The proxy of a function with overloads takes `*args`.
        let has_names = signature.parameter_names().is_some_and(|it| it.len() == parameters.len());
        let has_keywords = parameters
            .iter()
            .zip(signature.parameters())
            .all(|(it, stated)| it.name == stated.name.of(&signature.text));
        if overloads == 1 && has_names && has_keywords {
            parameters.iter_mut().for_each(|it| it.passing = Passing::PositionOrKeyword);
        }
        let stated = signature.returns.of(&signature.text);
        let ty = ty::of_function(head.code);
        let result = if is_plain(&ty, stated, &self.typemaps.of_results) {
            converter.of(&ty, Way::Out)
        } else {
            unknown.result
        };
        Overload { parameters, result, doc: None }
    }
}
