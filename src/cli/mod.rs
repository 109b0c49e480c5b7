//! The command line: [`Arguments`] become a request, and its response is printed in a format.

mod args;
mod helix;
mod lines;
mod reports;
mod target;
mod text;

pub use args::Arguments;

use crate::model::Failure;
use crate::protocol;
use crate::query::{CacheMode, Engine, Op, Request, Response};
use crate::source::printable;

use anyhow::Result;
use args::{Command, Format, Target};
use clap::CommandFactory;
use std::io::{self, BufWriter, IsTerminal, Write};

/// grep's exit statuses.
#[derive(Clone, Copy)]
pub enum Status {
    Success = 0,
    Nothing = 1,
    Error = 2,
}

/// Writes a line to standard error, which may be closed.
pub fn complain(message: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(message));
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let format = arguments.format.unwrap_or(if io::stdout().is_terminal() {
        Format::Text
    } else {
        Format::Json
    });
    let mode = match (arguments.cache, arguments.no_cache) {
        (_, true) => CacheMode::Never,
        (true, _) => CacheMode::Create,
        _ => CacheMode::Existing,
    };
    // The engine lives as long as the process: freeing an index takes longer than many a query.
    let engine = Box::leak(Box::new(Engine::new(mode)));
    let mut output = BufWriter::with_capacity(1 << 16, io::stdout());
    let status = match dispatch(&arguments, engine, format, &mut output)
        .map_err(anyhow::Error::downcast::<Failure>)
    {
        Ok(status) => status,
        Err(Ok(failure)) => {
            let steps = matches!(&arguments.command, Command::Def(target) | Command::Refs(target) | Command::Impl(target) if target.next);
            if format == Format::Json && !steps {
                protocol::write_failure(&mut output, None, &failure)?;
            }
            complain(&format!("ffinav: {failure}"));
            Status::Error
        }
        Err(Err(other)) => return Err(other),
    };
    output.flush()?;
    Ok(status)
}

fn dispatch(
    arguments: &Arguments,
    engine: &mut Engine,
    format: Format,
    output: &mut impl Write,
) -> Result<Status> {
    let base = Request {
        roots: arguments.roots.clone(),
        unit: arguments.column_unit,
        explains: format == Format::Text,
        ..Request::default()
    };
    let aimed = |op, target: &Target| {
        anyhow::Ok((target::request(Request { op, ..base.clone() }, target)?, target.next))
    };
    let (request, next) = match &arguments.command {
        Command::Def(target) => aimed(Op::Definition, target)?,
        Command::Refs(target) => aimed(Op::References, target)?,
        Command::Impl(target) => aimed(Op::Implementation, target)?,
        Command::Hover(target) => (aimed(Op::Hover, target)?.0, false),
        Command::List { pattern, kind } => {
            (Request { op: Op::List, pattern: pattern.clone(), kind: *kind, ..base }, false)
        }
        Command::Symbols { file, stdin } => (
            Request {
                op: Op::Symbols,
                file: Some(file.clone()),
                text: target::unsaved(*stdin)?,
                ..base
            },
            false,
        ),
        Command::Check { paths, unused, stdin } => (
            target::check(Request { op: Op::Check, unused: *unused, ..base }, paths, *stdin)?,
            false,
        ),
        other => {
            match other {
                Command::Cache(action) => reports::cache(engine, *action, &base, format, output)?,
                Command::Doctor { path } => reports::doctor(
                    engine,
                    &Request { directory: path.clone(), ..base },
                    format,
                    output,
                )?,
                Command::Lsp { .. } => {
                    return Ok(match crate::lsp::serve(std::mem::take(engine), base.roots)? {
                        crate::lsp::Ending::AfterShutdown => Status::Success,
                        crate::lsp::Ending::WithoutShutdown => Status::Nothing,
                    });
                }
                Command::Helix { editor, step } => {
                    helix::run(engine, base, *editor, *step, output)?
                }
                Command::Man => clap_mangen::Man::new(Arguments::command()).render(output)?,
                Command::Completions { shell } => {
                    let mut script = Vec::new();
                    clap_complete::generate(
                        *shell,
                        &mut Arguments::command(),
                        "ffinav",
                        &mut script,
                    );
                    output.write_all(&script)?;
                }
                _ => protocol::serve(engine, &base, io::stdin().lock(), output)?,
            }
            return Ok(Status::Success);
        }
    };
    let mut response = engine.answer(&request)?;
    let is_success =
        if request.op == Op::Check { !response.has_errors() } else { !response.is_empty() };
    if next {
        complain(&lines::step(&request, &mut response));
    } else if format != Format::Json {
        response
            .warnings
            .iter()
            .for_each(|warning| complain(&format!("ffinav: warning: {warning}")));
    }
    if is_success || !next {
        print(&request, &response, format, arguments.context, next, output)?;
    }
    Ok(if is_success { Status::Success } else { Status::Nothing })
}

fn print(
    request: &Request,
    response: &Response,
    format: Format,
    context: Option<u32>,
    next: bool,
    output: &mut impl Write,
) -> io::Result<()> {
    match (format, &response.hover) {
        (Format::Json, _) => protocol::write_response(output, None, request.op, response),
        (_, Some(hover)) => writeln!(output, "{}", hover.markdown),
        (Format::Text, None) => text::write(request, response, context, output),
        (Format::Vimgrep | Format::Location, None) => {
            lines::write(&response.results, format, next, output)
        }
    }
}
