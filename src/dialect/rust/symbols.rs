//! The functions and variables that a Rust library shows under a plain name.

use crate::model::{CVariable, Facts, Linkage, Qualified};
use crate::syntax::Code;

/// Tokens from an attribute to the keyword of its item.
const REACH: usize = 64;

pub fn read(code: &Code, facts: &mut Facts) {
    for at in 0..code.end() {
        // `#[no_mangle]`, `#[unsafe(no_mangle)]` or `#[export_name = "ink_mix"]`
        let is_attribute = matches!(code.before(at, 1), "[" | "(" | ",");
        if !is_attribute || !matches!(code.text(at), "no_mangle" | "export_name") {
            continue;
        }
        let mut ahead = code.level(at..code.end()).take(REACH);
        let Some(keyword) = ahead.find(|&next| matches!(code.text(next), "fn" | "static")) else {
            continue;
        };
        let name_at = keyword + 1 + usize::from(code.is(keyword + 1, "mut"));
        let Some(word) = code.word(name_at) else { continue };
        let name = code.string(at + 2..at + 3).unwrap_or(word.to_owned());
        let span = code.tokens[name_at].span;
        if code.is(keyword, "static") {
            facts.variables.push(CVariable { name, span });
        } else if let Ok(number) = facts.callables.binary_search_by_key(&span, |it| it.span) {
            facts.callables[number].linkage = Linkage::C;
            facts.callables[number].path = Qualified::new(name, "");
        }
    }
}
