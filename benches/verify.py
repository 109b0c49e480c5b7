"""That speed costs no answer, on every tree in a directory. Each part exits with 1 if it finds a fault."""

import json
import os
import random
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

Json = dict[str, Any]

SUFFIXES = {".py", ".pyi", ".pyx", ".pxd", ".c", ".cc", ".cpp", ".h", ".hpp", ".cu", ".cuh", ".hip", ".rs", ".td", ".mlir"}
OPS = ["definition", "references", "implementation", "hover"]
EVERY_OP: list[Json] = [
    *({"op": op} for op in [*OPS, "trace", "symbols", "check"]),
    {"op": "trace", "direction": "up"},
    {"op": "rename", "new_name": "renamed"},
]
KEYS = int(os.environ.get("KEYS", "300"))
POSITIONS = 100_000
FAULTS_SHOWN = 10


class Crash(Exception):
    """ffinav ended with a status that is no answer."""


def query(tree: Path, flag: str, requests: list[Json]) -> list[Json]:
    """The responses of one process."""
    lines = "".join(json.dumps(request) + "\n" for request in requests).encode()
    process = subprocess.run(["ffinav", "query", flag], cwd=tree, input=lines, stdout=subprocess.PIPE)
    responses = [json.loads(line) for line in process.stdout.splitlines()]
    if process.returncode != 0 or len(responses) != len(requests):
        unanswered = requests[len(responses) :][:1]
        raise Crash(f"`query {flag}` ended with {process.returncode}; first unanswered: {json.dumps(unanswered)}")
    return responses


def directories(trees: Path) -> list[Path]:
    found = sorted(path for path in trees.iterdir() if path.is_dir())
    if not found:
        sys.exit(f"{trees} holds no trees")
    return found


def check_each(trees: Path, check: Callable[[Path], list[str]]) -> None:
    """Prints the faults that `check` finds in each tree, and exits after the last tree if there were any."""
    failed = []
    for tree in directories(trees):
        try:
            faults = check(tree)
        except Crash as crash:
            faults = [str(crash)]
        print(f"{tree.name}: {len(faults)} faults", *faults[:FAULTS_SHOWN], sep="\n  ", flush=True)
        if faults:
            failed.append(tree.name)
    if failed:
        sys.exit(f"faults in {', '.join(failed)}")


def random_cursors(tree: Path, chance: random.Random, count: int, per_file: int) -> list[Json]:
    """Up to `count` cursors anywhere in the tree's source files."""
    files = sorted(path for path in tree.rglob("*") if path.suffix in SUFFIXES and path.is_file())
    found: list[Json] = []
    for path in chance.choices(files, k=count) if files else []:
        text = path.read_bytes()
        if not text or b"\0" in text:
            continue
        for offset in chance.choices(range(len(text)), k=per_file):
            line = text.count(b"\n", 0, offset) + 1
            column = offset - text.rfind(b"\n", 0, offset)
            found.append({"file": str(path), "line": line, "column": column})
        if len(found) >= count:
            break
    return found[:count]


def sample_targets(tree: Path) -> list[Json]:
    """Seeded keys, a cursor on one site of each, and some cursors that are probably on no key."""
    chance = random.Random(1)
    [listing] = query(tree, "--cache", [{"op": "list"}])
    if not listing["ok"]:
        raise Crash(f"`list` failed: {listing['error']['message']}")
    keys = sorted({result["key"] for result in listing["results"]})
    by_key = [{"key": key} for key in chance.sample(keys, min(len(keys), KEYS))]
    on_sites = []
    for response in query(tree, "--cache", [{"op": "references", **target} for target in by_key]):
        if response.get("results"):
            site = chance.choice(response["results"])
            on_sites.append({"file": site["path"], "line": site["line"], "column": site["column"]})
    return by_key + on_sites + random_cursors(tree, chance, KEYS // 10, per_file=1)


def disagreements(tree: Path) -> list[str]:
    targets = sample_targets(tree)
    requests = [{"op": op, **target} for target in targets for op in OPS]
    files = sorted({target["file"] for target in targets if "file" in target})
    requests += [{"op": "check", "file": file} for file in random.Random(1).sample(files, min(len(files), KEYS // 10))]
    print(f"{tree.name}: {len(requests)} requests", flush=True)
    # Each has a process of its own, since a batch would soon read every file.
    with ThreadPoolExecutor(2) as pool:
        stateless = list(pool.map(lambda request: query(tree, "--no-cache", [request])[0], requests))
    faults = []
    for request, one, other in zip(requests, stateless, query(tree, "--cache", requests), strict=True):
        if error := one.get("error") or other.get("error"):
            faults.append(f"{json.dumps(request)}: {error['message']}")
        elif one != other:
            fields = [name for name in one | other if one.get(name, ...) != other.get(name, ...)]
            faults.append(f"{json.dumps(request)}: differs in {', '.join(fields)}")
    return faults


def agreement(trees: Path, _: Path) -> None:
    """Whole stateless responses against the snapshot's, for every op, by key and by cursor."""
    check_each(trees, disagreements)


def cursors(trees: Path, _: Path) -> None:
    """Seeded positions, each of which must get an answer that is no error. A rename may be refused."""
    count = -(-POSITIONS // len(directories(trees)))

    def errors(tree: Path) -> list[str]:
        chance = random.Random(1)
        requests = [chance.choice(EVERY_OP) | cursor for cursor in random_cursors(tree, chance, count, per_file=20)]
        print(f"{tree.name}: {len(requests)} requests", flush=True)
        answers = zip(requests, query(tree, "--no-cache", requests), strict=True)
        failures = [(request, answer["error"]) for request, answer in answers if not answer["ok"]]
        return [f"{json.dumps(request)}: {error['message']}" for request, error in failures if error["code"] != "cannot_rename"]

    check_each(trees, errors)


def audit_findings(tree: Path) -> list[str]:
    process = subprocess.run(["ffinav", "audit"], cwd=tree, stdout=subprocess.PIPE, text=True, errors="replace")
    if process.returncode == 0:
        return []
    if process.returncode == 1 and process.stdout:
        return process.stdout.splitlines()
    raise Crash(f"`audit` ended with {process.returncode}")


def audit(trees: Path, _: Path) -> None:
    """`ffinav audit` must find nothing."""
    check_each(trees, audit_findings)
