"""Lookups on a table of many small partitions on loopback S3."""

import time

import pyarrow
import pyarrow.parquet

from bench import datasets
from bench.config import Config
from bench.datasets import Dataset
from bench.drivers.duckdb_sql import connect, literal
from bench.errors import expect
from bench.files import scratch
from bench.live.sidekey_server import SidekeyServer, serve_source
from bench.live.statements import COVERED, UNCOVERED
from bench.output import duration, progress, publish, table
from bench.s3_server import BUCKET, S3Server, serve_s3
from bench.sidekey_cli import build_arguments
from bench.workloads import WORKLOADS

_PART = 77


def run(config: Config) -> None:
    _measure(config, datasets.lineitem(config.scale))


def _upload(s3: S3Server, lineitem: Dataset) -> tuple[int, int]:
    """Returns the number of files, and of the rows that a lookup must find."""
    source = literal(lineitem.path)
    with connect() as database:
        rows = database.sql(
            f"SELECT l_partkey, {UNCOVERED} FROM {source} ORDER BY l_suppkey"
        ).to_arrow_table()
        suppliers = database.execute(
            f"SELECT l_suppkey, count(*), count(*) FILTER (l_partkey = {_PART}) FROM {source} "
            "GROUP BY 1 ORDER BY 1"
        ).fetchall()
    first = 0
    for supplier, count, _ in suppliers:
        file = pyarrow.BufferOutputStream()
        pyarrow.parquet.write_table(rows.slice(first, count), file)
        first += count
        s3.put(f"lake/l_suppkey={supplier}/part-0.parquet", file.getvalue().to_pybytes())
    return len(suppliers), sum(matches for *_, matches in suppliers)


def _step(s3: S3Server, server: SidekeyServer, what: str, *words: str) -> tuple[list[str], int]:
    """A row of the report, and how many rows the command printed."""
    before, start = s3.requests(), time.perf_counter()
    printed = len(server.rows(*words))
    seconds, requests = time.perf_counter() - start, s3.requests_since(before)
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in requests.items())
    progress(f"many-files: {what}: {duration(seconds)}, {kinds}")
    return [what, duration(seconds), kinds], printed


def _measure(config: Config, lineitem: Dataset) -> None:
    lookup = ("query", "lineitem", "--where", f"l_partkey = {_PART}", "--columns")
    uncovered = (*lookup, UNCOVERED.replace(" ", ""))
    bloom = "CREATE INDEX parts USING BLOOM ON lineitem (l_partkey)"
    steps = {
        "Attach": ("attach", "lineitem", f"s3://{BUCKET}/lake"),
        "Lookup with no index": uncovered,
        "Count of one partition": ("query", "lineitem", "--where", "l_suppkey = 7", "--count"),
        "Build a BLOOM index": ("shell", "-e", bloom),
        "Lookup through it": uncovered,
        "Build a global index": ("build", "lineitem", *build_arguments(WORKLOADS["W1"].indexes)),
        "Lookup covered by it": (*lookup, COVERED),
    }
    rows = []
    with scratch("many-files") as folder, serve_s3(folder) as s3:
        progress("many-files: uploading")
        files, matches = _upload(s3, lineitem)
        with serve_source(config, folder, s3.source_section()) as server:
            for what, words in steps.items():
                row, printed = _step(s3, server, what, *words)
                rows.append(row)
                if what.startswith("Lookup"):
                    expect(f"rows of: {what}", printed, matches)
    publish(
        "## Many files on S3",
        f"Three columns of lineitem in {files:,} Parquet files, one for each l_suppkey, on "
        "SeaweedFS on loopback and the same cores. The lookups are for one l_partkey. Each step is "
        "one whole command against a running server, once and in this order, so later steps "
        "find small files in its cache. SeaweedFS counts the requests.",
        table(["", "Time", "Requests"], rows),
    )
