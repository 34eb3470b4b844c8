"""Sail, which writes Delta's and Iceberg's merge-on-read deletes with no JVM."""

from collections.abc import Iterator
from contextlib import contextmanager

from pysail.spark import SparkConnectServer
from pyspark.sql import SparkSession


@contextmanager
def sail_session() -> Iterator[SparkSession]:
    server = SparkConnectServer(ip="127.0.0.1", port=0)
    server.start()
    address = server.listening_address
    if address is None:
        raise RuntimeError("Sail did not start")
    session = SparkSession.builder.remote(f"sc://127.0.0.1:{address[1]}").create()
    try:
        yield session
    finally:
        session.stop()
        server.stop()
