//! A preprocessed file, and the way from its tokens back to its text.

use super::{Define, Marks};
use crate::model::Expansion;
use crate::source::Span;
use crate::syntax::{Code, Token};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::rc::Rc;

/// One macro call.
pub(super) struct Step<'a> {
    pub name: &'a str,
    pub header: Option<&'a str>,
    pub ordinal: u32,
    pub is_ambiguous: bool,
    /// The call that produced this one.
    pub parent: u32,
    /// The macro's name at the outermost call, that whole call, and the file that they are in.
    pub call: Span,
    pub extent: Span,
    pub source: u8,
}

#[derive(Default)]
pub struct Unit<'a> {
    pub code: Code<'a>,
    pub includes: Vec<&'a str>,
    pub defines: Vec<Rc<Define<'a>>>,
    /// The most definitions that any expanded macro has.
    pub variants: usize,
    /// The tokens depend on headers in a way that the file's own words do not show.
    pub is_volatile: bool,
    /// Why some macro was left unexpanded.
    pub refusal: Option<String>,
    pub(super) steps: Vec<Step<'a>>,
    pub(super) sources: Vec<String>,
    pub(super) branches: Vec<(u32, u32)>,
    pub(super) qualifiers: FxHashMap<&'a str, Marks>,
}

/// Where a name is reported.
#[derive(Clone, Default)]
pub struct Place {
    pub span: Span,
    pub pieces: Vec<Span>,
    pub extent: Span,
    pub included: Option<String>,
    pub expansion: Vec<Expansion>,
    pub branch: u32,
}

impl<'a> Unit<'a> {
    fn step(&self, number: u32) -> Option<&Step<'a>> {
        self.steps.get((number as usize).checked_sub(1)?)
    }

    /// Where a token stands in the text: itself, or the outermost macro call that made it.
    pub fn span(&self, at: usize) -> Span {
        let Some(token) = self.code.tokens.get(at) else { return Span::default() };
        self.step(token.step).filter(|_| !token.exact).map_or(token.span, |step| step.call)
    }

    /// The text that the tokens came from.
    pub fn extent(&self, range: Range<usize>) -> Span {
        let whole = |token: &Token| {
            self.step(token.step).filter(|_| !token.exact).map_or(token.span, |step| step.extent)
        };
        let tokens = self.code.slice(range);
        tokens
            .first()
            .zip(tokens.last())
            .map_or(Span::default(), |(first, last)| whole(first).join(whole(last)))
    }

    /// Whether a token came through a macro that differs between `#if` branches.
    pub fn is_ambiguous(&self, at: usize) -> bool {
        let step = self.code.tokens.get(at).and_then(|token| self.step(token.step));
        std::iter::successors(step, |step| self.step(step.parent)).any(|step| step.is_ambiguous)
    }

    /// Whether the file itself spells the token.
    pub fn is_spelled(&self, at: usize) -> bool {
        self.code.tokens.get(at).is_some_and(|token| token.exact && token.source == 0)
    }

    /// The place of the name that `range` spells: its text if the file has it whole, else the
    /// outermost macro call.
    pub fn place(&self, range: Range<usize>) -> Place {
        let (start, tokens) = (range.start, self.code.slice(range));
        let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else {
            return Place::default();
        };
        let made = tokens
            .iter()
            .find(|token| !token.exact)
            .or(tokens.get(1).filter(|token| token.step != 0));
        // A macro that is handed a whole call, as in `CHECK(Get("key"))`, has no part in the name.
        let is_handed_on = made.is_none()
            && self
                .code
                .tokens
                .get(start.wrapping_sub(1))
                .is_some_and(|before| before.exact && before.step == first.step);
        let step = self.step(made.unwrap_or(first).step).filter(|_| !is_handed_on);
        let mut place = Place::default();
        let chain = std::iter::successors(step, |step| self.step(step.parent));
        let link = |step: &Step| Expansion {
            name: step.name.to_owned(),
            header: step.header.map(str::to_owned),
            ordinal: step.ordinal,
        };
        place.expansion = chain.map(link).collect();
        place.expansion.reverse();
        let source = match step.filter(|_| made.is_some()) {
            Some(step) => {
                place.span = step.call;
                let pieces = tokens
                    .iter()
                    .filter(|token| token.span.width() > 0 && token.source == step.source);
                place.pieces = pieces.map(|token| token.span).collect();
                step.source
            }
            None => {
                place.span = first.inner_span().join(last.inner_span());
                place.pieces = vec![first.span.join(last.span)];
                first.source
            }
        };
        place.extent =
            step.filter(|step| step.source == source).map_or(place.span, |step| step.extent);
        place.included = source.checked_sub(1).map(|number| self.sources[number as usize].clone());
        let earlier =
            self.branches.partition_point(|(from, _)| *from <= place.span.start && source == 0);
        place.branch = earlier.checked_sub(1).map_or(0, |last| self.branches[last].1);
        place
    }

    /// The qualifiers that the tokens hold, themselves or through macros that were not expanded.
    pub fn qualifiers(&self, range: Range<usize>) -> Marks {
        self.code.level(range).filter_map(|at| Some((at, self.code.word(at)?))).fold(
            Marks::NONE,
            |marks, (at, word)| {
                let through_macro = self.qualifiers.get(word).copied().unwrap_or_default();
                let attribute = matches!(word, "__attribute__" | "__declspec")
                    && ["visibility", "dllexport"]
                        .iter()
                        .any(|name| self.code.has(self.code.inside(at + 1), name));
                let marks = marks
                    .with(through_macro)
                    .with(Marks::of_qualifier(word, self.code.text(at + 1)));
                if attribute { marks.with(Marks::EXPORT) } else { marks }
            },
        )
    }
}
