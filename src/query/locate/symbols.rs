//! The C++ functions and classes that a printed name means.

use crate::catalog::Catalog;
use crate::index::Index;
use crate::model::{Callable, Needle, Operand, Qualified, Tag};
use crate::printed::{Given, Symbol};
use crate::query::locations::prefer;
use crate::sema::{Located, Sema};
use crate::source::is_macro_like;
use crate::source::spelling::is_distinctive;

/// How well the namespaces of a declaration agree with those that were printed, from the worst to the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Agreement {
    /// The declaration shows none, and only its name speaks for it.
    Name,
    /// A macro or a `using` hides some of its namespaces, or the tool has left some out.
    Partly,
    Whole,
}

#[derive(Default)]
pub struct Meant<'a> {
    pub code: Vec<Located<'a>>,
    pub is_guess: bool,
}

fn agreement(declared: &Qualified, printed: &Qualified) -> Option<Agreement> {
    let all: Vec<&str> = declared.parts().collect();
    let printed: Vec<&str> = printed.parts().collect();
    let mut rest = printed.iter();
    let is_within = all.iter().all(|part| is_macro_like(part) || rest.any(|it| it == part));
    match all[..] {
        _ if all == printed => Some(Agreement::Whole),
        _ if all.ends_with(&printed) => Some(Agreement::Partly),
        [only] => is_distinctive(only).then_some(Agreement::Name),
        _ => is_within.then_some(Agreement::Partly),
    }
}

/// A method's name is common, so only the files that have its class too are read.
fn needle(tag: Tag, name: &Qualified) -> Needle {
    let class =
        name.qualifier().filter(|it| it.starts_with(char::is_uppercase) && !is_macro_like(it));
    Needle { beside: class.map(str::to_owned), ..tag.of(name.name()) }
}

/// The class that a name means where it is that of a call operator, or else the name itself.
fn without_operator(name: &Qualified) -> Qualified {
    Qualified::new(
        name.written
            .strip_suffix(Operand::CALL_OPERATOR)
            .map_or(&*name.written, |it| it.trim_end_matches(':')),
        "",
    )
}

/// Whether a template argument may be something of the workspace, as `float` and `unsigned long` are not.
fn may_be_declared(given: &&Given) -> bool {
    given.is_function
        || given.name.qualifier().is_some()
        || given.name.written.contains(|it: char| it.is_uppercase() || it == '_')
}

/// Announces the searches for some symbols.
pub fn expect<'s>(index: &Index, symbols: impl Iterator<Item = &'s Symbol>) {
    /// For more names, one table of all declarations takes less than the search.
    const FEW_NAMES: usize = 16;
    let mut needles = Vec::new();
    for symbol in symbols {
        let given = symbol.given.iter().filter(may_be_declared).map(|it| &it.name);
        needles.extend(
            given.chain([&symbol.name]).map(|name| needle(Tag::Callable, &without_operator(name))),
        );
    }
    if needles.len() > FEW_NAMES {
        index.expect_many_functions();
    }
    if !needles.is_empty() {
        index.read_all(&(index as &dyn Catalog).candidates(&needles));
    }
}

/// The definitions that have a name, and the best agreement in their namespaces.
pub fn definitions<'a>(
    index: &Index,
    sema: &Sema<'a>,
    name: &Qualified,
    is_wanted: fn(&Callable) -> bool,
) -> Meant<'a> {
    let name = without_operator(name);
    for tag in [Tag::Callable, Tag::Made] {
        let mut code = sema.cpp.callables_answering(needle(tag, &name));
        code.retain(|it| it.has_body() && is_wanted(it.callable));
        let Some(best) = code.iter().filter_map(|it| agreement(&it.callable.path, &name)).max()
        else {
            continue;
        };
        code.retain(|it| agreement(&it.callable.path, &name) == Some(best));
        prefer(&mut code, |it| !index.is_test(it.file));
        return Meant { code, is_guess: best == Agreement::Name };
    }
    Meant::default()
}

/// Keeps those of some namesakes that have a symbol's file and its count of parameters.
pub fn narrow(index: &Index, symbol: &Symbol, code: &mut Vec<Located>) {
    prefer(code, |it| Some(index.tree().file(it.file).name.replace('.', "_")) == symbol.file);
    prefer(code, |it| Some(it.callable.signature.parameters().len()) == symbol.parameters);
}

/// Whether a class is called, as a kernel calls an elementwise function or the steps of a reduction.
fn is_functor(index: &Index, class: Located) -> bool {
    let is_called =
        |it: &Callable| matches!(it.name(), Operand::CALL_OPERATOR | "reduce" | "combine");
    index
        .facts(class.file)
        .callables
        .iter()
        .any(|it| is_called(it) && class.callable.extent.covers(it.span))
}

/// For each function and functor that a symbol's template arguments name, its definitions.
pub fn given_in<'a>(index: &Index, sema: &Sema<'a>, symbol: &Symbol) -> Vec<Meant<'a>> {
    let mut all = Vec::new();
    for given in symbol.given.iter().filter(may_be_declared) {
        let is_function = given.is_function && given.name.name() != Operand::CALL_OPERATOR;
        let mut meant = definitions(
            index,
            sema,
            &given.name,
            if is_function { Callable::is_function } else { Callable::is_class },
        );
        meant.code.retain(|it| is_function || is_functor(index, *it));
        narrow(index, &Symbol { parameters: None, ..symbol.clone() }, &mut meant.code);
        // A lambda for a GPU stands in code that a GPU's compiler reads.
        prefer(&mut meant.code, |it| {
            [".cu", ".cuh", ".hip", ".h"]
                .iter()
                .any(|end| index.tree().file(it.file).name.ends_with(end))
        });
        if !meant.code.is_empty() && !meant.is_guess {
            all.push(meant);
        }
    }
    all
}

/// The functions that hand a generic kernel what its template arguments name.
pub fn callers_named_in<'a>(index: &Index, sema: &Sema<'a>, symbol: &Symbol) -> Vec<Located<'a>> {
    // Of `Binary<Multiply>`, the last is the more particular.
    let innermost = given_in(index, sema, symbol).pop().unwrap_or_default();
    let callers = |code: Located<'a>| {
        if code.callable.is_class() { sema.graph().users_of_class(code) } else { vec![code] }
    };
    innermost.code.into_iter().flat_map(callers).collect()
}
