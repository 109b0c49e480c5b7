//! Modules and types, and the calls that add to them.

use super::described::{Described, Description};
use super::members::{self, DIALECT, table};
use super::returned_names;
use crate::dialect::cpp::names::Names;
use crate::dialect::cpp::reader::Reader;
use crate::dialect::cpp::values::{Flavor, Follow, HandleValue};
use crate::model::helpers::NamePart;
use crate::model::{
    Binding, Definition, Detail, Fact, GapCause, Handle, HandleRoot, Key, Kind, Owner, Qualified,
    Signature, Slot, Table,
};
use crate::source::is_macro_like;
use crate::syntax::Code;
use std::ops::Range;

/// The module that a `PyModuleDef` describes. Python imports it by the name of its entry point,
/// whatever the description says.
fn module(code: &Code, described: &Described, description: &Description) -> Option<Handle> {
    let stated = description.name(code).and_then(|name| code.string(name));
    let is_only = described.all.values().filter(|other| other.is_module).count() == 1;
    match (&described.entry_points[..], stated) {
        ([entry], stated)
            if is_only && stated.as_deref().is_none_or(|name| Key::last_name(name) != *entry) =>
        {
            Some(Handle::of(HandleRoot::Declared((*entry).to_owned())))
        }
        (_, stated) => Some(Handle::dotted(&stated?, HandleRoot::Declared)),
    }
}

/// The module or type that the call of the name at `last` gives.
pub fn construct<'a>(
    pass: &mut impl Follow<'a>,
    described: &Described,
    last: usize,
    open: usize,
) -> Option<HandleValue> {
    let code = pass.reader().code;
    let description = || described.named_in(code, code.inside(open));
    match code.text(last) {
        "PyImport_ImportModule" | "PyImport_AddModule" => Some(HandleValue::module(
            Handle::dotted(&code.string(code.inside(open))?, HandleRoot::Named),
        )),
        // `PyModule_Create(&definition)`
        "PyModule_Create" | "PyModule_Create2" | "PyModuleDef_Init" => pass
            .argument(code.inside(open))
            .or_else(|| Some(HandleValue::module(module(code, described, description()?)?))),
        "PyModule_GetDict" => {
            let module = pass.argument(code.inside(open))?;
            // A dictionary is filled in too many ways.
            pass.reader().note_gap(&module, last, GapCause::UntypedUse);
            Some(HandleValue::module(module.handle))
        }
        word if word.starts_with("PyType_From") => {
            let variable = description()?.variable;
            let class = Some(Qualified::new(code.text(variable), ""));
            Some(HandleValue {
                handle: table(pass.reader(), variable),
                flavor: Flavor::Class,
                class,
            })
        }
        _ => None,
    }
}

/// Reads what starts with the name that ends at `last`; `next` is the token after it.
pub fn statement<'a>(pass: &mut impl Follow<'a>, described: &Described, last: usize, next: usize) {
    let code = pass.reader().code;
    let rules = pass.reader().rules;
    let is_adder = |name: &str| rules.conventions.table_adders.iter().any(|adder| adder == name);
    match code.text(last) {
        "PyMethodDef" | "PyGetSetDef" | "PyMemberDef" => {
            members::methods(pass.reader(), described, last)
        }
        "PyType_Slot" | "PyModuleDef_Slot" => members::slots(pass.reader(), last),
        "return" => returned_table(pass.reader(), described, last),
        name if name == "PyModule_AddFunctions"
            || is_adder(name)
            || is_given_list(pass.reader(), next) =>
        {
            added_table(pass, next)
        }
        "PyModule_AddType" => added_type(pass, described, next),
        "PyModule_AddIntMacro" | "PyModule_AddStringMacro" => added_macro(pass, next),
        // These serve any object, and only a module's attribute is a key.
        "PyObject_SetAttrString" | "PyDict_SetItemString" => {
            let first = code.arguments(next).into_iter().next();
            match first.and_then(|first| pass.argument(first)) {
                Some(owner) if owner.flavor == Flavor::Module => {
                    added_object(pass, described, next)
                }
                Some(owner) => pass.reader().note_gap(&owner, last, GapCause::UntypedUse),
                None => {}
            }
        }
        name if name.starts_with("PyModule_Add") => added_object(pass, described, next),
        name if let Some(description) = described.all.get(name)
            && description.variable == last =>
        {
            owner_of_tables(pass.reader(), described, description)
        }
        _ => {}
    }
}

/// A module or a type owns what its fields hold, under the name that it states.
fn owner_of_tables(reader: &mut Reader, described: &Described, description: &Description) {
    let code = reader.code;
    let stated = description.name(code).and_then(|name| code.string(name));
    let handle = match stated.as_deref().map(|name| name.rsplit_once('.').ok_or(name)) {
        _ if description.is_module => module(code, described, description),
        Some(Ok((module, class))) => Some(Handle::dotted(module, HandleRoot::Named).class(class)),
        Some(Err(name)) => Some(Handle::dotted(name, HandleRoot::Named)),
        None => None,
    };
    if let Some(handle) = handle {
        reader.link(description.variable, Slot::Table, handle);
    }
    let owner = table(reader, description.variable);
    for (name, value) in &description.fields {
        // By position, a base looks like a table.
        if described.named_in(code, value.clone()).is_none() {
            members::slot(reader, &owner, *name, value.clone());
        }
    }
}

/// `PyMethodDef* functions() { return methods; }`, or the slots that `PyModExport_name` returns.
fn returned_table(reader: &mut Reader, described: &Described, keyword: usize) {
    let code = reader.code;
    let variable = keyword + 1;
    if code.word(variable).is_none() || !matches!(code.text(variable + 1), ";" | ".") {
        return;
    }
    let Some(head) = reader.outline.head_at(keyword) else { return };
    if code.has(head.start..head.name, "PyMethodDef") {
        let symbol = Qualified::new(code.path(head.name), &reader.outline.scopes[head.scope].path);
        reader.link(
            variable,
            Slot::Table,
            Handle::of(HandleRoot::Symbol { symbol, slot: Slot::Result }),
        );
    } else if let Some(name) = code.text(head.name).strip_prefix("PyModExport_")
        && described.entry_points.contains(&name)
    {
        reader.link(variable, Slot::Table, Handle::of(HandleRoot::Declared(name.to_owned())));
    }
}

/// Whether the call that opens at `open` is like `append(all, methods)`, after `vector<PyMethodDef> all;`.
fn is_given_list(reader: &Reader, open: usize) -> bool {
    let code = reader.code;
    code.is(open, "(")
        && code.is(open + 2, ",")
        && reader.local(open + 1).is_some_and(|name| {
            code.before(name, 1) == ">" && code.before(name, 2) == "PyMethodDef"
        })
}

/// `PyModule_AddFunctions(module, methods)`. The first argument may be a table that grows.
fn added_table<'a>(pass: &mut impl Follow<'a>, open: usize) {
    let code = pass.reader().code;
    let [target, added, ..] = &code.arguments(open)[..] else { return };
    let Some(mut added) = code.path_end(added.start) else { return };
    // `std::data(methods)`
    if code.is(added, "data") && code.is(added + 1, "(") {
        added = code.path_end(added + 2).unwrap_or(added);
    }
    let owner = match pass.argument(target.clone()) {
        Some(HandleValue { handle, flavor: Flavor::Module | Flavor::Object, .. }) => handle,
        _ => table(pass.reader(), target.start),
    };
    let slot = if code.is(added + 1, "(") { Slot::Result } else { Slot::Table };
    pass.reader().link(added, slot, owner);
}

/// The type that a value is: a `PyTypeObject`, or what was made from a `PyType_Spec`.
fn type_in<'d, 'a>(
    pass: &mut impl Follow<'a>,
    described: &'d Described,
    value: Range<usize>,
) -> Option<&'d Description> {
    let code = pass.reader().code;
    let description = described.named_in(code, value.clone()).or_else(|| {
        // The variable may follow a cast.
        let made = value.clone().find_map(|at| pass.argument(at..value.end)?.class)?;
        described.all.get(made.name())
    });
    description.filter(|it| !it.is_module)
}

/// The definition of a type, which from now on has its members in `class` too.
fn type_definition(
    reader: &mut Reader,
    described: &Described,
    description: &Description,
    class: Handle,
) -> Definition {
    let code = reader.code;
    reader.link(description.variable, Slot::Table, class);
    let base =
        description.named(code, &["tp_base"]).and_then(|base| described.named_in(code, base));
    let classes = [Some(description), base]
        .into_iter()
        .flatten()
        .map(|it| reader.qualified(it.variable))
        .collect();
    let place = Binding::At {
        file: None,
        span: reader.unit.span(description.variable),
        signature: Signature::default(),
    };
    let doc = description.named(code, &["tp_doc"]).and_then(|doc| described.doc(code, doc));
    // Its slots may give it any attribute.
    Definition { bindings: vec![place], classes, is_open: true, ..members::documented(doc) }
}

/// `PyModule_AddObject(module, "Name", (PyObject*)&NameType)` and its kin.
fn added_object<'a>(pass: &mut impl Follow<'a>, described: &Described, open: usize) {
    let code = pass.reader().code;
    let [module, name, rest @ ..] = &code.arguments(open)[..] else { return };
    let owner = pass.owner(module.clone());
    let name = &pass.reader().bare(name.clone());
    let value = rest.first().cloned().unwrap_or_default();
    if added_types(pass.reader(), described, &owner, name.clone(), value.clone()) {
        return;
    }
    if let Some(function) = returned_names::maker_of(pass.reader(), name.clone()) {
        pass.reader().link(function, Slot::Result, owner.clone());
    }
    let names_type =
        |at: usize| code.text(at).ends_with("Type") || code.text(at).ends_with("Class");
    let (kind, definition) =
        match (type_in(pass, described, value.clone()), code.string(name.clone())) {
            (Some(description), Some(name)) => (
                Kind::Type,
                type_definition(pass.reader(), described, description, owner.class(&name)),
            ),
            _ if value.into_iter().any(names_type) => (Kind::Type, Definition::default()),
            _ => (Kind::Constant, Definition::default()),
        };
    members::add(pass.reader(), &owner, name.clone(), kind, definition);
}

/// The types in the table that a value such as `types[i]` or `rows[i].type` is taken from.
fn types_in_table<'d>(
    reader: &Reader,
    described: &'d Described,
    value: Range<usize>,
) -> Vec<&'d Description> {
    let code = reader.code;
    let variable = value.into_iter().find(|at| code.is(at + 1, "["));
    let rows =
        variable.and_then(|at| Names::new(reader).list_of(at)).map(|open| code.arguments(open));
    rows.into_iter()
        .flatten()
        .filter_map(|row| described.named_in(code, row))
        .filter(|it| !it.is_module)
        .collect()
}

/// `PyModule_AddObject(module, names[i], types[i])`, if there are as many names as types.
fn added_types(
    reader: &mut Reader,
    described: &Described,
    owner: &Handle,
    name: Range<usize>,
    value: Range<usize>,
) -> bool {
    let types = types_in_table(reader, described, value);
    if types.is_empty() {
        return false;
    }
    let names = Names::new(reader).of(name.clone()).unwrap_or_default();
    if names.len() != types.len() {
        return false;
    }
    for (pattern, description) in names.into_iter().zip(types) {
        let [NamePart::Text(text)] = &pattern.parts[..] else { continue };
        let definition = type_definition(reader, described, description, owner.class(text));
        let fact = reader.fact(
            text.clone(),
            Kind::Type,
            DIALECT,
            name.clone(),
            Detail::Definition(definition),
        );
        reader.add(Fact {
            owner: Owner::Handle(owner.clone()),
            table: Table::Extension,
            place: pattern.place,
            ..fact
        });
    }
    true
}

/// `PyModule_AddType(module, &NameType)`, which takes the end of the name that the type states.
fn added_type<'a>(pass: &mut impl Follow<'a>, described: &Described, open: usize) {
    let code = pass.reader().code;
    let [module, value] = &code.arguments(open)[..] else { return };
    let mut types = types_in_table(pass.reader(), described, value.clone());
    types.extend(type_in(pass, described, value.clone()));
    // In `PyModule_AddType(module, state->types[i])`, it may be any that names a module.
    if types.is_empty() && code.has(value.clone(), "[") {
        let is_dotted = |it: &&Description| {
            it.name(code).and_then(|name| code.string(name)).is_some_and(|name| name.contains('.'))
        };
        types.extend(described.all.values().filter(|it| !it.is_module).filter(is_dotted));
        types.sort_by_key(|it| it.variable);
    }
    for description in types {
        let Some(tokens) = description.name(code) else { continue };
        let Some(stated) = code.string(tokens.clone()) else { continue };
        let owner = pass.owner(module.clone());
        let name = Key::last_name(&stated);
        let definition = type_definition(pass.reader(), described, description, owner.class(name));
        add_named(pass.reader(), owner, name, tokens, Kind::Type, definition);
    }
}

/// `PyModule_AddIntMacro(module, LIMIT)`.
fn added_macro<'a>(pass: &mut impl Follow<'a>, open: usize) {
    let code = pass.reader().code;
    let [module, value] = &code.arguments(open)[..] else { return };
    let owner = pass.owner(module.clone());
    let reader = pass.reader();
    if let Some(name) = code.word(value.start).filter(|name| is_macro_like(name)) {
        add_named(
            reader,
            owner,
            name,
            value.start..value.start + 1,
            Kind::Constant,
            Definition::default(),
        );
    }
}

fn add_named(
    reader: &mut Reader,
    owner: Handle,
    name: &str,
    tokens: Range<usize>,
    kind: Kind,
    definition: Definition,
) {
    let fact = reader.fact(name.to_owned(), kind, DIALECT, tokens, Detail::Definition(definition));
    reader.add(Fact { owner: Owner::Handle(owner), table: Table::Extension, ..fact });
}
