//! The first line of a stub, which tells it from one that a person wrote or has changed.

use xxhash_rust::xxh3::xxh3_64;

const START: &str = "# Written by `ffinav stubs`, which replaces it only if it is unchanged: ";

/// Of a text's letters and digits, so that neither a formatter nor other line ends change it.
fn checksum(text: &str) -> String {
    let kept: Vec<u8> = text.bytes().filter(u8::is_ascii_alphanumeric).collect();
    format!("{:08x}", xxh3_64(&kept) as u32)
}

pub fn sealed(text: &str) -> String {
    format!("{START}{}\n{text}", checksum(text))
}

/// The checksum of a text that is as ffinav wrote it.
pub fn seal_of(text: &str) -> Option<&str> {
    let (first, rest) = text.split_once('\n')?;
    Some(first.strip_prefix(START)?.trim_end()).filter(|stated| *stated == checksum(rest))
}
