//! A file's text, with what the reader found in it. Operations and entities go by their numbers.

use crate::model::Kind;
use crate::syntax::mlir::{Entity, Ir, Mention, NONE, NameTarget, Operation};

pub struct File<'a> {
    pub text: &'a str,
    pub ir: Ir,
}

impl<'a> File<'a> {
    pub fn operation(&self, number: u32) -> Option<&Operation> {
        self.ir.operations.get(number as usize)
    }

    pub fn entity(&self, number: u32) -> Option<&Entity> {
        self.ir.entities.get(number as usize)
    }

    pub fn name_of(&self, operation: u32) -> Option<&'a str> {
        Some(self.operation(operation)?.name.of(self.text))
    }

    /// The uses of the entities that `is_wanted` accepts. The mention that binds a name is no use.
    pub fn uses(&self, is_wanted: impl Fn(u32) -> bool) -> impl Iterator<Item = &Mention> {
        self.ir.mentions.iter().filter(move |mention| {
            mention.entity != NONE
                && is_wanted(mention.entity)
                && mention.span != self.ir.entities[mention.entity as usize].span
        })
    }
}

pub fn kind(entity: &Entity) -> Kind {
    match entity.meaning {
        NameTarget::Results { .. } => Kind::Result,
        NameTarget::Argument { .. } => Kind::BlockArgument,
        NameTarget::Block(_) => Kind::Block,
        NameTarget::Symbol { .. } => Kind::Symbol,
        NameTarget::Alias { .. } => Kind::Alias,
    }
}

pub fn is_result_of(entity: &Entity, number: u32) -> bool {
    matches!(entity.meaning, NameTarget::Results { operation, .. } if operation == number)
}
