"""Runs statements and prints the last one's rows as JSON. Arguments: DATABASE STATEMENT..."""

import json
import sys
from pathlib import Path

import duckdb


def connect(database: str = ":memory:") -> duckdb.DuckDBPyConnection:
    return duckdb.connect(database, config={"autoinstall_known_extensions": False})


def literal(path: Path) -> str:
    return "'" + str(path).replace("'", "''") + "'"


if __name__ == "__main__":
    with connect(sys.argv[1]) as connection:
        print(json.dumps(connection.execute(";".join(sys.argv[2:])).fetchall()))
