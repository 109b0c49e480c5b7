//! Reading one file, within a limit.

use super::platform;
use crate::model::{Failure, FailureCode};
use crate::source::{self, limits};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

const PAGE_BYTES: usize = 4096;
/// Most source files fit in this.
const FIRST_BUFFER_BYTES: u64 = 1 << 16;

/// Why a file gives no text.
#[derive(Debug)]
pub enum Unreadable {
    Io(io::Error),
    TooLarge(usize),
    Binary,
}

impl Unreadable {
    pub fn is_missing(&self) -> bool {
        let Unreadable::Io(error) = self else { return false };
        matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
    }

    /// Completes a sentence that starts with the file's path.
    pub fn reason(&self) -> String {
        match self {
            Unreadable::Io(_) if self.is_missing() => "does not exist".to_owned(),
            Unreadable::Io(error) => format!("cannot be read: {error}"),
            Unreadable::TooLarge(limit) => limits::too_large(*limit),
            Unreadable::Binary => "is binary, or UTF-16 without a byte order mark".to_owned(),
        }
    }

    pub fn failure(&self, path: &str) -> Failure {
        let code = match self {
            Unreadable::TooLarge(_) => FailureCode::LimitExceeded,
            _ if self.is_missing() => FailureCode::NoSuchFile,
            _ => FailureCode::UnreadableFile,
        };
        Failure::new(code, format!("{path} {}", self.reason()))
    }

    /// Reads an open file into the start of `buffer`, which only grows, so that a search through
    /// thousands of files neither allocates nor asks for their sizes.
    pub fn read_into(
        mut file: File,
        limit: usize,
        buffer: &mut Vec<u8>,
    ) -> Result<&[u8], Unreadable> {
        let mut filled = 0;
        loop {
            if filled == buffer.len() {
                let size = if filled == 0 {
                    FIRST_BUFFER_BYTES
                } else {
                    file.metadata().map_err(Unreadable::Io)?.len()
                };
                if size > limit as u64 || filled > limit {
                    return Err(Unreadable::TooLarge(limit));
                }
                buffer.resize((size as usize).max(filled) + PAGE_BYTES, 0);
            }
            match file.read(&mut buffer[filled..]) {
                Ok(0) if filled > limit => return Err(Unreadable::TooLarge(limit)),
                Ok(0) => return Ok(&buffer[..filled]),
                Ok(count) if filled + count < buffer.len().min(limit) && ends_file(count) => {
                    return Ok(&buffer[..filled + count]);
                }
                Ok(count) => filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(Unreadable::Io(error)),
            }
        }
    }
}

/// Whether a read that stopped short after `count` bytes has met the file's end. One that is only
/// interrupted stops at a page's end. Asking again would add a quarter to a search's system calls.
fn ends_file(count: usize) -> bool {
    !count.is_multiple_of(PAGE_BYTES)
}

/// A file's decoded text.
pub fn read_source(path: &str, limit: usize) -> Result<String, Unreadable> {
    let file = platform::open_regular(Path::new(path)).map_err(Unreadable::Io)?;
    let size = file.metadata().map_err(Unreadable::Io)?.len();
    if size > limit as u64 {
        return Err(Unreadable::TooLarge(limit));
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(limit as u64).read_to_end(&mut bytes).map_err(Unreadable::Io)?;
    if source::is_binary(&bytes) { Err(Unreadable::Binary) } else { Ok(source::decode(bytes)) }
}
