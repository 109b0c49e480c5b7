//! Running one command.

use super::args::{Command, CommandLine, TargetArguments};
use super::lines::{self, Paths};
use super::look::Look;
use super::options::Format;
use super::status::{Status, complain};
use super::stub_files::{self, Destination};
use super::{github, helix, help, log, manual, patch, reports, skipped, target, text};
use crate::lsp::{self, Ending};
use crate::model::{Failure, FailureCode};
use crate::protocol;
use crate::query::{Direction, Engine, Op, Request, Response, TraceOptions};
use crate::source::printable;
use anyhow::Result;
use std::io::{self, BufWriter, Write};

pub fn run(mut arguments: CommandLine) -> Result<Status> {
    if let Command::Trace { kernels: true, .. } = arguments.command
        && !arguments.options.json
    {
        arguments.options.format.get_or_insert(Format::Text);
    }
    log::start();
    // The engine lives as long as the process: freeing an index takes longer than many a query.
    let engine = Box::leak(Box::new(Engine::new(arguments.options.cache_mode())));
    let mut output = BufWriter::with_capacity(1 << 16, io::stdout());
    let status = match dispatch(&arguments, engine, &mut output) {
        Ok(status) => status,
        Err(error) => {
            // A failure is an answer, with a code in the protocol. Other errors go up to `main`.
            let failure: Failure = error.downcast()?;
            if arguments.options.format() == Format::Json && !arguments.is_stepping() {
                protocol::write_failure(&mut output, None, &failure)?;
            }
            complain(&format!("ffinav: {failure}"));
            Status::Error
        }
    };
    output.flush()?;
    Ok(status)
}

fn dispatch(
    arguments: &CommandLine,
    engine: &mut Engine,
    output: &mut impl Write,
) -> Result<Status> {
    let format = arguments.options.format();
    if let Some(mistake) = arguments.misplaced_format() {
        return Err(Failure::new(FailureCode::BadRequest, mistake).into());
    }
    let base = Request {
        roots: arguments.options.roots.clone(),
        unit: arguments.options.column_unit,
        names_enclosing: format == Format::Text,
        suggests: format == Format::Text,
        ..Request::default()
    };
    let mut ask = |request| answer(arguments, engine, &request, output);
    match &arguments.command {
        Command::Def(target) => ask(target::navigate(Op::Definition, target, base)?),
        Command::Refs(target) => ask(target::navigate(Op::References, target, base)?),
        Command::Impl { target, all } => {
            ask(target::navigate(Op::Implementation, target, Request { all_parts: *all, ..base })?)
        }
        Command::Hover(target) => ask(target::navigate(Op::Hover, target, base)?),
        Command::Trace { target, up, all, depth, backend, kernels } => {
            let direction = if *up { Direction::Up } else { Direction::Down };
            let trace = TraceOptions {
                direction,
                all: *all,
                depth: *depth,
                backend: backend.clone(),
                lists_leaves: *kernels,
            };
            ask(target::navigate(Op::Trace, target, Request { trace, ..base })?)
        }
        Command::List { pattern, case_sensitive, kind } => ask(Request {
            op: Op::List,
            pattern: pattern.clone(),
            is_case_sensitive: *case_sensitive,
            kind: *kind,
            ..base
        }),
        Command::Symbols { file, stdin } => {
            let text = if *stdin { Some(target::unsaved_text()?) } else { None };
            ask(Request { op: Op::Symbols, file: Some(file.clone()), text, ..base })
        }
        Command::Check { paths, unused, baseline, stdin } => {
            let request =
                Request { op: Op::Check, unused: *unused, baseline: baseline.clone(), ..base };
            if *stdin {
                ask(target::check_unsaved(paths, request)?)
            } else {
                ask(Request { paths: paths.clone(), ..request })
            }
        }
        Command::Rename { target, new, key, kind } => {
            let target = TargetArguments {
                target: target.clone(),
                key: key.clone(),
                kind: *kind,
                stdin: false,
                next: false,
            };
            ask(target::navigate(
                Op::Rename,
                &target,
                Request { new_name: Some(new.clone()), ..base },
            )?)
        }
        Command::Locate { file } => ask(Request {
            op: Op::Locate,
            input: target::input(file)?,
            names_enclosing: false,
            ..base
        }),
        Command::Affected { file } => ask(Request {
            op: Op::Affected,
            input: target::input(file)?,
            names_enclosing: false,
            ..base
        }),
        Command::Stubs { modules, out, in_place, check } => {
            let request = Request { op: Op::Stubs, modules: modules.clone(), ..base };
            let destination = match out {
                Some(directory) => Destination::Directory(directory),
                None if *in_place => Destination::InPlace,
                None => return ask(request),
            };
            let response = engine.answer(&request)?;
            report_gaps(&response);
            Ok(stub_files::update(&response.files, &destination, modules.is_empty(), *check)?)
        }
        Command::Query => {
            protocol::serve(engine, &base, io::stdin().lock(), output)?;
            Ok(Status::Success)
        }
        Command::Cache(action) => {
            reports::cache(engine, *action, &base, format, output)?;
            Ok(Status::Success)
        }
        Command::Doctor { brief, path } => {
            let request = Request { start: path.clone(), ..base };
            if *brief {
                reports::setting(engine, &request, format, output)?;
            } else {
                reports::doctor(engine, &request, format, output)?;
            }
            Ok(Status::Success)
        }
        Command::Audit { path } => {
            let faults = engine.audit(&Request { start: path.clone(), ..base })?;
            for fault in &faults {
                writeln!(output, "{}", printable(fault))?;
            }
            Ok(if faults.is_empty() { Status::Success } else { Status::Nothing })
        }
        Command::Lsp { client_process, .. } => {
            match lsp::serve(std::mem::take(engine), base.roots, *client_process)? {
                Ending::AfterShutdown => Ok(Status::Success),
                // LSP asks for the status 1 here.
                Ending::WithoutShutdown => Ok(Status::Nothing),
            }
        }
        Command::Helix { editor, step } => {
            helix::run(engine, base, *editor, *step, output)?;
            Ok(Status::Success)
        }
        Command::Man => {
            output.write_all(manual::render().as_bytes())?;
            Ok(Status::Success)
        }
        Command::Completions { shell } => {
            // The generator panics if it cannot write, so it is not given the output itself.
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut help::offered(), "ffinav", &mut script);
            output.write_all(&script)?;
            Ok(Status::Success)
        }
    }
}

/// Says where an answer may be short.
fn report_gaps(response: &Response) {
    for warning in &response.warnings {
        complain(&format!("ffinav: warning: {warning}"));
    }
    for gap in &response.gaps {
        complain(&format!(
            "ffinav: warning: this may be short: {}: {}",
            Look::plain().path(&gap.path),
            gap.reason
        ));
    }
    skipped::report(&response.skipped);
}

fn answer(
    arguments: &CommandLine,
    engine: &mut Engine,
    request: &Request,
    output: &mut impl Write,
) -> Result<Status> {
    let mut response = engine.answer(request)?;
    let is_success = match request.op {
        Op::Check => !response.has_errors(),
        _ => !response.is_empty(),
    };
    if arguments.is_stepping() {
        complain(&lines::step(request, &mut response));
        if !is_success {
            return Ok(Status::Nothing);
        }
    } else if arguments.options.format() != Format::Json {
        report_gaps(&response);
    }
    print(arguments, request, &response, output)?;
    Ok(if is_success { Status::Success } else { Status::Nothing })
}

fn print(
    arguments: &CommandLine,
    request: &Request,
    response: &Response,
    output: &mut impl Write,
) -> Result<()> {
    match (arguments.options.format(), &response.hover) {
        (Format::Json, _) => protocol::write_response(output, None, request.op, response)?,
        _ if request.op == Op::Stubs && !response.is_empty() => {
            stub_files::print(&response.files, output)?
        }
        (_, Some(hover)) => writeln!(output, "{}", hover.markdown)?,
        (Format::Diff, None) if response.is_empty() => {
            complain(&lines::nothing_found(request, response))
        }
        (Format::Text | Format::Diff, None) if request.op == Op::Rename && !response.is_empty() => {
            patch::write(response, output)?;
        }
        (Format::Text | Format::Diff, None) => {
            let look =
                if arguments.options.has_colour() { Look::coloured() } else { Look::plain() };
            text::write(request, response, arguments.options.context, &look, output)?
        }
        (Format::Github, None) => github::write(&response.results, output)?,
        (Format::Vimgrep, None) => lines::write_vimgrep(request.op, &response.results, output)?,
        (Format::Location, None) => {
            let paths =
                if arguments.is_stepping() { Paths::of_one_result() } else { Paths::Escaped };
            lines::write_locations(&response.results, paths, output)?;
        }
    }
    Ok(())
}
