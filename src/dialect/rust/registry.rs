//! The rules for Rust: calls, macros and attributes that hold a key.

use crate::model::{
    Binding, Detail, Fact, Facts, KeyUse, NameForm, Owner, Place, Qualified, Role, Rule, Rules,
};
use crate::source::{Language, spelling};
use crate::syntax::{Code, TokenKind, rust};
use std::ops::Range;
use std::sync::Arc;

pub fn read(code: &Code, scope: &str, rules: &Rules, facts: &mut Facts) {
    for at in 0..code.end() {
        let Some(word) = code.word(at) else { continue };
        for rule in rules.named(Language::Rust, word) {
            // `f(…)` or `f!(…)`
            let open = at + 1 + usize::from(code.is(at + 1, "!"));
            let arguments = if code.is(open, "(") && rule.matches(&code.path(at)) {
                code.arguments(open)
            } else if code.is(open, "=") && rule.assign.iter().any(|name| name == word) {
                // `#[type_key = "shape.Circle"]`
                Vec::from_iter(std::iter::once(open + 1..open + 2))
            } else {
                continue;
            };
            facts.facts.extend(fact(code, scope, rules, rule, &arguments).map(Arc::new));
        }
    }
}

fn fact(
    code: &Code,
    scope: &str,
    rules: &Rules,
    rule: &Rule,
    arguments: &[Range<usize>],
) -> Option<Fact> {
    let [token] = code.slice(arguments.get(rule.argument)?.clone()) else { return None };
    let name = match (rule.name, token.kind) {
        (NameForm::String, TokenKind::Text) => token.value(),
        (NameForm::Identifier, TokenKind::Word) => token.text.to_owned(),
        _ => return None,
    };
    let bound = rule.bound_position().and_then(|position| arguments.get(position));
    let binding = bound.and_then(|range| binding(code, scope, range.clone()));
    let detail = match rule.site_role()? {
        Role::Reference => Detail::Use(KeyUse::of_rule(rule)),
        role => Detail::of(role, Vec::from_iter(binding)),
    };
    spelling::is_name(&name).then(|| Fact {
        table: rules.table_of(&name, &rule.dialect, rule.kind),
        name,
        owner: Owner::Prefix(rule.prefix.clone()),
        kind: rule.kind,
        dialect: rule.dialect.clone(),
        overload: None,
        place: Place { pieces: vec![token.span], ..Place::at(token.inner_span()) },
        detail,
    })
}

/// The code in `area`, `Function::from_typed(area)` or `Function::from_typed(|r: f64| r * r)`.
fn binding(code: &Code, scope: &str, argument: Range<usize>) -> Option<Binding> {
    if let Some(closure) = argument.clone().find_map(|at| rust::closure_at(code, at)) {
        let span = code.tokens[closure.tokens.start].span;
        return Some(Binding::At { file: None, span, signature: closure.signature });
    }
    let last = argument.rev().find(|at| !code.is(*at, ")"))?;
    code.word(last)?;
    Some(Binding::Named(Qualified::new(code.path(last), scope)))
}
