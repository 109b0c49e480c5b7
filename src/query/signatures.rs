//! The signatures of the native function whose call a cursor stands in.

use super::context::Query;
use super::overloads::called_definitions;
use crate::catalog::Catalog;
use crate::model::{Passing, Signature};
use crate::sema::Sema;
use crate::source::{Family, Position};
use crate::syntax::python::{OpenCall, open_call};

/// One overload.
pub struct Help {
    pub signature: Signature,
    pub doc: Option<String>,
    /// The number of the parameter that the cursor's argument goes to.
    pub active: Option<usize>,
    pub by_name: bool,
}

fn active(signature: &Signature, call: &OpenCall) -> Option<usize> {
    let first = |passing| signature.parameters().iter().position(|it| it.passing == passing);
    match &call.keyword {
        Some(keyword) => signature.keyword(keyword).or_else(|| first(Passing::OtherKeywords)),
        None if call.arguments < signature.positions() => Some(call.arguments),
        None => first(Passing::OtherPositions),
    }
}

pub fn call_at_cursor(query: &Query) -> Option<OpenCall> {
    let request = query.request;
    let file = query.file.as_ref()?;
    let cursor = Position { line: request.line?, column: request.column? };
    file.language.filter(|language| language.is_in(Family::Python))?;
    open_call(&file.source.text, file.source.offset(cursor, request.unit)?)
}

pub fn signatures(query: &mut Query) -> Vec<Help> {
    let (Some(call), Some(file)) = (call_at_cursor(query), query.file.clone()) else {
        return Vec::new();
    };
    let Some((index, id)) = query.indexed(&file) else { return Vec::new() };
    index.read_all(&[id]);
    let sema = Sema::new(index);
    let mut all = Vec::<Help>::new();
    for site in sema.resolver.sites_at(id, call.name_end - 1) {
        let by_name = site.is_guess();
        for definition in called_definitions(&sema, &site.key, site.overload.as_ref()) {
            let detail = definition.definition();
            // What a docstring or `nb::sig` states is of use here, though no call is checked by it.
            let stated =
                || detail.and_then(|it| it.signature.clone()).filter(|it| it.parameters.is_some());
            let signatures = match sema.exports.interfaces(&definition) {
                Some(interfaces) => interfaces.into_iter().map(|it| it.signature).collect(),
                None => Vec::from_iter(stated()),
            };
            for signature in signatures {
                if !all.iter().any(|known| known.signature.line() == signature.line()) {
                    let active = active(&signature, &call);
                    let doc = detail.and_then(|it| it.doc.clone());
                    all.push(Help { signature, doc, active, by_name });
                }
            }
        }
    }
    all
}
