//! CPython's own API: method tables, and the modules and types that they are given to.

use super::reader::Reader;
use super::values::{Flavor, Follow, Value};
use crate::model::{Definition, Handle, Kind, Qualified, Root, Slot};
use crate::syntax::cpp::is_keyword;
use crate::syntax::{Code, TokenKind};
use std::ops::Range;

const DIALECT: &str = "cpython";

pub fn is_trigger(word: &str) -> bool {
    word.starts_with("PyModule_Add")
}

/// A macro that holds `METH_O` makes an entry of a method table.
pub fn is_method_flag(word: &str) -> bool {
    word.starts_with("METH_")
}

/// Whether a word shows that its file may use the API.
pub fn is_telling(word: &str) -> bool {
    word.starts_with("Py")
}

/// What a parameter is whose type has this word.
pub fn flavor(word: &str) -> Option<Flavor> {
    (word == "PyObject").then_some(Flavor::Object)
}

/// A variable with a list in braces: `PyMethodDef methods[] = {`.
struct Initialiser {
    variable: usize,
    open: usize,
}

impl Initialiser {
    /// The one whose type is at `kind`.
    fn at(code: &Code, kind: usize) -> Option<Initialiser> {
        let ends_head = |at: &usize| matches!(code.text(*at), "{" | ";" | "(" | ")" | "*");
        let open = code.level(kind..code.end()).take(10).find(ends_head)?;
        if !code.is(open, "{") {
            return None;
        }
        let is_variable =
            |at: &usize| code.word(*at).is_some() && matches!(code.text(at + 1), "[" | "=" | "{");
        Some(Initialiser { variable: (kind + 1..open).rev().find(is_variable)?, open })
    }

    fn first_string(&self, code: &Code) -> Option<String> {
        let at =
            code.level(code.inside(self.open)).find(|&at| code.is_kind(at, TokenKind::Text))?;
        Some(code.tokens[at].value())
    }
}

/// The handle that stands for whatever the table at `variable` is given to.
fn table(reader: &Reader, variable: usize) -> Handle {
    let scope = &reader.outline.scope_at(variable).path;
    let symbol = Qualified::new(reader.code.text(variable), scope);
    Handle::of(Root::Symbol { symbol, slot: Slot::Table })
}

/// The module that the call of the name at `last` gives.
pub fn construct<'a>(pass: &mut impl Follow<'a>, last: usize, open: usize) -> Option<Value> {
    let code = pass.reader().code;
    match code.text(last) {
        "PyImport_ImportModule" => {
            Some(Value::module(Handle::dotted(&code.string(code.inside(open))?, Root::Named)))
        }
        // `PyModule_Create(&definition)`
        "PyModule_Create" | "PyModuleDef_Init" => {
            pass.argument(code.inside(open)).or_else(|| defined_module(code, code.text(open + 2)))
        }
        _ => None,
    }
}

/// The module that the `PyModuleDef` called `variable` describes.
fn defined_module(code: &Code, variable: &str) -> Option<Value> {
    let kinds = (0..code.end()).filter(|&at| code.is(at, "PyModuleDef"));
    let definitions = kinds.filter_map(|at| Initialiser::at(code, at));
    let mut named = definitions.filter(|definition| code.is(definition.variable, variable));
    let name = named.find_map(|definition| definition.first_string(code))?;
    Some(Value::module(Handle::dotted(&name, Root::Declared)))
}

/// Reads what starts with the name that ends at `last`; `next` is the token after it.
pub fn statement<'a>(pass: &mut impl Follow<'a>, last: usize, next: usize) {
    let (code, rules) = (pass.reader().code, pass.reader().rules);
    let is_adder = |name: &str| rules.conventions.table_adders.iter().any(|adder| adder == name);
    match code.text(last) {
        "PyMethodDef" => method_table(pass.reader(), last, Kind::Function),
        "PyGetSetDef" | "PyMemberDef" => method_table(pass.reader(), last, Kind::Field),
        "PyModuleDef" | "PyTypeObject" => owner_of_tables(pass.reader(), last),
        "return" => returned_table(pass.reader(), last),
        name if name == "PyModule_AddFunctions" || is_adder(name) => added_table(pass, next),
        name if is_trigger(name) => added_object(pass, next),
        _ => {}
    }
}

/// `{"name", function, METH_O}`, for each entry.
fn method_table(reader: &mut Reader, at: usize, kind: Kind) {
    let code = reader.code;
    let Some(Initialiser { variable, mut open }) = Initialiser::at(code, at) else { return };
    // `std::array` takes a second pair of braces.
    open += usize::from(code.is(open + 1, "{") && code.is(open + 2, "{"));
    let owner = table(reader, variable);
    for entry in code.level(code.inside(open)).filter(|&entry| code.is(entry, "{")) {
        if let [key, function, ..] = &code.arguments(entry)[..] {
            // The name may follow a cast: `(char*)"name"`.
            let text = key.clone().find(|&at| code.is_kind(at, TokenKind::Text));
            let bindings = Vec::from_iter(reader.binding(function.clone()));
            let definition = Definition { bindings, ..Definition::default() };
            add(reader, &owner, text.unwrap_or(key.start)..key.end, kind, definition);
        }
    }
}

/// `PyModuleDef module = {…, "name", …, methods};` owns each table that it mentions.
fn owner_of_tables(reader: &mut Reader, kind: usize) {
    let code = reader.code;
    let Some(initialiser) = Initialiser::at(code, kind) else { return };
    let Some(name) = initialiser.first_string(code) else { return };
    let owner = match name.rsplit_once('.') {
        _ if code.is(kind, "PyModuleDef") => Handle::dotted(&name, Root::Declared),
        Some((module, class)) => Handle::dotted(module, Root::Named).class(class),
        None => Handle::dotted(&name, Root::Named),
    };
    for at in code.level(code.inside(initialiser.open)) {
        if code.word(at).is_some_and(|word| !is_keyword(word)) {
            reader.link(at, Slot::Table, owner.clone());
        }
    }
}

/// `PyMethodDef* functions() { return methods; }`
fn returned_table(reader: &mut Reader, keyword: usize) {
    let (code, variable) = (reader.code, keyword + 1);
    if code.word(variable).is_none() || !matches!(code.text(variable + 1), ";" | ".") {
        return;
    }
    let Some(head) = reader.outline.head_at(keyword) else { return };
    if code.has(head.start..head.name, "PyMethodDef") {
        let symbol = Qualified::new(code.path(head.name), &reader.outline.scopes[head.scope].path);
        reader.link(variable, Slot::Table, Handle::of(Root::Symbol { symbol, slot: Slot::Result }));
    }
}

/// `PyModule_AddFunctions(module, methods)`. The first argument may be a table that grows.
fn added_table<'a>(pass: &mut impl Follow<'a>, open: usize) {
    let code = pass.reader().code;
    let [target, added, ..] = &code.arguments(open)[..] else { return };
    let Some(added) = code.path_end(added.start) else { return };
    let owner = match pass.argument(target.clone()) {
        Some(Value { handle, flavor: Flavor::Module | Flavor::Object }) => handle,
        _ => table(pass.reader(), target.start),
    };
    let slot = if code.is(added + 1, "(") { Slot::Result } else { Slot::Table };
    pass.reader().link(added, slot, owner);
}

/// `PyModule_AddObject(module, "Name", (PyObject*)&NameType)` and its kin.
fn added_object<'a>(pass: &mut impl Follow<'a>, open: usize) {
    let code = pass.reader().code;
    let [module, name, rest @ ..] = &code.arguments(open)[..] else { return };
    let names_type =
        |at: usize| code.text(at).ends_with("Type") || code.text(at).ends_with("Class");
    let is_type = rest.first().is_some_and(|value| value.clone().any(names_type));
    let owner = pass.owner(module.clone());
    let kind = if is_type { Kind::Type } else { Kind::Constant };
    add(pass.reader(), &owner, name.clone(), kind, Definition::default());
}

fn add(
    reader: &mut Reader,
    owner: &Handle,
    name: Range<usize>,
    kind: Kind,
    definition: Definition,
) {
    if let Some(fact) = reader.attribute(owner, name, kind, DIALECT, definition) {
        reader.add(fact);
    }
}
