//! PyTorch's operator schemas, and its table of native functions.

mod schema;
mod table;

pub use schema::{DIALECT, operator};
pub use table::read_table;
