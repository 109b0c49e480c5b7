//! A Python file, reduced to where its values come from.
//!
//! Each distinct expression that may lead to native code is one [`Node`]. Scopes are already
//! resolved, and where control flow meets there is a [`Node::Either`]. Nothing is merged or
//! dropped here: what the alternatives amount to is for the evaluator to say.

pub use super::python_node::{ListId, Node, NodeId, Operator, Test, TextId};
use super::{CallId, CallableId, Calls, NameId, Names, Presence, Tuning};
use crate::source::Span;
use bincode::{Decode, Encode};

/// A string literal, or the part of one between placeholders.
#[derive(Clone, Copy, Debug, Encode, Decode)]
pub struct TextLiteral {
    pub value: NameId,
    /// Inside the quotes.
    pub span: Span,
    /// The file has its head as it is, not through escapes, so a search can find it.
    pub is_spelled: bool,
    /// It is all of a literal, and no part of a template or of several literals in a row.
    pub is_whole: bool,
}

/// A name in the text whose value is `node`.
#[derive(Clone, Copy, Debug, Encode, Decode)]
pub struct Use {
    pub node: NodeId,
    /// What it is searched for by: the name that its node ends in, or else the one in the text.
    pub name: NameId,
    pub span: Span,
    pub presence: Presence,
    /// An entry of a stub, or the name of a stand-in.
    pub declares: bool,
    /// It is a variable, and no attribute or entry of an import.
    pub is_bare: bool,
    pub is_called: bool,
    /// The last name before the dot: `oven` in `self.oven.heat` and in `oven().heat`.
    pub receiver: Option<NameId>,
}

impl Use {
    /// Whether it is an entry of an import: it is no variable, and nothing stands before it.
    pub fn is_import(&self) -> bool {
        !self.is_bare && !self.is_called && self.receiver.is_none()
    }
}

/// The circumstances of a call.
#[derive(Clone, Copy, Debug, Encode, Decode)]
pub struct Context {
    /// The test that must hold for it to be made.
    pub condition: NodeId,
    /// A failure is caught, or was ruled out by a probe.
    pub is_guarded: bool,
    /// It is made once, when the module is imported.
    pub is_unconditional: bool,
    /// It is in a branch, or after one that may leave its function.
    pub is_in_branch: bool,
    /// It is a statement of its own, so nothing looks at its result.
    pub is_discarded: bool,
    /// The callee's last name stands right before its parenthesis, so a search finds the call.
    pub is_spelled: bool,
    /// A rule says that it runs a function or an object among its arguments.
    pub is_launcher: bool,
}

/// `function.argtypes = value` or `function.restype = value`, as ctypes has them.
#[derive(Clone, Copy, Debug, Encode, Decode)]
pub struct CtypesSetting {
    pub function: NodeId,
    pub part: CtypesPart,
    pub value: NodeId,
    /// The attribute's name.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub enum CtypesPart {
    /// With their number, if they are written as a list.
    Arguments(Option<u32>),
    Result,
}

/// A name that is bound to an attribute which has the same name: `area = api.area`. The names that
/// follow have the attribute's node, but are the file's own.
#[derive(Clone, Copy, Debug, Encode, Decode)]
pub struct Alias {
    pub node: NodeId,
    /// The function whose variable it is.
    pub function: Option<CallableId>,
    /// Where the name is bound.
    pub span: Span,
}

/// What Python adds to a callable.
#[derive(Debug, Encode, Decode)]
pub enum Body {
    Function(Function),
    Class(Box<Class>),
}

#[derive(Debug, Encode, Decode)]
pub struct Function {
    pub parameters: Box<[ParameterValues]>,
    /// All that it may return, and a value of its stated type.
    pub returns: NodeId,
    pub receiver: Receiver,
    /// Its body does nothing: it is `...`, `pass`, a docstring, or raises `NotImplementedError`.
    pub is_empty: bool,
    /// The calls in its body, and in the definitions in that, have the numbers in this range.
    pub calls: std::ops::Range<u32>,
    /// The calls that apply its decorators have the numbers in this range.
    pub decorators: std::ops::Range<u32>,
    /// It has a `yield`, and `returns` is a collection of what that gives.
    pub is_generator: bool,
    pub doc: Span,
}

#[derive(Clone, Copy, Debug, Encode, Decode)]
pub struct ParameterValues {
    pub default: NodeId,
    /// What it holds when no call says: a value of its stated type, or `self`.
    pub stated: NodeId,
}

/// What a function takes as its first argument when it is an attribute of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub enum Receiver {
    /// It is no method, or a static one.
    None,
    Instance,
    /// An instance, and reading the attribute calls the function.
    Property,
    Class,
    /// It is static, and a library hands it an object that the class's other such methods get too.
    Context,
}

#[derive(Debug, Default, Encode, Decode)]
pub struct Class {
    pub bases: Vec<NodeId>,
    /// What its body binds, sorted by name.
    pub members: Vec<(NameId, NodeId)>,
    /// Each `self.name = value` in its methods, sorted by name.
    pub stores: Vec<(NameId, NodeId)>,
    /// Names that are only annotated, each with a value of its type, sorted by name.
    pub fields: Vec<(NameId, NodeId)>,
    /// The calls of its decorators, which may register it.
    pub decorators: Vec<CallId>,
    pub doc: Span,
}

#[derive(Debug, Default, Encode, Decode)]
pub struct Module {
    pub nodes: Vec<Node>,
    /// All lists end to end, and where each ends.
    pub lists: Vec<NodeId>,
    pub list_ends: Vec<u32>,
    pub cells: Vec<NodeId>,
    pub texts: Vec<TextLiteral>,
    /// In the order of the text.
    pub uses: Vec<Use>,
    /// The names in `import` statements that may be an extension module's, each with its value.
    pub imports: Vec<(Span, NodeId)>,
    pub calls: Calls<NodeId>,
    /// One for each call.
    pub contexts: Vec<Context>,
    /// One for each of the file's callables.
    pub bodies: Vec<Body>,
    /// The definitions that are decorated, or are an argument of a call.
    pub handed_on: Vec<CallableId>,
    /// The names that classes give a value in a way that a search can find: `name = …`,
    /// `name: Type` or `self.name = …`.
    pub attributes: Vec<NameId>,
    /// Sorted by name.
    pub globals: Vec<(NameId, NodeId)>,
    /// The globals that are only annotated, each with a value of its type, sorted by name.
    pub annotated: Vec<(NameId, NodeId)>,
    /// The modules of `from … import *`, and those whose names it takes in other ways, in order.
    pub stars: Vec<NodeId>,
    /// It takes the names that start with `_` from those too.
    pub shows_private_names: bool,
    /// `__all__`, where it is a plain list.
    pub all: Option<Vec<NameId>>,
    /// The strings in `__all__`, inside their quotes.
    pub listed: Vec<Span>,
    /// Attributes that the file assigns to objects other than `self`.
    pub assigned: Vec<NodeId>,
    /// Each attribute that a statement assigns to such an object, with its value.
    pub stores: Vec<(NodeId, NodeId)>,
    pub settings: Vec<CtypesSetting>,
    /// The words by which the decorators of its device code are found.
    pub kernel_signs: Vec<NameId>,
    /// One for each kernel whose launches are checked.
    pub tunings: Vec<(CallableId, Tuning)>,
    pub aliases: Vec<Alias>,
    /// Code that is meant to fail, as in `with pytest.raises(TypeError):`.
    pub failing: Vec<Span>,
    /// Code may give the module names that its text does not show, as through `globals()`.
    pub is_open: bool,
    /// In Cython, the files of `include "…"` and those of `cdef extern from "…"`.
    pub includes: Vec<String>,
    pub headers: Vec<String>,
}

/// What a name is bound to, in bindings that are sorted by name.
pub fn find_sorted<'b>(
    bindings: &'b [(NameId, NodeId)],
    names: &'b Names,
    name: &'b str,
) -> impl Iterator<Item = NodeId> + 'b {
    let first = bindings.partition_point(|(id, _)| &names[*id] < name);
    bindings[first..].iter().take_while(move |(id, _)| &names[*id] == name).map(|(_, node)| *node)
}

impl Module {
    pub fn node(&self, id: NodeId) -> Node {
        self.nodes[id.0 as usize]
    }

    pub fn list(&self, id: ListId) -> &[NodeId] {
        let number = id.0 as usize;
        let start = if number == 0 { 0 } else { self.list_ends[number - 1] };
        &self.lists[start as usize..self.list_ends[number] as usize]
    }

    pub fn text(&self, id: TextId) -> TextLiteral {
        self.texts[id.0 as usize]
    }

    /// The uses at a place. A name that either of two imports may have bound has one for each.
    pub fn uses_at(&self, span: Span) -> &[Use] {
        let first = self.uses.partition_point(|it| it.span < span);
        &self.uses[first..first + self.uses[first..].partition_point(|it| it.span == span)]
    }

    pub fn context(&self, id: CallId) -> Context {
        self.contexts[id.0 as usize]
    }

    pub fn function(&self, id: CallableId) -> Option<&Function> {
        if let Body::Function(function) = &self.bodies[id.0 as usize] {
            Some(function)
        } else {
            None
        }
    }

    pub fn class(&self, id: CallableId) -> Option<&Class> {
        if let Body::Class(class) = &self.bodies[id.0 as usize] { Some(class) } else { None }
    }

    /// A node without what `isinstance` has shown of it.
    pub fn unnarrowed(&self, mut id: NodeId) -> NodeId {
        while let Node::Narrowed { value, .. } | Node::Excluded { value, .. } = self.node(id) {
            id = value;
        }
        id
    }

    /// The name that a node ends in. For an import under an alias it is the original one.
    pub fn last_name(&self, id: NodeId) -> Option<NameId> {
        match self.node(id) {
            Node::Attribute(_, name) | Node::Global(name) => Some(name),
            _ => None,
        }
    }

    /// The class whose instance or whose self a method takes first.
    pub fn class_of(&self, method: CallableId) -> Option<CallableId> {
        let function = self.function(method).filter(|it| it.receiver != Receiver::None)?;
        let stated = function.parameters.first()?.stated;
        let class = if let Node::Instance(class) = self.node(stated) { class } else { stated };
        if let Node::Defined(class) = self.node(class) { Some(class) } else { None }
    }

    /// The function, if the node is a **stand-in**: a decorated function with an empty body, which
    /// the decorator may replace with a native one.
    pub fn stand_in(&self, id: NodeId) -> Option<CallableId> {
        let Node::Decorated { original, .. } = self.node(id) else { return None };
        let Node::Defined(function) = self.node(original) else { return None };
        self.function(function)?.is_empty.then_some(function)
    }

    /// The calls of a decorated definition's decorators, from the outermost.
    pub fn decorators(&self, id: NodeId) -> impl Iterator<Item = CallId> {
        let call_of = |decorated: NodeId| {
            let Node::Decorated { result, .. } = self.node(decorated) else { return None };
            if let Node::Call(call) = self.node(result) { Some(call) } else { None }
        };
        let inner = move |call: &CallId| call_of(self.calls.arguments(*call)[0].value);
        std::iter::successors(call_of(id), inner)
    }

    /// Gives `visit` the nodes that a value is put together from or chosen among, without a call:
    /// `a` and `b` for `a + b`, `(a, b)`, `a or b` and `a[0].name + b`.
    pub fn each_ingredient(&self, id: NodeId, mut visit: impl FnMut(NodeId)) {
        match self.node(id) {
            Node::Concat(list)
            | Node::Sequence(list)
            | Node::Bag(list)
            | Node::Dict(list)
            | Node::Either(list) => self.list(list).iter().copied().for_each(visit),
            Node::Cell(cell) => visit(self.cells[cell as usize]),
            Node::When { value: inner, .. }
            | Node::Attribute(inner, _)
            | Node::Subscript(inner, _)
            | Node::Item(inner, _)
            | Node::Element(inner)
            | Node::Renamed(inner)
            | Node::Slice(inner)
            | Node::Trimmed(inner)
            | Node::Narrowed { value: inner, .. }
            | Node::Excluded { value: inner, .. }
            | Node::Compiled { value: inner, .. }
            | Node::Decorated { original: inner, .. } => visit(inner),
            _ => {}
        }
    }

    pub fn spans_mut(&mut self) -> impl Iterator<Item = &mut Span> {
        let docs = self.bodies.iter_mut().map(|body| match body {
            Body::Function(function) => &mut function.doc,
            Body::Class(class) => &mut class.doc,
        });
        let texts = self.texts.iter_mut().map(|text| &mut text.span);
        let uses = self.uses.iter_mut().map(|used| &mut used.span);
        let settings = self.settings.iter_mut().map(|setting| &mut setting.span);
        let aliases = self.aliases.iter_mut().map(|alias| &mut alias.span);
        let others = settings.chain(aliases).chain(&mut self.listed).chain(&mut self.failing);
        let others = others.chain(self.imports.iter_mut().map(|(span, _)| span));
        docs.chain(texts).chain(uses).chain(others).chain(self.calls.spans_mut())
    }

    pub fn shrink_to_fit(&mut self) {
        self.nodes.shrink_to_fit();
        self.lists.shrink_to_fit();
        self.list_ends.shrink_to_fit();
        self.texts.shrink_to_fit();
        self.uses.shrink_to_fit();
        self.calls.shrink_to_fit();
        self.contexts.shrink_to_fit();
        self.bodies.shrink_to_fit();
    }

    /// Whether `from module import *` takes `name`.
    pub fn offers(&self, names: &Names, name: &str) -> bool {
        match &self.all {
            Some(all) => all.iter().any(|id| &names[*id] == name),
            None => !name.starts_with('_'),
        }
    }
}
