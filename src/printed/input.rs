//! Telling the formats apart, without holding more than the start of the input.

use super::log::Log;
use super::tables::Table;
use super::totals::Totals;
use super::{Printed, chrome};
use crate::model::{Failure, FailureCode};
use crate::source::{decode_slice, is_binary, limits};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::{self, BufRead, BufReader, Cursor, Read};

/// torch.profiler describes each GPU before the first event.
const HEAD_BYTES: usize = 256 << 10;
const GZIP_MARK: [u8; 2] = [0x1f, 0x8b];

fn unreadable(error: io::Error) -> Failure {
    Failure::new(FailureCode::UnreadableFile, format!("the input cannot be read: {error}"))
}

/// The first bytes of an input, and all of it.
fn peek(mut input: impl Read, count: usize) -> Result<(Vec<u8>, impl Read), Failure> {
    let mut head = Vec::new();
    let outcome = input.by_ref().take(count as u64).read_to_end(&mut head);
    if head.is_empty() {
        outcome.map_err(unreadable)?;
    }
    Ok((head.clone(), Cursor::new(head).chain(input)))
}

pub fn read(input: impl Read) -> Result<Printed, Failure> {
    let refused = |reason: String| Failure::new(FailureCode::BadRequest, reason);
    let (mark, input) = peek(input, GZIP_MARK.len())?;
    let unpacked: Box<dyn Read + '_> = if mark == GZIP_MARK {
        Box::new(flate2::read::MultiGzDecoder::new(input))
    } else {
        Box::new(input)
    };
    let decoded =
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(unpacked);
    let (head, input) = peek(decoded, HEAD_BYTES)?;
    let mut input = BufReader::with_capacity(HEAD_BYTES, input);
    if head.trim_ascii().is_empty() {
        return Err(refused("the input is empty".to_owned()));
    }
    if is_binary(&head) {
        return Err(refused(
            "the input is no text; export a profiler's report as CSV first".to_owned(),
        ));
    }
    if let Some(start) = chrome::start_in(&head) {
        io::copy(&mut input.by_ref().take(start as u64), &mut io::sink()).map_err(unreadable)?;
        return chrome::read(input).map_err(refused);
    }
    let has_only_returns = head.contains(&b'\r') && !head.contains(&b'\n');
    read_lines(input, if has_only_returns { b'\r' } else { b'\n' })
}

fn read_lines(mut input: impl BufRead, line_end: u8) -> Result<Printed, Failure> {
    let mut log = Log::default();
    let mut totals = Totals::default();
    let mut table: Option<Table> = None;
    let mut bytes = Vec::new();
    for number in 1..u32::MAX {
        bytes.clear();
        let limit = limits::PRINTED_LINE_BYTES;
        if input
            .by_ref()
            .take(limit as u64 + 1)
            .read_until(line_end, &mut bytes)
            .map_err(unreadable)?
            == 0
        {
            break;
        }
        if bytes.len() > limit {
            let reason = format!("line {number} of the input {}", limits::too_large(limit));
            return Err(Failure::new(FailureCode::LimitExceeded, reason));
        }
        let line = decode_slice(bytes.trim_ascii_end());
        if let Some(next) = Table::starting_at(&line) {
            table = Some(next);
        } else if !table.as_mut().is_some_and(|it| it.add(number, &line, &mut totals)) {
            log.add(number, &line);
        }
    }
    let mut printed = Printed::default();
    totals.finish(&mut printed);
    log.finish(&mut printed);
    Ok(printed)
}
