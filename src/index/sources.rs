//! The words of a C++ file that can go into a name, short of expanding anything.
//!
//! A name that is no identifier of the code comes from the heads of strings, and from what macros
//! are given or hold. Any word in capitals may be a macro. Most calls of macros, though, are
//! statements such as `CHECK(size > 0);`, which are never expanded, and so give nothing.

use super::arguments::ArgumentLists;
use super::macros::ScannedDefine;
use super::probes::{Probe, each_capital_word, each_probe, word_end};
use super::strings::each_string_head;
use crate::dialect::cpp::is_trigger;
use crate::model::Rules;
use crate::source::statements::starts_statement;
use crate::source::{find_word, is_macro_like, is_word_byte};
use rustc_hash::FxHashSet;

/// How often a file's bytes may be passed over in the search for closing parentheses.
const EFFORT: usize = 8;
/// Names in lower case that are each searched for. Past either limit, all words count.
const MOST_CALLEES: usize = 64;

/// What tells the calls that matter from the others.
pub struct CalleeFilter<'c> {
    pub rules: &'c Rules,
    /// The calls, beside macros, whose arguments are names.
    pub named: &'c [&'c str],
    /// The macros of headers that are expanded wherever they stand.
    pub expanded: &'c FxHashSet<Probe>,
}

#[derive(Default)]
pub struct Sources {
    pub words: Vec<Probe>,
    /// Those of them that may name a macro.
    pub capitals: Vec<Probe>,
    /// The macros whose calls were taken to give nothing.
    pub passed_over: Vec<Probe>,
    /// One of the file's own macros may be expanded wherever it stands.
    pub has_expanded_macro: bool,
}

/// A word that may be called, and so hand its arguments to a macro.
struct Callee {
    start: usize,
    end: usize,
    probe: Probe,
    /// Its call is expanded, or takes a name, wherever it stands.
    is_active: bool,
}

impl Sources {
    /// `defines` are the file's own macros.
    pub fn of(text: &str, defines: &[ScannedDefine], callees: &CalleeFilter) -> Sources {
        let mut sources =
            Sources { words: Vec::with_capacity(text.len() / 64), ..Sources::default() };
        each_string_head(text, |word| sources.words.push(word));
        for define in defines {
            sources.words.extend(&define.words);
            sources.has_expanded_macro |=
                define.is_expanded || define.words.iter().any(|it| callees.expanded.contains(it));
        }
        let mut all = capitals(text, callees);
        let is_read =
            add_lower_case(text, defines, callees, &mut all) && sources.add_calls(text, &all);
        if !is_read {
            each_probe(text, |word| sources.words.push(word));
            sources.capitals = all.iter().map(|callee| callee.probe).collect();
        }
        sources
    }

    /// Adds the callees that may be expanded, with their arguments. False, if that takes too long.
    fn add_calls(&mut self, text: &str, all: &[Callee]) -> bool {
        let bytes = text.as_bytes();
        // `FOR_EACH(REGISTER, a, b);` is expanded for the macro that it is given.
        let is_handed_on = |it: &Callee| it.is_active && !is_called(bytes, it.end);
        let is_any_expanded = self.has_expanded_macro || all.iter().any(is_handed_on);
        let mut read = ArgumentLists::default();
        let mut effort = 0;
        for callee in all {
            let may_be_idle = !is_any_expanded && !callee.is_active && callee.start >= read.end;
            if may_be_idle && is_plain_statement(bytes, callee) {
                self.passed_over.push(callee.probe);
                continue;
            }
            self.words.push(callee.probe);
            self.capitals.push(callee.probe);
            // A call inside another is passed over, unless that one took it for a comment or a
            // literal: the outer call may itself stand in one, and so be misread.
            let start = callee.end;
            if start < read.end && !read.is_unread(start) {
                continue;
            }
            let arguments = ArgumentLists::after(text, start);
            if arguments.end > read.end.max(start) {
                each_probe(&text[read.end.max(start)..arguments.end], |word| self.words.push(word));
            }
            effort += arguments.passed.max(arguments.end - start);
            if effort > EFFORT * text.len() {
                return false;
            }
            if arguments.end > read.end {
                read = arguments;
            }
        }
        true
    }
}

/// Whether a name is followed by something that no whole argument is.
fn is_called(bytes: &[u8], end: usize) -> bool {
    bytes[end..].trim_ascii_start().first().is_some_and(|next| *next == b'(' || is_word_byte(*next))
}

/// As `CHECK(size > 0)` is after a `;`. `DEPRECATED(API int f(void))` may be expanded for its `API`.
fn is_plain_statement(bytes: &[u8], callee: &Callee) -> bool {
    let Some(inside) = bytes[callee.end..].strip_prefix(b"(") else { return false };
    let inside = inside.trim_ascii_start();
    let (first, rest) = inside.split_at(word_end(inside, 0));
    let may_be_prototype = !first.iter().any(u8::is_ascii_lowercase)
        && rest.trim_ascii_start().first().is_some_and(|b| is_word_byte(*b) || b"/\\#".contains(b));
    !may_be_prototype && starts_statement(bytes, callee.start)
}

/// The words in capitals, in order.
fn capitals(text: &str, callees: &CalleeFilter) -> Vec<Callee> {
    let bytes = text.as_bytes();
    let mut all = Vec::with_capacity(text.len() / 128);
    each_capital_word(bytes, |start, end| {
        let probe = Probe::at(bytes, start, end);
        let is_active =
            callees.expanded.contains(&probe) || is_trigger(callees.rules, &text[start..end], "(");
        all.push(Callee { start, end, probe, is_active });
    });
    all
}

/// Adds the file's own macros that are not in capitals, and the calls whose arguments are names.
/// False, if they are too many.
fn add_lower_case(
    text: &str,
    defines: &[ScannedDefine],
    callees: &CalleeFilter,
    all: &mut Vec<Callee>,
) -> bool {
    let defined = defines.iter().map(|define| &*define.name).filter(|name| !is_macro_like(name));
    let mut names: Vec<&str> = defined.chain(callees.named.iter().copied()).collect();
    names.sort_unstable();
    names.dedup();
    if names.len() > MOST_CALLEES {
        return false;
    }
    for name in &names {
        let probe = Probe::of(name);
        let is_active = callees.named.contains(name);
        let at = |start| Callee { start, end: start + name.len(), probe, is_active };
        all.extend(find_word(text.as_bytes(), name).map(at));
    }
    if !names.is_empty() {
        all.sort_unstable_by_key(|callee| callee.end);
    }
    true
}
