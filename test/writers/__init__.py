"""Checks that sidekey reads from a file what the program that wrote it meant.

pyarrow, DuckDB, Polars, pandas and Spark each write one awkward table in every format they have,
and record their own values and filtered counts beside each file. sidekey must give the same.

    PYTHONPATH=test python -m writers write FOLDER                   # needs environment.yml
    PYTHONPATH=test python -m writers check FOLDER --sidekey BINARY  # needs only Python

It is not `test.writers`, because the standard library's `test` package hides that name.
"""
