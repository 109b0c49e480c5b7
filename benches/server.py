"""The language server at work on real trees. It reads the CPU time from /proc, and so needs Linux."""

import json
import os
import queue
import subprocess
import threading
import time
from pathlib import Path
from statistics import median
from typing import Any

from measure import print_table, seconds
from queries import SAMPLES, search_for

# A header with a macro that much of the tree uses, and the start of that macro's definition.
MACROS = {
    "tvm-0.19": ("include/tvm/runtime/logging.h", "#define ICHECK(x)"),
    "pytorch-2.6": ("c10/util/Exception.h", "#define TORCH_CHECK(cond, ...)"),
}
# A file with a great many keys.
LENSES = {
    "tvm-0.19": "src/tir/op/op.cc",
    "vllm": "csrc/torch_bindings.cpp",
    "pytorch-2.6": "aten/src/ATen/native/native_functions.yaml",
    "onnxruntime": "onnxruntime/python/onnxruntime_pybind_state.cc",
}


class Server:
    def __init__(self, tree: Path) -> None:
        self.process = subprocess.Popen(["ffinav", "lsp", "--no-cache"], cwd=tree, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.responses: queue.Queue[dict[str, Any]] = queue.Queue()
        threading.Thread(target=self.listen, daemon=True).start()
        self.ask("initialize", {"capabilities": {}, "initializationOptions": {"byName": True}})

    def listen(self) -> None:
        output = self.process.stdout
        assert output
        while header := output.readline():
            output.readline()
            message = json.loads(output.read(int(header.split(b":")[1])))
            if "id" in message:
                self.responses.put(message)

    def tell(self, method: str, params: dict[str, Any], **fields: int) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **fields}).encode()
        assert self.process.stdin
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def ask(self, method: str, params: dict[str, Any]) -> Any:
        self.tell(method, params, id=1)
        return self.responses.get()["result"]

    def wait_for(self, method: str, params: dict[str, Any]) -> float:
        """The seconds until an answer, which must not be empty."""
        began = time.perf_counter()
        assert self.ask(method, params), (method, params)
        return time.perf_counter() - began

    def open(self, path: Path) -> None:
        self.tell("textDocument/didOpen", {"textDocument": {"uri": path.as_uri(), "text": path.read_text()}})

    def change(self, path: Path, text: str) -> None:
        self.tell("textDocument/didChange", {"textDocument": {"uri": path.as_uri()}, "contentChanges": [{"text": text}]})

    def cpu(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

    def megabytes(self) -> float:
        [peak] = [line for line in Path(f"/proc/{self.process.pid}/status").read_text().splitlines() if "VmHWM" in line]
        return int(peak.split()[1]) * 1024 / 1e6

    def settle(self) -> None:
        """Waits until it has been all but idle for half a second."""
        before = -1.0
        while (now := self.cpu()) - before > 0.02:
            before = now
            time.sleep(0.5)

    def keystroke(self, path: Path) -> float:
        """The CPU seconds that follow an edit."""
        costs = []
        for number in range(3):
            before = self.cpu()
            self.change(path, f"{path.read_text()}\nx = {number}\n")
            self.settle()
            costs.append(self.cpu() - before)
        return median(costs)


def editing(tree: Path, scratch: Path) -> dict[str, str]:
    sample = SAMPLES[tree.name]
    search = median(seconds(tree, search_for(tree)) for _ in range(7))
    name, line, column = sample.cursor.split(":")
    position = {"textDocument": {"uri": (tree / name).as_uri()}, "position": {"line": int(line) - 1, "character": int(column)}}
    path, server = tree / sample.checked_file, Server(tree)
    for opened in {path, tree / name}:
        server.open(opened)
    server.settle()
    cells = {"CPU after a keystroke ÷ rg's time": f"{server.keystroke(path) / search:.1f}"}

    waits = []
    for number in range(7):
        server.change(path, f"{path.read_text()}\ny = {number}\n")
        # The jumps arrive at different stages of the work that the edit starts.
        time.sleep(0.06 * number)
        waits.append(server.wait_for("textDocument/definition", position))
        server.settle()
    cells["slowest of 7 jumps soon after one ÷ rg"] = f"{max(waits) / search:.1f}"

    for number in range(4):
        outside = scratch / "site-packages" / f"package{number}" / "__init__.py"
        outside.parent.mkdir(parents=True, exist_ok=True)
        outside.write_text("import os\n")
        server.open(outside)
    server.settle()
    cells["a keystroke with four more roots open ÷ rg"] = f"{server.keystroke(path) / search:.1f}"
    cells["peak memory so far"] = f"{server.megabytes():.0f} MB"

    wait = ""
    if tree.name in MACROS:
        header, start = tree / MACROS[tree.name][0], MACROS[tree.name][1]
        server.open(header)
        server.settle()
        assert start in header.read_text()
        server.change(header, header.read_text().replace(start, start + " ;"))
        wait = f"{server.wait_for('textDocument/definition', position) / search:.1f}"
    server.process.kill()
    return cells | {"a jump after an edit of `ICHECK` or `TORCH_CHECK` ÷ rg": wait}


def lenses(tree: Path) -> dict[str, str]:
    listing = seconds(tree, ["ffinav", "--no-cache", "list"])
    path, server = tree / LENSES[tree.name], Server(tree)
    document = {"textDocument": {"uri": path.as_uri()}}
    server.open(path)
    first = server.wait_for("textDocument/codeLens", document)
    server.change(path, "\n" + path.read_text())
    again = server.wait_for("textDocument/codeLens", document)
    memory = server.megabytes()
    server.process.kill()
    return {
        "first lenses of a new server ÷ `list`": f"{first / listing:.1f}",
        "lenses after an edit ÷ `list`": f"{again / listing:.2f}",
        "peak memory with lenses": f"{memory:.0f} MB",
    }


def table(trees: Path, scratch: Path) -> None:
    columns = {name: editing(trees / name, scratch) | lenses(trees / name) for name in SAMPLES if (trees / name).is_dir()}
    rows = next(iter(columns.values()))
    print_table([["language server", *columns], *([row, *(cells[row] for cells in columns.values())] for row in rows)])
