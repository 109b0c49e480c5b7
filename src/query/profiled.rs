//! A kernel's name as a profiler prints it.

use crate::model::Qualified;
use crate::source::spelling::is_name;

/// The name in `void a::(anonymous namespace)::blur<float, 4>(float*, int) [clone .kd]`, or in
/// `blur.kd`. A profiler may have cut the text short.
pub fn name(printed: &str) -> Option<Qualified> {
    let mut text = printed.trim().to_owned();
    for unnamed in ["(anonymous namespace)::", "<unnamed>::", "{anonymous}::"] {
        text = text.replace(unnamed, "");
    }
    let mut outside = String::new();
    let mut depth = 0;
    for character in text.chars() {
        match character {
            '<' => depth += 1,
            '>' => depth -= 1,
            '(' | '[' if depth == 0 => break,
            _ if depth == 0 => outside.push(character),
            _ => {}
        }
    }
    let written = outside.split_whitespace().next_back()?.trim_end_matches(".kd");
    (is_name(written) && !written.contains('.')).then(|| Qualified::new(written, ""))
}
