//! The `using` declarations that bear on a name, in a file that may have thousands.

use super::Cpp;
use crate::model::{FileId, Lookup, Nesting, Qualified, Using, UsingEffect};
use crate::source::Span;
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// Up to so many are each looked at.
const MOST_SCANNED: usize = 64;

/// Of one file, in the order of its text.
#[derive(Default)]
pub struct UsingTable<'a> {
    /// Those that declare a name, and hold to the end.
    by_name: FxHashMap<&'a str, Vec<&'a Using>>,
    others: Vec<&'a Using>,
    others_by_place: Nesting,
}

/// `a` for `a::b` and for `typename a<int>::b`.
fn first_word(path: &str) -> Option<&str> {
    crate::source::words(path).find(|word| *word != "typename")
}

impl<'a> UsingTable<'a> {
    fn new(usings: &'a [Using]) -> UsingTable<'a> {
        let mut table = UsingTable::default();
        let end = usings.iter().map(|using| using.span.end).max();
        for using in usings {
            match using.name().filter(|_| Some(using.span.end) == end) {
                Some(name) => table.by_name.entry(name).or_default().push(using),
                None => table.others.push(using),
            }
        }
        table
    }

    /// At least those that bear on a name at an offset, in no order. An alias may be written in terms of another.
    fn bearing_on(&self, name: &str, offset: u32) -> Vec<&'a Using> {
        let place = Span { start: offset, end: offset };
        let around = self.others_by_place.touching(&self.others, |it| it.span, place);
        let mut found = Vec::from_iter(around.into_iter().map(|number| self.others[number]));
        let mut seen = FxHashSet::default();
        let mut named = |path: &str, found: &mut Vec<&'a Using>| {
            let entry = first_word(path).and_then(|word| self.by_name.get_key_value(word));
            if let Some((word, usings)) = entry
                && seen.insert(*word)
            {
                found.extend(usings);
            }
        };
        named(name, &mut found);
        let mut next = 0;
        while let Some(&using) = found.get(next) {
            if let UsingEffect::Opens(path) | UsingEffect::Alias { target: path, .. } =
                &using.effect
            {
                named(path, &mut found);
            }
            next += 1;
        }
        found
    }
}

impl<'a> Cpp<'a> {
    /// At least the declarations that bear on a name at an offset of a file, in the order of its text.
    fn usings_for(&self, file: FileId, offset: u32, name: &str) -> Vec<&'a Using> {
        let usings = &self.catalog.facts(file).usings;
        if usings.len() <= MOST_SCANNED {
            return usings.iter().collect();
        }
        let table = self.usings.get(&file, || Rc::new(UsingTable::new(usings)));
        let mut found = table.bearing_on(name, offset);
        found.sort_unstable_by_key(|using| usings.element_offset(using));
        found
    }

    /// How a name is looked up at an offset of a file.
    pub fn lookup(&self, file: FileId, offset: u32, name: &Qualified) -> Lookup {
        Lookup::new(name, self.usings_for(file, offset, &name.written), offset)
    }

    /// The latest alias of a name that is in force in a function, or that a macro has made.
    pub fn local_alias(&self, file: FileId, offset: u32, name: &Qualified) -> Option<&'a Using> {
        self.usings_for(file, offset, &name.written).into_iter().rfind(|using| {
            !using.is_findable
                && using.name() == Some(&name.written)
                && using.holds_at(offset, &name.scope)
        })
    }
}
