//! How the linker and the evaluator see files.
//!
//! A [`Catalog`] gives them facts and nothing else, and gives the same files for a needle however
//! it finds them. So their answers cannot depend on whether there is a snapshot.

mod access;
mod memo;

pub use access::Catalog;
pub use memo::Memo;
