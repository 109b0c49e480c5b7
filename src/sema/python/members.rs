//! Looking a name up in a module.

use super::budget::Question;
use super::classes::forwarded;
use super::modules::{Imported, PyModule};
use super::native::{self, AskedOf, Ground, NativePath, NativeRef};
use super::value::{Alternative, Expression, PyDef, Value};
use super::{Evaluator, fills, stars, targets};
use crate::model::python::{Node, NodeId, find_sorted};
use crate::model::{Effect, FileId, Key};
use crate::source::Language;
use rustc_hash::FxHashSet;

/// What a module has under a name.
enum ModuleMember {
    /// Python code defines it, in this module.
    Defined(Value, PyModule),
    /// The keys that may fill it.
    Undefined(Vec<NativeRef>),
}

pub fn import_value(found: Imported) -> Value {
    match found {
        Imported::Module(module) => Alternative::Module(module).into(),
        Imported::Outside(path) => Value::native(vec![NativeRef::Path(path)]),
        Imported::Lost => Value::unknown(),
    }
}

/// The module `path`, after `level` leading dots, as `from` sees it.
pub fn import(ev: &Evaluator, from: FileId, level: usize, path: &str) -> Value {
    match ev.modules.import(from, level, path) {
        Imported::Outside(path) if let Some(module) = targets::compiled_as(ev, &path.dotted) => {
            Alternative::Module(module).into()
        }
        found => import_value(found),
    }
}

/// What the stub beside a module imports under a name. A package that loads its names lazily has them there.
fn imported_by_stub(ev: &Evaluator, module: &PyModule, name: &str) -> Option<Value> {
    let tree = ev.catalog.tree();
    let stub = tree.find(&(tree.path(module.file?) + "i"))?;
    let facts = ev.facts(stub);
    let node = find_sorted(&facts.python.globals, &facts.names, name).next()?;
    let Node::Attribute(source, _) = facts.python.node(node) else { return None };
    matches!(facts.python.node(source), Node::Import { .. })
        .then(|| ev.once(Question::Global(stub, node), || ev.value(Expression::new(stub, node))))?
}

/// A bare name that the file does not bind, or binds later.
pub fn global(ev: &Evaluator, file: FileId, name: &str) -> Value {
    // The call that fills a module is no key of it, wherever it came from.
    let fills = ev.rules.named(Language::Python, name).any(|rule| rule.role == Effect::Export);
    let in_module = |main: FileId| match look_up(ev, &ev.modules.of(main), name) {
        ModuleMember::Defined(value, _) => value,
        ModuleMember::Undefined(_) if fills => Value::unknown(),
        ModuleMember::Undefined(refs) => or_guess(refs, name),
    };
    if ev.catalog.tree().file(file).language.is_cython() {
        Value::join(ev.cython.mains(file).iter().copied().map(in_module))
    } else {
        in_module(file)
    }
}

pub fn star_imported(ev: &Evaluator, file: FileId, name: &str) -> Value {
    let member_of = |source: &Alternative| match source {
        Alternative::Module(module) => member(ev, module, name),
        Alternative::Native { refs, .. } => {
            Value::native(native::members(ev.rules, refs, name, AskedOf::Itself))
        }
        _ => Value::unknown(),
    };
    Value::join(stars::sources(ev, file, name).iter().flat_map(Value::alternatives).map(member_of))
}

/// What Python code gives a file's module under a name, if it gives it anything.
pub fn find_definition(ev: &Evaluator, file: FileId, name: &str) -> Option<Value> {
    let facts = ev.facts(file);
    let is_bound = find_sorted(&facts.python.globals, &facts.names, name).next().is_some();
    if !is_bound && facts.python.stars.is_empty() {
        return None;
    }
    match look_up(ev, &ev.modules.of(file), name) {
        ModuleMember::Defined(value, _) => Some(value),
        ModuleMember::Undefined(_) => None,
    }
}

/// A name that no rule accounts for may have been put into its module by code that is not followed.
fn or_guess(mut refs: Vec<NativeRef>, name: &str) -> Value {
    if refs.iter().all(|native| matches!(native, NativeRef::Path(_))) {
        refs.push(NativeRef::guess(name, Ground::Unbound, None));
    }
    Value::native(refs)
}

/// What a module's own `__getattr__` makes of a name.
fn lazy_member(ev: &Evaluator, module: &PyModule, name: &str) -> Option<Value> {
    let file = module.file?;
    let method = bound(ev, module, "__getattr__")?;
    forwarded(ev, file, &method, name)
}

/// `module.name`
pub fn member(ev: &Evaluator, module: &PyModule, name: &str) -> Value {
    let compute = || {
        let outside =
            NativeRef::Path(NativePath::below(&module.dotted, name, ev.modules.home(module)));
        // What Python code makes of `torch.ops` is of no interest; the rule says what it holds.
        let dotted = format!("{}.{name}", module.dotted);
        if ev.rules.modules.iter().any(|rule| rule.holds_namespaces() && rule.matches(&dotted)) {
            return Value::native(vec![outside]);
        }
        match look_up(ev, module, name) {
            ModuleMember::Defined(value, _) => value,
            ModuleMember::Undefined(_) if let Some(value) = imported_by_stub(ev, module, name) => {
                value
            }
            ModuleMember::Undefined(mut refs) => {
                // A package may hold an extension of that name.
                if module.directory.is_some() {
                    if let Some(compiled) = ev
                        .modules
                        .built_elsewhere(name)
                        .or_else(|| targets::compiled_as(ev, &dotted))
                    {
                        return Alternative::Module(compiled).into();
                    }
                    refs.push(outside);
                }
                let lazy = lazy_member(ev, module, name);
                Value::join([or_guess(refs, name)].into_iter().chain(lazy))
            }
        }
    };
    ev.step(|memos| &memos.members, (module.clone(), name.into()), compute)
        .unwrap_or_else(Value::unknown)
}

/// The expressions that a module's name stands for. Behind a star, only a definition is found.
pub fn binding(ev: &Evaluator, module: &PyModule, name: &str) -> Vec<Expression> {
    let Some(file) = module.file else { return Vec::new() };
    let facts = ev.facts(file);
    if let Some(node) = find_sorted(&facts.python.globals, &facts.names, name).next() {
        return vec![Expression::new(file, node)];
    }
    let ModuleMember::Defined(value, _) = look_up(ev, module, name) else { return Vec::new() };
    let node_of = |PyDef { file, id }| {
        let number = ev.module(file).nodes.iter().position(|n| *n == Node::Defined(id))?;
        Some(Expression::new(file, NodeId(number as u32)))
    };
    value.definitions().filter_map(node_of).collect()
}

/// The expression that binds a module's name, in it or in one that it takes names from with a star.
pub fn binder(ev: &Evaluator, module: &PyModule, name: &str) -> Option<Expression> {
    let ModuleMember::Defined(_, PyModule { file: Some(file), .. }) = look_up(ev, module, name)
    else {
        return None;
    };
    let facts = ev.facts(file);
    Some(Expression::new(file, find_sorted(&facts.python.globals, &facts.names, name).next()?))
}

/// Whether Python code gives a module a name.
pub fn is_defined(ev: &Evaluator, module: &PyModule, name: &str) -> bool {
    matches!(look_up(ev, module, name), ModuleMember::Defined(..))
}

/// Whether a module's stars may give it names from somewhere that was not followed. `searched` is
/// the module and those that its stars led to.
fn may_have_unseen_names(ev: &Evaluator, module: &PyModule, searched: &[PyModule]) -> bool {
    let stars = |it: &PyModule| it.file.map_or(0, |file| ev.module(file).stars.len());
    match (stars(module), searched) {
        (0, _) => false,
        // With no code beside `from .api import *`, the module only hands on what `api` has.
        (1, [_, source]) if stars(source) == 0 => {
            module.file.is_some_and(|file| !ev.module(file).calls.all().is_empty())
        }
        _ => true,
    }
}

/// Looks through a module and those that it takes names from with a star, the latest first.
fn look_up(ev: &Evaluator, module: &PyModule, name: &str) -> ModuleMember {
    let mut pending = vec![module.clone()];
    let mut seen = FxHashSet::from_iter(module.file);
    let mut searched = Vec::new();
    let mut from_extensions = Vec::new();
    while let Some(current) = pending.pop() {
        if let Some(value) = bound(ev, &current, name) {
            return ModuleMember::Defined(value, current);
        }
        if let Some(inner) = ev.modules.submodule(&current, name) {
            return ModuleMember::Defined(Alternative::Module(inner).into(), current);
        }
        let others = current.file.map(|main| ev.cython.parts(main)).unwrap_or_default();
        for &part in others.iter().skip(1).rev().filter(|part| seen.insert(**part)) {
            pending.push(PyModule { file: Some(part), directory: None, ..current.clone() });
        }
        let sources = current
            .file
            .map(|file| ev.in_source(|ev| stars::sources(ev, file, name)))
            .unwrap_or_default();
        let shows_all = current.file.is_some_and(|file| ev.module(file).shows_private_names);
        for source in sources.iter().flat_map(Value::alternatives) {
            match source {
                Alternative::Module(source @ PyModule { file: Some(file), .. }) => {
                    let facts = ev.facts(*file);
                    // `from a cimport *` takes private names too.
                    let is_cython =
                        |file: FileId| ev.catalog.tree().file(file).language.is_cython();
                    let takes_all =
                        shows_all || (is_cython(*file) && current.file.is_some_and(is_cython));
                    if (takes_all || facts.python.offers(&facts.names, name)) && seen.insert(*file)
                    {
                        pending.push(source.clone());
                    }
                }
                Alternative::Native { refs, .. }
                    if !name.starts_with('_') || (shows_all && !name.starts_with("__")) =>
                {
                    from_extensions.extend(native::members(ev.rules, refs, name, AskedOf::Itself));
                }
                _ => {}
            }
        }
        searched.push(current);
    }
    let mut filled: Vec<NativeRef> =
        searched.iter().flat_map(|source| fills::filled_members(ev, source, name)).collect();
    if may_have_unseen_names(ev, module, &searched) || filled.len() > 1 || name.starts_with("__") {
        filled = native::soften_keys(&filled);
    }
    ModuleMember::Undefined([filled, from_extensions].concat())
}

/// The value that a module's own code binds to a name.
///
/// `from . import x` in a package's `__init__.py` asks the package for what it is about to bind.
/// While that question is open the binding does not count, and the submodule is found.
fn bound(ev: &Evaluator, module: &PyModule, name: &str) -> Option<Value> {
    let file = module.file?;
    let facts = ev.facts(file);
    let node = find_sorted(&facts.python.globals, &facts.names, name).next()?;
    // `make = types.ModuleType("pkg.make")`, which an export of the same file fills.
    if matches!(facts.python.node(node), Node::Call(_) | Node::Plain) {
        let exports = fills::of_file(ev, file);
        let mut filled = exports.iter().filter_map(|export| export.module.as_deref());
        if let Some(dotted) = filled.find(|dotted| Key::last_name(dotted) == name) {
            let created = PyModule { file: None, directory: None, dotted: dotted.into() };
            return Some(Alternative::Module(created).into());
        }
    }
    ev.once(Question::Global(file, node), || ev.value(Expression::new(file, node)))
}
