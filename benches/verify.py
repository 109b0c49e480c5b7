"""That speed costs no answer, on every tree in a directory."""

import json
import os
import random
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from measure import ask

SUFFIXES = {".py", ".pyi", ".cc", ".cpp", ".h", ".hpp", ".cu", ".cuh", ".hip", ".rs", ".td", ".mlir"}


def query(tree: Path, flag: str, requests: list[dict[str, Any]]) -> list[dict[str, Any]]:
    lines = "".join(json.dumps(request) + "\n" for request in requests).encode()
    output = subprocess.run(["ffinav", "query", flag], cwd=tree, input=lines, stdout=subprocess.PIPE, check=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def agreement(trees: Path, _: Path) -> None:
    """Stateless `def` and `refs` against the snapshot's, for a seeded sample of keys."""
    for tree in sorted(trees.iterdir()):
        keys = sorted({result["key"] for result in ask(tree, "list", "--cache")["results"]})
        sample = random.Random(1).sample(keys, min(len(keys), int(os.environ.get("KEYS", "300"))))
        requests = [{"op": op, "key": key} for key in sample for op in ("definition", "references")]
        with ThreadPoolExecutor(2) as pool:
            stateless = pool.map(lambda request: query(tree, "--no-cache", [request])[0], requests)
        answers = zip(requests, stateless, query(tree, "--cache", requests), strict=True)
        different = [request for request, one, other in answers if one["results"] != other["results"]]
        print(f"{tree.name}: {len(different)} of {len(requests)} answers differ", *different[:5], flush=True)


def cursors(trees: Path, _: Path) -> None:
    """100,000 seeded positions, each of which must get an answer that is no error."""
    chance, all_trees = random.Random(1), sorted(trees.iterdir())
    for tree in all_trees:
        files = sorted(path for path in tree.rglob("*") if path.suffix in SUFFIXES and path.is_file())
        requests: list[dict[str, Any]] = []
        while len(requests) < 100_000 / len(all_trees):
            path = chance.choice(files)
            text = path.read_bytes()
            for offset in chance.choices(range(len(text)), k=20) if text and b"\0" not in text else []:
                line, column = text.count(b"\n", 0, offset) + 1, offset - text.rfind(b"\n", 0, offset)
                op = chance.choice(["definition", "references", "implementation", "hover"])
                requests.append({"op": op, "file": str(path), "line": line, "column": column})
        answers = zip(requests, query(tree, "--no-cache", requests), strict=True)
        errors = [(request, answer["error"]) for request, answer in answers if not answer["ok"]]
        print(f"{tree.name}: {len(errors)} errors at {len(requests)} positions", *errors[:5], flush=True)
