//! Named strings, which may stand for a key, and the variables of a C library.

use super::reader::{Reader, is_key};
use crate::model::{CVariable, Constant};
use crate::source::Language;
use crate::source::limits;
use crate::syntax::cpp::{Head, ScopeKind};
use crate::syntax::{Code, TokenKind};
use std::ops::Range;

/// Tokens before a variable's name that are looked at.
const LONGEST_TYPE: usize = 16;

/// Records the string constants outside functions.
pub fn read(reader: &mut Reader) {
    let mut outside = 0;
    for head in &reader.outline.heads {
        read_between(reader, outside..head.start);
        outside = head.end;
        read_specialised_function(reader, head);
    }
    read_between(reader, outside..reader.code.end());
}

/// The class in the `<Pot>` that follows a name.
fn specialised_for(code: &Code, name: usize) -> Option<String> {
    let last = code.path_end(name + 2).filter(|_| code.is(name + 1, "<"))?;
    Some(code.text(last).to_owned())
}

/// The `Pot` of `template <> struct Traits<Pot> { … }`, for a token in there.
fn specialised_scope(reader: &Reader, at: usize) -> Option<String> {
    let code = reader.code;
    let scope = Some(reader.outline.scope_at(at)).filter(|it| it.kind == ScopeKind::Class)?;
    let mut head = scope.tokens.clone().take_while(|it| !code.is(*it, "{"));
    specialised_for(
        code,
        head.find(|it| matches!(code.before(*it, 1), "struct" | "class") && code.is(it + 1, "<"))?,
    )
}

/// `template <> const char* label<Pot>() { return "pot"; }`
fn read_specialised_function(reader: &mut Reader, head: &Head) {
    let code = reader.code;
    if let Some(body) = head.body
        && code.is(body + 1, "return")
        && code.next(body) == body + 5
        && let Some(value) =
            code.string(body + 2..body + 3).filter(|it| is_key(it) && !it.contains(' '))
        && let Some(class) =
            specialised_for(code, head.name).or_else(|| specialised_scope(reader, head.name))
    {
        let path = reader.qualified(head.name);
        let span = reader.unit.span(head.name);
        let extent = reader.unit.extent(head.name..head.end);
        reader.facts.constants.push(Constant {
            path,
            value,
            specialised: Some(class),
            span,
            extent,
        });
    }
}

/// Records the variables that have C linkage, as `int heat = 9;` has in a C file.
pub fn read_variables(reader: &mut Reader) {
    let code = reader.code;
    let outline = reader.outline;
    let is_c_file = reader.path.ends_with(".c");
    // Where the declaration starts that is being read.
    let mut start = 0;
    for at in outline.outside_functions(code) {
        if matches!(code.before(at, 1), ";" | "{" | "}") {
            start = at;
        }
        let has_type = matches!(code.before(at, 1), "*") || code.word(at.wrapping_sub(1)).is_some();
        let Some(word) =
            code.word(at).filter(|_| has_type && matches!(code.text(at + 1), "=" | ";" | "["))
        else {
            continue;
        };
        let scope = outline.scope_at(at);
        let head = start.max(at.saturating_sub(LONGEST_TYPE))..at;
        let is_c = is_c_file || scope.is_extern_c || code.has(head.clone(), "\"C\"");
        if !is_c || scope.kind != ScopeKind::Namespace || !reader.unit.is_spelled(at) {
            continue;
        }
        let is_declared_only = code.has(head.clone(), "extern") && !code.is(at + 1, "=");
        let is_other =
            ["static", "typedef", "using", "="].iter().any(|word| code.has(head.clone(), word))
                || matches!(code.before(at, 1), "struct" | "union" | "enum" | "class");
        if !is_declared_only && !is_other {
            reader
                .facts
                .variables
                .push(CVariable { name: word.to_owned(), span: reader.unit.span(at) });
        }
    }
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
            let path = reader.qualified(at);
            let span = reader.unit.span(at);
            let last = (at..code.end()).find(|&end| matches!(code.text(end + 1), ";" | "}"));
            let extent = reader.unit.extent(at..last.unwrap_or(at) + 1);
            reader.facts.constants.push(Constant {
                path,
                value,
                specialised: specialised_scope(reader, at),
                span,
                extent,
            });
        }
    }
}

/// The value in `name = "…";`, `name[] = "…";` or `name{"…"}`.
pub fn value(code: &Code, name: usize) -> Option<String> {
    let equals = if code.is(name + 1, "[") { code.next(name + 1) } else { name + 1 };
    let end = (equals + 1..code.end()).find(|&end| !code.is_kind(end, TokenKind::Text))?;
    let is_whole = matches!((code.text(equals), code.text(end)), ("=", ";") | ("{", "}"));
    code.string(equals + 1..end)
        .filter(|value| is_whole && is_key(value) && value.len() <= limits::KEY_BYTES)
}
