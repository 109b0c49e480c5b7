//! The commands, and their own arguments.

use super::options::{Format, Options};
use crate::model::Kind;
use crate::query::CacheAction;
use clap::{ArgGroup, Args, Parser, Subcommand, ValueEnum, ValueHint};

/// Definition, references and hover across the borders between Python, C++, GPU kernels and MLIR
#[derive(Parser)]
#[command(name = "ffinav", version)]
pub struct CommandLine {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub options: Options,
}

impl CommandLine {
    /// Why the format does not go with the command, if it does not.
    pub(super) fn misplaced_format(&self) -> Option<&'static str> {
        if matches!(self.command, Command::Trace { kernels: true, .. })
            && self.options.format() != Format::Text
        {
            return Some("--kernels is only for text; in JSON, select the results by their `kind`");
        }
        match (self.options.format?, &self.command) {
            (Format::Github, Command::Check { .. }) | (Format::Diff, Command::Rename { .. }) => {
                None
            }
            (Format::Vimgrep | Format::Location, Command::Stubs { .. }) => {
                Some("stubs are printed as text or as json")
            }
            (Format::Github, _) => Some("--format github is only for check"),
            (Format::Diff, _) => Some("--format diff is only for rename"),
            _ => None,
        }
    }

    /// Whether `--next` holds. A hover has no results to step through.
    pub(super) fn is_stepping(&self) -> bool {
        match &self.command {
            Command::Def(target) | Command::Refs(target) | Command::Impl { target, .. } => {
                target.next
            }
            Command::Trace { target, .. } => target.next,
            _ => false,
        }
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Show where a name is registered or defined
    #[command(visible_alias = "definition")]
    Def(TargetArguments),
    /// Show every use of a name, with its definitions and declarations
    #[command(visible_alias = "references")]
    Refs(TargetArguments),
    /// Show the function, method or class that a registration binds
    #[command(visible_alias = "implementation")]
    Impl {
        #[command(flatten)]
        target: TargetArguments,
        /// For an operator, also its derivative, shape function, decomposition and other parts
        #[arg(long)]
        all: bool,
    },
    /// Describe a name, in Markdown
    #[command(mut_arg("next", |next| next.hide(true)))]
    Hover(TargetArguments),
    /// Follow a call down to the GPU kernels, or a kernel up to its uses in Python
    Trace {
        #[command(flatten)]
        target: TargetArguments,
        /// Show the callers instead
        #[arg(long)]
        up: bool,
        /// Also show the paths that reach no kernel or, going up, no use in Python
        #[arg(long)]
        all: bool,
        /// Show at most this many levels below the start
        #[arg(long, value_name = "N")]
        depth: Option<u32>,
        /// Only what runs for this dispatch key, such as CUDA
        #[arg(long, value_name = "NAME", value_hint = ValueHint::Other)]
        backend: Option<String>,
        /// Print the kernels, libraries and gaps, each once, without the tree
        #[arg(long, conflicts_with = "up")]
        kernels: bool,
    },
    /// List the keys of the project
    List {
        /// A part of the key, or a glob on all of it. Case matters if it has a capital letter
        pattern: Option<String>,
        /// Let case matter, even if PATTERN is in lower case
        #[arg(short = 's', long)]
        case_sensitive: bool,
        /// Only keys of this kind
        #[arg(long, hide_possible_values = true)]
        kind: Option<Kind>,
    },
    /// List the keys that one file defines
    Symbols {
        /// A source file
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
        /// Leave out the findings in FILE, the saved output of `check --json`
        #[arg(long, value_name = "FILE")]
        baseline: Option<String>,
        /// Read the unsaved text of the one PATH from standard input
        #[arg(long)]
        stdin: bool,
    },
    /// Print a patch that gives a key another name in every language; nothing is written
    #[command(allow_missing_positional = true)]
    Rename {
        /// A place in a file
        #[arg(required_unless_present = "key", conflicts_with = "key")]
        target: Option<String>,
        /// What follows the key's last dot or :: from now on, as Extent in ir.Extent
        new: String,
        /// A key instead of a place
        #[arg(long, allow_hyphen_values = true, value_hint = ValueHint::Other)]
        key: Option<String>,
        /// Only a key of this kind, where several have one name
        #[arg(long, hide_possible_values = true)]
        kind: Option<Kind>,
    },
    /// Find the source of what a tool printed: kernel names, a profile, a backtrace or an error message
    Locate {
        /// The text, or a gzipped profile [default: standard input]
        file: Option<String>,
    },
    /// List the keys and the tests that can reach a change, as in `git diff | ffinav affected`
    Affected {
        /// A unified diff whose new side is the workspace [default: standard input]
        file: Option<String>,
    },
    /// Make .pyi files for native modules, so that a type checker knows them without a build
    #[command(group = ArgGroup::new("destination"))]
    Stubs {
        /// A module's name, with or without its packages [default: all, but for those of tests]
        #[arg(value_name = "MODULE", value_hint = ValueHint::Other)]
        modules: Vec<String>,
        /// Write them below DIR instead of printing them
        #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, group = "destination")]
        out: Option<String>,
        /// Write each into its Python package, where the built module would be
        #[arg(long, group = "destination")]
        in_place: bool,
        /// Write nothing, and end with 1 if the files are not up to date
        #[arg(long, requires = "destination")]
        check: bool,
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
        /// End when this process, the editor, has ended
        #[arg(long = "clientProcessId", value_name = "PID")]
        client_process: Option<u32>,
    },
    /// Show what is searched, which frameworks are found there, and what is skipped
    Doctor {
        /// Show only the version, the roots and the settings, which reads no source
        #[arg(long)]
        brief: bool,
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
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    Man,
    /// Run a step of the key bindings for Helix
    Helix {
        /// Helix's process number, which keeps two editors apart
        editor: u32,
        /// What to do
        step: HelixStep,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum HelixStep {
    /// Keep the buffer's text for the next step
    Keep,
    /// Print the place of the next definition
    Def,
    /// The same for references
    Refs,
    /// The same for implementations
    Impl,
    /// Print the hover
    Hover,
    /// Print the name of a file that shows the trace from the cursor
    Trace,
    /// The same, going up
    Callers,
    /// Print the name of a file that shows the source of the kept text
    Locate,
    /// Print the last jump's status line
    Status,
    /// Print the name of a file that shows the last jump's results
    Results,
    /// Print the place that the cursor's line of a list or a trace stands for
    Open,
}

#[derive(Args)]
pub struct TargetArguments {
    /// A place in a file
    #[arg(required_unless_present = "key", conflicts_with = "key")]
    pub target: Option<String>,
    /// A key instead of a place
    #[arg(long, allow_hyphen_values = true, value_hint = ValueHint::Other)]
    pub key: Option<String>,
    /// Only keys of this kind: function, type, method, field, constant, operator, config, kernel…
    #[arg(long, hide_possible_values = true)]
    pub kind: Option<Kind>,
    /// Read FILE's unsaved text from standard input
    #[arg(long, conflicts_with = "key")]
    pub stdin: bool,
    /// Print one result: the one after TARGET's own, or else the first
    #[arg(long)]
    pub next: bool,
}
