//! Seeded properties. `tools/fuzz` runs them for longer, with other seeds.

use crate::support::*;
use ffinav::document::{gpu, mlir};
use ffinav::source::{ColumnUnit, Language, Source, Span};
use ffinav::syntax::cpp::{Appetite, NoHeaders, Preprocessing, lex, preprocess};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

fn config(cases: u32) -> Config {
    Config {
        cases: cases * fuzz_setting("FUZZ_SCALE"),
        rng_seed: RngSeed::Fixed(fuzz_setting("FUZZ_SEED").into()),
        failure_persistence: None,
        ..Config::default()
    }
}

/// Text made of the pieces between `|`.
fn soup(pieces: &'static str) -> impl Strategy<Value = String> {
    vec(select(pieces.split('|').collect::<Vec<_>>()), 0..40).prop_map(|pieces| pieces.concat())
}

const CPP: &str = "(|)|{|}|[|]|<|>|<<<|>>>|,|;|:|::|=|*|&|.|\"|'|\\|é|\n| |R\"|/*|//|#|##|...|\n#define AA|\n#define BB(x,...)|\n#if 0|\n#if x|\n#else|\n#endif|AA|BB|x |1|\"k\"|\
    class |enum |namespace |template |operator|const int |dim3 |sizeof|extern \"C\"|__shared__ |__global__ |void f(){|k<<<1,|k<<<1,2>>>();|__shared__ int s[2];|__global__ void g(){|hipLaunchKernel(|__VA_OPT__|\
    struct S{|typedef |using |S |__shared__ S t;|__attribute__((|aligned(|alignas(|std::array<|k<<<1,x>>>();|x=1;|cudaLaunchConfig_t c{|cudaLaunchKernelEx(&c,k);|__block_size__(|HIP_DYNAMIC_SHARED(|\
    TVM_REGISTER_GLOBAL(|Registry::Get(|_type_key|GlobalDef()|.def(|py::class_|PYBIND11_MODULE(a,m){|TORCH_LIBRARY(a,m){|m|PyMethodDef |PyModuleDef |.attr(";
const MLIR: &str = "(|)|{|}|[|]|<|>|,|:|::|=|->|\"|\\|é|\n| |%a|%a#1|%b:2 = |^b|^b:|@s|#l|!t|t.op |\"t.g\"(|func.func @f|module |loc(|\"f\":1:2|\n// -----\n|sym_name| in |{-#|return";
const MLIR_LINES: &str = "%a = t.x\n|%b, %c:2 = t.x %a\n|\"t.g\"(%b, %c#1) {k = \"}\"} : () -> ()\n|t.use %a,\n  %b\n|scf.for %a = %b to %c {\n|\
    func.func @f(%b: i1) {\n|}\n|^b(%c: i1):\n|cf.br ^b\n|t.call @f\n|t.r { %a = t.x }\n";
const PYTHON: &str = "(|)|[|]|{|}|,|:|.|=|+|'|\"|f'|é|\n|\n  | |@|x|a.b|def f|class A|import a|from . import |*|lambda |if |else|try:|except |for x in |return |self|\
    register_func|register_object(|_init_api(|'k'|__all__|getattr(|torch.library.define(";
const CYTHON: &str = "(|)|[|]|<|>|,|:|*|&|.|=|?|'|\"|é|\\|#|\n|\n  |\n    | |x|int |cdef |cpdef |def f|class A|enum |struct |cppclass |ctypedef |fused |extern from \"a\"|\
    namespace |public |property |include |cimport |from |except |nogil|not None|DEF |IF |new |for |{{|}}|{{for x in [1, 'a']}}|{{endfor}}|{{if x}}|{{else}}|{{endif}}|{{py:|{{x}}";
const RUST: &str = "(|)|[|]|{|}|<|>|,|;|::|.|=|\"|'|r#|é|/*| |#|#[pyclass]|#[pymodule]|#[pymethods]|#[pyfunction]|#[getter|#[pymodule_export]|fn |struct |impl |mod |use |const |m|m: PyModule|m.add|\"k\"|create_exception!|enum |#[no_mangle]|static |let |PyModule::new(|intern!|#[pyo3(signature|eq|type_key|Function::register_global(";
const TABLEGEN: &str =
    "(|)|[{|}]|{|}|<|>|,|;|:|=|#|.|!|\"|é| |def A|class B|let |multiclass |x|\"k\"|!strconcat";
const BUILD: &str = "(|)|${|}|\"|#|[[|]]|\\|é|\n| |;|a|a.cc|set(|list(APPEND |add_library(|pybind11_add_module(|file(GLOB |[tool.maturin]|module-name|=";
const YAML: &str = "- |func: |f(|.|::|)|\n|  |dispatch:|é|\"|'|[|{|&a |*a|: ";

/// Whether `span` holds `name`, or a call of one of the macros in [`CPP`].
fn spells_or_expands_to(text: &str, span: Span, name: &str) -> bool {
    let written = span.of(text);
    // The name of an operator goes on after its first token.
    let is_operator = written == "operator" && name.starts_with(written);
    written == name || is_operator || written.starts_with("AA") || written.starts_with("BB")
}

fn macro_program() -> impl Strategy<Value = String> {
    let piece = select(
        &[
            "a", "b", "x", "1", "+", "AA", "BB(a, x)", "CC(b)", "CC", "(x)", "#a", "a ## b",
            "x ## a", "\"s\"",
        ][..],
    );
    let call = select(
        &[
            "AA",
            "BB(p, q)",
            "BB(AA, )",
            "CC(CC(r))",
            "CC(BB(s, t))",
            "BB(CC, u)(v)",
            "DD()",
            "DD(w, AA)",
            "CC",
        ][..],
    );
    (vec(vec(piece, 0..5), 4), vec(call, 1..4)).prop_map(|(bodies, calls)| {
        let body = |number: usize| bodies[number].join(" ");
let object = body(0).replace("#a", "a");
let variadic = body(3).replace('b', "__VA_ARGS__");
        format!(
            "#define AA {object}\n#define BB(a, b) {}\n#define CC(a) {}\n#define DD(a, ...) {variadic}\n{}\n",
            body(1),
            body(2),
            calls.join(" ")
        )
    })
}

const NATIVE: &str = r#"
    //- ext.cc
    PYBIND11_MODULE(ext, m) { m.def("fire_kiln", &f); py::class_<A>(m, "A").def("x", &A::x); }
    TORCH_LIBRARY(k, m) { m.def("x(int a) -> int"); }
    TVM_REGISTER_GLOBAL("k.x");
    extern "C" int fire_kiln(int heat) { return heat; }
"#;

/// Well-formed Python whose few names refer to each other in all ways, circles included.
fn python_program() -> impl Strategy<Value = String> {
    let words = |all: &'static str| select(all.split('|').collect::<Vec<_>>());
    let atoms = "x|y|f|A|self|ext|p|torch.ops.k|'k.x'|'k::x'|'x'|'k.'|None|1|__name__|super()|ctypes.CDLL('k')";
    let expression = words(atoms).prop_map(str::to_owned).prop_recursive(4, 12, 2, move |inner| {
        let forms = "$.x|$.A|$.fire_kiln|$.f|$()|$(#)|$(*#)|$(name=#)|$[#]|$[0]|[$, #]|{$: #}|($ or #)|($ + #)|\
                     (lambda x: $)|[$ for x in #]|getattr($, #)|setattr($, #, x)|partial($, #)|\
                     register_func($, #)|get_global_func($)|_init_api($, #)|torch.library.Library($).define(#)";
        (words(forms), inner.clone(), inner).prop_map(|(form, a, b)| form.replace('$', &format!("({a})")).replace('#', &b))
    });
    let forms = "$|x = $|y = $|x, y = $|x.x = $|for x in $: y = #|with $ as y: #|if $: f = #|__all__ = [$]|\
                 def f(x, y=$): return #|@$\ndef f(*x, **y): ...|def __getattr__(x): return $|\
                 class A($):\n  def __init__(self, x): self.x = #\n  def f(self): return self.x.f()|\
                 from . import *|from .a import x, f, A|from p.b import *|from ext import *|import ext, p.a, ctypes, torch|\
                 from top.inner.c import y|from top.inner.lost import x|from functools import partial";
    let statement = (words(forms), expression.clone(), expression)
        .prop_map(|(form, a, b)| form.replace('$', &a).replace('#', &b) + "\n");
    vec(statement, 0..12).prop_map(|lines| lines.concat())
}

proptest! {
    #![proptest_config(config(1500))]

    #[test]
    fn no_reader_panics(cpp in soup(CPP), python in soup(PYTHON), cython in soup(CYTHON), rust in soup(RUST), tablegen in soup(TABLEGEN), yaml in soup(YAML), cmake in soup(BUILD)) {
        static RULES: std::sync::LazyLock<ffinav::model::Rules> = std::sync::LazyLock::new(|| ffinav::dialect::rules([]));
        for (path, text) in [("a.cc", &cpp), ("a.py", &python), ("a.pyx", &cython), ("a.pxi.in", &cython), ("a.rs", &rust), ("a.td", &tablegen), ("native_functions.yaml", &yaml), ("LinalgNamedStructuredOps.yaml", &yaml), ("CMakeLists.txt", &cmake), ("pyproject.toml", &cmake)] {
            let facts = ffinav::dialect::read(path, Language::of(path).unwrap(), text, &RULES, &NoHeaders);
            prop_assert!(facts.facts.iter().all(|fact| fact.place.span.end as usize <= text.len()));
        }
        let arena = bumpalo::Bump::new();
        let document = gpu::Document::read(gpu::FileText { text: &cpp, headers: &NoHeaders }, &gpu::NoIncludes, &arena).unwrap();
        for launch in document.launches() {
            prop_assert_eq!(launch.span.of(&cpp), launch.kernel.name());
            prop_assert_eq!(document.launch_under(launch.span.start).map(|found| found.span), Some(launch.span));
        }
        for kernel in document.kernels() {
            prop_assert!(spells_or_expands_to(&cpp, kernel.span, &kernel.name), "{}", kernel.name);
        }
        for shared in document.shared() {
            prop_assert!(spells_or_expands_to(&cpp, shared.span, &shared.name), "{}", shared.name);
            prop_assert!(!shared.is_dynamic || shared.bytes.is_none());
        }
        (0..cpp.len() as u32).step_by(3).for_each(|offset| drop((document.shared_at(offset, None), document.launch_under(offset))));
    }

    #[test]
    fn the_mlir_reader_answers_at_every_offset(text in soup(MLIR)) {
        let document = mlir::Document::read(&text, None).unwrap();
        let mut places = std::collections::BTreeSet::new();
        for (name, _, span) in document.symbols() {
            prop_assert!(places.insert(span.start), "{} is listed twice", name);
            if name.is_empty() {
                // No cursor can stand on the name in `sym_name = ""`.
                continue;
            }
            match document.local_at(span.start) {
                Some(local) => {
                    prop_assert_eq!(span.of(&text), name);
                    prop_assert_eq!(local.definitions, [span]);
                }
                // A module without a name is listed at its operation.
                None => prop_assert!(name == "module" && document.operation_at(span.start).is_some(), "{}", name),
            }
        }
        for offset in 0..text.len() as u32 {
            let local = document.local_at(offset).or(document.operation_at(offset).map(|operation| document.operation_local(operation)));
            prop_assert!(local.is_none_or(|local| local.span.contains(offset)));
        }
    }

    #[test]
    fn positions_round_trip(text in soup("a|\t|é|😀|e\u{301}|👩‍🔬|\n|\r\n|漢")) {
        use unicode_segmentation::UnicodeSegmentation;
        let source = Source::new(text.clone());
        for (offset, _) in text.grapheme_indices(true) {
            for unit in [ColumnUnit::Byte, ColumnUnit::Char, ColumnUnit::Utf16, ColumnUnit::Grapheme] {
                prop_assert_eq!(source.offset(source.position(offset as u32, unit), unit), Some(offset as u32));
            }
        }
    }
}

proptest! {
    #![proptest_config(config(150))]

    #[test]
    fn skimming_mlir_changes_no_answer(text in soup(MLIR_LINES), uses: bool) {
        let whole = mlir::Document::read(&text, None).unwrap();
        for (offset, _) in text.match_indices(['%', '^', '@']) {
            let focus = ffinav::syntax::mlir::Focus::new(&text, offset as u32, uses, false);
            let answer = |document: &mlir::Document| document.local_at(offset as u32).map(|local| (local.definitions, local.references.len() * usize::from(uses)));
            prop_assert_eq!(answer(&mlir::Document::read(&text, focus.as_ref()).unwrap()), answer(&whole));
        }
    }

    #[test]
    fn the_expander_agrees_with_gcc(program in macro_program()) {
        let gcc = run(std::process::Command::new("g++").args(["-E", "-P", "-x", "c++", "-"]), program.as_bytes());
        prop_assume!(gcc.status == 0);
        let arena = bumpalo::Bump::new();
        let options = Preprocessing { headers: &NoHeaders, is_trigger: &|_, _| false, variant: 0, appetite: Appetite::Everything };
        let ours: Vec<String> = preprocess(&program, &arena, &options).unwrap().code.tokens.iter().map(|token| token.text.replace(' ', "")).collect();
        prop_assert_eq!(ours, lex(&gcc.stdout).map(|(token, _)| token.text.replace(' ', "")).collect::<Vec<_>>());
    }
}

proptest! {
    #![proptest_config(Config { max_shrink_iters: 60, ..config(25) })]

    #[test]
    fn any_input_gets_well_formed_responses(input in vec(soup("{|}|[|\"op\":|\"list\"|\"hover\",|\"text\":|\"file\":\"a.py\",|\"line\":|1|-1|,|\"|\\ud800|é|\0|\n"), 20)) {
        let output = Project::new("").pipe(&["query"], input.join("\n").as_bytes());
        prop_assert_eq!(output.status, 0);
        output.lines().iter().for_each(assert_fits_schema);
    }

    #[test]
    fn the_evaluator_answers_at_every_name(modules in vec(python_program(), 4)) {
        let project = Project::new(NATIVE);
        let paths = ["p/__init__.py", "p/a.py", "p/b.pyi", "top/inner/c.py"];
        let mut requests = vec![json!({"op": "check", "unused": true}), json!({"op": "list"})];
        for (path, text) in paths.into_iter().zip(&modules) {
            project.write(path, text);
            let ops = ["definition", "references", "hover", "implementation", "trace"].iter().cycle();
            for (at, op) in word_starts(text).into_iter().zip(ops) {
                requests.push(json!({"op": op, "file": path, "line": at.line, "column": at.column}));
            }
        }
        for (request, response) in requests.iter().zip(project.batch(&["--no-cache"], &requests)) {
            prop_assert_eq!(&response["ok"], true, "{}: {}", request, response);
        }
        prop_assert_eq!(project.run(&["audit"]).stdout, "");
        project.checked();
    }

    #[test]
    fn any_damage_to_a_snapshot_is_survived(damage in vec((any::<usize>(), any::<u8>()), 1..6), file in 0..2usize) {
        let project = Project::shapes();
        let clean = project.run(&["refs", "--cache", "--key", "shapes.Area"]).stdout;
        let path = std::fs::read_dir(project.home.join("cache")).unwrap().nth(file).unwrap().unwrap().path();
        let mut bytes = std::fs::read(&path).unwrap();
        let length = bytes.len();
        damage.into_iter().for_each(|(at, byte)| bytes[at % length] = byte);
        std::fs::write(path, bytes).unwrap();
        prop_assert_eq!(project.run(&["refs", "--key", "shapes.Area"]).stdout, clean);
    }
}
