//! Where one request ends. A JSON parser cannot tell: a truncated line would eat the next request.

use crate::model::{Failure, FailureCode};
use crate::source::{is_utf16, limits};
use std::io::{self, BufRead, BufReader, Read};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub struct RequestLines<R> {
    input: BufReader<R>,
    has_waited: bool,
    /// A line that turned out to start the next request.
    held: Option<Vec<u8>>,
}

impl<R: Read> RequestLines<R> {
    pub fn new(input: R) -> Self {
        RequestLines {
            input: BufReader::with_capacity(1 << 16, input),
            has_waited: false,
            held: None,
        }
    }

    /// Whether input was awaited or fetched since the last call. A request that was written after
    /// an edit must see that edit, so only what was already in the buffer counts as being at hand.
    pub fn take_waited(&mut self) -> bool {
        std::mem::take(&mut self.has_waited)
    }

    /// The requests that are known to be waiting.
    pub fn backlog(&self) -> usize {
        memchr::memmem::find_iter(self.input.buffer(), "\n{").take(1000).count()
    }

    /// The next line, cut off just past the limit.
    fn line(&mut self) -> io::Result<Option<Vec<u8>>> {
        if let Some(held) = self.held.take() {
            return Ok(Some(held));
        }
        self.has_waited |= !self.input.buffer().contains(&b'\n');
        let mut line = Vec::new();
        self.input.by_ref().take(limits::REQUEST_BYTES as u64 + 1).read_until(b'\n', &mut line)?;
        if line.len() > limits::REQUEST_BYTES && !line.ends_with(b"\n") {
            self.input.skip_until(b'\n')?;
        }
        if line.starts_with(BYTE_ORDER_MARK) {
            line.drain(..BYTE_ORDER_MARK.len());
        }
        Ok(if line.is_empty() { None } else { Some(line) })
    }

    /// One non-blank line, or the lines from a lone `{` to the next unindented `}`.
    pub fn next_frame(&mut self) -> io::Result<Option<Result<Vec<u8>, Failure>>> {
        let mut frame = loop {
            let Some(line) = self.line()? else { return Ok(None) };
            if !is_blank(&line) {
                break line;
            }
        };
        if frame.trim_ascii() == b"{" {
            self.read_indented(&mut frame)?;
        }
        Ok(Some(checked(frame)))
    }

    /// Adds the rest of a request that jq has indented, up to just past the limit.
    fn read_indented(&mut self, frame: &mut Vec<u8>) -> io::Result<()> {
        while let Some(line) = self.line()? {
            if line.starts_with(b"{") {
                self.held = Some(line);
                break;
            }
            let room = (limits::REQUEST_BYTES + 1).saturating_sub(frame.len());
            frame.extend(line.iter().take(room));
            if line.starts_with(b"}") {
                break;
            }
        }
        Ok(())
    }
}

/// A zero counts as blank, since one is left over after each line break of UTF-16.
fn is_blank(line: &[u8]) -> bool {
    line.iter().all(|byte| byte.is_ascii_whitespace() || *byte == 0)
}

fn checked(frame: Vec<u8>) -> Result<Vec<u8>, Failure> {
    if frame.len() > limits::REQUEST_BYTES {
        let message = format!("the request {}", limits::too_large(limits::REQUEST_BYTES));
        return Err(Failure::new(FailureCode::LimitExceeded, message));
    }
    // Without a byte order mark, UTF-16 shows by the zero before or after its `{`.
    if is_utf16(&frame) || frame.iter().take(2).any(|byte| *byte == 0) {
        return Err(Failure::new(FailureCode::BadRequest, "the request is UTF-16; send UTF-8"));
    }
    Ok(frame)
}
