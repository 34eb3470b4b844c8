"""DuckDB's files. The answers are what it reads back. It cannot write ORC."""

from collections.abc import Collection
from pathlib import Path
from uuid import UUID

import duckdb
import pyarrow as pa

from . import table as t
from .recording import count_in_sql, record, record_refusal

_Connection = duckdb.DuckDBPyConnection
# Columns of DuckDB's own types, with their values as text.
_OWN = {
    "uuid": ("UUID", [str(UUID(int=number)) for number in (0, 2**127 - 1, 2**127, 2**128 - 1)]),
    "span": (
        "INTERVAL",
        ["0 seconds", "24 hours", "1 day", "30 days", "1 month", "14 months 3 days 04:05:06.25"],
    ),
    "signed_span": ("INTERVAL", ["-14 months", "-1 day -02:00:00", "1 microsecond", "100 hours"]),
    "fruit": ("ENUM('pear', 'apple', 'fig')", ["pear", "apple", "fig"]),
    "wall_s": ("TIMESTAMP_S", ["0001-01-01", "9999-12-31 23:59:59"]),
    "wall_ms": ("TIMESTAMP_MS", ["1969-12-31 23:59:59.999", "2024-01-01"]),
    "clock_ns": ("TIME_NS", ["00:00:00.000000001", "23:59:59.999999999"]),
    "pair": ("INTEGER[2]", ["[1, NULL]", "[-1, 2]"]),
}


def write(folder: Path) -> None:
    settings = {"autoinstall_known_extensions": False, "threads": 1}
    with duckdb.connect(config=settings) as db:
        _create(db)
        # Parquet's INTERVAL has no sign, and nothing finer than a millisecond.
        _parquet(db, folder / "default.parquet", "V1", without=["signed_span"])
        # DuckDB's deltas between the extremes of 32 bits are unreadable to Apache Arrow, and so
        # sidekey refuses them as damaged.
        _parquet(db, folder / "v2.parquet", "V2", without=["signed_span", "int32", "uint32"])
        declared = ["uint64", "float32", "nonfinite32", "decimal38", "bytes", "uuid"]
        declared += ["span", "signed_span"]
        # In CSV, nested values are in a syntax of DuckDB's own.
        nested = [*t.NESTED, "pair"]
        _text(db, folder / "utc.csv", "FORMAT csv", nested, declared)
        # In JSON a narrow decimal is written as a double, without its trailing zeros.
        _text(db, folder / "lines.json", "FORMAT json", [], [*declared, "decimal9"])
        _text(db, folder / "array.json", "FORMAT json, ARRAY true", [], [*declared, "decimal9"])
        db.execute("SET TimeZone = 'America/Los_Angeles'")
        _text(db, folder / "los-angeles.csv", "FORMAT csv", nested, declared)
        for name, value in (("variant", "42"), ("geometry", "'POINT (1 2)'")):
            file = folder / f"refused-{name}.parquet"
            db.sql(f"SELECT 0 AS id, {value}::{name} AS payload").write_parquet(str(file))
            record_refusal(file, "payload", name)


def _create(db: _Connection) -> None:
    texts = {name: t.column(pa.string(), *values) for name, (_, values) in _OWN.items()}
    native = t.unsigned() | {"clock": t.clock(), "wall_ns": t.nanosecond_times(None)}
    db.register("given", t.extended(t.awkward(), native | texts))
    casts = ", ".join(f"{name}::{kind} AS {name}" for name, (kind, _) in _OWN.items())
    db.execute("SET TimeZone = 'UTC'")
    db.execute(f"CREATE TABLE awkward AS SELECT * REPLACE ({casts}) FROM given")


def _parquet(db: _Connection, file: Path, version: str, without: Collection[str]) -> None:
    # DuckDB ends a row group only between chunks, so each group comes from a scan of its own.
    scans = " UNION ALL ".join(
        f"{_select(without)} WHERE id // {t.GROUP_ROWS} = {group}" for group in range(t.GROUPS)
    )
    db.execute("SET preserve_insertion_order = false")
    db.execute(f"COPY ({scans}) TO ? (ROW_GROUP_SIZE 1, PARQUET_VERSION {version})", [str(file)])
    db.execute("RESET preserve_insertion_order")
    db.execute("CREATE OR REPLACE TABLE back AS FROM read_parquet(?)", [str(file)])
    _record(db, file, [])


def _text(
    db: _Connection, file: Path, options: str, without: Collection[str], declared: Collection[str]
) -> None:
    db.execute(f"COPY ({_select(without)}) TO ? ({options})", [str(file)])
    db.execute(f"CREATE OR REPLACE TABLE back AS {_select(without)} LIMIT 0")
    if file.suffix == ".csv":
        options += ", HEADER true, ALLOW_QUOTED_NULLS false"
    db.execute(f"COPY back FROM ? ({options})", [str(file)])
    _record(db, file, declared)


def _select(without: Collection[str]) -> str:
    return f"SELECT * EXCLUDE ({', '.join(without)}) FROM awkward" if without else "FROM awkward"


def _record(db: _Connection, file: Path, declared: Collection[str]) -> None:
    # An ENUM sorts as it was declared, but the files hold only its text.
    db.execute("ALTER TABLE back ALTER fruit TYPE VARCHAR")
    table = db.sql("FROM back ORDER BY id").to_arrow_table()
    # DuckDB hands Arrow a UUID as text.
    uuids = [text and UUID(text).bytes for text in table["uuid"].to_pylist()]
    table = t.extended(table, {"uuid": pa.array(uuids, pa.uuid())})
    record(file, table, count_in_sql(lambda sql: db.sql(sql).fetchall(), "back", table), declared)
