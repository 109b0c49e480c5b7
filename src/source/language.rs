//! The languages. Each is one [`Descriptor`], and one reader in `dialect::read`.

use super::limits;
use bincode::{Decode, Encode};
use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    /// C, C++, Objective-C++, CUDA, HIP and Metal.
    Cpp,
    Python,
    Cython,
    /// Cython with Tempita's loops and holes.
    CythonTemplate,
    Rust,
    /// A table of operators, of their derivatives or of their tags; no other YAML is read.
    Yaml,
    Mlir,
    TableGen,
    /// The YAML from which MLIR's build generates the records of `linalg`'s named operations.
    Structured,
    CMake,
    /// A `pyproject.toml`; no other TOML is read.
    Toml,
    Meson,
    Bazel,
    /// An interface file.
    Swig,
    /// Only its `native` methods are read.
    Java,
}

/// What a language's files are to the semantic layer, which decides the needles that they can answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// They register keys, and hold the functions that are bound to them.
    Native,
    /// They are evaluated.
    Python,
    /// They declare operations.
    Records,
    /// They name modules, and list their sources.
    Build,
    /// They declare the methods that native code gives to Java.
    Jvm,
}

/// How the names in a file's facts come from its text, which decides how the file is searched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Naming {
    /// Each is spelled.
    Spelled,
    /// Macros may put one together from several words, also from those of headers.
    Preprocessed,
    /// Most are parts of words, as `host` is of `get_host`. Only a file that holds one of these marks has facts.
    Trimmed(&'static [&'static str]),
    /// The reader computes them. So every file that holds one of these
    /// marks is read, and no other has facts. With no marks, every file is read.
    Computed(&'static [&'static str]),
}

struct Descriptor {
    language: Language,
    /// The name in JSON, which is also the tag of a Markdown code fence.
    name: &'static str,
    /// In lower case, without the dot.
    extensions: &'static [&'static str],
    /// Endings of file names that their extension alone does not give away.
    endings: &'static [&'static str],
    size_limit: usize,
    families: &'static [Family],
    naming: Naming,
}

const HEADERS: [&str; 11] =
    ["h", "hh", "hpp", "hxx", "h++", "cuh", "inc", "inl", "ipp", "tcc", "def"];

/// What PyO3, a C symbol or one of the rules for Rust cannot be written without.
#[rustfmt::skip]
const RUST_MARKS: [&str; 10] = [
    "pyo3", "#[py", "PyModule", "create_exception", "no_mangle", "export_name",
    "tvm_ffi", "_global", "type_key", "get_function",
];

/// In the order of [`Language`].
const DESCRIPTORS: [Descriptor; 15] = [
    Descriptor {
        language: Language::Cpp,
        name: "cpp",
        extensions: &["c", "cc", "cpp", "cxx", "c++", "cu", "hip", "mm", "metal", "cppm", "ixx"],
        endings: &[],
        size_limit: limits::FILE_BYTES,
        families: &[Family::Native],
        naming: Naming::Preprocessed,
    },
    Descriptor {
        language: Language::Python,
        name: "python",
        extensions: &["py", "pyi"],
        endings: &[".pyi.in"],
        size_limit: limits::FILE_BYTES,
        families: &[Family::Python],
        naming: Naming::Spelled,
    },
    Descriptor {
        language: Language::Cython,
        name: "cython",
        extensions: &["pyx", "pxd", "pxi"],
        endings: &[],
        size_limit: limits::FILE_BYTES,
        families: &[Family::Native, Family::Python],
        naming: Naming::Spelled,
    },
    Descriptor {
        language: Language::CythonTemplate,
        name: "cython",
        extensions: &[],
        endings: &[".pyx.in", ".pxd.in", ".pxi.in", ".pyx.tp", ".pxd.tp", ".pxi.tp"],
        size_limit: limits::FILE_BYTES,
        families: &[Family::Native, Family::Python],
        naming: Naming::Computed(&[]),
    },
    Descriptor {
        language: Language::Rust,
        name: "rust",
        extensions: &["rs"],
        endings: &[],
        size_limit: limits::FILE_BYTES,
        families: &[Family::Native],
        naming: Naming::Trimmed(&RUST_MARKS),
    },
    Descriptor {
        language: Language::Yaml,
        name: "yaml",
        extensions: &[],
        endings: &["native_functions.yaml", "derivatives.yaml", "tags.yaml"],
        size_limit: limits::FILE_BYTES,
        families: &[Family::Native],
        naming: Naming::Spelled,
    },
    Descriptor {
        language: Language::Mlir,
        name: "mlir",
        extensions: &["mlir"],
        endings: &[],
        size_limit: limits::MLIR_FILE_BYTES,
        families: &[],
        naming: Naming::Spelled,
    },
    Descriptor {
        language: Language::TableGen,
        name: "tablegen",
        extensions: &["td"],
        endings: &[],
        size_limit: limits::FILE_BYTES,
        families: &[Family::Records],
        naming: Naming::Computed(&[]),
    },
    Descriptor {
        language: Language::Structured,
        name: "yaml",
        extensions: &[],
        endings: &["LinalgNamedStructuredOps.yaml"],
        size_limit: limits::FILE_BYTES,
        families: &[Family::Records],
        naming: Naming::Computed(&[]),
    },
    Descriptor {
        language: Language::CMake,
        name: "cmake",
        extensions: &["cmake"],
        endings: &["CMakeLists.txt"],
        size_limit: limits::FILE_BYTES,
        families: &[Family::Build],
        naming: Naming::Computed(&[]),
    },
    Descriptor {
        language: Language::Toml,
        name: "toml",
        extensions: &[],
        endings: &["pyproject.toml"],
        size_limit: limits::FILE_BYTES,
        families: &[Family::Build],
        naming: Naming::Computed(&["maturin"]),
    },
    Descriptor {
        language: Language::Meson,
        name: "meson",
        extensions: &[],
        endings: &["meson.build"],
        size_limit: limits::FILE_BYTES,
        families: &[Family::Build],
        naming: Naming::Computed(&["_module"]),
    },
    Descriptor {
        language: Language::Bazel,
        name: "starlark",
        extensions: &[],
        endings: &["BUILD", "BUILD.bazel"],
        size_limit: limits::FILE_BYTES,
        families: &[Family::Build],
        naming: Naming::Computed(&["extension("]),
    },
    Descriptor {
        language: Language::Swig,
        name: "swig",
        extensions: &["i", "swig", "swg"],
        endings: &[],
        size_limit: limits::FILE_BYTES,
        families: &[Family::Native],
        naming: Naming::Computed(&["%module", "%inline", "%extend"]),
    },
    Descriptor {
        language: Language::Java,
        name: "java",
        extensions: &["java"],
        endings: &[],
        size_limit: limits::FILE_BYTES,
        families: &[Family::Jvm],
        naming: Naming::Computed(&["native"]),
    },
];

fn has_extension(path: &str, extensions: &[&str]) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| is_among(extension, extensions))
}

fn is_among(extension: &str, extensions: &[&str]) -> bool {
    extensions.iter().any(|other| other.eq_ignore_ascii_case(extension))
}

/// An ending that starts with a dot may follow any name; another is a whole file name.
fn has_ending(path: &str, ending: &str) -> bool {
    let Some(start) = path.len().checked_sub(ending.len()) else { return false };
    let (before, end) = path.as_bytes().split_at(start);
    end.eq_ignore_ascii_case(ending.as_bytes())
        && (ending.starts_with('.') || before.last().is_none_or(|last| *last == b'/'))
}

impl Language {
    pub const COUNT: usize = DESCRIPTORS.len();

    pub fn all() -> impl Iterator<Item = Language> {
        DESCRIPTORS.iter().map(|descriptor| descriptor.language)
    }

    pub fn of(path: &str) -> Option<Language> {
        let (_, extension) = path.rsplit_once('.').unwrap_or_default();
        let describes = |descriptor: &&Descriptor| {
            is_among(extension, descriptor.extensions)
                || descriptor.endings.iter().any(|ending| has_ending(path, ending))
        };
        match DESCRIPTORS.iter().find(describes) {
            Some(descriptor) => Some(descriptor.language),
            None => is_among(extension, &HEADERS).then_some(Language::Cpp),
        }
    }

    pub fn is_metal(path: &str) -> bool {
        has_extension(path, &["metal"])
    }

    /// The name of a file's language in JSON.
    pub fn name_for(self, path: &str) -> &'static str {
        if Language::is_metal(path) { "metal" } else { self.name() }
    }

    /// Whether a C++ file is meant to be included.
    pub fn is_header(path: &str) -> bool {
        has_extension(path, &HEADERS)
    }

    /// Whether a compiler is given a file of this name, as it is given no header.
    pub fn is_compiled(path: &str) -> bool {
        has_extension(path, Language::Cpp.descriptor().extensions)
    }

    /// Whether Cargo builds a Rust file as a crate of its own, as it does `tests/shapes.rs`.
    pub fn is_own_crate(path: &str) -> bool {
        let directory = path.rsplit('/').nth(1).unwrap_or_default();
        let is_in_library = path.rsplit('/').nth(2) == Some("src");
        let is_target = matches!(directory, "tests" | "examples" | "benches") && !is_in_library;
        has_extension(path, &["rs"]) && (is_target || (directory == "bin" && is_in_library))
    }

    /// Whether a Python file only describes a module.
    pub fn is_stub(path: &str) -> bool {
        has_ending(path, ".pyi") || has_ending(path, ".pyi.in")
    }

    /// Whether a Cython file only declares what another defines.
    pub fn is_cython_header(path: &str) -> bool {
        [".pxd", ".pxd.in", ".pxd.tp"].iter().any(|ending| has_ending(path, ending))
    }

    fn descriptor(self) -> &'static Descriptor {
        &DESCRIPTORS[self as usize]
    }

    pub fn name(self) -> &'static str {
        self.descriptor().name
    }

    pub fn size_limit(self) -> usize {
        self.descriptor().size_limit
    }

    pub fn families(self) -> &'static [Family] {
        self.descriptor().families
    }

    pub fn is_in(self, family: Family) -> bool {
        self.families().contains(&family)
    }

    pub fn is_cython(self) -> bool {
        matches!(self, Language::Cython | Language::CythonTemplate)
    }

    /// Whether its functions are written in C++.
    pub fn has_cpp_code(self) -> bool {
        matches!(self, Language::Cpp | Language::Swig)
    }

    pub fn naming(self) -> Naming {
        self.descriptor().naming
    }
}

impl Naming {
    /// Whether a file with this text can have facts at all.
    pub fn admits(self, text: &str) -> bool {
        let holds = |mark: &&str| memchr::memmem::find(text.as_bytes(), mark.as_bytes()).is_some();
        match self {
            Naming::Trimmed(marks) | Naming::Computed(marks) => {
                marks.is_empty() || marks.iter().any(holds)
            }
            Naming::Spelled | Naming::Preprocessed => true,
        }
    }
}
