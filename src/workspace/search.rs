//! Finding any of a few literals in a file's bytes, with ripgrep's matcher and searcher.

use super::{Unreadable, platform};
use grep_matcher::Matcher;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder, Sink, SinkMatch, sinks};
use memchr::memmem::Finder;
use std::cell::RefCell;

thread_local! {
    /// It leaves the bytes as they are, so that offsets hold.
    static SEARCHER: RefCell<Searcher> =
        RefCell::new(SearcherBuilder::new().line_number(false).bom_sniffing(false).build());
}

/// A set of literals without line breaks.
pub enum Literals {
    /// `memmem` is several times faster than a set of one, and costs nothing to build.
    One(Box<Finder<'static>>),
    Several(Box<RegexMatcher>),
}

impl Literals {
    /// Nothing, if they are too many for the matcher.
    pub fn new(literals: &[String]) -> Option<Literals> {
        if let [one] = literals {
            return Some(Literals::One(Box::new(Finder::new(one).into_owned())));
        }
        let matcher = RegexMatcherBuilder::new()
            .fixed_strings(true)
            .line_terminator(Some(b'\n'))
            .build_literals(literals);
        Some(Literals::Several(Box::new(matcher.ok()?)))
    }

    /// Calls `visit` with the start of each match, overlapping ones too, until it returns false.
    pub fn each(&self, text: &[u8], mut visit: impl FnMut(usize) -> bool) {
        match self {
            Literals::One(finder) => {
                let mut from = 0;
                while let Some(distance) = text.get(from..).and_then(|rest| finder.find(rest)) {
                    if !visit(from + distance) {
                        return;
                    }
                    from += distance + 1;
                }
            }
            Literals::Several(matcher) => {
                // A slice cannot fail to be read, and the sink never fails.
                let sink = Starts { matcher, visit };
                let _ = SEARCHER.with_borrow_mut(|s| s.search_slice(&**matcher, text, sink));
            }
        }
    }
}

/// Whether a file of any size is text, and has a word or something longer that holds it.
pub fn may_hold_text(path: &str, word: &str) -> Result<bool, Unreadable> {
    let Ok(matcher) = RegexMatcherBuilder::new().fixed_strings(true).build(word) else {
        return Ok(true);
    };
    let file = platform::open_regular(path.as_ref()).map_err(Unreadable::Io)?;
    let mut is_found = false;
    let stop = sinks::Bytes(|_, _| {
        is_found = true;
        Ok(false)
    });
    let mut searcher = SearcherBuilder::new().binary_detection(BinaryDetection::quit(0)).build();
    searcher.search_reader(matcher, file, stop).map_err(Unreadable::Io)?;
    Ok(is_found)
}

/// Turns the searcher's matching lines into the starts of the matches in them.
struct Starts<'a, F> {
    matcher: &'a RegexMatcher,
    visit: F,
}

impl<F: FnMut(usize) -> bool> Sink for Starts<'_, F> {
    type Error = std::io::Error;

    fn matched(&mut self, _: &Searcher, line: &SinkMatch<'_>) -> Result<bool, Self::Error> {
        let mut from = 0;
        while let Ok(Some(found)) = self.matcher.find_at(line.bytes(), from) {
            if !(self.visit)(line.absolute_byte_offset() as usize + found.start()) {
                return Ok(false);
            }
            from = found.start() + 1;
        }
        Ok(true)
    }
}
