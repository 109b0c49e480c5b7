//! Reading a C or C++ file again, for what no index keeps: macros, type names and fields.

use crate::index::Index;
use crate::model::FileId;
use crate::source::contains_word;
use crate::syntax::cpp::{self, Appetite, NoHeaders, Preprocessing, Unit};
use bumpalo::Bump;

/// What `read` finds in a file's tokens. A file without `word` is passed over.
pub fn look_into<T>(
    index: &Index,
    file: FileId,
    word: &str,
    read: impl FnOnce(&Unit) -> Vec<T>,
) -> Vec<T> {
    let source = index.source(file);
    let arena = Bump::new();
    if !contains_word(source.text.as_bytes(), word) {
        return Vec::new();
    }
    let options = Preprocessing {
        headers: &NoHeaders,
        is_trigger: &|_, _| false,
        variant: 0,
        appetite: Appetite::Triggers,
    };
    cpp::preprocess(&source.text, &arena, &options).map(|unit| read(&unit)).unwrap_or_default()
}
