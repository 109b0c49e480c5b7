//! What a rename does to Python's variables.
//!
//! `from ext import blur` makes a variable `blur`, which is renamed with the key. That goes wrong in
//! two ways:
//!
//! ```python
//! try: from ext import blur                    from ext import blur
//! except ImportError: blur = None              def f(smooth): return blur(smooth)
//! ```
//!
//! On the left the variable has another binding, and on the right the new name `smooth` means
//! something already. Such a file is *pinned*: its import becomes `smooth as blur`, and nothing else
//! in it changes.

use super::texts::Mentioning;
use crate::source::Span;
use crate::syntax::occurrences::{Access, Occurrence, Part, Scope, ScopeKind};

/// One occurrence of a variable.
#[derive(Clone, Copy)]
pub struct Variable {
    pub span: Span,
    pub access: Access,
    pub scope: Scope,
}

pub fn variables(occurrences: &[Occurrence]) -> impl DoubleEndedIterator<Item = Variable> + Clone {
    occurrences.iter().filter_map(|it| match it.part {
        Part::Variable(access, scope) => Some(Variable { span: it.span, access, scope }),
        _ => None,
    })
}

impl Variable {
    pub fn binds(self) -> bool {
        matches!(self.access, Access::Imported | Access::Bound)
    }

    /// Whether this binding is seen from another occurrence. A class's are not seen from its methods.
    pub fn reaches(self, other: Variable) -> bool {
        match self.scope.kind {
            ScopeKind::Class(_) => self.scope == other.scope,
            _ => self.scope.extent.covers(other.span),
        }
    }
}

/// What stands against renaming the variables of a file.
#[derive(Clone, Copy)]
pub enum Clash {
    /// The variable is also bound at this place, to something that is not the key.
    Rebound(Span),
    /// The new name is in use at this place.
    Taken(Span),
}

/// The first use of the new name that a variable of the module would capture, or be replaced by.
pub fn global_use(file: &Mentioning) -> Option<Span> {
    let all = variables(&file.new);
    let is_local = |it: Variable| {
        all.clone().any(|other| {
            other.binds() && other.scope.kind != ScopeKind::Module && other.reaches(it)
        })
    };
    all.clone().find(|it| !is_local(*it)).map(|it| it.span)
}

/// `renamed` are the occurrences of the old name that mean the key.
pub fn clash(file: &Mentioning, renamed: &[Variable]) -> Option<Clash> {
    let mut scopes: Vec<Scope> =
        renamed.iter().filter(|it| it.binds()).map(|it| it.scope).collect();
    let is_by_star = scopes.is_empty();
    scopes.dedup();
    let is_beside = |it: &Variable| {
        scopes.contains(&it.scope) || (is_by_star && it.scope.kind == ScopeKind::Module)
    };
    let is_rebinding = |it: &Variable| {
        it.access == Access::Shared
            || (it.binds() && is_beside(it) && !renamed.iter().any(|own| own.span == it.span))
    };
    // What a class binds is an attribute, and a second binding there is its setter or an overload.
    let is_in_class = scopes.iter().all(|it| matches!(it.kind, ScopeKind::Class(_))) && !is_by_star;
    if !is_in_class && let Some(other) = variables(&file.old).find(is_rebinding) {
        return Some(Clash::Rebound(other.span));
    }

    let captures = |new: &Variable| new.binds() && renamed.iter().any(|old| new.reaches(*old));
    let captured = || global_use(file).filter(|_| !is_in_class);
    variables(&file.new).find(captures).map(|it| it.span).or_else(captured).map(Clash::Taken)
}
