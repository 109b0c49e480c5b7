//! PyTorch's operator schemas, and its table of native functions.

mod schema;
mod table;

pub use schema::{DIALECT, operator};
pub use table::read_table;
/// The class whose methods some operators are, and the type that a schema has for it.
pub const TENSOR: &str = "Tensor";
