//! `unresolved-key` and `orphan-implementation`: a registered key, an operator or a C function that
//! is used, declared or implemented, and that nothing defines.

use super::fault::{Fault, is_meant_to_fail};
use super::gaps::Gaps;
use super::known::Suggester;
use super::missing::Verdict;
use super::near_miss;
use crate::catalog::{Catalog, Memo};
use crate::index::Index;
use crate::model::{Fact, FileId, Key, Kind, Presence, Role, Site, Table};
use crate::sema::Sema;
use crate::sema::exports::ExportTable;
use crate::source::Language;
use crate::source::spelling::is_seam;
use crate::workspace::paths;
use rustc_hash::{FxHashMap, FxHashSet};

/// The part of a key that says which library provides it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct KeyFamily<'k> {
    table: Table,
    /// Only operators are told apart by their dialect.
    dialect: Option<&'k str>,
    /// `shape` for `shape.Area`.
    prefix: &'k str,
}

impl KeyFamily<'_> {
    fn of(key: &Key) -> KeyFamily<'_> {
        let prefix = match key.table() {
            Table::Library => first_word(&key.name),
            _ => Key::owner_name(&key.name),
        };
        let dialect = (key.kind == Kind::Operator).then_some(key.dialect.as_str());
        KeyFamily { table: key.table(), dialect, prefix }
    }
}

/// C has no namespaces, so a library starts its names with a word of its own: `ink` in `ink_mix`
/// and in `inkMix`, `INK` in `INKMix`.
fn first_word(name: &str) -> &str {
    let bytes = name.as_bytes();
    let is_capital_of_next_word = |at: usize| {
        bytes[at].is_ascii_uppercase() && bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase)
    };
    let start = name.len() - name.trim_start_matches('_').len();
    let mut inner = start + 1..name.len();
    &name
        [..inner.find(|&at| is_seam(name, at) || is_capital_of_next_word(at)).unwrap_or(name.len())]
}

/// Whether a definition shows that its family's library is in the workspace. A project may override
/// one function of a library that it only uses, or add an attribute to its operator, and a test
/// may make up its own.
fn founds_family(index: &Index, site: &Site) -> bool {
    let adds_to_other = site
        .definition()
        .is_some_and(|it| it.is_secondary || (site.key.kind == Kind::Function && it.overrides));
    let is_shim =
        site.key.table() == Table::Library && index.rules().is_runtime_function(&site.key.name);
    !adds_to_other
        && !is_shim
        && !index.project.workspace.is_test(index.tree().directory_of(site.file))
}

/// Whether a library's name is one that the workspace has: that of a build's target, of a source
/// file, or the first word of the function that is asked for.
fn is_built_here(index: &Index, sema: &Sema, library: &str, key: &Key) -> bool {
    let tree = index.tree();
    let is_source = |file: FileId| {
        index.language(file) == Language::Cpp
            && tree.file(file).name.split('.').next() == Some(library)
    };
    first_word(&key.name).eq_ignore_ascii_case(library)
        || tree.live().any(is_source)
        || sema.python().stated_targets().iter().any(|(_, it)| it.name == library)
}

/// The uses of C functions in a file that have no definition, and should have one. A library that
/// is not known by its name is another project's if most of what the file asks of it is missing.
fn missing_symbols(index: &Index, sema: &Sema, file: FileId, uses: &mut Vec<Site>) -> Vec<Site> {
    let mut missing = Vec::new();
    let mut defined = FxHashSet::default();
    let calls = &index.facts(file).python.calls;
    for (site, library) in sema.resolver.required_uses(file) {
        let Some(library) = library else {
            uses.push(site);
            continue;
        };
        if sema.exports.is_defined(&site.key) {
            defined.insert(site.key.name);
        // What cffi has and nobody calls may be a constant.
        } else if !library.is_declared || calls.all().iter().any(|call| call.span == site.span) {
            missing.push((site, library.name));
        }
    }

    let names: FxHashSet<&str> = missing.iter().map(|(site, _)| site.key.name.as_str()).collect();
    let count = names.len();
    let mut ours = Vec::new();
    for (site, library) in missing {
        let is_own = match library {
            Some(name) => count <= defined.len() || is_built_here(index, sema, &name, &site.key),
            None => count <= defined.len().max(1),
        };
        if is_own {
            ours.push(site);
        }
    }
    ours
}

/// The sites in a file whose keys have no definition.
pub fn missing_in(index: &Index, sema: &Sema, file: FileId) -> Vec<Site> {
    let mut uses = sema.resolver.fact_sites_in(file, Role::Reference);
    let symbols = missing_symbols(index, sema, file, &mut uses);
    let kernels = sema.resolver.fact_sites_in(file, Role::Implementation).into_iter();
    uses.extend(kernels.filter(|site| site.key.is_operator()).chain(symbols));
    uses.retain(|site| site.presence.names_key() && !sema.exports.is_defined(&site.key));
    uses.retain(|site| !is_meant_to_fail(index, site));
    tolerate_probed(&mut uses);
    uses
}

/// A file that probes for a key once may use it freely afterwards.
pub fn tolerate_probed<'s>(sites: impl IntoIterator<Item = &'s mut Site>) {
    let mut sites: Vec<&mut Site> = sites.into_iter().collect();
    let tolerated = sites.iter().filter(|site| site.presence == Presence::Tolerated);
    let probed: FxHashSet<String> = tolerated.map(|site| site.key.name.clone()).collect();
    for site in sites.iter_mut().filter(|site| probed.contains(&site.key.name)) {
        site.presence = Presence::Tolerated;
    }
}

/// Decides whether a missing key's library is in the workspace, and all of it.
struct KeyJudge<'j> {
    index: &'j Index,
    gaps: &'j Gaps<'j>,
    families: FxHashMap<KeyFamily<'j>, Vec<&'j Site>>,
    missing: &'j [Site],
    own_words: Memo<KeyFamily<'j>, Option<String>>,
    are_generated: Memo<KeyFamily<'j>, bool>,
}

/// `kiln` for `target.build.kiln_cpu`.
fn leading_word(key: &Key) -> &str {
    first_word(Key::last_name(&key.name))
}

/// The name of one of the workspace's packages, if most keys under a prefix start with it. Then the
/// prefix is another library's: `target.build` for `target.build.kiln_cpu`.
fn own_word(index: &Index, members: &[&Site]) -> Option<String> {
    const FEWEST_MEMBERS: usize = 3;
    let sharing = |it: &&str| members.iter().filter(|site| leading_word(&site.key) == *it).count();
    let words = members.iter().take(FEWEST_MEMBERS).map(|site| leading_word(&site.key));
    let commonest = words.max_by_key(sharing)?;
    let is_package = |file: FileId| {
        let directory = paths::file_name(&index.tree().directory_of(file).path);
        index.tree().file(file).name == "__init__.py" && directory.eq_ignore_ascii_case(commonest)
    };
    let is_shared = sharing(&commonest) >= FEWEST_MEMBERS.max(members.len() * 2 / 3);
    (is_shared && index.tree().live().any(is_package)).then(|| commonest.to_owned())
}

impl<'j> KeyJudge<'j> {
    /// Whether a generator adds operators to a namespace: a table lists some, or most are missing.
    fn is_generated(&self, family: KeyFamily<'j>, members: &[&Site]) -> bool {
        self.are_generated.get(&family, || {
            let others = self.missing.iter().filter(|it| KeyFamily::of(&it.key) == family);
            let missing: FxHashSet<&str> = others.map(|it| it.key.name.as_str()).collect();
            let is_listed = |it: &&Site| self.gaps.sema.exports.is_listed(it);
            missing.len() > members.len() || members.iter().any(is_listed)
        })
    }

    fn is_outside_own_word(&self, key: &'j Key, members: &[&Site]) -> bool {
        let package = self.own_words.get(&KeyFamily::of(key), || own_word(self.index, members));
        package.is_some_and(|it| it != leading_word(key))
    }

    /// Whether another library has a key's prefix too, or a generator adds keys to it.
    fn is_from_elsewhere(&self, site: &'j Site, members: &[&Site]) -> bool {
        let key = &site.key;
        if key.is_operator() {
            return self.is_generated(KeyFamily::of(key), members);
        }
        // A name with no prefix that is only probed for is a hook, for a user to fill. One that a
        // Python function has may be registered from a table.
        let is_bare = key.table().is_registry() && Key::owner_name(&key.name).is_empty();
        let is_string = site.origin.is_some();
        (is_bare && site.presence == Presence::Tolerated)
            || (is_bare && is_string && self.gaps.sema.python().has_global_named(&key.name))
            || (is_string && key.table().is_registry() && self.is_outside_own_word(key, members))
    }

    fn verdict(&self, site: &'j Site, members: &[&Site], suggester: &mut Suggester) -> Verdict<'j> {
        let key = &site.key;
        let name = Key::last_name(&key.name);
        let gaps = self.gaps;
        if self.is_from_elsewhere(site, members) {
            return Verdict::Open(None);
        }
        if let Some(place) = gaps.place_making(key) {
            return Verdict::Open(Some(place));
        }
        let is_shared = key.is_operator() && gaps.is_shared(Key::owner_name(&key.name));
        if is_shared && !self.was_renamed(key, members, &suggester.suggestions(key)) {
            return Verdict::Open(None);
        }
        let is_unread = gaps.is_in_unread_file(name)
            || (key.table() == Table::Library && gaps.may_declare(name));
        if is_unread || gaps.assigns(key) { Verdict::Explained } else { Verdict::Missing }
    }

    /// Whether an operator seems to have been the workspace's own: a kernel for it is left, another
    /// binds a function of its name, or one that is spelled much like it has no use.
    fn was_renamed(&self, key: &Key, members: &[&Site], suggestions: &[String]) -> bool {
        let is_unused = |name: &String| {
            Key::owner_name(name) == Key::owner_name(&key.name)
                && self.gaps.is_unused(&Key { name: name.clone(), ..key.clone() })
        };
        let mut bindings = members.iter().filter_map(|it| it.fact()).flat_map(Fact::bindings);
        self.missing.iter().any(|it| it.role == Role::Implementation && it.key.same(key))
            || bindings.any(|it| it.name() == Some(Key::last_name(&key.name)))
            || suggestions.iter().any(is_unused)
    }
}

pub fn unresolved<'j>(
    index: &'j Index,
    missing: &'j [Site],
    definitions: &'j ExportTable,
    gaps: &'j Gaps<'j>,
) -> Vec<Fault> {
    let mut families = FxHashMap::<KeyFamily, Vec<&Site>>::default();
    for site in definitions.all.iter().filter(|site| founds_family(index, site)) {
        families.entry(KeyFamily::of(&site.key)).or_default().push(site);
    }
    let (own_words, are_generated) = Default::default();
    let judge = KeyJudge { index, gaps, families, missing, own_words, are_generated };
    let keys = missing.iter().map(|site| &site.key);
    gaps.sema
        .resolver
        .expect_assignments(keys.filter(|key| judge.families.contains_key(&KeyFamily::of(key))));

    let mut suggester = Suggester::new(definitions);
    let mut faults = Vec::new();
    let mut verdicts = FxHashMap::default();
    for site in missing {
        let key = &site.key;
        let code = match site.role {
            Role::Implementation => "orphan-implementation",
            Role::Declaration => "stale-stub",
            Role::Definition | Role::Reference => "unresolved-key",
        };
        let Some(members) = judge.families.get(&KeyFamily::of(key)) else {
            faults.extend(near_miss::warning(site, code, definitions, gaps, None));
            continue;
        };
        let verdict = verdicts.entry((key, site.presence, site.origin.is_some()));
        match *verdict.or_insert_with(|| judge.verdict(site, members, &mut suggester)) {
            Verdict::Missing => {}
            Verdict::Explained => continue,
            // Most of another library's names are missing here, and many are like one that is not.
            Verdict::Open(_) if key.is_operator() && judge.is_from_elsewhere(site, members) => {
                continue;
            }
            Verdict::Open(gap) => {
                let warning = near_miss::warning(site, code, definitions, gaps, gap);
                faults.extend(warning.filter(|_| !gaps.assigns(key)));
                continue;
            }
        }
        let message = format!("nothing in the workspace defines the {} {}", key.kind, key.name);
        let neighbour = members.iter().find(|it| it.key.kind == key.kind).unwrap_or(&members[0]);
        faults.push(suggester.fault(site.clone(), code, message, neighbour));
    }
    faults
}
