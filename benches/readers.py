"""Each reader on generated files."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path

from measure import ask, medians, megabytes, print_table


def function(number: int) -> str:
    body = "".join(f"  %{n + 1} = arith.addi %{n}, %arg0 : i32\n" for n in range(100))
    return f"func.func @f{number}(%arg0: i32) -> i32 {{\n  %0 = arith.constant 1 : i32\n{body}  return %100 : i32\n}}\n"


PIECES: dict[str, Callable[[int], str]] = {
    "a.cc": lambda n: f'#define R{n}(x) TVM_REGISTER_GLOBAL("k{n}." #x)\nint f{n}(int a) {{ return g(a); }}\nR{n}(f{n});\n',
    "a.cu": lambda n: f"__global__ void k{n}() {{ __shared__ int t[4]; }}\nvoid f{n}() {{ k{n}<<<1, 64>>>(); }}\n",
    "a.py": lambda n: f"@register_func\ndef f{n}(a):\n    return api.g{n}(a)\n",
    "a.pyx": lambda n: f"cdef class C{n}:\n    cdef public int a\n    cpdef int f(self, int b):\n        return <int>g{n}(&b)\n",
    "a.rs": lambda n: f"#[pyfunction]\nfn f{n}(a: u8) -> u8 {{ a }}\n",
    "native_functions.yaml": lambda n: f"- func: f{n}(Tensor a) -> Tensor\n  dispatch:\n    CPU: f{n}\n",
    "a.td": lambda n: f'def D{n} : Dialect {{ let name = "d{n}"; }}\ndef F{n} : Op<D{n}, "f">;\n',
    "a.mlir": function,
}


def generate(directory: Path, name: str, size: int) -> None:
    directory.mkdir(exist_ok=True)
    with open(directory / name, "w") as file:
        number = 0
        while file.tell() < size:
            file.write(PIECES[name](number))
            number += 1


def scaling(_: Path, scratch: Path) -> None:
    rows = [["`check` on ten times the text", "from", "time", "memory"]]
    for name in PIECES:
        size, commands = 20_000_000 if name == "a.mlir" else 400_000, []
        for scale in (1, 10):
            directory = scratch / f"{name}-{scale}"
            generate(directory, name, size * scale)
            commands.append(f"ffinav --root {directory} check {directory / name}")
        times, memory = medians(scratch, commands, 3), [megabytes(scratch, command) for command in commands]
        rows.append([f"`{name}`", f"{size / 1e6:g} MB", f"{times[1] / times[0]:.1f} ×", f"{memory[1] / memory[0]:.1f} ×"])
    print_table(rows)


def mlir(_: Path, scratch: Path) -> None:
    server = next(filter(shutil.which, ["mlir-lsp-server", "mlir-lsp-server-19"]), None)
    if server is None:
        raise SystemExit("the mlir part needs mlir-lsp-server; Debian has it in mlir-19-tools")
    directory = scratch / "mlir"
    generate(directory, "a.mlir", 20_000_000)
    assert ask(directory, "def", "a.mlir:3:19")["results"][0]["line"] == 2
    uri, text = (directory / "a.mlir").as_uri(), (directory / "a.mlir").read_text()
    messages = [
        {"id": 1, "method": "initialize", "params": {"capabilities": {}}},
        {"method": "textDocument/didOpen", "params": {"textDocument": {"uri": uri, "languageId": "mlir", "version": 1, "text": text}}},
        {"id": 2, "method": "textDocument/definition", "params": {"textDocument": {"uri": uri}, "position": {"line": 2, "character": 18}}},
    ]
    bodies = [json.dumps({"jsonrpc": "2.0", **message}) for message in messages]
    (directory / "messages").write_text("".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies))
    commands = {"ffinav": "ffinav def a.mlir:3:19", "mlir-lsp-server": f"{server} < messages"}
    times = medians(directory, [f"sh -c '{command}'" for command in commands.values()], 3)
    rows = [[name, f"{time:.2f} s", f"{megabytes(directory, command):.0f} MB"] for (name, command), time in zip(commands.items(), times)]
    print_table([["first definition in 20 MB of MLIR", "time", "memory"], *rows])
