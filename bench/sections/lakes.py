"""Lookups by an unsorted id in Iceberg and Delta tables, beside other readers."""

import time
from collections.abc import Callable
from pathlib import Path
from random import Random
from statistics import median

from bench.config import Config
from bench.errors import expect
from bench.files import scratch, warm
from bench.lake_tables import ALL_COLUMNS, COVERED, DAYS, LakeTable, id_of_row, is_deleted
from bench.live.sidekey_server import SidekeyServer, serve_loaded, serve_source
from bench.output import duration, progress, publish, table
from bench.s3_server import BUCKET, serve_s3
from bench.sail import sail_session

_ROWS_AT_SCALE_1 = 60_000_000
_LOOKUPS = 200
_BUILD = ("build", "t", "by_id=>cf:[id]", "--covered", "by_id=>cf:[amount]")
_LOOKUP_COLUMNS = {"Covered": COVERED, "Not covered": ALL_COLUMNS}
_KINDS = ("iceberg", "delta")

Figures = dict[str, str]


def run(config: Config) -> None:
    rows = int(_ROWS_AT_SCALE_1 * config.scale)
    local, remote = [], []
    with sail_session() as sail:
        for kind in _KINDS:
            with scratch("lakes") as folder:
                progress(f"lakes: {kind}: writing")
                lake = LakeTable(sail, kind, folder / kind, rows)
                local.append(_measure_on_disk(config, folder, lake))
                remote.append(_count_requests(config, folder / "s3", lake))
    header = ["", "Iceberg", "Delta"]
    publish(
        "## Iceberg and Delta",
        f"Sail writes {rows:,} rows in {DAYS} partitions, and deletes 1% of them with deletion "
        "vectors. A lookup is for one unsorted id. sidekey's is the median of "
        f"{_LOOKUPS} different ids over a kept-open connection, each asked for once. The others "
        f"run inside their client, and have the best of {config.repeats}. The build and the update "
        "are timed as jobs of the running server.",
        table(header, ([name, *(each[name] for each in local)] for name in local[0])),
        "The same tables on loopback S3, with the index on a disk. SeaweedFS counts the requests.",
        table(header, ([name, *(each[name] for each in remote)] for name in remote[0])),
    )


def _live_ids(lake: LakeTable, count: int, seed: int) -> list[int]:
    numbers = Random(seed).sample(range(lake.rows), 2 * count)
    return [id_of_row(number) for number in numbers if not is_deleted(number)][:count]


def _select(wanted: int, columns: tuple[str, ...]) -> str:
    return f"SELECT {', '.join(columns)} FROM t WHERE id = {wanted};"


def _time_others(config: Config, lake: LakeTable, columns: tuple[str, ...]) -> dict[str, float]:
    fastest = {}
    for name, lookup in lake.other_readers().items():
        seconds = []
        for wanted in _live_ids(lake, config.repeats, seed=1):
            start = time.perf_counter()
            expect(f"rows that {name} found", lookup(wanted, columns), 1)
            seconds.append(time.perf_counter() - start)
        fastest[name] = min(seconds)
        progress(f"lakes: {lake.kind}: {name}: {duration(fastest[name])}")
    return fastest


def _check_answers(server: SidekeyServer, lake: LakeTable) -> None:
    for columns in _LOOKUP_COLUMNS.values():
        for wanted, rows in ((id_of_row(100), 0), (id_of_row(lake.rows - 1), 1)):
            expect(
                f"rows of id {wanted}",
                len(server.rows("shell", "-e", _select(wanted, columns))),
                rows,
            )


def _measure_on_disk(config: Config, folder: Path, lake: LakeTable) -> Figures:
    warm(lake.root)
    with serve_loaded(
        config, folder, "--source", str(lake.root), "--follow-interval", "0"
    ) as server:
        server.rows("attach", "t", str(lake.root))
        figures = {"Data files": f"{len(list(lake.root.glob('**/day=*/*.parquet'))):,}"}
        server.rows(*_BUILD)
        build = server.last_job_seconds("build")
        _check_answers(server, lake)
        for seed, (title, columns) in enumerate(_LOOKUP_COLUMNS.items()):
            statements = [_select(wanted, columns) for wanted in _live_ids(lake, _LOOKUPS, seed)]
            ours = median(server.seconds_each(statements))
            others = _time_others(config, lake, columns)
            figures[f"{title}: sidekey"] = duration(ours)
            figures[f"{title}: others"] = ", ".join(
                f"{name} {duration(each)}" for name, each in others.items()
            )
            figures[f"{title}: times as fast as the fastest"] = (
                f"{min(others.values()) / ours:,.0f}"
            )
        lake.append(DAYS // 100)
        server.rows("shell", "-e", "UPDATE INDEX ON t")
        update = server.last_job_seconds("update")
        _check_answers(server, lake)
    return figures | {
        "Build": duration(build),
        "Update after a 1% append": f"{duration(update)}, {update / build:.1%} of the build",
    }


def _count_requests(config: Config, folder: Path, lake: LakeTable) -> Figures:
    folder.mkdir()
    figures = {}
    uploaded: set[Path] = set()
    with (
        serve_s3(folder) as s3,
        serve_source(config, folder, "follow-interval = 0\n" + s3.source_section()) as server,
    ):

        def upload() -> None:
            for file in filter(Path.is_file, lake.root.rglob("*")):
                if file not in uploaded or file.name == "version-hint.text":
                    s3.put(f"lake/{file.relative_to(lake.root)}", file.read_bytes())
                    uploaded.add(file)

        def count(title: str, step: Callable[[], object]) -> None:
            before = s3.requests()
            step()
            figures[title] = ", ".join(
                f"{n:,} {kind}" for kind, n in s3.requests_since(before).items()
            )
            progress(f"lakes: {lake.kind}: {title}: {figures[title]}")

        def look_up(wanted: int, columns: tuple[str, ...]) -> Callable[[], object]:
            return lambda: server.rows("shell", "-e", _select(wanted, columns))

        upload()
        first, second, third = _live_ids(lake, 3, seed=7)
        count("Attach", lambda: server.rows("attach", "t", f"s3://{BUCKET}/lake"))
        count("Build", lambda: server.rows(*_BUILD))
        count("Covered lookup, first in its file", look_up(first, COVERED))
        count("The same again", look_up(first, COVERED))
        count("Lookup that is not covered, first in its file", look_up(second, ALL_COLUMNS))
        lake.append(DAYS // 100)
        upload()
        count("Update after a 1% append", lambda: server.rows("shell", "-e", "UPDATE INDEX ON t"))
        count("Covered lookup after it", look_up(third, COVERED))
    return figures
