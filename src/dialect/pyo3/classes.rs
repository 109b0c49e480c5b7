//! `#[pyclass]` and `#[pymethods]`.

use super::reader::{Export, Reader};
use crate::model::{Handle, Kind, Qualified, Slot};
use crate::syntax::rust::{self, Item};

impl<'a> Reader<'a> {
    pub(super) fn class(&mut self, item: &Item, owner: Handle) {
        let (code, at) = (self.code, item.keyword + 1);
        // `#[pyclass(extends = Base)]`
        let base =
            self.option(item, "pyclass", "extends").and_then(|option| code.path_end(option + 2));
        let qualified = |class: usize| Qualified::new(code.text(class), self.scope);
        let classes = [at].into_iter().chain(base).map(qualified).collect();
        let export = self.export(item, "pyclass", Kind::Type, owner.clone());
        let class = owner.class(&self.define(Export { classes, ..export }));
        self.link(code.text(at), Slot::Type, class.clone());

        let Some(body) = item.body else { return };
        let is_enum = code.is(item.keyword, "enum");
        let shows_all = is_enum || self.has_option(item, "pyclass", ["get_all", "set_all"]);
        let kind = if is_enum { Kind::Constant } else { Kind::Field };
        for member in rust::items(code, code.inside(body), ",") {
            let is_shown = shows_all || self.has_option(&member, "pyo3", ["get", "set"]);
            if is_shown && let Some(name) = code.word(member.keyword) {
                let export = self.export(&member, "pyo3", kind, class.clone());
                self.define(Export { at: member.keyword, name, ..export });
            }
        }
    }

    fn has_option(&self, item: &Item, attribute: &'static str, options: [&str; 2]) -> bool {
        options.iter().any(|option| self.option(item, attribute, option).is_some())
    }

    pub(super) fn methods(&mut self, block: &Item) {
        let code = self.code;
        let class = code.path_end(code.after_angles(block.keyword + 1));
        let (Some(class), Some(body)) = (class, block.body) else { return };
        for item in rust::items(code, code.inside(body), ";") {
            if !matches!(code.text(item.keyword), "fn" | "const") {
                continue;
            }
            let export =
                self.export(&item, "pyo3", Kind::Method, self.symbol(code.text(class), Slot::Type));
            self.define(if let Some(name) = self.property(&item) {
                Export { name, kind: Kind::Field, ..export }
            } else if self.has(&item, "new") {
                Export { name: "__new__", ..export }
            } else if self.has(&item, "classattr") {
                Export { kind: Kind::Constant, ..export }
            } else {
                export
            });
        }
    }

    /// The property of `#[getter] fn get_host` or `#[setter(host)] fn f`.
    fn property(&self, item: &Item) -> Option<&'a str> {
        let function = self.code.text(item.keyword + 1);
        for (attribute, start) in [("getter", "get_"), ("setter", "set_")] {
            match self.attributes(item, attribute).pop() {
                Some(given) if given.is_empty() => {
                    return Some(function.strip_prefix(start).unwrap_or(function));
                }
                Some(given) => return Some(self.code.text(given.start).trim_matches('"')),
                None => {}
            }
        }
        None
    }
}
