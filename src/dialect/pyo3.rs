//! PyO3: Rust items that attributes and calls put into a Python module.

use crate::model::{
    Binding, Fact, Facts, Handle, Kind, Link, Owner, Qualified, Role, Root, Slot, Space,
};
use crate::syntax::rust::{self, Item};
use crate::syntax::{Code, TokenKind, comment_above};
use std::ops::Range;
use std::sync::Arc;

mod module;

struct Reader<'a> {
    text: &'a str,
    code: &'a Code<'a>,
    /// The Rust module that the file is.
    scope: &'a str,
    facts: Facts,
}

pub fn read(path: &str, text: &str) -> Result<Facts, String> {
    let code = rust::read(text)?;
    let scope =
        path.trim_end_matches(".rs").trim_end_matches("/mod").rsplit('/').next().unwrap_or("");
    let mut reader = Reader { text, code: &code, scope, facts: Facts::default() };
    reader.items(0..code.end(), None);
    Ok(reader.facts)
}

impl<'a> Reader<'a> {
    /// The arguments of each attribute called `name`, also inside `cfg_attr`.
    fn attributes(&self, item: &Item, name: &'static str) -> Vec<Range<usize>> {
        let code = self.code;
        let entries = item.attributes.iter().flat_map(|inside| match code.text(inside.start) {
            "cfg_attr" => code.arguments(inside.start + 1).into_iter().skip(1).collect(),
            _ => vec![inside.clone()],
        });
        let named = entries
            .filter_map(|entry| code.path_end(entry.start))
            .filter(|&last| code.is(last, name));
        named
            .map(|last| if code.is(last + 1, "(") { code.inside(last + 1) } else { last..last })
            .collect()
    }

    fn has(&self, item: &Item, attribute: &'static str) -> bool {
        !self.attributes(item, attribute).is_empty()
    }

    /// The token of an option in `#[attribute(…)]` or `#[pyo3(…)]`.
    fn option(&self, item: &Item, attribute: &'static str, option: &str) -> Option<usize> {
        let lists =
            self.attributes(item, attribute).into_iter().chain(self.attributes(item, "pyo3"));
        lists
            .flat_map(|list| self.code.split(list))
            .map(|entry| entry.start)
            .find(|&at| self.code.is(at, option))
    }

    fn option_value(&self, item: &Item, attribute: &'static str, option: &str) -> Option<String> {
        self.option(item, attribute, option).and_then(|at| self.code.string(at + 2..at + 3))
    }

    fn symbol(&self, name: &str, slot: Slot) -> Handle {
        Handle::of(Root::Symbol { symbol: Qualified::new(name, self.scope), slot })
    }

    fn link(&mut self, written: String, slot: Slot, handle: Handle) {
        let written = ["crate::", "super::", "self::"]
            .iter()
            .fold(written.as_str(), |path, start| path.trim_start_matches(start));
        self.facts.links.push(Link { symbol: Qualified::new(written, self.scope), slot, handle });
    }

    /// Defines the item whose Rust name is at `at`, and gives its Python name.
    fn define(
        &mut self,
        item: &Item,
        at: usize,
        attribute: &'static str,
        default: &str,
        kind: Kind,
        owner: Handle,
    ) -> String {
        let code = self.code;
        let name = self.option_value(item, attribute, "name").unwrap_or_else(|| default.to_owned());
        let Some((token, first)) = code.tokens.get(at).zip(code.tokens.get(item.head.start)) else {
            return name;
        };
        let top =
            item.attributes.first().map_or(first.span, |inside| code.tokens[inside.start - 1].span);
        let renamed =
            self.option(item, attribute, "name").and_then(|option| code.tokens.get(option + 2));
        let signature = Some(code.render(item.head.clone()));
        self.facts.facts.push(Arc::new(Fact {
            owner: Owner::Handle(owner),
            space: Space::Extension,
            pieces: renamed.map(|text| text.span).into_iter().collect(),
            bindings: vec![Binding::Here { span: token.span, signature }],
            doc: comment_above(self.text, top.start),
            ..Fact::new(name.clone(), Role::Definition, kind, "pyo3", token.span)
        }));
        name
    }

    /// Reads the items of a file or of an inline module, which may be a Python module.
    fn items(&mut self, range: Range<usize>, module: Option<&Handle>) {
        let code = self.code;
        for item in rust::items(code, range, ";") {
            let at = item.keyword + 1;
            let owner = module.cloned().unwrap_or_else(|| self.symbol(code.text(at), Slot::Item));
            match code.text(item.keyword) {
                "fn" if self.has(&item, "pyfunction") => {
                    drop(self.define(&item, at, "pyfunction", code.text(at), Kind::Function, owner))
                }
                "fn" => self.function(&item, module),
                "struct" | "enum" if self.has(&item, "pyclass") => self.class(&item, owner),
                "impl" if self.has(&item, "pymethods") => self.methods(&item),
                "mod" => self.inline_module(&item, module),
                "use" | "const" if self.has(&item, "pymodule_export") => self.export(&item, owner),
                "create_exception" => self.exception(item.keyword + 2),
                _ => {}
            }
        }
    }

    fn class(&mut self, item: &Item, owner: Handle) {
        let (code, at) = (self.code, item.keyword + 1);
        let name = self.define(item, at, "pyclass", code.text(at), Kind::Type, owner.clone());
        let class = owner.class(&name);
        self.link(code.text(at).to_owned(), Slot::Type, class.clone());
        if let Some(fact) = self.facts.facts.last_mut().and_then(Arc::get_mut) {
            fact.classes.push(Qualified::new(code.text(at), self.scope));
        }
        let base =
            self.option(item, "pyclass", "extends").and_then(|option| code.path_end(option + 2));
        if let Some((fact, base)) = self.facts.facts.last_mut().and_then(Arc::get_mut).zip(base) {
            fact.classes.push(Qualified::new(code.text(base), self.scope));
        }
        let shows_all = ["get_all", "set_all"]
            .iter()
            .any(|option| self.option(item, "pyclass", option).is_some());
        for member in
            item.body.map(|body| rust::items(code, code.inside(body), ",")).unwrap_or_default()
        {
            let is_shown = shows_all
                || ["get", "set"]
                    .iter()
                    .any(|option| self.option(&member, "pyo3", option).is_some());
            let kind = if code.is(item.keyword, "enum") { Kind::Constant } else { Kind::Field };
            if let Some(word) =
                code.word(member.keyword).filter(|_| is_shown || kind == Kind::Constant)
            {
                self.define(&member, member.keyword, "pyo3", word, kind, class.clone());
            }
        }
    }

    fn methods(&mut self, block: &Item) {
        let code = self.code;
        let Some((last, body)) =
            code.path_end(code.after_angles(block.keyword + 1)).zip(block.body)
        else {
            return;
        };
        for item in rust::items(code, code.inside(body), ";")
            .into_iter()
            .filter(|item| matches!(code.text(item.keyword), "fn" | "const"))
        {
            let (at, word) = (item.keyword + 1, code.text(item.keyword + 1));
            let accessor = [("getter", "get_"), ("setter", "set_")].into_iter().find_map(
                |(attribute, start)| {
                    let given = self.attributes(&item, attribute).pop()?;
                    Some(if given.is_empty() {
                        word.strip_prefix(start).unwrap_or(word)
                    } else {
                        code.text(given.start).trim_matches('"')
                    })
                },
            );
            let (name, kind) = match accessor {
                Some(name) => (name, Kind::Field),
                None if self.has(&item, "new") => ("__new__", Kind::Method),
                None if self.has(&item, "classattr") => (word, Kind::Constant),
                None => (word, Kind::Method),
            };
            self.define(&item, at, "pyo3", name, kind, self.symbol(code.text(last), Slot::Type));
        }
    }

    /// Defines the name that the token at `at` spells, as a string or a word.
    fn define_token(&mut self, at: usize, kind: Kind, owner: Handle) {
        let Some(token) = self.code.tokens.get(at) else { return };
        let name =
            if token.kind == TokenKind::Text { token.value() } else { token.text.to_owned() };
        let fact = Fact::new(name, Role::Definition, kind, "pyo3", token.inner_span());
        self.facts.facts.push(Arc::new(Fact {
            owner: Owner::Handle(owner),
            space: Space::Extension,
            pieces: vec![token.span],
            ..fact
        }));
    }

    /// `create_exception!(module, Name, Base)`.
    fn exception(&mut self, open: usize) {
        if let [module, name, ..] = &self.code.arguments(open)[..] {
            let owner = Handle::of(Root::Named(self.code.before(module.end, 1).to_owned()));
            self.define_token(name.start, Kind::Type, owner);
        }
    }
}
