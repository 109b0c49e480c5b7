//! A module's constants whose names a function returns:
//!
//! ```cpp
//! const char* shade_name(Shade s) { switch (s) { case Shade::Red: return "deep_red"; … } }
//! for (Shade s : all_shades) PyModule_AddObject(m, shade_name(s), wrap(s));
//! ```

use super::members::DIALECT;
use crate::dialect::cpp::reader::Reader;
use crate::model::{Definition, Detail, Fact, Handle, HandleRoot, Kind, Owner, Slot, Table};
use crate::source::is_word_byte;
use crate::syntax::TokenKind;
use std::ops::Range;

fn is_for_names(function: &str) -> bool {
    function.trim_end_matches('s').to_ascii_lowercase().ends_with("name")
}

/// Records the words that the file's functions for names return under a `case`.
pub fn read(reader: &mut Reader) {
    let code = reader.code;
    for head in reader.outline.heads.iter().filter(|head| is_for_names(code.text(head.name))) {
        let Some(body) = head.body.filter(|body| code.has(*body..head.end, "case")) else {
            continue;
        };
        let owner = Handle::of(HandleRoot::Symbol {
            symbol: reader.qualified(head.name),
            slot: Slot::Result,
        });
        let mut is_returned = false;
        for at in body..head.end {
            is_returned = code.is(at, "return") || (is_returned && !code.is(at, ";"));
            if !is_returned || !code.is_kind(at, TokenKind::Text) {
                continue;
            }
            let name = code.tokens[at].value();
            let is_plain = matches!(code.before(at, 1), "return" | "?" | ":")
                || code.has(at.saturating_sub(4)..at, "make_pair");
            if is_plain && name.bytes().all(is_word_byte) {
                let definition =
                    Definition { is_returned_name: true, overrides: true, ..Definition::default() };
                let fact = reader.fact(
                    name,
                    Kind::Constant,
                    DIALECT,
                    at..at + 1,
                    Detail::Definition(definition),
                );
                reader.add(Fact {
                    owner: Owner::Handle(owner.clone()),
                    table: Table::Extension,
                    ..fact
                });
            }
        }
    }
}

/// The function in a name such as `shade_name(s)`, or `name.c_str()` after `auto [name, other] = names(s);`.
pub fn maker_of(reader: &Reader, name: Range<usize>) -> Option<usize> {
    let code = reader.code;
    let mut last = code.path_end(name.start)?;
    if !code.is(last + 1, "(") {
        let head = reader.outline.head_at(last)?;
        let declared = (head.body?..last).find(|at| code.is(*at, code.text(last)))?;
        let equals = (declared..last).find(|at| matches!(code.text(*at), "=" | ";"))?;
        last = code.path_end(equals + 1).filter(|_| code.is(equals, "="))?;
    }
    (code.is(last + 1, "(") && is_for_names(code.text(last))).then_some(last)
}
