//! The calls in Python that surely reach native code, with their arguments.

use super::guesses::Occasion;
use super::linker::Linker;
use crate::evaluate::{Alternative, Candidate, Invocation, Lead, Value};
use crate::model::python::{Node, NodeId};
use crate::model::{CallId, FileId, Passed, Presence};
use crate::source::Span;

pub struct Crossing {
    /// The callee's last name.
    pub span: Span,
    /// The keys that it may be. Each is taken on some way through the code, unless they are guessed.
    pub keys: Vec<Candidate>,
    pub passed: Passed,
    /// A method may be asked of its class, so that the first argument is the object.
    pub may_pass_object: bool,
    /// The call itself, unless a helper makes it.
    pub call: Option<CallId>,
}

impl Linker<'_> {
    /// The crossings of a file to keys whose last names are wanted.
    pub fn crossings(&self, file: FileId, is_wanted: impl Fn(&str) -> bool) -> Vec<Crossing> {
        let may_cross = |node: NodeId| {
            self.evaluator.evaluate(file, node).leads().any(|lead| is_wanted(lead.name()))
        };
        let mut all = Vec::new();
        for call in self.catalog.facts(file).python.calls.ids() {
            for Invocation { callee, span, passed, call } in
                self.evaluator.invocations(file, call, may_cross)
            {
                let keys = self.sure_keys(file, callee, span);
                if !keys.is_empty() {
                    let may_pass_object = !self.is_asked_of_object(file, callee);
                    all.push(Crossing { span, keys, passed, may_pass_object, call });
                }
            }
        }
        all
    }

    /// The keys of a node that are followed, or guessed with support.
    pub fn sure_keys(&self, file: FileId, node: NodeId, span: Span) -> Vec<Candidate> {
        let value = self.evaluator.evaluate(file, node);
        if self.is_stand_in(&value) {
            return Vec::new();
        }
        let at = Occasion { file, span, receiver: None, wanted: None };
        let mut keys = self.followed(file, &value);
        keys.retain(|own| own.presence != Presence::Guessed);
        if keys.is_empty() {
            keys = self.supported(at, &value);
        }
        keys
    }

    /// A stand-in's decorator may add arguments and take some away.
    fn is_stand_in(&self, value: &Value) -> bool {
        value.definitions().any(|own| {
            let function = self.catalog.facts(own.file).python.function(own.id);
            function.is_some_and(|function| function.is_empty)
                && !self.language(own.file).is_cython()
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
