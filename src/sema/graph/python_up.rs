//! The edges into a Python function, and into the function around a use.

use super::Graph;
use super::node::{CallNode, CallSite, Edge, Via};
use super::python_calls::Running;
use crate::model::python::Node;
use crate::model::{Binding, CallForm, FileId, Key, Kind, Role, Site, Table, Tag};
use crate::sema::python::{Expression, PyDef};
use crate::sema::{Located, Stage};
use crate::source::Span;
use crate::source::spelling::is_distinctive;

impl<'a> Graph<'_, 'a> {
    /// The functions that a place is in, from the innermost. A nested one is a part of those around it.
    pub(super) fn functions_around(&self, file: FileId, span: Span) -> Vec<Located<'a>> {
        let around = self.catalog.facts(file).callables_around(span);
        let functions = around.filter(|it| it.is_function() && it.span.start <= span.start);
        functions.map(|callable| Located { file, callable }).collect()
    }

    /// The edges into the functions around a use.
    pub(super) fn callers_around(&self, site: &Site, class: Option<PyDef>) -> Vec<Edge<'a>> {
        let around = self.functions_around(site.file, site.span);
        let mut edges: Vec<Edge> =
            around.iter().flat_map(|function| self.python_callers(*function, class)).collect();
        let is_within = |call: &CallSite| {
            call.file == site.file && around.iter().any(|it| it.callable.extent.covers(call.span))
        };
        edges.retain(|edge| !matches!(edge.to, CallNode::Use(..)) || !is_within(&edge.call_site));
        edges
    }

    /// The edge to the place that calls or names a function.
    fn edge_from(
        &self,
        function: Located,
        file: FileId,
        span: Span,
        class: Option<PyDef>,
    ) -> Edge<'a> {
        if let Some(code) = self.exports.device_code_around(file, span) {
            return Edge {
                to: CallNode::Code(code),
                call_site: CallSite::new(Via::Call, file, span),
            };
        }
        let mut key = Key::new(function.callable.name(), Kind::Function, Table::Library, "python");
        let mut via = Via::Call;
        if function.callable.is_python_device_code() {
            key = function.site().key;
            via = if self.catalog.facts(file).is_launch_at(span) {
                Via::Launch
            } else {
                Via::Pointer
            };
        }
        let site = Site::new(key, Role::Reference, file, span);
        Edge { call_site: CallSite::at(via, &site), to: CallNode::Use(Box::new(site), class) }
    }

    /// The edges into a function. For a method, `class` is the derived class that it is known to run on.
    pub(super) fn python_callers(
        &self,
        function: Located<'a>,
        class: Option<PyDef>,
    ) -> Vec<Edge<'a>> {
        if function.callable.is_python_device_code() {
            let uses = self
                .exports
                .uses_of_device_code(function)
                .into_iter()
                .filter(|(_, used)| !used.is_import());
            return uses
                .map(|(file, used)| self.edge_from(function, file, used.span, None))
                .collect();
        }
        let python = self.resolver.python(Stage::Source);
        let own = self.definition(function);
        let class = python.class_of(own).map(|it| class.unwrap_or(it));
        let mut edges = class.map(|class| self.calls_on_self(function, class)).unwrap_or_default();
        let known: Vec<(FileId, Span)> =
            edges.iter().map(|edge| (edge.call_site.file, edge.call_site.span)).collect();
        let others = self.calls_by_name(function, class).into_iter();
        edges.extend(
            others.filter(|edge| !known.contains(&(edge.call_site.file, edge.call_site.span))),
        );
        for other in python.registered_on(own) {
            let call_site = CallSite::new(Via::Dispatch, function.file, function.callable.span);
            edges.push(Edge { to: CallNode::Code(self.located(other)), call_site });
        }
        edges.extend(self.edges_from_registrations(function, self.python_registrations(function)));
        edges
    }

    /// The registrations in a function's own file that bind it.
    fn python_registrations(&self, function: Located<'a>) -> Vec<Site> {
        let facts = self.catalog.facts(function.file);
        if facts.python.handed_on.binary_search(&facts.id_of(function.callable)).is_err() {
            return Vec::new();
        }
        let binds = |binding: &Binding| matches!(binding, Binding::At { span, .. } if *span == function.callable.span);
        let mut sites = [Role::Definition, Role::Implementation]
            .map(|role| self.resolver.fact_sites_in(function.file, role))
            .concat();
        sites.retain(|site| site.fact().is_some_and(|fact| fact.bindings().iter().any(binds)));
        sites
    }

    /// The calls such as `self.run(x)`, in a class and its bases, that run a method on that class.
    fn calls_on_self(&self, function: Located<'a>, class: PyDef) -> Vec<Edge<'a>> {
        let python = self.resolver.python(Stage::Source);
        let mut edges = Vec::new();
        for base in python.lineage(class) {
            let facts = self.catalog.facts(base.file);
            let module = &facts.python;
            for call in module.calls.all().iter().filter(|call| call.form == CallForm::Plain) {
                let Node::Attribute(object, _) = module.node(call.callee) else { continue };
                let Node::Parameter(method, 0) = module.node(object) else { continue };
                if module.class_of(method) != Some(base.id) {
                    continue;
                }
                let run = python.run_on(PyDef { id: method, ..base }, class);
                let callee = self.callee(Expression {
                    file: base.file,
                    node: call.callee,
                    frame: run.frame,
                });
                if callee.runs.iter().any(|it| self.located(it.function) == function) {
                    edges.push(self.edge_from(function, base.file, call.span, run.class));
                }
            }
        }
        edges
    }

    /// The files that may call a function. A method as common as `forward` is looked for where its class
    /// is named.
    fn files_calling(&self, function: Located<'a>, family: &[PyDef]) -> Vec<FileId> {
        let name = function.callable.name();
        let mut needles: Vec<_> =
            family.iter().map(|class| Tag::Use.of(self.located(*class).callable.name())).collect();
        if (family.is_empty() && function.callable.outer.is_none())
            || (is_distinctive(name) && !name.starts_with("__"))
        {
            needles = vec![Tag::Use.of(name)];
        }
        let mut files = vec![function.file];
        for file in family.iter().map(|class| class.file).chain(self.catalog.mentioning(&needles)) {
            if !files.contains(&file) {
                files.push(file);
            }
        }
        files
    }

    /// The calls that spell a function's name, or that of its class, or that call an object of that class.
    fn calls_by_name(&self, function: Located<'a>, class: Option<PyDef>) -> Vec<Edge<'a>> {
        let python = self.resolver.python(Stage::Source);
        let own = self.definition(function);
        let mut words = self.words_for(function);
        let mut family = Vec::from_iter(class);
        family.extend(class.iter().flat_map(|class| python.subclasses(*class)));
        if words.contains(&"__init__") {
            words.extend(family.iter().map(|class| self.located(*class).callable.name()));
        }
        // A call through an abstract base names only that.
        let abstract_bases = class.iter().flat_map(|class| python.lineage(*class)).skip(1);
        let stands_for: Vec<PyDef> = abstract_bases
            .filter_map(|base| self.abstract_method(base, function.callable.name()))
            .collect();
        let mut named = family.clone();
        named.extend(stands_for.iter().filter_map(|method| python.class_of(*method)));

        let is_on_family = |on: Option<PyDef>| {
            class.is_none() || on.or(python.class_of(own)).is_some_and(|it| family.contains(&it))
        };
        let functions = [&[own], &stands_for[..]].concat();
        let mut edges = Vec::new();
        for file in self.files_calling(function, &named) {
            for Running { call, node } in self.calls_for(file, &functions, &words) {
                let runs = self.callee(Expression::new(file, node)).runs;
                let is_direct =
                    runs.iter().any(|run| run.function == own && is_on_family(run.class));
                if is_direct
                    || runs
                        .iter()
                        .any(|run| run.class.is_none() && stands_for.contains(&run.function))
                {
                    let span = self.catalog.facts(file).python.calls[call].span;
                    let mut edge = self.edge_from(function, file, span, None);
                    edge.call_site.is_guess = !is_direct;
                    edges.push(edge);
                }
            }
        }
        edges
    }

    fn abstract_method(&self, class: PyDef, name: &str) -> Option<PyDef> {
        let facts = self.catalog.facts(class.file);
        let named = facts.callables.iter().filter(|it| it.name() == name).map(|it| facts.id_of(it));
        let mut methods = named.filter(|id| facts.python.class_of(*id) == Some(class.id));
        let id = methods.find(|id| facts.python.function(*id).is_some_and(|it| it.is_empty))?;
        Some(PyDef { id, ..class })
    }
}
