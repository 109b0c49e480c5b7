//! From `op.getSourceImage()` to the `$source_image` of its record, and back.

use crate::catalog::Catalog;
use crate::document::mlir::{AccessorCall, accessor_calls};
use crate::index::Index;
use crate::model::{Certainty, FileId, Key, Kind, Role, Site};
use crate::records::Declared;
use crate::sema::Sema;
use crate::source::{Family, Language, Span, contains_word, word_around};

/// An operand, an attribute, a result, a region or a parameter of a record.
struct Member<'d> {
    owner: &'d Declared,
    name: String,
    /// Where its `$name` stands, which may be in a base class.
    definition: Site,
}

/// The accessors that `mlir-tblgen` makes for a member. Only an underscore before a small letter is dropped.
fn accessors(name: &str) -> Vec<String> {
    let mut camel = String::new();
    for (number, part) in name.split('_').enumerate() {
        if number > 0 && !part.starts_with(|it: char| it.is_ascii_lowercase()) {
            camel.push('_');
        }
        let mut letters = part.chars();
        camel.extend(letters.next().map(|it| it.to_ascii_uppercase()).into_iter().chain(letters));
    }
    let forms = [
        ("get", ""),
        ("get", "Attr"),
        ("get", "AttrName"),
        ("get", "Mutable"),
        ("set", ""),
        ("set", "Attr"),
        ("remove", "Attr"),
    ];
    forms.map(|(start, end)| [start, &camel, end].concat()).into()
}

fn members<'d>(index: &Index, owner: &'d Declared) -> Vec<Member<'d>> {
    let mut all = Vec::new();
    for member in index.library().named_members(owner) {
        let Some(spot) = member.spot else { continue };
        let key = Key {
            name: format!("{}.{}", owner.name, member.name),
            kind: Kind::Field,
            ..owner.key()
        };
        all.push(Member {
            owner,
            name: member.name,
            definition: Site::new(key, Role::Definition, spot.file, spot.span),
        });
    }
    all
}

/// The records that a call is made on, each with how sure that is. Of several programs, the nearest is meant.
fn objects<'d>(
    sema: &Sema,
    file: FileId,
    call: &AccessorCall<'d>,
) -> Vec<(&'d Declared, Certainty)> {
    let nearest = sema.cpp.nearest(file, call.objects.iter().collect(), |it| it.declared.spot.file);
    nearest.into_iter().map(|it| (it.declared, Certainty::guessed_if(it.is_guess))).collect()
}

fn members_at<'d>(index: &'d Index, sema: &Sema, file: FileId, word: Span) -> Vec<Member<'d>> {
    let source = index.source(file);
    let name = word.of(&source.text);
    let mut found = Vec::new();
    if index.language(file).is_in(Family::Records)
        && source.text[..word.start as usize].ends_with('$')
    {
        // A `$name` in a record's body is that record's, also in its `assemblyFormat`.
        let before =
            index.declarations().in_file(file).filter(|it| it.spot.span.start < word.start);
        let Some(owner) = before.max_by_key(|it| it.spot.span.start) else { return found };
        let between = &source.text[owner.spot.span.end as usize..word.start as usize];
        if !["\ndef ", "\ndefm ", "\nclass ", "\nmulticlass "]
            .iter()
            .any(|start| between.contains(start))
        {
            found.extend(members(index, owner).into_iter().filter(|it| it.name == name));
        }
    } else if index.language(file) == Language::Cpp
        && ["get", "set", "remove"].iter().any(|it| name.starts_with(it))
        && !index.declarations().all().is_empty()
    {
        for call in accessor_calls(&source.text, index.declarations(), |span| span == word) {
            for (owner, certainty) in objects(sema, file, &call) {
                let meant = members(index, owner)
                    .into_iter()
                    .filter(|it| accessors(&it.name).iter().any(|it| it == name));
                found.extend(
                    meant.map(|it| Member { definition: it.definition.at_most(certainty), ..it }),
                );
            }
        }
    }
    found
}

fn uses(index: &Index, sema: &Sema, member: &Member) -> Vec<Site> {
    let names = accessors(&member.name);
    let declarations = index.declarations();
    let read = |file: FileId, text: &str| {
        names.iter().find(|name| contains_word(text.as_bytes(), name))?;
        Some((
            file,
            accessor_calls(text, declarations, |span| names.iter().any(|it| it == span.of(text))),
        ))
    };
    let mut sites = Vec::new();
    for (file, calls) in
        index.each_text("accessors", |it| index.language(it) == Language::Cpp, read)
    {
        for call in calls {
            let on_owner = objects(sema, file, &call)
                .into_iter()
                .find(|(it, _)| std::ptr::eq(*it, member.owner));
            let site = Site::new(member.definition.key.clone(), Role::Reference, file, call.span);
            sites.extend(on_owner.map(|(_, certainty)| site.at_most(certainty)));
        }
    }
    sites
}

/// The definitions of the member under a cursor and, if it `wants_uses`, the calls of its accessors.
pub fn sites_at(
    index: &Index,
    sema: &Sema,
    file: FileId,
    offset: u32,
    wants_uses: bool,
) -> (Span, Vec<Site>) {
    let source = index.source(file);
    // A cursor on the `$` means the name.
    let offset =
        offset as usize + usize::from(source.text.as_bytes().get(offset as usize) == Some(&b'$'));
    let word = word_around(source.text.as_bytes(), offset);
    let mut sites = Vec::new();
    for member in members_at(index, sema, file, word) {
        sites.push(member.definition.clone());
        if wants_uses {
            sites.extend(uses(index, sema, &member));
        }
    }
    (word, sites)
}
