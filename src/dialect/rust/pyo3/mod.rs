//! PyO3: Rust items that attributes and calls put into a Python module.
//!
//! `items` walks a file, and hands classes to `classes` and the functions that fill a module to
//! `module`. `parameters` gives a function the signature that Python sees.

mod classes;
mod items;
mod module;
mod parameters;
mod reader;

pub use items::read;
