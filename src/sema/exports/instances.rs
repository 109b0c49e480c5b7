//! The definitions that binding helpers make, one for each call that gives them a name.

use super::helper_table::ComputedId;
use super::owners::Holder;
use super::{Exports, FileFact};
use crate::model::helpers::{
    ComputedFact, Helper, HelperCall, NamePart, NamePattern, TypeArgument, affixes, placeholder,
};
use crate::model::{
    Binding, Constant, Detail, Fact, FileId, Handle, HandleRoot, Key, Kind, Lookup, Needle, Owner,
    Place, Qualified, Slot, Spelling, Tag,
};
use crate::source::Span;
use crate::source::spelling::with_words_replaced;
use crate::source::{is_word_byte, limits};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;
use std::sync::Arc;

/// A call of a helper, and the call that gives its own function's parameters their values.
struct Frame<'a> {
    file: FileId,
    call: &'a HelperCall,
    outer: Option<Rc<Frame<'a>>>,
}

/// A string whose parts are all known.
#[derive(Clone)]
struct Name {
    text: String,
    /// The file whose code gives it.
    file: FileId,
    place: Place,
    /// A caller has written it, or a part of it.
    is_given: bool,
}

/// All that one computed fact defines.
#[derive(Default)]
pub struct Instances {
    all: Vec<FileFact>,
    by_name: FxHashMap<String, Vec<FileFact>>,
}

/// What finds the files in which a name is joined from pieces.
pub fn affix_needles(name: &str) -> impl Iterator<Item = Needle> {
    affixes(name).map(|affix| Tag::Affix.of(affix))
}

impl<'a> Exports<'a> {
    /// Whether a call's name for a function means the function `declared`.
    fn may_mean(
        &self,
        file: FileId,
        offset: u32,
        written: &Qualified,
        declared: &Qualified,
    ) -> bool {
        self.cpp.lookup(file, offset, written).affinity(declared).is_some()
    }

    /// The calls of a helper that stands in `file`.
    fn calls_of(&self, file: FileId, helper: &Helper) -> Vec<(FileId, &'a HelperCall)> {
        let calls_in =
            |file| self.catalog.facts(file).helpers.calls.iter().map(move |it| (file, it));
        let Helper::Function(function) = helper else {
            let mut calls: Vec<_> = calls_in(file).filter(|(_, it)| it.callee == *helper).collect();
            let visits = self.catalog.facts(file).helpers.visits.iter();
            for visit in visits.filter(|it| Helper::Lambda(it.lambda) == *helper) {
                let is_of_it = |(_, call): &(FileId, &HelperCall)| {
                    matches!(&call.callee, Helper::Visitor { function, number }
                        if *number == visit.number && self.may_mean(file, visit.lambda, &visit.function, function))
                };
                let files = self.catalog.mentioning(&[Tag::Callable.of(visit.function.name())]);
                calls.extend(files.into_iter().flat_map(calls_in).filter(is_of_it));
            }
            return calls;
        };
        // A caller that has a function of the name itself means that one.
        let has_its_own = |other: &FileId| {
            *other != file
                && self.cpp.callables_in(*other, function.name()).iter().any(|it| it.has_body())
        };
        let files = self.catalog.mentioning(&[Tag::Symbol.of(function.name())]);
        let is_of_it = |(other, call): &(FileId, &HelperCall)| matches!(&call.callee, Helper::Function(written) if self.may_mean(*other, call.offset, written, function));
        files
            .into_iter()
            .filter(|it| !has_its_own(it))
            .flat_map(calls_in)
            .filter(is_of_it)
            .collect()
    }

    /// Each way in which a helper is reached. Without a helper there is one, which has no frame.
    fn frames(
        &self,
        file: FileId,
        helper: Option<&Helper>,
        way: &mut Vec<&'a HelperCall>,
    ) -> Vec<Option<Rc<Frame<'a>>>> {
        let Some(helper) = helper else { return vec![None] };
        if way.len() == limits::HELPERS {
            self.catalog.note_limit(file, &limits::too_many_helpers());
            return Vec::new();
        }
        let mut frames = Vec::new();
        for (caller, call) in self.calls_of(file, helper) {
            if way.iter().any(|it| std::ptr::eq(*it, call)) {
                continue;
            }
            way.push(call);
            let mut outers = self.frames(caller, call.caller.as_ref(), way);
            // The names that a call spells out need nothing of its own function's callers.
            if outers.is_empty() {
                outers.push(None);
            }
            for outer in outers {
                frames.push(Some(Rc::new(Frame { file: caller, call, outer })));
            }
            way.pop();
            if frames.len() > limits::LIST_ITEMS {
                self.catalog.note_limit(file, &limits::too_many_helpers());
                break;
            }
        }
        frames
    }

    fn class_in(argument: &'a TypeArgument, frame: Option<&Frame<'a>>) -> Option<&'a Qualified> {
        match argument {
            TypeArgument::Named(class) => Some(class),
            TypeArgument::Parameter(number) => {
                Self::class_in(frame?.call.types.get(*number as usize)?, frame?.outer.as_deref())
            }
            TypeArgument::Unknown => None,
        }
    }

    /// The text of some types, with what a helper's call gives to their placeholders.
    fn types_in(text: &str, frame: Option<&Frame>) -> String {
        let Some(frame) = frame.filter(|_| text.contains('$')) else { return text.to_owned() };
        let given: Vec<String> = frame
            .call
            .spelled_types
            .iter()
            .map(|it| Self::types_in(it, frame.outer.as_deref()))
            .collect();
        with_words_replaced(text, &Vec::from_iter((0..given.len()).map(placeholder)), &given)
    }

    /// The string constant that a name means: a member of `class`, or a specialisation for it.
    fn constant_for(
        &self,
        file: FileId,
        path: &Qualified,
        class: Option<&Qualified>,
    ) -> Option<(FileId, &'a Constant)> {
        let mut found = Vec::new();
        for (holder, facts) in self.catalog.search(Tag::Constant.of(path.name())) {
            let named = facts.constants.iter().filter(|it| it.path.name() == path.name());
            found.extend(named.map(|constant| (holder, constant)));
        }
        match class {
            Some(class) => found.retain(|(_, it)| {
                it.specialised.as_deref().or(it.path.owner_name()) == Some(class.name())
            }),
            None => {
                found.retain(|(_, it)| it.specialised.is_none());
                found = Lookup::from(path).best(found, |(_, it)| &it.path);
            }
        }
        let found = self.cpp.nearest(file, found, |(holder, _)| *holder);
        let first = *found.first()?;
        found.iter().all(|(_, it)| it.value == first.1.value).then_some(first)
    }

    fn names_of_part(
        &self,
        file: FileId,
        part: &'a NamePart,
        place: &Place,
        frame: Option<&Frame<'a>>,
    ) -> Vec<Name> {
        let own = |text: &str| Name {
            text: text.to_owned(),
            file,
            place: place.clone(),
            is_given: false,
        };
        match (part, frame) {
            (NamePart::Text(text), _) => vec![own(text)],
            (NamePart::Parameter(number), Some(frame)) => {
                let given = frame.call.names.iter().filter(|(it, _)| it == number);
                let names =
                    given.flat_map(|(_, it)| self.names_of(frame.file, it, frame.outer.as_deref()));
                names.map(|name| Name { is_given: true, ..name }).collect()
            }
            (NamePart::Parameter(_), None) => Vec::new(),
            (NamePart::Constant { path, class: None }, _) => {
                Vec::from_iter(self.constant_for(file, path, None).map(|(_, it)| own(&it.value)))
            }
            // The expression stands for many names, so each is reported where it is written.
            (NamePart::Constant { path, class: Some(class) }, _) => {
                let found = Self::class_in(class, frame)
                    .and_then(|it| self.constant_for(file, path, Some(it)));
                let name = found.map(|(holder, constant)| {
                    let included = (holder != file).then(|| self.catalog.tree().path(holder));
                    let place =
                        Place { included, spelling: Spelling::Alias, ..Place::at(constant.span) };
                    Name { place, is_given: true, ..own(&constant.value) }
                });
                Vec::from_iter(name)
            }
        }
    }

    fn names_of(
        &self,
        file: FileId,
        pattern: &'a NamePattern,
        frame: Option<&Frame<'a>>,
    ) -> Vec<Name> {
        let mut each =
            pattern.parts.iter().map(|it| self.names_of_part(file, it, &pattern.place, frame));
        let first = each.next().unwrap_or_default();
        each.fold(first, |starts, ends| {
            let join = |start: &Name, end: &Name| {
                let mut name = if end.is_given && !start.is_given { end } else { start }.clone();
                name.text = [start.text.as_str(), &end.text].concat();
                name.place.spelling = Spelling::Piece;
                name
            };
            let all = starts.iter().flat_map(|start| ends.iter().map(move |end| join(start, end)));
            all.take(limits::LIST_ITEMS).collect()
        })
    }

    /// As [`Exports::holders_of`], for one call of the helper that has the handle.
    fn holders_in(
        &self,
        file: FileId,
        handle: &Handle,
        frame: Option<&Frame<'a>>,
        helper: Option<&Helper>,
    ) -> Vec<Holder> {
        let facts = self.catalog.facts(file);
        let roots = match (&handle.root, frame) {
            (HandleRoot::Symbol { slot, .. }, Some(frame)) => {
                let is_own = matches!(
                    (slot, helper),
                    (Slot::Parameter(_), Some(Helper::Function(_)))
                        | (Slot::OfLambda { .. }, Some(Helper::Lambda(_)))
                );
                let Some(link) = self.link_of(frame.file, frame.call, slot).filter(|_| is_own)
                else {
                    return self.holders_of(file, handle);
                };
                self.holders_in(
                    frame.file,
                    &link.handle,
                    frame.outer.as_deref(),
                    frame.call.caller.as_ref(),
                )
            }
            (HandleRoot::Computed(number), Some(_))
                if facts.helpers.facts[*number as usize].helper.as_ref() == helper =>
            {
                let made = self.made_in(file, &facts.helpers.facts[*number as usize], frame);
                made.iter().flat_map(|(file, fact)| self.holders_made_by(*file, fact)).collect()
            }
            _ => return self.holders_of(file, handle),
        };
        roots.into_iter().map(|root| root.along(handle)).collect()
    }

    /// The class or submodule that a definition makes.
    fn holders_made_by(&self, file: FileId, fact: &Fact) -> Vec<Holder> {
        let Owner::Handle(owner) = &fact.owner else { return Vec::new() };
        self.holders_of(
            file,
            &Handle { is_class: fact.kind == Kind::Type, ..owner.child(&fact.name) },
        )
    }

    /// What a computed fact of `file` defines in one call of its helper.
    fn made_in(
        &self,
        file: FileId,
        computed: &'a ComputedFact,
        frame: Option<&Frame<'a>>,
    ) -> Vec<FileFact> {
        let Owner::Handle(owner) = &computed.fact.owner else { return Vec::new() };
        let mut names: Vec<Name> =
            computed.names.iter().flat_map(|it| self.names_of(file, it, frame)).collect();
        names.retain(|it| {
            !it.text.is_empty()
                && it.text.len() <= limits::KEY_BYTES
                && it.text.bytes().all(is_word_byte)
        });
        if names.is_empty() {
            return Vec::new();
        }
        let mut model = computed.fact.clone();
        if let Detail::Definition(definition) = &mut model.detail {
            for binding in &mut definition.bindings {
                if let Binding::At { file: holder, .. } = binding {
                    *holder = Some(file);
                }
            }
            for arguments in &mut definition.instantiations {
                *arguments = Self::types_in(arguments, frame);
            }
            if let Some(class) = computed.class.as_ref().and_then(|it| Self::class_in(it, frame))
                && let Some(first) = definition.classes.first_mut()
            {
                *first = class.clone();
                definition.bindings = vec![Binding::Named(class.clone())];
            }
        }
        let mut made = Vec::new();
        for Holder { dotted, is_class, module, home } in
            self.holders_in(file, owner, frame, computed.helper.as_ref())
        {
            let owner =
                Owner::Handle(Handle::of(HandleRoot::Resolved { dotted, is_class, module, home }));
            for name in &names {
                let fact = Fact {
                    name: name.text.clone(),
                    owner: owner.clone(),
                    place: name.place.clone(),
                    ..model.clone()
                };
                made.push((name.file, Arc::new(fact)));
            }
        }
        made
    }

    fn instances(&self, key @ (file, number): ComputedId) -> Rc<Instances> {
        // A helper may call itself with the class that it has made.
        if !self.memos.open_instances.borrow_mut().insert(key) {
            return Rc::default();
        }
        let all = self.memos.instances.get(&key, || {
            let computed = &self.catalog.facts(file).helpers.facts[number];
            let frames = self.frames(file, computed.helper.as_ref(), &mut Vec::new());
            let mut all: Vec<FileFact> = Vec::new();
            for made in
                frames.iter().flat_map(|frame| self.made_in(file, computed, frame.as_deref()))
            {
                if all.last() != Some(&made) {
                    all.push(made);
                }
            }
            let mut by_name = FxHashMap::<String, Vec<FileFact>>::default();
            for made in &all {
                by_name.entry(made.1.name.clone()).or_default().push(made.clone());
            }
            Rc::new(Instances { all, by_name })
        });
        self.memos.open_instances.borrow_mut().remove(&key);
        all
    }

    /// The classes or submodules that the computed fact of a number makes.
    pub(super) fn computed_holders(&self, file: FileId, number: u32) -> Vec<Holder> {
        let made = &self.instances((file, number as usize)).all;
        let mut holders: Vec<Holder> =
            made.iter().flat_map(|(file, fact)| self.holders_made_by(*file, fact)).collect();
        holders.sort();
        holders.dedup();
        if holders.is_empty() {
            holders.push(Holder::open(file, ""));
        }
        holders
    }

    fn all_instances(&self, computed: Vec<ComputedId>) -> Vec<FileFact> {
        computed.into_iter().flat_map(|id| self.instances(id).all.clone()).collect()
    }

    /// Drops the classes that instances stand for too. In `bind<float>(m, "Pot").def(…)`, the call itself
    /// was read as the class, but only the helper knows its bases.
    pub fn drop_superseded(facts: &mut Vec<FileFact>) {
        let is_instance = |fact: &Fact| {
            matches!(&fact.owner, Owner::Handle(Handle { root: HandleRoot::Resolved { .. }, .. }))
        };
        let classes = facts.iter().filter(|(_, it)| it.kind == Kind::Type && is_instance(it));
        let mut made = FxHashMap::<(FileId, Span), Vec<String>>::default();
        for (file, class) in classes {
            made.entry((*file, class.place.span)).or_default().push(class.name.clone());
        }
        facts.retain(|(file, fact)| {
            let names = made.get(&(*file, fact.place.span));
            is_instance(fact) || !names.is_some_and(|names| names.contains(&fact.name))
        });
    }

    /// The instances whose names a file gives.
    pub fn instances_in(&self, file: FileId) -> Vec<FileFact> {
        let helpers = &self.catalog.facts(file).helpers;
        let mut all = self.all_instances(self.computed_from(
            file,
            0..helpers.facts.len(),
            0..helpers.calls.len(),
        ));
        all.retain(|(holder, _)| *holder == file);
        all
    }

    /// The instances of a file's computed facts, wherever their names come from.
    pub(super) fn instances_of(&self, file: FileId) -> Vec<FileFact> {
        let numbers = 0..self.catalog.facts(file).helpers.facts.len();
        self.all_instances(numbers.map(|number| (file, number)).collect())
    }

    /// The instances of a name. `constants` are those that hold it.
    pub(super) fn instances_named(&self, name: &str, constants: &[&str]) -> Vec<FileFact> {
        if Key::last_name(name) != name {
            return Vec::new();
        }
        let mut needles: Vec<Needle> = affix_needles(name).chain([Tag::Fact.of(name)]).collect();
        // The files that use those constants, which need not be the ones that define them.
        needles.extend(constants.iter().map(|it| Tag::NameSource.of(it)));
        let mut seen = FxHashSet::default();
        let files = self.catalog.mentioning(&needles).into_iter();
        let computed = files.flat_map(|file| self.computed_answering(file, &needles));
        let mut all: Vec<FileFact> = Vec::new();
        // Several ways may make the same one. Only those of one owner need be compared.
        let mut by_owner = FxHashMap::<Owner, Vec<FileFact>>::default();
        for id in computed.filter(|id| seen.insert(*id)) {
            for made in self.instances(id).by_name.get(name).into_iter().flatten() {
                let alike = by_owner.entry(made.1.owner.clone()).or_default();
                if !alike.contains(made) {
                    alike.push(made.clone());
                    all.push(made.clone());
                }
            }
        }
        all
    }

    /// The instances that a file's facts and calls make for a C++ class.
    pub(super) fn instances_of_class(&self, file: FileId, class: &str) -> Vec<FileFact> {
        let mut all = self.all_instances(self.computed_answering(file, &[Tag::Class.of(class)]));
        all.retain(|(_, fact)| fact.class().is_some_and(|it| it.name() == class));
        all
    }
}
