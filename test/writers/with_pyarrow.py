"""pyarrow's files. The answers are those of the table it holds. It cannot write JSON."""

from functools import partial
from math import inf, isnan, nan
from pathlib import Path
from uuid import UUID

import pyarrow as pa
from pyarrow import compute, csv, orc, parquet

from . import table as t
from .recording import IS_NULL, record, record_refusal

_UNITS = ("s", "ms", "us", "ns")
_DURATIONS = [f"duration_{unit}" for unit in _UNITS]


def write(folder: Path) -> None:
    table = _table()
    _parquet(folder / "default.parquet", table)
    _parquet(
        folder / "delta-v2.parquet",
        table,
        data_page_version="2.0",
        use_dictionary=False,
        column_encoding=_encodings(table),
        compression="zstd",
        store_decimal_as_integer=True,
        write_page_index=True,
    )
    timestamps = [field.name for field in table.schema if pa.types.is_timestamp(field.type)]
    int96 = table.select(["id", "leaves", *timestamps])
    _parquet(folder / "int96.parquet", int96, use_deprecated_int96_timestamps=True)
    fine = t.with_ids({"duration_ns": t.column(pa.duration("ns"), -1, 1, 999, 2**63 - 1)})
    _parquet(folder / "nanosecond-durations.parquet", fine)
    _orc(folder / "default.orc", table)
    _csv(folder / "default.csv", table)
    wide = t.with_ids({"amount": t.decimals(pa.decimal256(50, 2), "9" * 48)})
    parquet.write_table(wide, folder / "refused-decimal.parquet")
    record_refusal(folder / "refused-decimal.parquet", "amount", "decimal")


def _table() -> pa.Table:
    uuids = [UUID(int=number).bytes for number in (0, 2**127 - 1, 2**127, 2**128 - 1)]
    own = {
        "float16": t.column(pa.float32(), -inf, -65504, 2**-24, 1.1, nan).cast(pa.float16()),
        "decimal256": t.decimals(pa.decimal256(10, 3), "-9999999.999", "0", "1.5"),
        "dictionary": t.column(pa.string(), "pear", "apple", "fig").dictionary_encode(),
        "large_text": t.column(pa.large_string(), "a", "é"),
        "fixed_bytes": t.column(pa.binary(2), b"\x00\x00", b"ab", b"\xff\x00"),
        "uuid": t.column(pa.binary(16), *uuids).cast(pa.uuid()),
        "day64": t.column(pa.date64(), -86_400_000, 0, 1_709_164_800_000),
        "clock_s": t.column(pa.time32("s"), 0, 86_399),
        "clock_ms": t.column(pa.time32("ms"), 1, 86_399_999),
        "clock": t.clock(),
        "clock_ns": t.column(pa.time64("ns"), 0, 1, 86_400 * 10**9 - 1),
        "wall_s": t.times("s", None, "0001-01-01", "1969-12-31 23:59:59", "9999-12-31 23:59:59"),
        "instant_ms": t.times("ms", "Asia/Kolkata", "1969-12-31 23:59:58.999", "2024-01-01"),
        "wall_ns": t.nanosecond_times(None),
        "instant_ns": t.nanosecond_times("UTC"),
        **{name: t.durations(unit) for name, unit in zip(_DURATIONS, _UNITS, strict=True)},
        "fixed_list": t.column(pa.list_(pa.float32(), 2), [1.1, None], [nan, -inf]),
        "number_map": t.column(pa.map_(pa.int32(), pa.string()), [(-1, "a"), (2, None)]),
        "absent": pa.nulls(t.ROWS, pa.int32()),
    }
    return t.extended(t.awkward(), t.unsigned() | own)


def _encodings(table: pa.Table) -> dict[str, str]:
    whole = [field.name for field in table.schema if pa.types.is_integer(field.type)]
    return {
        **dict.fromkeys([*whole, "day", "wall", "instant_ns", "decimal18"], "DELTA_BINARY_PACKED"),
        **dict.fromkeys(["float16", "float32", "float64", "nonfinite64"], "BYTE_STREAM_SPLIT"),
        **dict.fromkeys(["text", "fixed_bytes", "decimal38"], "DELTA_BYTE_ARRAY"),
        **dict.fromkeys(["bytes", "empty_text"], "DELTA_LENGTH_BYTE_ARRAY"),
    }


def _parquet(file: Path, table: pa.Table, **options: object) -> None:
    parquet.write_table(table, file, row_group_size=t.GROUP_ROWS, **options)
    record(file, table, partial(_count, table))


def _orc(file: Path, table: pa.Table) -> None:
    # ORC, or pyarrow's writer of it, lacks these types. It turns date64 into a timestamp.
    clocks = ["clock_s", "clock_ms", "clock", "clock_ns"]
    others = ["float16", "decimal256", "dictionary", "uuid", "day64"]
    table = table.drop_columns([*t.unsigned(), *clocks, *_DURATIONS, *others])
    orc.write_table(table, file, batch_size=t.GROUP_ROWS, stripe_size=1)
    record(file, table, partial(_count, table))


def _csv(file: Path, table: pa.Table) -> None:
    nested = [*t.NESTED, "fixed_list", "number_map"]
    # The writer takes bytes only if they are UTF-8, and prints a duration with no unit. A column
    # with no value has no type in text.
    table = table.drop_columns([*nested, "bytes", "fixed_bytes", "uuid", *_DURATIONS, "absent"])
    csv.write_csv(table, file)
    # A small decimal38 is written as 1E-10, so its cells differ in their number of decimals.
    declared = ["uint64", "float16", "float32", "nonfinite32", "decimal38"]
    record(file, table, partial(_count, table), declared)


def _count(table: pa.Table, name: str, operator: str, row: int) -> int:
    cells = table[name]
    if operator == IS_NULL:
        return cells.null_count
    # Arrow has no comparisons of these two.
    if cells.type == pa.uuid():
        cells = cells.cast(pa.binary(16))
    if cells.type == pa.float16():
        cells = cells.cast(pa.float32())
    equal, less = compute.equal(cells, cells[row]), compute.less(cells, cells[row])
    # Arrow's NaN is unordered, where sidekey's equals itself and sorts last.
    if pa.types.is_floating(cells.type) and isnan(cells[row].as_py()):
        equal = compute.is_nan(cells)
        less = compute.invert(equal)
    return compute.sum({"=": equal, "<": less, ">=": compute.invert(less)}[operator]).as_py()
