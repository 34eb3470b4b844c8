"""The command line. The status is 1 if anything differs, and 2 on wrong usage."""

import argparse
import importlib
import shutil
import sys
from pathlib import Path

from . import answers
from .check import Tally, check_file

WRITERS = ("pyarrow", "duckdb", "polars", "pandas", "spark")


def write(folder: Path, writers: list[str]) -> int:
    for writer in writers:
        # Imported late, so that checking needs none of the writers installed.
        module = importlib.import_module(f".with_{writer}", __package__)
        own_folder = folder / writer
        if own_folder.exists():
            shutil.rmtree(own_folder)
        own_folder.mkdir(parents=True)
        module.write(own_folder)
        print(f"{writer}: wrote {len(answers.files_in(own_folder))} files", flush=True)
    return 0


def check(folder: Path, writers: list[str], pattern: str, binary: Path) -> int:
    for writer in writers:
        if not answers.files_in(folder / writer):
            sys.exit(f"{folder / writer} holds no answers; run `write {folder}` first")
    files = [file for writer in writers for file in answers.files_in(folder / writer, pattern)]
    if not files:
        sys.exit(f"no file matches {pattern}")
    tally = Tally()
    for file in files:
        check_file(binary, file, tally)
    print(f"{len(files)} files, {tally.comparisons} comparisons, {tally.differences} differences")
    return 1 if tally.differences else 0


def main() -> int:
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument("folder", type=Path, help="holds a folder of files for each writer")
    shared.add_argument("--writers", default=",".join(WRITERS), help="default: %(default)s")
    parser = argparse.ArgumentParser(prog="python -m writers")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("write", parents=[shared], help="replace the writers' files and answers")
    checking = commands.add_parser("check", parents=[shared], help="compare sidekey with them")
    checking.add_argument("--sidekey", type=Path, default=Path("build/sidekey"), metavar="BINARY")
    checking.add_argument("--files", default="*", metavar="PATTERN", help="such as '*.orc'")
    given = parser.parse_args()
    writers = given.writers.split(",")
    if not set(writers) <= set(WRITERS):
        parser.error(f"--writers must be among {', '.join(WRITERS)}")
    if given.command == "write":
        return write(given.folder.resolve(), writers)
    if not given.sidekey.is_file():
        parser.error(f"there is no {given.sidekey}; build it, or give --sidekey")
    return check(given.folder.resolve(), writers, given.files, given.sidekey.resolve())


sys.exit(main())
