//! What a function does to a variable before it uses it, as in `dim3 block(16); block.y = 4;`.

use super::changes::{Assignment, FieldPath};
use super::declarations::{self, Declaration};
use super::file::{File, REACH};
use crate::syntax::Code;
use crate::syntax::cpp::{Marks, ScopeKind};
use std::ops::Range;

/// Mentions of one variable that are looked at.
const MOST_MENTIONS: usize = 200;

/// The first fields of `cudaLaunchConfig_t` and `hipLaunchConfig_t`, in their order.
pub const CONFIGURATION: [&str; 4] = ["gridDim", "blockDim", "dynamicSmemBytes", "stream"];

pub struct History<'a> {
    /// The changes before the use, from the declaration on.
    pub changes: Vec<Change<'a>>,
    /// The fields of each change after it.
    later: Vec<Vec<&'a str>>,
}

pub struct Change<'a> {
    /// The declaration, the assignment, or the call that is handed the variable.
    pub tokens: Range<usize>,
    /// The `blockDim` and `x` of `config.blockDim.x = 32`. There are none for the whole variable.
    pub fields: Vec<&'a str>,
    pub effect: Assignment,
    pub path: Relation,
}

/// How a change lies to the use.
#[derive(Clone, Copy, PartialEq)]
pub enum Relation {
    /// It stands before it in one block.
    Straight,
    /// It comes first, but the use is in an inner block, which may run again after a later change.
    Outer,
    /// The use can be reached without it.
    Aside,
}

/// The expression that gave a field its value.
pub struct FieldValue {
    pub value: Range<usize>,
    /// It is 1 if `block.x` was asked for, and the expression set all of `block`.
    pub fields_left: usize,
}

impl<'a> History<'a> {
    /// The history up to the token `used`. Nothing, if other functions could change the variable.
    pub fn read(file: &File<'a>, variable: &Declaration, used: usize) -> Option<History<'a>> {
        let code = file.code();
        if variable.is_const(code) && !is_field(file, variable) {
            let changes = initial_changes(code, variable, Relation::Straight);
            return Some(History { changes, later: Vec::new() });
        }
        let scope = local_scope(file, variable)?;
        let mentions = file.spelling(code.text(variable.name), scope);
        if mentions.len() > MOST_MENTIONS {
            return None;
        }

        let changes = initial_changes(code, variable, path(file, variable.name, used));
        let mut history = History { changes, later: Vec::new() };
        let mut hidden_until = 0;
        for &at in mentions {
            if at == used || at < hidden_until || matches!(code.before(at, 1), "." | "->" | "::") {
                continue;
            }
            if declarations::made_at(file, at).is_some() {
                let block = file.bracket_around(at).map_or(0..0, |open| code.inside(open));
                // One in the same block is the same variable in another `#if` branch.
                if !block.contains(&used) {
                    hidden_until = block.end;
                }
                continue;
            }
            let mention = FieldPath::at(file, at);
            let Some((tokens, effect)) = mention.change() else { continue };
            if at > used {
                history.later.push(mention.fields);
                continue;
            }
            // A lambda may be called at any later time.
            let mut blocks = file.brackets_around(at).take_while(|&open| code.partner(open) < used);
            let is_in_lambda = blocks.any(|open| is_lambda_body(file, open));
            let is_passed_over =
                matches!(effect, Assignment::Sets(_)) && !is_own_statement(file, at, used);
            history.changes.push(Change {
                tokens,
                fields: mention.fields,
                effect: if is_in_lambda { Assignment::Shares } else { effect },
                path: if is_passed_over { Relation::Aside } else { path(file, at, used) },
            });
        }
        Some(history)
    }

    /// What certainly gave some fields, as those of `config.blockDim.x`, their value at the use.
    pub fn setting(&self, fields: &[&str]) -> Option<FieldValue> {
        let overlaps = |it: &[&str]| it.starts_with(fields) || fields.starts_with(it);
        if self
            .changes
            .iter()
            .any(|change| change.effect == Assignment::Shares && overlaps(&change.fields))
        {
            return None;
        }
        let last = self.changes.iter().rfind(|change| overlaps(&change.fields))?;
        let is_certain = match last.path {
            Relation::Straight => true,
            Relation::Outer => !self.later.iter().any(|later| overlaps(later)),
            Relation::Aside => false,
        };
        if !is_certain {
            return None;
        }
        let fields_left = fields.len().checked_sub(last.fields.len())?;
        let Assignment::Sets(value) = last.effect.clone() else { return None };
        Some(FieldValue { value, fields_left })
    }
}

/// Whether each object has its own, which a constructor may set.
fn is_field(file: &File, variable: &Declaration) -> bool {
    file.outline.head_at(variable.name).is_none()
        && file.outline.scope_at(variable.name).kind == ScopeKind::Class
        && !variable.has(file.code(), "static")
}

/// The tokens after its name in which a variable lives, if it belongs to one call of a function.
fn local_scope(file: &File, variable: &Declaration) -> Option<Range<usize>> {
    let code = file.code();
    let head = file.outline.head_at(variable.name)?;
    let lasts =
        file.unit.qualifiers(variable.specifiers.clone()).has(Marks::STATIC.with(Marks::SHARED));
    if lasts || variable.has(code, "extern") || variable.indirection(code).is_some() {
        return None;
    }
    // A jump takes the statements out of their order.
    if !file.spelling("goto", head.start..head.end).is_empty() {
        return None;
    }
    let block = file.block_around(variable.name);
    let end = block.map_or(head.end, |open| code.partner(open).min(head.end));
    Some(variable.name + 1..end)
}

/// What the declaration does: one change, or one for each field of a launch's configuration.
fn initial_changes<'a>(code: &Code<'a>, variable: &Declaration, path: Relation) -> Vec<Change<'a>> {
    if variable.is_parameter(code) {
        return Vec::new();
    }
    let end = variable.end(code);
    let change = |fields: Vec<&'a str>, value: Range<usize>| Change {
        tokens: variable.specifiers.start..end,
        fields,
        effect: Assignment::Sets(value),
        path,
    };
    let value = variable.initialiser(code).unwrap_or(end..end);
    let is_configuration = code.before(variable.specifiers.end, 1).ends_with("LaunchConfig_t");
    if !is_configuration || !code.is(value.start, "{") {
        return vec![change(Vec::new(), value)];
    }

    let given = code.arguments(value.start);
    let mut changes = Vec::new();
    for (number, field) in CONFIGURATION.into_iter().enumerate() {
        let value = if code.is(value.start + 1, ".") {
            // As in `{.gridDim = blocks, .blockDim{32, 4}}`.
            let named = given.iter().find(|it| code.is(it.start + 1, field));
            named.map(|it| it.start + 2 + usize::from(code.is(it.start + 2, "="))..it.end)
        } else {
            given.get(number).cloned()
        };
        changes.push(change(vec![field], value.unwrap_or(end..end)));
    }
    changes
}

/// How the statement that holds the token `at` lies to a later use.
fn path(file: &File, at: usize, used: usize) -> Relation {
    let code = file.code();
    let Some(block) = file.block_around(at) else { return Relation::Aside };
    let is_label = |at: usize| matches!(code.text(at), "case" | "default");
    let is_in_switch = code.before(code.partner(block.wrapping_sub(1)), 1) == "switch";
    if code.partner(block) < used
        || (is_in_switch && code.level(at..used).take(REACH).any(is_label))
    {
        return Relation::Aside;
    }
    let is_loop = |at: usize| matches!(code.text(at), "for" | "while" | "do");
    let may_repeat =
        file.block_around(used) != Some(block) || file.leading_to(used, block).any(is_loop);
    if may_repeat { Relation::Outer } else { Relation::Straight }
}

/// After `if (…)`, `else` or an `#if` of its own, a statement may be passed over.
fn is_own_statement(file: &File, start: usize, used: usize) -> bool {
    let is_in_branch_of = |other: usize| file.is_same_branch(start, other);
    matches!(file.code().before(start, 1), ";" | "{" | "}")
        && (is_in_branch_of(used) || file.bracket_around(start).is_some_and(is_in_branch_of))
}

/// As for the `{` of `[&](int n) {`.
fn is_lambda_body(file: &File, open: usize) -> bool {
    let code = file.code();
    code.is(open, "{") && file.earlier_in_statement(open).any(|at| code.is(at, "["))
}
