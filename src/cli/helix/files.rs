//! What one editor's steps leave for each other.

use crate::workspace::{paths, platform};
use anyhow::{Context, Result};
use std::io::Write;
use std::path::PathBuf;

pub struct Files {
    directory: PathBuf,
    editor: u32,
}

/// A file that the user sees in a buffer, and each line of which stands for a place.
#[derive(Clone, Copy)]
pub enum View {
    Results,
    Trace,
}

impl View {
    fn extension(self) -> &'static str {
        match self {
            View::Results => "results",
            View::Trace => "trace",
        }
    }

    /// The file that holds the name of the latest view of this kind.
    fn pointer(self) -> String {
        format!("latest-{}", self.extension())
    }

    fn outdated_mark(self) -> String {
        format!("outdated-{}", self.extension())
    }
}

/// The two files of a view.
pub struct Shown {
    pub text: PathBuf,
    /// One `path:line:column` for each line of the text.
    pub places: PathBuf,
}

impl Files {
    pub fn of(editor: u32) -> Result<Files> {
        let directory = match std::env::var_os("XDG_RUNTIME_DIR").map(PathBuf::from) {
            Some(runtime) if runtime.is_dir() => runtime.join("ffinav"),
            _ => crate::index::cache_directory()?,
        };
        Ok(Files { directory, editor })
    }

    fn path(&self, name: &str) -> PathBuf {
        self.directory.join(format!("helix-{}.{name}", self.editor))
    }

    pub fn put(&self, name: &str, bytes: &[u8]) -> Result<()> {
        platform::create_private_directory(&self.directory)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.directory)?;
        file.write_all(bytes)?;
        file.persist(self.path(name))
            .with_context(|| format!("cannot write in {}", self.directory.display()))?;
        Ok(())
    }

    /// Reads a file and removes it. One that cannot be removed may be stale, and is not given.
    pub fn take(&self, name: &str) -> Option<Vec<u8>> {
        let bytes = std::fs::read(self.path(name)).ok()?;
        std::fs::remove_file(self.path(name)).ok()?;
        Some(bytes)
    }

    fn shown(&self, name: &str) -> Shown {
        Shown { text: self.path(name), places: self.path(&places_of(name)) }
    }

    /// Replaces the latest view of its kind. Helix shows an open file as it was, so each view has a
    /// name of its own, as in `helix-412.977.trace`.
    pub fn put_view(&self, view: View, text: &[u8], places: &[u8]) -> Result<Shown> {
        self.remove_view(view);
        self.take(&view.outdated_mark());
        let name = format!("{}.{}", std::process::id(), view.extension());
        self.put(&name, text)?;
        self.put(&places_of(&name), places)?;
        self.put(&view.pointer(), name.as_bytes())?;
        Ok(self.shown(&name))
    }

    /// The latest view is no longer offered, but one that is open still leads to its places.
    pub fn outdate_view(&self, view: View) -> Result<()> {
        self.put(&view.outdated_mark(), b"")
    }

    fn remove_view(&self, view: View) {
        let Some(name) = self.take(&view.pointer()) else { return };
        let name = String::from_utf8_lossy(&name);
        self.take(&name);
        self.take(&places_of(&name));
    }

    pub fn latest(&self, view: View) -> Option<Shown> {
        if self.path(&view.outdated_mark()).exists() {
            return None;
        }
        Some(self.shown(&std::fs::read_to_string(self.path(&view.pointer())).ok()?))
    }

    /// The view that a buffer shows, if it shows one.
    pub fn in_buffer(&self, buffer: &str) -> Option<Shown> {
        let name = paths::file_name(buffer).strip_prefix(&format!("helix-{}.", self.editor))?;
        Some(self.shown(name))
    }
}

fn places_of(name: &str) -> String {
    format!("{name}.places")
}
