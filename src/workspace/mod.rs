//! The files that a query may look at.
//!
//! [`find_root`] and [`Config`] give a [`Workspace`]; [`walk`] lists its source files as a
//! [`Tree`]; [`Literals`] searches their text. Everything that differs between operating systems is
//! in [`platform`]. Paths are absolute, free of symbolic links, UTF-8, and separated by `/`.

mod config;
mod ignores;
pub mod paths;
pub mod platform;
mod read;
mod root;
mod search;
mod tree;
mod walk;

pub use config::{CONFIG_FILE, Config, GpuTarget};
pub use ignores::outer_ignore_files;
pub use read::{Unreadable, read_source};
pub use root::find_root;
pub use search::Literals;
pub use tree::{DirId, Directory, File, Tree};
pub use walk::{Listed, Listing, walk};

use crate::model::{Code, Failure};
use std::path::Path;

/// A directory that is searched, with its own settings.
#[derive(Debug)]
pub struct Root {
    pub path: String,
    pub config: Config,
    /// Only the directory's own files are read. A stray file must not make us walk the home directory.
    pub shallow: bool,
}

/// One or more roots. The first is the project's own.
#[derive(Debug)]
pub struct Workspace {
    pub roots: Vec<Root>,
    pub warnings: Vec<String>,
}

impl Workspace {
    /// The workspace of the `given` roots or, without any, the one around `directory`.
    pub fn open(given: &[String], directory: &str) -> Result<Workspace, Failure> {
        let mut workspace = Workspace { roots: Vec::new(), warnings: Vec::new() };
        for root in given {
            let path = paths::resolve(root)?;
            if !Path::new(&path).is_dir() {
                return Err(Failure::new(
                    Code::BadRoot,
                    format!("the root {root} is not a directory"),
                ));
            }
            workspace.add(path, false)?;
        }
        if given.is_empty() {
            let (path, shallow) = find_root(directory);
            workspace.add(path, shallow)?;
        }
        Ok(workspace)
    }

    fn add(&mut self, path: String, shallow: bool) -> Result<(), Failure> {
        if self.roots.iter().any(|root| root.path == path) {
            return Ok(());
        }
        let config = Config::load(&path)?;
        let (further, declared_in) = (config.roots.clone(), paths::join(&path, CONFIG_FILE));
        self.roots.push(Root { path, config, shallow });
        for (line, root) in further {
            let base = paths::parent(&declared_in);
            let path = paths::resolve_in(base, &root)?;
            if Path::new(&path).is_dir() {
                self.add(path, false)?;
            } else {
                // A team's file may name a checkout that only some of its members have.
                self.warnings
                    .push(format!("{declared_in}:{line}: the root {root} is not a directory"));
            }
        }
        Ok(())
    }

    /// The project's own settings.
    pub fn config(&self) -> &Config {
        &self.roots[0].config
    }

    /// Tells two workspaces apart.
    pub fn identity(&self) -> String {
        self.roots.iter().map(|root| format!("{}\0{}\0", root.path, root.shallow)).collect()
    }

    /// Changes whenever a setting does.
    pub fn settings_hash(&self) -> u64 {
        self.roots.iter().fold(0, |hash, root| hash.rotate_left(7) ^ root.config.hash)
    }

    pub fn is_test(&self, directory: &Directory) -> bool {
        let inner = self.roots.iter().find_map(|root| paths::below(&root.path, &directory.path));
        inner.is_some_and(|inner| inner.split('/').any(|part| matches!(part, "test" | "tests")))
    }

    /// 0 for the project's own files; more for vendored code, submodules and further roots.
    pub fn remoteness(&self, directory: &Directory) -> u8 {
        match paths::below(&self.roots[0].path, &directory.path) {
            Some(inner) => {
                let vendored = |part| {
                    matches!(
                        part,
                        "3rdparty" | "third_party" | "thirdparty" | "vendor" | "external"
                    )
                };
                u8::from(directory.in_submodule || inner.split('/').any(vendored))
            }
            None => 2,
        }
    }
}
