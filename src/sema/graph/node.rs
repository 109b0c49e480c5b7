//! Nodes and edges.

use super::leaves::Reason;
use crate::model::{FileId, Origin, Processor, Site, Table};
use crate::sema::Located;
use crate::sema::python::{PyDef, Run};
use crate::source::Span;
use serde::Serialize;

#[derive(Clone)]
pub enum CallNode<'a> {
    /// A function or a lambda, in any language.
    Code(Located<'a>),
    /// A registration. For an operator it stands for all its definitions and kernels, or for those
    /// of the site's overload.
    Key(Box<Site>),
    /// A Python function of whose call something is known: the class that has inherited it, or the
    /// variables of the function that has made it.
    Run(Located<'a>, Run),
    /// A use in Python, on the way up. In a method, it may hold only for one derived class.
    Use(Box<Site>, Option<PyDef>),
    Leaf(Leaf<'a>),
}

/// A call at which the way down ends, though work may be done behind it.
#[derive(Clone, Copy)]
pub struct Leaf<'a> {
    pub file: FileId,
    pub span: Span,
    /// The callee, as far as it has a name.
    pub name: &'a str,
    /// Why it cannot be followed. A call into a library has none.
    pub reason: Option<Reason>,
}

/// What makes two nodes one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Identity<'a> {
    Code(Located<'a>),
    Run(Run),
    Leaf(FileId, Span),
    UseOn(FileId, Span, PyDef),
    Site { file: FileId, span: Span, key: String, overload: Option<String> },
}

impl<'a> CallNode<'a> {
    pub(super) fn identity(&self) -> Identity<'a> {
        match self {
            CallNode::Code(code) => Identity::Code(*code),
            CallNode::Run(_, run) => Identity::Run(*run),
            CallNode::Leaf(leaf) => Identity::Leaf(leaf.file, leaf.span),
            CallNode::Use(site, Some(class)) => Identity::UseOn(site.file, site.span, *class),
            CallNode::Key(site) | CallNode::Use(site, None) => Identity::Site {
                file: site.file,
                span: site.span,
                key: site.key.name.clone(),
                overload: site.overload.clone(),
            },
        }
    }

    pub fn file(&self) -> FileId {
        match self {
            CallNode::Code(code) | CallNode::Run(code, _) => code.file,
            CallNode::Key(site) | CallNode::Use(site, _) => site.file,
            CallNode::Leaf(leaf) => leaf.file,
        }
    }

    pub fn code(&self) -> Option<Located<'a>> {
        match self {
            CallNode::Code(code) | CallNode::Run(code, _) => Some(*code),
            _ => None,
        }
    }

    pub fn is_kernel(&self) -> bool {
        matches!(self, CallNode::Code(code) if code.callable.processor == Processor::Kernel)
    }
}

/// How two nodes are joined, from the least telling to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Via {
    /// The function is named, and so may be called: put in a variable or a table, or passed on.
    Pointer,
    Call,
    Launch,
    Binding,
    Dispatch,
}

/// The text that joins two nodes.
#[derive(Clone)]
pub struct CallSite {
    pub via: Via,
    pub file: FileId,
    pub span: Span,
    /// The fact, if the text is a registration's.
    pub origin: Option<Origin>,
    /// A dispatch key or an `#if` condition.
    pub label: Option<String>,
    /// The label is one or more dispatch keys.
    pub has_backend: bool,
    /// It is only likely.
    pub is_guess: bool,
}

impl CallSite {
    pub fn new(via: Via, file: FileId, span: Span) -> CallSite {
        CallSite { via, file, span, origin: None, label: None, has_backend: false, is_guess: false }
    }

    /// The call site between a use of a key and the node that it leads to.
    pub fn to_key(site: &Site, to: &CallNode) -> CallSite {
        match site.key.table() {
            Table::Library => CallSite::at(Via::Binding, site),
            Table::Device => {
                CallSite { is_guess: to.file() != site.file, ..CallSite::at(Via::Pointer, site) }
            }
            _ => CallSite::at(Via::Call, site),
        }
    }

    pub fn at(via: Via, site: &Site) -> CallSite {
        CallSite {
            origin: site.origin.clone(),
            is_guess: site.is_guess(),
            ..CallSite::new(via, site.file, site.span)
        }
    }
}

#[derive(Clone)]
pub(super) struct Edge<'a> {
    pub to: CallNode<'a>,
    pub call_site: CallSite,
}

impl<'a> Edge<'a> {
    pub fn to_leaf(leaf: Leaf<'a>) -> Edge<'a> {
        Edge { to: CallNode::Leaf(leaf), call_site: CallSite::new(Via::Call, leaf.file, leaf.span) }
    }
}

/// Keeps one edge to each node: the most certain and telling, in the place of the first. The
/// backends that share a function are named together.
pub(super) fn distinct<'a>(edges: Vec<Edge<'a>>) -> Vec<Edge<'a>> {
    let mut kept = Vec::<Edge>::new();
    let mut positions = rustc_hash::FxHashMap::default();
    let mut leaves = rustc_hash::FxHashSet::default();
    for edge in edges {
        // One leaf stands for all calls of one name.
        if let CallNode::Leaf(leaf) = edge.to
            && !leaves.insert(leaf.name)
        {
            continue;
        }
        let position = *positions.entry(edge.to.identity()).or_insert(kept.len());
        let Some(Edge { call_site: known, .. }) = kept.get_mut(position) else {
            kept.push(edge);
            continue;
        };
        let merit = |call_site: &CallSite| (!call_site.is_guess, call_site.via);
        if merit(&edge.call_site) > merit(known) {
            *known = edge.call_site;
        } else if known.via == Via::Dispatch {
            if let (Some(keys), Some(other)) = (&mut known.label, &edge.call_site.label)
                && !other.split(", ").all(|key| keys.split(", ").any(|it| it == key))
            {
                keys.extend([", ", other]);
            }
        } else if known.label != edge.call_site.label {
            // It is reached under more than one condition.
            known.label = None;
        }
    }
    kept
}
