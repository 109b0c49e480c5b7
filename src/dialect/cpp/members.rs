//! The functions, fields and constants that pybind11 and its kin add to a module or a class.

use super::arguments::{self, Method};
use super::parameters::{Extras, as_python_sees, of_constructor};
use super::reader::Reader;
use super::values::Attribute;
use super::{implied, returned};
use crate::model::{Appearance, Calling, Definition, Handle, Kind, MemberForm, Object, Start};
use std::ops::Range;

/// Adds the members that the word at `at` implies.
pub fn implied(
    reader: &mut Reader,
    owner: &Handle,
    at: usize,
    dialect: &str,
    definition: Definition,
) {
    for name in implied::members(reader.code.text(at)) {
        reader.add_implied(owner, name, at, dialect, definition.clone());
    }
}

/// Whether an `#if` chooses among a call's arguments, so that they are never all there.
fn has_branches(reader: &Reader, open: usize) -> bool {
    let call = reader.unit.extent(open..reader.code.next(open));
    // The labels are in the order of their ends.
    let labels = &reader.unit.labels;
    let first = labels.partition_point(|label| label.span.end <= call.start);
    labels.get(first).is_some_and(|label| label.span.end < call.end)
}

/// What a method such as `def_static`, `def_readonly` or `def_prop_rw` makes.
fn form_of(method: &str) -> MemberForm {
    match method {
        "def" => MemberForm::Plain,
        "def_classmethod" => MemberForm::ClassMethod,
        "value" | "str_value" => MemberForm::Enumerator,
        "def_readwrite" | "def_rw" => MemberForm::Writable,
        "def_property" | "def_prop_rw" => MemberForm::WithSetter,
        _ if method.contains("static") => MemberForm::Static,
        _ => MemberForm::ReadOnly,
    }
}

/// What a call such as `.def(name, function, extras…)` binds.
struct BoundMember<'m> {
    function: Option<&'m Range<usize>>,
    /// How the function gets its object. A field is not called, and so has none.
    object: Option<Object>,
    extras: Extras,
}

impl BoundMember<'_> {
    fn definition(self, reader: &Reader, method: Method) -> Definition {
        let code = reader.code;
        let Extras { named, stated, has_others, nullable, .. } = self.extras;
        let chosen = self.function.and_then(|it| arguments::function(code, it.clone())?.chosen);
        let mut appearance = Appearance {
            form: form_of(code.text(method.name)),
            parameter_types: chosen.map(|all| all.into_iter().map(|it| code.render(it)).collect()),
            presumed: None,
            nullable,
            is_signature_python: stated.is_some(),
            python_base: None,
        };
        let mut calling = Calling::Unknown;
        if let Some((function, object)) = self.function.zip(self.object)
            && !has_branches(reader, method.open)
            && let Calling::Typed { arity, .. } = reader.typed(function.clone(), object)
        {
            let typed = Calling::Typed { object, named: named.clone().map(Box::new), arity };
            if has_others {
                appearance.presumed = Some(typed);
            } else {
                calling = typed;
            }
        }
        // Whatever the function is, the library requires a name for each of its parameters, or for none.
        if calling == Calling::Unknown && !has_others && !has_branches(reader, method.open) {
            appearance.parameter_types =
                named.as_ref().map(|it| vec![String::new(); it.parameters().len()]);
        } else if calling == Calling::Unknown && appearance.presumed.is_none() {
            appearance.parameter_types = None;
        }
        Definition {
            bindings: Vec::from_iter(self.function.and_then(|it| reader.binding(it.clone()))),
            doc: code.arguments(method.open).into_iter().skip(1).find_map(|it| code.string(it)),
            signature: stated.or(named),
            appearance: appearance.kept(),
            calling,
            returned: self
                .function
                .map(|it| returned::of_lambda(reader, it.clone()))
                .unwrap_or_default(),
            ..Definition::default()
        }
    }
}

/// `.def("name", &function, "doc", py::arg("n"))`, `.def(py::init<int>())` and their kin.
pub fn read(reader: &mut Reader, owner: &Handle, kind: Kind, method: Method, dialect: &str) {
    let code = reader.code;
    let arguments = code.arguments(method.open);
    let Some((first, rest)) = arguments.split_first() else { return };

    let is_maker = |last: &usize| code.is(code.after_angles(last + 1), "(");
    if let Some(maker) = code.path_end(first.start).filter(is_maker)
        && !implied::members(code.text(maker)).is_empty()
    {
        let definition = made(reader, maker, method, rest);
        return implied(reader, owner, maker, dialect, definition);
    }
    if let Some((name, at)) = implied::operator(code, first.clone()) {
        let member =
            BoundMember { function: None, object: None, extras: Extras::read(reader, name, rest) };
        let mut definition = member.definition(reader, method);
        if implied::gives_own_class(name) {
            definition.returned.push(Start::Owner.into());
        }
        let definition = definition.appearing(|it| {
            it.form = MemberForm::Operator;
            it.parameter_types = Some(implied::operand_types(code, first.clone(), name));
        });
        return reader.add_implied(owner, name, at, dialect, definition);
    }

    let name = code.string(reader.bare(first.clone())).unwrap_or_default();
    let mut extras = Extras::read(reader, &name, rest.get(1..).unwrap_or(&[]));
    let echo = extras.stated_name;
    let object = match code.text(method.name) {
        // Python gives `__new__` its class first, as it gives a method its object.
        "def_static" if name == "__new__" => {
            extras.named = extras.named.map(|named| named.without_receiver());
            Some(Object::Receiver)
        }
        "def" => Some(Object::Receiver),
        "def_static" => Some(Object::None),
        _ => None,
    };
    let function = if kind == Kind::Constant { None } else { rest.first() };
    let definition = BoundMember { function, object, extras }.definition(reader, method);
    reader.add_attribute(Attribute {
        echo,
        ..Attribute::new(owner, first.clone(), kind, dialect, definition)
    });
}

/// The definition of `py::init<int>()`, or of `py::init(&make)` and `nb::new_([] {…})`, which are
/// given a factory. `maker` is that word, and `rest` are the arguments after its call.
fn made(reader: &Reader, maker: usize, method: Method, rest: &[Range<usize>]) -> Definition {
    let code = reader.code;
    let name = implied::members(code.text(maker))[0];
    let factory = code.arguments(code.after_angles(maker + 1)).into_iter().next();
    let extras = Extras::read(reader, name, rest);
    let is_constructor = matches!(name, "__init__" | "__new__");

    let mut parameters = None;
    if is_constructor
        && factory.is_none()
        && !extras.has_others
        && !has_branches(reader, method.open)
    {
        parameters = of_constructor(code, maker)
            .and_then(|all| as_python_sees(name, all, extras.named.as_ref()));
    }
    let has_own_signature = extras.stated.is_some();
    let object = is_constructor.then_some(Object::None);
    let mut definition =
        BoundMember { function: factory.as_ref(), object, extras }.definition(reader, method);
    if parameters.is_some() && !has_own_signature {
        (definition.signature, definition.calling) = (parameters, Calling::Stated);
        let types =
            of_constructor(code, maker).into_iter().flatten().filter_map(|it| it.stated_type);
        definition = definition.appearing(|it| it.parameter_types = Some(types.collect()));
    }
    if code.is(maker, "init_implicit") {
        definition = definition.appearing(|it| it.form = MemberForm::Converting);
    }
    definition
}
