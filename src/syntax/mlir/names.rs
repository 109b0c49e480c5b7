//! Scopes: which entity a name means.
//!
//! A value is visible in its region and the regions inside, also before its definition, since any
//! region may be a graph. Blocks belong to their region, symbols to the region that holds their
//! operation, and aliases to a part of the file.

use super::{Entity, Ir, Meaning, Mention, NONE, Problem, split_value};
use crate::source::Span;
use rustc_hash::{FxHashMap, FxHashSet};

/// How far a region sees.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// Outer values are visible and may not be defined again.
    Open,
    Unknown,
    Isolated,
}

struct Region<'a> {
    /// Names defined here, with what they meant before.
    defined: Vec<(&'a str, Option<(u32, u32)>)>,
    /// Mentions that wait for a definition.
    waiting: Vec<u32>,
    /// The outermost region whose values are visible, and whose names are taken.
    sees_from: u32,
    taken_from: u32,
}

#[derive(Default)]
pub struct Names<'a> {
    pub text: &'a str,
    pub ir: Ir,
    regions: Vec<Region<'a>>,
    /// The entity, and the depth of its region.
    visible: FxHashMap<&'a str, (u32, u32)>,
    /// By the operation that is the table.
    symbols: FxHashMap<(u32, &'a str), u32>,
    /// Each mention of a symbol, and whether it follows `::`.
    symbol_mentions: Vec<(u32, bool)>,
    doubted: FxHashSet<u32>,
}

fn noun(name: &str) -> (&'static str, &'static str, &'static str) {
    match name.as_bytes().first() {
        Some(b'%') => ("value", "undefined-value", "redefined-value"),
        Some(b'^') => ("block", "undefined-block", "redefined-block"),
        _ => ("alias", "undefined-alias", "redefined-alias"),
    }
}

fn symbol_name(text: &str) -> &str {
    text.trim_start_matches('@').trim_matches('"')
}

impl<'a> Names<'a> {
    pub fn new(text: &'a str) -> Names<'a> {
        Names { text, ..Names::default() }
    }

    pub fn problem(&mut self, span: Span, code: &'static str, message: String) {
        self.ir.problems.push(Problem { span, code, message });
    }

    pub fn name(&self, mention: u32) -> &'a str {
        split_value(self.ir.mentions[mention as usize].span.of(self.text)).0
    }

    fn depth(&self) -> u32 {
        self.regions.len() as u32 - 1
    }

    pub fn open(&mut self, reach: Reach) {
        let depth = self.regions.len() as u32;
        let outer = self.regions.last().filter(|_| reach != Reach::Isolated);
        let sees_from = outer.map_or(depth, |outer| outer.sees_from);
        let taken_from =
            outer.filter(|_| reach == Reach::Open).map_or(depth, |outer| outer.taken_from);
        self.regions.push(Region {
            defined: Vec::new(),
            waiting: Vec::new(),
            sees_from,
            taken_from,
        });
    }

    pub fn look_up(&self, name: &str) -> Option<u32> {
        let from = match name.as_bytes().first() {
            Some(b'%') => self.regions.last()?.sees_from,
            Some(b'^') => self.depth(),
            _ => 0,
        };
        self.visible.get(name).filter(|(_, depth)| *depth >= from).map(|(entity, _)| *entity)
    }

    pub fn add(&mut self, span: Span, meaning: Meaning) -> u32 {
        self.ir.entities.push(Entity { span, meaning });
        self.ir.entities.len() as u32 - 1
    }

    /// Makes an entity visible from here on.
    pub fn define(&mut self, entity: u32) {
        let (span, depth) = (self.ir.entities[entity as usize].span, self.depth());
        let name = span.of(self.text);
        let earlier = self.visible.insert(name, (entity, depth));
        let region = &mut self.regions[depth as usize];
        region.defined.push((name, earlier));
        let from = if name.starts_with('%') { region.taken_from } else { depth };
        if earlier.is_some_and(|(_, other)| other >= from) {
            let (noun, _, code) = noun(name);
            self.problem(span, code, format!("the {noun} {name} is already defined"));
        }
    }

    /// Notes a name that is still to be resolved or bound.
    pub fn note(&mut self, span: Span, operation: u32) -> u32 {
        self.ir.mentions.push(Mention { span, entity: NONE, operation });
        self.ir.mentions.len() as u32 - 1
    }

    /// The mention may be no use at all, so it is no fault if nothing defines it.
    pub fn doubt(&mut self, mention: u32) {
        self.doubted.insert(mention);
    }

    /// Resolves a mention now, or when its region ends. Tells whether it did so now.
    pub fn resolve(&mut self, mention: u32) -> bool {
        let entity = self.look_up(self.name(mention));
        match entity {
            Some(entity) => self.settle(mention, entity),
            None => {
                self.regions.last_mut().into_iter().for_each(|region| region.waiting.push(mention))
            }
        }
        entity.is_some()
    }

    fn settle(&mut self, mention: u32, entity: u32) {
        let mention = &mut self.ir.mentions[mention as usize];
        mention.entity = entity;
        let span = mention.span;
        let (name, Some(number)) = split_value(span.of(self.text)) else { return };
        let count =
            if let Meaning::Results { count, .. } = self.ir.entities[entity as usize].meaning {
                count
            } else {
                1
            };
        if number >= count {
            self.problem(
                span,
                "result-out-of-range",
                format!("{name} has only {count} result{}", if count == 1 { "" } else { "s" }),
            );
        }
    }

    /// The names that the innermost region uses and does not define.
    pub fn missing(&self) -> impl Iterator<Item = &'a str> {
        let waiting = self.regions.last().into_iter().flat_map(|region| &region.waiting);
        waiting.map(|&mention| self.name(mention)).filter(|name| self.look_up(name).is_none())
    }

    pub fn close(&mut self) {
        let depth = self.depth();
        let waiting = std::mem::take(&mut self.regions[depth as usize].waiting);
        let is_outermost = self.regions[depth as usize].sees_from == depth;
        for mention in waiting {
            let name = self.name(mention);
            let goes_on = depth > 0
                && (name.starts_with(['#', '!']) || (name.starts_with('%') && !is_outermost));
            match self.look_up(name) {
                _ if self.ir.mentions[mention as usize].entity != NONE => {}
                Some(entity) => self.settle(mention, entity),
                None if goes_on => self.regions[depth as usize - 1].waiting.push(mention),
                None if self.doubted.contains(&mention) => {}
                None => {
                    let (noun, code, _) = noun(name);
                    self.problem(
                        self.ir.mentions[mention as usize].span,
                        code,
                        format!("the {noun} {name} is not defined"),
                    );
                }
            }
        }
        for (name, earlier) in
            self.regions.pop().into_iter().flat_map(|region| region.defined).rev()
        {
            match earlier {
                Some(earlier) => self.visible.insert(name, earlier),
                None => self.visible.remove(name),
            };
        }
    }

    fn table_of(&self, operation: u32) -> u32 {
        let block = self
            .ir
            .operations
            .get(operation as usize)
            .and_then(|operation| self.ir.blocks.get(operation.block as usize));
        block.map_or(NONE, |block| block.parent)
    }

    /// Defines the symbol at `span`. One that is not `certain` may as well be a use, and yields to any other.
    pub fn define_symbol(&mut self, span: Span, operation: u32, certain: bool) -> Option<u32> {
        let key = (self.table_of(operation), symbol_name(span.of(self.text)));
        let earlier = self.symbols.get(&key).copied();
        if earlier.is_some() && !certain {
            return None;
        }
        let entity = self.add(span, Meaning::Symbol { operation });
        self.symbols.insert(key, entity);
        Some(entity)
    }

    pub fn mention_symbol(&mut self, mention: u32, is_nested: bool) {
        self.symbol_mentions.push((mention, is_nested));
    }

    /// Resolves the symbols of a part of the file, once all its regions are closed.
    pub fn end_part(&mut self) {
        let mut previous = None;
        for (mention, is_nested) in std::mem::take(&mut self.symbol_mentions) {
            let Mention { span, operation, entity } = self.ir.mentions[mention as usize];
            let in_table =
                |table: u32| self.symbols.get(&(table, symbol_name(span.of(self.text)))).copied();
            let is_module = |table: u32| {
                self.ir
                    .operations
                    .get(table as usize)
                    .is_none_or(|op| super::guess::is_module(op.name.of(self.text)))
            };
            let found = match previous.map(|entity: u32| self.ir.entities[entity as usize].meaning)
            {
                _ if entity != NONE => Some(entity),
                Some(Meaning::Symbol { operation }) if is_nested => in_table(operation),
                _ if is_nested => None,
                _ => {
                    let outwards = |&table: &u32| (!is_module(table)).then(|| self.table_of(table));
                    std::iter::successors(Some(self.table_of(operation)), outwards)
                        .chain([operation])
                        .find_map(in_table)
                }
            };
            self.ir.mentions[mention as usize].entity = found.unwrap_or(NONE);
            previous = found;
        }
        self.symbols = FxHashMap::default();
    }
}
