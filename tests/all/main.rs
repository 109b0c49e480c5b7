//! All tests are one binary, with one file for each topic. `tools/test` installs the programs that
//! they drive.

mod agreement;
mod bindings;
mod builds;
mod callees;
mod check;
mod cli;
mod config;
mod cpython;
mod cython;
mod docs;
mod encodings;
mod flow;
mod gpu;
mod guesses;
mod helix;
mod hostile;
mod layers;
mod lsp;
mod macros;
mod mlir;
mod neovim;
mod pinned;
mod properties;
mod protocol;
mod pybind;
mod pyo3;
mod python;
mod registries;
mod snapshot;
mod support;
mod symbols;
mod torch;
mod trace;
mod tvm;
mod workspace;
