"""Ports and HTTP for the servers that the harness starts."""

import socket
import urllib.request
from contextlib import ExitStack

# Made with no handler for proxies, which the environment may name.
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def free_ports(names: list[str]) -> dict[str, int]:
    with ExitStack() as held:
        sockets = {
            name: held.enter_context(socket.create_server(("127.0.0.1", 0))) for name in names
        }
        return {name: each.getsockname()[1] for name, each in sockets.items()}
