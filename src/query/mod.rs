//! Requests and their answers. The command line, JSON and LSP all become one [`Request`], and an
//! [`Engine`] gives its [`Response`]. Each operation has a file.

mod cache;
mod check;
mod complete;
mod cursor;
mod definition;
mod device;
mod doctor;
mod engine;
mod hover;
mod implementation;
mod list;
mod locations;
mod mlir;
mod navigate;
mod references;
mod request;
mod response;
mod suggest;

pub use cache::{CacheAction, CacheReport};
pub use complete::Completion;
pub use doctor::Report;
pub use engine::{CacheMode, Engine};
pub use request::{Op, Request};
pub use response::{Frame, Location, Range, Response, Subject};
