//! The files that a query may look at.
//!
//! [`find_root`] and [`Config`] give a [`Workspace`]; [`walk()`] lists its source files as a
//! [`Tree`]; [`Literals`] searches their text. Everything that differs between operating systems is
//! in [`platform`]. Paths are absolute, free of symbolic links, UTF-8, and separated by `/`.

mod census;
mod config;
mod git;
mod ignores;
mod installed;
pub mod paths;
pub mod platform;
mod read;
mod root;
mod roots;
mod search;
mod target;
mod tree;
mod walk;

pub use census::{Census, census};
pub use config::{CONFIG_FILE, Config};
pub use git::work_tree;
pub use ignores::outer_ignore_files;
pub use installed::is_installed;
pub use read::{Unreadable, read_source};
pub use root::{RootExtent, find_root};
pub use roots::{Root, Workspace};
pub use search::{Literals, may_hold_text};
pub use target::GpuTarget;
pub use tree::{DirId, Directory, Tree, TreeFile};
pub use walk::{Listed, Listing, Purview, walk};
