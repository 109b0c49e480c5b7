//! One Rust file: its items' attributes, and the facts that were found so far.

use crate::model::{
    Appearance, Binding, Calling, Definition, Detail, Fact, Facts, GapCause, Handle, HandleRoot,
    Key, Kind, Link, MemberForm, NameGap, OpenName, Owner, Place, Qualified, Returned, Slot,
    Spelling, Start, Table, Using, UsingEffect,
};
use crate::source::Span;
use crate::syntax::python::Stated;
use crate::syntax::rust::{self, Item};
use crate::syntax::{Code, TokenKind, comment_above};
use std::ops::Range;
use std::sync::Arc;

pub struct Reader<'a> {
    pub text: &'a str,
    pub code: &'a Code<'a>,
    /// The Rust module that the file is, then the modules and functions that are being read.
    pub scope: String,
    pub facts: Facts,
}

/// An item that Python can see.
pub struct Export<'e> {
    pub item: &'e Item,
    /// The token of its Rust name.
    pub at: usize,
    /// The attribute that may rename it, beside `#[pyo3(name = "…")]`.
    pub attribute: &'static str,
    /// Its Python name, unless it is renamed.
    pub name: &'e str,
    pub kind: Kind,
    pub form: MemberForm,
    pub owner: Handle,
    /// For a class, itself and its base.
    pub classes: Vec<Qualified>,
    /// For a function, those that Python passes.
    pub parameters: Option<Vec<Stated>>,
}

impl<'a> Reader<'a> {
    /// The arguments of each attribute called `name`, also inside `cfg_attr`.
    pub fn attributes(&self, item: &Item, name: &'static str) -> Vec<Range<usize>> {
        let code = self.code;
        let entries = item.attributes.iter().flat_map(|inside| match code.text(inside.start) {
            "cfg_attr" => code.arguments(inside.start + 1).into_iter().skip(1).collect(),
            _ => vec![inside.clone()],
        });
        let named = entries.filter_map(|entry| code.path_end(entry.start));
        let arguments =
            |last: usize| if code.is(last + 1, "(") { code.inside(last + 1) } else { last..last };
        named.filter(|&last| code.is(last, name)).map(arguments).collect()
    }

    pub fn has(&self, item: &Item, attribute: &'static str) -> bool {
        !self.attributes(item, attribute).is_empty()
    }

    /// The token of an option in `#[attribute(…)]` or `#[pyo3(…)]`.
    pub fn option(&self, item: &Item, attribute: &'static str, option: &str) -> Option<usize> {
        let lists =
            self.attributes(item, attribute).into_iter().chain(self.attributes(item, "pyo3"));
        let mut options = lists.flat_map(|list| self.code.split(list)).map(|entry| entry.start);
        options.find(|&at| self.code.is(at, option))
    }

    pub fn symbol(&self, name: &str, slot: Slot) -> Handle {
        Handle::of(HandleRoot::Symbol { symbol: Qualified::new(name, &self.scope), slot })
    }

    pub fn link(&mut self, mut written: &str, slot: Slot, handle: Handle) {
        for start in ["crate::", "super::", "self::"] {
            written = written.trim_start_matches(start);
        }
        self.facts.links.push(Link {
            offset: 0,
            symbol: Qualified::new(written, &self.scope),
            slot,
            handle,
        });
    }

    /// Notes that the code at a token may add any name to a module or a class.
    pub fn note_gap(&mut self, owner: Handle, at: usize, cause: GapCause) {
        let span = self.code.tokens.get(at).map(|token| token.span).unwrap_or_default();
        self.facts.gaps.push(NameGap {
            names: OpenName::any_in(owner, Table::Extension),
            span,
            cause,
        });
    }

    /// The export of an item under the name that follows its keyword, as in `fn name`.
    pub fn export<'e>(
        &self,
        item: &'e Item,
        attribute: &'static str,
        kind: Kind,
        owner: Handle,
    ) -> Export<'e>
    where
        'a: 'e,
    {
        let at = item.keyword + 1;
        Export {
            item,
            at,
            attribute,
            name: self.code.text(at),
            kind,
            form: MemberForm::Plain,
            owner,
            classes: Vec::new(),
            parameters: None,
        }
    }

    /// Defines an item, and gives its Python name.
    pub fn define(&mut self, export: Export) -> String {
        let code = self.code;
        let item = export.item;
        let renamed = self.option(item, export.attribute, "name").map(|option| option + 2);
        let name = renamed.and_then(|at| code.string(at..at + 1)).unwrap_or(export.name.to_owned());
        let top = item.attributes.first().map_or(item.head.start, |inside| inside.start - 1);
        let (Some(token), Some(top)) = (code.tokens.get(export.at), code.tokens.get(top)) else {
            return name;
        };
        let mut place = Place::at(token.span);
        place.pieces.extend(renamed.and_then(|at| code.tokens.get(at)).map(|text| text.span));
        place.echo = renamed.and_then(|at| code.tokens.get(at)).map(|text| text.inner_span());
        if name != token.text {
            place.spelling = Spelling::Alias;
        }
        let signature = rust::signature(code, item);
        let definition = Definition {
            bindings: vec![Binding::At { file: None, span: token.span, signature }],
            doc: comment_above(self.text, top.span.start),
            returned: Vec::from_iter(self.field_type(item)),
            appearance: Appearance::of(export.form).kept(),
            classes: export.classes,
            is_open: self.option(item, "pyclass", "dict").is_some(),
            calling: if export.parameters.is_some() { Calling::Stated } else { Calling::Unknown },
            signature: export.parameters.map(|all| Stated::signature(&name, &all)),
            ..Definition::default()
        };
        self.add(name.clone(), export.kind, export.owner, place, definition);
        name
    }

    /// The type of a field: `Vec<Book>` in `pub books: Vec<Book>`.
    fn field_type(&self, item: &Item) -> Option<Returned> {
        let text = self
            .code
            .is(item.keyword + 1, ":")
            .then(|| self.code.render(item.keyword + 2..item.head.end))?;
        Some(Start::Typed { text, scope: self.scope.clone() }.into())
    }

    /// Notes `type Loan = Py<Book>;`.
    pub fn alias(&mut self, item: &Item) {
        let code = self.code;
        if code.is(item.keyword + 2, "=") {
            let name = code.text(item.keyword + 1).to_owned();
            let effect =
                UsingEffect::Alias { name, target: code.render(item.keyword + 3..item.head.end) };
            let span = Span { start: 0, end: u32::MAX };
            self.facts.usings.push(Using {
                span,
                scope: String::new(),
                effect,
                is_findable: false,
            });
        }
    }

    /// Defines the name that the token at `at` spells, as a string or a word.
    pub fn define_token(&mut self, at: usize, kind: Kind, owner: Handle, definition: Definition) {
        let Some(token) = self.code.tokens.get(at) else { return };
        let name =
            if token.kind == TokenKind::Text { token.value() } else { token.text.to_owned() };
        let place = Place { pieces: vec![token.span], ..Place::at(token.inner_span()) };
        self.add(name, kind, owner, place, definition);
    }

    pub fn add(
        &mut self,
        name: String,
        kind: Kind,
        owner: Handle,
        place: Place,
        definition: Definition,
    ) {
        self.facts.facts.push(Arc::new(Fact {
            // A submodule may state its whole path, as in `PyModule::new(py, "outer.inner")`.
            name: Key::last_name(&name).to_owned(),
            owner: Owner::Handle(owner),
            kind,
            table: Table::Extension,
            dialect: "pyo3".to_owned(),
            overload: None,
            place,
            detail: Detail::Definition(definition),
        }));
    }
}
