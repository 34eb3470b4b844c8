"""The systems under test, by the names that `--systems` takes, in the order of the report."""

from bench.systems.base import System
from bench.systems.clickhouse import ClickHouseMerged, ClickHouseParts, ClickHouseProjection
from bench.systems.duckdb import DuckDbIndex, DuckDbSort
from bench.systems.floor import Floor
from bench.systems.lance import Lance
from bench.systems.limit import Limit
from bench.systems.polars import Polars
from bench.systems.postgres import Postgres
from bench.systems.sidekey import Sidekey
from bench.systems.spark import Spark

SYSTEMS: dict[str, type[System]] = {
    "sidekey": Sidekey,
    "limit": Limit,
    "floor": Floor,
    "postgres": Postgres,
    "lance": Lance,
    "spark": Spark,
    "duckdb": DuckDbIndex,
    "duckdb-sort": DuckDbSort,
    "polars": Polars,
    "clickhouse": ClickHouseProjection,
    "clickhouse-merged": ClickHouseMerged,
    "clickhouse-parts": ClickHouseParts,
}
