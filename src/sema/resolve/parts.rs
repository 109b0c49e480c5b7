//! The Python functions that a decorator adds to an operator, as `@register_lowering(aten.mm)` does.

use super::Resolver;
use crate::model::python::{Module, Node};
use crate::model::{Argument, CallId, Facts, FileId, Key, Role, Site, Tag};
use crate::sema::exports::Sides;
use crate::sema::python::{PyDef, callee_name};
use crate::sema::{Located, Stage};
use crate::source::Span;

/// The call that applies what another has made: `register(op)(f)`, or `@register(op)`.
fn application_of(module: &Module, maker: CallId) -> Option<CallId> {
    module
        .calls
        .ids()
        .skip(maker.0 as usize + 1)
        .find(|id| module.node(module.calls[*id].callee) == Node::Call(maker))
}

impl<'a> Resolver<'a> {
    /// The uses of an operator that may add something to it.
    pub fn uses_in_python_and_tables(&self, key: &Key) -> Vec<Site> {
        let mut sites = self.exports.fact_sites(key, Sides::Both, |role| role == Role::Reference);
        let name = Key::last_name(&key.name);
        for (file, facts) in self.catalog.search(Tag::Use.of(name)) {
            let named = facts.python.uses.iter().filter(|used| facts.names.is(used.name, name));
            for used in named.filter(|used| self.adder_at(facts, used.span).is_some()) {
                // In `aten.add.out`, the overload follows the name.
                let whole = facts
                    .python
                    .uses
                    .iter()
                    .find(|it| it.span.start == used.span.end + 1)
                    .unwrap_or(used);
                let found =
                    self.proven_sites(file, whole).into_iter().filter(|it| it.key.same(key));
                sites.extend(found);
            }
        }
        sites
    }

    /// The part that a call adds, by a rule for its name.
    pub fn part_added_by(&self, facts: &Facts, call: CallId) -> Option<&'a str> {
        let mut callee = facts.python.calls[call].callee;
        if let Node::Spelled { value, .. } = facts.python.node(callee) {
            callee = value;
        }
        self.catalog.rules().of_part(callee_name(facts, callee)?)?.part.as_deref()
    }

    /// The call that adds a part to the operator at `span`, which is in its first argument.
    fn adder_at(&self, facts: &Facts, span: Span) -> Option<(CallId, &'a str)> {
        let calls = &facts.python.calls;
        let mut around = calls
            .ids()
            .filter(|id| calls.arguments(*id).first().is_some_and(|it| it.span.covers(span)));
        around.find_map(|id| Some((id, self.part_added_by(facts, id)?)))
    }

    /// The functions that such a call adds: the one that it decorates, or else its second argument.
    pub fn functions_added_by(&self, file: FileId, call: CallId) -> Vec<Located<'a>> {
        let module = &self.catalog.facts(file).python;
        let given = match application_of(module, call) {
            Some(applied) => module.calls.arguments(applied).first(),
            None => module.calls.arguments(call).get(1),
        };
        let value =
            given.map(|it| self.python(Stage::Source).evaluate(file, it.value)).unwrap_or_default();
        value.definitions().map(|it| self.code_of(it)).collect()
    }

    fn code_of(&self, function: PyDef) -> Located<'a> {
        Located {
            file: function.file,
            callable: self.catalog.facts(function.file).callable(function.id),
        }
    }

    /// What is added to the operator that a file names at `span`, each function with its part.
    pub fn parts_added_at(&self, file: FileId, span: Span) -> Vec<(&'a str, Located<'a>)> {
        let Some((call, part)) = self.adder_at(self.catalog.facts(file), span) else {
            return Vec::new();
        };
        self.functions_added_by(file, call).into_iter().map(|code| (part, code)).collect()
    }

    /// The functions that a helper likely adds to the operator of their own name. `blur_ = in_place(blur)`
    /// does so for `blur_`.
    pub fn parts_named_after(&self, operator: &str) -> Vec<(&'a str, Located<'a>)> {
        let name = operator.strip_suffix('_').unwrap_or(operator);
        let python = self.python(Stage::Source);
        let mut found = Vec::new();
        for (file, facts) in self.catalog.search(Tag::Definition.of(name)) {
            let module = &facts.python;
            let is_given_it = |id: &CallId| {
                let is_it = |it: &Argument<_>| callee_name(facts, it.value) == Some(name);
                module.calls[*id].caller.is_none()
                    && module.calls.arguments(*id).first().is_some_and(is_it)
            };
            for call in module.calls.ids().filter(is_given_it) {
                let is_in_place = module.globals.iter().any(|(it, node)| {
                    facts.names.is(*it, operator) && module.node(*node) == Node::Call(call)
                });
                let helpers = python.evaluate(file, module.calls[call].callee);
                let part = helpers.definitions().find_map(|helper| self.part_added_in(helper));
                if let Some(part) = part.filter(|_| is_in_place == (name != operator)) {
                    let functions = python.evaluate(file, module.calls.arguments(call)[0].value);
                    found.extend(functions.definitions().map(|it| (part, self.code_of(it))));
                }
            }
        }
        found
    }

    /// The part that a function adds to an operator which it finds by a function's `__name__`.
    fn part_added_in(&self, helper: PyDef) -> Option<&'a str> {
        let facts = self.catalog.facts(helper.file);
        let extent = facts.callable(helper.id).extent;
        facts
            .python
            .uses
            .iter()
            .find(|it| extent.covers(it.span) && facts.names.is(it.name, "__name__"))?;
        facts
            .python
            .function(helper.id)?
            .calls
            .clone()
            .find_map(|call| self.part_added_by(facts, CallId(call)))
    }
}
