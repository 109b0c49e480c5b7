//! `[tool.maturin]` in a `pyproject.toml`.

use crate::model::{BuildTarget, SourcePattern};

/// The module that `module-name = "pkg._core"` names. Its sources are those of its crate.
pub fn target(text: &str) -> Option<BuildTarget> {
    let project: toml::Table = toml::from_str(text).ok()?;
    let settings = project.get("tool")?.get("maturin")?;
    let name = settings.get("module-name")?.as_str()?.to_owned();
    let manifest = settings.get("manifest-path").and_then(toml::Value::as_str);
    let directory = manifest.and_then(|path| path.rsplit_once('/')).map_or(".", |(outer, _)| outer);
    let sources = vec![SourcePattern::new(&format!("{directory}/src/**/*.rs"))?];
    Some(BuildTarget::new(name, sources))
}
