//! The value of each kind of node, and what the linker may ask.

use super::invocations::{self, Invocation};
use super::leads::{self, Path};
use super::matching::{arguments, rules_of};
use super::origins::{self, Origins};
use super::outcome::{Named, Outcome};
use super::state::{Evaluate, Parameters, Question, State};
use super::text::{Text, Written};
use super::value::{Alternative, Closure, Definition, Expression, Given, Lazy, Value};
use super::{aliases, compiled, entered, exports, stand_ins, targets, users};
use super::{attributes, callers, calls, collections, effects, members, pieces, seeds};
use crate::catalog::Catalog;
use crate::model::python::{Body, ListId, Node, NodeId, Test, Use};
use crate::model::{BuildTarget, CallId, CallableId, Effect, Fact, Facts, FileId, Names, Needle};
use crate::source::Span;
use rustc_hash::FxHashMap;
use std::rc::Rc;
use std::sync::Arc;

/// Answers for one state of a catalog, on one thread.
pub struct Evaluator<'a> {
    state: State<'a>,
}

impl<'a> Evaluator<'a> {
    pub fn new(catalog: &'a dyn Catalog, parameters: Parameters) -> Evaluator<'a> {
        Evaluator { state: State::new(catalog, parameters) }
    }

    /// What a node may be, in any call of the functions around it.
    pub fn evaluate(&self, file: FileId, node: NodeId) -> Value {
        self.value(Expression::new(file, node))
    }

    /// All that a file's calls do.
    pub fn outcomes_in(&self, file: FileId) -> Vec<Outcome> {
        self.outcomes_where(file, |call| seeds::has(self.state.facts(file), call, |_| true))
    }

    /// All that some of a file's calls do, which are in order.
    pub fn outcomes_among(&self, file: FileId, calls: &[CallId]) -> Vec<Outcome> {
        let facts = self.state.facts(file);
        self.outcomes_of(
            file,
            calls.iter().copied().filter(|call| seeds::has(facts, *call, |_| true)),
        )
    }

    /// The Python functions that a call runs.
    pub fn entered_by(&self, file: FileId, call: CallId) -> Vec<Definition> {
        entered::by_call(self, file, call)
    }

    /// The facts of a file's calls that may be reported at `offset`.
    pub fn facts_at(&self, file: FileId, offset: u32) -> Vec<Arc<Fact>> {
        let facts = self.state.facts(file);
        Outcome::facts(self.outcomes_where(file, |call| seeds::has_at(facts, call, offset)))
    }

    /// The attributes that a file's calls name by a string whose place `is_wanted`.
    pub fn attributes_at(&self, file: FileId, is_wanted: impl Fn(Span) -> bool) -> Vec<Named> {
        let facts = self.state.facts(file);
        let has_one = |call| seeds::has(facts, call, |seed| is_wanted(seed.span));
        let named = |outcome| match outcome {
            Outcome::Attribute(named) if is_wanted(named.span?) => Some(named),
            _ => None,
        };
        self.outcomes_where(file, has_one).into_iter().filter_map(named).collect()
    }

    /// What a call passes to the functions that are wanted.
    pub fn invocations(
        &self,
        file: FileId,
        call: CallId,
        is_wanted: impl Fn(NodeId) -> bool,
    ) -> Vec<Invocation> {
        invocations::of_call(self, file, call, is_wanted)
    }

    /// Whether a name is one that Python code gave to what it means.
    pub fn is_alias(&self, file: FileId, used: &Use) -> bool {
        aliases::is_alias(self, file, used)
    }

    /// What a file's module has under a name, unless that is an alias.
    pub fn unaliased_global(&self, file: FileId, name: &str) -> Option<Value> {
        let is_alias = aliases::is_assigned_in(self, &self.state.modules.of(file), name, 0);
        (!is_alias).then(|| members::global(self, file, name))
    }

    /// The value of an item of a list or a tuple.
    pub fn item(&self, item: &Lazy) -> Value {
        self.force(item)
    }

    /// Any item of a list.
    pub fn element(&self, items: &Alternative) -> Value {
        collections::element(self, items)
    }

    pub fn origins(&self, receiver: Expression) -> Origins {
        origins::of(self, receiver)
    }

    pub fn makers(&self, object: Expression) -> Vec<&'a str> {
        origins::makers(self, object)
    }

    /// The Cython modules that a file is, or is a part of, each with its main file.
    pub fn compiled_into(&self, file: FileId) -> Vec<(FileId, Rc<str>)> {
        let (modules, mains) = (&self.state.modules, self.state.cython.mains(file));
        mains.iter().map(|main| (*main, modules.of(*main).dotted)).collect()
    }

    /// The files of a Cython module, from its main one on.
    pub fn parts(&self, main: FileId) -> Rc<[FileId]> {
        self.state.cython.parts(main)
    }

    /// The modules whose sources a file lists.
    pub fn targets_in(&self, file: FileId) -> Vec<BuildTarget> {
        targets::in_file(self, file)
    }

    /// Whether [`Evaluator::facts_at`] can give anything, which the file alone shows.
    pub fn may_have_facts_at(facts: &Facts, offset: u32) -> bool {
        facts.python.calls.ids().any(|call| seeds::has_at(facts, call, offset))
    }

    /// What a search for [`Evaluator::facts_ending_in`] asks for.
    pub fn needles(word: &str) -> Vec<Needle> {
        pieces::needles(word)
    }

    /// The files that [`Evaluator::facts_ending_in`] reads.
    pub fn makers_of(&self, word: &str) -> Vec<FileId> {
        pieces::makers(self.state.catalog, word)
    }

    /// What evaluating any file may come to search for.
    pub fn usual_needles(&self) -> Vec<Needle> {
        exports::needles(self.state.rules)
    }

    /// At least the facts of all files whose name has `word` as its last one.
    pub fn facts_ending_in(&self, word: &str) -> Vec<(FileId, Arc<Fact>)> {
        let mut found = Vec::new();
        for (file, outcomes) in self.outcomes_making(word) {
            let own = self.state.facts(file).facts.iter().cloned();
            found.extend(own.chain(Outcome::facts(outcomes)).map(|fact| (file, fact)));
        }
        found
    }

    /// The outcomes of the calls that may make a word, for each file that may have one.
    fn outcomes_making(&self, word: &str) -> impl Iterator<Item = (FileId, Vec<Outcome>)> {
        let files = pieces::makers(self.state.catalog, word);
        self.state.catalog.read_all(&files);
        let outcomes =
            move |file| self.outcomes_of(file, pieces::making_calls(&self.state, file, word));
        files.into_iter().map(move |file| (file, outcomes(file)))
    }

    /// At least the outcomes of all files that define a key, or the start of one.
    pub fn all_definitions(&self) -> Vec<(FileId, Outcome)> {
        let mut found = Vec::new();
        for (file, calls) in users::defining_calls(self) {
            found.extend(self.outcomes_among(file, &calls).into_iter().map(|own| (file, own)));
        }
        found
    }

    /// At least the attributes of a name that all files give a value through a string.
    pub fn attributes_set(&self, name: &str) -> Vec<Named> {
        let mut found = Vec::new();
        for outcome in self.outcomes_making(name).flat_map(|(_, outcomes)| outcomes) {
            match outcome {
                Outcome::Attribute(own) if own.is_assigned && own.name == name => found.push(own),
                _ => {}
            }
        }
        found
    }

    fn outcomes_where(&self, file: FileId, is_wanted: impl Fn(CallId) -> bool) -> Vec<Outcome> {
        self.outcomes_of(file, self.state.module(file).calls.ids().filter(|call| is_wanted(*call)))
    }

    fn outcomes_of(&self, file: FileId, calls: impl IntoIterator<Item = CallId>) -> Vec<Outcome> {
        let (mut all, mut positions) = (Vec::new(), FxHashMap::default());
        for call in calls {
            for outcome in self.outcomes(file, call).iter() {
                // `@register("a")` is met as a call and again as a decorator, which knows more.
                if let Outcome::Fact(fact) = outcome {
                    let identity = (
                        fact.place.span,
                        fact.name.clone(),
                        fact.owner.clone(),
                        fact.kind,
                        fact.role(),
                    );
                    let position = *positions.entry(identity).or_insert(all.len());
                    if let Some(Outcome::Fact(earlier)) = all.get_mut(position) {
                        if fact.code_count() > earlier.code_count() {
                            *earlier = fact.clone();
                        }
                        continue;
                    }
                }
                all.push(outcome.clone());
            }
        }
        all
    }

    fn compute(&self, at: Expression) -> Value {
        let (state, file) = (&self.state, at.file);
        let facts = state.facts(file);
        let module = &facts.python;
        let value = |node: NodeId| self.value(at.with(node));
        let contents = |node: NodeId| value(node).contents();
        let lazy = |list: ListId| {
            module.list(list).iter().map(|node| Lazy::Later(at.with(*node))).collect()
        };
        match module.node(at.node) {
            Node::Unknown => Value::unknown(),
            Node::Plain => Value::plain(),
            Node::None => Alternative::None.into(),
            Node::Nothing => Value::default(),
            Node::True => Alternative::Bool(true).into(),
            Node::False => Alternative::Bool(false).into(),
            Node::Text(text) => {
                let text = module.text(text);
                let written = text.is_spelled.then_some(Written { file, span: text.span });
                Alternative::Text(Text::known(&facts.names[text.value], written)).into()
            }
            Node::ModuleName => {
                Alternative::Text(Text::known(&state.modules.of(file).dotted, None)).into()
            }
            Node::Concat(list) => {
                let operands: Vec<Value> = module.list(list).iter().map(|n| contents(*n)).collect();
                collections::sum(&operands)
            }
            Node::Sequence(list) => Alternative::Sequence(lazy(list)).into(),
            Node::Bag(list) => Alternative::Bag(lazy(list)).into(),
            Node::Dict(list) => Alternative::Dict(lazy(list)).into(),
            Node::Either(list) => Value::join(module.list(list).iter().map(|node| value(*node))),
            Node::Cell(cell) => state
                .once(Question::Cell(at), || value(module.cells[cell as usize]))
                .unwrap_or_default(),
            Node::When { test, .. } if value(test).is_false() => Value::default(),
            Node::When { value: inner, .. } => value(inner),
            Node::Test(..) | Node::Not(_) | Node::Both(..) => match self.truth(at) {
                Some(truth) => Alternative::Bool(truth).into(),
                None => Value::unknown(),
            },
            Node::Import { level, path } => {
                members::imported(state.modules.import(file, level.into(), &facts.names[path]))
            }
            Node::Described => members::imported(state.modules.described(file)),
            Node::Standard(name) => Alternative::Standard(facts.names[name].into()).into(),
            Node::Spelled { path, value } => {
                Alternative::Spelled(facts.names[path].into(), at.with(value)).into()
            }
            Node::Global(name) => members::global(self, file, &facts.names[name]),
            Node::Attribute(base, name) => {
                self.attribute(&value(base), &facts.names[name]).asked_of(Some(at.with(base)))
            }
            Node::Subscript(items, index) => contents(items).map(|items| {
                let item = collections::subscript(self, items, || value(index));
                // The string in `library["name"]` is the symbol's own name.
                if let Alternative::Library(_) = items { item } else { item.renamed() }
            }),
            Node::Item(items, number) => contents(items)
                .map(|items| collections::item(self, items, number as usize))
                .renamed(),
            Node::Element(items) => {
                contents(items).map(|items| collections::element(self, items)).renamed()
            }
            Node::Entered(manager) => contents(manager).map(|manager| self.entered(file, manager)),
            Node::Call(call) => {
                self.call(file, &value(module.calls[call].callee), &arguments(self, at, call))
            }
            Node::Parameter(function, number) => self.parameter(at, function, number.into()),
            Node::Instance(class) => contents(class).map(|class| self.instance(class)),
            Node::Super(id) => Alternative::Super(Definition { file, id }).into(),
            Node::Renamed(inner) => value(inner).renamed(),
            Node::Defined(id) => self.defined(at, id),
            Node::Compiled { fact, value } => {
                compiled::value(self, at.with(value), &facts.facts[fact as usize])
            }
            Node::Decorated { .. } if let Some(id) = module.stand_in(at.node) => {
                stand_ins::value(self, at, id)
            }
            // A function that has a body of its own is still what its name means.
            Node::Decorated { original, .. } => value(original),
        }
    }

    fn defined(&self, at: Expression, id: CallableId) -> Value {
        let definition = Definition { file: at.file, id };
        match self.state.module(at.file).bodies[id.0 as usize] {
            Body::Class(_) => Alternative::Class(definition).into(),
            Body::Function(_) => Alternative::Function(Closure {
                function: definition,
                outer: at.frame,
                bound: [].into(),
            })
            .into(),
        }
    }

    fn instance(&self, class: &Alternative) -> Value {
        let rules = rules_of(&self.state, class).into_iter();
        let libraries = rules
            .filter(|rule| rule.role == Effect::Library)
            .map(|rule| calls::library(self, rule, &[]));
        let own = match class {
            Alternative::Class(class) => Alternative::Instance(*class, None).into(),
            Alternative::Spelled(_, own) => self.value(*own).map(|class| self.instance(class)),
            Alternative::Native { leads, .. } => {
                Value::native(leads::beyond(leads, Path::CALL)).renamed()
            }
            Alternative::Plain | Alternative::Standard(_) => Value::plain(),
            _ => Value::unknown(),
        };
        Value::join(libraries.chain([own]))
    }

    /// What `with manager as x` binds.
    fn entered(&self, file: FileId, manager: &Alternative) -> Value {
        match manager {
            Alternative::Instance(..) => {
                self.call(file, &self.attribute(&manager.clone().into(), "__enter__"), &[])
            }
            Alternative::Namespace(_) => manager.clone().into(),
            _ => Value::unknown(),
        }
    }

    /// What the call gives a parameter; nothing if no call is known.
    fn given(&self, at: Expression, function: CallableId, number: usize) -> Option<Value> {
        let definition = Definition { file: at.file, id: function };
        let id = self.state.frames.find(at.frame, definition)?;
        let frame = self.state.frames.get(id);
        let parameter = self.state.module(at.file).function(function)?.parameters.get(number)?;
        match &frame.arguments[number] {
            // The `self` of an `__init__` is the instance that this very call makes.
            Some(own) if number == 0 && self.state.callable(definition).name() == "__init__" => {
                Some(self.force(own).map(|own| match own {
                    Alternative::Instance(class, None) => {
                        Alternative::Instance(*class, Some(id)).into()
                    }
                    other => other.clone().into(),
                }))
            }
            Some(argument) => Some(self.force(argument).renamed()),
            None if frame.is_open || parameter.default == NodeId::NOTHING => None,
            None => Some(
                self.value(Expression { node: parameter.default, frame: frame.outer, ..at })
                    .renamed(),
            ),
        }
    }

    fn parameter(&self, at: Expression, function: CallableId, number: usize) -> Value {
        let body = self.state.module(at.file).function(function);
        let Some(parameter) = body.and_then(|body| body.parameters.get(number)) else {
            return Value::unknown();
        };
        let stated = || self.evaluate(at.file, parameter.stated);
        match self.given(at, function, number) {
            // The annotation explains what the caller leaves unknown.
            Some(given) => given.map(|given| match given {
                Alternative::Unknown => stated(),
                known => known.clone().into(),
            }),
            None => {
                let default = self.evaluate(at.file, parameter.default).renamed();
                let function = Definition { file: at.file, id: function };
                Value::join([stated(), default, self.given_by_callers(function, number)])
            }
        }
    }

    /// What callers give a parameter, as far as it tells what the parameter's attributes are.
    fn given_by_callers(&self, function: Definition, number: usize) -> Value {
        let is_self =
            number == 0 && self.state.module(function.file).class_of(function.id).is_some();
        if self.state.parameters == Parameters::Stated || is_self {
            return Value::default();
        }
        let telling = |given: &Alternative| match given {
            Alternative::Instance(..) | Alternative::Fields(_) => given.clone().into(),
            _ if given.may_lead_out() => given.clone().into(),
            _ => Value::default(),
        };
        let all = || {
            let given = callers::given(self, function, number);
            Value::join(given.iter().map(|given| self.force(given).map(telling).renamed()))
        };
        self.state.once(Question::Callers(function, number), all).unwrap_or_default()
    }

    /// Whether a test holds, if the call's arguments decide that.
    fn truth(&self, at: Expression) -> Option<bool> {
        let module = self.state.module(at.file);
        let inner = |node: NodeId| match self.value(at.with(node)).alternatives() {
            [Alternative::Bool(truth)] => Some(*truth),
            _ => None,
        };
        match module.node(at.node) {
            Node::Not(test) => inner(test).map(|truth| !truth),
            Node::Both(first, second) => match (inner(first), inner(second)) {
                (Some(false), _) | (_, Some(false)) => Some(false),
                (first, second) => first.and(second),
            },
            Node::Test(test, operand) => {
                let Node::Parameter(function, number) = module.node(operand) else { return None };
                let given = self.given(at, function, number.into())?;
                let names = &self.state.facts(at.file).names;
                let mut verdicts =
                    given.alternatives().iter().map(|given| passes(test, given, names));
                let first = verdicts.next()??;
                verdicts.all(|verdict| verdict == Some(first)).then_some(first)
            }
            _ => None,
        }
    }
}

fn passes(test: Test, given: &Alternative, names: &Names) -> Option<bool> {
    let is_callable = matches!(given, Alternative::Function(_) | Alternative::Class(_));
    let is_literal =
        matches!(given, Alternative::None | Alternative::Bool(_) | Alternative::Text(_));
    if !is_callable && !is_literal && !matches!(given, Alternative::Namespace(_)) {
        return None;
    }
    Some(match (test, given) {
        (Test::IsNone, _) => *given == Alternative::None,
        (Test::IsString, _) => matches!(given, Alternative::Text(_)),
        (Test::IsCallable, _) => is_callable,
        (Test::Equals(other), Alternative::Text(text)) => text.whole()? == names[other],
        (Test::Equals(_), _) => false,
        (Test::IsTrue, Alternative::None | Alternative::Bool(false)) => false,
        (Test::IsTrue, Alternative::Text(text)) if text.start().is_empty() => {
            !text.whole()?.is_empty()
        }
        (Test::IsTrue, _) => true,
    })
}

impl<'a> Evaluate<'a> for Evaluator<'a> {
    fn state(&self) -> &State<'a> {
        &self.state
    }

    fn value(&self, mut expression: Expression) -> Value {
        // What stands outside all functions is the same in every call.
        let facts = self.state.facts(expression.file);
        let is_outside = match facts.python.node(expression.node) {
            Node::Call(call) => facts.python.calls[call].caller.is_none(),
            Node::Defined(id) => facts.callable(id).outer.is_none(),
            Node::Import { .. } | Node::Global(_) | Node::Instance(_) | Node::Text(_) => true,
            _ => false,
        };
        if is_outside {
            expression.frame = None;
        }
        let state = &self.state;
        state
            .step(&state.values, expression, || self.compute(expression))
            .unwrap_or_else(Value::unknown)
    }

    fn attribute(&self, base: &Value, name: &str) -> Value {
        attributes::attribute(self, &base.contents(), name)
    }

    fn call(&self, from: FileId, callee: &Value, arguments: &[Given]) -> Value {
        callee.contents().map(|callee| calls::result(self, from, callee, arguments))
    }

    fn outcomes(&self, file: FileId, call: CallId) -> Rc<[Outcome]> {
        effects::outcomes(self, file, call)
    }
}
