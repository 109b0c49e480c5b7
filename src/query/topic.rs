//! What `def`, `refs`, `impl` and `hover` are asked about, where that is a key.

use crate::model::{Key, Site};
use crate::sema::Sema;

/// A key, and the site under the cursor that has it, if the request came from one.
pub struct Topic {
    pub key: Key,
    pub site: Option<Site>,
}

impl Topic {
    /// The key's definitions, narrowed by the site if there is one.
    pub fn definitions(&self, sema: &Sema) -> Vec<Site> {
        match &self.site {
            Some(site) => sema.exports.definitions_from(site),
            None => sema.exports.definitions(&self.key).to_vec(),
        }
    }

    /// Whether the cursor was matched to the key by name alone.
    pub fn is_guess(&self) -> bool {
        self.site.as_ref().is_some_and(|site| site.is_guess())
    }
}
