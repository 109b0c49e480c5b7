//! Why a name that native code exports has no answer.

use super::common::is_common_attribute;
use super::linker::Linker;
use crate::evaluate::{Guess, Lead};
use crate::model::{FileId, Site};

/// A name in Python that may be one of some exports, though nothing shows it.
pub struct LostRoute {
    pub name: String,
    pub exports: Vec<Site>,
    /// Where the route ends, as in "the parameter `module` of `run`".
    pub end: String,
}

impl Linker<'_> {
    /// The route of the name under a cursor that has no site.
    pub fn lost_route(&self, file: FileId, offset: u32) -> Option<LostRoute> {
        let facts = self.catalog.facts(file);
        let used = facts.python.uses.iter().find(|used| used.span.contains(offset))?;
        let value = self.evaluator.evaluate(file, used.node);
        let name = &facts.names[used.name];
        let guess = value.leads().find_map(|lead| match lead {
            Lead::Guess(guess) if guess.name == name => Some(guess),
            _ => None,
        })?;
        let path = value.leads().find_map(|l| if let Lead::Path(p) = l { Some(p) } else { None });
        let is_foreign = path.is_some_and(|path| self.catalog.rules().is_foreign(path.own()));
        if is_foreign || is_common_attribute(name) || self.exports(name).is_empty() {
            return None;
        }
        let end = match path.and_then(|path| path.dotted.rsplit_once('.')) {
            Some((outer, _)) => format!("`{outer}`, which is not known to have it"),
            None => self.end_of(guess),
        };
        Some(LostRoute { name: name.to_owned(), exports: self.exports(name).to_vec(), end })
    }

    fn end_of(&self, guess: &Guess) -> String {
        match guess.receiver {
            Some(receiver) => {
                let known = self.origins(receiver).lost_at.clone();
                known.unwrap_or_else(|| "an object of unknown origin".to_owned())
            }
            None => "a name that nothing binds".to_owned(),
        }
    }
}
