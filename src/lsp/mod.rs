//! The Language Server Protocol: a thin front on the engine.
//!
//! One thread frames messages (`transport`), and the `server` takes them in order. It reads their
//! `params`, keeps what the editor has told it in a `session`, and `routes` that to
//! `requests`, `hierarchy` or `annotations` for an answer, or hands it to `lenses` and `diagnostics`
//! when the editor is quiet. Until the index of every file has been built in the background,
//! requests are answered by searching.

mod abilities;
mod annotations;
mod capabilities;
mod convert;
mod diagnostics;
mod documents;
mod edits;
mod hierarchy;
mod lenses;
mod params;
mod requests;
mod routes;
mod server;
mod session;
mod spellings;
mod transport;

pub use server::{Ending, serve};
