//! The commands of a test, and the options that they give to passes.

use super::filecheck::line_around;
use crate::source::Span;
use memchr::memmem;

/// The `radius` of `--blur="radius=3"` or of `blur{radius=3}`.
pub struct GivenOption<'t> {
    pub pass: &'t str,
    pub span: Span,
}

/// What follows the `// RUN:` of a line, or the `// DEFINE:` of a part of such a command.
pub fn command_in(text: &str, line: Span) -> Option<Span> {
    let comment = line.of(text).trim_start();
    let rest = comment.strip_prefix("//").or(comment.strip_prefix('#'))?.trim_start();
    let command = ["RUN:", "DEFINE:", "REDEFINE:"].iter().find_map(|it| rest.strip_prefix(it))?;
    Some(Span { start: line.end - command.len() as u32, end: line.end })
}

/// All commands of a file.
pub fn commands(text: &str) -> Vec<Span> {
    let marks =
        ["RUN:", "DEFINE:"].into_iter().flat_map(|mark| memmem::find_iter(text.as_bytes(), mark));
    let mut starts: Vec<usize> = marks.collect();
    starts.sort_unstable();
    let mut found = Vec::new();
    let mut read_to = 0;
    for start in starts {
        if start >= read_to {
            let line = line_around(text, start as u32);
            read_to = line.end as usize;
            found.extend(command_in(text, line));
        }
    }
    found
}

/// The option under a cursor in a command.
pub fn option_at(text: &str, offset: u32) -> Option<GivenOption<'_>> {
    let command = command_in(text, line_around(text, offset)).filter(|it| it.contains(offset))?;
    let is_in_name = |it: char| it.is_ascii_alphanumeric() || matches!(it, '-' | '_');
    let before = text.get(command.start as usize..offset as usize)?.trim_end_matches(is_in_name);
    let start = command.start as usize + before.len();
    let end = text[start..].find(|it| !is_in_name(it)).map_or(text.len(), |length| start + length);
    let listed =
        before.rsplit_once('{').filter(|(_, options)| !options.contains('}')).map(|(pass, _)| pass);
    let flagged = || {
        let (pass, options) = before.rsplit_once(" -")?.1.split_once('=')?;
        let is_open = options.is_empty()
            || (options.starts_with(['"', '\'']) && !options[1..].contains(['"', '\'']));
        is_open.then_some(pass)
    };
    let pass =
        listed.or_else(flagged)?.rsplit(|it| !is_in_name(it)).next()?.trim_start_matches('-');
    // After an `=` stands a value, unless it is the flag's own.
    let is_value = before.ends_with('=') && !before[..before.len() - 1].ends_with(pass);
    (end > start && !is_value).then(|| GivenOption { pass, span: Span::new(start, end) })
}

/// All options in a file's commands.
pub fn options_given(text: &str) -> Vec<GivenOption<'_>> {
    /// Each option is judged by all of the command before it.
    const LONGEST_COMMAND: u32 = 10_000;
    let mut found = Vec::new();
    for command in commands(text).into_iter().filter(|it| it.end - it.start < LONGEST_COMMAND) {
        let before_options = command.of(text).match_indices(['{', '"', '\'', '=', ' ']);
        let starts = before_options.map(|(at, _)| command.start + at as u32 + 1);
        found.extend(starts.filter_map(|start| option_at(text, start)));
    }
    found
}
