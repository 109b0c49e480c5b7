//! `__shared__` variables.

use super::Document;
use super::declarations::{Declaration, REACH};
use crate::document::markdown::{code, fence, list};
use crate::document::{Detail, Hover, Local};
use crate::model::Kind;
use crate::source::Span;
use crate::syntax::cpp::Marks;

#[derive(Clone)]
pub struct Shared {
    pub name: String,
    pub span: Span,
    pub is_dynamic: bool,
    pub bytes: Option<u64>,
    /// It is declared whenever its function is compiled: in no inner block and no `#if` of its own.
    pub is_certain: bool,
    pub(super) token: usize,
    declaration: String,
    element: String,
    /// Each extent, as a number or as written.
    extents: Vec<String>,
    row_bytes: Option<i64>,
    owner: Option<String>,
}

impl Shared {
    /// The size, or why it has none.
    pub(super) fn size(&self) -> String {
        match self.bytes {
            _ if self.is_dynamic => "dynamic: the launch gives the size".to_owned(),
            Some(bytes) => format!("{bytes} bytes"),
            None => "the size is not fixed by this text".to_owned(),
        }
    }

    fn hover(&self) -> Hover {
        let shape = (!self.extents.is_empty() && !self.is_dynamic)
            .then(|| format!("Extents: {}", code(&self.extents.join(" × "))));
        let owner = self
            .owner
            .as_ref()
            .map(|owner| format!("One copy for each block that runs {}", code(owner)));
        let banks = match self.row_bytes {
            Some(row) if row % 128 == 0 => format!("A row is {row} bytes, so a column lies in one of the 32 four-byte banks, and threads that walk it take turns. One element of padding in each row avoids these bank conflicts."),
            _ => "Shared memory has 32 four-byte banks. Neighbouring threads should touch neighbouring words: a stride that is a power of two causes bank conflicts.".to_owned(),
        };
        Hover::new(Kind::SharedMemory)
            .text("name", Some(&self.name))
            .fact("dynamic", Some(Detail::Flag(self.is_dynamic)))
            .number("bytes", self.bytes)
            .say(fence("cpp", &self.declaration))
            .say(list(
                [format!("Element: {}", code(&self.element))]
                    .into_iter()
                    .chain(shape)
                    .chain([format!("Size: {}", self.size())])
                    .chain(owner),
            ))
            .say(banks)
    }
}

impl Document<'_> {
    fn as_shared(&self, declaration: &Declaration) -> Option<Shared> {
        let (code, name) = (self.code(), declaration.name);
        self.unit.qualifiers(declaration.specifiers.clone()).has(Marks::SHARED).then_some(())?;
        let brackets: Vec<usize> =
            code.level(name + 1..code.end()).take_while(|&at| code.is(at, "[")).collect();
        let extents: Vec<Option<i64>> = brackets
            .iter()
            .map(|&open| self.evaluated(|| self.number(code.inside(open))))
            .collect();
        let is_pointer = code.before(name, 1) == "*";
        let element = if is_pointer {
            Some(8)
        } else {
            self.evaluated(|| self.size_of(declaration.specifiers.clone()))
        };
        let product = |extents: &[Option<i64>]| {
            extents.iter().try_fold(element?, |bytes, extent| bytes.checked_mul((*extent)?))
        };
        let (head, is_dynamic) =
            (self.outline.head_at(name), code.has(declaration.specifiers.clone(), "extern"));
        let words = self.type_words(declaration.specifiers.clone());
        let branch = |at: usize| self.unit.place(at..at + 1).branch;
        Some(Shared {
            name: code.text(name).to_owned(),
            span: self.unit.span(name),
            is_dynamic,
            bytes: product(&extents).filter(|_| !is_dynamic).map(|bytes| bytes as u64),
            is_certain: head.is_some_and(|head| {
                branch(head.name) == branch(name)
                    && head.body.is_some_and(|body| {
                        code.level(code.inside(body)).take(REACH).any(|at| at == name)
                    })
            }),
            token: name,
            declaration: self
                .written(declaration.specifiers.start..self.statement_end(name))
                .to_owned(),
            element: words
                .first()
                .map(|&first| self.written(first..declaration.specifiers.end))
                .unwrap_or("")
                .to_owned()
                + if is_pointer { "*" } else { "" },
            extents: brackets
                .iter()
                .zip(&extents)
                .map(|(&open, extent)| {
                    extent.map_or_else(
                        || self.written(code.inside(open)).to_owned(),
                        |extent| extent.to_string(),
                    )
                })
                .collect(),
            row_bytes: extents.get(1..).filter(|row| !row.is_empty()).and_then(product),
            owner: head.map(|head| head.name(code)),
        })
    }

    /// The shared variables that a range of tokens declares.
    pub(super) fn shared_in(&self, tokens: std::ops::Range<usize>) -> Vec<Shared> {
        let code = self.code();
        let qualifiers = tokens.filter(|&at| self.unit.qualifiers(at..at + 1).has(Marks::SHARED));
        let words = qualifiers.flat_map(|at| {
            code.level(at..code.end()).take(200).take_while(|&next| !code.is(next, ";"))
        });
        let names = words
            .filter(|&at| matches!(code.text(at + 1), "[" | "," | ";") && self.unit.is_spelled(at));
        names.filter_map(|at| self.as_shared(&self.declared(at)?)).collect()
    }

    pub fn shared(&self) -> Vec<Shared> {
        self.shared_in(0..self.code().end())
    }

    /// The shared variable that is declared or used under a cursor.
    pub fn shared_at(&self, offset: u32) -> Option<Local> {
        let code = self.code();
        let at = self.token_at(offset).filter(|&at| code.word(at).is_some())?;
        let meant =
            |at: usize| self.declared(at).map_or_else(|| self.declarations(at), |own| vec![own]);
        let all: Vec<Shared> =
            meant(at).iter().rev().filter_map(|declaration| self.as_shared(declaration)).collect();
        let first = all.first()?;
        let scope =
            self.outline.head_at(first.token).map_or(0..code.end(), |head| head.start..head.end);
        let means_it = |other: usize| {
            self.declared(other).is_none()
                && meant(other).iter().any(|declaration| declaration.name == first.token)
        };
        let uses = scope.filter(|&other| {
            code.is(other, &first.name) && self.unit.is_spelled(other) && means_it(other)
        });
        let bytes = super::evaluate::agreed(all.iter().map(|shared| shared.bytes));
        Some(Local {
            name: first.name.clone(),
            kind: Kind::SharedMemory,
            dialect: "gpu",
            span: self.unit.span(at),
            definitions: all.iter().map(|shared| shared.span).collect(),
            references: uses.map(|other| self.unit.span(other)).collect(),
            hover: Shared { bytes, ..first.clone() }.hover(),
        })
    }
}
