"""Arrow's types and values as sidekey names and prints them. Every writer can hand over Arrow."""

import math
from datetime import datetime, timedelta

import numpy as np
import pyarrow as pa

from .answers import Kind

_NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
_EPOCH = datetime(1970, 1, 1)
_TYPES = pa.types
# The first test that a type passes gives its name.
_NAMES = (
    (_TYPES.is_boolean, "BOOLEAN"),
    (_TYPES.is_uint64, "DECIMAL(20,0)"),
    (_TYPES.is_integer, "LONG"),
    (_TYPES.is_float64, "DOUBLE"),
    (_TYPES.is_floating, "FLOAT"),
    (_TYPES.is_date, "DATE"),
    (_TYPES.is_duration, "INTERVAL"),
    (_TYPES.is_interval, "INTERVAL"),
    (pa.uuid().equals, "UUID"),
    (lambda kind: "string" in str(kind), "STRING"),
    (lambda kind: "binary" in str(kind), "BINARY"),
)


def kind_of(arrow: pa.DataType) -> Kind:
    if _TYPES.is_dictionary(arrow):
        return kind_of(arrow.value_type)
    if _TYPES.is_map(arrow):
        return {"map": kind_of(arrow.item_type)}
    if _TYPES.is_struct(arrow):
        return {"struct": {field.name: kind_of(field.type) for field in arrow}}
    if _TYPES.is_nested(arrow):
        return {"list": kind_of(arrow.value_type)}
    if _TYPES.is_decimal(arrow):
        return f"DECIMAL({arrow.precision},{arrow.scale})"
    if _TYPES.is_time(arrow) or _TYPES.is_timestamp(arrow):
        name = "TIME" if _TYPES.is_time(arrow) else "TIMESTAMPTZ" if arrow.tz else "TIMESTAMP"
        return f"{name}(9)" if arrow.unit == "ns" else name
    return next(name for test, name in _NAMES if test(arrow))


def spell(cell: pa.Scalar) -> object:
    arrow = cell.type
    if not cell.is_valid:
        return None
    if _TYPES.is_dictionary(arrow):
        return spell(cell.value)
    if _TYPES.is_map(arrow):
        return {str(spell(pair[0])): spell(pair[1]) for pair in cell.values}
    if _TYPES.is_struct(arrow):
        return {field.name: spell(cell[field.name]) for field in arrow}
    if _TYPES.is_nested(arrow):
        return [spell(item) for item in cell.values]
    if _TYPES.is_timestamp(arrow):
        seconds, fraction = divmod(cell.value * _NANOSECONDS[arrow.unit], 10**9)
        wall = (_EPOCH + timedelta(seconds=seconds)).isoformat(" ") + _fraction(fraction)
        return f"{wall}+00:00" if arrow.tz else wall
    if _TYPES.is_time(arrow):
        return _clock(cell.value * _NANOSECONDS[arrow.unit])
    if _TYPES.is_duration(arrow):
        return _interval(0, 0, cell.value * _NANOSECONDS[arrow.unit])
    return _plain(arrow, cell.as_py())


def literal(kind: str, spelt: object) -> str:
    """`spelt` as it is written in a condition."""
    if kind == "BOOLEAN":
        return str(spelt).lower()
    number = kind.startswith(("LONG", "DECIMAL", "FLOAT", "DOUBLE"))
    if number and spelt not in ("NaN", "Infinity", "-Infinity"):
        return str(spelt)
    return "'" + str(spelt).replace("'", "''") + "'"


def _plain(arrow: pa.DataType, value: object) -> object:
    if isinstance(value, bool):
        return value
    if isinstance(value, bytes):
        printable = set(range(0x20, 0x7F)) - set(b"\\'\"")
        return "".join(chr(byte) if byte in printable else f"\\x{byte:02X}" for byte in value)
    if _TYPES.is_interval(arrow):
        return _interval(*value)
    if _TYPES.is_decimal(arrow):
        return f"{value:f}"
    if _TYPES.is_floating(arrow):
        if not math.isfinite(value):
            return {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}[str(value)]
        return str(value if _TYPES.is_float64(arrow) else np.float32(value))
    return str(value)


def _interval(months: int, days: int, nanoseconds: int) -> str:
    sign = -1 if nanoseconds < 0 else 1
    whole_days, rest = divmod(abs(nanoseconds), 86_400 * 10**9)
    amounts = {"months": months, "days": days + sign * whole_days}
    parts = [f"{amount} {unit}" for unit, amount in amounts.items() if amount]
    if rest or not parts:
        parts.append(("-" if sign < 0 else "") + _clock(rest))
    return " ".join(parts)


def _clock(nanoseconds: int) -> str:
    seconds, fraction = divmod(nanoseconds, 10**9)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{_fraction(fraction)}"


def _fraction(nanoseconds: int) -> str:
    return f".{nanoseconds:09}".rstrip("0") if nanoseconds else ""
