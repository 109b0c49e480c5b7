//! The large file of a snapshot: facts and postings, each piece read and checked by itself.

use super::codec;
use crate::model::Facts;
use crate::workspace::platform;
use bincode::{Decode, Encode};
use std::fs::File;
use std::sync::atomic::{AtomicBool, Ordering};

/// Pairs of a term and a file, in order.
pub type Bucket = Vec<(u32, u32)>;

/// A piece of the pack. Its checksum also tells it from whatever another pack has in that place.
#[derive(Clone, Copy, Encode, Decode)]
pub struct Blob {
    pub offset: u64,
    pub length: u32,
    pub checksum: u64,
}

impl Blob {
    /// Where encoded pieces are once they have been written end to end.
    pub fn in_a_row(pieces: &[&[u8]]) -> Vec<Blob> {
        let mut blobs = Vec::new();
        let mut offset = 0;
        for piece in pieces {
            let checksum = codec::checksum(piece).unwrap_or_default();
            blobs.push(Blob { offset, length: piece.len() as u32, checksum });
            offset += piece.len() as u64;
        }
        blobs
    }
}

/// Where a file's facts are.
#[derive(Clone, Encode, Decode)]
pub enum Stored {
    Packed(Blob),
    /// In memory, or in the manifest if the file changed after the pack was written.
    Held(Vec<u8>),
}

impl Stored {
    pub fn bytes(&self) -> usize {
        match self {
            Stored::Packed(blob) => blob.length as usize,
            Stored::Held(bytes) => bytes.len(),
        }
    }
}

#[derive(Default)]
pub struct Pack {
    file: Option<File>,
    is_damaged: AtomicBool,
}

impl Pack {
    pub fn new(file: File) -> Pack {
        Pack { file: Some(file), is_damaged: AtomicBool::new(false) }
    }

    pub fn is_missing(&self) -> bool {
        self.file.is_none()
    }

    pub fn is_damaged(&self) -> bool {
        self.is_damaged.load(Ordering::Relaxed)
    }

    fn read<T: Decode<()>>(&self, blob: &Blob) -> Option<T> {
        let mut bytes = vec![0; blob.length as usize];
        let is_read = self
            .file
            .as_ref()
            .is_some_and(|file| platform::read_at(file, &mut bytes, blob.offset).is_ok());
        let value = (is_read && codec::checksum(&bytes) == Some(blob.checksum))
            .then(|| codec::decode(&bytes))
            .flatten();
        self.is_damaged.fetch_or(value.is_none(), Ordering::Relaxed);
        value
    }

    pub fn facts(&self, stored: &Stored) -> Option<Facts> {
        match stored {
            Stored::Packed(blob) => self.read(blob),
            Stored::Held(bytes) => codec::decode(bytes),
        }
    }

    pub fn bucket(&self, blob: &Blob) -> Option<Bucket> {
        self.read(blob)
    }
}
