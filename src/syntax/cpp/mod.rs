//! C, C++, CUDA and HIP, read without a build.
//!
//! [`preprocess`] lexes a file and expands the macros that matter to the caller, which gives a
//! [`Unit`]. It asks [`Headers`] for what other files define. An [`Outline`] then finds the
//! namespaces, classes and function heads in the unit's tokens, and [`Locals`] the blocks in those.

mod around;
mod directive;
mod expand;
mod known;
pub mod layout;
mod lexer;
mod locals;
mod macros;
mod names;
mod outline;
mod scan;
mod signature;
mod substitute;
mod types;
mod unit;
mod usings;
mod written;

pub use around::CursorToken;
pub use directive::{Define, definitions};
pub use expand::{Appetite, Preprocessing, open_after, preprocess, unexpanded};
pub use lexer::{is_access, is_keyword, lex};
pub use locals::{Lambda, Locals};
pub use macros::{
    HeaderMacro, Headers, Marks, NoHeaders, is_findable_paste, marks_in, marks_of, reach,
    spellings, words,
};
pub use names::declarations;
pub use outline::{Head, Outline, Scope, ScopeKind};
pub use scan::{Scanned, line_at, render, scan_from_first_define, scan_includes};
pub use types::Types;
pub use unit::Unit;
pub use usings::usings;
pub use written::{Paste, Template};
