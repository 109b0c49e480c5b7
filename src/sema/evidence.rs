//! Why a name is taken for a key.

use crate::model::Certainty;

/// All that can speak for an answer. Whatever is not [`Evidence::Route`] is named here, and nowhere
/// else is it decided how far that can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Evidence {
    /// Every step from the name to the key is in the source.
    Route,
    /// A call that was found, or a pytest fixture, gives a parameter the value. There may be others.
    Callers,
    /// A package of the workspace lacks a module, and just one module without a name has the key.
    SoleUnnamedModule,

    /// A module without a name has the key.
    UnnamedModule,
    /// A generated module is named much like the dialect or the library that has the key.
    GeneratedModule,
    /// A library of unknown name has a function of a GPU's runtime, for which the workspace has a shim.
    RuntimeShim,
    /// A C++ template is bound under several names, and one of those classes is meant.
    Instantiation,
    /// The receiver is what a function returns that is itself known only by its name.
    ResultOfGuess,
    /// The key's file is listed among the sources where the receiver is made.
    ListedSources,
    /// A decorator may replace a function that has no body, and is given the key's name.
    StandIn,
    /// The receiver is a module that the key's framework has loaded.
    LoadedModule,
    /// The receiver is stated to be of a base of the key's class.
    DerivedClass,
    /// The receiver is spelled as the key's class is.
    ClassName,
    /// The receiver is held by a Python class that has the name of the key's class.
    WrappingClass,
    /// The receiver is a variable that is named after the key's class or module.
    VariableName,
    /// Only one class has a member of that name.
    OnlyMember,
    /// A tensor has a method of that name, and the file works with PyTorch.
    TensorMethod,
    /// The name would hardly be met by chance.
    DistinctiveName,
}

impl Evidence {
    pub fn certainty(self) -> Certainty {
        match self {
            Evidence::Route => Certainty::Certain,
            Evidence::Callers | Evidence::SoleUnnamedModule => Certainty::Likely,
            _ => Certainty::Guessed,
        }
    }

    /// The evidence for two steps in a row.
    pub fn and(self, other: Evidence) -> Evidence {
        if other.certainty() < self.certainty() { other } else { self }
    }
}
