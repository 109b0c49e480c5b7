//! The members of a class, with those that it inherits and those that override them.

use super::{Arity, Cpp, Located, is_same_function};
use crate::model::{
    CallForm, Callable, FileId, Lookup, Qualified, Signature, Tag, UsingEffect, with_first_replaced,
};
use crate::source::declarations::Sought;
use crate::source::spelling::is_distinctive;
use crate::source::{contains_word, limits};

/// The last name of the class or namespace that a function is in.
pub fn owner_of<'a>(function: &Located<'a>) -> Option<&'a str> {
    let parts: Vec<&str> = function.callable.path.parts().collect();
    parts.iter().rev().nth(1).copied()
}

/// Whether a method takes nothing and gives something, as `size()` does. Many classes have such a
/// one, so it is followed only where its class is certain.
pub fn is_getter(method: &Callable) -> bool {
    let Signature { text, returns, .. } = &method.signature;
    method.signature.parameters().is_empty() && !returns.of(text).ends_with("void")
}

impl<'a> Cpp<'a> {
    /// The classes that a name means in a file: one, or a template with its specialisations.
    pub fn classes(&self, from: FileId, offset: u32, name: &Qualified) -> Vec<Located<'a>> {
        let named = |lookup: &Lookup| {
            let mut all = self.visible(from, lookup.name.name(), None);
            all.retain(|found| found.callable.is_class());
            lookup.best(all, |found| &found.callable.path)
        };
        let mut lookup = self.lookup(from, offset, name);
        let mut found = named(&lookup);
        // `using Runner = fast::Runner<8>;` in a header
        if found.is_empty()
            && let Some((_, using)) = self.aliases(from, &lookup).first()
            && let UsingEffect::Alias { name: alias, target } = &using.effect
        {
            lookup =
                Lookup::from(&Qualified::new(with_first_replaced(alias, target), &using.scope));
            found = named(&lookup);
            // The alias chooses one of a template's specialisations, by arguments that are not evaluated.
            if found.len() > 1 && name.qualifier().is_some() {
                return Vec::new();
            }
        }
        let is_standard = lookup.name.written.starts_with("std::");
        if !found.is_empty() || is_standard || !is_distinctive(lookup.name.name()) {
            return found;
        }
        // A header may declare a class ahead, as in `class Runner;`, and include nothing.
        let mut all =
            self.callables_answering(Tag::Callable.of(lookup.name.name()).seeking(Sought::Class));
        all.retain(|class| self.is_header(class.file));
        self.closest(from, lookup.best(all, |class| &class.callable.path), |class| class.file)
    }

    pub fn bases_of(&self, class: Located<'a>) -> Vec<Located<'a>> {
        let facts = self.catalog.facts(class.file);
        let mut bases = Vec::new();
        for &id in &self.contents_of(class.file)[facts.id_of(class.callable).0 as usize].calls {
            let call = &facts.calls[id];
            if let Some(base) = facts.callee(call).filter(|_| call.form == CallForm::Base) {
                bases.extend(self.classes(class.file, call.span.start, &base));
            }
        }
        bases
    }

    /// Classes and then their bases, the nearest first.
    fn with_ancestors(&self, mut all: Vec<Located<'a>>) -> impl Iterator<Item = Located<'a>> {
        (0..=limits::LINK_DEPTH).map_while(move |number| {
            // The bases of a class are looked for only once it has been passed over.
            if number > 0 {
                let mut bases = self.bases_of(all[number - 1]);
                bases.retain(|base| !all.contains(base));
                all.extend(bases);
            }
            if number == limits::LINK_DEPTH && number < all.len() {
                self.catalog.note_limit(all[0].file, &limits::too_far());
            }
            all.get(number).copied()
        })
    }

    /// The heads of a method in some classes or, if they have none, in the nearest base.
    pub fn methods(&self, classes: Vec<Located<'a>>, name: &str) -> Vec<Located<'a>> {
        let declared_in = |class: Located<'a>| {
            let mut all = self.callables_under(class.file, name, Some(class.callable.name()));
            all.retain(|method| {
                method.callable.is_function()
                    && class.callable.extent.covers(method.callable.span)
                    && owner_of(method) == Some(class.callable.name())
            });
            all
        };
        let found: Vec<Located> = classes.iter().copied().flat_map(declared_in).collect();
        if !found.is_empty() {
            return found;
        }
        self.with_ancestors(classes).map(declared_in).find(|it| !it.is_empty()).unwrap_or_default()
    }

    /// The heads that the call of a method runs. `Blur::apply(x)` runs `Blur::forward(context, x)`.
    pub fn method_run_by(
        &self,
        classes: Vec<Located<'a>>,
        name: &str,
        arguments: Option<Arity>,
    ) -> Vec<Located<'a>> {
        if let Some(entered) = self.catalog.rules().conventions.entered.get(name) {
            let heads = self.methods(classes.clone(), entered);
            if !heads.is_empty() {
                return heads;
            }
        }
        Arity::fitting(arguments, self.methods(classes, name))
    }

    /// The type of a field as it is written, and the class among some or their bases that has it.
    pub fn field(&self, classes: Vec<Located<'a>>, name: &str) -> Option<(Located<'a>, &'a str)> {
        self.with_ancestors(classes).find_map(|class| {
            let facts = self.catalog.facts(class.file);
            let id = facts.id_of(class.callable);
            let first = facts.fields.partition_point(|field| field.class < id);
            let mut fields = facts.fields[first..].iter().take_while(|field| field.class == id);
            let field = fields.find(|field| facts.names.is(field.name, name))?;
            Some((class, &facts.names[field.stated_type]))
        })
    }

    /// The classes that a method is in.
    pub fn classes_around(&self, method: Located<'a>) -> Vec<Located<'a>> {
        let Some(class) = owner_of(&method) else { return Vec::new() };
        let name = Qualified::new(class, method.callable.inner_scope());
        self.classes(method.file, method.callable.span.start, &name)
    }

    /// The bodies that derived classes give to those of some heads that are virtual.
    pub fn overriders(&self, heads: &[Located<'a>]) -> Vec<Located<'a>> {
        let is_virtual = |head: &&Located| {
            contains_word(head.callable.signature.text.as_bytes(), "virtual")
                && !is_getter(head.callable)
        };
        let count = |method: &Located| method.callable.signature.parameters().len();
        let mut found = Vec::new();
        for head in heads.iter().filter(is_virtual) {
            let is_base = |class: Located| {
                class.file == head.file && class.callable.extent.covers(head.callable.span)
            };
            let bodies = Tag::Callable.of(head.callable.name()).seeking(Sought::Body);
            for method in self.callables_answering(bodies) {
                let is_other = count(&method) == count(head)
                    && !is_same_function(head.callable, method.callable)
                    && self.sees(method.file, head.file);
                if is_other && self.with_ancestors(self.classes_around(method)).any(is_base) {
                    found.push(method);
                }
            }
        }
        found
    }
}
