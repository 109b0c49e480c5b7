//! What `locate` has found, for a person: a line for each row of a profile, or each frame and message of a log.

use super::look::Look;
use crate::query::{InInput, Location, Response};
use crate::source::printable;
use std::io::{self, Write};

/// A longer name is cut. That of a library's kernel may have thousands of bytes.
const NAME_WIDTH: usize = 60;
/// Keys that are shown for one kernel.
const MOST_LAUNCHERS: usize = 3;

pub struct Row<'r> {
    pub result: Option<&'r Location>,
    /// The share of the time and the calls, or the line of the input.
    lead: String,
    name: String,
    place: String,
    remarks: String,
}

fn shortened(name: &str) -> String {
    let name = printable(name.strip_prefix("void ").unwrap_or(name));
    match name.char_indices().nth(NAME_WIDTH - 1) {
        Some((end, _)) => format!("{}…", &name[..end]),
        None => name.into_owned(),
    }
}

fn launchers(keys: &[String]) -> String {
    let more = if keys.len() > MOST_LAUNCHERS { ", …" } else { "" };
    printable(&(keys[..keys.len().min(MOST_LAUNCHERS)].join(", ") + more)).into_owned()
}

pub fn rows<'r>(response: &'r Response, look: &Look) -> Vec<Row<'r>> {
    let mut all: Vec<(&InInput, &str, Option<&Location>)> =
        response.unmatched.iter().map(|it| (&it.in_input, &*it.name, None)).collect();
    all.extend(
        response.results.iter().filter_map(|it| Some((it.in_input.as_ref()?, &*it.key, Some(it)))),
    );
    all.sort_by_key(|(in_input, ..)| in_input.item);
    let items = || all.chunk_by(|a, b| a.0.item == b.0.item);
    let total: f64 = items().filter_map(|item| item[0].0.cost).map(|cost| cost.microseconds).sum();
    let mut rows = Vec::new();
    for (number, &(in_input, name, result)) in items().flat_map(|item| item.iter().enumerate()) {
        let lead = match in_input.cost {
            _ if number > 0 => String::new(),
            Some(cost) if total > 0.0 => {
                format!("{:.1}% {:>7}×", 100.0 * cost.microseconds / total, cost.calls)
            }
            Some(cost) => format!("{}×", cost.calls),
            None => format!("{}:", in_input.input_line),
        };
        let mut remarks =
            if number == 0 { launchers(&in_input.launched_by) } else { String::new() };
        if result.is_some_and(|it| it.by_name) {
            remarks += " (by name)";
        }
        let place = result
            .map_or("-".to_owned(), |it| format!("{}:{}", look.path(&it.path), it.range.line));
        rows.push(Row { result, lead, name: shortened(name), place, remarks });
    }
    rows
}

pub fn write(rows: &[Row], look: &Look, output: &mut impl Write) -> io::Result<()> {
    let width = |text: for<'t> fn(&'t Row) -> &'t str| {
        rows.iter().map(|row| text(row).chars().count()).max().unwrap_or(0)
    };
    let leads = width(|row| &row.lead);
    let names = width(|row| &row.name);
    let places = width(|row| &row.place);
    let link = look.place_style();
    for Row { lead, name, place, remarks, .. } in rows {
        let padding = " ".repeat(places - place.chars().count());
        let line = format!(
            "{lead:>leads$}  {name:names$}  {link}{place}{link:#}{padding}  {}",
            remarks.trim()
        );
        writeln!(output, "{}", line.trim_end())?;
    }
    Ok(())
}
