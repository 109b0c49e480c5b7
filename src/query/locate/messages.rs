//! The statement that has made an error's text.
//!
//! One pass searches every file for short runs of each message's words. In the files that have most of those, the
//! literals of each statement are laid on the message, in order, and the values are what is left between them.

use super::frames;
use crate::catalog::Catalog;
use crate::index::{Index, map_all};
use crate::model::{Certainty, FileId, Key, Kind, Role, Site, Table};
use crate::printed::{SourcePlace, pattern};
use crate::query::locations::prefer;
use crate::source::{Family, Language, Span};
use crate::syntax::statements::each_statement;
use crate::syntax::units::inside_quotes;
use crate::syntax::{Token, TokenKind};
use aho_corasick::{AhoCorasick, MatchKind};
use regex::Regex;
use std::collections::BTreeSet;
use std::sync::LazyLock;

/// Bytes in a run of words that is searched for, and the fewest that a statement must explain.
const RUN_BYTES: usize = 12;
const MOST_RUNS: usize = 24;
/// Files whose statements are compared with one message.
const MOST_FILES: usize = 24;
/// Statements that are given if they fit equally well, and if they fit nearly as well as the best.
const MOST_EQUALS: usize = 12;
const MOST_RIVALS: usize = 4;
/// Bytes of a message that stand as its key.
const KEY_BYTES: usize = 100;

/// What a literal leaves to a value, or to another line: `{}`, `{size:>3}`, `%5.2f` and `\n`.
static HOLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\{[^{}]*\}|%[-+#0-9.*]*[lhz]*[a-zA-Z]|\\[nt\r\n]|\n"));
/// What the runtime puts first: `RuntimeError: `, `what():  `, or a log's time and place.
static LEAD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:[A-Za-z_.0-9]*(?:Error|Exception|Warning): |what\(\): |\[[^\]]*\] |[^ ]+:[0-9]+: )+",
    )
});
/// The condition that a macro prints: `Check failed: (a < b) is false`, or `Assertion `a < b` failed`.
static CONDITION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"Check failed: \((.+?)\) is false|Check failed: (.+?)(?: \([^()]* vs\. |: |$)|Assertion `(.+?)[`'] failed|assertion failed: (.+)|Expected (.+?) to be true, but got false",
    )
});

fn with_single_spaces(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

struct Message {
    text: String,
    condition: Option<String>,
}

/// How well a statement explains a message.
#[derive(Clone, Copy)]
struct Fit {
    file: FileId,
    span: Span,
    /// Bytes of the message that it has, and bytes of its own literals that the message lacks.
    explained: usize,
    spare: usize,
}

impl Message {
    fn new(line: &str) -> Message {
        let text = LEAD.replace(&with_single_spaces(line), "").into_owned();
        let condition = CONDITION
            .captures(&text)
            .and_then(|it| Some(it.iter().skip(1).flatten().next()?.as_str().to_owned()));
        Message { text, condition }
    }

    /// The shortest runs of words that are rare enough to search for. A word with a digit, or with a sign inside it,
    /// is probably a value.
    fn runs(&self) -> Vec<String> {
        let words: Vec<&str> = self.text.split(' ').collect();
        let is_sign = |it: char| !it.is_alphanumeric() && it != '_';
        let is_plain = |word: &&&str| {
            !word.contains(|it: char| it.is_ascii_digit())
                && !word.trim_matches(is_sign).contains(['=', '[', '(', '/'])
        };
        let mut runs = Vec::new();
        for start in 0..words.len() {
            let mut run = String::new();
            for word in words[start..].iter().take_while(is_plain) {
                run.extend([" ", word]);
                if run.trim_matches(is_sign).len() >= RUN_BYTES {
                    runs.push(run.trim_matches(is_sign).to_owned());
                    break;
                }
            }
        }
        let step = runs.len().div_ceil(MOST_RUNS).max(1);
        runs.into_iter().step_by(step).chain(self.condition.clone()).collect()
    }

    fn fit(&self, file: FileId, statement: &[Token]) -> Option<Fit> {
        let mut fit = Fit { file, span: statement[0].span, explained: 0, spare: 0 };
        let mut rest = self.text.as_str();
        for literal in statement.iter().filter(|it| it.kind == TokenKind::Text) {
            for piece in HOLE.split(inside_quotes(literal.text)) {
                let piece = with_single_spaces(&piece.replace("\\\"", "\"").replace("\\'", "'"));
                let piece = piece.trim_matches('\\');
                match rest.find(piece) {
                    _ if piece.len() < 3 => {}
                    Some(at) => {
                        if fit.explained == 0 {
                            fit.span = literal.span;
                        }
                        fit.explained += piece.len();
                        rest = &rest[at + piece.len()..];
                    }
                    None => fit.spare += piece.len(),
                }
            }
        }
        if let Some(condition) = &self.condition {
            let code: String = statement.iter().map(|it| it.text).collect();
            let is_check = statement[0].text.to_lowercase().contains("check")
                || statement[0].text.to_lowercase().contains("assert");
            if is_check
                && fit.spare == 0
                && code.contains(&format!("({}", condition.replace(' ', "")))
            {
                fit.explained += condition.len() + self.text.len() / 3;
            }
        }
        // Either most of the statement is in the message, or it has further lines, and explains nearly all of this one.
        let share = 100 * fit.explained / self.text.len().max(1);
        let is_whole =
            2 * fit.explained >= 3 * fit.spare && (share >= 35 || fit.explained >= 4 * RUN_BYTES);
        (fit.explained >= RUN_BYTES
            && (is_whole || (share >= 75 && fit.explained >= 2 * RUN_BYTES)))
            .then_some(fit)
    }

    /// The statements of a file that fit. `hits` are the offsets of its runs there.
    fn fits_in(&self, index: &Index, file: FileId, hits: &[u32]) -> Vec<Fit> {
        let mut fits = Vec::new();
        each_statement(index.language(file), &index.text(file).text, |statement| {
            let span = statement[0].span.join(statement[statement.len() - 1].span);
            let has_hit = hits
                .get(hits.partition_point(|it| *it < span.start))
                .is_some_and(|it| span.contains(*it));
            // A docstring or a test only quotes a message.
            let quotes = |it: &Token| {
                it.is_word()
                    && ["aises", "EXPECT_", "regex"].iter().any(|word| it.text.contains(word))
            };
            if has_hit && statement.len() > 1 && !statement.iter().any(quotes) {
                fits.extend(self.fit(file, statement));
            }
        });
        fits
    }

    fn best_sites(&self, index: &Index, mut fits: Vec<Fit>) -> Vec<Site> {
        prefer(&mut fits, |it| !index.is_test(it.file));
        fits.sort_by_key(|it| {
            (std::cmp::Reverse(it.explained), it.spare, index.tree().order(it.file), it.span)
        });
        let best = fits.first().map_or(0, |it| it.explained);
        let equals = fits.iter().take_while(|it| it.explained == best).count();
        let rivals = fits.iter().take_while(|it| 10 * it.explained >= 8 * best).count();
        fits.truncate(equals.min(MOST_EQUALS).max(rivals.min(MOST_RIVALS)));
        let certainty = Certainty::guessed_if(fits.len() > 1 || fits.iter().any(|it| it.spare > 0));
        let site = |fit: &Fit| {
            let key = Key::new(
                self.key(),
                Kind::Message,
                Table::Library,
                index.language(fit.file).name(),
            );
            Site::new(key, Role::Reference, fit.file, fit.span).at_most(certainty)
        };
        fits.iter().map(site).collect()
    }

    fn key(&self) -> &str {
        &self.text[..self.text.floor_char_boundary(KEY_BYTES)]
    }
}

/// The runs that a file has: the number of each, and its offset.
struct Hits {
    file: FileId,
    runs: Vec<(usize, u32)>,
}

fn search(index: &Index, runs: &[&str]) -> Vec<Hits> {
    let finder = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(runs);
    let Some(finder) = finder.ok().filter(|_| !runs.is_empty()) else { return Vec::new() };
    let can_raise = |file| {
        matches!(index.language(file), Language::Cpp | Language::Rust)
            || index.language(file).is_in(Family::Python)
    };
    index.each_text("messages", can_raise, |file, text| {
        let mut found = Vec::new();
        let mut from = 0;
        // Runs overlap, so the search goes on inside each.
        while let Some(hit) = finder.find(&text.as_bytes()[from..]) {
            found.push((hit.pattern().as_usize(), (from + hit.start()) as u32));
            from += hit.start() + 1;
        }
        (!found.is_empty()).then_some(Hits { file, runs: found })
    })
}

/// For each line, the statements that may have made it, the best first.
pub fn find(index: &Index, lines: &[&str]) -> Vec<Vec<Site>> {
    let messages: Vec<Message> = lines.iter().map(|line| Message::new(line)).collect();
    let distinct: BTreeSet<String> = messages.iter().flat_map(Message::runs).collect();
    let runs: Vec<&str> = distinct.iter().map(String::as_str).collect();
    let all_hits = search(index, &runs);
    let mut found = Vec::new();
    for (message, line) in messages.iter().zip(lines) {
        let is_own: Vec<bool> = runs.iter().map(|run| message.text.contains(run)).collect();
        let mut files = Vec::new();
        for Hits { file, runs } in &all_hits {
            let (numbers, offsets): (BTreeSet<usize>, Vec<u32>) =
                runs.iter().copied().filter(|(number, _)| is_own[*number]).unzip();
            files.extend((!offsets.is_empty()).then_some((numbers.len(), *file, offsets)));
        }
        files.sort_by_key(|(count, file, _)| {
            (index.is_test(*file), std::cmp::Reverse(*count), index.tree().order(*file))
        });
        let most = files.first().map_or(0, |(count, ..)| *count);
        files.retain(|(count, ..)| 3 * count >= most);
        files.truncate(MOST_FILES);
        let fits =
            map_all(&files, |(_, file, offsets)| message.fits_in(index, *file, offsets)).concat();
        let mut sites = message.best_sites(index, fits);
        if let Some(place) = SourcePlace::within(line) {
            let named = frames::files_at(index, &place.path);
            prefer(&mut sites, |site| named.contains(&site.file));
            if sites.is_empty() {
                sites = frames::line_at(index, &place, message.key(), Kind::Message);
            }
        }
        found.push(sites);
    }
    found
}
