//! Writing tokens with white space, line splices and comments between them.

use super::chance::Chance;

/// Fillers that a directive may hold too. The comments end in what could be taken for code.
const WITHIN_CPP_LINE: &[&str] = &[
    "  ",
    "\t",
    " \\\n",
    "\\\n  ",
    " /**/ ",
    " /* Ends in a full stop. */ ",
    " /* \"(; */ ",
    " /* two\n lines, */ ",
];
const ACROSS_CPP_LINES: &[&str] =
    &["\n", "\r\n", "\n\n  ", " // Ends in a full stop.\n", " // don't ->\n", " // return (\n"];
const WITHIN_PYTHON_LINE: &[&str] = &["  ", "\t", " \\\n    "];
const ACROSS_PYTHON_LINES: &[&str] =
    &["\n", "\n\n    ", "  # Ends in a full stop.\n", "  # it's (\n"];

/// Whether two tokens stay two with nothing between them, as `f` and `(` do.
fn may_touch(left: &str, right: &str) -> bool {
    const SEPARATORS: [char; 7] = ['(', ')', '{', '}', ',', ';', '.'];
    left.ends_with(SEPARATORS) || right.starts_with(SEPARATORS)
}

/// Most gaps stay plain, so that a program meets a few oddities at a time.
fn gap(chance: &mut Chance, left: &str, right: &str, fillers: &[&[&'static str]]) -> &'static str {
    if chance.one_in(4) {
        let fillers = chance.pick(fillers);
        chance.pick(fillers)
    } else if may_touch(left, right) && !chance.one_in(4) {
        ""
    } else {
        " "
    }
}

pub fn cpp(chance: &mut Chance, template: &str) -> String {
    let mut text = String::new();
    for line in template.lines() {
        let tokens: Vec<&str> = line.split_whitespace().collect();
        let fillers: &[_] = match tokens.first() {
            None => continue,
            Some(&"#") => &[WITHIN_CPP_LINE],
            Some(_) => &[WITHIN_CPP_LINE, ACROSS_CPP_LINES],
        };
        text += tokens[0];
        for [left, right] in tokens.array_windows() {
            text += gap(chance, left, right, fillers);
            text += right;
        }
        text += chance.pick(ACROSS_CPP_LINES);
    }
    text.replace('~', " ")
}

/// Each line of the template is a whole statement, or a decorator.
pub fn python(chance: &mut Chance, template: &str) -> String {
    let mut text = String::new();
    for line in template.lines() {
        let tokens: Vec<&str> = line.split_whitespace().collect();
        let Some(first) = tokens.first() else { continue };
        let mut depth = 0;
        text += first;
        for [left, right] in tokens.array_windows() {
            match *left {
                "(" => depth += 1,
                ")" => depth -= 1,
                _ => {}
            }
            let fillers: &[_] = if depth > 0 {
                &[WITHIN_PYTHON_LINE, ACROSS_PYTHON_LINES]
            } else {
                &[WITHIN_PYTHON_LINE]
            };
            text += gap(chance, left, right, fillers);
            text += right;
        }
        text += chance.pick(&["\n", "\n\n", "  # Ends in a full stop.\n"]);
    }
    text
}
