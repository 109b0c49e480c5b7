//! The kernels of an operator that run for one dispatch key, and the order in which they all stand.

use super::Graph;
use super::leaves::Reason;
use super::node::{CallNode, CallSite, Edge, Leaf};

/// The dispatch keys of an edge. An edge with none holds for all.
fn keys_of(call_site: &CallSite) -> impl Iterator<Item = &str> {
    call_site.label.iter().filter(|_| call_site.has_backend).flat_map(|label| label.split(", "))
}

fn is_for(call_site: &CallSite, backend: &str) -> bool {
    keys_of(call_site).any(|key| key.eq_ignore_ascii_case(backend))
}

/// Whether an edge is taken for a backend that has no kernel of its own.
fn is_for_any(call_site: &CallSite) -> bool {
    !call_site.has_backend
        || keys_of(call_site)
            .any(|key| key.starts_with("Composite") || matches!(key, "default" | "CatchAll"))
}

/// Whether an edge may be taken for a backend. `SparseCUDA` uses the slots of `CUDA`.
pub(super) fn may_serve(call_site: &CallSite, backend: &str) -> bool {
    is_for(call_site, backend)
        || is_for_any(call_site)
        || keys_of(call_site).any(|key| backend.ends_with(key))
}

/// Keeps those kernels of one overload that run for a backend: its own, or else the composite ones.
pub(super) fn keep_running(edges: &mut Vec<Edge>, backend: &str) {
    let has_own = edges.iter().any(|edge| is_for(&edge.call_site, backend));
    edges.retain(|edge| {
        if has_own { is_for(&edge.call_site, backend) } else { is_for_any(&edge.call_site) }
    });
}

/// Which backends a path of a trace is about, when none is asked for.
///
/// Every backend of an operator calls further operators, and each of those has every backend again. Followed
/// whole, any trace is all of PyTorch. So below a CUDA kernel only CUDA goes on, and below any other
/// backend's kernel no operator is opened.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Lane {
    /// No backend has been chosen on the way.
    #[default]
    Any,
    /// In an operator that a composite kernel has called. Only dense tensors on a CPU or in CUDA are followed.
    Dense,
    /// In a function for CUDA. Other backends may share it, and have slots in its stubs.
    Shared,
    /// In an operator that such a function has called.
    Cuda,
    /// In a function for a CPU, or in one that only wraps another kernel.
    Host,
    /// In a function for another GPU, or for sparse, nested or quantised tensors on one.
    OtherDevice,
}

const MAIN_BACKEND: &str = "CUDA";
const DEVICES: [&str; 5] = [MAIN_BACKEND, "HIP", "GPU", "MPS", "XPU"];

fn is_for_dense(call_site: &CallSite) -> bool {
    is_for_any(call_site) || is_for(call_site, "CPU") || is_for(call_site, MAIN_BACKEND)
}

impl Lane {
    pub fn backend(self) -> Option<&'static str> {
        (self == Lane::Cuda).then_some(MAIN_BACKEND)
    }

    pub fn is_aside(self) -> bool {
        matches!(self, Lane::Host | Lane::OtherDevice)
    }

    /// The lane after the edge to a kernel. A composite one is aside if CUDA has its own.
    fn after(self, call_site: &CallSite, is_replaced: bool) -> Lane {
        if !call_site.has_backend || self == Lane::Cuda || self.is_aside() {
            return self;
        }
        if is_for(call_site, MAIN_BACKEND) {
            return Lane::Shared;
        }
        if is_for_any(call_site) && !is_replaced {
            return self;
        }
        let is_on_device = keys_of(call_site).any(|key| DEVICES.iter().any(|it| key.ends_with(it)));
        if is_on_device { Lane::OtherDevice } else { Lane::Host }
    }
}

impl<'a> Graph<'_, 'a> {
    /// The gap for an operator of a table that has code for a GPU, below which nothing was found to run there.
    pub(super) fn lost_kernel(
        &self,
        operator: &CallNode<'a>,
        kernel: &CallNode<'a>,
        call_site: &CallSite,
    ) -> Option<Edge<'a>> {
        let (CallNode::Key(entry), Some(code)) = (operator, kernel.code()) else { return None };
        let is_on_device = DEVICES.iter().any(|it| is_for(call_site, it));
        if !is_on_device || !self.exports.is_listed(entry) || self.exports.is_plumbing(&entry.key) {
            return None;
        }
        let leaf = Leaf {
            file: code.file,
            span: code.callable.span,
            name: code.callable.name(),
            reason: Some(Reason::NoKernel),
        };
        Some(Edge::to_leaf(leaf))
    }

    /// Gives each edge out of a node the lane that it leads into. An operator that is not opened is a gap,
    /// if it may run on a GPU.
    pub(super) fn in_lanes(
        &self,
        from: &CallNode<'a>,
        lane: Lane,
        edges: Vec<Edge<'a>>,
    ) -> Vec<(Edge<'a>, Lane)> {
        let is_listed =
            |node: &CallNode| matches!(node, CallNode::Key(site) if self.exports.is_listed(site));
        let has_own = is_listed(from) && edges.iter().any(|it| is_for(&it.call_site, MAIN_BACKEND));
        let mut kept = Vec::new();
        for edge in edges {
            match lane {
                Lane::Dense if !is_for_dense(&edge.call_site) => {}
                _ if !is_listed(&edge.to) => {
                    let next = lane.after(&edge.call_site, has_own);
                    kept.push((edge, next));
                }
                Lane::Any if self.evaluated_as(from).is_some() => kept.push((edge, Lane::Any)),
                Lane::Any | Lane::Dense => kept.push((edge, Lane::Dense)),
                Lane::Shared | Lane::Cuda => kept.push((edge, Lane::Cuda)),
                Lane::Host => {}
                Lane::OtherDevice => {
                    let CallSite { file, span, .. } = edge.call_site;
                    let facts = self.catalog.facts(file);
                    let call = facts.calls_at(span).next();
                    let name = call.and_then(|it| facts.callee_word(it)).unwrap_or("(operator)");
                    let leaf = Leaf { file, span, name, reason: Some(Reason::OtherBackend) };
                    kept.push((Edge::to_leaf(leaf), lane));
                }
            }
        }
        kept
    }
}

impl Graph<'_, '_> {
    /// Puts a GPU's kernels first, so that what several backends share stands under those. What only wraps
    /// another kernel comes late, and what a test registers last.
    pub(super) fn order_backends(&self, edges: &mut [Edge]) {
        edges.sort_by_cached_key(|Edge { call_site, .. }| {
            let is_wrapping =
                call_site.label.as_ref().is_some_and(|keys| self.catalog.rules().is_wrapping(keys));
            let is_of_gpu = DEVICES.iter().position(|it| is_for(call_site, it));
            (self.catalog.is_test(call_site.file), is_wrapping, is_of_gpu.is_none(), is_of_gpu)
        });
    }
}
