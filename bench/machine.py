"""The hardware behind the figures."""

import os
import platform
from pathlib import Path


def memory_mib() -> int:
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2**20


def describe(cores: int) -> str:
    return (
        f"{_processor()}, {cores} of {os.cpu_count()} logical cores, "
        f"{memory_mib() / 1024:.0f} GiB of memory, {platform.system()} {platform.release()}."
    )


def _processor() -> str:
    for line in Path("/proc/cpuinfo").read_text().splitlines():
        name, _, value = line.partition(":")
        if name.strip() == "model name":
            return f"{value.strip()} ({platform.machine()})"
    return platform.machine()
