"""Holds the stubs of a tree against its built modules.

    python benches/score_stubs.py TREE [pybind11|nanobind] [-v]

The Python that runs it needs the tree's wheel and mypy, and for a comparison of parameters pybind11-stubgen or
nanobind. ffinav is taken from PATH, or from $FFINAV. With -v, each difference is printed.
"""

import ast
import builtins
import importlib
import inspect
import json
import os
import pkgutil
import re
import subprocess
import sys
import tempfile
import typing
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

IS_VERBOSE = "-v" in sys.argv
# Spellings that name the same type, or the one that a library takes it for.
SYNONYMS = {
    "SupportsInt": "int", "SupportsIndex": "int", "SupportsFloat": "float", "Any": "object", "List": "list",
    "Dict": "dict", "Tuple": "tuple", "NDArray": "ArrayLike", "ndarray": "ArrayLike",
}


class Parameter(NamedTuple):
    name: str
    kind: str
    annotation: str


def report(*words: object) -> None:
    if IS_VERBOSE:
        print(" ", *words)


def run(*command: object, **environment: str) -> str:
    done = subprocess.run([*map(str, command)], env=os.environ | environment, capture_output=True, text=True, cwd="/")
    return done.stdout + done.stderr


def definitions(body: list[ast.stmt], owner: str) -> Iterator[tuple[str, ast.stmt]]:
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield f"{owner}.{node.name}", node
        if isinstance(node, ast.ClassDef):
            yield from definitions(node.body, f"{owner}.{node.name}")
        elif isinstance(node, ast.AnnAssign | ast.Assign):
            target = node.target if isinstance(node, ast.AnnAssign) else node.targets[0]
            yield f"{owner}.{ast.unparse(target)}", node
        elif isinstance(node, ast.ImportFrom):
            yield from ((f"{owner}.{alias.asname}", node) for alias in node.names if alias.asname)


def read_stubs(directory: Path, package: str = "") -> dict[str, list[ast.stmt]]:
    found: dict[str, list[ast.stmt]] = {}
    for path in sorted(directory.rglob("*.pyi")):
        module = package + ".".join(path.relative_to(directory).with_suffix("").parts).removesuffix(".__init__")
        for name, node in definitions(ast.parse(path.read_text()).body, module):
            found.setdefault(name, []).append(node)
    return found


def is_native(value: object, module: str) -> bool:
    """Whether a module's attribute is its own, and neither imported nor written in Python."""
    if inspect.ismodule(value):
        return not hasattr(value, "__file__") and value.__name__ not in sys.builtin_module_names
    if inspect.isclass(value):
        home = sys.modules.get(value.__module__)
        is_of_other = home and value.__module__ != module and not getattr(home, "__file__", ".py").endswith(".py")
        is_python = any(map(inspect.isfunction, vars(value).values())) and type(value).__module__ in ("builtins", "abc", "typing")
        is_foreign = value.__module__.split(".")[0] not in (module.split(".")[0], module.split(".")[-1], "builtins")
        is_imported = home and re.search(rf"^class {value.__name__}\b", source_of(home), re.MULTILINE)
        return not (is_of_other or is_python or is_foreign or is_imported)
    home = getattr(value, "__module__", None) or module
    return not inspect.isfunction(value) and home.split(".")[0] in (module.split(".")[0], module.split(".")[-1], "builtins")


def source_of(module: object) -> str:
    path = getattr(module, "__file__", None) or ""
    return Path(path).read_text() if path.endswith(".py") else ""


def public_names(owner: object, dotted: str) -> Iterator[str]:
    for name, value in list(vars(owner).items()):
        is_own = is_native(value, dotted) if inspect.ismodule(owner) else not inspect.isfunction(value)
        if name.startswith("_") or not is_own:
            continue
        yield f"{dotted}.{name}"
        if inspect.ismodule(value) or (inspect.isclass(value) and value.__name__ == name):
            yield from public_names(value, f"{dotted}.{name}")


def is_about_any_stub(line: str) -> bool:
    """Whether stubtest says this of every stub: it takes no function of nanobind for one, and no slot has parameters."""
    name, _, message = line.partition(" ")
    if not re.match(r"is not a function|is inconsistent, stub (does not have \*|is a staticmethod)", message):
        return False
    return type(pkgutil.resolve_name(name)).__name__ in ("nb_func", "nb_method", "wrapper_descriptor")


def plain(node: ast.expr | None) -> frozenset[str]:
    """The members of a type, without modules, metadata and the order of a union."""
    match node:
        case ast.Constant(value=str(text)):
            try:
                return plain(ast.parse(text, mode="eval").body)
            except SyntaxError:
                return frozenset([text])
        case ast.BinOp():
            both = plain(node.left) | plain(node.right)
            if "object" in both:
                return frozenset(["object"])
            return both - {"int"} if "float" in both else both
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return frozenset([SYNONYMS.get(name, name)])
        case ast.List():
            return frozenset([str([sorted(plain(item)) for item in node.elts])])
        case ast.Subscript():
            [generic] = plain(node.value)
            given = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
            if generic == "Union":
                return frozenset().union(*map(plain, given))
            if generic in ("Optional", "Annotated"):
                return plain(given[0]) | ({"None"} if generic == "Optional" else set())
            return frozenset([generic if generic == "ArrayLike" else f"{generic}{[sorted(plain(item)) for item in given]}"])
    return frozenset([ast.unparse(node) if node else "object"])


def parameters(function: ast.FunctionDef) -> list[Parameter]:
    given = function.args
    kinds = {"position": given.posonlyargs, "either": given.args, "*": [given.vararg], "keyword": given.kwonlyargs, "**": [given.kwarg]}
    found = []
    for kind, arguments in kinds.items():
        for argument in filter(None, arguments):
            # pybind11-stubgen calls a parameter that takes no keyword `arg0`, and nanobind `arg`.
            own_kind = "position" if kind == "either" and re.fullmatch(r"arg\d*", argument.arg) else kind
            name = argument.arg if own_kind in ("either", "keyword") else ""
            if argument.arg not in ("self", "cls") or (argument.arg == "cls" and function.name != "__new__" and argument.annotation):
                found.append(Parameter(name, own_kind, " | ".join(sorted(plain(argument.annotation)))))
    return found


def functions(nodes: list[ast.stmt]) -> list[list[Parameter]]:
    is_accessor = lambda node: any(re.search("property|setter", ast.unparse(it)) for it in node.decorator_list)
    return [parameters(node) for node in nodes if isinstance(node, ast.FunctionDef) and not is_accessor(node)]


def compare_parameters(ours: dict[str, list[ast.stmt]], theirs: dict[str, list[ast.stmt]]) -> str:
    """Each of their overloads is held against the nearest of ours, for the functions that both have."""
    known = {name.rpartition(".")[2] for name in theirs} | {*dir(builtins), *dir(typing), "ArrayLike", "PathLike", "Path", "Buffer", "Tensor"}
    count = named = judged = typed = 0
    for name in sorted(ours.keys() & theirs.keys()):
        for wanted in functions(theirs[name]):
            agreement = lambda own: (sum(a[:2] == b[:2] for a, b in zip(own, wanted)), sum(a[2] == b[2] for a, b in zip(own, wanted)))
            nearest = max(functions(ours[name]) or [[]], key=agreement)
            for own, other in zip([*nearest, *[Parameter("", "", "")] * len(wanted)], wanted):
                # Their type may be a name that nothing defines, which no type can be the same as.
                has_type = other.annotation != "..." and known.issuperset(re.findall(r"[A-Za-z_]\w*", other.annotation))
                count += 1
                named += own[:2] == other[:2]
                judged += has_type
                typed += has_type and own.annotation == other.annotation
                if own[:2] != other[:2] or (has_type and own != other):
                    report("type" if own[:2] == other[:2] else "parameter", name, tuple(own), tuple(other))
    return f"{count} parameters: same name and kind {named / count:.1%}; of {judged}, same type {typed / judged:.1%}"


def generated(generator: str, modules: list[str], directory: Path) -> dict[str, list[ast.stmt]]:
    found = {}
    for module in modules:
        out = directory / module
        if generator == "pybind11":
            run(sys.executable, "-m", "pybind11_stubgen", module, "-o", out, "--ignore-all-errors")
            found |= read_stubs(out)
        else:
            run(sys.executable, "-m", "nanobind.stubgen", "-m", module, "-r", "-P", "-O", out)
            name = module.rpartition(".")[2]
            stubs = read_stubs(out)
            found |= {f"{module}.{key.removeprefix(name + '.').removeprefix('__init__.')}": nodes for key, nodes in stubs.items()}
    return found


def main(tree: str, scratch: Path, generator: str | None) -> None:
    command = [os.environ.get("FFINAV", "ffinav"), "stubs", "--root", tree]
    files: dict[str, str] = json.loads(subprocess.run(command, capture_output=True).stdout)["files"]
    stubs = scratch / "stubs"
    modules = []
    for path, text in files.items():
        (stubs / path).parent.mkdir(parents=True, exist_ok=True)
        (stubs / path).write_text(text)
        modules.append(path.removesuffix(".pyi").removesuffix("/__init__").replace("/", "."))
    ours = read_stubs(stubs)
    for package in [path for path in stubs.rglob("*") if path.is_dir()]:
        (package / "__init__.pyi").touch()

    names, built = [], []
    for module in [it for it in modules if it.rpartition(".")[0] not in modules]:
        try:
            names += public_names(importlib.import_module(module), module)
            built.append(module)
        except ImportError:
            print("not in the wheel:", module)
    missing = [name for name in names if name not in ours]
    report("missing", *missing)
    print(f"{len(names)} public names: {1 - len(missing) / len(names):.1%} in the stubs")

    checked = run(sys.executable, "-m", "mypy", "--cache-dir", scratch / "cache", stubs, MYPYPATH=str(stubs))
    print("mypy:", checked.strip() if IS_VERBOSE else checked.splitlines()[-1])
    options = ["--concise", "--ignore-missing-stub", "--ignore-disjoint-bases"]
    lines = run(sys.executable, "-m", "mypy.stubtest", *options, *built, MYPYPATH=str(stubs)).splitlines()
    lines = [line for line in lines if line.strip() and not is_about_any_stub(line)]
    for line in lines:
        report("stubtest", line)
    contradicted = {line.split()[0] for line in lines}
    print(f"stubtest contradicts {len(contradicted)} names: {len(contradicted) / len(names):.1%}")
    if generator:
        print(compare_parameters(ours, generated(generator, built, scratch / "theirs")))


with tempfile.TemporaryDirectory() as directory:
    main(sys.argv[1], Path(directory), next((it for it in sys.argv[2:] if it != "-v"), None))
