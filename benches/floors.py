"""The least that each query has to do, which floor.rs does, beside ripgrep."""

import re
import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from measure import ask, medians, print_table
from queries import SAMPLES, search_for

NATIVE = {".c", ".cc", ".cpp", ".cxx", ".cu", ".cuh", ".h", ".hpp", ".hip", ".mm"}
PYTHON = {".py", ".pyi"}

# What to do with each path: `list`, `stat`, `search` or `parse`.
Plan = dict[Path, str]


def paths_in(answer: Any) -> Iterator[Path]:
    """The files that a response names, at any depth."""
    if isinstance(answer, dict):
        if "path" in answer:
            yield Path(answer["path"])
        answer = list(answer.values())
    if isinstance(answer, list):
        for item in answer:
            yield from paths_in(item)


def plans(tree: Path, word: str) -> dict[str, Plan]:
    sample = SAMPLES[tree.name]
    listed = subprocess.run(["rg", "--files", "."], cwd=tree, capture_output=True, text=True, check=True)
    files = [Path(name) for name in sorted(listed.stdout.splitlines())]
    native = [path for path in files if path.suffix in NATIVE]
    python = [path for path in files if path.suffix in PYTHON]
    walk = {directory: "list" for path in files for directory in path.parents}

    def parsing_answer(operation: str) -> Plan:
        named = paths_in(ask(tree, "--no-cache", operation, sample.cursor))
        return {path.relative_to(tree.resolve()): "parse" for path in named}

    # Any C++ file may define a key, and any Python file may use one. Only a parse tells what `thing.word` is.
    searching = walk | dict.fromkeys(native, "search")
    attribute = re.compile(rf"\.{word}\b".encode())
    in_python = {path: "parse" if attribute.search((tree / path).read_bytes()) else "search" for path in python}
    # A table of numbers need not be cut into tokens.
    is_table = {path: (tree / path).read_bytes().count(b"0x") > 1000 for path in native}
    everything = walk | dict.fromkeys(python, "parse") | {path: "search" if is_table[path] else "parse" for path in native}
    return {
        "`def`": searching | parsing_answer("def"),
        "`def` with a snapshot": dict.fromkeys([*walk, *native, *python], "stat"),
        "`refs`": searching | in_python | parsing_answer("refs"),
        "`trace`": searching | parsing_answer("trace"),
        "`check FILE`": searching | {Path(sample.checked_file): "parse"},
        "`check`": everything,
    }


def column(tree: Path, scratch: Path) -> dict[str, str]:
    word = re.findall(r"\w+", ask(tree, "--no-cache", "def", SAMPLES[tree.name].cursor)["results"][0]["key"])[-1]
    written = scratch / "plan"
    command = ["floor", word, str(written)]
    cells = {}
    for row, plan in plans(tree, word).items():
        written.write_text("".join(f"{step} {path}\n" for path, step in plan.items()))
        subprocess.run(command, cwd=tree, check=True, capture_output=True)
        search, floor = medians(tree, [shlex.join(search_for(tree)), shlex.join(command)])
        cells[row] = f"{floor / search:.2f}"
    return cells


def table(trees: Path, scratch: Path) -> None:
    columns = {name: column(trees / name, scratch) for name in SAMPLES if (trees / name).is_dir()}
    rows = next(iter(columns.values()))
    print_table([["floor ÷ rg's time", *columns], *([row, *(cells[row] for cells in columns.values())] for row in rows)])
