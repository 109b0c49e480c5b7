//! Laying out what matters of a walk as a tree.

use super::Graph;
use super::backends::Lane;
use super::leaves::Reason;
use super::node::{CallNode, CallSite, Via};
use super::walk::{Direction, TraceOptions, Walked, cut_at};
use rustc_hash::FxHashMap;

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
    /// How a limit has cut it.
    pub cut: Option<String>,
}

/// For each node, whether it is one of `goals` or leads to one.
fn leading_to(walked: &Walked, mut goals: Vec<usize>) -> Vec<bool> {
    let sources = walked.sources();
    let mut leads = vec![false; walked.nodes.len()];
    while let Some(number) = goals.pop() {
        if !std::mem::replace(&mut leads[number], true) {
            goals.extend(&sources[number]);
        }
    }
    leads
}

/// Takes away the gaps at variables whose functions are named nearby: by the function that has the gap, by
/// one that it calls, or by one of its callers. Those are in the tree already.
fn drop_explained_gaps(walked: &mut Walked) {
    let sources = walked.sources();
    let has_pointer =
        |number: usize| walked.edges_of(number).iter().any(|(_, call)| call.via == Via::Pointer);
    let naming_code = Vec::from_iter((0..walked.nodes.len()).map(has_pointer));
    let is_explained = |from: usize| {
        let callees = walked.edges_of(from).iter().map(|(to, _)| to);
        [&from].into_iter().chain(callees).chain(&sources[from]).any(|number| naming_code[*number])
    };
    let explained: Vec<bool> = (0..walked.edges.len()).map(is_explained).collect();
    for (edges, _) in walked.edges.iter_mut().zip(explained).filter(|(_, it)| *it) {
        edges.retain(|(to, _)| !matches!(walked.nodes[*to], CallNode::Leaf(leaf) if leaf.reason == Some(Reason::Handed)));
    }
}

impl<'a> Graph<'_, 'a> {
    pub fn trace(&self, starts: Vec<CallNode<'a>>, options: &TraceOptions) -> Trace<'a> {
        let _span = tracing::info_span!("trace").entered();
        let mut walked = Walked::default();
        for start in starts {
            walked.number(start, Lane::Any);
        }
        let roots = walked.nodes.len();
        let tree = Trace { cut: self.walk(&mut walked, options), steps: Vec::new() };
        drop_explained_gaps(&mut walked);
        if options.direction == Direction::Down && options.depth.is_none() {
            self.add_lost_kernels(&mut walked, roots);
        }
        let is_shown = leading_to(&walked, self.goals(&walked, roots, options));
        let mut layout = TraceLayout {
            walked: &walked,
            is_shown,
            depth: options.depth,
            opened: FxHashMap::default(),
            tree,
        };
        for root in 0..roots {
            layout.add(root, 0, None);
        }
        layout.tree
    }

    /// Adds gaps to the starts, if the walk has found no leaf.
    fn add_lost_kernels(&self, walked: &mut Walked<'a>, roots: usize) {
        if walked.nodes.iter().any(|it| it.is_kernel() || matches!(it, CallNode::Leaf(_))) {
            return;
        }
        for root in 0..roots {
            let below = walked.edges_of(root).iter();
            let gaps: Vec<_> = below
                .filter_map(|(to, call_site)| {
                    self.lost_kernel(&walked.nodes[root], &walked.nodes[*to], call_site)
                })
                .collect();
            for gap in gaps {
                let number = walked.number(gap.to, Lane::Any);
                walked.edges[root].push((number, gap.call_site));
            }
        }
    }

    /// The nodes to which the paths lead that are shown.
    fn goals(&self, walked: &Walked<'a>, roots: usize, options: &TraceOptions) -> Vec<usize> {
        let nodes = &walked.nodes;
        let numbers = 0..nodes.len();
        match options.direction {
            _ if options.all => numbers.collect(),
            Direction::Up if nodes.iter().any(|node| matches!(node, CallNode::Use(..))) => {
                numbers.filter(|number| nodes[*number].code().is_none()).collect()
            }
            // Where Python is not reached, the callers are all that there is to show.
            Direction::Up => numbers.collect(),
            Direction::Down => {
                let targets = walked.edges.iter().flatten().map(|(to, _)| *to);
                let leaves: Vec<usize> = targets
                    .filter(|to| nodes[*to].is_kernel() || matches!(nodes[*to], CallNode::Leaf(_)))
                    .collect();
                let is_gap = |number: &usize| matches!(nodes[*number], CallNode::Leaf(leaf) if leaf.reason.is_some());
                if leaves.iter().all(is_gap) {
                    [leaves, self.crossed(walked, roots)].concat()
                } else {
                    leaves
                }
            }
        }
    }

    /// The first native code on each way. Where nothing runs on a GPU, that is what there is to show.
    fn crossed(&self, walked: &Walked<'a>, roots: usize) -> Vec<usize> {
        let nodes = &walked.nodes;
        let mut crossed: Vec<usize> = (0..roots).collect();
        for (from, node) in nodes.iter().enumerate() {
            let Some(language) = self.evaluated_as(node) else { continue };
            let targets = walked.edges_of(from).iter().map(|(to, _)| *to);
            crossed.extend(targets.filter(|to| self.evaluated_as(&nodes[*to]) != Some(language)));
        }
        let keys = crossed.iter().filter(|number| matches!(nodes[**number], CallNode::Key(_)));
        let bound: Vec<usize> =
            keys.flat_map(|key| walked.edges_of(*key)).map(|(to, _)| *to).collect();
        crossed.into_iter().skip(roots).chain(bound).collect()
    }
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
            self.tree.cut.get_or_insert_with(|| cut_at(depth));
            return;
        }
        self.opened.insert(number, depth);
        for (child, call_site) in children {
            self.add(*child, depth + 1, Some((step, call_site.clone())));
        }
    }
}
