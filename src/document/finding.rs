//! What `check` says about one place.

use bincode::{Decode, Encode};
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Encode, Decode)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Serialize, Encode, Decode)]
pub struct Finding {
    pub severity: Severity,
    pub code: String,
    pub message: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub suggestions: Vec<String>,
}

impl Finding {
    pub fn new(severity: Severity, code: &str, message: String) -> Finding {
        Finding { severity, code: code.to_owned(), message, suggestions: Vec::new() }
    }
}
