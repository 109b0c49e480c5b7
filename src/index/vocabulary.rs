//! The words of a C++ file that can go into a name, given the macros of all headers.
//!
//! Most of a file's words cannot: the expander leaves all code alone but the stretch after a
//! trigger, and the calls of macros that lead to one. So a name is made of the words in those
//! stretches, of the bodies of the macros that they name, and of the heads of some other strings.
//! Finding these takes a small part of the time that reading the file would.

use super::macros::{MacroTable, Scan, ScannedDefine};
use super::pieces::Pieces;
use super::probes::{Probe, each_probe, each_word};
use super::strings::{each_string_head, each_word_in_head, opening_quotes};
use crate::dialect::cpp::{
    has_sign_of_handles, is_trigger, may_show_handles, may_stand_alone, mentions_library,
    quotes_macro, whole_string_at,
};
use crate::model::{NameForm, Rules};
use crate::source::{Language, is_macro_like};
use crate::syntax::cpp::{Marks, lex, open_after, spellings};
use crate::syntax::{Token, TokenKind};
use rustc_hash::{FxHashMap, FxHashSet};

/// Tokens that are lexed for each byte of a file. Past that, its stretches overlap so much that
/// reading it is cheaper.
const EFFORT: usize = 2;

/// Definitions of one macro whose words are gathered. With more, each file would hold the words of all others.
const MOST_DEFINITIONS: usize = 256;

pub enum Vocabulary {
    Only {
        words: FxHashSet<Probe>,
        /// It may hand modules or libraries around, so that any of its strings may be a name.
        has_handles: bool,
        /// It has a trigger, or a macro that is expanded.
        has_starts: bool,
    },
    /// Any word of the file may count.
    Whole,
}

/// Why the text after a word may hold a name.
#[derive(Clone, Copy, PartialEq)]
enum NameStart {
    Trigger,
    /// The word is a macro that leads to a trigger.
    Macro,
}

struct WordCollector<'a> {
    text: &'a str,
    rules: &'a Rules,
    headers: &'a MacroTable,
    /// The names of the file's own macros.
    in_file: FxHashSet<&'a str>,
    /// Those of the file's own macros that lead to a trigger.
    own_starts: FxHashSet<&'a str>,
    /// A word of the file, which may be in a comment, is a sign of handles.
    has_sign: bool,
    has_starts: bool,
    /// The words of the strings in triggers' stretches.
    strings: Vec<Probe>,
    fuel: usize,
}

impl Vocabulary {
    pub fn of(text: &str, rules: &Rules, headers: &MacroTable) -> Vocabulary {
        let defines = Scan::of(text, rules).defines;
        let mut collector = WordCollector::new(text, rules, headers, &defines);
        let Some(expandable) = collector.words_in_stretches() else { return Vocabulary::Whole };
        let Some(Reached { mut words, brings_handles }) =
            Reached::from(expandable, &defines, headers)
        else {
            return Vocabulary::Whole;
        };
        let WordCollector { has_sign, has_starts, strings, .. } = collector;
        let has_handles =
            brings_handles || ((has_sign || mentions_library(text)) && has_sign_of_handles(text));
        words.extend(strings);
        for quote in opening_quotes(text) {
            if has_handles {
                each_word_in_head(text, quote, |word| _ = words.insert(word));
            } else if let Some(value) = whole_string_at(text, quote) {
                words.insert(Probe::of(value).whole_string());
            } else if may_stand_alone(&text[..quote]) {
                each_word_in_head(text, quote, |word| _ = words.insert(word));
            }
        }
        Vocabulary::Only { words, has_handles, has_starts }
    }

    pub fn may_have_handles(&self) -> bool {
        !matches!(self, Vocabulary::Only { has_handles: false, .. })
    }

    /// Whether the file may give a key to anything but a string constant or a function.
    pub fn may_register(&self) -> bool {
        !matches!(self, Vocabulary::Only { has_handles: false, has_starts: false, .. })
    }

    pub fn can_make(&self, name: &str) -> bool {
        self.has(Probe::of(name).whole_string())
            || Pieces::new(name).is_covered(|word| self.has(word))
    }

    pub fn has(&self, word: Probe) -> bool {
        match self {
            Vocabulary::Only { words, .. } => words.contains(&word),
            Vocabulary::Whole => true,
        }
    }
}

/// Some words, with all that the macros among them lead to.
#[derive(Default)]
struct Reached {
    words: FxHashSet<Probe>,
    brings_handles: bool,
}

impl Reached {
    /// Nothing, if a macro has too many definitions.
    fn from(
        mut pending: Vec<Probe>,
        in_file: &[ScannedDefine],
        headers: &MacroTable,
    ) -> Option<Reached> {
        let mut reached = Reached::default();
        if pending.is_empty() {
            return Some(reached);
        }
        let mut own = FxHashMap::<Probe, Vec<&ScannedDefine>>::default();
        for define in in_file {
            for spelling in spellings(&define.name) {
                own.entry(Probe::of(spelling)).or_default().push(define);
            }
        }
        while let Some(word) = pending.pop() {
            if !reached.words.insert(word) {
                continue;
            }
            if headers.spelled_by(word).any(|it| it.count() > MOST_DEFINITIONS) {
                return None;
            }
            for define in
                own.remove(&word).into_iter().flatten().chain(headers.defines_behind(word))
            {
                pending.extend(&define.words);
                reached.brings_handles |= define.brings_handles;
            }
        }
        Some(reached)
    }
}

impl<'a> WordCollector<'a> {
    fn new(
        text: &'a str,
        rules: &'a Rules,
        headers: &'a MacroTable,
        defines: &'a [ScannedDefine],
    ) -> Self {
        let in_file = defines.iter().map(|define| &*define.name).collect();
        let own_starts = headers.expanded_among(defines, rules);
        let strings = Vec::new();
        WordCollector {
            text,
            rules,
            headers,
            in_file,
            own_starts,
            has_sign: false,
            has_starts: false,
            strings,
            fuel: text.len() * EFFORT,
        }
    }

    /// The words that the expander may work on; nothing if that could be any.
    fn words_in_stretches(&mut self) -> Option<Vec<Probe>> {
        let text = self.text;
        let mut starts = Vec::new();
        each_word(text.as_bytes(), |start, end| {
            let Some(word) = text.get(start..end) else { return };
            self.has_sign = self.has_sign || may_show_handles(word);
            if let Some(why) = self.start(word, end) {
                starts.push((start, why));
            }
        });
        self.has_starts = !starts.is_empty();
        let mut words = Vec::new();
        let mut tokens = Vec::new();
        for (start, why) in starts {
            tokens.clear();
            self.read_stretch(&text[start..], why, &mut tokens)?;
            if why == NameStart::Trigger && !self.may_quote(&tokens) {
                let end = start + tokens.last().map_or(0, |last| last.span.end as usize);
                each_string_head(&text[start..end], |word| self.strings.push(word));
                continue;
            }
            for token in &tokens {
                match token.kind {
                    // A macro may join a string with any other, so each is taken by itself.
                    TokenKind::Text => each_string_head(token.text, |word| self.strings.push(word)),
                    TokenKind::Punctuation => {}
                    _ => each_probe(token.text, |word| words.push(word)),
                }
            }
        }
        Some(words)
    }

    /// Whether a trigger's stretch may make a name of a bare word: it has a macro, or a call that
    /// takes such a word. `.value(x)` and `def("a", b)` have neither.
    fn may_quote(&self, stretch: &[Token]) -> bool {
        let takes_word = |word: &str| {
            self.rules.named(Language::Cpp, word).any(|rule| rule.name != NameForm::String)
        };
        let is_macro = |word: &str| is_macro_like(word) || self.in_file.contains(word);
        let mut words = stretch.iter().filter(|token| token.is_word()).map(|token| token.text);
        words.any(|word| is_macro(word) || takes_word(word) || quotes_macro(word))
    }

    #[inline]
    fn start(&self, word: &str, end: usize) -> Option<NameStart> {
        // What follows a comment or a splice is not looked for, so it may be anything.
        let is_trigger_before = |next| is_trigger(self.rules, word, next) || quotes_macro(word);
        let after = self.text.as_bytes()[end..].trim_ascii_start();
        let is_hidden = matches!(after, [b'/', b'/' | b'*', ..] | [b'\\', ..]);
        let triggers = match after.first() {
            Some(b'(' | b'<') => is_trigger_before("("),
            Some(b'=') => is_trigger_before("="),
            _ => is_hidden && (is_trigger_before("(") || is_trigger_before("=")),
        };
        if !self.own_starts.is_empty() && self.own_starts.contains(word) {
            return Some(NameStart::Macro);
        }
        if word.ends_with(|last: char| last.is_ascii_lowercase()) || !is_macro_like(word) {
            return triggers.then_some(NameStart::Trigger);
        }
        // `table[PLATFORM "name"]`
        let before = self.text.as_bytes()[..end - word.len()].trim_ascii_end();
        let may_start_key =
            matches!(before, [.., b'[' | b'/' | b'\\']) && (is_hidden || after.starts_with(b"\""));
        if triggers || is_trigger_before("") || may_start_key {
            return Some(NameStart::Trigger);
        }
        let marks = self.headers.marks(word, self.rules).unwrap_or_default();
        let is_expanded = marks.has(Marks::EXPANDED);
        (is_expanded || is_trigger_before("(")).then_some(NameStart::Macro)
    }

    /// Adds the tokens of the stretch that `rest` starts with. Nothing, if its end cannot be told.
    fn read_stretch(
        &mut self,
        rest: &'a str,
        why: NameStart,
        stretch: &mut Vec<Token<'a>>,
    ) -> Option<()> {
        let mut tokens = lex(rest);
        let (mut previous, _) = tokens.next()?;
        stretch.push(previous);
        // A macro may leave a trigger's call open, so the rest of its line counts too.
        let mut open = u32::from(why == NameStart::Macro);
        // The parentheses that are open in a macro's call. Its arguments may hold any token.
        let mut in_call = 0;
        for (number, (token, starts_line)) in tokens.enumerate() {
            self.fuel = self.fuel.checked_sub(1)?;
            // `FOR_EACH(REGISTER)`: the macro around it is expanded, and what is not known here.
            if number == 0 && why == NameStart::Macro && matches!(token.text, "," | ")") {
                return None;
            }
            let is_macro = is_macro_like(previous.text) || self.in_file.contains(previous.text);
            let is_call = token.text == "(" && (is_macro || previous.text == ")");
            if in_call > 0 || is_call {
                in_call += usize::from(token.text == "(");
                in_call -= usize::from(token.text == ")");
            } else if why == NameStart::Macro && starts_line && token.is_word() {
                break;
            } else {
                let Some(still_open) = open_after(open, token.text) else { break };
                open = still_open;
            }
            previous = token;
            stretch.push(token);
            // The call that was the trigger itself has ended.
            if open == 0 && in_call == 0 && token.text == ")" {
                break;
            }
        }
        Some(())
    }
}
