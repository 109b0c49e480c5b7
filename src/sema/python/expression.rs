//! What is evaluated: a node, in one call of its function.

use crate::model::FileId;
use crate::model::python::NodeId;

/// One call of a function, whose arguments its parameters stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FrameId(pub u32);

/// A node, in the call that it is evaluated for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Expression {
    pub file: FileId,
    pub node: NodeId,
    pub frame: Option<FrameId>,
}

impl Expression {
    /// A node outside any particular call.
    pub fn new(file: FileId, node: NodeId) -> Expression {
        Expression { file, node, frame: None }
    }

    /// Another node of the same file and call.
    pub fn with(self, node: NodeId) -> Expression {
        Expression { node, ..self }
    }
}
