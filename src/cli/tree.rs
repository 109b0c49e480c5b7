//! A trace for a person: one line for each result, drawn as a tree.

use super::look::Look;
use crate::model::Kind;
use crate::query::{Location, TraceStep};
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

fn label(result: &Location, step: &TraceStep) -> String {
    let kind = matches!(result.kind, Kind::Kernel | Kind::Operator) && result.language != "python";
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
            remarks: [by_name, repeated].concat(),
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
