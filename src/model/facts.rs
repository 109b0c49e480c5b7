//! Everything that one file says.

use super::helpers::Helpers;
use super::nesting::Nestings;
use super::{
    Binding, BuildCommand, BuildTarget, Call, CallForm, CallId, Callable, CallableId, Calling,
    Calls, Detail, Fact, Form, HandleRoot, Key, Link, NameGap, NameId, Names, Operand, Owner,
    Passed, Place, Placement, Processor, Qualified, Table, Tag, Term, Using, python, tablegen,
};
use crate::source::{Family, Language, Span, spelling, words};
use bincode::{Decode, Encode};
use std::sync::Arc;

/// The builtin by which Python gives an object an attribute of any name.
pub const SETATTR: &str = "setattr";

#[derive(Debug, Default, Encode, Decode)]
pub struct Facts {
    pub facts: Vec<Arc<Fact>>,
    pub callables: Vec<Callable>,
    pub nestings: Nestings,
    /// The calls in native code. Python's are in `python`.
    pub calls: Calls<Operand>,
    pub links: Vec<Link>,
    pub modules: Vec<DeclaredModule>,
    pub helpers: Helpers,
    pub constants: Vec<Constant>,
    pub variables: Vec<CVariable>,
    /// In the order of their classes.
    pub fields: Vec<Field>,
    /// In the order of the text.
    pub usings: Vec<Using>,
    /// In the order of their ends, so the innermost comes first.
    pub labels: Vec<Label>,
    pub gaps: Vec<NameGap>,
    /// The strings that `calls` and `python` refer to.
    pub names: Names,
    pub python: python::Module,
    pub records: tablegen::Module,
    /// What a build file builds. The targets in Python are found by evaluating it.
    pub targets: Vec<BuildTarget>,
    /// What a CMake file does. Its targets rest on other files too.
    pub commands: Vec<BuildCommand>,
    /// What other files can see of a header.
    pub directives: Directives,
    /// The reading depends on other files in a way that the file's own words do not show: it
    /// followed an `#include` line, or pasted a macro's name together.
    pub is_volatile: bool,
    /// Why the file, or a part of it, was not read.
    pub refusal: Option<String>,
}

/// Hashes of a header's directives, by which an edit is seen to concern other files.
#[derive(Clone, Debug, Default, PartialEq, Hash, Encode, Decode)]
pub struct Directives {
    /// Each macro, with the hash of its definition.
    pub defines: Vec<(String, u64)>,
    pub includes: Vec<u64>,
}

/// A named string outside any function.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Constant {
    pub path: Qualified,
    pub value: String,
    /// The class that it is specialised for, as in `template <> const char* label<Pot>() { return "pot"; }`.
    pub specialised: Option<String>,
    /// Its name.
    pub span: Span,
    /// From its name to the end of its value.
    pub extent: Span,
}

/// The name in an entry point such as `PYBIND11_MODULE(kiln, m)`.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct DeclaredModule {
    pub root: HandleRoot,
    pub dialect: String,
    pub span: Span,
}

/// A variable that a shared library shows under its plain name.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct CVariable {
    pub name: String,
    pub span: Span,
}

/// A data member of a C++ class.
#[derive(Clone, Copy, Debug, Encode, Decode)]
pub struct Field {
    pub class: CallableId,
    pub name: NameId,
    pub stated_type: NameId,
}

impl Field {
    /// The class whose methods a field of some type has: `ops::Blur` for `const std::unique_ptr<ops::Blur<8>>`.
    pub fn class_in(stated_type: &str) -> &str {
        let mut pieces = stated_type.split(['<', '>', ',', '*', '&', ' ']);
        let is_around = |piece: &str| {
            matches!(
                Qualified::name_in(piece),
                "" | "const"
                    | "static"
                    | "mutable"
                    | "typename"
                    | "unique_ptr"
                    | "shared_ptr"
                    | "optional"
            )
        };
        pieces.find(|piece| !is_around(piece)).unwrap_or("")
    }
}

/// What a stretch of code is for: the condition of an `#if` branch, or a slot's backend.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Label {
    pub span: Span,
    pub text: String,
}

impl Facts {
    pub fn refused(reason: String) -> Facts {
        Facts { refusal: Some(reason), ..Facts::default() }
    }

    pub fn callable(&self, id: CallableId) -> &Callable {
        &self.callables[id.0 as usize]
    }

    /// The number of one of this file's callables.
    pub fn id_of(&self, callable: &Callable) -> CallableId {
        CallableId(self.callables.element_offset(callable).expect("it is of this file") as u32)
    }

    /// The word by which a native call is found: its callee's last name or, where an object is
    /// called, that of its class.
    pub fn callee_word(&self, call: &Call<Operand>) -> Option<&str> {
        let written = match call.callee {
            Operand::Member { name, class } if self.names[name] == *Operand::CALL_OPERATOR => {
                class?
            }
            Operand::Name { written: name, .. }
            | Operand::Member { name, .. }
            | Operand::OfField { name, .. } => name,
            Operand::Local(_) | Operand::Lambda(_) | Operand::Other => return None,
        };
        Some(Qualified::name_in(&self.names[written]))
    }

    /// The name that a native call looks up, unless it calls a member or a local variable.
    pub fn callee(&self, call: &Call<Operand>) -> Option<Qualified> {
        let Operand::Name { written, scope } = call.callee else { return None };
        Some(Qualified::new(&self.names[written], &self.names[scope]))
    }

    /// Moves every place in a file that was read as Python, after it was rewritten as that.
    pub fn move_spans(&mut self, origin: impl Fn(Span) -> Span) {
        let shift = |span: &mut Span| *span = origin(*span);
        for fact in self.facts.iter_mut().map(Arc::make_mut) {
            let Place { span, extent, pieces, .. } = &mut fact.place;
            [span, extent].into_iter().chain(pieces).for_each(shift);
            if let Detail::Definition(definition) = &mut fact.detail {
                for binding in &mut definition.bindings {
                    if let Binding::At { span, .. } = binding {
                        shift(span);
                    }
                }
            }
        }
        for Callable { span, extent, body, .. } in &mut self.callables {
            [span, extent].into_iter().chain(body).for_each(shift);
        }
        self.python.spans_mut().for_each(shift);
        self.python.uses.retain(|used| used.span.width() > 0);
        self.python.uses.sort_by_key(|used| used.span);
    }

    /// Whether an `#if` branch starts or ends inside a span, so that its tokens are not all
    /// compiled together.
    pub fn has_branch_in(&self, span: Span) -> bool {
        let is_inside = |offset: u32| span.start < offset && offset < span.end;
        self.labels.iter().any(|label| is_inside(label.span.start) || is_inside(label.span.end))
    }

    /// Whether no build has both places: they are in two branches of one `#if`, or under
    /// `#ifdef A` and `#ifndef A`.
    pub fn exclude_each_other(&self, one: u32, other: u32) -> bool {
        let early = one.min(other);
        let late = one.max(other);
        let around = |inside: u32, outside: u32| {
            let all = self.labels.iter();
            all.filter(move |label| label.span.contains(inside) && !label.span.contains(outside))
        };
        for first in around(early, late) {
            // A branch ends where the next one of its `#if` starts.
            let next = |before: &&Label| {
                self.labels.iter().find(|label| label.span.start == before.span.end)
            };
            let is_opposite = |second: &Label| {
                first.text.strip_prefix('!') == Some(&second.text)
                    || second.text.strip_prefix('!') == Some(&first.text)
            };
            if std::iter::successors(Some(first), next).any(|label| label.span.contains(late))
                || around(late, early).any(is_opposite)
            {
                return true;
            }
        }
        false
    }

    /// The extension modules that the file declares and fills, some repeatedly.
    pub fn entry_points(&self) -> impl Iterator<Item = &HandleRoot> {
        let members = self.facts.iter().filter_map(|fact| match &fact.owner {
            Owner::Handle(handle) if fact.table == Table::Extension => Some(handle),
            _ => None,
        });
        let roots = members.chain(self.links.iter().map(|link| &link.handle)).map(|it| &it.root);
        roots.filter(|root| matches!(root, HandleRoot::Declared(_) | HandleRoot::Built { .. }))
    }

    pub fn has_launches(&self) -> bool {
        self.calls.all().iter().any(|call| call.form == CallForm::Launch)
    }

    /// What a call in Python passes.
    pub fn passed_by(&self, call: CallId) -> Passed {
        let mut passed = Passed::default();
        for argument in self.python.calls.arguments(call) {
            match argument.position {
                Placement::Next => passed.positions += 1,
                Placement::Keyword(name) => passed.keywords.push(self.names[name].to_owned()),
                Placement::Spread => passed.has_more_positions = true,
                Placement::SpreadKeywords => passed.has_more_keywords = true,
            }
        }
        passed
    }

    /// Whether the name at `span` is that of a kernel which is launched there.
    pub fn is_launch_at(&self, span: Span) -> bool {
        let module = &self.python;
        let launches = |id: CallId| {
            let is_given = || module.calls.arguments(id).iter().any(|it| it.span.covers(span));
            module.calls[id].span.covers(span) || (module.context(id).is_launcher && is_given())
        };
        self.calls_at(span).any(|call| matches!(call.form, CallForm::Launch | CallForm::NamePiece))
            || self.python_calls_around(span).any(launches)
    }

    /// Gives `visit` the tag and the name of every needle that this file answers, some repeatedly.
    pub fn each_needle(&self, language: Language, visit: &mut impl FnMut(Tag, &str)) {
        let visit = &mut |tag: Tag, name: &str| {
            if tag.is_in(language) {
                visit(tag, name);
            }
        };
        for family in language.families() {
            match family {
                Family::Native => self.each_native_needle(visit),
                Family::Python => self.each_python_needle(visit),
                Family::Build if self.targets.is_empty() && self.commands.is_empty() => {}
                Family::Build => visit(Tag::Target, ""),
                Family::Jvm => {
                    for fact in &self.facts {
                        visit(Tag::NativeMethod, &fact.name);
                        if let Owner::Prefix(class) = &fact.owner {
                            visit(Tag::NativeMethod, class.trim_end_matches('.'));
                        }
                    }
                }
                // They are all read together.
                Family::Records => {}
            }
        }
    }

    fn each_code_needle(&self, visit: &mut impl FnMut(Tag, &str)) {
        for callable in &self.callables {
            if let Some(tag) = callable.tag() {
                visit(tag, callable.name());
            }
        }
        for name in self.usings.iter().filter(|using| using.is_findable).filter_map(Using::name) {
            visit(Tag::Callable, name);
        }
    }

    fn each_native_needle(&self, visit: &mut impl FnMut(Tag, &str)) {
        self.facts.iter().for_each(|fact| visit(fact.tag(), &fact.name));
        self.helpers.each_needle(visit);
        let computed = self.helpers.facts.iter().map(|it| &it.fact);
        for fact in self.facts.iter().map(|it| &**it).chain(computed) {
            let is_spelled =
                |it: &&Binding| !matches!(it, Binding::Listed { is_implied: true, .. });
            for name in fact.bindings().iter().filter(is_spelled).filter_map(Binding::name) {
                visit(Tag::Symbol, name);
            }
            if matches!(fact.calling(), Calling::Typed { .. }) {
                fact.bindings()
                    .iter()
                    .filter_map(Binding::name)
                    .for_each(|it| visit(Tag::Bound, it));
            }
            if let Some(sign) = fact.definition().and_then(|it| it.sign.as_ref()) {
                visit(Tag::Fact, sign);
            }
            if let Some(class) = fact.class() {
                visit(Tag::Class, class.name());
            }
            if let Some(path) = &fact.place.included {
                visit(Tag::List, path.rsplit('/').next().unwrap_or(path));
            }
        }
        self.each_code_needle(visit);
        if self.entry_points().next().is_some() || !self.modules.is_empty() {
            visit(Tag::Entry, "");
        }
        for constant in &self.constants {
            visit(Tag::Fact, &constant.value);
            visit(Tag::Constant, constant.path.name());
        }
        for variable in &self.variables {
            visit(Tag::Symbol, &variable.name);
        }
        let mut is_seen = vec![false; self.names.count()];
        for call in self.calls.all() {
            let is_new = match call.callee {
                Operand::Name { written: name, .. }
                | Operand::Member { name, class: None }
                | Operand::OfField { name, .. } => {
                    !std::mem::replace(&mut is_seen[name.0 as usize], true)
                }
                _ => true,
            };
            if is_new && let Some(word) = self.callee_word(call) {
                visit(Tag::Symbol, word);
            }
        }
        // A field may hold a function object, and is then called by its own name.
        for field in &self.fields {
            let class = Qualified::name_in(Field::class_in(&self.names[field.stated_type]));
            if spelling::is_name(class) && class.starts_with(char::is_uppercase) {
                visit(Tag::Symbol, class);
            }
        }
        for link in &self.links {
            visit(Tag::Symbol, link.symbol.name());
        }
    }

    fn each_python_needle(&self, visit: &mut impl FnMut(Tag, &str)) {
        let module = &self.python;
        let mut is_seen = vec![false; self.names.count()];
        for name in module.uses.iter().map(|used| used.name) {
            if !std::mem::replace(&mut is_seen[name.0 as usize], true) {
                visit(Tag::Use, &self.names[name]);
            }
        }
        // The library's own source calls its functions without an import.
        for call in module.calls.all() {
            match module.node(call.callee) {
                python::Node::Spelled { path, .. } => {
                    visit(Tag::Use, Key::last_name(&self.names[path]))
                }
                python::Node::Standard(name) if self.names.is(name, SETATTR) => {
                    visit(Tag::Use, SETATTR)
                }
                _ => {}
            }
        }
        is_seen.fill(false);
        for text in module.texts.iter().filter(|text| text.is_spelled) {
            if !std::mem::replace(&mut is_seen[text.value.0 as usize], true) {
                let value = &self.names[text.value];
                let head = spelling::head(value);
                words(head).for_each(|word| visit(Tag::Text, word));
                if head.len() == value.len()
                    && Language::is_compiled(head)
                    && let Some((_, extension)) = head.rsplit_once('.')
                {
                    visit(Tag::SourceName, extension);
                }
            }
        }
        for &id in &module.handed_on {
            visit(Tag::Text, self.callable(id).name());
        }
        for callable in &self.callables {
            if callable.processor != Processor::Host {
                visit(Tag::Kernel, callable.name());
            }
            if callable.is_kernel() && !callable.is_python_device_code() {
                visit(Tag::Kernel, spelling::KERNEL_MARK);
            } else if callable.form != Form::Lambda
                && callable.has_body()
                && callable.span.width() > 0
            {
                visit(Tag::Definition, callable.name());
            }
        }
        for &sign in &module.kernel_signs {
            visit(Tag::KernelSign, &self.names[sign]);
        }
        for &name in &module.attributes {
            visit(Tag::Attribute, &self.names[name]);
        }
        for path in &module.includes {
            visit(Tag::Included, path.rsplit('/').next().unwrap_or(path));
        }
    }

    /// The terms of all needles that this file answers, sorted.
    pub fn terms(&self, language: Language) -> Vec<Term> {
        let mut terms = Vec::new();
        self.each_needle(language, &mut |tag, name| terms.push(tag.term(name)));
        terms.sort_unstable();
        terms.dedup();
        terms
    }
}
