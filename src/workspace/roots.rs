//! The directories that are searched, each with its settings.

use super::config::{CONFIG_FILE, Config};
use super::installed::PACKAGE_DIRECTORIES;
use super::paths;
use super::root::{FoundRoot, RootExtent, find_root, installed_root};
use super::tree::Directory;
use crate::model::{Failure, FailureCode};
use std::path::Path;

const TEST_DIRECTORIES: [&str; 2] = ["test", "tests"];
const VENDOR_DIRECTORIES: [&str; 5] =
    ["3rdparty", "third_party", "thirdparty", "vendor", "external"];

/// How far a file is from the project's own source. The nearer is the smaller, and the first field
/// weighs most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Remoteness {
    /// A build or an installer left it.
    is_copy: bool,
    is_in_further_root: bool,
    /// It is in a submodule, or in a directory such as `third_party`.
    is_vendored: bool,
}

/// A directory that is searched, with its own settings.
#[derive(Debug)]
pub struct Root {
    pub path: String,
    pub config: Config,
    pub reach: RootExtent,
}

/// One or more roots. The first is the project's own.
#[derive(Debug)]
pub struct Workspace {
    pub roots: Vec<Root>,
    pub warnings: Vec<String>,
}

impl Root {
    fn named(path: String) -> Result<Root, Failure> {
        Root::of(FoundRoot { path, reach: RootExtent::Everything })
    }

    fn of(FoundRoot { path, reach }: FoundRoot) -> Result<Root, Failure> {
        Ok(Root { config: Config::load(&path)?, path, reach })
    }
}

fn identity_of_root(path: &str, reach: &RootExtent) -> String {
    format!("{path}\0{}\0", reach.identity())
}

impl Workspace {
    /// The workspace of the `given` roots or, without any, the one around the file or directory
    /// `start`. If that is installed, its distribution joins the given roots.
    pub fn open(given: &[String], start: &str) -> Result<Workspace, Failure> {
        let mut workspace = Workspace { roots: Vec::new(), warnings: Vec::new() };
        for root in given {
            let path = paths::resolve(root)?;
            if !Path::new(&path).is_dir() {
                let message = format!("the root {root} is not a directory");
                return Err(Failure::new(FailureCode::BadRoot, message));
            }
            workspace.add(Root::named(path)?)?;
        }
        if given.is_empty() {
            workspace.add(Root::of(find_root(start))?)?;
        } else if let Some(installed) = installed_root(start)
            && installed.path != start
        {
            workspace.add(Root::of(installed)?)?;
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
                self.add(Root::named(path)?)?;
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
        self.roots.iter().map(|root| identity_of_root(&root.path, &root.reach)).collect()
    }

    /// The identity of a workspace of just these directories, which need not exist.
    pub fn identity_of(roots: &[String]) -> String {
        roots.iter().map(|root| identity_of_root(root, &RootExtent::Everything)).collect()
    }

    /// Changes whenever a setting does.
    pub fn settings_hash(&self) -> u64 {
        self.roots.iter().fold(0, |hash, root| hash.rotate_left(7) ^ root.config.hash)
    }

    pub fn is_test(&self, directory: &Directory) -> bool {
        let inner = self.roots.iter().find_map(|root| paths::below(&root.path, &directory.path));
        inner.is_some_and(|inner| passes_through(inner, &TEST_DIRECTORIES))
    }

    pub fn remoteness(&self, directory: &Directory) -> Remoteness {
        let mut roots = self.roots.iter();
        let inner = roots.find_map(|root| paths::below(&root.path, &directory.path)).unwrap_or("");
        Remoteness {
            is_copy: passes_through(&directory.path, &PACKAGE_DIRECTORIES) || is_in_build(inner),
            is_in_further_root: paths::below(&self.roots[0].path, &directory.path).is_none(),
            is_vendored: directory.in_submodule || passes_through(inner, &VENDOR_DIRECTORIES),
        }
    }
}

/// As `build/lib`, `python/_build` or `cmake-build-debug`, below a root. Deeper down, as in
/// `python/pkg/build`, such a name is that of source.
fn is_in_build(inner: &str) -> bool {
    let is_build = |name: &str| {
        matches!(name, "build" | "_build")
            || name.starts_with("build-")
            || name.starts_with("cmake-build-")
    };
    inner.split('/').take(2).take_while(|name| *name != "src").any(is_build)
}

/// As `a/tests/b` passes through `tests`.
fn passes_through(path: &str, names: &[&str]) -> bool {
    path.split('/').any(|part| names.contains(&part))
}
