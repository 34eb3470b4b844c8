"""Printed values as Python values, so that two spellings of one value are equal."""

import json
import re
import struct
from datetime import date
from decimal import Decimal
from typing import Any

from .answers import Kind

_DAY = 86_400 * 10**9
_CLOCK = r"(\d\d+):(\d\d):(\d\d)(?:\.(\d{1,9}))?"
_NONFINITE = ("NaN", "Infinity", "-Infinity")


def read_json(text: str) -> Any:  # noqa: ANN401
    """Keeps all of a number's digits."""
    return json.loads(text, parse_float=Decimal)


def family(type_name: str) -> str:
    """A type without its width. Values show whether that is enough."""
    name = type_name.partition("(")[0]
    return "LONG" if name in ("BYTE", "SHORT", "INTEGER") else name


def same(kind: Kind, expected: object, printed: object) -> bool:
    wanted = _parse(kind, expected)
    try:
        if isinstance(kind, dict) and isinstance(printed, str):
            printed = read_json(printed)
        return _parse(kind, printed) == wanted
    except (ValueError, TypeError, AttributeError, KeyError, ArithmeticError):
        return False


def _parse(kind: Kind, value: Any) -> object:  # noqa: ANN401
    if value is None:
        return None
    match kind:
        case {"list": item}:
            return [_parse(item, each) for each in _exactly(list, value)]
        case {"map": item}:
            return {key: _parse(item, each) for key, each in value.items()}
        case {"struct": fields}:
            # Spark's JSON leaves out a missing field.
            present = {name: each for name, each in value.items() if each is not None}
            return {name: _parse(fields[name], each) for name, each in present.items()}
    return _PARSERS[family(kind)](value)


def _exactly(wanted: type, value: Any) -> Any:  # noqa: ANN401
    if type(value) is not wanted:
        raise TypeError(value)
    return value


def _double(value: str | Decimal) -> object:
    # NaN stays text, which equals itself.
    return value if value in _NONFINITE else float(value)


def _float(value: str | Decimal) -> object:
    return value if value in _NONFINITE else struct.unpack("f", struct.pack("f", float(value)))


def _binary(text: str) -> bytes:
    if not re.fullmatch(r"(\\x[0-9A-Fa-f]{2}|[ -\[\]-~])*", text):
        raise ValueError(text)
    return text.encode().decode("unicode_escape").encode("latin-1")


def _time(text: str) -> int:
    hours, minutes, seconds, fraction = re.fullmatch(_CLOCK, text).groups("")
    whole = (int(hours) * 60 + int(minutes)) * 60 + int(seconds)
    return whole * 10**9 + int(fraction.ljust(9, "0"))


def _timestamp(text: str) -> int:
    day, clock = re.split("[ T]", text)
    return date.fromisoformat(day).toordinal() * _DAY + _time(clock)


def _instant(text: str) -> int:
    return _timestamp(re.fullmatch(r"(.*)(?:\+00:00|\+00|Z)", text)[1])


def _interval(text: str) -> tuple[int, int]:
    """Months and nanoseconds: a day is 24 hours, but a month must not come back as 30 days."""
    parts = r"(?:(-?\d+) years? ?)?(?:(-?\d+) months? ?)?(?:(-?\d+) days? ?)?(?:(-)?(\d.*))?"
    years, months, days, minus, clock = re.fullmatch(f"(?=.){parts}", text).groups()
    rest = _time(clock) if clock else 0
    nanoseconds = int(days or 0) * _DAY + (-rest if minus else rest)
    return int(years or 0) * 12 + int(months or 0), nanoseconds


_PARSERS = {
    "STRING": lambda value: _exactly(str, value),
    "UUID": lambda value: _exactly(str, value),
    "BOOLEAN": lambda value: _exactly(bool, value),
    "LONG": Decimal,
    "DECIMAL": Decimal,
    "FLOAT": _float,
    "DOUBLE": _double,
    "BINARY": _binary,
    "DATE": date.fromisoformat,
    "TIME": _time,
    "TIMESTAMP": _timestamp,
    "TIMESTAMPTZ": _instant,
    "INTERVAL": _interval,
}
