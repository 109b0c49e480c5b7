//! From a dotted path that leaves Python, or from a rule's key, to a key that is defined.

use super::linker::Linker;
use crate::evaluate::{Candidate, Lead, Path};
use crate::model::{Container, FileId, Home, Key, Kind, Presence, Site, Table};
use crate::source::{limits, spelling};
use crate::workspace::paths;

fn attribute(name: &str) -> Key {
    Key::new(name, Kind::Function, Table::Extension, "")
}

fn presence(path: &Path) -> Presence {
    if path.is_guess { Presence::Guessed } else { Presence::Possible }
}

/// Keeps the items with the highest merit.
pub(super) fn keep_best<T, M: Ord>(items: &mut Vec<T>, merit: impl Fn(&T) -> M) {
    let best = items.iter().map(&merit).max();
    items.retain(|item| Some(merit(item)) == best);
}

/// One candidate for each key that some definitions have.
pub(super) fn candidates<'s>(
    sites: impl IntoIterator<Item = &'s Site>,
    presence: Presence,
) -> Vec<Candidate> {
    let mut all: Vec<Candidate> = Vec::new();
    for site in sites {
        if !all.iter().any(|known| known.key == site.key) {
            all.push(Candidate::new(site.key.clone(), presence));
        }
    }
    all
}

/// Whether `name` has `part` between seams, as `fill_glaze` has `glaze`.
fn has_part(name: &str, part: &str) -> bool {
    let is_whole =
        |at: usize| spelling::is_seam(name, at) && spelling::is_seam(name, at + part.len());
    !part.is_empty() && name.match_indices(part).any(|(at, _)| is_whole(at))
}

/// How well the place of a registration fits the name of a module.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    None,
    /// Its file or its function has that name as a part of its own.
    Part,
    /// Its block has that name.
    Same,
}

impl Linker<'_> {
    /// The keys that a lead spells out, the likeliest first.
    pub(super) fn possible(&self, lead: &Lead) -> Vec<Candidate> {
        let path = match lead {
            Lead::Path(path) if path.is_plain() => path,
            Lead::Key(candidate) => return vec![candidate.clone()],
            Lead::Path(_) | Lead::Guess(_) => return Vec::new(),
        };
        let own = path.own();
        let mut names = vec![own];
        if !self.catalog.rules().is_foreign(own) {
            // The packages around an extension may be made by the build.
            let ends = own.match_indices('.').map(|(dot, _)| &own[dot + 1..]);
            names.extend(ends.filter(|end| end.contains('.')));
            // An extension may have the name of its package, which then shows all of it.
            if let Some(package) = path.dotted[..path.start].strip_suffix('.')
                && own.contains('.')
            {
                names.push(&path.dotted[package.len() - Key::last_name(package).len()..]);
            }
        }
        names.into_iter().map(|name| Candidate::new(attribute(name), presence(path))).collect()
    }

    /// The candidate as its definitions spell it: once for each module that may be meant, and not
    /// at all if nothing defines it.
    fn confirmed(&self, file: FileId, lead: &Lead, candidate: &Candidate) -> Vec<Candidate> {
        let fits = |site: &&Site| {
            let is_in = |group| site.definition().is_some_and(|own| own.groups.contains(group));
            candidate.group.as_ref().is_none_or(is_in)
        };
        let definitions = match &candidate.overload {
            Some(overload) => self.overloads(&candidate.key, Some(overload)).into(),
            // Only a table of operators says which module shows one.
            None if candidate.group.is_some() => {
                let listed = self.listed_operators(Key::last_name(&candidate.key.name));
                listed.into_iter().filter(|site| site.key.same(&candidate.key)).collect()
            }
            None => self.first_definitions(&candidate.key),
        };
        let mut keys: Vec<&Key> = definitions.iter().filter(fits).map(|site| &site.key).collect();
        let Some(&first) = keys.first() else { return Vec::new() };
        let spelled = |key: &Key, container: Container| Candidate {
            key: Key { container, ..key.clone() },
            ..candidate.clone()
        };
        keys.retain(|key| key.container.module.is_some());
        if keys.is_empty() {
            return vec![spelled(first, first.table().into())];
        }
        keys.sort_by_key(|key| key.container.module.map(|file| self.catalog.tree().order(file)));
        keys.dedup_by_key(|key| key.container);
        if keys.len() > 1 {
            keep_best(&mut keys, |key| Some(self.module_merit(file, lead, key.container.module?)));
        }
        keys.into_iter().map(|key| spelled(key, key.container)).collect()
    }

    /// Of two modules with one name, the one that a build puts into the path's package is meant,
    /// and else the one that is nearest to that package.
    fn module_merit(&self, file: FileId, lead: &Lead, module: FileId) -> (bool, usize) {
        let tree = self.catalog.tree();
        let (mut home, mut is_built_there) = (tree.directory_of(file), false);
        if let Lead::Path(path) = lead {
            home = path.package.map_or(home, |package| tree.directory(package));
            let is_start = |target: &String| {
                target.contains('.') && path.dotted.starts_with(&format!("{target}."))
            };
            is_built_there = self.target_names(module).iter().any(is_start);
        }
        (is_built_there, paths::closeness(&home.path, &tree.directory_of(module).path))
    }

    /// The keys of a lead that spells one out.
    pub(super) fn exact(&self, file: FileId, lead: &Lead) -> Vec<Candidate> {
        let mut found = self.possible(lead).into_iter().map(|own| self.confirmed(file, lead, &own));
        found.find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// The keys of a lead that spells one with an unknown module, or through a derived class.
    pub(super) fn inexact(&self, file: FileId, lead: &Lead) -> Vec<Candidate> {
        match lead {
            Lead::Key(own) if own.key.table() == Table::Dispatcher && own.group.is_none() => {
                let Some(key) = self.open_operator(&own.key) else { return Vec::new() };
                let open = Candidate { key, presence: Presence::Possible, ..own.clone() };
                self.confirmed(file, lead, &open)
            }
            Lead::Key(own) if self.catalog.rules().is_respelled(&own.key) => {
                self.respelled(&own.key)
            }
            Lead::Path(path) if path.is_plain() => {
                let mut found = self.in_generated_dialect(path);
                if found.is_empty() {
                    found = self.inexact_path(file, path);
                }
                if found.is_empty() { self.in_generated_library(path) } else { found }
            }
            _ => Vec::new(),
        }
    }

    /// The keys of a path without calls.
    pub(super) fn plain(&self, file: FileId, path: &Path) -> Vec<Candidate> {
        let found = self.exact(file, &Lead::Path(path.clone()));
        if found.is_empty() { self.inexact_path(file, path) } else { found }
    }

    fn inexact_path(&self, file: FileId, path: &Path) -> Vec<Candidate> {
        let Some((outer, name)) = path.own().rsplit_once('.') else { return Vec::new() };
        let exports = self.exports(name);
        if !exports.iter().any(|site| site.key.table() == Table::Extension) {
            return Vec::new();
        }
        let outer = Path { dotted: [&path.dotted[..path.start], outer].concat(), ..path.clone() };
        let mut owners =
            if outer.own().contains('.') { self.plain(file, &outer) } else { Vec::new() };
        // An enumerator is an instance of its class.
        for owner in owners.iter_mut().filter(|owner| owner.key.kind == Kind::Constant) {
            let class = owner.key.name.rsplit_once('.').map_or("", |(class, _)| class);
            let class = Key { name: class.to_owned(), kind: Kind::Type, ..owner.key.clone() };
            if self.definitions(&class).iter().any(|site| site.key.kind == Kind::Type) {
                owner.key = class;
            }
        }
        owners.retain(|owner| matches!(owner.key.kind, Kind::Type | Kind::Module));
        if owners.is_empty() {
            return self.in_open_module(path, &exports);
        }
        let members: Vec<Candidate> =
            owners.iter().flat_map(|own| self.member(own, name)).collect();
        // A submodule may be filled by a function that nothing is seen to hand it to.
        if members.is_empty() && owners.iter().all(|owner| owner.key.kind == Kind::Module) {
            return self.in_open_module(path, &exports);
        }
        members
    }

    /// The member of a native class or module, or of one of the class's bases.
    pub(super) fn member(&self, owner: &Candidate, name: &str) -> Option<Candidate> {
        let mut classes = vec![owner.key.clone()];
        for number in 0..limits::LINK_DEPTH {
            let class = classes.get(number)?;
            let member = Key { name: format!("{}.{name}", class.name), ..class.clone() };
            if let Some(site) = self.definitions(&member).first() {
                let key = Key { container: member.container, ..site.key.clone() };
                return Some(Candidate::new(key, owner.presence));
            }
            for site in self.definitions(class).iter() {
                let bases =
                    site.definition().into_iter().flat_map(|own| own.classes.iter().skip(1));
                let is_extension = |table| table == Table::Extension;
                classes
                    .extend(bases.flat_map(|base| self.class_keys(site.file, base, is_extension)));
            }
        }
        None
    }

    fn likeness(&self, site: &Site, module: &str) -> Likeness {
        let reader = site.origin.as_ref().map_or(site.file, |origin| origin.reader);
        let file_name = &self.catalog.tree().file(reader).name;
        let hint = if let Home::Open(hint) = &site.home { hint } else { "" };
        if hint == module {
            Likeness::Same
        } else if has_part(hint, module) || has_part(file_name, module) {
            Likeness::Part
        } else {
            Likeness::None
        }
    }

    /// The keys such as `*.Shape.area` that a path ends in. The `*` stands for the path's first
    /// name, or for more if something supports that, as `fill_glaze(m)` does for `kiln.glaze`.
    fn in_open_module(&self, path: &Path, exports: &[Site]) -> Vec<Candidate> {
        let own = path.own();
        if self.catalog.rules().is_foreign(own) {
            return Vec::new();
        }
        let mut found: Vec<(&Site, &str)> = Vec::new();
        for site in exports.iter().filter(|site| site.key.table() == Table::Extension) {
            let rest = site.key.name.strip_prefix(Key::OPEN);
            found.extend(rest.and_then(|rest| own.strip_suffix(rest)).map(|module| (site, module)));
        }
        let likeness = |(site, module): &(&Site, &str)| self.likeness(site, Key::last_name(module));
        let is_distinctive =
            spelling::is_distinctive(Key::last_name(own)) && path.package.is_some();
        found.retain(|one| {
            !one.1.contains('.') || is_distinctive || likeness(one) != Likeness::None
        });
        keep_best(&mut found, |one| (likeness(one), one.0.key.name.len()));

        let mut all = candidates(found.iter().map(|(site, _)| *site), Presence::Guessed);
        // What a package of the workspace lacks can only be an extension.
        if let [only] = &mut all[..]
            && path.package.is_some()
            && found.iter().all(|(_, module)| !module.contains('.'))
        {
            only.presence = presence(path);
        }
        all
    }
}
