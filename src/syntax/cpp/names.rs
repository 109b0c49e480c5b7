//! Where a header declares a name that is no function or class.

use super::{Outline, ScopeKind, Unit};
use crate::source::Span;
use crate::syntax::Code;

/// Whether the word at `at` is one of those in `enum Mode { fast, slow = 2 }`.
fn is_enumerator(code: &Code, at: usize) -> bool {
    let mut open = at;
    while open > 0 && !matches!(code.text(open), "{" | ";") {
        open = code.partner(open - 1).min(open - 1);
    }
    let head =
        (0..open).rev().take(8).take_while(|before| !matches!(code.text(*before), ";" | "}"));
    matches!(code.before(at, 1), "{" | ",")
        && head.into_iter().any(|before| code.is(before, "enum"))
}

/// Whether it is the name in `int count;`, `typedef struct {…} Box;`, `using Box = …;` or
/// `void (*callback)(int);`.
fn is_declarator(code: &Code, at: usize) -> bool {
    if code.before(at, 2) == "(" && code.before(at, 1) == "*" {
        return code.is(at + 1, ")");
    }
    let follows_type = code.word(at.wrapping_sub(1)).is_some()
        || matches!(code.before(at, 1), "*" | "&" | ">" | "}" | ",");
    follows_type && matches!(code.text(at + 1), ";" | "=" | "[" | "," | "{" | ":")
}

/// The macros, enumerators, variables and type names that are called `name`. With an `owner`, they
/// are those in a class or namespace of that name.
pub fn declarations(unit: &Unit, owner: Option<&str>, name: &str) -> Vec<Span> {
    let code = &unit.code;
    let outline = Outline::new(&unit.code);
    let macros = unit.defines.iter().filter(|define| define.name.text == name);
    let mut found: Vec<Span> = macros.map(|define| define.name.span).collect();
    for at in (0..code.end()).filter(|at| code.is(*at, name) && unit.is_spelled(*at)) {
        let scope = outline.scope_at(at);
        let is_owned = match owner {
            // `typedef struct {…} Box;`
            Some(owner) => {
                scope.path.ends_with(owner)
                    || code.is(scope.tokens.end, owner)
                    || is_enumerator(code, at)
            }
            None => scope.kind == ScopeKind::Namespace,
        };
        if is_owned
            && outline.head_at(at).is_none()
            && (is_enumerator(code, at) || is_declarator(code, at))
        {
            found.push(unit.span(at));
        }
    }
    found
}
