//! What a Python name means.
//!
//! A node evaluates to a [`Value`]. Where Python code ends, the value is a list of [`Lead`]s: the
//! keys that the name may be. The first lead that something defines wins.

mod attributes;
mod modules;
mod uses;

use super::{Linker, Memo};
use crate::model::python::{Node, NodeId};
use crate::model::{FileId, Key, Presence};
use crate::source::limits;
use modules::Module;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

#[derive(Clone)]
enum Value {
    Unknown,
    Plain,
    Module(Module),
    Class(FileId, u32),
    Instance(FileId, u32),
    Super(FileId, u32),
    Function(FileId, u32),
    Library,
    Native {
        leads: Rc<[Lead]>,
        /// The name in the text is the native one, and not another name for it or for its result.
        is_named: bool,
    },
}

#[derive(Clone)]
enum Lead {
    /// A dotted path that leaves the workspace's Python code.
    Path(Path),
    Key(Candidate),
    /// A member of an unknown object, which may be what the native function `callee` returned.
    Guess {
        name: String,
        callee: Option<String>,
    },
}

#[derive(Clone)]
struct Path {
    dotted: String,
    /// Where the part starts that no Python file accounts for.
    start: usize,
    /// It starts in a package of the workspace.
    is_inside: bool,
    /// The path of the first thing along it that was called.
    callee: Option<String>,
}

#[derive(Clone)]
struct Candidate {
    key: Key,
    presence: Presence,
    overload: Option<String>,
    /// The Python module that the operator must be in.
    group: Option<String>,
}

impl Candidate {
    fn new(key: Key, presence: Presence) -> Candidate {
        Candidate { key, presence, overload: None, group: None }
    }
}

impl Value {
    fn native(leads: Vec<Lead>) -> Value {
        if leads.is_empty() {
            Value::Unknown
        } else {
            Value::Native { leads: leads.into(), is_named: true }
        }
    }
}

#[derive(Default)]
pub(super) struct Memory {
    values: RefCell<FxHashMap<(FileId, NodeId), Value>>,
    open: RefCell<FxHashSet<(FileId, NodeId)>>,
    /// Counts the evaluations that were cut short. What depends on one is not remembered.
    cuts: Cell<usize>,
    /// The count when the outermost evaluation began.
    cuts_at_start: Cell<usize>,
    members: RefCell<FxHashMap<(Module, String), Value>>,
    packages: Memo<String, Rc<[Module]>>,
    exports: OnceCell<Vec<(FileId, usize)>>,
    guesses: Memo<String, Option<Key>>,
}

impl<'a> Linker<'a> {
    fn value(&self, file: FileId, node: NodeId) -> Value {
        let memory = &self.python;
        if let Some(known) = memory.values.borrow().get(&(file, node)) {
            return known.clone();
        }
        let (depth, cuts) = (memory.open.borrow().len(), memory.cuts.get());
        if depth == 0 {
            memory.cuts_at_start.set(cuts);
        }
        if depth > limits::LINK_DEPTH
            || cuts - memory.cuts_at_start.get() > limits::LINK_DEPTH
            || !memory.open.borrow_mut().insert((file, node))
        {
            memory.cuts.set(cuts + 1);
            return Value::Unknown;
        }
        let value = self.evaluate(file, node);
        memory.open.borrow_mut().remove(&(file, node));
        if memory.cuts.get() == cuts {
            memory.values.borrow_mut().insert((file, node), value.clone());
        }
        value
    }

    fn evaluate(&self, file: FileId, node: NodeId) -> Value {
        let module = &self.catalog.facts(file).python;
        match module.node(node) {
            Node::Unknown | Node::None | Node::Operators(_) => Value::Unknown,
            Node::Plain | Node::Text(_) => Value::Plain,
            Node::Import { level, path } => self.import(file, level, module.name(path)),
            Node::Described => self.described(file),
            Node::Global(name) => self.global(file, module.name(name)),
            Node::Attribute(base, name) => {
                self.attribute(self.value(file, base), module.name(name))
            }
            Node::Call(callee) => self.result(self.value(file, callee)),
            Node::Instance(class) => match self.value(file, class) {
                Value::Class(file, class) => Value::Instance(file, class),
                Value::Native { leads, .. } => Value::Native { leads, is_named: false },
                Value::Plain => Value::Plain,
                _ => Value::Unknown,
            },
            Node::Renamed(value) => match self.value(file, value) {
                Value::Native { leads, .. } => Value::Native { leads, is_named: false },
                other => other,
            },
            Node::Super(class) => Value::Super(file, class),
            Node::Class(class) => Value::Class(file, class),
            Node::Function(callable) => Value::Function(file, callable),
            Node::Library => Value::Library,
        }
    }

    /// What calling a value gives.
    fn result(&self, callee: Value) -> Value {
        match callee {
            Value::Class(file, class) => Value::Instance(file, class),
            Value::Function(file, callable) => {
                match self.value(
                    file,
                    self.catalog.facts(file).python.callables[callable as usize].returns,
                ) {
                    Value::Native { leads, .. } => Value::Native { leads, is_named: false },
                    other => other,
                }
            }
            Value::Native { leads, .. } => {
                let called = |path: &Path| Path {
                    callee: path
                        .callee
                        .clone()
                        .or_else(|| Some(path.dotted[path.start..].to_owned())),
                    ..path.clone()
                };
                let paths: Rc<[Lead]> = leads
                    .iter()
                    .filter_map(|lead| {
                        if let Lead::Path(path) = lead {
                            Some(Lead::Path(called(path)))
                        } else {
                            None
                        }
                    })
                    .collect();
                if paths.is_empty() {
                    Value::Unknown
                } else {
                    Value::Native { leads: paths, is_named: false }
                }
            }
            _ => Value::Unknown,
        }
    }

    /// What a decorator puts before the names that it registers, if it is a wrapper of a rule.
    pub(super) fn wrapper_prefix(
        &self,
        file: FileId,
        callee: NodeId,
        is_class_name: bool,
    ) -> Option<&'a str> {
        let Value::Function(file, callable) = self.value(file, callee) else { return None };
        let wrapper =
            self.catalog.facts(file).python.callables[callable as usize].wrapper.as_ref()?;
        if is_class_name { wrapper.before_class.as_deref() } else { wrapper.before_key.as_deref() }
    }
}
