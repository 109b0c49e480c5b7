//! `locate`: the places in the source of what a tool has printed.
//!
//! `symbols` finds functions by their printed names, `kernels` has the ways in which compilers change a kernel's
//! name, `frames` adds another machine's paths, and `messages` searches the string literals.

mod frames;
mod kernels;
mod messages;
mod symbols;

pub use symbols::callers_named_in;

use super::context::Query;
use super::locations::site_location;
use super::response::{InInput, Location, Response, Unmatched};
use super::trace::key_of;
use crate::index::Index;
use crate::model::{Certainty, Failure, Role, Site};
use crate::printed::{self, Content, Item, Symbol};
use crate::sema::{Located, Sema};

/// What one row, frame or message leads to.
#[derive(Default)]
struct Found<'a> {
    sites: Vec<Site>,
    /// The name that was printed, if the workspace lacks it.
    missing: Option<String>,
    /// The functions above which a kernel's key is to be found.
    launched: Vec<Located<'a>>,
}

/// The sites of some functions. Where one was meant, each of several is a guess.
fn sites_of(index: &Index, functions: &[Located], is_guess: bool) -> Vec<Site> {
    let certainty = Certainty::guessed_if(is_guess || functions.len() > 1);
    let site = |code: &Located| {
        Site::new(key_of(index, *code), Role::Definition, code.file, code.callable.span)
            .at_most(certainty)
    };
    functions.iter().map(site).collect()
}

/// The symbol that an item has, if it has one.
fn symbol_in(item: &Item) -> Option<Symbol> {
    match &item.content {
        Content::Name(name, _) => Symbol::parse(name),
        Content::Frame(frame) if frames::is_native(frame) => Symbol::parse(&frame.function),
        Content::Frame(_) | Content::Message(_) => None,
    }
}

fn find_all<'a>(index: &Index, sema: &Sema<'a>, items: &[Item]) -> Vec<Found<'a>> {
    let symbols: Vec<Option<Symbol>> = items.iter().map(symbol_in).collect();
    symbols::expect(index, symbols.iter().flatten());
    let names =
        items.iter().zip(&symbols).filter(|(item, _)| matches!(item.content, Content::Name(..)));
    let kernels = kernels::Kernels::new(
        index,
        sema,
        names.filter_map(|(_, symbol)| symbol.as_ref()).collect(),
    );
    let texts = items.iter().filter_map(|item| {
        if let Content::Message(text) = &item.content { Some(text.as_str()) } else { None }
    });
    let mut statements = messages::find(index, &Vec::from_iter(texts)).into_iter();
    let find = |(item, symbol): (&Item, &Option<Symbol>)| match &item.content {
        Content::Name(name, _) => kernels.find(name, symbol.as_ref()),
        Content::Frame(frame) => frames::find(index, sema, frame, symbol.as_ref()),
        Content::Message(_) => {
            Found { sites: statements.next().unwrap_or_default(), ..Found::default() }
        }
    };
    items.iter().zip(&symbols).map(find).collect()
}

pub fn locate(query: &mut Query) -> Result<Response, Failure> {
    let request = query.request;
    let printed = printed::read(request.input.open()?)?;
    let index = query.index();
    let sema = Sema::new(index);
    let found = find_all(index, &sema, &printed.items);
    let cost_of = |item: &Item| if let Content::Name(_, cost) = item.content { cost } else { None };
    let rows = printed.items.iter().zip(&found).filter(|(item, _)| cost_of(item).is_some());
    let mut launchers =
        sema.graph().launchers(rows.map(|(_, it)| it.launched.clone()).collect()).into_iter();

    let mut response = Response { warnings: printed.warnings, ..Response::default() };
    for (number, (item, found)) in printed.items.iter().zip(found).enumerate() {
        let launched_by = launchers.next().unwrap_or_default();
        let in_input =
            InInput { item: number, input_line: item.line, cost: cost_of(item), launched_by };
        response
            .unmatched
            .extend(found.missing.map(|name| Unmatched { name, in_input: in_input.clone() }));
        let result = |site| Location {
            in_input: Some(in_input.clone()),
            ..site_location(index, request, site)
        };
        response.results.extend(found.sites.into_iter().map(result));
    }
    Ok(response)
}
