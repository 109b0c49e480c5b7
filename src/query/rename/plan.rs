//! All edits of a rename, and all that it leaves to a person.

use super::edits::{Edit, Editor, Verdict};
use super::obstacles::{self, place_of};
use super::remainder::{Prover, Renamed};
use super::respelling::{Respelling, WordUse, is_operation, respellings};
use super::texts::{self, Mentioning};
use super::variables::{Clash, Variable, clash, variables};
use super::{operations, reasons};
use crate::catalog::Catalog;
use crate::index::Index;
use crate::model::python::Use;
use crate::model::{FileId, Key, Role, Site, Table};
use crate::query::locations::{arrange, location_in, place, site_location};
use crate::query::references::references;
use crate::query::request::Request;
use crate::query::response::{Location, Response};
use crate::query::sweep::for_each_file;
use crate::query::topic::Topic;
use crate::sema::Sema;
use crate::source::{Language, Span};
use crate::syntax::occurrences::{Access, ScopeKind, occurrences};
use rustc_hash::{FxHashMap, FxHashSet};

/// A site, and what becomes of it.
pub struct Decision {
    pub site: Site,
    pub verdict: Verdict,
}

/// Why nothing is renamed.
type Refusal = String;

/// Plans the change of one word.
struct Planner<'p, 'a> {
    index: &'p Index,
    sema: &'p Sema<'a>,
    request: &'p Request,
    word: &'p Respelling,
    editor: Editor<'p, 'a>,
    sites: Vec<Site>,
    texts: Vec<Mentioning>,
}

impl Planner<'_, '_> {
    fn decide(&self) -> Vec<Decision> {
        let decide =
            |site: &Site| Decision { site: site.clone(), verdict: self.editor.verdict(site) };
        let mut decisions: Vec<Decision> = self.sites.iter().map(decide).collect();
        if self.word.used_as == WordUse::Class {
            decisions.extend(
                self.texts.iter().flat_map(|text| operations::in_extension(&self.editor, text)),
            );
        }
        decisions
    }

    fn site_at(&self, file: FileId, span: Span) -> Site {
        Site::new(self.editor.keys[0].clone(), Role::Reference, file, span)
    }

    fn taken(&self, file: FileId, span: Span) -> Refusal {
        let place = place_of(self.index, &self.editor.keys[0], file, span);
        format!("`{}` is in use at {place}, and would then mean something else", self.editor.new)
    }

    /// The files that have to keep the old name for their variable, if the `decisions` stand.
    fn files_to_pin(&self, decisions: &[Decision]) -> Result<Vec<FileId>, Refusal> {
        let Editor { old, new, .. } = self.editor;
        let edited = edited_places(decisions);
        let mut files = Vec::new();
        for text in self.texts.iter().filter(|it| !self.editor.pinned.contains(&it.file)) {
            let Some(spans) = edited.get(&text.file) else { continue };
            let spans = FxHashSet::from_iter(spans);
            let renamed: Vec<Variable> =
                variables(&text.old).filter(|it| spans.contains(&it.span)).collect();
            let Some(first) = renamed.first() else { continue };
            let bindings: Vec<&Variable> = renamed.iter().filter(|it| it.binds()).collect();
            let is_imported =
                !bindings.is_empty() && bindings.iter().all(|it| it.access == Access::Imported);
            let is_stub = Language::is_stub(&self.index.tree().file(text.file).name);
            // A package may have a submodule of the new name, which the file need not spell.
            let hides_global = first.scope.kind == ScopeKind::Module
                && self.sema.python().has_global(text.file, new);
            let found = clash(text, &renamed).or(hides_global.then_some(Clash::Taken(first.span)));
            let at = |span| place_of(self.index, &self.editor.keys[0], text.file, span);
            match found {
                Some(_) if is_imported => files.push(text.file),
                // Nothing runs in a stub, so its parameters capture nothing.
                Some(Clash::Taken(_)) if is_stub && !hides_global => {}
                Some(Clash::Taken(span)) => return Err(self.taken(text.file, span)),
                Some(Clash::Rebound(span)) => {
                    return Err(format!(
                        "`{old}` is bound at {} too, and no import there can keep that name",
                        at(span)
                    ));
                }
                None if bindings.is_empty() && new.starts_with('_') && !old.starts_with('_') => {
                    return Err(format!(
                        "the use at {} relies on `import *`, which passes over `{new}`",
                        at(first.span)
                    ));
                }
                None => {}
            }
        }
        Ok(files)
    }

    /// Makes the imports of the pinned files keep the old name, and leaves their variables alone.
    fn pin(&self, decisions: &mut [Decision]) {
        let Editor { old, new, .. } = self.editor;
        for Decision { site, verdict } in decisions {
            let Verdict::Change(_) = verdict else { continue };
            let text = self
                .texts
                .iter()
                .filter(|_| self.editor.pinned.contains(&site.file))
                .find(|it| it.file == site.file);
            let Some(text) = text else { continue };
            let is_bare = |it: &Use| it.span == site.span && it.is_bare;
            match variables(&text.old).find(|it| it.span == site.span) {
                Some(Variable { access: Access::Imported, span, .. }) => {
                    let edit = Edit { file: site.file, span, text: format!("{new} as {old}") };
                    *verdict = Verdict::Change(vec![edit]);
                }
                Some(_) => *verdict = Verdict::Skip(reasons::ALIAS),
                // A quoted annotation.
                None if self.index.facts(site.file).python.uses.iter().any(is_bare) => {
                    *verdict = Verdict::Skip(reasons::ALIAS);
                }
                None => {}
            }
        }
    }

    /// Pinning a file makes aliases of the names that others import from it, so they are decided anew.
    fn decide_with_pins(&mut self) -> Result<Vec<Decision>, Refusal> {
        let mut decisions = self.decide();
        self.editor.pinned = self.files_to_pin(&decisions)?;
        if !self.editor.pinned.is_empty() {
            decisions = self.decide();
            self.pin(&mut decisions);
        }

        let Editor { keys, pinned, old, .. } = &self.editor;
        for text in self.texts.iter().filter(|it| !it.new.is_empty()) {
            if let Some(span) = obstacles::unseen_capture(text, &self.editor) {
                return Err(self.taken(text.file, span));
            }
        }
        for (file, span) in self.sema.resolver.listed_in_all(old, keys, pinned) {
            let site = self.site_at(file, span);
            if self.word.is_at(self.index, &site) {
                decisions.push(Decision { verdict: self.editor.in_place(&site), site });
            }
        }
        if self.word.used_as == WordUse::Class {
            operations::check_classes(self.index, self.word, &decisions)?;
        }
        Ok(decisions)
    }

    fn renamed(&self) -> Renamed {
        let Editor { keys, old, .. } = self.editor;
        let resolver = &self.sema.resolver;
        let is_generated = self
            .sites
            .iter()
            .any(|site| site.role == Role::Definition && self.sema.exports.is_listed(site));
        Renamed {
            keys: keys.to_vec(),
            old: old.to_owned(),
            relatives: keys.iter().flat_map(|key| resolver.relatives(key, old)).collect(),
            is_attribute: is_operation(&keys[0]) || !resolver.attribute_names(&keys[0]).is_empty(),
            is_identifier: is_generated
                || self.word.used_as == WordUse::Class
                || matches!(keys[0].table(), Table::Library | Table::Device),
        }
    }

    /// The occurrences in source files that no decision covers, and that may mean the key.
    fn remainder(&self, decisions: &[Decision]) -> Vec<Decision> {
        let mut decided = edited_places(decisions);
        for Decision { site, verdict } in decisions {
            if !matches!(verdict, Verdict::Change(_)) || site.role != Role::Reference {
                decided.entry(site.file).or_default().push(site.span);
            }
        }
        decided.values_mut().for_each(|spans| spans.sort_unstable());
        let index = self.index;
        let texts = &self.texts;
        let word = self.word;
        let renamed = &self.renamed();
        let files: Vec<FileId> =
            texts.iter().filter(|it| !it.old.is_empty()).map(|it| it.file).collect();
        let doubts = for_each_file(index, &files, None, |sema, file| {
            let text = &texts[texts.partition_point(|it| it.file < file)];
            let prover = Prover { index, sema, renamed, text };
            let decided = decided.get(&file).map_or(&[][..], Vec::as_slice);
            let doubtful = operations::doubtful(index, sema, &renamed.keys[0], word, text);
            // How far the spans reach, up to each.
            let mut ends: Vec<u32> = decided.iter().map(|it| it.end).collect();
            for number in 1..ends.len() {
                ends[number] = ends[number].max(ends[number - 1]);
            }
            let is_decided = |word: Span| {
                let before = &ends[..decided.partition_point(|it| it.start <= word.start)];
                before.last().is_some_and(|end| *end >= word.end)
            };
            let left = doubtful.iter().filter(|it| !is_decided(it.span));
            left.filter_map(|it| Some((file, it.span, prover.doubt(*it)?))).collect()
        });
        let skipped = |(file, span, reason)| Decision {
            site: self.site_at(file, span),
            verdict: Verdict::Skip(reason),
        };
        doubts.into_iter().map(skipped).collect()
    }

    /// Lists the occurrences in the files that are not read as code.
    fn add_unread(&self, response: &mut Response) {
        let key = &self.editor.keys[0];
        let word = match self.word.used_as {
            WordUse::Stem => return,
            WordUse::Mnemonic => &key.name,
            _ => self.editor.old,
        };
        let others = texts::in_others(self.index, word);
        for file in &others.files {
            for found in occurrences(None, &file.source.text, word) {
                if self.word.used_as == WordUse::Builder
                    && !operations::may_be_builder(key, &file.source.text, found)
                {
                    continue;
                }
                // `pix.blur` is listed once, though Python's `blur` is in it too.
                let span =
                    Span { start: found.span.end - self.editor.old.len() as u32, ..found.span };
                let location = location_in(self.request, file, span, key.clone(), Role::Reference);
                response.skipped.push(Location { reason: Some(reasons::UNREAD), ..location });
            }
        }
        response.warnings = others.warnings;
    }
}

fn respond(index: &Index, request: &Request, decisions: Vec<Decision>) -> Response {
    let mut response = Response::default();
    for Decision { site, verdict } in decisions {
        match verdict {
            Verdict::Leave => {}
            Verdict::Skip(reason) => {
                response
                    .skipped
                    .push(Location { reason: Some(reason), ..site_location(index, request, site) });
            }
            Verdict::Change(edits) => {
                for edit in edits {
                    let at = Site { file: edit.file, span: edit.span, ..site.clone() };
                    response.results.push(Location {
                        new_text: Some(edit.text),
                        ..site_location(index, request, at)
                    });
                }
            }
        }
    }
    response
}

/// The places that the edits replace, by file.
fn edited_places(decisions: &[Decision]) -> FxHashMap<FileId, Vec<Span>> {
    let mut places = FxHashMap::<FileId, Vec<Span>>::default();
    for decision in decisions {
        if let Verdict::Change(edits) = &decision.verdict {
            edits.iter().for_each(|edit| places.entry(edit.file).or_default().push(edit.span));
        }
    }
    places
}

/// Sorts both lists, with no place twice.
fn tidied(mut response: Response) -> Response {
    for list in [&mut response.results, &mut response.skipped] {
        list.sort_by(|a, b| (&a.path, a.span).cmp(&(&b.path, b.span)));
        list.dedup_by(|a, b| (&a.path, a.span) == (&b.path, b.span));
    }
    // The string of a constant is edited for the sites that name it, and is a guess by itself.
    let Response { results, skipped, .. } = &mut response;
    skipped.retain(|it| {
        let next = results
            .partition_point(|edit| (&edit.path, edit.span.start) < (&it.path, it.span.start));
        !results.get(next).is_some_and(|edit| edit.path == it.path && it.span.covers(edit.span))
    });
    response
}

fn plan(
    index: &Index,
    sema: &Sema,
    request: &Request,
    topics: &[Topic],
) -> Result<Response, Refusal> {
    let keys: Vec<Key> = topics.iter().map(|topic| topic.key.clone()).collect();
    let words = respellings(index, &keys[0], request.new_name.as_deref().unwrap_or(""))?;
    if let Some(reason) = obstacles::of_keys(index, sema, topics, &words[0].new) {
        return Err(reason);
    }
    let mut all_sites: Vec<Site> =
        topics.iter().flat_map(|topic| references(index, sema, topic)).collect();
    for key in &keys {
        all_sites.extend(sema.resolver.generated_entries(key));
        if is_operation(key) {
            all_sites.push(operations::naming_string(index, key)?);
        }
    }
    arrange(index, &mut all_sites);

    let mut planners = Vec::new();
    let mut decisions = Vec::new();
    for word in &words {
        let Respelling { old, new, .. } = word;
        let editor = Editor { index, sema, keys: &keys, pinned: Vec::new(), old, new };
        let sites: Vec<Site> =
            all_sites.iter().filter(|site| word.is_at(index, site)).cloned().collect();
        for site in sites.iter().filter(|site| site.role == Role::Definition) {
            if let Verdict::Skip(reason) = editor.verdict(site) {
                return Err(format!(
                    "{} cannot be renamed at {}: {reason}",
                    site.key.name,
                    place(index, site)
                ));
            }
        }
        let texts = texts::in_sources(index, old, new);
        let mut planner = Planner { index, sema, request, word, editor, sites, texts };
        decisions.extend(planner.decide_with_pins()?);
        planners.push(planner);
    }
    for planner in &planners {
        decisions.extend(planner.remainder(&decisions));
    }
    let mut response = respond(index, request, decisions);
    for planner in &planners {
        planner.add_unread(&mut response);
    }
    Ok(tidied(response))
}

pub fn rename(index: &Index, sema: &Sema, request: &Request, topics: &[Topic]) -> Response {
    if topics.is_empty() {
        return Response::default();
    }
    plan(index, sema, request, topics)
        .unwrap_or_else(|reason| Response { refusal: Some(reason), ..Response::default() })
}
