//! C's integer literals and binary operators.
//!
//! Types are not tracked. Signed and unsigned arithmetic agree only between 0 and 2³¹, so nothing
//! outside that range has a value.

/// The binary operators, from the loosest to the tightest.
const LEVELS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// The precedence of the loosest operator.
pub const LOOSEST: usize = 0;

/// How tightly a binary operator binds; more is tighter.
pub fn precedence(operator: &str) -> Option<usize> {
    LEVELS.iter().position(|level| level.contains(&operator))
}

/// The value of `256`, `0x100u`, `0400` or `1'024`.
pub fn literal(text: &str) -> Option<i64> {
    let digits = text.replace('\'', "").to_lowercase();
    let digits = digits.trim_end_matches(['u', 'l', 'z']);
    let (digits, radix) = match digits.split_at_checked(2) {
        Some(("0x", rest)) => (rest, 16),
        Some(("0b", rest)) => (rest, 2),
        _ if digits.starts_with('0') => (digits, 8),
        _ => (digits, 10),
    };
    in_range(i64::from_str_radix(digits, radix).ok()?)
}

pub fn apply(operator: &str, a: i64, b: i64) -> Option<i64> {
    let value = match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a.checked_div(b)?,
        "%" => a.checked_rem(b)?,
        "<<" if b < 32 => a << b,
        ">>" if b < 32 => a >> b,
        "&" => a & b,
        "|" => a | b,
        "^" => a ^ b,
        "&&" => i64::from(a != 0 && b != 0),
        "||" => i64::from(a != 0 || b != 0),
        "==" => i64::from(a == b),
        "!=" => i64::from(a != b),
        "<" => i64::from(a < b),
        "<=" => i64::from(a <= b),
        ">" => i64::from(a > b),
        ">=" => i64::from(a >= b),
        _ => return None,
    };
    in_range(value)
}

pub fn in_range(value: i64) -> Option<i64> {
    (0..=i64::from(i32::MAX)).contains(&value).then_some(value)
}
