//! The input of `locate` and `affected`.

use super::request::bad_request;
use crate::model::{Failure, FailureCode};
use crate::workspace::paths;
use std::io::Read;

#[derive(Clone, Default)]
pub enum Input {
    #[default]
    Absent,
    Text(String),
    /// It may be a pipe, as in `<(git diff)`.
    File(String),
    Standard,
}

impl Input {
    pub(super) fn open(&self) -> Result<Box<dyn Read + '_>, Failure> {
        match self {
            Input::Absent => Err(bad_request("this op needs `input` or `input_file`")),
            Input::Text(text) => Ok(Box::new(text.as_bytes())),
            Input::Standard => Ok(Box::new(std::io::stdin().lock())),
            Input::File(written) => {
                let path = if written.starts_with("~/") {
                    paths::resolve(written)?
                } else {
                    written.clone()
                };
                match std::fs::File::open(path) {
                    Ok(file) => Ok(Box::new(file)),
                    Err(error) => Err(Failure::new(
                        FailureCode::NoSuchFile,
                        format!("cannot open {written}: {error}"),
                    )),
                }
            }
        }
    }
}
