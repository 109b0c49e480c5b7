//! `rename`: the edits that give a key another last name. Nothing is written.
//!
//! `plan` decides whether the key can be renamed, and collects its sites. `edits` says what becomes
//! of each site.

mod edits;
mod plan;

pub use plan::{check_name, rename};
