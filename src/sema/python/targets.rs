//! Calls that list the sources of a module: `Extension("pkg._C", ["a.cpp"])`, `load(name=…)`, or a
//! project's own function that takes the same.

use super::Evaluator;
use super::budget::Question;
use super::matching::{arguments, find};
use super::modules::PyModule;
use super::seeds::{Depth, decorator_maker, each_source};
use super::text::{Text, TextPiece};
use super::value::{Alternative, Expression, Lazy, Value};
use crate::model::python::{Node, NodeId};
use crate::model::{BuildTarget, CallId, FileId, SourcePattern};
use crate::source::is_word_byte;
use crate::workspace::paths;
use rustc_hash::FxHashSet;
use std::rc::Rc;

/// Lists in lists that are looked into.
const NESTING: usize = 4;

pub fn pattern_of(text: &Text) -> Option<SourcePattern> {
    let mut path = String::new();
    for piece in text.pieces() {
        match piece {
            TextPiece::Known { text, .. } => path.push_str(text),
            TextPiece::Hole => path.push(SourcePattern::HOLE),
        }
    }
    SourcePattern::new(&path)
}

/// The sources in a list. A string that is in no list is none.
fn listed(ev: &Evaluator, value: &Value, depth: usize) -> Vec<SourcePattern> {
    let mut patterns = Vec::new();
    for alternative in value.alternatives() {
        match alternative {
            Alternative::Text(text) if depth > 0 => patterns.extend(pattern_of(text)),
            Alternative::Sequence(items) | Alternative::Bag(items) if depth < NESTING => {
                for item in items.iter() {
                    patterns.extend(listed(ev, &ev.force(item), depth + 1));
                }
            }
            _ => {}
        }
    }
    patterns
}

/// Whether a value is made, in its own file, from something that `is_wanted`.
fn has_source(ev: &Evaluator, given: &Lazy, is_wanted: impl Fn(Node) -> bool) -> bool {
    let Some(at) = given.expression() else { return true };
    let mut is_found = false;
    each_source(ev.module(at.file), at.node, Depth::Own, |node| is_found |= is_wanted(node));
    is_found
}

fn of_call(ev: &Evaluator, file: FileId, call: CallId) -> Option<Vec<BuildTarget>> {
    if ev.module(file).calls.arguments(call).len() < 2 {
        return None;
    }
    let given = arguments(ev, Expression::new(file, NodeId::UNKNOWN), call);
    let keywords = |words: &[&str]| words.iter().map(|word| (*word).to_owned()).collect::<Vec<_>>();
    let name = find(&given, None, &keywords(&["name"])).or(find(&given, Some(0), &[]))?;
    let stated = find(&given, None, &keywords(&["sources", "srcs", "source_files"]));
    let sources = stated.or(find(&given, Some(1), &[]))?;
    // Most calls are ruled out without a look at any other file. In a loop over names and lists,
    // nothing shows which list is whose.
    let is_list = |node| matches!(node, Node::Sequence(_) | Node::Bag(_));
    if !has_source(ev, name, |node| matches!(node, Node::Text(_)))
        || has_source(ev, name, |node| matches!(node, Node::Element(_)))
        || !(stated.is_some() || has_source(ev, sources, is_list))
    {
        return None;
    }
    let sources = listed(ev, &ev.force(sources), 0);
    let is_module = |name: &String| name.bytes().all(|byte| byte == b'.' || is_word_byte(byte));
    let names = ev.force(name);
    let names = names.texts().filter_map(Text::whole).filter(is_module);
    let targets = names.map(|name| BuildTarget::new(name, sources.clone()));
    Some(targets.filter(|target| !target.sources.is_empty() && !target.name.is_empty()).collect())
}

pub fn in_file(ev: &Evaluator, file: FileId) -> Vec<BuildTarget> {
    let module = ev.module(file);
    // `@for_each("path", ["a.cu"])` builds nothing.
    let decorators: FxHashSet<CallId> =
        module.calls.ids().filter_map(|call| decorator_maker(module, call)).collect();
    let calls = module.calls.ids().filter(|call| !decorators.contains(call));
    calls.filter_map(|call| of_call(ev, file, call)).flatten().collect()
}

/// The Cython sources that are in no package, each with the dotted name that a `setup.py` above it gives it.
fn named_by_scripts(ev: &Evaluator) -> Rc<[(FileId, String)]> {
    let tree = ev.catalog.tree();
    let find = || {
        let mut named = Vec::new();
        for file in ev.modules.loose_cython_files() {
            let above = paths::ancestors(&tree.directory_of(file).path);
            for script in above.filter_map(|path| tree.find(&paths::join(path, "setup.py"))) {
                let targets =
                    ev.step(|memos| &memos.targets, script, || in_file(ev, script).into());
                let is_source =
                    |it: &SourcePattern| it.literal().is_some() && it.is_end_of(&tree.path(file));
                let listing = targets
                    .iter()
                    .flat_map(|it| it.iter())
                    .find(|it| it.sources.iter().any(is_source));
                named.extend(listing.map(|target| (file, target.name.clone())));
            }
        }
        named.into()
    };
    ev.in_source(|ev| {
        ev.step(
            |memos| &memos.named_by_scripts,
            (),
            || ev.once(Question::Scripts, find).unwrap_or_default(),
        )
    })
    .unwrap_or_default()
}

/// The dotted name of a Cython module, from its main file.
pub fn compiled_name(ev: &Evaluator, main: FileId) -> Rc<str> {
    let own = ev.modules.of(main).dotted;
    if own.contains('.') {
        return own;
    }
    named_by_scripts(ev)
        .iter()
        .find(|(file, _)| *file == main)
        .map_or(own, |(_, name)| name.as_str().into())
}

/// The Cython module that a script builds under a dotted name which its file does not have.
pub fn compiled_as(ev: &Evaluator, dotted: &str) -> Option<PyModule> {
    ev.modules.loose_cython_files().next()?;
    let named = named_by_scripts(ev);
    named.iter().find(|(_, name)| name == dotted).map(|(file, _)| ev.modules.of(*file))
}
