//! What `--help` and the manual page say beyond the arguments' own descriptions.

use super::args::CommandLine;
use clap::{Arg, Command, CommandFactory, FromArgMatches};

pub const DESCRIPTION: &str = "\
A key is a name that joins two languages: C++ registers \"ir.Span\", and Python calls it as _ffi_api.Span. \
ffinav finds a key's definition and uses by reading source text. It needs no build and no set-up.";

/// The ways to say what a command is asked about.
pub const TARGETS: [(&str, &str); 4] = [
    ("FILE:LINE:COLUMN", "the name at that place; both numbers count from 1"),
    ("FILE:LINE", "the first name on that line that has an answer"),
    (
        "FILE:LINE:COLUMN:TEXT",
        "a line of rg --vimgrep: the first name with an answer from COLUMN on",
    ),
    ("--key KEY", "a key by its name, such as ir.Span"),
];

pub const EXAMPLES: [(&str, &str); 10] = [
    ("ffinav def python/tvm/ir/base.py:68:23", "where the name at that place is registered"),
    ("ffinav refs --key ir.Span", "every use of a key, in every language"),
    ("ffinav impl python/tvm/ir/base.py:68", "the C++ function behind the first key on that line"),
    ("ffinav trace layers/norm.py:41", "the kernels that this call runs"),
    ("ffinav locate trace.json.gz", "the source of each kernel in a profile"),
    ("git diff | ffinav affected", "the keys and the tests that can reach a change"),
    ("ffinav stubs --in-place", "a .pyi file for each native module"),
    ("ffinav list span", "the keys that hold span, in either case"),
    ("ffinav check python/", "where Python and native code disagree"),
    ("ffinav rename --key ir.Span Extent", "a patch that makes it ir.Extent"),
];

pub const EXIT_STATUS: &str = "0 if something was found, 1 if nothing was, and 2 for an error. check gives 1 if it finds an error.";

/// The shared options that make a difference to a command, by their ids.
fn shared_options_of(command: &str) -> &'static [&'static str] {
    match command {
        "def" | "refs" | "impl" | "trace" | "list" | "symbols" | "check" => {
            &["roots", "format", "json", "color", "context", "column_unit", "cache", "no_cache"]
        }
        "locate" | "affected" => {
            &["roots", "format", "json", "color", "column_unit", "cache", "no_cache"]
        }
        "hover" | "rename" => &["roots", "format", "json", "column_unit", "cache", "no_cache"],
        "query" => &["roots", "column_unit", "cache", "no_cache"],
        "doctor" | "stubs" => &["roots", "format", "json", "cache", "no_cache"],
        "cache" => &["roots", "format", "json"],
        "lsp" | "helix" => &["roots", "cache", "no_cache"],
        _ => &[],
    }
}

fn format_help(command: &str) -> String {
    let (on_terminal, others) = match command {
        "check" => ("text", ", vimgrep, location, or github for GitHub Actions"),
        "rename" => ("diff", ", vimgrep or location"),
        "hover" | "doctor" | "cache" | "stubs" => ("text", ""),
        _ => ("text", ", vimgrep (path:line:column:text) or location (path:line:column)"),
    };
    format!("How to print: {on_terminal} (the default on a terminal), json (in a pipe){others}")
}

/// Gives a command its own copy of each shared option. One that does not apply is hidden, and still
/// accepted, so that a script may pass the same options to every command.
fn with_shared_options(mut command: Command, shared: &[Arg]) -> Command {
    let name = command.get_name().to_owned();
    for option in shared {
        let id = option.get_id().as_str();
        let mut shown = option.clone().hide(!shared_options_of(&name).contains(&id));
        if id == "format" {
            shown = shown.help(format_help(&name)).hide_possible_values(true);
        }
        command = command.arg(shown);
    }
    command
}

/// A title, and two columns below it.
fn table(title: &str, rows: &[(&str, &str)]) -> String {
    let width = rows.iter().map(|(first, _)| first.len()).max().unwrap_or(0);
    let lines = rows.iter().map(|(first, second)| format!("\n  {first:width$}  {second}"));
    format!("{title}:{}", lines.collect::<String>())
}

/// The whole command line, as it is parsed and described.
pub fn command() -> Command {
    let targets = table("TARGET", &TARGETS);
    let examples = table("Examples", &EXAMPLES);
    let top = CommandLine::command().after_help(format!(
        "{DESCRIPTION}\n\n{targets}\n\n{examples}\n\nExit status: {EXIT_STATUS}"
    ));
    let shared: Vec<Arg> = top.get_arguments().filter(|it| it.is_global_set()).cloned().collect();
    top.mut_subcommands(|command| {
        let command = with_shared_options(command, &shared);
        let has_target = command.get_arguments().any(|it| it.get_id() == "target");
        if has_target { command.after_help(&targets) } else { command }
    })
}

/// This process's arguments. It ends here if they are wrong, or ask for help.
pub fn parse() -> CommandLine {
    CommandLine::from_arg_matches(&command().get_matches()).unwrap_or_else(|error| error.exit())
}

/// The command without its hidden ones, which the generators of completions would offer too.
pub fn offered() -> Command {
    let whole = command();
    let shown = whole.get_subcommands().filter(|it| !it.is_hide_set()).cloned();
    Command::new("ffinav")
        .version(env!("CARGO_PKG_VERSION"))
        .args(whole.get_arguments().cloned())
        .subcommands(shown)
}
