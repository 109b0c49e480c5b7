//! The edits of `rename` as a patch.
//!
//! It is made from the files' bytes, so it keeps their encodings and line ends.
//!
//! Its paths start at the top of the repository, if there is one, so `git apply` takes it there and
//! in the root. It has no `diff --git` line: with one, `git apply` in a deeper directory would pass
//! over the files outside that in silence, and without one it fails.

use super::status::complain;
use crate::model::{Failure, FailureCode, Role};
use crate::query::{Location, Response};
use crate::source::{Span, printable, splice};
use crate::workspace::{paths, work_tree};
use anyhow::Result;
use imara_diff::{Algorithm, Diff, Hunk, InternedInput, Token};
use std::io::{self, IsTerminal, Write};
use std::ops::Range;

/// A path as git reads it: in quotes with octal escapes, unless it is plain.
fn quoted(path: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_graphic() && !matches!(byte, b'"' | b'\\');
    if path.bytes().all(is_plain) {
        return path.to_owned();
    }
    let escaped = |byte: u8| match byte {
        _ if is_plain(byte) || byte == b' ' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", path.bytes().map(escaped).collect::<String>())
}

/// Appends the hunks that make `new` of `old`.
fn write_hunks(old: &[u8], new: &[u8], patch: &mut Vec<u8>) {
    const CONTEXT: u32 = 3;
    let input = InternedInput::new(old, new);
    let changes: Vec<Hunk> = Diff::compute(Algorithm::Myers, &input).hunks().collect();
    let write_lines = |patch: &mut Vec<u8>, mark: u8, side: &[Token], lines: Range<u32>| {
        for line in
            side[lines.start as usize..lines.end as usize].iter().map(|it| input.interner[*it])
        {
            patch.push(mark);
            patch.extend(line);
            if !line.ends_with(b"\n") {
                patch.extend(b"\n\\ No newline at end of file\n");
            }
        }
    };
    for near in changes.chunk_by(|one, next| next.before.start - one.before.end <= 2 * CONTEXT) {
        let first = &near[0];
        let last = &near[near.len() - 1];
        let above = first.before.start.min(CONTEXT);
        let below = (input.before.len() as u32 - last.before.end).min(CONTEXT);
        // `3,7` for seven lines from the third, and `3` for that one alone.
        let stretch = |start: u32, end: u32| match above + end - start + below {
            1 => format!("{}", start - above + 1),
            count => format!("{},{count}", start - above + 1),
        };
        let before = stretch(first.before.start, last.before.end);
        let after = stretch(first.after.start, last.after.end);
        patch.extend(format!("@@ -{before} +{after} @@\n").bytes());
        let mut written_to = first.before.start - above;
        for change in near {
            write_lines(patch, b' ', &input.before, written_to..change.before.start);
            write_lines(patch, b'-', &input.before, change.before.clone());
            write_lines(patch, b'+', &input.after, change.after.clone());
            written_to = change.before.end;
        }
        write_lines(patch, b' ', &input.before, written_to..written_to + below);
    }
}

/// The patch of one file, whose edits are in order.
fn of_file(relative: &str, results: &[Location]) -> Result<Vec<u8>, Failure> {
    let path = &results[0].path;
    let unreadable =
        |cause: String| Failure::new(FailureCode::UnreadableFile, format!("{path} {cause}"));
    let old =
        std::fs::read(path).map_err(|error| unreadable(format!("cannot be read: {error}")))?;
    let edits: Vec<(Span, &str)> =
        results.iter().map(|it| (it.span, it.new_text.as_deref().unwrap_or(""))).collect();
    let new = splice(&old, &results[0].source.text, &edits).ok_or_else(|| {
        unreadable("has changed, or has bytes that its encoding does not allow".to_owned())
    })?;

    // In a directory called `a` or `b`, Git would take that prefix for the directory itself.
    let is_ambiguous = matches!(relative.split_once('/'), Some(("a" | "b", _)));
    let sides = if is_ambiguous { ["old", "new"] } else { ["a", "b"] };
    let [before, after] = sides.map(|side| quoted(&format!("{side}/{relative}")));
    let mut patch = format!("--- {before}\n+++ {after}\n").into_bytes();
    write_hunks(&old, &new, &mut patch);
    Ok(patch)
}

pub fn write(response: &Response, output: &mut impl Write) -> Result<()> {
    // Without its definition, the patch would break every use that it renames.
    let is_outside = |result: &&Location| paths::below(&response.root, &result.path).is_none();
    if let Some(definition) =
        response.results.iter().filter(is_outside).find(|it| it.role == Role::Definition)
    {
        let message = format!(
            "{} is defined in {}, and a patch cannot reach outside the first root; \
             give one root that holds both, or rename in an editor",
            definition.key, definition.path
        );
        return Err(Failure::new(FailureCode::CannotRename, message).into());
    }

    let top = work_tree(&response.root).unwrap_or(&response.root);
    let mut patch = Vec::new();
    for results in response.results.chunk_by(|a, b| a.path == b.path) {
        match paths::below(top, &results[0].path).filter(|_| !is_outside(&&results[0])) {
            Some(relative) => patch.extend(of_file(relative, results)?),
            None => complain(&format!(
                "ffinav: skipped {}: it is outside the first root",
                results[0].path
            )),
        }
    }
    if !io::stdout().is_terminal() {
        return Ok(output.write_all(&patch)?);
    }
    for line in String::from_utf8_lossy(&patch).lines() {
        writeln!(output, "{}", printable(line))?;
    }
    Ok(())
}
