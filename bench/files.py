"""Scratch folders, the page cache and durability."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.config import WORK


@contextmanager
def scratch(name: str) -> Iterator[Path]:
    """An empty folder that is removed afterwards."""
    folder = WORK / name
    # A killed run may have left one behind.
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def warm(path: Path) -> None:
    """Reads a file, or every file below a folder, into the page cache."""
    buffer = bytearray(2**20)
    for file in filter(Path.is_file, (path, *path.rglob("*"))):
        with file.open("rb", buffering=0) as stream:
            while stream.readinto(buffer):
                pass


def make_durable(folder: Path) -> None:
    """Syncs everything below a folder, and the entries that name it."""
    for path in (*folder.rglob("*"), folder, folder.parent):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
