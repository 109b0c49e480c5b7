//! What a function takes and gives, in the same form for every language.

use crate::source::Span;
use bincode::{Decode, Encode};

/// The head of a function, class or schema. Its parts are spans of `text`, and are empty where the
/// head does not state them.
#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub struct Signature {
    pub text: String,
    /// A class or a field has no list of parameters.
    pub parameters: Option<Box<[Parameter]>>,
    pub returns: Span,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Encode, Decode)]
pub struct Parameter {
    pub name: Span,
    pub stated_type: Span,
    pub default: Span,
    pub passing: Passing,
}

/// How a caller may give a parameter its value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub enum Passing {
    #[default]
    Position,
    PositionOrKeyword,
    Keyword,
    /// `*args`, or `...` in C++.
    OtherPositions,
    /// `**kwargs`.
    OtherKeywords,
}

impl Signature {
    /// The head of something that is not called.
    pub fn without_parameters(text: String) -> Signature {
        Signature { text, ..Signature::default() }
    }

    pub fn parameters(&self) -> &[Parameter] {
        self.parameters.as_deref().unwrap_or(&[])
    }

    /// The names of the parameters that have one.
    pub fn parameter_names(&self) -> Option<Vec<String>> {
        let names = self.parameters.as_ref()?.iter().map(|parameter| parameter.name.of(&self.text));
        Some(names.filter(|name| !name.is_empty()).map(str::to_owned).collect())
    }

    /// Whether a call may give this many arguments by position.
    pub fn takes(&self, count: usize) -> bool {
        let all = self.parameters();
        let is_pack = |it: &Parameter| it.passing == Passing::OtherPositions;
        let needed = all.iter().filter(|it| it.default.width() == 0 && !is_pack(it)).count();
        count >= needed && (count <= all.len() || all.iter().any(is_pack))
    }

    /// The text on one line.
    pub fn line(&self) -> String {
        self.text.split_whitespace().collect::<Vec<_>>().join(" ")
    }
}
