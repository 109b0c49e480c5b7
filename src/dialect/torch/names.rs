//! How PyTorch's generator spells things.

use crate::model::Signature;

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

/// The operator of such a function.
pub fn operator_of_out_function(function: &str) -> Option<&str> {
    function.strip_suffix(OUT)
}

/// Whether the kernels of some dispatch keys are made of other operators.
pub fn is_composite(backends: &str) -> bool {
    backends.contains("Composite")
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
