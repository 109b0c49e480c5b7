//! `hover` on a key: its kind and place, and the signature and comment of what it binds.

use super::topic::Topic;
use super::{device, locations};
use crate::catalog::Catalog;
use crate::document::markdown::{code, comment, fence, list};
use crate::document::{Detail, Hover};
use crate::index::Index;
use crate::link::{Linker, Located, Target};
use crate::model::python::Body;
use crate::model::{Binding, FileId, Role, Signature, Site, Table};
use crate::source::{Family, Language};
use crate::syntax::comment_above;

/// Places, or keys of one macro call, that are shown.
const SHOWN: usize = 8;

pub fn hover(index: &Index, linker: &Linker, topics: &[Topic]) -> Option<Hover> {
    let describe = |topic: &Topic| {
        if topic.key.table() == Table::Device {
            device::hover(index, linker, topic)
        } else {
            Some(key_hover(index, linker, topic))
        }
    };
    topics
        .iter()
        .take(SHOWN)
        .filter_map(describe)
        .reduce(|first, other| first.say("---").say(other.markdown))
}

/// What is known of the bound code.
#[derive(Default)]
struct Bound {
    signature: Option<(Signature, Language)>,
    doc: Option<String>,
}

impl Bound {
    /// Fills in what is not known yet, so the first to tell is believed.
    fn learn_signature(&mut self, signature: &Signature, language: Language) {
        if self.signature.is_none() && !signature.text.is_empty() {
            self.signature = Some((signature.clone(), language));
        }
    }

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
            let number = facts.callables.iter().position(|own| own.span.start == offset)?;
            let doc = match &facts.python.bodies[number] {
                Body::Function(function) => function.doc,
                Body::Class(class) => class.doc,
            };
            (doc.width() > 0).then(|| doc.of(text).to_owned())
        }
        _ => None,
    }
}

fn bound(index: &Index, linker: &Linker, definitions: &[Site]) -> Bound {
    let mut bound = Bound::default();
    for site in definitions {
        if let Some(definition) = site.definition() {
            // What a registration states is written for Python's users.
            if let Some(signature) = &definition.signature {
                bound.learn_signature(signature, Language::Python);
            }
            bound.learn_doc(definition.doc.clone());
        }
        // A schema describes the operator, and a kernel only one backend.
        if bound.signature.is_some() && site.key.table() == Table::Dispatcher {
            break;
        }
        let mut body_comment = None;
        for target in linker.targets(site) {
            match target {
                Target::At { file, span, signature } => {
                    bound.learn_signature(&signature, index.language(file));
                    bound.learn_doc(doc_at(index, file, span.start));
                }
                Target::Named(Located { file, callable }) => {
                    bound.learn_signature(&callable.signature, index.language(file));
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
    }
    bound
}

fn key_hover(index: &Index, linker: &Linker, topic: &Topic) -> Hover {
    let key = &topic.key;
    let mut definitions = topic.definitions(linker);
    locations::rank(index, &mut definitions);
    // An object's two sides each know something; the native one is asked first.
    let is_python = |site: &Site| index.language(site.file) == Language::Python;
    definitions.sort_by_key(is_python);
    let mut bound = bound(index, linker, &definitions[..definitions.len().min(SHOWN)]);
    if key.table() == Table::Mlir {
        let record = linker.operations().iter().find(|declared| declared.name == key.name);
        bound.doc = record.and_then(|declared| declared.summary.clone());
    }

    let caveat = if topic.is_guess() { ", matched by name only" } else { "" };
    let title = format!("{} {} ({}){caveat}", key.kind, code(&key.name), code(&key.dialect));
    let mut hover = Hover::new(key.kind).text("key", Some(&key.name)).say(title);
    if let Some((signature, language)) = &bound.signature {
        hover = hover
            .text("signature", Some(&signature.text))
            .fact("parameters", signature.parameter_names().map(Detail::List))
            .say(fence(language.name(), &signature.text));
    }
    if let Some(doc) = &bound.doc {
        hover = hover.text("doc", Some(doc)).say(comment(doc));
    }
    if key.table() == Table::Dispatcher {
        hover = with_backends(index, linker, topic, &definitions, hover);
    }
    locations::arrange(index, &mut definitions);
    definitions.sort_by_key(is_python);
    hover.say(places(index, &definitions))
}

/// Adds an operator's kernels by their dispatch keys, and its fake.
fn with_backends(
    index: &Index,
    linker: &Linker,
    topic: &Topic,
    definitions: &[Site],
    hover: Hover,
) -> Hover {
    let overload = topic.site.as_ref().and_then(|site| site.overload.as_ref());
    let mut kernels: Vec<(&str, &Site)> = Vec::new();
    let mut registrations = linker.backend_registrations(&topic.key, overload);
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
        .fact("backends", (!names.is_empty()).then_some(Detail::List(names)))
        .text("fake", fake)
        .say(lines.join("\n\n"))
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
