//! What `.pyi` files say of native names.

use super::modules::is_stub_package;
use super::native::{NativePath, NativeRef};
use super::value::Value;
use super::{Evaluator, Stage};
use crate::catalog::Catalog;
use crate::model::python::{Node, NodeId, Use, find_sorted};
use crate::model::{Facts, FileId, Key, Tag};
use crate::sema::exports::Exports;
use crate::source::Language;

/// The type that a stub's entry states: a function's result, or a variable's value.
fn stated_type(facts: &Facts, entry: &Use) -> Option<NodeId> {
    let module = &facts.python;
    let name = &facts.names[entry.name];
    let Some(innermost) = facts.callables_around(entry.span).next().map(|it| facts.id_of(it))
    else {
        return find_sorted(&module.annotated, &facts.names, name).next();
    };
    match module.function(innermost) {
        Some(function) => Some(function.returns),
        None => find_sorted(&module.class(innermost)?.fields, &facts.names, name).next(),
    }
}

/// The join of what the entries of a name state, of those that `is_meant` by their stub and their node.
fn find_stated_type(
    ev: &Evaluator,
    name: &str,
    is_meant: impl Fn(FileId, NodeId) -> bool,
) -> Option<Value> {
    let tree = ev.catalog.tree();
    let is_stub = |file: &FileId| Language::is_stub(&tree.file(*file).name);
    let all = ev.tables.stubs.get_or_init(|| tree.live().filter(is_stub).collect());
    if all.is_empty() {
        return None;
    }
    let mut stubs = ev.catalog.may_mention_among(all, &Tag::Use.of(name));
    stubs.sort_by_key(|stub| tree.order(*stub));
    let mut values = Vec::new();
    for stub in stubs {
        let facts = ev.facts(stub);
        let Some(name) = facts.names.find(name) else { continue };
        for entry in facts.python.uses.iter().filter(|used| used.declares && used.name == name) {
            if is_meant(stub, entry.node) {
                values.extend(stated_type(facts, entry).map(|node| ev.evaluate(stub, node)));
            }
        }
    }
    Some(Value::join(values)).filter(|value| !value.is_vague())
}

/// Whether a node of a stub is one of some keys.
fn names_one_of(
    ev: &Evaluator,
    exports: &Exports,
    stub: FileId,
    node: NodeId,
    keys: &[Key],
) -> bool {
    let refs = Vec::from_iter(ev.at(Stage::Source).evaluate(stub, node).native_refs().cloned());
    let targets = exports.first_defined(Some(stub), &refs);
    targets.iter().any(|target| keys.iter().any(|key| key.same(&target.key)))
}

/// What stubs say that a key returns or holds.
pub fn stated_for_key(ev: &Evaluator, exports: &Exports, key: &Key) -> Option<Value> {
    let is_meant = |stub, entry| names_one_of(ev, exports, stub, entry, std::slice::from_ref(key));
    let find = || find_stated_type(ev, Key::last_name(&key.name), is_meant);
    ev.step(|memos| &memos.stated, key.clone(), find).flatten()
}

/// The same for a name that no binding gives: one that Python adds to a native class, one that a slot
/// implies, or one whose binding is not in the workspace.
pub fn stated_for_unbound(ev: &Evaluator, exports: &Exports, refs: &[NativeRef]) -> Option<Value> {
    let native =
        refs.iter().find(|it| matches!(it, NativeRef::Path(_) | NativeRef::Member { .. }))?;
    let path = native.as_path().filter(|path| path.package.is_some());
    let owners = exports.owners_of(native).into_iter();
    let classes: Vec<Key> = owners.flat_map(|owner| exports.lineage(&owner.key).classes).collect();
    if path.is_none() && classes.is_empty() {
        return None;
    }
    find_stated_type(ev, native.name(), |stub, entry| {
        let described = ev.at(Stage::Source).evaluate(stub, entry);
        let mut paths = described.native_refs().filter_map(NativeRef::as_path);
        let Node::Attribute(owner, _) = ev.module(stub).node(entry) else { return false };
        paths.any(|it| path.is_some_and(|path| path.dotted == it.dotted))
            || (!classes.is_empty() && names_one_of(ev, exports, stub, owner, &classes))
    })
}

/// `_kiln.Pot.fire` for `_kiln._pot.Pot.fire`, where `_kiln` is a package of stubs, and its
/// `__init__.pyi` takes `Pot` from `_pot.pyi`. The extension has no such submodule.
pub fn public_path(catalog: &dyn Catalog, path: &NativePath) -> Option<NativePath> {
    let parts: Vec<&str> = path.native_part().split('.').collect();
    let number = parts.windows(3).position(|it| reexports(catalog, it[0], it[1], it[2]))?;
    Some(path.with_native_part(&[&parts[..=number], &parts[number + 2..]].concat().join(".")))
}

fn reexports(catalog: &dyn Catalog, package: &str, module: &str, name: &str) -> bool {
    let tree = catalog.tree();
    let mut packages = tree.directories_named(package).filter(|it| is_stub_package(tree, &it.path));
    packages.any(|directory| {
        let has = |name: &str| directory.files.iter().copied().find(|it| tree.file(*it).name == name);
        let (Some(top), Some(_)) = (has("__init__.pyi"), has(&format!("{module}.pyi"))) else {
            return false;
        };
        let facts = catalog.facts(top);
        let is_module = |node: NodeId| {
            matches!(facts.python.node(node), Node::Import { path, .. } if Key::last_name(&facts.names[path]) == module)
        };
        let is_taken = |node| matches!(facts.python.node(node), Node::Attribute(from, _) if is_module(from));
        facts.python.stars.iter().copied().any(is_module)
            || find_sorted(&facts.python.globals, &facts.names, name).any(is_taken)
    })
}
