//! `hover` on a key: its kind and place, and the signature and comment of what it binds.

use super::topic::Topic;
use super::{device, locations, mlir, parts};
use crate::catalog::Catalog;
use crate::dialect::torch::DERIVATIVE_PART;
use crate::document::markdown::{code, comment, fence, list};
use crate::document::{Hover, HoverValue};
use crate::index::Index;
use crate::model::python::Body;
use crate::model::{Binding, FileId, Kind, Role, Signature, Site, Table};
use crate::sema::exports::Target;
use crate::sema::{Located, Sema};
use crate::source::{Family, Language};
use crate::syntax::comment_above;

/// Places, or keys of one macro call, that are shown.
const SHOWN: usize = 8;
/// ExportTable whose signatures are shown.
const OVERLOADS: usize = 32;

pub fn hover(index: &Index, sema: &Sema, topics: &[Topic]) -> Option<Hover> {
    let describe = |topic: &Topic| {
        if topic.key.table() != Table::Device {
            return Some(key_hover(index, sema, topic));
        }
        // A kernel in Python, or in one of its strings, is not read as GPU code.
        let is_in_python = |site: &Site| index.language(site.file).is_in(Family::Python);
        let definitions = topic.definitions(sema);
        match definitions.iter().find(|site| is_in_python(site)) {
            Some(site) if definitions.iter().all(is_in_python) => {
                let places =
                    device::launch_places(index, sema, topic.site.as_ref().unwrap_or(site));
                Some(device::with_launches(key_hover(index, sema, topic), &places))
            }
            _ => device::hover(index, sema, topic),
        }
    };
    topics
        .iter()
        .take(SHOWN)
        .filter_map(describe)
        .reduce(|first, other| first.say("---").say(other.markdown))
}

/// The languages of the definitions that [`hover`] describes.
pub fn languages(index: &Index, sema: &Sema, topics: &[Topic]) -> Vec<Language> {
    let definitions = topics.iter().take(SHOWN).flat_map(|topic| topic.definitions(sema));
    definitions.map(|site| index.language(site.file)).collect()
}

/// A signature, and the language that it is written in.
struct ShownSignature {
    signature: Signature,
    language: Language,
}

/// What is known of a key and of the code that it binds.
#[derive(Default)]
struct KeyFacts {
    /// One for each overload: what its registration states, or else the head of its code.
    overloads: Vec<ShownSignature>,
    /// The head of the code behind the first one, where that is stated.
    native: Option<ShownSignature>,
    doc: Option<String>,
}

impl KeyFacts {
    fn add_overload(&mut self, head: ShownSignature) {
        if !self.overloads.iter().any(|known| known.signature.line() == head.signature.line()) {
            self.overloads.push(head);
        }
    }

    /// The first to tell is believed.
    fn learn_doc(&mut self, doc: Option<String>) {
        if self.doc.is_none() {
            self.doc = doc;
        }
    }
}

/// The comment above the C++ code at `offset`, or the docstring of the Python definition there.
fn doc_at(index: &Index, file: FileId, offset: u32) -> Option<String> {
    let text = &index.source(file).text;
    match index.language(file) {
        Language::Cpp => comment_above(text, offset),
        language if language.is_in(Family::Python) => {
            let facts = index.facts(file);
            let number = facts.callables.iter().position(|it| it.span.start == offset)?;
            let doc = match &facts.python.bodies[number] {
                Body::Function(function) => function.doc,
                Body::Class(class) => class.doc,
            };
            (doc.width() > 0).then(|| doc.of(text).to_owned())
        }
        _ => None,
    }
}

fn bound(index: &Index, sema: &Sema, definitions: &[Site]) -> KeyFacts {
    let mut bound = KeyFacts::default();
    for site in definitions {
        let stated = site.definition().and_then(|it| it.signature.clone());
        bound.learn_doc(site.definition().and_then(|it| it.doc.clone()));
        // A schema describes the operator, and a kernel only one backend.
        let is_schema = stated.is_some() && site.key.is_operator();
        let code = if is_schema { None } else { code_head(index, sema, site, &mut bound) };
        // In a registry or a library, further definitions replace or repeat the first.
        let has_overloads = site.key.table().has_modules() || site.key.is_operator();
        if !has_overloads && !bound.overloads.is_empty() {
            continue;
        }
        match (stated, code) {
            (Some(signature), code) => {
                if bound.overloads.is_empty() {
                    bound.native = code;
                }
                bound.add_overload(ShownSignature { signature, language: Language::Python });
            }
            (None, Some(code)) if bound.overloads.is_empty() || is_called(site) => {
                bound.add_overload(code)
            }
            (None, _) => {}
        }
    }
    bound
}

/// The first signature of a key's definitions, as Python sees it if that is known, and their doc.
pub fn summary(
    index: &Index,
    sema: &Sema,
    definitions: &[Site],
) -> (Option<String>, Option<String>) {
    let KeyFacts { overloads, doc, .. } =
        bound(index, sema, &definitions[..definitions.len().min(OVERLOADS)]);
    let in_python =
        definitions.first().and_then(|site| sema.exports.interfaces(site)?.into_iter().next());
    let signature =
        in_python.map(|it| it.signature).or(overloads.into_iter().next().map(|it| it.signature));
    (signature.map(|it| it.line()), doc)
}

/// Whether a site defines a function, and neither announces one nor is a property's setter.
fn is_called(site: &Site) -> bool {
    site.role == Role::Definition && matches!(site.key.kind, Kind::Function | Kind::Method)
}

/// The head of the code that a site binds. Its comment goes into `bound`.
fn code_head(
    index: &Index,
    sema: &Sema,
    site: &Site,
    bound: &mut KeyFacts,
) -> Option<ShownSignature> {
    let mut heads = Vec::new();
    let mut body_comment = None;
    for target in sema.exports.targets(site) {
        match target {
            Target::At { file, span, signature } => {
                heads.push(ShownSignature { signature, language: index.language(file) });
                bound.learn_doc(doc_at(index, file, span.start));
            }
            Target::Named(Located { file, callable }) => {
                heads.push(ShownSignature {
                    signature: callable.signature.clone(),
                    language: index.language(file),
                });
                // A declaration's comment is the one written for callers.
                let doc = doc_at(index, file, callable.extent.start);
                if callable.has_body() {
                    body_comment = body_comment.or(doc);
                } else {
                    bound.learn_doc(doc);
                }
            }
        }
    }
    bound.learn_doc(body_comment.or_else(|| doc_at(index, site.file, site.span.start)));
    heads.into_iter().find(|head| !head.signature.text.is_empty())
}

fn with_signatures(bound: &KeyFacts, mut hover: Hover) -> Hover {
    let Some(first) = bound.overloads.first() else { return hover };
    let texts: Vec<String> = bound.overloads.iter().map(|it| it.signature.text.clone()).collect();
    hover = hover
        .text("signature", Some(&first.signature.text))
        .fact("parameters", first.signature.parameter_names().map(HoverValue::List))
        .fact("overloads", (texts.len() > 1).then_some(HoverValue::List(texts)))
        .text("native_signature", bound.native.as_ref().map(|head| &head.signature.text));
    for run in bound.overloads.chunk_by(|a, b| a.language == b.language) {
        let texts: Vec<&str> = run.iter().map(|head| head.signature.text.as_str()).collect();
        hover = hover.say(fence(run[0].language.name(), &texts.join("\n")));
    }
    if let Some(ShownSignature { signature, language }) = &bound.native {
        hover = hover.say(fence(language.name(), &signature.text));
    }
    hover
}

fn key_hover(index: &Index, sema: &Sema, topic: &Topic) -> Hover {
    let key = &topic.key;
    let mut definitions = topic.definitions(sema);
    locations::rank(index, &mut definitions);
    // An object's two sides each know something; the native one is asked first.
    let is_python = |site: &Site| index.language(site.file) == Language::Python;
    definitions.sort_by_key(is_python);
    let bound = bound(index, sema, &definitions[..definitions.len().min(OVERLOADS)]);

    let caveat = if topic.is_guess() { ", matched by name only" } else { "" };
    let title = format!("{} {} ({}){caveat}", key.kind, code(&key.name), code(&key.dialect));
    let mut hover = Hover::new(key.kind).text("key", Some(&key.name)).say(title);
    hover = with_signatures(&bound, hover);
    if let Some(doc) = &bound.doc {
        hover = hover.text("doc", Some(doc)).say(comment(doc));
    }
    if key.table() == Table::Mlir {
        hover = mlir::with_record(index, key, hover);
    }
    if key.is_operator() {
        hover = with_backends(index, sema, topic, &definitions, hover);
    }
    if key.kind == Kind::Operator {
        hover = with_parts(index, sema, topic, hover);
    }
    locations::arrange(index, &mut definitions);
    definitions.sort_by_key(is_python);
    hover.say(places(index, &definitions))
}

/// Adds an operator's kernels by their dispatch keys, and its fake.
fn with_backends(
    index: &Index,
    sema: &Sema,
    topic: &Topic,
    definitions: &[Site],
    hover: Hover,
) -> Hover {
    let overload = topic.site.as_ref().and_then(|site| site.overload.as_ref());
    let mut kernels: Vec<(&str, &Site)> = Vec::new();
    let mut registrations = sema.exports.backend_registrations(&topic.key, overload);
    registrations.retain(|site| site.fact().and_then(|it| it.backend()) != Some(DERIVATIVE_PART));
    locations::arrange(index, &mut registrations);
    for site in definitions.iter().chain(&registrations) {
        let Some(fact) = site.fact() else { continue };
        let listed = fact.bindings().iter().filter_map(|binding| match binding {
            Binding::Listed { backend, .. } => Some(backend.as_str()),
            _ => None,
        });
        for backend in listed.chain(fact.backend()).flat_map(|keys| keys.split(", ")) {
            if !kernels.iter().any(|(known, _)| *known == backend) {
                kernels.push((backend, site));
            }
        }
    }
    kernels.sort_by_key(|(backend, _)| index.rules().is_wrapping(backend));
    let (fakes, backends): (Vec<(&str, &Site)>, Vec<_>) =
        kernels.into_iter().partition(|(_, site)| site.role == Role::Reference);
    let names: Vec<String> = backends.iter().map(|(backend, _)| (*backend).to_owned()).collect();
    let mut lines = Vec::new();
    if !names.is_empty() {
        lines.push(format!(
            "Backends: {}",
            names.iter().map(|name| code(name)).collect::<Vec<_>>().join(", ")
        ));
    }
    let fake = fakes.first().map(|(_, site)| locations::place(index, site));
    lines.extend(fake.iter().map(|place| format!("Fake at {}", code(place))));
    hover
        .fact("backends", (!names.is_empty()).then_some(HoverValue::List(names)))
        .text("fake", fake)
        .say(lines.join("\n\n"))
}

/// Adds the places of an operator's derivative, its lowering and the like.
fn with_parts(index: &Index, sema: &Sema, topic: &Topic, hover: Hover) -> Hover {
    let all = parts::beside_kernels(index, sema, topic);
    let mut items = Vec::new();
    let mut names = Vec::new();
    for alike in all.chunk_by(|a, b| a.name == b.name) {
        let places: Vec<String> =
            alike.iter().take(SHOWN).map(|it| code(&locations::place(index, &it.site))).collect();
        items.push(format!("{} at {}", code(&alike[0].name), places.join(", ")));
        names.push(alike[0].name.clone());
    }
    if items.is_empty() {
        hover
    } else {
        hover.fact("parts", Some(HoverValue::List(names))).say(list(items))
    }
}

/// The paragraph that says where a key is defined.
fn places(index: &Index, definitions: &[Site]) -> String {
    if definitions.is_empty() {
        return "Nothing in the workspace defines it.".to_owned();
    }
    let mut items = Vec::new();
    for site in definitions.iter().take(SHOWN) {
        let verb = if site.role == Role::Definition { "Defined" } else { "Declared" };
        items.push(format!("{verb} at {}", code(&locations::place(index, site))));
    }
    if definitions.len() > SHOWN {
        items.push(format!("and {} more", definitions.len() - SHOWN));
    }
    list(items)
}
