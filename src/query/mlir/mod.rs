//! MLIR: joins `.mlir` files, C++ and strings with the TableGen records behind them.
//!
//! `ir` and `records` answer for what has no key: a value in an `.mlir` file, a class in a `.td`
//! file. `subject` finds the key under any other cursor. For a key, `uses` gives the references,
//! `code` the implementation, and `describe` what hover says. `undefined` and `misspelled` are for `check`.
//! `parts` answers for what has no record of its own, from `accessors` and `by_hand`.

mod accessors;
mod by_hand;
mod code;
mod describe;
mod ir;
mod misspelled;
mod parts;
mod records;
mod subject;
mod undefined;
mod uses;

pub use code::code;
pub use describe::with_record;
pub use ir::{in_document, read, read_for};
pub use misspelled::near_misses;
pub use parts::on_part;
pub use records::in_records;
pub use subject::{generated_sites, may_be_on_name, sites_of_generated, written_sites};
pub use undefined::{KnownDialects, record_findings};
pub use uses::uses;
