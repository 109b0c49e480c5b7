//! How the semantic layer asks for files.
//!
//! A needle names something that a file's facts may hold. An index that has read every file looks
//! up the needle's [`Term`]. One that has not first searches for the files that could hold the
//! name, reads those, and then compares the same term.

use crate::source::declarations::Sought;
use crate::source::{Family, Language};
use bincode::{Decode, Encode};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// What a name is to the file that holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tag {
    /// The name of a native fact, or the value of a string constant.
    Fact,
    /// A string that binding code joins with others to make a name.
    Affix,
    /// A string constant from which binding code takes a name, where it does so.
    NameSource,
    /// A constant or class that stands for a fact's name.
    Alias,
    /// A native function, class, table or alias that its file plainly declares.
    Callable,
    /// One that comes out of a macro's expansion.
    Made,
    /// A macro whose body names something.
    Macro,
    /// A native class that has a key.
    Class,
    /// What native code calls, mentions, binds or hands a module to.
    Symbol,
    /// The name of a string constant, where it is defined.
    Constant,
    /// A function that a registration in C++ binds.
    Bound,
    /// Any entry point of an extension module in C++; the name is empty.
    Entry,
    /// The name of a file that is included as a list of names.
    List,
    /// A Python name or attribute.
    Use,
    /// One that is called. It has the term of a use, and only lets a search pass over more files.
    Call,
    /// A word that Python may make a key from: one in the head of a string, or the name of a
    /// definition that is decorated or passed on.
    Text,
    /// The extension of a native source file, where a Python string ends in it: the `cu` of `"blur.cu"`.
    SourceName,
    /// A function, method or class that Python code defines.
    Definition,
    /// Another attribute that a Python class gives a value.
    Attribute,
    /// Device code in Python, a kernel in one of its strings, or the word that marks all of the latter.
    Kernel,
    /// A decorator that makes device code of a Python function.
    KernelSign,
    /// The name of a file that Cython includes.
    Included,
    /// Any target of a build file; the name is empty.
    Target,
    /// A native method that Java declares, or its class.
    NativeMethod,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Needle {
    pub tag: Tag,
    pub name: String,
    /// A word that the file must hold too, such as a method's class. It only spares the reading of
    /// files: whoever asks must check it in the facts.
    pub beside: Option<String>,
    /// Of a [`Tag::Callable`]. It too only spares the reading of files.
    pub sought: Sought,
}

/// A needle's hash. A collision only costs the reading of one more file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub struct Term(pub u32);

impl Term {
    pub fn is_any_among(wanted: &[Term], sorted: &[Term]) -> bool {
        wanted.iter().any(|term| sorted.binary_search(term).is_ok())
    }
}

pub fn name_hash(name: &str) -> u64 {
    xxh3_64(name.as_bytes())
}

impl Tag {
    pub fn of(self, name: &str) -> Needle {
        Needle { tag: self, name: name.to_owned(), beside: None, sought: Sought::Any }
    }

    pub fn term(self, name: &str) -> Term {
        let tag = if self == Tag::Call { Tag::Use } else { self };
        Term(xxh3_64_with_seed(name.as_bytes(), tag as u64) as u32)
    }

    /// Whether it is for the name of a native callable.
    pub fn is_code(self) -> bool {
        matches!(self, Tag::Callable | Tag::Made | Tag::Macro)
    }

    /// Whether it is for what a C++ file registers, binds or keeps in a constant. That is known without
    /// reading the file's functions and calls.
    pub fn is_of_keys(self) -> bool {
        matches!(
            self,
            Tag::Fact
                | Tag::Affix
                | Tag::NameSource
                | Tag::Alias
                | Tag::Class
                | Tag::Constant
                | Tag::Bound
                | Tag::Entry
                | Tag::List
        )
    }

    /// Whether a file of this language can answer it.
    pub fn is_in(self, language: Language) -> bool {
        match self {
            Tag::Included => language.is_cython(),
            Tag::Bound | Tag::Affix | Tag::NameSource => language == Language::Cpp,
            Tag::Entry => language.has_cpp_code(),
            // What Cython defines is native, and no Python namesake.
            Tag::Definition | Tag::Attribute => language == Language::Python,
            // A table of operators has no code, and that of Cython is found by evaluation.
            _ if self.is_code() && (language == Language::Yaml || language.is_cython()) => false,
            _ => language.is_in(self.family()),
        }
    }

    /// The files that can answer it.
    pub fn family(self) -> Family {
        match self {
            Tag::Fact | Tag::Alias | Tag::Class | Tag::Symbol | Tag::List => Family::Native,
            Tag::Callable | Tag::Made | Tag::Macro | Tag::Bound | Tag::Entry => Family::Native,
            Tag::Affix | Tag::NameSource | Tag::Constant => Family::Native,
            Tag::Use | Tag::Text | Tag::Definition | Tag::Attribute => Family::Python,
            Tag::SourceName => Family::Python,
            Tag::Call | Tag::Included | Tag::Kernel | Tag::KernelSign => Family::Python,
            Tag::Target => Family::Build,
            Tag::NativeMethod => Family::Jvm,
        }
    }
}

impl Needle {
    /// The same, with all that only spares the reading of files left out.
    pub fn widened(&self) -> Needle {
        self.tag.of(&self.name)
    }

    pub fn is_narrowed(&self) -> bool {
        self.beside.is_some() || self.sought != Sought::Any
    }

    pub fn seeking(self, sought: Sought) -> Needle {
        Needle { sought, ..self }
    }

    pub fn term(&self) -> Term {
        self.tag.term(&self.name)
    }
}

impl std::fmt::Display for Needle {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?}({:?})", self.tag, self.name)?;
        if self.sought != Sought::Any {
            write!(f, " as {:?}", self.sought)?;
        }
        Ok(())
    }
}
