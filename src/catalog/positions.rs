//! Finding a file's items by name.

use super::Memo;
use crate::model::FileId;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The positions of each file's items, by name.
#[derive(Default)]
pub struct Positions<'a>(Memo<FileId, Rc<FxHashMap<&'a str, Vec<usize>>>>);

impl<'a> Positions<'a> {
    /// The items of a file that have a name. A long list is indexed, so that asking for each of its
    /// names stays linear.
    pub fn find<T>(
        &self,
        file: FileId,
        items: &'a [T],
        name_of: impl Fn(&'a T) -> &'a str,
        name: &str,
    ) -> Vec<&'a T> {
        const LONG: usize = 64;
        if items.len() < LONG {
            return items.iter().filter(|item| name_of(item) == name).collect();
        }
        let by_name = self.0.get(&file, || {
            let mut by_name = FxHashMap::<&str, Vec<usize>>::default();
            for (position, item) in items.iter().enumerate() {
                by_name.entry(name_of(item)).or_default().push(position);
            }
            Rc::new(by_name)
        });
        by_name.get(name).into_iter().flatten().map(|&position| &items[position]).collect()
    }
}
