//! The names in a C++ file that `mlir-tblgen` generates, and the code that is written for them.
//!
//! They are ordinary names, far too many to keep as facts. So a file is read for them when asked.

use crate::model::{Kind, Lookup, Qualified, Using, UsingEffect};
use crate::records::{Declarations, Declared};
use crate::source::{Span, word_around};
use crate::syntax::Code;
use crate::syntax::cpp::{self, Head, Outline, Scope, ScopeKind, Unit};
use bumpalo::Bump;

/// A name that means a record.
pub struct Generated<'d> {
    pub declared: &'d Declared,
    pub span: Span,
    /// Only a header that is not read could make the name visible.
    pub is_guess: bool,
}

/// Code that someone wrote for a record.
pub struct HandWritten<'d> {
    /// What the record's name in it means.
    pub names: Vec<Generated<'d>>,
    /// The method, the class or the pattern.
    pub span: Span,
    pub is_pattern: bool,
}

pub(super) struct Reader<'r, 'a, 'd> {
    pub unit: &'r Unit<'a>,
    pub outline: &'r Outline,
    usings: Vec<Using>,
    declarations: &'d Declarations,
}

pub(super) fn with_reader<'d, T>(
    text: &str,
    declarations: &'d Declarations,
    read: impl FnOnce(&Reader<'_, '_, 'd>) -> Vec<T>,
) -> Vec<T> {
    let arena = Bump::new();
    let Ok(unit) = cpp::unexpanded(text, &arena) else { return Vec::new() };
    let outline = Outline::new(&unit.code);
    let usings = cpp::usings(text, &unit, &outline);
    read(&Reader { unit: &unit, outline: &outline, usings, declarations })
}

/// What the name under a cursor means. Several programs in a workspace may each have it.
pub fn generated_at<'d>(text: &str, offset: u32, all: &'d Declarations) -> Vec<Generated<'d>> {
    let word = word_around(text.as_bytes(), offset as usize);
    if !word.contains(offset) || all.with_cpp_name(word.of(text)).next().is_none() {
        return Vec::new();
    }
    with_reader(text, all, |reader| reader.names(|span| span == word))
}

/// What each of a file's words that is one of `names` means.
pub fn generated_named<'d>(
    text: &str,
    names: &[&str],
    all: &'d Declarations,
) -> Vec<Generated<'d>> {
    with_reader(text, all, |reader| reader.names(|span| names.contains(&span.of(text))))
}

/// The methods of the class with this name, the classes that derive from it, and the patterns that
/// match it.
pub fn written_for<'d>(text: &str, class: &str, all: &'d Declarations) -> Vec<HandWritten<'d>> {
    with_reader(text, all, |reader| {
        let code = &reader.unit.code;
        let mut found = Vec::new();
        for at in (0..code.end()).filter(|at| code.is(*at, class)) {
            let names = reader.meanings(code, at, at);
            let Some(kind) = names.first().map(|name| name.declared.kind) else { continue };
            let code_of_record = reader.own_code(at, kind);
            let pattern = || if kind == Kind::Operation { reader.pattern_for(at) } else { None };
            if let Some(token) = code_of_record.or_else(pattern) {
                found.push(HandWritten {
                    names,
                    span: reader.unit.span(token),
                    is_pattern: code_of_record.is_none(),
                });
            }
        }
        found
    })
}

/// How well a name fits a record, from the worst to the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum NameFit {
    Guess,
    /// It is found, with this many namespaces left out.
    Found(usize),
}

fn is_pattern_like(name: &str) -> bool {
    ["Pattern", "Rewrit", "Lowering", "Conver"].iter().any(|part| name.contains(part))
}

impl<'d> Reader<'_, '_, 'd> {
    /// The meanings of the wanted words, also of those in `#define`s.
    fn names(&self, is_wanted: impl Fn(Span) -> bool) -> Vec<Generated<'d>> {
        let code = &self.unit.code;
        let wanted = |code: &Code| -> Vec<usize> {
            let is_taken =
                |at: &usize| code.word(*at).is_some() && is_wanted(code.tokens[*at].span);
            (0..code.end()).filter(is_taken).collect()
        };
        let mut found: Vec<Generated> =
            wanted(code).into_iter().flat_map(|at| self.meanings(code, at, at)).collect();
        for define in &self.unit.defines {
            let place = code.tokens.partition_point(|it| it.span.start < define.span.start);
            let tokens = [&[define.name], &define.body[..]].concat();
            let Ok(body) = Code::new(tokens) else { continue };
            for at in wanted(&body) {
                let is_parameter = define.parameters.iter().flatten().any(|it| body.is(at, it));
                if !is_parameter && body.before(at, 1) != "##" && !body.is(at + 1, "##") {
                    found.extend(self.meanings(&body, at, place));
                }
            }
        }
        found
    }

    /// The records that the word `at` of `code` means, as it is looked up at the file's token `place`.
    pub(super) fn meanings(&self, code: &Code, at: usize, place: usize) -> Vec<Generated<'d>> {
        let is_member = matches!(code.before(code.path_start(at), 1), "." | "->");
        let lookup = self.lookup(code.path(at), place);
        if is_member || lookup.is_local || !code.is(at, lookup.name.name()) {
            return Vec::new();
        }
        let candidates = self.declarations.with_cpp_name(code.text(at));
        let fitting: Vec<(&Declared, NameFit)> =
            candidates.filter_map(|it| Some((it, self.fit(&lookup, it)?))).collect();
        let best = fitting.iter().map(|(_, fit)| *fit).max();
        let span = code.tokens[at].span;
        let chosen = fitting.into_iter().filter(|(_, fit)| Some(*fit) == best);
        chosen
            .map(|(declared, fit)| Generated { declared, span, is_guess: fit == NameFit::Guess })
            .collect()
    }

    /// How a name is looked up at the file's token `place`.
    fn lookup(&self, written: String, place: usize) -> Lookup {
        let name = Qualified::new(written, &self.outline.scope_at(place).path);
        let mut lookup = Lookup::new(&name, &self.usings, self.unit.offset(place));
        // The body of `void a::B::f() {…}` is in `a` and in `a::B`.
        if let Some(head) = self.outline.head_at(place).filter(|head| place > head.name) {
            let path = self.unit.code.path(head.name);
            for (end, _) in path.match_indices("::") {
                lookup.open(&path[..end]);
            }
        }
        lookup
    }

    /// Whether the file opens a namespace, with `using` or with a block.
    fn has_namespaces(&self) -> bool {
        let is_named = |scope: &Scope| scope.name.is_none() && !scope.path.is_empty();
        self.usings.iter().any(|using| matches!(using.effect, UsingEffect::Opens(_)))
            || self.outline.scopes.iter().any(is_named)
    }

    fn fit(&self, lookup: &Lookup, declared: &Declared) -> Option<NameFit> {
        let Some(namespace) = &declared.namespace else { return Some(NameFit::Found(0)) };
        // Generated code without a leading `::` is often included within `namespace mlir`.
        let depth = lookup.depth_in(namespace).or(lookup.depth_in(&format!("mlir::{namespace}")));
        if let Some(depth) = depth {
            return Some(NameFit::Found(depth));
        }
        let may_be_opened_elsewhere = match &lookup.qualifiers()[..] {
            [] => !self.has_namespaces(),
            written => format!("::{namespace}").ends_with(&format!("::{}", written.join("::"))),
        };
        may_be_opened_elsewhere.then_some(NameFit::Guess)
    }

    /// The class in whose head a token stands, as the bases do.
    fn class_headed_by(&self, at: usize) -> Option<&Scope> {
        let code = &self.unit.code;
        let scope = self.outline.scope_at(at);
        let brace = code.level(scope.tokens.clone()).find(|it| code.is(*it, "{"))?;
        (scope.kind == ScopeKind::Class && at < brace).then_some(scope)
    }

    /// The `fold` of `BlurOp::fold(…) {…}`, or the class in `struct Blur : impl::BlurBase<Blur>`.
    fn own_code(&self, at: usize, kind: Kind) -> Option<usize> {
        let code = &self.unit.code;
        if kind == Kind::Pass {
            return self.class_headed_by(at).filter(|class| class.bases.contains(&at))?.name;
        }
        let is_method = |head: &&Head| head.body.is_some() && head.name == at + 2;
        let head = self.outline.head_at(at).filter(is_method)?;
        code.is(at + 1, "::").then_some(head.name)
    }

    /// The pattern that has the operation at `at` as its root.
    fn pattern_for(&self, at: usize) -> Option<usize> {
        let code = &self.unit.code;
        let mut start = code.path_start(at);
        start -= usize::from(code.before(start, 1) == "::");
        // `matchAndRewrite(BlurOp op, …) {`, unless the class around it has been counted.
        if let Some(head) = self.outline.head_at(at).filter(|head| start == head.open + 1) {
            let class = &self.outline.scopes[head.scope];
            let is_counted = class.name.is_some_and(|name| {
                code.has(name..class.tokens.end.min(head.start), code.text(at))
            });
            let is_matcher = code.is(head.name, "matchAndRewrite") && head.body.is_some();
            return (is_matcher && !is_counted).then_some(head.name);
        }

        // All other forms have it as a template's first argument.
        let template = start.checked_sub(2).filter(|_| code.before(start, 1) == "<")?;
        if !matches!(code.text(at + 1), "," | ">") {
            return None;
        }
        // `struct DropBlur : OpRewritePattern<BlurOp>`
        if let Some(class) = self.class_headed_by(at) {
            let matches = is_pattern_like(code.text(template))
                || code.has(class.tokens.clone(), "matchAndRewrite");
            return class.name.filter(|_| class.bases.contains(&template) && matches);
        }
        // `using BlurLowering = OneToOnePattern<BlurOp, CallOp>;`
        let before = code.path_start(template).checked_sub(1)?;
        if code.is(before, "=") && code.before(before, 2) == "using" {
            let is_pattern = is_pattern_like(code.text(template));
            return (is_pattern && self.outline.scope_at(at).name.is_none()).then(|| before - 1);
        }
        self.is_added(before).then_some(template)
    }

    /// Whether the `<` or `,` at `at` is one of those in `patterns.add<A<X>, B<Y>>(…)`.
    fn is_added(&self, mut at: usize) -> bool {
        const LONGEST_LIST: usize = 1000;
        let code = &self.unit.code;
        for _ in 0..LONGEST_LIST {
            if !code.is(at, ",") {
                break;
            }
            at = code.path_start(code.before_angles(at.saturating_sub(1))).wrapping_sub(1);
        }
        code.is(at, "<") && matches!(code.before(at, 1), "add" | "insert")
    }
}
