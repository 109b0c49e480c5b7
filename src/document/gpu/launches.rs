//! Kernel launches and their sizes.

use super::dimensions::Extents;
use super::evaluate::Evaluator;
use super::file::File;
use super::routines::Routine;
use crate::dialect::cpp::{LaunchCall, launch_at};
use crate::document::finding::{Finding, Severity};
use crate::document::hover::Hover;
use crate::document::markdown::{code, list};
use crate::model::Qualified;
use crate::source::Span;
use crate::syntax::Code;
use crate::workspace::GpuTarget;
use std::ops::Range;

const MOST_THREADS: u64 = 1024;
/// Tokens on either side of a cursor in which its launch is looked for.
const LAUNCH_TOKENS: usize = 400;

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

pub fn all(file: &File) -> Vec<Launch> {
    let calls = (0..file.code().end()).filter_map(|at| launch_at(file.code(), at));
    calls.filter_map(|call| Launch::read(file, call)).collect()
}

pub fn under(file: &File, offset: u32) -> Option<Launch> {
    let cursor = file.token_at(offset)?;
    for at in cursor.saturating_sub(LAUNCH_TOKENS)..cursor + LAUNCH_TOKENS {
        if let Some(call) = launch_at(file.code(), at)
            && stands_for_launch(file.code(), cursor, at, &call)
        {
            return Launch::read(file, call);
        }
    }
    None
}

/// Whether the token `cursor` is the kernel's name, a chevron or the launching macro of the call
/// that was found at `at`.
fn stands_for_launch(code: &Code, cursor: usize, at: usize, call: &LaunchCall) -> bool {
    if call.kernel == Some(cursor) {
        return true;
    }
    // `<<<` is one token, and `>>>` is three.
    let end = call.tokens.end;
    if code.is(at, "<<<") && (cursor == at || (end - 3..end).contains(&cursor)) {
        return true;
    }
    // As in `hipLaunchKernelGGL(HIP_KERNEL_NAME(scale<float>), …)`.
    let word = code.text(cursor);
    call.tokens.contains(&cursor) && (word.ends_with("GGL") || word == "HIP_KERNEL_NAME")
}

/// `256`, or `16 × 16 × 1`.
fn shape([x, y, z]: Extents) -> String {
    if y * z == 1 { x.to_string() } else { format!("{x} × {y} × {z}") }
}

/// A setting as written, and its value if that says more. Nothing, if the launch leaves it out.
fn setting(file: &File, tokens: Option<Range<usize>>, value: Option<String>) -> Option<String> {
    let written = file.written(tokens?);
    Some(match value {
        Some(value) if value != written => format!("{} = {value}", code(written)),
        _ => code(written),
    })
}

/// How a block's threads fill wavefronts of `lanes` lanes.
fn wavefronts(threads: u64, lanes: u64, hardware: &str) -> String {
    let count = threads.div_ceil(lanes);
    let mut item = format!("Wavefronts a block: {count} of {lanes} lanes on {hardware}");
    let idle = count * lanes - threads;
    if idle > 0 {
        item += &format!("; {idle} lanes of the last one are idle");
    }
    item
}

/// The most threads that any of the kernels allows, if they all have launch bounds.
fn loosest_bound(kernels: &[Routine]) -> Option<u64> {
    let bounds: Option<Vec<u64>> = kernels.iter().map(|kernel| kernel.most_threads).collect();
    bounds?.into_iter().max()
}

impl Launch {
    fn read(file: &File, call: LaunchCall) -> Option<Launch> {
        let kernel = call.kernel.filter(|&kernel| file.unit.is_spelled(kernel))?;
        let grid = call.grid.clone().and_then(|tokens| Evaluator::new(file).extents(tokens));
        let block = call.block.clone().and_then(|tokens| Evaluator::new(file).extents(tokens));
        let threads = block.and_then(|[x, y, z]| x.checked_mul(y)?.checked_mul(z));
        let shared_bytes = match call.shared_bytes.clone() {
            Some(tokens) => Evaluator::new(file).number(tokens),
            None => Some(0),
        };

        let grid = setting(file, call.grid, grid.map(shape));
        let block = setting(file, call.block, block.map(shape));
        let shared = setting(file, call.shared_bytes, shared_bytes.map(|bytes| bytes.to_string()));
        let stream = setting(file, call.stream, None);
        let scope = file.outline.path_at(file.code(), kernel);
        Some(Launch {
            kernel: Qualified::new(file.code().path(kernel), scope),
            span: file.unit.span(kernel),
            threads: threads.map(|threads| threads as u64),
            shared_bytes: shared_bytes.map(|bytes| bytes as u64),
            settings: vec![
                format!("Grid: {}", grid.as_deref().unwrap_or("not given")),
                format!("Block: {}", block.as_deref().unwrap_or("not given")),
                format!("Dynamic shared bytes: {}", shared.as_deref().unwrap_or("0")),
                format!("Stream: {}", stream.as_deref().unwrap_or("the default one")),
            ],
        })
    }

    pub fn hover(&self, target: Option<&GpuTarget>) -> Hover {
        let mut items = self.settings.clone();
        if let Some(threads) = self.threads {
            items.push(format!("Threads a block: {threads}"));
            if let Some(target) = target {
                items.push(wavefronts(threads, target.lanes, &target.name));
            } else {
                items.push(wavefronts(threads, 64, "gfx8 and gfx9"));
                items.push(wavefronts(threads, 32, "gfx10 to gfx12, and NVIDIA's warps"));
            }
        }
        Hover::new("launch")
            .text("name", Some(self.kernel.name()))
            .number("threads_per_block", self.threads)
            .number("wavefronts_64", self.threads.map(|threads| threads.div_ceil(64)))
            .number("wavefronts_32", self.threads.map(|threads| threads.div_ceil(32)))
            .say(format!("Launch of {}", code(&self.kernel.written)))
            .say(list(items))
    }

    /// Whether the kernel's definition could show a fault in this launch.
    pub fn depends_on_kernel(&self) -> bool {
        self.threads.is_some() || self.shared_bytes == Some(0)
    }

    /// `kernels` are the overloads that the launch may mean; a fault must hold for them all.
    pub fn findings(&self, kernels: &[Routine]) -> Vec<Finding> {
        let findings = [self.too_many_threads(kernels), self.missing_shared_memory(kernels)];
        findings.into_iter().flatten().collect()
    }

    fn too_many_threads(&self, kernels: &[Routine]) -> Option<Finding> {
        let threads = self.threads?;
        let block = format!("a block of {threads} threads");
        if threads > MOST_THREADS {
            let message = format!("{block} is over the limit of {MOST_THREADS}");
            return Some(Finding::new(Severity::Error, "block-too-large", message));
        }
        let bound = loosest_bound(kernels)?;
        if threads <= bound {
            return None;
        }
        let name = self.kernel.name();
        let message = format!("{block} is over the {bound} that the launch bounds of {name} allow");
        Some(Finding::new(Severity::Error, "launch-bounds-exceeded", message))
    }

    fn missing_shared_memory(&self, kernels: &[Routine]) -> Option<Finding> {
        let is_needed =
            !kernels.is_empty() && kernels.iter().all(|kernel| kernel.needs_dynamic_memory);
        if !is_needed || self.shared_bytes != Some(0) {
            return None;
        }
        let name = self.kernel.name();
        let message =
            format!("{name} uses `extern __shared__` memory, and this launch gives it none");
        Some(Finding::new(Severity::Error, "missing-dynamic-shared", message))
    }
}
