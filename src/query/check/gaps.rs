//! Where the workspace may define more than its text shows. Each part is looked for only once some
//! key is missing that it could explain.

use crate::catalog::{Catalog, Memo};
use crate::index::{CheckCache, Index};
use crate::model::python::{Node, find_sorted};
use crate::model::{Callable, Facts, FileId, Form, Key, Role, Table};
use crate::sema::exports::{GapPlace, OpenKeys, RunTimeKeys};
use crate::sema::{Evaluated, Sema, Stage};
use crate::source::{Language, Span, contains_word, is_macro_like};
use crate::syntax::occurrences::{Part, occurrences};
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
    refused: OnceCell<Vec<FileId>>,
    answers: Memo<String, bool>,
    kept_answers: Cell<usize>,
}

/// Whether a place is among the arguments of a macro that stands for a function's name.
fn is_in_macro_head(function: &Callable, span: Span) -> bool {
    let head_end = function.span.start as usize + function.signature.text.len();
    is_macro_like(function.name()) && (span.start as usize) < head_end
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
            refused: OnceCell::new(),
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

    /// A place that could make a key in a way that is not read.
    pub fn place_making(&self, key: &Key) -> Option<&GapPlace> {
        let owner = Key::owner_name(&key.name);
        let name = Key::last_name(&key.name);
        let may_make = |open: &&OpenKeys| match open.table {
            None => open.kind == Some(key.kind) && key.name.starts_with(&open.prefix),
            Some(table) => {
                table == key.table()
                    && open.owner.as_deref().is_none_or(|it| it == owner)
                    && name.starts_with(&open.prefix)
            }
        };
        let by_setattr = || {
            let python = self.sema.resolver.python(Stage::Workspace);
            let all = self.by_setattr.get_or_init(|| self.sema.exports.opened_by_setattr(python));
            all.iter().find(may_make)
        };
        let found = self.registered.open.iter().find(may_make);
        let found = found.or_else(|| (key.table() == Table::Extension).then(by_setattr)?);
        found.map(|open| &open.place)
    }

    /// Whether a name stands in a file that a limit has kept from being read whole.
    pub fn is_in_unread_file(&self, name: &str) -> bool {
        let index = self.index;
        self.ask_once(format!("unread {name}"), |_| {
            let files = self.refused.get_or_init(|| index.refused_files());
            files.iter().any(|file| {
                let source = index.source(*file);
                // A file that is too large has no text, and may have any name.
                source.text.is_empty() || contains_word(source.text.as_bytes(), name)
            })
        })
    }

    /// Whether C or C++ may declare a function in a form that is not read. Its name stands outside all
    /// functions, or a macro there is given one end of it: `NAMED(list, free)` for `list_free`.
    pub fn may_declare(&self, name: &str) -> bool {
        let seams = || name.match_indices('_').map(|(at, _)| at);
        let mut ends = seams().rev().map(|at| &name[at + 1..]).chain(seams().map(|at| &name[..at]));
        self.stands_outside_functions(name, &[Part::Identifier, Part::MacroArgument])
            || ends.any(|end| {
                !end.is_empty() && self.stands_outside_functions(end, &[Part::MacroArgument])
            })
    }

    fn stands_outside_functions(&self, word: &str, parts: &[Part]) -> bool {
        let index = self.index;
        self.ask_once(format!("declares {word} as {parts:?}"), |_| {
            let find = |file: FileId, text: &str| {
                let mut found = occurrences(Some(Language::Cpp), text, word);
                found.retain(|it| parts.contains(&it.part));
                (!found.is_empty()).then_some((file, found))
            };
            let files =
                index.each_text("declarations", |it| index.language(it) == Language::Cpp, find);
            files.iter().any(|(file, found)| {
                let Facts { callables, calls, .. } = index.facts(*file);
                let is_read = |span: Span| {
                    let is_around = |it: &Callable| {
                        it.form != Form::Class
                            && it.extent.covers(span)
                            && !is_in_macro_head(it, span)
                    };
                    callables.iter().any(is_around) || calls.all().iter().any(|it| it.span == span)
                };
                found.iter().any(|it| !is_read(it.span))
            })
        })
    }

    /// Whether a namespace has operators from elsewhere too: from a template, or from another
    /// package of its name, or from that one's extension. One called `_C` may add them to `_C` and
    /// to `_C_cache`.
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
            || self.is_foreign_package(namespace)
    }

    /// Whether Python imports from a package that is not in the workspace: `from plugin.ops import blur`.
    fn is_foreign_package(&self, name: &str) -> bool {
        let index = self.index;
        self.ask_once(format!("depends on {name}"), |_| {
            let is_python = |file: FileId| index.language(file) == Language::Python;
            let is_in_it = |file: FileId| {
                is_python(file)
                    && index.tree().directory_of(file).path.rsplit('/').next() == Some(name)
            };
            let heads = [format!("from {name}."), format!("import {name}.")];
            let imports_it =
                |_, text: &str| heads.iter().any(|head| text.contains(head)).then_some(());
            !index.tree().live().any(is_in_it)
                && !index.each_text("imports", is_python, imports_it).is_empty()
        })
    }

    /// Whether Python code gives any object an attribute of this name.
    pub fn stores(&self, name: &str) -> bool {
        self.ask_once(format!("stores {name}"), |sema| sema.resolver.is_stored(name))
    }

    /// Whether a stub has a name that is only for type checkers, as `type Row = list[float]` is.
    pub fn is_only_in_stub(&self, name: &str) -> bool {
        let index = self.index;
        self.ask_once(format!("stub has {name}"), |_| {
            let is_stub = |file: FileId| Language::is_stub(&index.tree().file(file).name);
            let has_word = |file, text: &str| contains_word(text.as_bytes(), name).then_some(file);
            index.each_text("stubs", is_stub, has_word).into_iter().any(|file| {
                let Facts { python, names, .. } = index.facts(file);
                let is_imported = |node| matches!(python.node(node), Node::Attribute(base, _) if matches!(python.node(base), Node::Import { .. }));
                find_sorted(&python.globals, names, name).any(|node| !is_imported(node))
                    && !python.uses.iter().any(|used| {
                        used.declares && used.presence.names_key() && names.is(used.name, name)
                    })
            })
        })
    }
}
