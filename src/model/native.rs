//! Facts about native code that are no keys themselves, but lead to them.

use super::{Handle, Slot};
use crate::source::Span;
use bincode::{Decode, Encode};

/// A name as written, with the namespaces and classes around the place where it is written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Encode, Decode)]
pub struct Qualified {
    /// `a::b::c`, without template arguments.
    pub written: String,
    /// `x::y`, or empty.
    pub scope: String,
}

impl Qualified {
    /// The least [`affinity`](Qualified::affinity) of a declaration in an enclosing scope.
    pub const IN_SCOPE: usize = 3000;

    pub fn new(written: impl Into<String>, scope: impl Into<String>) -> Qualified {
        Qualified { written: written.into(), scope: scope.into() }
    }

    pub fn name(&self) -> &str {
        &self.written
            [self.written.bytes().rposition(|byte| byte == b':').map_or(0, |colon| colon + 1)..]
    }

    /// The class or namespace written directly before the name.
    pub fn qualifier(&self) -> Option<&str> {
        self.written.rsplit("::").nth(1)
    }

    fn parts(&self) -> impl Iterator<Item = &str> {
        self.scope.split("::").chain(self.written.split("::")).filter(|part| !part.is_empty())
    }

    /// The whole path, where this is a declaration.
    pub fn full(&self) -> String {
        self.parts().collect::<Vec<_>>().join("::")
    }

    /// How well `declared` answers this use; more is better, and nothing means not at all.
    ///
    /// C++ tries the enclosing scopes from the inside out, and such a match ranks highest. Without a
    /// compiler, `using` and namespace aliases are unknown, so a declaration that merely ends as the
    /// use is written comes second, and one that holds the written qualifiers somewhere comes third.
    pub fn affinity(&self, declared: &Qualified) -> Option<usize> {
        if self.name() != declared.name() {
            return None;
        }
        let full: Vec<&str> = declared.parts().collect();
        let written: Vec<&str> = self.written.split("::").filter(|part| !part.is_empty()).collect();
        let scope: Vec<&str> = self.scope.split("::").filter(|part| !part.is_empty()).collect();
        let shared = full.iter().zip(&scope).take_while(|(a, b)| a == b).count();
        match full.strip_suffix(&written[..]) {
            Some(outer) if scope.starts_with(outer) => Some(Qualified::IN_SCOPE + outer.len()),
            Some(outer) => Some(2000 + shared.min(60) * 16 - outer.len().min(15)),
            None if written.ends_with(&full) && full.len() > 1 => Some(1500),
            None => written.iter().all(|part| full.contains(part)).then_some(1000 + shared),
        }
    }

    /// Those of `candidates` that answer this use best.
    pub fn best<T>(
        &self,
        candidates: impl IntoIterator<Item = T>,
        declared: impl Fn(&T) -> &Qualified,
    ) -> Vec<T> {
        let scored: Vec<(usize, T)> = candidates
            .into_iter()
            .filter_map(|item| Some((self.affinity(declared(&item))?, item)))
            .collect();
        let top = scored.iter().map(|(score, _)| *score).max();
        scored.into_iter().filter(|(score, _)| Some(*score) == top).map(|(_, item)| item).collect()
    }
}

/// Who can call a function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub enum Linkage {
    #[default]
    External,
    /// `static`, or in an unnamed namespace.
    Internal,
    /// Declared inside a class.
    Member,
    /// Not a function but a class, which a registration may bind just as well.
    Class,
    /// Visible under its plain name in a shared library.
    C,
}

/// Where a function runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub enum Processor {
    #[default]
    Host,
    Kernel,
    Device,
    HostAndDevice,
}

#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub struct Function {
    pub path: Qualified,
    /// The name.
    pub span: Span,
    /// From the first token of the declaration to its closing brace or semicolon.
    pub extent: Span,
    /// Where the parameter list ends.
    pub head_end: u32,
    pub has_body: bool,
    pub linkage: Linkage,
    pub processor: Processor,
}

/// A kernel launch.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Launch {
    pub kernel: Qualified,
    pub span: Span,
}

/// Gives a handle to a slot of a symbol: `init_ops(m)` gives `m` to parameter 0 of `init_ops`.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Link {
    pub symbol: Qualified,
    pub slot: Slot,
    pub handle: Handle,
}

/// A named string outside any function.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Constant {
    pub path: Qualified,
    pub value: String,
}
