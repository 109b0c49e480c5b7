//! What holds functions outside any function: tables, the slots of a dispatcher, and the calls of
//! a library's macros that define one.

use super::arguments::callable;
use super::reader::Reader;
use super::torch;
use crate::model::{Effect, Form};
use crate::source::declarations::registers;
use crate::source::spelling::is_distinctive;
use crate::source::{Language, is_macro_like};
use crate::syntax::Code;
use crate::syntax::cpp::is_keyword;
use std::ops::Range;

/// Tokens of an initialiser, with each bracket as one, that are searched for its end.
const LONGEST_VALUE: usize = 200;

pub struct TableHolder {
    pub form: Form,
    pub name: usize,
    /// From the name to the end of what it holds.
    pub tokens: Range<usize>,
    /// A slot's backend.
    pub label: Option<String>,
}

pub fn read(reader: &Reader) -> Vec<TableHolder> {
    let code = reader.code;
    let outside = reader.outline.outside_functions(code).into_iter();
    let words = outside.filter(|at| code.word(*at).is_some());
    words
        .filter_map(|at| slot(reader, at).or_else(|| made(reader, at)).or_else(|| table(code, at)))
        .collect()
}

/// `DEFINE_HANDLER(BlurRows, BlurRowsImpl, …)`, where a rule says that this defines a function.
fn made(reader: &Reader, at: usize) -> Option<TableHolder> {
    let code = reader.code;
    let mut rules = reader.rules.named(Language::Cpp, code.text(at));
    let rule = rules.find(|rule| rule.role == Effect::Function && code.is(at + 1, "("))?;
    let name = code.arguments(at + 1).get(rule.argument).filter(|name| name.len() == 1)?.start;
    code.word(name).map(|_| TableHolder {
        form: Form::Function,
        name,
        tokens: name..code.next(at + 1),
        label: None,
    })
}

/// `Entry table[] = {…};`, `Table table{…};`, `Function chosen = &f;` or `auto run = [] {…};`
fn table(code: &Code, name: usize) -> Option<TableHolder> {
    let is_type = |word: &str| !matches!(word, "struct" | "class" | "union" | "enum" | "using");
    let has_type =
        matches!(code.before(name, 1), ">" | "*") || is_type(code.word(name.checked_sub(1)?)?);
    let after = code.level(name + 1..code.end()).find(|at| !code.is(*at, "["))?;
    let value = after + usize::from(code.is(after, "="));
    let may_hold = code.is(value, "{") || (value > after && matches!(code.text(value), "&" | "["));
    if !has_type || !may_hold || is_keyword(code.text(name)) {
        return None;
    }
    // A class or a namespace has statements between its braces.
    let is_scope = value == after
        && (!code.is(code.next(value), ";")
            || code.level(code.inside(value)).any(|at| code.is(at, ";")));
    let end = code.level(value..code.end()).take(LONGEST_VALUE).find(|at| code.is(*at, ";"))?;
    let names_something = (value..end).any(|at| code.word(at).is_some_and(|w| !is_keyword(w)));
    let is_other = is_scope || code.is(name, "final") || code.before(name, 1) == "namespace";
    (names_something && !is_other).then_some(TableHolder {
        form: Form::Table,
        name,
        tokens: name..end,
        label: None,
    })
}

/// `REGISTER_DISPATCH(blur_stub, &blur_kernel)`, or a project's `REGISTER_IMPL(blur, CUDA, f)`.
fn slot(reader: &Reader, at: usize) -> Option<TableHolder> {
    let code = reader.code;
    let word = reader.code.text(at);
    if !code.is(at + 1, "(") || !is_macro_like(word) || !registers(word.as_bytes()) {
        return None;
    }
    let [name, between @ .., function] = &code.arguments(at + 1)[..] else { return None };
    callable(code, function.clone())?;
    let label = if torch::is_stub_registration(word) && between.is_empty() {
        Some(torch::stub_backend(word, reader.path))
    } else {
        between.first().and_then(|backend| code.word(backend.end - 1))
    };
    let is_name = name.len() == 1 && code.word(name.start).is_some_and(is_distinctive);
    let tokens = name.start..function.end;
    let label = label.map(str::to_owned);
    is_name.then_some(TableHolder { form: Form::Slot, name: name.start, tokens, label })
}
