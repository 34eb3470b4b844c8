"""Tables that real writers change step by step, and that another program reads back.

Each starts with the columns id, part, word, note and spare. A step is a method that `steps` names.
"""

import json
import uuid
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any

import pyarrow
from deltalake import DeltaTable, write_deltalake
from pyiceberg.types import LongType
from pyspark.sql import SparkSession

from .folder_catalog import FolderCatalog

WORDS = ["apple", "apricot", "banana", "cherry", "quince", "é😀", None]
_COLUMNS = "(id BIGINT, part BIGINT, word STRING, note STRING, spare BIGINT)"
_ROW_STEPS = ("append", "delete", "update", "merge", "compact")


class History:
    steps: tuple[str, ...] = ()

    def __init__(self, root: Path, sail: SparkSession, random: Random) -> None:
        self.root, self.sail, self.random = root, sail, random
        self.texts = [
            "word",
            "note",
        ]  # What the columns that began with those names are called now.
        self.columns = ["id", "part", "word", "note", "spare"]
        self._next_id = 0

    def read(self) -> pyarrow.Table:
        raise NotImplementedError

    def new_rows(self, old_ids: int = 0) -> pyarrow.Table:
        """Some have ids that earlier rows had."""
        fresh = range(self._next_id, self._next_id + 150)
        ids = [*self.random.sample(range(self._next_id), old_ids), *fresh]
        self._next_id = fresh.stop
        self.random.shuffle(ids)

        def cells(name: str) -> pyarrow.Array:
            if name in self.texts:
                return pyarrow.array(self.random.choices(WORDS, k=len(ids)), pyarrow.string())
            numbers = self.random.choices([0, 1, 2, None], k=len(ids))
            return pyarrow.array(ids if name == "id" else numbers, pyarrow.int64())

        return pyarrow.table({name: cells(name) for name in self.columns})

    def some_rows(self) -> str:
        return f"id % 7 = {self.random.randrange(7)}"

    def swap_names(self) -> None:
        """Only notes that the two columns of text have traded names."""
        self.texts.reverse()
        other = {"word": "note", "note": "word"}
        self.columns = [other.get(name, name) for name in self.columns]


class SailHistory(History):
    format = ""

    def create(self, clauses: str) -> None:
        name = f"t{uuid.uuid4().hex}"
        location = self.root.as_uri()
        self.sail.sql(
            f"CREATE TABLE {name} {_COLUMNS} USING {self.format} LOCATION '{location}' {clauses}"
        ).collect()

    def sql(self, statement: str, source: pyarrow.Table | None = None) -> None:
        """`{t}` is the table, under a new name each time so that Sail reads its schema again."""
        name = f"t{uuid.uuid4().hex}"
        if source is not None:
            self.sail.createDataFrame(source).createOrReplaceTempView("source")
        location = self.root.as_uri()
        self.sail.sql(f"CREATE TABLE {name} USING {self.format} LOCATION '{location}'").collect()
        self.sail.sql(statement.format(t=name)).collect()

    def read(self) -> pyarrow.Table:
        rows = self.sail.read.format(self.format).load(self.root.as_uri())
        # Sail puts the partition column last.
        return rows.toArrow().select(self.columns)

    def append(self) -> None:
        self.sql("INSERT INTO {t} BY NAME SELECT * FROM source", self.new_rows())

    def delete(self) -> None:
        self.sql(f"DELETE FROM {{t}} WHERE {self.some_rows()}")

    def update(self) -> None:
        self.sql(f"UPDATE {{t}} SET word = 'cherry', note = NULL WHERE {self.some_rows()}")

    def merge(self) -> None:
        self.sql(
            "MERGE INTO {t} target USING source ON target.id = source.id "
            "WHEN MATCHED THEN UPDATE SET word = source.word WHEN NOT MATCHED THEN INSERT *",
            self.new_rows(old_ids=30),
        )

    def compact(self) -> None:
        self.sql("INSERT OVERWRITE {t} BY NAME SELECT * FROM source", self.read())


class IcebergWithVectors(SailHistory):
    """Format version 3, which pyiceberg cannot commit to."""

    format = "iceberg"
    steps = _ROW_STEPS

    def start(self) -> None:
        modes = (f"'write.{each}.mode' = 'merge-on-read'" for each in ("delete", "update", "merge"))
        self.create(
            f"PARTITIONED BY (part) TBLPROPERTIES ('format-version' = '3', {', '.join(modes)})"
        )


class IcebergWithDeleteFiles(SailHistory):
    """Sail writes equality and position deletes, and pyiceberg changes schemas and snapshots."""

    format = "iceberg"
    steps = (*_ROW_STEPS, "rename", "drop_and_add", "roll_back", "expire")

    def start(self) -> None:
        modes = (f"'write.{each}.mode' = 'merge-on-read'" for each in ("delete", "merge"))
        self.create(f"TBLPROPERTIES ('format-version' = '2', {', '.join(modes)})")

    def rename(self) -> None:
        for old, new in (("word", "swapping"), ("note", "word"), ("swapping", "note")):
            with FolderCatalog(self.root).table().update_schema() as schema:
                schema.rename_column(old, new)
        self.swap_names()

    def drop_and_add(self) -> None:
        with FolderCatalog(self.root).table().update_schema() as schema:
            schema.delete_column("spare")
        with FolderCatalog(self.root).table().update_schema() as schema:
            schema.add_column("spare", LongType())

    def roll_back(self) -> None:
        table = FolderCatalog(self.root).table()
        earlier = self.random.choice(table.snapshots()[-4:]).snapshot_id
        table.manage_snapshots().set_current_snapshot(earlier).commit()

    def expire(self) -> None:
        """pyiceberg only forgets the snapshots, so this removes their manifest lists."""
        table = FolderCatalog(self.root).table()
        old = [each for each in table.snapshots() if each != table.current_snapshot()]
        table.maintenance.expire_snapshots().by_ids([each.snapshot_id for each in old]).commit()
        for snapshot in old:
            Path(snapshot.manifest_list.removeprefix("file://")).unlink()


class DeltaWithVectors(SailHistory):
    """No writer without a JVM renames or drops a column, so those commits are written here."""

    format = "delta"
    steps = (*_ROW_STEPS, "rename", "drop_and_add")

    def start(self) -> None:
        self.create(
            "PARTITIONED BY (part) TBLPROPERTIES ('delta.enableDeletionVectors' = 'true', "
            "'delta.columnMapping.mode' = 'name', 'delta.checkpointInterval' = '4')"
        )

    def _change_schema(
        self, change: Callable[[dict[str, Any], list[dict[str, Any]]], None]
    ) -> None:
        commits = sorted((self.root / "_delta_log").glob("[0-9]" * 20 + ".json"))
        actions = [json.loads(line) for each in commits for line in each.read_text().splitlines()]
        metadata = [action["metaData"] for action in actions if "metaData" in action][-1]
        schema = json.loads(metadata["schemaString"])
        change(metadata["configuration"], schema["fields"])
        metadata["schemaString"] = json.dumps(schema)
        commit = commits[-1].with_stem(f"{int(commits[-1].stem) + 1:020}")
        commit.write_text(json.dumps({"metaData": metadata}) + "\n")

    def rename(self) -> None:
        def swap(_: dict[str, Any], fields: list[dict[str, Any]]) -> None:
            fields[2]["name"], fields[3]["name"] = fields[3]["name"], fields[2]["name"]

        self._change_schema(swap)
        self.swap_names()

    def drop_and_add(self) -> None:
        def replace(settings: dict[str, Any], fields: list[dict[str, Any]]) -> None:
            number = int(settings["delta.columnMapping.maxColumnId"]) + 1
            settings["delta.columnMapping.maxColumnId"] = str(number)
            fields[4]["metadata"] = {
                "delta.columnMapping.id": number,
                "delta.columnMapping.physicalName": f"col-{uuid.uuid4()}",
            }

        self._change_schema(replace)


class DeltaCopyingOnWrite(History):
    """deltalake writes it, and Sail reads it."""

    steps = (*_ROW_STEPS, "add_column", "roll_back", "expire")

    def start(self) -> None:
        retention = {"delta.logRetentionDuration": "interval 0 days"}
        write_deltalake(self.root, self.new_rows(), partition_by=["part"], configuration=retention)
        self._oldest_version = 0

    def read(self) -> pyarrow.Table:
        return self.sail.read.format("delta").load(self.root.as_uri()).toArrow()

    def append(self) -> None:
        write_deltalake(self.root, self.new_rows(), mode="append")

    def delete(self) -> None:
        DeltaTable(self.root).delete(self.some_rows())

    def update(self) -> None:
        DeltaTable(self.root).update(
            {"word": "'cherry'", "note": "NULL"}, predicate=self.some_rows()
        )

    def merge(self) -> None:
        merge = DeltaTable(self.root).merge(
            self.new_rows(old_ids=30), "t.id = s.id", source_alias="s", target_alias="t"
        )
        merge.when_matched_update({"word": "s.word"}).when_not_matched_insert_all().execute()

    def compact(self) -> None:
        DeltaTable(self.root).optimize.compact()

    def add_column(self) -> None:
        self.columns.append(f"added{len(self.columns)}")
        write_deltalake(self.root, self.new_rows(), mode="append", schema_mode="merge")
        self._oldest_version = DeltaTable(self.root).version()

    def roll_back(self) -> None:
        self.append()
        table = DeltaTable(self.root)
        table.restore(self.random.randrange(self._oldest_version, table.version()))

    def expire(self) -> None:
        table = DeltaTable(self.root)
        table.vacuum(retention_hours=0, dry_run=False, enforce_retention_duration=False)
        table.create_checkpoint()
        table.cleanup_metadata()
        self._oldest_version = table.version()
