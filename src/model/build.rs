//! What a build makes, and from which files.

use crate::source::Language;
use bincode::{Decode, Encode};
use grep_matcher::Matcher;
use grep_regex::RegexMatcher;

/// A module or library that a build file names.
#[derive(Clone, Debug, Encode, Decode)]
pub struct BuildTarget {
    /// With its packages, if they are stated: `pkg._C`.
    pub name: String,
    pub sources: Vec<SourcePattern>,
    /// The macros that it is compiled with, each with its value.
    pub definitions: Vec<(String, String)>,
}

impl BuildTarget {
    pub fn new(name: String, sources: Vec<SourcePattern>) -> BuildTarget {
        BuildTarget { name, sources, definitions: Vec::new() }
    }
}

/// A command of CMake, as it is written.
#[derive(Clone, Debug, Encode, Decode)]
pub struct BuildCommand {
    /// In lower case.
    pub name: String,
    /// Without their quotes.
    pub arguments: Vec<String>,
}

/// Whether a build's function makes a module, by its name: `add_library`, `pybind11_add_module`,
/// `extension_module`, or a project's own with such a word.
pub fn makes_module(function: &str) -> bool {
    let has = |words: &[&str]| function.split('_').any(|word| words.contains(&word));
    has(&["library", "module", "extension", "pybind", "pybind11", "nanobind"]) && !has(&["find"])
}

/// The end of a source file's path, as far as a build file shows it: `csrc/ops/*.cu`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub struct SourcePattern {
    /// In each, `*` stands for any text, and `**` alone for any directories.
    parts: Vec<String>,
    /// It is a whole path, from the root of the file system.
    pub is_absolute: bool,
    /// What was taken out of the list that it stands in.
    pub filters: Vec<SourceFilter>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub enum SourceFilter {
    /// `list(REMOVE_ITEM sources src/b.cc)`
    Without(SourcePattern),
    /// `list(FILTER sources EXCLUDE REGEX "_test.cc$")`, or with `INCLUDE` if it `keeps`.
    Regex { regex: String, keeps: bool },
}

impl SourceFilter {
    pub fn passes(&self, path: &str) -> bool {
        match self {
            SourceFilter::Without(pattern) => !pattern.is_end_of(path),
            SourceFilter::Regex { regex, keeps } => RegexMatcher::new(regex)
                .map_or(true, |matcher| {
                    matcher.is_match(path.as_bytes()).is_ok_and(|it| it == *keeps)
                }),
        }
    }
}

impl SourcePattern {
    /// Stands in a path for text that is not known.
    pub const HOLE: char = '\0';

    /// The pattern for a path, if it is one of native sources. What comes before the last directory
    /// that is not known is dropped, so `{root}/../csrc/{name}_ops.cu` gives `csrc/*_ops.cu`.
    pub fn new(path: &str) -> Option<SourcePattern> {
        if path.contains(char::is_whitespace) { None } else { SourcePattern::of_end(path) }
    }

    /// The pattern for a whole path, which may have wildcards.
    pub fn absolute(path: &str) -> Option<SourcePattern> {
        Some(SourcePattern { is_absolute: true, ..SourcePattern::of_end(path)? })
    }

    fn of_end(path: &str) -> Option<SourcePattern> {
        let is_any = path.ends_with("/*.*");
        if !is_any
            && !Language::is_compiled(path)
            && !path.ends_with(".rs")
            && !path.ends_with(".pyx")
        {
            return None;
        }
        let mut parts: Vec<&str> = path.split(['/', '\\']).collect();
        let name = parts.pop()?;
        // `".cu"` is an extension, and `f"{name}.cu"` could be any file.
        let (stem, _) = name.rsplit_once('.')?;
        if stem.trim_matches(SourcePattern::HOLE).is_empty() {
            return None;
        }
        let is_unknown = |part: &&str| part.contains(SourcePattern::HOLE) || *part == "..";
        let known = parts.iter().rposition(is_unknown).map_or(0, |last| last + 1);
        let directories = parts[known..].iter().filter(|part| !matches!(**part, "" | "."));
        let mut parts: Vec<String> = directories.map(|part| (*part).to_owned()).collect();
        parts.push(name.replace(SourcePattern::HOLE, "*"));
        Some(SourcePattern { parts, is_absolute: false, filters: Vec::new() })
    }

    /// Whether it fits every file of a kind, as `*.cu` does, so that only its directory counts.
    pub fn is_any_name(&self) -> bool {
        self.parts.last().is_some_and(|name| name.starts_with("*."))
    }

    pub fn has_directory(&self) -> bool {
        self.parts[0] != "**" && self.parts.len() > 1
    }

    pub fn file_name(&self) -> &str {
        self.parts.last().map_or("", String::as_str)
    }

    /// The path, if the pattern is one.
    pub fn literal(&self) -> Option<String> {
        Some(self.parts.join("/")).filter(|path| !path.contains('*'))
    }

    /// The same for a file that the build copies from one with another extension, as `api.cpp` to `api.cu`.
    pub fn before_copy(&self, extension: &str) -> Option<SourcePattern> {
        let mut pattern = self.clone();
        let name = pattern.parts.last_mut()?;
        let stem = name.strip_suffix(".cu").or(name.strip_suffix(".hip"))?;
        *name = format!("{stem}.{extension}");
        Some(pattern)
    }

    /// Whether it is all of a relative path.
    pub fn is_all_of(&self, path: &str) -> bool {
        fits(&self.parts, &path.split('/').collect::<Vec<_>>())
    }

    pub fn is_end_of(&self, whole: &str) -> bool {
        if !fits_name(self.file_name(), whole.rsplit('/').next().unwrap_or(whole)) {
            return false;
        }
        let path: Vec<&str> = whole.split('/').collect();
        (0..path.len()).any(|start| fits(&self.parts, &path[start..]))
            && self.filters.iter().all(|filter| filter.passes(whole))
    }

    /// Whether it names a file of this name, in whichever directory.
    pub fn has_file_name(&self, name: &str) -> bool {
        !self.is_any_name() && self.parts.last().is_some_and(|last| fits_name(last, name))
    }
}

fn fits(parts: &[String], path: &[&str]) -> bool {
    let Some(wide) = parts.iter().position(|part| part == "**") else {
        return parts.len() == path.len() && parts.iter().zip(path).all(|(a, b)| fits_name(a, b));
    };
    // All from the first `**` to the last stands for any directories.
    let after = &parts[parts.iter().rposition(|part| part == "**").unwrap_or(wide) + 1..];
    path.len() >= wide + after.len()
        && fits(&parts[..wide], &path[..wide])
        && fits(after, &path[path.len() - after.len()..])
}

fn fits_name(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = name.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
    let after = |text: &'_ str, piece: &str| text.find(piece).map(|at| at + piece.len());
    inner.is_some_and(|mut inner| {
        middle
            .split('*')
            .all(|piece| after(inner, piece).map(|end| inner = &inner[end..]).is_some())
    })
}
