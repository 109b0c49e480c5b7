//! What a file says about a C function that ctypes calls.

use super::reader::{Reader, span};
use crate::model::python::{CtypesPart, CtypesSetting, NodeId};
use ruff_python_ast::{Expr, ExprList, ExprTuple};

impl Reader<'_> {
    /// Notes `function.argtypes = […]` or `function.restype = …`. `function` is that one's node.
    pub fn note_setting(
        &mut self,
        target: &Expr,
        function: NodeId,
        written: Option<&Expr>,
        value: NodeId,
    ) {
        let Expr::Attribute(target) = target else { return };
        let part = match (target.attr.as_str(), written) {
            ("restype", _) => CtypesPart::Result,
            (
                "argtypes",
                Some(Expr::List(ExprList { elts, .. }) | Expr::Tuple(ExprTuple { elts, .. })),
            ) if !elts.iter().any(Expr::is_starred_expr) => {
                CtypesPart::Arguments(Some(elts.len() as u32))
            }
            ("argtypes", _) => CtypesPart::Arguments(None),
            _ => return,
        };
        self.graph.module.settings.push(CtypesSetting {
            function,
            part,
            value,
            span: span(&target.attr),
        });
    }
}
