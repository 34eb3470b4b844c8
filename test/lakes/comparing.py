"""Compares the rows that sidekey printed with those that another reader gave."""

import json
import math
import struct
from collections import Counter
from datetime import date, datetime
from decimal import Decimal
from typing import Any

import pyarrow
from pyarrow import types

from .server import Row


def _parsed(kind: pyarrow.DataType, printed: Any) -> Any:  # noqa: ANN401
    """What `to_pylist` gives for that value."""
    if printed is None:
        return None
    if types.is_nested(kind) and isinstance(printed, str):
        printed = json.loads(printed, parse_float=Decimal)
    if types.is_struct(kind):
        assert list(printed) == [field.name for field in kind]
        return {field.name: _parsed(field.type, printed[field.name]) for field in kind}
    if types.is_map(kind):
        return [(_parsed(kind.key_type, k), _parsed(kind.item_type, v)) for k, v in printed.items()]
    if types.is_nested(kind):
        return [_parsed(kind.value_type, each) for each in printed]
    if types.is_timestamp(kind):
        return datetime.fromisoformat(printed)
    if types.is_date(kind):
        return date.fromisoformat(printed)
    if types.is_binary(kind):
        return printed.encode().decode("unicode_escape").encode("latin-1")
    if types.is_float32(kind):
        return struct.unpack("f", struct.pack("f", float(printed)))[0]
    for is_kind, parse in (
        (types.is_float64, float),
        (types.is_decimal, Decimal),
        (types.is_integer, int),
    ):
        if is_kind(kind):
            return parse(printed)
    return printed


def _comparable(value: Any) -> object:  # noqa: ANN401
    match value:
        case dict():
            return tuple((name, _comparable(each)) for name, each in value.items())
        case list() | tuple():
            return tuple(map(_comparable, value))
        case datetime():
            # Every instant here is in UTC, and an INT96 time does not say that it is one.
            return value.replace(tzinfo=None)
        case float() if math.isnan(value):
            return "NaN"
    return value


def assert_same_rows(printed: list[Row], expected: pyarrow.Table) -> None:
    """In any order."""
    record = pyarrow.struct(expected.schema)
    ours = Counter(_comparable(_parsed(record, row)) for row in printed)
    theirs = Counter(map(_comparable, expected.to_pylist()))
    extra, missing = list(ours - theirs), list(theirs - ours)
    assert not extra and not missing, f"extra: {extra[:2]}, missing: {missing[:2]}"
