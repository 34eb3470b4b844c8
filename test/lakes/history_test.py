"""After each step of a seeded history, indexes of every kind give another reader's rows."""

import os
from pathlib import Path
from random import Random

import pytest
from pyarrow.compute import field
from pyspark.sql import SparkSession

from . import histories
from .comparing import assert_same_rows
from .server import RefusedError, Sidekey

# As in LAKE_SEEDS=1-50, to try more.
_FIRST, _LAST = map(int, os.environ.get("LAKE_SEEDS", "1-1").split("-"))
_ZONE_KINDS = ("BLOOM", "MINMAX", "BITMAP", "BTREE", "NGRAM")


def _build_indexes(sidekey: Sidekey) -> None:
    covered = ("--covered", "covering=>cf:[id],[note]", "--covered-all", "whole=>true")
    specs = "covering=>cf:[word]#bare=>cf:[word]#whole=>cf:[word]#on_spare=>cf:[spare]"
    sidekey.run("build", "t", specs, *covered)
    sidekey.run("build", "t", "sorted", "--table-index", "word,id,note", "--sort-by", "word")
    sidekey.sql(*(f"CREATE INDEX {kind} USING {kind} ON t (word)" for kind in _ZONE_KINDS))


def _check(sidekey: Sidekey, history: histories.History, random: Random) -> None:
    rows = history.read()
    assert_same_rows(sidekey.query("t"), rows)
    word, note = history.texts
    value = random.choice(histories.WORDS[:5])
    matching = rows.filter(field(word) == value)
    for index in ("covering", "bare", "whole", "sorted", *_ZONE_KINDS):
        where = f"{word} LIKE '%{value}%'" if index == "NGRAM" else f"{word} = '{value}'"
        asked = {"where": where, "use_index": index}
        assert_same_rows(
            sidekey.query("t", columns=["id", note], **asked), matching.select(["id", note])
        )
        assert sidekey.count("t", **asked) == len(matching)
    assert_same_rows(sidekey.query("t", where=f"{word} = '{value}'", use_index="whole"), matching)
    spare = sidekey.query("t", where="spare = 1", columns=["spare"], use_index="on_spare")
    assert_same_rows(spare, rows.filter(field("spare") == 1).select(["spare"]))
    low = random.randrange(400)
    pruned = sidekey.query("t", where=f"id >= {low} AND (part = 1 OR part IS NULL)", no_index=True)
    in_parts = (field("part") == 1) | field("part").is_null()
    assert_same_rows(pruned, rows.filter((field("id") >= low) & in_parts))


@pytest.mark.parametrize("seed", range(_FIRST, _LAST + 1))
@pytest.mark.parametrize(
    "kind",
    [
        histories.IcebergWithDeleteFiles,
        histories.IcebergWithVectors,
        histories.DeltaWithVectors,
        histories.DeltaCopyingOnWrite,
    ],
)
def test_a_history_is_exact_after_every_step(
    sidekey: Sidekey, sail: SparkSession, tmp_path: Path, kind: type, seed: int
) -> None:
    random = Random(seed)
    history = kind(tmp_path / "lake" / "t", sail, random)
    history.start()
    history.append()
    history.append()
    sidekey.run("attach", "t", history.root)
    _build_indexes(sidekey)
    for step in random.sample(kind.steps * 2, 2 * len(kind.steps)):
        print(step)
        getattr(history, step)()
        _check(sidekey, history, random)
        if random.random() < 0.4:
            sidekey.sql(f"UPDATE INDEX {random.choice(list(sidekey.indexes('t')))} ON t")
            _check(sidekey, history, random)

    sidekey.sql("UPDATE INDEX ON t")
    assert {row["status"] for row in sidekey.sql("SHOW INDEX ON t")} == {"OK"}
    _check(sidekey, history, random)
    sidekey.run("verify", "t")
    sidekey.run("load", "copy", history.root, "--key", "id")
    assert_same_rows(sidekey.query("copy"), history.read())


@pytest.mark.parametrize("kind", [histories.IcebergWithDeleteFiles, histories.DeltaWithVectors])
def test_deletes_and_renames_leave_indexes_up_to_date(
    sidekey: Sidekey, sail: SparkSession, tmp_path: Path, kind: type
) -> None:
    history = kind(tmp_path / "lake" / "t", sail, Random(1))
    history.start()
    history.append()
    sidekey.run("attach", "t", history.root)
    _build_indexes(sidekey)
    history.delete()
    history.rename()

    statuses = {row["name"]: row["status"] for row in sidekey.sql("SHOW INDEX ON t")}
    assert [name for name, status in statuses.items() if status != "OK"] == ["whole"]
    stats = sidekey.stats("t", where="note = 'apple'", columns=["id", "word"], use_index="covering")
    assert stats["rows_read"] == 0
    sidekey.sql("UPDATE INDEX ON t")
    covering = sidekey.indexes("t")["covering"]
    assert (covering["columns"], covering["covered"]) == ("cf:[note->STRING]", "cf:[id],[word]")

    # The index's own files still hold the deleted rows, and the columns' earlier names.
    exported = tmp_path / "lake" / "exported"
    sidekey.run("export", "t", "sorted", exported)
    sidekey.run("attach", "exported", exported)
    columns = ["id", "word", "note"]
    assert_same_rows(sidekey.query("exported", columns=columns), history.read().select(columns))
    with pytest.raises(RefusedError, match="rows that its table has deleted"):
        sidekey.run("export", "t", "covering", tmp_path / "sst")
    [profile] = sidekey.run("profile", "t", "--columns", "id")
    assert profile["cardinality"] == len(history.read()) < 150
