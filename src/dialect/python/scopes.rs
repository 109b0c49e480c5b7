//! Python's scopes, and what each name is bound to at the place being read.

use super::graph::ModuleBuilder;
use crate::model::CallableId;
use crate::model::python::NodeId;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ScopeId(usize);

impl ScopeId {
    pub const MODULE: ScopeId = ScopeId(0);
}

#[derive(Clone, Copy, PartialEq)]
pub enum ScopeKind {
    Module,
    Class(CallableId),
    /// A function or a lambda.
    Function(CallableId),
    Comprehension,
    /// Around `def f[T]` or `class A[T]`.
    TypeParameters,
}

#[derive(Clone, Copy, PartialEq)]
pub struct BoundValue {
    pub node: NodeId,
    /// Bound by an import or at the top of the module, so the name stands for its value everywhere.
    pub is_alias: bool,
}

#[derive(Default)]
struct Variable {
    /// What it holds at the place being read; nothing where no statement so far has bound it.
    now: Option<BoundValue>,
    /// All that it was ever bound to.
    history: Vec<NodeId>,
    /// The cell that stands for it in other functions.
    cell: Option<NodeId>,
    is_imported: bool,
}

struct Scope<'a> {
    kind: ScopeKind,
    outer: ScopeId,
    variables: FxHashMap<&'a str, Variable>,
    /// The names that `global` and `nonlocal` hand to another scope.
    redirected: Vec<(&'a str, ScopeId)>,
    /// It has been read to its end, so only the functions in it still look at it.
    is_finished: bool,
}

/// A binding that was made, with the one that it replaced, so that a branch can be undone.
struct Rebinding<'a> {
    scope: ScopeId,
    name: &'a str,
    earlier: Option<BoundValue>,
}

/// What one way through an `if`, `try` or `match` has bound.
#[derive(Clone)]
pub struct Branch<'a> {
    /// What must hold for it to be taken.
    pub test: NodeId,
    bindings: Vec<(&'a str, BoundValue)>,
}

impl Branch<'_> {
    pub fn empty(test: NodeId) -> Self {
        Branch { test, bindings: Vec::new() }
    }
}

/// The variables that a loop may rebind.
pub struct Loop<'a>(Vec<Looped<'a>>);

struct Looped<'a> {
    name: &'a str,
    cell: NodeId,
    before: NodeId,
    /// The length of its history when the loop began.
    history: usize,
}

pub struct Scopes<'a> {
    all: Vec<Scope<'a>>,
    pub current: ScopeId,
    journal: Vec<Rebinding<'a>>,
    /// The names that some function declares `global` or `nonlocal`.
    shared: FxHashSet<&'a str>,
}

impl<'a> Scopes<'a> {
    pub fn new(shared: FxHashSet<&'a str>) -> Scopes<'a> {
        let mut scopes =
            Scopes { all: Vec::new(), current: ScopeId::MODULE, journal: Vec::new(), shared };
        scopes.enter(ScopeKind::Module, ScopeId::MODULE);
        scopes
    }

    pub fn enter(&mut self, kind: ScopeKind, outer: ScopeId) {
        self.current = ScopeId(self.all.len());
        let variables = FxHashMap::default();
        let redirected = Vec::new();
        self.all.push(Scope { kind, outer, variables, redirected, is_finished: false });
    }

    /// Ends the current scope, and returns to the one around it.
    pub fn leave(&mut self) {
        let scope = &mut self.all[self.current.0];
        scope.is_finished = true;
        self.current = scope.outer;
    }

    pub fn kind(&self) -> ScopeKind {
        self.all[self.current.0].kind
    }

    /// The current scope and those around it.
    fn chain(&self) -> impl Iterator<Item = ScopeId> {
        let outer = |scope: &ScopeId| (*scope != ScopeId::MODULE).then(|| self.all[scope.0].outer);
        std::iter::successors(Some(self.current), outer)
    }

    pub fn kinds(&self) -> impl Iterator<Item = ScopeKind> {
        self.chain().map(|scope| self.all[scope.0].kind)
    }

    /// The innermost function or lambda.
    pub fn function(&self) -> Option<CallableId> {
        self.kinds()
            .find_map(|kind| if let ScopeKind::Function(id) = kind { Some(id) } else { None })
    }

    /// The innermost class.
    pub fn class(&self) -> Option<CallableId> {
        self.kinds().find_map(|kind| if let ScopeKind::Class(id) = kind { Some(id) } else { None })
    }

    /// Makes a name local to the current function before anything is bound to it.
    pub fn reserve(&mut self, name: &'a str) {
        self.all[self.current.0].variables.entry(name).or_default();
    }

    pub fn declare_global(&mut self, name: &'a str) {
        self.redirect(name, ScopeId::MODULE);
    }

    pub fn declare_nonlocal(&mut self, name: &'a str) {
        let has_it = |scope: &ScopeId| {
            let scope = &self.all[scope.0];
            matches!(scope.kind, ScopeKind::Function(_)) && scope.variables.contains_key(name)
        };
        let owner = self.chain().skip(1).find(has_it);
        if let Some(owner) = owner {
            self.redirect(name, owner);
        }
    }

    fn redirect(&mut self, name: &'a str, owner: ScopeId) {
        if owner != self.current {
            let scope = &mut self.all[self.current.0];
            scope.variables.remove(name);
            scope.redirected.push((name, owner));
            self.all[owner.0].variables.entry(name).or_default();
        }
    }

    fn redirection(&self, scope: ScopeId, name: &str) -> Option<ScopeId> {
        let mut redirected = self.all[scope.0].redirected.iter();
        redirected.find(|(other, _)| *other == name).map(|(_, owner)| *owner)
    }

    /// The scope whose variable `name` means here.
    fn owner(&self, name: &str) -> Option<ScopeId> {
        // A class's names are not seen from the functions in it.
        let mut sees_class = true;
        for id in self.chain() {
            let scope = &self.all[id.0];
            let has_it = match (scope.variables.get(name), scope.kind) {
                (None, _) => false,
                (Some(_), ScopeKind::Function(_)) => true,
                (Some(variable), ScopeKind::Class(_)) => sees_class && variable.now.is_some(),
                (Some(variable), _) => variable.now.is_some() || self.shared.contains(name),
            };
            if has_it {
                return Some(id);
            }
            if let Some(owner) = self.redirection(id, name) {
                return Some(owner);
            }
            sees_class &= scope.kind == ScopeKind::TypeParameters;
        }
        None
    }

    /// What `name` means here, if a scope of this file has it.
    pub fn look_up(&mut self, name: &str, graph: &mut ModuleBuilder) -> Option<BoundValue> {
        let owner = self.owner(name)?;
        let scope = &mut self.all[owner.0];
        let variable = scope.variables.get_mut(name)?;
        // An inner function may run at any point of the outer one. It runs after the module.
        let is_captured = scope.is_finished && matches!(scope.kind, ScopeKind::Function(_));
        let is_alias = variable.is_imported || owner == ScopeId::MODULE;
        if self.shared.contains(name) || (is_captured && variable.history.len() > 1) {
            return Some(BoundValue {
                node: *variable.cell.get_or_insert_with(|| graph.cell()),
                is_alias,
            });
        }
        if is_captured && let [only] = variable.history[..] {
            return Some(BoundValue { node: only, is_alias });
        }
        Some(variable.now.unwrap_or(BoundValue { node: NodeId::NOTHING, is_alias: false }))
    }

    pub fn bind(&mut self, name: &'a str, node: NodeId) {
        self.bind_in(self.current, name, node);
    }

    pub fn bind_import(&mut self, name: &'a str, node: NodeId) {
        let variable = self.bind_in(self.current, name, node);
        variable.is_imported = true;
        variable.now = Some(BoundValue { node, is_alias: true });
    }

    /// `(name := value)` in a comprehension binds outside it.
    pub fn bind_outside_comprehensions(&mut self, name: &'a str, node: NodeId) {
        let scope = self.chain().find(|scope| self.all[scope.0].kind != ScopeKind::Comprehension);
        self.bind_in(scope.unwrap_or(self.current), name, node);
    }

    fn bind_in(&mut self, scope: ScopeId, name: &'a str, node: NodeId) -> &mut Variable {
        let scope = self.redirection(scope, name).unwrap_or(scope);
        let variable =
            self.set(scope, name, BoundValue { node, is_alias: scope == ScopeId::MODULE });
        variable.history.push(node);
        variable
    }

    fn set(&mut self, scope: ScopeId, name: &'a str, bound: BoundValue) -> &mut Variable {
        let variable = self.all[scope.0].variables.entry(name).or_default();
        self.journal.push(Rebinding { scope, name, earlier: variable.now.replace(bound) });
        variable
    }

    fn now(&self, name: &str) -> Option<BoundValue> {
        self.all[self.current.0].variables.get(name)?.now
    }

    /// Whether the current scope has bound the name.
    pub fn is_local(&self, name: &str) -> bool {
        self.now(name).is_some()
    }

    /// Starts a branch.
    pub fn mark(&self) -> usize {
        self.journal.len()
    }

    /// Undoes the bindings since `mark`, and gives those of the current scope as they last stood.
    pub fn undo(&mut self, mark: usize, test: NodeId) -> Branch<'a> {
        let mut branch = Branch::empty(test);
        let variables = &mut self.all[self.current.0].variables;
        for change in self.journal.drain(mark..).rev().filter(|change| change.scope == self.current)
        {
            if let Some(variable) = variables.get_mut(change.name)
                && let Some(undone) = std::mem::replace(&mut variable.now, change.earlier)
            {
                branch.bindings.push((change.name, undone));
            }
        }
        // The sort is stable, so the last binding of each name comes first, and stays.
        branch.bindings.sort_by_key(|(name, _)| *name);
        branch.bindings.dedup_by_key(|(name, _)| *name);
        branch
    }

    /// Goes on after one of `branches` was taken.
    pub fn merge(&mut self, branches: &[Branch<'a>], graph: &mut ModuleBuilder) {
        /// Up to this many branches, each value keeps the test under which it holds.
        const TESTED: usize = 8;
        let mut made: Vec<(&str, usize, BoundValue)> = Vec::new();
        for (number, branch) in branches.iter().enumerate() {
            made.extend(branch.bindings.iter().map(|(name, bound)| (*name, number, *bound)));
        }
        made.sort_by_key(|(name, ..)| *name);
        for same in made.chunk_by(|a, b| a.0 == b.0) {
            let name = same[0].0;
            let mut values: Vec<(NodeId, BoundValue)> =
                same.iter().map(|(_, number, bound)| (branches[*number].test, *bound)).collect();
            // The branches that did not bind it leave what it held before.
            if same.len() < branches.len()
                && let Some(before) = self.now(name)
            {
                if branches.len() > TESTED {
                    values.push((NodeId::UNKNOWN, before));
                } else {
                    let others =
                        (0..branches.len()).filter(|n| same.iter().all(|made| made.1 != *n));
                    values.extend(others.map(|number| (branches[number].test, before)));
                }
            }
            let is_alias = values.iter().any(|(_, bound)| bound.is_alias);
            let node = if let [(_, only)] = values[..] {
                only.node
            } else {
                let tested =
                    values.iter().map(|(test, bound)| graph.when(*test, bound.node)).collect();
                graph.either(tested)
            };
            self.set(self.current, name, BoundValue { node, is_alias });
        }
    }

    /// From here on, each of `names` may hold whatever the loop is going to bind to it.
    pub fn begin_loop(&mut self, mut names: Vec<&'a str>, graph: &mut ModuleBuilder) -> Loop<'a> {
        names.sort_unstable();
        names.dedup();
        names.retain(|name| self.redirection(self.current, name).is_none());
        let is_alias = self.current == ScopeId::MODULE;
        let mut looped = Vec::with_capacity(names.len());
        for name in names {
            let before = self.now(name).map_or(NodeId::NOTHING, |bound| bound.node);
            let cell = graph.cell();
            let history =
                self.set(self.current, name, BoundValue { node: cell, is_alias }).history.len();
            looped.push(Looped { name, cell, before, history });
        }
        Loop(looped)
    }

    /// A loop may run no time, or be left at any statement.
    pub fn end_loop(&mut self, ended: Loop<'a>, graph: &mut ModuleBuilder) {
        let is_alias = self.current == ScopeId::MODULE;
        for Looped { name, cell, before, history } in ended.0 {
            let variable = self.set(self.current, name, BoundValue { node: cell, is_alias });
            let since = variable.history.get(history..).unwrap_or(&[]);
            graph.fill(cell, [since, &[before]].concat());
        }
    }

    /// What the current scope has bound, sorted by name.
    pub fn bindings(&mut self, graph: &mut ModuleBuilder) -> Vec<(&'a str, NodeId)> {
        let mut names: Vec<&str> = self.all[self.current.0].variables.keys().copied().collect();
        names.sort_unstable();
        names.retain(|name| self.owner(name) == Some(self.current));
        names.into_iter().filter_map(|name| Some((name, self.look_up(name, graph)?.node))).collect()
    }

    /// Gives each variable's cell all that was ever bound to it.
    pub fn finish(self, graph: &mut ModuleBuilder) {
        for variable in self.all.into_iter().flat_map(|scope| scope.variables.into_values()) {
            if let Some(cell) = variable.cell {
                graph.fill(cell, variable.history);
            }
        }
    }
}
