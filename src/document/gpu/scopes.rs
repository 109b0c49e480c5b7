//! Which of one file's declarations a name means.

use super::declarations::{Declaration, made_at};
use super::file::{File, REACH};
use crate::model::{Lookup, Qualified};
use crate::syntax::Code;

/// The name that ends at `last`, in its scope.
pub fn name_at(file: &File, last: usize) -> Qualified {
    let code = file.code();
    // As in `::Point`.
    let is_global = code.before(code.path_start(last), 1) == "::";
    let scope = if is_global { String::new() } else { file.outline.path_at(code, last) };
    Qualified::new(code.path(last), scope)
}

/// The file's own declarations that the name at `at` may mean. There are several where `#if`
/// branches differ.
pub fn meant_at(file: &File, at: usize) -> Vec<Declaration> {
    if matches!(file.code().before(at, 1), "." | "->") {
        return Vec::new();
    }
    let found = in_function(file, at);
    if !found.is_empty() {
        return found;
    }
    let name = name_at(file, at);
    let mut reached = outer(file, name.name());
    let name = Lookup::from(&name);
    reached.retain(|(path, _)| name.reaches(path));
    let best = name.best(reached, |(path, _)| path);
    best.into_iter().map(|(_, declaration)| declaration).collect()
}

/// Those that the function around the name makes.
pub fn in_function(file: &File, at: usize) -> Vec<Declaration> {
    match file.outline.head_at(at) {
        Some(head) if file.code().before(at, 1) != "::" => local(file, at, head.start),
        _ => Vec::new(),
    }
}

/// Goes back from the name at `at` to its function's `start`, and gives the declarations in the
/// innermost block that has any, the last first.
fn local(file: &File, at: usize, start: usize) -> Vec<Declaration> {
    let code = file.code();
    let mut found = Vec::new();
    // The parentheses before a block that was just left hold its parameters or its loop's variable.
    let mut has_left_block = false;
    // So do those of `for (int n : all) use(n);`, until the statement's start is passed.
    let mut is_in_statement = true;
    let mut next = at + 1;
    while next > start && at + 1 - next < REACH {
        next -= 1;
        is_in_statement = match code.text(next) {
            "{" => true,
            ";" | "}" => false,
            _ => is_in_statement,
        };
        match code.text(next) {
            "{" if !found.is_empty() => break,
            "{" => has_left_block = true,
            ";" => has_left_block = false,
            ")" if has_left_block => has_left_block = false,
            ")" if is_in_statement
                && matches!(code.before(code.partner(next), 1), "for" | "if") => {}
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

/// The declarations of a word outside functions, each with its path. They are constants, types, or
/// parameters of a class template.
pub fn outer(file: &File, word: &str) -> Vec<(Qualified, Declaration)> {
    let code = file.code();
    let mut found = Vec::new();
    for &at in file.outside_functions(word) {
        let Some(declaration) = made_at(file, at) else { continue };
        let mut scope = file.outline.scope_at(at);
        // A class's scope starts before its name.
        if scope.name == Some(at) {
            scope = &file.outline.scopes[scope.parent];
        }
        // What `inline namespace v1` declares, the namespace around it has too.
        if code.before(scope.tokens.start, 1) == "inline" {
            let around = &file.outline.scopes[scope.parent];
            found.push((Qualified::new(word, &around.path), declaration.clone()));
        }
        found.push((Qualified::new(word, &scope.path), declaration));
    }
    found
}
