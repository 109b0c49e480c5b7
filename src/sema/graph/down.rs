//! The edges out of any node.

use super::Graph;
use super::node::{CallNode, CallSite, Edge, Via, distinct};
use crate::model::{Form, Kind, Role, Site};
use crate::sema::Located;
use crate::sema::exports::{BoundCode, Target};
use crate::source::Language;

impl<'a> Graph<'_, 'a> {
    pub(super) fn edges_down(&self, node: &CallNode<'a>) -> Vec<Edge<'a>> {
        distinct(match node {
            CallNode::Code(code) => match self.catalog.language(code.file) {
                Language::Cpp | Language::Swig => self.native_edges(*code, None),
                Language::Python | Language::Cython | Language::CythonTemplate => {
                    self.python_edges(*code)
                }
                _ => Vec::new(),
            },
            CallNode::Key(site) => self.key_edges(site),
            CallNode::Use(_) => Vec::new(),
        })
    }

    fn key_edges(&self, site: &Site) -> Vec<Edge<'a>> {
        let mut registrations = vec![site.clone()];
        if site.key.is_operator() {
            registrations = self.exports.overloads(&site.key, site.overload.as_ref());
            registrations
                .extend(self.exports.kernel_registrations(&site.key, site.overload.as_ref()));
        } else {
            registrations.extend(self.exports.kernel_registrations(&site.key, None));
        }
        self.exports.expect_targets(&registrations);
        let mut edges: Vec<Edge> = registrations.iter().flat_map(|it| self.bound_by(it)).collect();
        for operator in self.exports.operators_behind(&site.key).iter().take(1) {
            edges.extend(self.edges_to(&Site::new(
                operator.key.clone(),
                Role::Reference,
                site.file,
                site.span,
            )));
        }
        let rules = self.catalog.rules();
        edges.sort_by_key(|edge| {
            edge.call_site.label.as_ref().is_some_and(|keys| rules.is_wrapping(keys))
        });
        edges
    }

    /// The edges from one registration to its code. A prototype counts only if there is no body.
    pub(super) fn bound_by(&self, registration: &Site) -> Vec<Edge<'a>> {
        let via =
            if registration.key.kind == Kind::Operator { Via::Dispatch } else { Via::Binding };
        let mut edges = Vec::new();
        for BoundCode { target, backend } in self.exports.bound_code(registration) {
            let found: Vec<Located> = match target {
                Target::Named(class)
                    if class.callable.form == Form::Class && via == Via::Dispatch =>
                {
                    let names = self.catalog.rules().conventions.kernel_methods.iter();
                    self.cpp.bodies_of(
                        &names
                            .flat_map(|name| self.cpp.methods(vec![class], name))
                            .collect::<Vec<_>>(),
                    )
                }
                Target::Named(code) => vec![code],
                Target::At { file, span, .. } => {
                    let callables = self.catalog.facts(file).callables.iter();
                    let here = callables.filter(|it| it.span == span && it.form != Form::Table);
                    here.map(|callable| Located { file, callable }).collect()
                }
            };
            // The lambdas of one macro call share its place.
            let is_guess = registration.is_guess() || found.len() > 1;
            for code in found {
                let labels = &self.catalog.facts(registration.file).labels;
                let condition = labels.iter().find(|label| label.span.covers(registration.span));
                let label = backend.clone().or(condition.map(|label| label.text.clone()));
                edges.push(Edge {
                    to: CallNode::Code(code),
                    call_site: CallSite { label, is_guess, ..CallSite::at(via, registration) },
                });
            }
        }
        let name_with_body = |edge: &Edge<'a>| match edge.to {
            CallNode::Code(code) if code.callable.has_body() => Some(code.callable.name()),
            _ => None,
        };
        let defined: Vec<&str> = edges.iter().filter_map(name_with_body).collect();
        edges.retain(|edge| matches!(edge.to, CallNode::Code(code) if code.callable.has_body() || !defined.contains(&code.callable.name())));
        edges
    }
}
