//! Types as they are spelled, and their sizes on the 64-bit Linux targets that HIP and CUDA share.

use super::file::File;
use crate::syntax::cpp::Marks;
use std::ops::Range;

pub const POINTER_BYTES: i64 = 8;

/// The size of a scalar. `uint` and `uint8_t` are as large as `int` and `int8_t`.
fn scalar_size(name: &str) -> Option<i64> {
    Some(match name.strip_prefix('u').unwrap_or(name) {
        "char" | "bool" | "int8_t" | "byte" => 1,
        "short" | "int16_t" | "half" | "__half" | "_Float16" | "__nv_bfloat16" | "hip_bfloat16"
        | "__hip_bfloat16" | "Half" | "BFloat16" => 2,
        "int" | "float" | "int32_t" | "__half2" | "__nv_bfloat162" => 4,
        "long" | "longlong" | "double" | "int64_t" | "size_t" | "ptrdiff_t" | "intptr_t" => 8,
        _ => return None,
    })
}

/// The size of a vector such as `float3`.
fn vector_size(name: &str) -> Option<i64> {
    if name == "dim3" {
        return vector_size("uint3");
    }
    let (element, lanes) = name.split_at_checked(name.len().checked_sub(1)?)?;
    let lanes = lanes.parse::<i64>().ok().filter(|lanes| (1..=4).contains(lanes))?;
    Some(scalar_size(element)? * lanes)
}

/// The size of a well-known type whose name is one word.
pub fn named_size(name: &str) -> Option<i64> {
    scalar_size(name).or_else(|| vector_size(name))
}

/// The size of an integer that is spelled in keywords, such as `unsigned long long`.
pub fn keyword_size(words: &[&str]) -> Option<i64> {
    if words.is_empty() || !words.iter().all(|word| is_integer_keyword(word)) {
        return None;
    }
    let width = ["char", "short", "long"].into_iter().find(|width| words.contains(width));
    scalar_size(width.unwrap_or("int"))
}

fn is_integer_keyword(word: &str) -> bool {
    matches!(word, "unsigned" | "signed" | "char" | "short" | "int" | "long")
}

/// Whether a word names an integer type, or is a part of such a name.
pub fn is_integer(word: &str) -> bool {
    let is_fixed_width = word.contains("int") && word.ends_with("_t");
    is_integer_keyword(word) || is_fixed_width || matches!(word, "uint" | "size_t")
}

/// The tokens that name a type, without qualifiers, attributes and namespaces: the `size_t` of
/// `static __device__ const std::size_t`.
pub fn words(file: &File, tokens: Range<usize>) -> Vec<usize> {
    file.code().level(tokens).filter(|&at| !is_decoration(file, at)).collect()
}

fn is_decoration(file: &File, at: usize) -> bool {
    match file.code().text(at) {
        "const" | "constexpr" | "static" | "extern" | "volatile" | "inline" | "typename" => true,
        // A parenthesis holds an attribute's arguments.
        "alignas" | "(" | "::" => true,
        word if word.starts_with("__") && word.ends_with("__") => true,
        _ => {
            let is_namespace = file.code().is(at + 1, "::");
            // A macro may stand for a qualifier.
            is_namespace || file.unit.qualifiers(at..at + 1) != Marks::NONE
        }
    }
}
