//! The keys that someone may have meant.

use super::sweep::all_definitions;
use crate::index::Index;
use crate::model::Key;

const MOST: usize = 3;

pub fn all_keys(index: &Index) -> Vec<Key> {
    all_definitions(index).into_iter().map(|site| site.key).collect()
}

/// The closest few of `keys`: a small edit away, or the same name under another prefix.
pub fn nearest<'k>(missing: &str, keys: impl Iterator<Item = &'k str>) -> Vec<String> {
    let name = Key::last_name(missing);
    let allowed = (name.len() / 3).clamp(1, 6);
    let own_letters = letters(missing);
    let distance = |key: &str| {
        // An edit changes the length by at most one, and which characters there are by at most two.
        // Both are far cheaper to count than edits, and rule out nearly every key.
        let may_be_close = key.len().abs_diff(missing.len()) <= allowed
            && (letters(key) ^ own_letters).count_ones() as usize <= 2 * allowed;
        if may_be_close {
            let edits = strsim::osa_distance(missing, key);
            if edits <= allowed {
                return Some(edits);
            }
        }
        // The same name under another prefix ranks after every misspelling.
        Key::last_name(key).eq_ignore_ascii_case(name).then_some(allowed + 1)
    };
    let mut close: Vec<(usize, &str)> =
        keys.filter(|key| *key != missing).filter_map(|key| Some((distance(key)?, key))).collect();
    close.sort_unstable();
    close.dedup();
    close.into_iter().take(MOST).map(|(_, key)| key.to_owned()).collect()
}

/// The characters of a text, as a set of bits. Those outside ASCII share bits with the others.
fn letters(text: &str) -> u128 {
    text.chars().fold(0, |set, letter| set | 1 << (letter as u32 % 128))
}
