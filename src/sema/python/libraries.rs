//! Which shared library a call loads.

use super::Evaluator;
use super::matching::find;
use super::native::SharedLibrary;
use super::seeds;
use super::text::TextPiece;
use super::value::{Alternative, Given, Lazy, Value};
use crate::model::Rule;
use crate::model::python::Node;

/// The library's own name in a path: `kiln` in `/usr/lib/libkiln.so.1`.
fn stem(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    let name = name.split('.').next().unwrap_or(name);
    name.strip_prefix("lib").unwrap_or(name)
}

/// The strings that an argument is, or ends in. If it is none, those that it is made from, as in
/// `locate("libkiln")`.
fn paths(ev: &Evaluator, argument: &Lazy) -> Vec<String> {
    let mut paths = Vec::new();
    for text in ev.force(argument).texts() {
        let after_holes =
            text.pieces().rsplit(|piece| *piece == TextPiece::Hole).next().unwrap_or(&[]);
        let known = after_holes.iter().filter_map(|piece| match piece {
            TextPiece::Known { text, .. } => Some(&**text),
            TextPiece::Hole => None,
        });
        // In `f"libkiln.so.{version}"` the name comes before the hole.
        let end: String = known.collect();
        paths.push(if stem(&end).is_empty() { text.start() } else { end });
    }
    if let (true, Some(at)) = (paths.is_empty(), argument.expression()) {
        let facts = ev.facts(at.file);
        seeds::each_source(&facts.python, at.node, seeds::Depth::ThroughCall, |node| {
            if let Node::Text(text) = node {
                let text = &facts.names[facts.python.text(text).value];
                if text.starts_with("lib") {
                    paths.push(text.to_owned());
                }
            }
        });
    }
    paths
}

/// Whether a library comes with the system, and no build file of the workspace makes it.
fn is_of_system(ev: &Evaluator, name: &str) -> bool {
    if !ev.rules.conventions.system_libraries.iter().any(|known| known == name) {
        return false;
    }
    !ev.stated_targets().iter().any(|(_, target)| target.name == name)
}

/// What a rule with the role `library` gives for a call. A library of the system has nothing of
/// the workspace, though a shim there may have the same names.
pub fn load_library(ev: &Evaluator, rule: &Rule, arguments: &[Given]) -> Value {
    let argument = find(arguments, Some(0), &["name".to_owned()]);
    let paths = argument.map(|argument| paths(ev, argument)).unwrap_or_default();
    let mut names: Vec<&str> = paths.iter().map(|path| stem(path)).collect();
    names.retain(|name| !name.is_empty());
    if names.iter().any(|name| is_of_system(ev, name)) {
        return Value::plain();
    }
    names.dedup();
    let name = if let [only] = names[..] { Some(only.into()) } else { None };
    let loaders = &ev.rules.conventions.windows_loaders;
    let is_on_windows = rule.call.iter().any(|call| loaders.iter().any(|it| it == call))
        || (!paths.is_empty() && paths.iter().all(|path| path.ends_with(".dll")));
    Alternative::Library(SharedLibrary { name, is_declared: rule.loose, is_on_windows }).into()
}
