//! Code lenses: how often Python uses each of a file's registrations, and how often each of its
//! kernels is launched.

use super::context::Query;
use super::list::defined_in;
use super::locations::site_location;
use super::response::{Location, Range};
use super::tallies::{Tallies, Tally};
use crate::catalog::Catalog;
use crate::model::{FileId, Kind, Role, Site};
use crate::sema::Sema;
use crate::source::{Language, Span};
use std::sync::Arc;

/// The lenses of one file list no more places than this together.
const MOST_PLACES: usize = 10_000;

pub struct Lens {
    pub definition: Location,
    pub tally: Arc<Tally>,
    /// The path and the range of all that it counts, unless its file's lenses count too many.
    pub places: Vec<(String, Range)>,
}

/// The lenses of the request's file. Only those are counted that are not `known`.
pub fn count(query: &mut Query, known: &mut Tallies) -> Vec<Lens> {
    let request = query.request;
    let Some(file) = query.file.clone() else { return Vec::new() };
    // Cython's functions are Python's own, and an MLIR file registers nothing.
    if file.language.is_none_or(|it| it == Language::Mlir || it.is_cython()) {
        return Vec::new();
    }
    let Some((index, id)) = query.indexed(&file) else { return Vec::new() };
    let mut definitions = defined_in(index, &Sema::new(index), &file, id);
    definitions.retain(has_lens);
    let tallies = known.of(index, &definitions);
    let is_listed = tallies.iter().map(|it| it.places.len()).sum::<usize>() <= MOST_PLACES;
    let place = |&(file, span): &(FileId, Span)| {
        (index.tree().path(file), Range::new(&index.source(file), span, request.unit))
    };
    let lens = |(site, tally): (Site, Arc<Tally>)| Lens {
        places: if is_listed { tally.places.iter().map(place).collect() } else { Vec::new() },
        tally,
        definition: site_location(index, request, site),
    };
    definitions.into_iter().zip(tallies).map(lens).collect()
}

fn has_lens(site: &Site) -> bool {
    let is_counted = site.key.kind == Kind::Kernel || site.key.table().holds_facts();
    is_counted && site.role == Role::Definition && site.key.kind != Kind::Module
}
