//! One line for each result, and stepping through results with `--next`.

use crate::document::Severity;
use crate::query::{Location, Op, Request, Response, Subject};
use crate::source::printable;
use rustc_hash::FxHashSet;
use std::io::{self, IsTerminal, Write};

/// What becomes of a line break or another control character in a path.
#[derive(Clone, Copy)]
pub enum Paths {
    Escaped,
    Raw,
}

impl Paths {
    /// A program that reads a single path needs it as it is, and cannot take it for two.
    pub fn of_one_result() -> Paths {
        if io::stdout().is_terminal() { Paths::Escaped } else { Paths::Raw }
    }
}

/// As in `/src/a.cc:11:22`.
pub fn write_locations(
    results: &[Location],
    paths: Paths,
    output: &mut impl Write,
) -> io::Result<()> {
    for result in results {
        let path = match paths {
            Paths::Escaped => printable(&result.path),
            Paths::Raw => result.path.as_str().into(),
        };
        writeln!(output, "{path}:{}:{}", result.range.line, result.range.column)?;
    }
    Ok(())
}

/// As in `/src/a.cc:11:22:the line`.
pub fn write_vimgrep(op: Op, results: &[Location], output: &mut impl Write) -> io::Result<()> {
    for result in results {
        let path = printable(&result.path);
        let range = result.range;
        let text = vimgrep_text(op, result);
        writeln!(output, "{path}:{}:{}:{}", range.line, range.column, printable(&text))?;
    }
    Ok(())
}

fn vimgrep_text(op: Op, result: &Location) -> String {
    if let Some(finding) = &result.finding {
        let severity = match finding.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
        };
        return format!("{severity}[{}]: {}", finding.code, finding.message);
    }
    // A macro's call, such as `REGISTER_MEASURE(Diameter)`, does not spell the key that it makes.
    if matches!(op, Op::List | Op::Affected) {
        return format!("{}: {}", result.key, result.text.trim_start());
    }
    match &result.part {
        Some(part) => format!("{part}: {}", result.text.trim_start()),
        None => result.text.clone(),
    }
}

/// Says what was looked for in vain.
pub fn nothing_found(request: &Request, response: &Response) -> String {
    if let Some(Subject { key, kind, .. }) = &response.subject {
        let wanted = match request.op {
            Op::References => "reference",
            Op::Implementation => "implementation",
            _ => "definition",
        };
        return match kind {
            Some(kind) => format!("{key}: no {wanted} of this {kind} found"),
            None => format!("{key}: no {wanted} found"),
        };
    }
    if let Some(pattern) = &request.pattern {
        return format!("no key matches {pattern}");
    }
    if let Some(kind) = request.kind {
        return format!("no key of the kind {kind} found");
    }
    match request.op {
        Op::List | Op::Symbols => "no definitions found".to_owned(),
        Op::Trace => "no key or function under the cursor".to_owned(),
        Op::Locate => "no kernel, frame or message of the input is in the workspace".to_owned(),
        Op::Stubs => "no native module found".to_owned(),
        Op::Affected => "no key and no test is affected".to_owned(),
        _ => "no key under the cursor".to_owned(),
    }
}

/// The cursor may also be beside the result's name, on a quote or with no column given. The
/// subject's range tells then.
fn is_under_cursor(result: &Location, subject: &Subject, response: &Response) -> bool {
    let Some((path, offset)) = &response.cursor else { return false };
    *path == result.path && (result.span.contains(*offset) || subject.range == Some(result.range))
}

/// Keeps only the result after the cursor's, and gives the status line.
pub fn step(request: &Request, response: &mut Response) -> String {
    // The keys of one macro call share a place, and stepping must get past it.
    let mut seen = FxHashSet::default();
    response.results.retain(|result| seen.insert((result.path.clone(), result.span.start)));
    let count = response.results.len();
    let subject = match &response.subject {
        Some(subject) if count > 0 => subject,
        _ => {
            let cause = response.warnings.first().map(|warning| format!(" ({warning})"));
            return nothing_found(request, response) + &cause.unwrap_or_default();
        }
    };
    let current =
        response.results.iter().position(|result| is_under_cursor(result, subject, response));
    let chosen = current.map_or(0, |current| (current + 1) % count);
    let result = response.results.swap_remove(chosen);
    let remark = if result.by_name { " (by name)" } else { "" };
    response.results = vec![result];
    format!("{}: {} of {count}{remark}", subject.key, chosen + 1)
}
