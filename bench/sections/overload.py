"""Whether a master that is starved of CPU is taken for dead."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from bench import datasets
from bench.config import SORT_MEMORY_MIB, Config
from bench.errors import expect
from bench.etcd_server import serve_etcd
from bench.files import scratch
from bench.live.cluster import Workers, run_cluster
from bench.live.sidekey_server import SidekeyServer
from bench.output import progress, publish, table
from bench.process import background
from bench.workloads import ROW_KEY, WORKLOADS

_INDEXES = WORKLOADS["W4"].indexes
_WORKERS = 2
_LOOPS_PER_CORE = 4
# Ends by itself if the harness, whose id it is given, is killed outright.
_BUSY_LOOP = "import os, sys\nwhile os.getppid() == int(sys.argv[1]): sum(range(10**6))"


def run(config: Config) -> None:
    lineitem = datasets.lineitem(config.scale)
    workers = Workers(_WORKERS, config.cores, SORT_MEMORY_MIB // _WORKERS)
    loops = _LOOPS_PER_CORE * config.cores
    with (
        scratch("overload") as folder,
        serve_etcd(folder) as etcd,
        run_cluster(config, folder, workers, etcd) as cluster,
    ):
        client = cluster.client
        progress("overload: loading")
        client.rows("load", "lineitem", str(lineitem.path), "--key", ",".join(ROW_KEY))
        first_term = _term(client)
        builds = redone = 0
        with _busy_loops(loops, folder):
            start = time.monotonic()
            while (minutes := (time.monotonic() - start) / 60) < config.overload_minutes:
                client.build(_INDEXES)
                builds += 1
                redone += client.last_job("build")["tasks_redone"]
                client.check(_INDEXES, lineitem.rows)
                client.drop(_INDEXES)
                progress(f"overload: build {builds} ended in term {_term(client)}")
        failovers = _term(client) - first_term
        # Without a standby there could be no failover, and the count would prove nothing.
        roles = sorted(row["role"] for row in client.rows("cluster"))
        expect("roles at the end", roles, ["master", "standby", *["worker"] * _WORKERS])
    publish(
        "## Overload",
        f"One etcd, two coordinators and {_WORKERS} workers with {workers.describe()} build and "
        f"drop W4 at scale {config.scale:g}, again and again, while {loops} busy loops share their "
        f"{config.cores} cores. Failovers are the rise of the master's term in `sidekey cluster`. "
        "The target is none.",
        table(
            ["Minutes", "Builds finished", "Failovers", "Tasks redone"],
            [[f"{minutes:.1f}", str(builds), str(failovers), str(redone)]],
        ),
    )


def _term(client: SidekeyServer) -> int:
    return max(int(row["term"]) for row in client.rows("cluster") if row["role"] == "master")


@contextmanager
def _busy_loops(count: int, folder: Path) -> Iterator[None]:
    command = [sys.executable, "-I", "-S", "-c", _BUSY_LOOP, str(os.getpid())]
    with ExitStack() as running:
        loops = [
            running.enter_context(background(command, folder / f"loop-{number}.log"))
            for number in range(count)
        ]
        yield
        expect("busy loops still running", sum(loop.poll() is None for loop in loops), count)
