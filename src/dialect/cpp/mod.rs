//! Facts from C++ tokens.
//!
//! A `Reader` holds one preprocessed file. `callables`, `tables`, `calls` and `constants` record the code
//! itself, and `registry` applies the rules. `handles` follows modules and libraries through the
//! file, and hands each call on one to `pybind`, `torch` or `cpython`. `values` has what those share,
//! and `members` and `returned` read a bound function. `triggers` and `implied` tell the expander and the
//! search where names may stand.

mod arguments;
mod callables;
mod calls;
mod capsules;
mod constants;
mod cpython;
mod escapes;
mod handles;
mod helpers;
mod implied;
mod indirect;
mod launch;
mod members;
mod mentions;
mod names;
mod natives;
mod parameters;
mod pybind;
mod read;
mod reader;
mod registry;
mod returned;
mod tables;
mod torch;
mod triggers;
mod values;

pub use callables::processor;
pub use implied::{implied_names, implying_words};
pub use launch::{LaunchCall, launch_at};
pub use parameters::{as_python_sees, stars_of};
pub use read::{Input, fingerprints, read, read_if};
pub use triggers::{
    ENTRY_WORDS, binds_in_chain, has_sign_of_handles, identifier_callees, is_trigger,
    may_bring_handles, may_join_names, may_show_handles, may_stand_alone, mentions_library,
    quotes_macro, whole_string_at,
};
