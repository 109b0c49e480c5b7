//! The members that a binding defines without spelling their names.

use crate::syntax::Code;
use std::ops::Range;

const STATE: &[&str] = &["__getstate__", "__setstate__"];

/// Python's names for each C++ operator: with the class on its left, on its right, and in place.
#[rustfmt::skip]
const BINARY: [(&str, [&str; 3]); 16] = [
    ("+", ["__add__", "__radd__", "__iadd__"]), ("-", ["__sub__", "__rsub__", "__isub__"]),
    ("*", ["__mul__", "__rmul__", "__imul__"]), ("/", ["__truediv__", "__rtruediv__", "__itruediv__"]),
    ("%", ["__mod__", "__rmod__", "__imod__"]), ("&", ["__and__", "__rand__", "__iand__"]),
    ("|", ["__or__", "__ror__", "__ior__"]), ("^", ["__xor__", "__rxor__", "__ixor__"]),
    ("<<", ["__lshift__", "__rlshift__", "__ilshift__"]), (">>", ["__rshift__", "__rrshift__", "__irshift__"]),
    ("==", ["__eq__", "__eq__", ""]), ("!=", ["__ne__", "__ne__", ""]),
    ("<", ["__lt__", "__gt__", ""]), ("<=", ["__le__", "__ge__", ""]),
    (">", ["__gt__", "__lt__", ""]), (">=", ["__ge__", "__le__", ""]),
];

#[rustfmt::skip]
const UNARY: [(&str, &str); 8] = [
    ("-", "__neg__"), ("+", "__pos__"), ("~", "__invert__"), ("!", "__bool__"),
    ("abs", "__abs__"), ("hash", "__hash__"), ("int_", "__int__"), ("float_", "__float__"),
];

/// The word for the class in an operator's binding: `py::self + py::self`.
pub const SELF: &str = "self";

/// The words of pybind11, nanobind and PyTorch, and CPython's slots, with the members of each.
#[rustfmt::skip]
const WORDS: &[(&str, &[&str])] = &[
    ("init", &["__init__"]), ("init_alias", &["__init__"]), ("init_implicit", &["__init__"]),
    ("new_", &["__new__"]), ("pickle", STATE), ("def_pickle", STATE),
    ("bind_vector", &["append", "clear", "count", "extend", "insert", "pop", "remove"]),
    ("bind_map", &["items", "keys", "values"]),
    ("tp_init", &["__init__"]), ("Py_tp_init", &["__init__"]),
    ("tp_new", &["__new__"]), ("Py_tp_new", &["__new__"]),
    ("tp_call", &["__call__"]), ("Py_tp_call", &["__call__"]),
    ("tp_iter", &["__iter__"]), ("Py_tp_iter", &["__iter__"]),
    ("tp_iternext", &["__next__"]), ("Py_tp_iternext", &["__next__"]),
    ("tp_repr", &["__repr__"]), ("Py_tp_repr", &["__repr__"]),
    ("tp_str", &["__str__"]), ("Py_tp_str", &["__str__"]),
    ("tp_hash", &["__hash__"]), ("Py_tp_hash", &["__hash__"]),
];

fn operators() -> impl Iterator<Item = &'static str> {
    let binary = BINARY.iter().flat_map(|(_, names)| names).copied();
    binary.chain(UNARY.map(|(_, name)| name)).filter(|name| !name.is_empty())
}

/// Whether an operator gives its own class by custom, as `__add__` does and `__lt__` does not.
pub fn gives_own_class(method: &str) -> bool {
    let is_comparison = |names: &[&str; 3]| names[2].is_empty();
    BINARY.iter().any(|(_, names)| names.contains(&method) && !is_comparison(names))
        || matches!(method, "__neg__" | "__pos__" | "__invert__" | "__abs__")
}

/// The members that a word defines, whatever stands around it.
pub fn members(word: &str) -> &'static [&'static str] {
    WORDS.iter().find(|(it, _)| *it == word).map_or(&[], |(_, names)| names)
}

/// The names that a word may give a fact.
pub fn implied_names(word: &str) -> Vec<&'static str> {
    if word == SELF { operators().collect() } else { members(word).to_vec() }
}

/// The words that give a fact this name, as `py::init` gives `__init__`.
pub fn implying_words(name: &str) -> impl Iterator<Item = &'static str> {
    let words = WORDS.iter().filter(move |(_, names)| names.contains(&name)).map(|(word, _)| *word);
    words.chain((name.starts_with("__") && operators().any(|it| it == name)).then_some(SELF))
}

/// The method for `py::self + float()`, `float() * py::self`, `-py::self` or `abs(py::self)`, and
/// the token of its `self`.
pub fn operator(code: &Code, range: Range<usize>) -> Option<(&'static str, usize)> {
    let self_at = range.clone().find(|at| code.is(*at, SELF))?;
    let start = code.path_start(self_at);
    let is_symbol = |at: &usize| code.text(*at).chars().all(|c| "+-*/%&|^<>=!~".contains(c));
    let symbol = |tokens: Range<usize>| tokens.map(|at| code.text(at)).collect::<String>();
    let binary = |symbol: &str| BINARY.iter().find(|(it, _)| *it == symbol).map(|(_, names)| names);
    let unary = |symbol: &str| UNARY.iter().find(|(it, _)| *it == symbol).map(|(_, name)| *name);
    let name = if start == range.start {
        let end = (self_at + 1..range.end).find(|at| !is_symbol(at))?;
        let symbol = symbol(self_at + 1..end);
        match binary(&symbol) {
            Some(names) => names[0],
            None => binary(symbol.strip_suffix('=')?)?[2],
        }
    } else if code.before(start, 1) == "(" {
        unary(code.before(start, 2))?
    } else if start == range.start + 1 {
        unary(code.text(range.start))?
    } else {
        let operand = (range.start..start).rev().find(|at| !is_symbol(at))?;
        binary(&symbol(operand + 1..start))?[1]
    };
    Some((name, self_at))
}

/// The type of the other operand of the `method` that some tokens bind: `float` in `py::self * float()`.
pub fn operand_types(code: &Code, range: Range<usize>, method: &str) -> Vec<String> {
    if UNARY.iter().any(|(_, name)| *name == method) {
        return Vec::new();
    }
    let made = code.level(range).find(|at| code.is(*at, "(") || code.is(*at, "{"));
    match made {
        Some(open) => vec![code.render(code.path_start(code.before_angles(open - 1))..open)],
        None => vec!["Self".to_owned()],
    }
}
