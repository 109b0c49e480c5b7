//! Attribute names that mean something to every Python programmer.
//!
//! A native class may have one of them too, but an unknown object with it is most likely a string,
//! a container, a file, an array or a tensor.

pub fn is_common_attribute(name: &str) -> bool {
    is_special_attribute(name) || is_of_python_itself(name) || is_of_arrays(name)
}

/// Whether Python's own types or its standard library have an attribute.
#[rustfmt::skip]
pub fn is_of_python_itself(name: &str) -> bool {
    matches!(name,
        "add" | "add_argument" | "append" | "args" | "as_posix" | "bit_length" | "capitalize"
        | "center" | "clear" | "close" | "conjugate" | "copy" | "count" | "debug" | "decode"
        | "difference" | "discard" | "encode" | "end" | "endswith" | "error" | "exists" | "extend"
        | "find" | "flush" | "format" | "from_bytes" | "get" | "group" | "hex" | "imag" | "index"
        | "info" | "insert" | "intersection" | "is_alive" | "is_dir" | "is_file" | "is_integer"
        | "isdigit" | "issubset" | "items" | "join" | "keys" | "lower" | "lstrip" | "match" | "name"
        | "parent" | "parse_args" | "partition" | "pop" | "put" | "read" | "read_text" | "readline"
        | "real" | "remove" | "replace" | "result" | "reverse" | "rsplit" | "rstrip" | "seek"
        | "setdefault" | "sort" | "split" | "splitlines" | "start" | "startswith" | "step" | "stop"
        | "strip" | "title" | "to_bytes" | "union" | "update" | "upper" | "value" | "values"
        | "wait" | "write" | "write_text")
}

#[rustfmt::skip]
fn is_of_arrays(name: &str) -> bool {
    matches!(name,
        // cffi's `ffi`
        "addressof" | "from_buffer" | "from_handle" | "new" | "new_handle" | "sizeof"
        // NumPy's arrays, and the tensors of the frameworks
        | "T" | "abs" | "all" | "any" | "argmax" | "argmin" | "as_strided" | "astype" | "backward"
        | "base" | "bool" | "clone" | "contiguous" | "copy_" | "cpu" | "cuda" | "cuda_stream"
        | "cumsum" | "data" | "data_ptr" | "detach" | "device" | "dim" | "dot" | "double" | "dtype"
        | "elapsed_time" | "element_size" | "expand" | "expand_as" | "fill" | "fill_" | "flags"
        | "flatten" | "float" | "grad" | "grad_fn" | "half" | "index_select" | "int" | "is_complex"
        | "is_contiguous" | "is_cuda" | "is_floating_point" | "is_sparse" | "item" | "itemsize"
        | "kind" | "layout" | "long" | "masked_fill" | "masked_fill_" | "max" | "mean" | "min"
        | "nbytes" | "ndim" | "new_empty" | "new_full" | "new_ones" | "new_zeros" | "nonzero"
        | "numel" | "numpy" | "permute" | "pin_memory" | "prod" | "record_stream" | "repeat"
        | "repeat_interleave" | "requires_grad" | "requires_grad_" | "reshape" | "round" | "shape"
        | "size" | "squeeze" | "state_dict" | "std" | "storage_offset" | "stride" | "strides" | "sum"
        | "to" | "tolist" | "transpose" | "type" | "type_as" | "unsqueeze" | "untyped_storage"
        | "view" | "view_as" | "zero_" | "zero_grad")
}

/// Whether a name is private, or belongs to a protocol that any object may follow, as `__len__` and
/// `__array__` do. A project's own `__kiln_handle__` does not.
#[rustfmt::skip]
pub fn is_special_attribute(name: &str) -> bool {
    let Some(rest) = name.strip_prefix("__") else { return false };
    let Some(word) = rest.strip_suffix("__") else { return true };
    let is_operator = |word: &str| matches!(word,
        "add" | "and" | "divmod" | "floordiv" | "lshift" | "matmul" | "mod" | "mul" | "or" | "pow"
        | "rshift" | "sub" | "truediv" | "div" | "xor");
    // `__radd__` and `__iadd__`
    is_operator(word) || word.strip_prefix(['r', 'i']).is_some_and(is_operator)
        || ["array", "cuda_", "dlpack", "get", "init", "reduce", "set", "del", "subclass", "torch_"].iter().any(|it| word.starts_with(it))
        || matches!(word,
            "abs" | "aenter" | "aexit" | "aiter" | "all" | "anext" | "annotations" | "args" | "await" | "base"
            | "bases" | "bool" | "buffer" | "bytes" | "call" | "cause" | "ceil" | "class" | "class_getitem"
            | "closure" | "code" | "complex" | "contains" | "context" | "copy" | "dataclass_fields"
            | "deepcopy" | "defaults" | "dict" | "dir" | "doc" | "enter" | "eq" | "exit" | "file" | "float"
            | "floor" | "format" | "fspath" | "func" | "ge" | "globals" | "gt" | "hash" | "index"
            | "instancecheck" | "int" | "invert" | "iter" | "kwdefaults" | "le" | "len" | "length_hint"
            | "loader" | "lt" | "match_args" | "members" | "missing" | "module" | "mro" | "name" | "ne" | "neg"
            | "new" | "next" | "nonzero" | "notes" | "origin" | "package" | "path" | "pos" | "post_init"
            | "qualname" | "repr" | "reversed" | "round" | "self" | "signature" | "sizeof" | "slots" | "spec"
            | "str" | "traceback" | "trunc" | "version" | "weakref" | "wrapped")
}
