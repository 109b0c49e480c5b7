//! A subject that never leaves its file.

use super::hover::Hover;
use crate::model::Kind;
use crate::source::Span;

/// A name under a cursor, with all that any operation may ask about it.
pub struct Local {
    pub name: String,
    pub kind: Kind,
    pub dialect: &'static str,
    /// The name under the cursor.
    pub span: Span,
    pub definitions: Vec<Span>,
    pub references: Vec<Span>,
    pub hover: Hover,
}
