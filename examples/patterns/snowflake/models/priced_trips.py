"""A merge with a lookback in Snowpark."""

from snowflake.snowpark import functions as F


def price(minutes):
    return F.when(minutes <= 30, 2).otherwise(5)


def model(dbt, session):
    dbt.config(materialized="incremental", unique_key="trip_id", on_schema_change="fail")

    trips = dbt.source("bikes", "trips")
    if dbt.is_incremental:
        newest = session.table(f"{dbt.this}").agg(F.max("ended_at")).collect()[0][0]
        if newest is not None:
            trips = trips.filter(F.col("ended_at") >= F.dateadd("day", F.lit(-2), F.lit(newest)))

    return trips.select("trip_id", "ended_at", price(F.col("minutes")).alias("price"))
