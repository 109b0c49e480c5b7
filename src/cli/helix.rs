//! The steps behind Helix's key bindings.
//!
//! One Helix command can take the buffer's text, or open a place, or show a message, but not two of
//! these. So the steps pass text on in private files, named by the editor's process. The cursor comes
//! on standard input, where a file's name stays text.

use super::args::Format;
use super::{lines, target};
use crate::document::markdown::code;
use crate::model::Failure;
use crate::query::{Engine, Op, Request, Response};
use crate::source::{ColumnUnit, keep_columns, printable};
use crate::workspace::platform;
use anyhow::{Context, Result};
use std::io::Write;
use std::path::PathBuf;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Step {
    /// Keep the buffer's text for the next step
    Keep,
    Def,
    Refs,
    Impl,
    Hover,
    /// Print the last jump's status line
    Status,
    /// Print the name of a file that lists the last jump's results
    List,
}

struct Files {
    directory: PathBuf,
    editor: u32,
}

impl Files {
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

    fn take(&self, name: &str) -> Option<Vec<u8>> {
        std::fs::read(self.path(name))
            .ok()
            .filter(|_| std::fs::remove_file(self.path(name)).is_ok())
    }
}

pub fn run(
    engine: &mut Engine,
    base: Request,
    editor: u32,
    step: Step,
    output: &mut impl Write,
) -> Result<()> {
    let runtime = std::env::var_os("XDG_RUNTIME_DIR")
        .map(PathBuf::from)
        .filter(|directory| directory.is_dir());
    let files = Files {
        directory: runtime
            .map_or_else(crate::index::cache_directory, |directory| Ok(directory.join("ffinav")))?,
        editor,
    };
    let op = match step {
        Step::Keep => return files.put("text", &target::read_input()?),
        Step::Status => return Ok(output.write_all(&files.take("status").unwrap_or_default())?),
        Step::List => {
            return Ok(Some(files.path("list"))
                .filter(|list| list.exists())
                .map_or(Ok(()), |list| writeln!(output, "{}", list.display()))?);
        }
        Step::Def => Op::Definition,
        Step::Refs => Op::References,
        Step::Impl => Op::Implementation,
        Step::Hover => Op::Hover,
    };
    let cursor = String::from_utf8_lossy(&target::read_input()?).trim_end_matches('\n').to_owned();
    let request = Request {
        op,
        unit: ColumnUnit::Grapheme,
        explains: false,
        text: files.take("text").map(|bytes| keep_columns(&bytes)),
        ..base
    };
    let answer: Result<(Request, Response), Failure> = target::aim(request, &cursor)
        .and_then(|request| engine.answer(&request).map(|response| (request, response)));
    if op == Op::Hover {
        let describe = |(request, response): (Request, Response)| {
            response.hover.as_ref().map_or_else(
                || code(&lines::nothing_found(&request, &response)),
                |hover| hover.markdown.clone(),
            )
        };
        // Helix wraps the output in a code fence; closing that first lets the rest show as Markdown.
        return Ok(writeln!(
            output,
            "```\n{}\n```",
            answer.map_or_else(|failure| code(&failure.message), describe)
        )?);
    }
    let status = match answer {
        Ok((request, mut response)) => {
            let mut list = Vec::new();
            lines::write(&response.results, Format::Location, false, &mut list)?;
            files.put("list", &list)?;
            let status = lines::step(&request, &mut response);
            lines::write(&response.results, Format::Location, true, output)?;
            status
        }
        Err(failure) => failure.message,
    };
    files.put("status", printable(&status).as_bytes())
}
