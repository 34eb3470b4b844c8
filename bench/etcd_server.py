"""An etcd of one member on loopback, with its default timings."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.config import TOOLS
from bench.loopback import free_ports
from bench.process import Command, await_line, background


@contextmanager
def serve_etcd(folder: Path) -> Iterator[str]:
    """Yields its URL."""
    client, peer = (f"http://127.0.0.1:{port}" for port in free_ports(["client", "peer"]).values())
    command: Command = [
        *(TOOLS / "etcd", "--name=bench", f"--data-dir={folder / 'etcd'}"),
        *(f"--listen-client-urls={client}", f"--advertise-client-urls={client}"),
        *(f"--listen-peer-urls={peer}", f"--initial-advertise-peer-urls={peer}"),
        f"--initial-cluster=bench={peer}",
    ]
    log = folder / "etcd.log"
    with background(command, log) as etcd:
        await_line(etcd, log, "(ready to serve client requests).*")
        yield client
