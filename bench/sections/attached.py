"""Zone indexes and a covered lookup on lineitem as Parquet, through a running server."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from bench import datasets
from bench.config import Config
from bench.datasets import Dataset
from bench.drivers.duckdb_sql import connect, literal
from bench.errors import expect
from bench.files import scratch
from bench.live.sidekey_server import SidekeyServer, serve_source
from bench.live.statements import COVERED, UNCOVERED, Statements
from bench.output import duration, progress, publish, table
from bench.workloads import ROW_KEY, WORKLOADS

_QUERIES = 20
_LOOKUPS = 500
_PEER_LOOKUPS = 50


@dataclass(frozen=True)
class _Case:
    kind: str
    columns: tuple[str, ...]
    condition: str  # With a {} for each column's value in one row.


_CASES = (
    _Case("BLOOM", ("l_comment",), "l_comment = '{}'"),
    _Case("MINMAX", ("l_orderkey",), "l_orderkey = {}"),
    _Case("BITMAP", ("l_shipdate", "l_suppkey"), "l_shipdate = '{}' AND l_suppkey = {}"),
    _Case("BTREE", ("l_extendedprice",), "l_extendedprice = {}"),
)


def run(config: Config) -> None:
    _measure(config, datasets.lineitem(config.scale))


def _measure(config: Config, lineitem: Dataset) -> None:
    section = f"[source.bench]\nroot = {lineitem.path.parent}\n"
    with scratch("attached") as folder, serve_source(config, folder, section) as server:
        server.rows("attach", "lineitem", str(lineitem.path))
        server.rows("load", "loaded", str(lineitem.path), "--key", ",".join(ROW_KEY))
        rows = [
            _zone_row(server, name, case, _conditions(lineitem, case))
            for name in ("lineitem", "loaded")
            for case in _CASES
        ]
        server.build(WORKLOADS["W1"].indexes)
        lookups = Statements(lineitem).lookups(COVERED, _LOOKUPS)
        ours = server.warm_seconds(lookups)
        theirs, answer = _duckdb(config, lineitem, lookups[:_PEER_LOOKUPS])
        expect("rows of the first lookup", len(server.rows("shell", "-e", lookups[0])), answer)
    publish(
        "## Attached Parquet",
        f"lineitem as one Parquet file of {lineitem.path.stat().st_size / 2**20:.0f} MiB, and the "
        f"same rows loaded. Each query returns {UNCOVERED} for the values of a random row; times "
        f"are medians of {_QUERIES}, on a second pass over a kept-open connection.",
        table(["Index", "Build", "MiB", "Without", "With", "Gain", "Stripes read"], rows),
        f"A covered lookup of one l_partkey in the attached file takes {duration(ours)}. DuckDB, "
        f"in its client's process and with footers cached, takes {duration(theirs)} on that file: "
        f"{theirs / ours:.0f} times as long.",
    )


def _conditions(lineitem: Dataset, case: _Case) -> list[str]:
    with connect() as database:
        rows = database.execute(
            f"SELECT {', '.join(case.columns)} FROM {literal(lineitem.path)} "
            f"ORDER BY hash({', '.join(ROW_KEY)}) LIMIT {_QUERIES}"
        ).fetchall()
    return [case.condition.format(*row) for row in rows]


def _zone_row(server: SidekeyServer, name: str, case: _Case, conditions: list[str]) -> list[str]:
    queries = [f"SELECT {UNCOVERED} FROM {name} WHERE {each};" for each in conditions]
    first = ("query", name, "--where", conditions[0], "--columns", ",".join(ROW_KEY))
    without, answer = server.warm_seconds(queries), server.rows(*first)
    build = sum(
        server.seconds_each(
            [f"CREATE INDEX {each} USING {case.kind} ON {name} ({each});" for each in case.columns]
        )
    )
    size = sum(index["bytes"] for index in server.rows("show", name))
    indexed = server.warm_seconds(queries)
    expect(f"the answer through {case.kind}", server.rows(*first), answer)
    stats = [server.stats("query", name, "--where", each, "--count") for each in conditions]
    expect("the indexes used", sorted(stats[0]["indexes"]), sorted(case.columns))
    server.rows("drop", name, *case.columns)
    place = "loaded" if name == "loaded" else "attached"
    row = [
        f"{case.kind} on {' and on '.join(case.columns)}, {place}",
        *(duration(build), f"{size / 2**20:.2f}", duration(without), duration(indexed)),
        f"{without / indexed:.1f}x",
        f"{median(each['stripes_read'] for each in stats):g} of {stats[0]['stripes_total']}",
    ]
    progress("attached: " + ", ".join(row))
    return row


def _duckdb(config: Config, lineitem: Dataset, lookups: Sequence[str]) -> tuple[float, int]:
    """The median lookup on a second pass, and the rows of the first."""
    seconds = []
    with connect() as database:
        database.execute(f"SET threads = {config.cores}; SET parquet_metadata_cache = true")
        database.execute(f"CREATE VIEW lineitem AS FROM {literal(lineitem.path)}")
        for lookup in [*lookups, *lookups]:
            start = time.perf_counter()
            database.execute(lookup).fetchall()
            seconds.append(time.perf_counter() - start)
        return median(seconds[len(lookups) :]), len(database.execute(lookups[0]).fetchall())
