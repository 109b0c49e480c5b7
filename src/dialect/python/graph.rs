//! Building a file's nodes. Equal expressions get one node.

use crate::model::python::{ListId, Module, Node, NodeId, TextId, TextLiteral};
use crate::model::{Interner, NameId};
use crate::source::limits;
use rustc_hash::{FxHashMap, FxHashSet};

pub struct ModuleBuilder {
    pub module: Module,
    pub names: Interner,
    /// The file's kernels and device functions.
    pub device_code: FxHashSet<NodeId>,
    by_node: FxHashMap<Node, NodeId>,
}

impl ModuleBuilder {
    /// `bytes` is the size of the file, from which the tables' sizes are estimated.
    pub fn new(bytes: usize) -> ModuleBuilder {
        let mut graph = ModuleBuilder {
            module: Module::default(),
            names: Interner::default(),
            device_code: FxHashSet::default(),
            by_node: FxHashMap::with_capacity_and_hasher(bytes / 64, Default::default()),
        };
        graph.module.nodes.reserve(bytes / 32);
        graph.module.uses.reserve(bytes / 48);
        for fixed in NodeId::FIXED {
            graph.node(fixed);
        }
        graph
    }

    pub fn name(&mut self, name: &str) -> NameId {
        self.names.intern(name)
    }

    pub fn text_of(&self, name: NameId) -> &str {
        &self.names.names[name]
    }

    pub fn get(&self, id: NodeId) -> Node {
        self.module.node(id)
    }

    pub fn node(&mut self, node: Node) -> NodeId {
        let nodes = &mut self.module.nodes;
        *self.by_node.entry(node).or_insert_with(|| {
            nodes.push(node);
            NodeId(nodes.len() as u32 - 1)
        })
    }

    /// A node that holds a new number, and so equals no other.
    pub fn fresh(&mut self, node: Node) -> NodeId {
        self.module.nodes.push(node);
        NodeId(self.module.nodes.len() as u32 - 1)
    }

    pub fn text(&mut self, text: TextLiteral) -> NodeId {
        self.module.texts.push(text);
        self.fresh(Node::Text(TextId(self.module.texts.len() as u32 - 1)))
    }

    pub fn list(&mut self, make: fn(ListId) -> Node, items: &[NodeId]) -> NodeId {
        if items.len() > limits::LIST_ITEMS {
            return self.node(Node::LongList);
        }
        self.module.lists.extend(items);
        self.module.list_ends.push(self.module.lists.len() as u32);
        self.fresh(make(ListId(self.module.list_ends.len() as u32 - 1)))
    }

    /// One of several values. Wherever control flow meets, it is recorded by this.
    pub fn either(&mut self, mut alternatives: Vec<NodeId>) -> NodeId {
        alternatives.retain(|node| *node != NodeId::NOTHING);
        alternatives.sort_unstable();
        alternatives.dedup();
        match alternatives[..] {
            [] => NodeId::NOTHING,
            [only] => only,
            _ => self.list(Node::Either, &alternatives),
        }
    }

    /// A variable whose values are known only later.
    pub fn cell(&mut self) -> NodeId {
        self.module.cells.push(NodeId::NOTHING);
        self.fresh(Node::Cell(self.module.cells.len() as u32 - 1))
    }

    pub fn fill(&mut self, cell: NodeId, mut values: Vec<NodeId>) {
        values.retain(|value| *value != cell);
        let value = self.either(values);
        if let Node::Cell(number) = self.get(cell) {
            self.module.cells[number as usize] = value;
        }
    }

    /// A test is [`NodeId::UNKNOWN`] if no call could decide it.
    pub fn when(&mut self, test: NodeId, value: NodeId) -> NodeId {
        if test == NodeId::UNKNOWN || test == NodeId::TRUE || value == NodeId::NOTHING {
            return value;
        }
        self.node(Node::When { test, value })
    }

    pub fn not(&mut self, test: NodeId) -> NodeId {
        match self.get(test) {
            Node::Unknown => test,
            Node::Not(inner) => inner,
            _ => self.node(Node::Not(test)),
        }
    }

    pub fn both(&mut self, first: NodeId, second: NodeId) -> NodeId {
        if first == second || second == NodeId::TRUE {
            first
        } else if first == NodeId::TRUE {
            second
        } else {
            self.node(Node::Both(first, second))
        }
    }

    /// Whether a node is plainly nothing native, and has no attribute that could be.
    pub fn is_plain(&self, id: NodeId) -> bool {
        matches!(
            self.get(id),
            Node::Plain | Node::True | Node::False | Node::Standard(_) | Node::Text(_)
        )
    }

    /// Whether a node is a string or a list that the file puts together.
    pub fn is_literal(&self, id: NodeId) -> bool {
        matches!(self.get(id), Node::Text(_) | Node::Concat(_) | Node::Sequence(_) | Node::Bag(_))
    }

    /// Whether a name with this value is worth a use: it is an attribute or a global, or may be
    /// another name for a native function.
    pub fn may_be_native(&self, id: NodeId) -> bool {
        match self.get(id) {
            Node::Attribute(..) | Node::Global(_) | Node::Renamed(_) | Node::Compiled { .. } => {
                true
            }
            Node::Call(_) | Node::Item(..) | Node::Subscript(..) | Node::Element(_) => true,
            _ => self.module.stand_in(id).is_some() || self.is_device_code(id),
        }
    }

    pub fn is_device_code(&self, id: NodeId) -> bool {
        self.device_code.contains(&id)
    }

    /// The values that a node chooses among, or the node itself.
    pub fn alternatives(&self, id: NodeId) -> Vec<NodeId> {
        let mut found = Vec::new();
        let mut seen = vec![id];
        for next in 0..limits::ALTERNATIVES {
            let Some(&node) = seen.get(next) else { break };
            if matches!(self.get(node), Node::Either(_) | Node::When { .. } | Node::Cell(_)) {
                self.module.each_ingredient(node, |inner| {
                    if !seen.contains(&inner) {
                        seen.push(inner);
                    }
                });
            } else {
                found.push(node);
            }
        }
        found
    }
}
