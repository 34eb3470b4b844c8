"""A SeaweedFS on loopback."""

import os
import re
import socket
import time
import urllib.parse
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench.config import ROOT
from bench.errors import BenchError
from bench.process import background

BUCKET = "bench"

_START_SECONDS_MAX = 60
_PARTS = ("s3", "master", "volume", "filer")
# Made with no handler for proxies, which the environment may name.
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass(frozen=True)
class S3Server:
    endpoint: str
    pid: int
    _filer: str
    _metrics: str

    def store_options(self, prefix: str) -> list[str]:
        return ["--store", f"s3://{BUCKET}/{prefix}", "--store-endpoint", self.endpoint]

    def source_section(self) -> str:
        """For a config file: lets a sidekey reach the whole bucket."""
        return f"[source.bench]\nroot = s3://{BUCKET}\nendpoint = {self.endpoint}\n"

    def put(self, key: str, content: bytes) -> None:
        """Goes to the filer, which asks for no signature."""
        url = f"{self._filer}/buckets/{BUCKET}/{urllib.parse.quote(key)}"
        headers = {"Content-Type": "application/octet-stream"}
        _DIRECT.open(urllib.request.Request(url, content, headers, method="PUT")).close()

    def requests(self) -> dict[str, int]:
        """The S3 requests so far, by kind, as the server counts them."""
        with _DIRECT.open(self._metrics) as reply:
            text = reply.read().decode()
        counts: dict[str, int] = {}
        pattern = r'^SeaweedFS_s3_request_total\{.*type="(\w+)".*\} (\S+)$'
        for kind, count in re.findall(pattern, text, re.MULTILINE):
            counts[kind] = counts.get(kind, 0) + int(float(count))
        return counts

    def requests_since(self, before: dict[str, int]) -> dict[str, int]:
        now = self.requests()
        return {k: now[k] - before.get(k, 0) for k in sorted(now) if now[k] != before.get(k, 0)}

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@contextmanager
def serve_s3(folder: Path) -> Iterator[S3Server]:
    """Has the bucket BUCKET. Its keys go in our environment, for every later command."""
    os.environ.pop("AWS_SESSION_TOKEN", None)
    os.environ.update(AWS_ACCESS_KEY_ID="bench", AWS_SECRET_ACCESS_KEY=os.urandom(16).hex())
    data, log = folder / "seaweedfs", folder / "seaweedfs.log"
    data.mkdir()
    names = [f"{part}.{port}" for part in _PARTS for port in ("port", "port.grpc")]
    ports = _free_ports([*names, "metricsPort"])
    command: list[str | Path] = [
        *(ROOT / ".env" / "build" / "bin" / "weed", "server", f"-dir={data}"),
        *("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.peers=none", "-master.telemetry=false"),
        *("-master.volumeSizeLimitMB=1024", "-volume.max=64", "-volume.preStopSeconds=0"),
        *("-s3", "-s3.port.iceberg=0"),
        *(f"-{name}={port}" for name, port in ports.items()),
    ]
    with background(command, log) as weed:
        try:
            url = {name: f"http://127.0.0.1:{port}" for name, port in ports.items()}
            metrics = url["metricsPort"] + "/metrics"
            server = S3Server(url["s3.port"], weed.pid, url["filer.port"], metrics)
            _await_start(server, log)
            yield server
        finally:
            # It takes half a minute over SIGTERM.
            weed.kill()
            for port in ports.values():
                for leftover in Path("/tmp").glob(f"seaweedfs-*-{port}.sock"):
                    leftover.unlink()


def _free_ports(names: list[str]) -> dict[str, int]:
    with ExitStack() as held:
        sockets = {
            name: held.enter_context(socket.create_server(("127.0.0.1", 0))) for name in names
        }
        return {name: each.getsockname()[1] for name, each in sockets.items()}


def _await_start(server: S3Server, log: Path) -> None:
    deadline = time.monotonic() + _START_SECONDS_MAX
    while True:
        try:
            _DIRECT.open(server.endpoint + "/healthz").close()
            server.put("ready", b"yes" * 1000)
            return
        except OSError as error:
            if time.monotonic() > deadline:
                raise BenchError(f"SeaweedFS did not start:\n{log.read_text()[-2000:]}") from error
            time.sleep(0.1)
