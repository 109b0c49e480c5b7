//! Rust: its functions and calls (`code`), the C symbols among them (`symbols`), the keys that
//! rules find (`registry`), and what PyO3 shows to Python (`pyo3`).

mod code;
mod pyo3;
mod read;
mod registry;
mod symbols;

pub use read::{may_name, read};
