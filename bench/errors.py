"""Failures that a person can act on, reported without a traceback."""


class BenchError(Exception):
    """A command failed or gave a wrong result."""


def expect(what: str, found: object, expected: object) -> None:
    if found != expected:
        raise BenchError(f"{what}: found {found!r}, expected {expected!r}")
