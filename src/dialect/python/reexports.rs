//! The ways, other than a star, in which a module takes all names of another.

use super::reader::Reader;
use crate::model::python::{Node, NodeId};
use ruff_python_ast::{self as ast, Expr};

const OWN_MODULE: &str = "sys.modules[__name__]";

impl<'a> Reader<'a> {
    fn is_own_namespace(&self, expression: &Expr) -> bool {
        let is_at_top = self.scopes.function().is_none();
        matches!(self.written(expression), "globals()" | "sys.modules[__name__].__dict__")
            || (is_at_top && matches!(self.written(expression), "locals()" | "vars()"))
    }

    /// The module whose attributes an expression gives: `m` in `getattr(m, name)`, `vars(m)`, `m.__dict__`
    /// and `{name: getattr(m, name) for name in names}`.
    fn source_of_names(&self, expression: &'a Expr) -> Option<&'a Expr> {
        match expression {
            Expr::Call(call) if matches!(self.written(&*call.func), "getattr" | "vars") => {
                let is_named = call.arguments.args.get(1).is_some_and(Expr::is_string_literal_expr);
                call.arguments.args.first().filter(|_| !is_named)
            }
            Expr::Attribute(attribute) if attribute.attr.as_str() == "__dict__" => {
                Some(&attribute.value)
            }
            Expr::Subscript(subscript) => self.source_of_names(&subscript.value),
            Expr::DictComp(items) => self.source_of_names(&items.value),
            _ => None,
        }
    }

    /// The value of a dotted name that has been read already, and so is not noted again.
    fn dotted_value(&mut self, expression: &Expr) -> Option<NodeId> {
        match expression {
            Expr::Name(name) => Some(self.look_up(&name.id).node),
            Expr::Attribute(attribute) => {
                let base = self.dotted_value(&attribute.value)?;
                Some(self.attribute(base, &attribute.attr))
            }
            _ => None,
        }
    }

    fn take_names_of(&mut self, module: NodeId) {
        if module != NodeId::UNKNOWN
            && !self.graph.is_plain(module)
            && !matches!(self.graph.get(module), Node::Parameter(..))
        {
            self.graph.module.stars.push(module);
            self.graph.module.shows_private_names = true;
        }
    }

    fn take_names_through(&mut self, copied: &'a Expr) {
        if let Some(module) = self.source_of_names(copied).and_then(|it| self.dotted_value(it)) {
            self.take_names_of(module);
        }
    }

    /// `sys.modules[__name__] = m`, or `globals()[name] = getattr(m, name)`
    pub fn note_reexport(&mut self, target: &'a Expr, expression: &'a Expr, value: NodeId) {
        let Expr::Subscript(subscript) = target else { return };
        if self.written(target) == OWN_MODULE {
            self.take_names_of(value);
        } else if self.is_own_namespace(&subscript.value) {
            self.take_names_through(expression);
        }
    }

    /// `globals().update(vars(m))`, or `setattr(sys.modules[__name__], name, getattr(m, name))`
    pub fn note_reexporting_call(&mut self, call: &'a ast::ExprCall) {
        match (&*call.func, &call.arguments.args[..]) {
            (Expr::Attribute(method), [copied])
                if method.attr.as_str() == "update" && self.is_own_namespace(&method.value) =>
            {
                self.take_names_through(copied)
            }
            (function, [module, _, copied])
                if self.written(function) == "setattr" && self.written(module) == OWN_MODULE =>
            {
                self.take_names_through(copied)
            }
            _ => {}
        }
    }
}
