//! Which of a module's `from … import *` may give it a name.

use super::Evaluator;
use super::budget::Question;
use super::fills;
use super::modules::PyModule;
use super::value::{Alternative, Expression, Value};
use crate::model::FileId;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// From this many on, a module's stars get a table. Without one, a package whose modules all take
/// from it would cost the square of their number.
const MANY: usize = 32;

/// A module's `from … import *`, by their numbers.
#[derive(Default)]
pub struct Stars<'a> {
    /// Those that give nothing but their module's globals.
    pub by_name: FxHashMap<&'a str, Vec<usize>>,
    /// Those that may give any name.
    pub open: Vec<usize>,
}

fn source(ev: &Evaluator, file: FileId, number: usize) -> Value {
    ev.value(Expression::new(file, ev.module(file).stars[number]))
}

/// The file of a star's module, if its globals are all that it can give to `taker`. `name` is any
/// that is asked for.
fn closed(ev: &Evaluator, value: &Value, taker: FileId, name: &str) -> Option<FileId> {
    let [Alternative::Module(module @ PyModule { file: Some(file), directory: None, .. })] =
        value.alternatives()
    else {
        return None;
    };
    let leads_back = |number: usize| {
        let further = source(ev, *file, number);
        matches!(further.alternatives(), [Alternative::Module(module)] if module.file == Some(taker))
    };
    let is_closed = !ev.catalog.tree().file(*file).language.is_cython()
        && (0..ev.module(*file).stars.len()).all(leads_back)
        && fills::filled_members(ev, module, name.trim_start_matches('_')).is_empty();
    is_closed.then_some(*file)
}

fn table<'a>(ev: &Evaluator<'a>, file: FileId, name: &str) -> Stars<'a> {
    let mut stars = Stars::default();
    for number in 0..ev.module(file).stars.len() {
        let Some(source) = closed(ev, &source(ev, file, number), file, name) else {
            stars.open.push(number);
            continue;
        };
        let facts = ev.facts(source);
        for (global, _) in &facts.python.globals {
            stars.by_name.entry(&facts.names[*global]).or_default().push(number);
        }
    }
    stars
}

/// The modules behind a file's stars, in order. Those that cannot have `name` may be left out.
pub fn sources(ev: &Evaluator, file: FileId, name: &str) -> Vec<Value> {
    let count = ev.module(file).stars.len();
    let make = || ev.once(Question::Stars(file), || Rc::new(table(ev, file, name)));
    let stars =
        if count < MANY { None } else { ev.step(|memos| &memos.stars, file, make).flatten() };
    let mut numbers: Vec<usize> = match stars {
        Some(stars) => {
            stars.by_name.get(name).into_iter().flatten().chain(&stars.open).copied().collect()
        }
        None => (0..count).collect(),
    };
    numbers.sort_unstable();
    numbers.into_iter().map(|number| source(ev, file, number)).collect()
}
