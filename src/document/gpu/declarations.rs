//! The forms of a declaration.

use super::file::File;
use super::specifiers::{
    after_attributes, after_keywords, is_attribute_word, is_class_key, is_qualifier,
};
use crate::syntax::Code;
use crate::syntax::cpp::{is_access, is_keyword};
use std::ops::Range;

/// Tokens that the specifiers of a declaration may have.
const SPECIFIER_TOKENS: usize = 100;
/// Tokens and groups that may stand between `struct` and its `{`.
const CLASS_HEAD_TOKENS: usize = 30;
/// Tokens that may stand before a declarator in its list.
const LIST_TOKENS: usize = 400;
/// Tokens and groups that may follow a declarator's name.
const DECLARATOR_TOKENS: usize = 1000;

#[derive(Clone)]
pub struct Declaration {
    pub name: usize,
    /// The qualifiers and the type, which several declarators may share. An enumerator has its
    /// enum's `{` here.
    pub specifiers: Range<usize>,
}

impl Declaration {
    pub fn has(&self, code: &Code, specifier: &str) -> bool {
        code.level(self.specifiers.clone()).any(|at| code.is(at, specifier))
    }

    pub fn is_const(&self, code: &Code) -> bool {
        self.has(code, "const") || self.has(code, "constexpr")
    }

    pub fn is_enumerator(&self, code: &Code) -> bool {
        code.is(self.specifiers.start, "{")
    }

    /// Whether it is a function's or a template's.
    pub fn is_parameter(&self, code: &Code) -> bool {
        matches!(code.before(self.specifiers.start, 1), "(" | "," | "<")
            && !self.is_enumerator(code)
    }

    pub fn is_alias(&self, code: &Code) -> bool {
        if self.has(code, "namespace") {
            return code.is(self.name + 1, "=");
        }
        self.has(code, "using") || self.has(code, "typedef")
    }

    /// As in `using shapes::Point;`.
    pub fn is_import(&self, code: &Code) -> bool {
        code.before(self.name, 1) == "::"
    }

    /// The `struct`, `class`, `union` or `enum` that the name is that of.
    pub fn class_key(&self, code: &Code) -> Option<usize> {
        let key = code.level(self.specifiers.clone()).find(|&at| is_class_key(code.text(at)))?;
        (after_attributes(code, after_keywords(code, key)) == self.name).then_some(key)
    }

    /// As in `struct Point;`.
    pub fn is_forward(&self, code: &Code) -> bool {
        self.class_key(code).is_some() && code.is(self.name + 1, ";")
    }

    /// The `*`, `&` or `&&` of the declarator, as in `float* const p`.
    pub fn indirection<'a>(&self, code: &Code<'a>) -> Option<&'a str> {
        let before = (0..self.name).rev().map(|at| code.text(at)).find(|text| !is_qualifier(text));
        before.filter(|text| matches!(*text, "*" | "&" | "&&"))
    }

    /// The tokens of each extent of `tile[32][33]`.
    pub fn extents(&self, code: &Code) -> Vec<Range<usize>> {
        let after_name = code.level(after_attributes(code, self.name + 1)..code.end());
        let is_extent = |at: &usize| code.is(*at, "[") && !code.is(at + 1, "[");
        after_name.take_while(is_extent).map(|open| code.inside(open)).collect()
    }

    /// The `,` or `;` that ends the declarator.
    pub fn end(&self, code: &Code) -> usize {
        let statement_end = code
            .level(self.name..code.end())
            .take(DECLARATOR_TOKENS)
            .find(|&at| matches!(code.text(at), ";" | ")" | "}"))
            .unwrap_or(self.name + 1);
        code.split(self.name..statement_end).first().map_or(statement_end, |first| first.end)
    }

    /// The `4` of `n = 4` or `n(4)`, and the `{4}` of `n{4}`. A parameter has only a default, which
    /// its caller may replace.
    pub fn initialiser(&self, code: &Code) -> Option<Range<usize>> {
        if self.is_parameter(code) {
            return None;
        }
        let next = self.name + 1;
        match code.text(next) {
            "=" => Some(next + 1..self.end(code)),
            "(" => Some(code.inside(next)),
            "{" => Some(next..code.next(next)),
            _ => None,
        }
    }
}

/// The declaration of the word at `at`, if it is being declared there.
pub fn made_at(file: &File, at: usize) -> Option<Declaration> {
    let code = file.code();
    if let Some(binding) = bound_at(file, at) {
        return Some(binding);
    }
    let may_follow_declarator = matches!(
        code.text(after_attributes(code, at + 1)),
        "=" | ";" | "," | "(" | "{" | "[" | ")" | ":" | ">" | "}" | "final"
    );
    let word = code.word(at)?;
    if is_keyword(word) || is_attribute_word(word) || word == "final" || !may_follow_declarator {
        return None;
    }
    // In `float *p`, the star belongs to the declarator, and the specifiers end before it.
    let mut end = at;
    while matches!(code.before(end, 1), "*" | "&" | "&&") {
        end -= 1;
    }
    match code.before(end, 1) {
        "," | "{" => return made_in_list(file, at, end),
        "::" => return imported_at(code, at),
        _ => {}
    }
    let specifiers = specifiers_start(code, end)..end;
    // In `f(const Point)` and `: public Base {`, the word is itself the type.
    let is_no_type = |at: usize| is_qualifier(code.text(at)) || is_access(code.text(at));
    if specifiers.clone().all(is_no_type) || is_product(file, &specifiers, at) {
        return None;
    }
    Some(Declaration { name: at, specifiers })
}

/// The declaration of `a` or `b` in `auto& [a, b] = pair;`.
fn bound_at(file: &File, name: usize) -> Option<Declaration> {
    let code = file.code();
    if !matches!(code.before(name, 1), "[" | ",") || code.word(name).is_none() {
        return None;
    }
    let open = file.bracket_around(name).filter(|&open| code.is(open, "["))?;
    let keyword = (open.saturating_sub(3)..open).find(|&at| code.is(at, "auto"))?;
    let is_named_between =
        (keyword + 1..open).any(|at| code.word(at).is_some_and(|word| !is_qualifier(word)));
    (!is_named_between).then_some(Declaration { name, specifiers: keyword..keyword + 1 })
}

/// The declaration in `using shapes::Point;`, given `Point`.
fn imported_at(code: &Code, name: usize) -> Option<Declaration> {
    let start = code.path_start(name);
    let is_import = code.before(start, 1) == "using" && code.is(name + 1, ";");
    is_import.then(|| Declaration { name, specifiers: start - 1..start })
}

/// The first token of the words, attributes and template arguments that end before `end`.
fn specifiers_start(code: &Code, end: usize) -> usize {
    let mut start = end;
    for _ in 0..SPECIFIER_TOKENS {
        let Some(last) = start.checked_sub(1) else { break };
        start = match code.text(last) {
            "}" if let Some(key) = class_key_before(code, code.partner(last)) => key,
            "*" | "&" | "&&" | "::" => last,
            ">" if let Some(open) = template_arguments_start(code, last) => open,
            ")" if closes_specifier(code, last) => code.partner(last),
            "return" | "else" | "case" | "do" | "new" | "delete" | "throw" | "sizeof" => break,
            _ if code.word(last).is_some() => last,
            _ => break,
        };
    }
    start
}

/// The `<` of `Tile<float, 4>`, given the `>`. A `template <…>` is no part of the specifiers.
fn template_arguments_start(code: &Code, close: usize) -> Option<usize> {
    let name = code.before_angles(close);
    (name < close && !code.is(name, "template")).then(|| name + 1)
}

/// As for the `)` of `alignas(16)`.
fn closes_specifier(code: &Code, close: usize) -> bool {
    let word = code.before(code.partner(close), 1);
    is_attribute_word(word) || word == "decltype"
}

/// The `struct` of `struct alignas(8) Point {`, given the `{`.
fn class_key_before(code: &Code, open: usize) -> Option<usize> {
    let mut at = open;
    for _ in 0..CLASS_HEAD_TOKENS {
        at = at.checked_sub(1)?;
        match code.text(at) {
            word if is_class_key(word) => return Some(at),
            ")" if closes_specifier(code, at) => at = code.partner(at),
            ":" | "::" => {}
            _ if code.word(at).is_some() => {}
            _ => break,
        }
    }
    None
}

/// Whether `a * b` multiplies, as in `f(a * b)`. It declares `b` where it starts a statement or a
/// parameter, or where `a` has a keyword such as `const` or `int`.
fn is_product(file: &File, specifiers: &Range<usize>, name: usize) -> bool {
    let code = file.code();
    let has_operator = specifiers.end < name;
    let starts_statement = matches!(code.before(specifiers.start, 1), "" | ";" | "{" | "}" | ":");
    if !has_operator || starts_statement {
        return false;
    }
    let has_keyword = specifiers.clone().any(|at| is_keyword(code.text(at)));
    let is_parameter =
        file.outline.head_at(name).is_some_and(|head| code.inside(head.open).contains(&name));
    !has_keyword && !is_parameter
}

/// A later declarator of `int a = 1, b = 2;`, or an enumerator. `end` is where it starts, with any
/// `*` or `&`.
fn made_in_list(file: &File, name: usize, end: usize) -> Option<Declaration> {
    let code = file.code();
    let start = list_start(code, end);
    // As in `enum {`, `enum class Name {` or `enum Name : int {`.
    let follows_enum = (2..6).any(|distance| code.before(start, distance) == "enum");
    match code.before(start, 1) {
        "{" if follows_enum => return Some(Declaration { name, specifiers: start - 1..start }),
        // These commas part arguments or parameters, which share no type.
        "(" | "[" => return None,
        _ => {}
    }
    // Nor do those of `std::array<float, N> row;`.
    if code.level(start..end).any(|at| code.word(at).is_some() && code.after_angles(at + 1) > name)
    {
        return None;
    }
    let is_first_declarator = |at: usize| {
        let follows_type = at > start && code.before(at, 1) != ",";
        follows_type
            && code.word(at).is_some()
            && matches!(code.text(at + 1), "=" | "," | "(" | "{" | "[")
    };
    let first = code.level(start..end).find(|&at| is_first_declarator(at))?;
    Some(Declaration { name, specifiers: made_at(file, first)?.specifiers })
}

/// The first token of the statement or bracket that `end` stands in.
fn list_start(code: &Code, end: usize) -> usize {
    let mut start = end;
    while end - start < LIST_TOKENS {
        match code.before(start, 1) {
            "" | ";" | "{" | "(" | "[" => break,
            // A block ends the statement before, but the brace of `a{1}, b` does not.
            "}" if !matches!(code.text(start), "," | ";") => break,
            _ => start = code.partner(start - 1).min(start - 1),
        }
    }
    start
}
