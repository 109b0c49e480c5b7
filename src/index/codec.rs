//! Values to checked bytes and back. bincode is no longer maintained, so only this file calls it.

use bincode::config::{Configuration, Limit, LittleEndian, Varint, standard};
use bincode::{Decode, Encode};
use xxhash_rust::xxh3::xxh3_64;

/// Without a limit, a wrong length would abort the process. It counts memory, not input.
const DECODED_BYTES: usize = 1 << 30;
const CONFIG: Configuration<LittleEndian, Varint, Limit<DECODED_BYTES>> = standard().with_limit();

/// The value's bytes, with their checksum at the end.
pub fn encode(value: &impl Encode) -> Vec<u8> {
    // `encode_to_vec` would encode twice, the first time for the size.
    let mut bytes = Vec::new();
    bincode::encode_into_std_write(value, &mut bytes, CONFIG)
        .expect("writing to a vector cannot fail");
    bytes.extend(xxh3_64(&bytes).to_le_bytes());
    bytes.shrink_to_fit();
    bytes
}

/// The checksum that encoded bytes end with.
pub fn checksum(bytes: &[u8]) -> Option<u64> {
    bytes.last_chunk().copied().map(u64::from_le_bytes)
}

/// The checksum comes first, because flipped bits may well decode.
pub fn decode<T: Decode<()>>(bytes: &[u8]) -> Option<T> {
    let body = bytes
        .get(..bytes.len().checked_sub(8)?)
        .filter(|body| Some(xxh3_64(body)) == checksum(bytes))?;
    bincode::decode_from_slice(body, CONFIG)
        .ok()
        .filter(|(_, length)| *length == body.len())
        .map(|(value, _)| value)
}
