//! CPython's own API: method tables, and the modules and types that they are given to.

use super::handles::{Flavor, Handles, Value, module_named};
use crate::model::{Fact, Handle, Kind, Qualified, Root, Slot};
use crate::syntax::TokenKind;
use crate::syntax::cpp::is_keyword;

/// Tables that only generated code gives to their owner.
const GENERATED_OWNERS: [(&str, &str); 2] =
    [("torch_functions_manual", "_C._VariableFunctions"), ("variable_methods", "_C._TensorBase")];

fn table(name: &str) -> Handle {
    match GENERATED_OWNERS.iter().find(|(table, _)| *table == name) {
        Some((_, owner)) => module_named(owner),
        None => Handle::of(Root::Symbol { symbol: Qualified::new(name, ""), slot: Slot::Table }),
    }
}

impl Handles<'_, '_> {
    /// Reads what starts with the name that ends at `last`; `next` is the token after it.
    pub(super) fn c_api(&mut self, last: usize, next: usize) {
        let code = self.reader.code;
        let argument = |number: usize| code.arguments(next).get(number).cloned();
        match code.text(last) {
            "PyMethodDef" => self.method_table(last, Kind::Function),
            "PyGetSetDef" | "PyMemberDef" => self.method_table(last, Kind::Field),
            "PyModuleDef" | "PyTypeObject" => {
                let Some((_, open)) = self.initialiser(last) else { return };
                let Some(mut owner) =
                    self.first_string(open).map(|name| (module_named(&name), name))
                else {
                    return;
                };
                if code.is(last, "PyTypeObject")
                    && let Some((module, class)) = owner.1.rsplit_once('.')
                {
                    owner.0 = module_named(module).class(class);
                }
                for word in code
                    .level(code.inside(open))
                    .filter(|&at| code.word(at).is_some_and(|word| !is_keyword(word)))
                {
                    self.link(word, Slot::Table, owner.0.clone());
                }
            }
            "return" if code.word(next).is_some() && matches!(code.text(next + 1), ";" | ".") => {
                let Some(head) = self
                    .reader
                    .outline
                    .head_at(last)
                    .filter(|head| code.has(head.start..head.name, "PyMethodDef"))
                else {
                    return;
                };
                let symbol = Qualified::new(
                    code.path(head.name),
                    &self.reader.outline.scopes[head.scope].path,
                );
                self.link(
                    next,
                    Slot::Table,
                    Handle::of(Root::Symbol { symbol, slot: Slot::Result }),
                );
            }
            name if name == "PyModule_AddFunctions" || name.ends_with("addPyMethodDefs") => {
                let Some((target, added)) =
                    argument(0).zip(argument(1).and_then(|range| code.path_end(range.start)))
                else {
                    return;
                };
                let owner =
                    self.argument(target.clone()).filter(|value| value.flavor == Flavor::Module);
                let slot = if code.is(added + 1, "(") { Slot::Result } else { Slot::Table };
                self.link(
                    added,
                    slot,
                    owner.map_or_else(|| table(code.text(target.start)), |value| value.handle),
                );
            }
            name if name.starts_with("PyModule_Add") => {
                let Some((module, name)) = argument(0).zip(argument(1)) else { return };
                let is_type = argument(2).is_some_and(|value| {
                    value.into_iter().any(|at| {
                        code.text(at).ends_with("Type") || code.text(at).ends_with("Class")
                    })
                });
                let owner =
                    self.argument(module).map_or(Handle::of(Root::Unknown), |value| value.handle);
                self.add(&owner, name, if is_type { Kind::Type } else { Kind::Constant }, None);
            }
            _ => {}
        }
    }

    fn add(
        &mut self,
        owner: &Handle,
        name: std::ops::Range<usize>,
        kind: Kind,
        bound: Option<std::ops::Range<usize>>,
    ) {
        if let Some(fact) = self.attribute(owner, name, kind) {
            let bindings = bound.and_then(|range| self.reader.binding(range)).into_iter().collect();
            self.reader.add(Fact { bindings, dialect: "cpython".to_owned(), ..fact });
        }
    }

    /// The variable and the opening brace in `Type name[] = {`.
    fn initialiser(&self, kind: usize) -> Option<(usize, usize)> {
        let code = self.reader.code;
        let open = code
            .level(kind..code.end())
            .take(10)
            .find(|&at| matches!(code.text(at), "{" | ";" | "(" | ")" | "*"))?;
        let name = (kind + 1..open)
            .rev()
            .take_while(|_| code.is(open, "{"))
            .find(|&at| code.word(at).is_some() && matches!(code.text(at + 1), "[" | "=" | "{"))?;
        Some((name, open))
    }

    fn first_string(&self, open: usize) -> Option<String> {
        let code = self.reader.code;
        code.level(code.inside(open))
            .find(|&at| code.is_kind(at, TokenKind::Text))
            .map(|at| code.tokens[at].value())
    }

    /// The module that the `PyModuleDef` called `variable` describes.
    pub(super) fn module_definition(&self, variable: &str) -> Option<Value> {
        let code = self.reader.code;
        let definitions = (0..code.end())
            .filter(|&at| code.is(at, "PyModuleDef"))
            .filter_map(|at| self.initialiser(at));
        let name = definitions
            .filter(|(name, _)| code.is(*name, variable))
            .find_map(|(_, open)| self.first_string(open))?;
        Some(Value { handle: module_named(&name), flavor: Flavor::Module })
    }

    fn method_table(&mut self, at: usize, kind: Kind) {
        let code = self.reader.code;
        let Some((name, mut open)) = self.initialiser(at) else { return };
        // `std::array` takes a second pair of braces.
        open += usize::from(code.is(open + 1, "{") && code.is(open + 2, "{"));
        for entry in code.level(code.inside(open)).filter(|&entry| code.is(entry, "{")) {
            if let [key, function, ..] = &code.arguments(entry)[..] {
                let text =
                    key.clone().find(|&at| code.is_kind(at, TokenKind::Text)).unwrap_or(key.start);
                self.add(&table(code.text(name)), text..key.end, kind, Some(function.clone()));
            }
        }
    }
}
