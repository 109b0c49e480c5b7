//! The tests that a call's arguments can decide.
//!
//! A wrapper often takes either a name or the thing to name:
//!
//! ```python
//! def declare(key=None):
//!     if isinstance(key, str):
//!         return register("a." + key)
//!     return register("a." + key.__name__)(key)
//! ```
//!
//! Following both ways for one call would define a key that does not exist.

use super::reader::Reader;
use crate::model::python::{Node, NodeId, Test};
use ruff_python_ast::{BoolOp, CmpOp, Expr, ExprCall, UnaryOp};

pub fn is_underscore(expression: &Expr) -> bool {
    expression.as_string_literal_expr().is_some_and(|it| it.value.to_str() == "_")
}

impl Reader<'_> {
    /// The node of a test, or [`NodeId::UNKNOWN`] if no argument could decide it.
    pub fn test(&mut self, test: &Expr) -> NodeId {
        match test {
            Expr::Name(_) => self.on_parameter(Test::IsTrue, test),
            Expr::UnaryOp(negation) if negation.op == UnaryOp::Not => {
                let inner = self.test(&negation.operand);
                self.graph.not(inner)
            }
            Expr::Compare(compare) => match (&compare.ops[..], &compare.comparators[..]) {
                ([CmpOp::Is], [Expr::NoneLiteral(_)]) => {
                    self.on_parameter(Test::IsNone, &compare.left)
                }
                ([CmpOp::IsNot], [Expr::NoneLiteral(_)]) => {
                    let is_none = self.on_parameter(Test::IsNone, &compare.left);
                    self.graph.not(is_none)
                }
                ([CmpOp::Eq], [text])
                    if is_underscore(text)
                        && let Expr::Subscript(first) = &*compare.left
                        && self.written(&*first.slice) == "0" =>
                {
                    self.is_private(&first.value)
                }
                ([operator @ (CmpOp::Eq | CmpOp::NotEq)], [Expr::StringLiteral(text)]) => {
                    let text = self.graph.name(text.value.to_str());
                    let equals = self.on_parameter(Test::Equals(text), &compare.left);
                    if *operator == CmpOp::Eq { equals } else { self.graph.not(equals) }
                }
                _ => NodeId::UNKNOWN,
            },
            Expr::Call(call) => self.type_test(call),
            // `a or b` is `not (not a and not b)`.
            Expr::BoolOp(operation) => {
                let is_or = operation.op == BoolOp::Or;
                let mut all = NodeId::TRUE;
                for operand in &operation.values {
                    let operand = self.test(operand);
                    let operand = if is_or { self.graph.not(operand) } else { operand };
                    all = self.graph.both(all, operand);
                }
                if is_or { self.graph.not(all) } else { all }
            }
            _ => NodeId::UNKNOWN,
        }
    }

    fn type_test(&mut self, call: &ExprCall) -> NodeId {
        match (self.written(&*call.func), &call.arguments.args[..]) {
            ("callable", [value]) => self.on_parameter(Test::IsCallable, value),
            ("isinstance", [value, class]) if self.written(class) == "str" => {
                self.on_parameter(Test::IsString, value)
            }
            (_, [start])
                if is_underscore(start)
                    && let Expr::Attribute(method) = &*call.func
                    && method.attr.as_str() == "startswith" =>
            {
                self.is_private(&method.value)
            }
            _ => NodeId::UNKNOWN,
        }
    }

    /// The test whether a variable that holds a `__name__` starts with an underscore.
    fn is_private(&mut self, operand: &Expr) -> NodeId {
        let Expr::Name(name) = operand else { return NodeId::UNKNOWN };
        let node = self.look_up(&name.id).node;
        if self.is_own_name(node) {
            self.graph.node(Node::Test(Test::IsPrivate, node))
        } else {
            NodeId::UNKNOWN
        }
    }

    fn on_parameter(&mut self, test: Test, operand: &Expr) -> NodeId {
        let Expr::Name(name) = operand else { return NodeId::UNKNOWN };
        let node = self.look_up(&name.id).node;
        match self.graph.get(node) {
            Node::Parameter(..) => self.graph.node(Node::Test(test, node)),
            _ => NodeId::UNKNOWN,
        }
    }
}
