//! The ways to write a `dim3`, the size of a grid or a block.

use super::declarations::{self, Declaration};
use super::file::{File, REACH};
use crate::dialect::cpp::launch_at;
use crate::syntax::Code;
use std::ops::Range;

/// Along `x`, `y` and `z`.
pub type Extents = [i64; 3];

pub enum Form {
    /// `dim3(…)`, `{…}` or `(…)`, with the tokens inside.
    Bracketed(Range<usize>),
    /// The name of a `dim3` variable, with the declarations that it may mean.
    Variable(Vec<Declaration>),
    /// `16, 16` or `n`. The extents that are left out are 1.
    Numbers(Vec<Range<usize>>),
}

/// How the expression that fills `tokens` gives its extents.
pub fn form(file: &File, tokens: Range<usize>) -> Form {
    let code = file.code();
    let open = if code.is(tokens.start, "dim3") { tokens.start + 1 } else { tokens.start };
    if matches!(code.text(open), "(" | "{") && code.next(open) == tokens.end {
        return Form::Bracketed(code.inside(open));
    }
    let numbers = code.split(tokens.clone());
    if numbers.len() > 1 {
        return Form::Numbers(numbers);
    }
    if let Some(last) = code.path_end(tokens.start)
        && last + 1 == tokens.end
    {
        let found = declarations::meant_at(file, last);
        if found.iter().any(|declaration| is_dim3(code, declaration)) {
            return Form::Variable(found);
        }
    }
    Form::Numbers(vec![tokens])
}

/// As in `dim3 block(16, 16);` or `auto block = dim3(16, 16);`.
fn is_dim3(code: &Code, declaration: &Declaration) -> bool {
    declaration.has(code, "dim3") || code.is(declaration.name + 2, "dim3")
}

/// A `dim3` variable's initialiser, if the variable keeps that value.
pub fn lasting_initialiser(file: &File, declaration: &Declaration) -> Option<Range<usize>> {
    let initialiser = declaration.initialiser(file.code())?;
    if may_be_modified(file, declaration) { None } else { Some(initialiser) }
}

/// Whether a variable is assigned, or handed to a function that could take it by reference.
fn may_be_modified(file: &File, declaration: &Declaration) -> bool {
    let code = file.code();
    if declaration.is_const(code) {
        return false;
    }
    let name = declaration.name;
    let end = file.outline.head_at(name).map_or(code.end(), |head| head.end);
    if end - name > REACH {
        return true;
    }
    // A launch's configuration takes its sizes by value.
    let launches: Vec<Range<usize>> =
        (name..end).filter_map(|at| launch_at(code, at)).map(|launch| launch.tokens).collect();
    let is_in_launch = |at: usize| {
        let started = &launches[..launches.partition_point(|launch| launch.start <= at)];
        started.last().is_some_and(|launch| launch.contains(&at))
    };

    for at in name + 1..end {
        let is_use = code.is(at, code.text(name)) && declarations::made_at(file, at).is_none();
        if !is_use {
            continue;
        }
        let is_whole = !code.is(at + 1, ".");
        let after = code.text(if is_whole { at + 1 } else { at + 3 });
        let is_written = is_assignment(after) || matches!(code.before(at, 1), "++" | "--" | "&");
        if is_written || (is_whole && !is_in_launch(at)) {
            return true;
        }
    }
    false
}

/// As for `=`, `+=` and `++`.
fn is_assignment(operator: &str) -> bool {
    match operator {
        "==" | "!=" | "<=" | ">=" => false,
        "++" | "--" => true,
        _ => operator.ends_with('='),
    }
}
