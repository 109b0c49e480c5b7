//! The evaluator: its stages, what it remembers, and what the rest of the layer may ask.

use super::aliases::Aliases;
use super::ancestors::{self, Ancestor};
use super::budget::{Budget, Question, Taken};
use super::classes::Through;
use super::frames::Frames;
use super::invocations::{self, Invocation};
use super::modules::{Imported, Modules, PyModule};
use super::namesakes::Namesakes;
use super::native::{NativePath, NativeRef};
use super::origins::{self, Origins};
use super::outcome::{Fill, Outcome};
use super::parts::Parts;
use super::stage::{Shortfall, Stage};
use super::stars::Stars;
use super::summaries::{Carrier, End, Hop, Routes};
use super::value::{Alternative, Expression, FrameId, Given, Lazy, PyDef, Value};
use super::{attributes, calls, classes, fills, members, targets};
use crate::catalog::{Catalog, Memo, StatedTargets};
use crate::model::python::{self, Node, NodeId, Use};
use crate::model::{BuildTarget, CallId, Callable, Facts, FileId, Key, Rules};
use crate::sema::builds;
use crate::sema::exports::Exports;
use crate::source::Span;
use crate::source::limits::{self, Limit};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use std::cell::OnceCell;
use std::hash::Hash;
use std::rc::Rc;

/// Values of expressions in calls that are kept from one question to the next.
const MOST_VALUES_IN_CALLS: usize = 8_000;

/// A file's calls, by some word of each.
pub type CallsByWord<'a> = Rc<FxHashMap<&'a str, Vec<CallId>>>;

/// The results of steps, each with the later stages that may change it.
pub type Steps<K, V> = Memo<K, Taken<V>>;

/// Answers at one [`Stage`], on one thread. It takes over what the stages before it have found,
/// unless that would come out otherwise.
pub struct Evaluator<'a> {
    pub(super) catalog: &'a dyn Catalog,
    pub(super) rules: &'a Rules,
    stage: Stage,
    earlier: Option<Rc<Evaluator<'a>>>,
    /// The first stage has none, so that exports can rest on it.
    exports: Option<Rc<Exports<'a>>>,
    pub(super) modules: Rc<Modules<'a>>,
    pub(super) cython: Rc<Parts<'a>>,
    pub(super) frames: Rc<Frames>,
    pub(super) tables: Rc<Tables<'a>>,
    pub(super) memos: Memos<'a>,
    budget: Budget,
}

#[derive(Default)]
pub struct Memos<'a> {
    values: Steps<Expression, Value>,
    /// Those of expressions in one call. Few of them serve more than one question.
    values_in_calls: Steps<Expression, Value>,
    pub members: Steps<(PyModule, SmolStr), Value>,
    pub attributes: Steps<(PyDef, Through, SmolStr), Value>,
    pub ancestors: Steps<PyDef, Rc<[Ancestor]>>,
    pub registered: Steps<PyDef, Value>,
    pub results: Steps<FrameId, Value>,
    pub stated: Steps<Key, Option<Value>>,
    pub hops: Steps<Carrier, Rc<[Hop]>>,
    pub summaries: Steps<Carrier, Routes>,
    pub outcomes: Steps<(FileId, CallId, End), Rc<[Outcome]>>,
    pub targets: Steps<FileId, Rc<[BuildTarget]>>,
    pub named_by_scripts: Steps<(), Rc<[(FileId, String)]>>,
    pub fills: Steps<FileId, Rc<[Fill]>>,
    pub stars: Steps<FileId, Option<Rc<Stars<'a>>>>,
}

/// What is read off the facts with no evaluation, and so is the same at every stage.
#[derive(Default)]
pub struct Tables<'a> {
    /// By the last name of their callees.
    pub calls: Memo<FileId, CallsByWord<'a>>,
    /// By each word of their seeds.
    pub seeded: Memo<FileId, CallsByWord<'a>>,
    pub namesakes: Memo<String, Namesakes>,
    /// The classes of a file that give a value to an attribute of a name.
    pub binders: Memo<(FileId, SmolStr), Rc<[PyDef]>>,
    /// The files that spell a call which fills a module.
    pub fillers: OnceCell<Vec<FileId>>,
    pub stubs: OnceCell<Vec<FileId>>,
    targets: OnceCell<&'a StatedTargets>,
    /// The strings that end in the name of a native source file.
    pub source_names: Memo<FileId, Rc<[(Span, NodeId)]>>,
}

pub struct Inferred {
    pub value: Value,
    shortfall: Shortfall,
}

impl Inferred {
    /// Whether the value rests on something that a later stage knows more about.
    pub fn improves_at(&self, stage: Stage) -> bool {
        self.shortfall.has(stage)
    }

    /// The limits that were met on the way to the value.
    pub fn limits(&self) -> impl Iterator<Item = Limit> + use<> {
        self.shortfall.limits()
    }
}

impl<'a> Evaluator<'a> {
    /// An evaluator of [`Stage::Source`].
    pub fn new(catalog: &'a dyn Catalog) -> Evaluator<'a> {
        Evaluator {
            catalog,
            rules: catalog.rules(),
            stage: Stage::Source,
            earlier: None,
            exports: None,
            modules: Rc::new(Modules::new(catalog.tree())),
            cython: Rc::new(Parts::new(catalog)),
            frames: Rc::default(),
            tables: Rc::default(),
            memos: Memos::default(),
            budget: Budget::default(),
        }
    }

    /// How many values and frames it holds, with the stages before it.
    pub fn load(&self) -> usize {
        let stages = std::iter::successors(Some(self), |it| it.earlier.as_deref());
        self.frames.count() + stages.map(|it| it.memos.values.count()).sum::<usize>()
    }

    /// An evaluator of [`Stage::Source`] that has none of this one's values. They share what is known of the
    /// tree, less the tables of each file's calls, which both lose.
    pub fn start_again(&self) -> Evaluator<'a> {
        self.tables.calls.clear();
        self.tables.seeded.clear();
        Evaluator {
            modules: self.modules.clone(),
            cython: self.cython.clone(),
            tables: self.tables.clone(),
            ..Evaluator::new(self.catalog)
        }
    }

    /// An evaluator of the last stage, on top of one of the first.
    pub fn with_exports(source: Rc<Evaluator<'a>>, exports: &Rc<Exports<'a>>) -> Rc<Evaluator<'a>> {
        let next = |earlier: Rc<Evaluator<'a>>, stage: &Stage| {
            Rc::new(Evaluator {
                catalog: earlier.catalog,
                rules: earlier.rules,
                stage: *stage,
                exports: Some(exports.clone()),
                modules: earlier.modules.clone(),
                cython: earlier.cython.clone(),
                frames: earlier.frames.clone(),
                tables: earlier.tables.clone(),
                memos: Memos::default(),
                budget: Budget::default(),
                earlier: Some(earlier),
            })
        };
        Stage::ALL[1..].iter().fold(source, next)
    }

    /// The evaluator of a stage, or this one if its own is no later.
    pub fn at(&self, stage: Stage) -> &Evaluator<'a> {
        match &self.earlier {
            Some(earlier) if self.stage > stage => earlier.at(stage),
            _ => self,
        }
    }

    pub(super) fn stage(&self) -> Stage {
        self.stage
    }

    /// What a node may be, in any call of the functions around it.
    pub fn infer(&self, file: FileId, node: NodeId) -> Inferred {
        self.infer_at(Expression::new(file, node))
    }

    /// The same in one call.
    pub fn infer_at(&self, expression: Expression) -> Inferred {
        let outer = self.budget.shortfall.take();
        let value = self.value(expression);
        Inferred { value, shortfall: self.budget.shortfall.replace(outer) }
    }

    /// The value alone.
    pub fn evaluate(&self, file: FileId, node: NodeId) -> Value {
        self.value(Expression::new(file, node))
    }

    pub fn force(&self, lazy: &Lazy) -> Value {
        match lazy {
            Lazy::Later(expression) => self.value(*expression),
            Lazy::Ready(value) => value.clone(),
        }
    }

    /// What a call passes to the functions that are shortfall.
    pub fn invocations(
        &self,
        file: FileId,
        call: CallId,
        is_wanted: impl Fn(NodeId) -> bool,
    ) -> Vec<Invocation> {
        invocations::of_call(self, file, call, is_wanted)
    }

    /// Whether a name is one that Python code gave to what it means. So are those that come
    /// through one of the `pinned` files.
    pub fn is_alias(&self, file: FileId, used: &Use, pinned: &[FileId]) -> bool {
        Aliases { ev: self, pinned }.is_alias(file, used)
    }

    /// What a file's module has under a name, unless that is an alias.
    pub fn unaliased_global(&self, file: FileId, name: &str, pinned: &[FileId]) -> Option<Value> {
        let is_alias = Aliases { ev: self, pinned }.is_assigned_in(&self.modules.of(file), name, 0);
        (!is_alias).then(|| members::global(self, file, name))
    }

    /// What a file's stars give it under a name before it binds that itself, as they give the base of `class A(A)`.
    pub fn star_imported(&self, file: FileId, name: &str) -> Value {
        members::star_imported(self, file, name)
    }

    /// Whether a file's module gets a name from Python code: its own, a star's, or a submodule.
    pub fn has_global(&self, file: FileId, name: &str) -> bool {
        members::is_defined(self, &self.modules.of(file), name)
    }

    /// Whether Python code gives an attribute to all that a receiver may be.
    pub fn binds_attribute(&self, receiver: &Value, name: &str) -> bool {
        receiver.alternatives().iter().all(|alternative| match alternative {
            Alternative::None | Alternative::Fields(_) => true,
            Alternative::Module(module) => members::is_defined(self, module, name),
            Alternative::Class(class) | Alternative::Instance(class, _) => {
                classes::binds(self, *class, name)
            }
            _ => false,
        })
    }

    /// What a class would have under a name if Python code did not give it one.
    pub fn inherited(&self, class: PyDef, name: &str) -> Value {
        classes::inherited(self, class, name)
    }

    pub fn derives(&self, class: PyDef, base: PyDef) -> bool {
        ancestors::of(self, class).contains(&Ancestor::Class(base))
    }

    /// A class and its bases in Python.
    pub fn lineage(&self, class: PyDef) -> Vec<PyDef> {
        let class_in =
            |ancestor: &Ancestor| if let Ancestor::Class(it) = ancestor { Some(*it) } else { None };
        ancestors::of(self, class).iter().filter_map(class_in).collect()
    }

    pub fn origins(&self, receiver: Expression) -> Origins {
        origins::of(self, receiver)
    }

    /// What the build files that are not Python build, each with its file.
    pub fn stated_targets(&self) -> &[(FileId, BuildTarget)] {
        self.tables.targets.get_or_init(|| self.catalog.stated_targets(builds::all_targets))
    }

    /// The Cython modules that a file is, or is a part of, each with its main file.
    pub fn compiled_into(&self, file: FileId) -> Vec<(FileId, Rc<str>)> {
        let mains = self.cython.mains(file);
        mains.iter().map(|main| (*main, targets::compiled_name(self, *main))).collect()
    }

    /// The files of a Cython module, from its main one on.
    pub fn parts(&self, main: FileId) -> Rc<[FileId]> {
        self.cython.parts(main)
    }

    /// The paths of the native bases of a class that a package has, as a file would import it.
    pub fn native_bases(&self, from: FileId, package: &str, class: &str) -> Vec<NativePath> {
        let package = members::import_value(self.modules.import(from, 0, package));
        let mut paths = Vec::new();
        for class in self.attribute(&package, class).definitions() {
            for ancestor in ancestors::of(self, class).iter() {
                if let Ancestor::Other(base) = ancestor {
                    paths.extend(base.native_refs().filter_map(NativeRef::as_path).cloned());
                }
            }
        }
        paths
    }

    /// The dotted name of a Python file.
    pub fn module_name(&self, file: FileId) -> Rc<str> {
        self.modules.of(file).dotted
    }

    /// The file of the module that a dotted name means, as another file would import it.
    pub fn module_file(&self, from: FileId, dotted: &str) -> Option<FileId> {
        if let Imported::Module(module) = self.modules.import(from, 0, dotted) {
            module.file
        } else {
            None
        }
    }

    /// Each call that fills a module of the workspace with a registry's keys, with that module's file.
    pub fn filled_modules(&self) -> Vec<(FileId, Fill)> {
        let mut all = Vec::new();
        for file in self.catalog.mentioning(&fills::needles(self.rules)) {
            for fill in fills::of_file(self, file).iter() {
                let filled =
                    fill.module.as_ref().map_or(Some(file), |name| self.module_file(file, name));
                all.extend(filled.map(|file| (file, fill.clone())));
            }
        }
        all
    }

    /// The modules whose sources a file lists.
    pub fn targets_in(&self, file: FileId) -> Vec<BuildTarget> {
        targets::in_file(self, file)
    }

    pub(super) fn value(&self, mut expression: Expression) -> Value {
        let facts = self.facts(expression.file);
        // What stands outside all functions is the same in every call.
        let is_outside = match facts.python.node(expression.node) {
            _ if expression.node.is_fixed() => return self.compute(expression),
            Node::Call(call) => facts.python.calls[call].caller.is_none(),
            Node::Defined(id) => facts.callable(id).outer.is_none(),
            Node::Import { .. } | Node::Global(_) | Node::Instance(_) | Node::Text(_) => true,
            _ => false,
        };
        if is_outside {
            expression.frame = None;
        }
        let compute = || {
            let value = self.compute(expression);
            if value.is_cut_short() {
                self.meet(Limit::Alternatives);
            }
            value
        };
        if self.budget.is_idle() && self.memos.values_in_calls.count() > MOST_VALUES_IN_CALLS {
            self.memos.values_in_calls.clear();
        }
        let is_in_call = expression.frame.is_some();
        self.step(
            |memos| if is_in_call { &memos.values_in_calls } else { &memos.values },
            expression,
            compute,
        )
        .unwrap_or_else(Value::unknown)
    }

    pub(super) fn attribute(&self, base: &Value, name: &str) -> Value {
        attributes::attribute(self, base, name, None)
    }

    /// `from` is the file that makes the call.
    pub(super) fn call(&self, from: FileId, callee: &Value, arguments: &[Given]) -> Value {
        callee.contents().map(|callee| calls::result(self, from, callee, arguments))
    }

    /// Whether this evaluator has come as far as `stage`. If not, the value under way is marked as
    /// one that may improve there.
    pub(super) fn has_reached(&self, stage: Stage) -> bool {
        if self.stage < stage {
            self.budget.fall_short(Shortfall::of(stage));
        }
        self.stage >= stage
    }

    /// Marks the value under way as one that a limit has cut short.
    pub(super) fn meet(&self, limit: Limit) {
        self.budget.fall_short(Shortfall::of_limit(limit));
    }

    /// The exports, if this evaluator [has reached](Evaluator::has_reached) a stage after the first.
    pub(super) fn exports_at(&self, stage: Stage) -> Option<&Exports<'a>> {
        self.exports.as_deref().filter(|_| self.stage >= stage).or_else(|| {
            self.budget.fall_short(Shortfall::of(stage));
            None
        })
    }

    /// Asks the first stage something that no later one is to answer otherwise.
    pub(super) fn in_source<T>(&self, ask: impl FnOnce(&Evaluator<'a>) -> T) -> T {
        let source = self.at(Stage::Source);
        let shortfall = source.budget.shortfall.take();
        let answer = ask(source);
        let met = source.budget.shortfall.replace(shortfall);
        self.budget.fall_short(met.only_limits());
        answer
    }

    pub(super) fn facts(&self, file: FileId) -> &'a Facts {
        self.catalog.facts(file)
    }

    pub(super) fn module(&self, file: FileId) -> &'a python::Module {
        &self.facts(file).python
    }

    pub(super) fn callable(&self, definition: PyDef) -> &'a Callable {
        self.facts(definition.file).callable(definition.id)
    }

    /// The dialect's fork, if the file lies in that fork's package.
    pub(super) fn dialect(&self, file: FileId, dialect: &'a str) -> &'a str {
        self.rules.dialect_in(dialect, self.catalog.tree().directory_of(file).path.rsplit('/'))
    }

    /// Answers a question, unless it is being answered already.
    pub(super) fn once<T>(&self, question: Question, answer: impl FnOnce() -> T) -> Option<T> {
        if let Question::Global(file, _) = question
            && self.budget.is_too_far()
        {
            self.catalog.note_limit(file, &limits::too_far());
            return None;
        }
        self.budget.once(question, None, answer)
    }

    /// The same for a question about one call.
    pub(super) fn once_in<T>(
        &self,
        call: Option<FrameId>,
        question: Question,
        answer: impl FnOnce() -> T,
    ) -> Option<T> {
        self.budget.once(question, call, answer)
    }

    /// The value of one of a call's arguments.
    pub(super) fn force_argument(&self, call: FrameId, argument: &Lazy) -> Value {
        self.budget.outside(call, || self.force(argument))
    }

    pub(super) fn is_whole(&self) -> bool {
        self.budget.is_whole()
    }

    /// Takes one step, or gives nothing if a limit forbids it. The result is kept in `memo`.
    pub(super) fn step<K: Hash + Eq, V: Clone>(
        &self,
        memo: impl for<'m> Fn(&'m Memos<'a>) -> &'m Steps<K, V>,
        key: K,
        compute: impl FnOnce() -> V,
    ) -> Option<V> {
        for evaluator in std::iter::successors(Some(self), |it| it.earlier.as_deref()) {
            if let Some(taken) = memo(&evaluator.memos).known(&key)
                && !taken.shortfall.has_up_to(self.stage)
                && (taken.proviso.is_none() || evaluator.stage == self.stage)
                && let Some(value) = self.budget.reuse(taken)
            {
                return Some(value);
            }
        }
        let taken = self.budget.step(compute)?;
        memo(&self.memos).remember(key, taken.clone());
        Some(taken.value)
    }
}
