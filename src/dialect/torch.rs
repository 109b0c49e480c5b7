//! PyTorch's operator schemas, and `native_functions.yaml`.

use crate::model::{Binding, Fact, Facts, Handle, Kind, Owner, Qualified, Role};
use crate::source::Span;
use saphyr_parser::{Event, Parser};
use std::sync::Arc;

/// The fact for a schema such as `ns::op.overload(Tensor x) -> Tensor`, or for a name alone. `span`
/// is where the text stands, and `library` gives the namespace if the schema does not.
pub fn operator(
    schema: &str,
    role: Role,
    span: Span,
    is_spelled: bool,
    library: Handle,
) -> Option<Fact> {
    let head = schema.split('(').next()?.trim();
    let (namespace, rest) =
        head.split_once("::").map_or((None, head), |(namespace, rest)| (Some(namespace), rest));
    let (name, overload) = rest.split_once('.').unwrap_or((rest, ""));
    if !super::is_key(name) || !name.bytes().all(crate::source::is_word_byte) {
        return None;
    }
    let start = span.start as usize + schema.find(head)? + head.len() - rest.len();
    let name_span = if is_spelled && start + name.len() <= span.end as usize {
        Span::new(start, start + name.len())
    } else {
        span
    };
    Some(Fact {
        owner: namespace
            .map_or(Owner::Handle(library), |namespace| Owner::Prefix(format!("{namespace}::"))),
        overload: Some(overload.to_owned()),
        signature: schema.contains('(').then(|| schema.trim().to_owned()),
        pieces: vec![span],
        overrides: true,
        ..Fact::new(name, role, Kind::Operator, "torch", name_span)
    })
}

/// One item of the table.
#[derive(Default)]
struct Entry {
    schema: String,
    span: Span,
    variants: Option<String>,
    module: Option<String>,
    delegate: Option<String>,
    kernels: Vec<String>,
}

impl Entry {
    fn fact(self) -> Option<Fact> {
        let aten = Handle::of(crate::model::Root::Named("aten".to_owned()));
        let mut fact = operator(&self.schema, Role::Definition, self.span, true, aten)?;
        let is_function = self.variants.is_none_or(|variants| variants.contains("function"));
        fact.group = is_function.then(|| self.module.unwrap_or_default());
        let kernel = |name: &str| Binding::Named(Qualified::new(name, "at::native"));
        fact.bindings = self.kernels.iter().map(|name| kernel(name)).collect();
        if let Some(delegate) = self.delegate {
            let (name, overload) = delegate.split_once('.').unwrap_or((&delegate, ""));
            fact.bindings.push(Binding::Operator {
                key: format!("aten::{name}"),
                overload: overload.to_owned(),
            });
        } else if self.kernels.is_empty() {
            let writes_out = self.schema.split_once('*').is_some_and(|(_, keywords)| {
                keywords.split("->").next().is_some_and(|list| list.contains("!)"))
            });
            fact.bindings.push(kernel(&format!(
                "{}{}",
                fact.name,
                if writes_out { "_out" } else { "" }
            )));
        }
        Some(fact)
    }
}

/// Reads events, so aliases are never expanded. The entries before an error are kept.
pub fn read_table(text: &str) -> Facts {
    let mut facts = Facts::default();
    // The parser counts characters.
    let (mut characters, mut counted) =
        (text.char_indices().map(|(at, _)| at).chain([text.len()]).peekable(), 0);
    let (mut entry, mut depth, mut key, mut field) =
        (Entry::default(), 0, None::<String>, String::new());
    for event in Parser::new_from_str(text) {
        let (event, place) = match event {
            Ok(event) => event,
            Err(error) => {
                facts.refusal = Some(format!("is read only up to an error: {error}"));
                break;
            }
        };
        match event {
            Event::MappingStart(..) | Event::SequenceStart(..) => {
                depth += 1;
                field = key.take().unwrap_or_default();
            }
            Event::MappingEnd | Event::SequenceEnd => {
                (depth, key) = (depth - 1, None);
                if depth == 1 {
                    facts.facts.extend(std::mem::take(&mut entry).fact().map(Arc::new));
                }
            }
            Event::Alias(_) => key = None,
            Event::Scalar(value, ..) => match (depth, key.take().as_deref()) {
                (_, None) => key = Some(value.into_owned()),
                (2, Some("func")) => {
                    while counted < place.start.index() && characters.next().is_some() {
                        counted += 1;
                    }
                    let start = characters.peek().map_or(text.len(), |at| {
                        at + usize::from(text[*at..].starts_with(['"', '\'']))
                    });
                    let line = text[start..].find('\n').unwrap_or(text.len() - start);
                    (entry.span, entry.schema) =
                        (Span::new(start, start + value.len().min(line)), value.into_owned());
                }
                (2, Some("variants")) => entry.variants = Some(value.into_owned()),
                (2, Some("python_module")) => entry.module = Some(value.into_owned()),
                (2, Some("structured_delegate")) => entry.delegate = Some(value.into_owned()),
                (3, Some(_)) if field == "dispatch" => entry.kernels.push(value.into_owned()),
                _ => {}
            },
            _ => {}
        }
    }
    facts
}
