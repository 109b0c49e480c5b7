//! Bytes to text.

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use std::borrow::Cow;

pub fn is_utf16(bytes: &[u8]) -> bool {
    bytes.starts_with(&[0xFF, 0xFE]) || bytes.starts_with(&[0xFE, 0xFF])
}

/// A file is binary when a NUL stands in its first 8 KiB and no UTF-16 mark explains it.
pub fn is_binary(bytes: &[u8]) -> bool {
    !is_utf16(bytes) && memchr::memchr(0, &bytes[..bytes.len().min(8192)]).is_some()
}

/// Decodes a file as editors do: by its BOM, else as UTF-8, else as Latin-1. The usual file is
/// borrowed, so a search can afford to decode every file that it opens.
pub fn decode_slice(bytes: &[u8]) -> Cow<'_, str> {
    let text = match Encoding::for_bom(bytes) {
        Some((encoding, _)) => encoding.decode_with_bom_removal(bytes).0,
        None => UTF_8
            .decode_without_bom_handling_and_without_replacement(bytes)
            .unwrap_or_else(|| WINDOWS_1252.decode_without_bom_handling(bytes).0),
    };
    let ends_lines_with_cr = !text.contains('\n') && text.contains('\r');
    if ends_lines_with_cr { text.replace('\r', "\n").into() } else { text }
}

/// As [`decode_slice`], without a second copy of the usual file.
pub fn decode(bytes: Vec<u8>) -> String {
    match decode_slice(&bytes) {
        Cow::Borrowed(text) if text.len() == bytes.len() => {
            String::from_utf8(bytes).expect("text that was borrowed whole is UTF-8")
        }
        changed => changed.into_owned(),
    }
}

/// Decodes an editor's buffer. The editor counted each stray byte as one column, so each becomes
/// one ASCII character; a replacement character would be three bytes wide.
pub fn keep_columns(bytes: &[u8]) -> String {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|_| '_'));
    }
    text
}
