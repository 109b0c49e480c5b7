//! The keys that a string with an unknown part may name: `f"pack_{bits}bit"`.

use super::Evaluator;
use super::attributes::attribute;
use super::matching::{arguments, find, name_argument, rules_of};
use super::native::NativeRef;
use super::text::{Text, TextPiece};
use super::value::{Alternative, Expression};
use crate::model::{CallId, FileId, Key, Presence};
use crate::sema::Candidate;
use crate::source::Span;

/// Stands in a name for the part that is not known.
pub const ANY: char = '\0';

/// The letters that such a name must have of its own, since `f"{a}_{b}"` fits nearly all.
const FEWEST_LETTERS: usize = 3;

fn pattern(text: &Text) -> Option<String> {
    let piece = |piece: &TextPiece| match piece {
        TextPiece::Known { text, .. } => text.to_string(),
        TextPiece::Hole => ANY.to_string(),
    };
    let pattern: String = text.pieces().iter().map(piece).collect();
    let is_telling = pattern.chars().filter(|it| it.is_alphanumeric()).count() >= FEWEST_LETTERS;
    (pattern.contains(ANY) && is_telling).then_some(pattern)
}

impl Evaluator<'_> {
    /// What the string at an offset names, with [`ANY`] in those names, and the place of that string.
    pub fn family_at(&self, file: FileId, offset: u32) -> Option<(Vec<NativeRef>, Span)> {
        let calls = &self.module(file).calls;
        let around = |call: CallId| {
            let argument = calls.arguments(call).iter().find(|it| it.span.contains(offset))?;
            Some((argument.span.width(), call, argument.span))
        };
        let (_, call, span) = calls.ids().filter_map(around).min()?;
        let at = Expression::new(file, calls[call].callee);
        let given = arguments(self, at, call);
        let mut refs = Vec::new();
        for callee in self.value(at).alternatives() {
            if matches!(callee, Alternative::Standard(name) if &**name == "getattr") {
                let [object, names] =
                    [0, 1].map(|it| find(&given, Some(it), &[]).map(|it| self.force(it)));
                let object = object?;
                for name in names?.texts().filter_map(pattern) {
                    refs.extend(attribute(self, &object, &name, None).native_refs().cloned());
                }
            }
            for rule in rules_of(self, callee).into_iter().filter(|it| it.site_role().is_some()) {
                for name in name_argument(self, rule, &given)?.texts().filter_map(pattern) {
                    let name = [rule.prefix.as_str(), &name].concat();
                    let table = self.rules.table_of(&name, &rule.dialect, rule.kind);
                    let key = Key::new(name, rule.kind, table, &rule.dialect);
                    refs.push(Candidate::spelled(key, Presence::Possible).into());
                }
            }
        }
        Some((refs, span))
    }
}
