//! `hover` on a key: its kind and place, and the signature and comment of what it binds.

use super::navigate::Topic;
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
    fn learn(&mut self, signature: Option<String>, language: Language, doc: Option<String>) {
        self.signature = self
            .signature
            .take()
            .or(signature.filter(|text| !text.is_empty()).map(|text| (text, language)));
        self.doc = self.doc.take().or(doc);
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

/// The names in a signature's parameter list. C++ and schemas put a name last, Python and Rust first.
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
        bound.doc = linker
            .operations()
            .iter()
            .find(|declared| declared.name == key.text)
            .and_then(|declared| declared.summary.clone());
    }
    let place = |site: &Site| {
        format!(
            "{} at {}",
            if site.role == Role::Definition { "Defined" } else { "Declared" },
            code(&locations::place(index, site))
        )
    };
    let more =
        definitions.len().checked_sub(SHOWN + 1).map(|more| format!("and {} more", more + 1));
    let is_guess = topic.site.as_ref().is_some_and(|site| site.by_name);
    Hover::new(key.kind)
        .text("key", Some(&key.text))
        .text("signature", bound.signature.as_ref().map(|(text, _)| text))
        .fact(
            "parameters",
            bound
                .signature
                .as_ref()
                .and_then(|(text, language)| parameters(text, *language))
                .map(Detail::List),
        )
        .text("doc", bound.doc.as_ref())
        .say(format!(
            "{} {} ({}){}",
            key.kind,
            code(&key.text),
            code(&key.dialect),
            if is_guess { ", matched by name only" } else { "" }
        ))
        .say(
            bound
                .signature
                .map(|(text, language)| fence(language.name(), &text))
                .unwrap_or_default(),
        )
        .say(bound.doc.as_deref().map(comment).unwrap_or_default())
        .say(if definitions.is_empty() {
            "Nothing in the workspace defines it.".to_owned()
        } else {
            list(definitions.iter().take(SHOWN).map(place).chain(more))
        })
}
