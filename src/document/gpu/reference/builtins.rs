//! The qualifiers, built-in variables and intrinsics that HIP and CUDA share.

use crate::document::hover::Hover;
use crate::document::markdown::{code, fence, list};
use crate::model::{Kind, Strings};
use serde::Deserialize;
use std::sync::LazyLock;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Builtins {
    builtin: Vec<Builtin>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Builtin {
    names: Strings,
    means: String,
    vendors: String,
    example: String,
    advice: String,
}

static BUILTINS: LazyLock<Builtins> = LazyLock::new(|| {
    toml::from_str(include_str!("builtins.toml")).expect("the reference is well formed")
});

/// What their names start with.
const PREFIXES: [&str; 9] =
    ["__", "atomic", "unsafeAtomic", "hip", "HIP_", "thread", "block", "grid", "warp"];

pub fn describe(name: &str) -> Option<Hover> {
    // Most names have none of the prefixes, and then the table is not parsed.
    if !PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
        return None;
    }
    let is_named = |builtin: &&Builtin| builtin.names.iter().any(|known| known == name);
    let builtin = BUILTINS.builtin.iter().find(is_named)?;
    let hover = Hover::new(Kind::Builtin)
        .text("name", Some(name))
        .say(format!("{}: {}", code(name), builtin.means))
        .say(fence("cpp", &builtin.example))
        .say(list([
            format!("AMD and NVIDIA: {}", builtin.vendors),
            format!("Performance: {}", builtin.advice),
        ]));
    Some(hover)
}

pub fn names() -> impl Iterator<Item = &'static str> {
    BUILTINS.builtin.iter().flat_map(|builtin| builtin.names.iter()).map(String::as_str)
}
