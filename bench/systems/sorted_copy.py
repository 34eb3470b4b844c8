"""Checks a Parquet copy that stands in for an index."""

from pathlib import Path

from bench.drivers.duckdb_sql import connect, literal
from bench.errors import expect
from bench.workloads import Index


def check_sorted_copy(folder: Path, index: Index, rows: int) -> None:
    """The folder's files, in the order of their names, must hold every row in index order."""
    key = f"row({', '.join(index.columns)})"
    with connect() as database:
        # An empty OVER () sees the rows as the files store them.
        [found] = database.execute(
            f"SELECT count(*), count(*) FILTER (previous > key) FROM ("
            f"SELECT {key} AS key, lag({key}, 1, {key}) OVER () AS previous "
            f"FROM read_parquet({literal(folder / '*.parquet')}))"
        ).fetchall()
    expect(f"rows of {index.name}, and rows out of order", found, (rows, 0))
