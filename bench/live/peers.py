"""What PostgreSQL and DuckDB take for the same statements."""

import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from bench.config import Config
from bench.datasets import Dataset
from bench.drivers.duckdb_sql import connect, literal
from bench.errors import BenchError
from bench.systems.postgres import Postgres
from bench.workloads import WORKLOADS


def postgres_seconds(
    config: Config, lineitem: Dataset, folder: Path, lookups: Sequence[str], batches: Sequence[str]
) -> tuple[list[float], list[float]]:
    """Of each covered lookup, and of each batch, with W4's indexes in place."""
    with ExitStack() as cleanup:
        postgres = Postgres(config, lineitem, folder)
        postgres.load(cleanup)
        indexes = WORKLOADS["W4"].indexes
        postgres.build(indexes)
        postgres.server.sql(*(f"SELECT pg_prewarm('{index.name}')" for index in indexes))
        postgres.warm()
        plan = postgres.server.sql(f"EXPLAIN {lookups[0]}")
        if "Index Only Scan" not in plan:
            raise BenchError(f"PostgreSQL does not plan an index-only scan:\n{plan}")
        warmed = postgres.server.seconds_each([*lookups, *lookups], folder)[len(lookups) :]
        return warmed, postgres.server.seconds_each(batches, folder)


def duckdb_seconds(
    config: Config, lineitem: Dataset, folder: Path, scans: Sequence[str]
) -> list[float]:
    """Of each scan, within this process, on DuckDB's own table with no index."""
    seconds = []
    with connect(str(folder / "tpch.db")) as database:
        database.execute(f"SET threads = {config.cores}")
        database.execute(f"CREATE TABLE lineitem AS FROM {literal(lineitem.path)}; CHECKPOINT")
        for scan in [*scans, *scans]:
            start = time.perf_counter()
            database.execute(scan).fetchall()
            seconds.append(time.perf_counter() - start)
    return seconds[len(scans) :]
