"""Progress for the person watching, and Markdown for the record."""

import sys
from collections.abc import Iterable, Sequence


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def publish(*blocks: str) -> None:
    for block in blocks:
        print(block, end="\n\n", flush=True)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The first column is a label; the others are figures, aligned right."""
    rule = ["---"] + ["---:"] * (len(header) - 1)
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 1 else f"{seconds:.2f} s"
