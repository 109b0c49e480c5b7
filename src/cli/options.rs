//! The options that commands share. Each is accepted before or after any command; `help` knows
//! which commands it applies to.

use crate::query::CacheMode;
use crate::source::ColumnUnit;
use clap::{Args, ColorChoice, ValueEnum};
use std::io::{self, IsTerminal};

#[derive(Args)]
#[command(next_help_heading = "Shared options")]
pub struct Options {
    /// A directory to search; repeat it for several [default: the project around the file]
    #[arg(long = "root", value_name = "DIR", global = true)]
    pub roots: Vec<String>,
    /// How to print [default: text on a terminal, json in a pipe]
    #[arg(long, global = true, overrides_with = "json")]
    pub format: Option<Format>,
    /// The same as --format json
    #[arg(long, global = true)]
    pub json: bool,
    /// When to colour text; `always` also prints text into a pipe
    #[arg(long, value_name = "WHEN", default_value = "auto", global = true)]
    pub color: ColorChoice,
    /// Lines of source around each result [default: 3 for a single result, else 0]
    #[arg(short = 'C', long, value_name = "N", global = true)]
    pub context: Option<u32>,
    /// What a column counts
    #[arg(long, value_name = "UNIT", default_value = "byte", global = true)]
    pub column_unit: ColumnUnit,
    /// Write a snapshot if there is none, and use it
    #[arg(long, global = true, overrides_with = "no_cache")]
    pub cache: bool,
    /// Neither read nor write the snapshot
    #[arg(long, global = true)]
    pub no_cache: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Json,
    Text,
    // `path:line:column:text`
    Vimgrep,
    // `path:line:column`
    Location,
    // For `check`: annotations for GitHub Actions.
    Github,
    // For `rename`: a patch that `git apply` takes.
    Diff,
}

impl Options {
    pub(super) fn format(&self) -> Format {
        let is_for_person = io::stdout().is_terminal() || self.color == ColorChoice::Always;
        match self.format {
            Some(format) => format,
            None if is_for_person && !self.json => Format::Text,
            None => Format::Json,
        }
    }

    pub(super) fn has_colour(&self) -> bool {
        match self.color {
            ColorChoice::Always => true,
            ColorChoice::Never => false,
            ColorChoice::Auto => {
                anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
            }
        }
    }

    pub(super) fn cache_mode(&self) -> CacheMode {
        if self.no_cache {
            CacheMode::Never
        } else if self.cache {
            CacheMode::Create
        } else {
            CacheMode::Existing
        }
    }
}
