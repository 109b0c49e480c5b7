//! Which of a module's `from … import *` may give it a name.

use super::exports;
use super::modules::Module;
use super::state::{Evaluate, Question, Stars};
use super::value::{Alternative, Expression, Value};
use crate::model::FileId;
use std::rc::Rc;

/// From this many on, a module's stars get a table. Without one, a package whose modules all take
/// from it would cost the square of their number.
const MANY: usize = 32;

fn source<'a>(ev: &impl Evaluate<'a>, file: FileId, number: usize) -> Value {
    ev.value(Expression::new(file, ev.state().module(file).stars[number]))
}

/// The file of a star's module, if its globals are all that it can give to `taker`. `name` is any
/// that is asked for.
fn closed<'a>(ev: &impl Evaluate<'a>, value: &Value, taker: FileId, name: &str) -> Option<FileId> {
    let state = ev.state();
    let [Alternative::Module(module @ Module { file: Some(file), directory: None, .. })] =
        value.alternatives()
    else {
        return None;
    };
    let leads_back = |number: usize| {
        let further = source(ev, *file, number);
        matches!(further.alternatives(), [Alternative::Module(own)] if own.file == Some(taker))
    };
    let is_closed = !state.catalog.tree().file(*file).language.is_cython()
        && (0..state.module(*file).stars.len()).all(leads_back)
        && exports::filled(ev, module, name.trim_start_matches('_')).is_empty();
    is_closed.then_some(*file)
}

fn table<'a>(ev: &impl Evaluate<'a>, file: FileId, name: &str) -> Stars<'a> {
    let mut stars = Stars::default();
    for number in 0..ev.state().module(file).stars.len() {
        let Some(source) = closed(ev, &source(ev, file, number), file, name) else {
            stars.open.push(number);
            continue;
        };
        let facts = ev.state().facts(source);
        for (global, _) in &facts.python.globals {
            stars.by_name.entry(&facts.names[*global]).or_default().push(number);
        }
    }
    stars
}

/// The modules behind a file's stars, in order. Those that cannot have `name` may be left out.
pub fn sources<'a>(ev: &impl Evaluate<'a>, file: FileId, name: &str) -> Vec<Value> {
    let state = ev.state();
    let count = state.module(file).stars.len();
    let make = || state.once(Question::Stars(file), || Rc::new(table(ev, file, name)));
    let stars = if count < MANY { None } else { state.step(&state.stars, file, make).flatten() };
    let mut numbers: Vec<usize> = match stars {
        Some(stars) => {
            stars.by_name.get(name).into_iter().flatten().chain(&stars.open).copied().collect()
        }
        None => (0..count).collect(),
    };
    numbers.sort_unstable();
    numbers.into_iter().map(|number| source(ev, file, number)).collect()
}
