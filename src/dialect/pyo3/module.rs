//! `#[pymodule]`, and the functions that fill a module.

use super::reader::Reader;
use crate::model::{Handle, Key, Kind, Root, Slot};
use crate::syntax::TokenKind;
use crate::syntax::rust::Item;
use rustc_hash::FxHashMap;

/// Tokens after `PyModule::new` in which its `add_submodule` is looked for.
const SUBMODULE_REACH: usize = 4096;
/// Tokens of a call in which its name or its `wrap_pyfunction!` is looked for.
const CALL_START: usize = 8;

/// The variables of a function that hold a module.
type Modules<'a> = FxHashMap<&'a str, Handle>;

impl<'a> Reader<'a> {
    /// The handle of an item under `#[pymodule]`. If another module takes it in, it is a submodule.
    pub(super) fn declared_module(&mut self, item: &Item, outer: Option<&Handle>) -> Handle {
        let name = self.code.text(item.keyword + 1);
        let owner = outer.cloned().unwrap_or_else(|| self.symbol(name, Slot::Module));
        let name = self.define(self.export(item, "pymodule", Kind::Module, owner.clone()));
        owner.child(&name)
    }

    pub(super) fn function(&mut self, item: &Item, outer: Option<&Handle>) {
        let code = self.code;
        let Some(body) = item.body else { return };
        let mut modules = self.module_parameters(item, outer);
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

    fn module_parameters(&mut self, item: &Item, outer: Option<&Handle>) -> Modules<'a> {
        let code = self.code;
        let own = match outer {
            Some(outer) if self.has(item, "pymodule_init") => Some(outer.clone()),
            _ => self.has(item, "pymodule").then(|| self.declared_module(item, outer)),
        };
        let mut modules = Modules::default();
        let parameters = code.arguments(code.after_angles(item.keyword + 2));
        for (number, parameter) in parameters.into_iter().enumerate() {
            if code.has(parameter.clone(), "PyModule") {
                let given = self.symbol(code.text(item.keyword + 1), Slot::Parameter(number as u8));
                modules.insert(code.text(parameter.start), own.clone().unwrap_or(given));
            }
        }
        modules
    }

    /// `let sub = PyModule::new(py, "sub")?; … m.add_submodule(&sub)`
    fn new_module(&mut self, at: usize, open: usize, body: usize, modules: &mut Modules<'a>) {
        let (code, variable) = (self.code, self.code.before(at, 4));
        let is_text = |inner: &usize| code.is_kind(*inner, TokenKind::Text);
        let Some(name) = code.inside(open).take(CALL_START).find(is_text) else { return };
        let adds_it = |add: &usize| {
            code.is(*add, "add_submodule") && code.has(code.inside(add + 1), variable)
        };
        let addition = (at..code.partner(body)).take(SUBMODULE_REACH).find(adds_it);
        let parent = addition.and_then(|add| modules.get(code.before(add, 2)));
        let parent = parent.cloned().unwrap_or(Handle::of(Root::Unknown));
        self.define_token(name, Kind::Module, parent.clone());
        modules.insert(variable, parent.child(Key::last_name(&code.tokens[name].value())));
    }

    /// `register(m)` or `register(&m)`
    fn hand_on(&mut self, function: usize, open: usize, modules: &Modules) {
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
        let is_wrapper = |at: &usize| code.text(*at).starts_with("wrap_py");
        let (item, slot) =
            match (code.text(method), code.inside(open).take(CALL_START).find(is_wrapper)) {
                ("add" | "setattr", _) if code.is_kind(open + 1, TokenKind::Text) => {
                    // In `m.add("Error", py.get_type::<Error>())` the type is defined elsewhere.
                    let name = code.tokens[open + 1].value();
                    let adds_type =
                        |at: usize| code.text(at).starts_with("get_type") && code.is(at + 3, &name);
                    if !code.inside(open).any(adds_type) {
                        self.define_token(open + 1, Kind::Constant, module);
                    }
                    return;
                }
                ("add_class", _) => (method + 3, Slot::Item),
                (_, Some(wrapper)) if code.is(wrapper, "wrap_pymodule") => {
                    (wrapper + 3, Slot::Module)
                }
                (_, Some(wrapper)) => (wrapper + 3, Slot::Item),
                _ => return,
            };
        if let Some(last) = code.path_end(item) {
            self.link(&code.path(last), slot, module);
        }
    }
}
