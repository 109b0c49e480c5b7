"""Runs the parts that benches/run names."""

import os
import sys
import tempfile
from pathlib import Path

import edits
import floors
import growth
import printed
import queries
import readers
import records
import server
import stubs
import tails
import traces
import verify

PARTS = {
    "queries": queries.table,
    "floors": floors.table,
    "tails": tails.table,
    "server": server.table,
    "traces": traces.table,
    "printed": printed.table,
    "stubs": stubs.table,
    "records": records.table,
    "copies": queries.copies,
    "mlir": readers.mlir,
    "readers": readers.scaling,
    "growth": growth.table,
    "dense": growth.dense,
    "agreement": verify.agreement,
    "cursors": verify.cursors,
    "audit": verify.audit,
    "breakages": edits.breakages,
    "renames": edits.renames,
}

with tempfile.TemporaryDirectory() as scratch:
    os.environ["FFINAV_CACHE_DIR"] = f"{scratch}/cache"
    for part in sys.argv[2:] or list(PARTS)[: list(PARTS).index("agreement")]:
        PARTS[part](Path(sys.argv[1]), Path(scratch))
        print(flush=True)
