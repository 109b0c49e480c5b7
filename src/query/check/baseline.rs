//! `--baseline`: leaving out the findings that an earlier run had.
//!
//! A finding is matched by its file, code and key, and then by its line's text or by its message.
//! Line numbers play no part. Each old finding excuses one new one.

use crate::document::Severity;
use crate::model::{Failure, FailureCode};
use crate::query::response::Location;
use crate::source::limits;
use crate::workspace::{Workspace, paths, read_source};
use rustc_hash::FxHashMap;
use serde::Deserialize;

#[derive(Deserialize)]
struct Saved {
    results: Vec<OldFinding>,
}

#[derive(Deserialize)]
struct OldFinding {
    path: String,
    key: String,
    code: String,
    severity: String,
    message: String,
    text: String,
}

pub struct Baseline {
    /// By their code and key.
    findings: FxHashMap<(String, String), Vec<OldFinding>>,
}

type Likeness = fn(&OldFinding, &Location) -> bool;

fn has_same_line(old: &OldFinding, new: &Location) -> bool {
    old.text.split_whitespace().eq(new.text.split_whitespace())
}

fn has_same_message(old: &OldFinding, new: &Location) -> bool {
    new.finding.as_ref().is_some_and(|it| it.message == old.message)
}

fn identity(result: &Location) -> (String, String) {
    let code = result.finding.as_ref().map(|it| it.code.clone());
    (code.unwrap_or_default(), result.key.clone())
}

impl Baseline {
    pub fn read(written: &str) -> Result<Baseline, Failure> {
        let path = paths::resolve(written)?;
        let text =
            read_source(&path, limits::REQUEST_BYTES).map_err(|error| error.failure(&path))?;
        let saved: Saved = serde_json::from_str(&text).map_err(|error| {
            Failure::new(
                FailureCode::BadRequest,
                format!("{path} is not the output of `check --json`: {error}"),
            )
        })?;
        let mut findings = FxHashMap::<_, Vec<OldFinding>>::default();
        for mut old in saved.results {
            old.path = old.path.replace('\\', "/");
            findings.entry((old.code.clone(), old.key.clone())).or_default().push(old);
        }
        Ok(Baseline { findings })
    }

    /// Where a root was when the baseline was saved: the directory under which most of its findings
    /// are found again.
    fn old_root(&self, root: &str, results: &[Location]) -> Option<String> {
        let mut votes = FxHashMap::<&str, usize>::default();
        for result in results {
            let Some(relative) = paths::below(root, &result.path) else { continue };
            for old in self.findings.get(&identity(result)).into_iter().flatten() {
                if let Some(start) =
                    old.path.strip_suffix(relative).and_then(|it| it.strip_suffix('/'))
                {
                    *votes.entry(start).or_default() += 1;
                }
            }
        }
        // `x.py` fits the old `/old/a/x.py` too. A root has all findings below it, and `/old/a` may not.
        let holds = |start: &str| {
            self.findings
                .values()
                .flatten()
                .filter(|it| paths::below(start, &it.path).is_some())
                .count()
        };
        let best = votes
            .into_iter()
            .max_by_key(|(start, count)| (holds(start), *count, *start == root, *start));
        best.map(|(start, _)| start.to_owned())
    }

    /// Takes the first old finding that is like a new one, and tells whether there was one.
    fn excuse(&mut self, result: &Location, old_path: &str, is_alike: Likeness) -> bool {
        let Some(olds) = self.findings.get_mut(&identity(result)) else { return false };
        // A warning that has become an error is news.
        // The further side of a mismatch is a warning only beside its first.
        let is_error = result
            .finding
            .as_ref()
            .is_some_and(|it| it.severity == Severity::Error && it.code != "signature-mismatch");
        let fits = |old: &OldFinding| {
            old.path == old_path && (old.severity == "error" || !is_error) && is_alike(old, result)
        };
        olds.iter().position(fits).map(|number| olds.swap_remove(number)).is_some()
    }

    pub fn leave_out(mut self, workspace: &Workspace, results: &mut Vec<Location>) {
        let moves: Vec<(&str, Option<String>)> = workspace
            .roots
            .iter()
            .map(|root| (root.path.as_str(), self.old_root(&root.path, results)))
            .collect();
        let old_path = |path: &str| {
            let moved = moves.iter().find_map(|(root, old)| {
                Some(paths::join(old.as_ref()?, paths::below(root, path)?))
            });
            moved.unwrap_or_else(|| path.to_owned())
        };
        for is_alike in [has_same_line as Likeness, has_same_message] {
            results.retain(|result| !self.excuse(result, &old_path(&result.path), is_alike));
        }
    }
}
