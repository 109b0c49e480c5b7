//! Binding code that is given its names: `bind_grid<float>(m, "FloatGrid")`.
//!
//! A helper's file records what it defines in terms of its parameters, and a caller's file records
//! what it passes. Putting the two together takes both files, and so is left to the semantic layer.

use super::{Fact, Place, Qualified, Tag};
use crate::source::spelling;
use bincode::{Decode, Encode};

/// Code that is called with names.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Helper {
    Function(Qualified),
    /// A lambda of the same file, by its offset.
    Lambda(u32),
    /// Whatever a function is given as the parameter of this number, as the `visit` of
    /// `void each_field(V visit) { visit("heat", &Oven::heat); }`.
    Visitor {
        function: Qualified,
        number: u8,
    },
}

/// A class among a call's template arguments.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub enum TypeArgument {
    Named(Qualified),
    /// The template parameter of this number, of the function that the code stands in.
    Parameter(u8),
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub enum NamePart {
    Text(String),
    /// The helper's parameter of this number.
    Parameter(u8),
    /// A string constant, such as `kName`. With a class, it is `T::name`, `Traits<T>::name` or `label<T>()`.
    Constant {
        path: Qualified,
        class: Option<TypeArgument>,
    },
}

/// A string that is put together: `prefix + "Grid"`.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct NamePattern {
    pub parts: Vec<NamePart>,
    /// Of its first text, or else of the expression.
    pub place: Place,
}

/// A definition whose name is no plain string.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct ComputedFact {
    /// All of it but the name.
    pub fact: Fact,
    /// One for each turn of a loop over a table.
    pub names: Vec<NamePattern>,
    /// Whose parameters the names have, if any.
    pub helper: Option<Helper>,
    /// The class that it binds, where that is a template parameter.
    pub class: Option<TypeArgument>,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct HelperCall {
    pub callee: Helper,
    /// That of the [links](super::Link) for the handles that it passes.
    pub offset: u32,
    /// The strings that it passes, each with the number of its parameter.
    pub names: Vec<(u8, NamePattern)>,
    pub types: Vec<TypeArgument>,
    /// The same as text, with a [`placeholder`] for each of the caller's own template parameters.
    pub spelled_types: Vec<String>,
    /// Whose parameters those have, if any.
    pub caller: Option<Helper>,
}

/// A lambda that is handed to a function, which calls it as a [`Helper::Visitor`].
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Visit {
    pub lambda: u32,
    pub function: Qualified,
    pub number: u8,
}

/// What a C++ file has of helpers.
#[derive(Debug, Default, Encode, Decode)]
pub struct Helpers {
    pub facts: Vec<ComputedFact>,
    pub calls: Vec<HelperCall>,
    pub visits: Vec<Visit>,
}

/// What stands in the text of a type for the template parameter of a number.
pub fn placeholder(number: usize) -> String {
    format!("${number}")
}

/// Whether a string is one word, long enough to be searched for as the start or the end of a name.
pub fn is_affix(text: &str) -> bool {
    text.len() >= 2 && text.bytes().all(crate::source::is_word_byte)
}

/// The starts and ends of a name by which a pattern for it is found: `Float` and `Grid` for `FloatGrid`.
pub fn affixes(name: &str) -> impl Iterator<Item = &str> {
    let seams =
        (1..name.len()).filter(|at| name.is_char_boundary(*at) && spelling::is_seam(name, *at));
    seams.flat_map(|at| [&name[..at], &name[at..]]).filter(|it| is_affix(it))
}

impl NamePattern {
    /// The tags and names by which a search for any name that it makes finds its file.
    pub fn each_needle(&self, visit: &mut impl FnMut(Tag, &str)) {
        match &self.parts[..] {
            [NamePart::Text(whole)] => visit(Tag::Fact, whole),
            [NamePart::Constant { path, .. }] => visit(Tag::NameSource, path.name()),
            parts => {
                for end in [parts.first(), parts.last()] {
                    match end {
                        Some(NamePart::Text(text)) if is_affix(text) => visit(Tag::Affix, text),
                        _ => {}
                    }
                }
            }
        }
    }
}

impl HelperCall {
    /// The needles for the names and the classes that it passes.
    pub fn each_needle(&self, visit: &mut impl FnMut(Tag, &str)) {
        self.names.iter().for_each(|(_, name)| name.each_needle(visit));
        for argument in &self.types {
            if let TypeArgument::Named(class) = argument {
                visit(Tag::Class, class.name());
            }
        }
    }
}

impl Helpers {
    pub fn each_needle(&self, visit: &mut impl FnMut(Tag, &str)) {
        for computed in &self.facts {
            computed.names.iter().for_each(|name| name.each_needle(visit));
        }
        for call in &self.calls {
            call.each_needle(visit);
            if let Helper::Function(function) = &call.callee {
                visit(Tag::Symbol, function.name());
            }
        }
        self.visits.iter().for_each(|it| visit(Tag::Symbol, it.function.name()));
    }
}
