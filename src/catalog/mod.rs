//! How the semantic layer sees files.
//!
//! A [`Catalog`] gives it facts and nothing else, and gives the same files for a needle however
//! it finds them. So its answers cannot depend on whether there is a snapshot.

mod access;
mod memo;
mod positions;

pub use access::{Catalog, StatedTargets};
pub use memo::Memo;
pub use positions::Positions;
