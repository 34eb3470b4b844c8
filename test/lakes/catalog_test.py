"""Tables on S3, and in SeaweedFS's Iceberg REST catalog."""

import json
import os
import re
import threading
import urllib.parse
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from random import Random

import boto3
import pyarrow
import pytest
from bench.loopback import DIRECT
from bench.s3_server import BUCKET, S3Server
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.table import Table
from pyiceberg.transforms import BucketTransform
from pyspark.sql import SparkSession

from . import histories
from .comparing import assert_same_rows
from .server import RefusedError, run, serve

# SeaweedFS keeps its tables in this bucket, unless a prefix names another.
_WAREHOUSE = "warehouse"
_REGION = "us-east-1"


@pytest.fixture(scope="module")
def table(s3: S3Server) -> Table:
    """pyiceberg's handle on shop.orders."""
    boto3.client("s3tables", endpoint_url=s3.endpoint, region_name=_REGION).create_table_bucket(
        name=_WAREHOUSE
    )
    signing = {
        "rest.sigv4-enabled": "true",
        "rest.signing-name": "s3",
        "rest.signing-region": _REGION,
    }
    files = {"s3.endpoint": s3.endpoint, "s3.region": _REGION}
    catalog = RestCatalog("test", uri=s3.catalog, warehouse=_WAREHOUSE, **signing, **files)
    catalog.create_namespace("shop")
    rows = pyarrow.table({"id": range(1000), "name": [f"name {i}" for i in range(1000)]})
    made = catalog.create_table("shop.orders", rows.schema)
    with made.update_spec() as spec:
        spec.add_field("name", BucketTransform(8))
    made.append(rows)
    return made


def _config(folder: Path, s3: S3Server, catalog: str) -> Path:
    source = f"[source.tables]\nroot = s3://{_WAREHOUSE}\nendpoint = {s3.endpoint}\n"
    (folder / "config").write_text(f"{source}{s3.source_section()}[catalog.test]\n{catalog}\n")
    return folder / "config"


def test_a_table_in_a_catalog_is_followed(s3: S3Server, table: Table, tmp_path: Path) -> None:
    config = _config(tmp_path, s3, f"url = {s3.catalog}\nsigning-name = s3")
    catalog = ("--catalog", f"{s3.catalog}?warehouse={_WAREHOUSE}")
    with serve(tmp_path, "--config", config) as sidekey:
        sidekey.run("attach", "t", "shop.orders", *catalog)
        # The names' bounds are wide in every file, so only their buckets rule files out.
        assert sidekey.stats("t", where="name = 'name 500'")["stripes_read"] == 1
        sidekey.run("build", "t", "by_id=>cf:[id]", "--covered", "by_id=>cf:[name]")
        table.delete("id < 10")
        with table.update_schema() as schema:
            schema.rename_column("name", "label")
        assert_same_rows(
            sidekey.query("t", where="id >= 0", use_index="by_id"), table.scan().to_arrow()
        )
        sidekey.run("load", "copy", "shop.orders", *catalog)
        assert_same_rows(sidekey.query("copy"), table.scan().to_arrow())

        with pytest.raises(RefusedError, match=r"the table 'shop\.absent': HTTP 404"):
            sidekey.run("attach", "u", "shop.absent", *catalog)
        with pytest.raises(RefusedError, match=r"\[catalog\.NAME\] section"):
            sidekey.run("attach", "u", "shop.orders", "--catalog", s3.endpoint)


class _Gate(BaseHTTPRequestHandler):
    """SeaweedFS's catalog answers anyone. This checks tokens and signatures in front of it."""

    catalog = ""
    valid_token = "first"
    signer: SigV4Auth

    def _is_allowed(self) -> bool:
        given = self.headers["Authorization"] or ""
        signed = re.search(r"SignedHeaders=(\S+), Signature=(\w+)", given)
        if not signed:
            return given == f"Bearer {_Gate.valid_token}"
        headers = {name: self.headers[name] for name in signed[1].split(";")}
        request = AWSRequest("GET", f"http://{self.headers['Host']}{self.path}", headers)
        request.context["timestamp"] = self.headers["X-Amz-Date"]
        text = self.signer.string_to_sign(request, self.signer.canonical_request(request))
        return signed[2] == self.signer.signature(text, request)

    def _answer(self, status: int, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self) -> None:
        form = urllib.parse.parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode())
        wanted = {"grant_type": "client_credentials", "client_id": "me", "client_secret": "a&b=c"}
        if self.path != "/v1/oauth/tokens" or dict(form) != wanted | {"scope": "catalog"}:
            return self._answer(401, b'{"error_description": "wrong client"}')
        return self._answer(200, json.dumps({"access_token": _Gate.valid_token}).encode())

    def do_GET(self) -> None:
        if not self._is_allowed():
            return self._answer(401, b"{}")
        if self.path == f"/v1/config?warehouse={_WAREHOUSE}":
            return self._answer(200, json.dumps({"overrides": {"prefix": _WAREHOUSE}}).encode())
        if not self.path.startswith(f"/v1/{_WAREHOUSE}/namespaces/shop/"):
            return self._answer(404, b"{}")
        with DIRECT.open(self.catalog + self.path) as reply:
            return self._answer(reply.status, reply.read())


@pytest.fixture
def gate(s3: S3Server) -> Iterator[str]:
    _Gate.catalog, _Gate.valid_token = s3.catalog, "first"
    _Gate.signer = SigV4Auth(boto3.Session().get_credentials(), "glue", _REGION)
    with ThreadingHTTPServer(("127.0.0.1", 0), _Gate) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_an_oauth_token_is_renewed(s3: S3Server, table: Table, gate: str, tmp_path: Path) -> None:
    secret = tmp_path / "secret"
    secret.write_text("a&b=c\n")
    config = _config(tmp_path, s3, f"url = {gate}\nclient-id = me\nclient-secret-file = {secret}")
    with serve(tmp_path, "--config", config, "--source", tmp_path) as sidekey:
        sidekey.run("attach", "t", "shop.orders", "--catalog", f"{gate}?warehouse={_WAREHOUSE}")
        _Gate.valid_token = "second"
        assert sidekey.count("t") == len(table.scan().to_arrow())
        with pytest.raises(RefusedError, match="the server's own files"):
            sidekey.run("load", "stolen", secret.as_uri())
        secret.write_text("wrong")
        _Gate.valid_token = "third"
        with pytest.raises(RefusedError, match="a token: HTTP 401, 'wrong client'"):
            sidekey.count("t")


def test_a_bearer_token_is_sent(s3: S3Server, table: Table, gate: str, tmp_path: Path) -> None:
    token = tmp_path / "token"
    config = _config(tmp_path, s3, f"url = {gate}\ntoken-file = {token}")
    place = ("--config", config, "--data", tmp_path / "data")
    attach = ("attach", "t", "shop.orders", "--catalog", f"{gate}?warehouse={_WAREHOUSE}", *place)
    token.write_text("stale\n")
    with pytest.raises(RefusedError, match="HTTP 401"):
        run(*attach)
    token.write_text("first\n")
    run(*attach)
    assert run("query", "t", "--count", *place) == [{"count": len(table.scan().to_arrow())}]


def test_a_signature_is_the_one_that_botocore_makes(
    s3: S3Server, table: Table, gate: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    config = _config(tmp_path, s3, f"url = {gate}\nsigning-name = glue\nregion = {_REGION}")
    options = (
        "--catalog",
        f"{gate}?warehouse={_WAREHOUSE}",
        "--config",
        config,
        "--data",
        tmp_path / "data",
    )
    run("attach", "t", ".".join(table.name()), *options)
    # The levels of a namespace are joined by a byte that a signature must escape twice.
    with pytest.raises(RefusedError, match="HTTP 404"):
        run("attach", "u", "shop.inner.no such table", *options)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", os.urandom(16).hex())
    with pytest.raises(RefusedError, match="HTTP 401"):
        run("query", "t", *options[2:])


@pytest.mark.parametrize("kind", [histories.IcebergWithVectors, histories.DeltaWithVectors])
def test_an_unchanged_table_on_s3_costs_one_request(
    s3: S3Server, sail: SparkSession, tmp_path: Path, kind: type
) -> None:
    history = kind(tmp_path / kind.format, sail, Random(1))
    uploaded: dict[Path, bytes] = {}

    def upload() -> None:
        for file in filter(Path.is_file, history.root.rglob("*")):
            if uploaded.get(file) != (content := file.read_bytes()):
                s3.put(str(file.relative_to(tmp_path)), content)
                uploaded[file] = content

    history.start()
    history.append()
    upload()
    with serve(tmp_path, "--config", _config(tmp_path, s3, f"url = {s3.catalog}")) as sidekey:
        sidekey.run("attach", "t", f"s3://{BUCKET}/{kind.format}")
        sidekey.run("build", "t", "i=>cf:[id]")
        # So many commits carry into the next digit of their numbers.
        for step in ("delete", "append", "merge") * 4:
            getattr(history, step)()
            upload()
            assert_same_rows(sidekey.query("t", where="id >= 0", use_index="i"), history.read())
        sidekey.sql("UPDATE INDEX ON t")
        lookup = {"where": "id = 20", "columns": ["id"]}
        sidekey.query("t", **lookup)
        before = s3.requests()
        sidekey.query("t", **lookup)
        assert s3.requests_since(before) == {"LIST": 1}
