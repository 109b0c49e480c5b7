//! Looking from the native side, where the route of a name is lost.
//!
//! What native code exports is known, and short. A name matches one of those if nothing explains it
//! better. A short or common name needs support: a list of sources that names the file, or a
//! receiver that is spelled like the owner.

use super::common::is_common_attribute;
use super::linker::Linker;
use super::paths::{candidates, keep_best};
use crate::evaluate::{Expression, Ground, Guess, Lead, Origins, Path};
use crate::model::{FileId, Home, Key, Kind, Presence, Site, Table, Tag};
use crate::source::Span;
use crate::source::spelling::is_distinctive;
use std::rc::Rc;

/// What is known of the place where a name is used.
#[derive(Clone, Copy)]
pub(super) struct Occasion<'o> {
    pub file: FileId,
    pub span: Span,
    /// The name before the dot.
    pub receiver: Option<&'o str>,
    /// The only table whose keys are of interest, if there is one. It spares searches.
    pub wanted: Option<Table>,
}

/// What else a name may be.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rivals {
    None,
    /// On another way through the code, the receiver is a Python object or a package outside the
    /// workspace, which has the name.
    Known,
}

/// The class, module or namespace that has an export: `Oven` for `kiln.Oven.heat`.
fn owner_name(key: &Key) -> &str {
    let outer = &key.name[..key.name.len() - Key::last_name(&key.name).len()];
    Key::last_name(outer.trim_end_matches(['.', ':']))
}

/// What a path asks for its last name: `Mode` in `Mode.quick`, `Lexer` in `lost.Lexer().next_token`.
fn owner_on_route(path: &Path) -> Option<&str> {
    let (before, _) = path.own().rsplit_once('.')?;
    Some(Key::last_name(before.trim_end_matches(Path::CALL)))
}

/// Whether a variable is named after a class or module, as `self._gas_oven` is after `Oven`.
fn is_named_after(variable: &str, owner: &str) -> bool {
    let plain = |name: &str| name.replace('_', "").to_lowercase();
    let owner = plain(owner);
    owner.len() >= 3 && plain(variable).ends_with(&owner)
}

/// The share of two names' words that both have, in percent: 50 for `module_fast_blur` and
/// `fast_blur_binding`.
fn similarity(a: &str, b: &str) -> usize {
    let words = |name| str::split(name, '_').filter(|word| !word.is_empty());
    let shared = words(a).filter(|word| words(b).any(|other| other == *word)).count();
    100 * shared / (words(a).count() + words(b).count() - shared).max(1)
}

/// Whether an export is a method of whatever module its file is compiled into.
fn is_of_loaded_module(site: &Site) -> bool {
    site.key.table().is_registry() && site.key.container.module.is_some()
}

/// Whether an export is a method or a field of an extension's class.
fn is_of_class(site: &Site) -> bool {
    site.key.table() == Table::Extension && matches!(site.key.kind, Kind::Method | Kind::Field)
}

/// The definitions of a member, if only one class has one of its name.
fn only_member(exports: &[&Site]) -> Vec<Site> {
    let members = those(exports, is_of_class);
    let is_one = members.iter().all(|site| site.key.name == members[0].key.name);
    if is_one { owned(members) } else { Vec::new() }
}

/// The sites that pass a test.
fn those<'s>(sites: &[&'s Site], is_wanted: impl Fn(&Site) -> bool) -> Vec<&'s Site> {
    sites.iter().copied().filter(|site| is_wanted(site)).collect()
}

fn owned(sites: Vec<&Site>) -> Vec<Site> {
    sites.into_iter().cloned().collect()
}

impl Linker<'_> {
    /// The definitions that the guesses among some leads find.
    pub(super) fn guessed(&self, at: Occasion, leads: &[Lead], rivals: Rivals) -> Vec<Site> {
        let route =
            leads.iter().find_map(|lead| if let Lead::Path(p) = lead { Some(p) } else { None });
        for lead in leads {
            let Lead::Guess(guess) = lead else { continue };
            let found = match &guess.ground {
                Ground::StandIn => self.replacing_stand_in(&guess.name, leads),
                Ground::Exports(dialect) => self.of_dialect(at, guess, dialect),
                Ground::Unknown | Ground::Unbound => self.on_unknown(at, guess, route, rivals),
            };
            if !found.is_empty() {
                return found;
            }
        }
        Vec::new()
    }

    /// The definitions that a guess finds among the sources which are listed for its receiver.
    pub(super) fn guessed_with_support(&self, leads: &[Lead]) -> Vec<Site> {
        let Some(Lead::Guess(guess)) = leads.iter().find(|lead| matches!(lead, Lead::Guess(_)))
        else {
            return Vec::new();
        };
        match &guess.ground {
            Ground::Exports(_) | Ground::Unknown if !is_common_attribute(&guess.name) => {
                let has_sources = |receiver| !self.origins(receiver).sources.is_empty();
                if self.catalog.has_to_search() && !guess.receiver.is_some_and(has_sources) {
                    return Vec::new();
                }
                let exports = self.exports(&guess.name);
                owned(self.listed_in_sources(guess, &exports.iter().collect::<Vec<_>>()))
            }
            _ => Vec::new(),
        }
    }

    fn c_definitions(&self, name: &str) -> Vec<Site> {
        self.c_function(name)
    }

    /// Announces the search for a C function too, so that one pass serves both.
    fn expect_exports(&self, name: &str) {
        self.catalog.expect(&[Tag::Fact.of(name), Tag::Callable.of(name)]);
    }

    /// The functions of a name that any module or library has.
    pub(super) fn free_exports(&self, name: &str) -> Vec<Site> {
        self.expect_exports(name);
        let exports = self.exports(name);
        let exports: Vec<&Site> = exports.iter().collect();
        let mut found = owned(those(&exports, |site| {
            is_of_loaded_module(site) || matches!(site.key.kind, Kind::Function | Kind::Type)
        }));
        if found.is_empty() {
            found = self.c_definitions(name);
        }
        if found.is_empty() {
            found = owned(those(&exports, |site| site.key.table() == Table::Dispatcher));
        }
        found
    }

    /// The decorator's other words may name the module: `@native("tank", "fill")`.
    fn replacing_stand_in(&self, name: &str, leads: &[Lead]) -> Vec<Site> {
        let mut found = self.free_exports(name);
        let others: Vec<&str> = leads.iter().map(Lead::name).filter(|own| *own != name).collect();
        let likeness = |site: &Site| {
            let file =
                &self.catalog.tree().file(site.key.container.module.unwrap_or(site.file)).name;
            let names = [owner_name(&site.key), file.split('.').next().unwrap_or(file)];
            others.iter().flat_map(|other| names.map(|own| similarity(own, other))).max()
        };
        keep_best(&mut found, likeness);
        found
    }

    /// The methods and fields of a name in one dialect, and of those the best supported.
    fn of_dialect(&self, at: Occasion, guess: &Guess, dialect: &str) -> Vec<Site> {
        let exports = self.exports(&guess.name);
        let is_meant = |site: &&Site| {
            site.key.dialect == dialect && (is_of_loaded_module(site) || is_of_class(site))
        };
        let mut all: Vec<&Site> = exports.iter().filter(is_meant).collect();
        let listed = self.listed_in_sources(guess, &all);
        keep_best(&mut all, |site| {
            is_named_after(at.receiver.unwrap_or(""), owner_name(&site.key))
        });
        owned(if listed.is_empty() { all } else { listed })
    }

    pub(super) fn origins(&self, receiver: Expression) -> Rc<Origins> {
        self.origins.get(&receiver, || Rc::new(self.evaluator.origins(receiver)))
    }

    /// The exports whose files are named where the receiver is made.
    fn listed_in_sources<'s>(&self, guess: &Guess, exports: &[&'s Site]) -> Vec<&'s Site> {
        let is_loaded = |site: &Site| match site.key.table() {
            Table::Extension => site.home != Home::Stated && site.key.kind != Kind::Field,
            _ => is_of_loaded_module(site),
        };
        let loaded = those(exports, is_loaded);
        let Some(receiver) = guess.receiver.filter(|_| !loaded.is_empty()) else {
            return Vec::new();
        };
        let tree = self.catalog.tree();
        let module_of = |site: &Site| site.key.container.module.unwrap_or(site.file);
        let mut listed = Vec::new();
        for pattern in &self.origins(receiver).sources {
            let whole = |site: &Site| pattern.is_end_of(&tree.path(module_of(site)));
            // A file may be copied to another directory before it is compiled.
            let mut named = those(&loaded, |site| {
                pattern.has_file_name(&tree.file(module_of(site)).name)
                    || (pattern.has_directory() && whole(site))
            });
            keep_best(&mut named, |site| whole(site));
            listed.extend(self.nearest(receiver.file, named, |site| module_of(site)));
        }
        listed
    }

    fn on_unknown(
        &self,
        at: Occasion,
        guess: &Guess,
        route: Option<&Path>,
        rivals: Rivals,
    ) -> Vec<Site> {
        let name = guess.name.as_str();
        let is_foreign = route.is_some_and(|path| self.catalog.rules().is_foreign(path.own()));
        if name.starts_with("__") || (is_foreign && route.is_some_and(Path::is_plain)) {
            return Vec::new();
        }
        let needs_support = is_common_attribute(name) || is_foreign || rivals == Rivals::Known;
        if needs_support && self.catalog.has_to_search() && !self.may_have_support(at, guess, route)
        {
            return Vec::new();
        }
        if is_distinctive(name) && at.wanted.is_none() {
            self.expect_exports(name);
        }
        let exports = self.exports(name);
        let mut exports: Vec<&Site> = exports.iter().collect();
        let listed = self.listed_in_sources(guess, &exports);
        if !listed.is_empty() || is_foreign || rivals == Rivals::Known {
            return owned(listed);
        }

        let of_class = those(&exports, |site| {
            let owner = owner_name(&site.key);
            let is_class = owner.starts_with(char::is_uppercase) && site.key.kind != Kind::Function;
            is_class
                && (at.receiver == Some(owner) || route.and_then(owner_on_route) == Some(owner))
        });
        // Whatever a package outside the workspace has or returns is its own.
        if route.is_some_and(|path| path.package.is_none() && !self.starts_natively(at.file, path))
        {
            return Vec::new();
        }
        if !of_class.is_empty() {
            return owned(of_class);
        }
        let made = self.on_native_result(at, guess, &exports);
        if !made.is_empty() || is_common_attribute(name) {
            return made;
        }

        let receiver = at.receiver.unwrap_or("");
        // A variable is often named after its class, but a module is rarely in one.
        let alike = those(&exports, |site| {
            let is_member = matches!(site.key.kind, Kind::Method | Kind::Field);
            is_named_after(receiver, owner_name(&site.key)) && (is_member || is_distinctive(name))
        });
        // Only a namespace has operators, and it is not handed around under just any name.
        exports.retain(|site| match site.key.kind {
            Kind::Operator => receiver.ends_with("ops"),
            kind => kind != Kind::Module,
        });
        let found = if !alike.is_empty() {
            owned(alike)
        } else if !is_distinctive(name) {
            only_member(&exports)
        } else if exports.is_empty() && at.wanted.is_none_or(|table| table == Table::Library) {
            self.c_definitions(name)
        } else {
            owned(exports)
        };
        // A module may get its own package's function in a way that is not followed, and an
        // operator is mostly called through a Python function of its name.
        let may_be_global =
            |site: &Site| guess.ground == Ground::Unbound || site.key.kind == Kind::Operator;
        let is_python = || {
            self.is_python_member(name, at.file, at.span)
                || (found.iter().any(may_be_global) && self.is_python_global(name))
        };
        if found.is_empty() || is_python() { Vec::new() } else { found }
    }

    /// Whether anything beside its name could speak for a guess. Finding that out is quicker than a
    /// search for a name as common as `shape`.
    fn may_have_support(&self, at: Occasion, guess: &Guess, route: Option<&Path>) -> bool {
        let is_class = |name: &str| name.starts_with(char::is_uppercase);
        if at.receiver.is_some_and(is_class) || route.and_then(owner_on_route).is_some_and(is_class)
        {
            return true;
        }
        let Some(receiver) = guess.receiver else { return false };
        self.evaluator.makers(receiver).into_iter().any(is_distinctive)
            || !self.origins(receiver).sources.is_empty()
    }

    /// Whether the start of a path is a key, so that the rest is asked of something native.
    fn starts_natively(&self, file: FileId, path: &Path) -> bool {
        let ends = path.dotted.match_indices(['.', '(', '[']).map(|(end, _)| end).skip(1);
        let ends = ends.filter(|end| *end > path.start);
        let mut starts =
            ends.map(|end| Path { dotted: path.dotted[..end].to_owned(), ..path.clone() });
        starts.any(|start| start.is_plain() && !self.plain(file, &start).is_empty())
    }

    /// The members of what a native function returned, where that function is itself known only by
    /// its name. Its stated type says which class is meant.
    fn on_native_result(&self, at: Occasion, guess: &Guess, exports: &[&Site]) -> Vec<Site> {
        let members = those(exports, is_of_class);
        let Some(receiver) = guess.receiver.filter(|_| !members.is_empty()) else {
            return Vec::new();
        };
        let mut found = Vec::new();
        for maker in self.evaluator.makers(receiver) {
            let is_python =
                || self.is_python_member(maker, at.file, at.span) || self.is_python_global(maker);
            if !is_distinctive(maker) || self.exports(maker).is_empty() || is_python() {
                continue;
            }
            for function in candidates(self.exports(maker).iter(), Presence::Guessed) {
                for member in self.member_of_result(function, &guess.name) {
                    found.extend(owned(those(&members, |site| site.key.same(&member.key))));
                }
            }
        }
        found
    }
}
