//! The methods of a class, with those that it inherits and those that override them.

use crate::link::callees::{Located, best};
use crate::link::linker::{Contents, Linker};
use crate::link::visible::is_same_function;
use crate::model::{CallForm, Callable, FileId, Form, Operand, Qualified, Signature, Tag};
use crate::source::contains_word;
use crate::source::spelling::is_distinctive;
use std::rc::Rc;

/// Classes that are looked at among the ancestors of one.
const ANCESTORS: usize = 16;

/// The last name of the class or namespace that a function is in.
pub(super) fn owner_of<'a>(function: &Located<'a>) -> Option<&'a str> {
    let parts: Vec<&str> = function.callable.path.parts().collect();
    parts.iter().rev().nth(1).copied()
}

/// Whether a method takes nothing and gives something, as `size()` does. Many classes have such a
/// one, so it is followed only where its class is certain.
pub(super) fn is_getter(method: &Callable) -> bool {
    let Signature { text, returns, .. } = &method.signature;
    method.signature.parameters().is_empty() && !returns.of(text).ends_with("void")
}

impl<'a> Linker<'a> {
    /// The classes that a name means in a file: one, or a template with its specialisations.
    pub(super) fn classes(&self, from: FileId, name: &'a str, scope: &str) -> Vec<Located<'a>> {
        let (path, last) = (Qualified::new(name, scope), Qualified::name_in(name));
        let is_class = |found: &Located| found.callable.form == Form::Class;
        let found = best(&path, self.visible(from, last).into_iter().filter(is_class));
        if !found.is_empty() || !is_distinctive(last) {
            return found;
        }
        // A header may declare a class ahead, as in `class Runner;`, and include nothing.
        let all = self.answering(Tag::Callable.of(last)).into_iter().filter(is_class);
        self.closest(from, best(&path, all.filter(|class| self.is_header(class.file))))
    }

    /// Classes and then their bases, the nearest first.
    fn with_ancestors(&self, mut all: Vec<Located<'a>>) -> impl Iterator<Item = Located<'a>> {
        let mut next = 0;
        std::iter::from_fn(move || {
            // The bases of a class are looked for only once it has been passed over.
            if let Some(&class) = all.get(usize::wrapping_sub(next, 1)) {
                let facts = self.catalog.facts(class.file);
                for &call in
                    &self.contents_of(class.file)[facts.id_of(class.callable).0 as usize].calls
                {
                    if let (CallForm::Base, Operand::Name { written, scope }) =
                        (facts.calls[call].form, facts.calls[call].callee)
                    {
                        let mut bases =
                            self.classes(class.file, &facts.names[written], &facts.names[scope]);
                        bases.retain(|base| !all.contains(base));
                        all.extend(bases);
                    }
                }
            }
            next += 1;
            all.get(next - 1).copied()
        })
        .take(ANCESTORS)
    }

    /// The heads of a method in some classes or, if they have none, in the nearest base.
    pub(super) fn methods(&self, classes: Vec<Located<'a>>, name: &str) -> Vec<Located<'a>> {
        let own = |class: Located<'a>| {
            let mut all = self.callables_in(class.file, name);
            all.retain(|method| {
                method.callable.form == Form::Function
                    && class.callable.extent.covers(method.callable.span)
                    && owner_of(method) == Some(class.callable.name())
            });
            all
        };
        let found: Vec<Located> = classes.iter().copied().flat_map(own).collect();
        if !found.is_empty() {
            return found;
        }
        self.with_ancestors(classes).map(own).find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// The bodies that derived classes give to those of some heads that are virtual.
    pub(super) fn overriders(&self, heads: &[Located<'a>]) -> Vec<Located<'a>> {
        let is_virtual = |head: &&Located| {
            contains_word(head.callable.signature.text.as_bytes(), "virtual")
                && !is_getter(head.callable)
        };
        let mut found = Vec::new();
        for head in heads.iter().filter(is_virtual) {
            let is_base = |class: Located| {
                class.file == head.file && class.callable.extent.covers(head.callable.span)
            };
            let count = |method: &Located| method.callable.signature.parameters().len();
            for method in self.answering(Tag::Callable.of(head.callable.name())) {
                let is_other = method.callable.has_body()
                    && count(&method) == count(head)
                    && !is_same_function(head.callable, method.callable)
                    && self.sees(method.file, head.file);
                if is_other
                    && let Some(class) = owner_of(&method)
                    && self
                        .with_ancestors(self.classes(
                            method.file,
                            class,
                            &method.callable.inner_scope(),
                        ))
                        .any(is_base)
                {
                    found.push(method);
                }
            }
        }
        found
    }

    /// Each of a file's callables' own calls and lambdas.
    pub(super) fn contents_of(&self, file: FileId) -> Rc<[Contents]> {
        self.contents.get(&file, || {
            let facts = self.catalog.facts(file);
            let mut all = vec![Contents::default(); facts.callables.len()];
            for id in facts.calls.ids() {
                if let Some(caller) = facts.calls[id].caller {
                    all[caller.0 as usize].calls.push(id);
                }
            }
            for lambda in facts.callables.iter().filter(|callable| callable.form == Form::Lambda) {
                if let Some(outer) = lambda.outer {
                    all[outer.0 as usize].lambdas.push(facts.id_of(lambda));
                }
            }
            all.into()
        })
    }
}
