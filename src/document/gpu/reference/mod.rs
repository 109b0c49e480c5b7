//! What the HIP and CUDA toolchains provide. Each of the three parts reads a data file of its name.

mod amdgcn;
mod api;
mod builtins;

use crate::document::hover::Hover;
use crate::model::Kind;
use crate::workspace::GpuTarget;

pub use amdgcn::PREFIX as AMDGCN_PREFIX;

/// The description of a runtime function, qualifier, intrinsic or built-in variable.
pub fn describe(name: &str, target: Option<&GpuTarget>) -> Option<(Kind, Hover)> {
    if let Some(hover) = api::describe(name) {
        return Some((Kind::Api, hover));
    }
    let hover = amdgcn::describe(name, target).or_else(|| builtins::describe(name))?;
    Some((Kind::Builtin, hover))
}

/// Every name that has a description.
pub fn names() -> Vec<String> {
    api::names().chain(builtins::names()).map(str::to_owned).chain(amdgcn::names()).collect()
}
