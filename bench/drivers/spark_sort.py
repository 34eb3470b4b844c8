"""Writes sorted copies of a Parquet file. Arguments: PARQUET [COPY...]

A COPY is a JSON object with `path`, `columns` and `order`. With `shard_by` and `shards` it is
hashed into shards that are each sorted; else it is sorted as a whole.
"""

import json
import sys

from pyspark.sql import SparkSession

if __name__ == "__main__":
    spark = SparkSession.builder.getOrCreate()
    source = spark.read.parquet(sys.argv[1])
    for copy in map(json.loads, sys.argv[2:]):
        rows = source.select(*copy["columns"])
        if "shard_by" in copy:
            shards = rows.repartition(copy["shards"], copy["shard_by"])
            shards.sortWithinPartitions(*copy["order"]).write.parquet(copy["path"])
        else:
            rows.orderBy(*copy["order"]).write.parquet(copy["path"])
    spark.stop()
