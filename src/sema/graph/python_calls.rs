//! The calls in a Python file that may run a function. A walk up may ask for each of thousands in one file.

use super::Graph;
use crate::model::python::{Node, NodeId};
use crate::model::{CallId, FileId};
use crate::sema::python::{Expression, PyDef, callee_name};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// A call, with its callee or, if it is a launcher, one of its arguments.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Running {
    pub call: CallId,
    pub node: NodeId,
}

/// Of one file.
#[derive(Default)]
pub struct CallTable<'a> {
    by_name: FxHashMap<&'a str, Vec<Running>>,
    /// Those of an alias or a variable, as after `from a import f as g`, by what they run.
    by_function: FxHashMap<PyDef, Vec<Running>>,
    /// Those of what may be an object: `self.layer(x)`, `layers[0](x)`.
    of_objects: Vec<Running>,
}

impl<'a> Graph<'_, 'a> {
    fn call_table(&self, file: FileId) -> CallTable<'a> {
        let facts = self.catalog.facts(file);
        let module = &facts.python;
        let mut table = CallTable::default();
        let mut add = |running @ Running { node, .. }| {
            if let Some(name) = callee_name(facts, node) {
                table.by_name.entry(name).or_default().push(running);
            }
            match module.node(node) {
                Node::Renamed(_) | Node::Either(_) | Node::Cell(_) => {
                    for run in self.callee(Expression::new(file, node)).runs.iter() {
                        table.by_function.entry(run.function).or_default().push(running);
                    }
                }
                Node::Attribute(object, _)
                    if matches!(module.node(object), Node::Parameter(_, 0)) =>
                {
                    table.of_objects.push(running);
                }
                Node::Call(_)
                | Node::Element(_)
                | Node::Item(..)
                | Node::Subscript(..)
                | Node::Parameter(..) => {
                    table.of_objects.push(running);
                }
                _ => {}
            }
        };
        for call in module.calls.ids() {
            if module.context(call).is_launcher {
                module
                    .calls
                    .arguments(call)
                    .iter()
                    .for_each(|it| add(Running { call, node: it.value }));
            } else {
                add(Running { call, node: module.calls[call].callee });
            }
        }
        table
    }

    /// At least the calls in a file that run one of some functions, which are called by `words`.
    pub(super) fn calls_for(
        &self,
        file: FileId,
        functions: &[PyDef],
        words: &[&str],
    ) -> Vec<Running> {
        let table = self.python_calls.get(&file, || Rc::new(self.call_table(file)));
        let mut found: Vec<Running> = Vec::new();
        found.extend(words.iter().filter_map(|word| table.by_name.get(word)).flatten());
        found.extend(functions.iter().filter_map(|it| table.by_function.get(it)).flatten());
        if words.contains(&"__call__") {
            found.extend(&table.of_objects);
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}
