"""W4 on a coordinator with worker processes, beside the embedded run."""

import statistics
from functools import partial
from pathlib import Path

from bench import datasets, process
from bench.config import SORT_MEMORY_MIB, Config
from bench.files import scratch
from bench.live.cluster import Workers, run_cluster
from bench.output import progress, publish, table
from bench.sidekey_cli import SidekeyCli, build_arguments
from bench.timing import timed
from bench.workloads import ROW_KEY, WORKLOADS

_INDEXES = WORKLOADS["W4"].indexes


def run(config: Config) -> None:
    lineitem = datasets.lineitem(config.scale)
    with scratch("workers") as folder:
        cli = SidekeyCli(config, folder / "data", "lineitem", SORT_MEMORY_MIB)
        process.run(cli.load_command(lineitem.path, ROW_KEY))
        embedded = partial(process.run, cli.build_command(build_arguments(_INDEXES)))
        ways = {
            "1 worker process": partial(_on_workers, config, folder, 1),
            f"{config.cores} worker processes": partial(_on_workers, config, folder, config.cores),
            f"Embedded, {config.cores} threads": partial(timed, embedded),
        }
        runs: dict[str, list[float]] = {name: [] for name in ways}
        # In turn, so that a slow minute of the machine falls on all alike.
        for _ in range(config.repeats):
            for name, measure in ways.items():
                runs[name].append(measure())
                progress(f"workers: {name}: {runs[name][-1]:.2f} s")
                cli.check_and_drop(_INDEXES, lineitem.rows)
    seconds = {name: statistics.median(each) for name, each in runs.items()}
    one = seconds["1 worker process"]
    publish(
        "## Workers",
        f"W4 at scale {config.scale:g}, as the median of {config.repeats} whole commands. Each "
        f"worker has one thread and {SORT_MEMORY_MIB // config.cores} MiB, and shares the machine "
        "with its coordinator.",
        table(
            ["Run by", "Seconds", "Speed-up"],
            ([name, f"{each:.2f}", f"{one / each:.2f}x"] for name, each in seconds.items()),
        ),
    )


def _on_workers(config: Config, folder: Path, workers: int) -> float:
    each = Workers(workers, threads=1, memory_mib=SORT_MEMORY_MIB // config.cores)
    with run_cluster(config, folder, each) as cluster:
        return timed(partial(cluster.client.build, _INDEXES))
