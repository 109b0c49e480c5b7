//! TARGET and `--stdin`.

use super::args::Target;
use crate::model::{Code, Failure};
use crate::query::Request;
use crate::source::{self, limits};
use anyhow::Result;
use std::io::Read;

/// Puts `FILE:LINE:COLUMN` or `FILE:LINE` into a request. It splits from the right, so FILE may hold colons.
pub fn aim(request: Request, target: &str) -> Result<Request, Failure> {
    let split = |text: &'_ str| {
        text.rsplit_once(':')
            .and_then(|(rest, number)| Some((rest.to_owned(), number.parse::<u32>().ok()?)))
    };
    let malformed = || {
        Failure::new(
            Code::BadRequest,
            format!("the target {target} is not FILE:LINE:COLUMN or FILE:LINE"),
        )
    };
    let (rest, last) = split(target).ok_or_else(malformed)?;
    let (file, line, column) = split(&rest)
        .filter(|_| !std::path::Path::new(&rest).is_file())
        .map_or((rest, last, None), |(file, line)| (file, line, Some(last)));
    if file == "[scratch]" {
        return Err(Failure::new(Code::NoSuchFile, "this buffer has no file name; save it first"));
    }
    Ok(Request { file: Some(file), line: Some(line), column, ..request })
}

pub fn read_input() -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::io::stdin().take(limits::MLIR_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The text on standard input, if it is asked for.
pub fn unsaved(stdin: bool) -> Result<Option<String>> {
    let decode = |bytes: Vec<u8>| {
        if source::is_utf16(&bytes) { source::decode(bytes) } else { source::keep_columns(&bytes) }
    };
    Ok(stdin.then(read_input).transpose()?.map(decode))
}

pub fn request(base: Request, target: &Target) -> Result<Request> {
    let request = Request {
        key: target.key.clone(),
        kind: target.kind,
        explains: base.explains && !target.next,
        ..base
    };
    match &target.target {
        Some(written) => Ok(Request { text: unsaved(target.stdin)?, ..aim(request, written)? }),
        None => Ok(request),
    }
}

pub fn check(base: Request, paths: &[String], stdin: bool) -> Result<Request> {
    match (paths, stdin) {
        (_, false) => Ok(Request { paths: paths.to_vec(), ..base }),
        ([file], true) => Ok(Request { file: Some(file.clone()), text: unsaved(true)?, ..base }),
        _ => Err(Failure::new(Code::BadRequest, "--stdin needs exactly one PATH").into()),
    }
}
