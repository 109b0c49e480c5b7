//! Completing a key, or the keyword of an argument.
//!
//! A made-up name is put at the cursor. The key that it would have shows the prefix and the kind
//! that belong there, so every form of use can be completed without code of its own.

use super::context::Query;
use super::gate::may_be_on_key;
use super::hover::summary;
use super::request::bad_request;
use super::response::Range;
use super::signatures::{Help, call_at_cursor, signatures};
use super::sweep::all_definitions;
use crate::catalog::Catalog;
use crate::model::{Failure, Key, Kind, Rules, Site, Table};
use crate::sema::Sema;
use crate::sema::python::Candidate;
use crate::source::{Position, Source, Span, word_around};
use rustc_hash::FxHashSet;
use std::sync::Arc;

const PROBE: &str = "ffinav_probe";
/// Completions that are each described. That takes the code which they bind.
const MOST_DESCRIBED: usize = 1000;

pub struct Completion {
    /// What to write in place of `range`.
    pub text: String,
    pub key: String,
    pub kind: Kind,
    pub range: Range,
    pub signature: Option<String>,
    pub doc: Option<String>,
}

/// A sort of key that belongs at the cursor.
struct KeyForm<'k> {
    /// The key that the made-up name has.
    probed: &'k Candidate,
    /// The start of that key, which is not spelled at the cursor: `shape.` for an attribute of a
    /// module that holds the keys `shape.*`, and nothing for a string.
    prefix: &'k str,
}

impl KeyForm<'_> {
    /// How a definition is spelled at the cursor, if it belongs there.
    fn spelling<'s>(&self, site: &'s Site) -> Option<&'s str> {
        let Candidate { key: probed, group, .. } = self.probed;
        let is_in_group =
            |group: &String| site.definition().is_some_and(|it| it.groups.contains(group));
        if !probed.is_beside(&site.key) || !group.as_ref().is_none_or(is_in_group) {
            return None;
        }
        site.key.name.strip_prefix(self.prefix)
    }
}

/// What follows `torch.ops.` or `torch.ops.aten.add.` for a definition: its namespace, or its overload.
fn part_of_operator<'s>(rules: &Rules, probed: &Candidate, site: &'s Site) -> Option<&'s str> {
    if probed.overload.as_ref().is_some_and(|it| it.contains(PROBE)) {
        let overload = site.overload.as_deref().filter(|_| site.key.same(&probed.key))?;
        return Some(if overload.is_empty() { "default" } else { overload });
    }
    let owner = Key::owner_name(&probed.key.name);
    let holds_namespaces =
        rules.modules.iter().any(|rule| rule.separator.is_some() && rule.matches(owner));
    Some(Key::owner_name(&site.key.name))
        .filter(|it| holds_namespaces && site.key.is_operator() && !it.starts_with(Key::OPEN))
}

/// The keywords that a native function still takes, if the cursor is at the start of one of its arguments.
fn keywords(query: &mut Query) -> Option<Vec<Completion>> {
    let request = query.request;
    let call = call_at_cursor(query).filter(|it| it.keyword.is_none())?;
    let source = query.file.as_ref()?.source.clone();
    let offset =
        source.offset(Position { line: request.line?, column: request.column? }, request.unit)?;
    let typed = word_around(source.text.as_bytes(), offset as usize);
    if !source.text[..typed.start as usize].trim_end().ends_with(['(', ',']) {
        return None;
    }
    let range = Range::new(&source, typed, request.unit);
    let mut all: Vec<Completion> = Vec::new();
    for Help { signature, doc, .. } in signatures(query).into_iter().filter(|it| !it.by_name) {
        let filled = (call.arguments - call.earlier_keywords.len()).min(signature.positions());
        for parameter in signature.parameters()[filled..].iter().filter(|it| it.takes_keyword()) {
            let name = parameter.name.of(&signature.text);
            if !call
                .earlier_keywords
                .iter()
                .chain(all.iter().map(|it| &it.key))
                .any(|it| it == name)
            {
                let signature = Some(signature.line());
                let doc = doc.clone();
                all.push(Completion {
                    text: format!("{name}="),
                    key: name.to_owned(),
                    kind: Kind::Alias,
                    range,
                    signature,
                    doc,
                });
            }
        }
    }
    Some(all)
}

/// The same member in each base of the class that a made-up one is asked of.
fn in_bases(sema: &Sema, probed: &Candidate) -> Vec<Candidate> {
    if probed.key.table() != Table::Extension {
        return Vec::new();
    }
    let class = Key {
        name: Key::owner_name(&probed.key.name).to_owned(),
        kind: Kind::Type,
        ..probed.key.clone()
    };
    let member = |base: Key| {
        let name = format!("{}.{}", base.name, Key::last_name(&probed.key.name));
        Candidate { key: Key { name, ..base }, ..probed.clone() }
    };
    sema.exports.lineage(&class).classes.into_iter().skip(1).map(member).collect()
}

pub fn complete(query: &mut Query) -> Result<Vec<Completion>, Failure> {
    let mut all = keywords(query).unwrap_or_default();
    all.extend(keys(query)?);
    Ok(all)
}

fn keys(query: &mut Query) -> Result<Vec<Completion>, Failure> {
    let request = query.request;
    let (Some(mut file), Some(line), Some(column)) =
        (query.file.clone(), request.line, request.column)
    else {
        return Err(bad_request("completion needs a cursor"));
    };
    let typed = file.source.clone();
    let Some(offset) = typed.offset(Position { line, column }, request.unit) else {
        return Ok(Vec::new());
    };

    // The index is to see the text with the probe, in place of the file's own overlay.
    let (before, after) = typed.text.split_at(offset as usize);
    file.source = Arc::new(Source::new([before, PROBE, after].concat()));
    query.overlays.pop();
    query.overlays.push(file.unsaved());
    if !may_be_on_key(query, &file, offset) {
        return Ok(Vec::new());
    }
    let probed = query
        .indexed(&file)
        .and_then(|(index, id)| Sema::new(index).resolver.spelled_at(id, offset));
    let Some((mut probed_keys, span)) = probed.filter(|(_, span)| span.contains(offset)) else {
        return Ok(Vec::new());
    };

    let index = query.index();
    let sema = Sema::new(index);
    probed_keys.extend(Vec::from_iter(probed_keys.iter().flat_map(|it| in_bases(&sema, it))));

    let text = &file.source.text;
    let mut patterns = Vec::new();
    for probed in &probed_keys {
        patterns.extend(
            probed.key.name.strip_suffix(span.of(text)).map(|prefix| KeyForm { probed, prefix }),
        );
    }
    let is_attribute = span == word_around(text.as_bytes(), offset as usize)
        && !text[..span.start as usize].ends_with(['"', '\'']);
    let replaced = Span { start: span.start, end: span.end - PROBE.len() as u32 };
    let range = Range::new(&typed, replaced, request.unit);

    let mut sites = all_definitions(index);
    // A class's own member comes before the one that it overrides.
    let nearness = |site: &Site| patterns.iter().position(|it| it.spelling(site).is_some());
    sites.sort_by(|a, b| a.key.cmp(&b.key));
    sites.sort_by_cached_key(nearness);
    let mut completions = Vec::new();
    let mut seen = FxHashSet::default();
    for site in &sites {
        let of_operator =
            || probed_keys.iter().find_map(|probed| part_of_operator(index.rules(), probed, site));
        let Some(spelling) =
            patterns.iter().find_map(|pattern| pattern.spelling(site)).or_else(of_operator)
        else {
            continue;
        };
        // An attribute is one word, so it cannot reach a key with a longer prefix.
        let is_out_of_reach = is_attribute && spelling.contains(['.', ':']);
        if is_out_of_reach || spelling.contains(PROBE) || !seen.insert((spelling, site.key.kind)) {
            continue;
        }
        // A namespace or an overload is only a part of its site's key.
        let is_described = completions.len() < MOST_DESCRIBED && site.key.name.ends_with(spelling);
        let (signature, doc) = if is_described {
            summary(index, &sema, std::slice::from_ref(site))
        } else {
            (None, None)
        };
        let text = spelling.to_owned();
        let key = site.key.name.clone();
        completions.push(Completion { text, key, kind: site.key.kind, range, signature, doc });
    }
    Ok(completions)
}
