//! The items of a file, and of the modules in it.

use super::reader::{Export, Reader};
use crate::model::{Definition, Facts, GapCause, Handle, HandleRoot, Kind, Slot};
use crate::syntax::Code;
use crate::syntax::rust::{self, Item};
use std::ops::Range;

/// Adds to the facts of the Rust module `scope`.
pub fn read<'a>(text: &'a str, code: &'a Code<'a>, scope: &str, facts: Facts) -> Facts {
    let mut reader = Reader { text, code, scope: scope.to_owned(), facts };
    reader.items(0..code.end(), Surroundings::Rust);
    // What a macro's body binds is not read, and may belong to any class.
    for at in (0..code.end()).filter(|at| code.is(*at, "macro_rules")) {
        if code.has(code.inside(at + 3), "pymethods") {
            reader.note_gap(Handle::of(HandleRoot::Unknown), at, GapCause::Macro);
        }
    }
    reader.facts
}

/// What some items stand in.
#[derive(Clone, Copy)]
enum Surroundings<'h> {
    Rust,
    /// `#[pymodule] mod kiln { … }`, which takes in all that Python can see.
    Module(&'h Handle),
    /// `#[pymodule] fn kiln(m: …) { … }`, which takes in the functions under `#[pyfn]`.
    Function(&'h Handle),
}

impl Reader<'_> {
    fn items(&mut self, range: Range<usize>, around: Surroundings) {
        let code = self.code;
        let module = if let Surroundings::Module(module) = around { Some(module) } else { None };
        for item in rust::items(code, range, ";") {
            let name = code.text(item.keyword + 1);
            let owner = module.cloned().unwrap_or_else(|| self.symbol(name, Slot::Item));
            match code.text(item.keyword) {
                "fn" if self.has(&item, "pyfunction") => {
                    self.free_function(&item, "pyfunction", owner)
                }
                "fn" if let Surroundings::Function(module) = around
                    && self.has(&item, "pyfn") =>
                {
                    self.free_function(&item, "pyfn", module.clone());
                }
                "fn" => {
                    let declared = self.own_module(&item, module);
                    self.within(&item, |reader, body| {
                        reader.function(&item, declared.as_ref());
                        reader.items(
                            body,
                            declared.as_ref().map_or(Surroundings::Rust, Surroundings::Function),
                        );
                    });
                }
                "struct" | "enum" if self.has(&item, "pyclass") => self.class(&item, owner),
                "impl" if self.has(&item, "pymethods") => self.methods(&item),
                "type" => self.alias(&item),
                "mod" => {
                    let declared = self.own_module(&item, module);
                    self.within(&item, |reader, body| {
                        reader.items(
                            body,
                            declared.as_ref().map_or(Surroundings::Rust, Surroundings::Module),
                        );
                    });
                }
                "const" if self.has(&item, "pymodule_export") => {
                    self.define(self.export(&item, "pyo3", Kind::Constant, owner));
                }
                "use" if self.has(&item, "pymodule_export") => self.exported_use(&item, &owner),
                _ => self.exception(&item),
            }
        }
    }

    /// Reads the body of a function or an inline module, which is a scope of its own.
    fn within(&mut self, item: &Item, read: impl FnOnce(&mut Self, Range<usize>)) {
        let Some(body) = item.body else { return };
        let outer = self.scope.len();
        self.scope.extend(["::", self.code.text(item.keyword + 1)]);
        read(self, self.code.inside(body));
        self.scope.truncate(outer);
    }

    fn free_function(&mut self, item: &Item, attribute: &'static str, owner: Handle) {
        let has_receiver = self.option(item, attribute, "pass_module").is_some();
        let parameters = self.parameters(item, attribute, usize::from(has_receiver));
        self.define(Export { parameters, ..self.export(item, attribute, Kind::Function, owner) });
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

    /// `pyo3::create_exception!(module, Name, Base)`. The module is only for the error's text.
    fn exception(&mut self, item: &Item) {
        let code = self.code;
        if let Some(last) = code.path_end(item.keyword)
            && code.is(last, "create_exception")
            && let [_, name, base, ..] = &code.arguments(last + 2)[..]
        {
            let owner = self.symbol(code.text(name.start), Slot::Item);
            // `PyValueError` is Python's `ValueError`.
            let python_base =
                code.before(base.end, 1).strip_prefix("Py").unwrap_or_default().to_owned();
            let definition =
                Definition::default().appearing(|it| it.python_base = Some(python_base));
            self.define_token(name.start, Kind::Type, owner, definition);
        }
    }
}
