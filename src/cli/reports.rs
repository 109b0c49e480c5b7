//! Printing `doctor` and `cache`.

use super::options::Format;
use crate::index::SnapshotState;
use crate::protocol::{VERSION, write_report};
use crate::query::{CacheAction, CacheReport, Engine, Request, Setting};
use crate::source::{counted, printable};
use crate::workspace::Census;
use anyhow::Result;
use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

/// A build that is quicker than this shows no progress.
const PATIENCE: Duration = Duration::from_millis(300);

fn describe(report: &CacheReport) -> String {
    let size =
        format!("{} files, {:.1} MB, {}", report.files, report.bytes as f64 / 1e6, report.path);
    match report.state {
        SnapshotState::Missing => "none; `ffinav cache build` writes one".to_owned(),
        SnapshotState::Fresh => format!("fresh ({size})"),
        SnapshotState::Stale => format!("stale; the next query reads what changed ({size})"),
        SnapshotState::Unusable => format!(
            "damaged, or made by another build or for other settings; the next query rebuilds it ({})",
            report.path
        ),
    }
}

pub fn cache(
    engine: &mut Engine,
    action: CacheAction,
    request: &Request,
    format: Format,
    output: &mut impl Write,
) -> Result<()> {
    let start = Instant::now();
    let is_watched = io::stderr().is_terminal();
    let show = |text: &str| {
        if is_watched && start.elapsed() > PATIENCE {
            let _ = write!(io::stderr(), "\r{text:<40}\r");
        }
    };
    let progress = |done: usize, total: usize| {
        if done.is_multiple_of(64) {
            show(&format!("reading file {done} of {total}"));
        }
    };
    let report = engine.cache(action, request, &progress);
    // This wipes the progress line, also before an error is shown.
    show("");
    let report = report?;
    match format {
        Format::Json => write_report(output, &report)?,
        _ => writeln!(output, "snapshot: {}", printable(&describe(&report)))?,
    }
    Ok(())
}

fn write_setting(setting: Setting, output: &mut impl Write) -> io::Result<()> {
    section("version", [format!("{}, protocol {VERSION}", setting.binary_version)], output)?;
    section("roots", setting.roots, output)?;
    section("config", setting.config, output)
}

/// `doctor --brief`.
pub fn setting(
    engine: &mut Engine,
    request: &Request,
    format: Format,
    output: &mut impl Write,
) -> Result<()> {
    let setting = engine.setting(request)?;
    if format == Format::Json {
        return Ok(write_report(output, &setting)?);
    }
    Ok(write_setting(setting, output)?)
}

pub fn doctor(
    engine: &mut Engine,
    request: &Request,
    format: Format,
    output: &mut impl Write,
) -> Result<()> {
    let report = engine.doctor(request)?;
    if format == Format::Json {
        return Ok(write_report(output, &report)?);
    }
    let files = report.files.iter().map(|(language, count)| format!("{language}: {count}"));
    let dialects = report.dialects.iter().map(|(name, count)| {
        let unused = report.unused.get(name).copied().unwrap_or(0);
        format!("{name}: {}, {unused} with no known use", counted(*count, "definition"))
    });
    write_setting(report.setting, output)?;
    if !report.installed.is_empty() {
        section("installed", report.installed, output)?;
    }
    section("files", files, output)?;
    section("frameworks", dialects, output)?;
    section("snapshot", report.snapshot.iter().map(describe), output)?;
    section("skipped", left_out(&report.left_out).into_iter().chain(report.skipped), output)?;
    Ok(())
}

fn left_out(census: &Census) -> Vec<String> {
    let mut lines = Vec::new();
    for (extension, count) in &census.unread {
        lines.push(format!(".{extension} files, which ffinav cannot read: {count}"));
    }
    if census.ignored > 0 {
        lines
            .push(format!("source files that are hidden, ignored or excluded: {}", census.ignored));
    }
    if census.symbolic_links > 0 {
        lines.push(format!("symbolic links, which are not followed: {}", census.symbolic_links));
    }
    lines
}

/// One item on each line, with the title beside the first.
fn section(
    title: &str,
    items: impl IntoIterator<Item = String>,
    output: &mut impl Write,
) -> io::Result<()> {
    let mut items = items.into_iter();
    let first = items.next().unwrap_or_else(|| "none".to_owned());
    writeln!(output, "{title:<12}{}", printable(&first))?;
    for item in items {
        writeln!(output, "{:<12}{}", "", printable(&item))?;
    }
    Ok(())
}
