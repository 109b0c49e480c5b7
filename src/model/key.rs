//! Keys, and what makes two of them one.

use super::Kind;
use bincode::{Decode, Encode};

/// A file's number in the workspace's tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub struct FileId(pub u32);

/// The mechanism that keeps a key. Equal text in two tables names two things.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub enum Table {
    /// Strings that are registered at load time. Number 0 is shared by all dialects; a fork that
    /// keeps some kind to itself has another.
    Registry(u8),
    /// Operators in namespaces, with schemas, overloads and a kernel for each backend.
    Dispatcher,
    /// The attributes of Python extension modules.
    Extension,
    /// What only Cython code can reach in a module, such as a `cdef` function.
    Cython,
    /// The symbols of shared libraries.
    Library,
    /// The native methods of Java's classes.
    Jvm,
    /// Strings that C++ keeps in named constants, and that no registry has.
    Constant,
    /// Kernels and device functions.
    Device,
    /// MLIR's operations, types, attributes and passes, and the TableGen records behind them.
    Mlir,
}

impl Table {
    pub const SHARED: Table = Table::Registry(0);

    pub fn is_registry(self) -> bool {
        matches!(self, Table::Registry(_))
    }

    /// Whether its keys are given by facts, and are not the names of functions or records.
    pub fn holds_facts(self) -> bool {
        matches!(self, Table::Registry(_) | Table::Dispatcher) || self.has_modules()
    }

    /// Whether each of its keys is in one module.
    pub fn has_modules(self) -> bool {
        matches!(self, Table::Extension | Table::Cython)
    }

    /// What stands between a name and its owner.
    pub fn separator(self) -> &'static str {
        if self == Table::Dispatcher { "::" } else { "." }
    }
}

/// What holds a key: a table or, where there are many of its sort, one module of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub struct Container {
    pub table: Table,
    /// The file that declares the module, as `PYBIND11_MODULE(_C, m)` does. Two packages may each
    /// have a `_C`. Without a file, any module of the name may be meant.
    pub module: Option<FileId>,
}

impl From<Table> for Container {
    fn from(table: Table) -> Container {
        Container { table, module: None }
    }
}

impl Container {
    fn may_be(self, other: Container) -> bool {
        let modules = self.module.zip(other.module);
        self.table == other.table && modules.is_none_or(|(it, other)| it == other)
    }
}

/// A name that crosses a language border.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub struct Key {
    /// As its framework spells it at run time: `ir.Span`, `aten::add`, `_C.Tensor.size`.
    pub name: String,
    pub kind: Kind,
    pub container: Container,
    /// For the reader only. Forks, and a project's own rules, share tables under several dialects.
    pub dialect: String,
}

impl Key {
    /// Stands for a module or namespace whose name only the build knows.
    pub const OPEN: &str = "*";
    /// The dialect of every key in [`Table::Mlir`].
    pub const MLIR: &str = "mlir";

    pub fn new(
        name: impl Into<String>,
        kind: Kind,
        container: impl Into<Container>,
        dialect: &str,
    ) -> Key {
        Key { name: name.into(), kind, container: container.into(), dialect: dialect.to_owned() }
    }

    /// What follows the last `.` or `::` in a name.
    pub fn last_name(name: &str) -> &str {
        &name[name.bytes().rposition(|byte| matches!(byte, b'.' | b':')).map_or(0, |at| at + 1)..]
    }

    pub fn table(&self) -> Table {
        self.container.table
    }

    /// Whether it is an operator of PyTorch's dispatcher, with schemas, overloads and kernels.
    pub fn is_operator(&self) -> bool {
        self.table() == Table::Dispatcher
    }

    /// Whether it is a method of whatever module its file is compiled into.
    pub fn is_of_loaded_module(&self) -> bool {
        self.table().is_registry() && self.container.module.is_some()
    }

    /// The module, class or namespace in a name: `kiln.Oven` in `kiln.Oven.heat`.
    pub fn owner_name(name: &str) -> &str {
        name[..name.len() - Key::last_name(name).len()].trim_end_matches(['.', ':'])
    }

    /// Whether a key of the other's name would be this one. A registry keeps each kind apart, so
    /// `nn.relu` may be both a function and an operator.
    pub fn is_beside(&self, other: &Key) -> bool {
        let keeps_kinds_apart =
            matches!(self.table(), Table::Registry(_) | Table::Device | Table::Mlir);
        self.container.may_be(other.container) && (self.kind == other.kind || !keeps_kinds_apart)
    }

    /// Whether both name one thing.
    pub fn same(&self, other: &Key) -> bool {
        self.name == other.name && self.is_beside(other)
    }
}
