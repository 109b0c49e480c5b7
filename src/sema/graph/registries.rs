//! Tables that variables fill with functions as the program starts:
//!
//! ```cpp
//! struct Registrar { Registrar(Key key, Function f) { BLUR_FUNCS.insert({key, f}); } };
//! static Registrar entry(8, blur_8);
//! void blur(Key key) { BLUR_FUNCS.at(key)(); }
//! ```

use super::Graph;
use crate::model::{CallForm, CallId, Callable, FileId, Operand, Qualified, Tag};
use crate::sema::Located;
use crate::sema::cpp::{Reach, Reference};

impl<'a> Graph<'_, 'a> {
    /// The functions that one registration names.
    fn registered_by(&self, file: FileId, call: CallId) -> Vec<Located<'a>> {
        let facts = self.catalog.facts(file);
        let mut found = Vec::new();
        for argument in facts.calls.arguments(call) {
            if let Operand::Name { written, scope } = argument.value {
                let name = Qualified::new(&facts.names[written], &facts.names[scope]);
                let reference =
                    Reference::new(file, argument.span.start, &name, Callable::is_function);
                // A macro mostly makes the function beside its registration, under a name that no search finds.
                let mut own = self.cpp.callables_in(file, name.name());
                own.retain(|it| it.callable.is_function() && it.has_body());
                found.extend(if own.is_empty() {
                    self.cpp.resolve(reference.reaching(Reach::Declared)).bodies
                } else {
                    own
                });
            }
        }
        found
    }

    /// The functions that are registered in a table of this name.
    pub(super) fn registered_in(&self, table: &str) -> Vec<Located<'a>> {
        let mut registrars = Vec::new();
        for (_, facts) in self.catalog.search(Tag::Symbol.of(table)) {
            let calls = facts.calls.all().iter().filter(|call| {
                call.form == CallForm::Lookup && facts.callee_word(call) == Some(table)
            });
            let users = calls.filter_map(|call| Some(facts.callable(call.caller?).name()));
            registrars.extend(users.filter(|name| name.contains("egist")));
        }
        let mut found = Vec::new();
        for file in self
            .catalog
            .mentioning(&registrars.iter().map(|it| Tag::Symbol.of(it)).collect::<Vec<_>>())
        {
            let facts = self.catalog.facts(file);
            for id in facts.calls.ids().filter(|id| facts.calls[*id].form == CallForm::Registration)
            {
                if facts
                    .callee_word(&facts.calls[id])
                    .is_some_and(|word| registrars.contains(&word))
                {
                    found.extend(self.registered_by(file, id));
                }
            }
        }
        found
    }

    /// The names of the tables in which a function's own file registers it.
    pub(super) fn registries_holding(&self, function: Located<'a>) -> Vec<&'a str> {
        let facts = self.catalog.facts(function.file);
        let mut tables = Vec::new();
        for id in facts.calls.ids().filter(|id| facts.calls[*id].form == CallForm::Registration) {
            let Some(registrar) = facts.callee_word(&facts.calls[id]) else { continue };
            if !self.registered_by(function.file, id).contains(&function) {
                continue;
            }
            for code in self.cpp.callables(Tag::Callable.of(registrar)) {
                let facts = self.catalog.facts(code.file);
                let lookups = self
                    .calls_in(code)
                    .into_iter()
                    .map(|id| &facts.calls[id])
                    .filter(|call| call.form == CallForm::Lookup);
                tables.extend(lookups.filter_map(|call| facts.callee_word(call)));
            }
        }
        tables
    }
}
