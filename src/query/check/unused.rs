//! `unused-key`: functions, operators and options that nothing in the workspace names.

use super::fault::Fault;
use crate::document::{Finding, Severity};
use crate::index::Index;
use crate::model::{Key, Kind, Site};
use crate::query::usage::Usage;

fn is_checked(key: &Key) -> bool {
    key.table().holds_facts() && matches!(key.kind, Kind::Function | Kind::Operator | Kind::Config)
}

pub fn unused(index: &Index, definitions: &[Site]) -> Vec<Fault> {
    let usage = Usage::of(index);
    let mut faults = Vec::new();
    for site in definitions {
        let key = &site.key;
        if is_checked(key) && !usage.has(index, site) {
            let message = format!("nothing in the workspace uses the {} {}", key.kind, key.name);
            let finding = Finding::new(Severity::Warning, "unused-key", message);
            faults.push(Fault::new(site.clone(), finding));
        }
    }
    faults
}
