//! The Python functions that a call runs.

use super::calls::{frame, initialiser};
use super::evaluator::Evaluator;
use super::expression::{Expression, FrameId};
use super::value::{Alternative, Closure, Given, Lazy, PyDef, Value};
use super::{callers, collections};
use crate::model::python::Node;
use crate::model::{CallId, CallableId, FileId, Tag};
use crate::source::limits;

/// A function as it runs. Of its arguments only the class of `self` is kept, so that all calls on objects
/// of one class are one run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Run {
    pub function: PyDef,
    /// For a method, the derived class that has inherited it.
    pub class: Option<PyDef>,
    /// It holds that class, and the variables of the functions around it.
    pub frame: Option<FrameId>,
}

impl Run {
    /// A function of whose callers nothing is known.
    pub fn of(function: PyDef) -> Run {
        Run { function, class: None, frame: None }
    }
}

impl Evaluator<'_> {
    /// The class that a method is defined in.
    pub fn class_of(&self, method: PyDef) -> Option<PyDef> {
        Some(PyDef { id: self.module(method.file).class_of(method.id)?, ..method })
    }

    /// A method as it runs on an instance of a class.
    pub fn run_on(&self, function: PyDef, class: PyDef) -> Run {
        let bound =
            [Given::Position(Lazy::Ready(Alternative::Instance(class, None).into()))].into();
        self.run(&Closure { function, outer: None, bound })
    }

    fn run(&self, closure: &Closure) -> Run {
        let function = closure.function;
        let mut receiver = None;
        if let (Some(own), Some(Given::Position(first))) =
            (self.class_of(function), closure.bound.first())
        {
            receiver = match self.force(first).alternatives() {
                [Alternative::Instance(class, _)] if *class != own => {
                    Some((*class, Alternative::Instance(*class, None)))
                }
                [Alternative::Class(class)] if *class != own => {
                    Some((*class, Alternative::Class(*class)))
                }
                _ => None,
            };
        }
        let (class, object) = receiver.unzip();
        let outer = closure.outer.filter(|_| self.callable(function).outer.is_some());
        if class.is_none() && outer.is_none() {
            return Run::of(function);
        }
        let bound = object.into_iter().map(|it| Given::Position(Lazy::Ready(it.into()))).collect();
        Run {
            function,
            class,
            frame: Some(frame(self, &Closure { function, outer, bound }, &[Given::Unknown])),
        }
    }

    /// The functions among the alternatives of a value.
    pub fn runs_in(&self, value: &Value) -> Vec<Run> {
        let run = |alternative: &Alternative| match alternative {
            Alternative::Function(closure) => Some(self.run(closure)),
            _ => None,
        };
        value.alternatives().iter().filter_map(run).collect()
    }

    /// A method of an object or a class or, where a library's base class has that, the method which it
    /// runs: `forward` for `Blur.apply` and for a module's `__call__`.
    fn method_runs(&self, owner: &Alternative, name: &str) -> Vec<Run> {
        let named = |name: &str| self.runs_in(&self.attribute(&owner.clone().into(), name));
        let direct = named(name);
        let Some(entered) = self.rules.conventions.entered.get(name) else { return direct };
        // PyTorch's own `__call__` only runs hooks around `forward`, and its `apply` goes through C++.
        let is_of_library =
            |run: &Run| self.rules.is_foreign(&self.modules.of(run.function.file).dotted);
        let behind = if direct.iter().all(is_of_library) { named(entered) } else { Vec::new() };
        if behind.is_empty() { direct } else { behind }
    }

    /// What calling a value runs.
    pub fn runs_of(&self, callee: &Value) -> Vec<Run> {
        let mut found = self.runs_in(callee);
        for alternative in callee.alternatives() {
            match alternative {
                Alternative::Class(class) => {
                    found.extend(initialiser(self, *class).map(|it| self.run(&it)))
                }
                Alternative::Instance(..) => {
                    found.extend(self.method_runs(alternative, "__call__"))
                }
                Alternative::Spelled(_, value) => found.extend(self.runs_in(&self.value(*value))),
                // A `Sequential` runs each of its layers.
                Alternative::Bag(_) | Alternative::Sequence(_) => {
                    let layers = collections::element(self, alternative);
                    found.extend(
                        self.runs_of(&layers.filter(|it| matches!(it, Alternative::Instance(..)))),
                    );
                }
                _ => {}
            }
        }
        found
    }

    /// What a call runs, where `callee` is its callee in some frame.
    pub fn entered_by(&self, callee: Expression) -> Vec<Run> {
        let facts = self.facts(callee.file);
        let mut found = self.runs_of(&self.value(callee));
        // `blur = Blur.apply`
        let mut node = callee.node;
        while let Node::Renamed(inner) = facts.python.node(node) {
            node = inner;
        }
        if let Node::Attribute(base, name) = facts.python.node(node)
            && self.rules.conventions.entered.contains_key(&facts.names[name])
        {
            for owner in self.value(callee.with(base)).alternatives() {
                if let Alternative::Class(_) = owner {
                    let direct =
                        self.runs_in(&self.attribute(&owner.clone().into(), &facts.names[name]));
                    found.retain(|run| !direct.contains(run));
                    found.extend(self.method_runs(owner, &facts.names[name]));
                }
            }
        }
        found
    }

    /// The classes that derive from one, the nearest first.
    pub fn subclasses(&self, class: PyDef) -> Vec<PyDef> {
        let mut all = vec![class];
        let mut done = 0;
        for _ in 0..limits::LINK_DEPTH {
            let level = all[done..].to_vec();
            done = all.len();
            let names: Vec<&str> = level.iter().map(|it| self.callable(*it).name()).collect();
            let mut files = self
                .catalog
                .mentioning(&names.iter().map(|it| Tag::Use.of(it)).collect::<Vec<_>>());
            files.extend(level.iter().map(|it| it.file));
            for other in files.into_iter().flat_map(|file| self.classes_with_base(file, &names)) {
                if !all.contains(&other) && self.derives(other, class) {
                    all.push(other);
                }
            }
            if done == all.len() {
                break;
            }
        }
        all.split_off(1)
    }

    /// The classes of a file that write one of some names among their bases.
    fn classes_with_base(&self, file: FileId, names: &[&str]) -> Vec<PyDef> {
        let facts = self.facts(file);
        let has_base = |id: &CallableId| {
            let mut bases = facts.python.class(*id).into_iter().flat_map(|class| &class.bases);
            bases.any(|base| callers::name_of(facts, *base).is_some_and(|it| names.contains(&it)))
        };
        (0..facts.python.bodies.len() as u32)
            .map(CallableId)
            .filter(has_base)
            .map(|id| PyDef { file, id })
            .collect()
    }

    /// The methods of a name that the classes which derive from one have, each once.
    pub fn derived_methods(&self, class: PyDef, name: &str) -> Vec<Run> {
        let mut found = Vec::new();
        for derived in self.subclasses(class) {
            for run in
                self.runs_in(&self.attribute(&Alternative::Instance(derived, None).into(), name))
            {
                if !self.is_abstract(run.function)
                    && !found.iter().any(|it: &Run| it.function == run.function)
                {
                    found.push(run);
                }
            }
        }
        found
    }

    /// Whether a function's body does nothing, or says that it is missing.
    pub fn is_abstract(&self, function: PyDef) -> bool {
        self.module(function.file).function(function.id).is_some_and(|it| it.is_empty)
    }

    /// The functions on which a decorator registers one as another way to run them: `blur` for a function
    /// with `@blur.register_kernel("cuda")`. What gives only shapes or gradients is no such way.
    pub fn registered_on(&self, function: PyDef) -> Vec<PyDef> {
        let facts = self.facts(function.file);
        let module = &facts.python;
        let mut found = Vec::new();
        for call in module
            .function(function.id)
            .into_iter()
            .flat_map(|it| it.decorators.clone())
            .map(CallId)
        {
            let mut callee = module.calls[call].callee;
            if let Node::Call(maker) = module.node(callee) {
                callee = module.calls[maker].callee;
            }
            if let Node::Attribute(base, method) = module.node(callee)
                && matches!(
                    &facts.names[method],
                    "register" | "register_impl" | "register_implementation" | "register_kernel"
                )
            {
                found.extend(
                    self.runs_in(&self.evaluate(function.file, base)).iter().map(|it| it.function),
                );
            }
        }
        found
    }
}
