"""A sorted, sharded copy of all of lineitem, by sidekey and by Spark."""

import shutil
import statistics
from collections.abc import Callable
from pathlib import Path

from bench import datasets, process
from bench.config import SORT_MEMORY_MIB, Config
from bench.datasets import Dataset
from bench.drivers.duckdb_sql import connect, literal
from bench.errors import expect
from bench.files import make_durable, scratch, warm
from bench.output import progress, publish, table
from bench.sidekey_cli import SidekeyCli
from bench.systems.spark import Spark
from bench.timing import timed
from bench.workloads import ROW_KEY

_SORT_BY = ("l_shipdate", "l_suppkey")
_SHARD_BY = "l_partkey"
_SHARDS = 8


def run(config: Config) -> None:
    _measure(config, datasets.lineitem(config.scale))


def _check(folder: Path, shard: str, rows: int) -> float:
    """`shard` picks a file's shard out of its name. Returns the files' MiB."""
    key = f"row({', '.join(_SORT_BY)})"
    with connect() as database:
        database.execute(
            f"CREATE VIEW copy AS SELECT {_SHARD_BY}, {key} AS key, "
            f"regexp_extract(parse_filename(filename), '{shard}') AS shard "
            f"FROM read_parquet({literal(folder / '*.parquet')}, filename = true)"
        )
        # An empty OVER () sees the rows as the files store them.
        [found] = database.execute(
            "SELECT count(*), count(DISTINCT shard), "
            "count(*) FILTER (shard = before AND last > key), "
            f"count(DISTINCT ({_SHARD_BY}, shard)) - count(DISTINCT {_SHARD_BY}) "
            "FROM (SELECT *, lag(key) OVER () AS last, lag(shard) OVER () AS before FROM copy)"
        ).fetchall()
    expect(
        "rows, shards, rows out of order, and values in two shards", found, (rows, _SHARDS, 0, 0)
    )
    return sum(file.stat().st_size for file in folder.glob("*.parquet")) / 2**20


def _median(
    name: str, repeats: int, build: Callable[[], object], undo: Callable[[], object]
) -> float:
    """The last build's result stays."""
    seconds: list[float] = []
    for _ in range(repeats):
        if seconds:
            undo()
        seconds.append(timed(build))
        progress(f"table-index: {name}: {seconds[-1]:.2f} s")
    return statistics.median(seconds)


def _sidekey(
    config: Config, lineitem: Dataset, folder: Path, attached: bool
) -> tuple[float, float]:
    cli = SidekeyCli(config, folder / "data", "lineitem", SORT_MEMORY_MIB)
    process.run(
        cli.command("attach", lineitem.path)
        if attached
        else cli.load_command(lineitem.path, ROW_KEY)
    )
    layout = ["--sort-by", ",".join(_SORT_BY), "--shard-by", _SHARD_BY, "--shards", str(_SHARDS)]
    seconds = _median(
        "sidekey",
        config.repeats,
        lambda: process.run(cli.build_command(["copy", "--base", *layout])),
        lambda: process.run(cli.command("drop", "copy")),
    )
    process.run(cli.command("export", "copy", folder / "copy"))
    return seconds, _check(folder / "copy", r"shard-\d+", lineitem.rows)


def _spark(spark: Spark, copy: Path) -> tuple[float, float]:
    def write() -> None:
        spark.submit(
            {
                "path": str(copy),
                "columns": ["*"],
                "order": _SORT_BY,
                "shard_by": _SHARD_BY,
                "shards": _SHARDS,
            }
        )
        make_durable(copy)

    seconds = _median("spark", spark.config.repeats, write, lambda: shutil.rmtree(copy))
    return seconds, _check(copy, r"part-\d+", spark.lineitem.rows)


def _measure(config: Config, lineitem: Dataset) -> None:
    warm(lineitem.path)
    results = {}
    for title, attached in (("sidekey, attached file", True), ("sidekey, loaded table", False)):
        with scratch("table-index") as folder:
            results[title] = _sidekey(config, lineitem, folder, attached)
    with scratch("table-index") as folder:
        spark = Spark(config, lineitem, folder)
        theirs, _ = results["Spark"] = _spark(spark, folder / "copy")
        start_up = timed(spark.idle)
    publish(
        "## Table index",
        f"All of lineitem as Snappy Parquet, in {_SHARDS} shards by {_SHARD_BY}, each sorted by "
        f"{' and '.join(_SORT_BY)}. Seconds for the whole command, median of {config.repeats}, "
        f"with {SORT_MEMORY_MIB} MiB for sorting and a durable result. Spark has the settings of "
        f"the index builds, and takes {start_up:.1f} s to start. DuckDB checks each copy's rows, "
        "order and shards.",
        table(
            ["System", "Seconds", "MiB", "Speed-up over Spark"],
            [
                [title, f"{seconds:.2f}", f"{size:.0f}", f"{theirs / seconds:.2f}x"]
                for title, (seconds, size) in results.items()
            ],
        ),
    )
