"""Compares what sidekey makes of a file with its writer's answers."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from . import answers
from .answers import Column
from .parsing import family, same
from .sidekey_cli import Outcome, Sidekey

_SHOWN_MAX = 300


@dataclass
class Tally:
    comparisons: int = 0
    differences: int = 0


def check_file(binary: Path, file: Path, tally: Tally) -> None:
    given = answers.read(file)
    for verb in ("load", "attach") if file.suffix in (".parquet", ".orc") else ("load",):
        with TemporaryDirectory() as scratch:
            check = _Check(Sidekey(binary, Path(scratch) / "data"), file, verb, tally)
            if given.refusal:
                check.refusal(given.refusal)
            elif columns := check.types(given.columns):
                check.cells(columns)
                check.counts(columns)


@dataclass
class _Check:
    sidekey: Sidekey
    file: Path
    verb: str
    tally: Tally

    def refusal(self, words: list[str]) -> None:
        outcome = self.sidekey.take(self.verb, self.file, {})
        # The file's name may hold the type's, which must not count.
        message = outcome.message.replace(self.file.name, "").lower()
        refused = outcome.status == 1 and all(word in message for word in words)
        self._note(refused, words[0], f"a refusal that names {words}", outcome.failure())

    def types(self, columns: list[Column]) -> list[Column]:
        """Makes the table, and returns those of `columns` that it has."""
        declared = {column.name: column.kind for column in columns if column.declared}
        outcome = self.sidekey.take(self.verb, self.file, declared)
        if not self._note(outcome.status == 0, "*", "a table", outcome.failure()):
            return []
        found = {row["column"].removeprefix("cf:"): row["type"] for row in outcome.rows}
        extra = sorted(found.keys() - {column.name for column in columns})
        self._note(not extra, "*", "no other columns", extra)
        for column in columns:
            expected = column.kind if isinstance(column.kind, str) else "STRING"
            kind = found.get(column.name, "no such column")
            self._note(family(kind) == family(expected), f"{column.name} type", expected, kind)
        return [column for column in columns if column.name in found]

    def cells(self, columns: list[Column]) -> None:
        together = self.sidekey.rows()
        readable = self._note(together.status == 0, "*", "the rows", together.failure())
        for column in columns:
            # One column that cannot be read should not hide the state of the others.
            self._cells_of(column, together if readable else self.sidekey.rows(column.name))

    def _cells_of(self, column: Column, outcome: Outcome) -> None:
        rows = sorted(outcome.rows, key=lambda row: row["id"])
        ids = [row["id"] for row in rows]
        if outcome.status != 0 or ids != list(range(len(column.cells))):
            found = outcome.failure() if outcome.status else ids
            self._note(False, column.name, "each row once", found)
            return
        for row, expected in zip(rows, column.cells, strict=True):
            found = row.get(column.name, "no such field")
            subject = f"{column.name} in row {row['id']}"
            self._note(same(column.kind, expected, found), subject, expected, found)

    def counts(self, columns: list[Column]) -> None:
        pending = [(column, test) for column in columns for test in column.counts]
        while pending:
            outcome = self.sidekey.counts([f'"{column.name}" {test}' for column, test in pending])
            for (column, test), row in zip(pending, outcome.rows, strict=False):
                (found,), expected = row.values(), column.counts[test]
                self._note(found == expected, f"{column.name} {test}", expected, found)
            if len(outcome.rows) >= len(pending):
                self._note(outcome.status == 0, "*", "the shell to succeed", outcome.failure())
                return
            # A script stops at its first error. The column's other tests would likely repeat it.
            (failed, test), *rest = pending[len(outcome.rows) :]
            self._note(False, f"{failed.name} {test}", failed.counts[test], outcome.failure())
            pending = [(column, test) for column, test in rest if column is not failed]

    def _note(self, agrees: bool, subject: str, expected: object, found: object) -> bool:
        self.tally.comparisons += 1
        if not agrees:
            self.tally.differences += 1
            place = f"{self.file.parent.name}/{self.file.name} {self.verb}"
            shown = [ascii(each)[:_SHOWN_MAX] for each in (subject, expected, found)]
            print(f"{place} {shown[0][1:-1]}: expected {shown[1]}, found {shown[2]}", flush=True)
        return agrees
