//! pybind11 and nanobind, whose forms are nearly the same, and PyTorch's classes, which copy them.

use super::arguments::{Method, chain};
use super::names::Names;
use super::reader::Reader;
use super::values::{Attribute, Flavor, Follow, HandleValue};
use super::{members, returned};
use crate::model::{
    Appearance, Binding, DeclaredModule, Definition, Fact, GapCause, Handle, HandleRoot, Kind,
    MemberForm, Owner, Qualified, Start,
};
use crate::source::is_macro_like;
use crate::syntax::cpp::Head;
use crate::syntax::{Code, Token, TokenKind};
use std::ops::Range;
use std::sync::Arc;

/// Other owners' facts before `export_values` among which the values of its enumeration are looked for.
const LATEST_FACTS: usize = 4096;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum BindingLibrary {
    #[default]
    Pybind11,
    Nanobind,
    Torch,
}

fn member_kind(method: &str) -> Option<Kind> {
    let is_field = |rest: &str| ["prop", "read", "ro", "rw"].iter().any(|s| rest.starts_with(s));
    match method {
        "def" | "def_static" | "def_staticmethod" | "def_classmethod" => Some(Kind::Function),
        "value" | "str_value" => Some(Kind::Constant),
        // `def_property_readonly`, `def_readwrite_static`, `def_prop_ro`, `def_rw`
        _ => method.strip_prefix("def_").is_some_and(is_field).then_some(Kind::Field),
    }
}

#[rustfmt::skip]
pub fn declares_class(word: &str) -> bool {
    word.ends_with("class_") || matches!(word,
        "classh" | "enum_" | "native_enum" | "exception" | "register_exception"
        | "register_local_exception" | "bind_vector" | "bind_map" | "new_warning_type"
        | "pure_subclass" | "mlir_attribute_subclass" | "mlir_type_subclass" | "mlir_value_subclass")
}

fn is_entry_point(word: &str) -> bool {
    matches!(word, "PYBIND11_MODULE" | "PYBIND11_EMBEDDED_MODULE" | "NB_MODULE")
}

pub fn is_trigger(word: &str) -> bool {
    member_kind(word).is_some()
        || declares_class(word)
        || is_entry_point(word)
        || matches!(word, "attr" | "def_submodule" | "add_object" | "setattr")
}

/// Whether a method adds a name, whatever its receiver's type is.
pub fn defines(method: &str) -> bool {
    method.starts_with("def")
}

/// Whether a method gives its receiver back.
pub fn is_conversion(method: &str) -> bool {
    matches!(
        method,
        "cast" | "ptr" | "get" | "release" | "def_buffer" | "def_cast" | "finalize" | "freeze"
    )
}

/// Whether a method of a module or a class leaves its names as they are.
#[rustfmt::skip]
fn only_reads(method: &str) -> bool {
    matches!(method,
        "doc" | "import" | "import_" | "reload" | "inc_ref" | "dec_ref" | "ref_count" | "is" | "is_none"
        | "is_valid" | "equal" | "contains" | "get_type" | "type" | "str" | "begin" | "end")
}

/// What a parameter is whose type has this word.
pub fn flavor(word: &str) -> Option<Flavor> {
    match word {
        "module" | "module_" => Some(Flavor::Module),
        "handle" | "object" => Some(Flavor::Object),
        _ => declares_class(word).then_some(Flavor::Class),
    }
}

/// A handle once it is converted to the type that the tokens of `stated` spell, as by
/// `static_cast<py::class_<Pot>>(m.attr("Pot"))`.
pub fn converted(reader: &Reader, value: HandleValue, stated: Range<usize>) -> HandleValue {
    let code = reader.code;
    let Some((word, flavor)) = stated.into_iter().find_map(|at| Some((at, flavor(code.text(at))?)))
    else {
        return value;
    };
    match flavor {
        Flavor::Class if !value.handle.is_class => {
            let first = code.path_end(word + 2).filter(|_| code.is(word + 1, "<"));
            let handle = Handle { is_class: true, ..value.handle };
            HandleValue { handle, flavor, class: first.map(|last| reader.qualified(last)) }
        }
        Flavor::Module if !value.handle.is_class => HandleValue { flavor, ..value },
        _ => value,
    }
}

/// The root for a module or namespace whose name is a macro that only the build defines, such as
/// `EXTENSION_NAME`, or such a macro pasted to a suffix: `EXTENSION_NAME_cache`. `_C` and `CPU` are
/// names.
pub fn left_to_build(name: &Token) -> Option<HandleRoot> {
    let text = name.text;
    let first_lower = text.find(|c: char| c.is_ascii_lowercase());
    let length = match first_lower {
        Some(_) if name.exact => return None,
        Some(lower) => text[..lower].rfind('_')?,
        None => text.len(),
    };
    let (head, suffix) = text.split_at(length);
    let is_macro = is_macro_like(head) && head.len() > 4 && !head.starts_with('_');
    is_macro.then(|| HandleRoot::Built { name_macro: head.to_owned(), suffix: suffix.to_owned() })
}

/// Whether the variable at `at` is used as only a module is: `m.def(…)`, `m.attr("a") = …` or
/// `class_<A>(m, "A")`.
pub fn is_used_as_module(code: &Code, at: usize) -> bool {
    if code.is(at + 1, ".") {
        return is_trigger(code.text(at + 2)) && !code.is(at + 2, "value");
    }
    code.before(at, 1) == "(" && declares_class(code.text(code.before_angles(at.wrapping_sub(2))))
}

/// The variable and the module of `PYBIND11_MODULE(name, m) {`.
pub fn entry_point(code: &Code, head: &Head) -> Option<(usize, HandleValue)> {
    if !is_entry_point(code.text(head.name)) {
        return None;
    }
    let [name, variable, ..] = &code.arguments(head.open)[..] else { return None };
    let name = code.tokens.get(name.start)?;
    let root = left_to_build(name).unwrap_or_else(|| HandleRoot::Declared(name.text.to_owned()));
    Some((variable.start, HandleValue::new(root, Flavor::Module)))
}

/// Notes the module that an entry point declares, at its name.
pub fn add_module(reader: &mut Reader, head: &Head, module: &HandleValue) {
    let name = head.open + 1;
    let library = match reader.code.text(head.name) {
        "NB_MODULE" => BindingLibrary::Nanobind,
        word if is_entry_point(word) => BindingLibrary::Pybind11,
        _ => return,
    };
    if reader.unit.is_in_file(name) {
        let root = module.handle.root.clone();
        let dialect = library.dialect().to_owned();
        reader.facts.modules.push(DeclaredModule { root, dialect, span: reader.unit.span(name) });
    }
}

impl BindingLibrary {
    /// The library that a file's namespaces, entry points or includes show.
    pub fn of(reader: &Reader) -> Option<BindingLibrary> {
        let code = reader.code;
        let mut found = None;
        for (at, token) in code.tokens.iter().enumerate() {
            match token.text {
                "nanobind" | "NB_MODULE" => return Some(BindingLibrary::Nanobind),
                "nb" if code.is(at + 1, "::") => return Some(BindingLibrary::Nanobind),
                "pybind11" | "PYBIND11_MODULE" | "PYBIND11_EMBEDDED_MODULE" => {
                    found = Some(BindingLibrary::Pybind11);
                }
                "py" if code.is(at + 1, "::") => found = Some(BindingLibrary::Pybind11),
                _ => {}
            }
        }
        let includes = |part: &str| reader.unit.includes.iter().any(|path| path.contains(part));
        found
            .or_else(|| includes("nanobind").then_some(BindingLibrary::Nanobind))
            .or_else(|| includes("pybind").then_some(BindingLibrary::Pybind11))
    }

    fn dialect(self) -> &'static str {
        match self {
            BindingLibrary::Pybind11 => "pybind11",
            BindingLibrary::Nanobind => "nanobind",
            BindingLibrary::Torch => crate::dialect::torch::DIALECT,
        }
    }

    /// The handle that the call of the name at `last` makes.
    pub fn construct<'a>(
        self,
        pass: &mut impl Follow<'a>,
        last: usize,
        open: usize,
    ) -> Option<HandleValue> {
        let code = pass.reader().code;
        let rules = pass.reader().rules;
        let argument = |number: usize| code.arguments(open).get(number).cloned();
        let word = code.text(last);
        match word {
            "import" | "import_" => Some(HandleValue::module(Handle::dotted(
                &code.string(argument(0)?)?,
                HandleRoot::Named,
            ))),
            // `py::module m("name")`, as entry points once made their module.
            "module" | "module_" | "create_extension_module"
                if let Some(name) = code.string(argument(0)?) =>
            {
                Some(HandleValue::module(Handle::dotted(&name, HandleRoot::Declared)))
            }
            // `py::setattr(m, "name", value)`
            "setattr" => {
                let owner = pass.argument(argument(0)?)?;
                if !matches!(owner.flavor, Flavor::Module | Flavor::Class) {
                    pass.reader().note_gap(&owner, last, GapCause::UntypedUse);
                    return None;
                }
                self.assignment(pass, &owner.handle, argument(1)?, argument(2)?.start);
                Some(owner)
            }
            "handle" | "module" | "module_" | "cast" | "borrow" | "reinterpret_borrow"
            | "reinterpret_steal" | "static_cast" => {
                let value = pass.argument(argument(0)?)?;
                Some(converted(pass.reader(), value, last..open))
            }
            _ if rules.conventions.handle_wrappers.iter().any(|name| name == word) => {
                pass.argument(argument(0)?)
            }
            // `py::class_<Pot> pot(m.attr("Pot"))`
            _ if declares_class(word) && argument(1).is_none() => {
                let value = pass.argument(argument(0)?)?;
                Some(converted(pass.reader(), value, last..open))
            }
            _ if declares_class(word) => self.class_in(pass, last, open),
            _ => None,
        }
    }

    /// The class of a call that takes its scope, its name and perhaps its bases. `word` is the
    /// token that has the C++ classes as its template arguments.
    pub fn class_in<'a>(
        self,
        pass: &mut impl Follow<'a>,
        word: usize,
        open: usize,
    ) -> Option<HandleValue> {
        let code = pass.reader().code;
        let [scope, name, others @ ..] = &code.arguments(open)[..] else { return None };
        code.word(scope.start)?;
        let owner = pass.owner(scope.clone());
        let mut bases = Vec::new();
        for other in others {
            // `py::base<Pet>()`, or the variable that holds the class of `Pet`.
            match code.path_end(other.start).filter(|last| code.is(*last, "base")) {
                Some(last) if code.is(last + 1, "<") => {
                    bases.extend(code.path_end(last + 2).map(|base| pass.reader().qualified(base)))
                }
                _ if let Some(base) = pass.argument(other.clone()).and_then(|it| it.class) => {
                    bases.push(base)
                }
                // A variable may hold a base that Python defines.
                _ if other.len() == 1 && pass.reader().holds_object(other.start) => {
                    bases.push(Qualified::new(code.text(other.start), ""));
                }
                _ => {}
            }
        }
        self.class(pass.reader(), word, &owner, name.clone(), bases)
    }

    /// `py::class_<T, Base>(scope, "Name")` and its kin.
    pub fn class(
        self,
        reader: &mut Reader,
        word: usize,
        owner: &Handle,
        name: Range<usize>,
        bases: Vec<Qualified>,
    ) -> Option<HandleValue> {
        let code = reader.code;
        // `Guarded<py::class_<Pot>>(m, "Pot")`
        let inner = code
            .path_end(word + 2)
            .filter(|it| code.is(word + 1, "<") && declares_class(code.text(*it)));
        let open = code.after_angles(word + 1);
        let word = inner.unwrap_or(word);
        let types = code.split(word + 2..code.after_angles(word + 1) - 1);
        let named = types.iter().filter_map(|range| code.path_end(range.start));
        // A holder, such as `std::shared_ptr<T>`, is no base.
        let named = named
            .map(|last| reader.behind_alias(last))
            .filter(|last| !code.text(*last).ends_with("_ptr"));
        let arguments = |last: usize| {
            Names::new(reader).spelled_type(last + 2..code.after_angles(last + 1) - 1)
        };
        let (mut classes, instantiations): (Vec<_>, Vec<_>) =
            named.map(|last| (reader.qualified(last), arguments(last))).unzip();
        let class = classes.first().cloned();
        classes.extend(bases.into_iter().filter(|_| class.is_some()));
        let bound = class.clone().map(Binding::Named);
        // Its docstring follows its name, or the base of a `native_enum`.
        let after =
            code.level(name.end..code.end()).take_while(|at| !matches!(code.text(*at), ")" | "}"));
        let mut texts = after
            .filter(|at| code.is_kind(*at, TokenKind::Text))
            .map(|at| code.tokens[at].value())
            .skip(usize::from(code.is(word, "native_enum")))
            .peekable();
        let doc = texts.peek().is_some().then(|| texts.collect());
        // An `enum.IntEnum`, and nanobind's arithmetic one, has the members of `int` too.
        let has_others = |at: usize| {
            matches!(
                code.text(at),
                "dynamic_attr"
                    | "metaclass"
                    | "is_arithmetic"
                    | "is_str"
                    | "type_slots"
                    | "custom_type_setup"
            ) || (code.text(at).starts_with("\"enum.") && !code.is(at, "\"enum.Enum\""))
        };
        let is_enumeration = code.text(word).contains("enum");
        let is_plain = code.text(word).contains("class") || is_enumeration;
        let is_open = !is_plain || inner.is_some() || code.inside(open).any(has_others);
        let bindings = Vec::from_iter(bound);
        let container = types.first().filter(|_| code.text(word).starts_with("bind_"));
        let typed = |range: &Range<usize>| {
            Start::Typed {
                text: code.render(range.clone()),
                scope: reader.outline.path_at(code, word),
            }
            .into()
        };
        let returned = Vec::from_iter(container.map(typed));
        let definition = Definition {
            bindings,
            classes,
            instantiations,
            doc,
            is_open,
            is_enumeration,
            returned,
            appearance: self.appearance_of_class(code, word, open).kept(),
            ..Definition::default()
        };
        let attribute = Attribute::new(owner, name, Kind::Type, self.dialect(), definition);
        let handle =
            reader.add_attribute(Attribute { bound_class: types.first().cloned(), ..attribute })?;
        members::implied(reader, &handle, word, self.dialect(), Definition::default());
        let flavor =
            if self == BindingLibrary::Torch { Flavor::ScriptClass } else { Flavor::Class };
        Some(HandleValue { handle, flavor, class })
    }

    /// What the call of `word`, such as `nb::enum_<Clay>(m, "Clay", nb::is_flag())`, says beside its class's name.
    fn appearance_of_class(self, code: &Code, word: usize, open: usize) -> Appearance {
        let has = |option: &str| code.has(code.inside(open), option);
        let third = code.arguments(open).get(2).cloned();
        let python_base = match code.text(word) {
            "enum_" if self == BindingLibrary::Nanobind => {
                let number = if has("is_arithmetic") { "Int" } else { "" };
                Some(format!("enum.{number}{}", if has("is_flag") { "Flag" } else { "Enum" }))
            }
            "native_enum" => Some(third.and_then(|it| code.string(it)).unwrap_or_default()),
            name if name.ends_with("exception") => Some(match third {
                Some(base) => {
                    code.text(base.start).strip_prefix("PyExc_").unwrap_or_default().to_owned()
                }
                None => "Exception".to_owned(),
            }),
            _ => None,
        };
        let form = if has("is_final") { MemberForm::Final } else { MemberForm::Plain };
        Appearance { python_base, ..Appearance::of(form) }
    }

    /// Reads a call on a handle, and gives the handle that it returns.
    pub fn method<'a>(
        self,
        pass: &mut impl Follow<'a>,
        value: HandleValue,
        method: Method,
    ) -> Option<HandleValue> {
        let code = pass.reader().code;
        let first = || code.arguments(method.open).into_iter().next();
        match code.text(method.name) {
            name if is_conversion(name) => {}
            "export_values" => export_values(pass.reader(), &value.handle),
            "def_pickle" => {
                let dialect = self.dialect();
                let plain = Definition::default();
                members::implied(pass.reader(), &value.handle, method.name, dialect, plain);
            }
            "add_object" => {
                let given = code.arguments(method.open).get(1)?.start;
                self.assignment(pass, &value.handle, first()?, given);
            }
            "def_submodule" => {
                let doc =
                    code.arguments(method.open).get(1).and_then(|doc| code.string(doc.clone()));
                let plain = Definition { doc, ..Definition::default() };
                let submodule =
                    Attribute::new(&value.handle, first()?, Kind::Module, self.dialect(), plain);
                return pass.reader().add_attribute(submodule).map(HandleValue::module);
            }
            "attr" if code.is(code.next(method.open), "=") => {
                // An attribute of a mere object is no part of a module.
                if value.flavor == Flavor::Object {
                    pass.reader().note_gap(&value, method.name, GapCause::UntypedUse);
                    return None;
                }
                self.assignment(pass, &value.handle, first()?, code.next(method.open) + 1);
            }
            "attr" => {
                let name = code.string(first()?)?;
                if matches!(name.as_str(), "__dict__" | "__setattr__") {
                    pass.reader().note_gap(&value, method.name, GapCause::UntypedUse);
                }
                let handle = value.handle.child(&name);
                return Some(HandleValue { handle, class: None, ..value });
            }
            name if let Some(kind) = member_kind(name) => {
                members::read(pass.reader(), &value.handle, kind, method, self.dialect());
            }
            name if only_reads(name) || value.flavor == Flavor::Object => return None,
            // A method of a project's own kind of class may add names, and gives its receiver back.
            name => {
                pass.reader().note_gap(&value, method.name, GapCause::UnknownMethod);
                let mut rest = chain(code, code.next(method.open));
                if !defines(name) && !rest.any(|it| defines(code.text(it.name))) {
                    return None;
                }
            }
        }
        // `py::handle(object).cast<py::module>()`
        if code.is(method.name, "cast") {
            return Some(converted(pass.reader(), value, method.name..method.open));
        }
        Some(value)
    }

    /// `m.attr("name") = …`, whose right side starts at `source`.
    fn assignment<'a>(
        self,
        pass: &mut impl Follow<'a>,
        owner: &Handle,
        name: Range<usize>,
        source: usize,
    ) {
        let code = pass.reader().code;
        let mut definition = Definition::default();
        // `m.attr("turn") = m.attr("rope")`
        if code.is(source + 2, "attr")
            && let Some(other) = code.string(code.inside(source + 3))
            && pass
                .argument(source..source + 1)
                .is_some_and(|value| value.handle == owner.child(&other))
        {
            definition.bindings.push(Binding::Sibling(other));
        }
        let reader = pass.reader();
        let mut kind = Kind::Constant;
        // `m.attr("turn") = py::cpp_function(&turn)`
        if let Some(maker) = code.path_end(source).filter(|last| code.is(*last, "cpp_function")) {
            definition.bindings.extend(reader.binding(source..code.next(maker + 1)));
            kind = Kind::Function;
        } else {
            definition.returned.extend(returned::of_value(reader, source));
        }
        reader.add_attribute(Attribute::new(owner, name, kind, self.dialect(), definition));
    }
}

/// Puts an enumeration's values into its module as well.
fn export_values(reader: &mut Reader, class: &Handle) {
    let mut module = Handle { is_class: false, ..class.clone() };
    if module.path.pop().is_none() {
        return;
    }
    let owner = Owner::Handle(class.clone());
    let mut others = 0;
    let is_near = |fact: &&Arc<Fact>| {
        others += usize::from(fact.owner != owner);
        others < LATEST_FACTS
    };
    let members =
        reader.facts.facts.iter().rev().take_while(is_near).filter(|fact| fact.owner == owner);
    let exported: Vec<Fact> = members
        .filter(|fact| fact.kind == Kind::Constant)
        .map(|fact| Fact { owner: Owner::Handle(module.clone()), ..Fact::clone(fact) })
        .collect();
    for fact in exported {
        reader.add(fact);
    }
}
