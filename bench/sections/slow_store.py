"""Single puts during builds, on a store that takes long over every request."""

import os
import time
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from bench import datasets, process
from bench.config import SORT_MEMORY_MIB, Config
from bench.datasets import Dataset
from bench.errors import expect
from bench.files import scratch
from bench.live.cluster import Workers, run_cluster
from bench.live.paced_puts import paced_puts
from bench.live.sidekey_server import SidekeyServer
from bench.live.statements import Statements
from bench.output import duration, progress, publish, table
from bench.s3_server import delayed, serve_s3
from bench.sidekey_cli import SidekeyCli
from bench.workloads import ROW_KEY, WORKLOADS

_INDEXES = WORKLOADS["W4"].indexes
# Without a delay, the figures show what sharing the cores costs.
_DELAYS_MS = (0, 50)
_PUTS_PER_SECOND = 200
_SECONDS_MIN = 20
_CHANGED_ROWS_MAX = 50_000
_TARGET_MS = 25


def run(config: Config) -> None:
    lineitem = datasets.lineitem(config.scale)
    worker = Workers(1, config.cores, SORT_MEMORY_MIB)
    rows = []
    for delay_ms in _DELAYS_MS:
        with (
            scratch("slow-store") as folder,
            # A real store does not share the log's disk, where its writes would hold up each sync.
            TemporaryDirectory(dir="/dev/shm") as in_memory,
            serve_s3(Path(in_memory)) as server,
            delayed(server, delay_ms / 1000, folder) as slow,
        ):
            progress(f"slow-store: {delay_ms} ms: loading")
            cli = SidekeyCli(config, folder / "data", "lineitem", SORT_MEMORY_MIB)
            process.run([*cli.load_command(lineitem.path, ROW_KEY), *slow.store_options("store")])
            rows.append([f"{delay_ms} ms", *_measure(config, lineitem, folder, worker)])
    publish(
        "## Puts on a slow store",
        f"A coordinator and a worker with {worker.describe()} reach SeaweedFS through a proxy that "
        f"delays every request. They build and drop W4 at scale {config.scale:g}, again and again "
        f"for at least {_SECONDS_MIN} s. Meanwhile one client changes l_partkey in "
        f"{_PUTS_PER_SECOND} random rows a second, one row a request, over a kept-open HTTP "
        "connection. Each put counts from the time that it was due. All share the same cores, and "
        "SeaweedFS keeps its files in memory. "
        f"The target for the 99th percentile is {_TARGET_MS} ms.",
        table(["Delay", "Builds", "Puts", "Median", "99th percentile", "Worst"], rows),
    )


def _measure(config: Config, lineitem: Dataset, folder: Path, worker: Workers) -> list[str]:
    # No generated row has a part below zero, so the changed ones can be counted afterwards.
    changes = [
        {"l_orderkey": order, "l_linenumber": line, "l_partkey": -part}
        for order, line, part in Statements(lineitem).changes(_CHANGED_ROWS_MAX, seed=5)
    ]
    with run_cluster(config, folder, worker) as cluster:
        os.sync()
        with paced_puts(cluster.http_address, changes, _PUTS_PER_SECOND) as puts:
            builds = _build_repeatedly(cluster.client)
        seconds = puts.result()
        cluster.client.finish_jobs()
        changed = cluster.client.rows("query", "lineitem", "--where", "l_partkey < 0")
        expect("rows that the puts changed", len(changed), min(len(seconds), len(changes)))
        cluster.client.rows("verify", "lineitem")
    figures = (median(seconds), quantiles(seconds, n=100)[-1], max(seconds))
    return [str(builds), f"{len(seconds):,}", *map(duration, figures)]


def _build_repeatedly(client: SidekeyServer) -> int:
    """Returns the number of builds, and leaves the last one's indexes."""
    end = time.monotonic() + _SECONDS_MIN
    builds = 0
    while True:
        client.build(_INDEXES)
        builds += 1
        states = [index["state"] for index in client.rows("show", "lineitem")]
        expect("the indexes' states", states, ["ACTIVE"] * len(_INDEXES))
        if time.monotonic() >= end:
            return builds
        client.drop(_INDEXES)
