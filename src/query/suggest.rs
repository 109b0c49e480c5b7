//! The keys that someone may have meant.

use crate::index::Index;
use crate::model::Key;

const MOST: usize = 3;

pub fn all_keys(index: &Index) -> Vec<Key> {
    super::list::all_definitions(index).into_iter().map(|site| site.key).collect()
}

/// The closest few of `keys`: a small edit away, or the same name under another prefix.
pub fn nearest<'k>(missing: &str, keys: impl Iterator<Item = &'k str>) -> Vec<String> {
    let name = Key::last_name(missing);
    let allowed = (name.len() / 3).clamp(1, 6);
    // An edit changes which characters there are by at most two, and that is far cheaper to count.
    let letters =
        |key: &str| key.chars().fold(0u128, |set, letter| set | 1 << (letter as u32 % 128));
    let own_letters = letters(missing);
    let distance = |key: &str| {
        let edits = (key.len().abs_diff(missing.len()) <= allowed
            && (letters(key) ^ own_letters).count_ones() as usize <= 2 * allowed)
            .then(|| strsim::osa_distance(missing, key))
            .filter(|edits| *edits <= allowed);
        edits.or(Key::last_name(key).eq_ignore_ascii_case(name).then_some(allowed + 1))
    };
    let mut close: Vec<(usize, &str)> =
        keys.filter(|key| *key != missing).filter_map(|key| Some((distance(key)?, key))).collect();
    close.sort_unstable();
    close.dedup();
    close.into_iter().take(MOST).map(|(_, key)| key.to_owned()).collect()
}
