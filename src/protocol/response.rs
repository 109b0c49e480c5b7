//! A response's JSON.

use crate::document::Hover;
use crate::model::Failure;
use crate::query::{Location, Op, Response, Subject, UnknownEffect, Unmatched};
use serde::Serialize;
use serde_json::ser::Formatter;
use serde_json::value::RawValue;
use std::collections::BTreeMap;
use std::io::{self, Write};

pub const VERSION: u32 = 1;

#[derive(Serialize)]
struct Envelope<'a, T> {
    version: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a RawValue>,
    ok: bool,
    #[serde(flatten)]
    body: T,
}

/// JSON allows DEL and the C1 controls in strings, but a terminal may obey them.
struct Escaping;

impl Formatter for Escaping {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        writer: &mut W,
        fragment: &str,
    ) -> io::Result<()> {
        // In UTF-8, every C1 control starts with the byte C2.
        if !fragment.bytes().any(|byte| matches!(byte, 0x7f | 0xc2)) {
            return writer.write_all(fragment.as_bytes());
        }
        for c in fragment.chars() {
            if c.is_control() {
                write!(writer, "\\u{:04x}", c as u32)?;
            } else {
                write!(writer, "{c}")?;
            }
        }
        Ok(())
    }
}

fn write_line(output: &mut impl Write, envelope: Envelope<impl Serialize>) -> io::Result<()> {
    envelope.serialize(&mut serde_json::Serializer::with_formatter(&mut *output, Escaping))?;
    output.write_all(b"\n")
}

pub fn write_response(
    output: &mut impl Write,
    id: Option<&RawValue>,
    op: Op,
    response: &Response,
) -> io::Result<()> {
    #[derive(Serialize)]
    struct Body<'a> {
        subject: &'a Option<Subject>,
        results: &'a [Location],
        #[serde(skip_serializing_if = "Option::is_none")]
        hover: Option<&'a Option<Hover>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        skipped: Option<&'a [Location]>,
        #[serde(skip_serializing_if = "Option::is_none")]
        complete: Option<bool>,
        #[serde(skip_serializing_if = "Option::is_none")]
        unmatched: Option<&'a [Unmatched]>,
        #[serde(skip_serializing_if = "Option::is_none")]
        files: Option<BTreeMap<&'a str, &'a str>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        gaps: Option<&'a [UnknownEffect]>,
        #[serde(skip_serializing_if = "<[String]>::is_empty")]
        suggestions: &'a [String],
        warnings: &'a [String],
    }
    let body = Body {
        subject: &response.subject,
        results: &response.results,
        // A hover's response has the field even if it is null, and no other response has it.
        hover: if op == Op::Hover { Some(&response.hover) } else { None },
        skipped: if op == Op::Rename { Some(&response.skipped) } else { None },
        complete: matches!(op, Op::Rename | Op::Trace | Op::Affected | Op::Stubs)
            .then(|| response.is_complete()),
        unmatched: (op == Op::Locate).then_some(&response.unmatched),
        files: (op == Op::Stubs)
            .then(|| response.files.iter().map(|it| (&*it.path, &*it.text)).collect()),
        gaps: matches!(op, Op::Affected | Op::Stubs).then_some(&response.gaps),
        suggestions: &response.suggestions,
        warnings: &response.warnings,
    };
    write_line(output, Envelope { version: VERSION, id, ok: true, body })
}

pub fn write_failure(
    output: &mut impl Write,
    id: Option<&RawValue>,
    error: &Failure,
) -> io::Result<()> {
    #[derive(Serialize)]
    struct Body<'a> {
        error: &'a Failure,
    }
    write_line(output, Envelope { version: VERSION, id, ok: false, body: Body { error } })
}

/// The answer of `doctor` or `cache`.
pub fn write_report(output: &mut impl Write, report: &impl Serialize) -> io::Result<()> {
    write_line(output, Envelope { version: VERSION, id: None, ok: true, body: report })
}
