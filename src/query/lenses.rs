//! Code lenses: how often Python uses each of a file's registrations, and how often each of its
//! kernels is launched.

use super::context::Query;
use super::list::defined_in;
use super::locations::{locations, site_location};
use super::response::Location;
use crate::catalog::Catalog;
use crate::index::Index;
use crate::model::{Kind, Role, Site};
use crate::sema::Sema;
use crate::source::{Family, Language, counted};
use std::time::Instant;

pub struct Lens {
    pub definition: Location,
    pub title: String,
    /// All that the title counts.
    pub places: Vec<Location>,
}

pub enum Progress {
    Done,
    Unfinished,
}

/// Adds the file's next lenses to those that are `done`, until the time is up.
pub fn count(query: &mut Query, done: &mut Vec<Lens>, until: Instant) -> Progress {
    let request = query.request;
    let Some(file) = query.file.clone() else { return Progress::Done };
    // Cython's functions are Python's own, and an MLIR file registers nothing.
    if file.language.is_none_or(|it| it == Language::Mlir || it.is_cython()) {
        return Progress::Done;
    }
    let Some((index, id)) = query.indexed(&file) else { return Progress::Done };
    let sema = Sema::new(index);
    let mut definitions = defined_in(index, &sema, &file, id);
    definitions.retain(has_lens);

    let done_before = done.len();
    for definition in definitions.into_iter().skip(done_before) {
        if done.len() > done_before && Instant::now() > until {
            return Progress::Unfinished;
        }
        let mut uses = sema.resolver.references(&definition.key, Some(&definition));
        uses.retain(|site| site.role == Role::Reference);
        uses.sort_by_key(|site| (site.file, site.span, site.is_guess()));
        uses.dedup_by_key(|site| (site.file, site.span));
        let title = if definition.key.kind == Kind::Kernel {
            count_launches(index, &uses)
        } else {
            uses.retain(|site| index.language(site.file).is_in(Family::Python));
            count_python_uses(&uses)
        };
        let places = locations(index, request, uses);
        done.push(Lens { definition: site_location(index, request, definition), title, places });
    }
    Progress::Done
}

fn has_lens(site: &Site) -> bool {
    let is_counted = site.key.kind == Kind::Kernel || site.key.table().holds_facts();
    is_counted && site.role == Role::Definition && site.key.kind != Kind::Module
}

/// As in `2 launches, 1 other mention`.
fn count_launches(index: &Index, mentions: &[Site]) -> String {
    let is_launch = |site: &&Site| index.facts(site.file).is_launch_at(site.span);
    let launches = mentions.iter().filter(is_launch).count();
    let title = counted(launches, "launch");
    match mentions.len() - launches {
        0 => title,
        others => format!("{title}, {}", counted(others, "other mention")),
    }
}

/// As in `3 Python uses, 1 more by name`.
fn count_python_uses(uses: &[Site]) -> String {
    let guesses = uses.iter().filter(|site| site.is_guess()).count();
    let title = counted(uses.len() - guesses, "Python use");
    if guesses == 0 { title } else { format!("{title}, {guesses} more by name") }
}
