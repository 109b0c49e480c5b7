//! Kernel launches and their sizes.

use super::dimensions::{AXES, Extents};
use super::evaluate::Evaluator;
use super::file::File;
use super::numbers::Numbers;
use super::program::Program;
use super::routines::{self, FixedBlock, Routine};
use super::scopes;
use super::settings::{self, LaunchStatement, LaunchValue, Settings};
use crate::dialect::cpp::{LaunchCall, launch_at};
use crate::document::finding::{Finding, Severity};
use crate::document::hover::Hover;
use crate::document::markdown::{code, list};
use crate::model::Qualified;
use crate::source::{Source, Span};
use crate::syntax::Code;
use crate::workspace::GpuTarget;

const MOST_THREADS: u64 = 1024;
/// Tokens on either side of a cursor in which its launch is looked for.
const LAUNCH_TOKENS: usize = 400;
/// The conditions before a launch that are looked at.
const CONDITIONS: usize = 50;

pub struct Launch {
    pub kernel: Qualified,
    /// The kernel's name.
    pub span: Span,
    /// Where the launch has said what its block is.
    pub block_end: u32,
    /// The name is a variable's, which may hold any kernel.
    pub is_indirect: bool,
    /// The token of the name.
    token: usize,
    settings: Settings,
    /// What the kernel's `__block_size__` puts in place of the launch's block.
    fixed_block: Option<FixedBlock>,
    /// It has a size such as `(32, 64)`.
    has_comma_operator: bool,
    /// They are read only for a launch under a cursor.
    statements: Vec<LaunchStatement>,
}

pub fn all(program: &Program) -> Vec<Launch> {
    let code = program.main.code();
    let calls = (0..code.end()).filter_map(|at| launch_at(code, at));
    let mut launches: Vec<Launch> = calls.filter_map(|call| Launch::read(program, &call)).collect();
    // A macro may repeat its argument.
    launches.sort_by_key(|launch| launch.span);
    launches.dedup_by_key(|launch| launch.span);
    launches
}

pub fn under(program: &Program, offset: u32) -> Option<Launch> {
    let file = &program.main;
    let cursor = file.token_at(offset)?;
    for at in cursor.saturating_sub(LAUNCH_TOKENS)..cursor + LAUNCH_TOKENS {
        if let Some(call) = launch_at(file.code(), at)
            && stands_for_launch(file.code(), cursor, at, &call)
        {
            let launch = Launch::read(program, &call)?;
            return Some(Launch { statements: settings::statements(file, &call), ..launch });
        }
    }
    None
}

/// Whether the token `cursor` is the kernel's name, a chevron, the launching macro or the
/// configuration of the call that was found at `at`.
fn stands_for_launch(code: &Code, cursor: usize, at: usize, call: &LaunchCall) -> bool {
    if call.kernel == Some(cursor) || call.configuration.iter().any(|it| it.contains(&cursor)) {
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

/// Whether a condition before a launch is constant, as in `if (WIDTH > 1024) return;`. Then the
/// launch may be meant for other values of that constant.
pub fn may_be_ruled_out(program: &Program, launch: &Launch) -> bool {
    let file = &program.main;
    let code = program.main.code();
    let Some(head) = file.outline.head_at(launch.token) else { return false };
    let is_constant = |&keyword: &usize| {
        let open = if code.is(keyword + 1, "constexpr") { keyword + 2 } else { keyword + 1 };
        Evaluator::new(program).number(file, code.inside(open)).is_some()
    };
    file.spelling("if", head.start..launch.token).iter().rev().take(CONDITIONS).any(is_constant)
}

/// As in `<<<blocks, (32, 64)>>>`.
fn has_comma_operator(file: &File, call: &LaunchCall) -> bool {
    let code = file.code();
    let mut sizes = call.grid.iter().chain(&call.block);
    sizes.any(|size| code.is(size.start, "(") && code.arguments(size.start).len() > 1)
}

/// `256`, or `16 × 16 × 1`.
fn shape([x, y, z]: Extents) -> String {
    if y * z == 1 { x.to_string() } else { format!("{x} × {y} × {z}") }
}

/// A setting as written, and its value if that says more. Nothing, if the launch leaves it out.
fn shown<T: Copy>(given: &LaunchValue<T>, show: impl Fn(T) -> String) -> Option<String> {
    let written = given.written.as_ref()?;
    Some(match given.value.map(show) {
        Some(value) if value != *written => format!("{} = {value}", code(written)),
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
    fn read(program: &Program, call: &LaunchCall) -> Option<Launch> {
        let file = &program.main;
        let name = call.kernel.filter(|&kernel| file.unit.is_spelled(kernel))?;
        let kernel =
            Qualified::new(file.code().path(name), file.outline.path_at(file.code(), name));
        let settings = Settings::read(program, call);
        let is_indirect = !scopes::in_function(file, name).is_empty();
        // A kernel with a fixed block is launched with none, or with 1.
        let may_be_fixed = settings.block.written.is_none() || settings.block.value == Some([1; 3]);
        let last_size = call.block.as_ref().or(call.configuration.as_ref()).or(call.grid.as_ref());
        Some(Launch {
            span: file.unit.span(name),
            is_indirect,
            token: name,
            block_end: file.unit.extent(last_size.cloned().unwrap_or(name..name + 1)).end,
            settings,
            fixed_block: if may_be_fixed && !is_indirect {
                routines::fixed_block(program, &kernel)
            } else {
                None
            },
            has_comma_operator: has_comma_operator(file, call),
            statements: Vec::new(),
            kernel,
        })
    }

    fn block(&self) -> Option<Extents> {
        self.fixed_block.as_ref().map_or(self.settings.block.value, |fixed| fixed.extents)
    }

    /// In one block.
    pub fn threads(&self) -> Option<u64> {
        let [x, y, z] = self.block()?;
        Some(x.checked_mul(y)?.checked_mul(z)? as u64)
    }

    pub fn hover(&self, source: &Source, target: Option<&GpuTarget>) -> Hover {
        let threads = self.threads();
        let mut items = self.setting_items();
        if let Some(threads) = threads {
            items.push(format!("Threads a block: {threads}"));
            if let Some(target) = target {
                items.push(wavefronts(threads, target.lanes, &target.processor));
            } else {
                items.push(wavefronts(threads, 64, "gfx8 and gfx9"));
                items.push(wavefronts(threads, 32, "gfx10 and later, and NVIDIA's warps"));
            }
        }
        let mut hover = Hover::new("launch")
            .text("name", Some(self.kernel.name()))
            .number("threads_per_block", threads)
            .number("wavefronts_64", threads.map(|threads| threads.div_ceil(64)))
            .number("wavefronts_32", threads.map(|threads| threads.div_ceil(32)))
            .say(format!("Launch of {}", code(&self.kernel.written)))
            .say(list(items));
        if self.has_comma_operator {
            hover =
                hover.say("Of `(a, b)`, the comma operator keeps only `b`. `dim3(a, b)` has both.");
        }
        if !self.statements.is_empty() {
            let item = |statement: &LaunchStatement| {
                let remark = statement.doubt.map(|doubt| format!(", {doubt}")).unwrap_or_default();
                format!(
                    "Line {}{remark}: {}",
                    source.line_of(statement.offset),
                    code(&statement.text)
                )
            };
            hover = hover.say("Set by:").say(list(self.statements.iter().map(item)));
        }
        hover
    }

    fn setting_items(&self) -> Vec<String> {
        let Settings { grid, block, shared_bytes, stream } = &self.settings;
        let mut grid = shown(grid, shape).unwrap_or("not given".to_owned());
        let mut block = shown(block, shape).unwrap_or("not given".to_owned());
        if let Some(fixed) = &self.fixed_block {
            block = match fixed.extents {
                Some(extents) => format!("{}, from the kernel's `__block_size__`", shape(extents)),
                None => "from the kernel's `__block_size__`".to_owned(),
            };
            if fixed.has_cluster {
                grid += ", in clusters";
            }
        }
        let shared = shown(shared_bytes, |bytes| bytes.to_string()).unwrap_or("0".to_owned());
        vec![
            format!("Grid: {grid}"),
            format!("Block: {block}"),
            format!("Dynamic shared bytes: {shared}"),
            format!("Stream: {}", stream.as_deref().map_or("the default one".to_owned(), code)),
        ]
    }

    /// Whether the kernel's definition could show a fault in this launch.
    pub fn depends_on_kernel(&self) -> bool {
        self.threads().is_some() || self.settings.shared_bytes.value == Some(0)
    }

    /// `kernels` are the overloads that the launch may mean; a fault must hold for them all.
    pub fn findings(&self, kernels: &[Routine], target: Option<&GpuTarget>) -> Vec<Finding> {
        let block = self.too_many_threads(kernels).or_else(|| self.too_long_extent(target?));
        block.into_iter().chain(self.missing_shared_memory(kernels)).collect()
    }

    fn too_many_threads(&self, kernels: &[Routine]) -> Option<Finding> {
        let threads = self.threads()?;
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

    fn too_long_extent(&self, target: &GpuTarget) -> Option<Finding> {
        let block = self.block()?;
        let limits = target.block?;
        let axis = (0..AXES.len()).find(|&axis| block[axis] as u64 > limits[axis])?;
        let message = format!(
            "a block has {} threads along {}; {} allows {}",
            block[axis], AXES[axis], target.processor, limits[axis]
        );
        Some(Finding::new(Severity::Error, "block-too-large", message))
    }

    fn missing_shared_memory(&self, kernels: &[Routine]) -> Option<Finding> {
        let is_needed =
            !kernels.is_empty() && kernels.iter().all(|kernel| kernel.needs_dynamic_memory);
        if !is_needed || self.settings.shared_bytes.value != Some(0) {
            return None;
        }
        let name = self.kernel.name();
        let message =
            format!("{name} uses `extern __shared__` memory, and this launch gives it none");
        Some(Finding::new(Severity::Error, "missing-dynamic-shared", message))
    }
}
