//! The edges into a node. Words only say who may be a caller; its own edges decide.

use super::Graph;
use super::node::{CallNode, CallSite, Edge, Via, distinct};
use crate::model::{Field, FileId, Form, Kind, Linkage, Operand, Qualified, Role, Site, Tag};
use crate::sema::Located;
use crate::sema::cpp::owner_of;
use crate::sema::exports::Sides;
use crate::source::{Family, Language, limits};
use rustc_hash::FxHashSet;

impl<'a> Graph<'_, 'a> {
    /// Each edge leads to a caller.
    pub(super) fn edges_up(&self, node: &CallNode<'a>) -> Vec<Edge<'a>> {
        distinct(match node {
            CallNode::Code(code) if self.catalog.language(code.file) == Language::Python => {
                if node.is_kernel() && !code.callable.is_python_device_code() {
                    self.users(&code.site(), node)
                } else {
                    self.python_callers(*code, None)
                }
            }
            CallNode::Code(code) if self.catalog.language(code.file).is_cython() => {
                let facts = self.catalog.facts(code.file).facts.iter();
                let at_name = facts.filter(|fact| fact.place.span == code.callable.span);
                let sites: Vec<Site> =
                    at_name.flat_map(|fact| self.exports.sites_of(code.file, fact)).collect();
                sites.iter().flat_map(|site| self.users(site, node)).collect()
            }
            CallNode::Code(code) => [
                self.binders(*code, limits::ALIASES),
                self.callers_in_native_code(*code),
                self.callers_by_key(*code),
            ]
            .concat(),
            CallNode::Key(site) => {
                let mut edges = self.users(site, node);
                let generated = self.exports.generated_callers(&site.key);
                if !generated.is_empty() {
                    let words: Vec<&str> = generated.iter().map(String::as_str).collect();
                    let is_meant = |to: &CallNode| matches!(to, CallNode::Key(other) if other.key.same(&site.key));
                    edges.extend(self.native_callers(&words, &[], is_meant));
                }
                edges
            }
            CallNode::Use(site, class) => self.callers_around(site, *class),
            CallNode::Run(..) | CallNode::Leaf(_) => Vec::new(),
        })
    }

    /// As [`Graph::edges_up`], but for native code only the first kind of caller that there is. That spares most searches.
    pub(super) fn nearest_edges_up(&self, node: &CallNode<'a>) -> Vec<Edge<'a>> {
        let is_native = |code: &Located| !self.catalog.language(code.file).is_in(Family::Python);
        let Some(code) = node.code().filter(is_native) else { return self.edges_up(node) };
        let own_binders = |graph: &Self, code| graph.binders(code, 0);
        let kinds = [own_binders, Self::callers_in_native_code, Self::callers_by_key];
        let mut all = kinds.into_iter().map(|callers| callers(self, code));
        distinct(all.find(|edges| !edges.is_empty()).unwrap_or_default())
    }

    /// The edges to the native functions that call or launch some code.
    fn callers_in_native_code(&self, code: Located<'a>) -> Vec<Edge<'a>> {
        let mut edges = Vec::new();
        for (asker, span) in self.exports.askers_of(code) {
            let call_site =
                CallSite { is_guess: true, ..CallSite::new(Via::Launch, asker.file, span) };
            edges.push(Edge { to: CallNode::Code(asker), call_site });
        }
        if self.catalog.language(code.file) == Language::Cpp {
            let bases = self.templates_above(code);
            let is_meant = |to: &CallNode<'a>| to.identity() == CallNode::Code(code).identity();
            edges.extend(self.native_callers(&self.native_words(code), &bases, is_meant));
        }
        edges
    }

    /// The edges to what names a C function or a kernel, which are keys themselves.
    fn callers_by_key(&self, code: Located<'a>) -> Vec<Edge<'a>> {
        if self.catalog.language(code.file) != Language::Cpp {
            return Vec::new();
        }
        match self.exports.function_site(code) {
            Some(site) if site.key.kind != Kind::DeviceFunction => {
                self.users(&site, &CallNode::Code(code))
            }
            _ => Vec::new(),
        }
    }

    /// Announces the searches that the callers of some nodes need.
    pub fn expect_callers(&self, nodes: &[CallNode<'a>]) {
        let mut needles = Vec::new();
        for node in nodes {
            match node {
                CallNode::Code(code) if self.catalog.language(code.file) != Language::Python => {
                    needles
                        .extend(self.words_for(*code).into_iter().map(|word| Tag::Symbol.of(word)));
                }
                CallNode::Use(site, _) => {
                    let around = self.functions_around(site.file, site.span).into_iter();
                    needles.extend(around.map(|function| Tag::Use.of(function.callable.name())));
                }
                _ => {}
            }
        }
        self.catalog.expect(&needles);
    }

    /// The words by which a function is called.
    pub(super) fn words_for(&self, function: Located<'a>) -> Vec<&'a str> {
        let name = function.callable.name();
        if name == Operand::CALL_OPERATOR
            || self.catalog.rules().conventions.deferred_methods.iter().any(|it| it == name)
        {
            return owner_of(&function)
                .into_iter()
                .chain((name != Operand::CALL_OPERATOR).then_some(name))
                .collect();
        }
        let entries = self.catalog.rules().conventions.entered.iter();
        let mut words: Vec<&str> =
            entries.filter(|(_, it)| *it == name).map(|(entry, _)| entry.as_str()).collect();
        words.sort_unstable();
        words.extend((!name.is_empty()).then_some(name));
        words
    }

    /// As [`Graph::words_for`], with the fields and the registries that hold a C++ function.
    fn native_words(&self, function: Located<'a>) -> Vec<&'a str> {
        let mut words = self.words_for(function);
        if let Some(class) =
            owner_of(&function).filter(|_| function.callable.name() == Operand::CALL_OPERATOR)
        {
            for (_, facts) in self.catalog.search(Tag::Symbol.of(class)) {
                let holds = |field: &&Field| {
                    Qualified::name_in(Field::class_in(&facts.names[field.stated_type])) == class
                };
                words.extend(
                    facts.fields.iter().filter(holds).map(|field| &facts.names[field.name]),
                );
            }
        }
        words.extend(self.registries_holding(function));
        words
    }

    /// The names of the bases of a method's class, which may call it as `Derived::method(x)`.
    fn templates_above(&self, method: Located<'a>) -> Vec<&'a str> {
        if method.callable.linkage != Linkage::Member {
            return Vec::new();
        }
        let bases =
            self.cpp.classes_around(method).into_iter().flat_map(|class| self.cpp.bases_of(class));
        bases.map(|base| base.callable.name()).collect()
    }

    /// The C++ functions that have one of `words`, themselves or through macros and tables, and an
    /// edge to what `is_meant`. The methods of the classes `bases` count as macros do.
    fn native_callers(
        &self,
        words: &[&str],
        bases: &[&str],
        is_meant: impl Fn(&CallNode<'a>) -> bool,
    ) -> Vec<Edge<'a>> {
        let (mut known, mut new): (FxHashSet<&str>, Vec<&str>) =
            (words.iter().copied().collect(), words.to_vec());
        let mut callers = Vec::new();
        let mut seen = FxHashSet::default();
        while !new.is_empty() {
            let level = std::mem::take(&mut new);
            let needles: Vec<_> = level.iter().map(|word| Tag::Symbol.of(word)).collect();
            for file in self.catalog.mentioning(&needles) {
                for code in self.callers_in(file, &level) {
                    let is_part =
                        matches!(code.callable.form, Form::Macro | Form::Table | Form::Slot);
                    if owner_of(&code).is_some_and(|it| bases.contains(&it))
                        && known.insert(code.callable.name())
                    {
                        new.push(code.callable.name());
                    }
                    if is_part && known.insert(code.callable.name()) {
                        new.push(code.callable.name());
                    } else if !is_part && code.callable.form != Form::Class && seen.insert(code) {
                        callers.push(code);
                    }
                }
            }
        }
        let mut edges = Vec::new();
        for caller in callers {
            let down = self.native_edges(caller, Some(&known)).into_iter();
            edges.extend(
                down.filter(|edge| is_meant(&edge.to))
                    .map(|edge| Edge { to: CallNode::Code(caller), ..edge }),
            );
        }
        edges
    }

    /// The callables of a C++ file whose calls have one of these words.
    pub(super) fn callers_in(&self, file: FileId, words: &[&str]) -> Vec<Located<'a>> {
        let facts = self.catalog.facts(file);
        if self.catalog.language(file) != Language::Cpp {
            return Vec::new();
        }
        let calls = facts.calls.all().iter();
        let named =
            calls.filter(|call| facts.callee_word(call).is_some_and(|word| words.contains(&word)));
        named
            .filter_map(|call| self.owner(Located { file, callable: facts.callable(call.caller?) }))
            .collect()
    }

    /// The edges to the registrations that bind some code, through at most so many other keys. An operator is one node.
    fn binders(&self, code: Located<'a>, aliases: usize) -> Vec<Edge<'a>> {
        let mut registrations = self.exports.registrations_within(code, aliases);
        if self
            .catalog
            .rules()
            .conventions
            .kernel_methods
            .iter()
            .any(|name| name == code.callable.name())
        {
            let classes = self.cpp.classes_around(code);
            registrations
                .extend(classes.into_iter().flat_map(|class| self.exports.registrations_of(class)));
        }
        self.edges_from_registrations(code, registrations)
    }

    pub(super) fn edges_from_registrations(
        &self,
        code: Located<'a>,
        registrations: Vec<Site>,
    ) -> Vec<Edge<'a>> {
        let mut edges = Vec::new();
        for registration in registrations {
            let is_meant = |edge: &Edge| matches!(edge.to, CallNode::Code(bound) if bound == code);
            for Edge { call_site, .. } in self.bound_by(&registration).into_iter().filter(is_meant)
            {
                let mut whole = registration.clone();
                if whole.key.is_operator() {
                    (whole.role, whole.overload) = (Role::Reference, None);
                }
                edges.extend(
                    self.nodes_of(&whole)
                        .into_iter()
                        .map(|to| Edge { to, call_site: call_site.clone() }),
                );
            }
        }
        edges
    }

    /// The uses of a key that lead to `node`: those in Python, and the functions around those in C++.
    fn users(&self, definition: &Site, node: &CallNode<'a>) -> Vec<Edge<'a>> {
        let mut edges = Vec::new();
        let mut sites = if definition.key.kind == Kind::Kernel {
            self.exports.fact_sites(&definition.key, Sides::Both, |role| role == Role::Reference)
        } else {
            self.resolver.references(&definition.key, None)
        };
        sites
            .sort_by_key(|site| (site.is_guess(), self.catalog.tree().order(site.file), site.span));
        for site in sites {
            let is_python = self.catalog.language(site.file) == Language::Python;
            // A stand-in is how Python calls the key. A stub only describes it, and a fake adds to it.
            let is_stand_in = is_python
                && site.role == Role::Declaration
                && !Language::is_stub(&self.catalog.tree().file(site.file).name);
            let is_use = site.role == Role::Reference
                && site
                    .fact()
                    .map_or(self.catalog.language(site.file).is_in(Family::Python), |fact| {
                        fact.backend().is_none()
                    });
            let leads_here = || {
                site.key.is_operator()
                    || self.nodes_of(&site).iter().any(|it| it.identity() == node.identity())
            };
            if !(is_use || is_stand_in) || !leads_here() {
                continue;
            }
            let call_site = CallSite::to_key(&site, node);
            if is_python {
                edges.push(Edge {
                    to: CallNode::Use(Box::new(Site { role: Role::Reference, ..site }), None),
                    call_site,
                });
            } else if let Some(owner) = self.owner_at(site.file, site.span) {
                edges.push(Edge { to: CallNode::Code(owner), call_site });
            }
        }
        edges
    }
}
