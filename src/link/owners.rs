//! Resolving a fact's owner, which gives its key.

use super::{Linker, Memo};
use crate::model::{
    Fact, FileId, Handle, Key, Kind, Needle, Owner, Presence, Qualified, Role, Root, Site, Slot,
    Space,
};
use crate::source::limits;
use rustc_hash::FxHashSet;
use std::rc::Rc;
use std::sync::Arc;

/// A handle's dotted path, and whether it ends in a class.
type Path = (String, bool);

pub(super) type Handles = Memo<(FileId, Qualified, Slot), Rc<[Path]>>;

fn extend((mut path, is_class): Path, handle: &Handle) -> Path {
    for name in &handle.path {
        path = join(&path, ".", name);
    }
    (path, if handle.path.is_empty() { is_class } else { handle.is_class })
}

fn join(owner: &str, separator: &str, name: &str) -> String {
    if owner.is_empty() { name.to_owned() } else { [owner, separator, name].concat() }
}

/// What resolving a fact's owner will search for first.
pub(super) fn needle_for(fact: &Fact) -> Option<Needle> {
    match &fact.owner {
        Owner::Constant { path, .. } => Some(Needle::Symbol(path.name().to_owned())),
        Owner::Class(class) | Owner::MemberOf(class) => {
            Some(Needle::Class(class.name().to_owned()))
        }
        Owner::Handle(Handle { root: Root::Symbol { symbol, slot }, .. })
            if *slot != Slot::Table =>
        {
            Some(Needle::Symbol(symbol.name().to_owned()))
        }
        _ => None,
    }
}

impl<'a> Linker<'a> {
    /// The sites that a fact of `file` makes: one for each key that its owner resolves to.
    pub fn sites(&self, file: FileId, fact: &Arc<Fact>) -> Vec<Site> {
        let place =
            fact.included.as_ref().and_then(|path| self.catalog.tree().find(path)).unwrap_or(file);
        let site = |(text, kind): (String, Kind)| Site {
            by_name: fact.presence == Presence::Guessed,
            presence: fact.presence,
            overload: fact.overload.clone(),
            origin: Some((file, fact.clone())),
            ..Site::new(
                Key::new(text, kind, fact.space, &fact.dialect),
                fact.role,
                place,
                fact.span,
            )
        };
        self.keys(file, fact).into_iter().map(site).collect()
    }

    pub(super) fn keys(&self, file: FileId, fact: &Fact) -> Vec<(String, Kind)> {
        let texts = match &fact.owner {
            Owner::Prefix(prefix) => vec![[prefix.as_str(), &fact.name].concat()],
            Owner::Constant { path, prefix } => self
                .constant(file, path)
                .into_iter()
                .map(|value| [prefix, value].concat())
                .collect(),
            Owner::Class(class) => self.class_keys(file, class, Space::Registry),
            Owner::MemberOf(class) => self
                .class_keys(file, class, Space::Registry)
                .iter()
                .map(|key| join(key, ".", &fact.name))
                .collect(),
            Owner::Decorator { callee, is_class_name } => self
                .wrapper_prefix(file, *callee, *is_class_name)
                .into_iter()
                .map(|prefix| [prefix, &fact.name].concat())
                .collect(),
            Owner::Handle(handle) => {
                let separator = if fact.kind == Kind::Operator { "::" } else { "." };
                let key = |(path, is_class): Path| {
                    (
                        join(&path, separator, &fact.name),
                        if is_class && fact.kind == Kind::Function {
                            Kind::Method
                        } else {
                            fact.kind
                        },
                    )
                };
                return self.paths(file, handle).into_iter().map(key).collect();
            }
        };
        texts.into_iter().map(|text| (text, fact.kind)).collect()
    }

    fn constant(&self, from: FileId, path: &Qualified) -> Option<&'a str> {
        let constants = self
            .search(Needle::Symbol(path.name().to_owned()))
            .flat_map(|(file, facts)| facts.constants.iter().map(move |constant| (file, constant)));
        let found = self.nearest(
            from,
            path.best(constants, |(_, constant)| &constant.path),
            |(file, _)| *file,
        );
        let value = &found.first()?.1.value;
        found.iter().all(|(_, other)| other.value == *value).then_some(value)
    }

    /// The keys under which a native class is known.
    pub(super) fn class_keys(&self, from: FileId, class: &Qualified, space: Space) -> Vec<String> {
        let stands_for_class = |fact: &&Arc<Fact>| {
            fact.role == Role::Definition && fact.space == space && !fact.classes.is_empty()
        };
        let facts =
            self.search(Needle::Class(class.name().to_owned())).flat_map(|(file, facts)| {
                facts.facts.iter().filter(stands_for_class).map(move |fact| (file, fact))
            });
        let found =
            self.nearest(from, class.best(facts, |(_, fact)| &fact.classes[0]), |(file, _)| *file);
        let mut keys: Vec<String> = found
            .into_iter()
            .flat_map(|(file, fact)| self.keys(file, fact))
            .map(|(text, _)| text)
            .collect();
        keys.dedup();
        keys
    }

    fn paths(&self, file: FileId, handle: &Handle) -> Vec<Path> {
        let roots: Rc<[Path]> = match &handle.root {
            Root::Named(name) => [(name.clone(), false)].into(),
            Root::Unknown => [(Key::OPEN.to_owned(), false)].into(),
            Root::Symbol { symbol, slot } => self
                .handles
                .get(&(file, symbol.clone(), *slot), || self.given(file, symbol, *slot).into()),
        };
        roots.iter().map(|root| extend(root.clone(), handle)).collect()
    }

    /// Follows links back from a symbol to the modules that it is given. Each symbol is visited
    /// once, so functions that call each other end the search.
    fn given(&self, file: FileId, symbol: &Qualified, slot: Slot) -> Vec<Path> {
        let (mut paths, mut seen) = (Vec::new(), FxHashSet::default());
        let mut level = vec![(file, symbol, slot, Vec::<&Handle>::new())];
        for _ in 0..limits::LINK_DEPTH {
            let global = level.iter().filter(|(_, _, slot, _)| *slot != Slot::Table);
            self.catalog.expect(
                &global
                    .map(|(_, symbol, ..)| Needle::Symbol(symbol.name().to_owned()))
                    .collect::<Vec<_>>(),
            );
            for (file, symbol, slot, tail) in std::mem::take(&mut level) {
                let links = self.links_to(file, symbol, slot);
                let mut arrive = |root: String, tail: &[&Handle]| {
                    paths.push(
                        tail.iter().rev().fold((root, false), |path, handle| extend(path, handle)),
                    )
                };
                if links.is_empty() {
                    let root = match slot {
                        Slot::Module => "",
                        Slot::Table | Slot::Result | Slot::Type => symbol.name(),
                        Slot::Parameter(_) | Slot::Item => Key::OPEN,
                    };
                    arrive(root.to_owned(), &tail);
                }
                for (caller, handle) in links {
                    let tail = [&tail[..], &[handle]].concat();
                    match &handle.root {
                        Root::Named(name) => arrive(name.clone(), &tail),
                        Root::Unknown => arrive(Key::OPEN.to_owned(), &tail),
                        Root::Symbol { symbol, slot }
                            if seen.insert(std::ptr::from_ref(handle)) =>
                        {
                            level.push((caller, symbol, *slot, tail))
                        }
                        Root::Symbol { .. } => {}
                    }
                }
            }
        }
        paths.sort();
        paths.dedup();
        if paths.iter().any(|(path, _)| !path.starts_with(Key::OPEN)) {
            paths.retain(|(path, _)| !path.starts_with(Key::OPEN));
        }
        paths
    }

    fn links_to(&self, file: FileId, symbol: &Qualified, slot: Slot) -> Vec<(FileId, &'a Handle)> {
        let files = if slot == Slot::Table {
            vec![file]
        } else {
            self.catalog.mentioning(&[Needle::Symbol(symbol.name().to_owned())])
        };
        let language = self.catalog.tree().file(file).language;
        let files =
            files.into_iter().filter(|other| self.catalog.tree().file(*other).language == language);
        let links = files.flat_map(|other| {
            self.catalog.facts(other).links.iter().map(move |link| (other, link))
        });
        let named: Vec<_> = links
            .filter(|(_, link)| link.slot == slot && link.symbol.name() == symbol.name())
            .collect();
        // A caller means this symbol unless its own file has one of the name, or it names another namespace.
        let has_own = |other: FileId| {
            other != file
                && self
                    .catalog
                    .facts(other)
                    .functions
                    .iter()
                    .any(|function| function.has_body && function.path.name() == symbol.name())
        };
        let (fitting, rest): (Vec<_>, Vec<_>) = named
            .into_iter()
            .filter(|(other, _)| !has_own(*other))
            .partition(|(_, link)| link.symbol.affinity(symbol).is_some());
        let found = if fitting.is_empty() && rest.len() == 1 { rest } else { fitting };
        let is_exact =
            |link: &crate::model::Link| link.symbol.affinity(symbol) >= Some(Qualified::IN_SCOPE);
        let has_exact = found.iter().any(|(_, link)| is_exact(link));
        let found = found.into_iter().filter(|(_, link)| !has_exact || is_exact(link)).collect();
        self.nearest(file, found, |(other, _)| *other)
            .into_iter()
            .map(|(other, link)| (other, &link.handle))
            .collect()
    }
}
