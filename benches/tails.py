"""The slowest of many seeded queries and checks on real trees, beside ripgrep."""

import ast
import random
import subprocess
import warnings
from pathlib import Path
from statistics import median

from measure import ask, print_table, seconds, usage
from queries import SAMPLES, search_for

ATTRIBUTES = 200
CHECKED_FILES = 40
SOURCES = {".py", ".cc", ".cpp", ".cu", ".h"}


def attributes(tree: Path) -> list[str]:
    """Cursors on attributes, each in a random Python file."""
    chance, files = random.Random(1), sorted(tree.rglob("*.py"))
    found: list[str] = []
    while len(found) < ATTRIBUTES:
        path = chance.choice(files)
        try:
            with warnings.catch_warnings(action="ignore"):
                nodes = [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Attribute)]
        except (SyntaxError, ValueError):
            continue
        if nodes:
            node = chance.choice(nodes)
            found.append(f"{path}:{node.end_lineno}:{node.end_col_offset}")
    return found


def spread(values: list[float], unit: float, share: float) -> str:
    """The median, the value that `share` of all do not exceed, and the largest, in some unit."""
    ordered = sorted(value / unit for value in values)
    return f"{median(ordered):.1f}; {ordered[round(share * len(ordered)) - 1]:.1f}; {ordered[-1]:.1f}"


def after_edits(tree: Path, files: list[Path], scratch: Path) -> list[float]:
    """For each file, the time of `check` with a snapshot once all of the file's lines have moved down."""
    copy = scratch / f"edited-{tree.name}"
    subprocess.run(["cp", "-R", tree, copy], check=True)
    ask(copy, "--root", ".", "check", "--cache")
    times = []
    for file in files:
        path = copy / file.relative_to(tree)
        path.write_bytes(b"\n" + path.read_bytes())
        times.append(seconds(copy, ["ffinav", "--root", ".", "check"]))
    if ask(copy, "--root", ".", "check") != ask(copy, "--root", ".", "check", "--no-cache"):
        raise SystemExit(f"{tree.name}: after the edits, the snapshot has other findings")
    subprocess.run(["rm", "-r", copy], check=True)
    return times


def column(tree: Path, scratch: Path) -> dict[str, str]:
    search = search_for(tree)
    searches, queries = [], []
    for number, cursor in enumerate(attributes(tree)):
        queries.append(usage(tree, ["ffinav", "--no-cache", "def", cursor]))
        if number % 10 == 0:
            searches.append(usage(tree, search)[0])
    sources = sorted(path for path in tree.rglob("*") if path.suffix in SOURCES and path.is_file())
    files = random.Random(1).sample(sources, CHECKED_FILES)
    alone = [seconds(tree, ["ffinav", "--no-cache", "check", str(file)]) for file in files]
    search_time = median(seconds(tree, search) for _ in range(11))
    edited = after_edits(tree, files, scratch)
    return {
        "CPU of `def` at 200 attributes": spread([cpu for cpu, _ in queries], median(searches), 0.95),
        "time of `check FILE` for 40 files": spread(alone, search_time, 0.95),
        "time of `check` with a snapshot, after an edit of each": spread(edited, search_time, 0.95),
        "most memory of those 200 `def`": f"{max(memory for _, memory in queries):.0f} MB",
    }


def table(trees: Path, scratch: Path) -> None:
    columns = {name: column(trees / name, scratch) for name in SAMPLES if (trees / name).is_dir()}
    rows = next(iter(columns.values()))
    head = ["÷ rg's: median; 95th percentile; worst", *columns]
    print_table([head, *([row, *(cells[row] for cells in columns.values())] for row in rows)])
