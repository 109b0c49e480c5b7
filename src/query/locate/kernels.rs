//! The kernel or the operator that a row of a profile names.

use super::symbols::{self, Meant};
use super::{Found, sites_of};
use crate::catalog::Catalog;
use crate::index::Index;
use crate::model::{Callable, Qualified, Tag};
use crate::printed::Symbol;
use crate::query::generated;
use crate::query::locations::prefer;
use crate::sema::{Located, Sema};
use crate::source::spelling::is_distinctive;
use crate::source::{Language, is_word_byte, word_around};
use aho_corasick::AhoCorasick;
use std::collections::BTreeSet;

/// A name that is cut to fewer bytes could be anything.
const SHORTEST_START: usize = 6;
/// A cut name that may go on in more ways than this tells nothing.
const MOST_ENDINGS: usize = 24;

pub struct Kernels<'k, 'a> {
    index: &'k Index,
    sema: &'k Sema<'a>,
    /// The words of the workspace that start as a name which was cut.
    whole_words: BTreeSet<String>,
}

/// The names that a compiler may have made one from, the longest first. Triton adds `_0d1d`, Metal's templates
/// `_float32`, TileLang `_kernel` and Warp `_3fa2_cuda_kernel_forward`. CuTe also puts `kernel_cutlass_` first.
fn stems(symbol: &Symbol) -> Vec<&str> {
    let name = symbol.name.name();
    let name = name.strip_prefix("kernel_cutlass_").unwrap_or(name);
    let starts = name.rmatch_indices('_').map(|(at, _)| &name[..at]);
    starts
        .filter(|start| {
            is_distinctive(start)
                && symbol.name.qualifier().is_none()
                && symbol.parameters.is_none()
        })
        .collect()
}

/// Whether a kernel in Python may have a name. Numba's are mangled, as `cudapy::module::blur`.
fn may_be_python(name: &Qualified) -> bool {
    name.qualifier().is_none() || name.written.starts_with("cudapy::")
}

fn words_starting(index: &Index, starts: &[&str]) -> BTreeSet<String> {
    let Some(finder) = AhoCorasick::new(starts).ok().filter(|_| !starts.is_empty()) else {
        return BTreeSet::new();
    };
    let is_wanted = |file| matches!(index.language(file), Language::Cpp | Language::Python);
    let words_in = |_, text: &str| {
        let hits = finder
            .find_overlapping_iter(text)
            .filter(|it| it.start() == 0 || !is_word_byte(text.as_bytes()[it.start() - 1]));
        Some(
            hits.map(|it| word_around(text.as_bytes(), it.start()).of(text).to_owned())
                .collect::<BTreeSet<_>>(),
        )
    };
    index.each_text("cut names", is_wanted, words_in).into_iter().flatten().collect()
}

impl<'k, 'a> Kernels<'k, 'a> {
    pub fn new(index: &'k Index, sema: &'k Sema<'a>, symbols: Vec<&Symbol>) -> Kernels<'k, 'a> {
        let starts: Vec<&str> = symbols
            .iter()
            .filter(|it| it.is_cut)
            .map(|it| it.name.name())
            .filter(|it| it.len() >= SHORTEST_START)
            .collect();
        let kernels = Kernels { index, sema, whole_words: words_starting(index, &starts) };
        let mut needles = Vec::new();
        for symbol in symbols
            .iter()
            .filter(|it| kernels.in_cpp(&it.name, Callable::is_kernel).code.is_empty())
        {
            for name in [symbol.name.name()].into_iter().chain(kernels.other_names(symbol)) {
                needles.push(Tag::Callable.of(name));
                needles.extend(may_be_python(&symbol.name).then(|| Tag::Kernel.of(name)));
            }
        }
        index.expect(&needles);
        kernels
    }

    fn other_names<'s>(&'s self, symbol: &'s Symbol) -> Vec<&'s str> {
        let start = symbol.name.name();
        let mut names: Vec<&str> = self
            .whole_words
            .iter()
            .map(String::as_str)
            .filter(|it| symbol.is_cut && it.starts_with(start))
            .collect();
        if names.len() > MOST_ENDINGS {
            names.clear();
        }
        [names, stems(symbol)].concat()
    }

    fn in_cpp(&self, name: &Qualified, is_wanted: fn(&Callable) -> bool) -> Meant<'a> {
        symbols::definitions(self.index, self.sema, name, is_wanted)
    }

    fn in_any_language(&self, name: &Qualified) -> Meant<'a> {
        let mut meant = self.in_cpp(name, Callable::is_kernel);
        if may_be_python(name) {
            meant.code.extend(
                self.sema
                    .exports
                    .device_code_in_python(name.name())
                    .into_iter()
                    .filter(|it| it.callable.is_kernel()),
            );
        }
        meant
    }

    fn kernels_of(&self, symbol: &Symbol) -> Meant<'a> {
        let exact = self.in_any_language(&symbol.name);
        if !exact.code.is_empty() {
            return Meant { is_guess: exact.is_guess || symbol.is_cut, ..exact };
        }
        let namespace = symbol.name.written.strip_suffix(symbol.name.name()).unwrap_or_default();
        let mut code: Vec<Located> = Vec::new();
        for name in self.other_names(symbol) {
            // Each ending of a cut name counts, and only the longest stem.
            if code.is_empty() || name.len() > symbol.name.name().len() {
                code.extend(
                    self.in_any_language(&Qualified::new([namespace, name].concat(), "")).code,
                );
            }
        }
        Meant { code, is_guess: true }
    }

    pub fn find(&self, printed: &str, symbol: Option<&Symbol>) -> Found<'a> {
        let Kernels { index, sema, .. } = self;
        if let Some(operator) = generated::printed(sema, printed) {
            return Found {
                sites: Vec::from_iter(operator.definitions(sema).into_iter().next()),
                ..Found::default()
            };
        }
        let missing = Some(Symbol::readable(printed));
        let Some(symbol) = symbol else { return Found { missing, ..Found::default() } };
        let mut meant = self.kernels_of(symbol);
        // A linker prints other functions too. A lone word, though, may be any word of a log.
        if meant.code.is_empty()
            && (symbol.parameters.is_some() || symbol.name.qualifier().is_some())
        {
            meant = self.in_cpp(&symbol.name, Callable::is_function);
        }
        symbols::narrow(index, symbol, &mut meant.code);
        prefer(&mut meant.code, |it| !index.is_test(it.file));
        let mut sites = sites_of(index, &meant.code, meant.is_guess);
        for given in symbols::given_in(index, sema, symbol) {
            sites.extend(sites_of(index, &given.code, false));
        }
        let callers = symbols::callers_named_in(index, sema, symbol);
        Found {
            sites,
            missing: missing.filter(|_| meant.code.is_empty()),
            launched: if callers.is_empty() { meant.code } else { callers },
        }
    }
}
