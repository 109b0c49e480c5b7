//! Scopes: which entity a name means.
//!
//! A value is visible in its region and the regions inside, also before its definition, since any
//! region may be a graph. Blocks belong to their region, and aliases to a part of the file. Symbols
//! have tables of their own.

use super::ir::{Ir, NONE, NameTarget, split_value};
use super::symbols::Symbols;
use crate::source::counted;
use rustc_hash::{FxHashMap, FxHashSet};

/// How far a region sees.
#[derive(Clone, Copy, PartialEq)]
pub enum Isolation {
    /// Outer values are visible and may not be defined again.
    Open,
    /// It may be either of the others, so outer values are visible and may be defined again.
    Unknown,
    /// By its operation's name, no outer value is visible.
    LikelyIsolated,
    /// No outer value is visible.
    Isolated,
}

/// What a name stands for, as its first character tells.
#[derive(Clone, Copy, PartialEq)]
enum Sigil {
    Value,
    Block,
    Alias,
}

impl Sigil {
    fn of(name: &str) -> Sigil {
        match name.as_bytes().first() {
            Some(b'%') => Sigil::Value,
            Some(b'^') => Sigil::Block,
            _ => Sigil::Alias,
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Sigil::Value => "value",
            Sigil::Block => "block",
            Sigil::Alias => "alias",
        }
    }

    fn undefined_code(self) -> &'static str {
        match self {
            Sigil::Value => "undefined-value",
            Sigil::Block => "undefined-block",
            Sigil::Alias => "undefined-alias",
        }
    }

    fn redefined_code(self) -> &'static str {
        match self {
            Sigil::Value => "redefined-value",
            Sigil::Block => "redefined-block",
            Sigil::Alias => "redefined-alias",
        }
    }
}

/// What a name means at present.
#[derive(Clone, Copy)]
struct NameMeaning {
    entity: u32,
    /// Of the region that defines it.
    depth: u32,
    /// The region may or may not have it, and so may define the name itself.
    is_lent: bool,
}

/// A name that a region defines.
struct RegionName<'a> {
    name: &'a str,
    /// What the name means again once the region ends.
    shadowed: Option<NameMeaning>,
}

struct Region<'a> {
    defined: Vec<RegionName<'a>>,
    /// Mentions that wait for a definition.
    waiting: Vec<u32>,
    /// The depth of the outermost region whose values are visible here.
    sees_from: u32,
    /// The depth of the outermost region whose values may not be defined again here.
    taken_from: u32,
    isolation: Isolation,
    /// The number of its first mention.
    first_mention: u32,
}

#[derive(Default)]
pub struct NameResolver<'a> {
    pub text: &'a str,
    pub ir: Ir,
    pub symbols: Symbols<'a>,
    /// The open regions, the outermost first.
    regions: Vec<Region<'a>>,
    /// One table for all open regions, so that a look-up costs the same at any depth.
    visible: FxHashMap<&'a str, NameMeaning>,
    doubted: FxHashSet<u32>,
    /// For each name, its latest mention in custom syntax that may as well define it.
    unsure: FxHashMap<&'a str, u32>,
    /// The entities that are definitions only by a guess.
    pub guessed: FxHashSet<u32>,
}

impl<'a> NameResolver<'a> {
    pub fn new(text: &'a str) -> NameResolver<'a> {
        NameResolver { text, symbols: Symbols::new(text), ..NameResolver::default() }
    }

    /// The name of a mention, without a result's number.
    pub fn name(&self, mention: u32) -> &'a str {
        split_value(self.ir.mentions[mention as usize].span.of(self.text)).0
    }

    fn depth(&self) -> u32 {
        self.regions.len() as u32 - 1
    }

    pub fn open(&mut self, reach: Isolation) {
        let depth = self.regions.len() as u32;
        let (sees_from, taken_from) = match (self.regions.last(), reach) {
            (Some(outer), Isolation::Open) => (outer.sees_from, outer.taken_from),
            (Some(outer), Isolation::Unknown) => (outer.sees_from, depth),
            (None, _) | (_, Isolation::Isolated | Isolation::LikelyIsolated) => (depth, depth),
        };
        self.regions.push(Region {
            defined: Vec::new(),
            waiting: Vec::new(),
            sees_from,
            taken_from,
            isolation: reach,
            first_mention: self.ir.mentions.len() as u32,
        });
    }

    pub fn look_up(&self, name: &str) -> Option<u32> {
        let from = match Sigil::of(name) {
            Sigil::Value => self.regions.last()?.sees_from,
            Sigil::Block => self.depth(),
            Sigil::Alias => 0,
        };
        let binding = self.visible.get(name)?;
        (binding.depth >= from).then_some(binding.entity)
    }

    /// Gives a name to an entity from here on, and returns what it meant before.
    fn bind(&mut self, name: &'a str, binding: NameMeaning) -> Option<NameMeaning> {
        let shadowed = self.visible.insert(name, binding);
        self.regions[binding.depth as usize].defined.push(RegionName { name, shadowed });
        shadowed
    }

    /// Makes an argument of an earlier region visible in this one too, as `%i` is in
    /// `a.while(%i = %zero) cond {…} do {…}`.
    pub fn lend(&mut self, entity: u32) {
        let name = self.ir.entities[entity as usize].span.of(self.text);
        self.bind(name, NameMeaning { entity, depth: self.depth(), is_lent: true });
    }

    /// Makes an entity visible from here on.
    pub fn define(&mut self, entity: u32) {
        let span = self.ir.entities[entity as usize].span;
        let name = span.of(self.text);
        let depth = self.depth();
        let shadowed = self.bind(name, NameMeaning { entity, depth, is_lent: false });

        let Some(shadowed) = shadowed.filter(|it| !it.is_lent) else { return };
        let region = &self.regions[depth as usize];
        let sort = Sigil::of(name);
        let taken_from = if sort == Sigil::Value { region.taken_from } else { depth };
        if shadowed.depth >= taken_from {
            let message = format!("the {} {name} is already defined", sort.noun());
            self.ir.add_problem(span, sort.redefined_code(), message);
            if self.guessed.contains(&entity) || self.guessed.contains(&shadowed.entity) {
                self.ir.doubt_problem();
            }
        }
    }

    /// The mention may be no use at all, so it is no fault if nothing defines it.
    pub fn doubt(&mut self, mention: u32) {
        self.doubted.insert(mention);
    }

    /// Some reading of the text makes the mention a definition, or no name at all.
    pub fn suspect(&mut self, mention: u32) {
        let latest = self.unsure.entry(self.name(mention)).or_default();
        *latest = mention.max(*latest);
    }

    /// Resolves a mention now, or when its region ends. Tells whether it did so now.
    pub fn resolve(&mut self, mention: u32) -> bool {
        if let Some(entity) = self.look_up(self.name(mention)) {
            self.settle(mention, entity);
            return true;
        }
        if let Some(region) = self.regions.last_mut() {
            region.waiting.push(mention);
        }
        false
    }

    /// Ties a mention to its entity, and checks the number in `%r#1`.
    fn settle(&mut self, mention: u32, entity: u32) {
        let mention = &mut self.ir.mentions[mention as usize];
        mention.entity = entity;
        let span = mention.span;
        let (name, Some(number)) = split_value(span.of(self.text)) else { return };
        let count = match self.ir.entities[entity as usize].meaning {
            NameTarget::Results { count, .. } => count,
            _ => 1,
        };
        if number >= count {
            let message = format!("{name} has only {}", counted(count, "result"));
            self.ir.add_problem(span, "result-out-of-range", message);
            if self.guessed.contains(&entity) {
                self.ir.doubt_problem();
            }
        }
    }

    /// The names that the innermost region uses and does not define.
    pub fn missing(&self) -> impl Iterator<Item = &'a str> {
        let waiting = self.regions.last().into_iter().flat_map(|region| &region.waiting);
        waiting.map(|&mention| self.name(mention)).filter(|name| self.look_up(name).is_none())
    }

    /// Ends the innermost region.
    pub fn close(&mut self) {
        let depth = self.depth() as usize;
        for mention in std::mem::take(&mut self.regions[depth].waiting) {
            // A mention may have become a definition while it waited.
            if self.ir.mentions[mention as usize].entity == NONE {
                self.resolve_at_end(mention);
            }
        }
        let Some(region) = self.regions.pop() else { return };
        for RegionName { name, shadowed } in region.defined.into_iter().rev() {
            match shadowed {
                Some(binding) => self.visible.insert(name, binding),
                None => self.visible.remove(name),
            };
        }
    }

    /// Resolves a mention whose region ends, hands it to the region outside, or reports it.
    fn resolve_at_end(&mut self, mention: u32) {
        let name = self.name(mention);
        if let Some(entity) = self.look_up(name) {
            self.settle(mention, entity);
            return;
        }
        let sort = Sigil::of(name);
        let depth = self.depth();
        let may_be_outside = match sort {
            Sigil::Value => self.regions[depth as usize].sees_from < depth,
            Sigil::Block => false,
            Sigil::Alias => depth > 0,
        };
        if may_be_outside {
            self.regions[depth as usize - 1].waiting.push(mention);
        } else if !self.doubted.contains(&mention) {
            let span = self.ir.mentions[mention as usize].span;
            let message = format!("the {} {name} is not defined", sort.noun());
            self.ir.add_problem(span, sort.undefined_code(), message);
            let region = &self.regions[depth as usize];
            let may_be_bound = self.unsure.get(name).is_some_and(|it| *it >= region.first_mention);
            let may_see_it =
                region.isolation == Isolation::LikelyIsolated && self.visible.contains_key(name);
            if may_be_bound || may_see_it {
                self.ir.doubt_problem();
            }
        }
    }
}
