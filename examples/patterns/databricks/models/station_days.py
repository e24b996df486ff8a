"""Daily totals in PySpark. Whole days are read again, so that no total is made from part of a day."""

from datetime import timedelta

from pyspark.sql import functions as F


def model(dbt, session):
    dbt.config(materialized="incremental", unique_key=["station_id", "day"], on_schema_change="fail")

    trips = dbt.source("bikes", "trips").withColumn("day", F.to_date("ended_at"))
    if dbt.is_incremental:
        last_day = session.sql(f"select max(day) from {dbt.this}").collect()[0][0]
        if last_day is not None:
            trips = trips.filter(F.col("day") >= last_day - timedelta(days=2))

    return trips.groupBy("station_id", "day").agg(F.count("*").alias("trips"), F.sum("minutes").alias("minutes"))
