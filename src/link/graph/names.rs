//! What one call or mention in C++ means.
//!
//! What the caller's file and its headers declare is certain, if the scope and the number of
//! arguments fit. Only where they declare nothing is the rest of the workspace asked, and what it
//! has is only likely.

use super::methods::{is_getter, owner_of};
use crate::link::callees::{Located, best};
use crate::link::linker::Linker;
use crate::link::visible::is_same_function;
use crate::model::{
    CallForm, CallId, Callable, Facts, FileId, Form, Linkage, Lookup, Operand, Position, Processor,
    Qualified, Tag,
};
use crate::source::is_macro_like;
use crate::source::spelling::is_distinctive;

/// A call, as the compiler meets it.
pub(super) struct Occurrence<'o, 'a> {
    /// The function, table or slot that it is in, once macros are expanded.
    pub user: Located<'a>,
    /// The namespaces and classes around that.
    pub scope: &'o str,
    /// The offset in the user's file at which it is met.
    pub offset: u32,
    /// The file that spells it: the user's, or that of a macro.
    pub file: FileId,
    pub call: CallId,
}

#[derive(Default)]
pub(super) struct Meaning<'a> {
    pub certain: Vec<Located<'a>>,
    pub likely: Vec<Located<'a>>,
    /// Some header declares it, though it may have no body in the workspace.
    pub is_declared: bool,
}

fn admits(form: CallForm, callable: &Callable) -> bool {
    let is_kernel = callable.processor == Processor::Kernel;
    match (form, callable.form) {
        (CallForm::InTemplate, _) => is_kernel,
        (_, Form::Table) => form != CallForm::InString,
        (CallForm::Launch, Form::Function) => is_kernel,
        (CallForm::Plain, Form::Function) => !is_kernel,
        (_, Form::Function) => true,
        _ => false,
    }
}

/// The heads that take a call's arguments. A prototype has the defaults that its body lacks.
fn fitting<'a>(facts: &Facts, call: CallId, heads: Vec<Located<'a>>) -> Vec<Located<'a>> {
    let arguments = facts.calls.arguments(call);
    let is_counted = match facts.calls[call].form {
        CallForm::Plain => true,
        CallForm::Launch => !arguments.is_empty(),
        _ => false,
    };
    let takes = |head: &Located| {
        head.callable.form != Form::Function || head.callable.signature.takes(arguments.len())
    };
    let fits = |head: &&Located| {
        takes(head)
            || heads
                .iter()
                .any(|other| takes(other) && is_same_function(head.callable, other.callable))
    };
    let fit: Vec<Located> = heads.iter().filter(fits).copied().collect();
    // A macro may stand for several arguments or parameters, and `#if` may choose among them.
    let has_macro = |head: &Located| {
        let signature = &head.callable.signature;
        signature.parameters().iter().any(|own| is_macro_like(own.stated_type.of(&signature.text)))
    };
    let is_open = arguments.iter().any(|given| given.position == Position::Spread)
        || heads.iter().any(has_macro);
    if !is_counted || (fit.is_empty() && is_open) { heads } else { fit }
}

impl<'a> Linker<'a> {
    pub(super) fn meaning(&self, at: &Occurrence<'_, 'a>) -> Meaning<'a> {
        let facts = self.catalog.facts(at.file);
        match facts.calls[at.call].callee {
            Operand::Name { written, .. } => self.meaning_of_name(at, &facts.names[written]),
            Operand::Member { name, class } => self.meaning_of_member(
                at,
                class.map(|class| &facts.names[class]),
                &facts.names[name],
            ),
            Operand::Local(_) | Operand::Lambda(_) | Operand::Other => Meaning::default(),
        }
    }

    fn of_heads(&self, heads: &[Located<'a>]) -> Meaning<'a> {
        Meaning {
            certain: self.bodies_of(heads),
            likely: self.overriders(heads),
            is_declared: !heads.is_empty(),
        }
    }

    fn meaning_of_name(&self, at: &Occurrence<'_, 'a>, written: &'a str) -> Meaning<'a> {
        let (facts, from, word) =
            (self.catalog.facts(at.file), at.user.file, Qualified::name_in(written));
        let (name, form) = (Qualified::new(written, at.scope), facts.calls[at.call].form);
        let mut visible = self.visible(from, word);
        if at.file != from && !self.sees(from, at.file) {
            visible.extend(self.visible(at.file, word));
        }
        let macros = self.macros_in_force(at, &visible);
        let choose = |mut all: Vec<Located<'a>>| {
            all.retain(|found| {
                admits(form, found.callable) && self.may_mean(from, &name, Lookup::Nearby, found)
            });
            best(&name, fitting(facts, at.call, all))
        };
        let heads = choose(visible.clone());
        let mut meaning = self.of_heads(&heads);
        // `DISPATCH(blur, x)` in `blur` itself is on its way to a slot.
        if form != CallForm::Plain && heads.contains(&at.user) {
            meaning.certain.retain(|body| *body != at.user);
            meaning.likely.extend(self.slots(word));
        }
        meaning.certain.extend(macros);
        if meaning.is_declared
            || !meaning.certain.is_empty()
            || name.parts().any(|part| part == "std")
            || (form == CallForm::Plain && self.catalog.rules().is_runtime_function(word))
        {
            return meaning;
        }

        // `Derived::f()`, or `f()` in a method, where a base class has `f`.
        let class = written.rsplit_once("::").map(|(class, _)| class).or(owner_of(&at.user));
        let is_method = name.qualifier().is_some()
            || at.user.callable.linkage == Linkage::Member
            || at.user.callable.path.qualifier().is_some();
        if let Some(class) = class.filter(|_| is_method && form == CallForm::Plain) {
            let inherited = self.method_of(at, self.classes(from, class, at.scope), word);
            if inherited.is_declared {
                return inherited;
            }
        }
        if !is_distinctive(word)
            && !is_macro_like(word)
            && !matches!(form, CallForm::Launch | CallForm::InString | CallForm::InTemplate)
        {
            return meaning;
        }

        if is_macro_like(word) {
            let mut all = self.answering(Tag::Macro.of(word));
            all.retain(|found| self.is_header(found.file));
            return Meaning { likely: self.closest(from, all), ..meaning };
        }
        // What is only mentioned is mostly a constant, or a field.
        let needle = Tag::Callable.of(word);
        let all =
            if form == CallForm::Mention { self.answering(needle) } else { self.with_body(needle) };
        let of_form = |form| all.iter().copied().filter(move |found| found.callable.form == form);
        // No header declares a stub as a function.
        meaning.certain.extend(of_form(Form::Slot).filter(|_| form == CallForm::Plain));
        let mut others = choose(of_form(Form::Function).collect());
        if others.is_empty() && name.qualifier().is_some() {
            // The qualifier may be a header's alias of a namespace.
            let is_free = |found: &Located| {
                found.callable.linkage != Linkage::Member && admits(form, found.callable)
            };
            let is_ours = |part: &str| {
                visible.iter().any(|found| found.callable.path.parts().any(|own| own == part))
            };
            if written
                .split("::")
                .next()
                .is_some_and(|first| is_ours(first) || is_macro_like(first))
            {
                others = fitting(facts, at.call, visible.iter().copied().filter(is_free).collect());
            }
        }
        if form == CallForm::Mention || form == CallForm::HandedToLauncher {
            others.retain(|found| {
                found.callable.processor == Processor::Kernel || self.sees(from, found.file)
            });
        }
        // What a macro in a header defines is seen too.
        let (seen, unseen): (Vec<Located>, Vec<Located>) =
            others.into_iter().partition(|found| self.sees(from, found.file));
        if seen.is_empty() {
            let bodies = unseen.into_iter().filter(|found| found.callable.has_body());
            meaning.likely.extend(self.closest(from, bodies.collect()));
        } else {
            meaning.certain.extend(self.bodies_of(&seen));
        }
        meaning
    }

    fn slots(&self, name: &str) -> Vec<Located<'a>> {
        let mut all = self.callables(Tag::Callable.of(name));
        all.retain(|found| found.callable.form == Form::Slot);
        all
    }

    /// The macros among `visible` that no later `#define` in the user's file has replaced.
    fn macros_in_force(
        &self,
        at: &Occurrence<'_, 'a>,
        visible: &[Located<'a>],
    ) -> Vec<Located<'a>> {
        let is_macro = |found: &Located| found.callable.form == Form::Macro;
        let (mut own, foreign): (Vec<Located>, Vec<Located>) =
            visible.iter().copied().filter(is_macro).partition(|found| found.file == at.user.file);
        own.retain(|found| found.callable.span.start < at.offset);
        if own.is_empty() {
            return foreign;
        }
        let labels = &self.catalog.facts(at.user.file).labels;
        let replaces = |later: &Located, earlier: &Located| {
            let (later, earlier) = (later.callable.span, earlier.callable.span);
            let branch = labels.iter().find(|label| label.span.covers(later));
            earlier < later
                && branch.is_none_or(|branch| {
                    branch.span.covers(earlier) || branch.span.contains(at.offset)
                })
        };
        own.iter()
            .filter(|earlier| !own.iter().any(|later| replaces(later, earlier)))
            .copied()
            .collect()
    }

    fn method_of(
        &self,
        at: &Occurrence<'_, 'a>,
        classes: Vec<Located<'a>>,
        name: &str,
    ) -> Meaning<'a> {
        let heads = self.methods(classes.clone(), name);
        // `Blur::apply(x)` runs `Blur::forward(context, x)`.
        if let Some(entered) = self.catalog.rules().conventions.entered.get(name) {
            let heads = self.methods(classes, entered);
            if !heads.is_empty() {
                return self.of_heads(&heads);
            }
        }
        self.of_heads(&fitting(self.catalog.facts(at.file), at.call, heads))
    }

    fn meaning_of_member(
        &self,
        at: &Occurrence<'_, 'a>,
        class: Option<&'a str>,
        name: &'a str,
    ) -> Meaning<'a> {
        let from = at.user.file;
        let classes = class.map(|class| self.classes(from, class, at.scope)).unwrap_or_default();
        if !classes.is_empty() {
            return self.method_of(at, classes, name);
        }
        // A class in a namespace that is not the workspace's has none of its methods.
        let is_foreign = class.is_some_and(|class| class.contains("::"));
        let mut heads = match name {
            _ if is_foreign || name == Operand::CALL_OPERATOR => Vec::new(),
            _ if is_distinctive(name) => self.visible(from, name),
            _ if class.is_none() => self.callables_in(from, name),
            _ => Vec::new(),
        };
        heads.retain(|head| {
            head.callable.linkage == Linkage::Member
                && *head != at.user
                && !is_getter(head.callable)
        });
        let Meaning { mut certain, likely, .. } =
            self.of_heads(&fitting(self.catalog.facts(at.file), at.call, heads));
        certain.extend(likely);
        Meaning { likely: certain, ..Meaning::default() }
    }
}
