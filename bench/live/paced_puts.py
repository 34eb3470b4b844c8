"""Single puts on a fixed schedule, over one kept-open connection to the HTTP API."""

import http.client
import json
import math
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import cycle

from bench.errors import BenchError, expect

_ANSWER_SECONDS_MAX = 120


class _Sender:
    def __init__(self, address: str, per_second: int) -> None:
        self._connection = http.client.HTTPConnection(address, timeout=_ANSWER_SECONDS_MAX)
        self._per_second = per_second
        self.end = math.inf  # Puts that were due before it are still sent, however late.

    def send(self, rows: Sequence[Mapping[str, int]]) -> list[float]:
        seconds: list[float] = []
        bodies = cycle(json.dumps({"put": [row]}).encode() for row in rows)
        start = time.perf_counter()
        with closing(self._connection):
            while (due := start + len(seconds) / self._per_second) < self.end:
                time.sleep(max(0, due - time.perf_counter()))
                self._put(next(bodies))
                seconds.append(time.perf_counter() - due)
        return seconds

    def _put(self, body: bytes) -> None:
        headers = {"Authorization": f"Bearer {os.environ['SIDEKEY_TOKEN']}"}
        try:
            self._connection.request("POST", "/api/tables/lineitem/rows", body, headers)
            answer = self._connection.getresponse().read()
        except (OSError, http.client.HTTPException) as error:
            raise BenchError(f"a put got no answer: {error}") from error
        expect("the answer to a put", json.loads(answer), {"rows": 1})


@contextmanager
def paced_puts(
    address: str, rows: Sequence[Mapping[str, int]], per_second: int
) -> Iterator[Future[list[float]]]:
    """Puts `rows` into lineitem, over and over, until the block ends.

    The result is each put's seconds from when it was due, so a stall counts against every put that
    it delays.
    """
    sender = _Sender(address, per_second)
    with ThreadPoolExecutor(1) as thread:
        try:
            yield thread.submit(sender.send, rows)
            sender.end = time.perf_counter()
        except BaseException:
            sender.end = -math.inf
            raise
