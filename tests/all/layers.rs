//! The shape of `src`: a module uses only those below it, and no files use each other in a circle.

mod uses;

use crate::support::CHECKOUT;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use uses::{Use, Uses};

/// As `lsp` for `lsp/server.rs`.
fn module_of(file: &str) -> &str {
    file.split(['/', '.']).next().unwrap()
}

fn describe(step: &Use) -> String {
    format!("{} uses `{}` of {}", step.from, step.name, step.to)
}

/// `order` lists the modules from the top down.
fn upward_uses(uses: &Uses, order: &[&str]) -> Vec<String> {
    let depth = |file: &str| order.iter().position(|module| *module == module_of(file));
    let is_upward = |step: &&Use| match (depth(&step.from), depth(&step.to)) {
        (Some(from), Some(to)) => to < from,
        _ => false,
    };
    uses.of_items.iter().chain(&uses.mentions).filter(is_upward).map(describe).collect()
}

/// Short circles, enough of them to show every file that is in one.
fn circles(uses: &Uses) -> Vec<String> {
    let files: BTreeSet<&str> = uses.of_items.iter().map(|step| step.from.as_str()).collect();
    let mut shown = BTreeSet::new();
    let mut circles = Vec::new();
    for file in files {
        if shown.contains(file) {
            continue;
        }
        if let Some(route) = uses.route(file, file) {
            shown.extend(route.iter().map(|step| step.from.as_str()));
            circles.push(route.into_iter().map(describe).collect::<Vec<_>>().join(", "));
        }
    }
    circles
}

/// The files of the library, by their names below `src`.
fn library() -> BTreeMap<String, String> {
    let src = Path::new(CHECKOUT).join("src");
    let mut sources = BTreeMap::new();
    for entry in ignore::WalkBuilder::new(&src).standard_filters(false).build() {
        let path = entry.unwrap().into_path();
        let name = path.strip_prefix(&src).unwrap().to_str().unwrap();
        if name.ends_with(".rs") && name != "main.rs" {
            sources.insert(name.to_owned(), std::fs::read_to_string(&path).unwrap());
        }
    }
    sources
}

/// The rows of the code map, which start as in ``| `cli/` |``.
fn documented_order() -> Vec<&'static str> {
    let rows = include_str!("../../docs/architecture.md").lines();
    rows.filter_map(|row| Some(row.strip_prefix("| `")?.split_once("/` |")?.0)).collect()
}

#[test]
fn each_module_uses_only_those_below_it() {
    let sources = library();
    let order = documented_order();
    let mut modules: BTreeSet<&str> = sources.keys().map(|file| module_of(file)).collect();
    modules.remove("lib");
    assert_eq!(modules, order.iter().copied().collect(), "the code map must list every module");
    let found = upward_uses(&Uses::read(&sources), &order);
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn no_files_use_each_other_in_a_circle() {
    let found = circles(&Uses::read(&library()));
    assert!(found.is_empty(), "{}", found.join("\n"));
}

fn read_crate(files: &[(&str, &str)]) -> Uses {
    let files = [("lib.rs", "")].iter().chain(files);
    Uses::read(&files.map(|(name, text)| (name.to_string(), text.to_string())).collect())
}

#[test]
fn an_upward_use_is_seen_in_every_form() {
    for text in [
        "use crate::top::Thing;",
        "use crate::{low::Other, top::Thing};",
        "use crate::{top::{inner::{Thing as Renamed}}};",
        "use super::super::top::Thing;",
        "pub use crate::top::Thing;",
        "use crate::top::{self as up}; type T = up::Thing;",
        "use crate::top::*; type T = Thing;",
        "fn f() { use crate::top::Thing; }",
        "fn f(_: Vec<crate::top::Thing>) {}",
        "fn f() { crate::top::Thing::new(); }",
        "fn f() { println!(\"{}\", crate::top::Thing); }",
        "fn f() { vec![(crate::top::Thing, 1); 2]; }",
        "mod inline { use super::super::super::top::Thing; }",
    ] {
        let uses = read_crate(&[
            ("top/mod.rs", "pub mod inner; pub use inner::Thing;"),
            ("top/inner.rs", "pub struct Thing;"),
            ("low/mod.rs", "mod a; pub struct Other;"),
            ("low/a.rs", text),
        ]);
        let found = upward_uses(&uses, &["top", "low"]);
        assert_eq!(found[..1], ["low/a.rs uses `Thing` of top/inner.rs"], "{text}");
        assert_eq!(upward_uses(&uses, &["low", "top"]), [""; 0], "{text}");
    }
}

/// The circles in a module whose `b.rs` uses `a.rs` and adds methods to its type, and whose `c.rs`
/// uses `b.rs`.
fn circles_with(in_a: &str, in_mod: &str) -> Vec<String> {
    let b = "use super::A; pub fn b() {} impl A { pub fn spread(&self) {} fn hidden(&self) {} }";
    let uses = read_crate(&[
        ("m/mod.rs", &format!("mod a; mod b; mod c; pub use a::A; pub use b::b; {in_mod}")),
        ("m/a.rs", &format!("pub struct A; {in_a}")),
        ("m/b.rs", b),
        ("m/c.rs", "pub fn c() { super::b() }"),
    ]);
    circles(&uses)
}

#[test]
fn a_circle_is_seen_in_every_form() {
    for (text, name) in [
        ("use super::b::b;", "b"),
        ("use super::b;", "b"),
        ("use crate::{m::{b::b as renamed}};", "b"),
        ("use super::*; fn f() { b() }", "b"),
        ("fn f() { crate::m::b() }", "b"),
        ("impl A { fn f(&self) { self.spread() } }", "spread"),
        ("impl A { fn f(&self) { Self::spread(self) } }", "spread"),
        ("fn f(all: &[A]) { all.iter().map(A::spread); }", "spread"),
        ("fn f(all: &[A]) { assert!(all[0].spread()) }", "spread"),
    ] {
        let circle = format!("m/a.rs uses `{name}` of m/b.rs, m/b.rs uses `A` of m/a.rs");
        assert_eq!(circles_with(text, ""), [circle], "{text}");
    }
    assert_eq!(
        circles_with("use super::c; fn f() { c::c() }", ""),
        ["m/a.rs uses `c` of m/c.rs, m/c.rs uses `b` of m/b.rs, m/b.rs uses `A` of m/a.rs"]
    );
    assert_eq!(
        circles_with("use super::Shared;", "pub struct Shared(A);"),
        ["m/a.rs uses `Shared` of m/mod.rs, m/mod.rs uses `A` of m/a.rs"]
    );
}

#[test]
fn what_only_looks_like_a_use_makes_no_circle() {
    for text in [
        "use super::Shared;",
        "/// See [`super::b`].\npub(super) fn f() -> &'static str { \"super::b()\" }",
        "fn f(b: u32) -> u32 { b }",
        "use std::io::*; fn f(other: Other) { other.hidden(); other.spread(1); }",
        "struct Own; impl Own { fn spread(&self) {} fn f(&self) { self.spread() } }",
    ] {
        assert_eq!(circles_with(text, "pub struct Shared;"), [""; 0], "{text}");
    }
}
