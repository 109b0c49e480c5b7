//! The sizes of types, on the 64-bit Linux targets that HIP and CUDA share.

use super::Document;
use std::ops::Range;

fn scalar(name: &str) -> Option<i64> {
    Some(match name.strip_prefix('u').unwrap_or(name) {
        "char" | "bool" | "int8_t" | "byte" => 1,
        "short" | "int16_t" | "half" | "__half" | "_Float16" | "__nv_bfloat16" | "hip_bfloat16"
        | "__hip_bfloat16" | "Half" | "BFloat16" => 2,
        "int" | "float" | "int32_t" | "__half2" | "__nv_bfloat162" => 4,
        "long" | "longlong" | "double" | "int64_t" | "size_t" | "ptrdiff_t" | "intptr_t" => 8,
        _ => return None,
    })
}

/// A scalar, or a vector such as `float3`.
fn named(name: &str) -> Option<i64> {
    let vector = || {
        let (element, lanes) = name.split_at_checked(name.len().checked_sub(1)?)?;
        Some(scalar(element)? * lanes.parse::<i64>().ok().filter(|lanes| (1..=4).contains(lanes))?)
    };
    scalar(name).or_else(vector).or((name == "dim3").then_some(12))
}

impl Document<'_> {
    /// The words of a type, without qualifiers, attributes and namespaces.
    pub(super) fn type_words(&self, tokens: Range<usize>) -> Vec<usize> {
        let code = self.code();
        let is_qualifier = |at: usize| {
            let word = code.text(at);
            matches!(
                word,
                "const"
                    | "constexpr"
                    | "static"
                    | "extern"
                    | "volatile"
                    | "inline"
                    | "typename"
                    | "alignas"
                    | "("
                    | "::"
            ) || (word.starts_with("__") && word.ends_with("__"))
                || code.is(at + 1, "::")
                || self.unit.qualifiers(at..at + 1) != Default::default()
        };
        code.level(tokens).filter(|&at| !is_qualifier(at)).collect()
    }

    pub(super) fn size_of(&self, tokens: Range<usize>) -> Option<i64> {
        self.spend()?;
        let (code, words) = (self.code(), self.type_words(tokens));
        let has = |word: &str| words.iter().any(|&at| code.is(at, word));
        match words[..] {
            _ if words.iter().any(|&at| self.unit.is_ambiguous(at)) => None,
            [.., last] if code.is(last, "*") => Some(8),
            [only] if let Some(size) = named(code.text(only)) => Some(size),
            [only] if !has("unsigned") && !has("signed") => self.aliased(only),
            _ if !words.iter().all(|&at| {
                matches!(code.text(at), "unsigned" | "signed" | "char" | "short" | "int" | "long")
            }) =>
            {
                None
            }
            [] => None,
            _ => {
                ["char", "short", "long"].into_iter().find(|word| has(word)).map_or(Some(4), scalar)
            }
        }
    }

    /// The size behind `using T = …;` or `typedef … T;`.
    fn aliased(&self, name: usize) -> Option<i64> {
        let code = self.code();
        let size = |declaration: &super::declarations::Declaration| match code
            .text(declaration.specifiers.start)
        {
            "using" => self.size_of(declaration.name + 2..self.statement_end(declaration.name)),
            "typedef" if code.is(declaration.name + 1, ";") => {
                self.size_of(declaration.specifiers.start + 1..declaration.name)
            }
            _ => None,
        };
        super::evaluate::agreed(self.declarations(name).iter().map(size))
    }

    /// The `,` or `;` that ends the declarator at `name`.
    pub(super) fn statement_end(&self, name: usize) -> usize {
        let code = self.code();
        let end = code
            .level(name..code.end())
            .take(1000)
            .find(|&at| matches!(code.text(at), ";" | ")" | "}"))
            .unwrap_or(name + 1);
        code.split(name..end).first().map_or(end, |first| first.end)
    }
}
