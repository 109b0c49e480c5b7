"""Queries on real trees, beside ripgrep and ffi-navigator."""

import json
import random
import re
import shlex
import subprocess
import sys
from pathlib import Path

from measure import ask, medians, megabytes, print_table

# A plain key, a key that a macro, a handed-on module or a Python wrapper makes, and a missing key.
KEYS = {
    "tvm-0.19": ("ir.Span", "tir._OpAdd", "ir.Spam"),
    "tvm-0.26": ("ir.Span", "tirx._OpAdd", "ir.Spam"),
    "pytorch": ("quantized::conv1d_prepack", "_C._jit_pass_fold_convbn", "quantized::spam"),
    "pytorch-2.6": ("quantized::conv1d_prepack", "_C._jit_pass_fold_convbn", "quantized::spam"),
    "vllm": ("_C::rms_norm", "vllm::short_conv", "_C::spam"),
    "aiter": ("*.topk_softmax", "aiter::rms_norm", "*.spam"),
}
NAVIGATOR = """
import sys
from pathlib import Path
from ffi_navigator import langserver
server = langserver.BaseServer()
server.m_initialize(rootUri=Path.cwd().as_uri())
path, line, column = sys.argv[1].split(":")
place = {"line": int(line) - 1, "character": int(column)}
assert server.m_text_document__definition(textDocument={"uri": Path(path).as_uri()}, position=place)
"""


def search_for(tree: Path) -> list[str]:
    """The search that a tree's figures are divided by."""
    plain = KEYS[tree.name][0]
    if plain.startswith("*."):
        return ["rg", "-nF", plain.removeprefix("*."), "."]
    return ["rg", "-nF", plain if "::" in plain else f'"{plain}"', "."]


def cursor(tree: Path, key: str) -> str:
    """The first use of a key in Python."""
    results = ask(tree, "refs", "--no-cache", "--key", key, "--kind", "operator" if "::" in key else "function")["results"]
    use = next(result for result in results if result["language"] == "python" and result["role"] == "reference")
    return f"{use['path']}:{use['line']}:{use['column']}"


def local_name(path: Path) -> str:
    """The line and column of the first function's first parameter."""
    line, text = next(item for item in enumerate(path.read_text().splitlines(), 1) if re.match(r" *def \w+\(\w", item[1]))
    return f"{line}:{text.index('(') + 2}"


def column(tree: Path, scratch: Path) -> dict[str, str]:
    plain, made, missing = KEYS[tree.name]
    target, batch = cursor(tree, plain), scratch / "requests"
    path = target.split(":")[0]
    keys = sorted({result["key"] for result in ask(tree, "list")["results"]})
    sample = random.Random(1).choices(keys, k=1000)
    batch.write_text("".join(json.dumps({"op": "definition", "key": key}) + "\n" for key in sample))
    ask(tree, "cache", "build")
    commands = {
        "rg": shlex.join(search_for(tree)),
        "`def` at a cursor": f"ffinav --no-cache def {target}",
        "`def --key`": f"ffinav --no-cache def --key {plain}",
        "`refs`": f"ffinav --no-cache refs {target}",
        "`def` of a key that is put together": f"ffinav --no-cache def --key {made}",
        "`def` of a missing key": f"ffinav --no-cache def --key {missing}",
        "cursor on a keyword or comment": f"ffinav --no-cache def {path}:1:1",
        "cursor on a local name": f"ffinav --no-cache def {path}:{local_name(Path(path))}",
        "`def` with a snapshot": f"ffinav def {target}",
        "`refs` with a snapshot": f"ffinav refs {target}",
        "`list`": "ffinav --no-cache list",
        "`check`": "ffinav --no-cache check",
        "`cache build`": "ffinav cache build",
        "batch": f"sh -c 'ffinav --no-cache query < {batch}'",
    }
    if tree.name == "tvm-0.19":
        commands["navigator"] = shlex.join([sys.executable, "-c", NAVIGATOR, target])
        subprocess.run(shlex.split(commands["navigator"]), cwd=tree, check=True, capture_output=True)
    times = dict(zip(commands, medians(tree, list(commands.values()))))
    cells = {name: f"{time / times['rg']:.2f}" for name, time in times.items() if name.startswith(("`", "cursor"))}
    navigator = times.get("navigator")
    return {
        "`rg -nF` for the key": f"{times['rg'] * 1000:.0f} ms",
        **cells,
        "1,000 requests ÷ `cache build`": f"{times['batch'] / times['`cache build`']:.2f}",
        "ffi-navigator's first answer ÷ `def`": f"{navigator / times['`def` at a cursor']:.0f}" if navigator else "",
        "memory of `def`": f"{megabytes(tree, commands['`def` at a cursor']):.0f} MB",
        "memory of `cache build`": f"{megabytes(tree, commands['`cache build`']):.0f} MB",
        "memory of `check`": f"{megabytes(tree, commands['`check`']):.0f} MB",
    }


def table(trees: Path, scratch: Path) -> None:
    columns = {name: column(trees / name, scratch) for name in KEYS if (trees / name).is_dir()}
    rows = next(iter(columns.values()))
    print_table([["time ÷ rg's", *columns], *([row, *(cells[row] for cells in columns.values())] for row in rows)])


def copies(trees: Path, scratch: Path) -> None:
    one, ten = trees / "tvm-0.19", scratch / "ten"
    ten.mkdir()
    for number in range(10):
        subprocess.run(["cp", "-R", one, ten / str(number)], check=True)
    target = cursor(one, "ir.Span")
    commands = [f"ffinav --no-cache --root {one} def {target}"]
    commands.append(f"ffinav --no-cache --root {ten} def {target.replace(str(one), str(ten / '0'))}")
    times, memory = medians(scratch, commands), [megabytes(scratch, command) for command in commands]
    ratios = [f"{times[1] / times[0]:.1f} ×", f"{memory[1] / memory[0]:.1f} ×"]
    print_table([["ten copies of tvm-0.19 ÷ one", "time", "memory"], ["`def`", *ratios]])
