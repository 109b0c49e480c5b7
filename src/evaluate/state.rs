//! What all parts of the evaluator share, and how it stays finite.

use super::frames::Frames;
use super::modules::{Module, Modules};
use super::outcome::{Export, Outcome};
use super::parts::Parts;
use super::value::{Definition, Expression, FrameId, Given, Lazy, Value};
use crate::catalog::{Catalog, Memo};
use crate::model::python::{self, NodeId};
use crate::model::{CallId, Callable, Facts, FileId, Rules};
use crate::source::limits;
use rustc_hash::FxHashMap;
use std::cell::{Cell, OnceCell, RefCell};
use std::hash::Hash;
use std::rc::Rc;

/// Steps that one question may take. Ordinary ones take a few dozen.
const FUEL: usize = 20_000;
/// Steps that may be under way at once: a link in a chain takes a few.
const DEPTH: usize = 4 * limits::LINK_DEPTH;

/// The steps of evaluation that lead back to the top.
pub trait Evaluate<'a> {
    fn state(&self) -> &State<'a>;
    fn value(&self, expression: Expression) -> Value;
    fn attribute(&self, base: &Value, name: &str) -> Value;
    fn call(&self, from: FileId, callee: &Value, arguments: &[Given]) -> Value;
    /// What a call registers, as it stands in its file.
    fn outcomes(&self, file: FileId, call: CallId) -> Rc<[Outcome]>;

    fn force(&self, lazy: &Lazy) -> Value {
        match lazy {
            Lazy::Later(expression) => self.value(*expression),
            Lazy::Ready(value) => value.clone(),
        }
    }
}

/// A question whose answer may depend on itself. All circles pass through one of these.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Question {
    /// A variable that a loop rebinds.
    Cell(Expression),
    /// A module's binding of a name, or its `from … import *`.
    Global(FileId, NodeId),
    /// What a class or its methods bind a name to.
    Member(Definition, Box<str>),
    Ancestors(Definition),
    /// What a function returns. A recursive call adds nothing that the other returns do not give.
    Result(Definition),
    Hops(Carrier),
    Outcomes(FileId, CallId),
    Exports(FileId),
    Stars(FileId),
    /// What the calls in a function's own file give to one of its parameters.
    Callers(Definition, usize),
}

/// What a parameter holds when its function is looked at by itself.
#[derive(Clone, Copy, PartialEq)]
pub enum Parameters {
    /// What its annotation and its default say.
    Stated,
    /// Also what the calls in the same file give it. That takes longer, so it is a second attempt.
    Given,
}

/// One of a class's bases, in the order in which Python looks through them.
#[derive(Clone, PartialEq)]
pub enum Ancestor {
    Class(Definition),
    /// A base that no Python code defines.
    Other(Value),
}

/// One parameter of a function, by its number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Carrier {
    pub function: Definition,
    pub parameter: usize,
}

/// What a route ends in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum End {
    Other,
    Definition,
}

/// A call that is given a parameter of the function around it.
pub struct Hop {
    pub call: CallId,
    /// What the callee is, if it is a sink.
    pub end: Option<End>,
    /// Where the parameter goes, if the callee is a Python function.
    pub next: Vec<Carrier>,
}

/// The calls that take one parameter of a function towards a rule.
#[derive(Clone, Default)]
pub struct Routes {
    pub calls: Rc<[CallId]>,
    /// A definition, if any of them ends in one.
    pub end: Option<End>,
}

/// A module's `from … import *`, by their numbers.
#[derive(Default)]
pub struct Stars<'a> {
    /// Those that give nothing but their module's globals.
    pub by_name: FxHashMap<&'a str, Vec<usize>>,
    /// Those that may give any name.
    pub open: Vec<usize>,
}

pub struct State<'a> {
    pub catalog: &'a dyn Catalog,
    pub rules: &'a Rules,
    pub parameters: Parameters,
    pub modules: Modules<'a>,
    pub cython: Parts<'a>,
    pub frames: Frames,
    pub values: Memo<Expression, Value>,
    pub members: Memo<(Module, Box<str>), Value>,
    pub ancestors: Memo<Definition, Rc<[Ancestor]>>,
    pub hops: Memo<Carrier, Rc<[Hop]>>,
    pub summaries: Memo<Carrier, Routes>,
    pub outcomes: Memo<(FileId, CallId), Rc<[Outcome]>>,
    pub exports: Memo<FileId, Rc<[Export]>>,
    /// The files that spell a call which fills a module.
    pub exporters: OnceCell<Vec<FileId>>,
    pub stars: Memo<FileId, Option<Rc<Stars<'a>>>>,
    pub results: Memo<FrameId, Value>,
    /// A file's calls, by the last name of their callees.
    pub calls: Memo<FileId, Rc<FxHashMap<&'a str, Vec<CallId>>>>,
    /// A file's calls, by each word of their seeds.
    pub seeded: Memo<FileId, Rc<FxHashMap<&'a str, Vec<CallId>>>>,
    /// The questions under way, each with how many were when it was asked.
    open: RefCell<FxHashMap<Question, usize>>,
    /// The outermost open question whose answer was needed, and was taken to be empty.
    lowest_cut: Cell<usize>,
    depth: Cell<usize>,
    /// The imports and aliases among the open questions.
    links: Cell<usize>,
    fuel: Cell<usize>,
}

impl<'a> State<'a> {
    pub fn new(catalog: &'a dyn Catalog, parameters: Parameters) -> State<'a> {
        State {
            catalog,
            rules: catalog.rules(),
            parameters,
            modules: Modules::new(catalog.tree()),
            cython: Parts::new(catalog),
            frames: Frames::default(),
            values: Memo::default(),
            members: Memo::default(),
            ancestors: Memo::default(),
            hops: Memo::default(),
            summaries: Memo::default(),
            outcomes: Memo::default(),
            exports: Memo::default(),
            exporters: OnceCell::new(),
            stars: Memo::default(),
            results: Memo::default(),
            calls: Memo::default(),
            seeded: Memo::default(),
            open: RefCell::default(),
            lowest_cut: Cell::new(usize::MAX),
            depth: Cell::new(0),
            links: Cell::new(0),
            fuel: Cell::new(FUEL),
        }
    }

    pub fn facts(&self, file: FileId) -> &'a Facts {
        self.catalog.facts(file)
    }

    pub fn module(&self, file: FileId) -> &'a python::Module {
        &self.facts(file).python
    }

    pub fn callable(&self, definition: Definition) -> &'a Callable {
        self.facts(definition.file).callable(definition.id)
    }

    /// The dialect's fork, if the file lies in that fork's package.
    pub fn dialect(&self, file: FileId, dialect: &'a str) -> &'a str {
        self.rules.dialect_in(dialect, self.catalog.tree().directory_of(file).path.rsplit('/'))
    }

    /// Answers a question, unless it is being answered already.
    pub fn once<T>(&self, question: Question, answer: impl FnOnce() -> T) -> Option<T> {
        let level = self.open.borrow().len() + 1;
        if let Some(&earlier) = self.open.borrow().get(&question) {
            self.lowest_cut.set(self.lowest_cut.get().min(earlier));
            return None;
        }
        let links = self.links.get();
        if let Question::Global(file, _) = question {
            if links > limits::LINK_DEPTH {
                self.catalog.note_limit(file, &limits::too_far());
                self.lowest_cut.set(0);
                return None;
            }
            self.links.set(links + 1);
        }
        self.open.borrow_mut().insert(question.clone(), level);
        let answered = answer();
        self.links.set(links);
        self.open.borrow_mut().remove(&question);
        Some(answered)
    }

    /// Whether the step under way has met no limit so far, and no question that is still open.
    pub fn is_whole(&self) -> bool {
        self.lowest_cut.get() > self.open.borrow().len()
    }

    /// Takes one step, or gives nothing if a limit forbids it.
    ///
    /// The result is remembered unless it is partial: unless it met a limit, or a question that was
    /// open before the step began.
    pub fn step<K: Hash + Eq, V: Clone>(
        &self,
        memo: &Memo<K, V>,
        key: K,
        compute: impl FnOnce() -> V,
    ) -> Option<V> {
        if let Some(known) = memo.known(&key) {
            return Some(known);
        }
        let depth = self.depth.get();
        if depth == 0 {
            self.fuel.set(FUEL);
        }
        if depth > DEPTH || self.fuel.get() == 0 {
            self.lowest_cut.set(0);
            return None;
        }
        self.fuel.set(self.fuel.get() - 1);
        let cut_before = self.lowest_cut.replace(usize::MAX);
        self.depth.set(depth + 1);
        let value = compute();
        self.depth.set(depth);
        if self.is_whole() || (depth == 0 && self.open.borrow().is_empty()) {
            memo.remember(key, value.clone());
        }
        self.lowest_cut.set(self.lowest_cut.get().min(cut_before));
        Some(value)
    }
}
