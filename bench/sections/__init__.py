"""The parts of the report, by the names that `--sections` takes.

A section publishes its own Markdown, and returns whether all its measurements succeeded.
A new one costs a module in this folder and a line below.
"""

from collections.abc import Callable

from bench.config import Config
from bench.sections import (
    attached,
    builds,
    failover,
    live,
    load,
    many_files,
    memory,
    s3,
    table_index,
)

SECTIONS: dict[str, Callable[[Config], bool]] = {
    "builds": builds.run,
    "load": load.run,
    "memory": memory.run,
    "live": live.run,
    "failover": failover.run,
    "s3": s3.run,
    "attached": attached.run,
    "many-files": many_files.run,
    "table-index": table_index.run,
}
