//! Names in namespaces.

use bincode::{Decode, Encode};
use std::cmp::Reverse;

/// A name as written, with the namespaces and classes around the place where it is written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Encode, Decode)]
pub struct Qualified {
    /// `a::b::c`, without template arguments.
    pub written: String,
    /// `x::y`, or empty.
    pub scope: String,
}

/// How well a declaration answers a use, from the worst to the best.
///
/// C++ tries the enclosing scopes from the inside out. A header may be missing, and a macro may
/// open a namespace, so looser matches count too. `shared` is the number of outer namespaces
/// that the use and the declaration have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Affinity {
    /// `a::f` for `a::v1::f`: the written qualifiers are somewhere in its path.
    Scattered { shared: usize },
    /// `a::C::f` for `C::f`: it is declared after a `using namespace`.
    Shortened,
    /// `b::f` for `a::b::f`, from outside `a`. `omitted` counts the namespaces that are left out.
    Ending { shared: usize, omitted: Reverse<usize> },
    /// Found in the enclosing scope of this depth, as the compiler would find it.
    InScope { depth: usize },
}

pub(super) fn parts(path: &str) -> impl Iterator<Item = &str> {
    path.split(':').filter(|part| !part.is_empty())
}

impl Qualified {
    pub fn new(written: impl Into<String>, scope: impl Into<String>) -> Qualified {
        Qualified { written: written.into(), scope: scope.into() }
    }

    /// What follows the last `::` of a written name.
    pub fn name_in(written: &str) -> &str {
        &written[written.bytes().rposition(|byte| byte == b':').map_or(0, |colon| colon + 1)..]
    }

    pub fn name(&self) -> &str {
        Qualified::name_in(&self.written)
    }

    /// The class or namespace written directly before the name.
    pub fn qualifier(&self) -> Option<&str> {
        Some(Qualified::name_in(self.written.strip_suffix(self.name())?.strip_suffix("::")?))
    }

    /// The namespaces, classes and name of a declaration.
    pub fn parts(&self) -> impl Iterator<Item = &str> {
        parts(&self.scope).chain(parts(&self.written))
    }

    /// The whole path, where this is a declaration.
    pub fn full(&self) -> String {
        self.parts().collect::<Vec<_>>().join("::")
    }

    /// The namespaces and classes around a declaration.
    pub fn namespace(&self) -> String {
        let mut around: Vec<&str> = self.parts().collect();
        around.pop();
        around.join("::")
    }

    /// The class or namespace directly around a declaration.
    pub fn owner_name(&self) -> Option<&str> {
        let all: Vec<&str> = self.parts().collect();
        all.len().checked_sub(2).map(|number| all[number])
    }

    /// How well `declared` answers this use by the scopes alone, if at all.
    pub(super) fn affinity(&self, declared: &Qualified) -> Option<Affinity> {
        if self.name() != declared.name() {
            return None;
        }
        let full: Vec<&str> = declared.parts().collect();
        let written: Vec<&str> = parts(&self.written).collect();
        let scope: Vec<&str> = parts(&self.scope).collect();
        let shared = full.iter().zip(&scope).take_while(|(a, b)| a == b).count();
        if let Some(outer) = full.strip_suffix(&written[..]) {
            if scope.starts_with(outer) {
                return Some(Affinity::InScope { depth: outer.len() });
            }
            return Some(Affinity::Ending { shared, omitted: Reverse(outer.len()) });
        }
        if written.ends_with(&full) && full.len() > 1 {
            return Some(Affinity::Shortened);
        }
        written.iter().all(|part| full.contains(part)).then_some(Affinity::Scattered { shared })
    }
}
