"""The indexes that every system builds on lineitem."""

from dataclasses import dataclass

ROW_KEY = ("l_orderkey", "l_linenumber")
# What identifies a row of an attached file, by DuckDB's name for it.
ROW_NUMBER = "file_row_number"
UUID_COLUMN = "l_uuid"


@dataclass(frozen=True)
class Index:
    name: str
    columns: tuple[str, ...]
    covered: tuple[str, ...] = ()
    row_key: tuple[str, ...] = ROW_KEY

    @property
    def stored(self) -> tuple[str, ...]:
        """The columns that a sorted copy needs in order to serve as this index."""
        return self.columns + self.row_key + self.covered


@dataclass(frozen=True)
class Workload:
    name: str
    indexes: tuple[Index, ...]
    attached: bool = False  # On a Parquet file that stays in place, and also has UUID_COLUMN.

    def describe(self) -> str:
        parts = (
            f"({', '.join(index.columns)})"
            + (f" covering ({', '.join(index.covered)})" if index.covered else "")
            for index in self.indexes
        )
        place = ", in an attached Parquet file of lineitem with a random UUID for each row"
        return f"{self.name}: {'; '.join(parts)}{place if self.attached else ''}"


_PART = Index("w1", ("l_partkey",))
_SHIPMENT = Index("w2", ("l_shipdate", "l_suppkey"), ("l_extendedprice", "l_discount"))
_COMMENT = Index("w3", ("l_comment",))
_UUID = Index("w5", (UUID_COLUMN,), ("l_shipdate", "l_extendedprice"), row_key=(ROW_NUMBER,))

WORKLOADS = {
    workload.name: workload
    for workload in (
        Workload("W1", (_PART,)),
        Workload("W2", (_SHIPMENT,)),
        Workload("W3", (_COMMENT,)),
        Workload("W4", (_PART, _SHIPMENT, _COMMENT)),
        Workload("W5", (_UUID,), attached=True),
    )
}
