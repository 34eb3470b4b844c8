"""W4 on ten times the rows, evenly spread and with most rows sharing one value."""

import os
import statistics
import time
from dataclasses import dataclass

from bench import datasets, process
from bench.config import SORT_MEMORY_MIB, Config
from bench.files import scratch, warm
from bench.output import progress, publish, table
from bench.sidekey_cli import SidekeyCli, build_arguments
from bench.workloads import ROW_KEY, WORKLOADS

_INDEXES = WORKLOADS["W4"].indexes
_GROWTH = 10


@dataclass(frozen=True)
class _Result:
    rows: int
    seconds: float
    peak_mib: float


def run(config: Config) -> None:
    large = config.scale * _GROWTH
    results = {
        f"Scale {config.scale:g}": _measure(config, datasets.lineitem(config.scale)),
        f"Scale {large:g}": _measure(config, datasets.lineitem(large)),
        f"Scale {large:g}, skewed": _measure(config, datasets.skewed_lineitem(large)),
    }
    publish(
        "## Scale and skew",
        f"W4 with `--memory {SORT_MEMORY_MIB}MiB`: the median time and the highest peak of "
        f"{config.repeats} whole commands. In the skewed table, 90% of the rows share one value in "
        "every indexed column.",
        table(
            ["Table", "Rows", "Seconds", "Nanoseconds a row", "Peak resident MiB"],
            (
                [
                    title,
                    f"{each.rows:,}",
                    f"{each.seconds:.2f}",
                    f"{each.seconds / each.rows * 1e9:.0f}",
                    f"{each.peak_mib:.0f}",
                ]
                for title, each in results.items()
            ),
        ),
    )


def _measure(config: Config, dataset: datasets.Dataset) -> _Result:
    seconds, peaks = [], []
    with scratch("scale") as folder:
        cli = SidekeyCli(config, folder / "data", "lineitem", SORT_MEMORY_MIB)
        process.run(cli.load_command(dataset.path, ROW_KEY))
        for _ in range(config.repeats):
            warm(folder)
            os.sync()
            start = time.perf_counter()
            peaks.append(process.peak_resident_mib(cli.build_command(build_arguments(_INDEXES))))
            seconds.append(time.perf_counter() - start)
            progress(f"scale: {dataset.path.name}: {seconds[-1]:.2f} s, {peaks[-1]:.0f} MiB")
            cli.check_and_drop(_INDEXES, dataset.rows)
    return _Result(dataset.rows, statistics.median(seconds), max(peaks))
