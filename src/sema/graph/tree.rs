//! Walking the graph, and laying out what matters of it as a tree.

use super::Graph;
use super::node::{CallNode, CallSite, Identity};
use crate::model::{Linkage, Processor};
use crate::sema::Located;
use crate::sema::cpp::is_getter;
use crate::source::{Family, Language, limits};
use rustc_hash::FxHashMap;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    #[default]
    Down,
    Up,
}

/// What a trace shows.
#[derive(Clone, Copy, Default)]
pub struct TraceOptions {
    pub direction: Direction,
    /// Also the paths that reach no kernel, or no use in Python.
    pub all: bool,
    pub depth: Option<u32>,
}

/// One line of a tree.
pub struct TraceLine<'a> {
    pub node: CallNode<'a>,
    pub depth: u32,
    /// The number of the step above it, and what joins the two.
    pub parent: Option<(usize, CallSite)>,
    /// Its children stand under an earlier step.
    pub is_repeated: bool,
}

/// Parents come first.
#[derive(Default)]
pub struct Trace<'a> {
    pub steps: Vec<TraceLine<'a>>,
    /// How limits have cut it.
    pub cuts: Vec<String>,
}

/// The part of the graph that was walked. Nodes have numbers in the order in which they were met.
#[derive(Default)]
struct Walked<'a> {
    nodes: Vec<CallNode<'a>>,
    numbers: FxHashMap<Identity<'a>, usize>,
    /// For each node that was followed, which are the first ones.
    edges: Vec<Vec<(usize, CallSite)>>,
}

impl<'a> Walked<'a> {
    fn number(&mut self, node: CallNode<'a>) -> usize {
        let number = *self.numbers.entry(node.identity()).or_insert(self.nodes.len());
        if number == self.nodes.len() {
            self.nodes.push(node);
        }
        number
    }

    fn edges_of(&self, number: usize) -> &[(usize, CallSite)] {
        self.edges.get(number).map_or(&[], Vec::as_slice)
    }

    /// For each node, whether it is one of `goals` or leads to one.
    fn leading_to(&self, mut goals: Vec<usize>) -> Vec<bool> {
        let mut sources = vec![Vec::new(); self.nodes.len()];
        for (from, edges) in self.edges.iter().enumerate() {
            edges.iter().for_each(|(to, _)| sources[*to].push(from));
        }
        let mut leads = vec![false; self.nodes.len()];
        while let Some(number) = goals.pop() {
            if !std::mem::replace(&mut leads[number], true) {
                goals.extend(&sources[number]);
            }
        }
        leads
    }
}

impl<'a> Graph<'_, 'a> {
    pub fn trace(&self, starts: Vec<CallNode<'a>>, scope: TraceOptions) -> Trace<'a> {
        let _span = tracing::info_span!("trace").entered();
        let mut walked = Walked::default();
        let mut tree = Trace::default();
        for start in starts {
            walked.number(start);
        }
        let roots = walked.nodes.len();
        tree.cuts.extend(self.walk(&mut walked, scope));
        let is_shown = self.choose_shown(&walked, roots, scope);
        let mut layout = TraceLayout {
            walked: &walked,
            is_shown,
            depth: scope.depth,
            opened: FxHashMap::default(),
            tree,
        };
        for root in 0..roots {
            layout.add(root, 0, None);
        }
        layout.tree
    }

    /// The language of a function that is evaluated, which is Python or Cython.
    fn evaluated_as(&self, node: &CallNode) -> Option<Language> {
        let CallNode::Code(code) = node else { return None };
        Some(self.catalog.language(code.file)).filter(|language| language.is_in(Family::Python))
    }

    /// Follows nodes level by level, so that a limit cuts off only the furthest. Says so if one does.
    fn walk(&self, walked: &mut Walked<'a>, scope: TraceOptions) -> Option<String> {
        // Which paths reach a kernel shows only at their ends, however little of them is shown.
        let deepest = match scope.depth {
            Some(0) => 0,
            Some(depth) if scope.all => depth,
            _ => u32::MAX,
        };
        let mut cost = 0;
        for depth in 0..deepest {
            let level = walked.nodes[walked.edges.len()..].to_vec();
            let is_followed = |node: &CallNode| match node {
                CallNode::Code(code) if scope.direction == Direction::Down && !scope.all => {
                    self.may_launch(*code)
                }
                CallNode::Use(_) => false,
                _ => true,
            };
            let mut followed = Vec::new();
            for node in level.iter().filter(|node| is_followed(node)) {
                // These take searches of their own.
                let is_dear = self.evaluated_as(node).is_some()
                    || matches!(node, CallNode::Key(_))
                    || scope.direction == Direction::Up;
                cost += if is_dear { limits::TRACE_FUNCTIONS / limits::TRACE_SEARCHES } else { 1 };
                if cost <= limits::TRACE_FUNCTIONS {
                    followed.push(node.clone());
                }
            }
            self.expect_edges(&followed, scope.direction);
            let mut left = followed.len();
            for node in &level {
                let edges = match scope.direction {
                    _ if !is_followed(node) => Vec::new(),
                    _ if left == 0 => {
                        return Some(format!(
                            "the trace is cut at depth {depth}, where it fans out too far; start it from a function further on"
                        ));
                    }
                    Direction::Down => self.edges_down(node),
                    Direction::Up => self.edges_up(node),
                };
                left -= usize::from(is_followed(node));
                let edges = edges
                    .into_iter()
                    .map(|edge| (walked.number(edge.to), edge.call_site))
                    .collect();
                walked.edges.push(edges);
            }
            if walked.edges.len() == walked.nodes.len() {
                return None;
            }
        }
        let is_cut = scope.all
            && walked.nodes[walked.edges.len()..]
                .iter()
                .any(|node| !matches!(node, CallNode::Use(_)));
        is_cut.then(|| cut_at(deepest))
    }

    /// Whether a function may be on the way to a kernel. Device code is not, and nor is an accessor
    /// in a header, through which a trace would spread into all of a framework's core.
    fn may_launch(&self, Located { file, callable }: Located) -> bool {
        let is_accessor = callable.linkage == Linkage::Member
            && is_getter(callable)
            && self.cpp.is_header(file)
            && !self.catalog.facts(file).has_launches();
        matches!(callable.processor, Processor::Host | Processor::HostAndDevice) && !is_accessor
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

    /// For each node, whether it is shown.
    fn choose_shown(&self, walked: &Walked<'a>, roots: usize, scope: TraceOptions) -> Vec<bool> {
        let nodes = &walked.nodes;
        let numbers = 0..walked.nodes.len();
        let goals: Vec<usize> = match scope.direction {
            _ if scope.all => numbers.collect(),
            Direction::Up if nodes.iter().any(|node| matches!(node, CallNode::Use(_))) => {
                let is_end = |node: &CallNode| !matches!(node, CallNode::Code(_));
                numbers.filter(|number| is_end(&nodes[*number])).collect()
            }
            // Where Python is not reached, the callers are all that there is to show.
            Direction::Up => numbers.collect(),
            Direction::Down => {
                // Where Python crosses the border is of interest even with no kernel behind it.
                let mut crossed: Vec<usize> = (0..roots).collect();
                for from in numbers.clone() {
                    let Some(language) = self.evaluated_as(&nodes[from]) else { continue };
                    let targets = walked.edges_of(from).iter().map(|(to, _)| *to);
                    crossed.extend(
                        targets.filter(|to| self.evaluated_as(&nodes[*to]) != Some(language)),
                    );
                }
                let keys =
                    crossed.iter().filter(|number| matches!(nodes[**number], CallNode::Key(_)));
                let bound: Vec<usize> =
                    keys.flat_map(|key| walked.edges_of(*key)).map(|(to, _)| *to).collect();
                let kernels = numbers.filter(|number| nodes[*number].is_kernel());
                kernels.chain(crossed.into_iter().skip(roots)).chain(bound).collect()
            }
        };
        walked.leading_to(goals)
    }
}

fn cut_at(depth: u32) -> String {
    format!("the trace is cut at depth {depth}, as was asked")
}

struct TraceLayout<'w, 'a> {
    walked: &'w Walked<'a>,
    is_shown: Vec<bool>,
    depth: Option<u32>,
    /// The depth at which each node's children were laid out.
    opened: FxHashMap<usize, u32>,
    tree: Trace<'a>,
}

impl TraceLayout<'_, '_> {
    fn add(&mut self, number: usize, depth: u32, parent: Option<(usize, CallSite)>) {
        let walked = self.walked;
        let mut children: Vec<&(usize, CallSite)> = walked.edges_of(number).iter().collect();
        children.retain(|(to, _)| self.is_shown[*to]);
        // Under a limit, a node that comes again further up has more room for its children.
        let was_opened = |at: &u32| self.depth.is_none() || *at <= depth;
        let is_repeated = self.opened.get(&number).is_some_and(was_opened);
        let step = self.tree.steps.len();
        self.tree.steps.push(TraceLine {
            node: walked.nodes[number].clone(),
            depth,
            parent,
            is_repeated,
        });
        if is_repeated || children.is_empty() {
            return;
        }
        if self.depth == Some(depth) {
            if !self.tree.cuts.contains(&cut_at(depth)) {
                self.tree.cuts.push(cut_at(depth));
            }
            return;
        }
        self.opened.insert(number, depth);
        for (child, call_site) in children {
            self.add(*child, depth + 1, Some((step, call_site.clone())));
        }
    }
}
