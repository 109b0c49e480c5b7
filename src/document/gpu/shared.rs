//! `__shared__` variables.

use super::declarations::{self, Declaration};
use super::evaluate::{Evaluator, agreed};
use super::file::{File, REACH};
use super::types::{self, POINTER_BYTES};
use crate::document::hover::{Detail, Hover};
use crate::document::local::Local;
use crate::document::markdown::{code, fence, list};
use crate::model::Kind;
use crate::source::Span;
use crate::syntax::cpp::Marks;
use std::ops::Range;

/// Tokens and groups after `__shared__` in which names are looked for.
const STATEMENT_TOKENS: usize = 200;
/// Addresses this far apart lie in the same bank: there are 32 banks of four bytes.
const BANK_PERIOD: i64 = 128;

#[derive(Clone)]
pub struct Shared {
    pub name: String,
    pub span: Span,
    /// It is `extern`, so the launch gives its size.
    pub is_dynamic: bool,
    pub bytes: Option<u64>,
    /// It is declared whenever its function is compiled: in no inner block and no `#if` of its own.
    pub is_certain: bool,
    /// Of its name.
    pub(super) token: usize,
    declaration: String,
    element: String,
    /// Each extent, as a number or as written.
    extents: Vec<String>,
    row_bytes: Option<i64>,
    /// The function that declares it.
    owner: Option<String>,
}

/// The shared variables that a range of tokens declares.
pub fn declared_in(file: &File, tokens: Range<usize>) -> Vec<Shared> {
    let code = file.code();
    let mut found = Vec::new();
    for qualifier in tokens.filter(|&at| file.unit.qualifiers(at..at + 1).has(Marks::SHARED)) {
        let rest = code.level(qualifier..code.end()).take(STATEMENT_TOKENS);
        for at in rest.take_while(|&at| !code.is(at, ";")) {
            // One statement may declare several, as in `__shared__ float a[64], b;`.
            let may_be_name = matches!(code.text(at + 1), "[" | "," | ";");
            if may_be_name
                && file.unit.is_spelled(at)
                && let Some(declaration) = declarations::made_at(file, at)
            {
                found.extend(Shared::read(file, &declaration));
            }
        }
    }
    found
}

/// The shared variable that is declared or used under a cursor.
pub fn under(file: &File, offset: u32) -> Option<Local> {
    let at = file.token_at(offset).filter(|&at| file.code().word(at).is_some())?;
    let meant = match declarations::made_at(file, at) {
        Some(own) => vec![own],
        None => declarations::meant_at(file, at),
    };
    // There are several where `#if` branches differ, and a size holds only if they all have it.
    let variants: Vec<Shared> =
        meant.iter().rev().filter_map(|declaration| Shared::read(file, declaration)).collect();
    let first = variants.first()?;
    let bytes = agreed(variants.iter().map(|shared| shared.bytes));
    Some(Local {
        name: first.name.clone(),
        kind: Kind::SharedMemory,
        dialect: "gpu",
        span: file.unit.span(at),
        definitions: variants.iter().map(|shared| shared.span).collect(),
        references: first.uses(file),
        hover: Shared { bytes, ..first.clone() }.hover(),
    })
}

/// Whether the name at `name` stands directly in its function's body, and in the same `#if` branch.
fn is_always_declared(file: &File, name: usize) -> bool {
    let code = file.code();
    let Some(head) = file.outline.head_at(name) else { return false };
    let Some(body) = head.body else { return false };
    let branch = |at: usize| file.unit.place(at..at + 1).branch;
    branch(head.name) == branch(name)
        && code.level(code.inside(body)).take(REACH).any(|at| at == name)
}

/// The size of an array, if its element's size and all its extents are known.
fn array_bytes(element_bytes: Option<i64>, extents: &[Option<i64>]) -> Option<i64> {
    extents.iter().try_fold(element_bytes?, |bytes, extent| bytes.checked_mul((*extent)?))
}

impl Shared {
    /// Nothing, if the variable is not shared.
    fn read(file: &File, declaration: &Declaration) -> Option<Shared> {
        let code = file.code();
        let name = declaration.name;
        let specifiers = &declaration.specifiers;
        if !file.unit.qualifiers(specifiers.clone()).has(Marks::SHARED) {
            return None;
        }

        let mut extents = Vec::new();
        let mut shown_extents = Vec::new();
        for open in code.level(name + 1..code.end()).take_while(|&at| code.is(at, "[")) {
            let extent = Evaluator::new(file).number(code.inside(open));
            extents.push(extent);
            shown_extents.push(match extent {
                Some(extent) => extent.to_string(),
                None => file.written(code.inside(open)).to_owned(),
            });
        }

        let mut element = match types::words(file, specifiers.clone()).first() {
            Some(&first) => file.written(first..specifiers.end).to_owned(),
            None => String::new(),
        };
        let element_bytes = if code.before(name, 1) == "*" {
            element.push('*');
            Some(POINTER_BYTES)
        } else {
            Evaluator::new(file).size_of(specifiers.clone())
        };

        let is_dynamic = declaration.has(code, "extern");
        let bytes = if is_dynamic { None } else { array_bytes(element_bytes, &extents) };
        let has_rows = extents.len() > 1;
        Some(Shared {
            name: code.text(name).to_owned(),
            span: file.unit.span(name),
            is_dynamic,
            bytes: bytes.map(|bytes| bytes as u64),
            is_certain: is_always_declared(file, name),
            token: name,
            declaration: file.written(specifiers.start..declaration.end(code)).to_owned(),
            element,
            extents: shown_extents,
            row_bytes: if has_rows { array_bytes(element_bytes, &extents[1..]) } else { None },
            owner: file.outline.head_at(name).map(|head| head.name(code)),
        })
    }

    fn uses(&self, file: &File) -> Vec<Span> {
        let code = file.code();
        let scope = match file.outline.head_at(self.token) {
            Some(head) => head.start..head.end,
            None => 0..code.end(),
        };
        let means_this = |at: usize| {
            declarations::made_at(file, at).is_none()
                && declarations::meant_at(file, at).iter().any(|meant| meant.name == self.token)
        };
        scope
            .filter(|&at| code.is(at, &self.name) && file.unit.is_spelled(at) && means_this(at))
            .map(|at| file.unit.span(at))
            .collect()
    }

    /// The size, or why it has none.
    pub(super) fn size(&self) -> String {
        if self.is_dynamic {
            return "dynamic: the launch gives the size".to_owned();
        }
        match self.bytes {
            Some(bytes) => format!("{bytes} bytes"),
            None => "the size is not fixed by this text".to_owned(),
        }
    }

    fn bank_advice(&self) -> String {
        match self.row_bytes {
            Some(row) if row % BANK_PERIOD == 0 => format!(
                "A row is {row} bytes, so a column lies in one of the 32 four-byte banks, and \
                 threads that walk it take turns. One element of padding in each row avoids these \
                 bank conflicts."
            ),
            _ => "Shared memory has 32 four-byte banks. Neighbouring threads should touch \
                  neighbouring words: a stride that is a power of two causes bank conflicts."
                .to_owned(),
        }
    }

    fn hover(&self) -> Hover {
        let mut items = vec![format!("Element: {}", code(&self.element))];
        if !self.extents.is_empty() && !self.is_dynamic {
            items.push(format!("Extents: {}", code(&self.extents.join(" × "))));
        }
        items.push(format!("Size: {}", self.size()));
        if let Some(owner) = &self.owner {
            items.push(format!("One copy for each block that runs {}", code(owner)));
        }
        Hover::new(Kind::SharedMemory)
            .text("name", Some(&self.name))
            .fact("dynamic", Some(Detail::Flag(self.is_dynamic)))
            .number("bytes", self.bytes)
            .say(fence("cpp", &self.declaration))
            .say(list(items))
            .say(self.bank_advice())
    }
}
