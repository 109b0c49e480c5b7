//! The places in one file of an MLIR value or a shared variable. Editors ask at every pause of the
//! cursor, so no other name is searched for.

use super::context::Query;
use super::navigate::offsets_to_try;
use super::request::bad_request;
use super::response::Location;
use super::{device, local, mlir};
use crate::model::Failure;
use crate::source::Language;

/// The request is one for references.
pub fn highlights(query: &mut Query) -> Result<Vec<Location>, Failure> {
    let request = query.request;
    let (Some(file), Some(line)) = (query.file.clone(), request.line) else {
        return Err(bad_request("highlights need a file and a line"));
    };
    for offset in offsets_to_try(request, &file, line)? {
        let found = match file.language {
            Some(Language::Mlir) => mlir::read_for(request, &file, offset)?.local_at(offset),
            Some(Language::Cpp) => device::local_at(query, &file, offset),
            _ => None,
        };
        if let Some(found) = found {
            return Ok(local::answer(request, &file, found).results);
        }
    }
    Ok(Vec::new())
}
