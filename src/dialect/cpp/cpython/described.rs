//! The structures that a file fills in for CPython: by position, by name, or by later assignments.

use crate::syntax::cpp::Outline;
use crate::syntax::{Code, TokenKind};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// A variable with a list in braces: `PyMethodDef methods[] = {`.
#[derive(Clone, Copy)]
pub struct Initialiser {
    pub variable: usize,
    pub open: usize,
}

impl Initialiser {
    /// The one whose type is at `kind`.
    pub fn at(code: &Code, kind: usize) -> Option<Initialiser> {
        let ends_head = |at: &usize| matches!(code.text(*at), "{" | ";" | "(" | ")" | "*");
        let open = code.level(kind..code.end()).take(10).find(ends_head)?;
        if !code.is(open, "{") {
            return None;
        }
        let is_variable =
            |at: &usize| code.word(*at).is_some() && matches!(code.text(at + 1), "[" | "=" | "{");
        Some(Initialiser { variable: (kind + 1..open).rev().find(is_variable)?, open })
    }
}

/// The value of `.name = value` in the braces at `open` or, if nothing there is named, that of the
/// item at `position`.
pub fn field(code: &Code, open: usize, name: &str, position: usize) -> Option<Range<usize>> {
    let items = code.arguments(open);
    match items.iter().find(|item| code.is(item.start, ".") && code.is(item.start + 1, name)) {
        Some(item) => Some(item.start + 3..item.end),
        None => items.get(position).filter(|item| !code.is(item.start, ".")).cloned(),
    }
}

/// The string literals in an expression, which may follow a cast or stand in `PyDoc_STR(…)`.
pub fn literal(code: &Code, range: Range<usize>) -> Option<Range<usize>> {
    let is_text = |at: &usize| code.is_kind(*at, TokenKind::Text);
    let start = range.clone().find(is_text)?;
    Some(start..(start..range.end).find(|at| !is_text(at)).unwrap_or(range.end))
}

/// A module's or a type's description.
#[derive(Default)]
pub struct Description {
    pub is_module: bool,
    /// The token of its variable.
    pub variable: usize,
    /// Each field that is set, by the token of its name if it has one.
    pub fields: Vec<(Option<usize>, Range<usize>)>,
}

impl Description {
    pub fn named(&self, code: &Code, names: &[&str]) -> Option<Range<usize>> {
        let is_meant = |name: &Option<usize>| name.is_some_and(|at| names.contains(&code.text(at)));
        self.fields.iter().rev().find(|(name, _)| is_meant(name)).map(|(_, value)| value.clone())
    }

    /// The literals of its name. By position, that is the first string.
    pub fn name(&self, code: &Code) -> Option<Range<usize>> {
        let by_position = self.fields.iter().filter(|(name, _)| name.is_none());
        let mut values = self
            .named(code, &["tp_name", "m_name", "name"])
            .into_iter()
            .chain(by_position.map(|(_, value)| value.clone()));
        values.find_map(|value| literal(code, value))
    }
}

/// All of a file's descriptions and docstrings, by their variables.
#[derive(Default)]
pub struct Described<'a> {
    pub all: FxHashMap<&'a str, Description>,
    docs: FxHashMap<&'a str, Range<usize>>,
    /// The `name` of each `PyInit_name`.
    pub entry_points: Vec<&'a str>,
    /// For each function that returns a new object of a type, the word of that type's variable.
    pub made: FxHashMap<&'a str, &'a str>,
}

/// The function around a call that allocates an object, and the object's type, if the function
/// returns it: `return PyObject_New(Pot, &PotType);`, or `pot = PyObject_New(…); … return pot;`.
fn returned_allocation<'a>(
    code: &Code<'a>,
    outline: &Outline,
    allocator: usize,
) -> Option<(&'a str, &'a str)> {
    let function = outline.head_at(allocator).filter(|_| code.is(allocator + 1, "("))?;
    let address = code.inside(allocator + 1).find(|at| code.is(*at, "&"))?;
    let mut statement = (function.start..allocator).rev();
    let giver = statement.find(|at| matches!(code.text(*at), "return" | "=" | ";" | "{" | "}"))?;
    let returns_variable = |end: usize| {
        let mut before = (allocator..end).rev().take(8);
        code.is(end, ";")
            && code.before(end, 1) == code.before(giver, 1)
            && before
                .find(|at| matches!(code.text(*at), "return" | ";" | "," | "->"))
                .is_some_and(|at| code.is(at, "return"))
    };
    let is_returned = match code.text(giver) {
        "return" => true,
        "=" => (allocator..function.end).any(returns_variable),
        _ => false,
    };
    is_returned.then_some((code.text(function.name), code.word(address + 1)?))
}

impl<'a> Described<'a> {
    pub fn of(code: &Code<'a>, outline: &Outline) -> Described<'a> {
        let mut described = Described::default();
        for at in 0..code.end() {
            let Some(word) = code.word(at) else { continue };
            match word {
                "PyModuleDef" | "PyTypeObject" | "PyType_Spec" => described.declare(code, at),
                // `PyDoc_STRVAR(fire_doc, "…")` or `char fire_doc[] = "…"`
                "PyDoc_STRVAR" => _ = described.docs.insert(code.text(at + 2), code.inside(at + 1)),
                "char" if code.is(at + 2, "[") && code.is(code.next(at + 2), "=") => {
                    let value = code.next(at + 2) + 1;
                    let end = (value..code.end()).find(|end| !code.is_kind(*end, TokenKind::Text));
                    described.docs.insert(code.text(at + 1), value..end.unwrap_or(value));
                }
                "PyObject_New"
                | "PyObject_NEW"
                | "PyObject_GC_New"
                | "_PyObject_New"
                | "PyType_GenericNew"
                | "PyType_GenericAlloc"
                | "tp_alloc" => {
                    described.made.extend(returned_allocation(code, outline, at));
                }
                // `PotType.tp_methods = methods;`
                _ if code.is(at + 1, ".")
                    && code.is(at + 3, "=")
                    && let Some(description) = described.all.get_mut(word) =>
                {
                    let end =
                        code.level(at + 4..code.end()).take(64).find(|end| code.is(*end, ";"));
                    description.fields.push((Some(at + 2), at + 4..end.unwrap_or(at + 4)));
                }
                _ => {
                    let entry = word.strip_prefix("PyInit_").or(word.strip_prefix("PyModExport_"));
                    if code.is(at + 1, "(") && code.is(code.next(at + 1), "{") {
                        described.entry_points.extend(entry);
                    }
                }
            }
        }
        described
    }

    fn declare(&mut self, code: &Code<'a>, kind: usize) {
        let mut description = Description {
            is_module: code.is(kind, "PyModuleDef"),
            variable: kind + 1,
            fields: Vec::new(),
        };
        if let Some(Initialiser { variable, open }) = Initialiser::at(code, kind) {
            description.variable = variable;
            for item in code.arguments(open) {
                // No comma follows `PyVarObject_HEAD_INIT(…)`.
                let is_named = |at: &usize| code.is(*at, ".") && code.is(at + 2, "=");
                description.fields.push(match code.level(item.clone()).find(is_named) {
                    Some(dot) => (Some(dot + 1), dot + 3..item.end),
                    None => (None, item),
                });
            }
        } else if !code.is(kind + 2, ";") || self.all.contains_key(code.text(kind + 1)) {
            return;
        }
        self.all.insert(code.text(description.variable), description);
    }

    /// The description that an expression names, as `(PyObject*)&PotType` does.
    pub fn named_in(&self, code: &Code, range: Range<usize>) -> Option<&Description> {
        range.into_iter().find_map(|at| self.all.get(code.text(at)))
    }

    /// The text of a docstring, which may be in a variable.
    pub fn doc(&self, code: &Code, range: Range<usize>) -> Option<String> {
        let variable = || self.docs.get(code.before(range.end, 1)).cloned();
        code.string(literal(code, range.clone()).or_else(|| literal(code, variable()?))?)
    }
}
