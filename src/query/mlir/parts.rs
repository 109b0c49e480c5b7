//! A cursor on something of a dialect that has no record of its own.

use super::{accessors, by_hand};
use crate::document::Hover;
use crate::document::markdown::{code, fence};
use crate::index::Index;
use crate::model::FileId;
use crate::query::locations::{locations, place};
use crate::query::request::{Op, Request};
use crate::query::response::{Range, Response, Subject};
use crate::sema::Sema;
use crate::source::Language;

pub fn on_part(
    index: &Index,
    sema: &Sema,
    request: &Request,
    file: FileId,
    offset: u32,
) -> Option<Response> {
    let source = index.source(file);
    if matches!(request.op, Op::Trace | Op::Rename) {
        return None;
    }
    let wants_uses = request.op == Op::References;
    let (mut span, mut sites) = accessors::sites_at(index, sema, file, offset, wants_uses);
    if sites.is_empty() && !wants_uses && index.language(file) == Language::Mlir {
        (span, sites) = by_hand::sites_at(index, &source.text, offset);
    }
    sites.retain(|site| request.wants(site.key.kind));
    let first = sites.first()?;
    let subject = Subject {
        kind: Some(first.key.kind),
        dialect: Some(first.key.dialect.clone()),
        by_name: first.is_guess(),
        range: Some(Range::new(&source, span, request.unit)),
        ..Subject::named(&first.key.name)
    };
    let mut response = Response { subject: Some(subject), ..Response::default() };
    if request.op == Op::Hover {
        let defining = index.source(first.file);
        let line = defining
            .line_span(defining.line_of(first.span.start))
            .unwrap_or_default()
            .of(&defining.text)
            .trim();
        let hover = Hover::new(first.key.kind)
            .text("key", Some(&first.key.name))
            .say(fence(index.language(first.file).name(), line));
        response.hover = Some(hover.say(format!("Defined at {}", code(&place(index, first)))));
    } else {
        response.results = locations(index, request, sites);
    }
    Some(response)
}
