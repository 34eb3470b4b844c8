"""Turns a writer's table and counts into the answers for a file."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path

import pyarrow as pa
from pyarrow import orc, parquet

from . import answers
from .spelling import kind_of, literal, spell
from .table import GROUPS, PROBE_ROWS, ROWS

OPERATORS = ("=", "<", ">=")
IS_NULL = "IS NULL"

# The writer's own count, given a column, an operator, and the row whose cell is the operand.
# IS_NULL ignores the row.
Count = Callable[[str, str, int], int]


def record(file: Path, table: pa.Table, count: Count, declared: Collection[str] = ()) -> None:
    """`table` is in the order of `id`. `declared` are the columns that need `--types`."""
    assert table["id"].to_pylist() == list(range(ROWS)), f"{file} has lost or moved rows"
    assert set(declared) <= set(table.column_names), f"{file} lacks one of {declared}"
    _require_groups(file)
    columns = []
    for name in table.column_names:
        kind = kind_of(table[name].type)
        cells = [spell(cell) for cell in table[name]]
        counts = {IS_NULL: count(name, IS_NULL, PROBE_ROWS[0])}
        # sidekey compares nested values as JSON text, which no writer does.
        if isinstance(kind, str):
            rows = {literal(kind, cells[row]): row for row in PROBE_ROWS if cells[row] is not None}
            for operand, row in rows.items():
                counts |= {f"{op} {operand}": count(name, op, row) for op in OPERATORS}
        columns.append(answers.Column(name, kind, cells, counts, name in declared))
    answers.save(file, answers.Answers(columns))


def record_refusal(file: Path, column: str, type_name: str) -> None:
    answers.save(file, answers.Answers(refusal=[column, type_name]))


def count_in_sql(run: Callable[[str], Sequence[tuple]], view: str, table: pa.Table) -> Count:
    """Has a SQL engine work out every count of `view`, whose cells are `table`, in one query."""
    tests = {(name, IS_NULL): f"t.{name} IS NULL" for name in table.column_names}
    for field in table.schema:
        if isinstance(kind_of(field.type), str):
            tests |= {(field.name, op): f"t.{field.name} {op} p.{field.name}" for op in OPERATORS}
    counts = ", ".join(f"count(CASE WHEN {test} THEN 1 END)" for test in tests.values())
    rows = run(
        f"SELECT p.id, {counts} FROM {view} t CROSS JOIN {view} p "
        f"WHERE p.id IN {tuple(PROBE_ROWS)} GROUP BY p.id"
    )
    by_row = {row[0]: dict(zip(tests, row[1:], strict=True)) for row in rows}
    return lambda name, operator, row: by_row[row][name, operator]


def _require_groups(file: Path) -> None:
    """A writer that ignored its group size would leave pruning untested."""
    if file.suffix == ".parquet":
        groups = parquet.read_metadata(file).num_row_groups
    elif file.suffix == ".orc":
        groups = orc.ORCFile(file).nstripes
    else:
        return
    # The ORC writer in pyarrow joins the group that has no value to the next.
    assert groups >= GROUPS - 1, f"{file} has {groups} groups of rows, not {GROUPS}"
