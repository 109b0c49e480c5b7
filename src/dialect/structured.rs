//! `linalg`'s named operations, as the records that MLIR's build makes of their YAML:
//!
//! ```yaml
//! metadata: !LinalgOpMetadata
//!   name: matmul
//!   cpp_class_name: MatmulOp
//!   doc: |-
//!     Multiplies two matrices.
//! ```

use crate::model::Interner;
use crate::model::tablegen::{Argument, Body, Def, Expr, Field, Instance, Module, Name, Statement};
use crate::source::Span;
use saphyr_parser::{Event, Parser};

const DIALECT: &str = "Linalg_Dialect";

#[derive(Default)]
struct Metadata {
    name: String,
    class: String,
    /// Of the class's name.
    span: Span,
    doc: String,
}

impl Metadata {
    /// `def MatmulOp : Op<Linalg_Dialect, "matmul"> { let summary = …; let description = …; }`
    fn record(self, names: &mut Interner) -> Statement {
        let (summary, description) = self.doc.split_once("\n\n").unwrap_or((&self.doc, ""));
        let arguments = [Expr::Name(names.intern(DIALECT)), Expr::Text(names.intern(&self.name))];
        let parent = Instance {
            class: Name { id: names.intern("Op"), span: self.span },
            arguments: arguments
                .map(|value| Argument { span: Span::default(), name: None, value })
                .into(),
        };
        let fields = [("summary", summary), ("description", description)].map(|(name, text)| {
            Field { name: names.intern(name), value: Expr::Text(names.intern(text)) }
        });
        let body = Body { parents: vec![parent], fields: fields.into(), variables: Vec::new() };
        let name = Some(Expr::Text(names.intern(&self.class)));
        Statement::Def(Def { name, span: self.span, body })
    }
}

pub fn read(text: &str) -> Module {
    let lines: Vec<usize> =
        [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let mut names = Interner::default();
    let mut module = Module::default();
    let mut metadata = Metadata::default();
    // The last scalar, and whether the mapping that it is in is the metadata.
    let mut key = String::new();
    let mut is_metadata = false;
    for event in Parser::new_from_str(text) {
        let Ok((event, place)) = event else {
            module.is_broken = true;
            break;
        };
        match event {
            Event::MappingStart(..) => is_metadata = std::mem::take(&mut key) == "metadata",
            Event::MappingEnd if is_metadata => {
                is_metadata = false;
                let metadata = std::mem::take(&mut metadata);
                if metadata.name.is_empty() {
                    module.is_broken = true;
                } else {
                    module.statements.push(metadata.record(&mut names));
                }
            }
            Event::Scalar(value, ..) => match std::mem::take(&mut key).as_str() {
                "name" if is_metadata => metadata.name = value.into_owned(),
                "doc" if is_metadata => metadata.doc = value.into_owned(),
                "cpp_class_name" if is_metadata => {
                    let line = lines.get(place.start.line().saturating_sub(1));
                    let start = line.map_or(0, |start| start + place.start.col());
                    metadata.span = Span::new(start, start + value.len());
                    metadata.class = value.into_owned();
                }
                _ => key = value.into_owned(),
            },
            _ => {}
        }
    }
    Module { names: names.finish(), ..module }
}
