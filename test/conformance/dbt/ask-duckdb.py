"""Reads {setup, queries} and prints one JSON line for each query: its rows as text, or null if it fails."""
import json
import sys

import duckdb

questions = json.load(sys.stdin)
database = duckdb.connect(config={"autoinstall_known_extensions": False})
for statement in ["set timezone = 'UTC'", *questions["setup"]]:
    database.execute(statement)
for query in questions["queries"]:
    try:
        rows = database.execute(f"select id::varchar, value::varchar from ({query})").fetchall()
    except (duckdb.ConversionException, duckdb.BinderException):
        rows = None
    print(json.dumps(rows))
