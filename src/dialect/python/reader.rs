//! The state of the walk, and the steps that all parts of it take.

use super::cython::{self, Compiled};
use super::graph::ModuleBuilder;
use super::narrowing::{NarrowingId, Narrowings};
use super::scopes::{BoundValue, ScopeId, Scopes};
use super::standard::{is_builtin, is_followed, loads_library};
use super::{ctypes, handles};
use crate::model::python::{Alias, Body, Class, Context, Function, ListId, Node, NodeId, Use};
use crate::model::{Argument, Call, CallForm, Callable, CallableId, Facts, Presence, Rules};
use crate::source::{Span, spelling};
use ruff_python_ast::{Expr, StmtFunctionDef};
use ruff_text_size::Ranged;
use rustc_hash::{FxHashMap, FxHashSet};

pub fn span(ranged: &impl Ranged) -> Span {
    Span { start: ranged.start().into(), end: ranged.end().into() }
}

/// The last name of `f` or `a.f`, and nothing for another expression.
pub fn written_name(expression: &Expr) -> &str {
    match expression {
        Expr::Name(name) => &name.id,
        Expr::Attribute(attribute) => &attribute.attr,
        _ => "",
    }
}

/// What surrounds the statement being read.
#[derive(Clone, Copy)]
pub struct Flow {
    /// The test on the function's parameters under which it runs.
    pub condition: NodeId,
    /// Inside a `try`, or an `if` that probes for a name.
    pub is_guarded: bool,
    pub is_conditional: bool,
    /// Inside `if TYPE_CHECKING`.
    pub is_type_checking: bool,
    /// What the definitions only describe: a stub's module, or a class in it.
    pub described: Option<NodeId>,
    pub narrowing: Option<NarrowingId>,
}

impl Flow {
    pub const START: Flow = Flow {
        condition: NodeId::TRUE,
        is_guarded: false,
        is_conditional: false,
        is_type_checking: false,
        described: None,
        narrowing: None,
    };
}

/// A function whose body is yet to be read.
pub struct UnreadFunction<'a> {
    pub definition: &'a StmtFunctionDef,
    pub callable: CallableId,
    pub outer: ScopeId,
}

pub struct Reader<'a> {
    pub path: &'a str,
    pub text: &'a str,
    pub rules: &'a Rules,
    pub facts: Facts,
    pub graph: ModuleBuilder,
    pub scopes: Scopes<'a>,
    pub flow: Flow,
    pub pending: Vec<UnreadFunction<'a>>,
    /// What the function being read returns.
    pub returned: Vec<NodeId>,
    /// What it yields.
    pub yielded: Vec<NodeId>,
    pub narrowings: Narrowings<'a>,
    /// The classes whose static methods may get a context, each with whether it sets that up apart.
    pub with_context: FxHashMap<CallableId, bool>,
    /// Counts the look-ups that tolerate a missing name.
    pub probes: usize,
    /// The attributes that `hasattr` asked for.
    pub probed: FxHashSet<NodeId>,
    /// The file has `from ctypes import *`.
    pub has_all_of_ctypes: bool,
    /// Only a Cython file has it.
    pub compiled: Option<Compiled<'a>>,
}

impl<'a> Reader<'a> {
    pub fn written(&self, ranged: &impl Ranged) -> &'a str {
        span(ranged).of(self.text)
    }

    pub fn look_up(&mut self, name: &str) -> BoundValue {
        if let Some(bound) = self.scopes.look_up(name, &mut self.graph) {
            return bound;
        }
        // `locals().update(IDS)`, or `setattr(sys.modules[__name__], name, value)`
        if matches!(name, "locals" | "vars" | "exec" | "setattr")
            && self.scopes.function().is_none()
        {
            self.graph.module.is_open = true;
        }
        let node = match name {
            "__name__" => self.graph.node(Node::ModuleName),
            "globals" => {
                self.graph.module.is_open = true;
                NodeId::PLAIN
            }
            _ if is_builtin(name) => self.standard(name),
            _ if self.has_all_of_ctypes && ctypes::is_name(name) => {
                let dotted = self.graph.name(&format!("ctypes.{name}"));
                self.graph.node(Node::Standard(dotted))
            }
            _ if self.compiled.is_some() && cython::is_builtin(name) => NodeId::PLAIN,
            _ => {
                let name = self.graph.name(name);
                return BoundValue { node: self.graph.node(Node::Global(name)), is_alias: true };
            }
        };
        BoundValue { node, is_alias: false }
    }

    /// A builtin, or a module of the standard library.
    pub fn standard(&mut self, name: &str) -> NodeId {
        if !is_followed(name) {
            return NodeId::PLAIN;
        }
        let name = self.graph.name(name);
        self.graph.node(Node::Standard(name))
    }

    pub fn attribute(&mut self, base: NodeId, name: &str) -> NodeId {
        let base = match self.graph.get(base) {
            Node::Standard(loader) if loads_library(self.graph.text_of(loader), name) => {
                let is_portable =
                    matches!(self.graph.text_of(loader), "ctypes.cdll" | "ctypes.pydll");
                let path = self.graph.name(if is_portable { "CDLL" } else { "WinDLL" });
                let class = self.graph.node(Node::Spelled { path, value: NodeId::PLAIN });
                return self.graph.node(Node::Instance(class));
            }
            Node::Standard(module) => {
                let dotted = [self.graph.text_of(module), ".", name].concat();
                let dotted = self.graph.name(&dotted);
                return self.graph.node(Node::Standard(dotted));
            }
            // Whatever its stated type is, a function has a name.
            Node::Parameter(..) if name == "__name__" => base,
            Node::Parameter(function, number) if self.stated(function, number) == NodeId::PLAIN => {
                return NodeId::PLAIN;
            }
            Node::None | Node::Nothing => NodeId::UNKNOWN,
            _ if self.graph.is_plain(base) => return NodeId::PLAIN,
            _ => base,
        };
        let name = self.graph.name(name);
        self.graph.node(Node::Attribute(base, name))
    }

    pub fn instance(&mut self, class: CallableId) -> NodeId {
        let class = self.graph.node(Node::Defined(class));
        self.graph.node(Node::Instance(class))
    }

    /// Most literals are shapes and numbers, and need no node. An empty one is filled elsewhere.
    pub fn collection(&mut self, make: fn(ListId) -> Node, items: &[NodeId]) -> NodeId {
        if items.iter().all(|item| matches!(*item, NodeId::PLAIN | NodeId::UNKNOWN | NodeId::NONE))
        {
            return NodeId::PLAIN;
        }
        self.graph.list(make, items)
    }

    /// What a parameter holds when no call says.
    pub fn stated(&self, function: CallableId, number: u16) -> NodeId {
        let function = self.graph.module.function(function);
        let parameter = function.and_then(|function| function.parameters.get(usize::from(number)));
        parameter.map_or(NodeId::UNKNOWN, |parameter| parameter.stated)
    }

    /// Notes that the text at `span` means `node`, if that may be something native.
    pub fn note(&mut self, node: NodeId, span: Span) -> Option<&mut Use> {
        let is_choice = matches!(self.graph.get(node), Node::Either(_) | Node::Cell(_));
        // pytest may give a test a native class.
        let is_given = matches!(self.graph.get(node), Node::Parameter(function, _) if self.facts.callables[function.0 as usize].name().starts_with("test"));
        if span.width() == 0 || !(is_choice || is_given || self.graph.may_be_native(node)) {
            return None;
        }
        let presence = if self.flow.is_guarded { Presence::Tolerated } else { Presence::Required };
        let name = self.graph.module.last_name(node);
        let name = name.unwrap_or_else(|| self.graph.name(span.of(self.text)));
        let used = Use {
            node,
            name,
            span,
            presence,
            declares: false,
            is_bare: false,
            is_called: false,
            receiver: None,
        };
        self.graph.module.uses.push(used);
        self.graph.module.uses.last_mut()
    }

    /// Notes an attribute, with the name of what it is asked of.
    pub fn note_member(&mut self, node: NodeId, name: Span, receiver: &Expr) {
        if self.graph.module.last_name(node).is_none() {
            return;
        }
        let receiver = written_name(receiver.as_call_expr().map_or(receiver, |call| &call.func));
        let receiver = (!receiver.is_empty()).then(|| self.graph.name(receiver));
        if let Some(used) = self.note(node, name) {
            used.receiver = receiver;
        }
    }

    /// Notes that a class gives the attribute at `span` a value.
    pub fn note_attribute(&mut self, span: Span) {
        if span.width() > 0 && spelling::is_given_value(self.text.as_bytes(), span.start as usize) {
            let name = self.graph.name(span.of(self.text));
            self.graph.module.attributes.push(name);
        }
    }

    /// A value under a name that may not be its own: `area = api.Area`.
    pub fn renamed(&mut self, value: NodeId, name: &str) -> NodeId {
        let value = self.documented(value).unwrap_or(value);
        let is_choice = matches!(self.graph.get(value), Node::Either(_) | Node::Cell(_));
        let is_other = |node: NodeId| {
            self.graph.module.last_name(node).is_some_and(|it| self.graph.text_of(it) != name)
        };
        if is_other(value)
            || (is_choice && self.graph.alternatives(value).into_iter().any(is_other))
        {
            return self.graph.node(Node::Renamed(value));
        }
        value
    }

    /// The function that a call only gives a docstring: `blur = add_docstring(_C.blur, "…")`.
    fn documented(&self, value: NodeId) -> Option<NodeId> {
        let Node::Call(call) = self.graph.get(value) else { return None };
        let module = &self.graph.module;
        let last_name = |node: NodeId| module.last_name(node).map(|it| self.graph.text_of(it));
        let [function, text] = module.calls.arguments(call) else { return None };
        let is_about_docs = last_name(module.calls[call].callee)?.contains("doc");
        // A docstring may be put together, and then has no node.
        let is_text = !matches!(self.graph.get(text.value), Node::Attribute(..) | Node::Defined(_));
        (is_about_docs && is_text && last_name(function.value).is_some()).then_some(function.value)
    }

    /// Notes that the name at `span` is bound to a value, if that has the same name.
    pub fn note_alias(&mut self, value: NodeId, span: Span) {
        for node in self.graph.alternatives(value) {
            let last_name = self.graph.module.last_name(node).map(|name| self.graph.text_of(name));
            if last_name == Some(span.of(self.text)) {
                let function = self.scopes.function();
                self.graph.module.aliases.push(Alias { node, function, span });
            }
        }
    }

    /// Whether some text names a call that expects an error, as `pytest.raises(TypeError)` does.
    pub fn expects_error(&self, written: &str) -> bool {
        self.rules.conventions.expects_errors.iter().any(|word| written.contains(word.as_str()))
    }

    /// Records a call, and gives the node of its result.
    pub fn push_call(
        &mut self,
        callee: NodeId,
        span: Span,
        form: CallForm,
        mut arguments: Vec<Argument<NodeId>>,
    ) -> NodeId {
        let mut callee = callee;
        if form == CallForm::Plain {
            callee = handles::with_name(&mut self.graph, self.rules, callee, span, &mut arguments);
        }
        for argument in &arguments {
            if let Node::Defined(id) = self.graph.get(argument.value)
                && !self.facts.callable(id).name().is_empty()
            {
                self.graph.module.handed_on.push(id);
            }
        }
        let caller = self.scopes.function();
        let flow = self.flow;
        let name = self.graph.module.last_name(callee).map(|name| self.graph.text_of(name));
        let is_spelled = name == Some(span.of(self.text))
            && spelling::is_called(self.text.as_bytes(), span.start as usize, span.end as usize);
        self.graph.module.contexts.push(Context {
            condition: flow.condition,
            is_guarded: flow.is_guarded,
            is_in_branch: flow.is_conditional || flow.condition != NodeId::TRUE,
            is_unconditional: caller.is_none() && !flow.is_guarded && !flow.is_conditional,
            is_discarded: false,
            is_launcher: false,
            is_spelled,
        });
        let id = self
            .graph
            .module
            .calls
            .push(Call { caller, callee, span, form, is_copy: false }, arguments);
        self.graph.fresh(Node::Call(id))
    }

    pub fn push_callable(&mut self, callable: Callable, body: Body) -> CallableId {
        self.facts.callables.push(Callable { outer: self.scopes.function(), ..callable });
        self.graph.module.bodies.push(body);
        CallableId(self.facts.callables.len() as u32 - 1)
    }

    pub fn call_count(&self) -> u32 {
        self.graph.module.contexts.len() as u32
    }

    pub fn function_mut(&mut self, id: CallableId) -> Option<&mut Function> {
        match &mut self.graph.module.bodies[id.0 as usize] {
            Body::Function(function) => Some(function),
            Body::Class(_) => None,
        }
    }

    pub fn class_mut(&mut self, id: CallableId) -> Option<&mut Class> {
        match &mut self.graph.module.bodies[id.0 as usize] {
            Body::Class(class) => Some(class),
            Body::Function(_) => None,
        }
    }

    /// Adds a test to the condition under which the next statements run.
    pub fn assume(&mut self, test: NodeId) {
        if test != NodeId::UNKNOWN {
            self.flow.condition = self.graph.both(self.flow.condition, test);
        }
    }
}
