//! Findings as the workflow commands from which GitHub Actions makes annotations.

use crate::document::Severity;
use crate::query::{Location, Related};
use crate::source::printable;
use crate::workspace::paths;
use std::io::{self, Write};

/// Text after the `::`. A line break there would start another command.
fn message(text: &str) -> String {
    printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned()
}

/// The value of a property, which also ends at a comma or a colon.
fn property(text: &str) -> String {
    message(text).replace(':', "%3A").replace(',', "%2C")
}

/// As in `::error file=a.py,line=3,endLine=3,col=9,endColumn=13,title=ffinav unresolved-key::…`.
pub fn write(results: &[Location], output: &mut impl Write) -> io::Result<()> {
    // GitHub wants paths from the top of the checkout, wherever the step runs.
    let top = std::env::var("GITHUB_WORKSPACE").unwrap_or_else(|_| ".".to_owned());
    let top = paths::resolve(&top).unwrap_or_default();
    let relative = |path: &str| paths::below(&top, path).unwrap_or(path).to_owned();

    for result in results {
        let Some(finding) = &result.finding else { continue };
        let level = match finding.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
        };
        let mut text = finding.message.clone();
        for Related { at, message } in &result.related {
            text.push_str(&format!("\n{}:{}: {message}", relative(&at.path), at.line));
        }
        let file = property(&relative(&result.path));
        let range = result.range;
        let lines = format!("line={},endLine={}", range.line, range.end_line);
        let columns = format!("col={},endColumn={}", range.column, range.end_column);
        writeln!(
            output,
            "::{level} file={file},{lines},{columns},title=ffinav {}::{}",
            finding.code,
            message(&text)
        )?;
    }
    Ok(())
}
