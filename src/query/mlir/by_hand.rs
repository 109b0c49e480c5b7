//! The names in an `.mlir` file that are no record's: a type or an attribute that is a class in C++, and the name of a
//! dialect's attribute that is a string constant.

use crate::document::mlir::candidates;
use crate::index::Index;
use crate::model::{Certainty, FileId, Key, Kind, Role, Site, Table};
use crate::source::{Language, Span, find_word, is_word_byte, word_around};
use memchr::memmem;

/// The name of the class that a place is in, if that derives from `base`: `Canvas` in
/// `struct Canvas : Type::TypeBase<Canvas, …> {`.
fn class_around(text: &str, at: usize, base: &str) -> Option<Span> {
    let base_at = text[..at].rfind(base)?;
    let after = text[base_at + base.len()..].trim_start();
    let name = word_around(after.as_bytes(), 0).of(after);
    let is_open = !text[base_at..at].contains("\n};");
    let start = find_word(&text.as_bytes()[..base_at], name)
        .last()
        .filter(|_| is_open && !name.is_empty())?;
    Some(Span::new(start, start + name.len()))
}

/// Each string with this text that a constant is given, as in `StringLiteral name = "pix.canvas";`, with
/// that constant's name.
fn constants<'t>(text: &'t str, value: &'t str) -> impl Iterator<Item = Span> + 't {
    memmem::find_iter(text.as_bytes(), value).filter_map(move |at| {
        let before =
            text[..at].strip_suffix('"').filter(|_| text[at + value.len()..].starts_with("\";"))?;
        let declared = before.trim_end().strip_suffix('=')?.trim_end().trim_end_matches("[]");
        Some(word_around(text.as_bytes(), declared.len().checked_sub(1)?))
            .filter(|it| it.width() > 0)
    })
}

/// The classes that state the name of a type or an attribute. A parser of their dialect's own may spell
/// `pix.big_canvas` as `!pix.big.canvas`, and then the class is a guess.
fn classes(index: &Index, key: &Key) -> Vec<Site> {
    let Some((dialect, mnemonic)) = key.name[1..].split_once('.') else { return Vec::new() };
    let base = if key.kind == Kind::Type { "TypeBase<" } else { "AttrBase<" };
    let spellings =
        [mnemonic.to_owned(), mnemonic.replace('.', "_")].map(|it| format!("{dialect}.{it}"));
    let read = |file: FileId, text: &str| {
        memmem::find(text.as_bytes(), base.as_bytes())?;
        let stated = |spelling: &String| {
            let name = constants(text, spelling).find(|it| it.of(text) == "name")?;
            class_around(text, name.start as usize, base)
        };
        let (number, span) =
            spellings.iter().enumerate().find_map(|(number, it)| Some((number, stated(it)?)))?;
        Some(
            Site::new(key.clone(), Role::Definition, file, span)
                .at_most(Certainty::guessed_if(number > 0)),
        )
    };
    index.each_text("classes", |it| index.language(it) == Language::Cpp, read)
}

/// The `pix.hidden` of `{pix.hidden}` or `{a = 1, pix.hidden = true}`, at an offset.
fn attribute_name_at(text: &str, offset: usize) -> Option<Span> {
    let is_in_name = |byte: &&u8| is_word_byte(**byte) || **byte == b'.';
    let start = offset - text.as_bytes().get(..offset)?.iter().rev().take_while(is_in_name).count();
    let end = offset + text.as_bytes()[offset..].iter().take_while(is_in_name).count();
    let is_entry = text[..start].trim_end().ends_with(['{', ','])
        && text[end..].trim_start().starts_with(['}', ',', '=']);
    let name = &text[start..end];
    (is_entry && name.contains('.') && name.starts_with(char::is_alphabetic))
        .then(|| Span::new(start, end))
}

pub fn may_be_on_one(text: &str, offset: u32) -> bool {
    attribute_name_at(text, offset as usize).is_some()
}

/// The name under a cursor in an `.mlir` file, and its definitions.
pub fn sites_at(index: &Index, text: &str, offset: u32) -> (Span, Vec<Site>) {
    let written = candidates(Language::Mlir, text, &[Span { start: offset, end: offset + 1 }]);
    if let Some(name) = written.iter().find(|it| matches!(it.kind, Kind::Type | Kind::Attribute)) {
        return (
            name.span,
            classes(index, &Key::new(&name.name, name.kind, Table::Mlir, Key::MLIR)),
        );
    }
    let Some(span) = attribute_name_at(text, offset as usize) else { return Default::default() };
    let key = Key::new(span.of(text), Kind::Constant, Table::Mlir, Key::MLIR);
    let read = |file: FileId, text: &str| {
        Some(Vec::from_iter(
            constants(text, &key.name).map(|it| Site::new(key.clone(), Role::Definition, file, it)),
        ))
    };
    let is_wanted = |file| matches!(index.language(file), Language::Cpp | Language::TableGen);
    (span, index.each_text("constants", is_wanted, read).concat())
}
