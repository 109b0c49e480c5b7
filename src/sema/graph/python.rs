//! The edges out of a Python function: its crossings, its launches, and its calls of other Python functions.

use super::Graph;
use super::leaves::{Reason, written_callee};
use super::node::{CallNode, CallSite, Edge, Leaf, Via};
use crate::model::python::{Node, NodeId, Receiver};
use crate::model::{
    CallForm, CallId, Callable, FileId, Form, Key, Kind, Linkage, Presence, Role, Site, Tag,
};
use crate::sema::exports::FileFact;
use crate::sema::python::{Alternative, Expression, Ground, NativeRef, PyDef, Run, Value};
use crate::sema::{Located, Stage};
use crate::source::spelling::is_distinctive;
use crate::source::{Language, Span};

/// A method of an unknown object is taken for each of so many that have its name.
const MOST_NAMESAKES: usize = 3;

/// What a call's callee is.
pub(super) struct Callee {
    pub value: Value,
    pub runs: Vec<Run>,
    /// How far it was evaluated.
    stage: Stage,
}

impl<'a> Graph<'_, 'a> {
    pub(super) fn located(&self, function: PyDef) -> Located<'a> {
        Located {
            file: function.file,
            callable: self.catalog.facts(function.file).callable(function.id),
        }
    }

    pub(super) fn definition(&self, code: Located) -> PyDef {
        PyDef { file: code.file, id: self.catalog.facts(code.file).id_of(code.callable) }
    }

    /// A kernel is one node however it is reached.
    fn node_of_run(&self, run: Run) -> CallNode<'a> {
        let code = self.located(run.function);
        if run.frame.is_none() || code.callable.is_python_device_code() {
            CallNode::Code(code)
        } else {
            CallNode::Run(code, run)
        }
    }

    /// Evaluates a callee no further than it takes to know what it runs.
    pub(super) fn callee(&self, at: Expression) -> Callee {
        let module = &self.catalog.facts(at.file).python;
        let mut stage = Stage::Source;
        let mut inferred = self.resolver.python(stage).infer_at(at);
        // The method of some other object is mostly a tensor's, and its type would cost searches.
        let is_of_self = |node: NodeId| matches!(module.node(node), Node::Parameter(method, 0) if module.class_of(method).is_some());
        let is_held = match module.node(at.node) {
            Node::Attribute(_, name)
                if self.is_named_for_running(&self.catalog.facts(at.file).names[name]) =>
            {
                true
            }
            Node::Attribute(base, _) => {
                is_of_self(base)
                    || matches!(module.node(base), Node::Attribute(holder, _) if is_of_self(holder))
            }
            _ => true,
        };
        for later in [Stage::Types, Stage::Callers] {
            let is_open =
                later == Stage::Types || self.resolver.python(stage).entered_by(at).is_empty();
            if is_held && is_open && inferred.improves_at(later) {
                stage = later;
                inferred = self.resolver.python(stage).infer_at(at);
            }
        }
        Callee { value: inferred.value, runs: self.resolver.python(stage).entered_by(at), stage }
    }

    /// The Python functions that a call runs, whoever has called the function around it.
    pub fn entered_by(&self, file: FileId, call: CallId) -> Vec<Located<'a>> {
        let callee = Expression::new(file, self.catalog.facts(file).python.calls[call].callee);
        self.callee(callee).runs.into_iter().map(|run| self.located(run.function)).collect()
    }

    pub(super) fn python_edges(&self, run: Run) -> Vec<Edge<'a>> {
        let function = self.located(run.function);
        let file = function.file;
        let facts = self.catalog.facts(file);
        let module = &facts.python;
        let Some(body) = module.function(run.function.id) else { return Vec::new() };
        // The functions in it count as parts of it, but for the kernels.
        let is_apart = |it: &&Callable| {
            it.is_python_device_code()
                && it.span != function.callable.span
                && function.callable.extent.covers(it.extent)
        };
        let kernels: Vec<Span> =
            facts.callables.iter().filter(is_apart).map(|it| it.extent).collect();
        let is_inside = |span| {
            function.callable.body.is_some_and(|body| body.covers(span))
                && !kernels.iter().any(|it| it.covers(span))
        };
        let mut calls: Vec<CallId> = body.calls.clone().map(CallId).collect();
        calls.retain(|id| {
            module.calls[*id].form == CallForm::Plain && is_inside(module.calls[*id].span)
        });
        let at = Expression { file, node: NodeId::UNKNOWN, frame: run.frame };

        let crossings = self.crossings(function, &calls, &is_inside);
        let is_plumbing = |key: &Key| {
            self.exports.is_plumbing(key)
                || self
                    .exports
                    .operators_behind(key)
                    .iter()
                    .any(|it| self.exports.is_plumbing(&it.key))
        };
        let mut edges: Vec<Edge> = crossings
            .iter()
            .filter(|site| !is_plumbing(&site.key))
            .flat_map(|site| self.edges_to(site))
            .collect();
        for &id in &calls {
            let span = module.calls[id].span;
            // A stand-in is not run, and a guess must not hide what Python itself has.
            let crossed: Vec<&Site> = crossings.iter().filter(|site| site.span == span).collect();
            match crossed.first() {
                Some(site) if !crossed.iter().any(|it| self.exports.is_defined(&it.key)) => {
                    edges.extend(self.key_leaf(site, written_callee(facts, id)).map(Edge::to_leaf));
                }
                Some(_) => {
                    let others = self.call_edges(at, run.class, id).into_iter();
                    edges.extend(others.filter(|edge| {
                        !edge.call_site.is_guess
                            && edge.to.code().is_some_and(|it| self.has_own_body(it))
                    }));
                }
                None => edges.extend(self.call_edges(at, run.class, id)),
            }
        }
        edges.extend(self.named_functions(at, &calls, &is_inside));
        // What stands in it is there already.
        let is_part =
            |code: Located| code.file == file && code != function && is_inside(code.callable.span);
        edges.retain(|edge| !edge.to.code().is_some_and(is_part));
        // What a function such as `get_version` calls is no launch.
        if self.catalog.rules().conventions.libraries.starts_as_chore(function.callable.name()) {
            edges.retain(|edge| !matches!(edge.to, CallNode::Leaf(Leaf { reason: Some(_), .. })));
        }
        edges.sort_by_key(|edge| edge.call_site.span);
        edges.extend(self.variants(function));
        edges
    }

    fn has_own_body(&self, code: Located) -> bool {
        self.catalog.language(code.file) == Language::Python
            && !self.resolver.python(Stage::Source).is_abstract(self.definition(code))
    }

    /// The keys that a function uses.
    fn crossings(
        &self,
        function: Located<'a>,
        calls: &[CallId],
        is_inside: &dyn Fn(Span) -> bool,
    ) -> Vec<Site> {
        let file = function.file;
        let facts = self.catalog.facts(file);
        let module = &facts.python;
        let python = self.resolver.python(Stage::Source);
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
                || python
                    .evaluate(file, used.node)
                    .spelled_keys()
                    .any(|it| it.presence == Presence::Required)
            {
                crossings.extend(self.resolver.traced_sites(file, used));
            }
        }
        let all =
            facts.facts.iter().cloned().chain(python.facts_among(file, calls.iter().copied()));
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
        crossings
    }

    /// The edges of one call, in the frame of `at`.
    pub(super) fn call_edges(
        &self,
        at: Expression,
        class: Option<PyDef>,
        id: CallId,
    ) -> Vec<Edge<'a>> {
        let facts = self.catalog.facts(at.file);
        let call = &facts.python.calls[id];
        let found = self.callee(at.with(call.callee));
        let (value, mut runs) = (&found.value, found.runs.clone());
        // Only the arguments of a method's own call tell which of its namesakes is meant.
        let checked = matches!(facts.python.node(call.callee), Node::Attribute(..)).then_some(id);
        // `super().run(x)` runs on the class that this method runs on.
        if let (Node::Attribute(object, _), Some(class)) = (facts.python.node(call.callee), class)
            && matches!(facts.python.node(object), Node::Super(_))
        {
            runs.iter_mut().for_each(|run| {
                *run = self.resolver.python(Stage::Source).run_on(run.function, class)
            });
        }
        if facts.python.context(id).is_launcher {
            let python = self.resolver.python(Stage::Source);
            let given = facts
                .python
                .calls
                .arguments(id)
                .iter()
                .flat_map(|it| python.entered_by(at.with(it.value)));
            runs = given
                .filter(|run| self.located(run.function).callable.name() != "__init__")
                .collect();
            if runs.is_empty() {
                let leaf = Leaf {
                    file: at.file,
                    span: call.span,
                    name: written_callee(facts, id),
                    reason: Some(Reason::Handed),
                };
                return vec![Edge::to_leaf(leaf)];
            }
        }
        let mut edges: Vec<Edge> = runs
            .iter()
            .flat_map(|run| self.edges_to_run(*run, at.file, call.span, checked))
            .collect();
        // `getattr(torch.ops.kiln, name)(x)`, where only this call of the function tells the name.
        if value.native_refs().any(|it| it.as_key().is_some())
            || (at.frame.is_some() && runs.is_empty())
        {
            edges.extend(
                self.resolver
                    .value_sites(at.file, call.span, value)
                    .iter()
                    .flat_map(|site| self.edges_to(site)),
            );
        }
        if runs.is_empty() && edges.is_empty() {
            if !facts.python.calls.arguments(id).is_empty() {
                edges.extend(self.guesses(
                    self.likely_methods(at.with(call.callee), &found),
                    at.file,
                    call.span,
                    checked,
                ));
            }
            if edges.is_empty() {
                edges.extend(self.python_leaf(at.with(call.callee), id, value).map(Edge::to_leaf));
            }
        }
        edges
    }

    /// The edge to a function or, if it is abstract, those to the methods that stand in its place and
    /// take the arguments of the `call`.
    fn edges_to_run(
        &self,
        run: Run,
        file: FileId,
        span: Span,
        call: Option<CallId>,
    ) -> Vec<Edge<'a>> {
        let python = self.resolver.python(Stage::Source);
        let code = self.located(run.function);
        let name = code.callable.name();
        let is_launch =
            code.callable.is_kernel() && self.exports.device_code_around(file, span).is_none();
        let call_site = CallSite::new(if is_launch { Via::Launch } else { Via::Call }, file, span);
        let mut edges = vec![Edge { to: self.node_of_run(run), call_site }];
        if let Some(class) = run.class.or(python.class_of(run.function))
            && python.is_abstract(run.function)
            && name != "__init__"
        {
            edges.extend(self.guesses(python.derived_methods(class, name), file, span, call));
            if edges.len() == 1 && run.class.is_none() && self.is_named_for_running(name) {
                edges.push(Edge::to_leaf(Leaf {
                    file,
                    span,
                    name,
                    reason: Some(Reason::NoOverrider),
                }));
            }
        }
        edges
    }

    /// The edges to those of some methods that a call may mean: they take its arguments, and are no test's.
    fn guesses(
        &self,
        mut runs: Vec<Run>,
        file: FileId,
        span: Span,
        call: Option<CallId>,
    ) -> Vec<Edge<'a>> {
        runs.retain(|it| !self.catalog.is_test(it.function.file) || it.function.file == file);
        if let Some(call) = call {
            let passed = self.catalog.facts(file).passed_by(call);
            runs.retain(|run| {
                let function =
                    self.catalog.facts(run.function.file).python.function(run.function.id);
                let signature = &self.located(run.function).callable.signature;
                if function.is_some_and(|it| it.receiver == Receiver::None) {
                    signature.misfit(&passed).is_none()
                } else {
                    signature.without_receiver().misfit(&passed).is_none()
                }
            });
        }
        let call_site = CallSite { is_guess: true, ..CallSite::new(Via::Call, file, span) };
        runs.into_iter()
            .map(|run| Edge { to: self.node_of_run(run), call_site: call_site.clone() })
            .collect()
    }

    /// What `object.name` may be where no function is known: the methods of derived classes if the object's
    /// own class lacks it, or else the few methods that have its name, if that is a rare one.
    fn likely_methods(&self, callee: Expression, found: &Callee) -> Vec<Run> {
        let facts = self.catalog.facts(callee.file);
        let Node::Attribute(object, name) = facts.python.node(callee.node) else {
            return Vec::new();
        };
        let name = &facts.names[name];
        let python = self.resolver.python(found.stage);
        let is_running = self.is_named_for_running(name);
        if !is_running && (!is_distinctive(name) || name.ends_with('_')) {
            return Vec::new();
        }
        let mut runs = Vec::new();
        for alternative in python.infer_at(callee.with(object)).value.alternatives() {
            if let Alternative::Instance(class, _) = alternative
                && found.value.native_refs().all(|it| it.as_path().is_none())
            {
                runs.extend(python.derived_methods(*class, name));
            }
        }
        let is_unknown = found
            .value
            .native_refs()
            .filter_map(NativeRef::as_guess)
            .any(|it| it.ground == Ground::Unknown);
        if !runs.is_empty() || !is_unknown || !is_distinctive(name) {
            return runs;
        }
        for (file, facts) in self
            .catalog
            .search(Tag::Definition.of(name))
            .filter(|(it, _)| !self.catalog.is_test(*it))
        {
            let named =
                facts.callables.iter().filter(|it| it.name() == name && it.form == Form::Function);
            // What a factory hands out in a namespace is nested in it.
            let reachable = named.filter(|it| it.linkage == Linkage::Member || it.outer.is_some());
            runs.extend(reachable.map(|it| Run::of(PyDef { file, id: facts.id_of(it) })));
        }
        if runs.len() > MOST_NAMESAKES { Vec::new() } else { runs }
    }

    /// The edges to the kernels that a function names, and to the functions that it hands to others.
    fn named_functions(
        &self,
        at: Expression,
        calls: &[CallId],
        is_inside: &dyn Fn(Span) -> bool,
    ) -> Vec<Edge<'a>> {
        let module = &self.catalog.facts(at.file).python;
        let python = self.resolver.python(Stage::Source);
        let edge = |run: Run, span| Edge {
            to: self.node_of_run(run),
            call_site: CallSite::new(Via::Pointer, at.file, span),
        };
        let mut edges = Vec::new();
        for used in module.uses.iter().filter(|used| is_inside(used.span) && !used.is_import()) {
            let runs = python.runs_in(&python.infer_at(at.with(used.node)).value).into_iter();
            edges.extend(
                runs.filter(|run| self.located(run.function).callable.is_kernel())
                    .map(|run| edge(run, used.span)),
            );
        }
        for argument in calls.iter().flat_map(|id| module.calls.arguments(*id)) {
            let may_be_function = match module.node(argument.value) {
                Node::Defined(_)
                | Node::Decorated { .. }
                | Node::Global(_)
                | Node::Attribute(..) => true,
                // `partial(f, x)`
                Node::Call(call) => {
                    matches!(module.node(module.calls[call].callee), Node::Standard(_))
                }
                _ => false,
            };
            if may_be_function {
                for run in python.runs_in(&python.infer_at(at.with(argument.value)).value) {
                    let mut handed = self.edges_to_run(run, at.file, argument.span, None);
                    handed.iter_mut().for_each(|edge| edge.call_site.via = Via::Pointer);
                    edges.extend(handed);
                }
            }
        }
        edges
    }

    /// The edges to the functions that are registered as other ways to run one.
    fn variants(&self, function: Located<'a>) -> Vec<Edge<'a>> {
        let own = self.definition(function);
        let is_decorated = |it: PyDef| {
            self.catalog
                .facts(it.file)
                .python
                .function(it.id)
                .is_some_and(|it| !it.decorators.is_empty())
        };
        if !is_decorated(own)
            || function.callable.linkage == Linkage::Member
            || function.callable.is_python_device_code()
        {
            return Vec::new();
        }
        let mut files = vec![function.file];
        if function.callable.outer.is_none() {
            files.extend(self.catalog.mentioning(&[Tag::Use.of(function.callable.name())]));
            files.retain(|file| *file == function.file || !self.catalog.is_test(*file));
        }
        let mut edges = Vec::new();
        for file in files {
            for callable in &self.catalog.facts(file).callables {
                let code = Located { file, callable };
                let other = self.definition(code);
                if is_decorated(other)
                    && self.resolver.python(Stage::Source).registered_on(other).contains(&own)
                {
                    edges.push(Edge {
                        to: CallNode::Code(code),
                        call_site: CallSite::new(Via::Dispatch, file, callable.span),
                    });
                }
            }
        }
        edges
    }
}
