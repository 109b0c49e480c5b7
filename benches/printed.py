"""`locate` of a message and of a profile, beside ripgrep, and of a trace of 1 GB, beside jq."""

import json
import random
from pathlib import Path

from measure import ask, medians, megabytes, print_table

MESSAGES = {
    "tvm-0.19": "InternalError: Check failed: (data->shape.size() == 4) is false: Cannot convert from layout NCHW to NHWC",
    "vllm": "ValueError: Total number of attention heads (30) must be divisible by tensor parallel size (4).",
    "pytorch-2.6": "RuntimeError: mat1 and mat2 shapes cannot be multiplied (2x3 and 4x5)",
}
KERNELS = 200


def events(tree: Path) -> list[dict[str, object]]:
    """One launch each of up to 200 random kernels."""
    names = sorted({result["key"] for result in ask(tree, "--no-cache", "list", "--kind", "kernel")["results"]})
    chosen = random.Random(1).sample(names, min(KERNELS, len(names)))
    arguments = {"grid": [128, 1, 1], "block": [256, 1, 1], "stream": 7, "registers per thread": 32}
    return [{"ph": "X", "cat": "kernel", "name": name, "ts": 1, "dur": 30.5, "args": arguments} for name in chosen]


def table(trees: Path, scratch: Path) -> None:
    rows: list[list[object]] = [["`locate` ÷ rg", "one message", "a profile", "its kernels"]]
    launches: list[dict[str, object]] = []
    for name, message in MESSAGES.items():
        launches = events(trees / name)
        (scratch / "message").write_text(message)
        (scratch / "profile").write_text(json.dumps({"traceEvents": launches or [{"cat": "kernel", "name": "none", "dur": 1}]}))
        commands = ["rg -nF shapes_cannot .", *(f"ffinav --no-cache locate {scratch / file}" for file in ["message", "profile"])]
        search, *times = medians(trees / name, commands, runs=3)
        rows.append([name, *(f"{time / search:.1f}" for time in times), len(launches)])
    print_table(rows)

    large = scratch / "large.json"
    piece = json.dumps(launches)[1:-1] + ",\n"
    with large.open("w") as file:
        file.write('{"traceEvents": [')
        file.writelines(piece for _ in range((1 << 30) // len(piece)))
        file.write("{}]}")
    locate = f"ffinav --no-cache locate {large}"
    parsing, locating = medians(trees / "pytorch-2.6", [f"jq empty {large}", locate], runs=1)
    print_table([["a trace of 1 GB", "÷ `jq empty`", "memory"], ["pytorch-2.6", f"{locating / parsing:.2f}", f"{megabytes(trees / 'pytorch-2.6', locate):.0f} MB"]])
