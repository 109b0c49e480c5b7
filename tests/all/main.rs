//! All tests are one binary, with one file for each topic. `tools/test` installs the programs that
//! they drive.

mod agreement;
mod bindings;
mod builds;
mod callees;
mod check;
mod cli;
mod config;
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
mod python;
mod snapshot;
mod support;
mod torch;
mod trace;
mod tvm;
mod workspace;
