//! The signature that Python sees, from the annotations of a binding.

use super::reader::Reader;
use crate::model::{Passing, Signature};
use crate::source::{Span, is_macro_like};
use crate::syntax::python::{Stated, stated_signature};
use crate::syntax::{Code, TokenKind};
use std::ops::Range;

/// A C++ default as Python shows it, where the two differ.
fn default(code: &Code, value: Range<usize>) -> String {
    let last =
        code.path_end(value.start).filter(|last| last + 1 == value.end || code.is(last + 2, ")"));
    match last.map(|last| code.text(last)) {
        Some("true") => "True".to_owned(),
        Some("false") => "False".to_owned(),
        Some("none" | "nullptr" | "nullopt") => "None".to_owned(),
        // `static_cast<Pot*>(nullptr)`, `(Pot*)nullptr`
        _ if code.has(value.clone(), "nullptr") && code.has(value.clone(), "*") => {
            "None".to_owned()
        }
        _ => code.render(value),
    }
}

/// `py::arg("n") = 1`, `"n"_a.noconvert()`, `py::arg_v("n", 1)`, `py::kw_only()` or `py::pos_only()`
fn annotation(reader: &Reader, range: Range<usize>) -> Option<Stated> {
    let code = reader.code;
    let equals = code.level(range.clone()).find(|at| code.is(*at, "="));
    let mut value = equals.map(|equals| default(code, equals + 1..range.end));
    let name = if code.is_kind(range.start, TokenKind::Text) && code.is(range.start + 1, "_a") {
        code.tokens[range.start].value()
    } else {
        let last = code.path_end(range.start)?;
        let given = code.arguments(last + 1);
        match code.text(last) {
            "kw_only" => "*".to_owned(),
            "pos_only" => "/".to_owned(),
            "arg" | "arg_v" => {
                value = value.or(given.get(1).map(|it| default(code, it.clone())));
                match given.first() {
                    None => String::new(),
                    Some(name) if name.len() == 1 && code.word(name.start).is_some() => {
                        reader.own_constant(name.start)?
                    }
                    Some(name) => code.string(name.clone())?,
                }
            }
            _ => return None,
        }
    };
    Some(Stated { name, stated_type: None, default: value })
}

/// What the arguments of `.def(name, function, …)` say after the function.
#[derive(Default)]
pub struct Extras {
    /// From `py::arg` and its kin.
    pub named: Option<Signature>,
    /// From `nb::sig`, with the place of the function's name in it.
    pub stated: Option<Signature>,
    pub stated_name: Option<Span>,
    /// The parameters that are marked `.none()`.
    pub nullable: Vec<String>,
    /// Some argument is not understood, and may name parameters: a pack, a macro or a variable.
    pub has_others: bool,
}

/// Whether an argument says nothing of parameters: a docstring, or one of the library's policies.
fn is_neutral(reader: &Reader, range: Range<usize>) -> bool {
    let code = reader.code;
    let is_policy = |at: usize| {
        let word = code.text(at);
        matches!(word, "call_guard" | "keep_alive" | "is_operator" | "prepend" | "lock_self")
            || (word.ends_with("_policy") && matches!(code.text(at + 1), "::" | "<"))
            || (code.word(at).is_some()
                && word.to_lowercase().contains("doc")
                && !reader.holds_object(at))
    };
    // In `"A docstring." "size"_a`, which lacks a comma, both strings are the name of a parameter.
    let is_text = code.is_kind(range.start, TokenKind::Text);
    let has_name = code.level(range.clone()).any(|at| code.is(at, "_a"));
    !has_name && (is_text || code.level(range).any(is_policy))
}

/// The `name` in `"def name(…)"`, where the file itself spells that string.
fn name_in_signature(code: &Code, at: usize, name: &str) -> Option<Span> {
    let token = code.tokens.get(at).filter(|token| token.exact && token.source == 0)?;
    let start =
        token.span.start as usize + token.text.find(&format!("def {name}("))? + "def ".len();
    Some(Span::new(start, start + name.len()))
}

/// The signature of some annotations. One without a name, such as `py::arg()`, takes no keyword.
fn named(function: &str, mut parameters: Vec<Stated>) -> Signature {
    let last_unnamed = parameters.iter().rposition(|it| it.name.is_empty());
    for (number, parameter) in parameters.iter_mut().enumerate() {
        if parameter.name.is_empty() {
            parameter.name = format!("arg{number}");
        }
    }
    if let Some(last) = last_unnamed
        && !parameters.iter().any(|it| it.name == "/")
    {
        parameters.insert(last + 1, Stated::mark("/"));
    }
    Stated::signature(function, &parameters)
}

impl Extras {
    pub fn read(reader: &Reader, name: &str, arguments: &[Range<usize>]) -> Extras {
        let code = reader.code;
        let mut extras = Extras::default();
        let mut parameters = Vec::new();
        for range in arguments {
            if let Some(last) = code.path_end(range.start).filter(|last| code.is(*last, "sig")) {
                extras.stated = code.string(code.inside(last + 1)).map(|it| stated_signature(&it));
                extras.stated_name = name_in_signature(code, last + 2, name);
                continue;
            }
            // PyTorch's classes take them as a list: `{torch::arg("n") = 1}`.
            let is_list = code.is(range.start, "{");
            for range in if is_list { code.arguments(range.start) } else { vec![range.clone()] } {
                // `auto size = py::arg("size") = 1;`
                let range =
                    reader.initialiser(range.start).filter(|_| range.len() == 1).unwrap_or(range);
                match annotation(reader, range.clone()) {
                    Some(parameter) => {
                        let takes_none = |at: usize| {
                            code.is(at, ".") && code.is(at + 1, "none") && !code.is(at + 3, "false")
                        };
                        if range.into_iter().any(takes_none) {
                            extras.nullable.push(parameter.name.clone());
                        }
                        parameters.push(parameter);
                    }
                    None => extras.has_others |= !is_neutral(reader, range),
                }
            }
        }
        if !parameters.is_empty() {
            extras.named = Some(named(name, parameters));
        }
        extras
    }
}

/// The stars before a parameter of a class: `py::args` takes all further positions.
pub fn stars_of(class: &str) -> &'static str {
    match class {
        "args" | "Args" => "*",
        "kwargs" | "KWArgs" => "**",
        _ => "",
    }
}

/// The signature of a function that takes `all` by position, or under the names that a binding
/// gives them. Nothing, if those names do not go with the parameters.
pub fn as_python_sees(
    name: &str,
    mut all: Vec<Stated>,
    named: Option<&Signature>,
) -> Option<Signature> {
    let plain = all.iter().take_while(|it| !it.name.starts_with('*')).count();
    match named {
        None if plain > 0 => {
            all.insert(plain, Stated::mark("/"));
            Some(Stated::signature(name, &all))
        }
        None => Some(Stated::signature(name, &all)),
        Some(named) if plain == all.len() => {
            (named.parameters().len() == plain).then(|| named.clone())
        }
        // The binding may or may not name `py::args` and `py::kwargs`.
        Some(named) => {
            let mut parameters = named.parameters().iter();
            let names_all = parameters.len() == all.len();
            for stated in &mut all {
                let is_pack = stated.name.starts_with('*');
                if is_pack && !names_all {
                    continue;
                }
                let parameter = parameters.next()?;
                if !is_pack {
                    stated.name = parameter.name.of(&named.text).to_owned();
                    let default = parameter.default.of(&named.text);
                    stated.default = (!default.is_empty()).then(|| default.to_owned());
                }
            }
            let keyword = named.parameters().iter().position(|it| it.passing == Passing::Keyword);
            if let Some(first) =
                keyword.filter(|first| *first < plain && all[plain].name.starts_with("**"))
            {
                all.insert(first, Stated::mark("*"));
            }
            Some(Stated::signature(name, &all))
        }
    }
}

/// The parameters of `py::init<int, float>()`, whose word is at `maker`; none if it has a template's pack.
pub fn of_constructor(code: &Code, maker: usize) -> Option<Vec<Stated>> {
    let end = code.after_angles(maker + 1);
    if !code.is(maker + 1, "<") || code.has(maker..end, "...") {
        return None;
    }
    let mut parameters = Vec::new();
    for range in code.split(maker + 2..end - 1) {
        // A macro may stand for several types.
        if range.len() == 1 && is_macro_like(code.text(range.start)) {
            return None;
        }
        let class = code.path_end(range.start + usize::from(code.is(range.start, "const")));
        let name = format!(
            "{}arg{}",
            class.map_or("", |last| stars_of(code.text(last))),
            parameters.len()
        );
        parameters.push(Stated { name, stated_type: Some(code.render(range)), default: None });
    }
    Some(parameters)
}
