import os
import secrets
from collections.abc import Iterator
from pathlib import Path

import pytest
from bench.s3_server import S3Server, serve_s3
from bench.sail import sail_session
from pyspark.sql import SparkSession

from .server import Sidekey, serve

os.environ.update(SIDEKEY_TOKEN=secrets.token_hex(), AWS_EC2_METADATA_DISABLED="true", TZ="UTC")


@pytest.fixture
def sidekey(tmp_path: Path) -> Iterator[Sidekey]:
    """A server that may read `tmp_path`/lake, and does not update indexes by itself."""
    (tmp_path / "lake").mkdir()
    with serve(tmp_path, "--source", tmp_path / "lake", "--follow-interval", "0") as server:
        yield server


@pytest.fixture(scope="module")
def s3(tmp_path_factory: pytest.TempPathFactory) -> Iterator[S3Server]:
    with serve_s3(tmp_path_factory.mktemp("s3")) as server:
        yield server


@pytest.fixture(scope="module")
def sail() -> Iterator[SparkSession]:
    with sail_session() as session:
        yield session
