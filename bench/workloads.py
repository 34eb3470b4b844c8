"""The indexes that every system builds on lineitem."""

from dataclasses import dataclass

ROW_KEY = ("l_orderkey", "l_linenumber")


@dataclass(frozen=True)
class Index:
    name: str
    columns: tuple[str, ...]
    covered: tuple[str, ...] = ()

    @property
    def stored(self) -> tuple[str, ...]:
        """The columns that a sorted copy needs in order to serve as this index."""
        return self.columns + ROW_KEY + self.covered


@dataclass(frozen=True)
class Workload:
    name: str
    indexes: tuple[Index, ...]

    def describe(self) -> str:
        parts = (
            f"({', '.join(index.columns)})"
            + (f" covering ({', '.join(index.covered)})" if index.covered else "")
            for index in self.indexes
        )
        return f"{self.name}: {'; '.join(parts)}"


_PART = Index("w1", ("l_partkey",))
_SHIPMENT = Index("w2", ("l_shipdate", "l_suppkey"), ("l_extendedprice", "l_discount"))
_COMMENT = Index("w3", ("l_comment",))

WORKLOADS = {
    workload.name: workload
    for workload in (
        Workload("W1", (_PART,)),
        Workload("W2", (_SHIPMENT,)),
        Workload("W3", (_COMMENT,)),
        Workload("W4", (_PART, _SHIPMENT, _COMMENT)),
    )
}
