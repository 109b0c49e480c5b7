//! The operation that a generated accessor is called on, as far as its function shows that.
//!
//! `op.getRadius()` means the `$radius` of whichever record `op` is declared as.

use super::generated::{Generated, Reader, with_reader};
use crate::model::Kind;
use crate::records::Declarations;
use crate::source::Span;

/// A call that may be of an accessor, with the records that its object may be.
pub struct AccessorCall<'d> {
    pub span: Span,
    pub objects: Vec<Generated<'d>>,
}

/// The calls among a file's words that are wanted.
pub fn accessor_calls<'d>(
    text: &str,
    all: &'d Declarations,
    is_wanted: impl Fn(Span) -> bool,
) -> Vec<AccessorCall<'d>> {
    with_reader(text, all, |reader| {
        let code = &reader.unit.code;
        let calls = (0..code.end()).filter(|at| {
            code.word(*at).is_some() && code.is(at + 1, "(") && is_wanted(code.tokens[*at].span)
        });
        calls
            .map(|at| AccessorCall { span: code.tokens[at].span, objects: reader.objects_of(at) })
            .collect()
    })
}

impl<'d> Reader<'_, '_, 'd> {
    /// The records that the method at a token is called on.
    fn objects_of(&self, method: usize) -> Vec<Generated<'d>> {
        let code = &self.unit.code;
        let class = match code.before(method, 1) {
            "." | "->" if code.before(method, 2) == ")" => self.class_made_by(method - 2),
            "." | "->" if code.before(method, 2) == "this" => self.own_class(method),
            "." | "->" if !matches!(code.before(method, 3), "." | "->") => {
                self.class_of_variable(method.saturating_sub(2))
            }
            "." | "->" | "::" => None,
            _ => self.own_class(method),
        };
        let mut found = class.map(|class| self.meanings(code, class, class)).unwrap_or_default();
        found.retain(|it| {
            matches!(it.declared.kind, Kind::Operation | Kind::Type | Kind::Attribute)
        });
        found
    }

    /// The `BlurOp` of `BlurOp::fold(…) {…}`, for a token in that body.
    fn own_class(&self, at: usize) -> Option<usize> {
        let head = self.outline.head_at(at).filter(|head| head.name < at)?;
        (self.unit.code.before(head.name, 1) == "::").then(|| head.name - 2)
    }

    /// The class that the call which ends at `close` gives: `cast<BlurOp>(op)`, `value.getDefiningOp<BlurOp>()`
    /// or `BlurOp::create(…)`.
    fn class_made_by(&self, close: usize) -> Option<usize> {
        let code = &self.unit.code;
        let last = code.partner(close).checked_sub(1)?;
        if code.is(last, "create") && code.before(last, 1) == "::" {
            return Some(last - 2);
        }
        let function = code.before_angles(last);
        let gives_its_argument = code.text(function).contains("cast")
            || matches!(
                code.text(function),
                "getDefiningOp" | "getParentOfType" | "create" | "replaceOpWithNewOp"
            );
        // With several classes, a cast gives none of them.
        code.path_end(function + 2).filter(|class| gives_its_argument && class + 1 == last)
    }

    /// The class that the variable at a token is declared with, at the nearest place before it.
    fn class_of_variable(&self, variable: usize) -> Option<usize> {
        let code = &self.unit.code;
        let name = code.word(variable)?;
        let head = self.outline.head_at(variable)?;
        // The last word of the type before a name, past `&` and `*`.
        let type_before = |at: usize| {
            let last =
                (head.start..at).rev().find(|it| !matches!(code.text(*it), "&" | "*" | "const"))?;
            let is_type = code.word(last).is_some_and(|word| !matches!(word, "return" | "else"))
                || code.is(last, ">");
            (is_type && matches!(code.text(at + 1), "=" | "," | ")" | ";" | ":" | "(" | "{"))
                .then_some(last)
        };
        let mut namesakes = (head.open..variable).rev().filter(|at| code.is(*at, name));
        let (declaration, stated) = namesakes.find_map(|at| Some((at, type_before(at)?)))?;
        match code.text(stated) {
            "auto" if code.is(declaration + 1, "=") => {
                let end = code
                    .level(declaration..head.end)
                    .find(|at| matches!(code.text(*at), ";" | ")"))?;
                self.class_made_by(end - 1).filter(|_| code.is(end - 1, ")"))
            }
            "FoldAdaptor" => self.own_class(variable),
            // `matchAndRewrite(BlurOp op, OpAdaptor adaptor, …)`
            "OpAdaptor" | "OneToNOpAdaptor" => code.path_end(head.open + 1),
            "Adaptor" if code.before(stated, 1) == "::" => Some(stated - 2),
            _ => Some(stated),
        }
    }
}
