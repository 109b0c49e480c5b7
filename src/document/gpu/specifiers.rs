//! A type as it is spelled, with the attributes that change its size.
//!
//! Whatever is not recognised might change the size too, so then there is no reading at all.

use super::file::File;
use crate::source::is_macro_like;
use crate::syntax::Code;
use crate::syntax::cpp::Marks;
use std::ops::Range;

/// As in `const std::uint8_t*` or `float __attribute__((vector_size(16)))`.
pub struct Specifiers<'a> {
    pub base: Base<'a>,
    pub attributes: Vec<Attribute>,
    pub is_pointer: bool,
    /// As in `float[4]`.
    pub extents: Vec<Range<usize>>,
}

pub enum Base<'a> {
    /// `unsigned long`
    Keywords(Vec<&'a str>),
    /// `std::array<float, 4>`, by its last word and its template arguments.
    Name {
        last: usize,
        arguments: Vec<Range<usize>>,
    },
    /// `struct Point`, by its last word.
    ClassName(usize),
    Class(ClassDefinition),
}

/// The definition of a `struct`, `class`, `union` or `enum`.
pub struct ClassDefinition {
    /// That keyword.
    pub key: usize,
    /// What follows a `:`.
    pub bases: Option<Range<usize>>,
    /// The `{`.
    pub body: usize,
    /// The token after the `}` and its attributes.
    pub end: usize,
    pub attributes: Vec<Attribute>,
}

pub enum Attribute {
    /// `ext_vector_type(4)`
    VectorLanes(Range<usize>),
    /// `vector_size(16)`
    VectorBytes(Range<usize>),
    /// `aligned(16)`, `alignas(16)` or `__align__(16)`
    Aligned(Range<usize>),
    Packed,
}

pub fn is_class_key(word: &str) -> bool {
    matches!(word, "struct" | "class" | "union" | "enum")
}

/// The token after the `struct` at `key`, or after both words of `enum class`.
pub fn after_keywords(code: &Code, key: usize) -> usize {
    if is_class_key(code.text(key + 1)) { key + 2 } else { key + 1 }
}

/// Whether a word may stand between a `*` and a name.
pub fn is_qualifier(word: &str) -> bool {
    matches!(word, "const" | "volatile" | "__restrict__" | "__restrict")
}

/// Whether parentheses with attributes follow the word.
pub fn is_attribute_word(word: &str) -> bool {
    matches!(word, "__attribute__" | "__attribute" | "alignas" | "__align__" | "__builtin_align__")
}

fn is_type_keyword(word: &str) -> bool {
    let is_integer = matches!(word, "unsigned" | "signed" | "char" | "short" | "int" | "long");
    is_integer || matches!(word, "bool" | "float" | "double" | "void" | "auto" | "__int128")
}

/// Whether a word says how a thing is kept or compiled, and nothing of its type.
fn is_decoration(file: &File, at: usize) -> bool {
    match file.code().text(at) {
        "constexpr" | "static" | "extern" | "inline" | "mutable" | "typename" | "typedef" => true,
        "__constant__" | "__managed__" | "__forceinline__" | "__noinline__" | "__inline__" => true,
        // A macro may stand for `__shared__`.
        word => is_qualifier(word) || file.unit.qualifiers(at..at + 1).has(Marks::ON_DEVICE),
    }
}

/// The token after any attributes that start at `at`.
pub fn after_attributes(code: &Code, mut at: usize) -> usize {
    loop {
        if is_attribute_word(code.text(at)) && code.is(at + 1, "(") {
            at = code.next(at + 1);
        } else if code.is(at, "[") && code.is(at + 1, "[") {
            at = code.next(at);
        } else {
            return at;
        }
    }
}

/// The first token of `tokens` that belongs to the type: the `std` of `static const std::size_t`.
pub fn type_start(file: &File, tokens: Range<usize>) -> usize {
    let code = file.code();
    let mut at = after_attributes(code, tokens.start);
    while at < tokens.end && (is_decoration(file, at) || code.text(at).starts_with('"')) {
        at = after_attributes(code, at + 1);
    }
    at.min(tokens.end)
}

/// Reads the attributes that start at `at` into `found`, and gives the token after them.
pub fn take_attributes(code: &Code, mut at: usize, found: &mut Vec<Attribute>) -> Option<usize> {
    let end = after_attributes(code, at);
    while at < end {
        let open = if code.is(at, "[") { at } else { at + 1 };
        if code.text(at).contains("align") {
            found.push(Attribute::Aligned(code.inside(open)));
        } else {
            // Both `__attribute__((a, b))` and `[[a, b]]` have two brackets.
            for tokens in code.arguments(open + 1) {
                take_attribute(code, tokens, found)?;
            }
        }
        at = code.next(open);
    }
    Some(end)
}

/// Reads `gnu::aligned(16)` or `__packed__`.
fn take_attribute(code: &Code, tokens: Range<usize>, found: &mut Vec<Attribute>) -> Option<()> {
    let name = code.path_end(tokens.start)?;
    let argument = code.is(name + 1, "(").then(|| code.inside(name + 1));
    match code.text(name).trim_matches('_') {
        "ext_vector_type" => found.push(Attribute::VectorLanes(argument?)),
        "vector_size" => found.push(Attribute::VectorBytes(argument?)),
        "aligned" => found.push(Attribute::Aligned(argument?)),
        "packed" => found.push(Attribute::Packed),
        "unused" | "maybe_unused" | "used" | "may_alias" | "deprecated" | "visibility" => {}
        _ => return None,
    }
    Some(())
}

impl<'a> Specifiers<'a> {
    pub fn read(file: &File<'a>, tokens: Range<usize>) -> Option<Specifiers<'a>> {
        let code = file.code();
        let mut base = None;
        let mut attributes = Vec::new();
        let mut is_pointer = false;
        let mut extents = Vec::new();
        let mut at = take_attributes(code, tokens.start, &mut attributes)?;
        while at < tokens.end {
            let mut next = code.next(at);
            match (code.text(at), &mut base) {
                _ if is_decoration(file, at) => {}
                ("*", Some(_)) => is_pointer = true,
                ("[", Some(_)) => extents.push(code.inside(at)),
                (word, Some(Base::Keywords(words))) if is_type_keyword(word) => words.push(word),
                (_, Some(_)) => return None,
                (_, None) => {
                    let (first, end) = Base::read(code, at)?;
                    base = Some(first);
                    next = end;
                }
            }
            at = if next < tokens.end {
                take_attributes(code, next, &mut attributes)?
            } else {
                next
            };
        }
        Some(Specifiers { base: base?, attributes, is_pointer, extents })
    }

    pub fn is_auto(&self) -> bool {
        matches!(&self.base, Base::Keywords(words) if words[..] == ["auto"])
    }
}

impl<'a> Base<'a> {
    /// The type that starts at `at`, and the token after it.
    fn read(code: &Code<'a>, at: usize) -> Option<(Base<'a>, usize)> {
        let word = code.text(at);
        if is_type_keyword(word) {
            return Some((Base::Keywords(vec![word]), at + 1));
        }
        if is_class_key(word) {
            return Base::after_class_key(code, at);
        }
        let last = code.path_end(at)?;
        let end = code.after_angles(last + 1);
        let arguments = if end > last + 1 { code.split(last + 2..end - 1) } else { Vec::new() };
        Some((Base::Name { last, arguments }, end))
    }

    /// As in `struct Point`, `struct alignas(8) Point { … }` or `enum class Axis : char { … }`.
    pub fn after_class_key(code: &Code<'a>, key: usize) -> Option<(Base<'a>, usize)> {
        let mut attributes = Vec::new();
        let mut at = take_attributes(code, after_keywords(code, key), &mut attributes)?;
        if let Some(last) = code.path_end(at) {
            at = if code.is(last + 1, "final") { last + 2 } else { last + 1 };
            if !matches!(code.text(at), ":" | "{") {
                return Some((Base::ClassName(last), at));
            }
        }
        let body = code.level(at..code.end()).find(|&at| matches!(code.text(at), "{" | ";"))?;
        let bases = code.is(at, ":").then_some(at + 1..body);
        if !code.is(body, "{") {
            return None;
        }

        let mut end = code.next(body);
        if code.text(end).starts_with("__attribute") || code.is(end, "__align__") {
            end = take_attributes(code, end, &mut attributes)?;
        }
        // In `} PACKED;`, a macro that no header shows may stand for an attribute.
        let next = code.text(end);
        let may_be_attribute = next.starts_with("__") || is_macro_like(next);
        if may_be_attribute && code.before(key, 1) != "typedef" {
            return None;
        }
        Some((Base::Class(ClassDefinition { key, bases, body, end, attributes }), end))
    }
}
