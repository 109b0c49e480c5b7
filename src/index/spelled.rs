//! Finding the files that spell a name.

use super::bloom::BloomFilter;
use super::probes::{Probe, each_word, word_end};
use crate::dialect::cpp::{binds_in_chain, is_trigger};
use crate::model::{Needle, Rules, Tag};
use crate::source::statements::statement_before;
use crate::source::{
    Language, contains_word, find_word, is_macro_like, is_word_at, spelling, word_around, words,
};
use crate::workspace::Literals;
use rustc_hash::{FxHashMap, FxHashSet};

/// For more, looking every word up is quicker than searching.
const MOST_LITERALS: usize = 48;
/// The same holds if one of several is shorter than this, since it is then a part of many words.
const SHORTEST_LITERAL: usize = 4;

/// Whether the word at `at` stands where a needle's name can.
fn is_in_place(needle: &Needle, text: &[u8], at: usize, rules: &Rules) -> bool {
    match needle.tag {
        Tag::Text => {
            spelling::may_lead_string(text, at)
                || spelling::follows_keyword(text, at, &["def", "class"])
        }
        Tag::SourceName => {
            text[..at].ends_with(b".")
                && matches!(text.get(word_end(text, at)), Some(b'"' | b'\'' | b'{' | b'%' | b'\\'))
        }
        Tag::Definition => spelling::follows_keyword(text, at, &["def", "class"]),
        Tag::Call => spelling::is_called(text, at, word_end(text, at)),
        Tag::Attribute => spelling::is_given_value(text, at),
        Tag::Kernel => {
            spelling::follows_keyword(text, at, &["def"]) || spelling::may_name_kernel(text, at)
        }
        Tag::KernelSign => spelling::may_decorate(text, at),
        Tag::Macro => spelling::follows_keyword(text, at, &["define"]),
        Tag::Callable => {
            let end = word_end(text, at);
            needle.sought.finds(text, at, end)
        }
        // `py::module m("name")`
        Tag::Entry if text[at..].starts_with(b"module") => {
            may_open_with_string(&text[word_end(text, at)..])
        }
        Tag::Constant => may_be_string_constant(&text[word_end(text, at)..]),
        Tag::Bound => may_be_bound(text, at, rules),
        Tag::Alias | Tag::NameSource if text[..at].ends_with(b"namespace ") => false,
        Tag::NameSource => !text[word_end(text, at)..].starts_with(b"::"),
        Tag::Alias => statement_before(text, at).is_none_or(|start| may_name_rule(start, rules)),
        _ => true,
    }
}

/// Whether `rest` starts as `("a")` or ` variable("a")` does, or has a comment on the way.
fn may_open_with_string(rest: &[u8]) -> bool {
    let rest = rest.trim_ascii_start();
    match rest[word_end(rest, 0)..].trim_ascii_start() {
        [b'(' | b'{', inside @ ..] => {
            matches!(inside.trim_ascii_start(), [b'"' | b'/' | b'\\', ..])
        }
        other => matches!(other, [b'/' | b'\\', ..]),
    }
}

/// Whether a name may be that of a string constant, given the `rest` of its text: `= "a"`, `[] = PREFIX "a"`,
/// `{"a"}`, `<Pot>() {…}` or `() const { return "a"; }`. What follows a comment or a directive may be anything.
fn may_be_string_constant(rest: &[u8]) -> bool {
    let may_be_text = |value: &[u8]| {
        let value = value.trim_ascii_start();
        let (word, after) = value.split_at(word_end(value, 0));
        matches!(after, [b'"' | b'/' | b'\\' | b'#', ..])
            || is_macro_like(&String::from_utf8_lossy(word))
    };
    match rest.trim_ascii_start() {
        [b'=' | b'{', value @ ..] => may_be_text(value),
        [b'(', after @ ..] => match memchr::memchr2(b';', b'{', after) {
            Some(end) if after[end] == b'{' => {
                let body = after[end + 1..].trim_ascii_start();
                may_be_text(body.strip_prefix(b"return").unwrap_or(body))
            }
            _ => false,
        },
        other => matches!(other, [b'[' | b'<' | b'/' | b'\\' | b'#', ..]),
    }
}

/// Whether the word at `at` may be a function that a trigger is given, as in `def("a", &f)`.
fn may_be_bound(text: &[u8], at: usize, rules: &Rules) -> bool {
    let is_called = text[word_end(text, at)..].starts_with(b"(");
    let may_bind = |word: &str| is_trigger(rules, word, "(") || binds_in_chain(rules, word);
    let has_binder = |start: &[u8]| words(&String::from_utf8_lossy(start)).any(may_bind);
    !is_called && statement_before(text, at).is_none_or(has_binder)
}

/// Whether some code has a word of a rule. What is handed to a macro is found in another way.
fn may_name_rule(code: &[u8], rules: &Rules) -> bool {
    let is_ruled = |word: &str| rules.named(Language::Cpp, word).next().is_some();
    words(&String::from_utf8_lossy(code)).any(is_ruled)
}

fn has_all_words(needle: &Needle, text: &[u8]) -> bool {
    words(spelling::head(&needle.name)).rev().skip(1).all(|word| contains_word(text, word))
}

/// Whether a text could answer one needle. [`Spelled`] says the same of many at once.
pub fn spells(needle: &Needle, text: &str, rules: &Rules) -> bool {
    let text = text.as_bytes();
    let Some(word) = spelling::last_word(&needle.name) else { return true };
    find_word(text, word).any(|at| is_in_place(needle, text, at, rules))
        && has_all_words(needle, text)
}

/// Gives `visit` the start and the end of each word that holds a literal, until it returns false.
fn each_word_with(literals: &Literals, text: &[u8], mut visit: impl FnMut(usize, usize) -> bool) {
    let mut seen_until = 0;
    literals.each(text, |hit| {
        if hit < seen_until {
            return true;
        }
        let word = word_around(text, hit);
        let start = word.start as usize;
        let end = word.end as usize;
        seen_until = end;
        // The first letter may belong to an escape.
        let mut starts = (start..end).take(2).filter(|start| is_word_at(text, *start, end));
        starts.all(|start| visit(start, end))
    });
}

/// For each first byte, one bit for each length that a sought word has. Few other words pass, and it costs less than a hash.
struct Outlines([u64; 256]);

impl Outlines {
    fn new<'w>(words: impl Iterator<Item = &'w [u8]>) -> Outlines {
        let mut lengths = [0; 256];
        for word in words {
            lengths[usize::from(word[0])] |= 1 << (word.len() % 64);
        }
        Outlines(lengths)
    }

    #[inline(always)]
    fn may_hold(&self, first: u8, length: usize) -> bool {
        self.0[usize::from(first)] >> (length % 64) & 1 != 0
    }
}

/// Needles, prepared for one search of each text.
pub struct Spelled<'n> {
    needles: &'n [&'n Needle],
    /// The numbers of the needles, by their last words.
    by_word: FxHashMap<&'n [u8], Vec<usize>>,
    /// Those whose names have no word, and which any text may answer.
    wordless: Vec<usize>,
    /// Without them, every word of a text is looked up.
    literals: Option<Literals>,
    /// Of the last words.
    probes: Vec<Probe>,
    outlines: Outlines,
    filter: BloomFilter,
    rules: &'n Rules,
}

impl<'n> Spelled<'n> {
    pub fn new(needles: &'n [&'n Needle], rules: &'n Rules) -> Spelled<'n> {
        let mut by_word = FxHashMap::<&[u8], Vec<usize>>::default();
        let mut wordless = Vec::new();
        let mut all = Vec::new();
        for (number, needle) in needles.iter().enumerate() {
            match spelling::last_word(&needle.name) {
                Some(word) => {
                    by_word.entry(word.as_bytes()).or_default().push(number);
                    all.push(word);
                }
                None => wordless.push(number),
            }
        }
        // A search for `max` meets `max_pool` too.
        all.sort_unstable_by_key(|word| word.len());
        let mut shortest: Vec<String> = Vec::new();
        for word in all {
            if shortest.len() <= MOST_LITERALS && !shortest.iter().any(|it| word.contains(it)) {
                shortest.push(word.to_owned());
            }
        }
        let probes: Vec<Probe> = by_word.keys().map(|word| Probe::of_bytes(word)).collect();
        let filter = BloomFilter::new(&probes);
        let has_short = shortest.len() > 1 && shortest[0].len() < SHORTEST_LITERAL;
        let literals = if shortest.len() > MOST_LITERALS || has_short {
            None
        } else {
            Literals::new(&shortest)
        };
        let outlines = Outlines::new(by_word.keys().copied());
        Spelled { needles, by_word, wordless, literals, probes, outlines, filter, rules }
    }

    /// The words of which a text must have one to answer, if that is so.
    pub fn words(&self) -> Option<&[Probe]> {
        self.wordless.is_empty().then_some(&self.probes)
    }

    /// The numbers of the needles that a text could answer.
    pub fn answered_by(&self, text: &str) -> Vec<usize> {
        let text = text.as_bytes();
        let mut found = FxHashSet::from_iter(self.wordless.clone());
        let mut try_word = |start: usize, end: usize| {
            for &number in self.by_word.get(&text[start..end]).into_iter().flatten() {
                let needle = self.needles[number];
                if !found.contains(&number) && is_in_place(needle, text, start, self.rules) {
                    found.insert(number);
                }
            }
            found.len() < self.needles.len()
        };
        match &self.literals {
            Some(literals) => each_word_with(literals, text, try_word),
            None => {
                let mut probe = |start, end| {
                    if self.filter.may_hold(Probe::at(text, start, end)) {
                        try_word(start, end);
                    }
                };
                // Called through a pointer, it leaves the loop small enough to be inlined.
                let probe: &mut dyn FnMut(usize, usize) = &mut probe;
                each_word(
                    text,
                    #[inline(always)]
                    |start, end| {
                        if self.outlines.may_hold(text[start], end - start) {
                            probe(start, end);
                        }
                    },
                );
            }
        }
        found.into_iter().filter(|number| has_all_words(self.needles[*number], text)).collect()
    }
}
