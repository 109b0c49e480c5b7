//! Bytes to text.

use encoding_rs::{Encoding, WINDOWS_1252};

pub fn is_utf16(bytes: &[u8]) -> bool {
    bytes.starts_with(&[0xFF, 0xFE]) || bytes.starts_with(&[0xFE, 0xFF])
}

/// A file is binary when a NUL stands in its first 8 KiB and no UTF-16 mark explains it.
pub fn is_binary(bytes: &[u8]) -> bool {
    !is_utf16(bytes) && memchr::memchr(0, &bytes[..bytes.len().min(8192)]).is_some()
}

/// Decodes a file as editors do: by its BOM, else as UTF-8, else as Latin-1.
pub fn decode(bytes: Vec<u8>) -> String {
    let text = match Encoding::for_bom(&bytes) {
        Some((encoding, _)) => encoding.decode_with_bom_removal(&bytes).0.into_owned(),
        None => String::from_utf8(bytes).unwrap_or_else(|error| {
            WINDOWS_1252.decode_without_bom_handling(error.as_bytes()).0.into_owned()
        }),
    };
    let ends_lines_with_cr = !text.contains('\n') && text.contains('\r');
    if ends_lines_with_cr { text.replace('\r', "\n") } else { text }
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
