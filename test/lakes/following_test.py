"""Indexes keep up with tables that change, also while they are being built."""

import json
from contextlib import ExitStack
from pathlib import Path
from random import Random

import pyarrow
import pyarrow.parquet
import pytest
from bench.etcd_server import serve_etcd
from bench.process import background
from deltalake import DeltaTable, write_deltalake
from pyarrow.compute import field
from pyspark.sql import SparkSession

from . import histories
from .comparing import assert_same_rows
from .server import BINARY, RefusedError, Sidekey, run, serve, start, wait_until


def _rows(first: int, count: int, **more: str) -> pyarrow.Table:
    constants = {name: [value] * count for name, value in more.items()}
    return pyarrow.table({"id": range(first, first + count), **constants})


def _add_to_folder(root: Path, rows: pyarrow.Table) -> None:
    root.mkdir(exist_ok=True)
    pyarrow.parquet.write_table(rows, root / ".new")
    (root / ".new").rename(root / f"{rows['id'][0]}.parquet")


def _add_to_delta(root: Path, rows: pyarrow.Table) -> None:
    write_deltalake(root, rows, mode="append", schema_mode="merge")


@pytest.mark.parametrize("add", [_add_to_folder, _add_to_delta])
def test_a_server_updates_indexes_from_the_new_files_alone(tmp_path: Path, add: object) -> None:
    root = tmp_path / "lake"
    add(root, _rows(0, 5000))
    with serve(tmp_path, "--source", root, "--follow-interval", "1") as sidekey:
        sidekey.run("attach", "t", root)
        sidekey.run("build", "t", "by_id=>cf:[id]")
        sidekey.sql("CREATE INDEX blooms USING BLOOM ON t (id)")
        first_job = len(sidekey.jobs())

        add(root, _rows(5000, 70, colour="red"))
        wait_until(lambda: all(row["entries"] == 5070 for row in sidekey.indexes("t").values()))
        jobs = [(job["kind"], job["rows"]) for job in sidekey.jobs()[first_job:]]
        assert jobs == [("refresh", 0), ("update", 70), ("update", 70)]
        assert sidekey.count("t", where="colour = 'red'") == 70
        assert sidekey.stats("t", where="id = 5001", columns=["id"])["rows_read"] == 0


def test_the_plan_counts_the_files_that_an_index_lacks(sidekey: Sidekey, tmp_path: Path) -> None:
    root = tmp_path / "lake" / "t"
    _add_to_delta(root, _rows(0, 50_000))
    sidekey.run("attach", "t", root)
    sidekey.run("build", "t", "a_stale=>cf:[id]")
    for first in (50_000, 100_000):
        _add_to_delta(root, _rows(first, 50_000))

    def plan() -> dict:
        return sidekey.query("t", where="id = 7", explain=True)[0]

    assert "it lacks 2 of 3 files, which are scanned" in plan()["reason"]
    sidekey.run("build", "t", "b_fresh=>cf:[id]")
    assert plan()["path"] == "b_fresh"

    jobs = json.loads(sidekey.request("tables/t/update", {}))
    for job in jobs:
        sidekey.run("job", "wait", str(job["id"]))
    assert len(jobs) == 2
    assert {row["status"] for row in sidekey.sql("SHOW INDEX ON t")} == {"OK"}
    assert json.loads(sidekey.request("tables/t/indexes/a_stale/update", {}))["kind"] == "update"


def test_commands_with_no_server_see_the_current_columns(tmp_path: Path) -> None:
    root, data = tmp_path / "t", ("--data", tmp_path / "data")
    _add_to_delta(root, _rows(0, 10, size="large"))
    run("attach", "t", root, *data)
    run("build", "t", "by_size=>cf:[size]", *data)
    write_deltalake(root, _rows(0, 3, colour="red"), mode="overwrite", schema_mode="overwrite")

    assert run("query", "t", "--where", "id = 2", *data) == [{"id": 2, "colour": "red"}]
    run("build", "t", "by_colour=>cf:[colour]", *data)
    states = {row["name"]: (row["state"], row["reason"]) for row in run("show", "t", *data)}
    assert states["by_size"] == ("INACTIVE", "its column 'size' was dropped")
    assert states["by_colour"][0] == "ACTIVE"
    with pytest.raises(RefusedError, match="no column 'size"):
        run("build", "t", "by_size", *data)

    DeltaTable(root).restore(0)
    run("shell", "-e", "UPDATE INDEX ON t", *data)
    where = ("--where", "size = 'large'", "--use-index", "by_size")
    assert run("query", "t", *where, "--count", *data) == [{"count": 10}]


def test_a_commit_that_is_written_again_is_read_again(sidekey: Sidekey, tmp_path: Path) -> None:
    root = tmp_path / "lake" / "t"
    _add_to_delta(root, _rows(1, 1))
    sidekey.run("attach", "t", root)
    for second in (2, 3):
        _add_to_delta(root, _rows(second, 1, colour="red"))
        assert sorted(row["id"] for row in sidekey.query("t")) == [1, second]
        (root / "_delta_log" / f"{1:020}.json").unlink()


def test_a_table_that_is_made_anew_is_not_taken_for_the_old(
    sidekey: Sidekey, tmp_path: Path
) -> None:
    root = tmp_path / "lake" / "t"
    _add_to_delta(root, _rows(0, 10))
    sidekey.run("attach", "t", root)
    sidekey.run("build", "t", "by_id=>cf:[id]")
    assert sidekey.count("t", where="id < 100", use_index="by_id") == 10
    root.rename(tmp_path / "old")
    _add_to_delta(root, _rows(95, 10))
    assert sidekey.count("t", where="id < 100", use_index="by_id") == 5


@pytest.mark.parametrize("kind", [histories.IcebergWithDeleteFiles, histories.DeltaWithVectors])
def test_a_build_outlives_its_master_and_a_commit(
    sail: SparkSession, tmp_path: Path, kind: type
) -> None:
    history = kind(tmp_path / "lake", sail, Random(1))
    history.start()
    for _ in range(8):
        history.append()
    with ExitStack() as running:
        place = (
            "--etcd",
            running.enter_context(serve_etcd(tmp_path)),
            "--store",
            tmp_path / "store",
        )
        first, first_address, _ = running.enter_context(
            start(tmp_path / "a.log", "coordinator", *place)
        )
        run("cluster", "--connect", first_address)
        _, address, http = running.enter_context(start(tmp_path / "b.log", "coordinator", *place))
        both = f"{first_address},{address}"
        worker = [BINARY, "worker", "--connect", both, "--source", history.root, "--threads", "1"]
        running.enter_context(background(worker, tmp_path / "worker.log"))
        sidekey = Sidekey(both, http)
        sidekey.run("attach", "t", history.root)
        slowly = ("--max-rows-per-second", "50", "--detach")
        [job] = sidekey.run("build", "t", "i=>cf:[word]", "--covered", "i=>cf:[id]", *slowly)
        wait_until(lambda: sidekey.jobs()[-1]["rows"] > 0)

        history.merge()
        history.delete()
        history.rename()
        first.kill()
        assert sidekey.jobs()[-1]["state"] == "running"
        sidekey.run("job", "throttle", str(job), "0")
        sidekey.run("job", "wait", str(job))

        assert sidekey.indexes("t")["i"]["entries"] == 8 * 150
        found = sidekey.query("t", where="note = 'apple'", columns=["id"], use_index="i")
        assert_same_rows(found, history.read().filter(field("note") == "apple").select(["id"]))
        sidekey.run("verify", "t")
