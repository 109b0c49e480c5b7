//! The words that all parts share.
//!
//! A dialect reads a file into [`Facts`]. Each [`Fact`] has a name and a symbolic [`Owner`]; the
//! linker resolves the owner, which gives a [`Key`] and turns the fact into a [`Site`]. [`Rules`]
//! tell the dialects what to look for, and a [`Needle`] asks the index for the files that have a fact.

mod fact;
mod failure;
mod key;
mod native;
mod needle;
pub mod python;
mod rule;
pub mod tablegen;

pub use fact::{Binding, Expansion, Fact, Facts, Handle, Owner, Presence, Root, Slot};
pub use failure::{Code, Failure};
pub use key::{FileId, Key, Kind, Role, Site, Space};
pub use native::{Constant, Function, Launch, Link, Linkage, Processor, Qualified};
pub use needle::{Needle, Term, name_hash};
pub use rule::{Effect, Fork, ModuleRule, NameForm, Rule, RuleSet, Rules, Strings};
