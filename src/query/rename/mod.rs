//! `rename`: the edits that give a key another last name. Nothing is written.
//!
//! It is safe by construction: each occurrence of the old name, in any file that Git tracks or would
//! track, is edited, is proven to be something else, or is listed.
//!
//! | file | job |
//! |---|---|
//! | `plan` | puts the others together |
//! | `respelling` | says which words change |
//! | `obstacles` | refuses a key that cannot be renamed, or a name that is taken |
//! | `texts` | finds every occurrence of both names |
//! | `edits` | says what becomes of each site of the key |
//! | `variables` | finds the Python files in which a variable has to keep the old name |
//! | `remainder` | decides on the occurrences that are no sites |
//! | `operations` | has what is particular to an operation of MLIR |

mod edits;
mod obstacles;
mod operations;
mod plan;
mod reasons;
mod remainder;
mod respelling;
mod texts;
mod variables;

pub use obstacles::check_name;
pub use plan::rename;
