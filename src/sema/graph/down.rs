//! The edges out of any node.

use super::Graph;
use super::backends::{keep_running, may_serve};
use super::leaves::Reason;
use super::node::{CallNode, CallSite, Edge, Leaf, Via, distinct};
use crate::dialect::torch;
use crate::model::{Form, Kind, Qualified, Role, Site, Table};
use crate::sema::Located;
use crate::sema::exports::{BoundCode, Target};
use crate::sema::python::Run;
use crate::source::Language;

impl<'a> Graph<'_, 'a> {
    /// With a `backend`, only those that are taken for that dispatch key.
    pub(super) fn edges_down(&self, node: &CallNode<'a>, backend: Option<&str>) -> Vec<Edge<'a>> {
        let mut edges = match node {
            CallNode::Code(code) => match self.catalog.language(code.file) {
                Language::Cpp | Language::Swig => self.native_edges(*code, None),
                Language::Python | Language::Cython | Language::CythonTemplate => {
                    self.python_edges(Run::of(self.definition(*code)))
                }
                _ => Vec::new(),
            },
            CallNode::Run(_, run) => self.python_edges(*run),
            CallNode::Key(site) => self.key_edges(site, backend),
            CallNode::Use(..) | CallNode::Leaf(_) => Vec::new(),
        };
        edges.retain(|edge| backend.is_none_or(|backend| may_serve(&edge.call_site, backend)));
        // The slots of a dispatch stub.
        for slots in edges
            .chunk_by_mut(|one, other| one.call_site.has_backend && other.call_site.has_backend)
        {
            self.order_backends(slots);
        }
        distinct(edges)
    }

    fn key_edges(&self, site: &Site, backend: Option<&str>) -> Vec<Edge<'a>> {
        let mut registrations = vec![site.clone()];
        if site.key.is_operator() {
            registrations = self.exports.overloads(&site.key, site.overload.as_ref());
            registrations
                .extend(self.exports.kernel_registrations(&site.key, site.overload.as_ref()));
        } else {
            registrations.extend(self.exports.kernel_registrations(&site.key, None));
        }
        self.exports.expect_targets(&registrations);
        let mut overloads = Vec::<(&str, Vec<Edge>)>::new();
        for registration in &registrations {
            let overload = registration.overload.as_deref().unwrap_or("");
            match overloads.iter_mut().find(|(it, _)| *it == overload) {
                Some((_, edges)) => edges.extend(self.bound_by(registration)),
                None => overloads.push((overload, self.bound_by(registration))),
            }
        }
        for (_, edges) in &mut overloads {
            self.add_ufunc_launches(edges);
        }
        let is_bound = overloads.iter().any(|(_, edges)| !edges.is_empty());
        let mut edges = Vec::new();
        for (_, mut kernels) in overloads {
            if let Some(backend) = backend {
                keep_running(&mut kernels, backend);
            }
            edges.extend(kernels);
        }
        for operator in self.exports.operators_behind(&site.key).iter().take(1) {
            edges.extend(self.edges_to(&Site::new(
                operator.key.clone(),
                Role::Reference,
                site.file,
                site.span,
            )));
        }
        if !is_bound
            && edges.is_empty()
            && matches!(site.key.kind, Kind::Function | Kind::Operator)
            && site.key.table() != Table::Cython
        {
            let name = self
                .catalog
                .facts(site.file)
                .facts
                .iter()
                .find(|it| it.place.span == site.span)
                .map_or("(kernel)", |it| &it.name);
            edges.push(Edge::to_leaf(Leaf {
                file: site.file,
                span: site.span,
                name,
                reason: Some(Reason::NoBody),
            }));
        }
        self.order_backends(&mut edges);
        edges
    }

    /// Adds the function that the generated CUDA kernel of a ufunc calls.
    fn add_ufunc_launches(&self, edges: &mut Vec<Edge<'a>>) {
        let is_ufunc = |edge: &&Edge| {
            edge.to
                .code()
                .is_some_and(|it| it.callable.path.parts().any(|part| part == torch::UFUNC_SCOPE))
        };
        let Some(call_site) = edges
            .iter()
            .find(is_ufunc)
            .map(|edge| CallSite { label: Some("CUDA".to_owned()), ..edge.call_site.clone() })
        else {
            return;
        };
        for launcher in self.functions_named(&Qualified::new(torch::UFUNC_LAUNCHER, "")) {
            edges.push(Edge { to: CallNode::Code(launcher), call_site: call_site.clone() });
        }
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
                    call_site: CallSite {
                        label,
                        has_backend: backend.is_some(),
                        is_guess,
                        ..CallSite::at(via, registration)
                    },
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
