//! TARGET and `--stdin`.

use super::args::Target;
use crate::model::{Code, Failure};
use crate::query::{Op, Request};
use crate::source::{self, limits};
use anyhow::Result;
use std::io::Read;
use std::path::Path;

/// What Helix calls a buffer that has no file.
const SCRATCH_BUFFER: &str = "[scratch]";

/// Splits `a.py:12` into `a.py` and 12.
fn split_number(text: &str) -> Option<(&str, u32)> {
    let (rest, number) = text.rsplit_once(':')?;
    Some((rest, number.parse().ok()?))
}

/// Puts `FILE:LINE:COLUMN` or `FILE:LINE` into a request. It splits from the right, so FILE may
/// hold colons.
pub fn aim(request: Request, target: &str) -> Result<Request, Failure> {
    let Some((rest, last)) = split_number(target) else {
        let message = format!("the target {target} is not FILE:LINE:COLUMN or FILE:LINE");
        return Err(Failure::new(Code::BadRequest, message));
    };
    let (file, line, column) = match split_number(rest) {
        // `a:1:2` is line 2 if there is a file named `a:1`.
        Some((file, line)) if !Path::new(rest).is_file() => (file, line, Some(last)),
        _ => (rest, last, None),
    };
    if file == SCRATCH_BUFFER {
        return Err(Failure::new(Code::NoSuchFile, "this buffer has no file name; save it first"));
    }
    Ok(Request { file: Some(file.to_owned()), line: Some(line), column, ..request })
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
pub fn navigate(op: Op, target: &Target, base: Request) -> Result<Request> {
    let mut request = Request {
        op,
        key: target.key.clone(),
        kind: target.kind,
        explains: base.explains && !target.next,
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
        return Err(Failure::new(Code::BadRequest, "--stdin needs exactly one PATH").into());
    };
    Ok(Request { file: Some(file.clone()), text: Some(unsaved_text()?), ..base })
}
