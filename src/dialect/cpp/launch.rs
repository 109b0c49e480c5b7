//! The forms of a kernel launch.

use super::arguments::callable;
use crate::syntax::Code;
use std::ops::Range;

/// Tokens that are searched for the end of a launch's configuration.
const CONFIGURATION: usize = 400;

/// A launch, as ranges of tokens.
pub struct LaunchCall {
    /// The last word of the kernel's name.
    pub kernel: Option<usize>,
    /// From the start of the launch to the end of its configuration.
    pub tokens: Range<usize>,
    pub grid: Option<Range<usize>>,
    pub block: Option<Range<usize>>,
    pub shared_bytes: Option<Range<usize>>,
    pub stream: Option<Range<usize>>,
    /// The pointer to a structure that holds those four in their place.
    pub configuration: Option<Range<usize>>,
    /// The kernel's own, where they are written out.
    pub arguments: Vec<Range<usize>>,
}

impl LaunchCall {
    fn new(
        code: &Code,
        kernel: Option<usize>,
        tokens: Range<usize>,
        settings: &[Range<usize>],
        arguments: Vec<Range<usize>>,
    ) -> LaunchCall {
        let setting = |number: usize| settings.get(number).cloned();
        LaunchCall {
            kernel: kernel.filter(|&kernel| code.word(kernel).is_some()),
            tokens,
            grid: setting(0),
            block: setting(1),
            shared_bytes: setting(2),
            stream: setting(3),
            configuration: None,
            arguments,
        }
    }
}

/// Whether `<<<` is at `at`. Visual Studio writes it as `<< <`.
pub fn opens_chevrons(code: &Code, at: usize) -> bool {
    code.is(at, "<<<") || (code.is(at, "<<") && code.is(at + 1, "<"))
}

/// The launch whose `<<<`, or whose launching function, is at `at`.
pub fn launch_at(code: &Code, at: usize) -> Option<LaunchCall> {
    let text = code.text(at);
    if opens_chevrons(code, at) && code.before(at, 1) != "operator" {
        return with_chevrons(code, at);
    }
    let function = text.strip_prefix("hip").or(text.strip_prefix("cuda"))?;
    match function {
        _ if !code.is(at + 1, "(") => None,
        "LaunchKernelEx" | "LaunchKernelExC" => with_structure(code, at),
        _ => by_function(code, at, function),
    }
}

/// `kernel<T><<<grid, block, bytes, stream>>>(arguments)`
fn with_chevrons(code: &Code, at: usize) -> Option<LaunchCall> {
    let is_closer = |end: &usize| (0..3).all(|n| code.is(end + n, ">")) && !code.is(end + 3, ">");
    let ahead = code.level(at..code.end()).take(CONFIGURATION);
    let closer = ahead.take_while(|&end| !code.is(end, ";")).find(is_closer)?;
    let before = at.checked_sub(1)?;
    let kernel = if code.is(before, ")") {
        callable(code, code.partner(before)..at)
    } else {
        Some(code.before_angles(before))
    };
    let start = kernel.filter(|&name| code.word(name).is_some()).unwrap_or(at);
    let end = closer + 3;
    let arguments = if code.is(end, "(") { code.arguments(end) } else { Vec::new() };
    let settings = at + if code.is(at, "<<<") { 1 } else { 2 }..closer;
    Some(LaunchCall::new(code, kernel, start..end, &code.split(settings), arguments))
}

/// `cudaLaunchKernelEx(&configuration, kernel, arguments…)`, or `…ExC` with those in an array.
fn with_structure(code: &Code, at: usize) -> Option<LaunchCall> {
    let given = code.arguments(at + 1);
    let [configuration, kernel, rest @ ..] = &given[..] else { return None };
    let arguments = if code.text(at).ends_with('C') { Vec::new() } else { rest.to_vec() };
    let kernel = callable(code, kernel.clone());
    let call = LaunchCall::new(code, kernel, at..code.next(at + 1), &[], arguments);
    Some(LaunchCall { configuration: Some(configuration.clone()), ..call })
}

fn by_function(code: &Code, at: usize, function: &str) -> Option<LaunchCall> {
    // How many arguments follow the kernel before its own do; none if those are in an array.
    let settings_count = match function {
        // `hipLaunchKernelGGL(kernel, grid, block, bytes, stream, arguments…)`
        "LaunchKernelGGL" => Some(4),
        "ExtLaunchKernelGGL" => Some(7),
        // `cudaLaunchKernel(kernel, grid, block, array, bytes, stream)`
        "LaunchKernel" | "LaunchCooperativeKernel" | "ExtLaunchKernel" => None,
        _ => return None,
    };
    let mut settings = code.arguments(at + 1);
    let kernel = callable(code, settings.first()?.clone());
    settings.remove(0);
    let mut arguments = Vec::new();
    match settings_count {
        Some(count) => arguments = settings.split_off(count.min(settings.len())),
        None if settings.len() > 2 => drop(settings.remove(2)),
        None => {}
    }
    Some(LaunchCall::new(code, kernel, at..code.next(at + 1), &settings, arguments))
}
