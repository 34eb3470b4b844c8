"""Forwards HTTP/1.1 on loopback, and holds each request back. Arguments: PORT SECONDS

It changes no byte, so signatures stay valid. A client waits for one answer before it sends the next
request, so a request starts with the first bytes that it sends after an answer.
"""

import asyncio
import sys
from contextlib import suppress
from functools import partial

_CHUNK_BYTES = 2**20


class _Connection:
    def __init__(self, delay_seconds: float) -> None:
        self._delay_seconds = delay_seconds
        self._answered = True

    async def requests(self, client: asyncio.StreamReader, server: asyncio.StreamWriter) -> None:
        while chunk := await client.read(_CHUNK_BYTES):
            if self._answered:
                self._answered = False
                await asyncio.sleep(self._delay_seconds)
            server.write(chunk)
            await server.drain()

    async def answers(self, server: asyncio.StreamReader, client: asyncio.StreamWriter) -> None:
        while chunk := await server.read(_CHUNK_BYTES):
            # What follows "100 Continue" is the body of the same request.
            self._answered = not chunk.startswith(b"HTTP/1.1 100 ")
            client.write(chunk)
            await client.drain()


async def _forward(
    port: int,
    delay_seconds: float,
    from_client: asyncio.StreamReader,
    to_client: asyncio.StreamWriter,
) -> None:
    connection = _Connection(delay_seconds)
    from_server, to_server = await asyncio.open_connection("127.0.0.1", port, limit=_CHUNK_BYTES)
    directions = [
        asyncio.create_task(connection.requests(from_client, to_server)),
        asyncio.create_task(connection.answers(from_server, to_client)),
    ]
    await asyncio.wait(directions, return_when=asyncio.FIRST_COMPLETED)
    to_server.close()
    to_client.close()
    with suppress(ConnectionError):
        await asyncio.gather(*directions)


async def main(port: int, delay_seconds: float) -> None:
    forward = partial(_forward, port, delay_seconds)
    server = await asyncio.start_server(forward, "127.0.0.1", 0, limit=_CHUNK_BYTES)
    print(f"listening on http://127.0.0.1:{server.sockets[0].getsockname()[1]}", file=sys.stderr)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]), float(sys.argv[2])))
