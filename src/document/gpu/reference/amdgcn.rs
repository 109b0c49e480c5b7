//! Clang's builtins for AMD GPUs. `amdgcn.tsv` has what the compiler says of each, and
//! `amdgcn.toml` what the names of a family mean.

use crate::document::hover::{Hover, HoverValue};
use crate::document::markdown::{fence, list};
use crate::model::{Kind, Strings};
use crate::workspace::GpuTarget;
use serde::Deserialize;
use std::sync::LazyLock;

pub const PREFIX: &str = "__builtin_amdgcn_";

struct BuiltinTable {
    /// Clang's.
    version: &'static str,
    targets: Vec<&'static str>,
    builtins: Vec<AmdBuiltin>,
}

struct AmdBuiltin {
    /// Without the prefix.
    name: &'static str,
    result: &'static str,
    parameters: &'static str,
    targets: Targets,
    /// Those that have it only with `-mwavefrontsize64`.
    wide_targets: Targets,
}

/// As in `gfx942 gfx950 gfx12`, where `gfx12` stands for all from `gfx1200` on. `-` is none.
struct Targets(&'static str);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Families {
    family: Vec<BuiltinFamily>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BuiltinFamily {
    starts: Strings,
    means: String,
}

static TABLE: LazyLock<BuiltinTable> = LazyLock::new(|| {
    BuiltinTable::read(include_str!("amdgcn.tsv")).expect("the table is well formed")
});
static FAMILIES: LazyLock<Families> = LazyLock::new(|| {
    toml::from_str(include_str!("amdgcn.toml")).expect("the reference is well formed")
});

pub fn describe(name: &str, target: Option<&GpuTarget>) -> Option<Hover> {
    let short = name.strip_prefix(PREFIX)?;
    let builtin = TABLE.builtins.iter().find(|builtin| builtin.name == short)?;
    let signature = format!("{} {name}({})", builtin.result, builtin.parameters);
    let targets = builtin.targets.each().chain(builtin.wide_targets.each());
    let targets: Vec<String> = targets.map(str::to_owned).collect();

    let mut hover = Hover::new(Kind::Builtin)
        .text("name", Some(name))
        .text("signature", Some(&signature))
        .say(fence("cpp", &signature))
        .say(meaning(short).unwrap_or(""));
    let mut items = Vec::new();
    // Clang gives a few builtins to no target unless a feature is turned on by hand.
    if !targets.is_empty() {
        hover = hover.fact("targets", Some(HoverValue::List(targets)));
        items.push(format!("Targets in Clang {}: {}", TABLE.version, builtin.shown_targets()));
        items.extend(target.and_then(|target| builtin.verdict(&target.processor)));
    }
    if signature.contains('<') {
        items.push("`T<n>` is a vector of `n` elements.".to_owned());
    }
    if signature.contains("constant ") {
        items.push("A `constant` must be known when the code is compiled.".to_owned());
    }
    Some(hover.say(list(items)))
}

pub fn names() -> impl Iterator<Item = String> {
    TABLE.builtins.iter().map(|builtin| format!("{PREFIX}{}", builtin.name))
}

/// What the family says whose start is the longest that the name has.
fn meaning(name: &str) -> Option<&'static str> {
    let mut matching = Vec::new();
    for family in &FAMILIES.family {
        let starts = family.starts.iter().filter(|start| name.starts_with(*start));
        matching.extend(starts.map(|start| (start.len(), family.means.as_str())));
    }
    matching.into_iter().max().map(|(_, means)| means)
}

impl BuiltinTable {
    fn read(text: &'static str) -> Option<BuiltinTable> {
        let mut rows = text.lines().filter(|row| !row.starts_with('#'));
        let (version, targets) = rows.next()?.split_once('\t')?;
        let builtins = rows.map(AmdBuiltin::read).collect::<Option<_>>()?;
        Some(BuiltinTable { version, targets: targets.split(' ').collect(), builtins })
    }
}

impl AmdBuiltin {
    fn read(row: &'static str) -> Option<AmdBuiltin> {
        let mut cells = row.split('\t');
        Some(AmdBuiltin {
            name: cells.next()?,
            result: cells.next()?,
            parameters: cells.next()?,
            targets: Targets(cells.next()?),
            wide_targets: Targets(cells.next()?),
        })
    }

    fn shown_targets(&self) -> String {
        let wide = self.wide_targets.shown().map(|wide| format!("{wide} with `-mwavefrontsize64`"));
        let parts: Vec<String> = self.targets.shown().into_iter().chain(wide).collect();
        parts.join("; ")
    }

    /// Whether the project's target has it. Nothing, if Clang's table lacks that target.
    fn verdict(&self, target: &str) -> Option<String> {
        if !TABLE.targets.contains(&target) {
            return None;
        }
        Some(if self.targets.has(target) {
            format!("{target} has it.")
        } else if self.wide_targets.has(target) {
            format!("{target} has it only with `-mwavefrontsize64`.")
        } else {
            format!("**{target} does not have it.**")
        })
    }
}

impl Targets {
    fn has(&self, target: &str) -> bool {
        // As `gfx9` for `gfx90a`.
        let family = &target[..target.len() - 2];
        self.0.split(' ').any(|written| written == target || written == family)
    }

    fn each(&self) -> impl Iterator<Item = &'static str> {
        TABLE.targets.iter().copied().filter(|target| self.has(target))
    }

    fn shown(&self) -> Option<String> {
        match self.each().count() {
            0 => None,
            count if count == TABLE.targets.len() => Some("all".to_owned()),
            _ => Some(self.0.replace(' ', ", ")),
        }
    }
}
