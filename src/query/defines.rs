//! Names that the body of a `#define` spells.
//!
//! Their facts are those of the files that call the macro, and the semantic layer knows them there. A reader
//! wants the line that has the name, so results are moved to it, and a cursor on it is on the key.

use crate::dialect::cpp::implied_names;
use crate::index::Index;
use crate::model::{FileId, Key, Site};
use crate::sema::Sema;
use crate::source::{Span, spelling};
use crate::syntax::cpp::definitions;
use crate::syntax::{Token, TokenKind};

/// Moves a site from a macro's call to where the macro's body spells its name, if it does.
pub fn move_into_define(index: &Index, site: &mut Site) {
    if site.expanded_at.is_empty()
        && let Some((file, span)) = place_in_define(index, site)
    {
        site.expanded_at.push((site.file, site.span));
        (site.file, site.span) = (file, span);
    }
}

fn place_in_define(index: &Index, site: &Site) -> Option<(FileId, Span)> {
    let origin = site.origin.as_ref()?;
    let in_define = origin.fact.place.in_define.as_ref()?;
    let (file, offset) = index.define_place(origin.reader, &in_define.define)?;
    let Span { start, end } = in_define.span;
    Some((file, Span { start: offset + start, end: offset + end }))
}

/// The names that a fact may take from a token: all of a string, or the `f` of `"a::f.out(…)"`.
fn names_of(token: &Token) -> Vec<String> {
    if token.kind != TokenKind::Text {
        let word = token.text;
        return [word].into_iter().chain(implied_names(word)).map(str::to_owned).collect();
    }
    let value = token.value();
    let head = spelling::head(&value);
    let operator = Key::last_name(head.split('.').next().unwrap_or(head)).to_owned();
    vec![value, operator]
}

/// The sites in a file's `#define`s, at the tokens that `is_wanted`.
fn sites_among(
    index: &Index,
    sema: &Sema,
    file: FileId,
    is_wanted: impl Fn(&Token) -> bool,
) -> Vec<Site> {
    let source = index.source(file);
    let mut names = Vec::new();
    let mut spans = Vec::new();
    for define in definitions(&source.text) {
        for token in define.body.iter().filter(|token| is_wanted(token)) {
            names.extend(names_of(token));
            spans.push(token.span);
        }
    }
    names.retain(|name| !name.is_empty());
    names.sort_unstable();
    names.dedup();
    let mut sites = sema.resolver.spelled_in_defines(&names);
    sites.iter_mut().for_each(|site| move_into_define(index, site));
    sites.retain(|site| site.file == file && spans.iter().any(|s| s.contains(site.span.start)));
    sites
}

/// The sites under a cursor in a macro's body.
pub fn at(index: &Index, sema: &Sema, file: FileId, offset: u32) -> Vec<Site> {
    let is_name = |token: &Token| token.is_word() || token.kind == TokenKind::Text;
    sites_among(index, sema, file, |token| token.span.contains(offset) && is_name(token))
}

/// The sites at the strings in a file's macros.
pub fn all(index: &Index, sema: &Sema, file: FileId) -> Vec<Site> {
    sites_among(index, sema, file, |token| token.kind == TokenKind::Text)
}
