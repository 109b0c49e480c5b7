//! Expressions to nodes.

use super::callees::SubscriptUse;
use super::reader::{Reader, span, written_name};
use super::scopes::ScopeKind;
use super::standard::loads_library;
use super::strings::Style;
use crate::model::python::{Body, Function, Node, NodeId, Operator, ParameterValues, Receiver};
use crate::model::{Argument, Callable, CallableId, Form, Linkage, Placement, Presence};
use crate::source::Span;
use crate::source::spelling::is_distinctive;
use crate::syntax::cython::CAST;
use crate::syntax::python::signature;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, BoolOp, Expr, ExprContext, UnaryOp};

/// Reads the expressions inside one whose own value is of no interest.
pub struct Inner<'r, 'a>(pub &'r mut Reader<'a>);

impl<'a> Visitor<'a> for Inner<'_, 'a> {
    fn visit_expr(&mut self, expression: &'a Expr) {
        self.0.value(expression);
    }
}

impl<'a> Reader<'a> {
    /// Reads an expression, noting the uses and calls in it.
    pub fn value(&mut self, expression: &'a Expr) -> NodeId {
        match expression {
            Expr::Name(name) if name.ctx != ExprContext::Load => NodeId::UNKNOWN,
            Expr::Name(name) => {
                let bound = self.look_up(&name.id);
                // A global that holds what a call returned is mostly data, unless it is called.
                let is_result = matches!(self.graph.get(bound.node), Node::Call(_));
                if (bound.is_alias || self.graph.is_device_code(bound.node))
                    && !is_result
                    && let Some(used) = self.note(bound.node, span(name))
                {
                    used.is_bare = true;
                }
                self.narrowed(expression, bound.node)
            }
            Expr::Attribute(attribute) => {
                let base = self.value(&attribute.value);
                let node = self.attribute(base, &attribute.attr);
                self.note_member(node, span(&attribute.attr), &attribute.value);
                self.narrowed(expression, node)
            }
            Expr::Call(call)
                if let (CAST, [stated, operand]) =
                    (written_name(&call.func), &call.arguments.args[..]) =>
            {
                self.value(operand);
                let class = self.value(stated);
                self.instance_of(class, written_name(stated))
            }
            Expr::Call(call) => self.call(call),
            Expr::NoneLiteral(_) => NodeId::NONE,
            Expr::BooleanLiteral(literal) if literal.value => NodeId::TRUE,
            Expr::BooleanLiteral(_) => NodeId::FALSE,
            Expr::NumberLiteral(_) => NodeId::PLAIN,
            Expr::BytesLiteral(literal) => self.bytes(literal),
            Expr::StringLiteral(literal) => {
                self.note_kernels(span(literal));
                self.string(literal)
            }
            Expr::FString(text) => {
                self.note_kernels(span(text));
                self.f_string(text)
            }
            Expr::BinOp(operation) => self.operation(operation),
            Expr::UnaryOp(operation) => {
                let operand = self.value(&operation.operand);
                match operation.op {
                    UnaryOp::USub => self.applied(Operator::Negate, operand, NodeId::NOTHING),
                    UnaryOp::Invert => self.applied(Operator::Invert, operand, NodeId::NOTHING),
                    UnaryOp::UAdd | UnaryOp::Not => NodeId::UNKNOWN,
                }
            }
            Expr::Yield(ast::ExprYield { value, .. }) => {
                let item = value.as_ref().map_or(NodeId::NONE, |value| self.value(value));
                self.yielded.push(item);
                NodeId::UNKNOWN
            }
            Expr::YieldFrom(ast::ExprYieldFrom { value, .. }) => {
                let items = self.value(value);
                let item = self.element(items);
                self.yielded.push(item);
                NodeId::UNKNOWN
            }
            Expr::BoolOp(operation) => self.boolean(operation),
            Expr::If(choice) => self.conditional(choice),
            Expr::Subscript(subscript) => self.subscript(subscript, SubscriptUse::Other),
            Expr::Await(awaited) => self.value(&awaited.value),
            Expr::Named(named) => {
                let value = self.value(&named.value);
                if let Expr::Name(name) = &*named.target {
                    let value = self.renamed(value, &name.id);
                    self.scopes.bind_outside_comprehensions(&name.id, value);
                }
                value
            }
            Expr::Tuple(ast::ExprTuple { elts, .. })
            | Expr::List(ast::ExprList { elts, .. })
            | Expr::Set(ast::ExprSet { elts, .. }) => {
                let items: Vec<NodeId> = elts.iter().map(|item| self.value(item)).collect();
                self.collection(Node::Sequence, &items)
            }
            Expr::Dict(dictionary) => {
                let mut items = Vec::with_capacity(dictionary.items.len() * 2);
                for item in &dictionary.items {
                    items.push(item.key.as_ref().map_or(NodeId::UNKNOWN, |key| self.value(key)));
                    items.push(self.value(&item.value));
                }
                self.collection(Node::Dict, &items)
            }
            Expr::Lambda(lambda) => self.lambda(lambda),
            Expr::ListComp(ast::ExprListComp { elt, generators, .. })
            | Expr::SetComp(ast::ExprSetComp { elt, generators, .. })
            | Expr::Generator(ast::ExprGenerator { elt, generators, .. }) => {
                self.comprehension(generators, [None, Some(elt)])
            }
            Expr::DictComp(dictionary) => {
                let items = [dictionary.key.as_deref(), Some(&dictionary.value)];
                self.comprehension(&dictionary.generators, items)
            }
            other => {
                visitor::walk_expr(&mut Inner(self), other);
                NodeId::UNKNOWN
            }
        }
    }

    fn f_string(&mut self, text: &'a ast::ExprFString) -> NodeId {
        let mut parts = Vec::new();
        for part in &text.value {
            let elements = match part {
                ast::FStringPart::FString(inner) => &inner.elements,
                ast::FStringPart::Literal(literal) => {
                    parts.push(self.text(&literal.value, span(&literal.content_range())));
                    continue;
                }
            };
            for element in elements {
                parts.push(match element {
                    ast::InterpolatedStringElement::Literal(literal) => {
                        self.text(&literal.value, span(literal))
                    }
                    ast::InterpolatedStringElement::Interpolation(hole) => {
                        let value = self.value(&hole.expression);
                        // `f"{x:>{width()}}"`
                        for inner in hole.format_spec.iter().flat_map(|spec| &spec.elements) {
                            Inner(self).visit_interpolated_string_element(inner);
                        }
                        let is_verbatim = hole.format_spec.is_none() && hole.debug_text.is_none();
                        if is_verbatim { value } else { NodeId::UNKNOWN }
                    }
                });
            }
        }
        self.formatted(parts)
    }

    fn operation(&mut self, operation: &'a ast::ExprBinOp) -> NodeId {
        let left = self.value(&operation.left);
        let right = self.value(&operation.right);
        let operator = match (operation.op, self.graph.get(right)) {
            (ast::Operator::Add, _) if let Some(sum) = self.sum(left, right) => return sum,
            (ast::Operator::Div, _) if let Some(path) = self.path(&[left, right]) => return path,
            (ast::Operator::Mod, Node::Sequence(values)) => {
                let values = self.graph.module.list(values).to_vec();
                return self.filled(left, Style::Percent, &values);
            }
            (ast::Operator::Mod, _) => return self.filled(left, Style::Percent, &[right]),
            (ast::Operator::Add, _) => Operator::Add,
            // In a build script, `set(sources) - set(tests)` is some of the sources.
            (ast::Operator::Sub, _)
                if self.path.ends_with("/setup.py") && is_set(&operation.left) =>
            {
                return left;
            }
            (ast::Operator::Sub, _) => Operator::Subtract,
            (ast::Operator::Mult, _) => Operator::Multiply,
            (ast::Operator::MatMult, _) => Operator::MatrixMultiply,
            (ast::Operator::Div, _) => Operator::Divide,
            (ast::Operator::BitAnd, _) => Operator::And,
            (ast::Operator::BitOr, _) => Operator::Or,
            _ => return NodeId::UNKNOWN,
        };
        self.applied(operator, left, right)
    }

    /// The result of an operator, which is of interest only if an operand may be an object.
    fn applied(&mut self, operator: Operator, left: NodeId, right: NodeId) -> NodeId {
        let is_no_object = |node: NodeId| {
            matches!(node, NodeId::UNKNOWN | NodeId::NONE | NodeId::NOTHING)
                || self.graph.is_plain(node)
        };
        if is_no_object(left) && is_no_object(right) {
            return NodeId::UNKNOWN;
        }
        self.graph.node(Node::Operation(operator, left, right))
    }

    /// `a or b` is `b` only if `a` is false.
    fn boolean(&mut self, operation: &'a ast::ExprBoolOp) -> NodeId {
        let mut values = Vec::new();
        let mut is_reached = NodeId::TRUE;
        let narrowing = self.flow.narrowing;
        for operand in &operation.values {
            let value = self.value(operand);
            let test = self.test(operand);
            self.narrow(operand, operation.op == BoolOp::And);
            values.push(self.graph.when(is_reached, value));
            let goes_on = if operation.op == BoolOp::Or { self.graph.not(test) } else { test };
            if goes_on != NodeId::UNKNOWN {
                is_reached = self.graph.both(is_reached, goes_on);
            }
        }
        self.flow.narrowing = narrowing;
        self.graph.either(values)
    }

    /// `a if test else b`
    fn conditional(&mut self, choice: &'a ast::ExprIf) -> NodeId {
        let probes = self.probes;
        let outer = self.flow;
        self.value(&choice.test);
        let holds = self.test(&choice.test);
        let fails = self.graph.not(holds);
        let mut values = Vec::new();
        for (test, branch, is_true) in [(holds, &choice.body, true), (fails, &choice.orelse, false)]
        {
            self.flow.is_guarded |= self.probes > probes;
            self.assume(test);
            self.narrow(&choice.test, is_true);
            let value = self.value(branch);
            values.push(self.graph.when(test, value));
            self.flow = outer;
        }
        self.graph.either(values)
    }

    pub fn subscript(&mut self, subscript: &'a ast::ExprSubscript, usage: SubscriptUse) -> NodeId {
        let base = self.value(&subscript.value);
        let index = self.value(&subscript.slice);
        self.guess_subscript(subscript, base, usage);
        if let Expr::StringLiteral(name) = &*subscript.slice
            && (usage == SubscriptUse::Called || is_distinctive(name.value.to_str()))
        {
            self.note_symbol(base, index);
        }
        if let Node::Standard(_) = self.graph.get(base)
            && subscript.slice.is_string_literal_expr()
            && loads_library(&self.dotted(base), "")
        {
            return self.attribute(base, "");
        }
        if self.written(&*subscript.slice) == "1:" && self.is_own_name(base) {
            return self.graph.node(Node::Trimmed(base));
        }
        // `self.layers[:2]`. Most other slices are of tensors and strings.
        if subscript.slice.is_slice_expr() && self.class_of_field(base).is_some() {
            return self.graph.node(Node::Slice(base));
        }
        if base == NodeId::UNKNOWN || self.graph.is_plain(base) || subscript.slice.is_slice_expr() {
            return NodeId::UNKNOWN;
        }
        // `items[-1]` is indexed by a number too.
        let is_negative = subscript
            .slice
            .as_unary_op_expr()
            .is_some_and(|it| it.operand.is_number_literal_expr());
        let index = if is_negative { NodeId::NUMBER } else { index };
        let number = subscript.slice.as_number_literal_expr();
        match number.and_then(|number| number.value.as_int()?.as_u16()) {
            Some(number) => self.graph.node(Node::Item(base, number.into())),
            None => self.graph.node(Node::Subscript(base, index)),
        }
    }

    fn lambda(&mut self, lambda: &'a ast::ExprLambda) -> NodeId {
        let list = lambda.parameters.as_deref();
        let mut parameters = Vec::new();
        for parameter in list.into_iter().flatten() {
            let default = parameter.default().map_or(NodeId::NOTHING, |value| self.value(value));
            parameters.push(ParameterValues { default, stated: NodeId::UNKNOWN });
        }
        let text = format!("({})", list.map_or("", |list| self.written(list)));
        let start = list.map_or(0, |list| i64::from(span(list).start) - 1);
        let callable = Callable {
            span: span(lambda),
            extent: span(lambda),
            body: Some(span(&*lambda.body)),
            signature: signature(text, start, list, None),
            form: Form::Lambda,
            linkage: Linkage::Internal,
            ..Callable::default()
        };
        let first_call = self.call_count();
        let function = Function {
            parameters: parameters.into(),
            returns: NodeId::NOTHING,
            receiver: Receiver::None,
            is_empty: false,
            calls: first_call..first_call,
            decorators: 0..0,
            is_generator: false,
            doc: Span::default(),
        };
        let id = self.push_callable(callable, Body::Function(function));
        self.scopes.enter(ScopeKind::Function(id), self.scopes.current);
        self.bind_parameters(id, list);
        let returns = self.value(&lambda.body);
        self.scopes.leave();
        let end = self.call_count();
        if let Some(function) = self.function_mut(id) {
            function.returns = returns;
            function.calls.end = end;
        }
        self.graph.node(Node::Defined(id))
    }

    pub fn bind_parameters(&mut self, function: CallableId, list: Option<&'a ast::Parameters>) {
        for (parameter, number) in list.into_iter().flatten().zip(0..=u16::MAX) {
            let node = self.graph.fresh(Node::Parameter(function, number));
            self.scopes.bind(parameter.name(), node);
        }
    }

    fn comprehension(
        &mut self,
        generators: &'a [ast::Comprehension],
        items: [Option<&'a Expr>; 2],
    ) -> NodeId {
        // The first iterable belongs to the scope outside.
        let mut first = generators.first().map(|generator| self.value(&generator.iter));
        self.scopes.enter(ScopeKind::Comprehension, self.scopes.current);
        let narrowing = self.flow.narrowing;
        for generator in generators {
            let iterable = first.take().unwrap_or_else(|| self.value(&generator.iter));
            let element = self.element(iterable);
            self.assign(&generator.target, element);
            for test in &generator.ifs {
                self.value(test);
                self.narrow(test, true);
            }
        }
        let [key, item] = items.map(|item| item.map(|item| self.value(item)));
        self.scopes.leave();
        self.flow.narrowing = narrowing;
        match (key, item) {
            (None, Some(item)) => self.collection(Node::Bag, &[item]),
            _ => NodeId::PLAIN,
        }
    }

    /// Any item of an iterable. A plain list may hold anything.
    pub fn element(&mut self, iterable: NodeId) -> NodeId {
        if iterable == NodeId::UNKNOWN || self.graph.is_plain(iterable) {
            return NodeId::UNKNOWN;
        }
        self.graph.node(Node::Element(iterable))
    }

    fn arguments(&mut self, list: &'a ast::Arguments) -> Vec<Argument<NodeId>> {
        let mut arguments = Vec::with_capacity(list.len());
        for argument in &list.args {
            let (value, position) = match argument {
                Expr::Starred(starred) => (self.value(&starred.value), Placement::Spread),
                other => (self.value(other), Placement::Next),
            };
            arguments.push(Argument { value, span: span(argument), position });
        }
        for keyword in &list.keywords {
            let position = match &keyword.arg {
                Some(name) => Placement::Keyword(self.graph.name(name)),
                None => Placement::SpreadKeywords,
            };
            let value = self.value(&keyword.value);
            // `get(name, allow_missing=True)` probes for a name, as `hasattr` does.
            let tolerates = self.rules.conventions.tolerates.keyword.as_str();
            self.probes +=
                usize::from(keyword.arg.as_deref() == Some(tolerates) && value != NodeId::FALSE);
            arguments.push(Argument { value, span: span(&keyword.value), position });
        }
        arguments
    }

    /// The value of a callee or decorator, and the span of its last name.
    pub fn callee(&mut self, expression: &'a Expr) -> (NodeId, Span) {
        let (value, name) = match expression {
            Expr::Subscript(subscript) => {
                (self.subscript(subscript, SubscriptUse::Called), span(subscript))
            }
            Expr::Attribute(method) => {
                let value = self.value(expression);
                (self.graph.module.unnarrowed(value), span(&method.attr))
            }
            Expr::Name(name) => (self.called_name(name), span(name)),
            other => (self.value(other), span(other)),
        };
        (self.spelled(expression, value).unwrap_or(value), name)
    }

    /// A name that is called is a use of whatever it was given, also if it is a local variable.
    fn called_name(&mut self, name: &ast::ExprName) -> NodeId {
        let bound = self.look_up(&name.id);
        if let Some(used) = self.note(bound.node, span(name)) {
            used.is_bare = true;
            if !bound.is_alias {
                used.presence = Presence::Possible;
            }
        }
        bound.node
    }

    fn call(&mut self, call: &'a ast::ExprCall) -> NodeId {
        if let Expr::Attribute(method) = &*call.func
            && let Expr::StringLiteral(template) = &*method.value
            && method.attr.as_str() == "format"
        {
            self.note_kernels(span(template));
            let template = self.string(template);
            let arguments = self.arguments(&call.arguments);
            let values: Vec<NodeId> = arguments.iter().map(|argument| argument.value).collect();
            return self.filled(template, Style::Braces, &values);
        }
        let (callee, name) = self.callee(&call.func);
        if let Some(used) = self.graph.module.uses.last_mut().filter(|used| used.span == name) {
            used.is_called = true;
        }
        // `assertRaises(TypeError, lambda: f())`
        if call.arguments.len() > 1 && self.expects_error(name.of(self.text)) {
            self.graph.module.failing.push(span(&call.arguments));
        }
        let arguments = self.arguments(&call.arguments);
        self.note_instance_test(call, &arguments);
        let symbol = self.symbol_in_call(call, &arguments);
        let first = arguments.first().copied();
        if let Some(kernel) = first.and_then(|first| self.marked_by_call(call, first.value)) {
            return kernel;
        }
        let held = self.held_layers(call, callee, &arguments);
        let result = self.result(call, callee, name, arguments);
        let result = self.launched(&call.func, first, result);
        let result = held.map_or(result, |held| self.graph.either(vec![result, held]));
        // What a prototype makes of a symbol is that symbol, and a prototype is plain.
        symbol.filter(|_| self.graph.is_plain(result)).unwrap_or(result)
    }
}

/// Whether an expression is written as `set(…)`.
fn is_set(expression: &Expr) -> bool {
    expression
        .as_call_expr()
        .and_then(|call| call.func.as_name_expr())
        .is_some_and(|name| name.id == "set")
}
