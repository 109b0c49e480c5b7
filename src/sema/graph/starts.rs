//! The functions that a cursor or a name means, where those are no keys.

use super::Graph;
use super::calls::CallInCode;
use super::node::{CallNode, distinct};
use crate::model::python::NodeId;
use crate::model::{CallForm, Callable, FileId, Form, Lookup, Qualified, Tag};
use crate::sema::Located;
use crate::sema::cpp::Reference;
use crate::sema::python::Expression;
use crate::source::spelling::is_distinctive;
use crate::source::{Family, Span};

impl<'a> Graph<'_, 'a> {
    /// The function or class whose name is under a cursor, or the bodies of what is called there.
    pub fn code_at(&self, file: FileId, offset: u32) -> Vec<Located<'a>> {
        let facts = self.catalog.facts(file);
        let is_code = |code: &Located| {
            matches!(code.callable.form, Form::Function | Form::Lambda | Form::Class)
        };
        let named = facts.callables.iter().filter(|it| it.span.contains(offset));
        let mut found: Vec<Located> =
            named.map(|callable| Located { file, callable }).filter(is_code).collect();
        if self.catalog.language(file).is_in(Family::Python) {
            let calls =
                facts.python.calls.ids().filter(|id| facts.python.calls[*id].span.contains(offset));
            found.extend(calls.flat_map(|id| self.entered_by(file, id)));
            return found;
        }
        if !self.catalog.language(file).has_cpp_code() {
            return found;
        }
        if !found.is_empty() {
            let bodies = if found.iter().all(|it| it.callable.has_body()) {
                Vec::new()
            } else {
                self.cpp.bodies_of(&found)
            };
            return if bodies.is_empty() { found } else { bodies };
        }
        for call in facts
            .calls
            .ids()
            .filter(|id| facts.calls[*id].span.contains(offset) && !facts.calls[*id].is_copy)
        {
            // What stands in a macro's block, as in a module's entry point, is in no function.
            let Some(caller) = facts.calls[call].caller else {
                let Some(name) = facts.callee(&facts.calls[call]) else { continue };
                found.extend(
                    self.cpp
                        .resolve(Reference::new(file, offset, &name, Callable::is_function))
                        .bodies,
                );
                continue;
            };
            let user = Located { file, callable: facts.callable(caller) };
            let scope = user.callable.inner_scope();
            found.extend(
                self.callees(&CallInCode { user, scope: &scope, offset, file, call }).certain,
            );
        }
        found.retain(is_code);
        found
    }

    /// What the Python call under a cursor runs, with the class that it runs on.
    pub fn runs_at(&self, file: FileId, offset: u32) -> Vec<CallNode<'a>> {
        let calls = &self.catalog.facts(file).python.calls;
        let here = calls
            .ids()
            .filter(|id| calls[*id].form == CallForm::Plain && calls[*id].span.contains(offset));
        let edges =
            here.flat_map(|id| self.call_edges(Expression::new(file, NodeId::UNKNOWN), None, id));
        edges
            .filter(|edge| !edge.call_site.is_guess && edge.to.code().is_some())
            .map(|edge| edge.to)
            .collect()
    }

    /// The functions that are put in the dispatch stub of a name, for every backend.
    pub fn held_by_stub(&self, name: &str) -> Vec<Located<'a>> {
        let slots = if is_distinctive(name) && self.exports.has_operator_tables() {
            self.slots(name)
        } else {
            Vec::new()
        };
        distinct(slots.into_iter().flat_map(|slot| self.native_edges(slot, None)).collect())
            .iter()
            .filter_map(|edge| edge.to.code())
            .collect()
    }

    /// The function whose text has an offset.
    pub fn function_around(&self, file: FileId, offset: u32) -> Option<Located<'a>> {
        let span = Span { start: offset, end: offset };
        if self.catalog.language(file).is_in(Family::Python) {
            let callable =
                self.catalog.facts(file).callables_around(span).find(|it| it.is_function())?;
            return Some(Located { file, callable });
        }
        self.owner_at(file, span).filter(|code| {
            matches!(code.callable.form, Form::Function | Form::Lambda) && code.has_body()
        })
    }

    /// The bodies of the C++ functions that a name such as `a::run` means.
    pub fn functions_named(&self, name: &Qualified) -> Vec<Located<'a>> {
        let mut all = self.cpp.callables(Tag::Callable.of(name.name()));
        all.retain(|found| found.callable.form == Form::Function && found.callable.has_body());
        // With no qualifier, no namespace is the nearer.
        if name.qualifier().is_none() {
            all
        } else {
            Lookup::from(name).best(all, |found| &found.callable.path)
        }
    }
}
