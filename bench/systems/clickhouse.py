"""ClickHouse, within a process as chdb: a projection, or a second table in the index's order."""

import json
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path

from bench.drivers.duckdb_sql import literal
from bench.errors import expect
from bench.files import make_durable
from bench.process import run
from bench.systems.base import System
from bench.workloads import ROW_KEY, ROW_NUMBER, Index

# Only OPTIMIZE merges, so no command pays for another's merge. Replaced parts need not be kept.
_TABLE_SETTINGS = "max_bytes_to_merge_at_max_space_in_pool = 0, old_parts_lifetime = 0"


class _ClickHouse(System):
    def _name(self) -> str:
        return f"ClickHouse {version('chdb-core')}"

    def _options(self) -> dict[str, int]:
        return {
            "max_threads": self.config.cores,
            "max_insert_threads": self.config.cores,
            "schema_inference_make_columns_nullable": 0,
            "mutations_sync": 1,
        }

    def _common_settings(self) -> str:
        options = " ".join(f"{name}={value}" for name, value in self._options().items())
        return f"no memory budget; LZ4, then fsync; `{options}`"

    def _sql(self, *statements: str) -> list[list[object]]:
        driver = [sys.executable, "-m", "bench.drivers.clickhouse_sql", str(self.folder / "db")]
        options = ", ".join(f"{name} = {value}" for name, value in self._options().items())
        rows: list[list[object]] = json.loads(run([*driver, f"SET {options}", *statements]))
        return rows

    def _write(self, *statements: str) -> None:
        """Syncs the parts that remain, and not those that a merge has replaced."""
        for [part] in self._sql(*statements, "SELECT path FROM system.parts WHERE active"):
            make_durable(Path(str(part)))

    def _file(self) -> str:
        row_number = (
            f", assumeNotNull(_row_number) AS {ROW_NUMBER}" if self.lineitem.attached else ""
        )
        return f"SELECT *{row_number} FROM file({literal(self.lineitem.path)})"

    def load(self, cleanup: ExitStack) -> None:
        self._sql(_create_table("lineitem", ROW_KEY, self._file()), "OPTIMIZE TABLE lineitem FINAL")

    def idle(self) -> None:
        self._sql("SELECT * FROM lineitem LIMIT 0")

    def _check_parts(self, source: str, index: Index) -> None:
        """Each part must be in index order, and a rival must have only one."""
        # One thread reads the rows as the parts store them.
        [[rows, out_of_order, parts]] = self._sql(
            "SELECT count(), countIf(previous_part = part AND previous > key), uniqExact(part) "
            f"FROM (SELECT tuple({', '.join(index.columns)}) AS key, _part AS part, "
            "any(key) OVER pair AS previous, any(part) OVER pair AS previous_part "
            f"FROM {source} WINDOW pair AS (ROWS BETWEEN 1 PRECEDING AND CURRENT ROW)) "
            "SETTINGS max_threads = 1"
        )
        found, expected = (rows, out_of_order), (self.lineitem.rows, 0)
        expect(f"rows of {index.name}, and rows out of order", found, expected)
        if self.rival:
            expect(f"parts of {index.name}", parts, 1)


class ClickHouseProjection(_ClickHouse):
    def title(self) -> str:
        return f"{self._name()}, projection"

    def settings(self) -> str:
        return (
            "on a table of one part, so that the projection has one order; carries the row key and "
            f"covered columns; an attached file is loaded first, untimed; {self._common_settings()}"
        )

    def build(self, indexes: Sequence[Index]) -> None:
        added = (
            f"ADD PROJECTION {index.name} "
            f"(SELECT {', '.join(index.stored)} ORDER BY {', '.join(index.columns)})"
            for index in indexes
        )
        materialized = (f"MATERIALIZE PROJECTION {index.name}" for index in indexes)
        self._write(*(f"ALTER TABLE lineitem {', '.join(each)}" for each in (added, materialized)))

    def check(self, index: Index) -> None:
        self._check_parts(f"mergeTreeProjection(currentDatabase(), lineitem, {index.name})", index)

    def drop(self, indexes: Sequence[Index]) -> None:
        self._sql(*(f"ALTER TABLE lineitem DROP PROJECTION {index.name}" for index in indexes))


class _SortedTable(_ClickHouse):
    def load(self, cleanup: ExitStack) -> None:
        if self.lineitem.attached:
            self._sql(f"CREATE VIEW lineitem AS {self._file()}")
        else:
            super().load(cleanup)

    def _statements(self, index: Index) -> list[str]:
        rows = f"SELECT {', '.join(index.stored)} FROM lineitem"
        return [_create_table(index.name, index.columns, rows)]

    def build(self, indexes: Sequence[Index]) -> None:
        self._write(*(statement for index in indexes for statement in self._statements(index)))

    def check(self, index: Index) -> None:
        self._check_parts(index.name, index)

    def drop(self, indexes: Sequence[Index]) -> None:
        self._sql(*(f"DROP TABLE {index.name} SYNC" for index in indexes))


class ClickHouseMerged(_SortedTable):
    def title(self) -> str:
        return f"{self._name()}, sorted table, merged"

    def settings(self) -> str:
        return (
            "inserts from its own table, or the attached file, and then merges into one part with "
            f"OPTIMIZE FINAL; carries the row key and covered columns; {self._common_settings()}"
        )

    def _statements(self, index: Index) -> list[str]:
        merge = f"OPTIMIZE TABLE {index.name} FINAL SETTINGS optimize_skip_merged_partitions = 1"
        return [*super()._statements(index), merge]


class ClickHouseParts(_SortedTable):
    rival = False

    def title(self) -> str:
        return f"{self._name()}, sorted table, not one order"

    def settings(self) -> str:
        return (
            "inserts from its own table, or the attached file, and leaves several parts that are "
            f"each sorted; carries the row key and covered columns; {self._common_settings()}"
        )


def _create_table(name: str, order: Sequence[str], rows: str) -> str:
    engine = f"MergeTree ORDER BY ({', '.join(order)}) SETTINGS {_TABLE_SETTINGS}"
    return f"CREATE TABLE {name} ENGINE = {engine} AS {rows}"
