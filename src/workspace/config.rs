//! `.ffinav.toml`. It is data: nothing in it is executed.

use super::paths;
use super::read::read_source;
use super::target::GpuTarget;
use crate::model::{Failure, FailureCode, KernelRule, ModuleRule, Rule, RuleSet};
use crate::source::{Source, limits};
use globset::{Glob, GlobSet, GlobSetBuilder};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::Deserialize;
use toml::Spanned;

pub const CONFIG_FILE: &str = ".ffinav.toml";
const FORMAT_VERSION: u32 = 1;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct RawConfig {
    version: Option<Spanned<u32>>,
    roots: Vec<Spanned<String>>,
    include: Vec<Spanned<String>>,
    exclude: Vec<Spanned<String>>,
    rule: Vec<Spanned<Rule>>,
    module: Vec<ModuleRule>,
    kernel: Vec<Spanned<KernelRule>>,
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
    /// What is passed over, each with its line.
    pub warnings: Vec<(u32, String)>,
}

impl Config {
    pub fn load(root: &str) -> Result<Config, Failure> {
        let path = paths::join(root, CONFIG_FILE);
        let source = match read_source(&path, limits::CONFIG_BYTES) {
            Ok(text) => Source::new(text),
            Err(error) if error.is_missing() => return Ok(Config::default()),
            Err(error) => {
                return Err(Failure::new(
                    FailureCode::BadConfig,
                    format!("{path} {}", error.reason()),
                ));
            }
        };
        match Config::parse(root, &source) {
            Ok(config) => Ok(Config { path: Some(path), ..config }),
            Err(Mistake { offset, cause }) => {
                let line = source.line_of(offset as u32);
                Err(Failure::new(FailureCode::BadConfig, format!("{path}:{line}: {cause}")))
            }
        }
    }

    fn parse(root: &str, source: &Source) -> Result<Config, Mistake> {
        let written: RawConfig = toml::from_str(&source.text).map_err(|error| Mistake {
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
        for rule in &written.kernel {
            if let Some(cause) = rule.get_ref().mistake() {
                return Err(mistake(rule, cause));
            }
        }
        let kernel = written.kernel.into_iter().map(Spanned::into_inner).collect();
        let line = |text: &Spanned<String>| source.line_of(text.span().start as u32);
        let placed = |rule: Spanned<Rule>| {
            let line = source.line_of(rule.span().start as u32);
            Rule {
                place: format!("{}:{line}", paths::join(root, CONFIG_FILE)),
                ..rule.into_inner()
            }
        };
        let rule = written.rule.into_iter().map(placed).collect();

        let mut gpu = None;
        let mut warnings = Vec::new();
        if let Some(name) = &written.gpu.target {
            gpu = GpuTarget::named(name.get_ref());
            // It may be newer than this ffinav.
            if gpu.is_none() {
                warnings.push((line(name), unknown_target(name.get_ref())));
            }
        }
        Ok(Config {
            path: None,
            hash: crate::model::name_hash(&source.text),
            roots: written.roots.iter().map(|root| (line(root), root.get_ref().clone())).collect(),
            include: path_patterns(root, &written.include)?,
            exclude: path_patterns(root, &written.exclude)?,
            rules: RuleSet { rule, kernel, module: written.module, ..RuleSet::default() },
            ignore_keys: key_patterns(&written.check.ignore_keys)?,
            ignore_paths: path_patterns(root, &written.check.ignore_paths)?,
            ignore_codes: written.check.ignore_codes,
            gpu,
            warnings,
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

fn unknown_target(name: &str) -> String {
    format!("unknown GPU target {name:?}, so none is assumed; write one such as gfx942 or sm_90a")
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
