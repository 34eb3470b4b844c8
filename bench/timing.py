"""Wall-clock time of one step."""

import os
import time
from collections.abc import Callable


def timed(action: Callable[[], object]) -> float:
    # Otherwise this run's fsync would pay for what earlier steps left unwritten.
    os.sync()
    start = time.perf_counter()
    action()
    return time.perf_counter() - start
