"""What one invocation measures, and where its files go."""

from dataclasses import dataclass
from pathlib import Path

from bench.workloads import Workload

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "build" / "bench"
TOOLS = ROOT / ".env" / "build" / "bin"
SORT_MEMORY_MIB = 1024


@dataclass(frozen=True)
class Config:
    sections: tuple[str, ...]
    systems: tuple[str, ...]
    workloads: tuple[Workload, ...]
    scale: float
    cores: int
    repeats: int
    overload_minutes: float
    binary: Path
    chart: Path | None
