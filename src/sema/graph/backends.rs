//! The kernels of an operator that run for one dispatch key, and the order in which they all stand.

use super::Graph;
use super::node::{CallSite, Edge};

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

impl Graph<'_, '_> {
    /// Puts a GPU's kernels first, so that what several backends share stands under those. What only wraps
    /// another kernel comes late, and what a test registers last.
    pub(super) fn order_backends(&self, edges: &mut [Edge]) {
        edges.sort_by_cached_key(|Edge { call_site, .. }| {
            let is_wrapping =
                call_site.label.as_ref().is_some_and(|keys| self.catalog.rules().is_wrapping(keys));
            let is_of_gpu =
                ["CUDA", "HIP", "GPU", "MPS", "XPU"].iter().position(|it| is_for(call_site, it));
            (self.catalog.is_test(call_site.file), is_wrapping, is_of_gpu.is_none(), is_of_gpu)
        });
    }
}
