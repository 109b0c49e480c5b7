//! The shape of `src`: a module uses only those below it in the architecture page's code map.

use crate::support::CHECKOUT;
use std::collections::BTreeSet;
use std::path::Path;

/// The modules from the top down. Their rows in the code map start as in ``| `cli/` |``.
fn documented_order() -> Vec<&'static str> {
    let page = include_str!("../../docs/architecture.md");
    let map = page.split("\n## ").find(|section| section.starts_with("Code map")).unwrap();
    map.lines().filter_map(|row| Some(row.strip_prefix("| `")?.split_once("/` |")?.0)).collect()
}

#[test]
fn each_module_uses_only_those_below_it() {
    let order = documented_order();
    let src = Path::new(CHECKOUT).join("src");
    let mut modules = BTreeSet::new();
    for entry in ignore::WalkBuilder::new(&src).standard_filters(false).build() {
        let path = entry.unwrap().into_path();
        let name = path.strip_prefix(&src).unwrap().to_str().unwrap();
        let Some((module, _)) = name.split_once('/').filter(|_| name.ends_with(".rs")) else {
            continue;
        };
        modules.insert(module.to_owned());

        let text = std::fs::read_to_string(&path).unwrap();
        // Any other way to name a module would hide it from this test.
        assert!(!text.contains("crate::{"), "{name}: write one `use crate::…` for each module");
        assert!(!text.contains("super::super"), "{name}: start that path with `crate::`");
        assert!(!text.contains("#[test]"), "{name}: Cargo.toml runs only the tests in `tests/`");
        for above in order.iter().take_while(|other| **other != module) {
            assert!(!text.contains(&format!("crate::{above}::")), "{name} uses {above}");
        }
    }
    assert_eq!(modules, order.iter().map(|name| name.to_string()).collect(), "in the code map");
}
