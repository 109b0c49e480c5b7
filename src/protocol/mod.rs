//! JSON in and out, version 1. `docs/protocol.md` describes it.
//!
//! [`serve`] frames requests from a stream, and writes one line for each.

mod frames;
mod request;
mod response;

pub use response::{VERSION, write_failure, write_report, write_response};

use crate::query::{Engine, Request};
use std::io::{self, Read, Write};

/// Answers requests until the input ends.
pub fn serve(
    engine: &mut Engine,
    defaults: &Request,
    input: impl Read,
    output: &mut impl Write,
) -> io::Result<()> {
    let mut frames = frames::RequestLines::new(input);
    while let Some(frame) = frames.next_frame()? {
        if frames.take_waited() {
            engine.waited();
        }
        engine.expect(frames.backlog());
        match frame {
            Ok(bytes) => answer(engine, defaults, &bytes, output)?,
            Err(failure) => write_failure(output, None, &failure)?,
        }
        output.flush()?;
    }
    Ok(())
}

fn answer(
    engine: &mut Engine,
    defaults: &Request,
    frame: &[u8],
    output: &mut impl Write,
) -> io::Result<()> {
    // The id is read by itself, so that a request with a mistake in it gets its id back too.
    let id = request::id(frame);
    let request = match request::parse(frame, defaults) {
        Ok(request) => request,
        Err(failure) => return write_failure(output, id.as_deref(), &failure),
    };
    match engine.answer(&request) {
        Ok(response) => write_response(output, id.as_deref(), request.op, &response),
        Err(failure) => write_failure(output, id.as_deref(), &failure),
    }
}
