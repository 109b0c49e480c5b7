//! Whether a cursor can be on a key at all, judged from its own file.
//!
//! Each `gd` that falls back to a language server pays for this, so it never walks the tree. It is
//! asked whatever index there is, and so cannot make two of them answer differently.

use super::context::Query;
use super::open::Open;
use super::request::Op;
use crate::model::python::TextLiteral;
use crate::model::{Callable, Facts, Linkage, Processor};
use crate::sema::Evaluator;
use crate::sema::resolve::may_equal_key;
use crate::source::{Family, Language, Naming, Span};
use crate::syntax::TokenKind;
use crate::syntax::cpp::{CursorToken, NoHeaders, is_keyword};
use bumpalo::Bump;

/// False only if no other file can give the cursor a meaning.
pub fn may_be_on_key(query: &mut Query, file: &Open, offset: u32) -> bool {
    let (Some(language), text) = (file.language, &file.source.text) else { return false };
    match language {
        Language::Mlir => return false,
        Language::Swig => return true,
        _ if language.is_in(Family::Records) => return true,
        _ => {}
    }
    if super::generated::may_be_at(language, text, offset) {
        return true;
    }
    if language.naming() == Naming::Preprocessed {
        return match CursorToken::at(text, &Bump::new(), offset) {
            Ok(Some(around)) => {
                may_be_name(&around, &file.path) || may_be_code(&around, query.request.op)
            }
            Ok(None) => false,
            // The index will say why the file is refused.
            Err(_) => true,
        };
    }
    // The facts of the other languages depend on no other file, so an index has the same.
    if query.has_complete_index() {
        return true;
    }
    query.load_ahead();
    let op = query.request.op;
    let project = query.project.clone();
    let read = || crate::dialect::read(&file.path, language, text, project.rules(), &NoHeaders);
    let facts = query.facts.get_or_insert_with(read);
    is_on_something(facts, offset) || (op == Op::Trace && is_on_function(facts, offset))
}

fn is_on_function(facts: &Facts, offset: u32) -> bool {
    facts.callables.iter().any(|callable| callable.span.contains(offset))
        || facts.python.calls.all().iter().any(|call| call.span.contains(offset))
}

fn is_on_something(facts: &Facts, offset: u32) -> bool {
    let mut places = facts.facts.iter().map(|fact| &fact.place);
    // The quotes count too.
    let is_on_name = |text: &TextLiteral| {
        let Span { start, end } = text.span;
        start <= offset + 1 && offset <= end && may_equal_key(text, &facts.names[text.value])
    };
    let is_key = |it: &Callable| it.linkage == Linkage::C || it.processor != Processor::Host;
    facts.refusal.is_some()
        || facts.python.texts.iter().any(is_on_name)
        || places.any(|place| place.piece_at(offset).is_some() || place.extent.contains(offset))
        || facts.python.imports.iter().any(|(span, _)| span.contains(offset))
        || facts.python.uses.iter().any(|used| used.span.contains(offset))
        || facts.callables.iter().any(|it| is_key(it) && it.span.contains(offset))
        || facts.variables.iter().any(|variable| variable.span.contains(offset))
        || Evaluator::may_have_facts_at(facts, offset)
}

/// Whether some header's macro could make the token a name, or a part of one.
fn may_be_name(around: &CursorToken, path: &str) -> bool {
    let CursorToken { token, before, next, .. } = *around;
    let is_argument = matches!(before[0], "(" | ",") && matches!(next, "," | ")");
    let is_name = token.is_word() && !is_keyword(token.text);
    if token.kind == TokenKind::Text {
        return true;
    }
    // A macro may quote any argument, also a keyword or a variable. The entries of a list that is
    // included elsewhere call a macro of any name.
    if around.is_in_macro || (Language::is_header(path) && !around.is_in_function) {
        return is_argument || !(around.is_variable || is_keyword(token.text));
    }
    let is_member = matches!(before[0], "." | "->");
    let is_called = matches!(next, "(" | "<" | "<<<" | "<<") && !around.is_variable;
    // A constant may hold a key, and a kernel may be handed to a function that launches it.
    let is_constant = !around.is_in_function && matches!(next, "=" | "[" | "{");
    is_name
        && !is_member
        && (is_called || is_constant || matches!(next, "," | ")" | ";" | ">" | ":" | "}"))
}

/// Whether the token may be a method, a class or a lambda, for the operations that take those.
fn may_be_code(around: &CursorToken, op: Op) -> bool {
    let is_name = around.token.is_word() && !around.is_variable;
    let is_called = is_name && matches!(around.next, "(" | "<");
    match op {
        Op::Trace => is_called || around.token.text == "[",
        Op::References => is_name && !around.is_in_function,
        _ => false,
    }
}
