//! The text that a file must contain to answer a needle.
//!
//! A pattern has a few literals for the searcher, and a test for each place where one matches. The
//! test may pass too often, but never too seldom: that would lose an answer.

use crate::model::{Effect, Needle, Rules};
use crate::source::{Language, contains_word, is_macro_like, is_word_byte, word_around};

/// How far back the call around a match is looked for.
const LOOK_BACK: usize = 1000;

/// What a match says about its file.
#[derive(Clone, PartialEq)]
pub enum Hit {
    /// The file is worth reading.
    Sure,
    /// The match is an argument of this call, so the file is worth reading if that is a macro that makes names.
    Argument(String),
}

pub struct Pattern<'a> {
    needle: &'a Needle,
    rules: &'a Rules,
    name: &'a [u8],
    /// The lengths of the name's starts that a macro's argument could spell.
    cuts: Vec<usize>,
}

fn last_word(text: &[u8]) -> &str {
    let word = word_around(text, text.len());
    std::str::from_utf8(&text[word.start as usize..]).unwrap_or("")
}

/// The name of the innermost call around `at`.
pub fn callee(text: &[u8], at: usize) -> Option<&str> {
    let mut depth = 0;
    for open in (at.saturating_sub(LOOK_BACK)..at).rev() {
        match text[open] {
            b')' => depth += 1,
            b'(' if depth > 0 => depth -= 1,
            b'(' => {
                let before = text[..open].trim_ascii_end();
                if !last_word(before).is_empty() || before.ends_with(b">") {
                    return Some(last_word(before));
                }
            }
            _ => {}
        }
    }
    None
}

impl<'a> Pattern<'a> {
    pub fn new(needle: &'a Needle, rules: &'a Rules) -> Pattern<'a> {
        let name = needle.text().as_bytes();
        let class = |byte: u8| (byte.is_ascii_alphabetic(), byte.is_ascii_digit());
        let is_cut = |&at: &usize| {
            class(name[at - 1]) != class(name[at])
                || (name[at].is_ascii_uppercase() && name[at - 1].is_ascii_lowercase())
        };
        let cuts = (1..name.len())
            .take_while(|&at| is_word_byte(name[at - 1]))
            .filter(|at| is_cut(at) && !name.contains(&b':'))
            .collect();
        Pattern { needle, rules, name, cuts }
    }

    /// The literals to search for in a language; none if every file has to be read.
    pub fn literals(&self, language: Language) -> Vec<String> {
        let name = self.needle.text();
        match (self.needle, language) {
            (_, Language::TableGen) => vec!["def".to_owned(), "class".to_owned()],
            (_, Language::Rust) => ["pyo3", "#[py", "PyModule"].map(str::to_owned).into(),
            (Needle::Export, _) => {
                self.rules.python_calls(Effect::Export).map(str::to_owned).collect()
            }
            (Needle::Definition, _) => self
                .rules
                .python_calls(Effect::Definition)
                .chain(["class ", "library"])
                .map(str::to_owned)
                .collect(),
            (Needle::Fact(_), Language::Cpp) => {
                let starts = [
                    format!("\"{}", &name[..name.ceil_char_boundary(2)]),
                    format!("\"{}\"", &name[..name.ceil_char_boundary(1)]),
                ];
                let arguments = self
                    .cuts
                    .iter()
                    .flat_map(|&cut| [",", ")"].map(|end| [&name[..cut], end].concat()));
                let constructor = (name == "__init__").then(|| "::init".to_owned());
                [name.to_owned(), "##".to_owned()]
                    .into_iter()
                    .chain(starts)
                    .chain(arguments)
                    .chain(constructor)
                    .collect()
            }
            _ => vec![name.to_owned()],
        }
    }

    /// What a match at `at`, of any pattern's literal, says for this needle.
    pub fn test(&self, language: Language, text: &[u8], at: usize) -> Option<Hit> {
        let (before, rest) = text.split_at(at);
        let after = rest.strip_prefix(self.name).filter(|after| {
            !before.last().into_iter().chain(after.first()).any(|byte| is_word_byte(*byte))
        });
        let is_sure = match (self.needle, language) {
            (_, Language::TableGen | Language::Rust) => true,
            (Needle::Export, _) => self.is_export(before, rest),
            (Needle::Definition, _) if rest.starts_with(b"class ") => may_be_wrapped(before),
            (Needle::Definition, _) if rest.starts_with(b"library") => {
                !last_word(before).ends_with('_') && contains_word(text, "torch")
            }
            (Needle::Definition, _) => self
                .rules
                .python_calls(Effect::Definition)
                .any(|call| rest.starts_with(call.as_bytes())),
            (Needle::Fact(_), Language::Cpp) => return self.cpp_fact(text, at, after),
            (Needle::Fact(_), Language::Yaml) => {
                after?.starts_with(b"(") || after?.starts_with(b".")
            }
            (Needle::Fact(_), _) => self.python_fact(text, at, after?),
            (Needle::Function { class, .. }, _) => {
                is_declaration(before, after?, self.needle.text())
                    && class.as_ref().is_none_or(|class| contains_word(text, class))
            }
            (Needle::Class(_), _) => {
                let (after, word) = (after?.trim_ascii_start(), last_word(before.trim_ascii_end()));
                let is_bound = before[at.saturating_sub(200)..]
                    .rsplit(|byte| matches!(byte, b';' | b'('))
                    .next()
                    .is_some_and(|near| memchr::memmem::find(near, b"_<").is_some());
                if !(matches!(word, "class" | "struct")
                    || is_macro_like(word)
                    || is_bound
                    || after.starts_with(b"final"))
                {
                    return argument(text, at, after);
                }
                true
            }
            (Needle::Method(_), _) => {
                after.is_some() && last_word(before.trim_ascii_end()) == "def"
            }
            (Needle::List(_), _) => {
                after.is_some() && last_word(before.trim_ascii_end()) == "define"
            }
            _ => after.is_some(),
        };
        is_sure.then_some(Hit::Sure)
    }

    /// An export that does not say `__name__`, or one that is imported under another name.
    fn is_export(&self, before: &[u8], rest: &[u8]) -> bool {
        let Some(after) = self
            .rules
            .python_calls(Effect::Export)
            .filter_map(|call| rest.strip_prefix(call.as_bytes()))
            .min_by_key(|after| after.len())
        else {
            return false;
        };
        let arguments = after.split(|byte| *byte == b')').next().unwrap_or(after);
        after.starts_with(b" as ")
            || (after.trim_ascii_start().starts_with(b"(")
                && !contains_word(arguments, "__name__")
                && !before.ends_with(b"def "))
    }

    /// A key that macros make is spelled nowhere, but its first piece is: as a string, before `##`, or
    /// as a macro's argument.
    fn cpp_fact(&self, text: &[u8], at: usize, after_name: Option<&[u8]>) -> Option<Hit> {
        let (before, rest) = text.split_at(at);
        if let Some(inner) = rest.strip_prefix(b"\"") {
            let shared = inner.iter().zip(self.name).take_while(|(a, b)| a == b).count();
            let ends = inner.get(shared).is_some_and(|end| {
                matches!(end, b'"' | b'\\')
                    || (shared == self.name.len() && matches!(end, b'(' | b'.' | b' '))
            });
            if shared == 0 || !ends {
                return None;
            }
            // A part of the name counts only if a macro or another literal can continue it.
            let next = inner[shared + 1..].iter().find(|byte| !matches!(byte, b' ' | b'\t'));
            return match next.filter(|_| shared < self.name.len() && inner[shared] == b'"') {
                Some(b',' | b')') => callee(text, at)
                    .filter(|callee| !self.is_rule(callee))
                    .map(|callee| Hit::Argument(callee.to_owned())),
                Some(next)
                    if next.is_ascii_punctuation()
                        && !matches!(next, b'"' | b'#' | b'_' | b'\\' | b'/') =>
                {
                    None
                }
                _ => Some(Hit::Sure),
            };
        }
        if rest.starts_with(b"##") {
            let left = last_word(before.trim_ascii_end());
            let is_first = !before.trim_ascii_end()[..before.trim_ascii_end().len() - left.len()]
                .trim_ascii_end()
                .ends_with(b"#");
            return (!left.is_empty() && is_first && self.name.starts_with(left.as_bytes()))
                .then_some(Hit::Sure);
        }
        if self.name == b"__init__" && rest.starts_with(b"::init") {
            return Some(Hit::Sure);
        }
        if let Some(after) = after_name {
            let mut path =
                before.iter().rev().skip_while(|byte| is_word_byte(**byte) || **byte == b':');
            let is_in_string = path.next() == Some(&b'"') || before.ends_with(b"\"(");
            let is_constant = self.name.starts_with(b"k")
                || is_macro_like(self.needle.text())
                || before.ends_with(b"::");
            let is_last = after
                .trim_ascii_start()
                .first()
                .is_some_and(|end| matches!(end, b',' | b')' | b';'));
            return if is_in_string || (is_constant && is_last && self.may_name_constant(text, at)) {
                Some(Hit::Sure)
            } else {
                argument(text, at, after.trim_ascii_start())
            };
        }
        let word = word_around(text, at);
        let is_start = word.start as usize == at
            && self.cuts.contains(&(word.width() as usize))
            && rest.starts_with(&self.name[..word.width() as usize]);
        is_start
            .then(|| argument(text, at, &text[word.end as usize..]))
            .flatten()
            .filter(|hit| !matches!(hit, Hit::Argument(callee) if self.is_rule(callee)))
    }

    /// Whether a call takes its name whole, and puts none together.
    fn is_rule(&self, callee: &str) -> bool {
        crate::dialect::cpp::is_trigger(self.rules, callee, "(")
    }

    /// Whether a constant here would be the argument of a template call, or be assigned.
    fn may_name_constant(&self, text: &[u8], at: usize) -> bool {
        let path = text[..at]
            .iter()
            .rev()
            .take_while(|byte| is_word_byte(**byte) || **byte == b':')
            .count();
        let before = text[..at - path].trim_ascii_end();
        before.ends_with(b">(")
            || before.strip_suffix(b"=").is_some_and(|name| {
                self.rules.named(Language::Cpp, last_word(name.trim_ascii_end())).next().is_some()
            })
    }

    fn python_fact(&self, text: &[u8], at: usize, after: &[u8]) -> bool {
        let before = &text[..at];
        match before.last() {
            Some(b'"' | b'\'') => {
                after.first().is_some_and(|end| matches!(end, b'"' | b'\'' | b'(' | b'.'))
            }
            Some(b':') => before.ends_with(b"::"),
            _ if matches!(last_word(before.trim_ascii_end()), "def" | "class") => {
                is_decorated(before)
            }
            _ => callee(text, at).is_some_and(|callee| {
                self.rules
                    .named(Language::Python, callee)
                    .any(|rule| rule.role == Effect::Definition)
            }),
        }
    }
}

fn argument(text: &[u8], at: usize, after: &[u8]) -> Option<Hit> {
    let is_whole = after.first().is_some_and(|end| matches!(end, b',' | b')' | b'<'));
    is_whole.then(|| callee(text, at)).flatten().map(|callee| Hit::Argument(callee.to_owned()))
}

/// Whether the line before the last one in `before` may end a decorator.
fn is_decorated(before: &[u8]) -> bool {
    let mut lines = before
        .rsplit(|byte| *byte == b'\n')
        .skip(1)
        .map(<[u8]>::trim_ascii)
        .filter(|line| !line.is_empty() && !line.starts_with(b"#"));
    lines.next().is_some_and(|line| {
        line.starts_with(b"@")
            || (line.contains(&b')') && lines.take(40).any(|line| line.starts_with(b"@")))
    })
}

/// Whether a class's decorator may register it.
fn may_be_wrapped(before: &[u8]) -> bool {
    let lines = before
        .rsplit(|byte| *byte == b'\n')
        .skip(1)
        .take(40)
        .take_while(|line| !line.trim_ascii().is_empty());
    is_decorated(before)
        && lines
            .filter_map(|line| line.trim_ascii().strip_prefix(b"@"))
            .any(|line| crate::dialect::may_register(&String::from_utf8_lossy(line)))
}

/// Whether a name between `before` and `after` is being declared, and not called.
fn is_declaration(before: &[u8], after: &[u8], name: &str) -> bool {
    let mut before = before.trim_ascii_end();
    let after = after.trim_ascii_start();
    if let Some(after) = after.strip_prefix(b")") {
        return before.ends_with(b"(") && after.trim_ascii_start().starts_with(b"(");
    }
    let is_called = after.starts_with(b"(") || after.starts_with(b"<") || after.starts_with(b"/");
    while let Some(outer) = before.strip_suffix(b"::").map(<[u8]>::trim_ascii_end) {
        if outer.ends_with(b">") || last_word(outer) == name {
            return is_called;
        }
        before = outer[..outer.len() - last_word(outer).len()].trim_ascii_end();
    }
    match last_word(before) {
        "class" | "struct" | "union" => true,
        "return" | "else" | "new" => false,
        "" => {
            is_called
                && before
                    .last()
                    .is_some_and(|end| matches!(end, b'*' | b'&' | b'>' | b')' | b']' | b'/'))
                && !before.ends_with(b"->")
        }
        word => is_called || is_macro_like(word),
    }
}
