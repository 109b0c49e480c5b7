//! The heads of functions and classes, and the stubs that only describe them.

use super::handles;
use super::reader::{Reader, UnreadFunction, span, written_name};
use super::scopes::{ScopeId, ScopeKind};
use crate::dialect::torch;
use crate::model::python::{Body, Class, Function, Node, NodeId, ParameterValues, Receiver};
use crate::model::{
    Argument, CallForm, Callable, CallableId, Form, Kind, Linkage, NameId, Placement, Presence,
    Processor, Qualified, Signature,
};
use crate::source::Span;
use crate::syntax::cython::NameKind;
use crate::syntax::python::signature;
use ruff_python_ast::{self as ast, Decorator, Stmt, TypeParam};

/// A class whose body is being read.
pub struct OpenClass {
    id: CallableId,
    decorators: Vec<(NodeId, Span)>,
    outer: ScopeId,
    described: Option<NodeId>,
}

/// The inside of a body's docstring.
fn doc(body: &[Stmt]) -> Span {
    let first = body.first().and_then(Stmt::as_expr_stmt);
    let literal = first.and_then(|first| first.value.as_string_literal_expr());
    let parts = literal.into_iter().flat_map(|literal| &literal.value);
    parts.map(|part| span(&part.content_range())).reduce(Span::join).unwrap_or_default()
}

/// Whether a body does nothing, or only says that it is missing.
fn does_nothing(body: &[Stmt]) -> bool {
    body.iter().all(|statement| match statement {
        Stmt::Pass(_) => true,
        Stmt::Expr(only) => only.value.is_literal_expr(),
        Stmt::Raise(raise) => raise.exc.as_deref().is_some_and(|error| {
            let class = error.as_call_expr().map_or(error, |call| &call.func);
            class.as_name_expr().is_some_and(|name| name.id == "NotImplementedError")
        }),
        _ => false,
    })
}

fn whole(body: &[Stmt]) -> Option<Span> {
    Some(span(body.first()?).join(span(body.last()?)))
}

impl<'a> Reader<'a> {
    /// Notes a name that is described here and defined elsewhere, and gives its node.
    pub fn declare(&mut self, name: &'a str, span: Span) -> NodeId {
        let node = match (self.flow.described, self.scopes.kind()) {
            (Some(described), _) => self.attribute(described, name),
            (None, ScopeKind::Class(class)) => {
                let instance = self.instance(class);
                self.attribute(instance, name)
            }
            _ => {
                let name = self.graph.name(name);
                self.graph.node(Node::Global(name))
            }
        };
        if let Some(entry) = self.note(node, span) {
            entry.declares = true;
        }
        if self.flow.described.is_some() {
            self.scopes.bind(name, node);
        }
        node
    }

    fn has_decorator(&self, function: &ast::StmtFunctionDef, endings: &[&str]) -> bool {
        let mut written = function.decorator_list.iter().map(|decorator| self.written(decorator));
        written.any(|text| endings.iter().any(|ending| text.ends_with(ending)))
    }

    fn decorators(&mut self, list: &'a [Decorator]) -> Vec<(NodeId, Span)> {
        list.iter().map(|decorator| self.callee(&decorator.expression)).collect()
    }

    /// Applies decorators from the inside out. The standard library's leave a definition as it is.
    fn decorate(&mut self, id: CallableId, decorators: Vec<(NodeId, Span)>) -> NodeId {
        let original = self.graph.node(Node::Defined(id));
        let name = self.facts.callable(id).span;
        let mut node = original;
        for (callee, span) in decorators.into_iter().rev() {
            if self.graph.is_plain(callee) {
                continue;
            }
            // `@fire.register_fake` is `@register_fake("kiln::fire")`.
            let mut names = Vec::new();
            let mut callee =
                handles::with_name(&mut self.graph, self.rules, callee, span, &mut names);
            if !names.is_empty() {
                callee = self.push_call(callee, span, CallForm::Plain, names);
            }
            let argument = Argument { value: node, span: name, position: Placement::Next };
            let result = self.push_call(callee, span, CallForm::Decorator, vec![argument]);
            if let (Node::Call(call), Some(class)) = (self.graph.get(result), self.class_mut(id)) {
                class.decorators.push(call);
            }
            node = self.graph.fresh(Node::Decorated { original, result });
        }
        node
    }

    /// `def f[T: Bound]` has a scope of its own for `T`.
    fn type_parameters(&mut self, list: Option<&'a ast::TypeParams>) {
        let Some(list) = list else { return };
        self.scopes.enter(ScopeKind::TypeParameters, self.scopes.current);
        for parameter in list.iter() {
            self.scopes.bind(parameter.name(), NodeId::UNKNOWN);
        }
        for parameter in list.iter() {
            let bound =
                if let TypeParam::TypeVar(variable) = parameter { &variable.bound } else { &None };
            for expression in bound.as_deref().into_iter().chain(parameter.default()) {
                self.value(expression);
            }
        }
    }

    fn receiver(&self, function: &ast::StmtFunctionDef) -> Receiver {
        let ScopeKind::Class(class) = self.scopes.kind() else { return Receiver::None };
        if self.has_decorator(function, &["staticmethod"]) {
            match self.with_context.get(&class) {
                Some(has_setup) if torch::takes_context(&function.name, *has_setup) => {
                    Receiver::Context
                }
                _ => Receiver::None,
            }
        } else if self.has_decorator(function, &["classmethod"]) {
            Receiver::Class
        } else if self.has_decorator(function, &["property"]) {
            Receiver::Property
        } else {
            Receiver::Instance
        }
    }

    fn parameters(
        &mut self,
        list: &'a ast::Parameters,
        receiver: Receiver,
    ) -> Box<[ParameterValues]> {
        let mut parameters = Vec::with_capacity(list.len());
        for parameter in list {
            let default = parameter.default().map_or(NodeId::NOTHING, |value| self.value(value));
            let stated =
                parameter.annotation().map_or(NodeId::UNKNOWN, |stated| self.annotation(stated));
            let stated = if parameter.is_variadic() { NodeId::PLAIN } else { stated };
            parameters.push(ParameterValues { default, stated });
        }
        let has_position = !list.posonlyargs.is_empty() || !list.args.is_empty();
        if let Some(class) = self.scopes.class()
            && has_position
        {
            match receiver {
                Receiver::None => {}
                Receiver::Class => parameters[0].stated = self.graph.node(Node::Defined(class)),
                Receiver::Instance | Receiver::Property | Receiver::Context => {
                    parameters[0].stated = self.instance(class)
                }
            }
        }
        parameters.into()
    }

    pub fn function(&mut self, definition: &'a ast::StmtFunctionDef) {
        let decorators = self.decorators(&definition.decorator_list);
        let receiver = self.receiver(definition);
        let marked = self.marked(definition);
        let outer = self.scopes.current;
        let is_member = matches!(self.scopes.kind(), ScopeKind::Class(_));
        self.type_parameters(definition.type_params.as_deref());
        let parameters = self.parameters(&definition.parameters, receiver);
        let stated = definition.returns.as_deref();
        let returns = stated.map_or(NodeId::NOTHING, |stated| self.annotation(stated));
        let around_body = std::mem::replace(&mut self.scopes.current, outer);

        let is_ellipsis = match &definition.body[..] {
            [Stmt::Expr(only)] => only.value.is_ellipsis_literal_expr(),
            _ => false,
        };
        let only_describes =
            self.flow.described.is_some() || (self.flow.is_type_checking && is_ellipsis);
        let name = span(&definition.name);
        let is_prototype = self.declared(name).is_some_and(|it| it.sort == NameKind::Prototype);
        let head = name.join(stated.map_or(span(&*definition.parameters), span));
        let text = ["def ", head.of(self.text)].concat();
        let start = i64::from(head.start) - 4;
        let callable = Callable {
            path: Qualified::new(definition.name.as_str(), ""),
            span: name,
            extent: span(definition),
            body: if only_describes || is_prototype { None } else { whole(&definition.body) },
            signature: signature(text, start, Some(&definition.parameters), stated),
            linkage: if is_member { Linkage::Member } else { Linkage::External },
            processor: marked.as_ref().map_or(Processor::Host, |it| it.processor),
            dialect: marked.as_ref().map(|it| it.rule.dialect.as_str().into()),
            ..Callable::default()
        };
        let is_empty = does_nothing(&definition.body) && marked.is_none();
        let doc = doc(&definition.body);
        let function = Function {
            parameters,
            returns,
            receiver,
            is_empty,
            calls: 0..0,
            decorators: 0..0,
            is_generator: false,
            doc,
        };
        let id = self.push_callable(callable, Body::Function(function));
        self.note_accessor(definition);
        if let Some(marked) = &marked {
            self.note_tuning(id, definition, marked);
        }
        if only_describes {
            let known = self.graph.module.uses.len();
            self.declare(&definition.name, name);
            // A stub's function that has statements may be a helper of the stub's own.
            if !is_empty {
                let entries = self.graph.module.uses[known..].iter_mut();
                entries.for_each(|entry| entry.presence = Presence::Possible);
            }
            return;
        }
        // `@size.setter` leaves the name to the property.
        if !self.has_decorator(definition, &[".setter", ".deleter"]) {
            let first_call = self.call_count();
            let node = self.decorate(id, decorators);
            let applied = first_call..self.call_count();
            self.function_mut(id).into_iter().for_each(|it| it.decorators = applied.clone());
            let kind = if receiver == Receiver::Property { Kind::Field } else { Kind::Function };
            let bound = if self.compiled.is_some() && self.has_decorator(definition, &["ufunc"]) {
                self.universal_function(id)
            } else {
                self.definition(id, kind, node)
            };
            self.scopes.bind(&definition.name, bound);
            if marked.is_some() {
                self.graph.device_code.insert(node);
            } else if let Some(stand_in) = self.note(node, name) {
                stand_in.declares = true;
            }
        }
        self.pending.push(UnreadFunction { definition, callable: id, outer: around_body });
    }

    /// In Cython and in a stub, both names in `@size.setter` and `def size` are the property's.
    fn note_accessor(&mut self, function: &ast::StmtFunctionDef) {
        if self.compiled.is_none() && self.flow.described.is_none() {
            return;
        }
        for decorator in &function.decorator_list {
            if let Some(accessor) = decorator.expression.as_attribute_expr()
                && self.written(&*accessor.value) == function.name.as_str()
            {
                let property = self.look_up(&function.name).node;
                self.note(property, span(&*accessor.value));
                if self.compiled.is_some() {
                    self.note(property, span(&function.name));
                }
            }
        }
    }

    /// Whether a class in a stub only helps to state types, so that no module need have it.
    fn is_for_checkers(&self, class: &ast::StmtClassDef) -> bool {
        let head = Span {
            start: span(class).start,
            end: class.body.first().map_or(0, |it| span(it).start),
        };
        let marks = ["Protocol", "TypedDict", "NamedTuple", "type_check_only"];
        marks.iter().any(|mark| head.of(self.text).contains(mark))
    }

    /// Reads a class's head, and enters its scope.
    pub fn open_class(&mut self, class: &'a ast::StmtClassDef) -> OpenClass {
        let decorators = self.decorators(&class.decorator_list);
        let outer = self.scopes.current;
        let name = span(&class.name);
        let described = self.flow.described;
        if described.is_some() {
            let known = self.graph.module.uses.len();
            self.flow.described = Some(self.declare(&class.name, name));
            if self.is_for_checkers(class) {
                let entries = self.graph.module.uses[known..].iter_mut();
                entries.for_each(|entry| entry.presence = Presence::Possible);
            }
        }
        self.type_parameters(class.type_params.as_deref());
        let mut bases = Vec::new();
        for base in class.bases() {
            // `Base[T]` is `Base`.
            bases.push(self.value(base.as_subscript_expr().map_or(base, |generic| &generic.value)));
        }
        for keyword in class.keywords() {
            self.value(&keyword.value);
        }
        let head = name.join(class.arguments.as_deref().map_or(name, span));
        let callable = Callable {
            path: Qualified::new(class.name.as_str(), ""),
            span: name,
            extent: span(class),
            body: whole(&class.body),
            signature: Signature::without_parameters(["class ", head.of(self.text)].concat()),
            form: Form::Class,
            ..Callable::default()
        };
        let body = Class { bases, doc: doc(&class.body), ..Class::default() };
        let id = self.push_callable(callable, Body::Class(Box::new(body)));
        if class.bases().iter().any(|base| written_name(base) == torch::AUTOGRAD_BASE) {
            let mut methods = class.body.iter().filter_map(Stmt::as_function_def_stmt);
            self.with_context
                .insert(id, methods.any(|it| it.name.as_str() == torch::SETUP_CONTEXT));
        }
        self.open_compiled_class(id, name);
        self.scopes.enter(ScopeKind::Class(id), self.scopes.current);
        OpenClass { id, decorators, outer, described }
    }

    pub fn close_class(&mut self, open: OpenClass, name: &'a str) {
        let members = self.bindings();
        let bindings = self.scopes.bindings(&mut self.graph);
        self.class_mut(open.id).into_iter().for_each(|class| class.members.clone_from(&members));
        self.scopes.leave();
        self.scopes.current = open.outer;
        self.flow.described = open.described;
        if open.described.is_none() {
            let node = self.decorate(open.id, open.decorators);
            let node = self.definition(open.id, Kind::Type, node);
            self.scopes.bind(name, node);
        }
        let declared = self.declared(self.facts.callable(open.id).span);
        if declared.is_some_and(|it| it.sort == NameKind::Enumeration) {
            for (name, node) in bindings {
                self.scopes.bind(name, node);
            }
        }
    }

    /// What the current scope has bound, sorted by name.
    pub fn bindings(&mut self) -> Vec<(NameId, NodeId)> {
        let bindings = self.scopes.bindings(&mut self.graph);
        bindings.into_iter().map(|(name, node)| (self.graph.name(name), node)).collect()
    }
}
