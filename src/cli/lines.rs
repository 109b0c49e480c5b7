//! One line for each result, and stepping through results with `--next`.

use super::args::Format;
use crate::document::Severity;
use crate::query::{Location, Op, Request, Response};
use crate::source::printable;
use std::io::{self, IsTerminal, Write};

pub fn severity(severity: Severity) -> &'static str {
    if severity == Severity::Error { "error" } else { "warning" }
}

/// A path is written as it is only where a program reads a single one.
pub fn write(
    results: &[Location],
    format: Format,
    is_single: bool,
    output: &mut impl Write,
) -> io::Result<()> {
    let is_raw = is_single && format == Format::Location && !io::stdout().is_terminal();
    for result in results {
        let path = if is_raw { result.path.as_str().into() } else { printable(&result.path) };
        write!(output, "{path}:{}:{}", result.range.line, result.range.column)?;
        match &result.finding {
            _ if format == Format::Location => writeln!(output)?,
            Some(finding) => writeln!(
                output,
                ":{}[{}]: {}",
                severity(finding.severity),
                finding.code,
                printable(&finding.message)
            )?,
            None => writeln!(output, ":{}", printable(&result.text))?,
        }
    }
    Ok(())
}

/// Says what was looked for in vain.
pub fn nothing_found(request: &Request, response: &Response) -> String {
    let wanted = match request.op {
        Op::References => "reference",
        Op::Implementation => "implementation",
        _ => "definition",
    };
    match (&response.subject, &request.pattern, request.op) {
        (Some(subject), ..) => format!(
            "{}: no {wanted}{} found",
            subject.key,
            subject.kind.map(|kind| format!(" of this {kind}")).unwrap_or_default()
        ),
        (None, Some(pattern), _) => format!("no key matches {pattern}"),
        (None, None, Op::List | Op::Symbols) => "no definitions found".to_owned(),
        _ => "no key under the cursor".to_owned(),
    }
}

/// Keeps only the result after the cursor's, and gives the status line.
pub fn step(request: &Request, response: &mut Response) -> String {
    // The keys of one macro call share a place, and stepping must get past it.
    let mut seen = rustc_hash::FxHashSet::default();
    response.results.retain(|result| seen.insert((result.path.clone(), result.span.start)));
    let (count, Some(subject)) = (
        response.results.len(),
        response.subject.as_ref().filter(|_| !response.results.is_empty()),
    ) else {
        return nothing_found(request, response);
    };
    let is_under_cursor = |result: &Location| {
        let is_on = |(path, offset): &(String, u32)| {
            *path == result.path
                && (result.span.contains(*offset) || subject.range == Some(result.range))
        };
        response.cursor.as_ref().is_some_and(is_on)
    };
    let chosen = response
        .results
        .iter()
        .position(is_under_cursor)
        .map_or(0, |current| (current + 1) % count);
    let result = response.results.swap_remove(chosen);
    let status = format!(
        "{}: {} of {count}{}",
        subject.key,
        chosen + 1,
        if result.by_name { " (by name)" } else { "" }
    );
    response.results = vec![result];
    status
}
