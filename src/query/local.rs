//! The answer for a subject that never leaves its file, such as an SSA value or a shared variable.

use super::locations::location_in;
use super::open::Open;
use super::request::{Op, Request};
use super::response::{Range, Response, Subject};
use crate::document::Local;
use crate::model::{Key, Role, Table};

pub fn answer(request: &Request, file: &Open, local: Local) -> Response {
    let subject = Subject {
        kind: Some(local.kind),
        dialect: Some(local.dialect.to_owned()),
        range: Some(Range::new(&file.source, local.span, request.unit)),
        ..Subject::named(&local.name)
    };
    let mut response = Response { subject: Some(subject), ..Response::default() };
    if request.op == Op::Hover {
        if !local.hover.markdown.is_empty() {
            response.hover = Some(local.hover);
        }
        return response;
    }

    let key = Key::new(&local.name, local.kind, Table::Mlir, local.dialect);
    for &span in &local.definitions {
        response.results.push(location_in(request, file, span, key.clone(), Role::Definition));
    }
    if request.op == Op::References {
        for &span in &local.references {
            response.results.push(location_in(request, file, span, key.clone(), Role::Reference));
        }
    }
    response
}
