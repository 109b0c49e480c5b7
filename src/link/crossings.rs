//! The calls in Python that surely reach native code, with their arguments.

use super::common::is_common_attribute;
use super::linker::Linker;
use super::uses::{named_leads, ruled};
use crate::evaluate::{Alternative, Candidate, Invocation, Lead, Value};
use crate::model::python::{Node, NodeId};
use crate::model::{CallId, FileId, Key, Passed, Presence, Table};
use crate::source::Span;
use crate::source::spelling::is_distinctive;

pub struct Crossing {
    /// The callee's last name.
    pub span: Span,
    /// The keys that it may be. Each is taken on some way through the code, unless they are guessed.
    pub keys: Vec<Candidate>,
    /// On some way through the code it is something that is not known.
    pub has_others: bool,
    pub passed: Passed,
    /// A method may be asked of its class, so that the first argument is the object.
    pub may_pass_object: bool,
    /// The call itself, unless a helper makes it.
    pub call: Option<CallId>,
}

impl Linker<'_> {
    /// Whether a lead is worth following.
    fn may_cross(&self, lead: &Lead) -> bool {
        let library = &self.catalog.rules().conventions.generated_library.attribute;
        match lead {
            Lead::Key(_) => true,
            Lead::Guess(guess) => !is_common_attribute(&guess.name),
            Lead::Path(path) if self.catalog.rules().is_foreign(path.own()) => false,
            Lead::Path(path) => {
                path.dotted.rsplit('.').nth(1) == Some(library)
                    || (path.ends_in_name() && self.is_offered(lead.name()))
            }
        }
    }

    /// Announces the names that a file's calls may reach native code by.
    fn expect_callees(&self, file: FileId) {
        let calls = self.catalog.facts(file).python.calls.all().iter();
        let mut values: Vec<Value> =
            calls.map(|own| self.evaluator.evaluate(file, own.callee)).collect();
        values.retain(|value| ruled(value).next().is_none());
        let is_named = |lead: &&Lead| match lead {
            Lead::Path(path) => path.ends_in_name() && !self.catalog.rules().is_foreign(path.own()),
            Lead::Key(_) | Lead::Guess(_) => false,
        };
        let names = values.iter().flat_map(Value::leads).filter(is_named).map(Lead::name);
        self.expect_facts(&names.collect(), |fact| fact.table == Table::Extension);
    }

    /// The crossings of a file.
    pub fn crossings(&self, file: FileId) -> Vec<Crossing> {
        if self.catalog.has_to_search() {
            self.expect_callees(file);
        }
        let may_cross = |node: NodeId| {
            self.evaluator.evaluate(file, node).leads().any(|own| self.may_cross(own))
        };
        let mut all = Vec::new();
        for call in self.catalog.facts(file).python.calls.ids() {
            for Invocation { callee, span, passed, call } in
                self.evaluator.invocations(file, call, may_cross)
            {
                let keys = self.sure_keys(file, callee);
                if keys.is_empty() {
                    continue;
                }
                // Under a name of its own or a common one, the callee may be quite another function.
                let value = self.evaluator.evaluate(file, callee);
                let has_others =
                    self.has_others(file, &value) && keys[0].presence != Presence::Guessed;
                let is_telling = || {
                    named_leads(&value).next().is_some()
                        && is_distinctive(Key::last_name(&keys[0].key.name))
                };
                if !has_others || is_telling() {
                    let may_pass_object = !self.is_asked_of_object(file, callee);
                    all.push(Crossing { span, keys, has_others, passed, may_pass_object, call });
                }
            }
        }
        all
    }

    /// The keys of a node that are followed, or guessed with support.
    pub fn sure_keys(&self, file: FileId, node: NodeId) -> Vec<Candidate> {
        let value = self.evaluator.evaluate(file, node);
        // Python code beside the native function is a fallback or a stand-in. The call may be for
        // that, or go through a decorator that adds arguments.
        if value.definitions().any(|own| !self.language(own.file).is_cython()) {
            return Vec::new();
        }
        let mut keys = self.followed(file, &value);
        // That a module which nothing names is the one that a package lacks is likely, and no more.
        let is_unnamed =
            |key: &Key| key.table() == Table::Extension && key.name.starts_with(Key::OPEN);
        keys.retain(|own| own.presence != Presence::Guessed && !is_unnamed(&own.key));
        if keys.is_empty() {
            keys = self.supported(&value);
        }
        keys
    }

    fn has_others(&self, file: FileId, value: &Value) -> bool {
        value.alternatives().iter().any(|own| match own {
            Alternative::Native { .. } => self.followed(file, &own.clone().into()).is_empty(),
            other => *other == Alternative::Unknown,
        })
    }

    /// Whether a callee is an attribute of an object, as in `Oven().heat` and `self.heat`.
    fn is_asked_of_object(&self, file: FileId, callee: NodeId) -> bool {
        let Node::Attribute(base, _) = self.catalog.facts(file).python.node(callee) else {
            return false;
        };
        let is_result = |lead: &Lead| matches!(lead, Lead::Path(path) if !path.ends_in_name());
        self.evaluator.evaluate(file, base).alternatives().iter().all(|own| match own {
            Alternative::Native { leads, .. } => leads.iter().any(is_result),
            Alternative::Class(_) => false,
            _ => true,
        })
    }
}
