//! Both forms of `#[pymodule]`, and the functions that fill a module.

use super::Reader;
use crate::model::{Handle, Kind, Root, Slot};
use crate::syntax::TokenKind;
use crate::syntax::rust::Item;
use rustc_hash::FxHashMap;

impl<'a> Reader<'a> {
    /// The handle of an item under `#[pymodule]`. One that another module takes in is a submodule of it.
    fn declared_module(&mut self, item: &Item, outer: Option<&Handle>) -> Handle {
        let at = item.keyword + 1;
        let owner = outer.cloned().unwrap_or_else(|| self.symbol(self.code.text(at), Slot::Module));
        let name =
            self.define(item, at, "pymodule", self.code.text(at), Kind::Module, owner.clone());
        owner.child(&name)
    }

    pub(super) fn inline_module(&mut self, item: &Item, outer: Option<&Handle>) {
        let Some(body) = item.body else { return };
        let module = self.has(item, "pymodule").then(|| self.declared_module(item, outer));
        self.items(self.code.inside(body), module.as_ref());
    }

    /// `#[pymodule_export] use a::{b, c};` or a constant.
    pub(super) fn export(&mut self, item: &Item, module: Handle) {
        let code = self.code;
        if code.is(item.keyword, "const") {
            return drop(self.define(
                item,
                item.keyword + 1,
                "pyo3",
                code.text(item.keyword + 1),
                Kind::Constant,
                module,
            ));
        }
        for at in item.head.clone().filter(|&at| {
            code.word(at).is_some() && matches!(code.text(at + 1), "," | "}" | ";" | "as")
        }) {
            self.link(code.path(at), Slot::Item, module.clone());
            self.link(code.path(at), Slot::Module, module.clone());
        }
    }

    pub(super) fn function(&mut self, item: &Item, outer: Option<&Handle>) {
        let code = self.code;
        let Some(body) = item.body else { return };
        let own = match outer {
            Some(outer) if self.has(item, "pymodule_init") => Some(outer.clone()),
            _ => self.has(item, "pymodule").then(|| self.declared_module(item, outer)),
        };
        let mut modules: FxHashMap<&str, Handle> = FxHashMap::default();
        for (number, parameter) in
            code.arguments(code.after_angles(item.keyword + 2)).into_iter().enumerate()
        {
            if code.has(parameter.clone(), "PyModule") {
                let given =
                    || self.symbol(code.text(item.keyword + 1), Slot::Parameter(number as u8));
                modules.insert(code.text(parameter.start), own.clone().unwrap_or_else(given));
            }
        }
        for at in code.inside(body).filter(|&at| code.word(at).is_some()) {
            let open = code.after_angles(at + 1 + usize::from(code.is(at + 1, "::")));
            if !code.is(open, "(") {
                continue;
            }
            let name =
                code.inside(open).take(8).find(|&inner| code.is_kind(inner, TokenKind::Text));
            match (code.before(at, 2), code.before(at, 1), name) {
                ("PyModule", "::", Some(name)) if code.before(at, 3) == "=" => {
                    let variable = code.before(at, 4);
                    let parent = (at..code.partner(body)).take(4096).find(|&add| {
                        code.is(add, "add_submodule") && code.has(code.inside(add + 1), variable)
                    });
                    let parent = parent
                        .and_then(|add| modules.get(code.before(add, 2)))
                        .cloned()
                        .unwrap_or(Handle::of(Root::Unknown));
                    self.define_token(name, Kind::Module, parent.clone());
                    modules.insert(variable, parent.child(&code.tokens[name].value()));
                }
                (receiver, ".", _) => modules
                    .get(receiver)
                    .into_iter()
                    .for_each(|module| self.addition(at, open, module.clone())),
                _ => {
                    for (number, argument) in code
                        .arguments(open)
                        .into_iter()
                        .enumerate()
                        .filter(|(_, argument)| argument.len() <= 2)
                    {
                        if let Some(module) = modules.get(code.before(argument.end, 1)) {
                            self.link(code.path(at), Slot::Parameter(number as u8), module.clone());
                        }
                    }
                }
            }
        }
    }

    /// A method call on a module, such as `m.add_class::<T>()`.
    fn addition(&mut self, method: usize, open: usize, module: Handle) {
        let code = self.code;
        let wrapper = code.inside(open).take(8).find(|&at| code.text(at).starts_with("wrap_py"));
        let item = match (code.text(method), wrapper) {
            ("add" | "setattr", _) if code.is_kind(open + 1, TokenKind::Text) => {
                // A type is defined where it is declared.
                let adds_type = code.inside(open).any(|at| {
                    code.text(at).starts_with("get_type")
                        && code.text(at + 3) == code.tokens[open + 1].value()
                });
                return if !adds_type {
                    self.define_token(open + 1, Kind::Constant, module)
                };
            }
            ("add_class", _) => code.path_end(method + 3).map(|last| (last, Slot::Item)),
            (_, Some(wrapper)) => code.path_end(wrapper + 3).map(|last| {
                (last, if code.is(wrapper, "wrap_pymodule") { Slot::Module } else { Slot::Item })
            }),
            _ => None,
        };
        if let Some((last, slot)) = item {
            self.link(code.path(last), slot, module);
        }
    }
}
