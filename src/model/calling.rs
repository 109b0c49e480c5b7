//! How Python's arguments reach native code, and whether some arguments fit a signature.

use super::{Parameter, Passing, Signature};
use bincode::{Decode, Encode};

/// Where the parameters are stated that a caller of a key has to give.
#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub enum Calling {
    /// Nowhere: the code unpacks its arguments itself, or a wrapper may change them.
    #[default]
    Unknown,
    /// In the definition's own signature, such as a schema.
    Stated,
    /// In the head of the bound code, which is Python or Cython.
    Python(Object),
    /// The library makes one argument of each parameter of the bound C++ function. It does not see
    /// that function's defaults.
    Typed {
        object: Object,
        /// The names and defaults that `py::arg` and its kin give to those parameters.
        named: Option<Box<Signature>>,
        /// How many parameters the function has, if a cast chooses among its overloads.
        arity: Option<usize>,
    },
}

/// How bound code gets the object that it works on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Object {
    /// It takes none, or the registration supplies it.
    None,
    /// If the key is a method, the object is what stands before the dot.
    Receiver,
    /// The caller passes it first.
    Argument,
}

/// The arguments of one call.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Passed {
    pub positions: usize,
    pub keywords: Vec<String>,
    /// The call spreads `*items` of unknown length.
    pub has_more_positions: bool,
    /// The call spreads `**options`.
    pub has_more_keywords: bool,
}

/// Why some arguments do not fit a signature.
#[derive(Clone, Debug, PartialEq)]
pub enum Misfit {
    TooMany {
        most: usize,
    },
    /// The numbers of the parameters that get no value.
    Missing(Vec<usize>),
    UnknownKeyword(String),
    /// A keyword names a parameter that a position has filled.
    Twice(String),
}

impl Parameter {
    pub fn is_positional(&self) -> bool {
        matches!(self.passing, Passing::Position | Passing::PositionOrKeyword)
    }

    pub fn takes_keyword(&self) -> bool {
        matches!(self.passing, Passing::PositionOrKeyword | Passing::Keyword)
    }

    pub fn is_required(&self) -> bool {
        (self.is_positional() || self.takes_keyword()) && self.default.width() == 0
    }
}

impl Signature {
    pub fn has(&self, passing: Passing) -> bool {
        self.parameters().iter().any(|parameter| parameter.passing == passing)
    }

    /// How many parameters a position can fill.
    pub fn positions(&self) -> usize {
        self.parameters().iter().filter(|parameter| parameter.is_positional()).count()
    }

    /// The number of the parameter that a keyword names.
    pub fn keyword(&self, name: &str) -> Option<usize> {
        let is_named = |it: &Parameter| it.takes_keyword() && it.name.of(&self.text) == name;
        self.parameters().iter().position(is_named)
    }

    /// The same signature without its first parameter, which is `self`.
    pub fn without_receiver(&self) -> Signature {
        let mut rest = self.parameters();
        if rest.first().is_some_and(Parameter::is_positional) {
            rest = &rest[1..];
        }
        Signature { parameters: Some(rest.into()), ..self.clone() }
    }

    /// What Python would object to in a call, whatever its `*items` and `**options` hold.
    pub fn misfit(&self, passed: &Passed) -> Option<Misfit> {
        let most = self.positions();
        if passed.positions > most && !self.has(Passing::OtherPositions) {
            return Some(Misfit::TooMany { most });
        }

        let filled_by_position = passed.positions.min(most);
        let mut filled_by_keyword = Vec::new();
        for keyword in &passed.keywords {
            match self.keyword(keyword) {
                Some(number) if number < filled_by_position => {
                    return Some(Misfit::Twice(keyword.clone()));
                }
                Some(number) => filled_by_keyword.push(number),
                None if self.has(Passing::OtherKeywords) => {}
                None => return Some(Misfit::UnknownKeyword(keyword.clone())),
            }
        }

        let mut missing = Vec::new();
        for (number, parameter) in self.parameters().iter().enumerate().skip(filled_by_position) {
            let may_be_spread = (passed.has_more_positions && parameter.is_positional())
                || (passed.has_more_keywords && parameter.takes_keyword());
            if parameter.is_required() && !may_be_spread && !filled_by_keyword.contains(&number) {
                missing.push(number);
            }
        }
        if missing.is_empty() { None } else { Some(Misfit::Missing(missing)) }
    }
}
