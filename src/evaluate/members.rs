//! Looking a name up in a module.

use super::classes::forwarded;
use super::exports;
use super::leads::{self, Ground, Lead, Path};
use super::modules::{Imported, Module};
use super::stars;
use super::state::{Evaluate, Question};
use super::value::{Alternative, Definition, Expression, Value};
use crate::model::python::{Node, NodeId, find_sorted};
use crate::model::{Effect, FileId, Key};
use crate::source::Language;
use rustc_hash::FxHashSet;

/// What a module has under a name.
enum Member {
    /// Python code defines it, in this module.
    Defined(Value, Module),
    /// The keys that may fill it.
    Undefined(Vec<Lead>),
}

pub fn imported(found: Imported) -> Value {
    match found {
        Imported::Module(module) => Alternative::Module(module).into(),
        Imported::Outside(path) => Value::native(vec![Lead::Path(path)]),
        Imported::Lost => Value::unknown(),
    }
}

/// A bare name that the file does not bind, or binds later.
pub fn global<'a>(ev: &impl Evaluate<'a>, file: FileId, name: &str) -> Value {
    let state = ev.state();
    // The call that fills a module is no key of it, wherever it came from.
    let fills = state.rules.named(Language::Python, name).any(|rule| rule.role == Effect::Export);
    let in_module = |main: FileId| match look_up(ev, &state.modules.of(main), name) {
        Member::Defined(value, _) => value,
        Member::Undefined(_) if fills => Value::unknown(),
        Member::Undefined(leads) => or_guess(leads, name),
    };
    if state.catalog.tree().file(file).language.is_cython() {
        Value::join(state.cython.mains(file).iter().copied().map(in_module))
    } else {
        in_module(file)
    }
}

/// A name that no rule accounts for may have been put into its module by code that is not followed.
fn or_guess(mut leads: Vec<Lead>, name: &str) -> Value {
    if leads.iter().all(|lead| matches!(lead, Lead::Path(_))) {
        leads.push(leads::guess(name, Ground::Unbound));
    }
    Value::native(leads)
}

/// What a module's own `__getattr__` makes of a name.
fn lazy_member<'a>(ev: &impl Evaluate<'a>, module: &Module, name: &str) -> Option<Value> {
    let (file, method) = (module.file?, bound(ev, module, "__getattr__")?);
    forwarded(ev, file, &method, name)
}

/// `module.name`
pub fn member<'a>(ev: &impl Evaluate<'a>, module: &Module, name: &str) -> Value {
    let state = ev.state();
    let compute = || {
        let outside = Lead::Path(Path::below(&module.dotted, name, state.modules.home(module)));
        // What Python code makes of `torch.ops` is of no interest; the rule says what it holds.
        let dotted = format!("{}.{name}", module.dotted);
        if state.rules.modules.iter().any(|rule| rule.holds_namespaces() && rule.matches(&dotted)) {
            return Value::native(vec![outside]);
        }
        match look_up(ev, module, name) {
            Member::Defined(value, _) => value,
            Member::Undefined(mut leads) => {
                // A package may hold an extension of that name.
                if module.directory.is_some() {
                    if let Some(compiled) = state.modules.built_elsewhere(name) {
                        return Alternative::Module(compiled).into();
                    }
                    leads.push(outside);
                }
                let lazy = lazy_member(ev, module, name);
                Value::join([or_guess(leads, name)].into_iter().chain(lazy))
            }
        }
    };
    state
        .step(&state.members, (module.clone(), name.into()), compute)
        .unwrap_or_else(Value::unknown)
}

/// The expressions that a module's name stands for. Behind a star, only a definition is found.
pub fn binding<'a>(ev: &impl Evaluate<'a>, module: &Module, name: &str) -> Vec<Expression> {
    let Some(file) = module.file else { return Vec::new() };
    let facts = ev.state().facts(file);
    if let Some(node) = find_sorted(&facts.python.globals, &facts.names, name).next() {
        return vec![Expression::new(file, node)];
    }
    let Member::Defined(value, _) = look_up(ev, module, name) else { return Vec::new() };
    let node_of = |Definition { file, id }| {
        let number = ev.state().module(file).nodes.iter().position(|n| *n == Node::Defined(id))?;
        Some(Expression::new(file, NodeId(number as u32)))
    };
    value.definitions().filter_map(node_of).collect()
}

/// The expression that binds a module's name, in it or in one that it takes names from with a star.
pub fn binder<'a>(ev: &impl Evaluate<'a>, module: &Module, name: &str) -> Option<Expression> {
    let Member::Defined(_, Module { file: Some(file), .. }) = look_up(ev, module, name) else {
        return None;
    };
    let facts = ev.state().facts(file);
    Some(Expression::new(file, find_sorted(&facts.python.globals, &facts.names, name).next()?))
}

/// Whether a module's stars may give it names from somewhere that was not followed. `searched` is
/// the module and those that its stars led to.
fn may_have_unseen_names<'a>(ev: &impl Evaluate<'a>, module: &Module, searched: &[Module]) -> bool {
    let state = ev.state();
    let stars = |own: &Module| own.file.map_or(0, |file| state.module(file).stars.len());
    match (stars(module), searched) {
        (0, _) => false,
        // With no code beside `from .api import *`, the module only hands on what `api` has.
        (1, [_, source]) if stars(source) == 0 => {
            module.file.is_some_and(|file| !state.module(file).calls.all().is_empty())
        }
        _ => true,
    }
}

/// Looks through a module and those that it takes names from with a star, the latest first.
fn look_up<'a>(ev: &impl Evaluate<'a>, module: &Module, name: &str) -> Member {
    let state = ev.state();
    let (mut pending, mut seen) = (vec![module.clone()], FxHashSet::from_iter(module.file));
    let (mut searched, mut from_extensions) = (Vec::new(), Vec::new());
    while let Some(current) = pending.pop() {
        if let Some(value) = bound(ev, &current, name) {
            return Member::Defined(value, current);
        }
        if let Some(inner) = state.modules.submodule(&current, name) {
            return Member::Defined(Alternative::Module(inner).into(), current);
        }
        let others = current.file.map(|main| state.cython.parts(main)).unwrap_or_default();
        for &part in others.iter().skip(1).rev().filter(|part| seen.insert(**part)) {
            pending.push(Module { file: Some(part), directory: None, ..current.clone() });
        }
        let sources = current.file.map(|file| stars::sources(ev, file, name)).unwrap_or_default();
        for source in sources.iter().flat_map(Value::alternatives) {
            match source {
                Alternative::Module(source @ Module { file: Some(file), .. }) => {
                    let facts = state.facts(*file);
                    // `from a cimport *` takes private names too.
                    let is_cython =
                        |file: FileId| state.catalog.tree().file(file).language.is_cython();
                    let takes_all = is_cython(*file) && current.file.is_some_and(is_cython);
                    if (takes_all || facts.python.offers(&facts.names, name)) && seen.insert(*file)
                    {
                        pending.push(source.clone());
                    }
                }
                Alternative::Native { leads, .. } if !name.starts_with('_') => {
                    from_extensions.extend(leads::members(state.rules, leads, name));
                }
                _ => {}
            }
        }
        searched.push(current);
    }
    let mut filled: Vec<Lead> =
        searched.iter().flat_map(|source| exports::filled(ev, source, name)).collect();
    if may_have_unseen_names(ev, module, &searched) || filled.len() > 1 || name.starts_with("__") {
        filled = leads::softened(&filled);
    }
    Member::Undefined([filled, from_extensions].concat())
}

/// The value that a module's own code binds to a name.
///
/// `from . import x` in a package's `__init__.py` asks the package for what it is about to bind.
/// While that question is open the binding does not count, and the submodule is found.
fn bound<'a>(ev: &impl Evaluate<'a>, module: &Module, name: &str) -> Option<Value> {
    let (state, file) = (ev.state(), module.file?);
    let facts = state.facts(file);
    let node = find_sorted(&facts.python.globals, &facts.names, name).next()?;
    // `make = types.ModuleType("pkg.make")`, which an export of the same file fills.
    if matches!(facts.python.node(node), Node::Call(_) | Node::Plain) {
        let exports = exports::of_file(ev, file);
        let mut filled = exports.iter().filter_map(|export| export.module.as_deref());
        if let Some(dotted) = filled.find(|dotted| Key::last_name(dotted) == name) {
            let created = Module { file: None, directory: None, dotted: dotted.into() };
            return Some(Alternative::Module(created).into());
        }
    }
    state.once(Question::Global(file, node), || ev.value(Expression::new(file, node)))
}
