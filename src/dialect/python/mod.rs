//! Facts from Python: one walk that follows scopes as the interpreter would.
//!
//! `statements` binds names, `expressions` turns values into nodes and notes uses, and `calls`
//! applies the rules. A function's body is read after the scope around it, as it would run.

mod calls;
mod definitions;
mod expressions;
mod scopes;
mod standard;
mod statements;

use crate::model::python::{NameId, Node, NodeId, Use};
use crate::model::{Facts, Presence, Rules};
use crate::source::{Language, Span};
use ruff_python_ast::StmtFunctionDef;
use ruff_text_size::Ranged;
use rustc_hash::{FxHashMap, FxHashSet};
use scopes::Scopes;
use std::borrow::Cow;
use std::collections::VecDeque;

struct Reader<'a> {
    path: &'a str,
    text: &'a str,
    rules: &'a Rules,
    facts: Facts,
    names: FxHashMap<Cow<'a, str>, NameId>,
    nodes: FxHashMap<Node, NodeId>,
    scopes: Scopes<'a>,
    bodies: VecDeque<Body<'a>>,
    /// What the definitions being read only describe: a stub's module, or a class in it.
    described: Option<NodeId>,
    /// Inside `if TYPE_CHECKING`.
    is_type_checking: bool,
    is_conditional: bool,
    assigns_computed_names: bool,
    /// Inside a `try`, or an `if` that probes for a name.
    is_guarded: bool,
    /// Counts the look-ups that tolerate a missing name.
    probes: usize,
    probed: FxHashSet<NodeId>,
    /// The keys of dictionaries that were bound to a name.
    dictionaries: FxHashMap<&'a str, &'a ruff_python_ast::ExprDict>,
}

/// A function whose body is yet to be read.
struct Body<'a> {
    function: &'a StmtFunctionDef,
    callable: u32,
    outer: usize,
    parameters: Vec<(&'a str, NodeId)>,
}

pub fn read(path: &str, text: &str, rules: &Rules) -> Result<Facts, String> {
    let parsed = crate::syntax::python::parse(text)?;
    let (facts, names, nodes, bodies, probed, dictionaries) = Default::default();
    let (described, is_type_checking, is_guarded) = (None, false, false);
    let mut reader = Reader {
        path,
        text,
        rules,
        facts,
        names,
        nodes,
        scopes: Scopes::new(),
        bodies,
        described,
        is_type_checking,
        is_conditional: false,
        assigns_computed_names: false,
        is_guarded,
        probes: 0,
        probed,
        dictionaries,
    };
    reader.names.reserve(text.len() / 128);
    reader.nodes.reserve(text.len() / 128);
    reader.facts.python.uses.reserve(text.len() / 32);
    for fixed in [Node::Unknown, Node::Plain, Node::None] {
        reader.node(fixed);
    }
    reader.described = Language::is_stub(path).then(|| reader.node(Node::Described));
    reader.block(&parsed.syntax().body);
    while let Some(body) = reader.bodies.pop_front() {
        reader.body(body);
    }
    reader.facts.python.globals = reader.bindings_of(0);
    let Reader { mut facts, probed, assigns_computed_names, .. } = reader;
    facts.python.maybe_assigned.retain(|name| assigns_computed_names && !name.is_empty());
    facts
        .python
        .uses
        .iter_mut()
        .filter(|used| probed.contains(&used.node))
        .for_each(|used| used.presence = Presence::Tolerated);
    facts.python.uses.shrink_to_fit();
    Ok(facts)
}

fn span(ranged: &impl Ranged) -> Span {
    Span { start: ranged.start().into(), end: ranged.end().into() }
}

impl<'a> Reader<'a> {
    fn name(&mut self, name: impl Into<Cow<'a, str>>) -> NameId {
        let module = &mut self.facts.python;
        *self.names.entry(name.into()).or_insert_with_key(|name| {
            module.name_text.push_str(name);
            module.name_ends.push(module.name_text.len() as u32);
            NameId(module.name_ends.len() as u32 - 1)
        })
    }

    fn node(&mut self, node: Node) -> NodeId {
        let nodes = &mut self.facts.python.nodes;
        *self.nodes.entry(node).or_insert_with(|| {
            nodes.push(node);
            NodeId(nodes.len() as u32 - 1)
        })
    }

    fn get(&self, id: NodeId) -> Node {
        self.facts.python.node(id)
    }

    fn is_plain(&self, id: NodeId) -> bool {
        matches!(self.get(id), Node::Plain | Node::Text(_))
    }

    fn attribute(&mut self, base: NodeId, name: &'a str) -> NodeId {
        if self.is_plain(base) {
            return NodeId::PLAIN;
        }
        let name = self.name(name);
        self.node(Node::Attribute(if base == NodeId::NONE { NodeId::UNKNOWN } else { base }, name))
    }

    /// Notes that the text at `span` means `node`, if that may be something native.
    fn note(&mut self, node: NodeId, span: Span, declares: bool) {
        if matches!(self.get(node), Node::Attribute(..) | Node::Global(_)) && span.width() > 0 {
            let presence = if self.is_guarded { Presence::Tolerated } else { Presence::Required };
            self.facts.python.uses.push(Use { node, span, presence, declares });
        }
    }

    fn bindings_of(&mut self, scope: usize) -> Vec<(NameId, NodeId)> {
        let mut bindings: Vec<(&str, NodeId)> = self.scopes.bindings(scope).collect();
        bindings.sort_unstable_by_key(|(name, _)| *name);
        bindings.into_iter().map(|(name, node)| (self.name(name), node)).collect()
    }

    /// The dialect's fork, if the file lies in that fork's package.
    fn dialect(&self, dialect: &'a str) -> &'a str {
        self.rules.dialect_in(dialect, self.path.rsplit('/').skip(1))
    }
}
