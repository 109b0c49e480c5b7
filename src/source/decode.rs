//! Bytes to text.

use super::Span;
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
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
    with_line_feeds(text)
}

/// Turns the line ends of a text that has only carriage returns into line feeds.
pub fn with_line_feeds(text: Cow<'_, str>) -> Cow<'_, str> {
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

/// The bytes of a file after some edits of its decoded `text`, which are in order. Nothing, if the
/// bytes are not that text in the encoding that [`decode_slice`] takes them to have.
pub fn splice(bytes: &[u8], text: &str, edits: &[(Span, &str)]) -> Option<Vec<u8>> {
    let plain = if str::from_utf8(bytes).is_ok() { UTF_8 } else { WINDOWS_1252 };
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((plain, 0));
    let has_cr_alone = !encoding.decode_with_bom_removal(bytes).0.contains('\n');
    let encoded = |text: &str| {
        let text = if has_cr_alone { text.replace('\n', "\r") } else { text.to_owned() };
        let mut bytes = bytes[..mark].to_vec();
        if encoding == UTF_16LE {
            bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
        } else if encoding == UTF_16BE {
            bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
        } else {
            bytes.extend(encoding.encode(&text).0.iter());
        }
        bytes
    };

    let mut edited = text.to_owned();
    for (span, new) in edits.iter().rev() {
        edited.replace_range(span.start as usize..span.end as usize, new);
    }
    (encoded(text) == bytes).then(|| encoded(&edited))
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
