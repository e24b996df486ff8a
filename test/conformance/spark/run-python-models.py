"""Runs Python models on local PySpark: a first build, an appending run, and a rebuild. Usage: REQUEST.json RESULT.json"""

import json
import sys
from types import SimpleNamespace

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = (
    SparkSession.builder.master("local[1]")
    .config("spark.ui.enabled", "false")
    .config("spark.sql.shuffle.partitions", "1")
    .config("spark.sql.session.timeZone", "UTC")
    .getOrCreate()
)
with open(sys.argv[1], encoding="utf-8") as file:
    request = json.load(file)


class Config:
    def __call__(self, **_):
        pass

    def get(self, _key, default=None):
        return default


def load(name, run):
    table = request["inputs"][name]
    text = spark.createDataFrame(table["rows"][run], ", ".join(f"{column} string" for column in table["types"]))
    return text.coalesce(1).select(*[F.col(column).cast(kind) for column, kind in table["types"].items()])


def build(code, run, is_incremental):
    names = {}
    exec(code, names)
    dbt = SimpleNamespace(ref=lambda name: load(name, run), config=Config(), this="this_model", is_incremental=is_incremental)
    return names["model"](dbt, spark).localCheckpoint()


def as_table(frame):
    rows = frame.select(*[frame[name].cast("string") for name in frame.columns]).collect()
    return {"columns": frame.columns, "rows": sorted((list(row) for row in rows), key=repr)}


results = {}
for name, code in request["models"].items():
    first = build(code, 0, False)
    first.createOrReplaceTempView("this_model")
    second = first.unionByName(build(code, 1, True))
    results[name] = [as_table(frame) for frame in (first, second, build(code, 1, False))]

with open(sys.argv[2], "w", encoding="utf-8") as file:
    json.dump(results, file)
