//! TARGET and `--stdin`.

use super::args::TargetArguments;
use crate::model::{Failure, FailureCode};
use crate::query::{Input, Op, Request};
use crate::source::{self, limits};
use crate::workspace::paths;
use anyhow::Result;
use std::io::{IsTerminal, Read};
use std::path::Path;

/// What Helix calls a buffer that has no file.
const SCRATCH_BUFFER: &str = "[scratch]";

/// One way to read a TARGET.
struct TargetReading<'t> {
    file: &'t str,
    line: u32,
    column: Option<u32>,
    /// Something follows the numbers, as in `a.py:12:5:area(2)`.
    has_text: bool,
}

/// The places that a target may mean, one for each `:NUMBER`. Both a file's name and the text
/// after the numbers may hold colons.
fn readings(target: &str) -> Vec<TargetReading<'_>> {
    let mut places = Vec::new();
    for (colon, _) in target.match_indices(':') {
        let mut fields = target[colon + 1..].split(':').peekable();
        let Some(Ok(line)) = fields.next().map(str::parse) else { continue };
        let column = fields.next_if_map(|field| field.parse().map_err(|_| field));
        places.push(TargetReading {
            file: &target[..colon],
            line,
            column,
            has_text: fields.next().is_some(),
        });
    }
    places
}

/// Puts `FILE:LINE:COLUMN`, `FILE:LINE`, or either with `:TEXT` after it, into a request.
pub fn aim(request: Request, target: &str) -> Result<Request, Failure> {
    let places = readings(target);
    // `a:1:2` is line 2 if there is a file named `a:1`. A file that is not saved yet is not found.
    let place = places
        .iter()
        .rfind(|place| is_file(place.file))
        .or_else(|| places.iter().find(|place| !place.has_text))
        .or(places.first());
    let Some(&TargetReading { file, line, column, has_text }) = place else {
        let advice =
            if is_file(target) { "add a line" } else { "if it is a key, put --key before it" };
        let message = format!("the target {target} is not FILE:LINE:COLUMN or FILE:LINE; {advice}");
        return Err(Failure::new(FailureCode::BadRequest, message));
    };
    if file == SCRATCH_BUFFER {
        return Err(Failure::new(
            FailureCode::NoSuchFile,
            "this buffer has no file name; save it first",
        ));
    }
    Ok(Request {
        file: Some(file.to_owned()),
        line: Some(line),
        column,
        looks_ahead: has_text,
        ..request
    })
}

fn is_file(written: &str) -> bool {
    paths::resolve(written).is_ok_and(|path| Path::new(&path).is_file())
}

/// Standard input, cut off just past the largest limit, so that the engine sees any excess.
pub fn read_input() -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::io::stdin().take(limits::MLIR_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The text on standard input.
pub fn unsaved_text() -> Result<String> {
    let bytes = read_input()?;
    Ok(if source::is_utf16(&bytes) { source::decode(bytes) } else { source::keep_columns(&bytes) })
}

/// The request of `def`, `refs`, `impl` or `hover`.
pub fn navigate(op: Op, target: &TargetArguments, base: Request) -> Result<Request> {
    let mut request = Request {
        op,
        key: target.key.clone(),
        kind: target.kind,
        suggests: base.suggests && !target.next,
        ..base
    };
    let Some(written) = &target.target else { return Ok(request) };
    if target.stdin {
        request.text = Some(unsaved_text()?);
    }
    Ok(aim(request, written)?)
}

/// The request of `check --stdin`.
pub fn check_unsaved(paths: &[String], base: Request) -> Result<Request> {
    let [file] = paths else {
        return Err(Failure::new(FailureCode::BadRequest, "--stdin needs exactly one PATH").into());
    };
    Ok(Request { file: Some(file.clone()), text: Some(unsaved_text()?), ..base })
}

/// The input of `locate` or `affected`.
pub fn input(file: &Option<String>) -> Result<Input, Failure> {
    match file.as_deref() {
        None if std::io::stdin().is_terminal() => Err(Failure::new(
            FailureCode::BadRequest,
            "give a FILE, or pipe the text in; `-` reads it from the terminal",
        )),
        None | Some("-") => Ok(Input::Standard),
        Some(path) => Ok(Input::File(path.to_owned())),
    }
}
