//! Keys, and the sites where they stand.

use super::{Fact, Presence};
use crate::source::Span;
use bincode::{Decode, Encode};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// A file's number in the workspace's tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub struct FileId(pub u32);

/// What a key names.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Encode,
    Decode,
    Serialize,
    Deserialize,
    clap::ValueEnum,
)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum Kind {
    Function,
    Type,
    Method,
    Field,
    Constant,
    Operator,
    Config,
    Module,
    Kernel,
    DeviceFunction,
    SharedMemory,
    Api,
    Builtin,
    Operation,
    Result,
    BlockArgument,
    Block,
    Symbol,
    Alias,
}

impl std::fmt::Display for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// What a site does with its key. Results are ranked in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Definition,
    Declaration,
    Implementation,
    Reference,
}

impl std::fmt::Display for Role {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// The mechanism that a key lives in. Equal text in two spaces names two things.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub enum Space {
    /// A table of strings that is filled at load time.
    Registry,
    /// The attributes of a Python extension module.
    Extension,
    /// The symbols of a shared library.
    Library,
    /// Device code.
    Gpu,
    Mlir,
}

/// A name that crosses a language border, spelled as its framework spells it at run time.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub text: String,
    pub kind: Kind,
    pub space: Space,
    pub dialect: String,
}

impl Key {
    /// Stands for a module or namespace whose name only the build knows.
    pub const OPEN: &str = "*";

    pub fn new(text: impl Into<String>, kind: Kind, space: Space, dialect: &str) -> Key {
        Key { text: text.into(), kind, space, dialect: dialect.to_owned() }
    }

    /// What follows the last `.` or `::` in a key's text.
    pub fn last_name(text: &str) -> &str {
        text.rsplit(['.', ':']).next().unwrap_or(text)
    }

    /// Whether both name one thing.
    ///
    /// Forks of TVM, and a project's own rules, share registries under several dialect names, so the
    /// dialect only separates operators: one tree may hold both NNVM's `take` and Relay's.
    pub fn same(&self, other: &Key) -> bool {
        let two_tables = self.kind == Kind::Operator
            && self.dialect != other.dialect
            && (self.dialect == "mxnet" || other.dialect == "mxnet");
        let same_kind = self.kind == other.kind || self.space != Space::Registry;
        self.text == other.text && self.space == other.space && same_kind && !two_tables
    }
}

/// A place where a key is defined, declared, used or implemented.
#[derive(Clone, Debug)]
pub struct Site {
    pub key: Key,
    pub role: Role,
    pub file: FileId,
    pub span: Span,
    /// Matched by its bare name, with no evidence for the receiver.
    pub by_name: bool,
    pub presence: Presence,
    /// The one overload of an operator that the site means; empty for the default one.
    pub overload: Option<String>,
    /// The fact behind the site, and the file whose reading gave it. That file differs from `file`
    /// for an entry of an included list.
    pub origin: Option<(FileId, Arc<Fact>)>,
}

impl Site {
    pub fn new(key: Key, role: Role, file: FileId, span: Span) -> Site {
        Site {
            key,
            role,
            file,
            span,
            by_name: false,
            presence: Presence::Required,
            overload: None,
            origin: None,
        }
    }

    pub fn fact(&self) -> Option<&Fact> {
        self.origin.as_ref().map(|(_, fact)| &**fact)
    }
}
