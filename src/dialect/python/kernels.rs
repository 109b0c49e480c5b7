//! Device code in Python: the functions that a decorator marks, and the kernels in strings.

use super::reader::{Reader, span, written_name};
use crate::dialect::jit;
use crate::model::python::{Body, Function, Node, NodeId, Receiver};
use crate::model::{Argument, CallableId, KernelRule, Key, Processor, Strings, Tuning};
use crate::source::spelling::KERNEL_MARK;
use crate::source::{Span, contains_word};
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Decorator, Expr, Stmt};
use std::cell::LazyCell;

impl Reader<'_> {
    /// Records the kernels in the string literal at `literal`.
    pub fn note_kernels(&mut self, literal: Span) {
        if literal.width() as usize <= KERNEL_MARK.len() {
            return;
        }
        for kernel in jit::kernels_in(self.text, literal) {
            let function = Function {
                parameters: [].into(),
                returns: NodeId::NOTHING,
                receiver: Receiver::None,
                is_empty: false,
                is_generator: false,
                decorators: 0..0,
                calls: 0..0,
                doc: Span::default(),
            };
            self.push_callable(kernel, Body::Function(function));
        }
    }
}

/// What a decorator says of a function.
pub struct Marked<'a> {
    pub rule: &'a KernelRule,
    pub processor: Processor,
    /// The decorator's position among the function's.
    position: usize,
}

/// What a function's own statements do, without those of the functions in it.
#[derive(Default)]
struct Conduct<'a> {
    returns_value: bool,
    /// The last names of the calls in its `with` statements.
    managers: Vec<&'a str>,
}

impl<'a> Visitor<'a> for Conduct<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(_) | Stmt::ClassDef(_) => return,
            Stmt::Return(ast::StmtReturn { value: Some(value), .. }) => {
                self.returns_value |= !value.is_none_literal_expr();
            }
            Stmt::With(with) => {
                self.managers
                    .extend(with.items.iter().map(|it| written_name(called(&it.context_expr))));
            }
            _ => {}
        }
        visitor::walk_stmt(self, statement);
    }

    fn visit_expr(&mut self, _: &'a Expr) {}
}

/// The `f` of `f(x)`, and any other expression itself.
fn called(expression: &Expr) -> &Expr {
    expression.as_call_expr().map_or(expression, |call| &call.func)
}

/// The keys of the dictionaries that a tuner's argument is made of. Nothing, unless all are written out:
/// `{"EVEN": f}`, `[Config({"TILE": 8}), Config(dict(TILE=16))]`, `[Config({"TILE": n}) for n in sizes]`.
fn supplied_by(argument: &Expr) -> Option<Vec<&str>> {
    match argument {
        Expr::Dict(dictionary) => {
            let keys =
                dictionary.items.iter().map(|item| item.key.as_ref()?.as_string_literal_expr());
            keys.map(|key| Some(key?.value.to_str())).collect()
        }
        Expr::List(ast::ExprList { elts, .. }) | Expr::Tuple(ast::ExprTuple { elts, .. }) => {
            Some(elts.iter().map(supplied_by).collect::<Option<Vec<_>>>()?.concat())
        }
        Expr::ListComp(list) => supplied_by(&list.elt),
        Expr::Call(call)
            if written_name(&call.func) == "dict" && call.arguments.args.is_empty() =>
        {
            call.arguments.keywords.iter().map(|it| it.arg.as_deref()).collect()
        }
        Expr::Call(call) if written_name(&call.func) == "Config" => {
            supplied_by(call.arguments.find_argument_value("kwargs", 0)?)
        }
        _ => None,
    }
}

impl<'a> Reader<'a> {
    /// The dotted names of a callee or a decorator: as it is written, and as it was imported.
    fn spellings(&mut self, expression: &Expr) -> [String; 2] {
        let written = self.written(expression);
        let (first, rest) = written.split_at(written.find('.').unwrap_or(written.len()));
        let bound = self.scopes.look_up(first, &mut self.graph);
        let imported = bound.map(|bound| self.dotted(bound.node)).unwrap_or_default();
        [written.to_owned(), imported + rest]
    }

    /// The rule that has one of a decorator's names, and that name as the rule writes it.
    fn rule_marking(
        &self,
        names: &[String],
        fits: impl Fn(&KernelRule) -> bool,
    ) -> Option<(&'a KernelRule, &'a String)> {
        self.rules.kernels.iter().find_map(|rule| {
            let name = rule.decorator.ending_of(names).or(rule.device.ending_of(names))?;
            let has_package =
                rule.package.as_ref().is_none_or(|word| contains_word(self.text.as_bytes(), word));
            (has_package && fits(rule)).then_some((rule, name))
        })
    }

    fn note_sign(&mut self, rule: &KernelRule, decorator: &str) {
        let sign = self.graph.name(&rule.sign_of(decorator));
        if !self.graph.module.kernel_signs.contains(&sign) {
            self.graph.module.kernel_signs.push(sign);
        }
    }

    /// Whether a decorator makes device code of a function, as in `@triton.jit` and `@cuda.jit(device=True)`.
    pub fn marked(&mut self, function: &'a ast::StmtFunctionDef) -> Option<Marked<'a>> {
        let conduct = LazyCell::new(|| {
            let mut conduct = Conduct::default();
            conduct.visit_body(&function.body);
            conduct
        });
        for (position, Decorator { expression, .. }) in function.decorator_list.iter().enumerate() {
            let names = self.spellings(called(expression));
            let fits = |rule: &KernelRule| {
                rule.with.as_ref().is_none_or(|it| conduct.managers.contains(&Key::last_name(it)))
            };
            let Some((rule, name)) = self.rule_marking(&names, fits) else { continue };
            self.note_sign(rule, name);
            let flag =
                expression.as_call_expr().and_then(|call| call.arguments.find_keyword("device"));
            let is_flagged = flag.is_some_and(|it| self.written(&it.value) == "True");
            // A kernel has no caller to return a value to.
            let is_device = rule.device.contains(name)
                || (rule.shared && (is_flagged || conduct.returns_value));
            let processor = if is_device { Processor::Device } else { Processor::Kernel };
            return Some(Marked { rule, processor, position });
        }
        None
    }

    /// The function that a call decorates, if that makes device code of it or tunes such:
    /// `triton.jit(blur)`, `triton.heuristics({…})(blur)`.
    pub fn marked_by_call(&mut self, call: &ast::ExprCall, first: NodeId) -> Option<NodeId> {
        let (Node::Defined(id), [_]) = (self.graph.get(first), &call.arguments.args[..]) else {
            return None;
        };
        let names = self.spellings(called(&call.func));
        let function = self.facts.callable(id);
        if let Some(dialect) = &function.dialect {
            return self
                .rules
                .of_kernels(dialect)
                .any(|rule| rule.tuner.ending_of(&names).is_some())
                .then_some(first);
        }
        let (rule, name) =
            self.rule_marking(&names, |rule| rule.with.is_none() && function.is_function())?;
        self.note_sign(rule, name);
        let function = &mut self.facts.callables[id.0 as usize];
        function.processor =
            if rule.device.contains(name) { Processor::Device } else { Processor::Kernel };
        function.dialect = Some(rule.dialect.as_str().into());
        self.graph.device_code.insert(first);
        Some(first)
    }

    /// Records what the other decorators of a kernel do to its parameters.
    pub fn note_tuning(
        &mut self,
        id: CallableId,
        function: &ast::StmtFunctionDef,
        marked: &Marked,
    ) {
        if marked.rule.options.is_empty() || marked.processor != Processor::Kernel {
            return;
        }
        let mut tuning = Tuning::default();
        for (position, Decorator { expression, .. }) in function.decorator_list.iter().enumerate() {
            if position == marked.position {
                continue;
            }
            let is_tuner =
                marked.rule.tuner.ending_of(&self.spellings(called(expression))).is_some();
            let Some(call) = expression.as_call_expr().filter(|_| is_tuner) else {
                tuning.is_opaque = true;
                continue;
            };
            let tables =
                ["configs", "values"].map(|keyword| call.arguments.find_argument_value(keyword, 0));
            match tables.into_iter().flatten().next().and_then(supplied_by) {
                Some(names) => {
                    tuning.supplied.extend(names.into_iter().map(|it| self.graph.name(it)))
                }
                None => tuning.supplies_more = true,
            }
            // What prunes the configurations may make new ones, and a hook may add arguments.
            tuning.supplies_more |= call.arguments.find_keyword("prune_configs_by").is_some();
            let keys = call.arguments.find_argument_value("key", 1).and_then(Expr::as_list_expr);
            for key in keys.into_iter().flat_map(|list| &list.elts) {
                if let Some(text) =
                    key.as_string_literal_expr().and_then(|it| it.as_single_part_string())
                {
                    tuning.keys.push((self.graph.name(&text.value), span(&text.content_range())));
                }
            }
        }
        self.graph.module.tunings.push((id, tuning));
    }

    /// The value of a call, which is `result` unless it wraps, compiles or launches its first argument:
    /// `wrap_triton(blur)`, `cute.compile(Blur(), x)`, `wp.launch(kernel=blur)`.
    pub fn launched(
        &mut self,
        callee: &Expr,
        first: Option<Argument<NodeId>>,
        result: NodeId,
    ) -> NodeId {
        let (Node::Call(call), Some(first)) = (self.graph.get(result), first) else {
            return result;
        };
        if !self.rules.may_launch(written_name(callee)) {
            return result;
        }
        let names = self.spellings(callee);
        let is_in = |list: &Strings| list.ending_of(&names).is_some();
        if self.rules.kernels.iter().any(|rule| is_in(&rule.wrapper)) {
            self.graph.module.contexts[call.0 as usize].is_launcher = true;
            return first.value;
        }
        if self.rules.kernels.iter().any(|rule| is_in(&rule.launch)) {
            self.graph.module.contexts[call.0 as usize].is_launcher = true;
            return self.graph.either(vec![result, first.value]);
        }
        result
    }
}
