"""pandas' files. The answers are those of the frame it holds, in which NaN is a missing cell."""

from collections.abc import Collection
from functools import partial
from operator import eq, ge, lt
from pathlib import Path

import pandas as pd
import pyarrow as pa

from . import table as t
from .recording import IS_NULL, record, record_refusal

_WHOLE = [f"{sign}Int{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64)]
_NULLABLE = {pa.bool_(): pd.BooleanDtype()} | {
    pa.type_for_alias(name.lower()): pd.api.types.pandas_dtype(name) for name in _WHOLE
}
_DURATIONS = ["duration_s", "duration_ns"]
_DECIMALS = ["decimal9", "decimal18", "decimal38"]


def write(folder: Path) -> None:
    frame = _frame()
    frame.to_parquet(folder / "default.parquet", row_group_size=t.GROUP_ROWS)
    _record(folder / "default.parquet", frame)

    # ORC lacks these types.
    plain = frame.drop(columns=[*t.unsigned(), *_DURATIONS, "category", "grade", "clock"])
    stripes = {"batch_size": t.GROUP_ROWS, "stripe_size": 1}
    plain.to_orc(folder / "default.orc", engine_kwargs=stripes)
    _record(folder / "default.orc", plain)

    # In CSV, bytes and nested values are Python's repr, and empty text is a missing cell.
    flat = frame.drop(columns=["bytes", "list", "struct", "empty_text"])
    flat.to_csv(folder / "default.csv", index=False)
    # A small decimal38 is written as 1E-10, so its cells differ in their number of decimals.
    declared = ["uint64", "float32", "nonfinite32", "decimal38", *_DURATIONS]
    _record(folder / "default.csv", flat, declared)

    _json(folder / "lines.jsonl", frame, lines=True)
    _json(folder / "array.json", frame, lines=False)

    months = pd.DataFrame({"id": [0], "billed": pd.period_range("2024-01", periods=1, freq="M")})
    months.to_parquet(folder / "refused-period.parquet")
    record_refusal(folder / "refused-period.parquet", "billed", "period")


def _frame() -> pd.DataFrame:
    own = {
        "clock": t.clock(),
        "wall_ns": t.nanosecond_times(None),
        "zoned": t.times("ns", "America/Los_Angeles", "2024-11-03 08:30", "2024-11-03 09:30"),
        "duration_s": t.durations("s"),
        "duration_ns": t.durations("ns"),
    }
    # pandas has no maps, and keeps no types for the fields of a dict.
    table = t.extended(t.awkward(), t.unsigned() | own).drop_columns(["map", "leaves"])
    frame = table.to_pandas(types_mapper=_NULLABLE.get)
    frame["list"] = table["list"].to_pylist()
    fruit = ["pear", "apple", "fig"]
    frame["category"] = pd.Categorical(t.spread(fruit), categories=fruit, ordered=True)
    frame["grade"] = pd.Categorical(t.spread([30, 10, 20]))
    return frame


def _json(file: Path, frame: pd.DataFrame, *, lines: bool) -> None:
    # It writes no bytes, the infinities as null, at most 15 decimals of a float, and a date as a
    # timestamp. With nanoseconds, times must lie in the years 1677 to 2262.
    floats = ["float32", "float64", "nonfinite32", "nonfinite64"]
    frame = frame.drop(columns=["bytes", *floats, "day", "wall_distant", "instant_distant"])
    frame.to_json(file, orient="records", lines=lines, date_format="iso", date_unit="ns")
    # Whole-number categories are written as floats once a cell is missing, and look like DECIMAL.
    frame = frame.astype({"grade": "float64"})
    # Its decimals are JSON strings, which are never inferred to be numbers.
    _record(file, frame, ["uint64", "grade", *_DECIMALS, *_DURATIONS])


def _record(file: Path, frame: pd.DataFrame, declared: Collection[str] = ()) -> None:
    record(file, pa.Table.from_pandas(frame), partial(_count, frame), declared)


def _count(frame: pd.DataFrame, name: str, operator: str, row: int) -> int:
    if operator == IS_NULL:
        return int(frame[name].isna().sum())
    cells = frame[name].dropna()
    # Categories sort as they were declared, but to sidekey they are their values.
    if isinstance(cells.dtype, pd.CategoricalDtype):
        cells = cells.astype(cells.cat.categories.dtype)
    return int({"=": eq, "<": lt, ">=": ge}[operator](cells, cells[row]).sum())
