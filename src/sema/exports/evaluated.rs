//! All that Python code defines, found once for many queries.
//!
//! `Exports` searches Python for each key that it is asked about. For thousands of keys it is quicker
//! to start from the few calls that can define any.

use crate::catalog::Catalog;
use crate::model::{Fact, FileId, NameGap, Owner, Role, Term, name_hash};
use crate::sema::Evaluator;
use crate::sema::python::Outcome;
use crate::source::spelling;
use bincode::{Decode, Encode};
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Default, Encode, Decode)]
pub struct Evaluated {
    /// By the last word of their keys, and then in the order of their files.
    pub definitions: BTreeMap<String, Vec<(FileId, Arc<Fact>)>>,
    pub gaps: Vec<(FileId, NameGap)>,
}

fn last_word(fact: &Fact) -> String {
    let prefix = if let Owner::Prefix(prefix) = &fact.owner { prefix.as_str() } else { "" };
    spelling::last_word(&[prefix, &fact.name].concat()).unwrap_or_default().to_owned()
}

impl Evaluated {
    /// What stands for the definitions of one word among the things that a result was made from.
    pub fn row(word: &str) -> Term {
        Term(name_hash(word) as u32)
    }

    pub fn of(catalog: &dyn Catalog) -> Evaluated {
        let _span = tracing::info_span!("python_definitions").entered();
        let mut outcomes = Evaluator::new(catalog).all_definitions();
        let mut all = Evaluated::default();
        outcomes.sort_by_key(|(file, _)| catalog.tree().order(*file));
        for (file, outcome) in outcomes {
            match outcome {
                Outcome::Fact(fact) if fact.role() == Role::Definition => {
                    all.definitions.entry(last_word(&fact)).or_default().push((file, fact));
                }
                Outcome::Open(gap) => all.gaps.push((file, gap)),
                Outcome::Fact(_) | Outcome::Attribute(_) => {}
            }
        }
        all
    }
}
