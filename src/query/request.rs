//! What a front asks.

use crate::link::Scope;
use crate::model::{Code, Failure, Kind};
use crate::source::ColumnUnit;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Op {
    #[default]
    Definition,
    References,
    Implementation,
    Hover,
    Trace,
    List,
    Symbols,
    Check,
    Rename,
}

#[derive(Clone, Default)]
pub struct Request {
    pub op: Op,
    pub file: Option<String>,
    pub line: Option<u32>,
    /// Without it, the first name on the line that has an answer.
    pub column: Option<u32>,
    pub unit: ColumnUnit,
    pub key: Option<String>,
    pub kind: Option<Kind>,
    /// For `rename`: the key's last name from now on.
    pub new_name: Option<String>,
    pub pattern: Option<String>,
    pub paths: Vec<String>,
    /// The unsaved contents of `file`.
    pub text: Option<String>,
    /// Other unsaved files, by path.
    pub buffers: Vec<(String, String)>,
    pub roots: Vec<String>,
    /// Where the workspace is looked for if there is no file; else the working directory.
    pub directory: Option<String>,
    /// `check` also reports keys that nothing uses.
    pub unused: bool,
    pub trace: Scope,
    /// The cursor stands between characters, so it also touches the name before it.
    pub is_between: bool,
    /// The answer is for a person: name enclosing functions, and suggest keys when nothing is
    /// found.
    pub explains: bool,
}

impl Request {
    /// Whether keys of this kind are asked for. All are, unless the request names a kind.
    pub(super) fn wants(&self, kind: Kind) -> bool {
        self.kind.is_none_or(|wanted| wanted == kind)
    }
}

pub fn bad_request(message: impl Into<String>) -> Failure {
    Failure::new(Code::BadRequest, message)
}
