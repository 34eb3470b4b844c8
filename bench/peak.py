"""Runs a command and prints its peak resident memory in KiB. The command's output goes to stderr.

Linux starts a child's ru_maxrss at the peak of the address space that it was spawned from.
Spawning from this bare interpreter keeps that floor at a few MiB, whatever the harness holds.
"""

import os
import sys

if __name__ == "__main__":
    command = sys.argv[1:]
    to_stderr = [(os.POSIX_SPAWN_DUP2, 2, 1)]
    child = os.posix_spawn(command[0], command, os.environ, file_actions=to_stderr)
    _, status, usage = os.wait4(child, 0)
    code = os.waitstatus_to_exitcode(status)
    if code == 0:
        print(usage.ru_maxrss)
    sys.exit(code if code >= 0 else 128 - code)
