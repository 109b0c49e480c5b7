//! A unified diff, laid on the workspace that is its new side.

use crate::catalog::Catalog;
use crate::index::Index;
use crate::model::{Failure, FailureCode, FileId};
use crate::query::request::bad_request;
use crate::source::{decode, limits};
use crate::workspace::paths;
use diffy::patch_set::{FileOperation, ParseOptions, PatchSet};
use diffy::{Line, Patch};
use std::io::Read;
use std::path::Path;

pub struct ChangedFile {
    pub path: String,
    /// As the diff has it.
    pub written: String,
    pub is_removed: bool,
    /// Nothing, for a file that the workspace does not read.
    pub change: Option<Change>,
}

pub struct Change {
    pub file: FileId,
    /// The numbers of the lines that are new.
    pub added: Vec<u32>,
    /// Each line that is gone, with the number of the line that now follows it.
    pub removed: Vec<(u32, String)>,
}

pub fn read(input: impl Read) -> Result<String, Failure> {
    let mut bytes = Vec::new();
    let outcome = input.take(limits::DIFF_BYTES as u64 + 1).read_to_end(&mut bytes);
    outcome.map_err(|error| {
        Failure::new(FailureCode::UnreadableFile, format!("the diff cannot be read: {error}"))
    })?;
    if bytes.len() > limits::DIFF_BYTES {
        return Err(Failure::new(
            FailureCode::LimitExceeded,
            format!("the diff {}", limits::too_large(limits::DIFF_BYTES)),
        ));
    }
    let mut plain = String::new();
    for line in decode(bytes).lines() {
        // `git diff --color`
        plain += &if line.contains("\x1b[") {
            anstream::adapter::strip_str(line).to_string()
        } else {
            line.to_owned()
        };
        plain.push('\n');
    }
    Ok(plain)
}

/// The path that a diff means. Git's start with `b/`, and at the top of a repository that may lie above the root.
fn path_of(index: &Index, written: &str) -> Option<String> {
    let written = written.trim_end();
    let stripped = written.split_once('/').map(|(_, rest)| rest);
    let roots = index.project.workspace.roots.iter().flat_map(|root| paths::ancestors(&root.path));
    let mut all = roots.flat_map(|base| {
        stripped.into_iter().chain([written]).map(move |it| paths::join_tidy(base, it))
    });
    all.find(|path| index.find(path).is_some() || Path::new(path).symlink_metadata().is_ok())
}

fn misfit(cause: String) -> Failure {
    bad_request(format!("the diff does not fit the workspace, which must be its new side: {cause}"))
}

/// What two readings of one line have alike, though a diff of several files has one encoding for all.
fn comparable(line: &str) -> String {
    line.trim_end().replace(|it: char| !it.is_ascii(), "")
}

fn change_of(index: &Index, file: FileId, patch: &Patch<str>) -> Result<Change, Failure> {
    let source = index.source(file);
    let mut change = Change { file, added: Vec::new(), removed: Vec::new() };
    for hunk in patch.hunks() {
        // An empty range names the line before it.
        let mut number =
            (hunk.new_range().start() + usize::from(hunk.new_range().is_empty())) as u32;
        for line in hunk.lines() {
            let text = match line {
                Line::Delete(text) => {
                    change.removed.push((number, (*text).to_owned()));
                    continue;
                }
                Line::Insert(text) => {
                    change.added.push(number);
                    text
                }
                Line::Context(text) => text,
            };
            if source.line_span(number).map(|span| comparable(span.of(&source.text)))
                != Some(comparable(text))
            {
                return Err(misfit(format!(
                    "line {number} of {} is another",
                    index.tree().path(file)
                )));
            }
            number += 1;
        }
    }
    Ok(change)
}

pub fn changed_files(index: &Index, text: &str) -> Result<Vec<ChangedFile>, Failure> {
    let mut all = Vec::new();
    if text.trim().is_empty() {
        return Ok(all);
    }
    let is_from_git = text.lines().any(|line| line.starts_with("diff --git "));
    for patch in PatchSet::parse(
        text,
        if is_from_git { ParseOptions::gitdiff() } else { ParseOptions::unidiff() },
    ) {
        let patch =
            patch.map_err(|error| bad_request(format!("the input is no unified diff: {error}")))?;
        let (old, new) = match patch.operation() {
            FileOperation::Delete(path) => (Some(path), None),
            FileOperation::Rename { from, to } => (Some(from), Some(to)),
            FileOperation::Create(path)
            | FileOperation::Modify { modified: path, .. }
            | FileOperation::Copy { to: path, .. } => (None, Some(path)),
        };
        if let Some(written) = old {
            let path = paths::join_tidy(
                &index.project.workspace.roots[0].path,
                written.strip_prefix("a/").unwrap_or(written),
            );
            all.push(ChangedFile {
                path,
                written: written.to_string(),
                is_removed: true,
                change: None,
            });
        }
        if let Some(written) = new {
            let path = path_of(index, written)
                .ok_or_else(|| misfit(format!("there is no file {written}")))?;
            let change = index
                .find(&path)
                .zip(patch.patch().as_text())
                .map(|(file, patch)| change_of(index, file, patch));
            all.push(ChangedFile {
                path,
                written: written.to_string(),
                is_removed: false,
                change: change.transpose()?,
            });
        }
    }
    Ok(all)
}
