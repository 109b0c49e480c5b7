//! Expanding a Rust file's own `macro_rules!`. Each token keeps its place: in the body, or in the call.

use super::{Code, Token};
use crate::source::limits;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// `(matcher) => { body }`, by the insides of its brackets.
struct MacroRule {
    matcher: Range<usize>,
    body: Range<usize>,
}

/// What a matcher's `$name` has taken: tokens, or one thing for each turn of a repetition.
enum Captured {
    Tokens(Range<usize>),
    Turns(Vec<Captured>),
}

type Captures<'a> = FxHashMap<&'a str, Captured>;

/// `$( … ),*`
struct Repetition {
    inside: Range<usize>,
    separator: Option<usize>,
    /// The token after it.
    end: usize,
}

fn repetition(code: &Code, dollar: usize) -> Option<Repetition> {
    if !code.is(dollar, "$") || !code.is(dollar + 1, "(") {
        return None;
    }
    let after = code.next(dollar + 1);
    let separator = (!matches!(code.text(after), "*" | "+" | "?")).then_some(after);
    Some(Repetition {
        inside: code.inside(dollar + 1),
        separator,
        end: separator.map_or(after, |it| it + 1) + 1,
    })
}

/// The names of the variables among some tokens.
fn variables<'c, 'a>(
    code: &'c Code<'a>,
    range: Range<usize>,
) -> impl Iterator<Item = &'a str> + 'c {
    range.filter(|at| code.is(*at, "$")).filter_map(|at| code.word(at + 1))
}

/// Where a fragment of some kind ends that starts at `at`.
fn fragment_end(code: &Code, kind: &str, at: usize, end: usize) -> Option<usize> {
    let past = |is_end: &dyn Fn(usize) -> bool| {
        let mut next = at;
        while next < end && !is_end(next) {
            let is_generic = code.word(next).is_some() || code.is(next, "::");
            next = if is_generic { code.after_angles(next + 1) } else { code.next(next) };
        }
        next.min(end)
    };
    let found = match kind {
        "vis" if code.is(at, "pub") => {
            if code.is(at + 1, "(") {
                code.next(at + 1)
            } else {
                at + 1
            }
        }
        "vis" => return Some(at),
        "ident" => code.word(at).map(|_| at + 1)?,
        "tt" | "literal" | "lifetime" | "block" => code.next(at),
        "item" => code.next(past(&|it| matches!(code.text(it), "{" | ";"))),
        "ty" | "path" => {
            past(&|it| matches!(code.text(it), "," | ";" | "=>" | "=" | "{" | ":" | "as" | "where"))
        }
        _ => past(&|it| matches!(code.text(it), "," | ";" | "=>")),
    };
    (at < found && found <= end).then_some(found)
}

/// Matches the start of `given`, and gives the token after what was taken.
fn capture<'a>(
    code: &Code<'a>,
    matcher: Range<usize>,
    given: Range<usize>,
    captures: &mut Captures<'a>,
) -> Option<usize> {
    let mut wanted = matcher.start;
    let mut at = given.start;
    while wanted < matcher.end {
        if let Some(Repetition { inside, separator, end }) = repetition(code, wanted) {
            let mut turns: Vec<Captures> = Vec::new();
            loop {
                let is_separated = separator.is_some() && !turns.is_empty();
                let start = at + usize::from(is_separated);
                let mut turn = Captures::default();
                let fits = !is_separated || separator.is_some_and(|it| code.is(at, code.text(it)));
                match capture(code, inside.clone(), start..given.end, &mut turn) {
                    Some(next) if fits && next > start => at = next,
                    _ => break,
                }
                turns.push(turn);
            }
            for name in variables(code, inside) {
                captures.insert(
                    name,
                    Captured::Turns(turns.iter_mut().filter_map(|it| it.remove(name)).collect()),
                );
            }
            wanted = end;
        } else if code.is(wanted, "$") && code.is(wanted + 2, ":") {
            let next = fragment_end(code, code.text(wanted + 3), at, given.end)?;
            captures.insert(code.text(wanted + 1), Captured::Tokens(at..next));
            at = next;
            wanted += 4;
        } else {
            if at >= given.end || !code.is(at, code.text(wanted)) {
                return None;
            }
            let is_bracket = code.next(wanted) > wanted + 1;
            if is_bracket
                && capture(code, code.inside(wanted), code.inside(at), captures)?
                    != code.inside(at).end
            {
                return None;
            }
            at = code.next(at);
            wanted = code.next(wanted);
        }
    }
    Some(at)
}

/// Writes out a body. `turns` are the numbers of the turns of the repetitions around it.
fn transcribe<'a>(
    code: &Code<'a>,
    body: Range<usize>,
    captures: &Captures,
    turns: &[usize],
    output: &mut Vec<Token<'a>>,
) {
    let value = |name: &str| {
        turns.iter().try_fold(captures.get(name)?, |it, turn| match it {
            Captured::Turns(each) => each.get(*turn),
            Captured::Tokens(_) => Some(it),
        })
    };
    let mut at = body.start;
    while at < body.end && output.len() <= limits::MACRO_TOKENS {
        if let Some(Repetition { inside, separator, end }) = repetition(code, at) {
            let count = |name| {
                if let Captured::Turns(each) = value(name)? { Some(each.len()) } else { None }
            };
            for turn in 0..variables(code, inside.clone()).find_map(count).unwrap_or(0) {
                output.extend(separator.filter(|_| turn > 0).map(|it| code.tokens[it]));
                transcribe(code, inside.clone(), captures, &[turns, &[turn]].concat(), output);
            }
            at = end;
        } else if code.is(at, "$")
            && let Some(Captured::Tokens(tokens)) = value(code.text(at + 1))
        {
            output.extend_from_slice(code.slice(tokens.clone()));
            at += 2;
        } else {
            output.push(code.tokens[at]);
            at += 1;
        }
    }
}

/// The opening bracket of each macro's rules, by its name.
fn definitions<'a>(code: &Code<'a>) -> FxHashMap<&'a str, usize> {
    let keywords = (0..code.end()).filter(|at| code.is(*at, "macro_rules") && code.is(at + 1, "!"));
    keywords.map(|at| (code.text(at + 2), at + 3)).collect()
}

fn rules(code: &Code, open: usize) -> impl Iterator<Item = MacroRule> {
    let arrows = code.level(code.inside(open)).filter(|at| code.is(*at, "=>"));
    arrows.map(|arrow| MacroRule {
        matcher: code.inside(code.partner(arrow - 1)),
        body: code.inside(arrow + 1),
    })
}

/// The tokens with each call of a wanted macro expanded once. Nothing, if there is no such call.
fn expand_once<'a>(code: &Code<'a>, wanted: &FxHashMap<&'a str, usize>) -> Option<Vec<Token<'a>>> {
    let mut output = Vec::new();
    let mut is_changed = false;
    let mut at = 0;
    while at < code.end() {
        let is_definition = code.is(at, "macro_rules");
        let end = if is_definition { code.next(at + 3).min(code.end()) } else { at + 1 };
        let given = code.inside(at + 2);
        let fitting = |rule: MacroRule| {
            let mut captures = Captures::default();
            (capture(code, rule.matcher, given.clone(), &mut captures)? == given.end)
                .then_some((rule.body, captures))
        };
        let called = wanted.get(code.text(at)).filter(|_| code.is(at + 1, "!") && !is_definition);
        match called.and_then(|open| rules(code, *open).find_map(fitting)) {
            Some((body, captures)) => {
                transcribe(code, body, &captures, &[], &mut output);
                is_changed = true;
                at = code.next(at + 2);
            }
            None => {
                output.extend_from_slice(code.slice(at..end));
                at = end;
            }
        }
    }
    is_changed.then_some(output)
}

/// The macros whose bodies have a telling word, or call one that has.
fn telling<'a>(code: &Code<'a>, is_telling: fn(&str) -> bool) -> FxHashMap<&'a str, usize> {
    let mut rest = definitions(code);
    let mut found = FxHashMap::default();
    for _ in 0..limits::ALIASES {
        let tells = |word: &str| is_telling(word) || found.contains_key(word);
        let new: Vec<_> = rest
            .extract_if(|_, open| code.slice(code.inside(*open)).iter().any(|it| tells(it.text)))
            .collect();
        found.extend(new);
    }
    found
}

/// The code with the calls of those of its macros expanded that lead to a telling word, and without their
/// definitions. An error names the limit that was met.
pub fn expand<'a>(mut code: Code<'a>, is_telling: fn(&str) -> bool) -> Result<Code<'a>, String> {
    for _ in 0..limits::LINK_DEPTH {
        let wanted = telling(&code, is_telling);
        if wanted.is_empty() {
            return Ok(code);
        }
        let Some(tokens) = expand_once(&code, &wanted) else {
            let mut is_kept = vec![true; code.end()];
            wanted
                .values()
                .for_each(|open| is_kept[open - 3..code.next(*open).min(code.end())].fill(false));
            return Code::new(
                code.tokens
                    .iter()
                    .zip(is_kept)
                    .filter_map(|(it, is_kept)| is_kept.then_some(*it))
                    .collect(),
            );
        };
        if tokens.len() > limits::MACRO_TOKENS {
            break;
        }
        code = Code::new(tokens)?;
    }
    Err(format!(
        "expands macros beyond the limit of {} tokens or {} rounds",
        limits::MACRO_TOKENS,
        limits::LINK_DEPTH
    ))
}
