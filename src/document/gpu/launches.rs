//! Kernel launches and their sizes.

use super::{Document, Routine};
use crate::dialect::cpp::{LaunchCall, launch_at};
use crate::document::markdown::{code, list};
use crate::document::{Finding, Hover, Severity};
use crate::model::Qualified;
use crate::source::Span;
use crate::workspace::GpuTarget;
use std::ops::Range;

const MOST_THREADS: u64 = 1024;

pub struct Launch {
    pub kernel: Qualified,
    /// The kernel's name.
    pub span: Span,
    threads: Option<u64>,
    /// 0 also where the launch gives none.
    shared_bytes: Option<u64>,
    /// Each setting as written, with its value where that differs.
    settings: Vec<String>,
}

impl Document<'_> {
    fn launch(&self, call: LaunchCall) -> Option<Launch> {
        let kernel = call.kernel.filter(|&kernel| self.unit.is_spelled(kernel))?;
        let extents =
            |tokens: &Option<Range<usize>>| self.evaluated(|| self.dimensions(tokens.clone()?));
        let (grid, block) = (extents(&call.grid), extents(&call.block));
        let shared_bytes = call
            .shared_bytes
            .clone()
            .map_or(Some(0), |tokens| self.evaluated(|| self.number(tokens)));
        let shape = |extents: Option<[i64; 3]>| {
            extents.map(
                |[x, y, z]| if y * z == 1 { x.to_string() } else { format!("{x} × {y} × {z}") },
            )
        };
        let setting =
            |title: &str, tokens: &Option<Range<usize>>, value: Option<String>, default: &str| {
                match tokens.clone().map(|tokens| self.written(tokens)) {
                    Some(written) => format!(
                        "{title}: {}{}",
                        code(written),
                        value
                            .filter(|value| value != written)
                            .map(|value| format!(" = {value}"))
                            .unwrap_or_default()
                    ),
                    None => format!("{title}: {default}"),
                }
            };
        Some(Launch {
            kernel: Qualified::new(
                self.code().path(kernel),
                self.outline.path_at(self.code(), kernel),
            ),
            span: self.unit.span(kernel),
            threads: block
                .and_then(|[x, y, z]| x.checked_mul(y)?.checked_mul(z))
                .map(|threads| threads as u64),
            shared_bytes: shared_bytes.map(|bytes| bytes as u64),
            settings: vec![
                setting("Grid", &call.grid, shape(grid), "not given"),
                setting("Block", &call.block, shape(block), "not given"),
                setting(
                    "Dynamic shared bytes",
                    &call.shared_bytes,
                    shared_bytes.map(|bytes| bytes.to_string()),
                    "0",
                ),
                setting("Stream", &call.stream, None, "the default one"),
            ],
        })
    }

    pub fn launches(&self) -> Vec<Launch> {
        (0..self.code().end()).filter_map(|at| self.launch(launch_at(self.code(), at)?)).collect()
    }

    /// The launch whose kernel's name, chevrons or launching macro are under a cursor.
    pub fn launch_under(&self, offset: u32) -> Option<Launch> {
        let (code, cursor) = (self.code(), self.token_at(offset)?);
        let is_on = |at: usize, call: &LaunchCall| {
            let is_chevron = code.is(at, "<<<")
                && (cursor == at || (call.tokens.end - 3..call.tokens.end).contains(&cursor));
            let is_macro = call.tokens.contains(&cursor)
                && (code.text(cursor).ends_with("GGL") || code.is(cursor, "HIP_KERNEL_NAME"));
            call.kernel == Some(cursor) || is_chevron || is_macro
        };
        self.launch(
            (cursor.saturating_sub(400)..cursor + 400)
                .find_map(|at| launch_at(code, at).filter(|call| is_on(at, call)))?,
        )
    }
}

impl Launch {
    pub fn hover(&self, target: Option<&GpuTarget>) -> Hover {
        let groups = |lanes: u64| self.threads.map(|threads| threads.div_ceil(lanes));
        let widths = match target {
            Some(target) => vec![(target.lanes, format!("on {}", target.name))],
            None => vec![
                (64, "on gfx8 and gfx9".to_owned()),
                (32, "on gfx10 to gfx12, and NVIDIA's warps".to_owned()),
            ],
        };
        let counts = widths.into_iter().filter_map(|(lanes, place)| {
            let (count, threads) = groups(lanes).zip(self.threads)?;
            let idle = Some(count * lanes - threads)
                .filter(|idle| *idle > 0)
                .map(|idle| format!("; {idle} lanes of the last one are idle"));
            Some(format!(
                "Wavefronts a block: {count} of {lanes} lanes {place}{}",
                idle.unwrap_or_default()
            ))
        });
        Hover::new("launch")
            .text("name", Some(self.kernel.name()))
            .number("threads_per_block", self.threads)
            .number("wavefronts_64", groups(64))
            .number("wavefronts_32", groups(32))
            .say(format!("Launch of {}", code(&self.kernel.written)))
            .say(list(
                self.settings
                    .iter()
                    .cloned()
                    .chain(self.threads.map(|threads| format!("Threads a block: {threads}")))
                    .chain(counts),
            ))
    }

    /// Whether the kernel's definition could show a fault in this launch.
    pub fn depends_on_kernel(&self) -> bool {
        self.threads.is_some() || self.shared_bytes == Some(0)
    }

    /// `kernels` are the overloads that the launch may mean; a fault must hold for them all.
    pub fn findings(&self, kernels: &[Routine]) -> Vec<Finding> {
        let (name, mut findings) = (self.kernel.name(), Vec::new());
        let bound = kernels
            .iter()
            .map(|kernel| kernel.most_threads)
            .collect::<Option<Vec<_>>>()
            .and_then(|bounds| bounds.into_iter().max());
        let mut report =
            |code, message| findings.push(Finding::new(Severity::Error, code, message));
        match (self.threads, bound) {
            (Some(threads), _) if threads > MOST_THREADS => report(
                "block-too-large",
                format!("a block of {threads} threads is over the limit of {MOST_THREADS}"),
            ),
            (Some(threads), Some(bound)) if threads > bound => {
                report(
                    "launch-bounds-exceeded",
                    format!(
                        "a block of {threads} threads is over the {bound} that the launch bounds of {name} allow"
                    ),
                );
            }
            _ => {}
        }
        if self.shared_bytes == Some(0)
            && !kernels.is_empty()
            && kernels.iter().all(|kernel| kernel.needs_dynamic_memory)
        {
            report(
                "missing-dynamic-shared",
                format!("{name} uses `extern __shared__` memory, and this launch gives it none"),
            );
        }
        findings
    }
}
