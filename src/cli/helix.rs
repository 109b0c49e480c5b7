//! The steps behind Helix's key bindings.
//!
//! One Helix command can take the buffer's text, or open a place, or show a message, but not two of
//! these. So the steps pass text on in private files, named by the editor's process. The cursor
//! comes on standard input, where a file's name stays text.

use super::args::HelixStep;
use super::lines::{self, Paths};
use super::{target, tree};
use crate::document::markdown::code;
use crate::model::Failure;
use crate::query::{Direction, Engine, Op, Request, Response, Scope};
use crate::source::{ColumnUnit, keep_columns, printable};
use crate::workspace::{paths, platform};
use anyhow::{Context, Result};
use std::io::Write;
use std::path::PathBuf;

/// What one editor's steps leave for each other.
struct Files {
    directory: PathBuf,
    editor: u32,
}

impl Files {
    fn of(editor: u32) -> Result<Files> {
        let directory = match std::env::var_os("XDG_RUNTIME_DIR").map(PathBuf::from) {
            Some(runtime) if runtime.is_dir() => runtime.join("ffinav"),
            _ => crate::index::cache_directory()?,
        };
        Ok(Files { directory, editor })
    }

    fn path(&self, name: &str) -> PathBuf {
        self.directory.join(format!("helix-{}.{name}", self.editor))
    }

    fn put(&self, name: &str, bytes: &[u8]) -> Result<()> {
        platform::create_private_directory(&self.directory)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.directory)?;
        file.write_all(bytes)?;
        file.persist(self.path(name))
            .with_context(|| format!("cannot write in {}", self.directory.display()))?;
        Ok(())
    }

    /// Reads a file and removes it. One that cannot be removed may be stale, and is not given.
    fn take(&self, name: &str) -> Option<Vec<u8>> {
        let bytes = std::fs::read(self.path(name)).ok()?;
        std::fs::remove_file(self.path(name)).ok()?;
        Some(bytes)
    }
}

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
        HelixStep::List => {
            let list = files.path("list");
            if list.exists() {
                writeln!(output, "{}", list.display())?;
            }
            return Ok(());
        }
        HelixStep::Open => return open(base, &files, output),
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
        explains: false,
        trace: Scope { direction, ..Scope::default() },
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

/// Prints the place of a line of the list, or of a trace, whose places are in a file beside it.
fn open(base: Request, files: &Files, output: &mut impl Write) -> Result<()> {
    let cursor = target::aim(base, &read_cursor()?).unwrap_or_default();
    let own = format!("/helix-{}.", files.editor);
    let buffer = format!("/{}", cursor.file.unwrap_or_default());
    let places = match buffer.rsplit_once(&own) {
        Some((_, "list")) => files.path("list"),
        Some((_, name)) if name.ends_with(".trace") => files.path(&format!("{name}.places")),
        _ => return files.put("status", b"this buffer is no list or trace"),
    };
    let places = std::fs::read_to_string(places).unwrap_or_default();
    let number = cursor.line.unwrap_or(1).saturating_sub(1);
    let Some(place) = places.lines().nth(number as usize) else {
        return files.put("status", b"this line has no place, or a newer trace has replaced it");
    };
    writeln!(output, "{place}")?;
    files.put("status", b"")
}

fn ask(engine: &mut Engine, request: Request, cursor: &str) -> Result<Answered, Failure> {
    let request = target::aim(request, cursor)?;
    let response = engine.answer(&request)?;
    Ok(Answered { request, response })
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

/// Leaves the tree in a file, and prints that file's name. Helix shows an open file as it was, so
/// each trace has a name of its own.
fn show_trace(
    answer: Result<Answered, Failure>,
    files: &Files,
    output: &mut impl Write,
) -> Result<()> {
    let status = match answer {
        Ok(Answered { request, response }) if response.is_empty() => {
            lines::nothing_found(&request, &response)
        }
        Ok(Answered { response, .. }) => {
            let mut text = Vec::new();
            tree::write(&response.results, &paths::resolve(".")?, &mut text)?;
            if let Some(earlier) = files.take("latest-trace") {
                let earlier = String::from_utf8_lossy(&earlier);
                files.take(&earlier);
                files.take(&format!("{earlier}.places"));
            }
            let name = format!("{}.trace", std::process::id());
            files.put(&name, &text)?;
            let mut places = Vec::new();
            lines::write_locations(&response.results, Paths::Escaped, &mut places)?;
            files.put(&format!("{name}.places"), &places)?;
            files.put("latest-trace", name.as_bytes())?;
            writeln!(output, "{}", files.path(&name).display())?;
            response.warnings.into_iter().next().unwrap_or_default()
        }
        Err(failure) => failure.message,
    };
    files.put("status", printable(&status).as_bytes())
}

/// Prints the place to open, and leaves all results and the status line for later steps.
fn jump(answer: Result<Answered, Failure>, files: &Files, output: &mut impl Write) -> Result<()> {
    let status = match answer {
        Ok(Answered { request, mut response }) => {
            let mut list = Vec::new();
            lines::write_locations(&response.results, Paths::Escaped, &mut list)?;
            files.put("list", &list)?;
            let status = lines::step(&request, &mut response);
            lines::write_locations(&response.results, Paths::of_one_result(), output)?;
            status
        }
        Err(failure) => failure.message,
    };
    files.put("status", printable(&status).as_bytes())
}
