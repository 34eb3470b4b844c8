"""Globs, stray files, and fetching single rows."""

from pathlib import Path

import numpy
import pyarrow
import pyarrow.parquet
import pytest

from .comparing import assert_same_rows
from .server import RefusedError, Sidekey

_ROWS = 1_000_000


def _write(file: Path, *ids: int) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    pyarrow.parquet.write_table(pyarrow.table({"id": ids}), file)


@pytest.mark.parametrize(
    ("glob", "ids"),
    [
        ("*.parquet", [1]),
        ("day=*/part-?.parquet", [2, 3]),
        ("day=2*", [3, 4, 5]),
        ("**/part-[0-9].parquet", [2, 3, 5]),
        ("odd[name]", [6]),
    ],
)
def test_a_glob_chooses_files(sidekey: Sidekey, tmp_path: Path, glob: str, ids: list[int]) -> None:
    lake = tmp_path / "lake"
    names = [
        "top",
        "day=1/part-0",
        "day=2/part-0",
        "day=2/other",
        "day=2/late/part-1",
        "odd[name]/a",
    ]
    for number, name in enumerate(names, start=1):
        _write(lake / f"{name}.parquet", number)
    (lake / "notes.csv").write_text("id\n9\n")
    sidekey.run("attach", "t", lake / glob)
    assert sorted(row["id"] for row in sidekey.query("t")) == ids
    assert sidekey.run("tables")[0]["attached"] == str(lake / glob)


def test_a_glob_takes_later_files_and_needs_a_first(sidekey: Sidekey, tmp_path: Path) -> None:
    lake = tmp_path / "lake"
    with pytest.raises(RefusedError, match=r"no file in .* matches 'a\*'"):
        sidekey.run("attach", "t", lake / "a*")
    _write(lake / "a1", 1)
    sidekey.run("attach", "t", lake / "a*")
    _write(lake / "a2", 2)
    _write(lake / "b", 3)
    assert sidekey.count("t") == 2
    with pytest.raises(RefusedError, match="put it in quotes"):
        sidekey.run("attach", "u", lake / "a1", lake / "a2")


def test_only_a_stray_file_that_might_be_data_fails_a_query(
    sidekey: Sidekey, tmp_path: Path
) -> None:
    lake = tmp_path / "lake"
    _write(lake / "a.parquet", 1)
    for name in ("README", "readme.txt", "Notes.MD", "a.parquet.sha256"):
        (lake / name).write_text("These are the rows.\n")
    sidekey.run("attach", "t", lake)
    assert sidekey.count("t") == 1
    for name in ("b.csv", "rows.txt", "000000_0"):
        (lake / name).write_text("id\n2\n3\n")
        with pytest.raises(RefusedError, match=name):
            sidekey.count("t")
        (lake / name).unlink()


def test_attaching_again_with_a_new_column_keeps_the_indexes(
    sidekey: Sidekey, tmp_path: Path
) -> None:
    lake = tmp_path / "lake"
    _write(lake / "a.parquet", 1, 2)
    sidekey.run("attach", "t", lake)
    sidekey.run("build", "t", "i=>cf:[id]")
    pyarrow.parquet.write_table(pyarrow.table({"id": [3], "more": ["x"]}), lake / "b.parquet")
    sidekey.run("attach", "t", lake)
    assert sidekey.indexes("t")["i"]["entries"] == 2
    assert "update" not in [job["kind"] for job in sidekey.jobs()]
    assert sidekey.query("t", where="id = 3", use_index="i") == [{"id": 3, "more": "x"}]


@pytest.fixture(scope="module")
def million() -> pyarrow.Table:
    random = numpy.random.default_rng(1)
    ids = random.permutation(_ROWS)
    numbers = pyarrow.array(random.integers(0, 2**62, _ROWS), mask=ids % 10 == 0)
    columns = {
        "id": ids,
        "text": numbers.cast("string"),
        "kind": ids % 7,
        "x": random.random(_ROWS),
    }
    record = pyarrow.StructArray.from_arrays([pyarrow.array(ids % 100)], ["member"])
    return pyarrow.table(columns | {"record": record})


@pytest.mark.parametrize(
    "options",
    [
        {"write_page_index": False},
        {"write_page_index": False, "data_page_version": "2.0", "compression": "zstd"},
        {"write_page_index": True, "write_page_checksum": True},
    ],
    ids=str,
)
def test_one_row_costs_its_pages_and_their_dictionaries(
    sidekey: Sidekey, tmp_path: Path, million: pyarrow.Table, options: dict
) -> None:
    file = tmp_path / "lake" / "a.parquet"
    pyarrow.parquet.write_table(million, file, row_group_size=_ROWS, **options)
    sidekey.run("attach", "t", file)
    sidekey.run("build", "t", "i=>cf:[id]")
    # The first pages refer to dictionaries, and the later ones do not.
    places = [0, 19_999, 20_000, 131_072, 654_321, _ROWS - 1]
    for place in places:
        row = million.slice(place, 1)
        where = f"id = {row['id'][0]}"
        assert_same_rows(sidekey.query("t", where=where), row)
        share = sidekey.stats("t", where=where)["bytes_read"] / file.stat().st_size
        print(f"row {place} reads {share:.1%}")
        assert share < (0.03 if place > 200_000 else 0.11)
    several = million.take(places)
    listed = ", ".join(map(str, several["id"].to_pylist()))
    assert_same_rows(sidekey.query("t", where=f"id IN ({listed})", use_index="i"), several)


@pytest.mark.parametrize("has_page_index", [False, True])
def test_lists_are_fetched_from_the_right_pages(
    sidekey: Sidekey, tmp_path: Path, has_page_index: bool
) -> None:
    lists = [None if i % 11 == 0 else list(range(i, i + i % 4)) for i in range(60_000)]
    rows = pyarrow.table({"id": range(len(lists)), "list": lists})
    file = tmp_path / "lake" / "a.parquet"
    pyarrow.parquet.write_table(rows, file, data_page_size=4096, write_page_index=has_page_index)
    sidekey.run("attach", "t", file)
    sidekey.run("build", "t", "i=>cf:[id]")
    places = [3, 1025, 33_000, 33_001, 59_999]
    found = sidekey.query("t", where=f"id IN {tuple(places)}", use_index="i")
    assert_same_rows(found, rows.take(places))
