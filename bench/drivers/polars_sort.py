"""Writes sorted Parquet copies of a Parquet or Arrow file. Arguments: FILE ROW_NUMBER [COPY...]

A COPY is a JSON object with `path`, `columns` and `order`. Its columns may include ROW_NUMBER,
which names each row's position in FILE.
"""

import json
import sys

import polars


def main(file: str, row_number: str, *copies: str) -> None:
    scan = polars.scan_parquet if file.endswith(".parquet") else polars.scan_ipc
    source = scan(file)
    source.collect_schema()
    for copy in map(json.loads, copies):
        rows = source.with_row_index(row_number) if row_number in copy["columns"] else source
        ordered = rows.select(copy["columns"]).sort(copy["order"])
        ordered.sink_parquet(copy["path"], compression="snappy", mkdir=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
