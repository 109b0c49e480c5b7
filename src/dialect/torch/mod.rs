//! PyTorch's operator schemas, its table of native functions, and the names that follow from those.
//! What they mean across files is in `sema/torch`.

mod names;
mod schema;
mod table;

pub use names::*;
pub use schema::{SCHEMA_KEYWORD, operator, signature};
pub use table::read_table;
