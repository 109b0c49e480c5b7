//! The items of a file, and of the modules in it.

use super::code;
use super::reader::Reader;
use crate::model::{Facts, Handle, Kind, Root, Slot};
use crate::syntax::rust::{self, Item};
use std::ops::Range;

pub fn read(path: &str, text: &str) -> Result<Facts, String> {
    let code = rust::read(text)?;
    let scope = path.trim_end_matches(".rs").trim_end_matches("/mod").rsplit('/').next();
    let scope = scope.unwrap_or("");
    let mut reader = Reader { text, code: &code, scope, facts: code::read(&code, scope) };
    reader.items(0..code.end(), None);
    Ok(reader.facts)
}

impl Reader<'_> {
    /// Reads the items of a file or of an inline module, which may be a Python module.
    fn items(&mut self, range: Range<usize>, module: Option<&Handle>) {
        let code = self.code;
        for item in rust::items(code, range, ";") {
            let name = code.text(item.keyword + 1);
            let owner = module.cloned().unwrap_or_else(|| self.symbol(name, Slot::Item));
            match code.text(item.keyword) {
                "fn" if self.has(&item, "pyfunction") => {
                    self.define(self.export(&item, "pyfunction", Kind::Function, owner));
                }
                "fn" => self.function(&item, module),
                "struct" | "enum" if self.has(&item, "pyclass") => self.class(&item, owner),
                "impl" if self.has(&item, "pymethods") => self.methods(&item),
                "mod" => self.inline_module(&item, module),
                "const" if self.has(&item, "pymodule_export") => {
                    self.define(self.export(&item, "pyo3", Kind::Constant, owner));
                }
                "use" if self.has(&item, "pymodule_export") => self.exported_use(&item, &owner),
                "create_exception" => self.exception(item.keyword + 2),
                _ => {}
            }
        }
    }

    fn inline_module(&mut self, item: &Item, outer: Option<&Handle>) {
        let Some(body) = item.body else { return };
        let module = self.has(item, "pymodule").then(|| self.declared_module(item, outer));
        self.items(self.code.inside(body), module.as_ref());
    }

    /// `#[pymodule_export] use a::{b, c};`
    fn exported_use(&mut self, item: &Item, module: &Handle) {
        let code = self.code;
        for at in item.head.clone() {
            if code.word(at).is_some() && matches!(code.text(at + 1), "," | "}" | ";" | "as") {
                self.link(&code.path(at), Slot::Item, module.clone());
                self.link(&code.path(at), Slot::Module, module.clone());
            }
        }
    }

    /// `create_exception!(module, Name, Base)`
    fn exception(&mut self, open: usize) {
        if let [module, name, ..] = &self.code.arguments(open)[..] {
            let owner = Handle::of(Root::Named(self.code.before(module.end, 1).to_owned()));
            self.define_token(name.start, Kind::Type, owner);
        }
    }
}
