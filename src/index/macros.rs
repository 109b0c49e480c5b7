//! The macros of all headers.
//!
//! With no build there is no include path, and following includes would read most headers anyway.
//! So a macro is found by its name, and includes only choose among several headers that define it.

use super::probes::Probe;
use crate::dialect::cpp::{is_trigger, may_bring_handles};
use crate::model::{FileId, Rules};
use crate::source::is_macro_like;
use crate::syntax::Token;
use crate::syntax::cpp::{self, Marks, Paste, Template, spellings};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::OnceLock;

/// What looks like a `#define`. It may stand in a comment or in dead code.
#[derive(Clone)]
pub struct ScannedDefine {
    pub name: Box<str>,
    /// From the name to the end of the body, on one line.
    pub text: Box<str>,
    /// The words that it adds to its arguments.
    pub words: Box<[Probe]>,
    pub pastes: Vec<Paste>,
    /// Its own body gives a reason to expand its calls.
    pub is_expanded: bool,
    /// Its own body may make binding code of a file that calls it.
    pub brings_handles: bool,
}

/// The marks of a word before the token `next`, leaving aside that it may be a macro.
fn own_marks(rules: &Rules, word: &str, next: &str) -> Marks {
    if is_trigger(rules, word, next) { Marks::TRIGGER } else { Marks::of_qualifier(word, next) }
}

/// The tokens that are not between the parentheses of an `__attribute__((visibility("default")))`.
/// Those go into no name, and most files reach such a macro.
fn outside_attributes<'t, 'a>(body: &'t [Token<'a>]) -> impl Iterator<Item = &'t Token<'a>> {
    let mut open = 0;
    let mut previous = "";
    body.iter().filter(move |token| {
        let is_inside = open > 0;
        if is_inside || previous == "__attribute__" {
            open += i32::from(token.text == "(") - i32::from(token.text == ")");
        }
        previous = token.text;
        !is_inside
    })
}

impl ScannedDefine {
    /// `line` has the tokens after `#define`.
    fn new(line: &[Token], rules: &Rules) -> ScannedDefine {
        let has_parameters = line.get(1).is_some_and(|open| open.text == "(" && !open.spaced);
        let close = line.iter().position(|token| has_parameters && token.text == ")");
        let (head, body) = line.split_at(close.unwrap_or(0) + 1);
        let mut added = Vec::with_capacity(body.len() / 2);
        for token in outside_attributes(body) {
            if !token.is_word() {
                super::probes::each_probe(token.text, |probe| added.push(probe));
            } else if !head[1..].iter().any(|parameter| parameter.text == token.text) {
                added.extend(token.text.split('$').map(Probe::of));
            }
        }
        let marks = cpp::marks_of(line, |word, next| own_marks(rules, word, next));
        added.sort_unstable();
        added.dedup();
        ScannedDefine {
            name: line[0].text.into(),
            text: cpp::render(line).into(),
            words: added.into(),
            pastes: Template::new(line).map(|template| template.pastes()).unwrap_or_default(),
            is_expanded: marks.has(Marks::EXPANDED),
            brings_handles: may_bring_handles(body),
        }
    }
}

/// What a scan finds in one file.
#[derive(Default)]
pub struct Scan {
    pub defines: Vec<ScannedDefine>,
    /// The files that it includes after a `#define`, as it writes them.
    pub includes: Vec<String>,
}

impl Scan {
    pub fn of(text: &str, rules: &Rules) -> Scan {
        let mut found = Scan::default();
        for directive in cpp::scan_from_first_define(text) {
            match directive {
                cpp::Scanned::Define(line) => found.defines.push(ScannedDefine::new(&line, rules)),
                cpp::Scanned::Include(written) => found.includes.push(written.to_owned()),
            }
        }
        found
    }
}

/// All definitions of one name.
#[derive(Default)]
pub struct MacroDefinitions {
    definitions: Vec<(FileId, ScannedDefine)>,
    marks: OnceLock<Marks>,
}

impl MacroDefinitions {
    pub fn name(&self) -> &str {
        &self.definitions[0].1.name
    }

    pub fn count(&self) -> usize {
        self.definitions.len()
    }

    fn words(&self) -> impl Iterator<Item = Probe> {
        self.definitions.iter().flat_map(|(_, scanned)| scanned.words.iter().copied())
    }
}

/// Pairs of a word and a macro's number, sorted.
struct ByWord(Vec<(Probe, u32)>);

impl ByWord {
    fn new<I: Iterator<Item = Probe>>(all: impl Iterator<Item = I>) -> ByWord {
        let pairs = all.zip(0..).flat_map(|(words, number)| words.map(move |word| (word, number)));
        let mut pairs: Vec<(Probe, u32)> = pairs.collect();
        pairs.sort_unstable_by_key(|(word, _)| *word);
        ByWord(pairs)
    }

    fn find(&self, word: Probe) -> impl Iterator<Item = usize> {
        let from = &self.0[self.0.partition_point(|(other, _)| *other < word)..];
        from.iter().take_while(move |(other, _)| *other == word).map(|(_, number)| *number as usize)
    }
}

#[derive(Default)]
pub struct MacroTable {
    macros: Vec<MacroDefinitions>,
    by_name: FxHashMap<Box<str>, usize>,
    /// The numbers of the macros that join the names of functions.
    joiners: Vec<usize>,
    by_body: OnceLock<ByWord>,
    by_spelling: OnceLock<ByWord>,
    expanded: OnceLock<FxHashSet<Probe>>,
}

impl MacroTable {
    pub fn new(headers: impl IntoIterator<Item = (FileId, Vec<ScannedDefine>)>) -> MacroTable {
        let mut table = MacroTable::default();
        for (file, defines) in headers {
            // Only a name in capitals is taken from another file.
            for scanned in defines.into_iter().filter(|scanned| is_macro_like(&scanned.name)) {
                let number =
                    *table.by_name.entry(scanned.name.clone()).or_insert(table.macros.len());
                if number == table.macros.len() {
                    table.macros.push(MacroDefinitions::default());
                }
                if !scanned.pastes.is_empty() {
                    table.joiners.push(number);
                }
                table.macros[number].definitions.push((file, scanned));
            }
        }
        table.joiners.sort_unstable();
        table.joiners.dedup();
        table
    }

    fn named(&self, name: &str) -> Option<&MacroDefinitions> {
        self.by_name.get(name).map(|number| &self.macros[*number])
    }

    /// Each header that defines `name`, with the definition.
    pub fn definers(&self, name: &str) -> &[(FileId, ScannedDefine)] {
        self.named(name).map_or(&[], |found| &found.definitions)
    }

    pub fn marks(&self, name: &str, rules: &Rules) -> Option<Marks> {
        let found = self.named(name)?;
        let texts = |name: &str| self.definers(name).iter().map(|(_, scanned)| &*scanned.text);
        let of_word = |word: &str, next: &str| own_marks(rules, word, next);
        Some(*found.marks.get_or_init(|| cpp::reach(found.name(), texts, of_word)))
    }

    /// The names of those of a file's own macros whose calls may be expanded.
    pub fn expanded_among<'d>(
        &self,
        defines: &'d [ScannedDefine],
        rules: &Rules,
    ) -> FxHashSet<&'d str> {
        let mut texts = FxHashMap::<&str, Vec<&str>>::default();
        for define in defines {
            texts.entry(&define.name).or_default().push(&define.text);
        }
        // A header's own macros are in the table too, and need not be followed twice.
        let is_only_own = |word: &str| {
            let Some(bodies) = texts.get(word) else { return false };
            let definers = self.definers(word);
            definers.len() <= bodies.len()
                && definers.iter().all(|(_, one)| bodies.contains(&&*one.text))
        };
        let mut users = FxHashMap::<&str, Vec<&str>>::default();
        let mut pending = Vec::new();
        for define in defines {
            let marks = cpp::marks_in(&define.text, |word, next| {
                if is_trigger(rules, word, next) {
                    return Marks::TRIGGER;
                }
                if texts.contains_key(word) {
                    users.entry(word).or_default().push(&define.name);
                }
                let foreign = if is_only_own(word) { None } else { self.marks(word, rules) };
                foreign.unwrap_or(Marks::of_qualifier(word, next))
            });
            if marks.has(Marks::EXPANDED) {
                pending.push(&*define.name);
            }
        }
        let mut found = FxHashSet::default();
        while let Some(name) = pending.pop() {
            if found.insert(name) {
                pending.extend(users.remove(name).unwrap_or_default());
            }
        }
        found
    }

    /// The macros that may put the name of a function together.
    pub fn joining(&self, name: &str) -> impl Iterator<Item = &MacroDefinitions> {
        let joins = move |found: &&MacroDefinitions| {
            let mut pastes = found.definitions.iter().flat_map(|(_, scanned)| &scanned.pastes);
            pastes.any(|paste| paste.may_make(name))
        };
        self.joiners.iter().map(|number| &self.macros[*number]).filter(joins)
    }

    /// The words by which a file can reach a macro that has one of `words` in its body.
    pub fn holders(&self, words: Vec<Probe>) -> FxHashSet<&str> {
        let mut pending = words;
        let mut found = FxHashSet::default();
        while let Some(word) = pending.pop() {
            for name in self.by_body().find(word).map(|number| self.macros[number].name()) {
                if !found.contains(name) {
                    pending.extend(spellings(name).filter(|new| found.insert(*new)).map(Probe::of));
                }
            }
        }
        found
    }

    pub fn has_in_body(&self, word: Probe) -> bool {
        self.by_body().find(word).next().is_some()
    }

    fn by_body(&self) -> &ByWord {
        self.by_body.get_or_init(|| ByWord::new(self.macros.iter().map(MacroDefinitions::words)))
    }

    /// At least the names of the macros whose calls are expanded wherever they stand.
    pub fn expanded(&self) -> &FxHashSet<Probe> {
        self.expanded.get_or_init(|| {
            let has_reason =
                |it: &&MacroDefinitions| it.definitions.iter().any(|(_, one)| one.is_expanded);
            let mut pending: Vec<&MacroDefinitions> =
                self.macros.iter().filter(has_reason).collect();
            let mut names = FxHashSet::default();
            while let Some(name) = pending.pop().map(|it| Probe::of(it.name())) {
                if names.insert(name) {
                    pending.extend(self.by_body().find(name).map(|number| &self.macros[number]));
                }
            }
            names
        })
    }

    /// The definitions of the macros that `word` may name.
    pub fn defines_behind(&self, word: Probe) -> impl Iterator<Item = &ScannedDefine> {
        self.spelled_by(word).flat_map(|found| &found.definitions).map(|(_, define)| define)
    }

    /// The macros that `word` may name.
    pub fn spelled_by(&self, word: Probe) -> impl Iterator<Item = &MacroDefinitions> {
        let by_spelling = self.by_spelling.get_or_init(|| {
            ByWord::new(self.macros.iter().map(|found| spellings(found.name()).map(Probe::of)))
        });
        by_spelling.find(word).map(|number| &self.macros[number])
    }
}
