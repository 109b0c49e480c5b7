//! One function for each step. What it prints is what Helix opens or shows.

use super::files::{Files, Shown, View};
use crate::cli::args::HelixStep;
use crate::cli::lines::{self, Paths};
use crate::cli::look::Look;
use crate::cli::{located, target, tree};
use crate::document::markdown::code;
use crate::model::Failure;
use crate::query::{Direction, Engine, Input, Location, Op, Request, Response, TraceOptions};
use crate::source::{ColumnUnit, keep_columns, printable};
use anyhow::Result;
use std::io::Write;

struct Answered {
    request: Request,
    response: Response,
}

pub fn run(
    engine: &mut Engine,
    base: Request,
    editor: u32,
    step: HelixStep,
    output: &mut impl Write,
) -> Result<()> {
    let files = Files::of(editor)?;
    let op = match step {
        HelixStep::Keep => return files.put("text", &target::read_input()?),
        HelixStep::Status => {
            output.write_all(&files.take("status").unwrap_or_default())?;
            return Ok(());
        }
        HelixStep::Results => return show_results(&files, output),
        HelixStep::Open => return open(base, &files, output),
        HelixStep::Locate => return locate(engine, base, &files, output),
        HelixStep::Def => Op::Definition,
        HelixStep::Refs => Op::References,
        HelixStep::Impl => Op::Implementation,
        HelixStep::Hover => Op::Hover,
        HelixStep::Trace | HelixStep::Callers => Op::Trace,
    };
    let direction = if let HelixStep::Callers = step { Direction::Up } else { Direction::Down };
    let request = Request {
        op,
        unit: ColumnUnit::Grapheme,
        suggests: false,
        trace: TraceOptions { direction, ..TraceOptions::default() },
        text: files.take("text").map(|bytes| keep_columns(&bytes)),
        ..base
    };
    let answer = ask(engine, request, &read_cursor()?);
    match op {
        Op::Hover => show_hover(answer, output),
        Op::Trace => show_trace(answer, &files, output),
        _ => jump(answer, &files, output),
    }
}

fn read_cursor() -> Result<String> {
    Ok(String::from_utf8_lossy(&target::read_input()?).trim_end_matches('\n').to_owned())
}

fn leave_status(files: &Files, status: &str) -> Result<()> {
    files.put("status", printable(status).as_bytes())
}

fn ask(engine: &mut Engine, request: Request, cursor: &str) -> Result<Answered, Failure> {
    let request = target::aim(request, cursor)?;
    let response = engine.answer(&request)?;
    Ok(Answered { request, response })
}

/// Prints the place to open, and leaves all results and the status line for later steps.
fn jump(answer: Result<Answered, Failure>, files: &Files, output: &mut impl Write) -> Result<()> {
    files.outdate_view(View::Results)?;
    let Answered { request, mut response } = match answer {
        Ok(answered) => answered,
        Err(failure) => return leave_status(files, &failure.message),
    };
    if !response.results.is_empty() {
        let look = Look::plain();
        let list: String = response.results.iter().map(|it| list_line(it, &look)).collect();
        files.put_view(View::Results, list.as_bytes(), &places(&response.results)?)?;
    }
    let status = lines::step(&request, &mut response);
    lines::write_locations(&response.results, Paths::of_one_result(), output)?;
    leave_status(files, &status)
}

/// As in `src/a.cc:11:22: the line`.
fn list_line(result: &Location, look: &Look) -> String {
    let place = look.place(&result.path, result.range.line, result.range.column);
    let remark = if result.by_name { " (by name)" } else { "" };
    format!("{place}: {}{remark}\n", printable(result.text.trim()))
}

fn places(results: &[Location]) -> Result<Vec<u8>> {
    let mut places = Vec::new();
    lines::write_locations(results, Paths::Escaped, &mut places)?;
    Ok(places)
}

fn show_results(files: &Files, output: &mut impl Write) -> Result<()> {
    let Some(Shown { text, .. }) = files.latest(View::Results) else {
        return leave_status(files, "there is no list: the last jump found nothing");
    };
    writeln!(output, "{}", text.display())?;
    leave_status(files, "")
}

/// Prints the place that the cursor's line of a view stands for.
fn open(base: Request, files: &Files, output: &mut impl Write) -> Result<()> {
    let cursor = target::aim(base, &read_cursor()?).unwrap_or_default();
    let Some(Shown { places, .. }) = files.in_buffer(&cursor.file.unwrap_or_default()) else {
        return leave_status(files, "this buffer is no list or trace");
    };
    let places = std::fs::read_to_string(places).unwrap_or_default();
    let number = cursor.line.unwrap_or(1).saturating_sub(1);
    let Some(place) = places.lines().nth(number as usize).filter(|it| !it.is_empty()) else {
        return leave_status(
            files,
            "this line has no place, or a newer list has replaced this one",
        );
    };
    writeln!(output, "{place}")?;
    leave_status(files, "")
}

fn show_hover(answer: Result<Answered, Failure>, output: &mut impl Write) -> Result<()> {
    let markdown = match answer {
        Ok(Answered { request, response }) => match response.hover {
            Some(hover) => hover.markdown,
            None => code(&lines::nothing_found(&request, &response)),
        },
        Err(failure) => code(&failure.message),
    };
    // Helix wraps the output in a code fence; closing that first lets the rest show as Markdown.
    writeln!(output, "```\n{markdown}\n```")?;
    Ok(())
}

/// Leaves the tree in a file, and prints that file's name.
fn show_trace(
    answer: Result<Answered, Failure>,
    files: &Files,
    output: &mut impl Write,
) -> Result<()> {
    let Answered { request, response } = match answer {
        Ok(answered) => answered,
        Err(failure) => return leave_status(files, &failure.message),
    };
    if response.is_empty() {
        return leave_status(files, &lines::nothing_found(&request, &response));
    }
    let mut text = Vec::new();
    let lines = tree::lines(&response.results, &request.trace);
    tree::write(&lines, &Look::plain(), &mut text)?;
    let shown = files.put_view(View::Trace, &text, &places(&lines)?)?;
    writeln!(output, "{}", shown.text.display())?;
    leave_status(files, response.warnings.first().map_or("", String::as_str))
}

/// Leaves the source of the kept selection in a file, and prints that file's name.
fn locate(
    engine: &mut Engine,
    base: Request,
    files: &Files,
    output: &mut impl Write,
) -> Result<()> {
    let input = Input::Text(keep_columns(&files.take("text").unwrap_or_default()));
    let request = Request { op: Op::Locate, input, unit: ColumnUnit::Grapheme, ..base };
    let response = match engine.answer(&request) {
        Ok(response) if response.is_empty() => {
            return leave_status(files, &lines::nothing_found(&request, &response));
        }
        Ok(response) => response,
        Err(failure) => return leave_status(files, &failure.message),
    };
    let rows = located::rows(&response, &Look::plain());
    let mut text = Vec::new();
    located::write(&rows, &Look::plain(), &mut text)?;
    let mut targets = Vec::new();
    for row in &rows {
        targets
            .extend(row.result.map_or(Ok(b"\n".to_vec()), |it| places(std::slice::from_ref(it)))?);
    }
    writeln!(output, "{}", files.put_view(View::Results, &text, &targets)?.text.display())?;
    leave_status(files, response.warnings.first().map_or("", String::as_str))
}
