"""The command line."""

import argparse
import math
import os
from collections.abc import Collection
from pathlib import Path

from bench.config import ROOT, Config
from bench.sections import SECTIONS
from bench.systems import SYSTEMS
from bench.workloads import WORKLOADS


def parse(arguments: list[str]) -> Config:
    """Exits with status 2 on wrong usage."""
    cores_max = len(os.sched_getaffinity(0))
    parser = argparse.ArgumentParser(
        prog="./run bench",
        description="Builds indexes on TPC-H lineitem with sidekey and its peers.",
        epilog="example: ./run bench --sections builds --systems sidekey,postgres --workloads W4",
    )
    optional = [name for name, section in SECTIONS.items() if section.only_when_named]
    _add_subset(parser, "--sections", SECTIONS, optional)
    _add_subset(parser, "--systems", SYSTEMS)
    _add_subset(parser, "--workloads", WORKLOADS)
    parser.add_argument("--scale", type=float, default=1.0, help="TPC-H scale factor (default: 1)")
    parser.add_argument("--cores", type=int, default=cores_max, help="cores to use (default: all)")
    parser.add_argument("--repeats", type=int, default=3, help="runs per median (default: 3)")
    parser.add_argument(
        "--overload-minutes",
        type=float,
        default=10.0,
        metavar="N",
        help="how long the overload section runs (default: 10)",
    )
    parser.add_argument(
        "--binary",
        type=Path,
        default=ROOT / "build" / "sidekey",
        help="the sidekey to measure (default: build/sidekey)",
    )
    parser.add_argument("--chart", type=Path, metavar="FILE", help="draw the builds as SVG")
    given = parser.parse_args(arguments)
    if not 0 < given.scale < math.inf:
        parser.error("--scale must be a number above 0")
    if not 1 <= given.cores <= cores_max:
        parser.error(f"--cores must be from 1 to {cores_max}")
    if given.repeats < 1:
        parser.error("--repeats must be at least 1")
    if not 0 < given.overload_minutes < math.inf:
        parser.error("--overload-minutes must be a number above 0")
    return Config(
        sections=given.sections,
        systems=given.systems,
        workloads=tuple(WORKLOADS[name] for name in given.workloads),
        scale=given.scale,
        cores=given.cores,
        repeats=given.repeats,
        overload_minutes=given.overload_minutes,
        binary=given.binary.resolve(),
        chart=given.chart,
    )


def _add_subset(
    parser: argparse.ArgumentParser,
    flag: str,
    known: Collection[str],
    optional: Collection[str] = (),
) -> None:
    choices = ", ".join(known)

    def subset(text: str) -> tuple[str, ...]:
        chosen = text.split(",")
        for name in chosen:
            if name not in known:
                raise argparse.ArgumentTypeError(f"unknown name {name!r}; choose from {choices}")
        return tuple(name for name in known if name in chosen)

    default = tuple(name for name in known if name not in optional)
    but = f" but {', '.join(optional)}" if optional else ""
    parser.add_argument(
        flag, type=subset, default=default, metavar="A,B", help=f"{choices} (default: all{but})"
    )
