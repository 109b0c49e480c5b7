//! `#[pymodule]`, and the functions that fill a module.

use super::reader::Reader;
use crate::model::{Binding, Definition, GapCause, Handle, HandleRoot, Key, Kind, Qualified, Slot};
use crate::syntax::TokenKind;
use crate::syntax::rust::Item;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// Tokens after `PyModule::new` in which its `add_submodule` is looked for.
const SUBMODULE_REACH: usize = 4096;
/// Tokens of a call in which its name or its `wrap_pyfunction!` is looked for.
const CALL_START: usize = 16;

/// The variables of a function that hold a module.
type ModuleVariables<'a> = FxHashMap<&'a str, Handle>;

impl<'a> Reader<'a> {
    /// The Python module that an item is or fills. If another module takes it in, it is a submodule.
    pub(super) fn own_module(&mut self, item: &Item, outer: Option<&Handle>) -> Option<Handle> {
        if self.has(item, "pymodule_init") {
            return outer.cloned();
        }
        if !self.has(item, "pymodule") {
            return None;
        }
        let name = self.code.text(item.keyword + 1);
        let owner = outer.cloned().unwrap_or_else(|| self.symbol(name, Slot::Module));
        let name = self.define(self.export(item, "pymodule", Kind::Module, owner.clone()));
        Some(owner.child(&name))
    }

    /// Reads what a function does with modules, from inside its scope.
    pub(super) fn function(&mut self, item: &Item, declared: Option<&Handle>) {
        let code = self.code;
        let Some(body) = item.body else { return };
        let mut modules = self.module_parameters(item, declared);
        for at in code.inside(body).filter(|&at| code.word(at).is_some()) {
            // `f(` or `f::<T>(`
            let open = code.after_angles(at + 1 + usize::from(code.is(at + 1, "::")));
            if !code.is(open, "(") {
                continue;
            }
            match [3, 2, 1].map(|distance| code.before(at, distance)) {
                ["=", "PyModule", "::"] if code.text(at).starts_with("new") => {
                    self.new_module(at, open, body, &mut modules);
                }
                [_, receiver, "."] => {
                    if let Some(module) = modules.get(receiver) {
                        self.addition(at, open, module.clone());
                    }
                }
                _ => self.hand_on(at, open, &modules),
            }
        }
    }

    fn module_parameters(&self, item: &Item, declared: Option<&Handle>) -> ModuleVariables<'a> {
        let code = self.code;
        let (outer, name) = self.scope.rsplit_once("::").unwrap_or_default();
        let mut modules = ModuleVariables::default();
        let parameters = code.arguments(code.after_angles(item.keyword + 2));
        for (number, parameter) in parameters.into_iter().enumerate() {
            if code.has(parameter.clone(), "PyModule") {
                let symbol = Qualified::new(name, outer);
                let slot = Slot::Parameter(number as u8);
                let given = Handle::of(HandleRoot::Symbol { symbol, slot });
                modules.insert(code.text(parameter.start), declared.cloned().unwrap_or(given));
            }
        }
        modules
    }

    /// `let sub: Bound<PyModule> = PyModule::new(py, "sub")?; … m.add_submodule(&sub)`
    fn new_module(
        &mut self,
        at: usize,
        open: usize,
        body: usize,
        modules: &mut ModuleVariables<'a>,
    ) {
        let code = self.code;
        let Some(binder) = (0..at).rev().take(CALL_START).find(|&word| code.is(word, "let")) else {
            return;
        };
        let variable = code.text(binder + 1 + usize::from(code.is(binder + 1, "mut")));
        let is_text = |inner: &usize| code.is_kind(*inner, TokenKind::Text);
        let Some(name) = code.inside(open).take(CALL_START).find(is_text) else { return };
        let adds_it = |add: &usize| {
            code.is(*add, "add_submodule") && code.has(code.inside(add + 1), variable)
        };
        let addition = (at..code.partner(body)).take(SUBMODULE_REACH).find(adds_it);
        let parent = addition.and_then(|add| modules.get(code.before(add, 2)));
        let parent = parent.cloned().unwrap_or(Handle::of(HandleRoot::Unknown));
        self.define_token(name, Kind::Module, parent.clone(), Definition::default());
        modules.insert(variable, parent.child(Key::last_name(&code.tokens[name].value())));
    }

    /// `register(m)` or `register(&m)`
    fn hand_on(&mut self, function: usize, open: usize, modules: &ModuleVariables) {
        let code = self.code;
        for (number, argument) in code.arguments(open).into_iter().enumerate() {
            if argument.len() <= 2
                && let Some(module) = modules.get(code.before(argument.end, 1))
            {
                self.link(&code.path(function), Slot::Parameter(number as u8), module.clone());
            }
        }
    }

    /// A method call on a module, such as `m.add_class::<T>()`.
    fn addition(&mut self, method: usize, open: usize, module: Handle) {
        let code = self.code;
        let (item, slot) = match (code.text(method), self.wrapper(code.inside(open))) {
            ("add" | "setattr", _) => return self.named_addition(open, module),
            ("add_class", _) => (method + 3, Slot::Item),
            (_, Some(wrapper)) if code.is(wrapper, "wrap_pymodule") => (wrapper + 3, Slot::Module),
            (_, Some(wrapper)) => (wrapper + 3, Slot::Item),
            (
                "add_submodule" | "py" | "name" | "getattr" | "gil_used" | "clone" | "as_any"
                | "index",
                _,
            ) => return,
            _ => return self.note_gap(module, method, GapCause::UnknownMethod),
        };
        if let Some(last) = code.path_end(item) {
            self.link(&code.path(last), slot, module);
        }
    }

    /// The `wrap_pyfunction` or `wrap_pymodule` with which some arguments start.
    fn wrapper(&self, arguments: Range<usize>) -> Option<usize> {
        arguments.take(CALL_START).find(|at| self.code.text(*at).starts_with("wrap_py"))
    }

    /// `m.add("HEAT", 9)` or `m.add(intern!(py, "HEAT"), 9)`
    fn named_addition(&mut self, open: usize, module: Handle) {
        let code = self.code;
        let [name, value] = &code.arguments(open)[..] else { return };
        let is_interned = code.path_end(name.start).is_some_and(|last| code.is(last, "intern"));
        let text = if is_interned { name.end - 2 } else { name.start };
        if !code.is_kind(text, TokenKind::Text) {
            return self.note_gap(module, name.start, GapCause::ComputedName);
        }
        // `py.get_type::<Crack>()` or `Crack::type_object(py)`, under the type's own name.
        let name = code.tokens[text].value();
        let is_type = |at: &usize| {
            code.is(*at, &name)
                && (code.is(at + 1, ">") || code.text(at + 2).starts_with("type_object"))
        };
        if let Some(class) = value.clone().find(is_type) {
            return self.link(&code.path(class), Slot::Item, module);
        }
        let function = self.wrapper(value.clone()).and_then(|wrapper| code.path_end(wrapper + 3));
        let file = self.scope.split("::").next().unwrap_or_default();
        let binding = function.map(|last| Binding::Named(Qualified::new(code.path(last), file)));
        let kind = if binding.is_some() { Kind::Function } else { Kind::Constant };
        self.define_token(
            text,
            kind,
            module,
            Definition { bindings: Vec::from_iter(binding), ..Definition::default() },
        );
    }
}
