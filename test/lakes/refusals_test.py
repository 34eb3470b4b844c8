"""A table that cannot be read rightly gets an error, and never fewer or revived rows."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from random import Random

import pytest
from pyspark.sql import SparkSession

from . import histories
from .server import RefusedError, run

Damage = Callable[[Path], None]


def _newest(root: Path, pattern: str) -> Path:
    return max(root.glob(pattern), key=lambda path: (path.stat().st_mtime_ns, path))


def _remove(pattern: str) -> Damage:
    return lambda root: _newest(root, pattern).unlink()


def _rewrite(pattern: str, change: Callable[[bytes], bytes]) -> Damage:
    def damage(root: Path) -> None:
        file = _newest(root, pattern)
        changed = change(file.read_bytes())
        assert changed != file.read_bytes()
        file.write_bytes(changed)

    return damage


def _flip(pattern: str, place: int) -> Damage:
    return _rewrite(pattern, lambda old: old[:place] + bytes([old[place] ^ 1]) + old[place + 1 :])


def _keep_only_the_avro_header(old: bytes) -> bytes:
    sync_mark = old[-16:]
    return old[: old.index(sync_mark) + 16]


def _leave_only_the_checksum(root: Path) -> None:
    commit = _newest(root, "_delta_log/*2.json")
    commit.rename(commit.with_suffix(".crc"))


def _commit(action: dict) -> Damage:
    return lambda root: (root / "_delta_log" / f"{3:020}.json").write_text(json.dumps(action))


def _add(path: str) -> Damage:
    return _commit({"add": {"path": path, "size": 9, "partitionValues": {}}})


_FUTURE = {"protocol": {"minReaderVersion": 3, "readerFeatures": ["catalogManaged"]}}
_DELTA = {
    "a data file is missing": (_remove("*/*.parquet"), "parquet is missing"),
    "a vector is missing": (_remove("**/*.bin"), "bin is missing"),
    "a vector is damaged": (_flip("**/*.bin", 22), "fails its checksum"),
    "the last commit is missing": (_leave_only_the_checksum, "lacks the commit 0+2.json"),
    "a middle commit is missing": (_remove("_delta_log/*1.json"), "lacks the commit 0+1.json"),
    "a commit is cut": (_rewrite("_delta_log/*2.json", lambda old: old[:-30]), "cut short"),
    "a commit is empty": (_rewrite("_delta_log/*2.json", lambda _: b""), "it is empty"),
    "a feature is unknown": (_commit(_FUTURE), "feature 'catalogManaged'"),
    "a path climbs out": (_add("../other.parquet"), "a step of `..`"),
    "a path lies elsewhere": (_add("file:///etc/passwd"), "outside its own folder"),
    "a path is on HDFS": (_add("hdfs://host/a.parquet"), "neither a local path nor on S3"),
}
_ICEBERG = {
    "a vector is missing": (_remove("data/**/*.puffin"), "puffin is missing"),
    "a vector is damaged": (_flip("data/**/*.puffin", 25), "fails its checksum"),
    "a manifest is missing": (_remove("metadata/manifest-*"), "avro is missing"),
    "a manifest is cut": (_rewrite("metadata/manifest-*", lambda old: old[:-40]), "cut short"),
    "a manifest is cut between blocks": (
        _rewrite("metadata/manifest-*", _keep_only_the_avro_header),
        "cut short",
    ),
    "the list is missing": (_remove("metadata/snap-*"), "avro is missing"),
    "the list is cut between blocks": (
        _rewrite("metadata/snap-*", _keep_only_the_avro_header),
        "cut short",
    ),
    "the metadata is missing": (_remove("metadata/v3.*"), "metadata file is missing"),
    "the hint is missing": (_remove("metadata/version-hint.text"), "its current metadata file"),
    "the format is unknown": (
        _rewrite(
            "metadata/v3.*",
            lambda old: json.dumps(json.loads(old) | {"format-version": 4}).encode(),
        ),
        "format version 4",
    ),
}


def _with_deletes(kind: type, root: Path, sail: SparkSession) -> histories.History:
    history = kind(root, sail, Random(1))
    history.start()
    history.append()
    history.delete()
    return history


@pytest.mark.parametrize(
    ("kind", "damage", "complaint"),
    [
        pytest.param(kind, *case, id=f"{kind.format}: {name}")
        for kind, cases in (
            (histories.DeltaWithVectors, _DELTA),
            (histories.IcebergWithVectors, _ICEBERG),
        )
        for name, case in cases.items()
    ],
)
def test_damage_is_refused(
    sail: SparkSession, tmp_path: Path, kind: type, damage: Damage, complaint: str
) -> None:
    root, data = tmp_path / "t", ("--data", tmp_path / "data")
    _with_deletes(kind, root, sail)
    run("attach", "t", root, *data)
    damage(root)
    for command in (("query", "t"), ("profile", "t"), ("load", "copy", root)):
        with pytest.raises(RefusedError, match=complaint):
            run(*command, *data)


@pytest.mark.parametrize("kind", [histories.IcebergWithDeleteFiles, histories.DeltaCopyingOnWrite])
def test_a_pinned_snapshot_stays_until_it_expires(
    sail: SparkSession, tmp_path: Path, kind: type
) -> None:
    root, data = tmp_path / "t", ("--data", tmp_path / "data")
    history = _with_deletes(kind, root, sail)
    pinned_rows = len(history.read())
    is_delta = kind is histories.DeltaCopyingOnWrite
    snapshot = (
        2 if is_delta else histories.FolderCatalog(root).table().current_snapshot().snapshot_id
    )
    history.append()
    run("attach", "t", root, "--snapshot", str(snapshot), *data)
    assert run("query", "t", "--count", *data) == [{"count": pinned_rows}]
    history.expire()
    with pytest.raises(RefusedError, match="expired"):
        run("query", "t", *data)


def test_a_copied_table_is_read_where_it_lies(sail: SparkSession, tmp_path: Path) -> None:
    data = ("--data", tmp_path / "data")
    rows = len(_with_deletes(histories.IcebergWithVectors, tmp_path / "old", sail).read())
    shutil.move(tmp_path / "old", tmp_path / "new")
    run("attach", "t", tmp_path / "new", *data)
    assert run("query", "t", "--count", *data) == [{"count": rows}]


def test_files_elsewhere_are_read_from_a_source(sail: SparkSession, tmp_path: Path) -> None:
    """As a shallow clone has them."""
    data = ("--data", tmp_path / "data")
    history = histories.DeltaCopyingOnWrite(tmp_path / "original", sail, Random(1))
    history.start()
    shutil.copytree(history.root / "_delta_log", tmp_path / "clone" / "_delta_log")
    absolute = f'"path":"{history.root.as_uri()}/'.encode()
    _rewrite("_delta_log/*0.json", lambda old: old.replace(b'"path":"', absolute))(
        tmp_path / "clone"
    )
    with pytest.raises(RefusedError, match="outside its own folder"):
        run("attach", "t", tmp_path / "clone", *data)
    config = tmp_path / "config"
    config.write_text(f"[source.original]\nroot = {history.root}\n")
    run("attach", "t", tmp_path / "clone", "--config", config, *data)
    assert run("query", "t", "--count", "--config", config, *data) == [{"count": 150}]
