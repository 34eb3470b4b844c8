"""Spark's files. The answers are what it reads back, in the zone in which it wrote."""

import os
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession, functions
from pyspark.sql.pandas.types import from_arrow_schema

from . import table as t
from .recording import count_in_sql, record, record_refusal

_LOS_ANGELES = "America/Los_Angeles"
# A file's name, its zone, how it stores a timestamp, and its calendar.
_PARQUET = (
    ("int96", "UTC", "INT96", "CORRECTED"),
    ("micros-los-angeles", _LOS_ANGELES, "TIMESTAMP_MICROS", "CORRECTED"),
    ("legacy-micros", "UTC", "TIMESTAMP_MICROS", "LEGACY"),
    ("legacy-int96-los-angeles", _LOS_ANGELES, "INT96", "LEGACY"),
)
_ORC = {"utc": "UTC", "los-angeles": _LOS_ANGELES, "gmt8": "GMT+08:00"}
_TEXT = {"utc": "UTC", "los-angeles": _LOS_ANGELES}
# What a file that differs from another only in its zone or calendar holds.
_TIMES = ["id", "day", "wall", "wall_distant", "instant", "instant_distant"]
_UNPADDED = (" a", "ab", "abcde", "é")
_SETTINGS = {
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.port": "23000",
    "spark.blockManager.port": "23020",
    "spark.sql.shuffle.partitions": "1",
    # With so few rows, compiling costs more than it saves.
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.orc.columnarWriterBatchSize": str(t.GROUP_ROWS),
    "spark.hadoop.orc.stripe.row.count": str(t.GROUP_ROWS),
    "spark.hadoop.orc.rows.between.memory.checks": "1",
    "spark.hadoop.parquet.block.row.count.limit": str(t.GROUP_ROWS),
}


def write(folder: Path) -> None:
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    with TemporaryDirectory() as warehouse:
        settings = _SETTINGS | {"spark.sql.warehouse.dir": warehouse}
        with SparkSession.builder.master("local[1]").config(map=settings).getOrCreate() as spark:
            spark.sparkContext.setLogLevel("ERROR")
            _write_all(spark, folder)


def _write_all(spark: SparkSession, folder: Path) -> None:
    _enter_zone(spark, "UTC")
    frame = _frame(spark)

    def chosen(zone: str) -> DataFrame:
        _enter_zone(spark, zone)
        return frame if zone == "UTC" else frame.select(_TIMES)

    for name, zone, timestamp, calendar in _PARQUET:
        spark.conf.set("spark.sql.parquet.outputTimestampType", timestamp)
        spark.conf.set("spark.sql.parquet.datetimeRebaseModeInWrite", calendar)
        spark.conf.set("spark.sql.parquet.int96RebaseModeInWrite", calendar)
        # The layout of Hive and early Spark, for decimals, lists and maps.
        spark.conf.set("spark.sql.parquet.writeLegacyFormat", calendar == "LEGACY")
        _columnar(chosen(zone), folder / f"{name}.parquet")
    for name, zone in _ORC.items():
        _columnar(chosen(zone), folder / f"{name}.orc")
    _orc_char(spark, folder / "char.orc")
    for name, zone in _TEXT.items():
        # CSV takes no nested values, and no bytes as text. In JSON they are base64.
        _text(chosen(zone).drop("bytes", *t.NESTED), folder / f"{name}.csv")
        _text(chosen(zone).drop("bytes", "leaves"), folder / f"{name}.json")
    file = folder / "refused-variant.parquet"
    _save(spark.sql("SELECT 0L AS id, parse_json('[1]') AS payload"), file)
    record_refusal(file, "payload", "variant")


def _enter_zone(spark: SparkSession, zone: str) -> None:
    """ORC follows the JVM's zone, and the other formats Spark's own setting."""
    zones = spark.sparkContext._jvm.java.util.TimeZone
    zones.setDefault(zones.getTimeZone(zone))
    spark.conf.set("spark.sql.session.timeZone", zone)


def _frame(spark: SparkSession) -> DataFrame:
    own = {
        "span": t.durations("us"),
        "months": t.column(pa.int32(), -14, 0, 1, 12, 119_988),
        "padded": t.column(pa.string(), *_UNPADDED),
    }
    table = t.extended(t.awkward(), own)
    # Unless it is told otherwise, Spark takes Arrow's times without a zone for instants.
    frame = spark.createDataFrame(table, from_arrow_schema(table.schema, prefer_timestamp_ntz=True))
    return frame.withColumn("months", functions.expr("make_ym_interval(0, months)")).coalesce(1)


def _columnar(frame: DataFrame, file: Path) -> None:
    spark, form = frame.sparkSession, file.suffix[1:]
    # Only a table can have a CHAR(n). Its files hold the padded text as a plain string.
    columns = frame.schema.toDDL().replace("padded STRING", "padded CHAR(5)")
    with TemporaryDirectory(dir=file.parent) as parts:
        spark.sql(f"CREATE TABLE written ({columns}) USING {form} LOCATION '{parts}'")
        frame.write.insertInto("written")
        spark.sql("DROP TABLE written")
        _take_part(Path(parts), file)
    back = spark.read.format(form).load(str(file))
    if form == "orc":
        # ORC's plain TIMESTAMP is the time on the writer's wall.
        for name in ("instant", "instant_distant"):
            back = back.withColumn(name, back[name].cast("timestamp_ntz"))
    _record(file, back, [])


def _orc_char(spark: SparkSession, file: Path) -> None:
    """ORC's own CHAR(n), as Hive writes it. Only the library inside Spark can, not its SQL."""
    apache = spark.sparkContext._jvm.org.apache
    orc, hadoop = apache.orc, apache.hadoop
    schema = orc.TypeDescription.fromString("struct<id:bigint,padded:char(5)>")
    options = orc.OrcFile.writerOptions(spark.sparkContext._jsc.hadoopConfiguration())
    with TemporaryDirectory(dir=file.parent) as parts:
        opened = orc.OrcFile.createWriter(
            hadoop.fs.Path(parts, "part-0"), options.setSchema(schema)
        )
        writer = orc.mapreduce.OrcMapreduceRecordWriter(opened, t.GROUP_ROWS)
        for number, text in enumerate(t.spread(_UNPADDED)):
            row = orc.mapred.OrcStruct(schema)
            row.setFieldValue(0, hadoop.io.LongWritable(number))
            row.setFieldValue(1, None if text is None else hadoop.io.Text(text))
            writer.write(None, row)
        writer.close(None)
        _take_part(Path(parts), file)
    # Spark shows the padding, but ignores it in comparisons. sidekey drops it.
    _record(file, spark.read.orc(str(file)).withColumn("padded", functions.rtrim("padded")), [])


def _text(frame: DataFrame, file: Path) -> None:
    # By default Spark's CSV trims text and escapes a quote with a backslash, which RFC 4180 lacks.
    options = {
        "header": "true",
        "escape": '"',
        "multiLine": "true",
        "ignoreLeadingWhiteSpace": "false",
        "ignoreTrailingWhiteSpace": "false",
    }
    if file.suffix == ".json":
        options = {}
    _save(frame, file, **options)
    reader = frame.sparkSession.read.schema(frame.schema).options(mode="FAILFAST", **options)
    # With no `nullValue` of its own, Spark reads the "" that it wrote as a missing cell.
    reader = reader.option("nullValue", "\\N")
    # A small decimal38 is written as 1E-10, so its cells differ in their number of decimals.
    declared = {"float32", "nonfinite32", "decimal38", "span", "months"}
    if file.suffix == ".json":
        # NaN and the infinities are JSON strings, which are never inferred to be numbers.
        declared.add("nonfinite64")
    _record(file, reader.load(str(file), file.suffix[1:]), declared & set(frame.columns))


def _save(frame: DataFrame, file: Path, **options: str) -> None:
    with TemporaryDirectory(dir=file.parent) as parts:
        frame.write.save(parts, file.suffix[1:], mode="append", **options)
        _take_part(Path(parts), file)


def _take_part(parts: Path, file: Path) -> None:
    (part,) = parts.glob("part-*")
    part.rename(file)


def _record(file: Path, back: DataFrame, declared: Collection[str]) -> None:
    back.createOrReplaceTempView("back")
    if "months" in back.columns:
        # pyarrow has no array for an interval of months alone.
        table = back.withColumn("months", back["months"].cast("int")).toArrow()
        months = [None if n is None else (n, 0, 0) for n in table["months"].to_pylist()]
        table = t.extended(table, {"months": pa.array(months, pa.month_day_nano_interval())})
    else:
        table = back.toArrow()
    count = count_in_sql(lambda sql: back.sparkSession.sql(sql).collect(), "back", table)
    record(file, table, count, declared)
