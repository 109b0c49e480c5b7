//! Build files, for the names of modules and the lists of their sources. None is ever run.
//!
//! A `setup.py` is Python like any other, so its targets are the evaluator's to find.

pub mod cmake;
pub mod declarative;
pub mod maturin;
