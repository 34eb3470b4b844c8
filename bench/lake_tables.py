"""An Iceberg or a Delta table that Sail writes, and the other programs that can read it."""

import os
from collections.abc import Callable
from pathlib import Path

import polars
from deltalake import DeltaTable
from pyiceberg.table import StaticTable
from pyspark.sql import SparkSession

# With a thread for each of few cores, deltalake deadlocks on deletion vectors.
os.environ["TOKIO_WORKER_THREADS"] = "16"

DAYS = 500
COVERED = ("id", "amount")
ALL_COLUMNS = ("id", "customer", "amount", "note", "day")
# Multiplying by a prime scatters the ids, so that every file's bounds take in nearly all of them.
_STRIDE, _PRIME = 2_654_435_761, 4_294_967_311
_MERGE_ON_READ = {
    "delta": "'delta.enableDeletionVectors' = 'true'",
    "iceberg": "'format-version' = '3', 'write.delete.mode' = 'merge-on-read'",
}

# Takes an id and some columns, and returns the number of rows found.
Lookup = Callable[[int, tuple[str, ...]], int]


def id_of_row(number: int) -> int:
    return number * _STRIDE % _PRIME


def is_deleted(number: int) -> bool:
    return number % 100 == 0


class LakeTable:
    """It has a partition for each day, and deletion vectors for one row in a hundred."""

    def __init__(self, sail: SparkSession, kind: str, root: Path, rows: int) -> None:
        self.kind, self.root, self.rows = kind, root, 0
        self._sail = sail
        self._rows_a_day = rows // DAYS
        sail.sql(
            f"CREATE TABLE {kind} "
            "(id BIGINT, customer BIGINT, amount DOUBLE, note STRING, day INT) "
            f"USING {kind} PARTITIONED BY (day) LOCATION '{root.as_uri()}' "
            f"TBLPROPERTIES ({_MERGE_ON_READ[kind]})"
        ).collect()
        self.append(DAYS)
        sail.sql(f"DELETE FROM {kind} WHERE customer % 100 = 0").collect()

    def append(self, days: int) -> None:
        first, self.rows = self.rows, self.rows + days * self._rows_a_day
        self._sail.sql(
            f"INSERT INTO {self.kind} SELECT n * {_STRIDE} % {_PRIME} AS id, "
            "n % 1000000 AS customer, CAST(n * 31 % 100000 AS DOUBLE) / 100 AS amount, "
            "concat('order note ', n * 17 % 5000) AS note, "
            f"CAST(n DIV {self._rows_a_day} AS INT) AS day "
            f"FROM (SELECT id AS n FROM range({first}, {self.rows}))"
        ).collect()

    def other_readers(self) -> dict[str, Lookup]:
        """Each opens the table once, where it can, and so never looks for a newer version."""

        def sql(wanted: int, columns: tuple[str, ...]) -> str:
            return f"SELECT {', '.join(columns)} FROM {self.kind} WHERE id = {wanted}"

        readers: dict[str, Lookup] = {}
        if self.kind == "delta":
            # deltalake's own QueryBuilder never returns on so many deletion vectors.
            frame = polars.scan_delta(DeltaTable(self.root))
        else:
            version = int((self.root / "metadata" / "version-hint.text").read_text())
            iceberg = StaticTable.from_metadata(f"{self.root}/metadata/v{version}.metadata.json")
            frame = polars.scan_iceberg(iceberg)
            readers["pyiceberg"] = lambda wanted, columns: len(
                iceberg.scan(f"id = {wanted}", selected_fields=columns).to_arrow()
            )

        def by_polars(wanted: int, columns: tuple[str, ...]) -> int:
            return len(frame.filter(polars.col("id") == wanted).select(columns).collect())

        def by_sail(wanted: int, columns: tuple[str, ...]) -> int:
            return len(self._sail.sql(sql(wanted, columns)).collect())

        return readers | {"Polars": by_polars, "Sail": by_sail}
