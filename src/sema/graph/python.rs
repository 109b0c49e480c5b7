//! The edges out of a Python function: its crossings, and its calls of other Python functions.

use super::Graph;
use super::node::{CallNode, CallSite, Edge, Via};
use crate::model::{CallForm, CallId, FileId, Kind, Role, Site};
use crate::sema::exports::FileFact;
use crate::sema::python::PyDef;
use crate::sema::{Located, Stage};

impl<'a> Graph<'_, 'a> {
    /// The Python functions that a call runs.
    pub fn entered_by(&self, file: FileId, call: CallId) -> Vec<Located<'a>> {
        let functions = self.resolver.python(Stage::Source).entered_by(file, call).into_iter();
        let located = |function: PyDef| Located {
            file: function.file,
            callable: self.catalog.facts(function.file).callable(function.id),
        };
        functions.map(located).collect()
    }

    pub(super) fn python_edges(&self, function: Located<'a>) -> Vec<Edge<'a>> {
        let file = function.file;
        let facts = self.catalog.facts(function.file);
        let module = &facts.python;
        let Some(body) = module.function(facts.id_of(function.callable)) else { return Vec::new() };
        let is_inside = |span| function.callable.body.is_some_and(|body| body.covers(span));
        let calls = body.calls.clone().map(CallId);
        let calls: Vec<CallId> =
            calls.filter(|id| module.calls[*id].form == CallForm::Plain).collect();

        let mut crossings: Vec<Site> = Vec::new();
        for used in module
            .uses
            .iter()
            .filter(|used| is_inside(used.span) || used.span == function.callable.span)
        {
            // Most names that are not called are data, and each would cost a search.
            let is_called = calls.iter().any(|id| module.calls[*id].span == used.span);
            if is_called
                || used.declares
                || self
                    .resolver
                    .python(Stage::Source)
                    .evaluate(file, used.node)
                    .spelled_keys()
                    .next()
                    .is_some()
            {
                crossings.extend(self.resolver.use_sites(file, used, None));
            }
        }
        let evaluated =
            self.resolver.python(Stage::Source).facts_among(file, calls.iter().copied());
        let all = facts.facts.iter().cloned().chain(evaluated);
        let looked_up: Vec<FileFact> = all
            .filter(|fact| {
                fact.role() == Role::Reference
                    && fact.backend().is_none()
                    && is_inside(fact.place.span)
            })
            .map(|fact| (file, fact))
            .collect();
        crossings.extend(
            self.exports
                .sites_of_all(&looked_up)
                .into_iter()
                .flat_map(|site| self.exports.resolve_site_keys(site)),
        );

        crossings.retain(|site| site.key.kind != Kind::Type);
        let mut edges: Vec<Edge> = crossings.iter().flat_map(|site| self.edges_to(site)).collect();
        for id in calls {
            let span = module.calls[id].span;
            // A stand-in is not run.
            if !crossings.iter().any(|site| site.span == span) {
                let edge = |callee| Edge {
                    to: CallNode::Code(callee),
                    call_site: CallSite::new(Via::Call, file, span),
                };
                edges.extend(self.entered_by(file, id).into_iter().map(edge));
            }
        }
        edges.sort_by_key(|edge| edge.call_site.span);
        edges
    }
}
