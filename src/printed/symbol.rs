//! A function's name as a profiler, a debugger or a linker prints it.

use crate::model::Qualified;
use crate::source::{is_word_byte, limits};
use cpp_demangle::{DemangleOptions, ParseOptions};

/// What `void a::(anonymous namespace)::each<4, b::blur()::{lambda(float)#1}>(float*, int)` tells.
#[derive(Clone)]
pub struct Symbol {
    /// `a::each`
    pub name: Qualified,
    /// A profiler has cut the text inside that name.
    pub is_cut: bool,
    pub parameters: Option<usize>,
    /// The source file that nvcc has put into a mangled name, with `_` for its dots.
    pub file: Option<String>,
    /// `b::blur`. If a template argument is a lambda, these are only the functions around those.
    pub given: Vec<Given>,
}

/// A function or a class among the template arguments.
#[derive(Clone, PartialEq)]
pub struct Given {
    pub name: Qualified,
    pub is_function: bool,
}

/// A name with its template arguments, up to its parameters.
#[derive(Default)]
struct Head<'t> {
    name: String,
    /// The words before the name, such as a result's type.
    words_before: usize,
    arguments: Vec<&'t str>,
    /// From the parenthesis of the parameters on.
    rest: &'t str,
}

/// The offset of the bracket that closes the one which `text` starts with.
fn closing(text: &str) -> Option<usize> {
    let mut brackets = 0;
    let mut angles = 0;
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'(' | b'[' | b'{' => brackets += 1,
            b')' | b']' | b'}' => brackets -= 1,
            b'<' if brackets == 0 => angles += 1,
            b'>' if brackets == 0 => angles -= 1,
            _ => {}
        }
        if brackets <= 0 && angles <= 0 {
            return Some(at);
        }
    }
    None
}

/// The items of a list, whose last may be cut off.
fn items(list: &str) -> Vec<&str> {
    let mut all = Vec::new();
    let mut start = 0;
    let mut at = 0;
    while let Some(byte) = list.as_bytes().get(at) {
        match byte {
            b'<' | b'(' | b'[' | b'{' => at += closing(&list[at..]).unwrap_or(list.len()),
            b',' => {
                all.push(list[start..at].trim());
                start = at + 1;
            }
            _ => {}
        }
        at += 1;
    }
    all.push(list[start..].trim());
    all.retain(|item| !matches!(*item, "" | "void"));
    all
}

impl<'t> Head<'t> {
    fn of(mut text: &'t str) -> Head<'t> {
        let mut head = Head::default();
        let mut has_ended = false;
        while let Some(first) = text.chars().next() {
            let mut length = first.len_utf8();
            match first {
                '(' if head.name.ends_with("operator") && text.starts_with("()") => {
                    head.name += "()";
                    length = 2;
                }
                '(' => break,
                '<' | '[' | '{' => {
                    let end = closing(text);
                    if first == '<' {
                        head.arguments.extend(items(&text[1..end.unwrap_or(text.len())]));
                    }
                    length = end.map_or(text.len(), |end| end + 1);
                }
                ' ' | '*' | '&' => has_ended = !head.name.is_empty(),
                _ => {
                    if std::mem::take(&mut has_ended) {
                        head = Head { words_before: head.words_before + 1, ..Head::default() };
                    }
                    head.name.push(first);
                }
            }
            text = &text[length..];
        }
        Head { rest: text, ..head }
    }

    fn qualified(&self) -> Option<Qualified> {
        // `blur.kd` is AMD's, and `blur.cold` or `blur.isra.0` an optimiser's.
        let name = match self.name.split_once('.') {
            Some((name, suffix))
                if ["kd", "cold", "isra", "constprop", "part"]
                    .contains(&suffix.split('.').next()?) =>
            {
                name
            }
            _ => &self.name,
        };
        let is_rust_hash = |part: &str| {
            part.len() == 17
                && part.starts_with('h')
                && part[1..].bytes().all(|it| it.is_ascii_hexdigit())
        };
        let parts: Vec<&str> =
            name.split("::").filter(|it| !it.is_empty() && !is_rust_hash(it)).collect();
        let is_word = |part: &&str| {
            let word = part.trim_start_matches('~').trim_end_matches("()");
            word.bytes().all(is_word_byte) && word.starts_with(|it: char| !it.is_ascii_digit())
        };
        (!parts.is_empty() && parts.iter().all(is_word))
            .then(|| Qualified::new(parts.join("::"), ""))
    }
}

/// Adds what some template arguments name. Of functions that are given each other's lambdas, the innermost
/// is the one that a person has called.
fn add_given(arguments: &[&str], depth: usize, all: &mut Vec<Given>) {
    for argument in arguments.iter().filter(|_| depth < limits::NESTING) {
        let head = Head::of(argument.trim_start_matches(['&', '(']));
        let mut inner = Vec::new();
        add_given(&head.arguments, depth + 1, &mut inner);
        let is_function = head.rest.starts_with('(') || argument.starts_with('&');
        let is_outer = is_function && inner.iter().any(|it| it.is_function);
        if let Some(name) =
            head.qualified().filter(|it| !is_outer && !it.written.starts_with("std::"))
        {
            inner.insert(0, Given { name, is_function });
        }
        for given in inner {
            if !all.contains(&given) {
                all.push(given);
            }
        }
    }
}

/// A text that refuses to grow past the limit. A short mangled name can stand for gigabytes.
struct Bounded(String);

impl std::fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.0 += text;
        if self.0.len() > limits::PRINTED_LINE_BYTES { Err(std::fmt::Error) } else { Ok(()) }
    }
}

/// The names that a mangled name starts with, each after its length. The last may be cut off.
fn leading_names(mangled: &str) -> String {
    let mut rest = mangled.trim_start_matches(|it: char| !it.is_ascii_digit());
    let mut names = Vec::new();
    let mut ending = "";
    loop {
        let after = rest.trim_start_matches(|it: char| it.is_ascii_digit());
        let Ok(length) = rest[..rest.len() - after.len()].parse::<usize>() else { break };
        let (name, next) = after.split_at_checked(length).unwrap_or((after, ""));
        ending = if name.len() < length { "..." } else { "" };
        if !name.starts_with("_GLOBAL__N") {
            names.push(name);
        }
        rest = next;
    }
    names.join("::") + ending
}

fn demangled(mangled: &str) -> String {
    const DEPTH: u32 = 1024;
    let is_rust = mangled.starts_with("_R") || (mangled.contains("17h") && mangled.ends_with('E'));
    if is_rust && let Ok(name) = rustc_demangle::try_demangle(mangled) {
        return format!("{name:#}");
    }
    let mut text = Bounded(String::new());
    let parsed = cpp_demangle::Symbol::new_with_options(
        mangled,
        &ParseOptions::default().recursion_limit(DEPTH),
    );
    let options = DemangleOptions::new().recursion_limit(DEPTH);
    if parsed.is_ok_and(|it| it.structured_demangle(&mut text, &options).is_ok()) {
        text.0
    } else {
        leading_names(mangled)
    }
}

/// `Blur_cu` in `_GLOBAL__N__b9d5eb22_7_Blur_cu_b3893b6b`.
fn file_in(mangled: &str) -> Option<String> {
    let mut fields = mangled.split_once("_GLOBAL__N__")?.1.splitn(3, '_').skip(1);
    let length: usize = fields.next()?.parse().ok()?;
    Some(fields.next()?.get(..length)?.to_owned())
}

impl Symbol {
    pub fn is_mangled(text: &str) -> bool {
        let rest = text.strip_prefix("__Z").or(text.strip_prefix("_Z"));
        let is_cpp = rest
            .is_some_and(|it| it.starts_with(|it: char| it.is_ascii_digit() || "NLZ".contains(it)));
        text.is_ascii() && (is_cpp || text.starts_with("_RN") || text.starts_with("_RI"))
    }

    /// The text for a person: demangled, and without unnamed namespaces.
    pub fn readable(printed: &str) -> String {
        let mut text = printed.trim().replace(char::is_whitespace, " ");
        if Symbol::is_mangled(&text) {
            let name = text.split(['.', ' ']).next().unwrap_or_default();
            text =
                demangled(name.strip_prefix('_').filter(|it| it.starts_with("_Z")).unwrap_or(name));
        }
        for unnamed in
            ["(anonymous namespace)::", "<unnamed>::", "{anonymous}::", "`anonymous namespace'::"]
        {
            text = text.replace(unnamed, "");
        }
        text
    }

    pub fn parse(printed: &str) -> Option<Symbol> {
        let readable = Symbol::readable(printed);
        let text = readable.trim_end_matches("...").trim_end_matches('…');
        let head = Head::of(text);
        let mut given = Vec::new();
        add_given(&head.arguments, 0, &mut given);
        if given.iter().any(|it| it.is_function) {
            given.retain(|it| it.is_function);
        }
        // A debugger prints values, as in `fire (this=0x55d0, heat=900)`.
        let list = closing(head.rest).map(|end| &head.rest[1..end]).filter(|it| !it.contains('='));
        Some(Symbol {
            name: head.qualified()?,
            is_cut: text.len() < readable.len() && text.ends_with(&head.name),
            parameters: list.map(|it| items(it).len()),
            file: file_in(printed),
            given,
        })
    }

    /// Whether a line is a name and no sentence. Nsight Compute puts the launch's shape after it.
    pub fn fills(line: &str) -> bool {
        let readable = Symbol::readable(line);
        let head = Head::of(readable.trim_end_matches("..."));
        let after = closing(head.rest).map_or("", |end| head.rest[end + 1..].trim_start());
        let starts_well = head.words_before == usize::from(readable.starts_with("void "));
        starts_well
            && head.qualified().is_some()
            && (after.is_empty() || after.starts_with(['(', '[']) || after.starts_with("const"))
    }
}
