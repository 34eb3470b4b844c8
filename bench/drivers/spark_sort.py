"""Writes range-sorted copies of a Parquet file. Arguments: PARQUET [COPY...]

A COPY is a JSON object with `path`, `columns` and `order`.
"""

import json
import sys

from pyspark.sql import SparkSession

if __name__ == "__main__":
    spark = SparkSession.builder.getOrCreate()
    source = spark.read.parquet(sys.argv[1])
    for copy in map(json.loads, sys.argv[2:]):
        source.select(*copy["columns"]).orderBy(*copy["order"]).write.parquet(copy["path"])
    spark.stop()
