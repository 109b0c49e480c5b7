//! The MLIR key under a cursor in C++, in TableGen, or in the text of any file.

use super::by_hand::may_be_on_one;
use super::records::name_at;
use crate::catalog::Catalog;
use crate::document::mlir::{
    Generated, WrittenName, candidates, generated_at, may_be_option, option_at, uses_mlir,
};
use crate::index::Index;
use crate::model::{Certainty, FileId, Key, Role, Site, Table};
use crate::query::open::Open;
use crate::sema::Sema;
use crate::source::{Family, Language, Span, word_around};

fn candidates_at(file: &Open, offset: u32) -> Vec<WrittenName> {
    let Some(language) = file.language else { return Vec::new() };
    // A cursor on the dashes of a flag means the flag.
    let dashes = file.source.text.bytes().skip(offset as usize).take_while(|byte| *byte == b'-');
    let offset = offset + dashes.count() as u32;
    candidates(language, &file.source.text, &[Span { start: offset, end: offset + 1 }])
}

/// Whether a cursor can be on such a key, judged from its own file.
pub fn may_be_on_name(file: &Open, offset: u32) -> bool {
    let text = &file.source.text;
    let span = word_around(text.as_bytes(), offset as usize);
    let word = span.of(text);
    let may_be_generated = file.language == Some(Language::Cpp)
        && word.contains(char::is_uppercase)
        && (word.ends_with("Op") || word.starts_with("GEN_PASS_") || uses_mlir(text));
    let may_be_part = || match file.language {
        Some(Language::Mlir) => may_be_on_one(text, offset) || option_at(text, offset).is_some(),
        Some(Language::Cpp) => may_be_option(text, span),
        _ => false,
    };
    may_be_generated || may_be_part() || !candidates_at(file, offset).is_empty()
}

/// The sites of some names in a C++ file. Where several programs have a name, the nearest is meant.
pub fn sites_of_generated(sema: &Sema, file: FileId, names: &[Generated]) -> Vec<Site> {
    let mut sites = Vec::new();
    for same_word in names.chunk_by(|a, b| a.span == b.span) {
        let nearest =
            sema.cpp.nearest(file, same_word.iter().collect(), |it| it.declared.spot.file);
        sites.extend(nearest.into_iter().map(|name| Site {
            certainty: Certainty::guessed_if(name.is_guess),
            ..Site::new(name.declared.key(), Role::Reference, file, name.span)
        }));
    }
    sites
}

/// The sites of a C++ name that a record generates, or of a record's own name.
pub fn generated_sites(index: &Index, sema: &Sema, file: FileId, offset: u32) -> Vec<Site> {
    match index.language(file) {
        Language::Cpp => {
            let names = generated_at(&index.source(file).text, offset, index.declarations());
            sites_of_generated(sema, file, &names)
        }
        language if language.is_in(Family::Records) => {
            let Some(name) = name_at(index, file, offset) else { return Vec::new() };
            let role = if name.is_definition() { Role::Definition } else { Role::Reference };
            let mut declared: Vec<_> = index.declarations().at(name.meant).collect();
            // One `defm` makes several records.
            declared.retain(|it| name.is_definition() || it.record == name.text);
            declared.iter().map(|it| Site::new(it.key(), role, file, name.spot.span)).collect()
        }
        _ => Vec::new(),
    }
}

/// The site of a name in a command, a string or IR, if something declares it.
pub fn site_of_candidate(sema: &Sema, file: FileId, candidate: WrittenName) -> Option<Site> {
    let key = Key::new(candidate.name, candidate.kind, Table::Mlir, Key::MLIR);
    let site = Site::new(key, Role::Reference, file, candidate.span);
    sema.exports
        .is_defined(&site.key)
        .then_some(site.at_most(Certainty::guessed_if(candidate.is_guess)))
}

pub fn written_sites(sema: &Sema, file: &Open, id: FileId, offset: u32) -> Vec<Site> {
    let found = candidates_at(file, offset).into_iter();
    found.filter_map(|candidate| site_of_candidate(sema, id, candidate)).collect()
}
