"""W4 with the store on loopback S3, beside the directory store."""

import os
import resource
import statistics
import time
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from bench import datasets, process
from bench.config import SORT_MEMORY_MIB, Config
from bench.files import scratch
from bench.live.sidekey_server import serve_loaded
from bench.output import progress, publish, table
from bench.s3_server import S3Server, serve_s3
from bench.sidekey_cli import SidekeyCli, build_arguments
from bench.workloads import ROW_KEY, WORKLOADS

_INDEXES = WORKLOADS["W4"].indexes
_BASELINE = "Directory, no server"


@dataclass(frozen=True)
class _Way:
    place: Path
    served: bool = False
    options: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Run:
    seconds: float
    own_cpu: float
    server_cpu: float
    requests: dict[str, int]


def run(config: Config) -> None:
    _report(config, _measure(config))


def _measure(config: Config) -> dict[str, list[_Run]]:
    lineitem = datasets.lineitem(config.scale)
    with scratch("s3") as folder, serve_s3(folder) as server:
        local, remote = folder / "local", folder / "remote"
        progress("s3: loading")
        for place, options in ((local, []), (remote, server.store_options("store"))):
            process.run([*_cli(config, place).load_command(lineitem.path, ROW_KEY), *options])
        scratch_option = ("--scratch", str(folder / "scratch"))
        ways = {
            _BASELINE: _Way(local),
            "S3, no server": _Way(remote),
            "Directory, `serve`": _Way(local, served=True),
            "S3, `serve`": _Way(remote, served=True),
            "S3, `serve --scratch`": _Way(remote, served=True, options=scratch_option),
        }
        runs: dict[str, list[_Run]] = {name: [] for name in ways}
        # In turn, so that a slow minute of the machine falls on all alike.
        for _ in range(config.repeats):
            for name, way in ways.items():
                runs[name].append(_timed(config, way, server))
                progress(f"s3: {name}: {runs[name][-1].seconds:.2f} s")
                _cli(config, way.place).check_and_drop(_INDEXES, lineitem.rows)
    return runs


def _cli(config: Config, place: Path) -> SidekeyCli:
    return SidekeyCli(config, place / "data", "lineitem", SORT_MEMORY_MIB)


def _timed(config: Config, way: _Way, server: S3Server) -> _Run:
    os.sync()
    requests, own_cpu, server_cpu = server.requests(), _children_cpu(), server.cpu_seconds()
    with serve_loaded(config, way.place, *way.options) if way.served else nullcontext() as served:
        start = time.perf_counter()
        if served:
            served.build(_INDEXES)
        else:
            process.run(_cli(config, way.place).build_command(build_arguments(_INDEXES)))
        seconds = time.perf_counter() - start
    return _Run(
        seconds=seconds,
        own_cpu=_children_cpu() - own_cpu,
        server_cpu=server.cpu_seconds() - server_cpu,
        requests=server.requests_since(requests),
    )


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _report(config: Config, runs: dict[str, list[_Run]]) -> None:
    seconds = {name: statistics.median_low(r.seconds for r in each) for name, each in runs.items()}
    rows = []
    for name, each in runs.items():
        middle = next(r for r in each if r.seconds == seconds[name])
        figures = (
            middle.seconds,
            middle.seconds / seconds[_BASELINE],
            middle.own_cpu,
            middle.server_cpu,
        )
        kinds = ", ".join(f"{count} {kind}" for kind, count in middle.requests.items())
        requests = f"{sum(middle.requests.values())} ({kinds})" if kinds else "0"
        rows.append([name, *(f"{figure:.2f}" for figure in figures), requests])
    publish(
        "## S3",
        f"W4 at scale {config.scale:g} with {SORT_MEMORY_MIB} MiB, as the median of "
        f"{config.repeats} whole commands, each starting with an empty cache. SeaweedFS runs on "
        "loopback on the same cores, does not sync, and counts the requests. "
        "With no server, sorted runs stay in the data directory; "
        "`serve` sends them through S3, as a cluster must.",
        table(["Store", "Seconds", "Ratio", "sidekey's CPU", "SeaweedFS's CPU", "Requests"], rows),
    )
