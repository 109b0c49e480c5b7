//! The types that C++'s and Rust's libraries and the binding libraries have names for.

use super::{Collection, Scalar, Syntax, Ty};

/// The scalar whose name is one word in C++ or Rust, or after the `c_` of ctypes.
pub fn scalar_named(word: &str) -> Option<Scalar> {
    if word == "char" {
        return Some(Scalar::Character);
    }
    let word = word.strip_suffix("_t").unwrap_or(word);
    Some(match word.strip_prefix('u').unwrap_or(word) {
        "bool" | "_Bool" => Scalar::Truth,
        "char" | "byte" | "int8" | "i8" | "8" => Scalar::Integer(1),
        "short" | "int16" | "i16" | "16" => Scalar::Integer(2),
        "int" | "int32" | "i32" | "32" => Scalar::Integer(4),
        "long" | "longlong" | "int64" | "i64" | "64" => Scalar::Integer(8),
        "size" | "ssize" | "isize" | "ptrdiff" | "intptr" => Scalar::Integer(8),
        "float" | "f32" => Scalar::Real(4),
        "double" | "f64" => Scalar::Real(8),
        "str" | "string" | "string_view" | "String" => Scalar::Text,
        _ => return None,
    })
}

/// The scalar that C writes in several words, such as `unsigned long long`.
pub fn scalar_of_words(words: &[&str]) -> Option<Scalar> {
    let is_sign = |word: &&str| matches!(*word, "signed" | "unsigned");
    let unsigned: Vec<&str> = words.iter().copied().filter(|word| !is_sign(word)).collect();
    match unsigned[..] {
        [] if !words.is_empty() => scalar_named("int"),
        ["char"] if words.len() > 1 => Some(Scalar::Integer(1)),
        [word] | [word @ ("short" | "long"), "int"] => scalar_named(word),
        ["long", "long"] | ["long", "long", "int"] => scalar_named("long"),
        _ => None,
    }
}

/// What a well-known template makes of its arguments. Nothing, if `name` is none.
#[rustfmt::skip]
pub fn instantiate(syntax: Syntax, name: &str, arguments: Vec<Ty>) -> Option<Ty> {
    let argument = |number: usize| arguments.get(number).cloned().map(Box::new);
    Some(match (syntax, name) {
        (Syntax::Cpp, "shared_ptr" | "unique_ptr" | "intrusive_ptr" | "reference_wrapper" | "ref" | "handle_t")
        | (Syntax::Rust, "Box" | "Rc" | "Arc" | "Cow" | "Result" | "Py" | "Bound" | "Borrowed" | "PyRef"
            | "PyRefMut" | "PyResult" | "PyClassInitializer") => *argument(0)?,
        (Syntax::Cpp, "optional" | "Optional") | (Syntax::Rust, "Option") => Ty::Optional(argument(0)?),
        (Syntax::Cpp, "vector" | "list" | "deque" | "array" | "valarray" | "span" | "ArrayRef" | "SmallVector" | "List")
        | (Syntax::Rust, "Vec" | "VecDeque") => Ty::List(Collection::Sequence, argument(0)?),
        (Syntax::Cpp, "set" | "unordered_set") | (Syntax::Rust, "HashSet" | "BTreeSet") => {
            Ty::List(Collection::Set, argument(0)?)
        }
        (_, "Iterable") => Ty::List(Collection::Iterable, argument(0)?),
        (_, "Iterator") => Ty::List(Collection::Iterator, argument(0)?),
        (Syntax::Cpp, "pair" | "tuple" | "Tuple") if !arguments.is_empty() => Ty::Tuple(arguments),
        (Syntax::Cpp, "map" | "unordered_map" | "Dict") | (Syntax::Rust, "HashMap" | "BTreeMap" | "IndexMap") => {
            Ty::Map(argument(0)?, argument(1)?)
        }
        (Syntax::Cpp, "variant" | "Union") if !arguments.is_empty() => Ty::union(arguments),
        _ => return None,
    })
}
