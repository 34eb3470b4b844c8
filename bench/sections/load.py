"""Seconds to load lineitem.csv into a table with its row key."""

import json
import os
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

from bench import datasets, process
from bench.config import SORT_MEMORY_MIB, Config
from bench.drivers.duckdb_sql import connect, literal
from bench.errors import expect
from bench.files import scratch, warm
from bench.output import progress, publish, table
from bench.sidekey_cli import SidekeyCli
from bench.systems.postgres_server import serve
from bench.workloads import ROW_KEY

_ORDERS = {"In key order": ", ".join(ROW_KEY), "Shuffled": f"hash({', '.join(ROW_KEY)})"}
_COUNT = "SELECT count(*) FROM lineitem"

# Takes the file, the CREATE TABLE statement and an empty folder; returns the seconds and the rows.
_Loader = Callable[[Config, Path, str, Path], tuple[float, int]]


def _timed(action: Callable[[], object]) -> float:
    os.sync()
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def _sidekey(config: Config, csv: Path, _create: str, folder: Path) -> tuple[float, int]:
    cli = SidekeyCli(config, folder / "data", "lineitem", SORT_MEMORY_MIB)
    seconds = _timed(lambda: process.run(cli.load_command(csv, ROW_KEY)))
    counted = process.run(cli.command("query", "--count", "--format", "jsonl"))
    return seconds, json.loads(counted)["count"]


def _postgres(_config: Config, csv: Path, create: str, folder: Path) -> tuple[float, int]:
    settings = {
        "shared_buffers": f"{SORT_MEMORY_MIB}MB",
        "wal_level": "minimal",
        "max_wal_senders": 0,
        "autovacuum": "off",
    }
    copy = f"\\copy lineitem FROM {literal(csv)} (FORMAT csv, HEADER, FREEZE)"
    with serve(folder, settings) as server:
        return _timed(lambda: server.sql("BEGIN", create, copy, "COMMIT")), int(server.sql(_COUNT))


def _duckdb(config: Config, csv: Path, create: str, folder: Path) -> tuple[float, int]:
    driver = [sys.executable, "-m", "bench.drivers.duckdb_sql", str(folder / "tpch.db")]
    options = ["SET enable_progress_bar = false", f"SET threads = {config.cores}"]
    copy = f"COPY lineitem FROM {literal(csv)} (HEADER)"
    seconds = _timed(lambda: process.run([*driver, *options, create, copy]))
    return seconds, json.loads(process.run([*driver, _COUNT]))[0][0]


_LOADERS: dict[str, tuple[str, _Loader]] = {
    "sidekey": ("sidekey, inferring the types", _sidekey),
    "postgres": ("PostgreSQL's COPY FREEZE with its primary key, minimal WAL", _postgres),
    "duckdb": ("DuckDB's COPY with its primary key", _duckdb),
}


def _write_csv(lineitem: datasets.Dataset, order: str, csv: Path) -> str:
    """Returns the statement that creates its table."""
    with connect() as converter:
        parquet = literal(lineitem.path)
        converter.execute(f"COPY (FROM {parquet} ORDER BY {order}) TO {literal(csv)} (HEADER)")
        schema = converter.execute(f"DESCRIBE FROM {parquet}").fetchall()
    columns = ", ".join(f"{name} {kind}" for name, kind, *_ in schema)
    return f"CREATE TABLE lineitem ({columns}, PRIMARY KEY ({', '.join(ROW_KEY)}))"


def _median(config: Config, name: str, csv: Path, create: str, rows: int) -> float:
    times = []
    for _ in range(config.repeats):
        warm(csv)
        with scratch("load") as folder:
            seconds, loaded = _LOADERS[name][1](config, csv, create, folder)
        expect(f"rows that {name} loaded", loaded, rows)
        progress(f"load: {name}: {seconds:.2f} s")
        times.append(seconds)
    return statistics.median(times)


def run(config: Config) -> None:
    lineitem = datasets.lineitem(config.scale)
    medians: dict[str, list[float]] = {n: [] for n in _LOADERS if n in config.systems}
    for order in _ORDERS.values():
        with scratch("load-input") as folder:
            csv = folder / "lineitem.csv"
            create = _write_csv(lineitem, order, csv)
            for name, found in medians.items():
                found.append(_median(config, name, csv, create, lineitem.rows))
    rows = [
        [_LOADERS[name][0], *(f"{each:.2f}" for each in found)] for name, found in medians.items()
    ]
    if "sidekey" in medians and "postgres" in medians:
        pairs = zip(medians["postgres"], medians["sidekey"], strict=True)
        ratios = (f"{theirs / ours:.2f}x" for theirs, ours in pairs)
        rows.append(["**sidekey's speed-up over PostgreSQL**", *ratios])
    publish(
        "## Loading",
        f"lineitem.csv at scale {config.scale:g} ({lineitem.rows:,} rows), a warm cache and a "
        f"durable result. Seconds for the whole command, median of {config.repeats}.",
        table(["System", *_ORDERS], rows),
    )
