//! Kernels whose source is in a string, to be compiled at run time.

use crate::model::{Callable, Processor, Qualified, Signature};
use crate::source::spelling::{KERNEL_HEAD, KERNEL_MARK};
use crate::source::{Span, is_word_at};
use crate::syntax::Code;
use crate::syntax::cpp::{Head, lex};

/// Tokens of a kernel's head that are read.
const LONGEST_HEAD: usize = 512;

/// The kernel whose mark is at `start`, in a string that ends at `end`.
fn kernel(text: &str, start: usize, end: usize) -> Option<Callable> {
    let tokens = lex(&text[start..end]).map(|(token, _)| token).take(LONGEST_HEAD);
    let code = Code::new(tokens.take_while(|token| token.text != ";").collect()).ok()?;
    // `__launch_bounds__(256)` may come first.
    let is_name = |at: &usize| {
        code.word(*at).is_some_and(|word| !word.ends_with("__")) && code.is(at + 1, "(")
    };
    let name = code.level(0..code.end()).find(is_name)?;
    let token = code.tokens[name];
    let span = Span { start: start as u32 + token.span.start, end: start as u32 + token.span.end };
    // In `blur_${kind}(` or `%s_blur(`, a template completes the name.
    let is_whole =
        token.spaced && is_word_at(text.as_bytes(), span.start as usize, span.end as usize);
    let body = code.next(name + 1);
    if !is_whole || token.span.start as usize > KERNEL_HEAD || !code.is(body, "{") {
        return None;
    }
    let head = Head { scope: 0, start: 0, name, open: name + 1, body: Some(body), end: body };
    let extent = Span::new(start, start + code.tokens[body].span.end as usize);
    let signature: Signature = head.signature(&code);
    let path = Qualified::new(token.text, "");
    Some(Callable {
        path,
        span,
        extent,
        body: Some(extent),
        signature,
        processor: Processor::Kernel,
        ..Callable::default()
    })
}

/// The kernels in the string literal at `literal`.
pub fn kernels_in(text: &str, literal: Span) -> impl Iterator<Item = Callable> {
    let marks =
        literal.of(text).match_indices(KERNEL_MARK).map(move |(at, _)| literal.start as usize + at);
    let whole =
        marks.filter(|start| is_word_at(text.as_bytes(), *start, start + KERNEL_MARK.len()));
    whole.filter_map(move |start| kernel(text, start, literal.end as usize))
}
