//! Schemas: `ns::op.overload(Tensor x, *, int n=1) -> Tensor`.

use super::DIALECT;
use crate::model::{
    Binding, Calling, Detail, Fact, Handle, Kind, Owner, Parameter, Passing, Place, Role,
    Signature, Spelling, Table,
};
use crate::source::{Span, is_word_byte};
use crate::syntax::Code;
use crate::syntax::cpp::lex;
use std::ops::Range;

/// The fact for a schema, or for an operator's name alone. `place` is where the text stands, and
/// `library` gives the namespace if the schema does not.
pub fn operator(
    schema: &str,
    role: Role,
    mut place: Place,
    library: Handle,
    bindings: Vec<Binding>,
) -> Option<Fact> {
    let head = schema.split('(').next()?.trim();
    let (owner, rest) = match head.split_once("::") {
        Some((namespace, rest)) => (Owner::Prefix(format!("{namespace}::")), rest),
        None => (Owner::Handle(library), head),
    };
    let (name, overload) = rest.split_once('.').unwrap_or((rest, ""));
    if name.is_empty() || !name.bytes().all(is_word_byte) {
        return None;
    }
    // Where the text starts with the schema, the site is narrowed to the operator's own name.
    let offset = schema.find(head)? + head.len() - rest.len();
    let start = place.span.start as usize + offset;
    let is_on_first_line = !schema[..offset].contains('\n');
    let is_inside = start + name.len() <= place.span.end as usize;
    if place.spelling == Spelling::Literal && is_on_first_line && is_inside {
        place.pieces.push(place.span);
        place.span = Span::new(start, start + name.len());
    }
    if let Some(in_define) = &mut place.in_define
        && is_on_first_line
    {
        let start = in_define.span.start as usize + offset;
        if start + name.len() <= in_define.span.end as usize {
            in_define.span = Span::new(start, start + name.len());
        }
    }
    let mut detail = Detail::of(role, bindings);
    if let Detail::Definition(definition) = &mut detail {
        definition.signature = signature(&tidy(schema));
        // Python may know only the start of a schema.
        if definition.signature.is_some() && schema.contains("->") {
            definition.calling = Calling::Stated;
        }
        // Each overload is a definition of its own.
        definition.overrides = true;
    }
    Some(Fact {
        name: name.to_owned(),
        owner,
        kind: Kind::Operator,
        table: Table::Dispatcher,
        dialect: DIALECT.to_owned(),
        overload: Some(overload.to_owned()),
        place,
        detail,
    })
}

/// A schema on one line, however its source breaks and indents it.
fn tidy(schema: &str) -> String {
    let line = schema.replace(',', ", ").split_whitespace().collect::<Vec<_>>().join(" ");
    // A list of defaults is written `[0,0]`, and a string is data.
    let line = if schema.contains(['"', '\'']) || schema.contains("=[") {
        schema.split_whitespace().collect::<Vec<_>>().join(" ")
    } else {
        line
    };
    line.replace("( ", "(").replace(" )", ")").replace(" ,", ",")
}

/// The keyword under which Python gives an operator its parameters apart from its name.
pub const SCHEMA_KEYWORD: &str = "schema";

/// A schema's tokens are those of C++.
pub fn signature(schema: &str) -> Option<Signature> {
    let code = Code::new(lex(schema).map(|(token, _)| token).collect()).ok()?;
    let open = code.level(0..code.end()).find(|&at| code.is(at, "("))?;
    let span = |range: Range<usize>| match code.slice(range) {
        tokens @ [first, ..] => first.span.join(tokens[tokens.len() - 1].span),
        [] => Span::default(),
    };
    let mut parameters = Vec::new();
    let mut passing = Passing::PositionOrKeyword;
    for range in code.arguments(open) {
        match code.text(range.start) {
            "*" => passing = Passing::Keyword,
            "..." => parameters
                .push(Parameter { passing: Passing::OtherPositions, ..Default::default() }),
            // `Tensor(a!)? out=None`
            _ => {
                let equals = code.level(range.clone()).find(|&at| code.is(at, "="));
                let name = equals.unwrap_or(range.end).saturating_sub(1);
                parameters.push(Parameter {
                    name: span(name..name + 1),
                    stated_type: span(range.start..name),
                    default: span(name + 2..range.end),
                    passing,
                });
            }
        }
    }
    let returns = span(code.next(open) + 1..code.end());
    Some(Signature { text: schema.to_owned(), parameters: Some(parameters.into()), returns })
}
