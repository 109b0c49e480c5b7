//! Printing `doctor` and `cache`.

use super::args::Format;
use crate::index::SnapshotState;
use crate::protocol::{VERSION, write_report};
use crate::query::{CacheAction, CacheReport, Engine, Request};
use crate::source::printable;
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
    let (start, is_watched) = (Instant::now(), io::stderr().is_terminal());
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
    show("");
    match format {
        Format::Json => write_report(output, &report?)?,
        _ => writeln!(output, "snapshot: {}", printable(&describe(&report?)))?,
    }
    Ok(())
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
    let sections = [
        ("version", vec![format!("{}, protocol {VERSION}", report.binary_version)]),
        ("roots", report.roots),
        ("config", report.config),
        (
            "files",
            report.files.iter().map(|(language, count)| format!("{language}: {count}")).collect(),
        ),
        (
            "dialects",
            report
                .dialects
                .iter()
                .map(|(dialect, count)| format!("{dialect}: {count} definitions"))
                .collect(),
        ),
        ("snapshot", report.snapshot.iter().map(describe).collect()),
        ("skipped", report.skipped),
    ];
    for (title, items) in sections {
        let items = if items.is_empty() { vec!["none".to_owned()] } else { items };
        for (number, item) in items.iter().enumerate() {
            writeln!(output, "{:<10}{}", if number == 0 { title } else { "" }, printable(item))?;
        }
    }
    Ok(())
}
