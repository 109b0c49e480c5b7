//! Which reader a file gets, by its name.

use super::limits;
use bincode::{Decode, Encode};
use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    /// C, C++, Objective-C++, CUDA and HIP.
    Cpp,
    Python,
    Rust,
    /// PyTorch's table of operators; no other YAML is read.
    Yaml,
    Mlir,
    TableGen,
}

fn lower_case(text: &str) -> std::borrow::Cow<'_, str> {
    if text.bytes().any(|byte| byte.is_ascii_uppercase()) {
        text.to_ascii_lowercase().into()
    } else {
        text.into()
    }
}

impl Language {
    pub fn of(path: &str) -> Option<Language> {
        let (stem, extension) = path.rsplit_once('.')?;
        Some(match &*lower_case(extension) {
            "py" | "pyi" => Language::Python,
            "in" if stem.ends_with(".pyi") => Language::Python,
            "rs" => Language::Rust,
            "yaml" if stem.rsplit('/').next() == Some("native_functions") => Language::Yaml,
            "mlir" => Language::Mlir,
            "td" => Language::TableGen,
            "c" | "cc" | "cpp" | "cxx" | "c++" | "cu" | "hip" | "mm" => Language::Cpp,
            _ if Language::is_header(path) => Language::Cpp,
            _ => return None,
        })
    }

    /// Whether a C++ file is meant to be included.
    pub fn is_header(path: &str) -> bool {
        let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
        matches!(
            &*lower_case(extension),
            "h" | "hh" | "hpp" | "hxx" | "h++" | "cuh" | "inc" | "inl" | "ipp" | "tcc" | "def"
        )
    }

    /// Whether a Python file only describes a module.
    pub fn is_stub(path: &str) -> bool {
        path.ends_with(".pyi") || path.ends_with(".pyi.in")
    }

    pub fn size_limit(self) -> usize {
        if self == Language::Mlir { limits::MLIR_FILE_BYTES } else { limits::FILE_BYTES }
    }

    /// The name in JSON, which is also the tag of a Markdown code fence.
    pub fn name(self) -> &'static str {
        match self {
            Language::Cpp => "cpp",
            Language::Python => "python",
            Language::Rust => "rust",
            Language::Yaml => "yaml",
            Language::Mlir => "mlir",
            Language::TableGen => "tablegen",
        }
    }
}

/// A set of languages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Languages(u8);

impl Languages {
    pub fn of(languages: &[Language]) -> Languages {
        Languages(languages.iter().fold(0, |bits, &language| bits | 1 << language as u8))
    }

    pub fn has(self, language: Language) -> bool {
        self.0 & 1 << language as u8 != 0
    }

    pub fn union(self, other: Languages) -> Languages {
        Languages(self.0 | other.0)
    }
}
