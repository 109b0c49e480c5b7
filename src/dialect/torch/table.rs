//! `native_functions.yaml`:
//!
//! ```yaml
//! - func: add.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
//!   dispatch:
//!     CPU: add_out_cpu
//! ```

use super::{DEFAULT_BACKEND, KERNEL_SCOPE, NAMESPACE, TENSOR, operator, out_function};
use crate::model::{Binding, Detail, Fact, Facts, Handle, HandleRoot, Place, Qualified, Role};
use crate::source::Span;
use saphyr_parser::{Event, Parser};
use std::sync::Arc;

/// One item of the table.
#[derive(Default)]
struct TableItem {
    schema: String,
    span: Span,
    variants: Option<String>,
    module: Option<String>,
    delegate: Option<String>,
    kernels: Vec<Binding>,
}

fn kernel(name: &str, backend: &str) -> Binding {
    Binding::Listed {
        name: Qualified::new(name, KERNEL_SCOPE),
        backend: backend.to_owned(),
        is_implied: false,
    }
}

impl TableItem {
    /// Whether a keyword-only parameter is written to, as in `*, Tensor(a!) out`.
    fn writes_out(&self) -> bool {
        let Some((_, keywords)) = self.schema.split_once('*') else { return false };
        keywords.split("->").next().is_some_and(|list| list.contains("!)"))
    }

    fn bindings(&self) -> Vec<Binding> {
        let mut bindings = self.kernels.clone();
        if let Some(delegate) = &self.delegate {
            let (name, overload) = delegate.split_once('.').unwrap_or((delegate, ""));
            let key = format!("{NAMESPACE}::{name}");
            bindings.push(Binding::Operator { key, overload: overload.to_owned() });
        } else if bindings.is_empty() {
            // Without `dispatch`, the kernel has the operator's own name.
            let name = self.schema.split(['(', '.']).next().unwrap_or("").trim();
            let name = if self.writes_out() { out_function(name) } else { name.to_owned() };
            bindings.push(Binding::Listed {
                name: Qualified::new(name, KERNEL_SCOPE),
                backend: DEFAULT_BACKEND.to_owned(),
                is_implied: true,
            });
        }
        bindings
    }

    fn fact(self) -> Option<Fact> {
        let library = Handle::of(HandleRoot::Named(NAMESPACE.to_owned()));
        let place = Place::at(self.span);
        let mut fact = operator(&self.schema, Role::Definition, place, library, self.bindings())?;
        fact.place.extent = fact.place.span;
        let variants = self.variants.as_deref().unwrap_or("function");
        if let Detail::Definition(definition) = &mut fact.detail {
            if variants.contains("function") {
                definition.groups.push(self.module.unwrap_or_default());
            }
            if variants.contains("method") {
                definition.groups.push(TENSOR.to_owned());
            }
        }
        Some(fact)
    }
}

/// Turns the parser's positions, which count characters and only grow, into offsets.
struct Offsets<'a> {
    text: &'a str,
    characters: usize,
    bytes: usize,
}

impl Offsets<'_> {
    /// The first line of the scalar that starts at a character, without its quote.
    fn scalar(&mut self, character: usize, length: usize) -> Span {
        let passed =
            self.text[self.bytes..].chars().take(character.saturating_sub(self.characters));
        self.bytes += passed.map(char::len_utf8).sum::<usize>();
        self.characters = self.characters.max(character);
        let start = self.bytes + usize::from(self.text[self.bytes..].starts_with(['"', '\'']));
        let line = self.text[start..].find('\n').unwrap_or(self.text.len() - start);
        Span::new(start, start + length.min(line))
    }
}

/// Reads events, so aliases are never expanded. The entries before an error are kept.
pub fn read_table(text: &str) -> Facts {
    /// How many lists and mappings are open in the table, in an entry, and in its `dispatch`.
    const TABLE: i32 = 1;
    const ENTRY: i32 = 2;
    const NESTED: i32 = 3;
    let mut facts = Facts::default();
    let mut entry = TableItem::default();
    let mut offsets = Offsets { text, characters: 0, bytes: 0 };
    // `key` awaits its value, and `field` is the key of the mapping that is open.
    let mut depth = 0;
    let mut key = None::<String>;
    let mut field = String::new();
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
                depth -= 1;
                key = None;
                if depth == TABLE {
                    facts.facts.extend(std::mem::take(&mut entry).fact().map(Arc::new));
                }
            }
            Event::Alias(_) => key = None,
            Event::Scalar(value, ..) => match (depth, key.take().as_deref()) {
                (_, None) => key = Some(value.into_owned()),
                (ENTRY, Some("func")) => {
                    entry.span = offsets.scalar(place.start.index(), value.len());
                    entry.schema = value.into_owned();
                }
                (ENTRY, Some("variants")) => entry.variants = Some(value.into_owned()),
                (ENTRY, Some("python_module")) => entry.module = Some(value.into_owned()),
                (ENTRY, Some("structured_delegate")) => entry.delegate = Some(value.into_owned()),
                (NESTED, Some(keys)) if field == "dispatch" => {
                    entry.kernels.push(kernel(&value, keys))
                }
                // `Generic: add (Half, Float)`: the kernels are generated around `ufunc::add`.
                (NESTED, Some("Generic")) if field == "ufunc_inner_loop" => {
                    let name = value.split([' ', '(']).next().unwrap_or_default();
                    entry.kernels.push(kernel(&format!("ufunc::{name}"), "CPU, CUDA"));
                }
                _ => {}
            },
            _ => {}
        }
    }
    facts
}
