//! What is known of a type, and the types that need no declaration. Sizes are those of the 64-bit
//! Linux targets that HIP and CUDA share.

use crate::model::Lookup;
use crate::model::Qualified;

#[derive(Clone, Copy, PartialEq)]
pub struct Type {
    pub bytes: i64,
    /// Nothing where it differs between toolchains.
    pub alignment: Option<i64>,
    pub sort: TypeKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum TypeKind {
    Integer,
    Real,
    /// A `bool`, a pointer, an `enum` or a compiler's vector.
    Other,
    /// A class or an array. The toolchains' `__half` and `float4` are classes too.
    Compound,
}

/// The numbers of libraries whose headers a project seldom holds, with their bytes.
const LIBRARY_TYPES: [(&str, i64); 13] = [
    ("at::Half", 2),
    ("at::BFloat16", 2),
    ("at::Float8_e4m3fn", 1),
    ("at::Float8_e4m3fnuz", 1),
    ("at::Float8_e5m2", 1),
    ("at::Float8_e5m2fnuz", 1),
    ("at::Float8_e8m0fnu", 1),
    ("cutlass::half_t", 2),
    ("cutlass::bfloat16_t", 2),
    ("cutlass::tfloat32_t", 4),
    ("cutlass::float_e4m3_t", 1),
    ("cutlass::float_e5m2_t", 1),
    ("std::byte", 1),
];

impl Type {
    pub const POINTER: Type = Type::aligned(8, TypeKind::Other);

    /// A type that is aligned to its size.
    pub const fn aligned(bytes: i64, sort: TypeKind) -> Type {
        Type { bytes, alignment: Some(bytes), sort }
    }

    pub fn array(self, length: i64) -> Option<Type> {
        Some(Type { bytes: self.bytes.checked_mul(length)?, sort: TypeKind::Compound, ..self })
    }

    /// What holds for a name that may mean either type.
    pub fn common(self, other: Type) -> Option<Type> {
        if self.bytes != other.bytes {
            return None;
        }
        Some(Type {
            bytes: self.bytes,
            alignment: if self.alignment == other.alignment { self.alignment } else { None },
            sort: if self.sort == other.sort { self.sort } else { TypeKind::Compound },
        })
    }
}

/// A type that is spelled in keywords, such as `unsigned long long`.
pub fn of_keywords(words: &[&str]) -> Option<Type> {
    let has = |word: &str| words.contains(&word);
    let integer = |bytes: i64| Some(Type::aligned(bytes, TypeKind::Integer));
    match words {
        ["bool"] => Some(Type::aligned(1, TypeKind::Other)),
        ["float"] => Some(Type::aligned(4, TypeKind::Real)),
        ["double"] => Some(Type::aligned(8, TypeKind::Real)),
        // Device code has no `long double` of its own.
        _ if has("double") || has("void") || has("auto") => None,
        _ if has("char") => integer(1),
        _ if has("short") => integer(2),
        _ if has("long") => integer(8),
        _ if has("__int128") => integer(16),
        _ => integer(4),
    }
}

/// A type whose name no project may give to another.
pub fn reserved(written: &str) -> Option<Type> {
    let name = written.trim_start_matches("cuda::").trim_start_matches("std::");
    let (bytes, sort) = match name {
        "int8_t" | "uint8_t" => (1, TypeKind::Integer),
        "int16_t" | "uint16_t" => (2, TypeKind::Integer),
        "int32_t" | "uint32_t" => (4, TypeKind::Integer),
        "int64_t" | "uint64_t" | "size_t" | "ptrdiff_t" | "intptr_t" | "uintptr_t" => {
            (8, TypeKind::Integer)
        }
        "__int128_t" | "__uint128_t" => (16, TypeKind::Integer),
        "_Float16" | "__fp16" | "__bf16" => (2, TypeKind::Real),
        "__half" | "__half_raw" => (2, TypeKind::Compound),
        "__half2" | "__half2_raw" => (4, TypeKind::Compound),
        _ => return narrow_float(name.strip_prefix("__nv_").or(name.strip_prefix("__hip_"))?),
    };
    Some(Type::aligned(bytes, sort))
}

/// What follows the vendor in `__nv_bfloat162`, `__hip_fp8_e4m3_fnuz` or `__nv_fp8x4_storage_t`.
fn narrow_float(name: &str) -> Option<Type> {
    let (shape, format) = name.split_once('_').unwrap_or((name, "raw"));
    let is_format = |known: &&str| format.trim_end_matches("_fnuz") == *known;
    let formats = ["raw", "storage_t", "e4m3", "e5m2", "e8m0", "e2m3", "e3m2", "e2m1"];
    formats.into_iter().find(is_format)?;
    let bytes = match shape {
        "fp8" | "fp6" | "fp4" | "fp4x2" => 1,
        "bfloat16" | "half" | "fp8x2" | "fp6x2" | "fp4x4" => 2,
        "bfloat162" | "half2" | "fp8x4" | "fp6x4" => 4,
        _ => return None,
    };
    let sort = if format == "storage_t" { TypeKind::Integer } else { TypeKind::Compound };
    Some(Type::aligned(bytes, sort))
}

/// A type of the toolchains that has a plain name, which a project might use for its own.
pub fn global(name: &str) -> Option<Type> {
    let (bytes, sort) = match name {
        "ushort" => (2, TypeKind::Integer),
        "uint" => (4, TypeKind::Integer),
        "ulong" => (8, TypeKind::Integer),
        "half" | "nv_half" | "nv_bfloat16" | "hip_bfloat16" => (2, TypeKind::Compound),
        "half2" | "nv_half2" | "nv_bfloat162" => (4, TypeKind::Compound),
        "cuComplex" | "cuFloatComplex" | "hipComplex" | "hipFloatComplex" => {
            (8, TypeKind::Compound)
        }
        "cuDoubleComplex" | "hipDoubleComplex" => (16, TypeKind::Compound),
        "dim3" => return vector("uint3"),
        _ => return vector(name),
    };
    Some(Type::aligned(bytes, sort))
}

/// As in `float3` or `uchar4`.
fn vector(name: &str) -> Option<Type> {
    let (element, lanes) = name.split_at_checked(name.len().checked_sub(1)?)?;
    let lanes = lanes.parse::<i64>().ok().filter(|lanes| (1..=4).contains(lanes))?;
    let element_bytes = match element {
        "char" | "uchar" => 1,
        "short" | "ushort" => 2,
        "int" | "uint" | "float" => 4,
        "long" | "ulong" | "longlong" | "ulonglong" | "double" => 8,
        _ => return None,
    };
    let bytes = element_bytes * lanes;
    let alignment = match lanes {
        3 => Some(element_bytes),
        // CUDA aligns a `double4` to 16 bytes, and HIP to 32.
        _ if bytes > 16 => None,
        _ => Some(bytes),
    };
    Some(Type { bytes, alignment, sort: TypeKind::Compound })
}

/// A type that a library declares in its namespace, if a name reaches one.
pub fn of_library(name: &Qualified) -> Option<Type> {
    // `at` has all of `c10`.
    let name = Qualified::new(name.written.replace("c10::", "at::"), &name.scope);
    let (_, bytes) = LIBRARY_TYPES
        .iter()
        .find(|(path, _)| Lookup::from(&name).reaches(&Qualified::new(*path, "")))?;
    Some(Type::aligned(*bytes, TypeKind::Compound))
}
