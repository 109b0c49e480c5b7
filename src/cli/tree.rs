//! A trace for a person: one line for each result, drawn as a tree.

use super::look::Look;
use crate::model::{Kind, Role};
use crate::query::{Direction, Location, TraceOptions, TraceStep};
use crate::source::printable;
use std::io::{self, Write};

/// A longer name or label does not widen its column.
const NAME_WIDTH: usize = 72;
const LABEL_WIDTH: usize = 24;

struct Row {
    /// The lines of the tree, and the name.
    name: String,
    label: String,
    place: String,
    remarks: String,
}

/// The results that get a line.
pub fn lines(results: &[Location], options: &TraceOptions) -> Vec<Location> {
    if options.lists_leaves {
        return leaves(results);
    }
    if options.direction == Direction::Up && !options.all {
        return with_tests_folded(results);
    }
    results.to_vec()
}

/// Each kernel, library function and gap once. A leaf is a guess if each way to it has one.
fn leaves(results: &[Location]) -> Vec<Location> {
    let mut is_guessed: Vec<bool> = Vec::new();
    let mut leaves: Vec<Location> = Vec::new();
    for result in results {
        let Some(step) = &result.step else { continue };
        let by_name = result.by_name || step.parent.is_some_and(|parent| is_guessed[parent]);
        is_guessed.push(by_name);
        if !matches!(result.kind, Kind::Kernel | Kind::Library | Kind::Gap) {
            continue;
        }
        let is_same = |it: &&mut Location| {
            it.key == result.key
                && it.kind == result.kind
                && (it.kind == Kind::Library || (&it.path, it.span) == (&result.path, result.span))
        };
        match leaves.iter_mut().find(is_same) {
            Some(known) => known.by_name &= by_name,
            None => {
                let step = TraceStep {
                    depth: 0,
                    parent: None,
                    label: None,
                    repeated: false,
                    ..step.clone()
                };
                leaves.push(Location { by_name, step: Some(step), ..result.clone() });
            }
        }
    }
    leaves.sort_by_key(|leaf| (leaf.kind == Kind::Gap, leaf.kind == Kind::Library));
    leaves
}

/// The tree, with one line for the uses in tests that each function has several of. It stands at the first.
fn with_tests_folded(results: &[Location]) -> Vec<Location> {
    let is_folded =
        |step: &TraceStep, result: &Location| step.is_test && result.role == Role::Reference;
    let mut counts = vec![0; results.len()];
    for result in results {
        if let Some(step) = result.step.as_ref().filter(|step| is_folded(step, result))
            && let Some(parent) = step.parent
        {
            counts[parent] += 1;
        }
    }
    let mut lines: Vec<Location> = Vec::new();
    // The line of each result. A use in a test has no children.
    let mut numbers = Vec::new();
    let mut has_line = vec![false; results.len()];
    for result in results {
        numbers.push(lines.len());
        let Some(mut step) = result.step.clone() else { continue };
        let mut line = result.clone();
        if let Some(parent) = step.parent
            && is_folded(&step, result)
            && counts[parent] > 1
        {
            if std::mem::replace(&mut has_line[parent], true) {
                continue;
            }
            line.key = format!("{} uses in tests", counts[parent]);
            step.within = None;
        }
        step.parent = step.parent.map(|parent| numbers[parent]);
        lines.push(Location { step: Some(step), ..line });
    }
    lines
}

fn label(result: &Location, step: &TraceStep) -> String {
    let is_use = result.role == Role::Reference;
    let kind = matches!(result.kind, Kind::Library | Kind::Gap)
        || (matches!(result.kind, Kind::Kernel | Kind::Operator) && !is_use);
    let words = kind.then(|| result.kind.to_string()).into_iter().chain(step.label.clone());
    printable(&words.collect::<Vec<_>>().join(", ")).into_owned()
}

fn rows(results: &[Location], look: &Look) -> Vec<Row> {
    let steps = || results.iter().filter_map(|result| Some((result, result.step.as_ref()?)));
    let mut last_child = vec![0; results.len()];
    for (number, (_, step)) in steps().enumerate() {
        if let Some(parent) = step.parent {
            last_child[parent] = number;
        }
    }
    // What stands before the children of each result.
    let mut indents: Vec<String> = Vec::new();
    let mut rows = Vec::new();
    for (number, (result, step)) in steps().enumerate() {
        let (indent, branch, below) = match step.parent {
            None => ("", "", ""),
            Some(parent) if last_child[parent] == number => (&*indents[parent], "└─ ", "   "),
            Some(parent) => (&*indents[parent], "├─ ", "│  "),
        };
        let name = step.within.as_ref().map_or(&result.key, |within| &within.name);
        let path = look.path(&result.path);
        let by_name = if result.by_name { " (by name)" } else { "" };
        let repeated = if step.repeated { " (see above)" } else { "" };
        rows.push(Row {
            name: format!("{indent}{branch}{}", printable(name)),
            label: label(result, step),
            place: format!("{path}:{}", result.range.line),
            remarks: format!(
                "{by_name}{repeated}{}",
                result.reason.map_or(String::new(), |it| format!(" ({it})"))
            ),
        });
        indents.push([indent, below].concat());
    }
    rows
}

pub fn write(results: &[Location], look: &Look, output: &mut impl Write) -> io::Result<()> {
    let rows = rows(results, look);
    let width = |text: fn(&Row) -> &String, most: usize| {
        rows.iter()
            .map(|row| text(row).chars().count())
            .filter(|width| *width <= most)
            .max()
            .unwrap_or(0)
    };
    let names = width(|row| &row.name, NAME_WIDTH);
    let labels = width(|row| &row.label, LABEL_WIDTH);
    let tint = look.label_style();
    let link = look.place_style();
    for Row { name, label, place, remarks } in &rows {
        writeln!(
            output,
            "{name:names$}  {tint}{label:labels$}{tint:#}  {link}{place}{link:#}{remarks}"
        )?;
    }
    Ok(())
}
