//! The types that C++'s and Rust's libraries and the binding libraries have names for.

use super::{Scalar, Ty};

/// The scalar whose name is one word in C++ or Rust, or after the `c_` of ctypes.
pub fn scalar_named(word: &str) -> Option<Scalar> {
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
        [word] | [word @ ("short" | "long"), "int"] => scalar_named(word),
        ["long", "long"] | ["long", "long", "int"] => scalar_named("long"),
        _ => None,
    }
}

/// What a well-known template makes of its arguments. Nothing, if `name` is none.
#[rustfmt::skip]
pub fn instantiate(name: &str, arguments: Vec<Ty>) -> Option<Ty> {
    let argument = |number: usize| arguments.get(number).cloned().map(Box::new);
    Some(match name {
        "shared_ptr" | "unique_ptr" | "intrusive_ptr" | "reference_wrapper" | "ref"
        | "Box" | "Rc" | "Arc" | "Cow" | "Result"
        | "Py" | "Bound" | "Borrowed" | "PyRef" | "PyRefMut" | "PyResult" | "PyClassInitializer" => {
            *argument(0)?
        }
        "optional" | "Optional" | "Option" => Ty::Optional(argument(0)?),
        "vector" | "list" | "deque" | "array" | "valarray" | "span" | "set" | "unordered_set"
        | "ArrayRef" | "SmallVector" | "List" | "Iterable" | "Iterator"
        | "Vec" | "VecDeque" | "HashSet" | "BTreeSet" => Ty::List(argument(0)?),
        "pair" | "tuple" | "Tuple" if !arguments.is_empty() => Ty::Tuple(arguments),
        "map" | "unordered_map" | "Dict" | "HashMap" | "BTreeMap" | "IndexMap" => {
            Ty::Map(argument(0)?, argument(1)?)
        }
        "variant" | "Union" if !arguments.is_empty() => Ty::union(arguments),
        _ => return None,
    })
}
