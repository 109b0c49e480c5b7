//! The expressions of a Python file that may lead to native code.

use super::{CallId, CallableId, NameId};
use bincode::{Decode, Encode};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub struct NodeId(pub u32);

impl NodeId {
    pub const UNKNOWN: NodeId = NodeId(0);
    pub const PLAIN: NodeId = NodeId(1);
    pub const NONE: NodeId = NodeId(2);
    pub const NOTHING: NodeId = NodeId(3);
    pub const TRUE: NodeId = NodeId(4);
    pub const FALSE: NodeId = NodeId(5);
    pub const NUMBER: NodeId = NodeId(6);
    /// The nodes that have those numbers in every file.
    pub const FIXED: [Node; 7] = [
        Node::Unknown,
        Node::Plain,
        Node::None,
        Node::Nothing,
        Node::True,
        Node::False,
        Node::Number,
    ];

    pub fn is_fixed(self) -> bool {
        (self.0 as usize) < NodeId::FIXED.len()
    }
}

/// The number of a list of nodes in its file's `lists`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub struct ListId(pub u32);

/// The number of a string literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub struct TextId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Node {
    Unknown,
    /// A list or a dictionary with more items than the limit.
    LongList,
    /// Plainly nothing native: a number, or what the standard library returns.
    Plain,
    /// An index that is written as a number.
    Number,
    None,
    /// No value at all, as of a variable that is not bound yet.
    Nothing,
    True,
    False,
    Text(TextId),
    /// Strings end to end: `a + b`, `f"{a}b"`, `"%s" % a`.
    Concat(ListId),
    /// A tuple, list or set.
    Sequence(ListId),
    /// A collection that has these items among others, in no known order: a comprehension, or a
    /// value of the type `list[T]`.
    Bag(ListId),
    /// Keys and values in turn.
    Dict(ListId),
    /// One of several values.
    Either(ListId),
    /// A variable that loops or other functions rebind, by its number in its file's `cells`.
    Cell(u32),
    /// A value that counts only if the test holds.
    When {
        test: NodeId,
        value: NodeId,
    },
    /// A test on a parameter, which a call's arguments may decide.
    Test(Test, NodeId),
    Not(NodeId),
    Both(NodeId, NodeId),
    /// The module `path`, after `level` leading dots.
    Import {
        level: u8,
        path: NameId,
    },
    /// A builtin, or something from the standard library, by its dotted name.
    Standard(NameId),
    /// The module that a stub describes.
    Described,
    /// A name of this module, looked up when the module has run.
    Global(NameId),
    /// `__name__`.
    ModuleName,
    Attribute(NodeId, NameId),
    Subscript(NodeId, NodeId),
    /// Item number `.1` of what is unpacked, or of a constant index.
    Item(NodeId, u32),
    /// Any item that a loop over the value gives.
    Element(NodeId),
    /// `a * b`, or `-a` with [`NodeId::NOTHING`] on its right. Where `a + b` may join strings or
    /// lists, it is a [`Node::Concat`] of two.
    Operation(Operator, NodeId, NodeId),
    /// A value where `isinstance(value, class)` is known to hold.
    Narrowed {
        value: NodeId,
        class: NodeId,
    },
    /// A value where it is known not to hold.
    Excluded {
        value: NodeId,
        class: NodeId,
    },
    /// `value[a:b]`
    Slice(NodeId),
    /// A string without the underscores that it starts with: `name.lstrip("_")`, or `name[1:]`.
    Trimmed(NodeId),
    /// What `with value as x` binds.
    Entered(NodeId),
    Call(CallId),
    /// A callee that is written as a rule spells it, whatever its value is.
    Spelled {
        path: NameId,
        value: NodeId,
    },
    /// The parameter of this number.
    Parameter(CallableId, u16),
    /// An instance of a class, by annotation.
    Instance(NodeId),
    /// The class of an instance, or one that derives from it: a value of the type `type[Class]`.
    ClassOf(NodeId),
    /// What `super()` gives in this class.
    Super(CallableId),
    /// A value that an assignment gave another name.
    Renamed(NodeId),
    /// A function, lambda or class of this file.
    Defined(CallableId),
    /// What a Cython module or class defines, with the number of its fact.
    Compiled {
        fact: u32,
        value: NodeId,
    },
    /// A definition, and what its decorators make of it.
    Decorated {
        original: NodeId,
        result: NodeId,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    MatrixMultiply,
    Divide,
    And,
    Or,
    Negate,
    Invert,
}

impl Operator {
    /// The `mul` of `__mul__` and `__rmul__`.
    pub fn word(self) -> &'static str {
        match self {
            Operator::Add => "add",
            Operator::Subtract => "sub",
            Operator::Multiply => "mul",
            Operator::MatrixMultiply => "matmul",
            Operator::Divide => "truediv",
            Operator::And => "and",
            Operator::Or => "or",
            Operator::Negate => "neg",
            Operator::Invert => "invert",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Test {
    /// `x`
    IsTrue,
    /// `x is None`
    IsNone,
    /// `isinstance(x, str)`
    IsString,
    /// `callable(x)`
    IsCallable,
    /// `x == "text"`
    Equals(NameId),
    /// `x.startswith("_")`, or `x[0] == "_"`
    IsPrivate,
}
