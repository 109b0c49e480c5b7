//! The edges out of a C++ function.
//!
//! Lambdas, macros, tables and slots are no nodes: what they name counts as named by the function
//! that uses them.

use super::Graph;
use super::calls::{CallInCode, Callees};
use super::leaves::Reason;
use super::node::{CallNode, CallSite, Edge, Leaf, Via};
use crate::dialect::torch::TENSOR;
use crate::model::{
    Binding, CallForm, CallId, Facts, FileId, Form, Key, Kind, Linkage, Operand, Processor,
    Qualified, Role, Site, Table,
};
use crate::sema::Located;
use crate::sema::cpp::owner_of;
use crate::source::Span;
use crate::source::spelling::asks_by_name;
use rustc_hash::FxHashSet;
use std::collections::VecDeque;

/// The words that are of interest; without them, all are.
pub(super) type Words<'w> = Option<&'w FxHashSet<&'w str>>;

/// Code whose calls count as a function's: its own body, or a macro, table or slot that it uses.
#[derive(Clone)]
struct InlinedCode<'a> {
    code: Located<'a>,
    /// In whose place its names are looked up, and at which offset if it is a macro.
    user: Located<'a>,
    offset: Option<u32>,
    /// How it was reached, if it is not the function itself.
    call_site: Option<CallSite>,
    /// For the method of a base template, the class that has it and that it calls back.
    derived: Option<Located<'a>>,
}

/// The innermost label around `inner` that is not around `outer` too.
fn label_between(facts: &Facts, inner: Span, outer: Option<Span>) -> Option<String> {
    let label = facts.labels.iter().find(|label| label.span.covers(inner))?;
    outer.is_none_or(|outer| !label.span.covers(outer)).then(|| label.text.clone())
}

impl<'a> Graph<'_, 'a> {
    /// Whether a registration binds a lambda. Its calls are then not those of the code around it.
    pub fn is_bound(&self, lambda: Located) -> bool {
        let mut bindings =
            self.catalog.facts(lambda.file).facts.iter().flat_map(|fact| fact.bindings());
        bindings.any(
            |binding| matches!(binding, Binding::At { span, .. } if *span == lambda.callable.span),
        )
    }

    /// The calls in a callable and its lambdas, in the order of the text.
    pub fn calls_in(&self, code: Located) -> Vec<CallId> {
        let facts = self.catalog.facts(code.file);
        let contents = self.cpp.contents_of(code.file);
        let mut calls = Vec::new();
        let mut pending = vec![facts.id_of(code.callable)];
        while let Some(id) = pending.pop() {
            let inside = &contents[id.0 as usize];
            calls.extend(&inside.calls);
            let is_part = |id: &&_| {
                !self.is_bound(Located { file: code.file, callable: facts.callable(**id) })
            };
            pending.extend(inside.lambdas.iter().filter(is_part));
        }
        calls.sort_unstable();
        calls
    }

    /// Reads the headers that the calls of some functions will need.
    pub fn expect_calls(&self, functions: impl IntoIterator<Item = (FileId, Located<'a>)>) {
        let mut names = Vec::new();
        for (from, code) in functions {
            let facts = self.catalog.facts(code.file);
            for call in self.calls_in(code) {
                let word = match facts.calls[call].callee {
                    Operand::Name { written, .. }
                    | Operand::Member { class: Some(written), .. } => written,
                    _ => continue,
                };
                names.push((from, Qualified::name_in(&facts.names[word])));
            }
        }
        names.sort_unstable();
        names.dedup();
        self.cpp.expect_visible(&names);
    }

    pub(super) fn native_edges(&self, function: Located<'a>, words: Words) -> Vec<Edge<'a>> {
        let mut pending = VecDeque::from([InlinedCode {
            code: function,
            user: function,
            offset: None,
            call_site: None,
            derived: None,
        }]);
        let mut seen = FxHashSet::from_iter([(function, None)]);
        let mut edges = Vec::new();
        while let Some(part) = pending.pop_front() {
            let file = part.code.file;
            let facts = self.catalog.facts(part.code.file);
            let scope = part.user.callable.inner_scope();
            for id in self.calls_in(part.code) {
                let call = &facts.calls[id];
                if words.is_some_and(|words| {
                    !facts.callee_word(call).is_some_and(|word| words.contains(word))
                }) {
                    continue;
                }
                let offset = part.offset.unwrap_or(call.span.start);
                let at = CallInCode { user: part.user, scope: &scope, offset, file, call: id };
                if let Some(operator) = self.operator_run(&at) {
                    if !self.exports.is_plumbing(&operator.key) {
                        let call_site = CallSite {
                            is_guess: part.call_site.as_ref().is_some_and(|it| it.is_guess),
                            ..CallSite::new(Via::Call, file, call.span)
                        };
                        edges.push(Edge { to: CallNode::Key(Box::new(operator)), call_site });
                    }
                    continue;
                }
                let own = part
                    .derived
                    .map(|derived| self.in_derived(derived, file, id))
                    .unwrap_or_default();
                let callees = if own.is_empty() {
                    self.callees(&at)
                } else {
                    Callees { certain: own, ..Callees::default() }
                };
                let certain = callees.certain.iter().map(|target| (*target, false));
                for (target, is_guess) in
                    certain.chain(callees.likely.iter().map(|target| (*target, true)))
                {
                    let mut call_site = self.call_site(&part, id, target);
                    call_site.is_guess |= is_guess;
                    let derived = self.calling_back(&at, target);
                    let (user, offset) = match target.callable.form {
                        _ if derived.is_some() => (target, None),
                        Form::Macro => (part.user, Some(offset)),
                        Form::Table | Form::Slot => (target, None),
                        _ => {
                            edges.push(Edge { to: CallNode::Code(target), call_site });
                            continue;
                        }
                    };
                    if seen.insert((target, derived)) {
                        pending.push_back(InlinedCode {
                            code: target,
                            user,
                            offset,
                            call_site: Some(call_site),
                            derived,
                        });
                    }
                }
                if words.is_none() && callees.certain.is_empty() && callees.likely.is_empty() {
                    edges.extend(self.native_leaf(&at, &callees).map(Edge::to_leaf));
                }
            }
        }
        if words.is_none() {
            edges.extend(self.looked_up_in(function));
            edges.extend(self.asked_for_in(function));
        }
        edges
    }

    /// The derived class that a call names, if `method` is of its base and calls one of its own.
    fn calling_back(&self, at: &CallInCode<'_, 'a>, method: Located<'a>) -> Option<Located<'a>> {
        if method.callable.linkage != Linkage::Member || !method.has_body() {
            return None;
        }
        let class =
            self.class_called(at).filter(|class| Some(class.name()) != owner_of(&method))?;
        let mut classes = self.cpp.classes(at.user.file, at.offset, &class).into_iter();
        let calls = self.calls_in(method);
        classes.find(|derived| {
            !derived.callable.extent.covers(method.callable.span)
                && calls
                    .iter()
                    .any(|call| !self.in_derived(*derived, method.file, *call).is_empty())
        })
    }

    /// The kernels that a function asks for by their names or, if none is known, a gap.
    fn asked_for_in(&self, function: Located<'a>) -> Vec<Edge<'a>> {
        let facts = self.catalog.facts(function.file);
        let edge = |(kernel, span)| Edge {
            to: CallNode::Code(kernel),
            call_site: CallSite {
                is_guess: true,
                ..CallSite::new(Via::Launch, function.file, span)
            },
        };
        let mut edges: Vec<Edge> =
            self.exports.kernels_asked_by(function).into_iter().map(edge).collect();
        let mut calls = self.calls_in(function).into_iter().map(|id| &facts.calls[id]);
        // What is itself named for asking hands on the name that it is given.
        if let Some(asking) = calls.find(|call| call.form == CallForm::AskingByName)
            && edges.is_empty()
            && !asks_by_name(function.callable.name())
            && self.exports.has_metal()
        {
            let name = facts.callee_word(asking).unwrap_or("");
            edges.push(Edge::to_leaf(Leaf {
                file: function.file,
                span: asking.span,
                name,
                reason: Some(Reason::ComputedName),
            }));
        }
        edges
    }

    fn call_site(&self, part: &InlinedCode, call: CallId, target: Located) -> CallSite {
        let Located { file, callable } = part.code;
        let facts = self.catalog.facts(file);
        let outer = part.call_site.as_ref();
        let call = &facts.calls[call];
        let is_kernel = target.callable.processor == Processor::Kernel;
        let via = match call.form {
            _ if callable.form == Form::Slot => Via::Dispatch,
            CallForm::Launch => Via::Launch,
            CallForm::HandedToLauncher if is_kernel => Via::Launch,
            CallForm::Plain | CallForm::Construction => Via::Call,
            _ => Via::Pointer,
        };
        // A slot's label is around all of it, and so is the condition of a macro's definition.
        let around = (callable.form == Form::Function || callable.form == Form::Lambda)
            .then_some(callable.span);
        let own_span = (target.file == file).then_some(call.span);
        let label =
            label_between(facts, call.span, around).or_else(|| outer?.label.clone()).or_else(
                || label_between(self.catalog.facts(target.file), target.callable.span, own_span),
            );
        CallSite {
            has_backend: label.is_some() && callable.form == Form::Slot,
            label,
            is_guess: outer.is_some_and(|outer| outer.is_guess),
            ..CallSite::new(via, file, call.span)
        }
    }

    /// The operator that a call runs through a generated function, such as `at::mm(a, b)` or `a.mm(b)`.
    fn operator_run(&self, at: &CallInCode<'_, 'a>) -> Option<Site> {
        let facts = self.catalog.facts(at.file);
        let call = &facts.calls[at.call];
        if let Some(ufunc) =
            facts.callee_word(call).and_then(|word| self.exports.ufunc_of_stub(word))
        {
            return Some(ufunc);
        }
        let operator = self.exports.operator_of_call(at.file, at.call)?;
        match facts.callee(call) {
            // Without a qualifier, a name in `at::native` is first that of a kernel.
            Some(name) if name.qualifier().is_none() => {
                let callees = self.callees(at);
                let is_own = |it: &Located| *it != at.user;
                (!callees.certain.iter().chain(&callees.likely).any(is_own)
                    && self.is_given_tensor(at))
                .then_some(operator)
            }
            // `at::cuda::empty(…)` may be written by hand.
            Some(name)
                if name.written.matches("::").count() > 1 && self.callees(at).is_declared =>
            {
                None
            }
            Some(_) => Some(operator),
            // `x.max()` and `x.round()` in code on numbers are no tensor's.
            None => (at.user.callable.processor == Processor::Host
                && at.user.callable.signature.text.contains(TENSOR))
            .then_some(operator),
        }
    }

    /// Whether the first argument of a call is a parameter that is a tensor, as it is not in `max(rows, 1)`.
    fn is_given_tensor(&self, at: &CallInCode<'_, 'a>) -> bool {
        let facts = self.catalog.facts(at.file);
        let Some(Operand::Local(first)) = facts.calls.arguments(at.call).first().map(|it| it.value)
        else {
            return false;
        };
        let signature = &at.user.callable.signature;
        let mut parameters = signature.parameters().iter();
        parameters.any(|it| {
            facts.names.is(first, it.name.of(&signature.text))
                && it.stated_type.of(&signature.text).contains(TENSOR)
        })
    }

    /// The keys that a function looks up by a string.
    fn looked_up_in(&self, function: Located<'a>) -> Vec<Edge<'a>> {
        let mut edges = Vec::new();
        for fact in &self.catalog.facts(function.file).facts {
            if fact.role() == Role::Reference
                && fact.place.included.is_none()
                && self.owner_at(function.file, fact.place.span) == Some(function)
            {
                for site in self
                    .exports
                    .sites_of(function.file, fact)
                    .into_iter()
                    .flat_map(|site| self.exports.resolve_site_keys(site))
                {
                    edges.extend(self.edges_to(&site));
                }
            }
        }
        edges
    }

    /// The function or bound lambda that a stretch of text is in.
    pub fn owner_at(&self, file: FileId, span: Span) -> Option<Located<'a>> {
        let callable = self.catalog.facts(file).callables_around(span).find(|it| !it.is_class())?;
        self.owner(Located { file, callable })
    }

    /// What a lambda is a part of; any other callable itself.
    pub fn owner(&self, mut code: Located<'a>) -> Option<Located<'a>> {
        while code.callable.form == Form::Lambda && !self.is_bound(code) {
            code.callable = self.catalog.facts(code.file).callable(code.callable.outer?);
        }
        Some(code)
    }

    /// The nodes that a use or a registration of a key leads to.
    pub fn nodes_of(&self, site: &Site) -> Vec<CallNode<'a>> {
        let is_registration = site.role == Role::Definition && site.origin.is_some();
        let key = |site: Site| CallNode::Key(Box::new(site));
        match site.key.table() {
            Table::Device | Table::Library => {
                let definitions = self.exports.definitions_from(site);
                let targets = definitions.iter().flat_map(|site| {
                    self.cpp
                        .callables_in(site.file, &site.key.name)
                        .into_iter()
                        .filter(|found| found.callable.span == site.span)
                });
                let mut found: Vec<Located> = targets.collect();
                if found.iter().any(|found| found.callable.has_body()) {
                    found.retain(|found| found.callable.has_body());
                }
                found.into_iter().map(CallNode::Code).collect()
            }
            Table::Dispatcher => {
                let first = self.exports.definitions_from(site).into_iter().next();
                let definition = if is_registration { Some(site.clone()) } else { first };
                Vec::from_iter(
                    definition.map(|it| key(Site { overload: site.overload.clone(), ..it })),
                )
            }
            Table::Constant | Table::Mlir => Vec::new(),
            Table::Jvm if site.role == Role::Definition => vec![key(site.clone())],
            // A function in Cython is its own registration.
            _ if site
                .key
                .container
                .module
                .is_some_and(|main| self.catalog.language(main).is_cython()) =>
            {
                let node = |site: Site| {
                    let mut named = self
                        .cpp
                        .callables_in(site.file, Key::last_name(&site.key.name))
                        .into_iter();
                    let function =
                        named.find(|it| it.callable.span == site.span && it.callable.has_body());
                    function.map_or_else(|| key(site), CallNode::Code)
                };
                let mut definitions = self.exports.definitions_from(site);
                definitions.retain(|it| it.role == Role::Definition);
                definitions.into_iter().map(node).collect()
            }
            _ if is_registration => vec![key(site.clone())],
            _ => self.exports.definitions_from(site).into_iter().map(key).collect(),
        }
    }

    /// The edges that the use of a key makes, if the key can be called.
    pub(super) fn edges_to(&self, site: &Site) -> Vec<Edge<'a>> {
        if !matches!(site.key.kind, Kind::Function | Kind::Method | Kind::Operator | Kind::Kernel) {
            return Vec::new();
        }
        self.nodes_of(site)
            .into_iter()
            .map(|to| Edge { call_site: CallSite::to_key(site, &to), to })
            .collect()
    }
}
