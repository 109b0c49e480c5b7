"""Timing, memory and tables."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

RUNS = int(os.environ.get("RUNS", "10"))


def medians(directory: Path, commands: list[str], runs: int = RUNS) -> list[float]:
    """The median seconds of each command, from one hyperfine run with a warm page cache."""
    with tempfile.NamedTemporaryFile() as report:
        options = ["-N", "-i", "--style=none", "--output=pipe", "--warmup=1", f"--runs={runs}"]
        command = ["hyperfine", *options, "--export-json", report.name, *commands]
        subprocess.run(command, cwd=directory, check=True, stderr=subprocess.DEVNULL)
        return [result["median"] for result in json.load(report)["results"]]


def megabytes(directory: Path, command: str) -> float:
    """Peak resident memory. GNU time measures it, because a child of this process starts with Python's."""
    script = f"/usr/bin/time -f %M {command} >/dev/null"
    report = subprocess.run(["sh", "-c", script], cwd=directory, capture_output=True, text=True).stderr
    return int(report.split()[-1]) * 1024 / 1e6


def usage(directory: Path, arguments: list[str]) -> tuple[float, float]:
    """The CPU seconds and the peak megabytes of one run."""
    with tempfile.NamedTemporaryFile("r") as report:
        timed = ["/usr/bin/time", "-f", "%M", "-o", report.name, *arguments]
        process = subprocess.Popen(timed, cwd=directory, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, process.returncode, used = os.wait4(process.pid, 0)
        return used.ru_utime + used.ru_stime, int(report.read().split()[-1]) * 1024 / 1e6


def seconds(directory: Path, arguments: list[str]) -> float:
    """The time of one run."""
    start = time.perf_counter()
    subprocess.run(arguments, cwd=directory, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def ask(directory: Path, *arguments: str) -> dict[str, Any]:
    return json.loads(subprocess.run(["ffinav", *arguments], cwd=directory, capture_output=True).stdout)


def print_table(rows: Iterable[Iterable[object]]) -> None:
    for number, row in enumerate(map(list, rows)):
        print("|", " | ".join(map(str, row)), "|", flush=True)
        if number == 0:
            print("|---" * len(row) + "|")
