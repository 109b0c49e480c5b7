//! One preprocessed file, and the facts that were found in it so far.

use super::arguments;
use crate::model::{
    Binding, Callable, CallableId, Calling, Detail, Fact, Facts, Kind, Object, Owner, Qualified,
    Rules,
};
use crate::syntax::cpp::{Lambda, Locals, Outline, Unit};
use crate::syntax::{Code, TokenKind};
use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

pub struct Reader<'a> {
    pub path: &'a str,
    pub text: &'a str,
    pub rules: &'a Rules,
    pub unit: &'a Unit<'a>,
    pub code: &'a Code<'a>,
    pub outline: &'a Outline,
    /// Only the reading of code needs them for every file.
    locals: OnceCell<Locals<'a>>,
    pub facts: Facts,
    /// Whether the file may put names together, once that has been asked.
    pub joins_names: OnceCell<bool>,
    /// What [`aliases_in`] gives, once that has been asked.
    pub aliases: OnceCell<Vec<usize>>,
}

/// The first token of each `using Grid = …`, in the order of their names and then of their places.
fn aliases_in(code: &Code) -> Vec<usize> {
    let is_alias = |at: &usize| code.is(*at, "using") && code.is(at + 2, "=");
    let mut aliases: Vec<usize> = (0..code.end()).filter(is_alias).collect();
    aliases.sort_by_key(|at| code.text(at + 1));
    aliases
}

/// Whether a string can be a key.
pub fn is_key(text: &str) -> bool {
    !text.is_empty() && !text.contains('\n')
}

impl<'a> Reader<'a> {
    pub fn new(
        path: &'a str,
        text: &'a str,
        rules: &'a Rules,
        unit: &'a Unit<'a>,
        outline: &'a Outline,
    ) -> Reader<'a> {
        Reader {
            path,
            text,
            rules,
            unit,
            code: &unit.code,
            outline,
            locals: OnceCell::new(),
            facts: Facts::default(),
            joins_names: OnceCell::new(),
            aliases: OnceCell::new(),
        }
    }

    pub fn locals(&self) -> &Locals<'a> {
        self.locals.get_or_init(|| Locals::new(self.code, self.outline))
    }

    /// The name that ends at `last`, as it would be looked up there.
    pub fn qualified(&self, last: usize) -> Qualified {
        Qualified::new(self.code.path(last), self.outline.path_at(self.code, last))
    }

    /// As [`Reader::qualified`] for a class, through `using Grid = Lattice<T>;` in the same function.
    pub fn class_at(&self, last: usize) -> Qualified {
        self.qualified(self.behind_alias(last))
    }

    /// The last word of what the name at `last` is an alias of in its function, or else `last`.
    pub fn behind_alias(&self, last: usize) -> usize {
        let code = self.code;
        let body = self.outline.head_at(last).and_then(|head| head.body).unwrap_or(last);
        let aliases = self.aliases.get_or_init(|| aliases_in(code));
        let name = code.text(last);
        let before = aliases.partition_point(|at| (code.text(at + 1), *at) < (name, last));
        let alias = aliases[..before]
            .last()
            .filter(|at| **at >= body && code.is(*at + 1, name) && code.path_start(last) == last);
        let target =
            alias.and_then(|at| code.path_end(at + 3 + usize::from(code.is(at + 3, "typename"))));
        target.unwrap_or(last)
    }

    /// Whether the word at `at` is the name that the compiler sees, and has a place in this file.
    /// A macro's parameter is not, and an entry of an included list has none.
    pub fn has_name(&self, at: usize) -> bool {
        let token = &self.code.tokens[at];
        (token.exact || token.step != 0) && self.unit.is_in_file(at)
    }

    pub fn add_callable(&mut self, callable: Callable) -> CallableId {
        self.facts.callables.push(callable);
        CallableId(self.facts.callables.len() as u32 - 1)
    }

    /// The token that declares the local variable at `at`.
    pub fn local(&self, at: usize) -> Option<usize> {
        self.locals().declaration(self.code, at)
    }

    /// The tokens that a local variable is first given: `1 + 2` for `int n = 1 + 2;`.
    pub fn initialiser(&self, at: usize) -> Option<Range<usize>> {
        let code = self.code;
        let start = self.local(at).filter(|name| code.is(name + 1, "="))? + 2;
        Some(
            start
                ..code.level(start..code.end()).find(|end| matches!(code.text(*end), ";" | ")"))?,
        )
    }

    /// Whether a word is a local variable that holds no string.
    pub fn holds_object(&self, at: usize) -> bool {
        let is_string = |name: usize| {
            self.code.has(name.saturating_sub(3)..name, "char")
                || self.code.is_kind(name + 2, TokenKind::Text)
        };
        self.local(at).is_some_and(|name| !is_string(name))
    }

    /// An argument without the calls that only convert a string.
    pub fn bare(&self, argument: Range<usize>) -> Range<usize> {
        arguments::bare(self.code, argument, &self.rules.conventions.string_wrappers)
    }

    /// A fact in a registry, for the name that `tokens` spell.
    pub fn fact(
        &self,
        name: String,
        kind: Kind,
        dialect: &str,
        tokens: Range<usize>,
        detail: Detail,
    ) -> Fact {
        // A fork shows in the namespace, or in an include such as `<dgl/runtime/registry.h>`.
        let namespaces = self.outline.scope_at(tokens.start).path.split(':');
        let libraries = self.unit.includes.iter().filter_map(|path| Some(path.split_once('/')?.0));
        let dialect = self.rules.dialect_in(dialect, namespaces.chain(libraries));
        Fact {
            table: self.rules.table_of(&name, dialect, kind),
            name,
            owner: Owner::Prefix(String::new()),
            kind,
            dialect: dialect.to_owned(),
            overload: None,
            place: self.unit.place(tokens),
            detail,
        }
    }

    pub fn add(&mut self, fact: Fact) {
        if is_key(&fact.name) {
            self.facts.facts.push(Arc::new(fact));
        }
    }

    /// How an argument's function is called by a library that derives that from its type. A wrapper
    /// that is not known may change the parameters, and a variable may hold any function.
    pub fn typed(&self, argument: Range<usize>, object: Object) -> Calling {
        let Some(function) = arguments::function(self.code, argument) else {
            return Calling::Unknown;
        };
        let known = &self.rules.conventions.function_wrappers;
        let is_known = |wrapper: &usize| known.iter().any(|name| self.code.is(*wrapper, name));
        let is_variable =
            self.code.word(function.at).is_some() && self.local(function.at).is_some();
        if is_variable || !function.wrappers.iter().all(is_known) {
            return Calling::Unknown;
        }
        Calling::Typed { object, named: None, arity: function.chosen.map(|it| it.len()) }
    }

    /// The code that an argument binds: a function by its name, or a lambda.
    pub fn binding(&self, argument: Range<usize>) -> Option<Binding> {
        let at = arguments::callable(self.code, argument)?;
        if self.code.word(at).is_some() {
            return Some(Binding::Named(self.qualified(at)));
        }
        // A lambda in an included list has no place in this file.
        if self.code.tokens[at].source != 0 {
            return None;
        }
        let lambda = Lambda::at(self.code, at);
        let signature = lambda.map(|lambda| lambda.signature(self.code)).unwrap_or_default();
        Some(Binding::At { file: None, span: self.unit.span(at), signature })
    }
}
