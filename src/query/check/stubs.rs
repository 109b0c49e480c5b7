//! `signature-mismatch`: a stub's or a stand-in's parameters that are not the native ones.

use super::fault::Fault;
use crate::catalog::Catalog;
use crate::index::Index;
use crate::model::python::{Node, Receiver, Use};
use crate::model::{
    Callable, CallableId, Calling, Fact, FileId, Key, Kind, Object, Parameter, Passing, Role,
    Signature, Site, Table,
};
use crate::query::overloads::{builds, called_definitions};
use crate::sema::Sema;
use crate::sema::exports::Interface;
use crate::sema::python::words_given;
use crate::source::spelling::is_distinctive;
use crate::source::{Language, Span, counted};
use crate::workspace::paths;
use rustc_hash::FxHashMap;

/// A function that only describes a native one.
struct StubEntry<'e> {
    callable: &'e Callable,
    /// Without `self`.
    signature: Signature,
    /// Its decorator may fill in its defaults, and leave out the native side's.
    is_stand_in: bool,
    /// The way from it to the native function is known, and no guess.
    is_followed: bool,
    /// Another entry may have the parameters that this one lacks.
    is_overload: bool,
}

/// How an entry differs from an interface.
struct Difference {
    /// The entry's parameter, if one is at fault.
    parameter: Option<Parameter>,
    message: String,
    /// Every call that the entry allows works all the same.
    is_harmless: bool,
}

impl StubEntry<'_> {
    /// The number of the native parameter that gets the entry's parameter of this number.
    fn receiver(&self, number: usize, native: &Signature) -> Result<Option<usize>, String> {
        let parameter = &self.signature.parameters()[number];
        let name = parameter.name.of(&self.signature.text);
        let is_named = parameter.takes_keyword() && !name.starts_with("__");
        if parameter.is_positional() && number < native.positions() {
            // A stub has to name a parameter, even if the native side does not.
            let theirs = &native.parameters()[number];
            let other = theirs.name.of(&native.text);
            if is_named && theirs.takes_keyword() && other != name {
                return Err(format!(
                    "the parameter `{name}` is called `{other}` on the native side"
                ));
            }
            return Ok(Some(number));
        }
        match parameter.passing {
            Passing::OtherPositions | Passing::OtherKeywords => Ok(None),
            _ if parameter.is_positional() && native.has(Passing::OtherPositions) => Ok(None),
            // A stub may make a parameter a keyword that the native side also takes by position.
            Passing::Keyword if let Some(theirs) = native.keyword(name) => Ok(Some(theirs)),
            // A stub lists what `**kwargs` may hold, and seldom marks those as keywords.
            _ if is_named
                && native.has(Passing::OtherKeywords)
                && native.keyword(name).is_none() =>
            {
                Ok(None)
            }
            _ if native.keyword(name).is_some() && is_named => {
                Err(format!("the native side takes `{name}` only as a keyword"))
            }
            _ => Err(format!("the native side has no parameter `{name}`")),
        }
    }

    fn difference(&self, native: &Signature) -> Option<Difference> {
        let parameters = self.signature.parameters();
        let mut filled = Vec::new();
        let at = |parameter: &Parameter, message| {
            Some(Difference { parameter: Some(*parameter), message, is_harmless: false })
        };
        for (number, parameter) in parameters.iter().enumerate() {
            let receiver = match self.receiver(number, native) {
                Ok(receiver) => receiver,
                Err(message) => return at(parameter, message),
            };
            let is_required =
                receiver.is_some_and(|theirs| native.parameters()[theirs].is_required());
            if is_required && !parameter.is_required() && !self.is_stand_in {
                let name = parameter.name.of(&self.signature.text);
                return at(parameter, format!("the native side has no default for `{name}`"));
            }
            filled.extend(receiver);
        }

        if self.signature.has(Passing::OtherPositions) || self.signature.has(Passing::OtherKeywords)
        {
            return None;
        }
        let mut lacking: Vec<&Parameter> = Vec::new();
        for (number, theirs) in native.parameters().iter().enumerate() {
            if !filled.contains(&number) && (theirs.is_positional() || theirs.takes_keyword()) {
                lacking.push(theirs);
            }
        }
        let first = lacking.iter().find(|it| it.is_required()).or(lacking.first())?;
        let name = first.name.of(&native.text);
        let count = counted(native.parameters().len(), "parameter");
        let message = format!("the native side has {count}, and `{name}` is missing here");
        Some(Difference { parameter: None, message, is_harmless: !first.is_required() })
    }

    /// Whether it stands for several overloads, as `(a, b=...)` does for `(a)` and `(a, b)`: some
    /// overload takes each number of arguments that it allows.
    fn merges(&self, interfaces: &[Interface]) -> bool {
        let all = self.signature.parameters();
        let fewest = all.iter().rposition(Parameter::is_required).map_or(0, |last| last + 1);
        let is_taken = |count: usize| {
            let required =
                all[..count].iter().map(|it| Parameter { default: Span::default(), ..*it });
            let signature =
                Signature { parameters: Some(required.collect()), ..self.signature.clone() };
            let shorter = StubEntry { signature, ..*self };
            interfaces
                .iter()
                .any(|it| shorter.difference(&it.signature).is_none_or(|it| it.is_harmless))
        };
        interfaces.len() > 1 && fewest < all.len() && (fewest..=all.len()).all(is_taken)
    }

    /// Where the file has a parameter's name. The signature's text starts with `def `.
    fn place(&self, parameter: Option<Parameter>) -> Span {
        let Some(Parameter { name, .. }) = parameter else { return self.callable.span };
        let start = (self.callable.span.start + name.start).saturating_sub("def ".len() as u32);
        Span { start, end: start + name.width() }
    }
}

/// The keys of an entry. A stub's `__init__` stands for its class, whichever way that is made.
fn keys_of(index: &Index, sema: &Sema, file: FileId, used: &Use) -> Vec<Site> {
    let facts = index.facts(file);
    let name = &facts.names[used.name];
    if let Node::Attribute(class, _) = facts.python.node(used.node)
        && matches!(name, "__init__" | "__new__")
    {
        let mut classes = sema.resolver.prove(file, class).targets;
        classes.retain(|class| class.key.kind == Kind::Type);
        return classes
            .into_iter()
            .map(|class| Site::new(class.key, Role::Declaration, file, used.span))
            .collect();
    }
    // Python calls the other special methods itself, and names no parameter.
    if name.starts_with("__") && name != "__call__" {
        return Vec::new();
    }
    let is_stand_in = facts.python.stand_in(used.node).is_some();
    // `torch.add` has a parser of its own, which knows other names than the schema.
    let is_function = |site: &Site| {
        matches!(site.key.kind, Kind::Function | Kind::Method)
            || (is_stand_in && site.key.kind == Kind::Operator)
    };
    // Any decorator may be given an empty function, so a guess needs a telling name or a word.
    let is_telling =
        is_stand_in && (is_distinctive(name) || !words_given(facts, used.node).is_empty());
    let mut sites = if is_telling {
        sema.resolver.use_sites(file, used, None)
    } else {
        sema.resolver.proven_sites(file, used)
    };
    sites.retain(is_function);
    sites
}

/// Whether a stub's entry may be meant for another module than that of the `native` site. A build may
/// rename a stub, so one is taken to describe the nearest module that has its name.
pub fn has_nearer_namesake(sema: &Sema, index: &Index, entry: &Site, native: &Site) -> bool {
    let directory = |file: FileId| &index.tree().directory_of(file).path;
    let closeness = |site: &Site| paths::closeness(directory(entry.file), directory(site.file));
    let is_of_other = |site: &&Site| {
        site.key.container.module.is_some()
            && site.key.container.module != native.key.container.module
    };
    let namesakes = sema.exports.exports_named(Key::last_name(&entry.key.name));
    namesakes.iter().filter(is_of_other).any(|site| closeness(site) > closeness(native))
}

/// The fault of an entry that fits none of the interfaces.
fn fault(file: FileId, key: Key, entry: &StubEntry, interfaces: &[Interface]) -> Option<Fault> {
    if entry.merges(interfaces) {
        return None;
    }
    let mut differences = Vec::new();
    for interface in interfaces {
        differences.push((interface, entry.difference(&interface.signature)?));
    }
    let count = entry.signature.parameters().len();
    let distance = |(interface, difference): &(&Interface, Difference)| {
        (!difference.is_harmless, interface.signature.parameters().len().abs_diff(count))
    };
    let (interface, difference) = differences.into_iter().min_by_key(distance)?;
    // A decorator that converts the arguments for C may also add some, such as a stream.
    if entry.is_stand_in
        && key.table() == Table::Library
        && difference.parameter.is_none()
        && !entry.is_followed
    {
        return None;
    }
    if difference.is_harmless && (entry.is_stand_in || entry.is_overload) {
        return None;
    }
    let message = format!("{}: {}", key.name, difference.message);
    let site = Site::new(key, Role::Declaration, file, entry.place(difference.parameter));
    let fault = Fault::mismatch(site, message).noting(&interface.site, interface.signature.line());
    Some(if difference.is_harmless { fault.into_warning() } else { fault })
}

pub fn stubs(index: &Index, sema: &Sema, file: FileId) -> Vec<Fault> {
    let facts = index.facts(file);
    let entries: Vec<&Use> = facts.python.uses.iter().filter(|used| used.declares).collect();
    if entries.is_empty() || index.language(file) != Language::Python {
        return Vec::new();
    }
    let ids = (0..).map(CallableId).zip(&facts.callables);
    let by_name: FxHashMap<Span, CallableId> = ids.map(|(id, it)| (it.span, id)).collect();
    let mut overloads = FxHashMap::<_, usize>::default();
    entries.iter().for_each(|used| *overloads.entry(used.node).or_default() += 1);

    let mut faults = Vec::new();
    for used in entries {
        let Some(&id) = by_name.get(&used.span) else { continue };
        let (callable, Some(function)) = (facts.callable(id), facts.python.function(id)) else {
            continue;
        };
        let signature = match function.receiver {
            Receiver::None | Receiver::Context => callable.signature.clone(),
            Receiver::Instance | Receiver::Class => callable.signature.without_receiver(),
            Receiver::Property => continue,
        };
        let is_overload = overloads[&used.node] > 1;

        // A stand-in may be bound to any one of the keys that its name suggests.
        let keys = keys_of(index, sema, file, used);
        let is_followed = keys.iter().all(|it| !it.is_guess());
        let entry = StubEntry {
            callable,
            signature,
            is_stand_in: callable.has_body(),
            is_followed,
            is_overload,
        };
        let all =
            keys.iter().map(|site| builds(index, sema, &called_definitions(sema, &site.key, None)));
        let Some(all) = all.collect::<Option<Vec<_>>>() else { continue };
        // A method that the native side does not make static may still be called on its class.
        let is_on_class =
            |it: &Site| it.key.kind == Kind::Method && function.receiver == Receiver::None;
        let takes_object = |site: &Site| {
            matches!(
                site.fact().map(Fact::calling),
                Some(Calling::Typed { object: Object::Receiver, .. })
            )
        };
        if keys.iter().any(|it| {
            is_on_class(it) && called_definitions(sema, &it.key, None).iter().any(takes_object)
        }) {
            continue;
        }
        if let Some(first) = keys.first() {
            let found = fault(file, first.key.clone(), &entry, &all.concat().concat());
            let is_meant = |it: &Fault| {
                entry.is_stand_in
                    || !has_nearer_namesake(sema, index, &it.site, &it.related[0].site)
            };
            faults.extend(found.filter(is_meant));
        }
    }
    faults
}
