//! Which declaration a variable's name means.

use super::file::{File, REACH};
use crate::model::{Affinity, Qualified};
use crate::syntax::Code;
use crate::syntax::cpp::is_keyword;
use std::ops::Range;

/// Tokens that the specifiers of a declaration may have.
const SPECIFIER_TOKENS: usize = 100;
/// Tokens that may stand before a declarator in its list.
const LIST_TOKENS: usize = 400;
/// Tokens and groups that may follow a declarator's name.
const DECLARATOR_TOKENS: usize = 1000;

pub struct Declaration {
    pub name: usize,
    /// The qualifiers and the type, which several declarators may share. An enumerator has its
    /// enum's `{` here.
    pub specifiers: Range<usize>,
}

impl Declaration {
    pub fn has(&self, code: &Code, specifier: &str) -> bool {
        code.has(self.specifiers.clone(), specifier)
    }

    pub fn is_const(&self, code: &Code) -> bool {
        self.has(code, "const") || self.has(code, "constexpr")
    }

    pub fn is_enumerator(&self, code: &Code) -> bool {
        code.is(self.specifiers.start, "{")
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

    /// The `4` of `n = 4`, `n = {4}`, `n(4)` or `n{4}`. A parameter has only a default, which its
    /// caller may replace.
    pub fn initialiser(&self, code: &Code) -> Option<Range<usize>> {
        let is_parameter = matches!(code.before(self.specifiers.start, 1), "(" | "," | "<");
        if is_parameter && !self.is_enumerator(code) {
            return None;
        }
        let next = self.name + 1;
        match code.text(next) {
            "=" if code.is(next + 1, "{") => Some(code.inside(next + 1)),
            "=" => Some(next + 1..self.end(code)),
            "(" | "{" => Some(code.inside(next)),
            _ => None,
        }
    }
}

/// The declaration of the word at `at`, if it is being declared there.
pub fn made_at(file: &File, at: usize) -> Option<Declaration> {
    let code = file.code();
    let may_follow_declarator =
        matches!(code.text(at + 1), "=" | ";" | "," | "(" | "{" | "[" | ")" | ":" | ">" | "}");
    if is_keyword(code.word(at)?) || !may_follow_declarator {
        return None;
    }
    // In `float *p`, the star belongs to the declarator, and the specifiers end before it.
    let mut end = at;
    while matches!(code.before(end, 1), "*" | "&" | "&&") {
        end -= 1;
    }
    match code.before(end, 1) {
        "," | "{" => return made_in_list(file, at, end),
        "::" => return None,
        _ => {}
    }
    let specifiers = specifiers_start(code, end)..end;
    if specifiers.is_empty() || is_product(file, &specifiers, at) {
        return None;
    }
    Some(Declaration { name: at, specifiers })
}

/// The first token of the words, attributes and template arguments that end before `end`.
fn specifiers_start(code: &Code, end: usize) -> usize {
    let mut start = end;
    while start > 0 && end - start < SPECIFIER_TOKENS {
        let last = start - 1;
        start = match code.text(last) {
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
    matches!(word, "alignas" | "__align__" | "__attribute__" | "decltype")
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

/// The declarations that the name at `at` may mean. There are several where `#if` branches differ.
pub fn meant_at(file: &File, at: usize) -> Vec<Declaration> {
    let code = file.code();
    let before = code.before(at, 1);
    if matches!(before, "." | "->") {
        return Vec::new();
    }
    if before != "::"
        && let Some(head) = file.outline.head_at(at)
    {
        let found = local(file, at, head.start);
        if !found.is_empty() {
            return found;
        }
    }
    outer(file, &Qualified::new(code.path(at), file.outline.path_at(code, at)))
}

/// Goes back from the name at `at` to its function's `start`, and gives the declarations in the
/// innermost block that has any, the last first.
fn local(file: &File, at: usize, start: usize) -> Vec<Declaration> {
    let code = file.code();
    let mut found = Vec::new();
    // The parentheses before a block that was just left hold its parameters or its loop's variable.
    let mut has_left_block = false;
    let mut next = at + 1;
    while next > start && at + 1 - next < REACH {
        next -= 1;
        match code.text(next) {
            "{" if !found.is_empty() => break,
            "{" => has_left_block = true,
            ";" => has_left_block = false,
            ")" if has_left_block => has_left_block = false,
            // What any other closed bracket declares is out of scope, except for enumerators.
            "}" | ")" if !closes_enum(code, next) => next = code.partner(next).min(next),
            word if word == code.text(at) => found.extend(made_at(file, next)),
            _ => {}
        }
    }
    found
}

/// As for the `}` of `enum Name { … }`.
fn closes_enum(code: &Code, close: usize) -> bool {
    let open = code.partner(close);
    code.has(open.saturating_sub(3)..open, "enum")
}

/// Declarations outside functions, which are constants, or parameters of a class template.
pub fn outer(file: &File, name: &Qualified) -> Vec<Declaration> {
    // A qualified name may come through a `using`, which is not followed. A bare one must be in
    // scope.
    let is_meant = |affinity: Affinity| match affinity {
        Affinity::InScope { .. } => true,
        Affinity::Ending { .. } => name.qualifier().is_some(),
        Affinity::Shortened | Affinity::Scattered { .. } => false,
    };
    let mut visible = Vec::new();
    for &at in file.outside_functions(name.name()) {
        let Some(declaration) = made_at(file, at) else { continue };
        let path = Qualified::new(name.name(), &file.outline.scope_at(at).path);
        if name.affinity(&path).is_some_and(is_meant) {
            visible.push((path, declaration));
        }
    }
    let best = name.best(visible, |(path, _)| path);
    best.into_iter().map(|(_, declaration)| declaration).collect()
}
