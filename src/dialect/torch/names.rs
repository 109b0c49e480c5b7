//! How PyTorch's generator spells things.

use crate::model::{Qualified, Signature};

pub const DIALECT: &str = "torch";
/// The namespace of the operators in `native_functions.yaml`.
pub const NAMESPACE: &str = "aten";
/// The C++ namespace of the functions that call those operators, and that of their kernels.
pub const CALLER_SCOPE: &str = "at";
pub const KERNEL_SCOPE: &str = "at::native";
/// The class whose methods some operators are, and the type that a schema has for it.
pub const TENSOR: &str = "Tensor";
/// The dispatch key of a kernel that the table only implies.
pub const DEFAULT_BACKEND: &str = "CompositeImplicitAutograd";
/// The dispatch key of kernels that only compute shapes.
pub const META_BACKEND: &str = "Meta";

const OUT: &str = "_out";

/// The C++ function for the overload of an operator that writes into an argument: `mm_out` for `mm`.
pub fn out_function(operator: &str) -> String {
    [operator, OUT].concat()
}

/// The operator that a generated function calls: `mm` for `mm_out`, `mm_outf` and `mm_symint_out`.
pub fn operator_of_function(function: &str) -> &str {
    let rest = function.strip_suffix("_outf").or(function.strip_suffix(OUT)).unwrap_or(function);
    rest.strip_suffix("_symint").unwrap_or(rest)
}

/// The generated functions that call an operator.
pub fn functions_of_operator(operator: &str) -> Vec<String> {
    ["", OUT, "_outf", "_symint", "_symint_out", "_symint_outf"]
        .map(|ending| [operator, ending].concat())
        .into()
}

/// The dispatch key that a generated namespace is for, as in `at::cuda::mm(a, b)`; empty for `at` and its like.
pub fn backend_of_scope(scope: &str) -> Option<&str> {
    match scope.trim_start_matches(':') {
        CALLER_SCOPE | "torch" | "at::redispatch" | "at::symint" => Some(""),
        other => other.strip_prefix("at::").filter(|it| {
            matches!(*it, "cpu" | "cuda" | "meta" | "mps" | "xpu") || it.starts_with("composite")
        }),
    }
}

/// The namespace of the structures that stand for single overloads, as `at::_ops::add_Tensor` does.
pub const OVERLOAD_SCOPE: &str = "_ops";
/// The namespace of shape functions.
pub const SHAPE_SCOPE: &str = "at::meta";
/// The table of derivatives, beside that of operators.
pub const DERIVATIVES: &str = "derivatives.yaml";
/// The parts of an operator that PyTorch's own files give, and the part of what a dispatch key names.
pub const DERIVATIVE_PART: &str = "derivative";
pub const SHAPE_PART: &str = "meta";
pub const KERNEL_PART: &str = "kernel";
/// The dispatch key under which a rule files a fake.
pub const FAKE_BACKEND: &str = "fake";

/// The name of an overload in C++: `add_Tensor`.
pub fn joined(operator: &str, overload: &str) -> String {
    if overload.is_empty() { operator.to_owned() } else { format!("{operator}_{overload}") }
}

/// The class of the nodes that an operator's derivative adds to a graph, without its number: `LogSoftmaxBackward`
/// for `_log_softmax`.
pub fn node_class(operator: &str) -> String {
    let mut class = String::new();
    let mut starts_word = true;
    for letter in operator.chars() {
        if letter != '_' {
            class.push(if starts_word {
                letter.to_ascii_uppercase()
            } else {
                letter.to_ascii_lowercase()
            });
        }
        starts_word = !letter.is_alphabetic();
    }
    (class + "Backward").replace("ForwardBackward", "Backward")
}

/// Whether a name is that of a dispatch stub, as nearly all of those are.
pub fn is_like_stub(name: &str) -> bool {
    name.ends_with("_stub")
}

/// Whether a namespace or a class is of the core that all kernels stand on, and that launches none.
pub fn is_core(name: &str) -> bool {
    matches!(name, "c10" | "caffe2" | "TensorBase" | "TensorImpl" | "Context" | "namedinference")
        || name.starts_with("TensorIterator")
}

/// Whether an operator only allocates, views or copies, or gives no tensor.
pub fn is_plumbing(name: &str, schema: &Signature) -> bool {
    let returns = schema.returns.of(&schema.text);
    // The schema of `data` does not mark its result as a view.
    let is_view = (returns.contains("Tensor(") && !returns.contains('!')) || name == "data";
    let is_factory = schema.keyword("pin_memory").is_some() && !name.contains("rand");
    let copies = matches!(
        name,
        "copy_"
            | "clone"
            | "type_as"
            | "fill_"
            | "zero_"
            | "set_"
            | "_unsafe_view"
            | "_reshape_copy"
    ) || name.starts_with("resize");
    let changes_view =
        matches!(name, "squeeze_" | "unsqueeze_" | "transpose_" | "t_" | "as_strided_" | "detach_");
    let asks = !returns.contains(TENSOR) && returns != "()";
    is_view || is_factory || copies || changes_view || asks
}

/// Whether a method that is bound by hand, or an operator of Python's, gives a tensor for a tensor.
#[rustfmt::skip]
pub fn gives_tensor(method: &str) -> bool {
    let operator = method.strip_prefix("__").and_then(|it| it.strip_suffix("__")).unwrap_or("");
    let is_binary = |word: &str| matches!(word, "add" | "sub" | "mul" | "div" | "truediv" | "floordiv" | "mod" | "pow" | "matmul" | "and" | "or" | "xor");
    is_binary(operator) || operator.strip_prefix(['r', 'i']).is_some_and(is_binary)
        || matches!(operator, "getitem" | "neg" | "invert")
        || matches!(method, "bfloat16" | "bool" | "byte" | "cdouble" | "cfloat" | "char" | "contiguous" | "copy_" | "cpu" | "cuda"
            | "double" | "float" | "half" | "int" | "long" | "new" | "new_tensor" | "nonzero" | "requires_grad_" | "set_" | "short"
            | "to" | "xpu" | "data" | "grad" | "T" | "H" | "mT" | "mH" | "real" | "imag")
}

/// Whether a function of the package that is bound by hand makes a tensor.
pub fn makes_tensor(function: &str) -> bool {
    matches!(
        function,
        "tensor"
            | "as_tensor"
            | "asarray"
            | "from_numpy"
            | "frombuffer"
            | "nonzero"
            | "range"
            | "sparse_coo_tensor"
    )
}

/// Whether a schema only keeps an operator's name for a build that lacks it.
pub fn is_placeholder(schema: &Signature) -> bool {
    schema.text.ends_with("() -> ()")
}

/// The base of the classes whose `apply` runs their static `forward`.
pub const AUTOGRAD_BASE: &str = "Function";
/// If such a class has this method, its `forward` gets no context.
pub const SETUP_CONTEXT: &str = "setup_context";

/// Whether a static method of such a class gets the context first, which all of them share.
pub fn takes_context(method: &str, has_setup: bool) -> bool {
    matches!(method, "backward" | "jvp" | SETUP_CONTEXT) || (method == "forward" && !has_setup)
}

/// The namespace of the functions on single numbers, around which the generator writes kernels, and the
/// function with which those for CUDA are launched.
pub const UFUNC_SCOPE: &str = "ufunc";
pub const UFUNC_LAUNCHER: &str = "at::native::gpu_kernel";

/// The table of a tensor's methods that are bound by hand.
pub const HAND_WRITTEN_METHODS: &str = "variable_methods";

/// The Python function that hands a call to a subclass of `Tensor`, which may do anything in its place.
pub const OVERRIDE_HOOK: &str = "handle_torch_function";

/// Whether the kernel of some dispatch keys is a structured one, where its entry has those. Only such a kernel
/// gets what the shape function has computed.
pub fn is_structured(backends: &str) -> bool {
    backends.split(", ").any(|it| matches!(it, "CPU" | "CUDA" | "MPS" | "XPU"))
}

/// The table of the tags that an operator may have, and the enum that Python has for them.
pub const TAGS: &str = "tags.yaml";
pub const TAG_ENUM: (&str, &str) = ("_C", "Tag");

/// The name under which the source has a function that a backtrace shows: `at::native::mm_out_cuda` for
/// `at::native::structured_mm_out_cuda::impl`.
pub fn written_name_of(printed: &Qualified) -> Qualified {
    match printed.written.strip_suffix("::impl") {
        Some(class) if class.contains("::structured_") => {
            Qualified::new(class.replace("::structured_", "::"), "")
        }
        _ => printed.clone(),
    }
}
