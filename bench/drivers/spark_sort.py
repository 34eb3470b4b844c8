"""Writes sorted copies of a Parquet file. Arguments: PARQUET SCHEMA [COPY...]

An empty SCHEMA stands for the file's own.
A COPY is a JSON object with `path`, `columns` and `order`. With `shard_by` and `shards` it is
hashed into shards that are each sorted; else it is sorted as a whole.
"""

import json
import sys

from pyspark.sql import SparkSession

if __name__ == "__main__":
    spark = SparkSession.builder.getOrCreate()
    reader = spark.read.schema(sys.argv[2]) if sys.argv[2] else spark.read
    source = reader.parquet(sys.argv[1])
    for copy in map(json.loads, sys.argv[3:]):
        rows = source.selectExpr(*copy["columns"])
        if "shard_by" in copy:
            shards = rows.repartition(copy["shards"], copy["shard_by"])
            shards.sortWithinPartitions(*copy["order"]).write.parquet(copy["path"])
        else:
            rows.orderBy(*copy["order"]).write.parquet(copy["path"])
    spark.stop()
