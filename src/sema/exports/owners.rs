//! Resolving a fact's owner, which gives its key.

use super::Exports;
use crate::dialect::jni;
use crate::model::{
    Affinity, Container, Fact, FileId, Form, Handle, HandleRoot, Home, Key, Kind, Link, Lookup,
    Needle, Owner, Qualified, Role, Site, Slot, Table, Tag,
};
use crate::sema::ty::{Ty, WrittenAt, lower};
use crate::sema::{Located, keep_best};
use crate::source::{Language, limits};
use rustc_hash::FxHashSet;
use std::rc::Rc;
use std::sync::Arc;

/// The module, class or library that a handle stands for.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Holder {
    pub dotted: String,
    pub is_class: bool,
    /// The file that declares the module, if the way there is known.
    pub module: Option<FileId>,
    pub home: Home,
}

fn join(owner: &str, separator: &str, name: &str) -> String {
    if owner.is_empty() { name.to_owned() } else { [owner, separator, name].concat() }
}

impl Holder {
    fn named(dotted: &str, module: Option<FileId>) -> Holder {
        Holder { dotted: dotted.to_owned(), is_class: false, module, home: Home::Stated }
    }

    /// A module of `file` that nothing names. `hint` stands close to it in the code.
    pub fn open(file: FileId, hint: &str) -> Holder {
        Holder { home: Home::Open(hint.to_owned()), ..Holder::named(Key::OPEN, Some(file)) }
    }

    /// Goes on along a handle's own path.
    pub fn along(mut self, handle: &Handle) -> Holder {
        for name in &handle.path {
            self.dotted = join(&self.dotted, ".", name);
            self.is_class = handle.is_class;
        }
        self
    }
}

/// A slot whose handle is being looked for.
struct OpenSlot<'a> {
    file: FileId,
    symbol: &'a Qualified,
    slot: Slot,
    /// The handles that led here, the latest last.
    way: Vec<&'a Handle>,
}

impl OpenSlot<'_> {
    fn of(file: FileId, handle: &Handle) -> Option<OpenSlot<'_>> {
        let HandleRoot::Symbol { symbol, slot } = &handle.root else { return None };
        Some(OpenSlot { file, symbol, slot: *slot, way: Vec::new() })
    }
}

/// What resolving a fact's owner will search for first.
pub fn needle_for(fact: &Fact) -> Option<Needle> {
    match &fact.owner {
        Owner::Constant { path, .. } => Some(Tag::Constant.of(path.name())),
        Owner::Class(class) | Owner::MemberOf(class) => Some(Tag::Class.of(class.name())),
        Owner::Handle(Handle { root: HandleRoot::Symbol { symbol, slot }, .. }) => {
            (*slot != Slot::Table).then(|| Tag::Symbol.of(symbol.name()))
        }
        _ => None,
    }
}

impl<'a> Exports<'a> {
    /// The sites that a fact of `file` makes: one for each key that its owner resolves to.
    pub fn sites_of(&self, file: FileId, fact: &Arc<Fact>) -> Vec<Site> {
        let list = fact.place.included.as_ref().and_then(|path| self.catalog.tree().find(path));
        let site =
            |(key, home)| Site { home, ..Site::of_fact(key, list.unwrap_or(file), file, fact) };
        self.keys_of(file, fact).into_iter().map(site).collect()
    }

    /// The sites of several facts, whose owners are searched for together.
    pub fn sites_of_all(&self, facts: &[(FileId, Arc<Fact>)]) -> Vec<Site> {
        if self.catalog.has_to_search() {
            self.expect_owners(facts, Vec::new());
        }
        facts.iter().flat_map(|(file, fact)| self.sites_of(*file, fact)).collect()
    }

    /// Announces the searches for the owners of some facts. The first also serves `needles`.
    pub fn expect_owners(&self, facts: &[(FileId, Arc<Fact>)], mut needles: Vec<Needle>) {
        needles.extend(facts.iter().filter_map(|(_, fact)| needle_for(fact)));
        self.catalog.expect(&needles);
        self.expect_links(facts);
    }

    /// Follows the links of several facts side by side, so that each step is one search for all.
    fn expect_links(&self, facts: &[(FileId, Arc<Fact>)]) {
        let mut seen = FxHashSet::default();
        let mut unseen = |file, handle| {
            OpenSlot::of(file, handle).filter(|it| seen.insert((file, it.symbol, it.slot)))
        };
        let mut pending = Vec::new();
        for (file, fact) in facts {
            if let Owner::Handle(handle) = &fact.owner {
                pending.extend(unseen(*file, handle));
            }
        }
        while !pending.is_empty() {
            // A table is filled in its own file, which takes no search.
            let mut level: Vec<_> = pending.extract_if(.., |it| it.slot == Slot::Table).collect();
            if level.is_empty() {
                level = std::mem::take(&mut pending);
                self.expect_givers(&level);
            }
            for (file, link) in level.iter().flat_map(|receiver| self.links_to(receiver)) {
                pending.extend(unseen(file, &link.handle));
            }
        }
    }

    fn expect_givers(&self, receivers: &[OpenSlot]) {
        let shared = receivers.iter().filter(|receiver| receiver.slot != Slot::Table);
        let needles: Vec<Needle> = shared.map(|it| Tag::Symbol.of(it.symbol.name())).collect();
        self.catalog.expect(&needles);
    }

    fn keys_of(&self, file: FileId, fact: &Fact) -> Vec<(Key, Home)> {
        let registered = |name: String| {
            let table = self.catalog.rules().table_of(&name, &fact.dialect, fact.kind);
            // A method of no class is one of the module that its file is compiled into, and another
            // file may give its own module a method of that name.
            let is_of_module = fact.kind == Kind::Method
                && fact.role() == Role::Definition
                && !matches!(fact.owner, Owner::MemberOf(_));
            let container = Container { table, module: is_of_module.then_some(file) };
            (Key::new(name, fact.kind, container, &fact.dialect), Home::Stated)
        };
        let classes = |class| {
            self.class_keys(file, &Lookup::from(class), "", |it| it.table.is_registry()).into_iter()
        };
        match &fact.owner {
            Owner::Prefix(class) if fact.table == Table::Jvm => {
                vec![(jni::key([class.as_str(), &fact.name].concat()), Home::Stated)]
            }
            Owner::Prefix(prefix) => vec![registered([prefix.as_str(), &fact.name].concat())],
            Owner::Constant { path, prefix } => {
                let value = self.constant_value(file, path);
                value.map(|value| registered([prefix, value].concat())).into_iter().collect()
            }
            Owner::Class(class) => classes(class).map(|class| registered(class.name)).collect(),
            Owner::MemberOf(class) => {
                classes(class).map(|class| registered(join(&class.name, ".", &fact.name))).collect()
            }
            Owner::Handle(handle) => {
                let attribute = |holder: Holder| {
                    let name = join(&holder.dotted, fact.table.separator(), &fact.name);
                    let is_method = holder.is_class && fact.kind == Kind::Function;
                    let kind = if is_method { Kind::Method } else { fact.kind };
                    // A namespace of operators is one, however many files add to it.
                    let module = if fact.table.has_modules() { holder.module } else { None };
                    let container = Container { table: fact.table, module };
                    (Key::new(name, kind, container, &fact.dialect), holder.home)
                };
                let mut holders = self.holders_of(file, handle);
                if let HandleRoot::Symbol { symbol, .. } = &handle.root
                    && fact.definition().is_some_and(|it| it.is_returned_name)
                {
                    holders.retain(|holder| holder.dotted != symbol.name());
                }
                holders.into_iter().map(attribute).collect()
            }
        }
    }

    /// The value of a string constant, if all that the name may mean agree on it.
    fn constant_value(&self, from: FileId, path: &Qualified) -> Option<&'a str> {
        let mut constants = Vec::new();
        for (file, facts) in self.catalog.search(Tag::Constant.of(path.name())) {
            let named =
                self.constant_names.find(file, &facts.constants, |it| it.path.name(), path.name());
            constants.extend(named.into_iter().map(|constant| (file, constant)));
        }
        let best = Lookup::from(path).best(constants, |(_, constant)| &constant.path);
        let found = self.cpp.nearest(from, best, |(file, _)| *file);
        let value = &found.first()?.1.value;
        found.iter().all(|(_, other)| other.value == *value).then_some(value)
    }

    /// The keys under which a native class is known, by the facts that are wanted. Of a template's instances,
    /// those with the same `arguments` are meant, if there are such.
    pub fn class_keys(
        &self,
        from: FileId,
        lookup: &Lookup,
        arguments: &str,
        is_wanted: impl Fn(&Fact) -> bool,
    ) -> Vec<Key> {
        let class = &lookup.name;
        let mut types = Vec::new();
        for (file, facts) in self.catalog.search(Tag::Class.of(class.name())) {
            let class_of = |fact: &'a Arc<Fact>| fact.class().map_or("", Qualified::name);
            let named = self.class_names.find(file, &facts.facts, class_of, class.name());
            let read = named.into_iter().map(|fact| (file, fact.clone()));
            let all = read.chain(self.instances_of_class(file, class.name()));
            for (file, fact) in all.filter(|(_, fact)| is_wanted(fact)) {
                // A key that rests on a class cannot in turn give a class its key.
                let rests_on_class = matches!(fact.owner, Owner::Class(_) | Owner::MemberOf(_));
                if let Some(bound_class) = fact.class().cloned()
                    && !rests_on_class
                {
                    types.push((file, fact, bound_class));
                }
            }
        }
        let mut best = lookup.best(types.clone(), |(.., bound)| bound);
        // The binding may say less of the class than the use does, after a `using namespace`.
        if best.is_empty() {
            let scope = &class.scope;
            let outer = scope.match_indices("::").map(|(at, _)| &scope[..at]).chain(["", scope]);
            let wholes: Vec<Qualified> =
                outer.map(|it| Qualified::new(&class.written, it)).collect();
            best = types;
            best.retain(|(file, fact, bound)| {
                let binding = self.cpp.lookup(*file, fact.place.span.start, bound);
                wholes.iter().any(|whole| binding.reaches(whole))
            });
        }
        keep_best(&mut best, |(_, fact, _)| {
            !arguments.is_empty() && fact.instantiation() == arguments
        });
        let found = self.cpp.nearest(from, best, |(file, ..)| *file);
        let keys = found.into_iter().flat_map(|(file, fact, _)| self.keys_of(file, &fact));
        let mut keys: Vec<Key> = keys.map(|(key, _)| key).collect();
        let mut seen = FxHashSet::default();
        keys.retain(|key| seen.insert(key.clone()));
        keys
    }

    /// What a handle of `file` starts from, unless a link has to say that.
    fn root_holders(&self, root: &HandleRoot, file: FileId) -> Vec<Holder> {
        match root {
            HandleRoot::Declared(name) => vec![Holder::named(name, Some(file))],
            HandleRoot::Named(name) => vec![Holder::named(name, None)],
            HandleRoot::Built { name_macro, suffix } => {
                self.built_holders(file, name_macro, suffix)
            }
            HandleRoot::Block(label) => vec![Holder::open(file, label)],
            HandleRoot::Unknown => vec![Holder::open(file, "")],
            HandleRoot::Compiled => {
                let modules = self.python.compiled_into(file).into_iter();
                modules.map(|(main, dotted)| Holder::named(&dotted, Some(main))).collect()
            }
            HandleRoot::Computed(number) => self.computed_holders(file, *number),
            HandleRoot::Resolved { dotted, is_class, module, home } => {
                vec![Holder {
                    dotted: dotted.clone(),
                    is_class: *is_class,
                    module: *module,
                    home: home.clone(),
                }]
            }
            HandleRoot::Symbol { .. } => Vec::new(),
        }
    }

    /// One holder for each target that a file is built into: `_C_cache` for the target `pkg._C`
    /// and the suffix `_cache`, and `*_cache` if no target is known.
    fn built_holders(&self, file: FileId, name_macro: &str, suffix: &str) -> Vec<Holder> {
        let targets = self.values_of(file, name_macro);
        if targets.is_empty() {
            return vec![Holder { dotted: [Key::OPEN, suffix].concat(), ..Holder::open(file, "") }];
        }
        let named = |target: &String| Holder {
            home: Home::Built(target.clone()),
            ..Holder::named(&[Key::last_name(target), suffix].concat(), Some(file))
        };
        targets.iter().map(named).collect()
    }

    pub(super) fn holders_of(&self, file: FileId, handle: &Handle) -> Vec<Holder> {
        let roots: Rc<[Holder]> = match &handle.root {
            HandleRoot::Symbol { symbol, slot } => {
                let follow = || self.holders_given(file, symbol, *slot).into();
                self.memos.holders.get(&(file, symbol.clone(), *slot), follow)
            }
            root => self.root_holders(root, file).into(),
        };
        roots.iter().map(|root| root.clone().along(handle)).collect()
    }

    /// Follows links back from a symbol to the modules that it is given. Each link is followed
    /// once, so functions that call each other end the search.
    fn holders_given(&self, file: FileId, symbol: &Qualified, slot: Slot) -> Vec<Holder> {
        let mut holders = Vec::new();
        let mut seen = FxHashSet::default();
        let mut arrive = |root: Holder, way: &[&Handle]| {
            holders.push(way.iter().rev().fold(root, |holder, handle| holder.along(handle)));
        };
        let mut level = vec![OpenSlot { file, symbol, slot, way: Vec::new() }];
        for _ in 0..limits::LINK_DEPTH {
            self.expect_givers(&level);
            for receiver in std::mem::take(&mut level) {
                let links = self.links_to(&receiver);
                if links.is_empty() {
                    arrive(self.unlinked_holder(&receiver), &receiver.way);
                }
                for (file, Link { handle, .. }) in links {
                    let way = [&receiver.way[..], &[handle]].concat();
                    for root in self.root_holders(&handle.root, file) {
                        arrive(root, &way);
                    }
                    if let HandleRoot::Symbol { symbol, slot } = &handle.root
                        && seen.insert(std::ptr::from_ref(handle))
                    {
                        level.push(OpenSlot { file, symbol, slot: *slot, way });
                    }
                }
            }
        }
        if !level.is_empty() {
            self.catalog.note_limit(file, &limits::too_far());
        }
        holders.sort();
        holders.dedup();
        if holders.iter().any(|holder| !holder.dotted.starts_with(Key::OPEN)) {
            holders.retain(|holder| !holder.dotted.starts_with(Key::OPEN));
            return holders;
        }
        self.holders_by_type(file, symbol, slot).unwrap_or(holders)
    }

    /// The class of a parameter that no caller is seen to fill: in `add_methods(py::class_<Pot>& pot)`, it is
    /// whichever binds `Pot`.
    fn holders_by_type(&self, file: FileId, symbol: &Qualified, slot: Slot) -> Option<Vec<Holder>> {
        let Slot::Parameter(number) = slot else { return None };
        let mut functions = self.cpp.callables_in(file, symbol.name());
        functions.retain(|it| it.has_body());
        let [Located { callable, .. }] = functions[..] else { return None };
        let stated = callable.signature.parameters().get(usize::from(number))?.stated_type;
        let (_, arguments) = stated.of(&callable.signature.text).split_once("class_<")?;
        let place = WrittenAt::in_code(file, callable.span.start, Language::Cpp);
        let Ty::Class(class) = lower(arguments, &callable.inner_scope(), place) else {
            return None;
        };
        // A template's callers choose the class. And that may in turn be in one that is found so.
        if callable.signature.text.starts_with("template")
            || self.memos.is_finding_by_type.replace(true)
        {
            return None;
        }
        let lookup = self.cpp.lookup(file, place.offset, &class.name);
        let mut keys =
            self.class_keys(file, &lookup, &class.arguments, |fact| fact.table == Table::Extension);
        self.memos.is_finding_by_type.set(false);
        if keys.iter().any(|it| Key::last_name(&it.name) != Key::last_name(&keys[0].name)) {
            keys.clear();
        }
        let holder =
            |key: Key| Holder { is_class: true, ..Holder::named(&key.name, key.container.module) };
        let holders: Vec<Holder> =
            keys.into_iter().filter(|it| !it.name.starts_with(Key::OPEN)).map(holder).collect();
        (!holders.is_empty()).then_some(holders)
    }

    /// What stands for a slot that nothing in the workspace fills.
    fn unlinked_holder(&self, receiver: &OpenSlot) -> Holder {
        let customary = self.catalog.rules().conventions.table_owners.get(&receiver.symbol.full());
        match (receiver.slot, customary) {
            (Slot::Module, _) => Holder::named("", Some(receiver.file)),
            (Slot::Table, Some(owner)) => Holder::named(owner, None),
            (Slot::Table | Slot::Result | Slot::Type, _) => {
                Holder::named(receiver.symbol.name(), None)
            }
            (Slot::Parameter(_) | Slot::OfLambda { .. } | Slot::Item, _) => {
                Holder::open(receiver.file, receiver.symbol.name())
            }
        }
    }

    fn links_to(&self, receiver: &OpenSlot) -> Vec<(FileId, &'a Link)> {
        let &OpenSlot { file, symbol, slot, .. } = receiver;
        let is_private = matches!(slot, Slot::Table | Slot::OfLambda { .. })
            || Language::is_own_crate(&self.catalog.tree().path(file));
        let mut links = if is_private { self.links_in(file, receiver) } else { Vec::new() };
        // A table that its own file gives to nothing may be declared `extern` in another, or be included by it.
        let may_be_extern = slot == Slot::Table && links.is_empty();
        if !is_private || may_be_extern {
            // A caller that has a function of the name itself means that one.
            let has_its_own = |other: FileId| {
                let is_body = |it: &Located| it.has_body() && it.callable.form != Form::Slot;
                other != file
                    && slot != Slot::Type
                    && self.cpp.callables_in(other, symbol.name()).iter().any(is_body)
            };
            for other in self.catalog.mentioning(&[Tag::Symbol.of(symbol.name())]) {
                if self.catalog.language(other) == self.catalog.language(file)
                    && !has_its_own(other)
                {
                    links.extend(self.links_in(other, receiver));
                }
            }
        }

        // Here the links are the types' declarations, and the symbol is a use of one.
        if slot == Slot::Type {
            links.retain(|(other, _)| {
                *other == file || !Language::is_own_crate(&self.catalog.tree().path(*other))
            });
            links = Lookup::from(symbol).best(links, |(_, link)| &link.symbol);
            return self.cpp.nearest(file, links, |(other, _)| *other);
        }
        let affinity = |(other, link): &(FileId, &Link)| {
            self.cpp.lookup(*other, link.offset, &link.symbol).affinity(symbol)
        };
        let is_in_scope =
            |link: &(FileId, &Link)| matches!(affinity(link), Some(Affinity::InScope { .. }));
        if may_be_extern {
            let is_named_whole =
                |link: &Link| !symbol.scope.is_empty() && link.symbol.qualifier().is_some();
            // Many a file has a table of its own that is called `methods`.
            let declares_it = |other: FileId| {
                let is_in_it = |fact: &Arc<Fact>| matches!(&fact.owner, Owner::Handle(Handle { root: HandleRoot::Symbol { symbol: it, .. }, .. }) if it.name() == symbol.name());
                self.catalog.facts(other).facts.iter().any(is_in_it)
            };
            links.retain(|it| {
                is_in_scope(it)
                    && (is_named_whole(it.1) || self.cpp.sees(it.0, file) || !declares_it(it.0))
            });
        }
        // A single caller may name the namespace by a header's alias.
        if links.len() > 1 {
            links.retain(|link| affinity(link).is_some());
        }
        keep_best(&mut links, is_in_scope);
        // In `namespace t`, `geometry::bind(m)` means `t::geometry::bind`, which hides the outer one.
        let is_hidden = |link: &(FileId, &Link)| {
            let lookup = self.cpp.lookup(link.0, link.1.offset, &link.1.symbol);
            let is_nearer = |it: &Located| lookup.affinity(&it.callable.path) > affinity(link);
            self.cpp.callables(Tag::Callable.of(symbol.name())).iter().any(is_nearer)
        };
        let has_scopes = links.iter().any(|(_, it)| it.symbol.scope != links[0].1.symbol.scope);
        if has_scopes && matches!(slot, Slot::Parameter(_)) {
            keep_best(&mut links, |link| !is_hidden(link));
        }
        self.cpp.nearest(file, links, |(other, _)| *other)
    }

    fn links_in(&self, file: FileId, receiver: &OpenSlot) -> Vec<(FileId, &'a Link)> {
        let all = &self.catalog.facts(file).links;
        let named =
            self.link_names.find(file, all, |link| link.symbol.name(), receiver.symbol.name());
        named
            .into_iter()
            .filter(|link| link.slot == receiver.slot)
            .map(|link| (file, link))
            .collect()
    }
}
