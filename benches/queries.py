"""Queries on real trees, beside ripgrep and ffi-navigator."""

import json
import random
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from measure import ask, medians, megabytes, print_table


class Sample(NamedTuple):
    """What is asked of a tree."""

    cursor: str
    # What ripgrep searches for in place of the key at that cursor.
    text: str
    # A key that a macro, a handed-on module or a Python wrapper makes.
    made_key: str
    missing_key: str
    checked_file: str


SAMPLES = {
    "tvm-0.19": Sample(
        cursor="python/tvm/ir/base.py:68:23",
        text='"ir.Span"',
        made_key="tir._OpAdd",
        missing_key="ir.Spam",
        checked_file="python/tvm/ir/base.py",
    ),
    "vllm": Sample(
        cursor="vllm/compilation/passes/fusion/matcher_utils.py:53:28",
        text="rms_norm",
        made_key="vllm::short_conv",
        missing_key="_C::spam",
        checked_file="vllm/_custom_ops.py",
    ),
    "pytorch-2.6": Sample(
        cursor="torch/nn/functional.py:2380:25",
        text="silu",
        made_key="_C._jit_pass_fold_convbn",
        missing_key="quantized::spam",
        checked_file="torch/nn/functional.py",
    ),
    "onnxruntime": Sample(
        cursor="onnxruntime/python/onnxruntime_inference_collection.py:270:31",
        text='"run"',
        made_key="onnxruntime_pybind11_state.get_available_providers",
        missing_key="onnxruntime_pybind11_state.spam",
        checked_file="onnxruntime/python/onnxruntime_inference_collection.py",
    ),
}
# These take seconds, so they vary less, and are run less often.
WHOLE_TREE_RUNS = 3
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
    return ["rg", "-nF", SAMPLES[tree.name].text, "."]


def local_name(path: Path) -> str:
    """The line and column of the first function's first parameter."""
    line, text = next(item for item in enumerate(path.read_text().splitlines(), 1) if re.match(r" *def \w+\(\w", item[1]))
    return f"{line}:{text.index('(') + 2}"


def column(tree: Path, scratch: Path) -> dict[str, str]:
    sample = SAMPLES[tree.name]
    target, path = sample.cursor, sample.cursor.split(":")[0]
    if not ask(tree, "--no-cache", "def", target)["results"]:
        raise SystemExit(f"{tree.name}: nothing is defined at {target}; is this another version of the tree?")
    ask(tree, "cache", "build")
    keys = sorted({result["key"] for result in ask(tree, "list")["results"]})
    batch = scratch / "requests"
    requests = [{"op": "definition", "key": key} for key in random.Random(1).choices(keys, k=1000)]
    batch.write_text("".join(json.dumps(request) + "\n" for request in requests))

    quick = {
        "rg": shlex.join(search_for(tree)),
        "`def`": f"ffinav --no-cache def {target}",
        "`def` with a snapshot": f"ffinav def {target}",
        "`def` of a key that is put together": f"ffinav --no-cache def --key {sample.made_key}",
        "`def` of a missing key": f"ffinav --no-cache def --key {sample.missing_key}",
        "`def` on a local name": f"ffinav --no-cache def {path}:{local_name(tree / path)}",
        "`refs`": f"ffinav --no-cache refs {target}",
        "`refs` with a snapshot": f"ffinav refs {target}",
    }
    if tree.name == "tvm-0.19":
        quick["navigator"] = shlex.join([sys.executable, "-c", NAVIGATOR, str(tree / target)])
        subprocess.run(shlex.split(quick["navigator"]), cwd=tree, check=True, capture_output=True)
    slow = {
        "`trace`": f"ffinav --no-cache trace {target}",
        "`check FILE`": f"ffinav --no-cache check {sample.checked_file}",
        "`list`": "ffinav --no-cache list",
        "`check`": "ffinav --no-cache check",
        "`cache build`": "ffinav cache build",
        "1,000 requests in a batch": f"sh -c 'ffinav --no-cache query < {batch}'",
    }
    times = dict(zip(quick, medians(tree, list(quick.values()))))
    times |= zip(slow, medians(tree, list(slow.values()), WHOLE_TREE_RUNS))
    search, navigator = times.pop("rg"), times.pop("navigator", None)
    return {
        "`rg -nF` for the key": f"{search * 1000:.0f} ms",
        **{name: f"{time / search:.2f}" for name, time in times.items()},
        "ffi-navigator's first answer ÷ `def`": f"{navigator / times['`def`']:.0f}" if navigator else "",
        "memory of `def`": f"{megabytes(tree, quick['`def`']):.0f} MB",
        "memory of `cache build`": f"{megabytes(tree, slow['`cache build`']):.0f} MB",
        "memory of `check`": f"{megabytes(tree, slow['`check`']):.0f} MB",
    }


def table(trees: Path, scratch: Path) -> None:
    columns = {name: column(trees / name, scratch) for name in SAMPLES if (trees / name).is_dir()}
    rows = next(iter(columns.values()))
    print_table([["time ÷ rg's", *columns], *([row, *(cells[row] for cells in columns.values())] for row in rows)])


def copies(trees: Path, scratch: Path) -> None:
    one, ten = trees / "tvm-0.19", scratch / "ten"
    ten.mkdir()
    for number in range(10):
        subprocess.run(["cp", "-R", one, ten / str(number)], check=True)
    target = SAMPLES[one.name].cursor
    commands = [f"ffinav --no-cache --root {one} def {one / target}", f"ffinav --no-cache --root {ten} def {ten / '0' / target}"]
    times, memory = medians(scratch, commands), [megabytes(scratch, command) for command in commands]
    ratios = [f"{times[1] / times[0]:.1f} ×", f"{memory[1] / memory[0]:.1f} ×"]
    print_table([["ten copies of tvm-0.19 ÷ one", "time", "memory"], ["`def`", *ratios]])
