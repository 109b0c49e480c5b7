//! Parting SWIG's directives from the C++ around them.

use super::Name;
use super::declarations::Base;
use super::preprocess::Expanded;
use crate::syntax::cpp::Head;
use crate::syntax::{Code, Token, TokenKind};
use std::ops::Range;

/// `%rename(fire) Oven::heat(int);`, or an `%ignore`.
pub struct Renaming {
    /// A name, or a format such as `%(undercase)s`. An `%ignore` has none.
    pub to: Option<Name>,
    /// What else a declaration has to be, such as `isfunction` for `%$isfunction`.
    pub conditions: Vec<String>,
    /// `Oven::heat`, `*::heat` or `heat`. If it is empty, every name is meant.
    pub target: String,
    /// How many parameters the one overload has that is meant.
    pub parameters: Option<usize>,
    pub position: usize,
}

/// `%template(IntShelf) Shelf<int>;`
pub struct Instance {
    pub name: Name,
    pub of: Base,
}

#[derive(Default)]
pub struct Parted<'a> {
    /// `%extend Oven {` has become `struct Oven {`, with the span of the directive. Python code is a marker.
    pub cpp: Vec<Token<'a>>,
    pub module: Option<Name>,
    pub renamings: Vec<Renaming>,
    pub instances: Vec<Instance>,
}

/// Whether a directive goes on to a `;` or a block. Any other is a macro of SWIG's library, and ends with its arguments.
#[rustfmt::skip]
fn is_statement(directive: &str) -> bool {
    directive.ends_with("pend") || matches!(directive,
        "%typemap" | "%apply" | "%clear" | "%feature" | "%exception" | "%noexception" | "%catches" | "%newobject"
        | "%delobject" | "%warnfilter" | "%immutable" | "%mutable" | "%nodefault" | "%nodefaultctor"
        | "%nodefaultdtor" | "%copyctor" | "%pragma" | "%fragment" | "%init" | "%header" | "%wrapper"
        | "%runtime" | "%begin" | "%insert" | "%native" | "%varargs" | "%thread" | "%nothread" | "%naturalvar"
        | "%implicitconv" | "%pythonbegin" | "%pythonnondynamic" | "%callback" | "%nocallback" | "%contract"
        | "%exceptionclass" | "%allowexception" | "%rename" | "%ignore" | "%template")
}

/// The token after the directive that starts at `at`.
fn end_of(code: &Code, at: usize) -> usize {
    let after = if code.is(at + 1, "(") { code.next(at + 1) } else { at + 1 };
    if !is_statement(code.text(at)) {
        return after;
    }
    let is_directive = |it: usize| code.word(it).is_some_and(|word| word.starts_with('%'));
    for inner in code.level(after..code.end()) {
        if is_directive(inner) || code.is(inner, "}") {
            return inner;
        }
        // A typemap's code may be a string.
        let is_code = code.is_kind(inner, TokenKind::Marker)
            || (code.is_kind(inner, TokenKind::Text)
                && matches!(code.text(at), "%typemap" | "%feature"));
        if is_code || matches!(code.text(inner), ";" | "{") {
            return code.next(inner);
        }
    }
    code.end()
}

pub fn take_out<'a>(expanded: &Expanded<'a>) -> Result<Parted<'a>, String> {
    let code = &Code::new(expanded.tokens.clone())?;
    let mut parted = Parted::default();
    // The closing braces of `%inline {` and of an `%extend {` in a class.
    let mut dropped = Vec::new();
    let mut at = 0;
    while let Some(&token) = code.tokens.get(at) {
        let position = parted.cpp.len();
        let name = |at: usize| code.tokens.get(at).map(|token| expanded.name(token, position));
        let as_word = |text| Token { text, exact: false, ..token };
        let mut next = at + 1;
        match token.text {
            _ if token.kind == TokenKind::Marker
                || dropped.pop_if(|last| *last == at).is_some() => {}
            _ if !token.is_word() || !token.text.starts_with('%') => parted.cpp.push(token),
            "%inline" | "%extend" if code.is(at + 1, "{") => {
                dropped.push(code.partner(at + 1));
                next += 1;
            }
            "%extend" => parted.cpp.push(as_word("struct")),
            "%constant" => parted.cpp.push(as_word("const")),
            "%pythoncode" if code.is_kind(at + 1, TokenKind::Marker) => {
                parted.cpp.extend([
                    code.tokens[at + 1],
                    Token::new(TokenKind::Punctuation, ";", token.span, false),
                ]);
                next += 1;
            }
            "%pythoncode" => next = code.next(at + 1),
            "%module" => {
                next = end_of(code, at) + 1;
                parted.module = parted.module.or(name(next - 1));
            }
            directive => {
                next = end_of(code, at);
                let has_arguments = code.is(at + 1, "(") && !code.is(at + 2, ")");
                match directive {
                    "%ignore" => {
                        parted.renamings.push(renaming(code, None, at + 1..next, position))
                    }
                    "%rename" if has_arguments => {
                        let to = name(at + 2).filter(|it| it.text != "$ignore");
                        let mut renaming = renaming(code, to, code.next(at + 1)..next, position);
                        let conditions = code.arguments(at + 1).into_iter().skip(1);
                        renaming.conditions =
                            conditions.map(|it| code.render(it).replace(['%', '$'], "")).collect();
                        parted.renamings.push(renaming);
                    }
                    "%template" if has_arguments => {
                        let found = name(at + 2).zip(Base::read(code, code.next(at + 1)..next));
                        parted.instances.extend(found.map(|(name, of)| Instance { name, of }));
                    }
                    _ => {}
                }
            }
        }
        at = next;
    }
    Ok(parted)
}

/// `target` is `Oven::heat(int) const;`, `*::heat;` or `"";`.
fn renaming(code: &Code, to: Option<Name>, target: Range<usize>, position: usize) -> Renaming {
    let mut renaming =
        Renaming { to, conditions: Vec::new(), target: String::new(), parameters: None, position };
    let mut at = target.start;
    while at < target.end && !code.is(at, ";") {
        if code.is(at, "(") && code.before(at, 1) != "operator" {
            renaming.parameters = Some(Head::parameters(code, at).len());
            break;
        }
        let next = if code.is(at, "operator") || code.word(at).is_none() {
            code.next(at)
        } else {
            code.after_angles(at + 1)
        };
        match code.tokens[at] {
            text if text.kind == TokenKind::Text => renaming.target.push_str(&text.value()),
            _ if code.is(at, "(") => renaming.target.push_str("()"),
            other => renaming.target.push_str(other.text),
        }
        at = next;
    }
    renaming
}
