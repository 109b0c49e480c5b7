//! `hover` on a key: its kind and place, and the signature and comment of what it binds.

use super::topic::Topic;
use super::{device, locations};
use crate::document::markdown::{code, comment, fence, list};
use crate::document::{Detail, Hover};
use crate::index::Index;
use crate::link::{Catalog, Linker, Target};
use crate::model::{Role, Site, Space};
use crate::source::{Language, Span};
use crate::syntax::cpp::{Head, lex};
use crate::syntax::{Code, comment_above};

/// Places, or keys of one macro call, that are shown.
const SHOWN: usize = 8;

pub fn hover(index: &Index, linker: &Linker, topics: &[Topic]) -> Option<Hover> {
    let describe = |topic: &Topic| {
        if topic.key.space == Space::Gpu {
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
    signature: Option<(String, Language)>,
    doc: Option<String>,
}

impl Bound {
    /// Fills in what is not known yet, so the first to tell is believed.
    fn learn(&mut self, signature: Option<String>, language: Language, doc: Option<String>) {
        if self.signature.is_none()
            && let Some(text) = signature
            && !text.is_empty()
        {
            self.signature = Some((text, language));
        }
        if self.doc.is_none() {
            self.doc = doc;
        }
    }
}

fn bound(index: &Index, linker: &Linker, definitions: &[Site]) -> Bound {
    let mut bound = Bound::default();
    let language = |file| index.tree().file(file).language;
    let above = |file, offset| {
        (language(file) == Language::Cpp)
            .then(|| comment_above(&index.source(file).text, offset))
            .flatten()
    };
    for site in definitions {
        let fact = site.fact();
        bound.learn(
            fact.and_then(|fact| fact.signature.clone()),
            Language::Python,
            fact.and_then(|fact| fact.doc.clone()),
        );
        if bound.signature.is_some() && site.key.text.contains("::") {
            break;
        }
        // A declaration's comment is the one written for callers.
        let mut body_comment = None;
        for target in linker.targets(site) {
            match target {
                Target::Here { file, span, signature } => {
                    bound.learn(signature, language(file), above(file, span.start))
                }
                Target::Function(found) => {
                    let (function, source) = (found.function, index.source(found.file));
                    let head = tokens(
                        Span { start: function.extent.start, end: function.head_end }
                            .of(&source.text),
                    );
                    let doc = above(found.file, function.extent.start);
                    bound.learn(
                        Some(head.render(0..head.end())),
                        Language::Cpp,
                        doc.clone().filter(|_| !function.has_body),
                    );
                    body_comment = body_comment.or(doc);
                }
            }
        }
        bound.learn(
            None,
            Language::Cpp,
            body_comment.or_else(|| above(site.file, site.span.start)),
        );
    }
    bound
}

fn tokens(text: &str) -> Code<'_> {
    Code::new(lex(text).map(|(token, _)| token).collect()).unwrap_or_default()
}

/// The names in a signature's parameter list. C++ and schemas put a name last, Python and Rust
/// first.
fn parameters(signature: &str, language: Language) -> Option<Vec<String>> {
    let code = tokens(signature);
    let names_first = language == Language::Rust
        || signature.starts_with("def ")
        || (language == Language::Python && signature.starts_with('('));
    let open = code.level(0..code.end()).filter(|&at| {
        code.is(at, "(") && !matches!(code.before(at, 1), "pub" | "->" | "__attribute__" | "class")
    });
    let open =
        open.take_while(|&at| !code.has(0..at, "->") && !signature.starts_with("class ")).last()?;
    let name = |range: std::ops::Range<usize>| match names_first {
        true => range.into_iter().filter_map(|at| code.word(at)).find(|word| *word != "mut"),
        false => code
            .level(range)
            .take_while(|&at| !code.is(at, "="))
            .filter_map(|at| code.word(at))
            .last(),
    };
    Some(match language {
        Language::Cpp => Head::parameter_names(&code, open)
            .into_iter()
            .flatten()
            .map(|at| code.text(at).to_owned())
            .collect(),
        _ => code.arguments(open).into_iter().filter_map(name).map(str::to_owned).collect(),
    })
}

fn key_hover(index: &Index, linker: &Linker, topic: &Topic) -> Hover {
    let key = &topic.key;
    let mut definitions = topic.definitions(linker);
    locations::rank(index, &mut definitions);
    // An object's two sides each know something; the native one is asked first.
    definitions.sort_by_key(|site| index.tree().file(site.file).language == Language::Python);
    let mut bound = bound(index, linker, &definitions[..definitions.len().min(SHOWN)]);
    if key.space == Space::Mlir {
        let record = linker.operations().iter().find(|declared| declared.name == key.text);
        bound.doc = record.and_then(|declared| declared.summary.clone());
    }

    let caveat = if topic.is_guess() { ", matched by name only" } else { "" };
    let title = format!("{} {} ({}){caveat}", key.kind, code(&key.text), code(&key.dialect));
    let mut hover = Hover::new(key.kind).text("key", Some(&key.text)).say(title);
    if let Some((signature, language)) = &bound.signature {
        hover = hover
            .text("signature", Some(signature))
            .fact("parameters", parameters(signature, *language).map(Detail::List))
            .say(fence(language.name(), signature));
    }
    if let Some(doc) = &bound.doc {
        hover = hover.text("doc", Some(doc)).say(comment(doc));
    }
    hover.say(places(index, &definitions))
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
