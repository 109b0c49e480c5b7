//! Python's scopes, and what each name is bound to at the place being read.

use crate::model::python::NodeId;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq)]
pub enum ScopeKind {
    Module,
    Class(u32),
    /// A function, by its number; a lambda or a comprehension has none.
    Function(Option<u32>),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Bound {
    pub node: NodeId,
    /// Bound by an import or at the top of the module, so the name stands for its value everywhere.
    pub is_alias: bool,
}

struct Scope<'a> {
    kind: ScopeKind,
    outer: usize,
    bindings: FxHashMap<&'a str, Bound>,
    globals: Vec<&'a str>,
}

pub struct Scopes<'a> {
    all: Vec<Scope<'a>>,
    pub current: usize,
    /// Each binding made, with the scope and the one that it replaced, so that a branch can be undone.
    journal: Vec<(usize, &'a str, Option<Bound>)>,
}

impl<'a> Scopes<'a> {
    pub fn new() -> Scopes<'a> {
        let mut scopes = Scopes { all: Vec::new(), current: 0, journal: Vec::new() };
        scopes.enter(ScopeKind::Module, 0);
        scopes
    }

    pub fn enter(&mut self, kind: ScopeKind, outer: usize) {
        self.current = self.all.len();
        self.all.push(Scope { kind, outer, bindings: FxHashMap::default(), globals: Vec::new() });
    }

    pub fn kind(&self) -> ScopeKind {
        self.all[self.current].kind
    }

    /// The kinds of the current scope and of those around it.
    pub fn around(&self) -> impl Iterator<Item = ScopeKind> {
        self.chain().map(|scope| self.all[scope].kind)
    }

    fn chain(&self) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(self.current), |&scope| {
            (scope != 0).then(|| self.all[scope].outer)
        })
    }

    pub fn bindings(&self, scope: usize) -> impl Iterator<Item = (&'a str, NodeId)> {
        self.all[scope].bindings.iter().map(|(name, bound)| (*name, bound.node))
    }

    pub fn declare_global(&mut self, name: &'a str) {
        let scope = &mut self.all[self.current];
        if self.current != 0 {
            scope.bindings.remove(name);
            scope.globals.push(name);
        }
    }

    /// What `name` means here, and whether that is the module's binding.
    pub fn look_up(&self, name: &str) -> Option<(Bound, bool)> {
        let mut visible = self.chain().filter(|&scope| {
            scope == self.current || !matches!(self.all[scope].kind, ScopeKind::Class(_))
        });
        visible.find_map(|scope| Some((*self.all[scope].bindings.get(name)?, scope == 0)))
    }

    /// Binds a name. `None` is a placeholder, and replaces no value.
    pub fn bind(&mut self, name: &'a str, node: NodeId, is_import: bool) {
        let scope = if self.all[self.current].globals.contains(&name) { 0 } else { self.current };
        let bindings = &mut self.all[scope].bindings;
        if node != NodeId::NONE || !bindings.contains_key(name) {
            let earlier = bindings.insert(name, Bound { node, is_alias: is_import || scope == 0 });
            self.journal.push((scope, name, earlier));
        }
    }

    pub fn mark(&self) -> usize {
        self.journal.len()
    }

    /// Undoes the bindings since `mark`, and gives those of the current scope as they last stood.
    pub fn undo(&mut self, mark: usize) -> FxHashMap<&'a str, Bound> {
        let mut made = FxHashMap::default();
        for (_, name, earlier) in
            self.journal.drain(mark..).rev().filter(|(scope, ..)| *scope == self.current)
        {
            let bindings = &mut self.all[self.current].bindings;
            let undone = match earlier {
                Some(earlier) => bindings.insert(name, earlier),
                None => bindings.remove(name),
            };
            if let Some(bound) = undone {
                made.entry(name).or_insert(bound);
            }
        }
        made
    }

    /// Joins the bindings of alternative branches. Where they disagree on a variable nothing is known
    /// of it; where they disagree on an alias, the first branch is the usual one.
    pub fn merge(&mut self, branches: &[FxHashMap<&'a str, Bound>]) {
        let mut merged: FxHashMap<&str, (Bound, usize)> = FxHashMap::default();
        let join = |first: &mut Bound, other: Bound| match first.node {
            NodeId::NONE => *first = other,
            _ if other.node != NodeId::NONE && other.node != first.node && !first.is_alias => {
                first.node = NodeId::UNKNOWN
            }
            _ => {}
        };
        for (name, bound) in branches.iter().flatten() {
            let (first, count) = merged.entry(name).or_insert((*bound, 0));
            join(first, *bound);
            *count += 1;
        }
        for (name, (mut bound, count)) in merged {
            if let Some(before) =
                self.all[self.current].bindings.get(name).filter(|_| count < branches.len())
            {
                join(&mut bound, *before);
            }
            self.bind(name, bound.node, bound.is_alias);
        }
    }
}
