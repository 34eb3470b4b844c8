"""How soon the standby grants work after the master is killed, frozen or stopped."""

import json
import statistics

from bench import process
from bench.config import Config
from bench.output import progress, publish, table

# A kill's time depends on where in etcd's half-second lease check it falls, so a few are too few.
_DRILLS_PER_REPEAT = 3
_FAULTS = {
    "kill-master": ("SIGKILL", 500),
    "pause-master": ("SIGSTOP", 1500),
    "stop-master": ("SIGTERM", 500),
}


def run(config: Config) -> None:
    drills = config.repeats * _DRILLS_PER_REPEAT
    rows = []
    for scenario, (signal, target_ms) in _FAULTS.items():
        times, redone = zip(*(_drill(config, scenario) for _ in range(drills)), strict=True)
        figures = (f"{statistics.median(times):.0f}", str(max(times)), str(target_ms))
        rows.append([f"{signal} (`{scenario}`)", *figures, str(sum(redone))])
    publish(
        "## Failover",
        "Milliseconds from the master's signal until the standby is seen to have granted a task, "
        f"mid-build and with default settings, over {drills} runs of `sidekey drill` each. "
        "One etcd, two coordinators and the workers share the machine.",
        table(["Fault", "Median", "Worst", "Target", "Tasks redone in all"], rows),
    )


def _drill(config: Config, scenario: str) -> tuple[int, int]:
    """The takeover's milliseconds, and the tasks redone. A failed drill exits 1, which raises."""
    row = json.loads(process.run([config.binary, "drill", scenario, "--format", "jsonl"]))
    progress(f"failover: {scenario}: {row['takeover_ms']} ms, {row['tasks_redone']} tasks redone")
    return int(row["takeover_ms"]), int(row["tasks_redone"])
