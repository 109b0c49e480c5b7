//! The edges out of a C++ function.
//!
//! Lambdas, macros, tables and slots are no nodes: what they name counts as named by the function
//! that uses them.

use super::names::Occurrence;
use super::node::{Edge, Joint, Node, Via};
use crate::link::callees::Located;
use crate::link::linker::Linker;
use crate::model::{
    Binding, CallForm, CallId, Facts, FileId, Form, Processor, Qualified, Role, Site,
};
use crate::model::{Key, Kind, Operand, Table};
use crate::source::Span;
use rustc_hash::FxHashSet;
use std::collections::VecDeque;

/// The words that are of interest; without them, all are.
pub(super) type Words<'w> = Option<&'w FxHashSet<&'w str>>;

/// Code whose calls count as a function's: its own body, or a macro, table or slot that it uses.
#[derive(Clone)]
struct Part<'a> {
    code: Located<'a>,
    /// In whose place its names are looked up, and at which offset if it is a macro.
    user: Located<'a>,
    offset: Option<u32>,
    /// How it was reached, if it is not the function itself.
    joint: Option<Joint>,
}

/// The innermost label around `inner` that is not around `outer` too.
fn label_between(facts: &Facts, inner: Span, outer: Option<Span>) -> Option<String> {
    let label = facts.labels.iter().find(|label| label.span.covers(inner))?;
    outer.is_none_or(|outer| !label.span.covers(outer)).then(|| label.text.clone())
}

impl<'a> Linker<'a> {
    /// Whether a registration binds a lambda. Its calls are then not those of the code around it.
    pub(super) fn is_bound(&self, lambda: Located) -> bool {
        let mut bindings =
            self.catalog.facts(lambda.file).facts.iter().flat_map(|fact| fact.bindings());
        bindings.any(
            |binding| matches!(binding, Binding::At { span, .. } if *span == lambda.callable.span),
        )
    }

    /// The calls in a callable and its lambdas, in the order of the text.
    pub(super) fn calls_in(&self, code: Located) -> Vec<CallId> {
        let (facts, contents) = (self.catalog.facts(code.file), self.contents_of(code.file));
        let (mut calls, mut pending) = (Vec::new(), vec![facts.id_of(code.callable)]);
        while let Some(id) = pending.pop() {
            let own = &contents[id.0 as usize];
            calls.extend(&own.calls);
            let is_part = |id: &&_| {
                !self.is_bound(Located { file: code.file, callable: facts.callable(**id) })
            };
            pending.extend(own.lambdas.iter().filter(is_part));
        }
        calls.sort_unstable();
        calls
    }

    /// Reads the headers that the calls of some functions will need.
    pub(super) fn expect_calls(&self, functions: impl IntoIterator<Item = (FileId, Located<'a>)>) {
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
        self.expect_visible(&names);
    }

    pub(super) fn native_edges(&self, function: Located<'a>, words: Words) -> Vec<Edge<'a>> {
        let mut pending =
            VecDeque::from([Part { code: function, user: function, offset: None, joint: None }]);
        let (mut seen, mut edges) = (FxHashSet::from_iter([function]), Vec::new());
        while let Some(part) = pending.pop_front() {
            let (file, facts) = (part.code.file, self.catalog.facts(part.code.file));
            let scope = part.user.callable.inner_scope();
            for id in self.calls_in(part.code) {
                let call = &facts.calls[id];
                let Some(word) = facts.callee_word(call) else { continue };
                if words.is_some_and(|words| !words.contains(word)) {
                    continue;
                }
                let offset = part.offset.unwrap_or(call.span.start);
                let meaning = self.meaning(&Occurrence {
                    user: part.user,
                    scope: &scope,
                    offset,
                    file,
                    call: id,
                });
                let certain = meaning.certain.iter().map(|target| (*target, false));
                for (target, by_name) in
                    certain.chain(meaning.likely.iter().map(|target| (*target, true)))
                {
                    let mut joint = self.joint(&part, id, target);
                    joint.by_name |= by_name;
                    let (user, offset) = match target.callable.form {
                        Form::Macro => (part.user, Some(offset)),
                        Form::Table | Form::Slot => (target, None),
                        _ => {
                            edges.push(Edge { to: Node::Code(target), joint });
                            continue;
                        }
                    };
                    if seen.insert(target) {
                        pending.push_back(Part { code: target, user, offset, joint: Some(joint) });
                    }
                }
                if !meaning.is_declared
                    && self.is_composite(function)
                    && let Some(site) = self.operator_called(file, id)
                {
                    let joint = Joint::new(Via::Call, file, call.span);
                    edges.extend(
                        self.nodes_of(&site)
                            .into_iter()
                            .map(|to| Edge { to, joint: joint.clone() }),
                    );
                }
            }
        }
        if words.is_none() {
            edges.extend(self.looked_up_in(function));
        }
        edges
    }

    fn joint(&self, part: &Part, call: CallId, target: Located) -> Joint {
        let Located { file, callable } = part.code;
        let (facts, outer) = (self.catalog.facts(file), part.joint.as_ref());
        let call = &facts.calls[call];
        let is_kernel = target.callable.processor == Processor::Kernel;
        let via = match call.form {
            _ if callable.form == Form::Slot => Via::Dispatch,
            CallForm::Launch => Via::Launch,
            CallForm::HandedToLauncher if is_kernel => Via::Launch,
            CallForm::Plain => Via::Call,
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
        Joint {
            label,
            by_name: outer.is_some_and(|outer| outer.by_name),
            ..Joint::new(via, file, call.span)
        }
    }

    /// Whether a function is an operator's kernel that is made of other operators. A backend's own
    /// kernel calls those too, but only to allocate and to copy.
    fn is_composite(&self, function: Located) -> bool {
        let names = self.composites.get_or_init(|| {
            let facts = self.tables().iter().flat_map(|file| &self.catalog.facts(*file).facts);
            let name = |binding: &'a Binding| match binding {
                Binding::Listed { name, backend } if backend.contains("Composite") => {
                    Some(name.name())
                }
                _ => None,
            };
            facts.flat_map(|fact| fact.bindings()).filter_map(name).collect()
        });
        names.contains(function.callable.name())
    }

    /// The operator behind a generated function: `aten::mm` for `at::mm(a, b)`.
    fn operator_called(&self, file: FileId, id: CallId) -> Option<Site> {
        let facts = self.catalog.facts(file);
        let call = &facts.calls[id];
        let name = facts.callee(call).filter(|_| call.form == CallForm::Plain)?;
        let (scope, word) = name.written.rsplit_once("::")?;
        let namespace = self.catalog.rules().conventions.operator_scopes.get(scope)?;
        // `at::mm_out` is the overload `out` of `mm`.
        let word = word.strip_suffix("_out").unwrap_or(word);
        let key = Key::new(format!("{namespace}::{word}"), Kind::Operator, Table::Dispatcher, "");
        let listed = self.listed_operators(word).into_iter().find(|site| site.key.same(&key))?;
        Some(Site::new(listed.key, Role::Reference, file, call.span))
    }

    /// The keys that a function looks up by a string.
    fn looked_up_in(&self, function: Located<'a>) -> Vec<Edge<'a>> {
        let mut edges = Vec::new();
        for fact in &self.catalog.facts(function.file).facts {
            let is_inside = fact.place.included.is_none()
                && self.owner_at(function.file, fact.place.span) == Some(function);
            if fact.role() == Role::Reference && is_inside {
                for site in
                    self.sites(function.file, fact).into_iter().flat_map(|site| self.settled(site))
                {
                    edges.extend(self.edges_to(&site));
                }
            }
        }
        edges
    }

    /// The function or bound lambda that a stretch of text is in.
    pub(super) fn owner_at(&self, file: FileId, span: Span) -> Option<Located<'a>> {
        let callables = self.catalog.facts(file).callables.iter();
        let around = callables.filter(|own| own.form != Form::Class && own.extent.covers(span));
        let callable = around.min_by_key(|own| own.extent.width())?;
        self.owner(Located { file, callable })
    }

    /// What a lambda is a part of; any other callable itself.
    pub(super) fn owner(&self, mut code: Located<'a>) -> Option<Located<'a>> {
        while code.callable.form == Form::Lambda && !self.is_bound(code) {
            code.callable = self.catalog.facts(code.file).callable(code.callable.outer?);
        }
        Some(code)
    }

    /// The nodes that a use or a registration of a key leads to.
    pub fn nodes_of(&self, site: &Site) -> Vec<Node<'a>> {
        let is_registration = site.role == Role::Definition && site.origin.is_some();
        let key = |site: Site| Node::Key(Box::new(site));
        match site.key.table() {
            Table::Device | Table::Library => {
                let definitions = self.definitions_from(site);
                let targets = definitions.iter().flat_map(|site| {
                    self.callables_in(site.file, &site.key.name)
                        .into_iter()
                        .filter(|found| found.callable.span == site.span)
                });
                let mut found: Vec<Located> = targets.collect();
                if found.iter().any(|found| found.callable.has_body()) {
                    found.retain(|found| found.callable.has_body());
                }
                found.into_iter().map(Node::Code).collect()
            }
            Table::Dispatcher => {
                let first = self.definitions_from(site).into_iter().next();
                let own = if is_registration { Some(site.clone()) } else { first };
                Vec::from_iter(own.map(|own| key(Site { overload: site.overload.clone(), ..own })))
            }
            Table::Constant | Table::Mlir => Vec::new(),
            // A function in Cython is its own registration.
            _ if site.key.container.module.is_some_and(|main| self.language(main).is_cython()) => {
                let node = |site: Site| {
                    let mut named =
                        self.callables_in(site.file, Key::last_name(&site.key.name)).into_iter();
                    let own =
                        named.find(|own| own.callable.span == site.span && own.callable.has_body());
                    own.map_or_else(|| key(site), Node::Code)
                };
                let mut definitions = self.definitions_from(site);
                definitions.retain(|own| own.role == Role::Definition);
                definitions.into_iter().map(node).collect()
            }
            _ if is_registration => vec![key(site.clone())],
            _ => self.definitions_from(site).into_iter().map(key).collect(),
        }
    }

    /// The edges that the use of a key makes, if the key can be called.
    pub(super) fn edges_to(&self, site: &Site) -> Vec<Edge<'a>> {
        if !matches!(site.key.kind, Kind::Function | Kind::Method | Kind::Operator | Kind::Kernel) {
            return Vec::new();
        }
        self.nodes_of(site)
            .into_iter()
            .map(|to| Edge { joint: Joint::to_key(site, &to), to })
            .collect()
    }
}
