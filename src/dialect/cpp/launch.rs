//! The forms of a kernel launch.

use super::binding::callable;
use crate::syntax::Code;
use std::ops::Range;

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
}

/// The launch whose `<<<`, or whose launching function, is at `at`.
pub fn launch_at(code: &Code, at: usize) -> Option<LaunchCall> {
    let (kernel, tokens, settings) = match code.text(at) {
        "<<<" if code.before(at, 1) != "operator" => {
            let mut ahead =
                code.level(at..code.end()).take(400).take_while(|&end| !code.is(end, ";"));
            let end = ahead
                .find(|&end| (0..3).all(|n| code.is(end + n, ">")) && !code.is(end + 3, ">"))?;
            let before = at.checked_sub(1)?;
            let kernel = if code.is(before, ")") {
                callable(code, code.partner(before)..at)
            } else {
                Some(code.before_angles(before))
            };
            let kernel = kernel.filter(|&kernel| code.word(kernel).is_some());
            (kernel, kernel.unwrap_or(at)..end + 3, code.split(at + 1..end))
        }
        name if name.starts_with(['c', 'h']) && code.is(at + 1, "(") => {
            let takes_array = match name.strip_prefix("hip").or(name.strip_prefix("cuda"))? {
                "LaunchKernelGGL" | "ExtLaunchKernelGGL" => false,
                "LaunchKernel" | "LaunchCooperativeKernel" | "ExtLaunchKernel" => true,
                _ => return None,
            };
            let mut settings = code.arguments(at + 1);
            let kernel = callable(code, settings.first()?.clone())
                .filter(|&kernel| code.word(kernel).is_some());
            settings.remove(0);
            if takes_array && settings.len() > 2 {
                settings.remove(2);
            }
            (kernel, at..code.next(at + 1), settings)
        }
        _ => return None,
    };
    let setting = |number: usize| settings.get(number).cloned();
    Some(LaunchCall {
        kernel,
        tokens,
        grid: setting(0),
        block: setting(1),
        shared_bytes: setting(2),
        stream: setting(3),
    })
}
