//! The signatures of functions and lambdas.

use super::{Head, Lambda};
use crate::model::{Parameter, Passing, Signature};
use crate::syntax::{Code, Rendered};
use std::ops::Range;

/// Reads `const Tensor& self`, `int n = 1` or `Args... rest`.
fn parameter(code: &Code, line: &Rendered, range: Range<usize>) -> Parameter {
    let equals = code.level(range.clone()).find(|&at| code.is(at, "=")).unwrap_or(range.end);
    let name = Head::parameter_name(code, range.clone());
    let is_pack = code.has(range.start..equals, "...");
    Parameter {
        name: name.map(|name| line.span(name..name + 1)).unwrap_or_default(),
        stated_type: line.span(range.start..name.unwrap_or(equals)),
        default: line.span(equals + 1..range.end),
        passing: if is_pack { Passing::OtherPositions } else { Passing::Position },
    }
}

fn signature(
    code: &Code,
    tokens: Range<usize>,
    open: Option<usize>,
    returns: Range<usize>,
) -> Signature {
    let line = code.rendered(tokens);
    let ranges = open.map(|open| Head::parameters(code, open)).unwrap_or_default();
    let parameters = ranges.into_iter().map(|range| parameter(code, &line, range)).collect();
    Signature { parameters: Some(parameters), returns: line.span(returns), text: line.text }
}

impl Head {
    /// From the start of the declaration to the end of the parameters, or of a type after them.
    pub fn signature(&self, code: &Code) -> Signature {
        let mut result = self.start;
        if code.is(result, "template") {
            result = code.after_angles(result + 1);
        }
        let after = code.next(self.open);
        // `auto first() const -> Book`
        let end = self.body.unwrap_or(self.end - 1);
        if code.before(code.path_start(self.name), 1) == "auto"
            && let Some(arrow) = code.level(after..end).find(|at| code.is(*at, "->"))
        {
            return signature(code, self.start..end, Some(self.open), arrow + 1..end);
        }
        signature(code, self.start..after, Some(self.open), result..code.path_start(self.name))
    }
}

impl Lambda {
    /// From the parameters to the body: `(int a) -> int`.
    pub fn signature(&self, code: &Code) -> Signature {
        let tokens = code.next(self.start)..self.body;
        let arrow = code.level(tokens.clone()).find(|&at| code.is(at, "->"));
        signature(code, tokens, self.open, arrow.map_or(0..0, |arrow| arrow + 1..self.body))
    }
}
