//! pybind11, nanobind and `torch::Library`: names that are added to a handle.
//!
//! One pass follows handles through variables and chains of calls. A handle that comes from outside
//! a function stays symbolic, and each call that passes one on becomes a link.

use super::binding::bare;
use super::registry::chain;
use super::{Reader, placed};
use crate::dialect::torch;
use crate::model::{Binding, Fact, Handle, Kind, Link, Owner, Qualified, Role, Root, Slot, Space};
use crate::source::is_macro_like;
use crate::syntax::TokenKind;
use crate::syntax::cpp::{Head, is_keyword};
use rustc_hash::FxHashMap;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub enum Flavor {
    Module,
    Class,
    Operators,
    /// A parameter whose type does not say.
    Unsure,
}

#[derive(Clone)]
pub struct Value {
    pub handle: Handle,
    pub flavor: Flavor,
}

pub struct Handles<'r, 'a> {
    pub reader: &'r mut Reader<'a>,
    pub variables: FxHashMap<&'a str, Value>,
    /// What each expression that was read gave, by its first token. No expression is read twice.
    known: FxHashMap<usize, Option<Value>>,
    dialect: &'static str,
    uses_bindings: bool,
}

fn method_kind(method: &str) -> Option<Kind> {
    Some(match method {
        "def" | "def_static" => Kind::Function,
        "def_readwrite" | "def_readonly" | "def_ro" | "def_rw" => Kind::Field,
        "value" => Kind::Constant,
        _ if !method.starts_with("def_") => return None,
        _ if ["def_prop", "def_read", "def_ro_", "def_rw_"]
            .iter()
            .any(|start| method.starts_with(start)) =>
        {
            Kind::Field
        }
        _ => return None,
    })
}

fn declares_class(word: &str) -> bool {
    word.ends_with("class_")
        || matches!(
            word,
            "classh"
                | "enum_"
                | "native_enum"
                | "exception"
                | "register_exception"
                | "register_local_exception"
                | "bind_vector"
                | "bind_map"
        )
}

/// The flavor of the handle that a macro with a block declares.
fn entry_point(word: &str) -> Option<Flavor> {
    match word {
        "PYBIND11_MODULE" | "PYBIND11_EMBEDDED_MODULE" | "NB_MODULE" => Some(Flavor::Module),
        _ => word
            .strip_prefix("STABLE_")
            .unwrap_or(word)
            .starts_with("TORCH_LIBRARY")
            .then_some(Flavor::Operators),
    }
}

pub fn is_trigger(word: &str) -> bool {
    method_kind(word).is_some()
        || declares_class(word)
        || matches!(
            word,
            "attr"
                | "impl"
                | "def_submodule"
                | "RegisterOperators"
                | "PYBIND11_MODULE"
                | "NB_MODULE"
        )
        || matches!(
            word,
            "TORCH_LIBRARY"
                | "TORCH_LIBRARY_FRAGMENT"
                | "TORCH_LIBRARY_IMPL"
                | "TORCH_SELECTIVE_NAME"
                | "TORCH_SELECTIVE_SCHEMA"
                | "TORCH_FN"
        )
        || word.starts_with("PyModule_Add")
}

pub fn read(reader: &mut Reader) {
    let (code, outline) = (reader.code, reader.outline);
    let (mut dialect, mut uses_bindings, mut is_relevant) = ("pybind11", false, false);
    for word in code.tokens.iter().filter(|token| token.is_word()).map(|token| token.text) {
        match word {
            "nb" | "nanobind" | "NB_MODULE" => (dialect, uses_bindings) = ("nanobind", true),
            "py" | "pybind11" | "PYBIND11_MODULE" => uses_bindings = true,
            _ => {
                is_relevant |= word.starts_with("Py")
                    || matches!(word, "Library" | "RegisterOperators" | "module_")
                    || entry_point(word).is_some()
            }
        }
    }
    uses_bindings |= reader
        .unit
        .includes
        .iter()
        .any(|path| path.contains("pybind") || path.contains("nanobind"));
    if !is_relevant && !uses_bindings {
        return;
    }
    let mut handles = Handles {
        reader,
        variables: FxHashMap::default(),
        known: FxHashMap::default(),
        dialect,
        uses_bindings,
    };
    let mut heads = outline.heads.iter().filter(|head| head.body.is_some()).peekable();
    for at in 0..code.end() {
        if let Some(head) = heads.next_if(|head| head.body == Some(at)) {
            handles.enter(head);
        }
        if code.word(at).is_some() && !matches!(code.before(at, 1), "." | "->" | "::") {
            handles.statement(at);
        }
    }
}

impl<'a> Handles<'_, 'a> {
    fn enter(&mut self, head: &Head) {
        let code = self.reader.code;
        let arguments = code.arguments(head.open);
        self.variables.clear();
        if let Some((flavor, [name, .., variable])) =
            entry_point(code.text(head.name)).zip(Some(&arguments[..]))
        {
            let name = code.text(name.start);
            let is_open =
                name == "_" || (is_macro_like(name) && name.len() > 4 && !name.starts_with('_'));
            let variable = if flavor == Flavor::Module { &arguments[1] } else { variable };
            let handle =
                Handle::of(if is_open { Root::Unknown } else { Root::Named(name.to_owned()) });
            self.variables.insert(code.text(variable.start), Value { handle, flavor });
            return;
        }
        for (number, (range, name)) in
            arguments.into_iter().zip(Head::parameter_names(code, head.open)).enumerate()
        {
            let Some(name) = name else { continue };
            let has =
                |test: &dyn Fn(&str) -> bool| (range.start..name).any(|at| test(code.text(at)));
            let is_called_module =
                code.is(name, "m") || code.text(name).to_lowercase().contains("mod");
            let flavor = match () {
                _ if has(&|word| word == "Library") => Flavor::Operators,
                _ if has(&declares_class) => Flavor::Class,
                _ if has(&|word| matches!(word, "module" | "module_")) => Flavor::Module,
                _ if is_called_module
                    && has(&|word| matches!(word, "PyObject" | "handle" | "object")) =>
                {
                    Flavor::Module
                }
                _ => Flavor::Unsure,
            };
            let symbol =
                Qualified::new(code.path(head.name), &self.reader.outline.scopes[head.scope].path);
            let handle = Handle::of(Root::Symbol { symbol, slot: Slot::Parameter(number as u8) });
            self.variables.insert(code.text(name), Value { handle, flavor });
        }
    }

    fn statement(&mut self, at: usize) {
        let code = self.reader.code;
        let value = self.expression(at);
        if let Some((variable, value)) =
            code.word(at.wrapping_sub(2)).zip(value).filter(|_| code.before(at, 1) == "=")
        {
            self.variables.insert(variable, value);
            return;
        }
        let Some(last) = code.path_end(at) else { return };
        let open = code.after_angles(last + 1);
        let is_head = self.reader.outline.head_at(last).is_some_and(|head| head.name == last);
        self.c_api(last, open);
        if !code.is(open, "(")
            || is_head
            || is_keyword(code.text(last))
            || is_macro_like(code.text(last))
            || self.known.contains_key(&at)
        {
            return;
        }
        for (number, argument) in code.arguments(open).into_iter().enumerate() {
            if let Some(value) =
                self.argument(argument).filter(|value| value.flavor != Flavor::Unsure)
            {
                self.link(last, Slot::Parameter(number as u8), value.handle);
            }
        }
    }

    pub fn link(&mut self, last: usize, slot: Slot, handle: Handle) {
        let symbol = self.reader.qualified(last);
        self.reader.facts.links.push(Link { symbol, slot, handle });
    }

    pub fn argument(&mut self, range: Range<usize>) -> Option<Value> {
        self.expression(
            range.start + usize::from(matches!(self.reader.code.text(range.start), "&" | "*")),
        )
    }

    /// The handle that the expression at `at` gives. Reading it adds its facts.
    fn expression(&mut self, at: usize) -> Option<Value> {
        if let Some(known) = self.known.get(&at) {
            return known.clone();
        }
        let (value, next) = self.primary(at)?;
        let value = self.methods(value, next);
        self.known.insert(at, value.clone());
        value
    }

    fn primary(&mut self, at: usize) -> Option<(Value, usize)> {
        let code = self.reader.code;
        let last = code.path_end(at)?;
        let (word, after) = (code.text(last), code.after_angles(last + 1));
        if let Some(value) = self.variables.get(word).filter(|_| last == at && !code.is(after, "("))
        {
            return Some((value.clone(), at + 1));
        }
        if code.is(after, ".") && code.text(after + 1).starts_with("def") && self.uses_bindings {
            return Some((
                Value { handle: Handle::of(Root::Unknown), flavor: Flavor::Unsure },
                after,
            ));
        }
        let variable = code.word(after);
        let open = after + usize::from(variable.is_some());
        let argument = |number: usize| code.arguments(open).get(number).cloned();
        let value = match word {
            _ if !matches!(code.text(open), "(" | "{") => return None,
            _ if declares_class(word) => self.class(last, argument(0)?, argument(1)?)?,
            "handle" | "module" | "module_" | "cast" | "borrow" | "reinterpret_borrow"
            | "reinterpret_steal" | "static_cast" | "THPObjectPtr" => {
                self.argument(argument(0)?)?
            }
            "import" | "import_" | "PyImport_ImportModule" => {
                Value { handle: module_named(&code.string(argument(0)?)?), flavor: Flavor::Module }
            }
            "PyModule_Create" | "PyModuleDef_Init" => self
                .argument(argument(0)?)
                .or_else(|| self.module_definition(code.text(open + 2)))?,
            "RegisterOperators" => {
                Value { handle: Handle::of(Root::Unknown), flavor: Flavor::Operators }
            }
            "MAKE_TORCH_LIBRARY" | "MAKE_TORCH_LIBRARY_IMPL" => Value {
                handle: Handle::of(Root::Named(code.text(open + 1).to_owned())),
                flavor: Flavor::Operators,
            },
            _ => return None,
        };
        self.variables.extend(variable.map(|variable| (variable, value.clone())));
        // `RegisterOperators("ns::op", f)` is its own first call.
        if word == "RegisterOperators" {
            self.operator(&value, "op", open);
        }
        Some((value, code.next(open)))
    }

    /// `py::class_<T, Base>(scope, "Name")` and its kin.
    fn class(&mut self, word: usize, scope: Range<usize>, name: Range<usize>) -> Option<Value> {
        let code = self.reader.code;
        code.word(scope.start)?;
        let owner = self.argument(scope).map_or(Handle::of(Root::Unknown), |value| value.handle);
        let mut fact = self.attribute(&owner, name, Kind::Type)?;
        let types = code.split(word + 2..code.after_angles(word + 1) - 1);
        fact.classes = types
            .iter()
            .filter_map(|range| code.path_end(range.start))
            .map(|last| self.reader.qualified(last))
            .collect();
        fact.classes.retain(|class| !class.name().ends_with("_ptr"));
        fact.bindings.extend(fact.classes.first().cloned().map(Binding::Named));
        let handle = owner.class(&fact.name);
        self.reader.add(fact);
        Some(Value { handle, flavor: Flavor::Class })
    }

    /// The fact for an attribute whose name is the string in `range`.
    pub fn attribute(&self, owner: &Handle, range: Range<usize>, kind: Kind) -> Option<Fact> {
        let range = bare(self.reader.code, range);
        let fact = self.reader.fact(
            self.reader.code.string(range.clone())?,
            Role::Definition,
            kind,
            self.dialect,
            range,
        );
        Some(Fact { owner: Owner::Handle(owner.clone()), space: Space::Extension, ..fact })
    }

    fn methods(&mut self, mut value: Value, from: usize) -> Option<Value> {
        let code = self.reader.code;
        for (name, open) in chain(code, from) {
            let first = || code.arguments(open).into_iter().next();
            match code.text(name) {
                _ if value.handle.path.len() > crate::source::limits::LINK_DEPTH => return None,
                "cast" | "ptr" | "get" | "release" | "def_buffer" | "finalize" => {}
                method if value.flavor == Flavor::Operators => self.operator(&value, method, open),
                _ if value.flavor == Flavor::Unsure
                    && !(self.uses_bindings && code.text(name).starts_with("def")) =>
                {
                    return None;
                }
                "export_values" => self.export_values(&value.handle),
                "def_submodule" => {
                    let fact = self.attribute(&value.handle, first()?, Kind::Module)?;
                    value =
                        Value { handle: value.handle.child(&fact.name), flavor: Flavor::Module };
                    self.reader.add(fact);
                }
                "attr" if code.is(code.next(open), "=") => {
                    let mut fact = self.attribute(&value.handle, first()?, Kind::Constant)?;
                    let source = code.next(open) + 1;
                    let is_sibling = code.is(source + 2, "attr")
                        && self
                            .variables
                            .get(code.text(source))
                            .is_some_and(|other| other.handle == value.handle);
                    fact.bindings.extend(
                        code.string(code.inside(source + 3))
                            .filter(|_| is_sibling)
                            .map(Binding::Sibling),
                    );
                    self.reader.add(fact);
                }
                "attr" => value.handle = value.handle.child(&code.string(first()?)?),
                method => self.member(&value, method_kind(method)?, open),
            }
        }
        Some(value)
    }

    fn member(&mut self, owner: &Value, kind: Kind, open: usize) {
        let code = self.reader.code;
        let arguments = code.arguments(open);
        let Some(first) = arguments.first() else { return };
        let constructor = code
            .path_end(first.start)
            .filter(|&last| code.is(last, "init") && code.before(last, 1) == "::")
            .map(|last| {
                let fact = self.reader.fact(
                    "__init__".to_owned(),
                    Role::Definition,
                    Kind::Method,
                    self.dialect,
                    last..last + 1,
                );
                Fact { owner: Owner::Handle(owner.handle.clone()), space: Space::Extension, ..fact }
            });
        let Some(mut fact) =
            constructor.or_else(|| self.attribute(&owner.handle, first.clone(), kind))
        else {
            return;
        };
        fact.bindings.extend(
            arguments
                .get(1)
                .filter(|_| kind != Kind::Constant)
                .and_then(|range| self.reader.binding(range.clone())),
        );
        fact.doc = arguments.iter().skip(2).find_map(|range| code.string(range.clone()));
        let stated = arguments
            .iter()
            .find_map(|range| code.path_end(range.start).filter(|&last| code.is(last, "sig")));
        fact.signature = stated.and_then(|last| code.string(code.inside(last + 1)));
        self.reader.add(fact);
    }

    /// Puts an enumeration's values into its module as well.
    fn export_values(&mut self, class: &Handle) {
        let mut module = Handle { is_class: false, ..class.clone() };
        module.path.pop();
        let owner = Owner::Handle(class.clone());
        let values = self
            .reader
            .facts
            .facts
            .iter()
            .rev()
            .take_while(|fact| fact.owner == owner)
            .filter(|fact| fact.kind == Kind::Constant);
        let exported: Vec<Fact> = values
            .map(|fact| Fact { owner: Owner::Handle(module.clone()), ..Fact::clone(fact) })
            .collect();
        exported.into_iter().for_each(|fact| self.reader.add(fact));
    }

    fn operator(&mut self, library: &Value, method: &str, open: usize) {
        let code = self.reader.code;
        let role = match method {
            "def" | "op" => Role::Definition,
            "impl" | "impl_UNBOXED" => Role::Implementation,
            _ => return,
        };
        let arguments = code.arguments(open);
        let Some(mut range) = arguments.first().map(|first| bare(code, first.clone())) else {
            return;
        };
        // `op(options().schema("…").kernel(…))`.
        if let Some(schema) =
            range.clone().find(|&at| code.is(at, "schema") && code.is_kind(at + 2, TokenKind::Text))
        {
            range = code.inside(schema + 1);
        }
        let (Some(schema), place) =
            (code.string(range.clone()), self.reader.unit.place(range.clone()))
        else {
            return;
        };
        let is_spelled = self.reader.unit.is_spelled(range.start)
            && place.span.start == code.tokens[range.start].inner_span().start;
        let Some(fact) =
            torch::operator(&schema, role, place.span, is_spelled, library.handle.clone())
        else {
            return;
        };
        let bindings = arguments
            .last()
            .filter(|_| arguments.len() > 1)
            .and_then(|range| self.reader.binding(range.clone()));
        self.reader.add(Fact {
            span: fact.span,
            bindings: bindings.into_iter().collect(),
            ..placed(fact, place)
        });
    }
}

/// The handle for a dotted name. Keys start at the extension module, which by custom is the first
/// private part of the name, or else the last.
pub fn module_named(dotted: &str) -> Handle {
    let parts: Vec<&str> = dotted.split('.').collect();
    let start = parts.iter().position(|part| part.starts_with('_')).unwrap_or(parts.len() - 1);
    parts[start + 1..]
        .iter()
        .fold(Handle::of(Root::Named(parts[start].to_owned())), |handle, part| handle.child(part))
}
