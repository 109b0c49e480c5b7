//! Named strings, which may stand for a key.

use super::reader::{Reader, is_key};
use crate::model::Constant;
use crate::source::Language;
use crate::syntax::{Code, TokenKind};
use std::ops::Range;

/// Records the string constants outside functions.
pub fn read(reader: &mut Reader) {
    let mut outside = 0;
    for head in &reader.outline.heads {
        read_between(reader, outside..head.start);
        outside = head.end;
    }
    read_between(reader, outside..reader.code.end());
}

fn read_between(reader: &mut Reader, range: Range<usize>) {
    let code = reader.code;
    for at in range.filter(|&at| matches!(code.text(at + 1), "=" | "[" | "{")) {
        let Some(word) = code.word(at) else { continue };
        // What a rule assigns, such as `_type_key`, is a definition and no constant.
        let is_ruled = reader.rules.named(Language::Cpp, word).next().is_some();
        if let Some(value) = value(code, at)
            && !value.contains(' ')
            && !is_ruled
        {
            let (path, span) = (reader.qualified(at), reader.unit.span(at));
            let last = (at..code.end()).find(|&end| matches!(code.text(end + 1), ";" | "}"));
            let extent = reader.unit.extent(at..last.unwrap_or(at) + 1);
            reader.facts.constants.push(Constant { path, value, span, extent });
        }
    }
}

/// The value in `name = "…";`, `name[] = "…";` or `name{"…"}`.
pub fn value(code: &Code, name: usize) -> Option<String> {
    let equals = if code.is(name + 1, "[") { code.next(name + 1) } else { name + 1 };
    let end = (equals + 1..code.end()).find(|&end| !code.is_kind(end, TokenKind::Text))?;
    let is_whole = matches!((code.text(equals), code.text(end)), ("=", ";") | ("{", "}"));
    code.string(equals + 1..end).filter(|value| is_whole && is_key(value))
}
