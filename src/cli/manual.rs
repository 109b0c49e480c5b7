//! The manual page. It is one page, with a part for each command.

use super::help;
use clap::{Arg, Command};
use roff::{Inline, Roff, bold, italic, roman};

const ENVIRONMENT: [(&str, &str); 3] = [
    ("FFINAV_CACHE_DIR", "where snapshots are kept, instead of the system's cache directory"),
    ("FFINAV_LOG", "with the value debug, standard error shows how an answer came about"),
    ("NO_COLOR", "turns colour off, unless --color always is given"),
];

const FILES: [(&str, &str); 2] = [
    (".ffinav.toml", "a project's optional settings; its directory is the one that is searched"),
    (".gitignore, .ignore, .rgignore", "name the files that are not searched"),
];

pub fn render() -> String {
    let mut top = help::command().disable_help_subcommand(true);
    top.build();
    let source = concat!("ffinav ", env!("CARGO_PKG_VERSION"));
    let mut page = Roff::new();
    page.control("TH", ["ffinav", "1", "\"\"", source]);
    page.control("SH", ["NAME"]).text([roman(format!("ffinav - {}", about(&top)))]);
    page.control("SH", ["SYNOPSIS"]).text(usage(&top));
    page.control("SH", ["DESCRIPTION"]).text([roman(help::DESCRIPTION)]);

    page.control("SH", ["TARGET"]).text([roman("What a command is asked about is one of:")]);
    add_terms(&mut page, &help::TARGETS);
    page.control("SH", ["COMMANDS"]);
    add_commands(&mut page, &top);
    page.control("SH", ["OPTIONS"]);
    page.text([roman("The shared options may stand before or after the command.")]);
    for option in top.get_arguments() {
        add_argument(&mut page, option);
    }

    page.control("SH", ["EXIT STATUS"]).text([roman(help::EXIT_STATUS)]);
    for (title, terms) in
        [("ENVIRONMENT", &ENVIRONMENT[..]), ("FILES", &FILES), ("EXAMPLES", &help::EXAMPLES)]
    {
        page.control("SH", [title]);
        add_terms(&mut page, terms);
    }
    page.render()
}

fn about(command: &Command) -> String {
    command.get_about().map(ToString::to_string).unwrap_or_default()
}

fn usage(command: &Command) -> Vec<Inline> {
    let usage = command.clone().render_usage().to_string();
    vec![bold(usage.trim_start_matches("Usage: "))]
}

fn add_terms(page: &mut Roff, terms: &[(&str, &str)]) {
    for (term, meaning) in terms {
        page.control("TP", []).text([bold(*term)]).text([roman(*meaning)]);
    }
}

/// Adds the commands of `parent`, and in place of a group such as `cache`, its members.
fn add_commands(page: &mut Roff, parent: &Command) {
    for command in parent.get_subcommands().filter(|command| !command.is_hide_set()) {
        if command.has_subcommands() {
            add_commands(page, command);
            continue;
        }
        page.control("SS", []).text(usage(command));
        page.text([roman(format!("{}.", about(command)))]);
        for alias in command.get_visible_aliases() {
            page.text([roman("It is also called "), bold(alias), roman(".")]);
        }

        let mut shared = Vec::new();
        for argument in command.get_arguments().filter(|it| !it.is_hide_set()) {
            // Each command has formats of its own.
            if argument.is_global_set() && argument.get_id() != "format" {
                shared.extend(argument.get_long().map(|long| format!("--{long}")));
            } else if argument.get_id() != "help" {
                add_argument(page, argument);
            }
        }
        if !shared.is_empty() {
            page.control("PP", []).text([roman(format!("Shared options: {}.", shared.join(", ")))]);
        }
    }
}

/// As in `-C, --context N`, with its description below.
fn add_argument(page: &mut Roff, argument: &Arg) {
    let mut head = Vec::new();
    if let Some(short) = argument.get_short() {
        head.extend([bold(format!("-{short}")), roman(", ")]);
    }
    if let Some(long) = argument.get_long() {
        head.push(bold(format!("--{long}")));
    }
    let mut description = argument.get_help().map(ToString::to_string).unwrap_or_default();
    if argument.get_action().takes_values() {
        if !head.is_empty() {
            head.push(roman(" "));
        }
        head.extend(
            argument.get_value_names().into_iter().flatten().map(|name| italic(name.as_str())),
        );
        let values = argument.get_possible_values();
        if !values.is_empty() && !argument.is_hide_possible_values_set() {
            let names: Vec<&str> = values.iter().map(|value| value.get_name()).collect();
            description += &format!(" [possible values: {}]", names.join(", "));
        }
        for default in argument.get_default_values() {
            description += &format!(" [default: {}]", default.display());
        }
    }
    page.control("TP", []).text(head).text([roman(description)]);
}
