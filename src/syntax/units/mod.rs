//! A file as its top-level declarations, each with the names that it gives and the words that it has.
//!
//! It is made from tokens alone. So it knows less than the readers do, but no use of a name escapes it: a type,
//! a constant or a string counts as a call does.

mod braced;
mod by_word;
mod indented;

pub use by_word::ByWord;

use super::{Token, TokenKind};
use crate::model::{Nesting, name_hash};
use crate::source::spelling::is_distinctive;
use crate::source::{Family, Language, Span, words};

/// A word's hash. A collision only makes a unit depend on one more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word(u32);

impl Word {
    pub fn of(text: &str) -> Word {
        Word(name_hash(text) as u32)
    }
}

/// A word that something is called.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Name {
    pub word: Word,
    pub is_distinctive: bool,
}

impl Name {
    pub fn of(text: &str) -> Name {
        Name { word: Word::of(text), is_distinctive: is_distinctive(text) }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum UnitKind {
    Function,
    Class,
    /// In Python, with the number of its class.
    Method(usize),
    /// In native code, anything that has no body; in Python, an assignment.
    Declaration,
    Import,
    /// Python runs it at import.
    Statement,
    /// `#include`, `#if` or `using namespace`, which bear on the rest of the file.
    Directive,
}

pub struct Unit {
    pub kind: UnitKind,
    pub span: Span,
    pub names: Vec<Name>,
    /// In Python, where a definition's name stands, and where the head that has it ends.
    pub name_span: Span,
    pub head_end: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum MentionForm {
    Bare,
    /// After `.` or `->`, with the word before that, if it may be a module's.
    Member(Option<Word>),
    /// After `::`.
    Scoped,
    /// In a string that is a name, a path or source code.
    Text,
    /// In an import, with the name that it gets there.
    Imported(Name),
    /// In the path of `from a.b import c`.
    Module,
}

#[derive(Clone, Copy)]
pub struct Mention {
    pub word: Word,
    pub unit: usize,
    pub offset: u32,
    pub form: MentionForm,
    pub is_called: bool,
}

pub struct Import {
    pub words: Vec<Word>,
    pub is_relative: bool,
    pub has_star: bool,
}

#[derive(Default)]
pub struct Units {
    pub units: Vec<Unit>,
    /// Sorted by word, and then by unit.
    mentions: Vec<Mention>,
    imports: Vec<Import>,
    by_place: Nesting,
    by_name: ByWord<usize>,
    imports_by_word: ByWord<usize>,
    star_imports: Vec<usize>,
}

/// The text of a string literal, without its prefix and its quotes.
pub fn inside_quotes(literal: &str) -> &str {
    literal.trim_start_matches(char::is_alphanumeric).trim_matches(['"', '\'', '#'])
}

impl Units {
    pub fn of(language: Language, text: &str) -> Units {
        let mut units = Units::default();
        match language {
            Language::Cpp | Language::Rust => braced::read(language, text, &mut units),
            Language::Yaml => indented::read_entries(text, &mut units),
            _ if language.is_in(Family::Python) => indented::read(text, &mut units),
            _ => {}
        }
        units.mentions.sort_unstable_by_key(|it| (it.word, it.unit));
        let numbered = units.units.iter().enumerate();
        let names = numbered.flat_map(|(at, unit)| unit.names.iter().map(move |it| (it.word, at)));
        units.by_name = names.collect();
        let numbered = units.imports.iter().enumerate();
        let words = numbered.flat_map(|(at, import)| import.words.iter().map(move |it| (*it, at)));
        units.imports_by_word = words.collect();
        units.star_imports =
            (0..units.imports.len()).filter(|it| units.imports[*it].has_star).collect();
        units
    }

    /// The numbers of the units that touch a span.
    pub fn touching(&self, span: Span) -> Vec<usize> {
        self.by_place.touching(&self.units, |unit| unit.span, span)
    }

    pub fn named(&self, word: Word) -> impl Iterator<Item = &Unit> {
        self.by_name.of(word).map(|number| &self.units[number])
    }

    pub fn imports_with(&self, word: Word) -> impl Iterator<Item = &Import> {
        self.imports_by_word.of(word).map(|number| &self.imports[number])
    }

    pub fn star_imports(&self) -> impl Iterator<Item = &Import> {
        self.star_imports.iter().map(|number| &self.imports[*number])
    }

    pub fn mentions_of(&self, word: Word) -> &[Mention] {
        let rest = &self.mentions[self.mentions.partition_point(|it| it.word < word)..];
        &rest[..rest.partition_point(|it| it.word == word)]
    }

    pub fn has(&self, unit: usize, word: &str) -> bool {
        self.mentions_of(Word::of(word)).binary_search_by_key(&unit, |it| it.unit).is_ok()
    }

    /// Starts a unit at some tokens, and gives its number.
    fn start(&mut self, kind: UnitKind, first: &Token) -> usize {
        self.units.push(Unit {
            kind,
            span: first.span,
            names: Vec::new(),
            name_span: Span::default(),
            head_end: 0,
        });
        self.units.len() - 1
    }

    fn add_tokens(&mut self, unit: usize, tokens: &[Token], is_import: bool) {
        let text = |at: Option<usize>| at.and_then(|at| tokens.get(at)).map_or("", |it| it.text);
        let path_end =
            tokens.iter().position(|it| is_import && it.text.ends_with("import")).unwrap_or(0);
        for (at, token) in tokens.iter().enumerate() {
            self.units[unit].span = self.units[unit].span.join(token.span);
            let is_called = text(Some(at + 1)) == "(";
            let mut add = |word: &str, form| {
                self.mentions.push(Mention {
                    word: Word::of(word),
                    unit,
                    offset: token.span.start,
                    form,
                    is_called,
                })
            };
            if token.kind == TokenKind::Text {
                let inside = inside_quotes(token.text);
                let is_code = inside.contains("#include")
                    || (inside.contains('(') && inside.contains([';', '{']));
                if is_code || !inside.contains(char::is_whitespace) {
                    words(inside).for_each(|word| add(word, MentionForm::Text));
                    // A file's name is one word too.
                    inside
                        .rsplit('/')
                        .take(1)
                        .filter(|it| it.contains('.'))
                        .for_each(|name| add(name, MentionForm::Text));
                }
            } else if token.is_word() {
                let form = match text(at.checked_sub(1)) {
                    _ if at < path_end => MentionForm::Module,
                    _ if is_import && text(Some(at + 1)) == "as" => {
                        MentionForm::Imported(Name::of(text(Some(at + 2))))
                    }
                    _ if is_import => MentionForm::Imported(Name::of(token.text)),
                    "." | "->" => MentionForm::Member(
                        at.checked_sub(2)
                            .filter(|it| {
                                tokens[*it]
                                    .text
                                    .starts_with(|first: char| first.is_lowercase() || first == '_')
                                    || tokens[*it].text.len() == 1
                            })
                            .map(|it| Word::of(tokens[it].text)),
                    ),
                    "::" => MentionForm::Scoped,
                    _ => MentionForm::Bare,
                };
                add(token.text, form);
            }
        }
    }
}
