//! From a use's leads to its site.

use super::{Candidate, Lead, Path, Value};
use crate::link::Linker;
use crate::model::python::{NodeId, Use};
use crate::model::{FileId, Key, Kind, Linkage, Needle, Presence, Role, Site, Space};
use crate::source::{Language, limits};

/// Whether Python's own containers, strings or files have a member of this name.
#[rustfmt::skip]
fn is_builtin_member(name: &str) -> bool {
    name.starts_with("__") || matches!(name,
        "add" | "append" | "capitalize" | "center" | "clear" | "close" | "conjugate" | "copy" | "count" | "decode"
        | "difference" | "discard" | "encode" | "endswith" | "extend" | "find" | "flush" | "format" | "get" | "group"
        | "hex" | "imag" | "index" | "insert" | "intersection" | "isdigit" | "issubset" | "items" | "join" | "keys"
        | "lower" | "lstrip" | "name" | "partition" | "pop" | "read" | "readline" | "real" | "remove" | "replace"
        | "reverse" | "rsplit" | "rstrip" | "seek" | "setdefault" | "sort" | "split" | "splitlines" | "start"
        | "startswith" | "strip" | "title" | "union" | "update" | "upper" | "value" | "values" | "write" | "args")
}

/// Packages that are never the extension that a workspace builds under a name that only its build knows.
fn is_well_known(dotted: &str) -> bool {
    matches!(
        dotted.split('.').next(),
        Some(
            "numpy"
                | "torch"
                | "scipy"
                | "jax"
                | "tensorflow"
                | "cupy"
                | "triton"
                | "pandas"
                | "pytest"
        )
    )
}

fn extension(text: &str, presence: Presence) -> Candidate {
    Candidate::new(Key::new(text, Kind::Function, Space::Extension, ""), presence)
}

fn path_candidates(path: &Path) -> Vec<Candidate> {
    let own = &path.dotted[path.start..];
    let mut candidates = vec![extension(own, Presence::Possible)];
    if let Some((_, inner)) = own.split_once('.').filter(|_| !is_well_known(own)) {
        // The packages around an extension may be missing from the workspace, or be made by the build.
        let ends =
            own.match_indices('.').map(|(dot, _)| &own[dot + 1..]).filter(|end| end.contains('.'));
        candidates.extend(ends.map(|end| extension(end, Presence::Possible)));
        candidates.push(extension(
            &format!("{}.{inner}", Key::OPEN),
            if path.is_inside { Presence::Possible } else { Presence::Guessed },
        ));
    }
    candidates
}

fn candidates(leads: &[Lead]) -> Vec<Candidate> {
    let of_lead = |lead: &Lead| match lead {
        Lead::Path(path) => path_candidates(path),
        Lead::Key(candidate) => vec![candidate.clone()],
        Lead::Guess { .. } => Vec::new(),
    };
    leads.iter().flat_map(of_lead).collect()
}

impl Linker<'_> {
    pub(in crate::link) fn possible_keys(&self, file: FileId, used: &Use) -> Vec<Key> {
        candidates(&self.leads(file, used.node))
            .into_iter()
            .map(|candidate| candidate.key)
            .collect()
    }

    fn leads(&self, file: FileId, node: NodeId) -> std::rc::Rc<[Lead]> {
        match self.value(file, node) {
            Value::Native { leads, is_named: true } => leads,
            _ => [].into(),
        }
    }

    /// The candidate as its definitions spell it, if it has any.
    fn confirmed(&self, candidate: &Candidate) -> Option<Candidate> {
        let fits = |site: &&Site| {
            (candidate.overload.is_none() || candidate.overload == site.overload)
                && (candidate.group.is_none()
                    || site.fact().is_some_and(|fact| fact.group == candidate.group))
        };
        let key = self.definitions(&candidate.key).iter().find(fits)?.key.clone();
        Some(Candidate { key, ..candidate.clone() })
    }

    /// The member of a native base class that `text` means.
    fn inherited(&self, text: &str) -> Option<Candidate> {
        let (class, name) = text.rsplit_once('.').filter(|(class, _)| class.contains('.'))?;
        let is_member = |(_, fact): &(FileId, &std::sync::Arc<crate::model::Fact>)| {
            fact.space == Space::Extension
        };
        self.facts_named(&[name.to_owned()]).iter().find(|found| is_member(found))?;
        let mut classes = vec![class.to_owned()];
        for number in 0..limits::LINK_DEPTH {
            let definitions =
                self.definitions(&extension(classes.get(number)?, Presence::Possible).key);
            for (site, base) in definitions.iter().flat_map(|site| {
                site.fact()
                    .into_iter()
                    .flat_map(|fact| fact.classes.iter().skip(1))
                    .map(move |base| (site, base))
            }) {
                for key in self.class_keys(site.file, base, Space::Extension) {
                    if let Some(found) =
                        self.confirmed(&extension(&format!("{key}.{name}"), Presence::Possible))
                    {
                        return Some(found);
                    }
                    classes.push(key);
                }
            }
        }
        None
    }

    /// The one native member of this name, unless Python has a method that is called the same.
    fn guessed(&self, name: &str) -> Option<Key> {
        self.python.guesses.get(&name.to_owned(), || {
            let facts = (!is_builtin_member(name)).then(|| self.facts_named(&[name.to_owned()]))?;
            let members = facts.into_iter().filter(|(_, fact)| {
                fact.space == Space::Extension
                    && matches!(fact.kind, Kind::Function | Kind::Method | Kind::Field)
            });
            let mut keys = members
                .flat_map(|(file, fact)| self.sites(file, fact))
                .map(|site| site.key)
                .filter(|key| key.kind != Kind::Function);
            let key = keys.next().filter(|first| keys.all(|other| other.text == first.text))?;
            let mut functions = self
                .search(Needle::Method(name.to_owned()))
                .flat_map(|(_, facts)| &facts.functions);
            (!functions.any(|function| {
                function.linkage == Linkage::Member && function.path.name() == name
            }))
            .then_some(key)
        })
    }

    fn chosen(&self, leads: &[Lead]) -> Option<Candidate> {
        let candidates = candidates(leads);
        let defined = || candidates.iter().find_map(|candidate| self.confirmed(candidate));
        let inherited = || {
            leads.iter().find_map(|lead| {
                if let Lead::Path(path) = lead {
                    self.inherited(&path.dotted[path.start..])
                } else {
                    None
                }
            })
        };
        let guessed = || {
            leads.iter().find_map(|lead| {
                let Lead::Guess { name, callee } = lead else { return None };
                let key = self.guessed(name)?;
                let is_native = |callee: &String| {
                    let path =
                        Path { dotted: callee.clone(), start: 0, is_inside: false, callee: None };
                    path_candidates(&path)
                        .iter()
                        .any(|candidate| self.confirmed(candidate).is_some())
                };
                callee
                    .as_ref()
                    .is_none_or(is_native)
                    .then(|| Candidate::new(key, Presence::Guessed))
            })
        };
        let missing = || {
            candidates.iter().find(|candidate| candidate.presence == Presence::Required).cloned()
        };
        defined().or_else(inherited).or_else(guessed).or_else(missing)
    }

    fn site_for(&self, file: FileId, used: &Use, chosen: Candidate) -> Site {
        let role = if used.declares { Role::Declaration } else { Role::Reference };
        let presence =
            if chosen.presence == Presence::Required { used.presence } else { chosen.presence };
        Site {
            by_name: presence == Presence::Guessed,
            presence,
            overload: chosen.overload,
            ..Site::new(chosen.key, role, file, used.span)
        }
    }

    pub fn use_site(&self, file: FileId, used: &Use) -> Option<Site> {
        self.chosen(&self.leads(file, used.node)).map(|chosen| self.site_for(file, used, chosen))
    }

    /// The uses in a file that spell `name` and mean `key`.
    pub(in crate::link) fn uses_of(&self, file: FileId, name: &str, key: &Key) -> Vec<Site> {
        let python = &self.catalog.facts(file).python;
        let may_mean = |lead: &Lead| {
            if let Lead::Key(candidate) = lead {
                candidate.key.same(key)
            } else {
                key.space == Space::Extension
            }
        };
        // A generated `TYPE_CHECKING` block leads to its keys, but would only clutter their references.
        let is_listed =
            |used: &&Use| !used.declares || Language::is_stub(&self.catalog.tree().file(file).name);
        let spelled = python
            .uses
            .iter()
            .filter(|used| python.last_name(used.node) == Some(name))
            .filter(is_listed);
        let likely = spelled.filter(|used| self.leads(file, used.node).iter().any(may_mean));
        likely
            .filter_map(|used| self.use_site(file, used))
            .filter(|site| site.key.same(key))
            .collect()
    }

    /// The uses in a file that need a key to exist. Those that are only possible cannot be broken.
    pub fn required_uses(&self, file: FileId) -> Vec<Site> {
        let is_required = |lead: &Lead| matches!(lead, Lead::Key(candidate) if candidate.presence == Presence::Required);
        let uses = self.catalog.facts(file).python.uses.iter().filter(|used| !used.declares);
        uses.filter(|used| self.leads(file, used.node).iter().any(is_required))
            .filter_map(|used| self.use_site(file, used))
            .collect()
    }

    /// The keys whose attributes a file assigns, so that they exist without a registration.
    pub fn assigned_keys(&self, file: FileId) -> Vec<String> {
        let key = |lead: &Lead| {
            if let Lead::Key(candidate) = lead { Some(candidate.key.text.clone()) } else { None }
        };
        self.catalog
            .facts(file)
            .python
            .assigned
            .iter()
            .flat_map(|node| self.leads(file, *node).iter().filter_map(key).collect::<Vec<_>>())
            .collect()
    }
}
