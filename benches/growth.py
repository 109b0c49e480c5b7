"""Generated inputs in which many things refer to each other, and files that are dense with tokens."""

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from measure import medians, megabytes, print_table

Files = dict[str, str]


class Case(NamedTuple):
    files: Callable[[int], Files]
    count: int
    command: str


def each(count: int, line: str) -> str:
    """`line` once for each number, which stands for `@`. Half of the number stands for `%`."""
    return "".join(line.replace("@", str(n)).replace("%", str(n // 2)) + "\n" for n in range(1, count + 1))


def pyo3_classes(count: int) -> Files:
    classes = each(count, "#[pyclass] struct C@ {} #[pymethods] impl C@ { fn run(&self) {} }")
    return {"a.rs": f"{classes}#[pymodule] fn ext(m: &Bound<PyModule>) {{\n{each(count, 'm.add_class::<C@>()?;')}}}"}


def bindings(count: int) -> Files:
    bound = each(count, 'm.def("f@", &f@); py::class_<C@, C%>(m, "C@").def("g", &C@::g);')
    code = each(count, "void f@() {} struct C@ { void g() {} };")
    return {"a.cc": f"{code}PYBIND11_MODULE(ext, m) {{\n{bound}}}", "a.py": "import ext\n" + each(count, "ext.f@()")}


def wrapper_macros(count: int) -> Files:
    header = '#define M0(x) TVM_REGISTER_GLOBAL("a." #x)\n' + each(count, "#define M@(x) M%(x)")
    return {"a.h": header, "a.cc": '#include "a.h"\nM77(F);'}


def headers(count: int) -> Files:
    files = {f"d{n}/m.h": f'#define REG(n) TVM_REGISTER_GLOBAL("p{n}." #n)' for n in range(count)}
    return files | {f"d{n}/a.cc": '#include "m.h"\nREG(F);' for n in range(count)}


def stars(count: int) -> Files:
    files = {f"p/m{n}.py": f"from . import *\nimport ext\nz{n}.f()\next.f()" for n in range(1, count + 1)}
    return files | {"p/__init__.py": each(count, "from .m@ import *"), "a.cc": 'PYBIND11_MODULE(ext, m) { m.def("f", &f); }'}


def operators(count: int) -> Files:
    schemas, kernels = each(count, 'm.def("f@(int a) -> int");'), each(count, 'm.impl("f@", &f@);')
    native = f"{each(count, 'int f@(int a) { return a; }')}TORCH_LIBRARY(k, m) {{\n{schemas}{kernels}}}"
    fakes = each(count, 'torch.library.register_fake("k::f@", lambda a: a)\ntorch.ops.k.f@(1)')
    return {"a.cc": native, "a.py": "import torch\n" + fakes}


def missing_keys(count: int) -> Files:
    return {"a.cc": each(count, 'TVM_REGISTER_GLOBAL("k.f@");'), "a.py": each(count, 'get_global_func("k.lost@")')}


def python_keys(count: int) -> Files:
    return {"a.py": each(count, 'register_func("k.f@", f)\nget_global_func("k.f%")')}


def c_functions(count: int) -> Files:
    calls = each(count, "lib.k_f@.restype = ctypes.c_int\nlib.k_f@(1)")
    return {"a.c": each(count, "int k_f@(int a) { return a; }"), "a.py": f"import ctypes\nlib = ctypes.CDLL('k')\n{calls}"}


def launches(count: int) -> Files:
    body = each(count, "int n@ = n% + 1; k<<<1, n@>>>();")
    return {"a.cu": f"__global__ void k() {{}}\nvoid f() {{\nint n0 = 1;\n{body}}}"}


def cython_classes(count: int) -> Files:
    return {"a.pyx": each(count, "cdef class C@:\n    cpdef int f(self): return 1"), "b.py": "import a\n" + each(count, "a.C@().f()")}


def jit_extensions(count: int) -> Files:
    native = 'int f(int a) {}\nPYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("forward", &f); }'
    python = 'from torch.utils.cpp_extension import load\nm = load(name="e@", sources=["b.cc"])\nm.forward(1)'
    files = {f"p{n}/b.cc": native for n in range(count)}
    return files | {f"p{n}/main.py": python.replace("@", str(n)) for n in range(count)}


def uses(count: int) -> Files:
    return {"a.cc": 'PYBIND11_MODULE(ext, m) { m.def("f", &f); }', "a.py": "import ext\n" + each(count, "ext.f(@)")}


def assignments(count: int) -> Files:
    methods = each(count, "  def m@(self):\n    self.p = ext.C()\n    self.p.g()")
    return {"a.cc": 'PYBIND11_MODULE(ext, m) { py::class_<C>(m, "C").def("g", &C::g); }', "a.py": f"import ext\nclass A:\n{methods}"}


def stubbed_classes(count: int) -> Files:
    return {"a.cc": bindings(count)["a.cc"], "ext.pyi": each(count, "class C@:\n    def g(self) -> None: ...")}


def submodules(count: int) -> Files:
    bound = each(count, 'auto s@ = m.def_submodule("s@"); s@.def("f", &f);')
    return {"a.cc": f"void f() {{}}\nPYBIND11_MODULE(ext, m) {{\n{bound}}}", "a.py": "import ext\n" + each(count, "ext.s@.f()")}


def native_methods(count: int) -> Files:
    functions = each(count, "JNIEXPORT void JNICALL Java_A_f@(JNIEnv* env, jobject self) {}")
    return {"A.java": f"class A {{\n{each(count, 'native void f@();')}}}", "a.c": functions}


def triton_kernels(count: int) -> Files:
    kernels = "".join(f"@jit\ndef k{n}(x): pass\nk{n}[(1,)](x)\n" for n in range(1, count + 1))
    return {"a.py": "from triton import jit\n" + kernels}


def constants(count: int) -> Files:
    return {"a.cc": each(count, 'const char* K@ = "k.c@";')}


def aliases(count: int) -> Files:
    return {"a.cc": uses(0)["a.cc"], "a.py": each(count, "from ext import f as f@")}


def usings(count: int) -> Files:
    functions = each(count, "namespace n@ { int f@(int a) { return a; } } using n@::f@;")
    bound = each(count, 'm.def("f@", &f@);')
    return {"a.cc": f"{functions}PYBIND11_MODULE(ext, m) {{\n{bound}}}", "a.py": "import ext\n" + each(count, "ext.f@(1)")}


def helper_calls(count: int) -> Files:
    helper = 'template <class T> void bind(py::module& m, const char* name) { py::class_<T>(m, name).def("g", &T::g); }\n'
    calls = each(count, 'bind<C@>(m, "C@");')
    native = f"{helper}{each(count, 'struct C@ { int g(); };')}PYBIND11_MODULE(ext, m) {{\n{calls}}}"
    return {"a.cc": native, "a.py": "import ext\n" + each(count, "ext.C@().g()")}


def pytest_functions(count: int) -> Files:
    return {"a.cc": uses(0)["a.cc"], "test_a.py": "import ext\n" + each(count, "def test_@(): ext.f(@)")}


def changed_functions(count: int) -> Files:
    hunks = "".join(f"@@ -{n} +{n} @@\n-x\n+int f{n}(int a) {{ return a; }}\n" for n in range(1, count, 10))
    return operators(count) | {"changes.diff": "--- a/a.cc\n+++ b/a.cc\n" + hunks.rstrip()}


CASES = {
    "PyO3 classes": Case(pyo3_classes, 2000, "def --key ext.C1.run"),
    "`symbols` on many keys": Case(bindings, 2000, "symbols a.cc"),
    "wrapper macros": Case(wrapper_macros, 5000, "def --key a.F"),
    "headers that define one macro": Case(headers, 500, "def --key p7.F"),
    "circular star imports": Case(stars, 500, "refs --key ext.f"),
    "one attribute set in many methods": Case(assignments, 1000, "refs --key ext.C.g"),
    "a patch of many uses": Case(uses, 1500, "rename --key ext.f g --format diff"),
    "a key imported under many names": Case(aliases, 3000, "refs --key ext.f"),
    "`rename` beside many namesakes": Case(submodules, 2000, "rename --key ext.s1.f g"),
    "`trace` among many bindings": Case(bindings, 2000, "trace --key ext.f1"),
    "`trace --up` to many tests": Case(pytest_functions, 2000, "trace --up --key ext.f"),
    "`rename` among Cython classes": Case(cython_classes, 2000, "rename --key a.C1.f g"),
    "`affected` by many functions": Case(changed_functions, 2000, "affected < changes.diff"),
    "`check FILE` of many names from one file": Case(bindings, 2000, "check a.py"),
    "`check` on `using` declarations": Case(usings, 2000, "check"),
    "`check` on calls of one helper": Case(helper_calls, 1000, "check"),
    "`list` of Triton kernels": Case(triton_kernels, 3000, "list"),
    "`list` of string constants": Case(constants, 10000, "list"),
    "`check` on a stub of many classes": Case(stubbed_classes, 2000, "check"),
    "`check` on JNI": Case(native_methods, 2000, "check"),
    "`check` on JIT extensions": Case(jit_extensions, 100, "check"),
    "`check` on bindings": Case(bindings, 2000, "check"),
    "`check` on operators": Case(operators, 2000, "check"),
    "`check` on missing keys": Case(missing_keys, 2000, "check"),
    "`check` on keys from Python": Case(python_keys, 2000, "check"),
    "`check` on C functions": Case(c_functions, 2000, "check"),
    "`check` on launches": Case(launches, 2000, "check"),
    "`check` on Cython classes": Case(cython_classes, 2000, "check"),
}
KEY = 'TVM_REGISTER_GLOBAL("a.F");\n'
# Each has a start, a piece that is repeated, and an end.
DENSE = {
    "a table of numbers in C++": ("a.cc", KEY + "char table[] = {\n", "0x7f,0x45,0x4c,0x46,\n", "};"),
    "a table of numbers in Rust": ("a.rs", "#[pyfunction]\nfn F() {}\nconst T: &[u8] = &[\n", "127,69,76,70,\n", "];"),
    "a table of numbers in Python": ("a.py", "register_func('a.F', f)\nTABLE = [\n", "127,69,76,70,\n", "]"),
    "short calls in C++": ("a.cc", KEY + "void f() {\n", "g(a,b);\n", "}"),
    "short calls in Python": ("a.py", "register_func('a.F', f)\n", "g(a,b)\n", ""),
}
DENSE_BYTES = 13_000_000


def write(directory: Path, files: Files) -> Path:
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text + "\n")
    return directory


def table(_: Path, scratch: Path) -> None:
    rows = [["four times the input ÷ once", "time"]]
    for number, (name, case) in enumerate(CASES.items()):
        directories = [write(scratch / f"growth-{number}-{scale}", case.files(case.count * scale)) for scale in (1, 4)]
        scripts = [f"cd {directory} && exec ffinav --root . {case.command}" for directory in directories]
        once, four_times = medians(scratch, [shlex.join(["sh", "-c", script]) for script in scripts], 3)
        rows.append([name, f"{four_times / once:.1f} ×"])
    print_table(rows)


def dense(_: Path, scratch: Path) -> None:
    rows = [["`def` in 13 MB of", "memory"]]
    for number, (name, (path, start, piece, end)) in enumerate(DENSE.items()):
        directory = write(scratch / f"dense-{number}", {path: start + piece * (DENSE_BYTES // len(piece)) + end})
        rows.append([name, f"{megabytes(directory, 'ffinav --root . def --key a.F'):.0f} MB"])
    print_table(rows)
