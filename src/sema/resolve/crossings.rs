//! The calls in Python that surely reach native code, with their arguments.

use super::Resolver;
use super::common::is_common_attribute;
use super::name::{Effort, Occasion};
use super::resolution::{Gap, Resolution};
use crate::model::python::{Node, NodeId};
use crate::model::{CallId, Certainty, FileId, Key, Needle, Passed, Table};
use crate::sema::exports::{Sides, Wanted};
use crate::sema::python::{
    Alternative, Candidate, Ground, Invocation, NativePath, NativeRef, Stage, Value,
};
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

/// The path that a name ends, or that its receiver comes from.
fn route_of(native: &NativeRef) -> Option<&NativePath> {
    match native {
        NativeRef::Guess(guess) if let Ground::Outside(path) = &guess.ground => Some(path),
        _ => native.as_path(),
    }
}

impl Resolver<'_> {
    /// Whether a reference is worth resolving.
    fn may_cross(&self, native: &NativeRef) -> bool {
        let rules = self.catalog.rules();
        let is_ours = route_of(native).is_some_and(|path| !path.is_foreign(rules));
        match native {
            NativeRef::Key(_) | NativeRef::Member { .. } => true,
            NativeRef::Guess(guess) if !is_common_attribute(&guess.name) => true,
            NativeRef::Path(path)
                if Key::last_name(Key::owner_name(&path.dotted))
                    == rules.conventions.generated_library.attribute =>
            {
                is_ours
            }
            _ => is_ours && self.exports.is_offered(native.name()),
        }
    }

    /// Announces the names that a file's calls may reach native code by.
    fn expect_callees(&self, file: FileId) {
        let calls = self.catalog.facts(file).python.calls.all().iter();
        let mut values: Vec<Value> =
            calls.map(|call| self.python(Stage::Source).evaluate(file, call.callee)).collect();
        let operators = values
            .iter()
            .flat_map(Value::native_refs)
            .filter_map(NativeRef::as_key)
            .filter(|it| it.key.is_operator());
        let in_native = |it: &Candidate| {
            self.exports.needles_for(Wanted { sides: Sides::Native, ..(&it.key).into() })
        };
        let keys: Vec<Needle> = operators.flat_map(in_native).collect();
        self.catalog.expect(&keys);
        values.retain(|value| value.native_refs().all(|native| native.as_key().is_none()));
        let is_ours = |it: &&NativeRef| {
            route_of(it).is_some_and(|path| !path.is_foreign(self.catalog.rules()))
        };
        let names = values.iter().flat_map(Value::native_refs).filter(is_ours).map(NativeRef::name);
        self.exports.expect_facts(&names.collect(), |fact| fact.table == Table::Extension);
    }

    /// The crossings of a file.
    pub fn crossings(&self, file: FileId) -> Vec<Crossing> {
        if self.catalog.has_to_search() {
            self.expect_callees(file);
        }
        let python = self.python(Stage::Source);
        let may_cross = |node: NodeId| {
            self.may_pass_sieve(file, node)
                && python.evaluate(file, node).native_refs().any(|it| self.may_cross(it))
        };
        let mut all = Vec::new();
        for call in self.catalog.facts(file).python.calls.ids() {
            for Invocation { callee, span, passed, call } in
                python.invocations(file, call, may_cross)
            {
                let proved = || Some(self.prove(file, callee)).filter(|it| !it.targets.is_empty());
                let Some(resolution) = self.sift(file, callee, proved) else { continue };
                let first = &resolution.targets[0];
                // Under a name of its own or a common one, the callee may be quite another function.
                let has_others =
                    !resolution.is_complete() && resolution.certainty() == Some(Certainty::Certain);
                if !has_others
                    || (resolution.is_direct && is_distinctive(Key::last_name(&first.key.name)))
                {
                    let may_pass_object = !self.is_asked_of_object(file, callee);
                    let keys = resolution.targets;
                    all.push(Crossing { span, keys, has_others, passed, may_pass_object, call });
                }
            }
        }
        all
    }

    /// The resolution of a callee, without targets if Python code stands beside them. That is a fallback
    /// or a stand-in: the call may be for it, or go through a decorator that adds arguments. A limit
    /// may have hidden such code.
    pub fn prove(&self, file: FileId, node: NodeId) -> Resolution {
        let mut resolution =
            self.resolve(Occasion::at(file, Span::default(), ""), node, Effort::Proof);
        if resolution.gaps.iter().any(|gap| self.is_python_code(gap) || *gap == Gap::Limit) {
            resolution.targets.clear();
        }
        resolution
    }

    /// Whether a way ends in a function or a class of Python. One of Cython is the key's own code.
    pub(super) fn is_python_code(&self, gap: &Gap) -> bool {
        matches!(gap, Gap::Python(it) if !self.catalog.language(it.file).is_cython())
    }

    /// Whether a callee is an attribute of an object, as in `Oven().heat` and `self.heat`.
    fn is_asked_of_object(&self, file: FileId, callee: NodeId) -> bool {
        let Node::Attribute(base, _) = self.catalog.facts(file).python.node(callee) else {
            return false;
        };
        let may_be_class =
            |it: &Alternative| matches!(it, Alternative::Native { .. } | Alternative::Class(_));
        !self.python(Stage::Source).evaluate(file, base).alternatives().iter().any(may_be_class)
    }
}
