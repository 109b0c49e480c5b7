//! Cython, rewritten as the Python that means the same to a reader.
//!
//! ```text
//! cpdef Box pack(int count, Box other not None):     def pack(count: int, other: Box) -> Box:
//!     cdef Box box = <Box>find(&count)                   box: Box = __cast__(Box, find(count))
//! ```
//!
//! `lines` cuts a file into statements, and `statements` rewrites each, with the help of
//! `declarators` and `expressions`. What Python cannot say, such as that a function is `cdef`, goes
//! into the [`Lowered`] file beside its text.

mod declarators;
mod expressions;
mod lines;
mod lowered;
mod statements;

pub use expressions::CAST;
pub use lines::{Line, each_line};
pub use lowered::{CythonName, External, Lowered, NameKind, Visibility};
pub use statements::lower;
