"""From each language to an MLIR record, in LLVM 19's `mlir` directory."""

import json
from pathlib import Path

from measure import medians, print_table

CURSORS = {
    "a C++ class": "lib/Dialect/Arith/Transforms/ExpandOps.cpp:42:62",
    "the flag of a pass with a record": "test/Transforms/cse.mlir:1:91",
    "the flag of a pass that C++ registers": "test/IR/visitors.mlir:1:20",
}


def table(trees: Path, scratch: Path) -> None:
    batch = scratch / "operations"
    batch.write_text((json.dumps({"op": "definition", "key": "arith.addi"}) + "\n") * 100)
    commands = {f"`def` from {name}": f"ffinav --no-cache def {cursor}" for name, cursor in CURSORS.items()}
    commands["100 times `def --key` in one batch"] = f"sh -c 'ffinav --no-cache query < {batch}'"
    search, *times = medians(trees / "mlir", ["rg -nF CeilDivUIOp .", *commands.values()])
    rows = [[name, f"{time / search:.2f}"] for name, time in zip(commands, times)]
    print_table([["time ÷ rg's", "mlir"], ["`rg -nF` for the class", f"{search * 1000:.0f} ms"], *rows])
