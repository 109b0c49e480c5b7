//! Finding words quickly, and hashing them.

use crate::source::is_word_byte;
use wide::{i8x16, u8x16};

/// Bytes that are classified at once; each becomes one bit of a `u64`.
const BLOCK: usize = 64;
/// Bytes below which a plain loop finds words sooner.
const SHORT: usize = 12;

/// A word's hash, computed once to probe many filters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Probe(u64);

impl Probe {
    pub fn of(word: &str) -> Probe {
        Probe::of_bytes(word.as_bytes())
    }

    pub fn of_bytes(word: &[u8]) -> Probe {
        let mut padded = [0; 8];
        let head = &word[..word.len().min(8)];
        padded[..head.len()].copy_from_slice(head);
        let tail = word.last_chunk().unwrap_or(&padded);
        Probe::mix(u64::from_le_bytes(padded), u64::from_le_bytes(*tail), word.len())
    }

    /// The word between two offsets of a longer text.
    #[inline(always)]
    pub fn at(bytes: &[u8], start: usize, end: usize) -> Probe {
        let Some(first) = bytes[start..].first_chunk() else {
            return Probe::of_bytes(&bytes[start..end]);
        };
        // Both loads are the same one for a short word, which spares a branch.
        let last = bytes[end.max(start + 8) - 8..].first_chunk().unwrap_or(first);
        let kept = u64::MAX >> (64 - 8 * (end - start).min(8));
        Probe::mix(u64::from_le_bytes(*first) & kept, u64::from_le_bytes(*last) & kept, end - start)
    }

    /// The same word, where nothing can be joined to its end, as in `f("word")`.
    #[inline]
    pub fn closed(self) -> Probe {
        Probe(self.0.rotate_left(23))
    }

    /// The same word, where it stands between dots, as in `"a.word.b"`.
    #[inline]
    pub fn between_dots(self) -> Probe {
        Probe(self.0.rotate_left(11))
    }

    /// The same word, where a sentence goes on after it, as in `"word is missing"`.
    #[inline]
    pub fn in_sentence(self) -> Probe {
        Probe(self.0.rotate_left(43))
    }

    /// The same text, as all of a string.
    #[inline]
    pub fn whole_string(self) -> Probe {
        Probe(self.0.rotate_left(53))
    }

    /// Only a word's length and its first and last eight bytes count, so no loop is needed.
    #[inline]
    fn mix(head: u64, tail: u64, length: usize) -> Probe {
        let left = u128::from(head ^ 0x243f_6a88_85a3_08d3);
        let right = u128::from(tail.wrapping_add(length as u64) ^ 0x9e37_79b9_7f4a_7c15);
        let product = left * right;
        Probe((product >> 64) as u64 ^ product as u64)
    }

    /// Its place among the slots of a Bloom filter.
    #[inline]
    pub fn slot(self, slots: usize) -> usize {
        (((self.0 >> 32) * slots as u64) >> 32) as usize
    }

    /// What it sets in that slot.
    #[inline]
    pub fn bits(self) -> u64 {
        1 << (self.0 & 63) | 1 << (self.0 >> 6 & 63) | 1 << (self.0 >> 12 & 63)
    }
}

/// Whether a word stands between dots, and cannot be a header's macro.
#[inline]
pub fn is_between_dots(bytes: &[u8], start: usize, end: usize) -> bool {
    bytes.get(end) == Some(&b'.')
        && bytes[..start].ends_with(b".")
        && bytes[start].is_ascii_lowercase()
}

/// Gives `visit` each word of a text. One between dots is given as such.
#[inline]
pub fn each_probe(text: &str, mut visit: impl FnMut(Probe)) {
    let bytes = text.as_bytes();
    each_word_of_any_text(bytes, |start, end| {
        let word = Probe::at(bytes, start, end);
        visit(if is_between_dots(bytes, start, end) { word.between_dots() } else { word });
    });
}

/// As [`each_word`], which takes a while to start.
#[inline]
pub fn each_word_of_any_text(bytes: &[u8], mut visit: impl FnMut(usize, usize)) {
    if bytes.len() >= SHORT {
        return each_word(bytes, visit);
    }
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        if is_word_byte(byte) {
            let end = word_end(bytes, at);
            visit(at, end);
            at = end;
        } else {
            at += 1 + usize::from(byte == b'\\' && bytes.get(at + 1) != Some(&b'\\'));
        }
    }
}

#[inline]
pub fn word_end(bytes: &[u8], start: usize) -> usize {
    start + bytes[start..].iter().take_while(|byte| is_word_byte(**byte)).count()
}

/// Gives `visit` the start and the end of each word in capitals, such as `AB`, `A1` and `_A`.
#[inline]
pub fn each_capital_word(bytes: &[u8], mut visit: impl FnMut(usize, usize)) {
    let (blocks, rest) = bytes.as_chunks::<BLOCK>();
    let mut last = [0; BLOCK];
    last[..rest.len()].copy_from_slice(rest);
    let mut ends_in_word = 0;
    for number in 0..=blocks.len() {
        let mut first = 0;
        let mut inner = 0;
        let mut lower = 0;
        for (lane, bytes) in blocks.get(number).unwrap_or(&last).as_chunks().0.iter().enumerate() {
            let bytes = u8x16::from_array(*bytes).cast_signed();
            let capitals = between(bytes, b'A', b'Z') | bytes.simd_eq(i8x16::splat(b'_' as i8));
            let next = capitals | between(bytes, b'0', b'9') | bytes;
            first |= u64::from(capitals.to_bitmask()) << (16 * lane);
            inner |= u64::from(next.to_bitmask()) << (16 * lane);
            lower |= u64::from(between(bytes, b'a', b'z').to_bitmask()) << (16 * lane);
        }
        let word = inner | lower;
        // What follows the block's last byte is not known here.
        let mut starts = first & !(word << 1 | ends_in_word) & (inner >> 1 | 1 << 63);
        ends_in_word = word >> 63;
        while starts != 0 {
            let offset = starts.trailing_zeros() as usize;
            starts &= starts - 1;
            let start = number * BLOCK + offset;
            let length = (inner >> offset).trailing_ones() as usize;
            if offset + length == BLOCK {
                let end = word_end(bytes, start);
                if !bytes[start..end].iter().any(u8::is_ascii_lowercase) {
                    visit(start, end);
                }
            } else if lower >> (offset + length) & 1 == 0 {
                visit(start, start + length);
            }
        }
    }
}

#[inline(always)]
fn between(bytes: i8x16, first: u8, last: u8) -> i8x16 {
    bytes.simd_gt(i8x16::splat(first as i8 - 1)) & bytes.simd_lt(i8x16::splat(last as i8 + 1))
}

/// One bit for each byte of a block.
struct Classes {
    word: u64,
    backslash: u64,
}

#[inline(always)]
fn classify(block: &[u8; BLOCK]) -> Classes {
    let mut classes = Classes { word: 0, backslash: 0 };
    for (number, lane) in block.as_chunks::<16>().0.iter().enumerate() {
        let bytes = u8x16::from_array(*lane).cast_signed();
        let all = |byte: u8| i8x16::splat(byte as i8);
        let letters = between(bytes | all(0x20), b'a', b'z');
        let digits = between(bytes, b'0', b'9');
        // A mask is made of sign bits, so `bytes` itself stands for all that is not ASCII.
        let word = letters | digits | bytes.simd_eq(all(b'_')) | bytes;
        classes.word |= u64::from(word.to_bitmask()) << (16 * number);
        classes.backslash |= u64::from(bytes.simd_eq(all(b'\\')).to_bitmask()) << (16 * number);
    }
    classes
}

/// Gives `visit` the start and the end of each word. The byte after a backslash is no part of one,
/// so `"\nrelu"` holds `relu`.
#[inline]
pub fn each_word(bytes: &[u8], mut visit: impl FnMut(usize, usize)) {
    let (blocks, rest) = bytes.as_chunks::<BLOCK>();
    let mut last = [0; BLOCK];
    last[..rest.len()].copy_from_slice(rest);
    // What the block before ended with.
    let mut open_word = None;
    let mut escapes = 0;
    for number in 0..=blocks.len() {
        let base = number * BLOCK;
        let classes = classify(blocks.get(number).unwrap_or(&last));
        let word = classes.word & !(classes.backslash << 1 | escapes);
        escapes = classes.backslash >> 63;
        let after_word = word << 1 | u64::from(open_word.is_some());
        let mut starts = word & !after_word;
        let mut ends = !word & after_word;
        if ends != 0
            && let Some(start) = open_word.take()
        {
            visit(start, base + ends.trailing_zeros() as usize);
            ends &= ends - 1;
        }
        while ends != 0 {
            visit(base + starts.trailing_zeros() as usize, base + ends.trailing_zeros() as usize);
            starts &= starts - 1;
            ends &= ends - 1;
        }
        if starts != 0 {
            open_word = Some(base + starts.trailing_zeros() as usize);
        }
    }
}
