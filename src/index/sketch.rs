//! Which words a text may hold: a Bloom filter that is filled in one sweep.
//!
//! An answer often needs a chain of searches, each for a name that the last one found. Opening every
//! file is most of a search's cost, so each file is opened once, and its sketch answers all later
//! questions. A sketch may say yes in error, but never no.

use crate::source::is_word_byte;
use wide::{i8x16, u8x16};

/// Bytes that are classified at once; each becomes one bit of a `u64`.
const BLOCK: usize = 64;
/// Bytes of text for each slot of 64 bits. Source code then has about two different words in a
/// slot, and one probe in a few hundred says yes in error.
const BYTES_PER_SLOT: usize = 96;
/// The largest sketch, 256 KiB. A file that fills it is a generated table.
const MOST_SLOTS: usize = 1 << 15;

/// A word's hash, computed once to probe many sketches.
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

    /// Only a word's length and its first and last eight bytes count, so no loop is needed.
    #[inline]
    fn mix(head: u64, tail: u64, length: usize) -> Probe {
        let left = u128::from(head ^ 0x243f_6a88_85a3_08d3);
        let right = u128::from(tail.wrapping_add(length as u64) ^ 0x9e37_79b9_7f4a_7c15);
        let product = left * right;
        Probe((product >> 64) as u64 ^ product as u64)
    }

    #[inline]
    fn slot(self, slots: usize) -> usize {
        (((self.0 >> 32) * slots as u64) >> 32) as usize
    }

    #[inline]
    fn bits(self) -> u64 {
        1 << (self.0 & 63) | 1 << (self.0 >> 6 & 63) | 1 << (self.0 >> 12 & 63)
    }
}

#[derive(Default)]
pub struct Sketch(Box<[u64]>);

impl Sketch {
    pub fn of(text: &str) -> Sketch {
        let bytes = text.as_bytes();
        let mut slots = vec![0; (bytes.len() / BYTES_PER_SLOT + 2).min(MOST_SLOTS)];
        each_word(
            bytes,
            #[inline(always)]
            |start, end| {
                let length = end - start;
                let probe = match bytes[start..].first_chunk() {
                    Some(first) => {
                        // Both loads are the same one for a short word, which spares a branch.
                        let last = bytes[end.max(start + 8) - 8..].first_chunk().unwrap_or(first);
                        let kept = u64::MAX >> (64 - 8 * length.min(8));
                        let (head, tail) = (u64::from_le_bytes(*first), u64::from_le_bytes(*last));
                        Probe::mix(head & kept, tail & kept, length)
                    }
                    None => Probe::of_bytes(&bytes[start..end]),
                };
                let slot = probe.slot(slots.len());
                slots[slot] |= probe.bits();
            },
        );
        Sketch(slots.into())
    }

    #[inline]
    pub fn may_hold(&self, probe: Probe) -> bool {
        let slot = self.0.get(probe.slot(self.0.len()));
        slot.is_some_and(|slot| slot & probe.bits() == probe.bits())
    }
}

/// Gives `visit` each word of a short text, as a sketch of it would have them.
pub fn each_probe(text: &str, mut visit: impl FnMut(Probe)) {
    let bytes = text.as_bytes();
    if bytes.len() > 1 || bytes.first().is_some_and(|byte| is_word_byte(*byte)) {
        each_word(bytes, |start, end| visit(Probe::of_bytes(&bytes[start..end])));
    }
}

/// One bit for each byte of a block.
struct Classes {
    word: u64,
    backslash: u64,
}

#[inline]
fn classify(block: &[u8; BLOCK]) -> Classes {
    let mut classes = Classes { word: 0, backslash: 0 };
    for (number, lane) in block.as_chunks::<16>().0.iter().enumerate() {
        let bytes = u8x16::from_array(*lane).cast_signed();
        let all = |byte: u8| i8x16::splat(byte as i8);
        let folded = bytes | all(0x20);
        let letters = folded.simd_gt(all(b'a' - 1)) & folded.simd_lt(all(b'z' + 1));
        let digits = bytes.simd_gt(all(b'0' - 1)) & bytes.simd_lt(all(b'9' + 1));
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
    let (mut open_word, mut escapes) = (None, 0);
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
