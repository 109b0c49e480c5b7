//! `.ffinav.toml`. It is data: nothing in it is executed.

use super::paths;
use super::read::read_source;
use crate::model::{Code, Failure, ModuleRule, Rule, RuleSet};
use crate::source::{Source, limits};
use globset::{Glob, GlobSet, GlobSetBuilder};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::Deserialize;
use toml::Spanned;

pub const CONFIG_FILE: &str = ".ffinav.toml";
const FORMAT_VERSION: u32 = 1;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct Written {
    version: Option<Spanned<u32>>,
    roots: Vec<Spanned<String>>,
    include: Vec<Spanned<String>>,
    exclude: Vec<Spanned<String>>,
    rule: Vec<Spanned<Rule>>,
    module: Vec<ModuleRule>,
    check: WrittenCheck,
    gpu: WrittenGpu,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct WrittenCheck {
    ignore_keys: Vec<Spanned<String>>,
    ignore_paths: Vec<Spanned<String>>,
    ignore_codes: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct WrittenGpu {
    target: Option<Spanned<String>>,
}

/// The GPU that device code is written for.
#[derive(Clone, Debug)]
pub struct GpuTarget {
    pub name: String,
    pub lanes: u64,
    /// Static shared memory that a block may declare.
    pub shared_bytes: u64,
}

impl GpuTarget {
    /// As in `gfx90a`, `sm_80` or `nvidia`.
    fn named(name: &str) -> Option<GpuTarget> {
        let (lanes, kib) = match name.strip_prefix("gfx") {
            Some("950") => (64, 160),
            Some(model) if model.starts_with(['8', '9']) => (64, 64),
            Some(model) if ["10", "11", "12"].iter().any(|family| model.starts_with(family)) => {
                (32, 64)
            }
            None if name == "nvidia" || name.starts_with("sm_") => (32, 48),
            _ => return None,
        };
        Some(GpuTarget { name: name.to_owned(), lanes, shared_bytes: kib * 1024 })
    }
}

#[derive(Debug, Default)]
pub struct Config {
    /// The file, if there is one.
    pub path: Option<String>,
    pub hash: u64,
    /// Further roots as written, each with its line.
    pub roots: Vec<(u32, String)>,
    pub include: Option<Gitignore>,
    pub exclude: Option<Gitignore>,
    pub rules: RuleSet,
    pub ignore_keys: GlobSet,
    pub ignore_paths: Option<Gitignore>,
    pub ignore_codes: Vec<String>,
    pub gpu: Option<GpuTarget>,
}

impl Config {
    pub fn load(root: &str) -> Result<Config, Failure> {
        let path = paths::join(root, CONFIG_FILE);
        let source = match read_source(&path, limits::CONFIG_BYTES) {
            Ok(text) => Source::new(text),
            Err(error) if error.is_missing() => return Ok(Config::default()),
            Err(error) => {
                return Err(Failure::new(Code::BadConfig, format!("{path} {}", error.reason())));
            }
        };
        match Config::parse(root, &source) {
            Ok(config) => Ok(Config { path: Some(path), ..config }),
            Err(Mistake { offset, cause }) => {
                let line = source.line_of(offset as u32);
                Err(Failure::new(Code::BadConfig, format!("{path}:{line}: {cause}")))
            }
        }
    }

    fn parse(root: &str, source: &Source) -> Result<Config, Mistake> {
        let written: Written = toml::from_str(&source.text).map_err(|error| Mistake {
            offset: error.span().map_or(0, |span| span.start),
            cause: error.message().to_owned(),
        })?;
        if let Some(version) = &written.version
            && *version.get_ref() != FORMAT_VERSION
        {
            let cause = format!("this ffinav reads version {FORMAT_VERSION} of the format");
            return Err(mistake(version, cause));
        }
        for rule in &written.rule {
            if let Some(cause) = rule.get_ref().mistake() {
                return Err(mistake(rule, cause));
            }
        }
        let line = |root: &Spanned<String>| source.line_of(root.span().start as u32);
        let placed = |rule: Spanned<Rule>| {
            let line = source.line_of(rule.span().start as u32);
            Rule {
                place: format!("{}:{line}", paths::join(root, CONFIG_FILE)),
                ..rule.into_inner()
            }
        };
        let rule = written.rule.into_iter().map(placed).collect();
        Ok(Config {
            path: None,
            hash: crate::model::name_hash(&source.text),
            roots: written.roots.iter().map(|root| (line(root), root.get_ref().clone())).collect(),
            include: path_patterns(root, &written.include)?,
            exclude: path_patterns(root, &written.exclude)?,
            rules: RuleSet { rule, module: written.module, ..RuleSet::default() },
            ignore_keys: key_patterns(&written.check.ignore_keys)?,
            ignore_paths: path_patterns(root, &written.check.ignore_paths)?,
            ignore_codes: written.check.ignore_codes,
            gpu: written.gpu.target.as_ref().map(gpu_target).transpose()?,
        })
    }
}

/// What is wrong at a place in the file.
struct Mistake {
    offset: usize,
    cause: String,
}

fn mistake<T>(value: &Spanned<T>, cause: impl ToString) -> Mistake {
    Mistake { offset: value.span().start, cause: cause.to_string() }
}

fn gpu_target(name: &Spanned<String>) -> Result<GpuTarget, Mistake> {
    let cause = "unknown GPU target; write gfx8 to gfx12 (as in gfx90a), sm_80 or nvidia";
    GpuTarget::named(name.get_ref()).ok_or_else(|| mistake(name, cause))
}

fn key_patterns(patterns: &[Spanned<String>]) -> Result<GlobSet, Mistake> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        set.add(Glob::new(pattern.get_ref()).map_err(|error| mistake(pattern, error))?);
    }
    set.build().map_err(|error| mistake(&patterns[0], error))
}

fn path_patterns(root: &str, patterns: &[Spanned<String>]) -> Result<Option<Gitignore>, Mistake> {
    let Some(first) = patterns.first() else { return Ok(None) };
    let mut set = GitignoreBuilder::new(root);
    set.allow_unclosed_class(false);
    for pattern in patterns {
        set.add_line(None, pattern.get_ref()).map_err(|error| mistake(pattern, error))?;
    }
    set.build().map(Some).map_err(|error| mistake(first, error))
}
