"""The awkward table that every writer starts from, and the layout of its rows."""

from collections.abc import Sequence
from datetime import date, time
from decimal import Decimal
from math import inf, nan
from typing import Any

import numpy as np
import pyarrow as pa

GROUP_ROWS = 3
_VALUES_MAX = 8
# Which of a column's values each row has. Statistics meet a group with no value, groups of one
# value with and without missing cells, and groups of several.
_GROUPS = [
    (None, None, None),
    *((value, value, value if value % 2 else None) for value in range(_VALUES_MAX)),
    (0, 7, 3),
    (1, None, 6),
    (2, 4, 5),
]
_LAYOUT = [value for group in _GROUPS for value in group]
GROUPS = len(_GROUPS)
ROWS = len(_LAYOUT)
# One row for each value: conditions take their literals from these.
PROBE_ROWS = [_LAYOUT.index(value) for value in range(_VALUES_MAX)]

NESTED = ["list", "struct", "map", "leaves"]


def spread(values: Sequence[Any]) -> list[Any]:
    """A cell for each row."""
    assert len(values) <= _VALUES_MAX
    return [None if value is None else values[value % len(values)] for value in _LAYOUT]


def column(kind: pa.DataType, *values: object) -> pa.Array:
    return pa.array(spread(values), kind)


def whole(kind: pa.DataType) -> pa.Array:
    limits = np.iinfo(kind.to_pandas_dtype())
    middle = -1 if limits.min else limits.max // 2 + 1
    return column(kind, limits.min, middle, 1, limits.max)


def decimals(kind: pa.DataType, *texts: str) -> pa.Array:
    return column(kind, *map(Decimal, texts))


def times(unit: str, zone: str | None, *texts: str) -> pa.Array:
    """With a zone, the texts are in UTC."""
    return column(pa.string(), *texts).cast(pa.timestamp(unit)).cast(pa.timestamp(unit, zone))


def durations(unit: str) -> pa.Array:
    """Whole microseconds, from minus one second to a century."""
    second = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}[unit]
    tick = max(1, second // 10**6)
    day = 86_400 * second
    return column(pa.duration(unit), -day - tick, -second, 0, tick, day, 36_525 * day + 5 * second)


def nanosecond_times(zone: str | None) -> pa.Array:
    # One nanosecond after the last is DuckDB's `infinity`.
    first, last = "1677-09-22 00:00:00.000000001", "2262-04-11 23:47:16.854775806"
    return times("ns", zone, first, "1969-12-31 23:59:58.999999999", "2024-01-01", last)


def awkward() -> pa.Table:
    """The types that all the writers have."""
    return with_ids(_numbers() | _texts() | _calendar() | _nested())


def with_ids(columns: dict[str, pa.Array]) -> pa.Table:
    return pa.table({"id": pa.array(range(ROWS), pa.int64())} | columns)


def unsigned() -> dict[str, pa.Array]:
    kinds = (pa.uint8(), pa.uint16(), pa.uint32(), pa.uint64())
    return {str(kind): whole(kind) for kind in kinds}


def clock() -> pa.Array:
    return column(pa.time64("us"), time(0), time(9, 30, 0, 250_000), time(23, 59, 59, 999_999))


def extended(table: pa.Table, columns: dict[str, pa.Array]) -> pa.Table:
    return pa.table(dict(zip(table.column_names, table.columns, strict=True)) | columns)


def _numbers() -> dict[str, pa.Array]:
    widest = "9" * 28 + "." + "9" * 10
    return {
        "flag": column(pa.bool_(), False, True),
        **{str(kind): whole(kind) for kind in (pa.int8(), pa.int16(), pa.int32(), pa.int64())},
        "float32": column(pa.float32(), -3.4028235e38, 1e-45, 1.1, 16_777_216.0),
        "float64": column(
            pa.float64(), -1.7976931348623157e308, 5e-324, 5e-05, 0.1 + 0.2, 12.0, 1e10, 1e22
        ),
        "measure": column(pa.float64(), -2.5, 0.1, 12.0, 12.25),
        "nonfinite32": column(pa.float32(), -inf, -0.0, 0.0, 1.5, inf, nan),
        "nonfinite64": column(pa.float64(), -inf, -0.0, 0.0, 1.5, inf, nan),
        # Parquet stores these three in 32 bits, in 64, and as bytes.
        "decimal9": decimals(pa.decimal128(9, 2), "-9999999.99", "-0.01", "0", "1.10"),
        "decimal18": decimals(pa.decimal128(18, 4), "-1.5", "0.0001", "99999999999999.9999"),
        "decimal38": decimals(pa.decimal128(38, 10), f"-{widest}", "-1", "1e-10", widest),
    }


def _texts() -> dict[str, pa.Array]:
    # Writers cut long text short in their statistics. U+FF5E and the emoji sort differently in
    # UTF-8 and in UTF-16.
    texts = (" padded ", "a,\"b\";'c'", "two\nlines\t\\", "NULL", "é" * 2100, "\uff5e", "😀")
    return {
        "text": column(pa.string(), *texts),
        "empty_text": column(pa.string(), "", "a"),
        "code": column(pa.string(), "00501", "1E3", "7"),
        "bytes": column(
            pa.binary(), b"", b"\x00", b"a\\x41'\"", b"\x7f", b"\x80\xff", "é".encode()
        ),
    }


def _calendar() -> dict[str, pa.Array]:
    # 1582-10-10 is in the gap between the Julian and Gregorian calendars.
    days = ("0001-01-01", "1582-10-04", "1582-10-10", "1969-12-31", "2024-02-29", "9999-12-31")
    # In Los Angeles the third is skipped as a wall time, and the last two are both at 01:30.
    recent = (
        "1969-12-31 23:59:58.5",
        "2024-01-01 00:00:00.000001",
        "2024-03-10 02:30:00",
        "2024-11-03 08:30:00.25",
        "2024-11-03 09:30:00.25",
    )
    # A day inside the years 1 and 9999, so that they stay in those years in any zone.
    distant = ("0001-01-02", "1582-10-04 12:00:00", "1883-01-01", "9999-12-30 23:59:59.999999")
    return {
        "day": column(pa.date32(), *map(date.fromisoformat, days)),
        "wall": times("us", None, *recent),
        "wall_distant": times(
            "us", None, "0001-01-01", *distant[1:3], "9999-12-31 23:59:59.999999"
        ),
        "instant": times("us", "UTC", *recent),
        "instant_distant": times("us", "UTC", *distant),
    }


def _nested() -> dict[str, pa.Array]:
    point = pa.struct({"name": pa.string(), "tags": pa.list_(pa.string())})
    leaves = {
        "day": (pa.date32(), date(2024, 2, 29)),
        "wall": (pa.timestamp("us"), 1_704_067_200_250_000),
        "bytes": (pa.binary(), b"\x00a\xff"),
        "price": (pa.decimal128(20, 2), Decimal("123456789012345678.10")),
        "ratio": (pa.float32(), 1.1),
    }
    return {
        "list": column(pa.list_(pa.int64()), [], [None], [1, None, -(2**63)]),
        "struct": column(point, {"name": 'é"\n', "tags": ["a", None]}, {"name": None, "tags": []}),
        "map": column(pa.map_(pa.string(), pa.int32()), [], [("a", 1), ('"', None)]),
        "leaves": column(
            pa.struct({name: kind for name, (kind, _) in leaves.items()}),
            {name: value for name, (_, value) in leaves.items()},
            dict.fromkeys(leaves),
        ),
    }
