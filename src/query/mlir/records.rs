//! A cursor in a `.td` file, on an `include` or on a name that is no key.

use crate::catalog::Catalog;
use crate::document::Hover;
use crate::document::markdown::{code, comment, fence};
use crate::index::Index;
use crate::model::tablegen::{Module, Namespace, Statement};
use crate::model::{FileId, Key, Kind, Role, Site, Table};
use crate::query::locations::{locations, place};
use crate::query::request::{Op, Request};
use crate::query::response::{Range, Response, Subject};
use crate::records::Spot;
use crate::source::{Language, Span};
use crate::syntax::comment_above;

/// The name of a class, a multiclass, a record or a variable.
pub struct RecordName {
    pub text: String,
    pub namespace: Namespace,
    pub spot: Spot,
    /// Where it is defined.
    pub meant: Spot,
}

impl RecordName {
    pub fn is_definition(&self) -> bool {
        self.spot == self.meant
    }
}

/// The name that a statement defines at an offset.
fn defined_at(statements: &[Statement], offset: u32) -> Option<(Span, Namespace)> {
    statements.iter().find_map(|statement| {
        let here = |span: Span, namespace| span.contains(offset).then_some((span, namespace));
        match statement {
            Statement::Class(class) => here(class.name.span, Namespace::Classes),
            Statement::Multiclass(class) => here(class.name.span, Namespace::Multiclasses)
                .or_else(|| defined_at(&class.statements, offset)),
            Statement::Def(def) | Statement::Defm(def) => {
                def.name.as_ref().and(here(def.span, Namespace::Values))
            }
            Statement::Variable(name, _) => here(name.span, Namespace::Values),
            Statement::Set(name, body) => {
                here(name.span, Namespace::Values).or_else(|| defined_at(body, offset))
            }
            Statement::Let(_, body) | Statement::Foreach { body, .. } => defined_at(body, offset),
            Statement::If { then, otherwise, .. } => {
                defined_at(then, offset).or_else(|| defined_at(otherwise, offset))
            }
        }
    })
}

/// The name under a cursor, if the workspace defines it.
pub fn name_at(index: &Index, file: FileId, offset: u32) -> Option<RecordName> {
    let module = &index.facts(file).records;
    if let Some((span, namespace)) = defined_at(&module.statements, offset) {
        let text = span.of(&index.source(file).text).to_owned();
        let spot = Spot { file, span };
        return Some(RecordName { text, namespace, spot, meant: spot });
    }
    let mention = module.mentions.iter().find(|mention| mention.name.span.contains(offset))?;
    let text = module.names[mention.name.id].to_owned();
    let namespace = mention.namespace;
    let meant = index.library().meanings(&[file], namespace, &text)[0]?;
    Some(RecordName { text, namespace, spot: Spot { file, span: mention.name.span }, meant })
}

/// The text from a record's name to the next statement that starts a line.
pub fn body_after(text: &str, name: Span) -> Span {
    let rest = &text[name.end as usize..];
    let starts_statement = |(at, _): &(usize, &str)| {
        ["def ", "defm ", "class ", "multiclass "]
            .iter()
            .any(|word| rest[at + 1..].starts_with(word))
    };
    let length = rest.match_indices("\n").find(starts_statement).map_or(rest.len(), |(at, _)| at);
    Span { start: name.end, end: name.end + length as u32 }
}

fn spans_named(module: &Module, namespace: Namespace, name: &str) -> Vec<Span> {
    let id = module.names.find(name);
    let all = module.mentions.iter();
    let named = all.filter(|it| it.namespace == namespace && Some(it.name.id) == id);
    named.map(|it| it.name.span).collect()
}

/// The places in all `.td` files that mean what is defined at `meant`.
pub fn mentions(index: &Index, namespace: Namespace, name: &str, meant: Spot) -> Vec<Spot> {
    let library = index.library();
    let spans_in = |file: FileId| spans_named(&index.facts(file).records, namespace, name);
    let mut files = index.files();
    files.retain(|file| index.language(*file) == Language::TableGen && !spans_in(*file).is_empty());
    let mut found = Vec::new();
    for (&file, meaning) in files.iter().zip(library.meanings(&files, namespace, name)) {
        if meaning == Some(meant) {
            found.extend(spans_in(file).into_iter().map(|span| Spot { file, span }));
        }
    }
    found
}

pub fn in_records(index: &Index, request: &Request, file: FileId, offset: u32) -> Response {
    let module = &index.facts(file).records;
    let (key, span, meant, name) = if let Some(include) =
        module.includes.iter().find(|it| it.span.contains(offset))
    {
        let path = &module.names[include.id];
        let Some(file) = index.tree().find_include(file, path) else { return Response::default() };
        let key = Key::new(path, Kind::Module, Table::Mlir, Key::MLIR);
        (key, include.span, Spot { file, span: Span::default() }, None)
    } else if let Some(name) = name_at(index, file, offset) {
        let key = Key::new(&name.text, Kind::Record, Table::Mlir, Key::MLIR);
        (key, name.spot.span, name.meant, Some(name))
    } else {
        return Response::default();
    };

    let subject = Subject {
        kind: Some(key.kind),
        dialect: Some(key.dialect.clone()),
        range: Some(Range::new(&index.source(file), span, request.unit)),
        ..Subject::named(&key.name)
    };
    let mut response = Response { subject: Some(subject), ..Response::default() };
    let site = |role, spot: Spot| Site::new(key.clone(), role, spot.file, spot.span);
    let mut sites = vec![site(Role::Definition, meant)];
    match (request.op, name) {
        (Op::Hover, _) => response.hover = Some(describe(index, &sites[0])),
        (Op::References, Some(name)) => {
            let found = mentions(index, name.namespace, &name.text, meant);
            sites.extend(found.into_iter().map(|spot| site(Role::Reference, spot)));
            response.results = locations(index, request, sites);
        }
        (Op::Definition | Op::Implementation, _) => {
            response.results = locations(index, request, sites)
        }
        _ => {}
    }
    response
}

/// The head of a definition, up to its body, and the comment above it.
fn describe(index: &Index, definition: &Site) -> Hover {
    let key = &definition.key;
    let mut hover = Hover::new(key.kind).text("key", Some(&key.name));
    if key.kind == Kind::Record {
        let source = index.source(definition.file);
        let line = source.line_span(source.line_of(definition.span.start)).unwrap_or_default();
        let rest = source.text.get(line.start as usize..).unwrap_or_default();
        let head = rest.split(['{', ';']).next().unwrap_or(rest).trim();
        hover = hover.text("signature", Some(head)).say(fence("tablegen", head));
        if let Some(doc) = comment_above(&source.text, definition.span.start) {
            hover = hover.say(comment(&doc)).text("doc", Some(doc));
        }
    }
    hover.say(format!("Defined at {}", code(&place(index, definition))))
}
