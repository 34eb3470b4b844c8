"""Runs commands to their end, and leaves none behind."""

import os
import shlex
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from bench.config import ROOT
from bench.errors import BenchError

Command = Sequence[str | Path]

_MESSAGE_CHARACTERS_MAX = 2000


def run(
    command: Command,
    environment: Mapping[str, str] | None = None,
    owner: tuple[int, int] | None = None,
) -> str:
    """Returns stdout. `environment` adds to ours; `owner` is a user id and a group id."""
    try:
        # Its own process group lets an interrupt end the command's children too.
        child = subprocess.Popen(
            command,
            cwd=ROOT,
            env={**os.environ, **(environment or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            errors="replace",
            process_group=0,
            user=owner[0] if owner else None,
            group=owner[1] if owner else None,
            extra_groups=[] if owner else None,
        )
    except OSError as error:
        raise BenchError(f"cannot start {command[0]}: {error.strerror}") from error
    with child:
        try:
            output, messages = child.communicate()
        except BaseException:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
            raise
    if child.returncode != 0:
        tail = (output + messages).strip()[-_MESSAGE_CHARACTERS_MAX:]
        line = shlex.join(map(str, command))
        raise BenchError(f"{line} ended with status {child.returncode}:\n{tail}")
    return output


def peak_resident_mib(command: Command) -> float:
    """Runs a command and returns the most memory that it held."""
    launcher = Path(__file__).with_name("peak.py")
    return int(run([sys.executable, "-I", "-S", launcher, *command])) / 1024
