//! The GPU that device code is written for, and its limits from `targets.toml`.

use globset::Glob;
use rustc_hash::FxHashMap;
use serde::Deserialize;

#[derive(Clone, Debug)]
pub struct GpuTarget {
    /// As in `gfx90a` or `sm_80`.
    pub processor: String,
    pub lanes: u64,
    /// Static shared memory that a block may declare.
    pub shared_bytes: Option<u64>,
    /// Of shared memory. Each is four bytes wide.
    pub banks: Option<u64>,
    /// The most threads of a block along `x`, `y` and `z`.
    pub block: Option<[u64; 3]>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TargetTable {
    sources: FxHashMap<String, String>,
    target: Vec<TargetRow>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TargetRow {
    /// Globs.
    names: Vec<String>,
    lanes: Sourced<u64>,
    shared_bytes: Option<Sourced<u64>>,
    banks: Option<Sourced<u64>>,
    block: Option<Sourced<[u64; 3]>>,
}

/// A number, and the key of its source.
type Sourced<T> = (T, String);

impl GpuTarget {
    /// As in `sm_80`, `nvidia`, `gfx950:sramecc+:xnack-` or `amdgcn-amd-amdhsa--gfx90a`.
    pub fn named(written: &str) -> Option<GpuTarget> {
        let mut parts = written.trim_start_matches("amdgcn-amd-amdhsa--").split(':');
        let processor = parts.next()?;
        // Neither feature changes a limit.
        if !parts.all(|feature| matches!(feature, "sramecc+" | "sramecc-" | "xnack+" | "xnack-")) {
            return None;
        }

        let table: TargetTable =
            toml::from_str(include_str!("targets.toml")).expect("the table is well formed");
        let row = table.target.iter().find(|row| row.is_for(processor))?;
        Some(GpuTarget {
            processor: processor.to_owned(),
            lanes: table.number(&row.lanes),
            shared_bytes: row.shared_bytes.as_ref().map(|it| table.number(it)),
            banks: row.banks.as_ref().map(|it| table.number(it)),
            block: row.block.as_ref().map(|it| table.number(it)),
        })
    }
}

impl TargetTable {
    fn number<T: Copy>(&self, (number, source): &Sourced<T>) -> T {
        debug_assert!(self.sources.contains_key(source), "{source} is not among the sources");
        *number
    }
}

impl TargetRow {
    fn is_for(&self, processor: &str) -> bool {
        let mut globs = self.names.iter().filter_map(|name| Glob::new(name).ok());
        globs.any(|glob| glob.compile_matcher().is_match(processor))
    }
}
