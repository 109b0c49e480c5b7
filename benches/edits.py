"""Whether `check` notices seeded breakages, and whether `rename` leaves a tree whole."""

import json
import os
import random
import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure import print_table

TREES = ["vllm", "fbgemm", "mlx", "pydantic-core", "xgboost", "tvm-0.26"]
BREAKAGES, RENAMES = 200, 100
# Too long for the old name to be suggested.
SUFFIX = "_was_planted_here"
SEED = int(os.environ.get("SEED", "1"))

Result = dict[str, Any]


class Server:
    """One `ffinav query`, which sees the edits that are made between requests."""

    def __init__(self, tree: Path) -> None:
        command = ["ffinav", "--no-cache", "--column-unit=char", "--root=.", "query"]
        self.process = subprocess.Popen(command, cwd=tree, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def ask(self, op: str, **fields: Any) -> dict[str, Any]:
        assert self.process.stdin and self.process.stdout
        print(json.dumps({"op": op, **fields}), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def results(self, op: str, **fields: Any) -> list[Result]:
        return self.ask(op, **fields)["results"]

    def close(self) -> None:
        self.process.communicate()


@dataclass(frozen=True)
class Insertion:
    path: str
    offset: int
    text: str


def last_name(key: str) -> str:
    return re.split(r"[.:]", key)[-1]


def share(total: int, number: int) -> int:
    """A tree's part of a total."""
    return total // len(TREES) + (number < total % len(TREES))


def used_keys(server: Server, tree: Path) -> Iterator[tuple[str, str, list[Result]]]:
    """In a seeded order, each function, method and operator that Python code uses, with its sites."""
    listed = server.results("list")
    is_test = re.compile(r"/tests?/")
    own = [r for r in listed if r["kind"] in ("function", "method", "operator") and not is_test.search(r["path"])]
    keys = sorted({(r["key"], r["kind"]) for r in own if not last_name(r["key"]).startswith("__")})
    random.Random(f"{SEED} {tree.name}").shuffle(keys)
    for key, kind in keys:
        sites = server.results("references", key=key, kind=kind)
        if any(r["role"] == "reference" and r["language"] == "python" and not r.get("by_name") for r in sites):
            yield key, kind, sites


def place(result: Result, end: str = "") -> tuple[str, int]:
    """A result's file as text, and the offset of its start or its end."""
    text = Path(result["path"]).read_bytes().decode()
    lines = text.split("\n")[: result[f"{end}line"] - 1]
    return text, sum(len(line) + 1 for line in lines) + result[f"{end}column"] - 1


def rest(result: Result) -> str:
    """The text after a result."""
    text, end = place(result, "end_")
    return text[end:]


def rust_renaming(site: Result, text: str) -> Insertion:
    """Rust's own uses of an item need its name, so only Python's is changed."""
    line = text.rindex("\n", 0, place(site)[1]) + 1
    return Insertion(site["path"], line, f'#[pyo3(name = "{last_name(site["key"])}{SUFFIX}")] ')


def renaming(key: str, sites: list[Result]) -> list[Insertion]:
    """A suffix for the name at each native definition and prototype; nothing if one is composed."""
    insertions = []
    for site in sites:
        if site["role"] == "definition" or (site["role"] == "declaration" and site["language"] == "cpp"):
            text, end = place(site, "end_")
            if not text[:end].endswith(last_name(key)):
                return []
            if site["language"] == "rust":
                insertions.append(rust_renaming(site, text))
            else:
                insertions.append(Insertion(site["path"], end, SUFFIX))
    return insertions


def appended(path: str, text: str, start: int, parameter: str) -> list[Insertion]:
    """One more parameter at the end of the first list after an offset."""
    opening = text.index("(", start)
    depth, at = 1, opening
    while depth:
        at += 1
        depth += {"(": 1, ")": -1}.get(text[at], 0)
    inside = re.sub(r"//.*", "", text[opening + 1 : at]).strip()
    # A packed function has no parameters of its own, and nothing follows `*args` or `(void)`.
    if re.search(r"PackedArgs|\*\*?\w+\s*,?$|::(kw)?args\b|^void$", inside):
        return []
    comma = ", " if inside and not inside.endswith(",") else ""
    return [Insertion(path, at, comma + parameter)]


def widening(server: Server, key: str, kind: str, sites: list[Result]) -> list[Insertion]:
    """One more required parameter for the schemas or, where there is none, for the bound code."""
    # It breaks only a call, and only TVM's functions have parameters, not its operators.
    is_called = any(re.match(r"(\.\w+)?\(", rest(r)) for r in sites if r["role"] == "reference" and r["language"] == "python")
    if not is_called or (kind == "operator" and "::" not in key):
        return []
    definitions = [r for r in sites if r["role"] == "definition"]
    schemas = [r for r in definitions if rest(r).startswith("(")]
    if kind == "operator" and schemas:
        return [Insertion(r["path"], place(r, "end_")[1] + 1, "int planted, ") for r in schemas]
    heads = server.results("implementation", key=key, kind=kind)
    heads += [r for r in sites if r["role"] == "declaration" and r["language"] == "cpp"]
    insertions = []
    for head in heads:
        text, start = place(head)
        # The code may be out of sight, or in a macro.
        if text[start - 1] == '"' or re.match(r"[A-Z_]{8,}\(", text[start:]):
            return []
        spelled = {"cpp": "int planted", "rust": "planted: u8"}.get(head["language"], "planted")
        added = appended(head["path"], text, start, spelled)
        if not added:
            return []
        insertions += added
        # PyO3 wants the parameter in its `signature` too.
        attributes = text[:start].rsplit("\n\n", 1)[-1]
        if head["language"] == "rust" and (stated := re.search(r"signature\s*=\s*\(", attributes)):
            insertions.append(Insertion(head["path"], start - len(attributes) + stated.end(), "planted, "))
    return insertions


def buffers(insertions: set[Insertion]) -> dict[str, str]:
    texts: dict[str, str] = {}
    for edit in sorted(insertions, key=lambda edit: -edit.offset):
        text = texts.get(edit.path) or Path(edit.path).read_bytes().decode()
        texts[edit.path] = text[: edit.offset] + edit.text + text[edit.offset :]
    return texts


def errors(findings: list[Result]) -> Counter[tuple[str, str]]:
    return Counter((r["code"], r["key"]) for r in findings if r["severity"] == "error")


def breakages(trees: Path, _: Path) -> None:
    """All of a tree's breakages are planted at once, each in another key."""
    wanted = 0
    rows: list[list[object]] = [["breakages that become errors", "renamed", "parameter added"]]
    total: Counter[bool] = Counter()
    for number, name in enumerate(TREES):
        server, planted, insertions = Server(trees / name), {}, set()
        before = errors(server.results("check"))
        # A tree with too few keys leaves its share to the next.
        wanted += share(BREAKAGES, number)
        for key, kind, sites in used_keys(server, trees / name):
            sort = "added" if len(planted) % 2 else "renamed"
            edits = widening(server, key, kind, sites) if sort == "added" else renaming(key, sites)
            if edits and insertions.isdisjoint(edits):
                planted[key] = sort
                insertions.update(edits)
            if total.total() + len(planted) == wanted:
                break
        new = {key for _, key in errors(server.results("check", buffers=buffers(insertions))) - before}
        server.close()
        for key in planted.keys() - new:
            print(f"missed in {name}: {key} ({planted[key]})")
        total.update(key in new for key in planted)
        sorts = [[key in new for key, own in planted.items() if own == sort] for sort in ("renamed", "added")]
        rows.append([name, *(f"{sum(caught)} of {len(caught)}" for caught in sorts)])
    print_table(rows)
    print(f"\n{total[True]} of {total.total()}")


def lines(sites: list[Result]) -> set[tuple[str, int]]:
    return {(r["path"], r["line"]) for r in sites}


def moved(sites: list[Result], edits: list[Result]) -> set[tuple[str, int]]:
    """The lines of some sites after the edits, some of which add a line."""
    added = [(r["path"], r["line"]) for r in edits if "\n" in r["new_text"]]
    return {(path, line + sum(own == path and at <= line for own, at in added)) for path, line in lines(sites)}


def rename(server: Server, tree: Path, key: str, kind: str, old: list[Result]) -> str:
    """Applies one rename, and says how it went."""
    new = f"{last_name(key)}_anew"
    answer = server.ask("rename", key=key, kind=kind, new_name=new)
    if not answer["ok"]:
        print(f"refused in {tree.name}: {answer['error']['message']}")
        return "refused"
    command = ["ffinav", "--root=.", "rename", "--key", key, "--kind", kind, new, "--format=diff"]
    patch = subprocess.run(command, cwd=tree, capture_output=True, check=True).stdout
    subprocess.run(["git", "apply", "--whitespace=nowarn"], cwd=tree, input=patch, check=True)

    edits, skipped = answer["results"], answer["skipped"]
    after = lines(server.results("references", key=key.removesuffix(last_name(key)) + new, kind=kind))
    kept = [r for r in old if not any((r["path"], r["line"], r["column"]) == (s["path"], s["line"], s["column"]) for s in skipped)]
    if not moved(kept, edits) <= after <= moved(old, edits):
        print(f"other references in {tree.name}: {key}: {sorted(after ^ moved(kept, edits))[:3]}")
        return "other references"
    return "renamed"


def renames(trees: Path, scratch: Path) -> None:
    """A copy of each tree takes one patch after another, and is then checked."""
    outcomes = ["renamed", "refused", "other references"]
    rows: list[list[object]] = [["`rename`", *outcomes, "new findings"]]
    for number, name in enumerate(TREES):
        tree = Path(shutil.copytree(trees / name, scratch / name, symlinks=True))
        server, counts = Server(tree), Counter[str]()
        before = Counter((r["code"], r["path"]) for r in server.results("check"))
        for key, kind, sites in used_keys(server, tree):
            counts[rename(server, tree, key, kind, sites)] += 1
            if counts.total() - counts["refused"] == share(RENAMES, number):
                break
        new = Counter((r["code"], r["path"]) for r in server.results("check")) - before
        server.close()
        shutil.rmtree(tree)
        for code, path in new:
            print(f"new in {name}: {code} in {path}")
        rows.append([name, *(counts[outcome] for outcome in outcomes), new.total()])
    print_table(rows)
