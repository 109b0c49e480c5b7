//! XLA, TensorFlow, ONNX, kernels that a string names, and tvm-ffi's Rust side.

use crate::support::*;

#[test]
fn xla_targets() {
    let native = r#"//- blur.cc
Error BlurImpl(Buffer x) { return {}; }
XLA_FFI_DEFINE_HANDLER_SYMBOL(Blur, BlurImpl, Ffi::Bind());
XLA_FFI_REGISTER_HANDLER(GetXlaFfiApi(), "blur_rows", "Host", Blur);
#define PLATFORM "cu"
void fill(nb::dict targets) { targets[PLATFORM "sharpen_rows"] = EncapsulateHandler(Blur); }"#;
    check_lines(
        "definition",
        native,
        &[
            ("jax.ffi.ffi_call('blur_r$0ows', shape)", "REGISTER_HANDLER"),
            ("ffi_lowering('cusharpen_r$0ows')", "targets["),
            ("ffi_lowering(f'{platform}sharpen_r$0ows')", "targets["),
            (
                "register_ffi_target('own', capsule)\nffi_call('o$0wn', shape)",
                "register_ffi_target",
            ),
            ("jax.ffi.ffi_call('else$0where', shape)", ""),
        ],
    );
    check_lines("implementation", native, &[("ffi_call('blur_r$0ows')", "DEFINE_HANDLER_SYMBOL")]);
}

#[test]
fn tensorflow_operators() {
    let native = r#"//- ops.cc
REGISTER_OP("Extra>Mirror2DTiles").Input("x: float");
//- kernels.cc
class MirrorOp : public OpKernel { void Compute(OpKernelContext* c) override {} };
REGISTER_KERNEL_BUILDER(Name("Extra>Mirror2DTiles").Device(DEVICE_CPU), MirrorOp);"#;
    check_lines(
        "definition",
        native,
        &[
            ("tf.load_op_library('a.so').extra_mirror2d_t$0iles(x)", "REGISTER_OP"),
            (
                "from ops import gen_image_ops\ngen_image_ops.extra_mirror2d_t$0iles(x)",
                "REGISTER_OP",
            ),
            ("@tf.RegisterGradient('Extra>Mirr$0or2DTiles')\ndef f(op): pass", "REGISTER_OP"),
        ],
    );
    let python = "tf.load_op_library('a.so').extra_mirror2d_t$0iles(x)";
    check_lines("implementation", native, &[(python, "class MirrorOp")]);
}

#[test]
fn onnx_schemas() {
    check_lines(
        "definition",
        "//- defs.cc\nONNX_OPERATOR_SET_SCHEMA(Mirror, 3, OpSchema());",
        &[
            ("helper.make_node('Mir$0ror', [], [])", "SET_SCHEMA"),
            ("helper.make_node(op_type='Mir$0ror')", "SET_SCHEMA"),
            ("helper.make_node('Re$0lu', [], [])", ""),
        ],
    );
}

#[test]
fn kernels_that_python_names() {
    let native = "//- blur.cu\nextern \"C\" __global__ void blur_rows(float* x) {}";
    let inline = "code = r\'\'\'\nextern \"C\" __global__ void blur_rows(int* own) {}\n\'\'\'\nRawKernel(code, 'blur_r$0ows')";
    check_lines(
        "definition",
        native,
        &[
            ("RawModule(path='blur.cubin').get_function('blur_r$0ows')", "float* x"),
            ("cuModuleGetFunction(module, b'blur_r$0ows')", "float* x"),
            (inline, "int* own"),
        ],
    );
    let described = hover(&format!("//- use.py\n{inline}"));
    assert!(described["markdown"].as_str().unwrap().contains("int* own"), "{described}");
}

#[test]
fn tvm_ffi_in_rust() {
    let native = r#"//- src/lib.rs
fn area(r: f64) -> Result<f64> { Ok(r * r) }
fn init() { Function::register_global("shape.area", Function::from_typed(area)); }
tvm_ffi_dll_export_typed_func!(area_of_circle, area);"#;
    check_lines(
        "implementation",
        native,
        &[
            ("tvm_ffi.get_global_func('shape.ar$0ea')", "fn area"),
            ("import tvm_ffi\ntvm_ffi.load_module('a.so').area_of_c$0ircle(1)", "fn area"),
        ],
    );
    check_references(
        r#"
        //- circle.h
        class Circle { TVM_FFI_DECLARE_OBJECT_INFO("shape.Cir$0cle", Circle, Object); };
        //                                          ^^^^^^^^^^^^
        //- src/lib.rs
        #[type_key = "shape.Circle"]
        //            ^^^^^^^^^^^^
        struct Circle;
        "#,
    );
}
