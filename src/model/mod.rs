//! The words that all parts share.
//!
//! A dialect reads a file into [`Facts`]. Each [`Fact`] has a name and a symbolic [`Owner`]; the
//! semantic layer resolves the owner, which gives a [`Key`] in a [`Container`] and turns the fact into a
//! [`Site`]. [`Callable`]s, with their [`Signature`]s and [`Call`]s, are what keys are bound to.
//! [`Rules`] say what to look for, and a [`Needle`] asks the index for the files that have a fact.

mod appearance;
mod build;
mod call;
mod callable;
mod calling;
mod fact;
mod facts;
mod failure;
mod gap;
mod handle;
pub mod helpers;
mod kernel_rule;
mod key;
mod names;
mod needle;
mod nesting;
pub mod python;
mod python_node;
mod qualified;
mod returned;
mod rule;
mod rules;
mod signature;
mod site;
pub mod tablegen;
mod usings;
mod vocabulary;

pub use appearance::{Appearance, MemberForm};
pub use build::{BuildCommand, BuildTarget, SourceFilter, SourcePattern, makes_module};
pub use call::{Argument, Call, CallForm, CallId, Calls, Operand, Placement};
pub use callable::{Callable, CallableId, Form, Linkage, Processor, Writing};
pub use calling::{Calling, Misfit, Object, Passed};
pub use fact::{
    Binding, Definition, Detail, Expansion, Fact, Implementation, InDefine, KeyUse, Owner, Place,
    Presence, Spelling,
};
pub use facts::{CVariable, Constant, DeclaredModule, Directives, Facts, Field, Label, SETATTR};
pub use failure::{Failure, FailureCode};
pub use gap::{GapCause, NameGap, OpenName};
pub use handle::{Handle, HandleRoot, Link, Slot};
pub use kernel_rule::{KernelRule, Tuning};
pub use key::{Container, FileId, Key, Table};
pub use names::{Interner, NameId, Names};
pub use needle::{Needle, Tag, Term, name_hash};
pub use nesting::Nesting;
pub use qualified::{Affinity, Qualified};
pub use returned::{Access, Returned, Start};
pub use rule::{Backend, Binds, Effect, Flag, ModuleRule, NameForm, Rule, Strings};
pub use rules::{Conventions, GeneratedApi, Libraries, RuleSet, Rules};
pub use signature::{Parameter, Passing, Signature};
pub use site::{Certainty, Home, Origin, Site};
pub use usings::{Lookup, Using, UsingEffect, with_first_replaced};
pub use vocabulary::{Kind, Role};
