//! From `op.getSourceImage()` to the `$source_image` of its record, and back. The same for a pass's options.

use super::records::body_after;
use crate::catalog::Catalog;
use crate::document::mlir::{GivenOption, MemberUse, member_uses, option_at, options_given};
use crate::index::Index;
use crate::model::{Certainty, FileId, Key, Kind, Role, Site};
use crate::records::{Declared, RecordMember, Spot};
use crate::sema::Sema;
use crate::source::{Family, Language, Span, contains_word, word_around};

/// An operand, an attribute, a result, a region or a parameter of a record, or an option of a pass.
struct Member<'d> {
    owner: &'d Declared,
    name: String,
    /// Its accessors, or an option's variable.
    cpp_names: Vec<String>,
    /// Where its `$name` or its flag stands, which may be in a base class.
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

impl<'d> Member<'d> {
    fn new(owner: &'d Declared, name: String, cpp_names: Vec<String>, spot: Spot) -> Member<'d> {
        let kind = if owner.kind == Kind::Pass { Kind::Config } else { Kind::Field };
        let key = Key { name: format!("{}.{name}", owner.name), kind, ..owner.key() };
        Member {
            owner,
            name,
            cpp_names,
            definition: Site::new(key, Role::Definition, spot.file, spot.span),
        }
    }
}

fn members<'d>(index: &Index, owner: &'d Declared) -> Vec<Member<'d>> {
    let mut all = Vec::new();
    if owner.kind == Kind::Pass {
        for option in index.library().pass_options().into_iter().filter(|it| it.is_of(owner)) {
            all.push(Member::new(owner, option.flag, vec![option.variable], option.spot));
        }
    } else {
        for RecordMember { name, spot, .. } in index.library().named_members(owner) {
            let accessors = accessors(&name);
            all.extend(spot.map(|spot| Member::new(owner, name, accessors, spot)));
        }
    }
    all
}

/// The option that a command gives to a pass.
fn options_named<'d>(index: &'d Index, text: &str, given: &GivenOption) -> Vec<Member<'d>> {
    let passes =
        index.declarations_of(Kind::Pass).named(given.pass).filter(|it| it.kind == Kind::Pass);
    passes
        .flat_map(|pass| members(index, pass))
        .filter(|it| it.name == given.span.of(text))
        .collect()
}

/// The option whose flag is written at an offset of a `.td` file.
fn options_defined_at(index: &Index, file: FileId, offset: u32) -> Vec<Member<'_>> {
    let mut found = Vec::new();
    for option in index.library().pass_options() {
        if option.spot.file == file && option.spot.span.contains(offset) {
            let pass = index.declarations().at(option.pass).find(|it| option.is_of(it));
            found.extend(
                pass.map(|pass| Member::new(pass, option.flag, vec![option.variable], option.spot)),
            );
        }
    }
    found
}

/// The records that a call is made on, each with how sure that is. Of several programs, the nearest is meant.
fn objects<'d>(sema: &Sema, file: FileId, call: &MemberUse<'d>) -> Vec<(&'d Declared, Certainty)> {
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
        if body_after(&source.text, owner.spot.span).covers(word) {
            found.extend(members(index, owner).into_iter().filter(|it| it.name == name));
        }
    } else if index.language(file).is_in(Family::Records) {
        found = options_defined_at(index, file, word.start);
    } else if index.language(file) == Language::Cpp && !index.declarations().all().is_empty() {
        for call in member_uses(&source.text, index.declarations(), |span| span == word) {
            for (owner, certainty) in objects(sema, file, &call) {
                let meant = members(index, owner)
                    .into_iter()
                    .filter(|it| it.cpp_names.iter().any(|it| it == name));
                found.extend(
                    meant.map(|it| Member { definition: it.definition.at_most(certainty), ..it }),
                );
            }
        }
    }
    found
}

fn uses(index: &Index, sema: &Sema, member: &Member) -> Vec<Site> {
    let names = &member.cpp_names;
    let declarations = index.declarations();
    let read = |file: FileId, text: &str| {
        names.iter().find(|name| contains_word(text.as_bytes(), name))?;
        Some((
            file,
            member_uses(text, declarations, |span| names.iter().any(|it| it == span.of(text))),
        ))
    };
    let mut sites = Vec::new();
    for (file, calls) in
        index.each_text("accessors", |it| index.language(it) == Language::Cpp, read)
    {
        for call in calls {
            let on_owner = objects(sema, file, &call)
                .into_iter()
                .find(|(it, _)| it.spot == member.owner.spot && it.record == member.owner.record);
            let site = Site::new(member.definition.key.clone(), Role::Reference, file, call.span);
            sites.extend(on_owner.map(|(_, certainty)| site.at_most(certainty)));
        }
    }
    if member.owner.kind == Kind::Pass {
        sites.extend(uses_in_commands(index, member));
    }
    sites
}

fn uses_in_commands(index: &Index, option: &Member) -> Vec<Site> {
    let read = |file: FileId, text: &str| {
        if !contains_word(text.as_bytes(), &option.owner.name) {
            return None;
        }
        let mut given = options_given(text);
        given.retain(|it| it.pass == option.owner.name && it.span.of(text) == option.name);
        let site = |it: &GivenOption| {
            Site::new(option.definition.key.clone(), Role::Reference, file, it.span)
        };
        Some(given.iter().map(site).collect::<Vec<Site>>())
    };
    index.each_text("options", |it| index.language(it) == Language::Mlir, read).concat()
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
    let (word, members) = match option_at(&source.text, offset as u32) {
        Some(given) => (given.span, options_named(index, &source.text, &given)),
        None => (word, members_at(index, sema, file, word)),
    };
    let mut sites = Vec::new();
    for member in members {
        sites.push(member.definition.clone());
        if wants_uses {
            sites.extend(uses(index, sema, &member));
        }
    }
    (word, sites)
}
