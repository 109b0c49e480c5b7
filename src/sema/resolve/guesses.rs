//! Looking from the native side, where the route of a name is lost.
//!
//! What native code exports is known, and short. A name matches one of those if nothing explains it
//! better. [`FINDERS`] lists what may speak for a match, the strongest first, and the first that finds
//! something decides.

use super::Resolver;
use super::common::{is_common_attribute, is_of_python_itself, is_special_attribute};
use super::name::{Effort, Occasion, add_targets};
use super::resolution::Gap;
use crate::dialect::torch;
use crate::model::python::{Node, NodeId};
use crate::model::{Call, Home, Key, Kind, Site, Table};
use crate::sema::exports::candidates;
use crate::sema::python::{Candidate, Ground, Guess, NativePath, NativeRef, Stage};
use crate::sema::torch::PACKAGE;
use crate::sema::{Evidence, keep_best};
use crate::source::spelling::is_distinctive;
use std::cell::OnceCell;
use std::rc::Rc;

type Finder = fn(&Case) -> Vec<Site>;

const FINDERS: [(Evidence, Finder); 12] = [
    (Evidence::StandIn, replacing_stand_in),
    (Evidence::ListedSources, listed_in_sources),
    (Evidence::LoadedModule, of_loaded_module),
    (Evidence::DerivedClass, of_derived_class),
    (Evidence::ClassName, of_named_class),
    (Evidence::ClassName, of_named_namespace),
    (Evidence::WrappingClass, of_wrapping_class),
    (Evidence::VariableName, like_variable),
    (Evidence::TensorMethod, of_tensor),
    (Evidence::OnlyMember, only_member),
    (Evidence::DistinctiveName, by_name_alone),
    (Evidence::VariableName, of_named_library),
];

/// One name whose route is lost.
struct Case<'c, 'a> {
    resolver: &'c Resolver<'a>,
    at: Occasion<'c>,
    guess: &'c Guess,
    /// All that the name may be on this way.
    refs: &'c [NativeRef],
    /// On another way the receiver is a Python object, or a package outside the workspace, which has the name.
    has_rivals: bool,
    exports: OnceCell<Rc<[Site]>>,
}

impl Resolver<'_> {
    /// The guesses for the ways that have ended in no key.
    pub(super) fn guess(&self, at: Occasion, gaps: &[Gap], effort: Effort) -> Vec<Candidate> {
        let is_imported = |path: &NativePath| path.package.is_none() && !path.is_on_object;
        let is_rival = |gap: &Gap| match gap {
            Gap::Unknown | Gap::Unproved | Gap::Limit => false,
            Gap::Unfound { refs, .. } => {
                let is_foreign = |it: &Guess| matches!(&it.ground, Ground::Outside(path) if path.is_foreign(self.catalog.rules()));
                gaps.len() > 1
                    && (refs.iter().filter_map(NativeRef::as_path).any(is_imported)
                        || (!is_distinctive(at.name)
                            && refs.iter().filter_map(NativeRef::as_guess).any(is_foreign)))
            }
            Gap::Python(_) | Gap::Other => true,
        };
        let has_rivals = gaps.iter().any(is_rival);
        let mut targets = Vec::new();
        for gap in gaps {
            let Gap::Unfound { refs, is_direct } = gap else { continue };
            let found = refs.iter().filter_map(NativeRef::as_guess).find_map(|guess| {
                Case { resolver: self, at, guess, refs, has_rivals, exports: OnceCell::new() }
                    .find(effort)
            });
            add_targets(&mut targets, found.unwrap_or_default(), *is_direct);
        }
        targets
    }
}

impl Case<'_, '_> {
    fn find(&self, effort: Effort) -> Option<Vec<Candidate>> {
        let is_proof = effort == Effort::Proof;
        if is_proof && is_common_attribute(self.name()) {
            return None;
        }
        let finders = FINDERS.iter().filter(|(it, _)| !is_proof || *it == Evidence::ListedSources);
        if !is_proof
            && self.is_on_unknown()
            && self.is_open_to_names()
            && may_be_c_function(self.name(), self.at)
        {
            self.resolver.exports.expect_named(self.name());
        }
        let mut found = finders.map(|(evidence, finder)| (*evidence, finder(self)));
        let (evidence, mut sites) = found.find(|(_, sites)| !sites.is_empty())?;
        if sites.len() > 1 {
            let called: Vec<Key> = sites.iter().flat_map(|site| self.overridden_by(site)).collect();
            sites.retain(|site| !called.contains(&site.key));
        }
        let rests_on_name = matches!(
            evidence,
            Evidence::VariableName | Evidence::OnlyMember | Evidence::DistinctiveName
        );
        (!rests_on_name || !self.has_python_namesake(&sites)).then(|| candidates(&sites, evidence))
    }

    fn name(&self) -> &str {
        &self.guess.name
    }

    /// The methods of the same name that a method in Cython hands on to. It stands for them too, and leads to them.
    fn overridden_by(&self, method: &Site) -> Vec<Key> {
        let facts = self.resolver.catalog.facts(method.file);
        let module = &facts.python;
        let is_inside = |call: &&Call<NodeId>| {
            call.caller.is_some_and(|it| facts.callable(it).span == method.span)
                && module.last_name(call.callee).is_some_and(|it| facts.names.is(it, self.name()))
        };
        let python = self.resolver.python(Stage::Source);
        let mut keys = Vec::new();
        for call in module.calls.all().iter().filter(is_inside) {
            let callee = python.evaluate(method.file, call.callee);
            keys.extend(
                callee.spelled_keys().map(|it| it.key.clone()).filter(|it| *it != method.key),
            );
        }
        keys
    }

    /// The exports of the name that pass a test. The first call searches for them.
    fn exports(&self, is_wanted: impl Fn(&Site) -> bool) -> Vec<Site> {
        let all = self.exports.get_or_init(|| self.resolver.exports.exports_named(self.name()));
        all.iter().filter(|site| self.may_reach(site) && is_wanted(site)).cloned().collect()
    }

    /// A class of PyTorch's own is an attribute of its namespace alone, as in `classes.kiln.Tray`.
    fn may_reach(&self, site: &Site) -> bool {
        let is_script_class = site.key.kind == Kind::Type && site.key.dialect == torch::DIALECT;
        !is_script_class
            || (self.at.receiver == Some(owner_of(site)) && self.guess.ground != Ground::Unbound)
    }

    /// The path that the name ends, or that its receiver comes from.
    fn route(&self) -> Option<&NativePath> {
        match &self.guess.ground {
            Ground::Outside(path) => Some(path),
            _ => self
                .refs
                .iter()
                .filter_map(NativeRef::as_path)
                .min_by_key(|it| it.package.is_none()),
        }
    }

    fn is_foreign(&self) -> bool {
        self.route().is_some_and(|path| path.is_foreign(self.resolver.catalog.rules()))
    }

    fn is_on_unknown(&self) -> bool {
        matches!(self.guess.ground, Ground::Unknown | Ground::Outside(_) | Ground::Unbound)
            && !is_special_attribute(self.name())
    }

    /// Whether the receiver comes out of a collection, where objects are far more common than modules.
    fn is_on_item(&self) -> bool {
        self.guess.receiver.is_some_and(|it| {
            let node = self.resolver.catalog.facts(it.file).python.node(it.node);
            matches!(node, Node::Item(..) | Node::Subscript(..) | Node::Element(_))
        })
    }

    /// Whether nothing is known of the receiver that speaks against a match by names.
    fn is_open_to_names(&self) -> bool {
        self.is_on_unknown() && !self.has_rivals && !self.is_foreign()
    }

    /// As [`Case::is_open_to_names`], for a name that native code exports. Whatever a package outside
    /// the workspace has or returns is its own, unless its path starts with a key.
    fn may_be_ours(&self) -> bool {
        let starts_with_key = |path: &NativePath| {
            let starts = std::iter::successors(Some(path.clone()), NativePath::owner);
            let mut inner = starts.take_while(|start| start.dotted.contains('.'));
            inner.any(|start| !self.resolver.exports.at_path(&start).is_empty())
        };
        self.route().is_none_or(|path| path.package.is_some() || starts_with_key(path))
    }

    /// What the finders that have little but the name to go by may choose from.
    fn by_names(&self, is_wanted: impl Fn(&Site) -> bool) -> Vec<Site> {
        if !self.is_open_to_names() || is_common_attribute(self.name()) {
            return Vec::new();
        }
        let found = self.exports(is_wanted);
        if !found.is_empty() && self.may_be_ours() { found } else { Vec::new() }
    }

    fn has_python_namesake(&self, found: &[Site]) -> bool {
        let python = self.resolver.python(Stage::Source);
        // A module may get its own package's function in a way that is not followed, and an operator is
        // mostly called through a Python function of its name.
        let may_be_global =
            |site: &Site| self.guess.ground == Ground::Unbound || site.key.kind == Kind::Operator;
        python.has_member_named(self.name(), Some((self.at.file, self.at.span)))
            || (found.iter().any(may_be_global) && python.has_global_named(self.name()))
    }

    /// Whether a variable is called as a rule calls what holds namespaces: `ops` for `torch.ops`.
    fn may_hold_operators(&self, variable: &str) -> bool {
        let holders =
            self.resolver.catalog.rules().modules.iter().filter(|rule| rule.separator.is_some());
        holders
            .flat_map(|rule| rule.path.iter())
            .any(|path| variable.ends_with(Key::last_name(path)))
    }

    /// Whether an export can be an attribute of the receiver. An operator is one only of a namespace.
    fn may_have(&self, site: &Site) -> bool {
        match site.key.kind {
            Kind::Operator => self.at.receiver.is_some_and(|it| self.may_hold_operators(it)),
            kind => kind != Kind::Module,
        }
    }
}

/// Whether a name would be matched with a C function of its name.
pub(super) fn may_be_c_function(name: &str, at: Occasion) -> bool {
    is_distinctive(name) && at.wanted.is_none_or(|table| table == Table::Library)
}

/// The class, module or namespace that has an export: `Oven` for `kiln.Oven.heat`.
fn owner_of(site: &Site) -> &str {
    Key::last_name(Key::owner_name(&site.key.name))
}

/// Whether an export is a method or a field of an extension's class.
fn is_of_class(site: &Site) -> bool {
    site.key.table() == Table::Extension && matches!(site.key.kind, Kind::Method | Kind::Field)
}

/// Whether a variable is named after a class or module, as `self._gas_oven` is after `Oven`.
fn is_named_after(variable: &str, owner: &str) -> bool {
    fn backwards(name: &str) -> impl Iterator<Item = char> {
        name.chars().rev().filter(|it| *it != '_').flat_map(char::to_lowercase)
    }
    let mut variable = backwards(variable);
    backwards(owner).all(|it| variable.next() == Some(it)) && backwards(owner).count() >= 3
}

/// The share of two names' words that both have, in percent: 50 for `module_fast_blur` and
/// `fast_blur_binding`.
fn similarity(a: &str, b: &str) -> usize {
    let words = |name| str::split(name, '_').filter(|word| !word.is_empty());
    let shared = words(a).filter(|word| words(b).any(|other| other == *word)).count();
    100 * shared / (words(a).count() + words(b).count() - shared).max(1)
}

/// The decorator's other words may name the module: `@native("tank", "fill")`.
fn replacing_stand_in(case: &Case) -> Vec<Site> {
    if case.guess.ground != Ground::StandIn {
        return Vec::new();
    }
    let mut found = case.resolver.exports.free_exports(case.name());
    let others: Vec<&str> =
        case.refs.iter().map(NativeRef::name).filter(|it| *it != case.name()).collect();
    let likeness = |site: &Site| {
        let file = case.resolver.catalog.file_name(site.key.container.module.unwrap_or(site.file));
        let names = [owner_of(site), file.split('.').next().unwrap_or(file)];
        others.iter().flat_map(|other| names.map(|name| similarity(name, other))).max()
    };
    keep_best(&mut found, likeness);
    found
}

/// `module.blur`, where `module = load(sources=["blur.cu"])`.
fn listed_in_sources(case: &Case) -> Vec<Site> {
    let resolver = case.resolver;
    let is_in_foreign_module =
        case.is_foreign() && case.refs.iter().any(|it| it.as_path().is_some() && !it.is_member());
    let dialect = match &case.guess.ground {
        Ground::Loaded(dialect) => Some(&**dialect),
        _ if case.is_on_unknown() && !is_in_foreign_module => None,
        _ => return Vec::new(),
    };
    let Some(receiver) = case.guess.receiver else { return Vec::new() };
    // Of the two things that are needed, the cheaper is asked first: a search, or a walk through Python.
    if resolver.catalog.has_to_search() && resolver.origins(receiver).sources.is_empty() {
        return Vec::new();
    }
    let loaded = case.exports(|site| {
        let is_loaded = match site.key.table() {
            Table::Extension => site.home != Home::Stated && site.key.kind != Kind::Field,
            _ => site.key.is_of_loaded_module(),
        };
        is_loaded && dialect.is_none_or(|dialect| site.key.dialect == dialect)
    });
    if loaded.is_empty() {
        return loaded;
    }
    let tree = resolver.catalog.tree();
    let module_of = |site: &Site| site.key.container.module.unwrap_or(site.file);
    let mut listed = Vec::new();
    for pattern in &resolver.origins(receiver).sources {
        let is_whole = |site: &Site| pattern.is_end_of(&tree.path(module_of(site)));
        // A file may be copied to another directory before it is compiled.
        let is_named = |site: &&Site| {
            pattern.has_file_name(&tree.file(module_of(site)).name)
                || (pattern.has_directory() && is_whole(site))
        };
        let mut named: Vec<Site> = loaded.iter().filter(is_named).cloned().collect();
        keep_best(&mut named, is_whole);
        listed.extend(resolver.cpp.nearest(receiver.file, named, module_of));
    }
    listed
}

/// `module.run`, where `module = tvm_ffi.load_module(path)`.
fn of_loaded_module(case: &Case) -> Vec<Site> {
    let Ground::Loaded(dialect) = &case.guess.ground else { return Vec::new() };
    let mut all = case.exports(|it| {
        *it.key.dialect == **dialect && (it.key.is_of_loaded_module() || is_of_class(it))
    });
    keep_best(&mut all, |site| is_named_after(case.at.receiver.unwrap_or(""), owner_of(site)));
    all
}

/// `make_oven().fan_speed`, where that function is stated to return an `Oven`, and only a `FanOven` has the
/// member.
fn of_derived_class(case: &Case) -> Vec<Site> {
    let exports = &case.resolver.exports;
    let mut each =
        case.refs.iter().filter(|_| !case.is_foreign()).map(|it| exports.derived_members(it));
    each.find(|found| !found.is_empty()).unwrap_or_default()
}

/// `ops.kiln.fire`, where nothing is seen to bind `ops`.
fn of_named_namespace(case: &Case) -> Vec<Site> {
    let Some(receiver) = case.guess.receiver.filter(|_| case.is_open_to_names()) else {
        return Vec::new();
    };
    let facts = case.resolver.catalog.facts(receiver.file);
    let Node::Attribute(holder, namespace) = facts.python.node(receiver.node) else {
        return Vec::new();
    };
    if !facts.python.last_name(holder).is_some_and(|it| case.may_hold_operators(&facts.names[it])) {
        return Vec::new();
    }
    case.exports(|site| site.key.is_operator() && facts.names.is(namespace, owner_of(site)))
}

/// `_LIB.kiln_fire`, where it is not known what `_LIB` is. The header that gives the function C linkage
/// may be one that the build makes.
fn of_named_library(case: &Case) -> Vec<Site> {
    let is_library =
        case.at.receiver.is_some_and(|it| it.trim_matches('_').eq_ignore_ascii_case("lib"));
    if is_library
        && case.is_open_to_names()
        && may_be_c_function(case.name(), case.at)
        && case.may_be_ours()
    {
        return case.resolver.exports.global_function(case.name());
    }
    Vec::new()
}

/// `Mode.quick`, or `lost.Lexer().next_token`.
fn of_named_class(case: &Case) -> Vec<Site> {
    let path = case.refs.iter().find_map(NativeRef::as_path);
    let on_route = path.map(|path| Key::last_name(Key::owner_name(path.native_part())));
    let is_class = |name: &&str| name.starts_with(char::is_uppercase);
    let classes = [case.at.receiver.filter(is_class), on_route.filter(is_class)];
    if !case.is_open_to_names() || classes == [None, None] {
        return Vec::new();
    }
    let found = case
        .exports(|site| site.key.kind != Kind::Function && classes.contains(&Some(owner_of(site))));
    if !found.is_empty() && case.may_be_ours() { found } else { Vec::new() }
}

/// `self._handle.heat`, in a Python class that has the name of a native one.
fn of_wrapping_class(case: &Case) -> Vec<Site> {
    let Some(receiver) = case.guess.receiver.filter(|_| case.is_on_unknown() && !case.is_foreign())
    else {
        return Vec::new();
    };
    let facts = case.resolver.catalog.facts(receiver.file);
    let module = &facts.python;
    let Node::Attribute(holder, _) = module.node(receiver.node) else { return Vec::new() };
    let Node::Parameter(method, 0) = module.node(holder) else { return Vec::new() };
    // A method that hands the call on has its name too.
    let hands_on = facts.callable(method).name() == case.name();
    let Some(class) =
        module.class_of(method).filter(|_| hands_on || !is_common_attribute(case.name()))
    else {
        return Vec::new();
    };
    let class = facts.callable(class).name();
    case.exports(|site| {
        matches!(site.key.kind, Kind::Method | Kind::Field)
            && owner_of(site).trim_start_matches('_') == class
    })
}

/// `self._gas_oven.heat`. A variable is often named after its class, but a module is rarely in one.
fn like_variable(case: &Case) -> Vec<Site> {
    case.by_names(|site| {
        let is_member = matches!(site.key.kind, Kind::Method | Kind::Field);
        is_named_after(case.at.receiver.unwrap_or(""), owner_of(site))
            && (is_member || is_distinctive(case.name()))
    })
}

/// `x.transpose(0, 1)`, in a file that names PyTorch, where its source is in the workspace.
fn of_tensor(case: &Case) -> Vec<Site> {
    let Resolver { exports, catalog, .. } = case.resolver;
    let name = case.name();
    let is_of_other_package = case
        .route()
        .is_some_and(|path| path.package.is_none() && !path.dotted.starts_with(PACKAGE));
    if !exports.has_operator_tables()
        || !case.is_on_unknown()
        || case.guess.ground == Ground::Unbound
        || is_of_other_package
    {
        return Vec::new();
    }
    // A layer has `to` and `float` too, and a list `index` and `sort`.
    let is_layer = case.at.receiver.is_some_and(|it| {
        ["model", "module", "net"].iter().any(|end| it.to_lowercase().ends_with(end))
    });
    let names_torch = catalog.facts(case.at.file).names.find(PACKAGE).is_some();
    // A property is only taken for a tensor's on a parameter, as in `def meta(indices): indices.dtype`.
    let is_on_parameter = case.guess.receiver.is_some_and(|it| matches!(catalog.facts(it.file).python.node(it.node), Node::Parameter(_, number) if number > 0 || case.at.receiver != Some("self")));
    let is_property = is_on_parameter && matches!(name, "dtype" | "layout" | "requires_grad");
    if !(case.at.is_called || is_property) || !names_torch || is_layer || is_of_python_itself(name)
    {
        return Vec::new();
    }
    let member = case.resolver.python(Stage::Source).tensor_attribute(case.at.file, name);
    let found = case.resolver.look_up(case.at.file, &member).targets;
    let mut sites: Vec<Site> =
        found.iter().flat_map(|it| exports.definitions(&it.key).first().cloned()).collect();
    if sites.is_empty() && member.definitions().next().is_none() {
        sites = exports.hand_written_methods(name);
    }
    sites
}

/// `thing.heat`, where only one class has a `heat`.
fn only_member(case: &Case) -> Vec<Site> {
    let members = case.by_names(|site| is_of_class(site) && !is_distinctive(case.name()));
    let is_one = members.iter().all(|site| site.key.name == members[0].key.name);
    if is_one { members } else { Vec::new() }
}

/// `thing.fire_slowly`
fn by_name_alone(case: &Case) -> Vec<Site> {
    let name = case.name();
    if !is_distinctive(name) || !case.is_open_to_names() || is_common_attribute(name) {
        return Vec::new();
    }
    let mut found = case.exports(|site| case.may_have(site));
    if case.is_on_item() && found.iter().any(is_of_class) {
        found.retain(is_of_class);
    }
    if found.is_empty() && may_be_c_function(name, case.at) {
        found = case.resolver.exports.c_function(name);
    }
    if !found.is_empty() && case.may_be_ours() { found } else { Vec::new() }
}
