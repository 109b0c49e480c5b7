//! The record that a generated member belongs to, as far as its file shows that.
//!
//! `op.getRadius()` means the `$radius` of whichever record `op` is declared as. In a class that derives from
//! `BlurBase`, `radius` means an option of the pass `Blur`.

use super::generated::{Generated, Reader, with_reader};
use super::written::uses_mlir;
use crate::model::Kind;
use crate::records::Declarations;
use crate::source::Span;
use crate::syntax::cpp::{Locals, ScopeKind};

/// A word that may be an accessor or an option, with the records that its object may be.
pub struct MemberUse<'d> {
    pub span: Span,
    pub objects: Vec<Generated<'d>>,
}

/// The uses among a file's words that are wanted.
pub fn member_uses<'d>(
    text: &str,
    all: &'d Declarations,
    is_wanted: impl Fn(Span) -> bool,
) -> Vec<MemberUse<'d>> {
    with_reader(text, all, |reader| {
        let code = &reader.unit.code;
        let locals = Locals::new(code, reader.outline);
        let mut uses = Vec::new();
        for at in (0..code.end())
            .filter(|at| code.word(*at).is_some() && is_wanted(code.tokens[*at].span))
        {
            let objects = if code.is(at + 1, "(") {
                reader.objects_of(at)
            } else {
                let classes = reader.option_holders(&locals, at).into_iter();
                classes.flat_map(|class| reader.meanings(code, class, class)).collect()
            };
            uses.push(MemberUse { span: code.tokens[at].span, objects });
        }
        uses
    })
}

/// Whether a word can be an option of a pass, whatever records there are.
pub fn may_be_option(text: &str, word: Span) -> bool {
    if !(text.contains("Base<") || text.contains("Options")) || !uses_mlir(text) {
        return false;
    }
    let holders = with_reader(text, &Declarations::default(), |reader| {
        let code = &reader.unit.code;
        match code.tokens.iter().position(|token| token.span == word) {
            Some(at) if !code.is(at + 1, "(") => {
                reader.option_holders(&Locals::new(code, reader.outline), at)
            }
            _ => Vec::new(),
        }
    });
    !holders.is_empty()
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

    /// The classes, such as `BlurBase` and `BlurOptions`, that the word at a token may be a member of.
    fn option_holders(&self, locals: &Locals, at: usize) -> Vec<usize> {
        let code = &self.unit.code;
        let mut classes = match (code.before(at, 2), code.before(at, 1)) {
            ("this", "->") => self.bases_around(at),
            ("{" | ",", ".") => Vec::from_iter(self.initialised_class(at)),
            (_, "." | "->") if !matches!(code.before(at, 3), "." | "->") => {
                Vec::from_iter(self.class_of_variable(at.saturating_sub(2)))
            }
            (_, "." | "->" | "::") => Vec::new(),
            _ if code.is(at + 1, "::") || locals.declaration(code, at).is_some() => Vec::new(),
            _ => self.bases_around(at),
        };
        classes.retain(|class| {
            code.text(*class).ends_with("Base") || code.text(*class).ends_with("Options")
        });
        classes
    }

    /// The bases of the class whose method has a token. The method may stand outside the class.
    fn bases_around(&self, at: usize) -> Vec<usize> {
        let code = &self.unit.code;
        if self.outline.head_at(at).is_none_or(|head| at <= head.name) {
            return Vec::new();
        }
        let mut scope = self.outline.scope_at(at);
        if let Some(class) = self.own_class(at) {
            let mut scopes = self.outline.scopes.iter();
            scope = scopes
                .find(|it| it.name.is_some_and(|name| code.is(name, code.text(class))))
                .unwrap_or(scope);
        }
        if scope.kind == ScopeKind::Class { scope.bases.clone() } else { Vec::new() }
    }

    /// The `BlurOptions` of `BlurOptions{.radius = 1}` or `BlurOptions options = {.radius = 1}`, for the field at a token.
    fn initialised_class(&self, field: usize) -> Option<usize> {
        let code = &self.unit.code;
        let mut open = field;
        while !code.is(open, "{") {
            if matches!(code.text(open), ")" | "]" | "}") {
                open = code.partner(open);
            }
            open = open.checked_sub(1)?;
        }
        let last = open.checked_sub(if code.before(open, 1) == "=" { 2 } else { 1 })?;
        [Some(last), last.checked_sub(1)]
            .into_iter()
            .flatten()
            .find(|at| code.text(*at).ends_with("Options"))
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
