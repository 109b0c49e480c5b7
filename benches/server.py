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
from queries import KEYS, cursor, search_for

# A header with a macro that much of the tree uses, and the start of that macro's definition.
MACROS = {
    "tvm-0.19": ("include/tvm/runtime/logging.h", "#define ICHECK(x)"),
    "pytorch": ("c10/util/Exception.h", "#define TORCH_CHECK(cond, ...)"),
}


class Server:
    def __init__(self, tree: Path) -> None:
        self.process = subprocess.Popen(["ffinav", "lsp", "--no-cache"], cwd=tree, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.responses: queue.Queue[dict[str, Any]] = queue.Queue()
        threading.Thread(target=self.listen, daemon=True).start()
        self.ask("initialize", {"capabilities": {}})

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


def column(tree: Path, scratch: Path) -> dict[str, str]:
    name, line, place = cursor(tree, KEYS[tree.name][0]).rsplit(":", 2)
    path, server = Path(name), Server(tree)
    position = {"textDocument": {"uri": path.as_uri()}, "position": {"line": int(line) - 1, "character": int(place)}}
    server.open(path)
    server.settle()
    cells = {"CPU after a keystroke": f"{server.keystroke(path):.2f} s"}
    for number in range(4):
        outside = scratch / "site-packages" / f"package{number}" / "__init__.py"
        outside.parent.mkdir(parents=True, exist_ok=True)
        outside.write_text("import os\n")
        server.open(outside)
    server.settle()
    cells["the same, with files of four more roots open"] = f"{server.keystroke(path):.2f} s"
    cells["peak memory so far"] = f"{server.megabytes():.0f} MB"

    wait = ""
    if tree.name in MACROS:
        header, start = tree / MACROS[tree.name][0], MACROS[tree.name][1]
        server.open(header)
        server.settle()
        assert start in header.read_text()
        server.change(header, header.read_text().replace(start, start + " ;"))
        began = time.perf_counter()
        assert server.ask("textDocument/definition", position)
        waited = time.perf_counter() - began
        server.settle()
        wait = f"{waited / median(seconds(tree, search_for(tree)) for _ in range(5)):.1f}"
    server.process.kill()
    return cells | {"first answer after an edit of `ICHECK` or `TORCH_CHECK` ÷ rg": wait}


def table(trees: Path, scratch: Path) -> None:
    columns = {name: column(trees / name, scratch) for name in KEYS if (trees / name).is_dir()}
    rows = next(iter(columns.values()))
    print_table([["language server", *columns], *([row, *(cells[row] for cells in columns.values())] for row in rows)])
