//! The kinds and roles that results report.

use bincode::{Decode, Encode};
use serde::{Deserialize, Serialize};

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
    Attribute,
    Enum,
    Interface,
    Dialect,
    Pass,
    Record,
    /// In a trace, a call into a GPU library.
    #[value(skip)]
    Library,
    /// In a trace, a call that cannot be followed.
    #[value(skip)]
    Gap,
    /// For `locate`, a statement that makes an error's text.
    #[value(skip)]
    Message,
    /// For `affected`, a test.
    #[value(skip)]
    Test,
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

impl Kind {
    /// Whether a key of this kind holds a value, and is not called.
    pub fn is_data(self) -> bool {
        matches!(self, Kind::Field | Kind::Constant)
    }
}
