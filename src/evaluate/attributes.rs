//! `base.name`, for each thing that `base` may be.

use super::classes::{self, Through};
use super::leads::{self, Candidate, Ground, Lead, Path};
use super::matching::find;
use super::state::Evaluate;
use super::text::{Text, Written};
use super::value::{Alternative, Definition, Value};
use super::{collections, members};
use crate::model::{Key, Kind, ModuleRule, Presence, Rules, Table};

pub fn attribute<'a>(ev: &impl Evaluate<'a>, base: &Value, name: &str) -> Value {
    // What seems to be nothing but `None` is given its value by code that was not seen.
    let value = match base.alternatives() {
        [Alternative::None] => of_alternative(ev, &Alternative::Unknown, name),
        _ => base.map(|base| of_alternative(ev, base, name)),
    };
    match customary(ev.state().rules, name) {
        Some(class) if value.alternatives().iter().all(is_vague) => {
            let leads =
                [Lead::Path(Path { is_guess: true, ..Path::below("", class, None) })].into();
            Alternative::Native { leads, is_named: false }.into()
        }
        _ => value,
    }
}

fn of_alternative<'a>(ev: &impl Evaluate<'a>, base: &Alternative, name: &str) -> Value {
    match base {
        Alternative::Class(definition) if name == "__name__" => own_name(ev, *definition),
        Alternative::Function(closure) if name == "__name__" => own_name(ev, closure.function),
        // Whatever asks `None` for an attribute has made sure that it is something else.
        Alternative::None => Value::default(),
        Alternative::Unknown => Value::native(vec![leads::guess(name, Ground::Unknown)]),
        Alternative::Exports(dialect) => {
            let rules = ev.state().rules;
            let operator =
                Key::new(name, Kind::Operator, rules.registry(dialect, Kind::Operator), dialect);
            Value::native(vec![if rules.is_respelled(&operator) {
                Lead::Key(Candidate::new(operator, Presence::Possible))
            } else {
                leads::guess(name, Ground::Exports(dialect.clone()))
            }])
        }
        Alternative::Fields(fields) => match find(fields, None, &[name.to_owned()]) {
            Some(field) => ev.force(field).renamed(),
            None => Value::unknown(),
        },
        Alternative::Module(module) => members::member(ev, module, name),
        Alternative::Class(class) => classes::member(ev, *class, Through::Class, name),
        Alternative::Instance(class, frame) => {
            classes::member(ev, *class, Through::Instance(*frame), name)
        }
        Alternative::Super(class) => classes::member(ev, *class, Through::Super, name),
        Alternative::Dict(items) => collections::dictionary_method(items, name),
        Alternative::Standard(module) => {
            Alternative::Standard(format!("{module}.{name}").into()).into()
        }
        Alternative::Namespace(namespace) => {
            Alternative::Method(namespace.clone(), name.into()).into()
        }
        Alternative::Library(library) if !is_own_attribute(name) => {
            let key = Key::new(name, Kind::Function, Table::Library, "c");
            // A library of unknown name may be a GPU's runtime, and the workspace's function a shim.
            let may_be_shim = library.name.is_none() && ev.state().rules.is_runtime_function(name);
            let presence = if may_be_shim { Presence::Guessed } else { Presence::Required };
            let candidate =
                Candidate { library: Some(library.clone()), ..Candidate::new(key, presence) };
            Value::native(vec![Lead::Key(candidate)])
        }
        Alternative::Native { leads, .. } => {
            Value::native(leads::members(ev.state().rules, leads, name))
        }
        _ => Value::plain(),
    }
}

/// Whether the object of a library has an attribute itself, as ctypes documents it.
fn is_own_attribute(name: &str) -> bool {
    name.starts_with("__")
        || matches!(name, "_handle" | "_name" | "_FuncPtr" | "_func_flags_" | "_func_restype_")
}

/// A function's or class's `__name__`.
pub fn name_of<'a>(ev: &impl Evaluate<'a>, definition: Definition) -> Text {
    let (state, file) = (ev.state(), definition.file);
    let is_findable = state.module(file).handed_on.binary_search(&definition.id).is_ok();
    let callable = state.callable(definition);
    Text::known(callable.name(), is_findable.then_some(Written { file, span: callable.span }))
}

fn own_name<'a>(ev: &impl Evaluate<'a>, definition: Definition) -> Value {
    Alternative::Text(name_of(ev, definition)).into()
}

/// The native class that an attribute of this name holds by custom, as a rule says.
fn customary<'r>(rules: &'r Rules, name: &str) -> Option<&'r str> {
    let holds_class = |rule: &&ModuleRule| {
        rule.prefix.is_empty()
            && rule.extension.is_some()
            && rule.path.iter().any(|path| path == name)
    };
    rules.modules.iter().find(holds_class)?.extension.as_deref()
}

/// Whether an alternative says nothing of what the value is.
fn is_vague(alternative: &Alternative) -> bool {
    let is_guess = |lead: &Lead| match lead {
        Lead::Path(path) => !path.is_plain() || path.is_guess,
        Lead::Key(_) => false,
        Lead::Guess(_) => true,
    };
    match alternative {
        Alternative::Unknown | Alternative::None => true,
        Alternative::Native { leads, is_named } => leads.iter().all(is_guess) || *is_named,
        _ => false,
    }
}
