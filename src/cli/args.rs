//! The command line.

use crate::model::Kind;
use crate::query::{CacheAction, CacheMode};
use crate::source::ColumnUnit;
use clap::{Args, Parser, Subcommand, ValueEnum};
use std::io::{self, IsTerminal};

const EXAMPLES: &str = "\
Examples:
  ffinav def python/tvm/ir/base.py:68:23     where the name under that cursor is registered
  ffinav refs --key ir.Span                  every use of a key, in every language
  ffinav impl python/tvm/ir/base.py:68       the C++ function behind the first key on that line
  ffinav trace layers/norm.py:41             the kernels that this call runs; --up goes back
  ffinav list 'relax.op.*' | jq -r '.results[].key'
  ffinav check python/                       where Python and native code disagree
  ffinav rename --key ir.Span Range --format diff | git apply

Exit status: 0 found, 1 nothing found, 2 error. `check` gives 1 for a finding that is an error.";

/// Definition, references and hover across the borders between Python, C++, GPU kernels and MLIR
#[derive(Parser)]
#[command(name = "ffinav", version, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// A directory of the workspace; repeat it for several [default: found from the file]
    #[arg(long = "root", value_name = "DIR", global = true)]
    pub roots: Vec<String>,
    /// How to print [default: text on a terminal, json in a pipe]
    #[arg(long, global = true)]
    pub format: Option<Format>,
    /// What a column counts, in TARGET and in the output
    #[arg(long, value_name = "UNIT", default_value = "byte", global = true)]
    pub column_unit: ColumnUnit,
    /// Lines of context in text output [default: 3 for a single result, else 0]
    #[arg(short = 'C', long, value_name = "N", global = true)]
    pub context: Option<u32>,
    /// Write a snapshot if there is none, and use it
    #[arg(long, global = true, overrides_with = "no_cache")]
    pub cache: bool,
    /// Neither read nor write the snapshot
    #[arg(long, global = true)]
    pub no_cache: bool,
}

impl Arguments {
    pub(super) fn format(&self) -> Format {
        match self.format {
            Some(format) => format,
            None if io::stdout().is_terminal() => Format::Text,
            None => Format::Json,
        }
    }

    /// Why the format does not go with the command, if it does not.
    pub(super) fn misplaced_format(&self) -> Option<&'static str> {
        match (self.format?, &self.command) {
            (Format::Github, Command::Check { .. }) | (Format::Diff, Command::Rename { .. }) => {
                None
            }
            (Format::Github, _) => Some("--format github is only for check"),
            (Format::Diff, _) => Some("--format diff is only for rename"),
            _ => None,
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

    /// Whether `--next` holds. A hover has no results to step through.
    pub(super) fn is_stepping(&self) -> bool {
        match &self.command {
            Command::Def(target) | Command::Refs(target) | Command::Impl(target) => target.next,
            Command::Trace { target, .. } => target.next,
            _ => false,
        }
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Json,
    Text,
    /// path:line:column:text
    Vimgrep,
    /// path:line:column
    Location,
    /// For check: annotations for GitHub Actions
    Github,
    /// For rename: a patch that `git apply` takes
    Diff,
}

#[derive(Subcommand)]
pub enum Command {
    /// Show where a name is registered or defined
    Def(Target),
    /// Show every use of a name, with its definitions and declarations
    Refs(Target),
    /// Show the function, method or class that a registration binds
    Impl(Target),
    /// Describe a name, in Markdown
    Hover(Target),
    /// Follow a call down to the GPU kernels, or a kernel up to its uses in Python
    Trace {
        #[command(flatten)]
        target: Target,
        /// Show the callers instead
        #[arg(long)]
        up: bool,
        /// Also show the paths that reach no kernel or, going up, no use in Python
        #[arg(long)]
        all: bool,
        /// Show at most this many levels below the start
        #[arg(long, value_name = "N")]
        depth: Option<u32>,
    },
    /// List the definitions in the workspace
    List {
        /// A glob on the key or, without wildcards, a substring
        pattern: Option<String>,
        /// Only keys of this kind
        #[arg(long, hide_possible_values = true)]
        kind: Option<Kind>,
    },
    /// List the definitions in one file
    Symbols {
        file: String,
        /// Read the file's unsaved text from standard input
        #[arg(long)]
        stdin: bool,
    },
    /// Report broken links, and faults in GPU and MLIR code
    Check {
        /// Files and directories to report on [default: the whole workspace]
        #[arg(value_name = "PATH")]
        paths: Vec<String>,
        /// Also warn of keys that nothing uses
        #[arg(long)]
        unused: bool,
        /// Read the unsaved text of the one PATH from standard input
        #[arg(long)]
        stdin: bool,
    },
    /// Print a patch that gives a key another name in every language; nothing is written
    #[command(allow_missing_positional = true)]
    Rename {
        /// FILE:LINE:COLUMN, or FILE:LINE for the first key on the line
        #[arg(required_unless_present = "key", conflicts_with = "key")]
        target: Option<String>,
        /// The key's last name from now on: Range for ir.Range
        new: String,
        /// A key instead of a cursor
        #[arg(long, allow_hyphen_values = true)]
        key: Option<String>,
        /// Only a key of this kind, where several have one name
        #[arg(long, hide_possible_values = true)]
        kind: Option<Kind>,
    },
    /// Answer JSON requests from standard input, one line each
    Query,
    /// Manage the optional snapshot
    #[command(subcommand)]
    Cache(CacheAction),
    /// Serve the Language Server Protocol on standard input and output
    Lsp {
        /// Accepted because some clients always pass it
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Show roots, settings, dialects, the snapshot's state and skipped files
    Doctor {
        /// A file or directory in the workspace [default: the working directory]
        path: Option<String>,
    },
    /// Report each name that reading every file gives, but a search would miss
    #[command(hide = true)]
    Audit {
        /// A file or directory in the workspace [default: the working directory]
        path: Option<String>,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
    /// The steps behind the key bindings in helix/config.toml
    Helix {
        /// Helix's process number, which keeps two editors apart
        editor: u32,
        step: HelixStep,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum HelixStep {
    /// Keep the buffer's text for the next step
    Keep,
    Def,
    Refs,
    Impl,
    Hover,
    /// Print the name of a file that shows the trace from the cursor
    Trace,
    /// The same, going up
    Callers,
    /// Print the last jump's status line
    Status,
    /// Print the name of a file that lists the last jump's results
    List,
    /// Print the place that the cursor's line of a list or a trace stands for
    Open,
}

#[derive(Args)]
pub struct Target {
    /// FILE:LINE:COLUMN, or FILE:LINE for the first name on the line that has an answer
    #[arg(required_unless_present = "key", conflicts_with = "key")]
    pub target: Option<String>,
    /// A key instead of a cursor
    #[arg(long, allow_hyphen_values = true)]
    pub key: Option<String>,
    /// Only keys of this kind: function, type, method, field, constant, operator, config, kernel…
    #[arg(long, hide_possible_values = true)]
    pub kind: Option<Kind>,
    /// Read FILE's unsaved text from standard input
    #[arg(long, conflicts_with = "key")]
    pub stdin: bool,
    /// Print one result: the one after the cursor's, or else the first
    #[arg(long)]
    pub next: bool,
}
