//! The occurrences of the old name that are no sites of the key. Each is proven to be something
//! else, or gets a reason to be listed.

use super::reasons;
use super::texts::Mentioning;
use super::variables::{Variable, variables};
use crate::catalog::Catalog;
use crate::index::Index;
use crate::model::python::Use;
use crate::model::{Binding, Key, Kind, Table};
use crate::sema::Sema;
use crate::sema::resolve::{Identity, is_common_attribute};
use crate::source::{Family, Span};
use crate::syntax::occurrences::{Access, Occurrence, Part, ScopeKind};

/// What is being renamed, as far as that decides which occurrences may mean it.
pub struct Renamed {
    pub keys: Vec<Key>,
    /// The word that changes.
    pub old: String,
    /// The members that they override, or that override them.
    pub relatives: Vec<Key>,
    /// Python can reach it as an attribute.
    pub is_attribute: bool,
    /// Native code spells it as an identifier: it is a C function, a kernel, or an operator or an operation for
    /// which C++ is generated.
    pub is_identifier: bool,
}

impl Renamed {
    fn is_member(&self) -> bool {
        matches!(self.keys[0].kind, Kind::Method | Kind::Field)
    }
}

/// Decides on the occurrences in one file.
pub struct Prover<'p, 'a> {
    pub index: &'p Index,
    pub sema: &'p Sema<'a>,
    pub renamed: &'p Renamed,
    pub text: &'p Mentioning,
}

/// Why an occurrence is listed. Nothing, if it is something else.
type Doubt = Option<&'static str>;

impl Prover<'_, '_> {
    pub fn doubt(&self, occurrence: Occurrence) -> Doubt {
        let Occurrence { span, part } = occurrence;
        let key = &self.renamed.keys[0];
        let is_python = self.index.language(self.text.file).is_in(Family::Python);
        match part {
            Part::Prose => None,
            Part::Unread => Some(reasons::UNREAD),
            Part::Text if self.is_own_export(span) => None,
            Part::Text => self.unless_other_key(span, reasons::IN_STRING),
            Part::Identifier | Part::MacroArgument if self.renamed.is_identifier => {
                Some(reasons::MENTION)
            }
            Part::Identifier => None,
            Part::MacroArgument => self.of_macro_argument(span),
            // `tensor.blur()` is generated for an operator. A C function is no member.
            Part::Attribute if !is_python => {
                (self.renamed.is_identifier && key.is_operator()).then_some(reasons::MENTION)
            }
            _ if !self.renamed.is_attribute => None,
            Part::Attribute | Part::Renamed => self.of_attribute(span),
            Part::Keyword => (key.kind == Kind::Field).then_some(reasons::KEYWORD),
            Part::ModulePath => (key.kind == Kind::Module).then_some(reasons::MODULE_PATH),
            Part::Variable(access, scope) => self.of_variable(Variable { span, access, scope }),
        }
    }

    fn uses_at(&self, span: Span) -> &[Use] {
        self.index.facts(self.text.file).python.uses_at(span)
    }

    /// Whether a string is an entry of `__all__` for a variable that keeps the old name.
    fn is_own_export(&self, span: Span) -> bool {
        let is_global = |it: Variable| it.binds() && it.scope.kind == ScopeKind::Module;
        self.index.facts(self.text.file).python.listed.contains(&span)
            && variables(&self.text.old).any(is_global)
    }

    /// Gives `reason`, unless the place is surely a site of keys that have nothing to do with ours.
    fn unless_other_key(&self, span: Span, reason: &'static str) -> Doubt {
        let mut sites = self.sema.resolver.sites_at(self.text.file, span.start);
        sites.retain(|site| {
            Key::last_name(&site.key.name) == Key::last_name(&self.renamed.keys[0].name)
        });
        let is_among =
            |keys: &[Key]| sites.iter().any(|site| keys.iter().any(|it| it.same(&site.key)));
        if is_among(&self.renamed.relatives) {
            return Some(reasons::OVERRIDE);
        }
        let is_unsure = sites.is_empty()
            || sites.iter().any(|it| it.is_guess() || it.key.table() == Table::Constant);
        (is_unsure || is_among(&self.renamed.keys)).then_some(reason)
    }

    /// `PYBIND11_OVERRIDE(int, Pot, spin)` looks `spin` up in Python, and `TORCH_FN(spin)` does not.
    fn of_macro_argument(&self, span: Span) -> Doubt {
        let facts = self.index.facts(self.text.file);
        let source = self.index.source(self.text.file);
        let before = source.text[..span.start as usize].trim_end().trim_end_matches('(');
        let wrappers = &self.index.rules().conventions.function_wrappers;
        // A registration that was read is known for what it is, with all its arguments.
        let is_read = facts.facts_around(span).any(|fact| fact.place.extent.covers(span));
        let is_wrapped = wrappers.iter().any(|name| before.ends_with(name.as_str()));
        (!is_read && !is_wrapped).then_some(reasons::IN_MACRO)
    }

    fn of_uses(&self, uses: &[Use]) -> Doubt {
        let Renamed { keys, relatives, .. } = self.renamed;
        let identity = |used, keys| self.sema.resolver.identity(self.text.file, used, keys);
        uses.iter().find_map(|used| {
            if !relatives.is_empty()
                && matches!(identity(used, relatives), Identity::Same | Identity::Shared)
            {
                return Some(reasons::OVERRIDE);
            }
            (identity(used, keys) != Identity::Other).then_some(reasons::UNKNOWN)
        })
    }

    fn of_attribute(&self, span: Span) -> Doubt {
        match self.uses_at(span) {
            // The receiver comes from the standard library. That may hand an object of ours back, as
            // `future.result()` does, so only a name that its own types have is taken for theirs.
            [] if is_common_attribute(&self.renamed.old) => None,
            [] => Some(reasons::UNKNOWN),
            uses => self.of_uses(uses),
        }
    }

    fn of_variable(&self, variable: Variable) -> Doubt {
        let uses = self.uses_at(variable.span);
        match (variable.access, variable.scope.kind) {
            (Access::Bound, ScopeKind::Class(class))
                if self.renamed.is_member() && uses.is_empty() =>
            {
                let overrides =
                    self.sema.resolver.may_override(self.text.file, class, &self.renamed.keys);
                overrides.then_some(reasons::OVERRIDE)
            }
            // In `cdef extern from "a.h":`, Cython's name is the C function's.
            (Access::Bound, _) if self.is_external(variable.span) => Some(reasons::MENTION),
            // A stub's entry or a stand-in is a use.
            (Access::Bound | Access::Imported, _) => self.of_uses(uses),
            (Access::Shared, _) => None,
            (Access::Read, _) => {
                let mut bindings =
                    variables(&self.text.old).filter(|it| it.binds() && it.reaches(variable));
                let is_follower = |binding: Variable| {
                    binding.access == Access::Imported || self.is_external(binding.span)
                };
                match bindings.next_back() {
                    Some(binding) if is_follower(binding) => self.of_variable(binding),
                    Some(_) => self.of_uses(uses).filter(|_| uses.iter().any(|it| it.is_called)),
                    None => self.of_uses(uses),
                }
            }
        }
    }

    fn is_external(&self, span: Span) -> bool {
        let mut facts =
            self.index.facts(self.text.file).facts.iter().filter(|it| it.place.span == span);
        self.renamed.is_identifier
            && facts.any(|fact| matches!(fact.bindings(), [Binding::External { .. }]))
    }
}
