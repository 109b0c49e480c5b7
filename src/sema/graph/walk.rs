//! Walking the graph from some nodes, within the limits.

use super::Graph;
use super::backends::{Lane, may_serve};
use super::node::{CallNode, CallSite, Identity};
use crate::dialect::torch;
use crate::model::{Linkage, Processor, Signature};
use crate::sema::Located;
use crate::sema::cpp::is_getter;
use crate::source::{Family, Language, limits};
use rustc_hash::FxHashMap;
use serde::Deserialize;

/// Python functions whose searches take as long as reading every file does.
const MANY_FUNCTIONS: usize = 40;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    #[default]
    Down,
    Up,
}

/// What a trace shows.
#[derive(Clone, Default)]
pub struct TraceOptions {
    pub direction: Direction,
    /// Also the paths that reach no leaf, or no use in Python.
    pub all: bool,
    pub depth: Option<u32>,
    /// Only what runs for this dispatch key.
    pub backend: Option<String>,
    /// The text has only the leaves.
    pub lists_leaves: bool,
}

/// The part of the graph that was walked. Nodes have numbers in the order in which they were met.
#[derive(Default)]
pub(super) struct Walked<'a> {
    pub nodes: Vec<CallNode<'a>>,
    /// A function that is met aside too is two nodes, since less is followed there.
    numbers: FxHashMap<(Identity<'a>, bool), usize>,
    lanes: Vec<Lane>,
    /// For each node that was followed, which are the first ones.
    pub edges: Vec<Vec<(usize, CallSite)>>,
}

impl<'a> Walked<'a> {
    pub fn number(&mut self, node: CallNode<'a>, lane: Lane) -> usize {
        let number =
            *self.numbers.entry((node.identity(), lane.is_aside())).or_insert(self.nodes.len());
        if number == self.nodes.len() {
            self.nodes.push(node);
            self.lanes.push(lane);
        }
        number
    }

    pub fn edges_of(&self, number: usize) -> &[(usize, CallSite)] {
        self.edges.get(number).map_or(&[], Vec::as_slice)
    }

    /// For each node, those that have an edge to it.
    pub fn sources(&self) -> Vec<Vec<usize>> {
        let mut sources = vec![Vec::new(); self.nodes.len()];
        for (from, edges) in self.edges.iter().enumerate() {
            edges.iter().for_each(|(to, _)| sources[*to].push(from));
        }
        sources
    }
}

/// How many nodes have been followed.
#[derive(Default)]
struct Spent {
    native: usize,
    /// Those that take searches of their own.
    searching: usize,
    python: usize,
}

pub(super) fn cut_at(depth: u32) -> String {
    format!("the trace is cut at depth {depth}, as was asked")
}

impl<'a> Graph<'_, 'a> {
    /// The language of a function that is evaluated, which is Python or Cython.
    pub(super) fn evaluated_as(&self, node: &CallNode) -> Option<Language> {
        Some(self.catalog.language(node.code()?.file))
            .filter(|language| language.is_in(Family::Python))
    }

    /// Whether a function is one of those that all of PyTorch's operators stand on.
    fn is_of_core(&self, code: Located) -> bool {
        if !self.exports.has_operator_tables() {
            return false;
        }
        code.callable.name() == torch::OVERRIDE_HOOK
            || (code.callable.path.parts().any(torch::is_core)
                && !self.catalog.facts(code.file).has_launches())
    }

    fn is_followed(&self, node: &CallNode, depth: u32, options: &TraceOptions) -> bool {
        match node {
            CallNode::Leaf(_) => false,
            // Its checks and containers would fill the trace.
            CallNode::Code(code) | CallNode::Run(code, _)
                if depth > 0 && options.direction == Direction::Down && self.is_of_core(*code) =>
            {
                false
            }
            _ if options.all => true,
            // A test is an entry point, and so are the helpers beside it.
            CallNode::Use(site, _) => !self.catalog.is_test(site.file),
            CallNode::Code(code) if options.direction == Direction::Down => self.may_launch(*code),
            _ => true,
        }
    }

    /// Counts a node, and says whether it is within the limits.
    fn spend(&self, spent: &mut Spent, node: &CallNode, direction: Direction) -> bool {
        let is_python = self.evaluated_as(node).is_some() || matches!(node, CallNode::Use(..));
        spent.python += usize::from(is_python);
        if is_python {
            return spent.python <= limits::TRACE_PYTHON_FUNCTIONS;
        }
        // Once every file has been read, nothing takes a search.
        if spent.python <= MANY_FUNCTIONS
            && (matches!(node, CallNode::Key(_)) || direction == Direction::Up)
        {
            spent.searching += 1;
            return spent.searching <= limits::TRACE_SEARCHES;
        }
        spent.native += 1;
        spent.native <= limits::TRACE_FUNCTIONS
    }

    /// Follows nodes level by level, so that a limit cuts off only the furthest. Says so if one does.
    pub(super) fn walk(&self, walked: &mut Walked<'a>, options: &TraceOptions) -> Option<String> {
        // Which paths reach a kernel shows only at their ends, however little of them is shown.
        let deepest = match options.depth {
            Some(0) => 0,
            Some(depth) if options.all => depth,
            _ => u32::MAX,
        };
        let backend = options.backend.as_deref();
        let has_lanes = options.direction == Direction::Down
            && backend.is_none()
            && !options.all
            && self.exports.has_operator_tables();
        let mut spent = Spent::default();
        let mut cut = None;
        for depth in 0..deepest {
            let level = walked.nodes[walked.edges.len()..].to_vec();
            let mut is_followed = Vec::new();
            for node in &level {
                let is_wanted = self.is_followed(node, depth, options);
                let is_within = is_wanted && self.spend(&mut spent, node, options.direction);
                if is_wanted && !is_within {
                    cut.get_or_insert(depth);
                }
                is_followed.push(is_within);
            }
            if spent.python > MANY_FUNCTIONS {
                self.catalog.expect_everything();
            }
            let followed = level.iter().zip(&is_followed).filter(|(_, it)| **it);
            self.expect_edges(
                &followed.map(|(node, _)| node.clone()).collect::<Vec<_>>(),
                options.direction,
            );
            for (node, is_followed) in level.iter().zip(is_followed) {
                let lane = walked.lanes[walked.edges.len()];
                let mut edges = match options.direction {
                    _ if !is_followed => Vec::new(),
                    Direction::Down => self.edges_down(node, backend.or(lane.backend())),
                    Direction::Up => self.edges_up(node),
                };
                if options.direction == Direction::Up {
                    edges.retain(|edge| {
                        backend.is_none_or(|backend| may_serve(&edge.call_site, backend))
                    });
                    edges.sort_by_key(|edge| self.catalog.is_test(edge.to.file()));
                }
                let edges = if has_lanes {
                    self.in_lanes(node, lane, edges)
                } else {
                    edges.into_iter().map(|edge| (edge, lane)).collect()
                };
                let numbered = edges
                    .into_iter()
                    .map(|(edge, lane)| (walked.number(edge.to, lane), edge.call_site))
                    .collect();
                walked.edges.push(numbered);
            }
            if walked.edges.len() == walked.nodes.len() {
                break;
            }
        }
        if let Some(depth) = cut {
            return Some(format!(
                "the trace is cut at depth {depth}, where it fans out too far; start it from a function further on"
            ));
        }
        let is_cut = options.all
            && walked.nodes[walked.edges.len()..]
                .iter()
                .any(|node| self.is_followed(node, deepest, options));
        is_cut.then(|| cut_at(deepest))
    }

    /// Whether a function may be on the way to a kernel. Device code is not, and nor is an accessor
    /// in a header, through which a trace would spread into all of a framework's core.
    fn may_launch(&self, Located { file, callable }: Located) -> bool {
        let is_accessor = callable.linkage == Linkage::Member
            && is_getter(callable)
            && self.cpp.is_header(file)
            && !self.catalog.facts(file).has_launches();
        // `PyObject* wrap(Tensor x)` only hands a result to Python.
        let Signature { text, returns, .. } = &callable.signature;
        let is_converter = returns.of(text).contains("PyObject")
            && text.matches("PyObject").count() == 1
            && !callable.signature.parameters().is_empty()
            && !text.contains("self");
        matches!(callable.processor, Processor::Host | Processor::HostAndDevice)
            && !is_accessor
            && !is_converter
    }

    fn expect_edges(&self, nodes: &[CallNode<'a>], direction: Direction) {
        if direction == Direction::Up {
            return self.expect_callers(nodes);
        }
        let keys = nodes.iter().filter_map(|node| match node {
            CallNode::Key(site) if site.key.is_operator() => Some(&site.key),
            _ => None,
        });
        self.catalog
            .expect(&keys.flat_map(|key| self.exports.needles_for(key.into())).collect::<Vec<_>>());
        self.expect_calls(nodes.iter().filter_map(|node| match node {
            CallNode::Code(code) if self.catalog.language(code.file) == Language::Cpp => {
                Some((code.file, *code))
            }
            _ => None,
        }));
    }
}
