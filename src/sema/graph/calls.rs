//! What one call or mention in C++ runs.
//!
//! The resolver says what its name means. To that a trace adds what is no matter of names: the macro
//! that is in force, the slots of a dispatch stub, and the overriders of a virtual method.

use super::Graph;
use crate::dialect::torch;
use crate::model::{
    CallForm, CallId, Callable, Certainty, Field, FileId, Form, Linkage, Operand, Qualified, Tag,
};
use crate::sema::cpp::{Arity, Located, Reach, Reference, is_getter, owner_of};
use crate::source::is_macro_like;
use crate::source::spelling::is_distinctive;

/// A call, as the compiler meets it.
pub(super) struct CallInCode<'o, 'a> {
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
pub(super) struct Callees<'a> {
    pub certain: Vec<Located<'a>>,
    pub likely: Vec<Located<'a>>,
    /// Some header declares it, though it may have no body in the workspace.
    pub is_declared: bool,
    /// It is a field that may hold any function.
    pub is_pointer: bool,
}

/// What a name may be where it is used in some form.
fn admitted_by(form: CallForm) -> fn(&Callable) -> bool {
    match form {
        CallForm::InTemplate => Callable::is_kernel,
        CallForm::InString => Callable::is_function,
        CallForm::Launch => |it| it.form == Form::Table || it.is_kernel(),
        CallForm::Plain => |it| it.form == Form::Table || (it.is_function() && !it.is_kernel()),
        _ => |it| it.form == Form::Table || it.is_function(),
    }
}

/// Whether the compiler or the standard library has a name: `__builtin_expect`, `int64_t`, `size_t`.
fn is_built_in(word: &str) -> bool {
    let is_integer = |stem: &str| {
        let width = stem.trim_start_matches('u').strip_prefix("int");
        matches!(stem, "size" | "ssize" | "ptrdiff")
            || matches!(width, Some("8" | "16" | "32" | "64" | "ptr"))
    };
    word.starts_with("__builtin_") || word.strip_suffix("_t").is_some_and(is_integer)
}

impl<'a> Graph<'_, 'a> {
    pub(super) fn callees(&self, at: &CallInCode<'_, 'a>) -> Callees<'a> {
        let facts = self.catalog.facts(at.file);
        let call = &facts.calls[at.call];
        match call.callee {
            _ if matches!(
                call.form,
                CallForm::NamePiece
                    | CallForm::AskingByName
                    | CallForm::Instance
                    | CallForm::Registration
            ) =>
            {
                Callees::default()
            }
            Operand::Name { written, .. } if call.form == CallForm::Lookup => Callees {
                certain: self.registered_in(Qualified::name_in(&facts.names[written])),
                ..Callees::default()
            },
            Operand::Name { written, .. } if call.form == CallForm::Construction => {
                self.deferred_by(at, &facts.names[written])
            }
            Operand::Name { written, .. } => self.callees_of_name(at, &facts.names[written]),
            Operand::OfField { name, field } => {
                let name = &facts.names[name];
                self.callees_of_field(at, &facts.names[field], name)
                    .unwrap_or_else(|| self.callees_of_member(at, None, name))
            }
            Operand::Member { name, class } => self.callees_of_member(
                at,
                class.map(|class| &facts.names[class]),
                &facts.names[name],
            ),
            Operand::Local(_) | Operand::Lambda(_) | Operand::Other => Callees::default(),
        }
    }

    fn callees_of_heads(&self, heads: &[Located<'a>]) -> Callees<'a> {
        Callees {
            certain: self.cpp.bodies_of(heads),
            likely: self.cpp.overriders(heads),
            is_declared: !heads.is_empty(),
            is_pointer: false,
        }
    }

    /// What a lazy graph runs for a node of a class.
    fn deferred_by(&self, at: &CallInCode<'_, 'a>, class: &str) -> Callees<'a> {
        let mut certain = Vec::new();
        for method in self.catalog.rules().conventions.deferred_methods.iter() {
            // Most projects have no such method, and then no class need be looked for.
            if !self.catalog.candidates(&[Tag::Callable.of(method)]).is_empty() {
                let classes =
                    self.cpp.classes(at.user.file, at.offset, &Qualified::new(class, at.scope));
                certain.extend(self.cpp.bodies_of(&self.cpp.methods(classes, method)));
            }
        }
        Callees { certain, ..Callees::default() }
    }

    /// What a method of a field runs. Nothing, unless the user's class has that field and its class is known.
    fn callees_of_field(
        &self,
        at: &CallInCode<'_, 'a>,
        field: &str,
        method: &str,
    ) -> Option<Callees<'a>> {
        if at.user.callable.linkage != Linkage::Member
            && at.user.callable.path.qualifier().is_none()
        {
            return None;
        }
        let (holder, stated) = self.cpp.field(self.cpp.classes_around(at.user), field)?;
        let class = Field::class_in(stated);
        if class.starts_with("std::") {
            return Some(Callees { is_pointer: class == "std::function", ..Callees::default() });
        }
        let classes = self.cpp.classes(
            holder.file,
            holder.callable.span.start,
            &Qualified::new(class, holder.callable.inner_scope()),
        );
        if classes.is_empty() {
            return (method == Operand::CALL_OPERATOR)
                .then(|| Callees { is_pointer: true, ..Callees::default() });
        }
        let arguments = Arity::of(self.catalog.facts(at.file), at.call);
        Some(self.callees_of_heads(&self.cpp.method_run_by(classes, method, arguments)))
    }

    /// The class that a call names before its method: `Blur` in `Blur::run(x)`, and in `blur.run(x)`.
    pub(super) fn class_called(&self, at: &CallInCode<'_, 'a>) -> Option<Qualified> {
        let facts = self.catalog.facts(at.file);
        let class = match facts.calls[at.call].callee {
            Operand::Name { written, .. } => facts.names[written].rsplit_once("::")?.0,
            Operand::Member { class, .. } => &facts.names[class?],
            _ => return None,
        };
        Some(Qualified::new(class, at.scope))
    }

    /// The bodies that a derived class has for a call in a method of its base, as for `Derived::make(x)`.
    pub(super) fn in_derived(
        &self,
        derived: Located<'a>,
        file: FileId,
        call: CallId,
    ) -> Vec<Located<'a>> {
        let facts = self.catalog.facts(file);
        let Operand::Member { name, class: None } = facts.calls[call].callee else {
            return Vec::new();
        };
        let mut heads = self.cpp.callables_in(derived.file, &facts.names[name]);
        heads.retain(|it| {
            it.callable.is_function() && derived.callable.extent.covers(it.callable.span)
        });
        self.cpp.bodies_of(&heads)
    }

    fn callees_of_name(&self, at: &CallInCode<'_, 'a>, written: &'a str) -> Callees<'a> {
        let facts = self.catalog.facts(at.file);
        let form = facts.calls[at.call].form;
        let name = Qualified::new(written, at.scope);
        let word = name.name();
        let is_in_method = at.user.callable.linkage == Linkage::Member
            || at.user.callable.path.qualifier().is_some();
        let reference = Reference {
            arguments: Arity::of(facts, at.call),
            class: owner_of(&at.user).filter(|_| is_in_method && form == CallForm::Plain),
            reach: Reach::Declared,
            ..Reference::new(at.user.file, at.offset, &name, admitted_by(form))
        };
        let mut heads = self.cpp.heads(reference);
        let mut macros = self.cpp.visible_macros(at.user.file, word);
        // The header of a macro may be one that the build adds, and then it brings its own names.
        if !self.cpp.sees(at.user.file, at.file) {
            macros.extend(self.cpp.visible_macros(at.file, word));
            if heads.is_empty() {
                heads = self.cpp.heads(Reference {
                    file: at.file,
                    offset: facts.calls[at.call].span.start,
                    ..reference
                });
            }
        }

        let mut callees = self.callees_of_heads(&heads);
        // `DISPATCH(blur, x)` in `blur` itself is on its way to a slot.
        if form != CallForm::Plain && heads.contains(&at.user) {
            callees.certain.retain(|body| *body != at.user);
            callees.likely.extend(self.slots(word));
        }
        callees.certain.extend(self.macros_in_force(at, macros));
        // `blur_(x)`, where that field holds a function object.
        if !callees.is_declared
            && callees.certain.is_empty()
            && form == CallForm::Plain
            && !is_macro_like(word)
            && let Some(held) = self.callees_of_field(at, written, Operand::CALL_OPERATOR)
        {
            return held;
        }
        // A table of tables, which a header only declares.
        if !callees.is_declared && at.user.callable.form == Form::Table && is_distinctive(word) {
            callees.certain.extend(
                self.cpp
                    .callables(Tag::Callable.of(word))
                    .into_iter()
                    .filter(|it| it.callable.form == Form::Table && it.file != at.user.file),
            );
        }
        // The generator declares the kernels that PyTorch's table lists.
        let is_in_kernels =
            name.qualifier().map_or(at.scope.starts_with(torch::KERNEL_SCOPE), |it| it == "native");
        if form == CallForm::Plain && is_in_kernels && self.exports.is_listed_kernel(word) {
            let listed = Qualified::new(word, torch::KERNEL_SCOPE);
            let bodies = self
                .cpp
                .resolve(Reference {
                    name: &listed,
                    class: None,
                    ..reference.reaching(Reach::Scope)
                })
                .bodies;
            let fitting =
                bodies.into_iter().filter(|it| *it != at.user && !callees.certain.contains(it));
            callees.certain.extend(fitting.collect::<Vec<_>>());
        }
        let is_foreign = name.parts().any(|part| part == "std")
            || is_built_in(word)
            || (form == CallForm::Plain && self.catalog.rules().is_runtime_function(word));
        if callees.is_declared || !callees.certain.is_empty() || is_foreign {
            return callees;
        }
        self.undeclared_callees(reference.reaching(Reach::Nearby), form)
    }

    /// What the rest of the workspace has for a name that no header declares.
    fn undeclared_callees(&self, reference: Reference, form: CallForm) -> Callees<'a> {
        let word = reference.name.name();
        let mut callees = Callees::default();
        if is_macro_like(word) {
            let mut all = self.cpp.callables_answering(Tag::Macro.of(word));
            all.retain(|found| self.cpp.is_header(found.file));
            callees.likely = self.cpp.closest(reference.file, all, |found| found.file);
            return callees;
        }
        if !is_distinctive(word)
            && !matches!(form, CallForm::Launch | CallForm::InString | CallForm::InTemplate)
        {
            return callees;
        }
        // A stub may be handed to a function that calls it.
        if form == CallForm::Mention && torch::is_like_stub(word) {
            return Callees { certain: self.slots(word), ..callees };
        }
        // What is only mentioned is mostly a constant, or a field.
        if form == CallForm::Mention
            && self.cpp.callables_answering(Tag::Callable.of(word)).is_empty()
        {
            return callees;
        }
        // No header declares a stub as a function.
        if form == CallForm::Plain {
            callees.certain = self.cpp.written_or_made(Tag::Callable.of(word));
            callees.certain.retain(|found| found.callable.form == Form::Slot);
        }
        let meaning = self.cpp.resolve(reference);
        let functions = meaning.bodies.into_iter().filter(|body| body.callable.is_function());
        if meaning.certainty == Certainty::Certain {
            callees.certain.extend(functions);
        } else {
            let is_called = !matches!(form, CallForm::Mention | CallForm::HandedToLauncher);
            callees.likely.extend(functions.filter(|body| is_called || body.callable.is_kernel()));
        }
        callees
    }

    pub fn slots(&self, name: &str) -> Vec<Located<'a>> {
        let mut all = self.cpp.callables(Tag::Callable.of(name));
        all.retain(|found| found.callable.form == Form::Slot);
        all
    }

    /// Those of some macros that no later `#define` in the user's file has replaced.
    fn macros_in_force(
        &self,
        at: &CallInCode<'_, 'a>,
        macros: Vec<Located<'a>>,
    ) -> Vec<Located<'a>> {
        let (mut in_file, foreign): (Vec<Located>, Vec<Located>) =
            macros.into_iter().partition(|found| found.file == at.user.file);
        in_file.retain(|found| found.callable.span.start < at.offset);
        if in_file.is_empty() {
            return foreign;
        }
        let labels = &self.catalog.facts(at.user.file).labels;
        let replaces = |later: &Located, earlier: &Located| {
            let later = later.callable.span;
            let earlier = earlier.callable.span;
            let branch = labels.iter().find(|label| label.span.covers(later));
            earlier < later
                && branch.is_none_or(|branch| {
                    branch.span.covers(earlier) || branch.span.contains(at.offset)
                })
        };
        in_file
            .iter()
            .filter(|earlier| !in_file.iter().any(|later| replaces(later, earlier)))
            .copied()
            .collect()
    }

    fn callees_of_member(
        &self,
        at: &CallInCode<'_, 'a>,
        class: Option<&'a str>,
        name: &'a str,
    ) -> Callees<'a> {
        let from = at.user.file;
        let arguments = Arity::of(self.catalog.facts(at.file), at.call);
        let classes =
            class.map(|class| self.cpp.classes(from, at.offset, &Qualified::new(class, at.scope)));
        if let Some(classes) = classes.filter(|classes| !classes.is_empty()) {
            return self.callees_of_heads(&self.cpp.method_run_by(classes, name, arguments));
        }
        // A class in a namespace that is not the workspace's has none of its methods.
        let is_foreign = class.is_some_and(|class| class.contains("::"));
        let mut heads = match name {
            _ if is_foreign || name == Operand::CALL_OPERATOR => Vec::new(),
            _ if is_distinctive(name) => self.cpp.visible(from, name, None),
            _ if class.is_none() => self.cpp.callables_in(from, name),
            _ => Vec::new(),
        };
        heads.retain(|head| {
            head.callable.linkage == Linkage::Member
                && *head != at.user
                && !is_getter(head.callable)
        });
        let Callees { certain, likely, .. } =
            self.callees_of_heads(&Arity::fitting(arguments, heads));
        Callees { likely: [certain, likely].concat(), ..Callees::default() }
    }
}
