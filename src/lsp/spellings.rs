//! Paths as the editor writes them.
//!
//! The engine knows real paths. An editor that was opened through a symbolic link would take such a
//! path for a second file, outside its project, so answers go back through the same link.

use crate::workspace::paths;

/// Two names of one file or directory.
struct SamePaths {
    written: String,
    real: String,
}

impl SamePaths {
    /// The link on the way to a path. For `/link/src/a.cc` at `/data/src/a.cc`, it is `/link` for
    /// `/data`.
    fn outermost(written: &str, real: &str) -> Option<SamePaths> {
        let mut written = written;
        let mut real = real;
        if written == real {
            return None;
        }
        while paths::file_name(written) == paths::file_name(real) {
            let above = paths::parent(written);
            let real_above = paths::parent(real);
            if above == written || !paths::resolve(above).is_ok_and(|path| path == real_above) {
                break;
            }
            (written, real) = (above, real_above);
        }
        Some(SamePaths { written: written.to_owned(), real: real.to_owned() })
    }
}

#[derive(Default)]
pub struct Spellings {
    /// The latest stands last.
    aliases: Vec<SamePaths>,
}

impl Spellings {
    /// Takes note of how the editor writes a path. That replaces any other way to write it.
    pub fn learn(&mut self, written: &str, real: &str) {
        self.aliases.retain(|alias| paths::below(&alias.real, real).is_none());
        self.aliases.extend(SamePaths::outermost(written, real));
    }

    pub fn spell(&self, real: &str) -> String {
        for alias in self.aliases.iter().rev() {
            if let Some(relative) = paths::below(&alias.real, real) {
                return paths::join_tidy(&alias.written, relative);
            }
        }
        real.to_owned()
    }
}
