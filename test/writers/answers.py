"""What a writer says of one file. It is kept beside the file, as `NAME.answers`, in JSON."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

# The name of one of sidekey's types, or {"list": kind}, {"map": kind of the values} or
# {"struct": {name: kind}}.
Kind = str | dict[str, Any]

_SUFFIX = ".answers"


@dataclass
class Column:
    name: str
    kind: Kind
    # By `id`, as sidekey would print them in `jsonl`, except that every number is text.
    cells: list[Any]
    # By what follows the column's name in a condition, such as `>= 5` or `IS NULL`.
    counts: dict[str, int]
    # Whether `--types` must name it.
    declared: bool


@dataclass
class Answers:
    columns: list[Column] = field(default_factory=list)
    # If there are any, sidekey must refuse the file with a message that has all these words.
    refusal: list[str] = field(default_factory=list)


def save(file: Path, answers: Answers) -> None:
    _beside(file).write_text(json.dumps(asdict(answers), indent=1))


def read(file: Path) -> Answers:
    stored = json.loads(_beside(file).read_text())
    return Answers([Column(**column) for column in stored["columns"]], stored["refusal"])


def files_in(folder: Path, pattern: str = "*") -> list[Path]:
    return sorted(path.with_suffix("") for path in folder.glob(pattern + _SUFFIX))


def _beside(file: Path) -> Path:
    return file.with_name(file.name + _SUFFIX)
