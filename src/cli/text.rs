//! Results for a person: excerpts with the name underlined, as rustc prints them.

use super::lines::nothing_found;
use crate::document::Severity;
use crate::query::{Location, Op, Request, Response};
use crate::source::{Span, printable};
use crate::workspace::paths;
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use std::io::{self, Write};

/// Bytes of a line that an excerpt shows on each side of the name.
const WIDTH: u32 = 200;

pub fn write(
    request: &Request,
    response: &Response,
    context: Option<u32>,
    output: &mut impl Write,
) -> io::Result<()> {
    let is_coloured = anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
    let renderer = if is_coloured { Renderer::styled() } else { Renderer::plain() };
    let here = paths::resolve(".").unwrap_or_default();
    let short = |path: &str| printable(paths::below(&here, path).unwrap_or(path)).into_owned();
    let results = &response.results;
    let is_table = matches!(request.op, Op::List | Op::Symbols) && context.is_none();
    let width = results.iter().map(|result| result.key.len()).max().unwrap_or(0).min(60);
    for result in results {
        let place =
            format!("{}:{}:{}", short(&result.path), result.range.line, result.range.column);
        if is_table {
            writeln!(
                output,
                "{:width$}  {:<9}  {place}",
                printable(&result.key),
                result.kind.to_string()
            )?;
            continue;
        }
        let context =
            context.unwrap_or(if results.len() == 1 && result.finding.is_none() { 3 } else { 0 });
        writeln!(output, "{}", excerpt(&renderer, result, &place, context))?;
        for frame in &result.expanded_from {
            writeln!(
                output,
                "    expanded from {} at {}:{}:{}",
                printable(&frame.name),
                short(&frame.path),
                frame.line,
                frame.column
            )?;
        }
        writeln!(output)?;
    }
    if request.op == Op::Check {
        let errors = results
            .iter()
            .filter(|result| {
                result.finding.as_ref().is_some_and(|finding| finding.severity == Severity::Error)
            })
            .count();
        let count = |number: usize, noun: &str| {
            format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
        };
        writeln!(
            output,
            "{}, {}",
            count(errors, "error"),
            count(results.len() - errors, "warning")
        )?;
    } else if results.is_empty() {
        writeln!(output, "{}", printable(&nothing_found(request, response)))?;
        response
            .suggestions
            .iter()
            .try_for_each(|key| writeln!(output, "  did you mean {}?", printable(key)))?;
    }
    Ok(())
}

/// The lines around a result, made printable, and the name's place in them.
fn lines(result: &Location, first: u32, last: u32) -> (String, std::ops::Range<usize>) {
    let (source, mut text, mut name) = (&result.source, String::new(), 0..0);
    let piece = |start: u32, end: u32| {
        let bound = |offset: u32| source.text.floor_char_boundary(offset as usize);
        printable(Span::new(bound(start), bound(end)).of(&source.text)).into_owned()
    };
    for (number, line) in
        (first..=last).filter_map(|number| Some((number, source.line_span(number)?)))
    {
        if number == result.range.line {
            let start = result.span.start.clamp(line.start, line.end);
            let end = result.span.end.clamp(start, line.end.min(start + WIDTH));
            text += &piece(line.start.max(start.saturating_sub(WIDTH)), start);
            name = text.len()..text.len() + piece(start, end).len();
            text += &(piece(start, end) + &piece(end, line.end.min(end + WIDTH)));
        } else {
            text += &piece(line.start, line.end.min(line.start + WIDTH));
        }
        text.push('\n');
    }
    (text, name)
}

fn excerpt(renderer: &Renderer, result: &Location, place: &str, context: u32) -> String {
    let first = result.range.line.saturating_sub(context).max(1);
    let last = result
        .range
        .line
        .saturating_add(context)
        .min(result.source.line_count() - u32::from(result.source.text.ends_with('\n')))
        .max(result.range.line);
    let (text, name) = lines(result, first, last);
    let overload =
        result.overload.as_ref().map(|overload| format!(".{overload}")).unwrap_or_default();
    let title = match &result.finding {
        Some(finding) => {
            let level =
                if finding.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
            level.primary_title(printable(&finding.message).into_owned()).id(finding.code)
        }
        None => {
            let title = format!(
                "{} {}{overload}{}",
                result.kind,
                result.key,
                if result.by_name { " (matched by name only)" } else { "" }
            );
            Level::NOTE
                .with_name(result.role.to_string())
                .primary_title(printable(&title).into_owned())
        }
    };
    let label = result.enclosing.as_ref().map(|function| format!("in {}", printable(function)));
    let snippet = Snippet::source(text)
        .line_start(first as usize)
        .fold(false)
        .annotation(AnnotationKind::Primary.span(name).label(label));
    // The place is written here, because the renderer would count its column in characters.
    let rendered = renderer.render(&[Group::with_title(title).element(snippet)]);
    let (title, body) = rendered.split_once('\n').unwrap_or((&rendered, ""));
    format!("{title}\n{}--> {place}\n{body}", " ".repeat(last.to_string().len()))
}
