//! What `isinstance` shows of a variable or an attribute, for the code that the test guards.
//!
//! ```python
//! if not isinstance(handle, raw.Pot):
//!     raise TypeError
//! handle.glaze()      # here `handle` is `Narrowed { value: handle, class: raw.Pot }`
//! ```

use super::reader::{Reader, span, written_name};
use crate::model::Argument;
use crate::model::python::{Node, NodeId};
use ruff_python_ast::{BoolOp, Expr, ExprCall, UnaryOp};
use rustc_hash::FxHashMap;

/// Narrowings that are looked through for one name.
const MOST_IN_FORCE: usize = 32;

/// A test `isinstance(subject, class)` that has been read.
#[derive(Clone, Copy)]
struct InstanceTest<'a> {
    /// The subject, as in `self.handle`.
    written: &'a str,
    value: NodeId,
    class: NodeId,
}

struct Narrowing<'a> {
    written: &'a str,
    /// It holds for as long as the text has this value.
    original: NodeId,
    narrowed: NodeId,
    earlier: Option<NarrowingId>,
}

/// The latest narrowing that is in force, which leads to the earlier ones.
#[derive(Clone, Copy)]
pub struct NarrowingId(usize);

#[derive(Default)]
pub struct Narrowings<'a> {
    /// By the offsets of their calls.
    tests: FxHashMap<u32, InstanceTest<'a>>,
    all: Vec<Narrowing<'a>>,
}

impl<'a> Reader<'a> {
    /// Notes a call that has been read, if it is `isinstance(…)` or `self.assertIsInstance(…)`.
    pub fn note_instance_test(&mut self, call: &'a ExprCall, arguments: &[Argument<NodeId>]) {
        let is_test = matches!(written_name(&call.func), "isinstance" | "assertIsInstance");
        if is_test
            && let [subject @ (Expr::Name(_) | Expr::Attribute(_)), ..] = &call.arguments.args[..]
            && let [value, class, ..] = arguments
            && class.value != NodeId::UNKNOWN
            && !self.graph.is_plain(class.value)
        {
            let test = InstanceTest {
                written: self.written(subject),
                value: value.value,
                class: class.value,
            };
            self.narrowings.tests.insert(span(call).start, test);
        }
    }

    /// From here to the end of the block, a test that has been read `holds`, or fails.
    pub fn narrow(&mut self, test: &Expr, holds: bool) {
        match test {
            Expr::UnaryOp(negation) if negation.op == UnaryOp::Not => {
                self.narrow(&negation.operand, !holds);
            }
            // All of `a and b` hold, and all of `a or b` fail.
            Expr::BoolOp(operation) if holds == (operation.op == BoolOp::And) => {
                operation.values.iter().for_each(|operand| self.narrow(operand, holds));
            }
            Expr::Call(call) if let Some(&test) = self.narrowings.tests.get(&span(call).start) => {
                let InstanceTest { written, value, class } = test;
                let node = if holds {
                    Node::Narrowed { value, class }
                } else {
                    Node::Excluded { value, class }
                };
                let narrowed = self.graph.node(node);
                self.add_narrowing(written, self.graph.module.unnarrowed(value), narrowed);
            }
            _ => {}
        }
    }

    /// Ends what is known of a variable or an attribute, since it is assigned.
    pub fn widen(&mut self, target: &Expr) {
        if let Some(&Narrowing { written, original, .. }) = self.narrowing_of(self.written(target))
        {
            self.add_narrowing(written, original, original);
        }
    }

    /// The value of a variable or an attribute, with what is known of it here.
    pub fn narrowed(&self, expression: &Expr, node: NodeId) -> NodeId {
        if self.flow.narrowing.is_none() {
            return node;
        }
        let narrowing = self.narrowing_of(self.written(expression));
        narrowing.filter(|it| it.original == node).map_or(node, |it| it.narrowed)
    }

    fn narrowing_of(&self, written: &str) -> Option<&Narrowing<'a>> {
        let get = |id: Option<NarrowingId>| Some(&self.narrowings.all[id?.0]);
        let in_force = std::iter::successors(get(self.flow.narrowing), |it| get(it.earlier));
        in_force.take(MOST_IN_FORCE).find(|narrowing| narrowing.written == written)
    }

    fn add_narrowing(&mut self, written: &'a str, original: NodeId, narrowed: NodeId) {
        let earlier = self.flow.narrowing.replace(NarrowingId(self.narrowings.all.len()));
        self.narrowings.all.push(Narrowing { written, original, narrowed, earlier });
    }
}
