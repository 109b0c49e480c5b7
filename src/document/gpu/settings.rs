//! The grid, block, dynamic shared memory and stream of a launch, and how they were set.

use super::changes::Assignment;
use super::dimensions::{Extents, each_axis};
use super::evaluate::Evaluator;
use super::file::File;
use super::history::{CONFIGURATION, Change, History, Relation};
use super::numbers::Numbers;
use super::program::Program;
use super::scopes;
use crate::dialect::cpp::LaunchCall;
use std::collections::VecDeque;
use std::ops::Range;

/// Statements that are shown for one launch.
const MOST_STATEMENTS: usize = 12;
/// Names that are looked up to find them.
const MOST_NAMES: usize = 50;

/// What a launch says of one thing.
#[derive(Default)]
pub struct LaunchValue<T> {
    /// Nothing, if the launch leaves it out.
    pub written: Option<String>,
    pub value: Option<T>,
}

pub struct Settings {
    pub grid: LaunchValue<Extents>,
    pub block: LaunchValue<Extents>,
    pub shared_bytes: LaunchValue<i64>,
    pub stream: Option<String>,
}

/// A statement that sets a variable which a launch rests on.
pub struct LaunchStatement {
    pub offset: u32,
    pub text: String,
    /// Why it may not be what the launch sees.
    pub doubt: Option<&'static str>,
}

impl Settings {
    pub fn read(program: &Program, call: &LaunchCall) -> Settings {
        if let Some(pointer) = &call.configuration {
            return Settings::in_structure(program, pointer.clone());
        }
        let file = &program.main;
        let written =
            |tokens: &Option<Range<usize>>| Some(file.written(tokens.clone()?).to_owned());
        let extents = |tokens: &Option<Range<usize>>| LaunchValue {
            written: written(tokens),
            value: each_axis(|axis| {
                Evaluator::new(program).dimensions().extent(file, tokens.clone()?, axis)
            }),
        };
        let bytes = match call.shared_bytes.clone() {
            Some(tokens) => Evaluator::new(program).number(file, tokens),
            None => Some(0),
        };
        Settings {
            grid: extents(&call.grid),
            block: extents(&call.block),
            shared_bytes: LaunchValue { written: written(&call.shared_bytes), value: bytes },
            stream: written(&call.stream),
        }
    }

    /// The settings behind the `&config` of `cudaLaunchKernelEx`.
    fn in_structure(program: &Program, pointer: Range<usize>) -> Settings {
        let file = &program.main;
        let history = configuration_history(file, pointer.clone());
        let tokens = |field: &str| {
            let setting = history.as_ref()?.setting(&[field])?;
            (setting.fields_left == 0).then_some(setting.value)
        };
        let written = |field: &str| match tokens(field) {
            Some(tokens) if tokens.is_empty() => None,
            Some(tokens) => Some(file.written(tokens).to_owned()),
            None => Some(match file.written(pointer.clone()).strip_prefix('&') {
                Some(variable) => format!("{variable}.{field}"),
                None => format!("{}->{field}", file.written(pointer.clone())),
            }),
        };
        let extents = |field: &str| LaunchValue {
            written: written(field),
            value: each_axis(|axis| {
                Evaluator::new(program).dimensions().extent_after(
                    file,
                    history.as_ref()?,
                    Some(field),
                    axis,
                )
            }),
        };

        let [grid, block, shared_bytes, stream] = CONFIGURATION;
        let bytes = match tokens(shared_bytes) {
            Some(tokens) if tokens.is_empty() => Some(0),
            Some(tokens) => Evaluator::new(program).number(file, tokens),
            None => None,
        };
        Settings {
            grid: extents(grid),
            block: extents(block),
            shared_bytes: LaunchValue { written: written(shared_bytes), value: bytes },
            stream: written(stream),
        }
    }
}

/// The history of `config`, given `&config`.
fn configuration_history<'a>(file: &File<'a>, pointer: Range<usize>) -> Option<History<'a>> {
    if pointer.len() != 2 || !file.code().is(pointer.start, "&") {
        return None;
    }
    let name = pointer.start + 1;
    let [variable] = &scopes::in_function(file, name)[..] else { return None };
    History::read(file, variable, name)
}

/// The statements that set the variables in a launch's sizes, and those that these are made of, in
/// the order of the text. If there are too many, the nearest to the launch in that chain are kept.
pub fn statements(file: &File, call: &LaunchCall) -> Vec<LaunchStatement> {
    let code = file.code();
    let sizes = [&call.configuration, &call.block, &call.grid, &call.shared_bytes];
    let mut pending: VecDeque<usize> = sizes.into_iter().flatten().cloned().flatten().collect();
    let mut found: Vec<LaunchStatement> = Vec::new();
    let mut names = 0;
    while let Some(at) = pending.pop_front() {
        let is_variable = code.word(at).is_some() && !matches!(code.text(at + 1), "(" | "::");
        if !is_variable {
            continue;
        }
        names += 1;
        if names > MOST_NAMES {
            break;
        }
        for change in changes_before(file, at) {
            if let Assignment::Sets(value) = &change.effect {
                pending.extend(value.clone().take(MOST_NAMES));
            }
            let span = file.unit.extent(change.tokens.clone());
            let text = span.of(file.text).to_owned();
            // A declaration of several variables is shown once, as far as the last that matters.
            if let Some(known) = found.iter_mut().find(|known| known.offset == span.start) {
                if text.len() > known.text.len() {
                    known.text = text;
                }
            } else if found.len() < MOST_STATEMENTS {
                found.push(LaunchStatement { offset: span.start, text, doubt: doubt(&change) });
            }
        }
    }
    found.sort_by_key(|statement| statement.offset);
    found
}

fn doubt(change: &Change) -> Option<&'static str> {
    match change.effect {
        Assignment::MayAlter => Some("if it takes a reference"),
        Assignment::Shares => Some("at any later time"),
        Assignment::Sets(_) | Assignment::Alters => {
            (change.path == Relation::Aside).then_some("not on every path")
        }
    }
}

/// The changes to the variable at `at` that bear on a size.
fn changes_before<'a>(file: &File<'a>, at: usize) -> Vec<Change<'a>> {
    let code = file.code();
    let mut changes = Vec::new();
    for variable in scopes::meant_at(file, at) {
        if variable.is_alias(code) || variable.class_key(code).is_some() {
            continue;
        }
        let Some(mut history) = History::read(file, &variable, at) else { continue };
        // A parameter has no known value that a call could spoil.
        if variable.is_parameter(code) {
            history.changes.retain(|change| change.effect != Assignment::MayAlter);
        }
        changes.extend(history.changes);
    }
    changes.retain(|change| !matches!(change.fields[..], ["attrs" | "numAttrs" | "stream", ..]));
    changes
}
