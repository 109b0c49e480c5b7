"""`stubs` beside `list`."""

from pathlib import Path

from measure import medians, print_table

TREES = ["gemmi", "optree", "mlx", "pydantic-core", "tvm-0.19", "pytorch-2.6"]


def table(trees: Path, _: Path) -> None:
    ratios = []
    for name in TREES:
        listing, stubs = medians(trees / name, ["ffinav --no-cache list", "ffinav --no-cache stubs"], runs=3)
        ratios.append(f"{stubs / listing:.2f}")
    print_table([["time", *TREES], ["`stubs` ÷ `list`", *ratios]])
