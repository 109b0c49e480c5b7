//! What tools print: kernel names, profiles, backtraces and error messages. Nothing here knows the workspace.
//!
//! [`read`] takes any of them, and gives the [`Item`]s in it. `input` tells the formats apart. `chrome` and
//! `tables` add a profile's rows to `totals`, and `log` has all other lines, with the help of `frames` and `symbol`.

mod chrome;
mod frames;
mod input;
mod log;
mod symbol;
mod tables;
mod totals;

pub use frames::{Frame, SourcePlace, pattern};
pub use input::read;
pub use symbol::{Given, Symbol};
pub use totals::Cost;

#[derive(Default)]
pub struct Printed {
    /// The rows of a profile come first, the longest at the top. The others are in the order of the input.
    pub items: Vec<Item>,
    pub warnings: Vec<String>,
}

pub struct Item {
    /// Where the input first has it, from 1.
    pub line: u32,
    pub content: Content,
}

pub enum Content {
    /// A kernel or an operator, and its cost if a profile has it.
    Name(String, Option<Cost>),
    Frame(Frame),
    Message(String),
}
