//! Rust's functions, closures, types and calls.

use crate::model::{
    Argument, Call, CallForm, Callable, CallableId, Facts, Form, Interner, Linkage, Operand,
    Placement, Qualified, Signature,
};
use crate::source::Span;
use crate::syntax::Code;
use crate::syntax::rust::{self, Item};
use std::ops::Range;

/// Tokens between a function's name and its body.
const HEAD: usize = 256;

fn extent(code: &Code, tokens: Range<usize>) -> Span {
    match code.slice(tokens.start..tokens.end.min(code.end())) {
        all @ [first, ..] => first.span.join(all[all.len() - 1].span),
        [] => Span::default(),
    }
}

/// The callable that starts at a token, and the token after it.
fn callable_at(code: &Code, at: usize, scope: &str) -> Option<(Callable, usize)> {
    // Nothing outside the crate can call any of them by name.
    let private = Callable { linkage: Linkage::Internal, ..Callable::default() };
    if let Some(closure) = rust::closure_at(code, at) {
        let callable = Callable {
            path: Qualified::new("", scope),
            span: extent(code, at..at + 1),
            extent: extent(code, closure.tokens.clone()),
            body: Some(extent(code, closure.body)),
            signature: closure.signature,
            form: Form::Lambda,
            ..private
        };
        return Some((callable, closure.tokens.end));
    }
    let form = match code.text(at) {
        "fn" => Form::Function,
        "struct" | "enum" => Form::Class,
        _ => return None,
    };
    let name = code.word(at + 1)?;
    let stop =
        code.level(at..code.end()).take(HEAD).find(|&end| matches!(code.text(end), "{" | ";"))?;
    let end = code.next(stop);
    let has_body = code.is(stop, "{") || form == Form::Class;
    let item = Item { attributes: Vec::new(), head: at..stop, keyword: at, body: None };
    let signature: Signature = rust::signature(code, &item);
    let callable = Callable {
        path: Qualified::new(name, scope),
        span: extent(code, at + 1..at + 2),
        extent: extent(code, at..end),
        body: has_body.then(|| extent(code, stop..end)),
        signature,
        form,
        ..private
    };
    Some((callable, end))
}

pub fn read(code: &Code, scope: &str) -> Facts {
    let mut facts = Facts::default();
    let mut names = Interner::default();
    let scope_id = names.intern(scope);
    // The callables that are open, each with its end.
    let mut open: Vec<(CallableId, usize)> = Vec::new();
    for at in 0..code.end() {
        while open.last().is_some_and(|(_, end)| *end <= at) {
            open.pop();
        }
        let caller = open.last().map(|(id, _)| *id);
        if let Some((callable, end)) = callable_at(code, at, scope) {
            open.push((CallableId(facts.callables.len() as u32), end));
            facts.callables.push(Callable { outer: caller, ..callable });
        }
        // `f(`, `a::f(` or `x.f::<T>(`, in a body.
        let Some(word) = code.word(at) else { continue };
        let parenthesis = code.after_angles(at + 1 + usize::from(code.is(at + 1, "::")));
        let is_keyword =
            matches!(word, "if" | "match" | "while" | "return" | "in" | "let" | "pub" | "fn");
        let is_declared = matches!(code.before(at, 1), "fn" | "struct" | "[");
        if caller.is_none() || !code.is(parenthesis, "(") || is_keyword || is_declared {
            continue;
        }
        let callee = if code.before(at, 1) == "." {
            Operand::Member { name: names.intern(word), class: None }
        } else {
            Operand::Name { written: names.intern(&code.path(at)), scope: scope_id }
        };
        let argument = |range| Argument {
            value: Operand::Other,
            span: extent(code, range),
            position: Placement::Next,
        };
        let call = Call {
            caller,
            callee,
            span: code.tokens[at].span,
            form: CallForm::Plain,
            is_copy: false,
        };
        facts.calls.push(call, code.arguments(parenthesis).into_iter().map(argument));
    }
    facts.names = names.finish();
    facts
}
