//! What a new name does to one site.

use super::reasons;
use crate::catalog::Catalog;
use crate::index::Index;
use crate::model::python::Node;
use crate::model::{Binding, Fact, FileId, Key, Owner, Site, Spelling, Tag};
use crate::query::defines;
use crate::sema::Sema;
use crate::sema::python::words_given;
use crate::sema::resolve::Identity;
use crate::source::{Language, Span, find_word};

pub struct Edit {
    pub file: FileId,
    pub span: Span,
    pub text: String,
}

pub enum Verdict {
    Change(Vec<Edit>),
    /// It does not spell the name, and goes on to mean the key.
    Leave,
    Skip(&'static str),
}

pub struct Editor<'e, 'a> {
    pub index: &'e Index,
    pub sema: &'e Sema<'a>,
    pub keys: &'e [Key],
    /// The files whose variables keep the old name.
    pub pinned: Vec<FileId>,
    pub old: &'e str,
    pub new: &'e str,
}

impl Editor<'_, '_> {
    fn text(&self, file: FileId, span: Span) -> String {
        span.of(&self.index.source(file).text).to_owned()
    }

    /// The edit of a text that is the old name, or ends in it as `shape.Area` does.
    fn at_end(&self, file: FileId, span: Span) -> Option<Edit> {
        let text = self.text(file, span);
        let before =
            text.strip_suffix(self.old).filter(|it| it.is_empty() || it.ends_with(['.', ':']))?;
        let span = Span { start: span.start + before.len() as u32, end: span.end };
        Some(Edit { file, span, text: self.new.to_owned() })
    }

    fn is_renamed(&self, site: &Site) -> bool {
        self.keys.iter().any(|key| key.same(&site.key))
    }

    /// Whether the text at a site gives some other key its name too.
    fn is_shared(&self, site: &Site) -> bool {
        let Site { file, span, .. } = *site;
        let resolver = &self.sema.resolver;
        let all = match self.index.facts(file).python.uses_at(span) {
            _ if !site.expanded_at.is_empty() => {
                defines::at(self.index, self.sema, file, span.start)
            }
            [] => resolver.sites_at(file, span.start),
            uses => uses.iter().flat_map(|used| resolver.use_sites(file, used, None)).collect(),
        };
        all.iter().any(|other| !other.is_guess() && !self.is_renamed(other))
    }

    pub fn verdict(&self, site: &Site) -> Verdict {
        if site.is_guess() {
            return Verdict::Skip(reasons::BY_NAME);
        }
        let verdict = match site.fact() {
            Some(fact) => self.of_fact(site, fact),
            None => self.of_name(site),
        };
        match verdict {
            Verdict::Change(_) if self.is_shared(site) => Verdict::Skip(reasons::SHARED),
            other => other,
        }
    }

    pub fn in_place(&self, site: &Site) -> Verdict {
        match self.at_end(site.file, site.span) {
            Some(edit) => Verdict::Change(vec![edit]),
            None => Verdict::Skip(reasons::COMPOSED),
        }
    }

    /// A name in Python, or a C function's.
    fn of_name(&self, site: &Site) -> Verdict {
        let facts = self.index.facts(site.file);
        let module = &facts.python;
        let is_string = || module.texts.iter().any(|text| text.span == site.span);
        let Some(used) = module.uses_at(site.span).first() else {
            return self.in_place(site);
        };
        let is_spelled = self.text(site.file, site.span) == self.old;
        let is_stand_in = module.stand_in(used.node).is_some();
        // A stand-in whose decorator is not given the native name stands for it by its own.
        if is_stand_in
            && used.declares
            && is_spelled
            && !words_given(facts, used.node).iter().any(|(word, _)| *word == self.old)
        {
            return Verdict::Skip(reasons::NAMES_CODE);
        }
        // The string in `library["area"]` is the native name, though its value is an item.
        let is_item = matches!(module.node(used.node), Node::Subscript(..)) && is_string();
        if is_stand_in || (!is_item && self.sema.python().is_alias(site.file, used, &self.pinned)) {
            return if is_spelled { Verdict::Skip(reasons::ALIAS) } else { Verdict::Leave };
        }
        // After `from api import Area as size`, the use of `size` has the node of `Area`.
        if !is_spelled && facts.names[used.name] == *self.old {
            return Verdict::Leave;
        }
        // A stub's entry is the key, whatever its module's code would make of the name.
        if is_spelled && !used.declares {
            match self.sema.resolver.identity(site.file, used, self.keys) {
                Identity::Same => {}
                Identity::Shared => return Verdict::Skip(reasons::RIVAL),
                Identity::Other | Identity::Unknown => return Verdict::Skip(reasons::BY_CALLERS),
            }
        }
        self.in_place(site)
    }

    fn of_fact(&self, site: &Site, fact: &Fact) -> Verdict {
        // The macro's body has the whole name.
        if !site.expanded_at.is_empty() {
            return self.in_place(site);
        }
        let echo = fact.place.echo.and_then(|span| self.at_end(site.file, span));
        let is_own_name =
            |binding: &Binding| matches!(binding, Binding::At { span, .. } if *span == site.span);
        if self.index.language(site.file) == Language::Rust
            && fact.bindings().iter().any(is_own_name)
        {
            return Verdict::Change(vec![echo.unwrap_or_else(|| self.rust_attribute(site))]);
        }
        match fact.place.spelling {
            Spelling::Piece => Verdict::Skip(reasons::COMPOSED),
            Spelling::Alias if matches!(fact.owner, Owner::Class(_)) => Verdict::Leave,
            Spelling::Alias => self.of_constant(site),
            Spelling::Literal if self.names_code(site, fact) => Verdict::Skip(reasons::NAMES_CODE),
            Spelling::Literal => match self.at_end(site.file, site.span) {
                Some(edit) => Verdict::Change([edit].into_iter().chain(echo).collect()),
                None => Verdict::Skip(reasons::COMPOSED),
            },
        }
    }

    /// Whether a registration takes its name from code that is to keep its own, as
    /// `@register_func` does from its function. What Cython defines is the key itself.
    fn names_code(&self, site: &Site, fact: &Fact) -> bool {
        let language = self.index.language(site.file);
        let source = self.index.source(site.file);
        let is_quoted = |piece: &Span| piece.of(&source.text).contains(['"', '\'']);
        let texts = &self.index.facts(site.file).python.texts;
        if fact.place.pieces.iter().any(is_quoted)
            || texts.iter().any(|it| it.span.covers(site.span))
        {
            return false;
        }
        match fact.bindings() {
            [Binding::External { .. }] => true,
            _ if language.is_cython() => false,
            // `EXPORT(blur, blur)` names the two apart, and `EXPORT(blur)` does not.
            [Binding::Named(code)] if language == Language::Cpp => {
                let call = fact.place.extent.of(&source.text).as_bytes();
                code.name() == self.old && find_word(call, self.old).count() < 2
            }
            // `create_exception!(kiln, Crack, …)` names a type of Rust.
            _ if language == Language::Rust => !fact.table.is_registry(),
            _ => language == Language::Python,
        }
    }

    /// `#[pyo3(name = "…")]` before the item at a site, which keeps its name in Rust.
    fn rust_attribute(&self, site: &Site) -> Edit {
        let source = self.index.source(site.file);
        let line = source.line_span(source.line_of(site.span.start)).unwrap_or_default();
        let before = Span { start: line.start, end: site.span.start }.of(&source.text);
        let attribute = format!("#[pyo3(name = \"{}\")]", self.new);

        // The item starts after any attribute or field on its line, as in `#[getter] pub fn size`.
        let others = before.rfind([']', '{', ',']).map(|end| end + 1);
        let rest = &before[others.unwrap_or(0)..];
        let start = site.span.start - rest.trim_start().len() as u32;
        let text = if others.is_some() {
            format!("{attribute} ")
        } else {
            let ending =
                if source.text[line.end as usize..].starts_with('\r') { "\r\n" } else { "\n" };
            format!("{attribute}{ending}{}", &rest[..rest.len() - rest.trim_start().len()])
        };
        Edit { file: site.file, span: Span { start, end: start }, text }
    }

    /// A site that names a constant, as `Get(kAreaKey)` does. The constant's string is changed.
    fn of_constant(&self, site: &Site) -> Verdict {
        let name = self.text(site.file, site.span);
        let mut edits = Vec::new();
        for file in self.index.mentioning(&[Tag::Constant.of(&name)]) {
            let named = self.index.facts(file).constants.iter().filter(|it| it.path.name() == name);
            for constant in named.filter(|it| site.key.name.ends_with(&it.value)) {
                // Its extent ends with the closing quote.
                let end = constant.extent.end.saturating_sub(1);
                let start = end.saturating_sub(constant.value.len() as u32);
                edits.extend(self.at_end(file, Span { start, end }));
            }
        }
        // Python's is in the same file, and is known if no other string there equals the key.
        let facts = self.index.facts(site.file);
        let mut equal =
            facts.python.texts.iter().filter(|it| facts.names[it.value] == *site.key.name);
        if let (Some(only), None) = (equal.next(), equal.next()) {
            edits.extend(self.at_end(site.file, only.span));
        }
        if edits.is_empty() { Verdict::Skip(reasons::IN_VARIABLE) } else { Verdict::Change(edits) }
    }
}
