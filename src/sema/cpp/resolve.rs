//! Which function or class a name means.
//!
//! The look-up takes three steps, and ends with the first that finds something:
//!
//! 1. What the file and its headers declare, ranked by scopes and `using`s, and narrowed by the
//!    number of arguments. That is what a compiler would find.
//! 2. The same through the name's qualifier, which may be a header's alias or a derived class.
//! 3. The rest of the workspace, since a header may be generated or missing. That is only likely.

use super::{Cpp, Located, is_same_function};
use crate::model::{
    CallForm, CallId, Callable, Certainty, Facts, FileId, Linkage, Lookup, Needle, Placement,
    Qualified, Tag, Using, UsingEffect, with_first_replaced,
};
use crate::source::is_macro_like;
use crate::source::limits::{self, Limit};
use crate::source::spelling::is_distinctive;

/// A name, and the place where it is used.
#[derive(Clone, Copy)]
pub struct Reference<'r> {
    pub file: FileId,
    pub offset: u32,
    pub name: &'r Qualified,
    /// What the place allows it to be, such as [`Callable::is_kernel`].
    pub admits: fn(&Callable) -> bool,
    /// Without a call, every overload is meant.
    pub arguments: Option<Arity>,
    /// The class whose method has the name, so that it may mean an inherited member.
    pub class: Option<&'r str>,
    pub reach: Reach<'r>,
}

/// Where the function that a name means may be.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach<'r> {
    /// Preferably in the files that the user includes.
    Nearby,
    /// Only where those plainly declare it. It spares the search for a name as common as `run`.
    Declared,
    /// Only in those files. Device code repeats its names in every sample and test.
    Included,
    /// Only in these headers and those that they include. The user is no C++ file.
    Headers(&'r [FileId]),
    /// Anywhere, but only in the name's own scope. The user is code that the build generates.
    Scope,
}

/// What a call passes.
#[derive(Clone, Copy)]
pub struct Arity {
    count: usize,
    /// A pack or a macro among them may stand for several.
    is_open: bool,
}

#[derive(Clone)]
pub struct Meaning<'a> {
    pub bodies: Vec<Located<'a>>,
    /// What the look-up found: prototypes, and some of `bodies`.
    pub heads: Vec<Located<'a>>,
    /// It is only likely if the user includes none of the heads.
    pub certainty: Certainty,
}

impl<'r> Reference<'r> {
    pub fn new(
        file: FileId,
        offset: u32,
        name: &'r Qualified,
        admits: fn(&Callable) -> bool,
    ) -> Reference<'r> {
        Reference { file, offset, name, admits, arguments: None, class: None, reach: Reach::Nearby }
    }

    pub fn reaching(self, reach: Reach<'r>) -> Reference<'r> {
        Reference { reach, ..self }
    }
}

impl Arity {
    /// Nothing for a mention, and for a launch that passes its arguments in an array.
    pub fn of(facts: &Facts, call: CallId) -> Option<Arity> {
        let given = facts.calls.arguments(call);
        let is_counted = match facts.calls[call].form {
            CallForm::Plain => true,
            CallForm::Launch => !given.is_empty(),
            _ => false,
        };
        let is_open = given.iter().any(|argument| argument.position == Placement::Spread);
        is_counted.then_some(Arity { count: given.len(), is_open })
    }

    /// The heads that take the arguments, if those are known.
    pub fn fitting(arguments: Option<Arity>, heads: Vec<Located>) -> Vec<Located> {
        let Some(Arity { count, is_open }) = arguments else { return heads };
        let takes =
            |head: &Located| !head.callable.is_function() || head.callable.signature.takes(count);
        // A prototype has the defaults that its body lacks.
        let fits = |head: &Located| {
            takes(head)
                || heads.iter().any(|it| takes(it) && is_same_function(head.callable, it.callable))
        };
        let fit: Vec<Located> = heads.iter().copied().filter(fits).collect();
        // A macro may stand for several parameters, and `#if` may choose among them.
        let has_macro = |head: &Located| {
            let signature = &head.callable.signature;
            signature.parameters().iter().any(|it| {
                it.stated_type.of(&signature.text).split('(').next().is_some_and(is_macro_like)
            })
        };
        if fit.is_empty() && (is_open || heads.iter().any(has_macro)) { heads } else { fit }
    }
}

impl<'a> Meaning<'a> {
    /// The bodies, and then the prototypes.
    pub fn all(self) -> Vec<Located<'a>> {
        let prototypes = self.heads.into_iter().filter(|head| !head.has_body());
        self.bodies.into_iter().chain(prototypes).collect()
    }
}

/// What the search for a name's callables asks for.
pub fn needle_for(name: &Qualified) -> Needle {
    Needle { beside: qualifier_of(name).map(str::to_owned), ..Tag::Callable.of(name.name()) }
}

fn qualifier_of(name: &Qualified) -> Option<&str> {
    name.qualifier().filter(|outer| !outer.is_empty())
}

impl<'a> Cpp<'a> {
    pub fn resolve(&self, reference: Reference) -> Meaning<'a> {
        let heads = self.heads(reference);
        let is_seen = |head: &Located| self.is_visible(&reference, head.file);
        // Host code may declare a kernel without its `__global__`, to launch it by its address.
        let is_declared_here = |head: &Located| {
            let is_prototype =
                |it: &Callable| !it.has_body() && is_same_function(it, head.callable);
            head.callable.is_kernel()
                && self.catalog.facts(reference.file).callables.iter().any(is_prototype)
        };
        let is_certain = reference.reach == Reach::Scope
            || heads.iter().any(is_seen)
            || heads.iter().any(is_declared_here);
        let mut bodies: Vec<Located> = heads.iter().copied().filter(Located::has_body).collect();
        if !matches!(reference.reach, Reach::Scope | Reach::Included) || bodies.is_empty() {
            bodies = self.bodies_of(&heads);
        }
        // A body that has lost step with its prototype is still what the name is for.
        if bodies.is_empty() && reference.arguments.is_none() {
            bodies = self.mismatched_bodies_of(&heads);
        }
        tracing::debug!(
            name = reference.name.written,
            heads = heads.len(),
            bodies = bodies.len(),
            "resolved"
        );
        let certainty = if is_certain { Certainty::Certain } else { Certainty::Likely };
        Meaning { bodies, heads, certainty }
    }

    /// The [`Meaning::heads`] of a name alone, which spares the search for their bodies.
    pub fn heads(&self, reference: Reference) -> Vec<Located<'a>> {
        let mut lookup = self.lookup(reference.file, reference.offset, reference.name);
        if reference.reach == Reach::Scope {
            return self.choose(&reference, &lookup, self.callables(needle_for(&lookup.name)));
        }
        for followed in 0.. {
            if followed > limits::ALIASES {
                self.catalog
                    .note_limit(reference.file, &Limit::Aliases.reason(reference.name.name()));
                break;
            }
            let heads = self.visible_heads(&reference, &lookup);
            if !heads.is_empty() {
                return heads;
            }
            match self.without_alias(&reference, &lookup) {
                Some(written) => lookup.name.written = written,
                None => break,
            }
        }
        // `using std::sqrt;` adds overloads to a name, and takes none away.
        if reference.name.qualifier().is_none()
            && lookup.name.written != reference.name.written
            && lookup.name.name() == reference.name.name()
        {
            lookup.name.written.clone_from(&reference.name.written);
            let heads = self.visible_heads(&reference, &lookup);
            if !heads.is_empty() {
                return heads;
            }
        }
        let inherited = self.find_inherited(&reference, &lookup);
        if !inherited.is_empty() || reference.reach == Reach::Declared {
            return inherited;
        }
        self.in_workspace(&reference, &lookup)
    }

    fn is_visible(&self, reference: &Reference, file: FileId) -> bool {
        match reference.reach {
            Reach::Headers(headers) => headers.iter().any(|header| self.sees(*header, file)),
            _ => self.sees(reference.file, file),
        }
    }

    /// Those of some candidates that answer a reference best.
    fn choose(
        &self,
        reference: &Reference,
        lookup: &Lookup,
        mut all: Vec<Located<'a>>,
    ) -> Vec<Located<'a>> {
        all.retain(|found| {
            (reference.admits)(found.callable) && self.may_mean(reference, lookup, found)
        });
        lookup.best(Arity::fitting(reference.arguments, all), |found| &found.callable.path)
    }

    /// Whether anything but its path allows a name to mean `found`.
    fn may_mean(&self, reference: &Reference, lookup: &Lookup, found: &Located) -> bool {
        let Callable { path, linkage, .. } = found.callable;
        let is_hidden = (*linkage == Linkage::Internal || found.callable.is_class())
            && !self.is_header(found.file)
            && !self.is_visible(reference, found.file)
            && !self.is_in_includer(reference.file, found);
        if is_hidden {
            return false;
        }
        // From outside its class, a member has to be qualified.
        let is_member = *linkage == Linkage::Member
            || path.qualifier().is_some_and(|class| class.starts_with(char::is_uppercase));
        lookup.reaches(path)
            || (reference.reach != Reach::Scope
                && (!is_member || lookup.name.qualifier().is_some()))
    }

    /// Whether `from` is a header, and the file that has `found` includes it.
    fn is_in_includer(&self, from: FileId, found: &Located) -> bool {
        self.is_header(from) && self.sees(found.file, from)
    }

    fn visible_heads(&self, reference: &Reference, lookup: &Lookup) -> Vec<Located<'a>> {
        let name = lookup.name.name();
        let outer = qualifier_of(&lookup.name);
        if let Reach::Headers(headers) = reference.reach {
            let mut all = Vec::new();
            for found in headers.iter().flat_map(|header| self.visible(*header, name, outer)) {
                if !all.contains(&found) {
                    all.push(found);
                }
            }
            return self.choose(reference, lookup, all);
        }
        // What the file keeps to itself needs no search.
        let in_file =
            self.choose(reference, lookup, self.callables_under(reference.file, name, outer));
        let is_private = |found: &Located| {
            (found.callable.linkage == Linkage::Internal
                || found.callable.is_kernel()
                || reference.reach == Reach::Included)
                && lookup.reaches(&found.callable.path)
        };
        if in_file.iter().any(Located::has_body) && in_file.iter().all(is_private) {
            return in_file;
        }
        self.choose(reference, lookup, self.visible(reference.file, name, outer))
    }

    /// `a::runtime::start` for `rt::start`, where a header has `namespace rt = a::runtime;`.
    fn without_alias(&self, reference: &Reference, lookup: &Lookup) -> Option<String> {
        let (first, rest) = lookup.name.written.split_once("::").filter(|(it, _)| *it != "std")?;
        let name = Qualified::new(first, &lookup.name.scope);
        let aliases = self.aliases(reference.file, &Lookup::from(&name));
        match aliases.first().map(|(_, using)| &using.effect) {
            Some(UsingEffect::Alias { target, .. }) => {
                Some(with_first_replaced(&lookup.name.written, target))
                    .filter(|written| *written != lookup.name.written)
            }
            // A macro may name a namespace, and be expanded on one side only: `KERNEL_NAMESPACE::blur`.
            _ => {
                let is_macro = |part: &str| is_macro_like(part) && part.contains('_');
                let is_declared_in_macro = || {
                    let namesakes = self.visible(reference.file, lookup.name.name(), None);
                    namesakes.iter().any(|it| it.callable.path.parts().next().is_some_and(is_macro))
                };
                (is_macro(first)
                    || (first.starts_with(char::is_lowercase) && is_declared_in_macro()))
                .then(|| rest.to_owned())
            }
        }
    }

    /// The aliases and enumerations outside functions that a name means, each with its file.
    pub fn aliases(&self, from: FileId, lookup: &Lookup) -> Vec<(FileId, &'a Using)> {
        let name = lookup.name.name();
        let mut all = Vec::new();
        for &file in
            [from].iter().chain(self.declaring_headers(from, Tag::Callable.of(name)).iter())
        {
            let usings = &self.catalog.facts(file).usings;
            for using in self.alias_names.find(file, usings, |it| it.name().unwrap_or(""), name) {
                if using.is_findable {
                    all.push((Qualified::new(name, &using.scope), file, using));
                }
            }
        }
        // Many classes have a `Ptr` or a `type`, so a loose match needs the qualifier.
        all.retain(|(path, ..)| lookup.reaches(path) || lookup.name.qualifier().is_some());
        let best = lookup.best(all, |(path, ..)| path);
        best.into_iter().map(|(_, file, using)| (file, using)).collect()
    }

    /// `Derived::f`, or `f` in a method, where a base class has `f`.
    fn find_inherited(&self, reference: &Reference, lookup: &Lookup) -> Vec<Located<'a>> {
        let written = lookup.name.written.rsplit_once("::").map(|(class, _)| class);
        let Some(class) = written.or(reference.class).filter(|class| !class.is_empty()) else {
            return Vec::new();
        };
        let class = Qualified::new(class, &lookup.name.scope);
        let classes = self.classes(reference.file, reference.offset, &class);
        let mut heads = self.method_run_by(classes, lookup.name.name(), reference.arguments);
        heads.retain(|head| {
            let may_be_unseen = matches!(reference.reach, Reach::Nearby | Reach::Declared);
            (reference.admits)(head.callable)
                && (may_be_unseen || self.is_visible(reference, head.file))
        });
        heads
    }

    fn in_workspace(&self, reference: &Reference, lookup: &Lookup) -> Vec<Located<'a>> {
        let needle = needle_for(&lookup.name);
        let mut all = self.choose(reference, lookup, self.written_or_made(needle.clone()));
        // What is written out may all be namesakes.
        if all.is_empty() && reference.arguments.is_none() {
            all = self.choose(reference, lookup, self.callables(needle));
        }
        // What a macro in a header defines is seen too.
        let (seen, mut unseen): (Vec<Located>, Vec<Located>) =
            all.into_iter().partition(|found| self.is_visible(reference, found.file));
        if !seen.is_empty() {
            return seen;
        }
        if reference.reach != Reach::Nearby {
            return self.undeclared_kernels(reference.file, unseen);
        }
        if unseen.iter().any(Located::has_body) {
            unseen.retain(Located::has_body);
        }
        self.closest(reference.file, unseen, |found| found.file)
    }

    /// Without a prototype, a kernel can only be in a file that includes the header which names it,
    /// or in a header that the build adds to the file.
    fn undeclared_kernels(&self, from: FileId, mut all: Vec<Located<'a>>) -> Vec<Located<'a>> {
        all.retain(|found| found.has_body() && found.callable.is_kernel());
        if all.iter().any(|found| self.is_in_includer(from, found)) {
            all.retain(|found| self.is_in_includer(from, found));
            return all;
        }
        let is_one =
            all.iter().all(|found| found.file == all[0].file && self.is_header(found.file));
        // A build may join a header with any of the sources beside it.
        let directory = |file: FileId| self.catalog.tree().file(file).directory;
        let are_beside = self.is_header(from)
            && all.iter().all(|found| {
                directory(found.file) == directory(from) && is_distinctive(found.callable.name())
            });
        if is_one || are_beside { all } else { Vec::new() }
    }
}
