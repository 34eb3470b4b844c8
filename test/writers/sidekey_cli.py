"""Runs sidekey on one table, in a data directory of its own."""

import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .parsing import read_json

_SECONDS_MAX = 120


@dataclass
class Outcome:
    status: int
    # What it printed, even if it then failed.
    rows: list[dict[str, Any]]
    message: str

    def failure(self) -> str:
        # Notes and progress may come before the error.
        return f"status {self.status}: {self.message.split('sidekey: ', 1)[-1].strip()}"


@dataclass
class Sidekey:
    binary: Path
    data: Path

    def take(self, verb: str, file: Path, types: dict[str, str]) -> Outcome:
        """Loads or attaches. The rows are the columns and their types."""
        declared = ",".join(f"{name}={kind}" for name, kind in types.items())
        return self._run([verb, "t", str(file), *(["--types", declared] if types else [])])

    def rows(self, column: str | None = None) -> Outcome:
        """Every column, or only `id` and the one given."""
        if column is None:
            return self._run(["query", "t"])
        return self._run(["query", "t", "--columns", ",".join({"id", column})])

    def counts(self, conditions: list[str]) -> Outcome:
        """A row for each condition, up to the first that fails."""
        script = "".join(f"SELECT count(*) FROM t WHERE {each};\n" for each in conditions)
        return self._run(["shell"], script)

    def _run(self, arguments: list[str], script: str = "") -> Outcome:
        shared = ["--data", str(self.data), "--format", "jsonl", "--threads", "1"]
        done = subprocess.run(
            [self.binary, *arguments, *shared],
            input=script.encode(),
            capture_output=True,
            timeout=_SECONDS_MAX,
        )
        rows = [read_json(line.decode()) for line in done.stdout.splitlines()]
        return Outcome(done.returncode, rows, done.stderr.decode(errors="replace"))
