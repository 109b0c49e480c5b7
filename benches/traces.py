"""`trace` from calls in Python that reach a kernel, beside ripgrep."""

import re
import shlex
from pathlib import Path
from statistics import median

from measure import ask, medians, print_table


def ratios(tree: Path, target: str) -> tuple[float, float]:
    """The time without a snapshot and with one, by that of a search for the called name."""
    stateless = ask(tree, "--no-cache", "trace", target)
    if not stateless["results"] or stateless != ask(tree, "trace", target):
        raise SystemExit(f"{tree.name}: the trace of {target} is empty, or differs with a snapshot")
    name = re.findall(r"\w+", stateless["subject"]["key"])[-1]
    commands = [f"rg -nF {shlex.quote(name)} .", f"ffinav --no-cache trace {target}", f"ffinav trace {target}"]
    search, alone, cached = medians(tree, commands)
    return alone / search, cached / search


def table(trees: Path, _: Path) -> None:
    columns: dict[str, list[tuple[float, float]]] = {}
    for line in Path(__file__).with_suffix(".tsv").read_text().splitlines():
        name, target = line.split("\t")
        if (trees / name).is_dir():
            if name not in columns:
                ask(trees / name, "cache", "build")
            columns.setdefault(name, []).append(ratios(trees / name, target))
    columns["all"] = [pair for pairs in columns.values() for pair in pairs]
    rows = [["median `trace` ÷ rg", *columns]]
    for number, label in enumerate(["stateless", "with a snapshot"]):
        rows.append([label, *(f"{median(pair[number] for pair in pairs):.2f}" for pairs in columns.values())])
    print_table(rows)
