//! `__shared__` variables.

use super::banks::{self, Matrix};
use super::declarations::{self, Declaration};
use super::evaluate::Evaluator;
use super::mentions::Mentions;
use super::numbers::{Numbers, agreed};
use super::program::Program;
use super::scopes;
use super::specifiers::{after_attributes, type_start};
use crate::document::hover::{Hover, HoverValue};
use crate::document::local::Local;
use crate::document::markdown::{code, fence, list};
use crate::model::Kind;
use crate::source::Span;
use crate::syntax::cpp::Marks;
use crate::workspace::GpuTarget;
use std::ops::Range;

/// Tokens and groups after `__shared__` in which names are looked for.
const STATEMENT_TOKENS: usize = 200;

#[derive(Clone)]
pub struct SharedVariable {
    pub name: String,
    pub span: Span,
    /// Where its declarator ends.
    pub end: u32,
    /// It is `extern`, so the launch gives its size.
    pub is_dynamic: bool,
    pub bytes: Option<u64>,
    pub(super) declaration: Declaration,
    written: String,
    element: String,
    /// Each extent, as a number or as written.
    extents: Vec<String>,
    matrix: Option<Matrix>,
    /// The function that declares it.
    owner: Option<String>,
}

/// The shared variables that a range of tokens declares.
pub fn declared_in(program: &Program, tokens: Range<usize>) -> Vec<SharedVariable> {
    let file = &program.main;
    let code = file.code();
    let mut found = Vec::new();
    for qualifier in tokens.filter(|&at| file.unit.qualifiers(at..at + 1).has(Marks::SHARED)) {
        let rest = code.level(qualifier..code.end()).take(STATEMENT_TOKENS);
        for at in rest.take_while(|&at| !code.is(at, ";")) {
            // One statement may declare several, as in `__shared__ float a[64], b;`.
            let may_be_name = matches!(code.text(after_attributes(code, at + 1)), "[" | "," | ";");
            if may_be_name
                && file.unit.is_spelled(at)
                && let Some(declaration) = declarations::made_at(file, at)
            {
                found.extend(SharedVariable::read(program, &declaration));
            }
        }
    }
    found
}

/// The shared variable that is declared or used under a cursor.
pub fn under(program: &Program, offset: u32, target: Option<&GpuTarget>) -> Option<Local> {
    let file = &program.main;
    let at = file.token_at(offset).filter(|&at| file.code().word(at).is_some())?;
    let meant = match declarations::made_at(file, at) {
        Some(declaration) => vec![declaration],
        None => scopes::meant_at(file, at),
    };
    // There are several where `#if` branches differ, and a size holds only if they all have it.
    let variants: Vec<SharedVariable> = meant
        .iter()
        .rev()
        .filter_map(|declaration| SharedVariable::read(program, declaration))
        .collect();
    let mut first = variants.first()?.clone();
    first.bytes = agreed(variants.iter().map(|shared| shared.bytes));
    if variants.len() > 1 {
        first.matrix = None;
    }

    let mentions = Mentions::of(file, &first.declaration);
    let spelled = mentions.all().filter(|&at| file.unit.is_spelled(at));
    let mut references: Vec<Span> = spelled.map(|at| file.unit.span(at)).collect();
    // A macro may repeat its argument.
    references.sort_unstable();
    references.dedup();
    Some(Local {
        name: first.name.clone(),
        kind: Kind::SharedMemory,
        dialect: "gpu",
        span: file.unit.span(at),
        definitions: variants.iter().map(|shared| shared.span).collect(),
        references,
        hover: first.hover(&mentions, target),
    })
}

impl SharedVariable {
    /// Nothing, if the variable is not shared.
    fn read(program: &Program, declaration: &Declaration) -> Option<SharedVariable> {
        let file = &program.main;
        let code = file.code();
        let name = declaration.name;
        let specifiers = &declaration.specifiers;
        if !file.unit.qualifiers(specifiers.clone()).has(Marks::SHARED) {
            return None;
        }

        let mut extents = Vec::new();
        let mut shown_extents = Vec::new();
        for tokens in declaration.extents(code) {
            let extent = Evaluator::new(program).number(file, tokens.clone());
            extents.push(extent);
            shown_extents.push(extent.map_or(file.written(tokens).to_owned(), |it| it.to_string()));
        }

        let mut element =
            file.written(type_start(file, specifiers.clone())..specifiers.end).to_owned();
        if code.before(name, 1) == "*" {
            element.push('*');
        }
        let element_type = Evaluator::new(program).layout().element_type(file, declaration);
        let array = element_type.and_then(|element| {
            extents.iter().try_fold(element, |inner, extent| inner.array((*extent)?))
        });
        let matrix = match (element_type, &extents[..]) {
            (Some(element), &[.., Some(rows), Some(columns)]) => {
                Some(Matrix { element_bytes: element.bytes, rows, columns })
            }
            _ => None,
        };

        let is_dynamic = declaration.has(code, "extern");
        let whole = file.unit.extent(specifiers.start..declaration.end(code));
        Some(SharedVariable {
            name: code.text(name).to_owned(),
            span: file.unit.span(name),
            end: whole.end,
            is_dynamic,
            bytes: if is_dynamic { None } else { array.map(|array| array.bytes as u64) },
            declaration: declaration.clone(),
            written: whole.of(file.text).to_owned(),
            element,
            extents: shown_extents,
            matrix,
            owner: file.outline.head_at(name).map(|head| head.name(code)),
        })
    }

    /// The size, or why it has none.
    pub(super) fn size(&self, mentions: &Mentions) -> String {
        if self.is_dynamic {
            return "dynamic: the launch gives the size".to_owned();
        }
        let size = match self.bytes {
            Some(bytes) => format!("{bytes} bytes"),
            None => "the size is not fixed by this text".to_owned(),
        };
        if mentions.are_none() { size + "; nothing names it, so it takes no memory" } else { size }
    }

    fn hover(&self, mentions: &Mentions, target: Option<&GpuTarget>) -> Hover {
        let mut items = vec![format!("Element: {}", code(&self.element))];
        if !self.extents.is_empty() && !self.is_dynamic {
            items.push(format!("Extents: {}", code(&self.extents.join(" × "))));
        }
        items.push(format!("Size: {}", self.size(mentions)));
        if let Some(owner) = &self.owner {
            items.push(format!("One copy for each block that runs {}", code(owner)));
        }
        if let Some(matrix) = self.matrix {
            items.extend(banks::advice(matrix, target));
        }
        Hover::new(Kind::SharedMemory)
            .text("name", Some(&self.name))
            .fact("dynamic", Some(HoverValue::Flag(self.is_dynamic)))
            .number("bytes", self.bytes)
            .say(fence("cpp", &self.written))
            .say(list(items))
    }
}
