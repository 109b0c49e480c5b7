//! What a front gets. The serialised names are those of the protocol.

use crate::document::{Finding, Hover, Severity};
use crate::model::{Kind, Role};
use crate::printed::Cost;
use crate::sema::graph::Via;
use crate::source::{ColumnUnit, Language, Source, Span};
use serde::Serialize;
use std::sync::Arc;

#[derive(Default)]
pub struct Response {
    pub subject: Option<Subject>,
    pub results: Vec<Location>,
    pub hover: Option<Hover>,
    /// The languages of the definitions that the hover describes, if they may be in other files.
    pub hover_languages: Vec<Language>,
    /// The sites that `rename` leaves to a person, and why it changes nothing, if it does not.
    pub skipped: Vec<Location>,
    pub refusal: Option<String>,
    /// What `locate` has not found in the workspace.
    pub unmatched: Vec<Unmatched>,
    pub files: Vec<StubFile>,
    pub gaps: Vec<UnknownEffect>,
    pub warnings: Vec<String>,
    /// Keys close to one that has no definition.
    pub suggestions: Vec<String>,
    /// The workspace's first root.
    pub root: String,
    /// The cursor's path and offset.
    pub cursor: Option<(String, u32)>,
}

impl Response {
    pub fn is_empty(&self) -> bool {
        self.results.is_empty()
            && self.files.is_empty()
            && self.hover.is_none()
            && self.refusal.is_none()
    }

    /// Whether nothing is known that could not be followed.
    pub fn is_complete(&self) -> bool {
        self.skipped.is_empty()
            && self.gaps.is_empty()
            && self.files.iter().all(|it| !it.is_partial)
            && self.warnings.is_empty()
            && self.results.iter().all(|it| it.kind != Kind::Gap)
    }

    pub fn has_errors(&self) -> bool {
        self.results.iter().any(Location::is_error)
    }
}

#[derive(Clone, Copy, PartialEq, Serialize)]
pub struct Range {
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
}

impl Range {
    pub fn new(source: &Source, span: Span, unit: ColumnUnit) -> Range {
        let start = source.position(span.start, unit);
        let end = source.position(span.end, unit);
        Range { line: start.line, column: start.column, end_line: end.line, end_column: end.column }
    }
}

#[derive(Serialize)]
pub struct Subject {
    pub key: String,
    /// All keys, where a macro call stands for several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub keys: Vec<String>,
    pub kind: Option<Kind>,
    pub dialect: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overload: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub by_name: bool,
    /// The whole answer is in the language of the cursor's file.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub same_language: bool,
    #[serde(flatten)]
    pub range: Option<Range>,
}

impl Subject {
    /// A subject of which only the name is known.
    pub(super) fn named(key: &str) -> Subject {
        Subject {
            key: key.to_owned(),
            keys: Vec::new(),
            kind: None,
            dialect: None,
            overload: None,
            by_name: false,
            same_language: false,
            range: None,
        }
    }
}

#[derive(Clone, Serialize)]
pub struct Point {
    pub path: String,
    pub line: u32,
    pub column: u32,
}

/// The other side of a finding.
#[derive(Clone, Serialize)]
pub struct Related {
    #[serde(flatten)]
    pub at: Point,
    pub message: String,
}

/// One macro on the way to a key's text.
#[derive(Clone, Serialize)]
pub struct MacroStep {
    #[serde(flatten)]
    pub at: Point,
    #[serde(rename = "macro")]
    pub name: String,
}

/// A result's place in the tree of a trace.
#[derive(Clone, Serialize)]
pub struct TraceStep {
    pub depth: u32,
    pub parent: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub via: Option<Via>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<Point>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub repeated: bool,
    #[serde(rename = "test", skip_serializing_if = "std::ops::Not::not")]
    pub is_test: bool,
    /// For a use in Python, the function that it is in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within: Option<Within>,
}

#[derive(Clone, Serialize)]
pub struct Within {
    pub name: String,
    /// Where that name stands.
    #[serde(flatten)]
    pub range: Range,
}

#[derive(Clone, Serialize)]
pub struct Location {
    pub path: String,
    #[serde(flatten)]
    pub range: Range,
    pub role: Role,
    pub kind: Kind,
    pub key: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overload: Option<String>,
    pub dialect: String,
    pub language: &'static str,
    pub text: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub by_name: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub expanded_from: Vec<MacroStep>,
    /// For a name in a macro's body, the macro's calls.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub expanded_at: Vec<Point>,
    /// For `impl --all`: what it is to its operator.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part: Option<String>,
    #[serde(flatten)]
    pub finding: Option<Finding>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub related: Vec<Related>,
    /// For `rename`: what replaces the range, or why nothing does. A gap has a reason too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new_text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<&'static str>,
    #[serde(flatten)]
    pub step: Option<TraceStep>,
    #[serde(flatten)]
    pub in_input: Option<InInput>,
    #[serde(skip)]
    pub source: Arc<Source>,
    #[serde(skip)]
    pub span: Span,
    #[serde(skip)]
    pub enclosing: Option<String>,
}

impl Location {
    pub fn is_error(&self) -> bool {
        self.finding.as_ref().is_some_and(|finding| finding.severity == Severity::Error)
    }
}

/// Where the input of `locate` has a result.
#[derive(Clone, Serialize)]
pub struct InInput {
    /// The number of the row, frame or message, which several results may share.
    #[serde(skip)]
    pub item: usize,
    pub input_line: u32,
    #[serde(flatten)]
    pub cost: Option<Cost>,
    /// For a row of a profile, the nearest keys that run it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub launched_by: Vec<String>,
}

#[derive(Clone, Serialize)]
pub struct Unmatched {
    pub name: String,
    #[serde(flatten)]
    pub in_input: InInput,
}

pub struct StubFile {
    /// From a directory on Python's path: `kiln/_C.pyi`.
    pub path: String,
    pub text: String,
    /// The directory of the workspace that is such a one.
    pub home: String,
    /// Its module, or one of its classes, may have further names.
    pub is_partial: bool,
}

/// A change whose effect `affected` does not know, or a module that gets no stub.
#[derive(Clone, PartialEq, Serialize)]
pub struct UnknownEffect {
    pub path: String,
    pub reason: &'static str,
}
