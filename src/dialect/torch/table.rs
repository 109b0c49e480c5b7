//! `native_functions.yaml`:
//!
//! ```yaml
//! - func: add.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
//!   dispatch:
//!     CPU: add_out_cpu
//! ```

use super::names::{DERIVATIVE_PART, DERIVATIVES, DIALECT, TAG_ENUM, TAGS, UFUNC_SCOPE};
use super::schema::signature;
use super::{DEFAULT_BACKEND, KERNEL_SCOPE, NAMESPACE, TENSOR, operator, out_function};
use crate::model::{
    Binding, Definition, Detail, Fact, Facts, Handle, HandleRoot, KeyUse, Kind, Owner, Place,
    Presence, Qualified, Role, Spelling, Table,
};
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
    /// The overloads that the generator adds, each with its place: `add_.Scalar`.
    generated: Vec<(String, Span)>,
    /// How many more parameters than its schema its kernels have, unless they are not held to it.
    extra_parameters: usize,
    is_by_hand: bool,
}

fn kernel(name: &str, backend: &str) -> Binding {
    // `kiln::fire` is `kiln::native::fire`.
    let name = match name.rsplit_once("::") {
        Some((outer, last)) if outer != UFUNC_SCOPE => {
            Qualified::new(format!("{outer}::native::{last}"), "")
        }
        _ => Qualified::new(name, KERNEL_SCOPE),
    };
    Binding::Listed { name, backend: backend.to_owned(), is_implied: false }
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

    /// The facts of the operator, and of the overloads that are generated from it.
    fn facts(mut self) -> Vec<Fact> {
        let generated = std::mem::take(&mut self.generated);
        let Some(main) = self.fact() else { return Vec::new() };
        let source = Binding::Operator {
            key: format!("{NAMESPACE}::{}", main.name),
            overload: main.overload.clone().unwrap_or_default(),
        };
        let mut facts = Vec::new();
        for (written, span) in generated {
            let (name, overload) = written.split_once('.').unwrap_or((&written, ""));
            let definition = Definition {
                bindings: vec![source.clone()],
                is_secondary: true,
                overrides: true,
                ..Definition::default()
            };
            let place = Place {
                spelling: Spelling::Piece,
                pieces: vec![span],
                ..Place::at(main.place.span)
            };
            facts.push(Fact {
                name: name.to_owned(),
                overload: Some(overload.to_owned()),
                place,
                detail: Detail::Definition(definition),
                ..main.clone()
            });
        }
        facts.insert(0, main);
        facts
    }

    /// The fact of an entry in the table of derivatives, which repeats its operator's schema.
    fn derivative(self) -> Option<Fact> {
        let library = Handle::of(HandleRoot::Named(NAMESPACE.to_owned()));
        let fact =
            operator(&self.schema, Role::Reference, Place::at(self.span), library, Vec::new())?;
        let added = signature(&self.schema).map(|signature| Binding::At {
            file: None,
            span: fact.place.span,
            signature,
        });
        let used = KeyUse {
            backend: Some(DERIVATIVE_PART.to_owned()),
            added: added.map(Box::new),
            ..KeyUse::new(Presence::Required)
        };
        Some(Fact { detail: Detail::Use(used), ..fact })
    }

    /// `- tag: pointwise`
    fn tag(self) -> Fact {
        let (module, class) = TAG_ENUM;
        Fact {
            name: self.schema,
            owner: Owner::Handle(Handle::of(HandleRoot::Named(module.to_owned())).class(class)),
            kind: Kind::Constant,
            table: Table::Extension,
            dialect: DIALECT.to_owned(),
            overload: None,
            place: Place::at(self.span),
            detail: Detail::Definition(Definition::default()),
        }
    }

    fn fact(self) -> Option<Fact> {
        let library = Handle::of(HandleRoot::Named(NAMESPACE.to_owned()));
        let place = Place::at(self.span);
        let mut fact = operator(&self.schema, Role::Definition, place, library, self.bindings())?;
        fact.place.extent = fact.place.span;
        let variants = self.variants.as_deref().unwrap_or("function");
        if let Detail::Definition(definition) = &mut fact.detail {
            definition.extra_parameters = (!self.is_by_hand).then_some(self.extra_parameters);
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
pub fn read_table(path: &str, text: &str) -> Facts {
    /// How many lists and mappings are open in the table, in an entry, and in its `dispatch`.
    const TABLE: i32 = 1;
    const ENTRY: i32 = 2;
    const NESTED: i32 = 3;
    let has_derivatives = path.ends_with(DERIVATIVES);
    let has_tags = path.ends_with(TAGS);
    // Many a project has a file of that name.
    if has_tags && !text.contains("- tag: ") {
        return Facts::default();
    }
    let schema_field = if has_derivatives {
        "name"
    } else if has_tags {
        "tag"
    } else {
        "func"
    };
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
                    let entry = std::mem::take(&mut entry);
                    let found = if has_derivatives {
                        Vec::from_iter(entry.derivative())
                    } else if has_tags {
                        Vec::from_iter((!entry.schema.is_empty()).then(|| entry.tag()))
                    } else {
                        entry.facts()
                    };
                    facts.facts.extend(found.into_iter().map(Arc::new));
                }
            }
            Event::Alias(_) => key = None,
            Event::Scalar(value, ..) => match (depth, key.take().as_deref()) {
                // `dim -> int dim, int size` puts two parameters in the place of one, and `int size` adds one.
                (NESTED, None) if field == "precomputed" => {
                    entry.extra_parameters +=
                        value.matches(',').count() + usize::from(!value.contains("->"));
                }
                (_, None) => key = Some(value.into_owned()),
                (ENTRY, Some(name)) if name == schema_field => {
                    entry.span = offsets.scalar(place.start.index(), value.len());
                    entry.schema = value.into_owned();
                }
                (ENTRY, Some("autogen")) => {
                    let start = offsets.scalar(place.start.index(), value.len()).start as usize;
                    for name in value.split(',').map(str::trim) {
                        let at = start + (name.as_ptr() as usize - value.as_ptr() as usize);
                        entry.generated.push((name.to_owned(), Span::new(at, at + name.len())));
                    }
                }
                (ENTRY, Some("manual_kernel_registration")) => entry.is_by_hand = true,
                (ENTRY, Some("variants")) => entry.variants = Some(value.into_owned()),
                (ENTRY, Some("python_module")) => entry.module = Some(value.into_owned()),
                (ENTRY, Some("structured_delegate")) => entry.delegate = Some(value.into_owned()),
                (NESTED, Some(keys)) if field == "dispatch" => {
                    entry.kernels.push(kernel(&value, keys))
                }
                // `Generic: add (Half, Float)`: the kernels are generated around `ufunc::add`.
                (NESTED, Some("Generic")) if field == "ufunc_inner_loop" => {
                    let name = value.split([' ', '(']).next().unwrap_or_default();
                    entry.kernels.push(kernel(&format!("{UFUNC_SCOPE}::{name}"), "CPU, CUDA"));
                }
                _ => {}
            },
            _ => {}
        }
    }
    facts
}
