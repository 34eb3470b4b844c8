"""Polars' files. The answers are those of the frame it holds. It cannot write ORC."""

from collections.abc import Collection
from functools import partial
from pathlib import Path

import polars as pl
import pyarrow as pa

from . import table as t
from .recording import IS_NULL, record

_DURATIONS = {f"duration_{unit}": unit for unit in ("ms", "us", "ns")}


def write(folder: Path) -> None:
    frame = _frame()
    frame.write_parquet(folder / "default.parquet", row_group_size=t.GROUP_ROWS)
    _record(folder / "default.parquet", frame)

    # Polars writes no bytes, durations or nested values to CSV.
    flat = frame.drop("bytes", *_DURATIONS, *t.NESTED, "pair")
    flat.write_csv(folder / "default.csv")
    _record(folder / "default.csv", flat, ["uint64", "float32", "nonfinite32", "decimal38"])

    # It writes no bytes to JSON, which `leaves` has too, and NaN and the infinities as null.
    finite = frame.drop("bytes", "leaves", "nonfinite32", "nonfinite64")
    # Its decimals are JSON strings, which are never inferred to be numbers.
    declared = ["uint64", "float32", "decimal9", "decimal18", "decimal38", *_DURATIONS]
    finite.write_ndjson(folder / "lines.jsonl")
    _record(folder / "lines.jsonl", finite, declared)
    finite.write_json(folder / "array.json")
    _record(folder / "array.json", finite, declared)


def _frame() -> pl.DataFrame:
    fruit = t.column(pa.string(), "pear", "apple", "fig")
    own = {
        "enum": fruit,
        "category": fruit,
        "clock": t.column(pa.time64("ns"), 0, 1, 34_200_250_000_000, 86_400 * 10**9 - 1),
        "wall_ns": t.nanosecond_times(None),
        "zoned": t.times("ms", "America/Los_Angeles", "2024-11-03 08:30", "2024-11-03 09:30"),
        "pair": t.column(pa.list_(pa.int32(), 2), [1, None], [-1, 2]),
        **{name: t.durations(unit) for name, unit in _DURATIONS.items()},
    }
    frame = pl.from_arrow(t.extended(t.awkward(), t.unsigned() | own))
    return frame.cast({"enum": pl.Enum(["pear", "apple", "fig"]), "category": pl.Categorical})


def _record(file: Path, frame: pl.DataFrame, declared: Collection[str] = ()) -> None:
    # An Enum sorts as it was declared, but to sidekey it is text.
    frame = frame.cast({"enum": pl.String})
    record(file, frame.to_arrow(), partial(_count, frame), declared)


def _count(frame: pl.DataFrame, name: str, operator: str, row: int) -> int:
    cells = pl.col(name)
    operand = cells.get(row)
    tests = {
        IS_NULL: cells.is_null(),
        "=": cells == operand,
        "<": cells < operand,
        ">=": cells >= operand,
    }
    return frame.filter(tests[operator]).height
