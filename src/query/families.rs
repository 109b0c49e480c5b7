//! The answer at a string that names one of several keys, such as `f"pack_{bits}bit"`.

use super::sweep::all_definitions;
use crate::index::Index;
use crate::model::{Certainty, FileId, Key, Role, Site};
use crate::sema::Sema;
use crate::sema::python::families::ANY;
use crate::source::is_word_byte;

/// Whether a name is the pattern with a part of a word in the place of each [`ANY`].
fn fits(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once(ANY) else { return pattern == name };
    let Some(after) = name.strip_prefix(start) else { return false };
    let longest = after.bytes().take_while(|byte| byte.is_ascii() && is_word_byte(*byte)).count();
    (1..=longest).any(|length| fits(rest, &after[length..]))
}

/// A guessed use of each key that the string at an offset may name. No search finds names by a pattern,
/// so this reads all definitions.
pub fn sites_at(index: &Index, sema: &Sema, file: FileId, offset: u32) -> Vec<Site> {
    /// Each further one multiplies the ways to match a name.
    const MOST_UNKNOWN: usize = 3;
    let Some((refs, span)) = sema.python().family_at(file, offset) else { return Vec::new() };
    let mut patterns: Vec<Key> =
        refs.iter().flat_map(|it| sema.exports.spelled_keys(it)).map(|it| it.key).collect();
    patterns.retain(|it| (1..=MOST_UNKNOWN).contains(&it.name.matches(ANY).count()));
    if patterns.is_empty() {
        return Vec::new();
    }
    let mut keys: Vec<Key> = all_definitions(index).into_iter().map(|site| site.key).collect();
    keys.retain(|key| {
        patterns.iter().any(|it| it.table() == key.table() && fits(&it.name, &key.name))
    });
    keys.sort_by(|a, b| a.name.cmp(&b.name));
    keys.into_iter()
        .map(|key| Site::new(key, Role::Reference, file, span).at_most(Certainty::Guessed))
        .collect()
}
