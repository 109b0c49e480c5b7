//! JSON in and out, version 1. `docs/protocol.md` describes it.
//!
//! [`serve`] frames requests from a stream, and writes one line for each.

mod frames;
mod request;
mod response;

pub use response::{VERSION, write_failure, write_report, write_response};

use crate::query::Engine;
use std::io::{self, Read, Write};

/// Answers requests until the input ends.
pub fn serve(
    engine: &mut Engine,
    defaults: &crate::query::Request,
    input: impl Read,
    output: &mut impl Write,
) -> io::Result<()> {
    let mut frames = frames::Frames::new(input);
    while let Some(frame) = frames.next_frame()? {
        if frames.take_waited() {
            engine.waited();
        }
        engine.expect(frames.backlog());
        let id = frame.as_ref().ok().and_then(|bytes| request::id(bytes));
        match frame
            .and_then(|bytes| request::parse(&bytes, defaults))
            .and_then(|request| Ok((request.op, engine.answer(&request)?)))
        {
            Ok((op, response)) => write_response(output, id.as_deref(), op, &response)?,
            Err(failure) => write_failure(output, id.as_deref(), &failure)?,
        }
        output.flush()?;
    }
    Ok(())
}
