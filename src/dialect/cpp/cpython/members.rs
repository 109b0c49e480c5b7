//! Tables of methods, of fields and of slots.

use super::described::{Described, Initialiser, field, literal};
use crate::dialect::cpp::arguments::callable;
use crate::dialect::cpp::implied;
use crate::dialect::cpp::reader::Reader;
use crate::dialect::cpp::values::Attribute;
use crate::model::{
    Appearance, Definition, GapCause, Handle, HandleRoot, Kind, MemberForm, OpenName, Qualified,
    Slot, Start, Table,
};
use crate::syntax::Code;
use crate::syntax::python::stated_signature;
use std::ops::Range;

pub const DIALECT: &str = "cpython";

/// The handle that stands for whatever the table or the type at `variable` is given to.
pub fn table(reader: &Reader, variable: usize) -> Handle {
    let scope = &reader.outline.scope_at(variable).path;
    let symbol = Qualified::new(reader.code.text(variable), scope);
    Handle::of(HandleRoot::Symbol { symbol, slot: Slot::Table })
}

/// The opening brace of each entry of the table whose type is at `kind`, and the table's handle.
fn entries(reader: &Reader, kind: usize) -> Option<(Vec<usize>, Handle)> {
    let code = reader.code;
    let Initialiser { variable, mut open } = Initialiser::at(code, kind)?;
    // `std::array` takes a second pair of braces.
    open += usize::from(code.is(open + 1, "{") && code.is(open + 2, "{"));
    Some((
        code.level(code.inside(open)).filter(|&entry| code.is(entry, "{")).collect(),
        table(reader, variable),
    ))
}

/// A docstring may start with a signature: `fire($module, heat, /)\n--\n\nFires.`
pub fn documented(doc: Option<String>) -> Definition {
    let Some((head, rest)) = doc.as_deref().and_then(|doc| doc.split_once(")\n--\n")) else {
        return Definition { doc, ..Definition::default() };
    };
    let (name, parameters) = head.split_once('(').unwrap_or((head, ""));
    // The first parameter, if it has a `$`, is the module or the object.
    let others = match parameters.strip_prefix('$') {
        Some(all) => {
            all.split_once(',').map_or("", |(_, others)| others).trim_start_matches([' ', '/', ','])
        }
        None => parameters,
    };
    let signature = Some(stated_signature(&format!("def {name}({others})")));
    Definition { signature, doc: Some(rest.trim().to_owned()), ..Definition::default() }
        .appearing(|it| it.is_signature_python = true)
}

/// Notes what the flags in the entry of a method or a field say.
fn note_flags(code: &Code, entry: usize, appearance: &mut Appearance) {
    let has = |flag: &str| code.has(code.inside(entry), flag);
    if has("METH_STATIC") {
        appearance.form = MemberForm::Static;
    } else if has("METH_CLASS") {
        appearance.form = MemberForm::ClassMethod;
    } else if has("READONLY") || has("Py_READONLY") {
        appearance.form = MemberForm::ReadOnly;
    }
    if has("METH_NOARGS") {
        appearance.parameter_types = Some(Vec::new());
    } else if has("METH_O") {
        appearance.parameter_types = Some(vec![String::new()]);
    }
}

/// `{"name", function, METH_O, "doc"}` for each entry of a `PyMethodDef`, and its like for a
/// `PyGetSetDef` or a `PyMemberDef`.
pub fn methods(reader: &mut Reader, described: &Described, at: usize) {
    let code = reader.code;
    let Some((entries, owner)) = entries(reader, at) else { return };
    // A macro that is not known stands for entries, as Argument Clinic's `FIRE_METHODDEF` does.
    let is_macro = |token: &usize| code.word(*token).is_some();
    if let Some(initialiser) = Initialiser::at(code, at)
        && !entries.is_empty()
        && let Some(call) = code.level(code.inside(initialiser.open)).find(is_macro)
    {
        reader.add_gap(OpenName::any_in(owner.clone(), Table::Extension), call, GapCause::Macro);
    }
    for entry in entries {
        let field = |name: &str, position: usize| field(code, entry, name, position);
        let (kind, name, function, doc) = match code.text(at) {
            "PyMethodDef" => {
                (Kind::Function, field("ml_name", 0), field("ml_meth", 1), field("ml_doc", 3))
            }
            "PyGetSetDef" => (Kind::Field, field("name", 0), field("get", 1), field("doc", 3)),
            _ => (Kind::Field, field("name", 0), None, field("doc", 4)),
        };
        let binding = function.and_then(|function| reader.binding(function));
        let made =
            binding.as_ref().and_then(|it| described.all.get(described.made.get(it.name()?)?));
        let definition = Definition {
            returned: Vec::from_iter(
                made.map(|it| Start::Instance(table(reader, it.variable)).into()),
            ),
            bindings: Vec::from_iter(binding),
            ..documented(doc.and_then(|doc| described.doc(code, doc)))
        };
        if let Some(name) = name.and_then(|name| literal(code, name)) {
            add(reader, &owner, name, kind, definition.appearing(|it| note_flags(code, entry, it)));
        }
    }
}

/// `{Py_tp_methods, methods}` or `{Py_mod_exec, fill}`, for each entry of a table of slots.
pub fn slots(reader: &mut Reader, at: usize) {
    let code = reader.code;
    let Some((entries, owner)) = entries(reader, at) else { return };
    for entry in entries {
        if let (Some(name), Some(value)) =
            (field(code, entry, "slot", 0), code.arguments(entry).pop())
        {
            let start = value.start + if code.is(value.start, ".") { 3 } else { 0 };
            slot(reader, &owner, Some(name.start), start..value.end);
        }
    }
}

/// Gives a type or a module what one of its fields or slots holds. `name` is that one's token.
pub fn slot(reader: &mut Reader, owner: &Handle, name: Option<usize>, value: Range<usize>) {
    let code = reader.code;
    let Some(held) = callable(code, value.clone()).filter(|at| code.word(*at).is_some()) else {
        return;
    };
    let word = name.map_or("", |name| code.text(name));
    match (name, implied::members(word)) {
        (Some(name), [member]) => {
            let definition = Definition {
                bindings: Vec::from_iter(reader.binding(value)),
                ..Definition::default()
            };
            reader.add_implied(owner, member, name, DIALECT, definition);
        }
        _ if word == "Py_mod_exec" => reader.link(held, Slot::Parameter(0), owner.clone()),
        _ if word.ends_with("tp_base") => {}
        // By position, any name may be that of a table. Of `methods.data()`, that is the first.
        _ => reader.link(held, Slot::Table, owner.clone()),
    }
}

pub fn add(
    reader: &mut Reader,
    owner: &Handle,
    name: Range<usize>,
    kind: Kind,
    definition: Definition,
) {
    reader.add_attribute(Attribute::new(owner, name, kind, DIALECT, definition));
}
