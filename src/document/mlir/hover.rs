//! Describing values, blocks and operations.

use super::file::{File, is_result_of, kind};
use super::locations;
use crate::document::hover::{Hover, HoverValue};
use crate::document::markdown::{code, codes, fence, list};
use crate::model::Kind;
use crate::syntax::mlir::{Mention, NONE, NameTarget, argument_type, result_types};
use rustc_hash::FxHashSet;

/// Items that a hover lists.
const SHOWN: usize = 32;

/// Describes an entity. `member` is the result of a group that the cursor is on.
pub fn entity(file: &File, number: u32, member: Option<u32>) -> Hover {
    let entity = &file.ir.entities[number as usize];
    let name = entity.span.of(file.text);
    let hover = Hover::new(kind(entity));
    match entity.meaning {
        NameTarget::Results { operation, first, count } => {
            Results { name, operation, first, count }.describe(file, hover, member)
        }
        NameTarget::Argument { operation, block, index, is_typed } => {
            let index = (index != NONE).then_some(index);
            let stated = if is_typed { argument_type(file.text, entity.span) } else { None };
            BlockArgument { name, operation, block, index, stated }.describe(file, hover)
        }
        NameTarget::Block(block) => describe_block(file, hover, number, block),
        NameTarget::Symbol { operation } => hover
            .text("operation", file.name_of(operation))
            .say(format!("{}: symbol{}", code(name), of_operation(file, operation)))
            .say(excerpt(file, operation)),
        NameTarget::Alias { operation } => {
            let definition = file.ir.operations[operation as usize].extent.of(file.text);
            let value = definition.split_once('=').map(|(_, value)| value.trim());
            hover.text("value", value).say(fence("mlir", definition))
        }
    }
}

/// An operation's first line.
fn excerpt(file: &File, operation: u32) -> String {
    let Some(operation) = file.operation(operation) else { return String::new() };
    fence("mlir", operation.extent.of(file.text).lines().next().unwrap_or(""))
}

/// The end of a sentence that names an operation, if there is one.
fn of_operation(file: &File, operation: u32) -> String {
    file.name_of(operation).map(|name| format!(" of {}", code(name))).unwrap_or_default()
}

/// The end of a sentence that names a type, if the text states one.
fn of_type(stated: Option<&str>) -> String {
    stated.map(|stated| format!(", of type {}", code(stated))).unwrap_or_default()
}

/// The results `first..first + count` of an operation, which share a name.
struct Results<'a> {
    name: &'a str,
    operation: u32,
    first: u32,
    count: u32,
}

impl Results<'_> {
    fn describe(&self, file: &File, hover: Hover, member: Option<u32>) -> Hover {
        let Results { name, operation, first, count } = *self;
        let types = result_types(file.text, &file.ir.operations[operation as usize]);
        let index_of = |member: u32| first.saturating_add(member);
        let type_of = |member: u32| types.get(index_of(member) as usize).copied();
        let sentence = |member: u32| {
            let written = if count > 1 { format!("{name}#{member}") } else { name.to_owned() };
            let owner = of_operation(file, operation);
            let stated = of_type(type_of(member));
            format!("{}: result {}{owner}{stated}", code(&written), index_of(member))
        };

        let member = if count == 1 { member.or(Some(0)) } else { member };
        let hover = match member {
            Some(member) if member < count => hover
                .number("index", Some(index_of(member)))
                .text("type", type_of(member))
                .say(sentence(member)),
            _ => hover.say(list((0..count).take(SHOWN).map(sentence))),
        };
        hover.text("operation", file.name_of(operation)).say(excerpt(file, operation))
    }
}

struct BlockArgument<'a> {
    name: &'a str,
    operation: u32,
    block: u32,
    index: Option<u32>,
    /// Its type, if the text states it.
    stated: Option<&'a str>,
}

impl BlockArgument<'_> {
    fn describe(&self, file: &File, hover: Hover) -> Hover {
        let mut sentence = format!("{}: argument", code(self.name));
        if let Some(index) = self.index {
            sentence += &format!(" {index}");
        }
        if let Some(block) = file.ir.blocks.get(self.block as usize) {
            sentence += &format!(" of block {}", block.index);
        }
        sentence += &of_operation(file, self.operation);
        sentence += &of_type(self.stated);
        hover
            .text("operation", file.name_of(self.operation))
            .number("index", self.index)
            .text("type", self.stated)
            .say(sentence)
            .say(excerpt(file, self.operation))
    }
}

/// `entity` is the label of the block with this `number`.
fn describe_block(file: &File, hover: Hover, entity: u32, number: u32) -> Hover {
    let block = &file.ir.blocks[number as usize];
    let block_of = |mention: &Mention| Some(file.operation(mention.operation)?.block);

    // The labels of the blocks that jump here. Only an entry block can have none.
    let sources: Vec<&str> = file
        .uses(|other| other == entity)
        .filter_map(block_of)
        .map(|source| file.ir.blocks[source as usize].label.of(file.text))
        .collect();
    let predecessors = distinct_labels(sources.iter().copied());
    let mut shown_predecessors = Vec::new();
    if sources.contains(&"") {
        shown_predecessors.push("the entry block".to_owned());
    }
    shown_predecessors.extend(predecessors.iter().map(|label| code(label)));

    let own_mentions = file.ir.mentions.iter().filter(|mention| block_of(mention) == Some(number));
    let successors = distinct_labels(own_mentions.map(|mention| mention.span.of(file.text)));
    let shown_successors: Vec<String> = successors.iter().map(|label| code(label)).collect();

    let label = code(block.label.of(file.text));
    hover
        .say(format!("{label}: block {}{}", block.index, of_operation(file, block.parent)))
        .say(list([
            format!("Predecessors: {}", joined_or_none(&shown_predecessors)),
            format!("Successors: {}", joined_or_none(&shown_successors)),
        ]))
        .text("operation", file.name_of(block.parent))
        .number("index", Some(block.index))
        .fact("predecessors", Some(HoverValue::List(predecessors)))
        .fact("successors", Some(HoverValue::List(successors)))
}

/// The labels among `names`, each once.
fn distinct_labels<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut seen = FxHashSet::default();
    names.filter(|name| name.starts_with('^') && seen.insert(*name)).map(str::to_owned).collect()
}

fn joined_or_none(items: &[String]) -> String {
    if items.is_empty() { "none".to_owned() } else { items.join(", ") }
}

pub fn operation(file: &File, number: u32) -> Hover {
    let operands = file
        .uses(|_| true)
        .filter(|mention| mention.operation == number)
        .map(|mention| mention.span.of(file.text))
        .filter(|name| name.starts_with('%'));
    let results = file.ir.entities.iter().filter(|entity| is_result_of(entity, number));
    let results = results.map(|entity| entity.span.of(file.text));
    let places = locations::of_operation(file, number)
        .into_iter()
        .map(|place| format!("{}:{}:{}", place.path, place.line, place.column));

    let mut items = Vec::new();
    for (title, shown) in [
        ("Operands", codes(operands.take(SHOWN))),
        ("Results", codes(results.take(SHOWN))),
        ("Location", codes(places.take(SHOWN))),
    ] {
        if !shown.is_empty() {
            items.push(format!("{title}: {shown}"));
        }
    }
    let name = file.name_of(number);
    Hover::new(Kind::Operation)
        .text("operation", name)
        .say(format!("operation {}", code(name.unwrap_or(""))))
        .say(list(items))
}
