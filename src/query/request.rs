//! What a front asks.

use super::input::Input;
use crate::index::Interrupter;
use crate::model::{Failure, FailureCode, Kind};
use crate::sema::graph::TraceOptions;
use crate::source::{ColumnUnit, Language};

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
    Locate,
    Affected,
    Stubs,
}

/// A file's text, as an editor has it.
#[derive(Clone)]
pub struct Buffer {
    pub path: String,
    pub text: String,
    /// What the editor takes it for. It counts where the file's name tells no language.
    pub language: Option<Language>,
}

#[derive(Clone, Default)]
pub struct Request {
    pub op: Op,
    pub file: Option<String>,
    pub line: Option<u32>,
    /// Without it, the first name on the line that has an answer.
    pub column: Option<u32>,
    /// If `column` has no answer, the names after it are tried. A search for `api.Area` points at
    /// `api`.
    pub looks_ahead: bool,
    pub unit: ColumnUnit,
    pub key: Option<String>,
    pub kind: Option<Kind>,
    /// For `rename`: the key's last name from now on.
    pub new_name: Option<String>,
    pub pattern: Option<String>,
    /// Case matters even in a `pattern` that has no capital letter.
    pub is_case_sensitive: bool,
    pub paths: Vec<String>,
    /// For `stubs`: the modules that are wanted, or none for all.
    pub modules: Vec<String>,
    /// The unsaved contents of `file`.
    pub text: Option<String>,
    /// Unsaved files. `file` may be among them.
    pub buffers: Vec<Buffer>,
    pub roots: Vec<String>,
    /// The file or directory around which the workspace is looked for, if there is no `file`. Without
    /// it, that is the working directory.
    pub start: Option<String>,
    /// A file that was asked about before. If its project has the installed package that `file` is in among its roots,
    /// that stays the workspace.
    pub came_from: Option<String>,
    /// `check` also reports keys that nothing uses.
    pub unused: bool,
    /// A file with the saved response of an earlier `check`, whose findings are left out.
    pub baseline: Option<String>,
    /// What a tool has printed, or a diff.
    pub input: Input,
    pub trace: TraceOptions,
    /// `implementation` gives all parts of an operator, and not only its kernels.
    pub all_parts: bool,
    /// The cursor stands between characters, so it also touches the name before it.
    pub is_between: bool,
    /// Each result names the function that it stands in.
    pub names_enclosing: bool,
    /// If nothing is found, the nearest keys are looked for. That reads every file.
    pub suggests: bool,
    /// Nobody waits for the answer, so the work is given up at this signal.
    pub interrupter: Option<Interrupter>,
}

impl Request {
    /// Whether keys of this kind are asked for. All are, unless the request names a kind.
    pub(super) fn wants(&self, kind: Kind) -> bool {
        self.kind.is_none_or(|wanted| wanted == kind)
    }
}

pub fn bad_request(message: impl Into<String>) -> Failure {
    Failure::new(FailureCode::BadRequest, message)
}
