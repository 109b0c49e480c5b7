//! `affected`: the keys and the tests that can reach a change.
//!
//! People skip tests on its word, so it does not follow calls, of which some are always lost. It follows words: a
//! top-level declaration is affected if it has the name of one that is, and may see that.
//!
//! `diff` reads the changes, and `files` has the declarations and the words of every file. `spread` walks from each
//! change to all that depends on it, by the rules in `native` and `python`.

mod diff;
mod files;
mod keys;
mod native;
mod python;
mod spread;

use super::context::Query;
use super::locations::{arrange, in_order};
use super::response::{Response, UnknownEffect};
use crate::model::Failure;
use crate::sema::Sema;
use crate::source::{Family, Language};
use rustc_hash::FxHashSet;

/// Whether a file is only read by people.
fn is_prose(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let is_in_docs = path.split('/').any(|part| matches!(part, "doc" | "docs"));
    let ends_as = |endings: &[&str]| endings.iter().any(|it| name.ends_with(it));
    ends_as(&[".md", ".rst"])
        || name.starts_with("LICENSE")
        || name == "CODEOWNERS"
        || (is_in_docs && ends_as(&[".png", ".svg", ".jpg"]))
}

fn is_followed(language: Language) -> bool {
    matches!(language, Language::Cpp | Language::Rust | Language::Yaml)
        || language.is_in(Family::Python)
}

pub fn affected(query: &mut Query) -> Result<Response, Failure> {
    let request = query.request;
    let text = diff::read(request.input.open()?)?;
    let index = query.index();
    let mut response = Response::default();
    let mut changes = Vec::new();
    for changed in diff::changed_files(index, &text)? {
        let reason = match changed.change {
            Some(change) if is_followed(index.language(change.file)) => {
                changes.push(change);
                continue;
            }
            Some(change) if index.language(change.file) == Language::Swig => {
                changes.push(change);
                "it is an interface, whose directives may bear on any name"
            }
            _ if is_prose(&changed.written) => continue,
            _ if changed.is_removed => "it is removed, and what used it is not known",
            _ if Language::of(&changed.path).is_some_and(|it| it.is_in(Family::Build)) => {
                "it is a build file"
            }
            _ => "it is no source that is followed",
        };
        response.gaps.push(UnknownEffect { path: changed.path, reason });
    }
    if !changes.is_empty() {
        let sema = Sema::new(index);
        let mut reached = spread::spread(&files::Files::new(index, &sema), &changes);
        arrange(index, &mut reached.keys);
        // An operator is registered once for each backend.
        let mut listed = FxHashSet::default();
        reached.keys.retain(|it| !it.key.is_operator() || listed.insert(it.key.name.clone()));
        arrange(index, &mut reached.tests);
        response.results = in_order(index, request, [reached.keys, reached.tests].concat());
        response.gaps.extend(reached.gaps);
    }
    Ok(response)
}
