//! Why a request has no answer.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureCode {
    BadRequest,
    UnknownOp,
    NoSuchFile,
    UnreadableFile,
    BadPosition,
    BadRoot,
    BadConfig,
    LimitExceeded,
    CacheError,
    CannotRename,
    CannotWrite,
}

#[derive(Clone, Debug, Serialize)]
pub struct Failure {
    pub code: FailureCode,
    pub message: String,
}

impl Failure {
    pub fn new(code: FailureCode, message: impl Into<String>) -> Failure {
        Failure { code, message: message.into() }
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}
