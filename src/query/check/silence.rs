//! The findings that a comment or the settings turn off.

use crate::query::response::Location;
use crate::workspace::{Root, Workspace, paths};

/// How much of a line's end is searched for a comment. One line may hold a million findings.
const COMMENT_BYTES: usize = 500;

pub fn is_silenced(workspace: &Workspace, result: &Location) -> bool {
    is_silenced_by_comment(result) || workspace.roots.iter().any(|root| is_ignored(root, result))
}

/// As by `# ffinav: ignore`, at the end of the finding's line or alone on the line above it.
fn is_silenced_by_comment(result: &Location) -> bool {
    let source = &result.source;
    let line = |number: u32| source.line_span(number).map_or("", |span| span.of(&source.text));
    if has_marker(line(result.range.line)) {
        return true;
    }
    let above = line(result.range.line - 1).trim_start();
    above.starts_with(['#', '/']) && has_marker(above)
}

fn has_marker(line: &str) -> bool {
    let start = line.floor_char_boundary(line.len().saturating_sub(COMMENT_BYTES));
    line[start..].contains("ffinav: ignore")
}

/// A root's ignored keys and codes hold in the whole workspace, and its paths only below it.
fn is_ignored(root: &Root, result: &Location) -> bool {
    let config = &root.config;
    if config.ignore_keys.is_match(&result.key) {
        return true;
    }
    if let Some(finding) = &result.finding
        && config.ignore_codes.contains(&finding.code)
    {
        return true;
    }
    let Some(ignored) = &config.ignore_paths else { return false };
    let is_directory = false;
    paths::below(&root.path, &result.path).is_some()
        && ignored.matched_path_or_any_parents(&result.path, is_directory).is_ignore()
}
