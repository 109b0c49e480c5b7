//! Where keys stand.

use super::{Definition, Fact, FileId, Key, Presence, Role};
use crate::source::Span;
use bincode::{Decode, Encode};
use std::sync::Arc;

/// A place where a key is defined, declared, used or implemented.
#[derive(Clone, Debug, Encode, Decode)]
pub struct Site {
    pub key: Key,
    pub role: Role,
    pub file: FileId,
    pub span: Span,
    pub certainty: Certainty,
    /// It ranks after its like: a kernel that only wraps another, or a pattern beside a method.
    pub is_secondary: bool,
    pub presence: Presence,
    /// The one overload of an operator that the site means; empty for the default one.
    pub overload: Option<String>,
    pub origin: Option<Origin>,
    pub home: Home,
    /// The calls of the macro whose body the site is in.
    pub expanded_at: Vec<(FileId, Span)>,
}

/// How sure an answer is, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub enum Certainty {
    /// Little but the name speaks for it. The protocol marks it `by_name`.
    Guessed,
    /// The source leads there, over a step that it does not prove. That is enough for a jump, and
    /// not for an error.
    Likely,
    Certain,
}

impl Certainty {
    pub fn guessed_if(is_guess: bool) -> Certainty {
        if is_guess { Certainty::Guessed } else { Certainty::Certain }
    }
}

/// How the module or namespace at the start of a key got its name.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub enum Home {
    /// The code states it, or the key has none.
    #[default]
    Stated,
    /// A build file does. This is the name with its packages, as in `pkg._C`.
    Built(String),
    /// Nothing does, and the key starts with [`Key::OPEN`]. This is a name that stands close to
    /// the registration, such as that of its function, or nothing.
    Open(String),
}

/// The fact behind a site.
#[derive(Clone, Debug, Encode, Decode)]
pub struct Origin {
    /// The file whose reading gave the fact. For an entry of an included list, it is the includer.
    pub reader: FileId,
    pub fact: Arc<Fact>,
}

impl Site {
    pub fn new(key: Key, role: Role, file: FileId, span: Span) -> Site {
        Site {
            key,
            role,
            file,
            span,
            certainty: Certainty::Certain,
            is_secondary: false,
            presence: Presence::Required,
            overload: None,
            origin: None,
            home: Home::Stated,
            expanded_at: Vec::new(),
        }
    }

    /// The site that a fact of `reader` makes in `file`.
    pub fn of_fact(key: Key, file: FileId, reader: FileId, fact: &Arc<Fact>) -> Site {
        let is_declaration = fact.definition().is_some_and(|it| it.is_declaration);
        let role = if is_declaration { Role::Declaration } else { fact.role() };
        Site {
            certainty: fact.certainty(),
            presence: fact.presence(),
            overload: fact.overload.clone(),
            origin: Some(Origin { reader, fact: fact.clone() }),
            ..Site::new(key, role, file, fact.place.span)
        }
    }

    pub fn is_guess(&self) -> bool {
        self.certainty == Certainty::Guessed
    }

    /// The same site, no more certain than `limit`. What follows from a guess is a guess.
    pub fn at_most(self, limit: Certainty) -> Site {
        Site { certainty: self.certainty.min(limit), ..self }
    }

    pub fn fact(&self) -> Option<&Fact> {
        self.origin.as_ref().map(|origin| &*origin.fact)
    }

    pub fn definition(&self) -> Option<&Definition> {
        self.fact()?.definition()
    }
}
