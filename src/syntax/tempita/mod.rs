//! Tempita, the templates that Cython ships with.
//!
//! ```text
//! {{for name in ["Int", "Float"]}}
//! cdef class {{name}}Table: ...
//! {{endfor}}
//! ```
//!
//! `expand` fills a template in. Its expressions are Python, of which `interpret` computes the
//! little that makes lists of names. Nothing is run, and what cannot be computed is `Unknown`.

mod datum;
mod expand;
mod interpret;

pub use expand::{UNKNOWN, expand};
