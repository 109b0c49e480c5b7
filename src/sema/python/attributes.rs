//! `base.name`, for each thing that `base` may be.

use super::classes::{self, Through};
use super::matching::find;
use super::native::{self, AskedOf, Candidate, Ground, NativeRef, SharedLibrary};
use super::text::{Text, TextSource};
use super::value::{Alternative, Expression, PyDef, Value};
use super::{Evaluator, collections, foreign_stores, members, typed};
use crate::model::{Key, Kind, Presence, Table};
use crate::sema::Evidence;

/// `receiver` is the expression for `base`, from which a guess may draw its support.
pub fn attribute(ev: &Evaluator, base: &Value, name: &str, receiver: Option<Expression>) -> Value {
    let guess = |ground| Value::native([NativeRef::guess(name, ground, receiver)]);
    let base = base.contents();
    // What seems to be nothing but `None` is given its value by code that was not seen.
    if base.alternatives() == [Alternative::None] {
        return guess(Ground::Unknown);
    }
    base.map(|base| match base {
        Alternative::Unknown => guess(Ground::Unknown),
        Alternative::Outside(path) => guess(Ground::Outside(path.clone())),
        Alternative::Native { refs, .. } if let [NativeRef::Guess(only)] = &refs[..] => {
            match &only.ground {
                Ground::Outside(_) => guess(only.ground.clone()),
                _ => guess(Ground::Unknown),
            }
        }
        known => of_known(ev, known, name).asked_of(receiver),
    })
}

fn of_known(ev: &Evaluator, base: &Alternative, name: &str) -> Value {
    match base {
        Alternative::Class(definition) if name == "__name__" => own_name(ev, *definition),
        Alternative::Function(closure) if name == "__name__" => own_name(ev, closure.function),
        Alternative::Function(closure) => {
            foreign_stores::on_wrapper(ev, closure.function, name).unwrap_or_else(Value::plain)
        }
        // Whatever asks `None` for an attribute has made sure that it is something else.
        Alternative::None => Value::default(),
        Alternative::Loaded(dialect) => {
            let table = ev.rules.registry(dialect, Kind::Operator);
            let operator = Key::new(name, Kind::Operator, table, dialect);
            if ev.rules.is_respelled(&operator) {
                return Value::native([Candidate::spelled(operator, Presence::Possible).into()]);
            }
            Value::native([NativeRef::guess(name, Ground::Loaded(dialect.clone()), None)])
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
        Alternative::Library(library) if !is_own_attribute(name) => symbol(ev, library, name),
        Alternative::Object(class) => {
            Value::native(native::members(ev.rules, class, name, AskedOf::Instance))
        }
        Alternative::Native { refs, .. } => of_native(ev, refs, name),
        _ => Value::plain(),
    }
}

/// The attribute of a native name. That name may be a module or a class, so that the path just grows.
/// Or it is a field or a constant, and the attribute is asked of what that holds.
fn of_native(ev: &Evaluator, refs: &[NativeRef], name: &str) -> Value {
    if refs.iter().any(NativeRef::is_member) {
        return ev.attribute(&typed::held_by(ev, refs), name);
    }
    let members = native::members(ev.rules, refs, name, AskedOf::Itself);
    let is_ruled = members.iter().any(|member| member.as_key().is_some());
    if !is_ruled && let Some(held) = typed::data(ev, refs) {
        return ev.attribute(&held, name);
    }
    Value::native(members)
}

fn symbol(ev: &Evaluator, library: &SharedLibrary, name: &str) -> Value {
    let key = Key::new(name, Kind::Function, Table::Library, "c");
    let candidate = if library.name.is_none() && ev.rules.is_runtime_function(name) {
        Candidate::new(key, Evidence::RuntimeShim)
    } else {
        Candidate::spelled(key, Presence::Required)
    };
    Value::native([Candidate { library: Some(library.clone()), ..candidate }.into()])
}

/// Whether the object of a library has an attribute itself, as ctypes documents it.
fn is_own_attribute(name: &str) -> bool {
    name.starts_with("__")
        || matches!(name, "_handle" | "_name" | "_FuncPtr" | "_func_flags_" | "_func_restype_")
}

/// A function's or class's `__name__`.
pub fn name_of(ev: &Evaluator, definition: PyDef) -> Text {
    let file = definition.file;
    let is_findable = ev.module(file).handed_on.binary_search(&definition.id).is_ok();
    let callable = ev.callable(definition);
    Text::known(callable.name(), is_findable.then_some(TextSource { file, span: callable.span }))
}

fn own_name(ev: &Evaluator, definition: PyDef) -> Value {
    Alternative::Text(name_of(ev, definition)).into()
}
