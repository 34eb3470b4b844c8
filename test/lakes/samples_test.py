"""The tables in ../shared/data/lakes, which Spark, Impala and Delta's own tests wrote."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import count
from pathlib import Path

import pyarrow
import pyarrow.compute
import pyarrow.parquet
import pytest
from bench.config import ROOT

from .comparing import assert_same_rows
from .server import RefusedError, Sidekey, serve

LAKES = ROOT.parent / "shared" / "data" / "lakes"
pytestmark = pytest.mark.skipif(not LAKES.is_dir(), reason="../shared/data is absent")
_NUMBERS = count()


@dataclass
class Case:
    address: Path
    expected: Path
    snapshot: int | None = None
    index: str | None = None
    filters: list[dict] = field(default_factory=list)

    def __str__(self) -> str:
        return str(self.expected.relative_to(LAKES))


def _cases() -> Iterator[Case]:
    for table in sorted(LAKES.glob("delta/*")):
        yield Case(table / "delta", table / "expected")
    for listing in sorted(LAKES.glob("*/cases.jsonl")):
        for case in map(json.loads, listing.read_text().splitlines()):
            address, expected = (listing.parent / case[key] for key in ("address", "expected"))
            yield Case(address, expected, case["snapshot"], case["index"], case["filters"])


def _expected_rows(case: Case) -> pyarrow.Table:
    rows = pyarrow.parquet.read_table(case.expected, coerce_int96_timestamp_unit="us")
    if case.address.parent.name != "data-reader-partition-values":
        return rows
    # Its partition's time has no zone. The expected rows take it for one in Los Angeles.
    in_utc = pyarrow.compute.subtract(rows["as_timestamp"], timedelta(hours=7))
    return rows.set_column(rows.column_names.index("as_timestamp"), "as_timestamp", in_utc)


@pytest.fixture(scope="module")
def server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Sidekey]:
    with serve(tmp_path_factory.mktemp("server"), "--source", LAKES) as running:
        yield running


def _check_indexes(server: Sidekey, table: str, case: Case, expected: pyarrow.Table) -> None:
    column = case.index or expected.column_names[0]
    server.run("build", table, f"whole=>cf:[{column}]", "--covered-all", "whole=>true")
    server.sql(f'CREATE INDEX zones USING BTREE ON {table} ("{column}")')
    server.request(
        f"tables/{table}/indexes", {"kind": "global", "name": "bare", "columns": [column]}
    )
    server.run("job", "wait", str(server.indexes(table)["bare"]["job"]))
    for index in ("whole", "bare"):
        assert_same_rows(server.query(table, use_index=index), expected)
    present = len(expected) - expected[column].null_count
    for index in ("whole", "bare", "zones"):
        assert server.count(table, where=f'"{column}" IS NOT NULL', use_index=index) == present
    for each in case.filters:
        assert server.count(table, where=each["where"]) == each["count"], each
        assert server.count(table, where=each["where"], use_index="whole") == each["count"], each


@pytest.mark.parametrize("case", list(_cases()), ids=str)
def test_a_sample_gives_its_rows(server: Sidekey, case: Case) -> None:
    expected = _expected_rows(case)
    attached, loaded = f"t{next(_NUMBERS)}", f"t{next(_NUMBERS)}"
    pin = [] if case.snapshot is None else ["--snapshot", str(case.snapshot)]
    server.run("attach", attached, case.address, *pin)
    server.run("load", loaded, case.address, *pin)
    for table in (attached, loaded):
        assert_same_rows(server.query(table), expected)
        for each in case.filters:
            assert server.count(table, where=each["where"]) == each["count"], each
    _check_indexes(server, attached, case, expected)


@pytest.mark.parametrize("verb", ["attach", "load"])
@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("deltalog-invalid-protocol-version", "reader of version 99"),
        ("deltalog-state-reconstruction-from-checkpoint-missing-metadata", "no metaData action"),
        ("deltalog-state-reconstruction-from-checkpoint-missing-protocol", "no protocol action"),
        ("deltalog-state-reconstruction-without-metadata", "no metaData action"),
        ("deltalog-state-reconstruction-without-protocol", "no protocol action"),
        ("versions-not-contiguous", "lacks the commit 0+1.json"),
    ],
)
def test_a_broken_log_is_refused(server: Sidekey, verb: str, name: str, complaint: str) -> None:
    with pytest.raises(RefusedError, match=complaint):
        server.run(verb, "broken", LAKES / "delta-refused" / name / "delta")
