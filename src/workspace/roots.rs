//! The directories that are searched, each with its settings.

use super::config::{CONFIG_FILE, Config};
use super::paths;
use super::root::find_root;
use super::tree::Directory;
use crate::model::{Code, Failure};
use std::path::Path;

const TEST_DIRECTORIES: [&str; 2] = ["test", "tests"];
const VENDOR_DIRECTORIES: [&str; 5] =
    ["3rdparty", "third_party", "thirdparty", "vendor", "external"];

/// A directory that is searched, with its own settings.
#[derive(Debug)]
pub struct Root {
    pub path: String,
    pub config: Config,
    /// Only the directory's own files are read. A stray file must not make us walk the home
    /// directory.
    pub shallow: bool,
}

/// One or more roots. The first is the project's own.
#[derive(Debug)]
pub struct Workspace {
    pub roots: Vec<Root>,
    pub warnings: Vec<String>,
}

impl Root {
    fn deep(path: String) -> Result<Root, Failure> {
        Ok(Root { config: Config::load(&path)?, path, shallow: false })
    }

    fn around(directory: &str) -> Result<Root, Failure> {
        let (path, shallow) = find_root(directory);
        Ok(Root { config: Config::load(&path)?, path, shallow })
    }
}

impl Workspace {
    /// The workspace of the `given` roots or, without any, the one around `directory`.
    pub fn open(given: &[String], directory: &str) -> Result<Workspace, Failure> {
        let mut workspace = Workspace { roots: Vec::new(), warnings: Vec::new() };
        for root in given {
            let path = paths::resolve(root)?;
            if !Path::new(&path).is_dir() {
                let message = format!("the root {root} is not a directory");
                return Err(Failure::new(Code::BadRoot, message));
            }
            workspace.add(Root::deep(path)?)?;
        }
        if given.is_empty() {
            workspace.add(Root::around(directory)?)?;
        }
        Ok(workspace)
    }

    /// Adds a root, unless it is there already, and then the roots that its settings name.
    fn add(&mut self, root: Root) -> Result<(), Failure> {
        if self.roots.iter().any(|other| other.path == root.path) {
            return Ok(());
        }
        let base = root.path.clone();
        let file = paths::join(&base, CONFIG_FILE);
        for (line, warning) in &root.config.warnings {
            self.warnings.push(format!("{file}:{line}: {warning}"));
        }
        let further = root.config.roots.clone();
        self.roots.push(root);
        for (line, written) in further {
            let path = paths::resolve_in(&base, &written)?;
            if Path::new(&path).is_dir() {
                self.add(Root::deep(path)?)?;
            } else {
                // A team's file may name a checkout that only some of its members have.
                self.warnings.push(format!("{file}:{line}: the root {written} is not a directory"));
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
        inner.is_some_and(|inner| passes_through(inner, &TEST_DIRECTORIES))
    }

    /// 0 for the project's own files; more for vendored code, submodules and further roots.
    pub fn remoteness(&self, directory: &Directory) -> u8 {
        match paths::below(&self.roots[0].path, &directory.path) {
            None => 2,
            Some(inner) if directory.in_submodule || passes_through(inner, &VENDOR_DIRECTORIES) => {
                1
            }
            Some(_) => 0,
        }
    }
}

/// As `a/tests/b` passes through `tests`.
fn passes_through(path: &str, names: &[&str]) -> bool {
    path.split('/').any(|part| names.contains(&part))
}
