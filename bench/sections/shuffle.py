"""The store requests and CPU time of W4 as workers and rows grow together."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

from bench import datasets, process
from bench.config import SORT_MEMORY_MIB, Config
from bench.datasets import Dataset
from bench.errors import BenchError
from bench.files import scratch, warm
from bench.live.cluster import Workers, run_cluster
from bench.output import progress, publish, table
from bench.s3_server import S3Server, serve_s3
from bench.sidekey_cli import SidekeyCli
from bench.timing import timed
from bench.workloads import ROW_KEY, WORKLOADS

_INDEXES = WORKLOADS["W4"].indexes
_CLUSTERS = [Workers(count, threads=4, memory_mib=128) for count in (2, 8)]
_ROWS_PER_WORKER = 750_000
_ROWS_PER_SCALE = 6_000_000  # TPC-H gives about so many.
_QUIET_SECONDS = 1
_SETTLE_SECONDS_MAX = 60
_TARGET_REQUESTS_PER_MILLION = 800
_TARGET_CPU_RATIO = 1.2


@dataclass(frozen=True)
class _Run:
    seconds: float
    cpu_seconds: float
    requests: dict[str, int]


def run(config: Config) -> None:
    requests, times = [], []
    for workers in _CLUSTERS:
        lineitem = datasets.lineitem(
            config.scale * workers.count * _ROWS_PER_WORKER / _ROWS_PER_SCALE
        )
        local, remote = _measure(config, lineitem, workers)
        requests.append([str(workers.count), *_request_cells(remote, lineitem.rows)])
        times.append([str(workers.count), *_time_cells(local, remote)])
    publish(
        "## Shuffle",
        f"W4 on a coordinator and worker processes with {_CLUSTERS[0].describe()}, and about "
        f"{_ROWS_PER_WORKER * config.scale:,.0f} rows for each worker. Figures are medians of "
        f"{config.repeats} builds, each on new processes with empty caches. SeaweedFS counts the "
        f"requests, from the build's start until there has been none for {_QUIET_SECONDS} s after "
        f"its end. The target is {_TARGET_REQUESTS_PER_MILLION} for a million rows.",
        table(["Workers", "Rows", "Requests", "For a million rows", "By kind"], requests),
        "CPU is the seconds that the coordinator and the workers used while the build's command "
        f"ran. The two stores take turns. The target for the ratio is {_TARGET_CPU_RATIO}.",
        table(
            ["Workers", "CPU, directory", "CPU, S3", "Ratio", "Elapsed, directory", "Elapsed, S3"],
            times,
        ),
    )


def _measure(config: Config, lineitem: Dataset, workers: Workers) -> tuple[list[_Run], list[_Run]]:
    """The runs on a directory, and those on S3."""
    with scratch("shuffle") as folder, serve_s3(folder) as server:
        local, remote = folder / "directory", folder / "s3"
        progress(f"shuffle: loading {lineitem.rows:,} rows")
        for place, options in ((local, []), (remote, server.store_options("store"))):
            cli = SidekeyCli(config, place / "data", "lineitem", SORT_MEMORY_MIB)
            process.run([*cli.load_command(lineitem.path, ROW_KEY), *options])
        runs: dict[Path, list[_Run]] = {local: [], remote: []}
        # In turn, so that a slow minute of the machine falls on both alike.
        for _ in range(config.repeats):
            for place, each in runs.items():
                each.append(_build(config, lineitem, workers, place, server))
                progress(
                    f"shuffle: {workers.count} workers, {place.name}: {each[-1].seconds:.2f} s"
                )
    return runs[local], runs[remote]


def _build(
    config: Config, lineitem: Dataset, workers: Workers, place: Path, server: S3Server
) -> _Run:
    warm(place)
    with run_cluster(config, place, workers) as cluster:
        cluster.client.finish_jobs()
        os.sync()
        _await_quiet(server)
        requests_before, cpu_before = server.requests(), cluster.cpu_seconds()
        seconds = timed(partial(cluster.client.build, _INDEXES))
        cpu_seconds = cluster.cpu_seconds() - cpu_before
        _await_quiet(server)
        requests = server.requests_since(requests_before)
        cluster.client.check(_INDEXES, lineitem.rows)
    # With no server, the files are gone when the command ends, and not during the next build.
    cli = SidekeyCli(config, place / "data", "lineitem", SORT_MEMORY_MIB)
    process.run(cli.command("drop", *(index.name for index in _INDEXES)))
    return _Run(seconds, cpu_seconds, requests)


def _await_quiet(server: S3Server) -> None:
    deadline = time.monotonic() + _SETTLE_SECONDS_MAX
    while time.monotonic() < deadline:
        before = server.requests()
        time.sleep(_QUIET_SECONDS)
        if not server.requests_since(before):
            return
    raise BenchError(f"an idle cluster kept making store requests for {_SETTLE_SECONDS_MAX} s")


def _request_cells(runs: Sequence[_Run], rows: int) -> list[str]:
    ordered = sorted((run.requests for run in runs), key=lambda counts: sum(counts.values()))
    middle = ordered[len(ordered) // 2]
    total = sum(middle.values())
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in middle.items())
    return [f"{rows:,}", f"{total:,}", f"{total / rows * 1e6:,.0f}", kinds]


def _time_cells(local: Sequence[_Run], remote: Sequence[_Run]) -> list[str]:
    local_cpu, remote_cpu = (median(run.cpu_seconds for run in runs) for runs in (local, remote))
    elapsed = (f"{median(run.seconds for run in runs):.2f}" for runs in (local, remote))
    # The kernel counts in ticks, and a tiny build may take none.
    ratio = f"{remote_cpu / local_cpu:.2f}x" if local_cpu else ""
    return [f"{local_cpu:.2f}", f"{remote_cpu:.2f}", ratio, *elapsed]
