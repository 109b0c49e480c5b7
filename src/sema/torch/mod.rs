//! PyTorch's dispatcher: operators with overloads, kernels for each backend, and the Python and C++
//! names that its generator derives from `native_functions.yaml`.
//!
//! `operators` finds an operator's schemas and kernels, `generated` goes from a generated name to its
//! operator, `parts` has its derivative and its shape function, and `schemas` compares a schema with a kernel or a fake. How single files spell all that
//! is in `dialect/torch`.

mod generated;
mod operators;
mod parts;
mod schemas;

pub use schemas::{
    fake_misfit, is_scripted, malformation, registered_difference, spreads_list, unmarked_output,
};

use super::python::{Candidate, NativePath};
use crate::model::{FileId, Key, Kind, Presence, Table};
use rustc_hash::FxHashSet;
use std::cell::OnceCell;

pub const PACKAGE: &str = "torch";

/// What is read once from the tables of operators.
#[derive(Default)]
pub struct Operators<'a> {
    tables: OnceCell<Vec<FileId>>,
    derivatives: OnceCell<Vec<FileId>>,
    /// The names of the functions that the tables have as kernels.
    kernels: OnceCell<FxHashSet<&'a str>>,
    /// The native classes that Python's `Tensor` derives from.
    tensor_bases: OnceCell<Vec<NativePath>>,
}

pub fn operator_key(name: impl Into<String>) -> Key {
    Key::new(name, Kind::Operator, Table::Dispatcher, "")
}

/// The overload that a name means: the default one has an empty name.
fn overload_named(name: &str) -> String {
    if name == "default" { "" } else { name }.to_owned()
}

/// The operator and the overload in a string such as `aten::add.out`.
pub fn parse_operator(text: &str) -> Option<(Key, Option<String>)> {
    let (namespace, rest) = text.split_once(Table::Dispatcher.separator())?;
    let (name, overload) = match rest.split_once('.') {
        Some((name, overload)) => (name, Some(overload_named(overload))),
        None => (rest, None),
    };
    Some((operator_key(format!("{namespace}::{name}")), overload))
}

/// What an attribute of an operator is: the overload `out` in `torch.ops.aten.add.out`.
pub fn overload_of(operator: &Candidate, name: &str) -> Option<Candidate> {
    let has_overloads =
        operator.key.is_operator() && operator.overload.is_none() && operator.group.is_none();
    let overload = Some(overload_named(name));
    has_overloads.then(|| Candidate { overload, presence: Presence::Possible, ..operator.clone() })
}

/// The operator and the overload in a name as tools print it: `aten::add.out`, `aten.add.out` or
/// `torch.ops.aten.add.default`.
pub fn parse_printed(text: &str) -> Option<(Key, Option<String>)> {
    if text.contains(Table::Dispatcher.separator()) {
        return parse_operator(text);
    }
    let (namespace, rest) = text.strip_prefix("torch.ops.").unwrap_or(text).split_once('.')?;
    parse_operator(&format!("{namespace}::{rest}"))
}
