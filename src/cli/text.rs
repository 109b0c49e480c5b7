//! Results for a person: excerpts with the name underlined, as rustc prints them.

use super::lines::nothing_found;
use super::look::Look;
use super::{located, tree};
use crate::document::Severity;
use crate::query::{Location, Op, Related, Request, Response};
use crate::source::{Span, counted, printable};
use annotate_snippets::{AnnotationKind, Group, Level, Snippet, Title};
use std::io::{self, Write};
use std::ops::{Range, RangeInclusive};

/// Bytes of a line that an excerpt shows on each side of the name.
const WIDTH: u32 = 200;
/// A longer key does not widen the table's first column.
const KEY_COLUMN_WIDTH: usize = 60;

pub fn write(
    request: &Request,
    response: &Response,
    context: Option<u32>,
    look: &Look,
    output: &mut impl Write,
) -> io::Result<()> {
    let results = &response.results;
    if request.op == Op::Trace && context.is_none() {
        tree::write(&tree::lines(results, &request.trace), look, output)?;
    } else if request.op == Op::Locate {
        located::write(&located::rows(response, look), look, output)?;
    } else if matches!(request.op, Op::List | Op::Symbols | Op::Affected) && context.is_none() {
        write_table(results, look, output)?;
    } else {
        write_excerpts(results, context.unwrap_or(default_context(results)), look, output)?;
    }
    if request.op == Op::Check {
        write_totals(results, output)?;
    } else if results.is_empty() {
        writeln!(output, "{}", printable(&nothing_found(request, response)))?;
        for key in &response.suggestions {
            writeln!(output, "  did you mean {}?", printable(key))?;
        }
    }
    Ok(())
}

fn default_context(results: &[Location]) -> u32 {
    match results {
        [only] if only.finding.is_none() => 3,
        _ => 0,
    }
}

fn write_table(results: &[Location], look: &Look, output: &mut impl Write) -> io::Result<()> {
    let longest = results.iter().map(|result| result.key.len()).max().unwrap_or(0);
    let width = longest.min(KEY_COLUMN_WIDTH);
    let tint = look.label_style();
    let link = look.place_style();
    for result in results {
        let key = printable(&result.key);
        let kind = result.kind.to_string();
        let place = look.place(&result.path, result.range.line, result.range.column);
        writeln!(output, "{key:width$}  {tint}{kind:<9}{tint:#}  {link}{place}{link:#}")?;
    }
    Ok(())
}

fn write_excerpts(
    results: &[Location],
    context: u32,
    look: &Look,
    output: &mut impl Write,
) -> io::Result<()> {
    for result in results {
        writeln!(output, "{}", render(result, context, look))?;
        for Related { at, message } in &result.related {
            writeln!(
                output,
                "    {}: {}",
                look.place(&at.path, at.line, at.column),
                printable(message)
            )?;
        }
        for call in &result.expanded_at {
            writeln!(output, "    expanded at {}", look.place(&call.path, call.line, call.column))?;
        }
        // A result in a macro's body shows that macro itself.
        if result.expanded_at.is_empty() {
            for frame in &result.expanded_from {
                let place = look.place(&frame.at.path, frame.at.line, frame.at.column);
                writeln!(output, "    expanded from {} at {place}", printable(&frame.name))?;
            }
        }
        writeln!(output)?;
    }
    Ok(())
}

/// As in `1 error, 2 warnings`.
fn write_totals(results: &[Location], output: &mut impl Write) -> io::Result<()> {
    let findings = results.iter().filter_map(|result| result.finding.as_ref());
    let errors = findings.filter(|finding| finding.severity == Severity::Error).count();
    let warnings = results.len() - errors;
    writeln!(output, "{}, {}", counted(errors, "error"), counted(warnings, "warning"))
}

/// Some lines around a result, made printable.
struct Excerpt {
    text: String,
    /// The result's place in `text`.
    name: Range<usize>,
}

impl Excerpt {
    fn new(result: &Location, lines: RangeInclusive<u32>) -> Excerpt {
        let source = &result.source;
        let piece = |start: u32, end: u32| {
            let bound = |offset: u32| source.text.floor_char_boundary(offset as usize);
            printable(Span::new(bound(start), bound(end)).of(&source.text))
        };
        let mut text = String::new();
        let mut name = 0..0;
        for number in lines {
            let Some(line) = source.line_span(number) else { continue };
            if number == result.range.line {
                let start = result.span.start.clamp(line.start, line.end);
                let end = result.span.end.clamp(start, line.end.min(start + WIDTH));
                text += &piece(line.start.max(start.saturating_sub(WIDTH)), start);
                name.start = text.len();
                text += &piece(start, end);
                name.end = text.len();
                text += &piece(end, line.end.min(end + WIDTH));
            } else {
                text += &piece(line.start, line.end.min(line.start + WIDTH));
            }
            text.push('\n');
        }
        Excerpt { text, name }
    }
}

fn lines_around(result: &Location, context: u32) -> RangeInclusive<u32> {
    let line = result.range.line;
    // The empty line after a final line break is not shown.
    let last_of_file = result.source.line_count() - u32::from(result.source.text.ends_with('\n'));
    let first = line.saturating_sub(context).max(1);
    let last = line.saturating_add(context).min(last_of_file).max(line);
    first..=last
}

/// As in `definition: function shapes.Area`, or `error[code]: message` for a finding.
fn title(result: &Location) -> Title<'static> {
    if let Some(finding) = &result.finding {
        let level = match finding.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        return level
            .primary_title(printable(&finding.message).into_owned())
            .id(finding.code.clone());
    }
    let mut title = format!("{} {}", result.kind, result.key);
    if let Some(overload) = &result.overload {
        title += &format!(".{overload}");
    }
    if result.by_name {
        title += " (matched by name only)";
    }
    Level::NOTE
        .with_name(printable(&result.part.clone().unwrap_or(result.role.to_string())).into_owned())
        .primary_title(printable(&title).into_owned())
}

fn render(result: &Location, context: u32, look: &Look) -> String {
    let lines = lines_around(result, context);
    let excerpt = Excerpt::new(result, lines.clone());
    let label = result.enclosing.as_ref().map(|function| format!("in {}", printable(function)));
    let snippet = Snippet::source(excerpt.text)
        .line_start(*lines.start() as usize)
        .fold(false)
        .annotation(AnnotationKind::Primary.span(excerpt.name).label(label));
    let rendered =
        look.excerpt_renderer().render(&[Group::with_title(title(result)).element(snippet)]);
    // The place is written here, because the renderer would count its column in characters.
    let place = look.place(&result.path, result.range.line, result.range.column);
    let margin = " ".repeat(lines.end().to_string().len());
    let (title, body) = rendered.split_once('\n').unwrap_or((&rendered, ""));
    format!("{title}\n{margin}--> {place}\n{body}")
}
