"""Reads {setup, queries} and prints a JSON list with each query's rows as text. Run it in a scratch folder."""
import json
import sys

from pyspark.sql import SparkSession

questions = json.load(sys.stdin)
spark = (
    SparkSession.builder.master("local[1]")
    .config("spark.ui.enabled", "false")
    .config("spark.ui.showConsoleProgress", "false")
    .config("spark.sql.session.timeZone", "UTC")
    .config("spark.sql.shuffle.partitions", "1")
    .config("spark.sql.codegen.wholeStage", "false")
    .config("spark.sql.legacy.createHiveTableByDefault", "false")
    .getOrCreate()
)
for statement in questions["setup"]:
    spark.sql(statement)
spark.catalog.cacheTable("t")
answers = [spark.sql(query).selectExpr("string(id)", "string(value)").collect() for query in questions["queries"]]
print(json.dumps(answers))
