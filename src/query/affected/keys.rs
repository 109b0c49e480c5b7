//! The keys of one file, by the places and the words that bear on them.

use crate::model::{Binding, FileId, Nesting, Site};
use crate::source::Span;
use crate::syntax::units::{Units, Word};
use rustc_hash::FxHashMap;

/// A key is known by its number in `sites`.
pub struct Keys {
    file: FileId,
    pub sites: Vec<Site>,
    /// Those whose names stand in a list that the file includes.
    pub elsewhere: Vec<usize>,
    by_place: Nesting,
    by_lambda: FxHashMap<Span, Vec<usize>>,
    /// By a unit, and the word that a key in it binds: `blur` for `m.def("smooth", &blur)`.
    by_bound_word: FxHashMap<(usize, Word), Vec<usize>>,
}

impl Keys {
    pub fn new(file: FileId, sites: Vec<Site>, units: &Units) -> Keys {
        let mut elsewhere = Vec::new();
        let mut by_lambda = FxHashMap::<Span, Vec<usize>>::default();
        let mut by_bound_word = FxHashMap::<(usize, Word), Vec<usize>>::default();
        for (number, site) in sites.iter().enumerate() {
            if site.file != file {
                elsewhere.push(number);
                continue;
            }
            for binding in site.fact().map_or(&[][..], |fact| fact.bindings()) {
                if let Binding::At { span, .. } = binding {
                    by_lambda.entry(*span).or_default().push(number);
                } else if let Some(name) = binding.name() {
                    for unit in units.touching(site.span) {
                        by_bound_word.entry((unit, Word::of(name))).or_default().push(number);
                    }
                }
            }
        }
        Keys { file, sites, elsewhere, by_place: Nesting::default(), by_lambda, by_bound_word }
    }

    /// Those whose names touch a span of the file.
    pub fn touching(&self, span: Span) -> Vec<usize> {
        let mut numbers = self.by_place.touching(&self.sites, |site| site.span, span);
        numbers.retain(|number| self.sites[*number].file == self.file);
        numbers
    }

    pub fn binding_lambda(&self, lambda: Span) -> &[usize] {
        self.by_lambda.get(&lambda).map_or(&[], Vec::as_slice)
    }

    pub fn binding_word(&self, unit: usize, word: Word) -> &[usize] {
        self.by_bound_word.get(&(unit, word)).map_or(&[], Vec::as_slice)
    }
}
