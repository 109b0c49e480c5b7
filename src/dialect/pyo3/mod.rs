//! PyO3: Rust items that attributes and calls put into a Python module.
//!
//! `items` walks a file, and hands classes to `classes` and the functions that fill a module to
//! `module`. `code` records the functions and calls themselves.

mod classes;
mod code;
mod items;
mod module;
mod reader;

pub use items::read;
