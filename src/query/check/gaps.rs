//! Where the workspace may define more than its text shows. Each part is looked for only once some
//! key is missing that it could explain.

use crate::catalog::Memo;
use crate::index::{CheckCache, Index};
use crate::model::{Key, Role, Table};
use crate::sema::exports::{OpenKeys, RunTimeKeys};
use crate::sema::{Evaluated, Sema};
use bincode::{Decode, Encode};
use std::cell::{Cell, OnceCell};

/// An answer that is kept by itself is found from nothing, which too many cannot afford.
const MOST_KEPT_ANSWERS: usize = 200;

pub struct Gaps<'o> {
    index: &'o Index,
    cache: &'o CheckCache<'o>,
    known: &'o Evaluated,
    pub sema: Sema<'o>,
    registered: RunTimeKeys,
    by_setattr: OnceCell<Vec<OpenKeys>>,
    answers: Memo<String, bool>,
    kept_answers: Cell<usize>,
}

impl<'o> Gaps<'o> {
    pub fn new(
        index: &'o Index,
        cache: &'o CheckCache<'o>,
        known: &'o Evaluated,
        registered: RunTimeKeys,
    ) -> Gaps<'o> {
        Gaps {
            index,
            cache,
            known,
            sema: Sema::knowing(index, Some(known)),
            registered,
            by_setattr: OnceCell::new(),
            answers: Memo::default(),
            kept_answers: Cell::new(0),
        }
    }

    /// The answer to a question that takes a search in Python. The cache keeps it by itself, since
    /// few edits bear on it.
    fn ask_once(&self, question: String, answer: impl FnOnce(&Sema) -> bool) -> bool {
        self.answers.get(&question, || {
            if !self.may_keep() {
                return answer(&self.sema);
            }
            // What a `Sema` has read before would not be noted.
            self.recall(&question, || answer(&Sema::knowing(self.index, Some(self.known))))
        })
    }

    fn may_keep(&self) -> bool {
        self.cache.keeps() && self.kept_answers.get() < MOST_KEPT_ANSWERS
    }

    pub fn recall<T: Encode + Decode<()>>(&self, question: &str, answer: impl FnOnce() -> T) -> T {
        if !self.may_keep() {
            return answer();
        }
        self.kept_answers.set(self.kept_answers.get() + 1);
        self.cache.recall((question, 0), 0, answer)
    }

    /// Whether nothing uses a key.
    pub fn is_unused(&self, key: &Key) -> bool {
        self.ask_once(format!("unused {key:?}"), |sema| {
            sema.resolver.references(key, None).iter().all(|site| site.role != Role::Reference)
        })
    }

    /// Whether Python code puts a key into its module.
    pub fn assigns(&self, key: &Key) -> bool {
        self.ask_once(format!("assigns {key:?}"), |sema| sema.resolver.is_assigned(key))
    }

    /// Whether a registration whose name is computed could make a key.
    pub fn may_register(&self, key: &Key) -> bool {
        let owner = Key::owner_name(&key.name);
        let name = Key::last_name(&key.name);
        let may_make = |open: &OpenKeys| match open.table {
            None => open.kind == Some(key.kind) && key.name.starts_with(&open.prefix),
            Some(table) => {
                table == key.table()
                    && open.owner.as_deref().is_none_or(|it| it == owner)
                    && name.starts_with(&open.prefix)
            }
        };
        let by_setattr = || self.by_setattr.get_or_init(|| self.sema.exports.opened_by_setattr());
        self.registered.open.iter().any(may_make)
            || (key.table() == Table::Extension && by_setattr().iter().any(may_make))
    }

    /// Whether a namespace has operators from elsewhere too: from a template, or from another
    /// package's extension. One called `_C` may add them to `_C` and to `_C_cache`.
    pub fn is_shared(&self, namespace: &str) -> bool {
        let ends = namespace.match_indices('_').map(|(at, _)| at).chain([namespace.len()]);
        let is_foreign = |name: &str| {
            name.starts_with('_')
                && self.ask_once(format!("imports {name}"), |sema| {
                    sema.exports.is_foreign_extension(name)
                })
        };
        let mut modules = ends.map(|end| &namespace[..end]);
        modules.any(|name| self.registered.shared.iter().any(|it| it == name) || is_foreign(name))
    }

    /// Whether Python code gives any object an attribute of this name.
    pub fn stores(&self, name: &str) -> bool {
        self.ask_once(format!("stores {name}"), |sema| sema.resolver.is_stored(name))
    }
}
