//! Describing values, blocks and operations.

use super::{Document, kind};
use crate::document::markdown::{code, codes, fence, list};
use crate::document::{Detail, Hover};
use crate::model::Kind;
use crate::source::Span;
use crate::syntax::mlir::{Entity, Meaning, NONE, argument_type, result_types};

/// Items that a hover lists.
const SHOWN: usize = 32;

impl Document<'_> {
    /// An operation's first line.
    fn excerpt(&self, operation: u32) -> String {
        self.operation(operation)
            .map(|operation| {
                fence("mlir", operation.extent.of(self.text).lines().next().unwrap_or(""))
            })
            .unwrap_or_default()
    }

    fn within(&self, operation: u32) -> String {
        self.name_of(operation).map(|name| format!(" of {}", code(name))).unwrap_or_default()
    }

    /// `member` is the result of a group that the cursor is on.
    pub(super) fn describe(&self, number: u32, entity: &Entity, member: Option<u32>) -> Hover {
        let (hover, name) = (Hover::new(kind(entity.meaning)), entity.span.of(self.text));
        match entity.meaning {
            Meaning::Results { operation, first, count } => {
                let types = result_types(self.text, &self.ir.operations[operation as usize]);
                let stated = |index: u32| types.get(index as usize).copied();
                let line = |member: u32| {
                    let (written, index) = (
                        if count > 1 { format!("{name}#{member}") } else { name.to_owned() },
                        first.saturating_add(member),
                    );
                    format!(
                        "{}: result {index}{}{}",
                        code(&written),
                        self.within(operation),
                        stated(index)
                            .map(|text| format!(", of type {}", code(text)))
                            .unwrap_or_default()
                    )
                };
                let hover = hover.text("operation", self.name_of(operation));
                let hover = match member
                    .or(Some(0).filter(|_| count == 1))
                    .filter(|member| *member < count)
                {
                    Some(member) => hover
                        .number("index", Some(first.saturating_add(member)))
                        .text("type", stated(first.saturating_add(member)))
                        .say(line(member)),
                    None => hover.say(list((0..count).take(SHOWN).map(line))),
                };
                hover.say(self.excerpt(operation))
            }
            Meaning::Argument { operation, block, index, is_typed } => {
                let (index, stated) = (
                    Some(index).filter(|index| *index != NONE),
                    argument_type(self.text, entity.span).filter(|_| is_typed),
                );
                let place = self
                    .ir
                    .blocks
                    .get(block as usize)
                    .map(|block| format!(" of block {}", block.index))
                    .unwrap_or_default();
                let (position, typed) = (
                    index.map(|index| format!(" {index}")).unwrap_or_default(),
                    stated.map(|text| format!(", of type {}", code(text))),
                );
                let sentence = format!(
                    "{}: argument{position}{place}{}{}",
                    code(name),
                    self.within(operation),
                    typed.unwrap_or_default()
                );
                hover
                    .text("operation", self.name_of(operation))
                    .number("index", index)
                    .text("type", stated)
                    .say(sentence)
                    .say(self.excerpt(operation))
            }
            Meaning::Block(block) => self.describe_block(hover, number, block),
            Meaning::Symbol { operation } => hover
                .text("operation", self.name_of(operation))
                .say(format!("{}: symbol{}", code(name), self.within(operation)))
                .say(self.excerpt(operation)),
            Meaning::Alias { operation } => {
                let definition = self.ir.operations[operation as usize].extent.of(self.text);
                hover
                    .text("value", definition.split_once('=').map(|(_, value)| value.trim()))
                    .say(fence("mlir", definition))
            }
        }
    }

    fn describe_block(&self, hover: Hover, entity: u32, number: u32) -> Hover {
        let block = &self.ir.blocks[number as usize];
        let block_of = |operation: u32| self.operation(operation).map(|operation| operation.block);
        let labels = |spans: Vec<Span>| {
            let mut seen = rustc_hash::FxHashSet::default();
            spans
                .iter()
                .map(|span| span.of(self.text))
                .filter(|label| !label.is_empty() && seen.insert(*label))
                .map(str::to_owned)
                .collect::<Vec<_>>()
        };
        let from: Vec<Span> = self
            .uses(|other| other == entity)
            .filter_map(|jump| Some(self.ir.blocks[block_of(jump.operation)? as usize].label))
            .collect();
        let jumps = self.ir.mentions.iter().filter(|mention| {
            block_of(mention.operation) == Some(number)
                && mention.span.of(self.text).starts_with('^')
        });
        let entry =
            from.iter().any(|label| label.width() == 0).then_some("the entry block".to_owned());
        let (predecessors, successors) =
            (labels(from), labels(jumps.map(|jump| jump.span).collect()));
        let shown = |first: Option<String>, labels: &[String]| {
            Some(
                first
                    .into_iter()
                    .chain(labels.iter().map(|label| code(label)))
                    .collect::<Vec<_>>()
                    .join(", "),
            )
            .filter(|all| !all.is_empty())
            .unwrap_or("none".to_owned())
        };
        hover
            .say(format!(
                "{}: block {}{}",
                code(block.label.of(self.text)),
                block.index,
                self.within(block.parent)
            ))
            .say(list([
                format!("Predecessors: {}", shown(entry, &predecessors)),
                format!("Successors: {}", shown(None, &successors)),
            ]))
            .text("operation", self.name_of(block.parent))
            .number("index", Some(block.index))
            .fact("predecessors", Some(Detail::List(predecessors)))
            .fact("successors", Some(Detail::List(successors)))
    }

    pub(super) fn describe_operation(&self, number: u32) -> Hover {
        let is_own = |meaning: Meaning| matches!(meaning, Meaning::Results { operation, .. } if operation == number);
        let results = self
            .ir
            .entities
            .iter()
            .filter(|entity| is_own(entity.meaning))
            .map(|entity| entity.span.of(self.text));
        let operands = self
            .uses(|_| true)
            .filter(|mention| mention.operation == number)
            .map(|mention| mention.span.of(self.text))
            .filter(|name| name.starts_with('%'));
        let places = self
            .locations(number)
            .into_iter()
            .map(|place| format!("{}:{}:{}", place.path, place.line, place.column));
        let lines = [
            ("Operands", codes(operands.take(SHOWN))),
            ("Results", codes(results.take(SHOWN))),
            ("Location", codes(places.take(SHOWN))),
        ];
        Hover::new(Kind::Operation)
            .text("operation", self.name_of(number))
            .say(format!("operation {}", code(self.name_of(number).unwrap_or(""))))
            .say(list(
                lines
                    .into_iter()
                    .filter(|(_, items)| !items.is_empty())
                    .map(|(title, items)| format!("{title}: {items}")),
            ))
    }
}
